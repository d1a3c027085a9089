"""A scene as it was read."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from aimscope.geometry.transforms import Pose, Vec3
from aimscope.reading.diagnostics import Diagnostic
from aimscope.reading.name_match import Names
from aimscope.reading.nodes import Node
from aimscope.scene.actors import Actor
from aimscope.scene.io.catalog import Catalog
from aimscope.scene.io.mesh_store import MeshCache
from aimscope.scene.io.parse_cache import CacheEntry
from aimscope.scene.settings import Settings

FEATURES = ("Interaction", "Inventory", "Dialogue")
"""Those that run unless a scene says otherwise."""
KNOWN_FEATURES = set(FEATURES)


@dataclass(frozen=True)
class Player:
    pose: Pose = field(default_factory=lambda: Pose((0.0, 0.0, 161.0)))
    aimed: bool = False
    """Whether the scene says where the camera looks."""
    fov_degrees: float = 90.0
    camera_offset: Vec3 = (23.0, 0.0, 73.0)
    base_eye_height_cm: float = 64.0
    latency_s: float = 0.0
    highlight: bool = True
    inventory: Mapping[str, int] = field(default_factory=dict)
    tags: tuple[str, ...] = ()


class ParseCache(NamedTuple):
    """What a later reading of the same file can use again."""

    values: Mapping[str, Any]
    """The JSON of the keys that everything else depends on."""
    meshes: MeshCache
    assets: Mapping[Hashable, CacheEntry]
    actors: Mapping[Hashable, CacheEntry]


@dataclass(frozen=True, eq=False)
class Scene:
    path: Path
    name: str
    notes: str
    player: Player
    settings: Settings
    features: tuple[str, ...]
    seed: int
    actors: tuple[Actor, ...]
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
    parse_cache: ParseCache | None = field(default=None, repr=False)

    @cached_property
    def actor_numbers(self) -> Names:
        return Names(actor.id for actor in self.actors)

    @cached_property
    def item_names(self) -> Names:
        """Actors that can be picked up without a definition, what the player starts with, and every definition."""
        loose = (actor.id for actor in self.actors if not actor.definition and actor.capability("Pickup"))
        return Names((*loose, *self.player.inventory, *self.catalog.library.objects.ids))
