"""A scene as it was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from aimscope.geometry.transforms import Pose, Vec3
from aimscope.reading.diagnostics import Diagnostic
from aimscope.reading.name_match import NameIndex, Names
from aimscope.reading.nodes import Node
from aimscope.reading.source import Source
from aimscope.scene.actors import Actor
from aimscope.scene.gaps import Gap, GapGroup, grouped
from aimscope.scene.hierarchy import ancestors
from aimscope.scene.io.catalog import Catalog
from aimscope.scene.level import Level, ProjectContent
from aimscope.scene.pawn import Pawn
from aimscope.scene.pose_override import PoseOverride
from aimscope.scene.roster import Roster
from aimscope.scene.settings import Settings

FEATURES = ("Interaction", "Inventory", "Dialogue")
"""Those that run unless a scene says otherwise."""
KNOWN_FEATURES = set(FEATURES)


@dataclass(frozen=True)
class Player:
    """The player as the scene starts it."""

    pose: Pose = field(default_factory=lambda: Pose((0.0, 0.0, 161.0)))
    written: tuple[PoseOverride, ...] = ()
    """What the project file and the scene say of the pose, which lies over a level's own start."""
    aimed: bool = False
    """Whether the scene says where the camera looks."""
    fov_degrees: float = 90.0
    pawn: Pawn = field(default_factory=Pawn)
    base_eye_height_cm: float = 64.0
    latency_s: float = 0.0
    highlight: bool = True
    inventory: Mapping[str, int] = field(default_factory=dict)
    tags: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Scene:
    """One reading of a scene. It never changes: an edit gives a new one that shares whatever stayed."""

    path: Path
    name: str
    notes: str
    player: Player
    settings: Settings
    features: tuple[str, ...]
    seed: int
    roster: Roster
    catalog: Catalog
    checks: Node | None
    """Read by `aimscope.checks`, so that a faulty check does not keep a designer from the scene."""
    warnings: tuple[Diagnostic, ...]
    mesh_files: tuple[Path, ...] = ()
    """Each mesh file and mesh folder that was read."""
    engine_answers: Node | None = None
    """Read by `aimscope.unreal.engine_answers`."""
    accepted_findings: Node | None = None
    """Read by `aimscope.analysis.audit.suppressions`."""
    written: Any = field(default=None, repr=False)
    """The JSON that it was read from."""
    source: Source | str = ""
    """The text of that JSON, which knows its lines; or a name, if it was edited since."""
    project: ProjectContent | None = None
    level: Level | None = None
    own_count: int = 0
    """How many of the actors, at the end, the scene's JSON lists itself."""
    starts: tuple[Vec3, ...] = ()
    """Further points under which routes begin, for what a lift or a ladder leads to."""
    gaps: tuple[Gap, ...] = ()
    """What is missing without a known place: of the level, or of the one that this scene was packed from."""
    parse_cache: Any = field(default=None, repr=False)
    """What `read_scene` can use again in a later reading of the same file."""
    start_cache: Any = field(default=None, repr=False)
    """The same for finding where the player starts in a level."""

    @property
    def actors(self) -> tuple[Actor, ...]:
        """The level's, then the scene's own."""
        return cast(tuple[Actor, ...], self.roster.actors)

    @property
    def actor_numbers(self) -> NameIndex:
        """Each actor's place in `actors`, by its id."""
        return self.roster.ids

    def own_place(self, actor_id: str) -> int | None:
        """Where the JSON's `actors` lists it. None for an actor of the level."""
        place = self.actor_numbers[actor_id] - (len(self.actors) - self.own_count)
        return place if place >= 0 else None

    @cached_property
    def player_starts(self) -> list[str]:
        """The ids of the level's PlayerStarts."""
        return [actor.id for actor in self.actors if "PlayerStart" in actor.classes] if self.level else []

    @cached_property
    def gap_groups(self) -> list[GapGroup]:
        """All that could not be read, by cause."""
        known: dict[tuple[int, int], list[Gap]] = {}
        found: list[tuple[str | None, Gap]] = [(None, gap) for gap in self.gaps]
        for actor in self.actors:
            if (gaps := known.get(key := (id(actor.primitives), id(actor.gaps)))) is None:
                gaps = known[key] = actor.every_gap()
            if gaps:
                found += [(actor.id, gap) for gap in gaps]
        return grouped(found)

    def gap_warnings(self) -> list[Diagnostic]:
        """A line for each cause."""
        file = str(self.level.path if self.level else self.path)
        return [Diagnostic("warning", group.gap.code, str(group), file) for group in self.gap_groups]

    @cached_property
    def item_names(self) -> Names:
        """Actors that can be picked up without a definition, what the player starts with, and every definition."""
        loose = (actor.id for actor in self.actors if not actor.definition and actor.capability("Pickup"))
        return Names((*loose, *self.player.inventory, *self.catalog.library.objects.ids))


def part_of(scene: Scene, actors: Sequence[Actor]) -> Scene:
    """A scene of only those actors, and whatever they are attached to, in their order."""
    ids = {each.id for actor in actors for each in (actor, *ancestors(actor, scene.roster.__getitem__))}
    return replace(
        scene, roster=Roster(tuple(map(scene.roster.__getitem__, sorted(ids, key=scene.actor_numbers.__getitem__))))
    )
