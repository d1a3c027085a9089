"""An Unreal project on disk: its levels, its meshes and its classes, read where they lie and never changed."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

from aimscope.definitions.profiles import Profile
from aimscope.progress import Progress, subrange
from aimscope.reading.limits import LEVEL_INSTANCES, LEVEL_SHAPES
from aimscope.reading.paths import find_path
from aimscope.scene.actors import Geometry
from aimscope.scene.io.assets import PLACEHOLDER
from aimscope.scene.io.catalog import Catalog
from aimscope.scene.level import PROJECT_FILE, Level
from aimscope.scene.sequences import changed_span
from aimscope.unreal.assembly import Assembler, unique_ids
from aimscope.unreal.bodies import BodyBuilder
from aimscope.unreal.classes import file_gap
from aimscope.unreal.config import read_config
from aimscope.unreal.disk_cache import DiskCache
from aimscope.unreal.engine_meshes import engine_mesh
from aimscope.unreal.level import Expansion, LevelReader
from aimscope.unreal.lone_asset import lone_asset
from aimscope.unreal.mesh_assets import MeshAsset, read_skeletal_mesh, read_static_mesh
from aimscope.unreal.mounts import PACKAGE_SUFFIXES, PROJECT_SUFFIXES, Mounts, files_in, stamp_of
from aimscope.unreal.package import oodle
from aimscope.unreal.package.actor_metadata import SavedBox, saved_box
from aimscope.unreal.package.faults import READ_FAULTS, PackageError, as_package_error
from aimscope.unreal.package.package import Package
from aimscope.unreal.package_store import PackageStore
from aimscope.unreal.placed import PlacedActor

_NAMES = attrgetter("label", "name")


class Project:
    """The ProjectContent of one folder. `descriptor` is its `.uproject` or `.uplugin`, if it has one."""

    def __init__(self, root: Path, descriptor: Path | None, engine: Path | None = None) -> None:
        self.root, self.descriptor, self.engine = root, descriptor, engine
        self.mounts = Mounts(root, descriptor, engine)
        plugins = [*self.mounts.plugins, *([descriptor] if descriptor else [])]
        inis = (
            find_path(each.parent, f"Config/{kind}{each.stem}.ini") for each in plugins for kind in ("Base", "Default")
        )
        main = find_path(root, "Config/DefaultEngine.ini")
        self.config = read_config([file for file in (*inis, main) if file])
        self.settings_files = [main or root / "Config" / "DefaultEngine.ini", root / PROJECT_FILE]
        """They need not exist."""
        self.content_revision = self.mesh_revision = 0
        self.lock = threading.RLock()
        self.store = PackageStore(self.mounts, self.config.redirects)
        self._levels = LevelReader(self.store)
        self._bodies = BodyBuilder(self.mesh, self.config.profiles)
        self._meshes: dict[tuple[str, str], MeshAsset] = {}
        self._assembled_for: object = None
        self._assembler: Assembler | None = None
        self._latest: tuple[object, Level] | None = None
        self._ids: tuple[list[PlacedActor], list[str]] = ([], [])
        self._checked_size = 0
        self._cached_maps: set[Path] = set()

    @property
    def profiles(self) -> Mapping[str, Profile]:
        return self.config.profiles.by_name

    def definition_files(self) -> list[Path]:
        return self.mounts.content_files(".json")

    def maps(self) -> dict[str, Path]:
        """By their package paths."""
        return {self.mounts.package_of(file): file for file in self.mounts.content_files(".umap")}

    def default_map(self) -> Path | None:
        """The one that the ini names; failing that, the project's only one."""
        if named := self.mounts.file_of(self.config.default_map):
            return named
        maps = list(self.maps().values())
        return maps[0] if len(maps) == 1 else None

    def ancestry(self, class_path: str) -> tuple[str, ...]:
        with self.lock:
            return self.store.class_info(class_path).names

    def _read_mesh(self, asset: str, physics_asset: str) -> MeshAsset:
        name = asset if asset.count(".") > 1 else asset.partition(".")[0]
        try:
            found = self.store.find(asset)
            if found.class_name == "SkeletalMesh":
                return read_skeletal_mesh(found, name, physics_asset, self.store.find)
            if found.class_name != "StaticMesh":
                raise PackageError("missing-file", f"holds a {found.class_name}, not a mesh")
            return read_static_mesh(found, name, self.config.complex_by_default)
        except READ_FAULTS as error:
            if known := engine_mesh(name):
                return MeshAsset(known)
            gap = file_gap(asset, as_package_error(error), "a box stands in for that mesh")
            return MeshAsset(
                replace(PLACEHOLDER, visual=(*PLACEHOLDER.shapes,), asset=name, gaps=(gap,)), is_missing=True
            )

    def mesh(self, asset: str, physics_asset: str = "") -> MeshAsset:
        with self.lock:
            if (found := self._meshes.get(key := (asset, physics_asset))) is None:
                name = asset.rpartition("/")[2]
                whole = asset if "." in name else f"{asset}.{name}"
                found = self._meshes[key] = self.store.cached(
                    ("mesh", whole, physics_asset), lambda: self._read_mesh(whole, physics_asset)
                )
            return found

    def geometry(self, asset: str) -> Geometry | None:
        path = (asset.split("'")[1] if asset.count("'") == 2 else asset).strip('" ').replace("\\", "/")
        return self.mesh(path).geometry if path.startswith("/") else None

    def _saved_box(self, actor: PlacedActor) -> SavedBox | None:
        try:
            return saved_box(Package.from_file(actor.file, "")) if actor.file else None
        except READ_FAULTS:
            return None

    def _assembler_for(self, catalog: Catalog) -> Assembler:
        subject = (self.mesh_revision, catalog.library, catalog.assets.identity)
        if self._assembler is None or subject != self._assembled_for:
            described: dict[tuple[str, str], MeshAsset] = {}

            def mesh(asset: str, physics_asset: str) -> MeshAsset:
                own = self.mesh(asset, physics_asset)
                if (geometry := catalog.assets.described(asset)) is None:
                    return own
                return described.setdefault(
                    (asset, physics_asset),
                    replace(own, geometry=replace(geometry, asset=own.geometry.asset), is_missing=False),
                )

            self._bodies.meshes = mesh
            self._assembled_for, self._assembler = subject, Assembler(self._bodies, catalog, self._saved_box)
        return self._assembler

    def _load_meshes(self, file: Path, level: Expansion, progress: Progress) -> None:
        from aimscope.geometry.packing import order_instances  # Slow to import, and pasted text has no use for it.

        uses = Counter(map(id, map(attrgetter("components"), level.actors)))
        distinct = dict(zip(map(id, map(attrgetter("components"), level.actors)), level.actors, strict=True))
        looks = [
            (each.look, uses[key]) for key, actor in distinct.items() for each in actor.components if each.look.asset
        ]
        LEVEL_INSTANCES.check_in(sum(len(look.instances or ()) * count for look, count in looks), file)
        for look, _ in looks:
            if look.instances:
                order_instances(look.instances)
        wanted = list(dict.fromkeys((look.asset, look.physics_asset) for look, _ in looks))
        for done, key in enumerate(wanted):
            progress(done / len(wanted))
            self.mesh(*key)
        shapes = (
            len(self._bodies.geometry(look).collision) * len(look.instances or "1") * count for look, count in looks
        )
        LEVEL_SHAPES.check_in(sum(shapes), file)

    def _ids_of(self, actors: list[PlacedActor]) -> list[str]:
        """The identical list as last time, if no actor has another name or place in it."""
        earlier, ids = self._ids
        old, new = changed_span(earlier, actors)
        is_same = list(map(_NAMES, earlier[old])) == list(map(_NAMES, actors[new]))
        self._ids = (actors, ids if is_same else unique_ids(actors))
        return self._ids[1]

    def _disk_cache(self, file: Path) -> DiskCache:
        config = self.config
        return DiskCache(
            str(file),
            (self.mounts.folders, self.engine, config.redirects, config.complex_by_default, oodle.is_available()),
        )

    def level(self, file: Path, switched_off: Collection[str], catalog: Catalog, progress: Progress) -> Level:
        with self.lock:
            file = Path(os.path.abspath(file))  # noqa: PTH100 (a link is not followed)
            assembler = self._assembler_for(catalog)
            subject = (file, frozenset(switched_off), assembler)
            if self._latest and self._latest[0] == subject:
                return self._latest[1]
            is_first = file not in self._cached_maps
            if is_first and (stored := self._disk_cache(file).load()):
                self.store.results, self._levels.cached_files = stored[0] | self.store.results, stored[1]
            if file.suffix.lower() == ".uasset":
                expansion = lone_asset(file, self.store, self._bodies)
            else:
                expansion = self._levels.expand(file, switched_off, subrange(progress, 0.0, 0.8))
            if is_first or self._checked_size * 1.1 < len(expansion.actors):
                self._load_meshes(file, expansion, subrange(progress, 0.8, 1.0))
                self._checked_size = len(expansion.actors)
            actors = assembler.assemble(expansion.actors, self._ids_of(expansion.actors), expansion.maps)
            if is_first and self.store.is_dirty:
                self._disk_cache(file).store(
                    (self.store.results, {each.folder: each.files for each in self._levels.external.values()})
                )
            self._cached_maps.add(file)
            gaps = tuple(dict.fromkeys((*self.config.gaps, *expansion.gaps)))
            self._latest = (subject, Level(file, actors, gaps, expansion.sub_levels))
            return self._latest[1]

    def holds(self, path: Path) -> bool:
        return self.mounts.holds(path)

    def outdated_files(self, is_cancelled: Callable[[], bool]) -> set[Path]:
        """Those that are no longer as they were read. It holds the lock only for a moment."""
        with self.lock:
            known = [(each.folder, dict(each.files)) for each in self._levels.external.values()]
            packages = self.store.stamps()
        files = ((self.mounts.file_of(name), name, stamp) for name, stamp in packages.items())
        found = {
            file or self.root / f"{name.rpartition('/')[2]}.uasset"
            for file, name, stamp in files
            if stamp_of(file) != stamp
        }
        for folder, read in known:
            for path, entry in files_in(folder, ".uasset"):
                if is_cancelled():
                    return set()
                if (file := read.pop(path, None)) is None or file.stamp != stamp_of(entry):
                    found.add(Path(path))
            found.update(map(Path, read))
        return found

    def note_changes(self, paths: Collection[Path]) -> bool:
        if any(path.suffix.lower() in (".ini", *PROJECT_SUFFIXES) for path in paths):
            return False
        with self.lock:
            self._latest, others = None, self._levels.note_changes(paths)
            kinds = {path.suffix.lower() for path in others}
            self.content_revision += not kinds.isdisjoint((".json", ""))
            if not kinds.isdisjoint((*PACKAGE_SUFFIXES, "")):
                self.store.forget_files(
                    self.mounts.package_of(path)
                    for path in others
                    if path.suffix.lower() in PACKAGE_SUFFIXES and self.mounts.holds(path)
                )
                for each in self._levels.external.values():
                    each.note_blueprints_changed()
                if kinds != {".umap"}:
                    self._meshes = {}
                    self.mesh_revision += 1
        return True
