"""The scene's `assets` and `meshFolders`, which give sizes to meshes that are known only by name."""

from contextlib import nullcontext
from pathlib import Path

from aimscope.definitions.objects import asset_key, asset_name
from aimscope.geometry.shapes import Shape, ShapeKind, tight_bounds
from aimscope.reading.nodes import Node
from aimscope.scene.actors import Geometry
from aimscope.scene.read_geometry import GEOMETRY_KEYS, GeometryReader

_CUBE = (Shape(ShapeKind.BOX, (10.0, 10.0, 10.0)),)
PLACEHOLDER = Geometry(_CUBE, _CUBE, tight_bounds(_CUBE), placeholder=True)


class Assets:
    def __init__(self, node: Node | None, reader: GeometryReader, folders: Node | None = None) -> None:
        self._reader = reader
        self._files: dict[str, tuple[Path, Node]] = {}
        for folder in folders.one_or_more() if folders else ():
            for path in reader.meshes.files_in(folder):
                self._files.setdefault(path.stem.casefold(), (path, folder))
        self._geometry: dict[str, Geometry] = {}
        self._reported: set[str] = set()
        for name, entry in node.entries() if node else ():
            if asset_key(name) in self._geometry:
                raise entry.repeated_key()
            fields = entry.fields(*GEOMETRY_KEYS)
            shaped = fields.among(("collision", "visual"))
            base = None if fields.get("visual") else self._from_folder(name, entry)
            if base is None and not shaped and fields.get("collisionFrom"):
                entry.warn("missing-file", f'No mesh file is named {name}. List its folder under "meshFolders".')
            self._geometry[asset_key(name)] = reader.read(fields, base)

    def _described(self, asset: str) -> Geometry | None:
        return self._geometry.get(asset_key(asset)) or self._geometry.get(asset_name(asset))

    def _from_folder(self, asset: str, user: Node | None) -> Geometry | None:
        if (found := self._files.get(asset_name(asset))) is None:
            return None
        # With no user the game is running, and a damaged file must not stop it.
        with nullcontext() if user else found[1].tolerating():
            return self._reader.meshes.geometry(*found)
        return None

    def knows(self, asset: str) -> bool:
        """Whether an entry or a mesh file describes it."""
        return self._described(asset) is not None or asset_name(asset) in self._files

    def find(self, asset: str, user: Node | None) -> Geometry:
        """By its whole path, else by its last name. An unknown asset gets the placeholder, and a warning at `user`."""
        geometry = self._described(asset) or self._from_folder(asset, user)
        if geometry is None and user and asset_key(asset) not in self._reported:
            self._reported.add(asset_key(asset))
            name = asset.rpartition("/")[2]
            message = f'The size of {name} is unknown, so a 20 cm cube stands in. Describe it under "assets".'
            user.warn("placeholder-geometry", message)
        # A primitive can choose a collision beside its "asset", so it is warned when its own keys are read.
        if geometry and user and not user.written_path.casefold().endswith("asset"):
            self._reader.meshes.warn_if_bare(geometry, user)
        return geometry or PLACEHOLDER
