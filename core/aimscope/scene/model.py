"""The Scene: the player, the settings and the actors that a scene's JSON and its level describe."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import cast

from aimscope.files.diagnostics import Diagnostic
from aimscope.files.name_match import NameIndex, Names
from aimscope.files.nodes import Node
from aimscope.geometry.transforms import Pose, Vec3
from aimscope.scene.actors import Actor
from aimscope.scene.catalog import Catalog
from aimscope.scene.gaps import Gap, GapGroup, group_gaps
from aimscope.scene.hierarchy import ancestors
from aimscope.scene.level import Level, ProjectContent
from aimscope.scene.pawn import Pawn
from aimscope.scene.pose_override import PoseOverride
from aimscope.scene.roster import Roster
from aimscope.scene.settings import Settings

FEATURES = ("Interaction", "Inventory", "Dialogue")
"""The features that run unless a scene says otherwise."""
KNOWN_FEATURES = set(FEATURES)
"""The features that a scene may name. Registering a feature adds it."""

_DEFAULT_POSE = Pose((0.0, 0.0, 161.0))
"""The camera of the default pawn, as it stands on the origin."""


@dataclass(frozen=True)
class Player:
    """The player as the scene starts it."""

    pose: Pose = _DEFAULT_POSE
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
    """The content of a scene. It never changes: an edit gives a new one that shares whatever stayed.

    The JSON that it was read from belongs to `aimscope.editing.loader`.
    """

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
    """Read by `aimscope.analysis.engine_answers`."""
    accepted_findings: Node | None = None
    """Read by `aimscope.analysis.audit.acceptances`."""
    project_acceptances: Node | None = None
    """The project file's `acceptedFindings`, which hold in every map."""
    pictures: Node | None = None
    """The approved pictures that a repro holds. Read by `aimscope.checks.pictures`."""
    project: ProjectContent | None = None
    level: Level | None = None
    level_roster: Roster = field(default_factory=lambda: Roster(()))
    """The level's actors under their class rules, before the scene's overrides."""
    own_count: int = 0
    """How many of the actors, at the end, the scene's JSON lists itself."""
    starts: tuple[Vec3, ...] = ()
    """Further points under which routes begin, for what a lift or a ladder leads to."""
    gaps: tuple[Gap, ...] = ()
    """What is missing without a known location: of the level, or of the one that this scene was packed from."""

    @property
    def actors(self) -> tuple[Actor, ...]:
        """Returns all the actors: the level's first, and then the scene's own."""
        return cast(tuple[Actor, ...], self.roster.actors)

    @property
    def actor_indices(self) -> NameIndex:
        """Returns each actor's index in `actors`, by its id."""
        return self.roster.ids

    def own_index(self, actor_id: str) -> int | None:
        """Returns an actor's index in the JSON's `actors`, or None if it is the level's. Raises KeyError if unknown."""
        first_own = len(self.actors) - self.own_count
        index = self.actor_indices[actor_id]
        return index - first_own if index >= first_own else None

    @cached_property
    def player_starts(self) -> list[str]:
        """Returns the ids of the actors that are PlayerStarts. A scene without a level has none."""
        if self.level is None:
            return []
        return [actor.id for actor in self.actors if "PlayerStart" in actor.classes]

    @cached_property
    def gap_groups(self) -> list[GapGroup]:
        """Returns the gaps of the scene and of all its actors, grouped by cause, with those that matter most first."""
        gaps: list[tuple[str | None, Gap]] = [(None, gap) for gap in self.gaps]
        # Many actors share their primitives and their gaps as objects, and so have the same answer.
        known: dict[tuple[int, int], list[Gap]] = {}
        for actor in self.actors:
            key = (id(actor.primitives), id(actor.gaps))
            of_the_actor = known.get(key)
            if of_the_actor is None:
                of_the_actor = known[key] = actor.every_gap()
            for gap in of_the_actor:
                gaps.append((actor.id, gap))
        return group_gaps(gaps)

    def gap_warnings(self) -> list[Diagnostic]:
        """Returns one warning for each group of gaps. It is about the level's file, or without one, the scene's."""
        file = str(self.level.path if self.level else self.path)
        return [Diagnostic("warning", group.gap.code, str(group), file) for group in self.gap_groups]

    @cached_property
    def item_names(self) -> Names:
        """Returns the names that can stand for an item.

        They are the ids of pickups without a definition, the player's starting items, and the ids of all definitions.
        """
        loose = (actor.id for actor in self.actors if not actor.definition and actor.capability("Pickup"))
        return Names((*loose, *self.player.inventory, *self.catalog.library.objects.ids))


def scene_with_only(scene: Scene, actors: Sequence[Actor]) -> Scene:
    """Returns a copy of the scene with only those actors and whatever they are attached to, in the scene's order."""
    roster = scene.roster
    indices = set()
    for actor in actors:
        indices.add(roster.ids[actor.id])
        for ancestor in ancestors(actor, roster.__getitem__):
            indices.add(roster.ids[ancestor.id])
    return replace(scene, roster=Roster(tuple(roster.actors[index] for index in sorted(indices))))
