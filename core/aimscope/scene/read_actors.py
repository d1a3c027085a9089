"""Reads actors: those spelled out in the scene, and those placed from a definition."""

from dataclasses import replace

from aimscope.definitions.capabilities import ACTOR_INTERFACE, CapabilityReader
from aimscope.definitions.library import Library
from aimscope.definitions.objects import Definition, MeshEntry, read_id, read_transform
from aimscope.definitions.profiles import PROFILES
from aimscope.geometry.shapes import Shape, ShapeKind, tight_bounds
from aimscope.geometry.space import Transform
from aimscope.reading.nodes import Node
from aimscope.reading.values import to_boolean
from aimscope.scene.assets import Assets
from aimscope.scene.model import PAWN_HALF_HEIGHT_CM, PAWN_RADIUS_CM, Actor, Geometry, Primitive
from aimscope.scene.read_geometry import GEOMETRY_KEYS, GeometryReader

_TRANSFORM_KEYS = ("location", "rotation", "scale")
_OWN_KEYS = ("primitives", "capabilities", "interactable")
_CAPSULE = (Shape(ShapeKind.CAPSULE, (PAWN_RADIUS_CM, PAWN_RADIUS_CM, PAWN_HALF_HEIGHT_CM)),)
_CHARACTER = Geometry(_CAPSULE, _CAPSULE, tight_bounds(_CAPSULE), PROFILES["Pawn"]._replace(blocks_visibility=True))


def _claim_id(name: str, node: Node, taken: dict[str, Node], what: str) -> None:
    if name in taken:
        first = taken[name].diagnostic("error", "", "")
        message = f'The {what} id "{name}" is already used on line {first.line} ({first.path}). Rename one of them.'
        raise node.error(message, "duplicate-id")
    taken[name] = node


class ActorReader:
    def __init__(self, library: Library, assets: Assets, geometry: GeometryReader) -> None:
        self._library = library
        self._assets = assets
        self._geometry = geometry
        self._ids: dict[str, Node] = {}
        self._placed: dict[str, tuple[Primitive, ...]] = {}

    def read(self, node: Node) -> Actor:
        fields = node.fields("id", *_TRANSFORM_KEYS, "definition", *_OWN_KEYS)
        name, transform = read_id(fields), read_transform(fields)
        _claim_id(name, fields.require("id"), self._ids, "actor")
        if reference := fields.get("definition"):
            if own := fields.among(_OWN_KEYS):
                raise fields.given[own[0]].error(f'An actor has either "definition" or "{own[0]}". Remove one.')
            return self._place(name, transform, self._library.find(reference), reference)

        ids: dict[str, Node] = {}
        primitives = tuple(self._primitive(entry, ids) for entry in fields.items("primitives"))
        capabilities = CapabilityReader(list(ids), lenient=False).read_all(fields.items("capabilities"))
        if fields.read("interactable", to_boolean, False):
            capabilities += (ACTOR_INTERFACE,)
        return Actor(name, transform, primitives, capabilities)

    def _primitive(self, node: Node, earlier: dict[str, Node]) -> Primitive:
        fields = node.fields("id", "parent", *_TRANSFORM_KEYS, "asset", *GEOMETRY_KEYS)
        parent = None
        if named := fields.get("parent"):
            parent = list(earlier).index(named.choice(earlier, "earlier primitive", "bad-parent"))
        name = read_id(fields)
        _claim_id(name, fields.require("id"), earlier, "primitive")
        asset = self._assets.find(named.text(), named) if (named := fields.get("asset")) else None
        return Primitive(name, parent, read_transform(fields), self._geometry.read(fields, asset))

    def _place(self, name: str, transform: Transform, definition: Definition, reference: Node) -> Actor:
        if definition.id not in self._placed:
            primitives = [self._mesh(mesh, reference) for mesh in definition.meshes]
            for trigger in definition.triggers:
                shapes = (trigger.shape,)
                geometry = Geometry(shapes, (), tight_bounds(shapes), PROFILES[trigger.profile])
                primitives.append(Primitive(trigger.id, None, trigger.transform, geometry))
            if definition.spawn_class.casefold().endswith("character"):
                primitives.append(Primitive("capsule", None, Transform(), _CHARACTER))
            self._placed[definition.id] = tuple(primitives)
        x, y, z = (own * factor for own, factor in zip(transform.scale, definition.actor_scale, strict=True))
        scaled = transform._replace(scale=(x, y, z))
        return Actor(name, scaled, self._placed[definition.id], definition.capabilities, definition)

    def _mesh(self, mesh: MeshEntry, reference: Node) -> Primitive:
        geometry = self._assets.find(mesh.asset, reference) if mesh.asset else Geometry()
        if mesh.profile:
            geometry = replace(geometry, profile=PROFILES[mesh.profile])
        if mesh.hidden:
            geometry = replace(geometry, visual=())
        return Primitive(mesh.id, mesh.parent, mesh.transform, geometry)
