"""The mesh files of one scene: finds them, loads each once, and remembers which were read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from aimscope.definitions.profiles import Profile
from aimscope.geometry.meshes import Mesh
from aimscope.geometry.shapes import Shape, ShapeKind, tight_bounds
from aimscope.meshes.mesh_files import (
    CENTIMETRES_PER_UNIT,
    CONVENTIONS,
    NO_COLLISION,
    NO_CONVENTION,
    STRAY_COLLISION,
    UNSTATED_CONVENTION,
    load_mesh_file,
    welded,
)
from aimscope.meshes.simple_collision import simple_collision, visual_mesh
from aimscope.reading.limits import LOADED_TRIANGLES
from aimscope.reading.nodes import Fields, Node
from aimscope.reading.paths import files_below, find_path
from aimscope.scene.actors import Geometry
from aimscope.scene.io.parse_cache import OnceKeys

MESH_PARTS = ("all", "visual", "collision")


class _Loaded(NamedTuple):
    """One mesh file as it was read."""

    whole: Mesh
    geometry: Geometry
    warnings: list[tuple[str, str]]


def _load(path: Path, unit: float, up: str) -> _Loaded:
    parts, warnings = load_mesh_file(path, unit, up)
    collision, drawn = simple_collision(parts), visual_mesh(parts)
    visual = (Shape(ShapeKind.TRIANGLES, mesh=drawn),) if drawn else ()
    whole = drawn if drawn and not collision else welded(parts)
    return _Loaded(whole, Geometry(collision, visual, tight_bounds(visual or collision)), warnings)


def _warn_of_no_collision(path: Path, node: Node) -> None:
    message = f"{path.name} {NO_COLLISION}"
    node.warn("no-collision", f'{message} Choose with "collisionFrom": "none", "box", "hull" or "triangles".')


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
    """The cache of a scene's mesh files, by their paths."""

    def __init__(self, cache: MeshCache, once_keys: OnceKeys) -> None:
        self._cache = cache
        self.once_keys = once_keys
        self._used: list[Path] = []
        self._triangles = 0

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(self._used))

    def _key(self, node: Node) -> tuple[Path, str]:
        """The folder that a path counts from, and the path."""
        file = self._cache.project_file
        return (file.parent if file and node.file == str(file) else self._cache.folder), node.text()

    def _find(self, node: Node, what: str, is_one: Callable[[Path], bool]) -> Path:
        folder, written = self._key(node)
        path = node.read(lambda _: find_path(folder, written))
        if path is None or not is_one(path):
            message = f'There is no {what} "{written}". Paths count from the scene\'s folder, {folder}.'
            raise node.error(message if path is None else f"{path} is not a {what}. Name one.", "missing-file")
        return path

    def files_in(self, node: Node) -> dict[str, Path]:
        """The meshes below a folder, by their names in lower case. Formats that say more about themselves win."""
        if self._key(node) not in self._cache.folders:
            folder = self._find(node, "folder", Path.is_dir)
            files, by_name = list(files_below(folder, "")), dict[str, Path]()
            for path in (path for suffix in CONVENTIONS for path in files if path.suffix.casefold() == suffix):
                by_name.setdefault(path.stem.casefold(), path)
            self._cache.folders[self._key(node)] = (folder, by_name)
        folder, by_name = self._cache.folders[self._key(node)]
        self._used.append(folder)
        return by_name

    def _get(self, path: Path, unit: float, up: str, node: Node, part: str = "all") -> _Loaded:
        key = (path, unit, up)
        if key not in self._cache.loaded:
            self._cache.loaded.setdefault(key, node.read(lambda _: _load(path, unit, up)))
        loaded = self._cache.loaded[key]
        if self.once_keys.is_new(key):
            self._used.append(path)
            self._triangles += loaded.whole.face_count
            node.within(LOADED_TRIANGLES, self._triangles)
        for code, message in loaded.warnings:
            if (code, part) != (STRAY_COLLISION, "visual") and self.once_keys.is_new((code, path)):
                node.warn(code, message)
        return loaded

    def geometry(self, path: Path, folder: Node) -> Geometry:
        """The visual shape and the simple collision of a file that was found in `folder`."""
        convention = CONVENTIONS[path.suffix.casefold()]
        geometry = self._get(path, *(convention or UNSTATED_CONVENTION), folder).geometry
        if not geometry.shapes:
            self._cache.bare[id(geometry.visual)] = path
        if convention is None and self.once_keys.is_new(("convention", path)):
            message = f"{path.name} {NO_CONVENTION}"
            folder.warn("mesh-convention", f'{message} Give "unit" and "up" in an entry under "assets".')
        return geometry

    def warn_if_bare(self, geometry: Geometry, profile: Profile, user: Node) -> None:
        """Warns, once for each file, of a folder's mesh for which no collision was found or chosen."""
        path = None if geometry.shapes or not profile.object_type else self._cache.bare.get(id(geometry.visual))
        if path and self.once_keys.is_new(("bare", path)):
            _warn_of_no_collision(path, user)

    def shapes(self, node: Node, fields: Fields) -> tuple[Shape, ...]:
        """What a `mesh` shape stands for, before its own location and rotation."""
        if self._key(node) not in self._cache.files:
            self._cache.files[self._key(node)] = self._find(node, "mesh file", Path.is_file)
        path = self._cache.files[self._key(node)]
        if path.suffix.casefold() not in CONVENTIONS:
            raise node.error(f"{path.name} is not a mesh that Aimscope reads. Export it as {', '.join(CONVENTIONS)}.")
        convention = CONVENTIONS[path.suffix.casefold()]
        if convention is None and len(fields.among(("unit", "up"))) < 2:
            message = f'{path.name} {NO_CONVENTION} Give "unit" and "up".'
            node.warn("mesh-convention", message)
        unit, up = convention or UNSTATED_CONVENTION
        if given := fields.get("unit"):
            named = isinstance(given.value, str) and given.value.strip().isalpha()
            unit = CENTIMETRES_PER_UNIT[given.choice(CENTIMETRES_PER_UNIT, "unit")] if named else given.non_negative()
        if given := fields.get("up"):
            up = given.choice(("y", "z"), "up axis")
        part = given.choice(MESH_PARTS, "part of a mesh file") if (given := fields.get("part")) else "all"
        whole, geometry, _ = self._get(path, unit, up, node, part)
        if part == "all":
            return (Shape(ShapeKind.TRIANGLES, mesh=whole),)
        if part == "collision" and not geometry.shapes:
            _warn_of_no_collision(path, node)
        return geometry.shapes if part == "collision" else geometry.visual
