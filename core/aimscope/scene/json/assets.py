"""The scene's `assets` and `meshFolders`, which give sizes to meshes that are known only by name."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from aimscope.files.nodes import Node
from aimscope.files.values import to_text
from aimscope.geometry.shapes import Shape, ShapeKind, tight_bounds
from aimscope.scene.actors import Geometry
from aimscope.scene.definitions.objects import asset_key, asset_name
from aimscope.scene.json.parse_cache import IdentityCache
from aimscope.scene.json.read_geometry import GEOMETRY_KEYS, GeometryReader
from aimscope.scene.level import ProjectContent

_CUBE = (Shape(ShapeKind.BOX, (10.0, 10.0, 10.0)),)
PLACEHOLDER = Geometry(_CUBE, _CUBE, tight_bounds(_CUBE), placeholder=True)
"""The 20 cm cube that stands in for a mesh of unknown size."""


class Assets:
    """The geometry of meshes by their names: from entries, then from folders, then from the project."""

    def __init__(
        self,
        listings: Sequence[Node],
        reader: GeometryReader,
        folders: Sequence[Node],
        identity_cache: IdentityCache[Geometry],
        project: ProjectContent | None = None,
        identity: object = None,
    ) -> None:
        """Reads each `assets` object in `listings`, and lists the mesh files of each `meshFolders` value in `folders`.

        In both, the earlier wins. `identity` is that of a previous Assets that described the same. Raises InputError.
        """
        self._reader = reader
        self._project = project
        self.meshes = reader.meshes
        self.profiles = reader.profiles
        self.identity = identity or object()
        """The same object for as long as it describes the same meshes in the same way."""
        self._folders: list[tuple[dict[str, Path], Node]] = []
        for listed in folders:
            for folder in listed.one_or_more():
                self._folders.append((self.meshes.files_in(folder), folder))
        self._adjusted: dict[tuple[str, Geometry], Geometry] = {}
        self._layers = [self._read_layer(listing, identity_cache) for listing in listings]

    def _read_layer(self, listing: Node, cache: IdentityCache[Geometry]) -> dict[str, tuple[Geometry, Node]]:
        """Reads one `assets` object, and returns each entry's geometry and node by the asset's key."""
        layer: dict[str, tuple[Geometry, Node]] = {}
        for name, entry in listing.entries():
            key = asset_key(name)
            if key in layer:
                raise entry.repeated_key()
            geometry = cache.read(entry, partial(self._read_entry, name), name)
            layer[key] = (geometry, entry)
        return layer

    def _read_entry(self, name: str, entry: Node) -> Geometry:
        """Reads one entry of `assets`. Without a `visual`, it changes the mesh of that name, if there is one."""
        fields = entry.fields(*GEOMETRY_KEYS)
        base = None
        if not fields.get("visual"):
            base = self._from_folder(name, entry) or self._from_project(name)
        if base is None and not fields.among(("collision", "visual")) and fields.get("collisionFrom"):
            entry.warn("missing-file", f'No mesh file is named {name}. List its folder under "meshFolders".')
        return self._reader.read(fields, base)

    def _from_project(self, asset: str) -> Geometry | None:
        """Returns the project's mesh, or None if it has none or could not read it."""
        geometry = self._project.geometry(asset) if self._project else None
        return None if geometry is None or geometry.placeholder else geometry

    def _entry_for(self, asset: str) -> tuple[Geometry, Node] | None:
        """Finds the entry under the asset's whole path, or else under its last name, in the first layer with either."""
        keys = (asset_key(asset), asset_name(asset))
        for layer in self._layers:
            for key in keys:
                if key in layer:
                    return layer[key]
        return None

    def _from_entry(self, asset: str) -> Geometry | None:
        """Returns the geometry that `assets` gives the asset, or None if it gives none."""
        found = self._entry_for(asset)
        if found is None:
            return None
        geometry, entry = found
        if self._project is None or geometry.shapes or geometry.visual:
            return geometry
        fields = entry.reporting_to([]).fields(*GEOMETRY_KEYS)
        is_bare = fields.read("collisionFrom", to_text, "").strip().casefold() == "none"
        if is_bare or fields.among(("collision", "visual")):
            return geometry
        of_the_project = self._project.geometry(asset)
        if of_the_project is None:
            return geometry
        # An entry that gives no shape only adjusts the project's mesh, and cannot stand in for one that was not read.
        if of_the_project.placeholder:
            return None
        key = (asset_key(asset), of_the_project)
        if key not in self._adjusted:
            self._adjusted[key] = self._reader.read(fields, of_the_project)
        return self._adjusted[key]

    def _file_for(self, asset: str) -> tuple[Path, Node] | None:
        """Finds the mesh file with the asset's last name, and the node of the first folder that has one."""
        name = asset_name(asset)
        for files, folder in self._folders:
            if name in files:
                return files[name], folder
        return None

    def _from_folder(self, asset: str, user: Node | None) -> Geometry | None:
        """Loads the asset's mesh file, or returns None if no folder has one."""
        found = self._file_for(asset)
        if found is None:
            return None
        path, folder = found
        if user:
            return self.meshes.geometry(path, folder)
        # With no user the game is running, and a damaged file must not stop it.
        with folder.tolerating():
            return self.meshes.geometry(path, folder)
        return None

    def described(self, asset: str) -> Geometry | None:
        """Returns the geometry that an entry or else a mesh file gives the asset, or None if neither has it."""
        if not (self._layers or self._folders):
            return None
        return self._from_entry(asset) or self._from_folder(asset, None)

    def with_materials(self, geometry: Geometry, materials: tuple[str, ...]) -> Geometry:
        """Returns a geometry with the materials at those paths in its slots. With no project, it stays as it is."""
        return self._project.with_materials(geometry, materials) if self._project else geometry

    def warn_if_bare(self, geometry: Geometry, user: Node) -> None:
        """Warns at `user` if the geometry comes from a mesh file that has no collision."""
        self.meshes.warn_if_bare(geometry, geometry.profile, user)

    def knows(self, asset: str) -> bool:
        """Returns whether an entry, a mesh folder or the project gives the asset a shape."""
        return bool(self._from_entry(asset) or self._file_for(asset) or self._from_project(asset))

    def find(self, asset: str, user: Node | None) -> Geometry:
        """Returns the asset's geometry, from an entry, a mesh folder or the project, in that order.

        An unknown asset gets PLACEHOLDER, and its first `user` a warning. With a `user`, a damaged mesh file raises
        InputError.
        """
        geometry = self._from_entry(asset) or self._from_folder(asset, user)
        if geometry is None and self._project:
            geometry = self._project.geometry(asset)
        if geometry is not None:
            return geometry
        if user and self.meshes.once_keys.is_new(("placeholder", asset_key(asset))):
            name = asset.rpartition("/")[2]
            message = f'The size of {name} is unknown, so a 20 cm cube stands in. Describe it under "assets".'
            user.warn("placeholder-geometry", message)
        return PLACEHOLDER
