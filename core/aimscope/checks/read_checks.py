"""Reads a scene's checks. Anything unknown is an error here, since a check that skips a typo would pass in vain."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from aimscope.checks.expectations import read_expectations
from aimscope.checks.steps import (
    CAMERAS,
    PICTURE_SIZE,
    ChangeSettings,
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
from aimscope.files.diagnostics import Diagnostic
from aimscope.files.limits import CHECK_SECONDS, PICTURE_SIDES, SCENE_MEGAPIXELS, SCENE_SECONDS, WAIT_SECONDS
from aimscope.files.nodes import Fields, Node
from aimscope.files.values import show, to_boolean, to_integer, to_text
from aimscope.game.explain.overlay.marks import LAYER_NAMES, Layers
from aimscope.game.gameplay.clock import TICKS_PER_SECOND, to_ticks
from aimscope.scene.definitions.capability_types import MOVER_TYPES
from aimscope.scene.model import Scene
from aimscope.scene.names import read_item_name, read_name
from aimscope.scene.pose_override import POSE_KEYS, read_pose_override
from aimscope.scene.settings import RULES, TUNABLE_NAMES, Changes, describe_changes, read_settings

PICTURE_KEYS = ("camera", "size", "draw", "layers")
_FILE_NAME = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))\w[\w .+-]{0,79}(?<![ .])", re.IGNORECASE)
"""Up to 80 characters that name a file on any system. Windows keeps some names for devices."""
_DRAW_LEVELS = (0, 1, 2)
_ITEM_COMMANDS = ("take", "drop", "use", "equip", "unequip")


def _to_size(value: Any) -> tuple[int, int]:
    """Returns a picture's width and height from a list of two, or from text such as 1280x720. Raises ValueError."""
    sides = re.split(r"[x×,]", value.casefold()) if isinstance(value, str) else value
    if isinstance(sides, list) and len(sides) == 2:
        width, height = map(to_integer, sides)
        if width in PICTURE_SIDES and height in PICTURE_SIDES:
            return width, height
    allowed = f"each side from {PICTURE_SIDES[0]} to {PICTURE_SIDES[-1]}"
    raise ValueError(f"Expected a size such as 1280x720, {allowed}, found {show(value)}.")


def _to_draw(value: Any) -> int:
    draw = to_integer(value)
    if draw not in _DRAW_LEVELS:
        raise ValueError(f"Expected 0, 1 or 2, found {show(value)}.")
    return draw


def _to_picture_name(value: Any) -> str:
    """Returns a screenshot's name without `.png`. Raises ValueError unless it can name a file on any system."""
    name = to_text(value).removesuffix(".png")
    if not _FILE_NAME.fullmatch(name):
        raise ValueError(f"{show(value)} cannot name a file. Use up to 80 letters, digits, spaces and hyphens.")
    return name


def _read_layers(fields: Fields) -> Layers:
    """Returns the overlay that `draw` and `layers` ask for. With no `layers`, ranks are shown unless `draw` is 0."""
    draw = fields.read("draw", _to_draw, _DRAW_LEVELS[-1])
    listed = fields.get("layers")
    if listed:
        shown = [listed.choice(LAYER_NAMES, "layer", written=written) for written in listed.tags()]
    else:
        shown = ["ranks"] if draw else []
    return Layers(draw, **{LAYER_NAMES[layer]: True for layer in shown})


def read_picture_options(fields: Fields, name: str = "") -> Screenshot:
    """Returns the Screenshot step of that name which the PICTURE_KEYS among the fields describe. Raises InputError."""
    layers = _read_layers(fields)
    size = fields.read("size", _to_size, PICTURE_SIZE)
    camera_node = fields.get("camera")
    camera = camera_node.choice(CAMERAS, "camera") if camera_node else CAMERAS[0]
    return Screenshot(name, camera, size, layers)


def _read_screenshot(node: Node, _: Scene) -> Screenshot:
    """Returns a `screenshot` step, which is written as a name alone or as an object with a name and options."""
    if not isinstance(node.value, dict):
        return read_picture_options(Fields(node, {}), node.read(_to_picture_name))
    fields = node.fields("name", *PICTURE_KEYS, strict=True)
    return read_picture_options(fields, fields.require("name").read(_to_picture_name))


@dataclass(frozen=True, eq=False)
class Check:
    """A named list of steps, with each step's place in the file."""

    name: str
    steps: tuple[Step, ...]
    step_nodes: tuple[Node, ...]


def _read_true(step: Step, node: Node, _: Scene) -> Step:
    """Returns `step`, which takes no argument. Raises InputError unless its value is written as true."""
    if not node.read(to_boolean):
        raise node.error('This step takes only true. To let go of E, write {"release": true}.')
    return step


def _read_move(node: Node, _: Scene, *, refresh: bool) -> Move:
    return Move(read_pose_override(node.fields(*POSE_KEYS, strict=True)), refresh)


def _read_set_focus(node: Node, scene: Scene) -> SetFocus:
    return SetFocus(None if node.value is None else read_name(node, scene))


def _read_wait(node: Node, _: Scene) -> Wait:
    seconds = node.non_negative()
    node.within(WAIT_SECONDS, seconds)
    return Wait(to_ticks(seconds))


def _read_choose(node: Node, _: Scene) -> Command:
    option = node.read(to_integer)
    if option < 1:
        raise node.error("Options count from 1.")
    return Command("choose", option)


def _read_set_open(node: Node, scene: Scene, *, is_open: bool) -> SetOpen:
    """Returns an `open` or `shut` step. Raises InputError unless what it names has a hinge or a slide."""
    name = read_name(node, scene, dropped_too=False)
    actor = scene.roster[name.actor]
    moving = [
        actor.primitives[capability.target].id
        for capability in actor.capabilities
        if capability.type.name in MOVER_TYPES and capability.target is not None
    ]
    can_move = bool(moving) if name.primitive is None else name.primitive in moving
    if not can_move:
        raise node.error(f"{name} has no hinge and no slide. Name a mesh that moves.", "unknown-name")
    return SetOpen(name, is_open)


def _read_item_command(command: str, node: Node, scene: Scene) -> Command:
    return Command(command, read_item_name(node, scene))


_STEP_READERS: dict[str, Callable[[Node, Scene], Step]] = {
    "view": partial(_read_move, refresh=True),
    "move": partial(_read_move, refresh=False),
    "setFocus": _read_set_focus,
    "tunables": lambda node, _: ChangeSettings(read_settings(node, TUNABLE_NAMES, strict=True)),
    "rules": lambda node, _: ChangeSettings(read_settings(node, RULES, strict=True)),
    "press": partial(_read_true, Press()),
    "release": partial(_read_true, Release()),
    "wait": _read_wait,
    "send": lambda node, scene: Send(read_name(node, scene)),
    "open": partial(_read_set_open, is_open=True),
    "shut": partial(_read_set_open, is_open=False),
    "choose": _read_choose,
    **{command: partial(_read_item_command, command) for command in _ITEM_COMMANDS},
    "closeContainer": partial(_read_true, Command("closeContainer")),
    "continue": partial(_read_true, Command("continue")),
    "waitInDialogue": lambda node, _: Command("waitInDialogue", node.read(to_boolean)),
    "screenshot": _read_screenshot,
    "expect": lambda node, scene: Expect(read_expectations(node, scene)),
}


def read_step(node: Node, scene: Scene) -> Step:
    """Returns the step of a check that a node holds, with its names as the scene spells them. Raises InputError."""
    given = node.fields(*_STEP_READERS, strict=True).given
    if len(given) != 1:
        raise node.error(f"A step does exactly one thing; found {', '.join(given) or 'none'}. Give each its own {{ }}.")
    [(kind, value)] = given.items()
    return _STEP_READERS[kind](value, scene)


def _read_check(node: Node, default_name: str, scene: Scene) -> Check:
    fields = node.fields("name", "notes", "steps")
    step_nodes = tuple(fields.require("steps").items())
    steps = tuple(read_step(step_node, scene) for step_node in step_nodes)
    if not any(isinstance(step, Expect | Screenshot) for step in steps):
        raise node.error('This check expects nothing, so it could never fail. Add an "expect" step.', "empty-check")
    return Check(fields.read("name", to_text, default_name), steps, step_nodes)


def _enforce_limits(checks: list[Check]) -> None:
    """Raises InputError at the step where the waits of a check or of the scene, or its pictures, pass their limit."""
    scene_ticks = 0
    pixels = 0
    for check in checks:
        check_ticks = 0
        for step, node in zip(check.steps, check.step_nodes, strict=True):
            if isinstance(step, Wait):
                check_ticks += step.ticks
                scene_ticks += step.ticks
                node.within(CHECK_SECONDS, check_ticks / TICKS_PER_SECOND)
                node.within(SCENE_SECONDS, scene_ticks / TICKS_PER_SECOND)
            elif isinstance(step, Screenshot):
                width, height = step.size
                pixels += width * height
                node.within(SCENE_MEGAPIXELS, pixels / 1e6)


def _refuse_repeated_screenshots(checks: list[Check]) -> None:
    """Raises InputError if two screenshots have one name, in any letter case, and so would share one file."""
    first_nodes: dict[str, Node] = {}
    for check in checks:
        for step, node in zip(check.steps, check.step_nodes, strict=True):
            if not isinstance(step, Screenshot):
                continue
            first = first_nodes.setdefault(step.name.casefold(), node)
            if first is not node:
                raise node.error(f'The screenshot "{step.name}" is also taken at {first.place}. Rename one of them.')


def read_checks(scene: Scene, warnings: list[Diagnostic] | None = None) -> list[Check]:
    """Returns the scene's checks, and adds any warnings about them to `warnings`. Raises InputError."""
    if scene.checks is None:
        return []
    nodes = scene.checks.reporting_to([] if warnings is None else warnings).items()
    checks = [_read_check(node, f"check {index + 1}", scene) for index, node in enumerate(nodes)]
    _enforce_limits(checks)
    _refuse_repeated_screenshots(checks)
    return checks


def _first_overrides(check: Check, wanted: Changes) -> dict[str, tuple[float | str, Node]]:
    """Returns, for each `wanted` setting that a check sets to another value, the first such value and its step."""
    overrides = {}
    for step, node in zip(reversed(check.steps), reversed(check.step_nodes), strict=True):
        if not isinstance(step, ChangeSettings):
            continue
        for name, value in step.changes.items():
            if name in wanted and wanted[name] != value:
                overrides[name] = (value, node)
    return overrides


def overruled_settings(checks: Iterable[Check], wanted: Changes) -> Iterator[Diagnostic]:
    """Yields a warning for each check and each of the `wanted` tunables or rules that it sets to another value."""
    for check in checks:
        for name, (value, node) in _first_overrides(check, wanted).items():
            asked = describe_changes({name: wanted[name]})
            own = describe_changes({name: value})
            message = f'The check "{check.name}" overrides --set {asked}: from this step on it has {own}.'
            yield node.diagnostic("warning", "set-overridden", f"{message} Remove the step to let it follow.")
