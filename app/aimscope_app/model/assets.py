"""What can be placed in the open scene: the project's meshes, the definitions, and the engine's basic shapes."""

from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple, cast

from PySide6.QtCore import QObject, Signal

from aimscope.progress import Progress
from aimscope_app.model.actor_index import natural_key, with_all_words
from aimscope_app.model.content import Content, Listing
from aimscope_app.model.jobs import Job
from aimscope_app.model.session import Session

if TYPE_CHECKING:
    from aimscope.unreal.project.project import Project

DEFINITION = "Definition"
MESH = "Static Mesh"


class Asset(NamedTuple):
    """One thing that can be placed."""

    kind: str
    """DEFINITION or MESH."""
    path: str
    """A definition's id, or a mesh's package."""
    words: str
    """What a search finds it by, in lower case."""

    @property
    def name(self) -> str:
        """Returns the last step of its path."""
        return self.path.rpartition("/")[2]


def mesh_asset(package: str) -> Asset:
    """Returns the asset of the mesh in a package, such as `/Game/Props/SM_Vase`."""
    return Asset(MESH, package, f"{package} {MESH}".casefold())


def _definition_asset(listing: Listing) -> Asset:
    return Asset(DEFINITION, listing.id, f"{listing.words} {DEFINITION.casefold()}")


_BASIC_SHAPES = [mesh_asset(f"/Engine/BasicShapes/{name}") for name in ("Cube", "Cylinder", "Sphere")]


def _meshes_of(project: "Project", progress: Progress) -> list[Asset]:
    from aimscope.unreal.project.mesh_list import static_meshes  # Slow to import, and only a project needs it.

    meshes = [mesh_asset(package) for package in static_meshes(project.mounts, progress)]
    return sorted(meshes, key=lambda mesh: natural_key(mesh.name))


class Assets(QObject):
    """The list of assets. A project's files are looked through, on a thread, only once `refresh` asks for that."""

    changed = Signal()

    def __init__(self, session: Session, content: Content) -> None:
        super().__init__(session)
        self._session = session
        self._content = content
        self._meshes: list[Asset] = []
        self._listed_for: tuple[Project | None, int] = (None, 0)
        """The project that `_meshes` are of, and its revision then."""
        self._all: list[Asset] | None = None
        self._words: list[str] = []
        self.job = Job(self)
        self.job.finished.connect(self.set_meshes)
        content.changed.connect(self._forget)

    @property
    def project(self) -> "Project | None":
        """Returns the open scene's project, if it has one."""
        return cast("Project | None", self._session.world.scene.project) if self._session.is_open else None

    def refresh(self) -> None:
        """Starts listing the project's meshes, unless they were listed since its packages last changed."""
        project = self.project
        wanted = (project, project.mesh_revision if project else 0)
        if wanted == self._listed_for:
            return
        listed_project, _ = self._listed_for
        self._listed_for = wanted
        self.job.cancel()
        if project is not listed_project:
            self.set_meshes([])
        if project:
            self.job.start(partial(_meshes_of, project))

    def set_meshes(self, meshes: list[Asset]) -> None:
        """Replaces the project's meshes."""
        self._meshes = meshes
        self._forget()

    def _forget(self) -> None:
        self._all = None
        self.changed.emit()

    def matching(self, search: str) -> list[Asset]:
        """Returns the assets that have every word of `search` in their path, kind or tags. Definitions come first."""
        if self._all is None:
            self._all = [*map(_definition_asset, self._content.listings), *self._meshes, *_BASIC_SHAPES]
            self._words = list(map(attrgetter("words"), self._all))
        return with_all_words(self._all, self._words, search.casefold().split())

    def mesh_of(self, asset: Asset) -> str:
        """Returns the package of the mesh that stands for an asset in a picture, or "" if it has none."""
        if asset.kind == MESH:
            return asset.path
        listing = self._content.find(asset.path)
        meshes = listing.library.objects.require(listing.id).meshes if listing else ()
        return (meshes[0].asset or "").partition(".")[0] if meshes else ""
