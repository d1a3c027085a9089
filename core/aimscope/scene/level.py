"""What a scene gets from an Unreal project. `aimscope.unreal` provides it, and no other package reads its files."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from aimscope.files.paths import find_path
from aimscope.geometry.shapes import Color
from aimscope.progress import Progress
from aimscope.scene.actors import Actor, Geometry
from aimscope.scene.catalog import Catalog
from aimscope.scene.definitions.profiles import Profile
from aimscope.scene.gaps import Gap
from aimscope.scene.identity import LevelNames
from aimscope.scene.pawn import Pawn
from aimscope.scene.settings import Changes

PROJECT_FILE = "aimscope.json"


def project_file_in(root: Path) -> Path:
    """Returns the path of the `aimscope.json` in a project's folder, found in any letter case. It need not exist."""
    return find_path(root, PROJECT_FILE) or root / PROJECT_FILE


class DetectedGame(NamedTuple):
    """The picker and the pawn that a project's files give one level. Each origin is a clause for people."""

    settings: Changes
    picker_origin: str
    pawn: Pawn
    pawn_name: str
    pawn_origin: str
    base_eye_height_cm: float = 64.0
    is_trace_assumed: bool = False
    is_pawn_assumed: bool = False
    """Whether some of the pawn's numbers may be set where they cannot be read."""


class Level(NamedTuple):
    """A level as Unreal saved it, before a scene's classes and overrides."""

    path: Path
    actors: Sequence[Actor]
    gaps: tuple[Gap, ...] = ()
    """What is missing without a known location, such as a whole sub-level."""
    sub_levels: Mapping[str, bool] = {}
    """The name of each sub-level and data layer, and whether it is included."""
    streamed: Mapping[str, tuple[str, ...]] = {}
    """For the id of each actor that is not there when the game starts, the sub-levels and data layers it needs."""
    names: LevelNames = LevelNames()
    game: DetectedGame | None = None
    """None unless the level was read with `detect`."""


class ProjectContent(Protocol):
    """A project on disk. Any thread may call it."""

    root: Path
    descriptor: Path | None
    """Its `.uproject` or `.uplugin`."""
    engine: Path | None
    """The Unreal installation whose content is read too."""
    content_revision: int
    """Goes up when a definition or the project file may have changed."""
    mesh_revision: int
    """Goes up when a mesh or a Blueprint may have changed."""

    @property
    def profiles(self) -> Mapping[str, Profile]:
        """Returns the collision profiles of the engine and of the project, by their names."""

    @property
    def channels(self) -> tuple[tuple[str, str], ...]:
        """Returns the name of each collision channel that the project defines, with the GameTraceChannel that it is."""

    def definition_files(self) -> list[Path]:
        """Returns the project's JSON files that may hold definitions."""

    def geometry(self, asset: str) -> Geometry | None:
        """Returns the geometry of a mesh asset, or None if `asset` is not a package's path.

        If the mesh's file cannot be read, the result is a placeholder with a gap.
        """

    def with_materials(self, geometry: Geometry, materials: tuple[str, ...]) -> Geometry:
        """Returns a geometry with the materials at those paths in its slots, and its glass see-through."""

    def material_doubt(self, material: str) -> str:
        """Returns why the material at a path may be see-through although it counts as opaque, or else ""."""

    def material_color(self, material: str) -> Color | None:
        """Reads the colour of the material at a path from its thumbnail. Returns None if it has none."""

    def ancestry(self, class_path: str) -> tuple[str, ...]:
        """Returns the short names of a class and of its ancestors, nearest first."""

    def level(
        self,
        file: Path,
        switched_off: Collection[str],
        reserved: Collection[str],
        catalog: Catalog,
        progress: Progress,
        *,
        detect: bool = False,
    ) -> Level:
        """Reads the level in `file`, without the sub-levels and data layers whose lower-case names are `switched_off`.

        No actor gets an id that is among the folded ones in `reserved`. Raises InputError if the map cannot be read.
        With `detect`, it infers from the Blueprints what can be used, and who the player is.
        """

    def package_of(self, file: Path) -> str:
        """Returns the package path of a file, such as `/Game/Maps/Flat`."""

    def holds(self, path: Path) -> bool:
        """Returns whether a path lies in one of the project's content folders or data folders."""

    def note_changes(self, paths: Collection[Path]) -> bool:
        """Forgets what was read from files that changed on disk. Returns False if the project must be opened anew."""
