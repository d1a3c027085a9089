"""The scene's `assets` and `meshFolders`, which give sizes to meshes that are known only by name."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path

from aimscope.definitions.objects import asset_key, asset_name
from aimscope.geometry.shapes import Shape, ShapeKind, tight_bounds
from aimscope.reading.nodes import Node
from aimscope.scene.actors import Geometry
from aimscope.scene.io.parse_cache import IdentityCache
from aimscope.scene.io.read_geometry import GEOMETRY_KEYS, GeometryReader

_CUBE = (Shape(ShapeKind.BOX, (10.0, 10.0, 10.0)),)
PLACEHOLDER = Geometry(_CUBE, _CUBE, tight_bounds(_CUBE), placeholder=True)


class Assets:
    def __init__(
        self, node: Node | None, reader: GeometryReader, folders: Node | None, identity_cache: IdentityCache[Geometry]
    ) -> None:
        self._reader = reader
        self.meshes = reader.meshes
        self._folders = [(self.meshes.files_in(each), each) for each in (folders.one_or_more() if folders else ())]
        self._geometry: dict[str, Geometry] = {}
        for name, entry in node.entries() if node else ():
            if asset_key(name) in self._geometry:
                raise entry.repeated_key()
            self._geometry[asset_key(name)] = identity_cache.read(entry, partial(self._entry, name), name)

    def _entry(self, name: str, entry: Node) -> Geometry:
        fields = entry.fields(*GEOMETRY_KEYS)
        base = None if fields.get("visual") else self._from_folder(name, entry)
        if base is None and not fields.among(("collision", "visual")) and fields.get("collisionFrom"):
            entry.warn("missing-file", f'No mesh file is named {name}. List its folder under "meshFolders".')
        return self._reader.read(fields, base)

    def _described(self, asset: str) -> Geometry | None:
        return self._geometry.get(asset_key(asset)) or self._geometry.get(asset_name(asset))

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

    def knows(self, asset: str) -> bool:
        """Whether an entry or a mesh file describes it."""
        return self._described(asset) is not None or self._file(asset) is not None

    def find(self, asset: str, user: Node | None) -> Geometry:
        """By its whole path, else by its last name. An unknown asset gets the placeholder, and a warning at `user`."""
        geometry = self._described(asset) or self._from_folder(asset, user)
        if geometry is None and user and self.meshes.once_keys.is_new(("placeholder", asset_key(asset))):
            name = asset.rpartition("/")[2]
            message = f'The size of {name} is unknown, so a 20 cm cube stands in. Describe it under "assets".'
            user.warn("placeholder-geometry", message)
        return geometry or PLACEHOLDER
