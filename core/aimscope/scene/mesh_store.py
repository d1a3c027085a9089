"""The mesh files of one scene: finds them, loads each once, and remembers which were read."""

from pathlib import Path
from typing import NamedTuple

from aimscope.geometry.meshes import Mesh
from aimscope.geometry.shapes import Shape, ShapeKind, tight_bounds
from aimscope.reading.files import files_below, find_path
from aimscope.reading.nodes import Fields, Node
from aimscope.scene.actors import Geometry
from aimscope.scene.mesh_files import CENTIMETRES_PER_UNIT, CONVENTIONS, UNSTATED_CONVENTION, load_parts, welded
from aimscope.scene.simple_collision import simple_collision, visual_mesh

MESH_PARTS = ("all", "visual", "collision")


class _Loaded(NamedTuple):
    whole: Mesh
    geometry: Geometry


def _load(path: Path, unit: float, up: str) -> _Loaded:
    parts = load_parts(path, unit, up)
    collision, drawn = simple_collision(parts), visual_mesh(parts)
    visual = (Shape(ShapeKind.TRIANGLES, mesh=drawn),) if drawn else ()
    whole = drawn if drawn and len(drawn.faces) == sum(len(part.corners) for part in parts) else welded(parts)
    return _Loaded(whole, Geometry(collision, visual, tight_bounds(visual or collision)))


def _warn_of_no_collision(path: Path, node: Node) -> None:
    message = f"{path.name} has no UBX_, USP_, UCP_ or UCX_ node, so it has no collision."
    node.warn("no-collision", f'{message} Choose with "collisionFrom": "none", "box", "hull" or "triangles".')


class MeshStore:
    """Paths count from `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._loaded: dict[tuple[Path, float, str], _Loaded] = {}
        self._folders: list[Path] = []
        self._bare: dict[int, Path] = {}  # By the identity of a mesh's visual shapes, until it is warned of.
        self._seen: set[Path] = set()

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys([*self._folders, *(path for path, _, _ in self._loaded)]))

    def files_in(self, node: Node) -> list[Path]:
        """The meshes below a folder. Formats that say more about themselves come first."""
        folder = find_path(self._folder, node.text())
        if folder is None or not folder.is_dir():
            message = f'There is no folder "{node.text()}". Paths count from the scene\'s folder, {self._folder}.'
            raise node.error(message, "missing-file")
        self._folders.append(folder)
        files = list(files_below(folder, ""))
        return [path for suffix in CONVENTIONS for path in files if path.suffix.casefold() == suffix]

    def _get(self, path: Path, unit: float, up: str, node: Node) -> _Loaded:
        if (path, unit, up) not in self._loaded:
            self._loaded[path, unit, up] = node.read(lambda _: _load(path, unit, up))
        return self._loaded[path, unit, up]

    def geometry(self, path: Path, folder: Node) -> Geometry:
        """The visual shape and the simple collision of a file that was found in `folder`."""
        convention = CONVENTIONS[path.suffix.casefold()]
        geometry = self._get(path, *(convention or UNSTATED_CONVENTION), folder).geometry
        if path not in self._seen:
            self._seen.add(path)
            if not geometry.shapes:
                self._bare[id(geometry.visual)] = path
            if convention is None:
                message = f"{path.name} does not say its unit or up axis; cm and Z are assumed."
                folder.warn("mesh-convention", f'{message} Give "unit" and "up" in an entry under "assets".')
        return geometry

    def warn_if_bare(self, geometry: Geometry, user: Node) -> None:
        """Warns, once for each file, of a folder's mesh for which no collision was found or chosen."""
        if not geometry.shapes and geometry.profile.object_type and (path := self._bare.pop(id(geometry.visual), None)):
            _warn_of_no_collision(path, user)

    def shapes(self, node: Node, fields: Fields) -> tuple[Shape, ...]:
        """What a `mesh` shape stands for, before its own location and rotation."""
        path = find_path(self._folder, node.text())
        if path is None or not path.is_file():
            message = f'There is no mesh file "{node.text()}". Paths count from the scene\'s folder, {self._folder}.'
            raise node.error(message, "missing-file")
        if path.suffix.casefold() not in CONVENTIONS:
            raise node.error(f"{path.name} is not a mesh that Aimscope reads. Export it as {', '.join(CONVENTIONS)}.")
        convention = CONVENTIONS[path.suffix.casefold()]
        if convention is None and len(fields.among(("unit", "up"))) < 2:
            message = f'{path.name} does not say its unit or up axis; cm and Z are assumed. Give "unit" and "up".'
            node.warn("mesh-convention", message)
        unit, up = convention or UNSTATED_CONVENTION
        if given := fields.get("unit"):
            named = isinstance(given.value, str) and given.value.strip().isalpha()
            unit = CENTIMETRES_PER_UNIT[given.choice(CENTIMETRES_PER_UNIT, "unit")] if named else given.non_negative()
        if given := fields.get("up"):
            up = given.choice(("y", "z"), "up axis")
        part = given.choice(MESH_PARTS, "part of a mesh file") if (given := fields.get("part")) else "all"
        whole, geometry = self._get(path, unit, up, node)
        if part == "all":
            return (Shape(ShapeKind.TRIANGLES, mesh=whole),)
        if part == "collision" and not geometry.shapes:
            _warn_of_no_collision(path, node)
        return geometry.shapes if part == "collision" else geometry.visual
