"""What a scene gets from an Unreal project. `aimscope.unreal` provides it, and no other package reads its files."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from aimscope.definitions.profiles import Profile
from aimscope.progress import Progress
from aimscope.scene.actors import Actor, Geometry
from aimscope.scene.gaps import Gap

if TYPE_CHECKING:
    from aimscope.scene.io.catalog import Catalog

PROJECT_FILE = "aimscope.json"


class Level(NamedTuple):
    """A level as Unreal saved it, before a scene's classes and overrides."""

    path: Path
    actors: Sequence[Actor]
    gaps: tuple[Gap, ...] = ()
    """What is missing without a known place, such as a whole sub-level."""
    sub_levels: Mapping[str, bool] = {}
    """Each one's name, and whether it is included."""


class ProjectContent(Protocol):
    """A project on disk. Any thread may call it."""

    root: Path
    descriptor: Path | None
    """Its `.uproject` or `.uplugin`."""
    content_revision: int
    """Goes up when a definition or the project file may have changed."""
    mesh_revision: int
    """Goes up when a mesh or a Blueprint may have changed."""

    @property
    def profiles(self) -> Mapping[str, Profile]: ...

    def definition_files(self) -> list[Path]: ...

    def geometry(self, asset: str) -> Geometry | None:
        """A stand-in with a gap if its file cannot be read; None if the name is not a package's path."""

    def ancestry(self, class_path: str) -> tuple[str, ...]:
        """The short names of a class and its ancestors."""

    def level(self, file: Path, switched_off: Collection[str], catalog: "Catalog", progress: Progress) -> Level:
        """Raises InputError if the map itself cannot be read."""

    def holds(self, path: Path) -> bool:
        """Whether it lies in a content folder."""

    def note_changes(self, paths: Collection[Path]) -> bool:
        """Takes files that changed on disk. False if the project must be opened anew."""
