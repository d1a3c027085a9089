"""An Unreal project on disk: its levels, its meshes and its classes, read where they lie and never changed."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

from aimscope.files.diagnostics import InputError
from aimscope.files.limits import LEVEL_INSTANCES, LEVEL_SHAPES
from aimscope.files.on_demand import supplier_of
from aimscope.files.paths import find_path
from aimscope.geometry.shapes import Color
from aimscope.progress import Progress, subrange
from aimscope.scene.actors import Geometry
from aimscope.scene.catalog import Catalog
from aimscope.scene.definitions.profiles import Profile
from aimscope.scene.json.assets import PLACEHOLDER
from aimscope.scene.level import Level, project_file_in
from aimscope.unreal.actors.assembly import Assembler
from aimscope.unreal.actors.classes import file_gap
from aimscope.unreal.actors.engine_content import engine_mesh
from aimscope.unreal.actors.mesh_assets import MeshAsset, read_skeletal_mesh, read_static_mesh
from aimscope.unreal.actors.mesh_materials import with_materials
from aimscope.unreal.actors.placed import GeometrySpec, PlacedActor
from aimscope.unreal.actors.primitive_builder import PrimitiveBuilder
from aimscope.unreal.blueprints.detection import Detector
from aimscope.unreal.blueprints.game import Game, detect_game, game_of_alis
from aimscope.unreal.materials import Material, read_material, thumbnail_color
from aimscope.unreal.package import oodle
from aimscope.unreal.package.actor_metadata import SavedBox, saved_box
from aimscope.unreal.package.faults import READ_FAULTS, PackageError, as_package_error
from aimscope.unreal.package.package import Package
from aimscope.unreal.project.config import read_config
from aimscope.unreal.project.disk_cache import DiskCache
from aimscope.unreal.project.level import Expansion, LevelReader
from aimscope.unreal.project.lone_asset import lone_asset
from aimscope.unreal.project.mounts import PACKAGE_SUFFIXES, PROJECT_SUFFIXES, Mounts, files_in, stamp_of
from aimscope.unreal.project.naming import Namer
from aimscope.unreal.project.package_store import PackageStore
from aimscope.unreal.thumbnails import read_thumbnail

_READING_SHARE = 0.8
"""The share of the progress of opening a level that reading its actors takes. The rest is for its meshes."""
_GROWTH_BEFORE_CHECKING = 1.1
"""A level is held against the size limits again once it has this many times the actors that it had."""
_PLUGINS_OF_ALIS = ("ProjectInteraction", "ProjectObjectCapabilities")
_REOPENING_SUFFIXES = (".ini", ".h", *PROJECT_SUFFIXES)
"""A change to a file with one of these may change what every package means."""


def _plugin_inis(plugins: Sequence[Path]) -> list[Path]:
    """Finds the ini files that belong to these `.uplugin` or `.uproject` files, in the order in which they are read."""
    inis = []
    for plugin in plugins:
        for prefix in ("Base", "Default"):
            if file := find_path(plugin.parent, f"Config/{prefix}{plugin.stem}.ini"):
                inis.append(file)
    return inis


def _mesh_uses(actors: Sequence[PlacedActor]) -> list[tuple[GeometrySpec, int]]:
    """Returns the spec of each component that names a mesh, with the number of actors that share that component."""
    # This runs over every actor of a level, so it takes a step of Python only for each distinct set of components.
    keys = list(map(id, map(attrgetter("components"), actors)))
    counts = Counter(keys)
    uses = []
    for key, actor in dict(zip(keys, actors, strict=True)).items():
        for component in actor.components:
            if component.geometry_spec.asset:
                uses.append((component.geometry_spec, counts[key]))
    return uses


class Project:
    """The ProjectContent of one folder. `descriptor` is its `.uproject` or `.uplugin`, if it has one."""

    def __init__(self, root: Path, descriptor: Path | None, engine: Path | None = None) -> None:
        self.root = root
        self.descriptor = descriptor
        self.engine = engine
        self.mounts = Mounts(root, descriptor, engine)
        inis = _plugin_inis(self.mounts.plugins)
        if descriptor:
            inis += _plugin_inis([descriptor])
        engine_ini = find_path(root, "Config/DefaultEngine.ini")
        if engine_ini:
            inis.append(engine_ini)
        self.config = read_config(inis)
        self.settings_files = [engine_ini or root / "Config" / "DefaultEngine.ini", project_file_in(root)]
        """They need not exist."""
        self.content_revision = 0
        self.mesh_revision = 0
        self.lock = threading.RLock()
        self.store = PackageStore(self.mounts, self.config.redirects)
        self._levels = LevelReader(self.store)
        self._builder = PrimitiveBuilder(self._mesh_in_materials, self.config.profiles)
        self._meshes: dict[tuple[str, str], MeshAsset] = {}
        self._in_materials: dict[tuple[MeshAsset, tuple[str, ...]], MeshAsset] = {}
        """Each mesh with the materials that some component gives it."""
        self._assembled_for: object = None
        self._assembler: Assembler | None = None
        self._latest: tuple[object, Level] | None = None
        """The level that was read last, after what it was read for."""
        self._namer = Namer()
        self._detector = Detector(self.store)
        self._checked_size = 0
        """How many actors the level had when it was last held against the size limits."""
        self._cached_maps: set[Path] = set()

    @property
    def profiles(self) -> Mapping[str, Profile]:
        """Returns the collision profiles by their names: the engine's, as the project's ini files add to them."""
        return self.config.profiles.by_name

    @property
    def channels(self) -> tuple[tuple[str, str], ...]:
        """Returns the name of each collision channel that the project defines, with the GameTraceChannel that it is."""
        return tuple((channel.name, channel.slot) for channel in self.config.profiles.game_channels)

    def definition_files(self) -> list[Path]:
        """Finds the JSON files in the project that may hold the game's definitions."""
        return self.mounts.definition_files()

    def maps(self) -> dict[str, Path]:
        """Finds every `.umap` file of the project, and returns them by their package paths."""
        return {self.mounts.package_of(file): file for file in self.mounts.content_files(".umap")}

    def package_of(self, file: Path) -> str:
        """Returns the package path of a file, such as `/Game/Maps/Flat`."""
        return self.mounts.package_of(file)

    def maps_inside(self, file: Path, progress: Progress) -> set[str] | None:
        """Returns the package paths of a map's sub-levels and level instances, at any depth.

        A map that cannot be read has none. Returns None for a file that only redirects to another map.
        """
        reader = LevelReader(PackageStore(self.mounts, self.config.redirects))  # It is let go with all that it read.
        if stored := self._disk_cache(file).load():
            reader.store.results, reader.cached_files = stored
        try:
            own, *inner = (origin.map for origin in reader.expand(file, (), progress).origins.values())
        except InputError:
            return set()
        return set(inner) if own.casefold() == self.package_of(file).casefold() else None

    def default_map(self) -> Path | None:
        """Returns the file of the map that the ini names; failing that, the project's only map; or else None."""
        if named := self.mounts.file_of(self.config.default_map):
            return named
        maps = list(self.maps().values())
        return maps[0] if len(maps) == 1 else None

    def ancestry(self, class_path: str) -> tuple[str, ...]:
        """Returns the short names of a class and its ancestors, its own first."""
        with self.lock:
            return self.store.class_info(class_path).names

    def _read_mesh(self, asset: str, physics_asset: str) -> MeshAsset:
        """Reads a static or skeletal mesh. If that fails, returns the engine's known shape, or a box with a gap."""
        is_inner_object = asset.count(".") > 1
        name = asset if is_inner_object else asset.partition(".")[0]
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
            stand_in = replace(PLACEHOLDER, visual=(*PLACEHOLDER.shapes,), asset=name, gaps=(gap,))
            return MeshAsset(stand_in, is_missing=True)

    def mesh(self, asset: str, physics_asset: str = "") -> MeshAsset:
        """Returns the mesh at `/Dir/Name` or `/Dir/Name.Name`. A box with a gap stands in if it cannot be read.

        `physics_asset` is the path of one that a skeletal mesh uses in place of its own. Each is read once and kept.
        """
        key = (asset, physics_asset)
        with self.lock:
            if (found := self._meshes.get(key)) is None:
                name = asset.rpartition("/")[2]
                path = asset if "." in name else f"{asset}.{name}"
                found = self.store.cached(("mesh", path, physics_asset), lambda: self._read_mesh(path, physics_asset))
                self._meshes[key] = found
            return found

    def material(self, path: str) -> Material:
        """Returns what is known of the material at a path. Each is read once and kept, until its files change."""
        with self.lock:
            return self.store.cached(("material", path), lambda: read_material(path, self.store.find))

    def material_color(self, material: str) -> Color | None:
        """Reads the colour of the material at a path from its thumbnail, or else a parent's. None if there is none."""
        for package in self.material(material).packages:
            file = self.mounts.file_of(package)
            if file and (thumbnail := read_thumbnail(file)):
                return thumbnail_color(thumbnail)
        return None

    def material_doubt(self, material: str) -> str:
        """Returns why the material at a path may be see-through although it counts as opaque, or else ""."""
        return self.material(material).doubt

    def with_materials(self, geometry: Geometry, materials: tuple[str, ...]) -> Geometry:
        """Returns a geometry with the materials at those paths in its slots, and its glass see-through.

        An empty path keeps the slot's own.
        """
        return with_materials(geometry, materials, lambda path: self.material(path).is_glass)

    def _mesh_with(self, mesh: MeshAsset, overrides: tuple[str, ...]) -> MeshAsset:
        """Returns a mesh with `overrides` over its own materials. The same arguments give the same object."""
        with self.lock:
            if (found := self._in_materials.get((mesh, overrides))) is None:
                geometry = mesh.geometry if mesh.is_missing else self.with_materials(mesh.geometry, overrides)
                found = mesh if geometry is mesh.geometry else replace(mesh, geometry=geometry)
                self._in_materials[mesh, overrides] = found
            return found

    def _mesh_in_materials(self, asset: str, physics_asset: str, overrides: tuple[str, ...]) -> MeshAsset:
        return self._mesh_with(self.mesh(asset, physics_asset), overrides)

    def geometry(self, asset: str) -> Geometry | None:
        """Returns the geometry of a mesh, named by its path or by a reference as Unreal copies it.

        Returns None if the name is not a package's path, and a stand-in with a gap if its file cannot be read.
        """
        if asset.count("'") == 2:  # As in StaticMesh'/Game/Door.Door'.
            asset = asset.split("'")[1]
        path = asset.strip('" ').replace("\\", "/")
        return self._mesh_in_materials(path, "", ()).geometry if path.startswith("/") else None

    def _saved_box(self, actor: PlacedActor) -> SavedBox | None:
        """Reads the box that the editor saved in an actor's own file. Returns None if there is none to be read."""
        try:
            return saved_box(Package.from_file(actor.file, "")) if actor.file else None
        except READ_FAULTS:
            return None

    def _assembler_for(self, catalog: Catalog) -> Assembler:
        """Returns the assembler for the present meshes and a catalog, whose `assets` win over the project's meshes."""
        subject = (self.mesh_revision, catalog.library, catalog.assets.identity)
        if self._assembler is not None and subject == self._assembled_for:
            return self._assembler
        described: dict[tuple[str, str], MeshAsset] = {}

        def mesh(asset: str, physics_asset: str, overrides: tuple[str, ...]) -> MeshAsset:
            own = self.mesh(asset, physics_asset)
            if (geometry := catalog.assets.described(asset)) is None:
                return self._mesh_with(own, overrides)
            replaced = replace(own, geometry=replace(geometry, asset=own.geometry.asset), is_missing=False)
            return self._mesh_with(described.setdefault((asset, physics_asset), replaced), overrides)

        self._builder.meshes = mesh
        self._assembled_for = subject
        self._assembler = Assembler(self._builder, catalog, self._saved_box)
        return self._assembler

    def _load_meshes(self, file: Path, level: Expansion, progress: Progress) -> None:
        """Reads every mesh of a level. Raises InputError if it has too many instances or shapes."""
        from aimscope.geometry.packing import order_instances  # Slow to import, and pasted text has no use for it.

        uses = _mesh_uses(level.actors)
        LEVEL_INSTANCES.check_in(sum(len(spec.instances) * count for spec, count in uses if spec.instances), file)
        for spec, _ in uses:
            if spec.instances:
                order_instances(spec.instances)  # Now, so that the disk cache keeps the order.

        wanted = list(dict.fromkeys((spec.asset, spec.physics_asset) for spec, _ in uses))
        for done, (asset, physics_asset) in enumerate(wanted):
            progress(done / len(wanted))
            self.mesh(asset, physics_asset)

        shapes = 0
        for spec, count in uses:
            copies = len(spec.instances) if spec.instances else 1
            shapes += len(self._builder.geometry(spec).collision) * copies * count
        LEVEL_SHAPES.check_in(shapes, file)

    def _disk_cache(self, file: Path) -> DiskCache:
        config = self.config
        return DiskCache(
            str(file),
            (self.mounts.folders, self.engine, config.redirects, config.complex_by_default, oodle.is_available()),
        )

    def _load_disk_cache(self, file: Path) -> None:
        """Takes in what an earlier run read for this map. What has been read in this run stays."""
        if stored := self._disk_cache(file).load():
            results, actor_files = stored
            self.store.results = results | self.store.results
            self._levels.cached_files = actor_files

    def _store_disk_cache(self, file: Path) -> None:
        actor_files = {external.folder: external.files for external in self._levels.external.values()}
        self._disk_cache(file).store((self.store.results, actor_files))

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
        """Reads a map with its sub-levels, or a lone asset, as a Level. Raises InputError if that file cannot be read.

        The sub-levels and data layers named in `switched_off` are left out. No actor gets an id that is among the
        folded ones in `reserved`. If nothing has changed since the last call, the same Level is returned.
        """
        with self.lock:
            file = Path(os.path.abspath(file))  # noqa: PTH100 (a link is not followed)
            assembler = self._assembler_for(catalog)
            subject = (file, frozenset(switched_off), assembler, detect)
            if self._latest:
                latest_subject, latest = self._latest
                if latest_subject == subject and latest.names.holds_for(reserved):
                    return latest
            level = self._read_level(file, switched_off, reserved, assembler, progress, catalog if detect else None)
            self._latest = (subject, level)
            return level

    def _sign_of_alis(self, level: Expansion, catalog: Catalog) -> str:
        """Returns how the project is known to be ALIS, as a clause, or "" if it is another game."""
        for plugin in self.mounts.plugins:
            if plugin.stem in _PLUGINS_OF_ALIS:
                return f"the project has the plugin {plugin.stem}"
        if catalog.library.objects.ids:
            return "the project has ALIS's definitions"
        return "the level has ALIS's actors" if any(map(attrgetter("placement"), level.actors)) else ""

    def _detect_game(self, level: Expansion, catalog: Catalog) -> Game:
        """Returns the picker and the pawn of a level."""
        if sign := self._sign_of_alis(level, catalog):
            return game_of_alis(sign)
        return detect_game(level.game_mode, self._detector.possessed(level.actors), self.store, self.config)

    def _read_level(
        self,
        file: Path,
        switched_off: Collection[str],
        reserved: Collection[str],
        assembler: Assembler,
        progress: Progress,
        detects_with: Catalog | None,
    ) -> Level:
        """Reads, names and assembles a level's actors. A map's first reading goes through the disk cache."""
        is_first = file not in self._cached_maps
        if is_first:
            self._load_disk_cache(file)
        if file.suffix.lower() == ".uasset":
            expansion = lone_asset(file, self.store, self._builder)
        else:
            expansion = self._levels.expand(file, switched_off, subrange(progress, 0.0, _READING_SHARE))
        if is_first or self._checked_size * _GROWTH_BEFORE_CHECKING < len(expansion.actors):
            self._load_meshes(file, expansion, subrange(progress, _READING_SHARE, 1.0))
            self._checked_size = len(expansion.actors)
        names = self._namer.names_of(expansion, reserved)
        placed = expansion.actors
        game = None
        if detects_with:
            game = self._detect_game(expansion, detects_with)
            maps = [placement.actors for placement in expansion.maps]
            is_placed = file.suffix.lower() != ".uasset"
            placed = self._detector.mark(placed, maps, names.ids, game.picking, is_placed=is_placed)
        actors = assembler.assemble(placed, names.ids, expansion.maps)
        if is_first and self.store.is_dirty and not supplier_of(file):  # A revision's files are never seen again.
            self._store_disk_cache(file)
        self._cached_maps.add(file)
        gaps = tuple(dict.fromkeys((*self.config.gaps, *expansion.gaps)))
        streamed = {names.ids[index]: needed for index, needed in expansion.streamed.items()}
        return Level(file, actors, gaps, expansion.sub_levels, streamed, names, game=game.detected if game else None)

    def holds(self, path: Path) -> bool:
        """Returns whether a path lies in one of the project's content folders."""
        return self.mounts.holds(path)

    def outdated_files(self, is_cancelled: Callable[[], bool]) -> set[Path]:
        """Finds the packages and actor files that have changed, come or gone on disk since they were read.

        Returns an empty set if `is_cancelled` says so on the way. It holds the lock only for a moment.
        """
        with self.lock:
            actor_folders = [(external.folder, dict(external.files)) for external in self._levels.external.values()]
            stamps = self.store.stamps()
        found = set()
        for package, stamp in stamps.items():
            file = self.mounts.file_of(package)
            if stamp_of(file) != stamp:
                found.add(file or self.root / f"{package.rpartition('/')[2]}.uasset")
        for folder, unseen in actor_folders:
            for path, entry in files_in(folder, ".uasset"):
                if is_cancelled():
                    return set()
                known = unseen.pop(path, None)
                if known is None or known.stamp != stamp_of(entry):
                    found.add(Path(path))
            found.update(map(Path, unseen))
        return found

    def note_changes(self, paths: Collection[Path]) -> bool:
        """Forgets what was read from files or folders that changed on disk, so that the next `level` reads them again.

        Returns False, and does nothing, if the change is one for which the project must be opened anew.
        """
        if any(path.suffix.lower() in _REOPENING_SUFFIXES for path in paths):
            return False
        with self.lock:
            self._latest = None
            others = self._levels.note_changes(paths)
            suffixes = {path.suffix.lower() for path in others}
            has_folder = "" in suffixes
            if has_folder or ".json" in suffixes:
                self.content_revision += 1
            if has_folder or not suffixes.isdisjoint(PACKAGE_SUFFIXES):
                self._forget_packages(others)
                if suffixes != {".umap"}:
                    self._meshes = {}
                    self._in_materials = {}
                    self._detector = Detector(self.store)
                    self.mesh_revision += 1
        return True

    def _forget_packages(self, paths: Collection[Path]) -> None:
        """Drops what was read from the packages among `paths`, and has the actor files checked against the rest."""
        files = [path for path in paths if path.suffix.lower() in PACKAGE_SUFFIXES and self.mounts.holds(path)]
        self.store.forget_files(self.mounts.package_of(file) for file in files)
        for external in self._levels.external.values():
            external.note_blueprints_changed()
