"""Turns T3D's actors into a scene's: their ids, their places and the tree of their components."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from aimscope.geometry.transforms import Transform, compose
from aimscope.reading.diagnostics import input_error
from aimscope.reading.limits import LARGEST_NUMBER, NESTING
from aimscope.reading.nodes import Node
from aimscope.reading.values import to_boolean, to_number
from aimscope.scene.io.mesh_store import MeshCache, MeshStore
from aimscope.scene.io.parse_cache import OnceKeys
from aimscope.scene.io.read_geometry import GEOMETRY_KEYS, GeometryReader
from aimscope.scene.names import Ids
from aimscope.unreal.components import Json, Note, geometry_of, mesh_asset, relative_transform
from aimscope.unreal.results import Gap, GapKind
from aimscope.unreal.t3d import Block, referent, unquoted

_PLACING_KEYS = ("AttachParent", "RelativeLocation", "RelativeRotation", "RelativeScale3D")


def _transform_keys(transform: Transform) -> Json:
    pairs = zip(Transform._fields, transform, Transform(), strict=True)
    return {key: list(value) for key, value, default in pairs if value != default}


def _component(actor: Block, reference: str) -> Block | None:
    name = referent(reference).casefold()
    return actor.children.get(name) or actor.children.get(name.rpartition(".")[2])


def _root(actor: Block) -> Block | None:
    return _component(actor, actor.text("RootComponent"))


def _holder(components: list[Block]) -> Block:
    """An actor for components that were copied without theirs."""
    first = components[0]
    holder = Block("actor", first.source, first.line, {"name": first.name})
    holder.children = {component.name.casefold(): component for component in components}
    if len(components) == 1:
        holder.properties["rootcomponent"] = (first.name, first.line)
    return holder


def _scale_bounds(keys: Json, factor: float, note: Note) -> None:
    if "collision" not in keys:
        note("other", keys.get("asset"), f"BoundsScale is {factor:g}, and is left out: it needs the mesh's bounds.")
        return
    bounds = GeometryReader(MeshStore(MeshCache(Path()), OnceKeys())).read(Node(keys, "").fields(*GEOMETRY_KEYS)).bounds
    keys["bounds"] = {"center": list(bounds.center), "extent": [extent * factor for extent in bounds.extent]}


class LevelReader:
    def __init__(self, top: Block, ids: Ids, has_geometry: Callable[[str], bool]) -> None:
        self._ids = ids
        self._has_geometry = has_geometry
        self._blocks = list(top.actors())
        self._by_name = {block.name.casefold(): block for block in self._blocks}
        lone = [
            block
            for block in top.objects()
            if "Component" in block.class_name or any(map(block.text, _PLACING_KEYS)) or mesh_asset(block)
        ]
        if lone:
            self._blocks.append(_holder(lone))
        self.gaps: list[Gap] = []
        self.assets: dict[str, dict[str, str]] = {}
        """The mesh of each primitive of each actor."""

    def read(self) -> list[Json]:
        return [self._actor(block) for block in self._blocks]

    def _note(self, actor: str, primitive: str | None, kind: GapKind, asset: str | None, message: str) -> None:
        self.gaps.append(Gap(kind, actor, primitive, asset, message))

    def _actor(self, block: Block) -> Json:
        name = self._ids.claim(unquoted(block.text("ActorLabel")) or block.name)
        note = partial(self._note, name, None)
        if not block.class_path:
            note("other", None, "It was copied without its actor, so its place counts from the world's origin.")
        elif block.class_name.endswith("_C") or block.class_path.rpartition(".")[0] not in ("", "/Script/Engine"):
            message = f"The text holds only what differs from {block.class_name}. The engine's defaults stand in for"
            note("blueprint-defaults", None, f"{message} the meshes, sizes, places and profiles that it sets.")
        if block.class_path and _root(block) is None:
            note("other", None, "The text names no root component, so the actor is at the world's origin.")
        transform = self._place(block, note)
        return {"id": name, **_transform_keys(transform), "primitives": self._primitives(block, name)}

    def _place(self, block: Block, note: Note) -> Transform:
        chain = [block]
        while named := referent(chain[-1].attributes.get("parentactor", "")):
            parent = self._by_name.get(named.casefold())
            if parent is None or parent in chain:
                message = f"It hangs from {named}, which the text does not place, so it counts from the world's origin."
                note("other", None, message)
                break
            chain.append(parent)
            NESTING.check_in(len(chain), block.source, block.line)
        *inner, placed = [relative_transform(root) if (root := _root(link)) else Transform() for link in chain]
        for transform in reversed(inner):
            placed = compose(placed, transform)
            if max(map(abs, (*placed.location, *placed.scale))) > LARGEST_NUMBER:
                message = "Under its parents, this actor is impossibly large or far away. Check their scales."
                raise input_error(message, block.source, code="bad-value", line=block.line)
        return placed

    def _primitives(self, actor: Block, name: str) -> list[Json]:
        root, ids = _root(actor), Ids(["actor"])  # As a scope, "actor" means the whole of it.
        primitives: list[Json] = []
        anchors: dict[Block, str | None] = {}  # The primitive that a component's children hang from.
        self.assets[name] = {}

        def add(component: Block, depth: int = 1) -> str | None:
            if component in anchors:
                return anchors[component]
            NESTING.check_in(depth, component.source, component.line)
            anchors[component] = None
            attached = component.text("AttachParent")
            above = None if component is root else _component(actor, attached)
            parent = add(above, depth + 1) if above else anchors.get(root) if root else None
            own = ids.claim(component.name)
            note = partial(self._note, name, own)
            keys = geometry_of(component, actor, self._has_geometry, note)
            transform = Transform() if component is root else relative_transform(component)
            if not keys and transform == Transform():
                anchors[component] = parent
                return parent
            if above is None and component is not root and (root or referent(attached)):
                note("other", None, "The text does not hold what it is attached to, so it hangs from the root.")
            if socket := referent(component.text("AttachSocketName")):
                note("other", None, f"The text does not place the socket {socket}; its parent's origin stands in.")
            for part in ("Location", "Rotation", "Scale"):
                if component.read(f"bAbsolute{part}", to_boolean, False):
                    note("other", None, f"Its {part.casefold()} is absolute, and is read as relative to its parent.")
            if keys and (factor := abs(component.read("BoundsScale", to_number, 1.0))) != 1:
                _scale_bounds(keys, factor, note)
            if asset := mesh_asset(component):
                self.assets[name][own] = asset
            primitives.append(
                {"id": own, **({"parent": parent} if parent else {}), **_transform_keys(transform), **keys}
            )
            anchors[component] = own
            return own

        for component in (*([root] if root else []), *actor.objects()):
            add(component)
        return primitives
