"""The mesh files of one scene: finds them, loads each once, and remembers which were read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from aimscope.files.limits import LOADED_TRIANGLES
from aimscope.files.meshes.mesh_files import (
    CENTIMETRES_PER_UNIT,
    CONVENTIONS,
    NO_COLLISION,
    NO_CONVENTION,
    STRAY_COLLISION,
    UNSTATED_CONVENTION,
    load_mesh_file,
    welded,
)
from aimscope.files.meshes.simple_collision import simple_collision, visual_mesh
from aimscope.files.nodes import Fields, Node
from aimscope.files.paths import files_below, find_path
from aimscope.geometry.meshes import Mesh
from aimscope.geometry.shapes import Shape, ShapeKind, tight_bounds
from aimscope.scene.actors import Geometry
from aimscope.scene.definitions.profiles import Profile
from aimscope.scene.json.parse_cache import OnceKeys

_PART_CHOICES = ("all", "visual", "collision")
"""The values of a mesh shape's key `part`."""


class _Loaded(NamedTuple):
    """One mesh file as it was read."""

    whole: Mesh
    """All its triangles, also those that it marks as collision."""
    geometry: Geometry
    warnings: list[tuple[str, str]]
    """Each is a code and a message."""


def _load(path: Path, unit: float, up: str) -> _Loaded:
    """Reads a mesh file, of which one unit is `unit` centimetres and whose up axis is `up`."""
    meshes, warnings = load_mesh_file(path, unit, up)
    collision = simple_collision(meshes)
    drawn = visual_mesh(meshes)
    visual = (Shape(ShapeKind.TRIANGLES, mesh=drawn),) if drawn else ()
    whole = drawn if drawn and not collision else welded(meshes)
    return _Loaded(whole, Geometry(collision, visual, tight_bounds(visual or collision)), warnings)


def _warn_of_no_collision(path: Path, node: Node) -> None:
    message = f"{path.name} {NO_COLLISION}"
    node.warn("no-collision", f'{message} Choose with "collisionFrom": "none", "box", "hull" or "triangles".')


def _mesh_files_below(folder: Path) -> dict[str, Path]:
    """Returns the mesh files below a folder by their case-folded stems. The earlier suffix in CONVENTIONS wins."""
    files = list(files_below(folder, ""))
    by_name: dict[str, Path] = {}
    for suffix in CONVENTIONS:
        for path in files:
            if path.suffix.casefold() == suffix:
                by_name.setdefault(path.stem.casefold(), path)
    return by_name


def _read_convention(path: Path, node: Node, fields: Fields) -> tuple[float, str]:
    """Returns the centimetres to a unit and the up axis of a mesh shape: as it says, or else as its file's format does.

    Warns at `node` if neither says both. Raises InputError if the file is of no format that can be read.
    """
    suffix = path.suffix.casefold()
    if suffix not in CONVENTIONS:
        raise node.error(f"{path.name} is not a mesh that Aimscope reads. Export it as {', '.join(CONVENTIONS)}.")
    convention = CONVENTIONS[suffix]
    unit_node = fields.get("unit")
    up_node = fields.get("up")
    if convention is None and not (unit_node and up_node):
        node.warn("mesh-convention", f'{path.name} {NO_CONVENTION} Give "unit" and "up".')
    unit, up = convention or UNSTATED_CONVENTION
    if unit_node:
        unit = _read_unit(unit_node)
    if up_node:
        up = up_node.choice(("y", "z"), "up axis")
    return unit, up


def _read_unit(node: Node) -> float:
    """Reads the name of a unit, or a number, as centimetres."""
    if isinstance(node.value, str) and node.value.strip().isalpha():
        return CENTIMETRES_PER_UNIT[node.choice(CENTIMETRES_PER_UNIT, "unit")]
    return node.non_negative()


@dataclass(frozen=True)
class MeshCache:
    """All that came from the disk. Entries are only added, so later readings of a scene can share it across threads."""

    folder: Path
    """Where paths count from."""
    project_file: Path | None = None
    """Paths in that file count from its own folder instead."""
    files: dict[tuple[Path, str], Path] = field(default_factory=dict)
    folders: dict[tuple[Path, str], tuple[Path, dict[str, Path]]] = field(default_factory=dict)
    loaded: dict[tuple[Path, float, str], _Loaded] = field(default_factory=dict)
    bare: dict[int, Path] = field(default_factory=dict)
    """The files with no collision, by the identity of their visual shapes."""


class MeshStore:
    """One reading's access to mesh files. It loads them through a MeshCache, gives their warnings, and counts them."""

    def __init__(self, cache: MeshCache, once_keys: OnceKeys) -> None:
        self._cache = cache
        self.once_keys = once_keys
        self._used: list[Path] = []
        self._triangles = 0

    @property
    def paths(self) -> tuple[Path, ...]:
        """Returns each mesh file and mesh folder that this reading has used, in the order of their first use."""
        return tuple(dict.fromkeys(self._used))

    def _path_key(self, node: Node) -> tuple[Path, str]:
        """Returns the folder that the path in a node counts from, and that path as it is written."""
        project_file = self._cache.project_file
        if project_file and node.file == str(project_file):
            return project_file.parent, node.text()
        return self._cache.folder, node.text()

    def _find(self, node: Node, what: str, is_one: Callable[[Path], bool]) -> Path:
        """Finds the path in a node. Raises InputError, which calls it `what`, if it is missing or fails `is_one`."""
        folder, written = self._path_key(node)
        path = node.read(lambda _: find_path(folder, written))
        if path is None:
            message = f'There is no {what} "{written}". Paths count from the scene\'s folder, {folder}.'
            raise node.error(message, "missing-file")
        if not is_one(path):
            raise node.error(f"{path} is not a {what}. Name one.", "missing-file")
        return path

    def files_in(self, node: Node) -> dict[str, Path]:
        """Returns the mesh files below the folder that a node names, by their case-folded names without a suffix.

        Of files with one name, the format that says more about itself wins. Raises InputError if there is no folder.
        """
        key = self._path_key(node)
        if key not in self._cache.folders:
            folder = self._find(node, "folder", Path.is_dir)
            self._cache.folders[key] = (folder, _mesh_files_below(folder))
        folder, by_name = self._cache.folders[key]
        self._used.append(folder)
        return by_name

    def _use(self, path: Path, unit: float, up: str, node: Node, only_visual: bool = False) -> _Loaded:
        """Loads a file unless it is cached. At its first use, counts its triangles and gives its warnings at `node`."""
        key = (path, unit, up)
        if key not in self._cache.loaded:
            self._cache.loaded.setdefault(key, node.read(lambda _: _load(path, unit, up)))
        loaded = self._cache.loaded[key]
        if self.once_keys.is_new(key):
            self._used.append(path)
            self._triangles += loaded.whole.face_count
            node.within(LOADED_TRIANGLES, self._triangles)
        for code, message in loaded.warnings:
            if only_visual and code == STRAY_COLLISION:
                continue
            if self.once_keys.is_new((code, path)):
                node.warn(code, message)
        return loaded

    def geometry(self, path: Path, folder: Node) -> Geometry:
        """Returns the visual shape and the simple collision of a file that `files_in` found.

        Its warnings, and the InputError for a damaged file, are at `folder`, the node that names the folder.
        """
        convention = CONVENTIONS[path.suffix.casefold()]
        unit, up = convention or UNSTATED_CONVENTION
        geometry = self._use(path, unit, up, folder).geometry
        if not geometry.shapes:
            self._cache.bare[id(geometry.visual)] = path
        if convention is None and self.once_keys.is_new(("convention", path)):
            message = f"{path.name} {NO_CONVENTION}"
            folder.warn("mesh-convention", f'{message} Give "unit" and "up" in an entry under "assets".')
        return geometry

    def warn_if_bare(self, geometry: Geometry, profile: Profile, user: Node) -> None:
        """Warns at `user`, once for each file, if the geometry is a folder's mesh with no collision found or chosen.

        It says nothing if `profile` has no collision anyway.
        """
        if geometry.shapes or not profile.object_type:
            return
        path = self._cache.bare.get(id(geometry.visual))
        if path and self.once_keys.is_new(("bare", path)):
            _warn_of_no_collision(path, user)

    def shapes(self, node: Node, fields: Fields) -> tuple[Shape, ...]:
        """Returns the shapes in the file that a `mesh` shape names, before its own location and rotation.

        `node` is the value of `mesh`, and `fields` the whole shape, with `unit`, `up` and `part`. Raises InputError.
        """
        key = self._path_key(node)
        if key not in self._cache.files:
            self._cache.files[key] = self._find(node, "mesh file", Path.is_file)
        path = self._cache.files[key]
        unit, up = _read_convention(path, node, fields)
        chosen = fields.get("part")
        wanted = chosen.choice(_PART_CHOICES, "part of a mesh file") if chosen else "all"
        loaded = self._use(path, unit, up, node, only_visual=wanted == "visual")
        if wanted == "all":
            return (Shape(ShapeKind.TRIANGLES, mesh=loaded.whole),)
        if wanted == "visual":
            return loaded.geometry.visual
        if not loaded.geometry.shapes:
            _warn_of_no_collision(path, node)
        return loaded.geometry.shapes
