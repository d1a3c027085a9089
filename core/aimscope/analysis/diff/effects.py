"""What a diff reports."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from aimscope.analysis.audit.findings import Finding
from aimscope.analysis.diff.sides import Side
from aimscope.analysis.diff.vantage import Vantage
from aimscope.checks.steps import SetOpen
from aimscope.files.diagnostics import Severity
from aimscope.game.explain.as_json import view_json
from aimscope.game.explain.overlay.marks import BOUNDS, Label, Outline, Overlay
from aimscope.game.explain.overlay.reach_map import route_overlay
from aimscope.game.explain.phrases import first_few
from aimscope.game.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Pose
from aimscope.scene.definitions.objects import asset_title
from aimscope.scene.world.world import World

_MOST_DELETED_NAMED = 5


class Trend(StrEnum):
    """Which way something has gone for the player. Reports list them in this order."""

    NEW = "new"
    WORSE = "worse"
    FIXED = "fixed"
    BETTER = "better"

    @property
    def is_bad(self) -> bool:
        """Tells whether it fails a diff."""
        return self in (Trend.NEW, Trend.WORSE)


class Loss(StrEnum):
    """A way in which a target gets worse with no new finding. With the trend `better`, it is the reverse."""

    TARGET_GONE = "target-gone"
    PRESS_DIFFERS = "press-differs"
    AIM_LOST = "aim-lost"
    NEEDS_MORE = "needs-more"
    PLACES_LOST = "places-lost"

    @property
    def severity(self) -> Severity:
        """Returns "error" if E no longer does what it did, and otherwise "warning"."""
        return "error" if self in (Loss.TARGET_GONE, Loss.PRESS_DIFFERS) else "warning"


class Cause(NamedTuple):
    """One difference between the two sides."""

    kind: str
    """It is "actor", "asset", "definition" or "setting"."""
    name: str
    what: str
    """What became of it, as words that follow its name, such as "moved 140 cm"."""

    def __str__(self) -> str:
        return f"{asset_title(self.name) if self.kind == 'asset' else self.name} {self.what}"


@dataclass(frozen=True)
class Effect:
    """One thing that the player would notice of one actor, with a view that shows it on both sides."""

    trend: Trend
    code: str
    severity: Severity
    actor: str
    """Its id on the new side. It is empty for `unreadable`."""
    primitives: tuple[str, ...]
    message: str
    view: Pose
    doors: tuple[SetOpen, ...] = ()
    """The doors that differ at its view from how the level loads, as the new side names them."""
    finding: Finding | None = None
    """For `new` and `fixed`, the finding, as the side that has it names things."""
    causes: tuple[Cause, ...] = ()
    """The differences without which it does not happen. It is empty if the trials could not tell."""
    is_hidden: bool = False
    """Whether only the level has it, and not the scene with its edits."""
    vantage: Vantage | None = None
    """A view that shows the cause better than `view` does, for pictures."""

    @property
    def pictured_from(self) -> Vantage:
        """Returns the view and the doors that show it best."""
        return self.vantage or Vantage(self.view, self.doors)

    @property
    def is_about_a_route(self) -> bool:
        """Tells whether it is about where the player can go, and not about what aim picks."""
        return self.vantage is not None or self.code in (Loss.NEEDS_MORE, Loss.PLACES_LOST)

    @property
    def subject(self) -> str:
        """Returns what it is about: "Actor", "Actor/mesh" with its first target mesh, or the `unreadable` cause."""
        return "/".join((self.actor, *self.primitives[:1])) or (self.finding.cause if self.finding else "")

    @property
    def cause_words(self) -> str:
        """Returns its causes as a clause, such as "Crate moved 140 cm"."""
        return ", and ".join(map(str, self.causes)) or "The trials found no change that explains it"


def effect_json(effect: Effect, map_name: str | None) -> dict[str, Any]:
    """Returns an effect as `diff --json` prints it. These keys are a promise to outside scripts."""
    written: dict[str, Any] = {"map": map_name, "actor": effect.actor or None}
    if effect.primitives:
        written["primitive"] = effect.primitives[0]
        written["primitives"] = list(effect.primitives)
    caveats = effect.finding.caveats if effect.finding else []
    return written | {
        "change": str(effect.trend),
        "code": effect.code,
        "severity": effect.severity,
        "message": effect.message,
        "causes": [cause._asdict() for cause in effect.causes],
        "view": view_json(effect.view),
        "stance": str(effect.view.stance),
        "open": [str(door.name) for door in effect.doors],
        "caveats": list(dict.fromkeys(str(caveat) for caveat, _ in caveats)),
    }


def by_cause(effects: list[Effect]) -> list[list[Effect]]:
    """Returns the effects in groups that have the same causes and are all bad or all good, the bad ones first.

    An effect with no known cause is a group by itself.
    """
    groups: dict[object, list[Effect]] = {}
    for index, effect in enumerate(effects):
        groups.setdefault((effect.causes, effect.trend.is_bad) if effect.causes else index, []).append(effect)
    return sorted(groups.values(), key=lambda group: not group[0].trend.is_bad)


def group_title(group: list[Effect]) -> str:
    """Returns one line for the effects of one cause, such as "Crate moved 140 cm: Key and Lantern"."""
    subjects = dict.fromkeys(effect.actor or effect.code for effect in group)
    return (
        f"{group[0].cause_words}, which affects {first_few(subjects)}"
        if group[0].causes
        else f"{group[0].cause_words}: {first_few(subjects)}"
    )


def tally(effects: list[Effect]) -> str:
    """Returns the counts of some effects, as in "New: 1. Worse: 2. Fixed: 0. Better: 0."."""
    counts = {trend: sum(effect.trend is trend for effect in effects) for trend in Trend}
    return " ".join(f"{trend.title()}: {count:,}." for trend, count in counts.items())


class Diff(NamedTuple):
    """The result of comparing two revisions of one level."""

    old: Side
    new: Side
    effects: list[Effect]
    targets: list[str]
    """The ids of the new side's targets."""
    differences: int = 0
    """How many actors, assets, definitions and settings differ, whether or not a player would notice."""
    deleted: tuple[str, ...] = ()
    """The ids of the targets that the new side no longer has."""
    assumed: tuple[str, ...] = ()
    """What the comparison had to assume, or could not tell."""
    no_target: str = ""
    """Why nothing was compared, if that is so."""
    unedited: "Diff | None" = None
    """The diff of the levels without the scenes' edits, if those hide an effect."""

    @property
    def notes(self) -> tuple[str, ...]:
        """Returns the sentences that go with the summary: the deleted targets, and what was assumed."""
        deleted = [f"Deleted: {first_few(self.deleted, _MOST_DELETED_NAMED)}."] if self.deleted else []
        return (*deleted, *self.assumed)

    def showing(self, effect: Effect) -> "Diff":
        """Returns the diff between whose sides an effect can be seen: this one, unless edits hide the effect."""
        return self.unedited if effect.is_hidden and self.unedited else self

    def steps_to(self, effect: Effect, side: Side) -> list[SetOpen]:
        """Returns the steps that set those of an effect's doors that one side has, as that side names them."""
        names = ((side.name_from(self.new, door.name), door) for door in effect.pictured_from.doors)
        return [SetOpen(name, door.is_open) for name, door in names if name]

    def marks(self, effect: Effect, side: Side, world: World) -> Overlay:
        """Returns marks in the World of one side for an effect's route, and for the actors that it is blamed on."""
        overlay = route_overlay(effect.finding.route if effect.finding else ())
        for cause in effect.causes:
            name = side.ids.get(cause.name, cause.name)
            if cause.kind == "actor" and world.holds(name) and world.actor(name).primitives:
                overlay.outlines.append(Outline(tuple(world.primitive_slots(name)), BOUNDS))
                overlay.labels.append(Label(world.middle_of(name), name, BOUNDS))
        return overlay

    def staged(self, effect: Effect, side: Side, simulation: Simulation) -> tuple[Simulation, tuple[int, ...], Overlay]:
        """Puts a simulation of one side at an effect's view. Returns it, with the actor's slots and the marks."""
        simulation.restart()
        for step in self.steps_to(effect, side):
            step.run(simulation)
        simulation.change(side.settings.values)
        simulation.move(effect.pictured_from.view)
        simulation.refresh()
        world = simulation.world
        slots = tuple(world.primitive_slots(side.ids[effect.actor])) if effect.actor in side.ids else ()
        return simulation, slots, self.marks(effect, side, world)
