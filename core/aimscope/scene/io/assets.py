"""The scene's `assets` and `meshFolders`, which give sizes to meshes that are known only by name."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from aimscope.definitions.objects import asset_key, asset_name
from aimscope.geometry.shapes import Shape, ShapeKind, tight_bounds
from aimscope.reading.nodes import Node
from aimscope.scene.actors import Geometry
from aimscope.scene.io.parse_cache import IdentityCache
from aimscope.scene.io.read_geometry import GEOMETRY_KEYS, GeometryReader
from aimscope.scene.level import ProjectContent

_CUBE = (Shape(ShapeKind.BOX, (10.0, 10.0, 10.0)),)
PLACEHOLDER = Geometry(_CUBE, _CUBE, tight_bounds(_CUBE), placeholder=True)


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
        """Of `listings` and of `folders`, the earlier wins."""
        self._reader, self._project = reader, project
        self.meshes, self.profiles = reader.meshes, reader.profiles
        self.identity = identity or object()
        """The same object for as long as it describes the same meshes in the same way."""
        self._folders = [(self.meshes.files_in(each), each) for listed in folders for each in listed.one_or_more()]
        self._layers: list[dict[str, Geometry]] = []
        for listing in listings:
            self._layers.append(layer := {})
            for name, entry in listing.entries():
                if asset_key(name) in layer:
                    raise entry.repeated_key()
                layer[asset_key(name)] = identity_cache.read(entry, partial(self._entry, name), name)

    def _entry(self, name: str, entry: Node) -> Geometry:
        fields = entry.fields(*GEOMETRY_KEYS)
        base = None if fields.get("visual") else self._from_folder(name, entry) or self._from_project(name)
        if base is None and not fields.among(("collision", "visual")) and fields.get("collisionFrom"):
            entry.warn("missing-file", f'No mesh file is named {name}. List its folder under "meshFolders".')
        return self._reader.read(fields, base)

    def _from_project(self, asset: str) -> Geometry | None:
        found = self._project.geometry(asset) if self._project else None
        return None if found is None or found.placeholder else found

    def _described(self, asset: str) -> Geometry | None:
        keys = (asset_key(asset), asset_name(asset))
        return next((layer[key] for layer in self._layers for key in keys if key in layer), None)

    def _file(self, asset: str) -> tuple[Path, Node] | None:
        name = asset_name(asset)
        return next(((files[name], folder) for files, folder in self._folders if name in files), None)

    def _from_folder(self, asset: str, user: Node | None) -> Geometry | None:
        if (found := self._file(asset)) is None:
            return None
        # With no user the game is running, and a damaged file must not stop it.
        with nullcontext() if user else found[1].tolerating():
            return self.meshes.geometry(*found)
        return None

    def described(self, asset: str) -> Geometry | None:
        """By an entry or a mesh file, either of which goes before the project's own mesh."""
        return self._described(asset) or self._from_folder(asset, None) if self._layers or self._folders else None

    def knows(self, asset: str) -> bool:
        return bool(self._described(asset) or self._file(asset) or self._from_project(asset))

    def find(self, asset: str, user: Node | None) -> Geometry:
        """By its whole path, else by its last name. An unknown asset gets the placeholder, and a warning at `user`."""
        geometry = self._described(asset) or self._from_folder(asset, user)
        geometry = geometry or (self._project.geometry(asset) if self._project else None)
        if geometry is None and user and self.meshes.once_keys.is_new(("placeholder", asset_key(asset))):
            name = asset.rpartition("/")[2]
            message = f'The size of {name} is unknown, so a 20 cm cube stands in. Describe it under "assets".'
            user.warn("placeholder-geometry", message)
        return geometry or PLACEHOLDER
