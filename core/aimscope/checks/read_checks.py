"""Reads a scene's checks. Anything unknown is an error here, since a check that skips a typo would pass in vain."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from aimscope.checks.expectations import read_expectations
from aimscope.checks.read_screenshot import read_screenshot
from aimscope.checks.steps import (
    Change,
    Command,
    Expect,
    Move,
    Press,
    Release,
    Screenshot,
    Send,
    SetFocus,
    SetOpen,
    Step,
    Wait,
)
from aimscope.gameplay.clock import TICKS_PER_SECOND, to_ticks
from aimscope.reading.diagnostics import Diagnostic
from aimscope.reading.limits import CHECK_SECONDS, SCENE_MEGAPIXELS, SCENE_SECONDS, WAIT_SECONDS
from aimscope.reading.nodes import Node
from aimscope.reading.values import to_boolean, to_integer, to_text
from aimscope.scene.model import Scene
from aimscope.scene.names import read_item_name, read_name
from aimscope.scene.pose_override import POSE_KEYS, read_pose_override
from aimscope.scene.settings import RULES, TUNABLES, Changes, describe_changes, read_settings


@dataclass(frozen=True, eq=False)
class Check:
    """A named list of steps, with each step's place in the file."""

    name: str
    steps: tuple[Step, ...]
    step_nodes: tuple[Node, ...]


def _key_step(node: Node, step: Step) -> Step:
    if not node.read(to_boolean):
        raise node.error('This step takes only true. To let go of E, write {"release": true}.')
    return step


def _wait(node: Node) -> Wait:
    node.within(WAIT_SECONDS, node.non_negative())
    return Wait(to_ticks(node.non_negative()))


def _choose(node: Node, _: Scene) -> Command:
    if node.read(to_integer) < 1:
        raise node.error("Options count from 1.")
    return Command("choose", node.read(to_integer))


def _set_open(is_open: bool, node: Node, scene: Scene) -> SetOpen:
    name = read_name(node, scene, dropped_too=False)
    actor = scene.roster[name.actor]
    moving = [
        actor.primitives[each.target].id
        for each in actor.capabilities
        if each.type.name in ("Hinged", "Sliding") and each.target is not None
    ]
    if not moving or name.primitive not in (None, *moving):
        raise node.error(f"{name} has no hinge and no slide. Name a mesh that moves.", "unknown-name")
    return SetOpen(name, is_open)


def _item_command(name: str, node: Node, scene: Scene) -> Command:
    return Command(name, read_item_name(node, scene))


_STEPS: dict[str, Callable[[Node, Scene], Step]] = {
    "view": lambda node, _: Move(read_pose_override(node.fields(*POSE_KEYS, strict=True)), refresh=True),
    "move": lambda node, _: Move(read_pose_override(node.fields(*POSE_KEYS, strict=True))),
    "setFocus": lambda node, scene: SetFocus(None if node.value is None else read_name(node, scene)),
    "tunables": lambda node, _: Change(read_settings(node, TUNABLES, strict=True)),
    "rules": lambda node, _: Change(read_settings(node, RULES, strict=True)),
    "press": lambda node, _: _key_step(node, Press()),
    "release": lambda node, _: _key_step(node, Release()),
    "wait": lambda node, _: _wait(node),
    "send": lambda node, scene: Send(read_name(node, scene)),
    "open": partial(_set_open, True),
    "shut": partial(_set_open, False),
    "choose": _choose,
    **{name: partial(_item_command, name) for name in ("take", "drop", "use", "equip", "unequip")},
    "closeContainer": lambda node, _: _key_step(node, Command("closeContainer")),
    "continue": lambda node, _: _key_step(node, Command("continue")),
    "waitInDialogue": lambda node, _: Command("waitInDialogue", node.read(to_boolean)),
    "screenshot": lambda node, _: read_screenshot(node),
    "expect": lambda node, scene: Expect(read_expectations(node, scene)),
}


def _read_step(node: Node, scene: Scene) -> Step:
    given = node.fields(*_STEPS, strict=True).given
    if len(given) != 1:
        raise node.error(f"A step does exactly one thing; found {', '.join(given) or 'none'}. Give each its own {{ }}.")
    [(kind, value)] = given.items()
    return _STEPS[kind](value, scene)


def _read_check(node: Node, number: int, scene: Scene) -> Check:
    fields = node.fields("name", "notes", "steps")
    step_nodes = tuple(fields.require("steps").items())
    steps = tuple(_read_step(step, scene) for step in step_nodes)
    if not any(isinstance(step, Expect | Screenshot) for step in steps):
        raise node.error('This check expects nothing, so it could never fail. Add an "expect" step.', "empty-check")
    return Check(fields.read("name", to_text, f"check {number}"), steps, step_nodes)


def _check_totals(checks: list[Check]) -> None:
    scene_ticks = pixels = 0
    for check in checks:
        ticks = 0
        for step, node in zip(check.steps, check.step_nodes, strict=True):
            if isinstance(step, Wait):
                ticks, scene_ticks = ticks + step.ticks, scene_ticks + step.ticks
                node.within(CHECK_SECONDS, ticks / TICKS_PER_SECOND)
                node.within(SCENE_SECONDS, scene_ticks / TICKS_PER_SECOND)
            elif isinstance(step, Screenshot):
                pixels += step.size[0] * step.size[1]
                node.within(SCENE_MEGAPIXELS, pixels / 1e6)


def read_checks(scene: Scene, warnings: list[Diagnostic] | None = None) -> list[Check]:
    """The scene's checks. Raises InputError."""
    if scene.checks is None:
        return []
    nodes = scene.checks.reporting_to([] if warnings is None else warnings).items()
    checks = [_read_check(node, number, scene) for number, node in enumerate(nodes, 1)]
    _check_totals(checks)
    pictures: dict[str, Node] = {}
    for check in checks:
        for step, node in zip(check.steps, check.step_nodes, strict=True):
            if isinstance(step, Screenshot) and (first := pictures.setdefault(step.name.casefold(), node)) is not node:
                raise node.error(f'The screenshot "{step.name}" is also taken at {first.place}. Rename one of them.')
    return checks


def overruled_settings(checks: Iterable[Check], wanted: Changes) -> Iterator[Diagnostic]:
    """A warning for each check that sets one of the `wanted` tunables or rules to another value itself."""
    for check in checks:
        own = {
            name: (value, node)
            for step, node in reversed(list(zip(check.steps, check.step_nodes, strict=True)))
            if isinstance(step, Change)
            for name, value in step.changes.items()
            if wanted.get(name, value) != value
        }
        for name, (value, node) in own.items():
            theirs, ours = describe_changes({name: value}), describe_changes({name: wanted[name]})
            message = f'The check "{check.name}" overrides --set {ours}: from this step on it has {theirs}.'
            yield node.diagnostic("warning", "set-overridden", f"{message} Remove the step to let it follow.")
