"""The scene's `assets`, which give sizes to meshes that are known only by name."""

from aimscope.definitions.objects import asset_key, asset_name
from aimscope.geometry.shapes import Shape, ShapeKind, tight_bounds
from aimscope.reading.nodes import Node
from aimscope.scene.actors import Geometry
from aimscope.scene.read_geometry import GEOMETRY_KEYS, GeometryReader

_CUBE = (Shape(ShapeKind.BOX, (10.0, 10.0, 10.0)),)
PLACEHOLDER = Geometry(_CUBE, _CUBE, tight_bounds(_CUBE), placeholder=True)


class Assets:
    def __init__(self, node: Node | None, reader: GeometryReader) -> None:
        self._geometry: dict[str, Geometry] = {}
        for name, entry in node.entries() if node else ():
            if asset_key(name) in self._geometry:
                raise entry.repeated_key()
            self._geometry[asset_key(name)] = reader.read(entry.fields(*GEOMETRY_KEYS))

    def find(self, asset: str, user: Node | None) -> Geometry:
        """By its whole path, else by its last name. An unknown asset gets the placeholder, and a warning at `user`."""
        geometry = self._geometry.get(asset_key(asset)) or self._geometry.get(asset_name(asset))
        if geometry is None and user:
            geometry = self._geometry[asset_key(asset)] = PLACEHOLDER
            name = asset.rpartition("/")[2]
            message = f'The size of {name} is unknown, so a 20 cm cube stands in. Describe it under "assets".'
            user.warn("placeholder-geometry", message)
        return geometry or PLACEHOLDER
