"""A level made around one mesh or Blueprint, which stands on a floor."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from aimscope.geometry.shapes import Shape, ShapeKind
from aimscope.geometry.transforms import IDENTITY, Transform, compose
from aimscope.reading.diagnostics import input_error
from aimscope.reading.limits import PastLimitError
from aimscope.unreal.assembly import MapPlacement
from aimscope.unreal.bodies import BodyBuilder
from aimscope.unreal.body_setup import SimpleCollision
from aimscope.unreal.classes import ClassInfo
from aimscope.unreal.collision import BodySettings
from aimscope.unreal.level import Expansion
from aimscope.unreal.native_classes import Kind
from aimscope.unreal.objects import ObjectRef, Properties, UObject
from aimscope.unreal.package.faults import READ_FAULTS, as_package_error
from aimscope.unreal.package.package import Export
from aimscope.unreal.package_store import PackageStore
from aimscope.unreal.placed import Component, Look, PlacedActor
from aimscope.unreal.placed_reader import PlacedReader

_FLOOR = Shape(ShapeKind.BOX, (1000.0, 1000.0, 5.0), location=(0.0, 0.0, -5.0))
_NODE_KEYS = frozenset(
    ("rootnodes", "childnodes", "componenttemplate", "attachtoname", "parentcomponentorvariablename")
)


class _Spawned(UObject):
    """An object as the engine would make it on placing a Blueprint: empty, so that all comes from its templates."""

    def __init__(self, name: str, class_path: str, outer: "_Spawned | None" = None) -> None:
        self.name, self.class_path, self._outer = name, class_path, outer
        self.values: dict[str, Any] = {}
        self._children: list[_Spawned] = []
        if outer:
            outer._children.append(self)

    @property
    def outer(self) -> UObject | None:
        return self._outer

    @property
    def children(self) -> Sequence["_Spawned"]:
        return self._children

    @property
    def properties(self) -> Mapping[str, Any]:
        return self.values

    def refer(self, key: str, target: UObject | None) -> None:
        self.values[key] = target and ObjectRef((target.name,), target)


def _add_nodes(actor: _Spawned, refs: list[ObjectRef], parent: UObject | None, seen: set[UObject]) -> None:
    for node in (ref.target for ref in refs if isinstance(ref.target, Export) and ref.target not in seen):
        seen.add(node)
        own = Properties(node.read_properties(_NODE_KEYS))
        if template := own.target("componenttemplate"):
            component = _Spawned(template.name.removesuffix("_GEN_VARIABLE"), template.class_path, actor)
            component.values |= {
                "creationmethod": "SimpleConstructionScript",
                "attachsocketname": own.text("attachtoname"),
            }
            if (
                above := parent
                or actor.child(own.text("parentcomponentorvariablename"))
                or Properties.of(actor).target("rootcomponent")
            ):
                if "MovementComponent" not in template.class_name:
                    component.refer("attachparent", above)
            else:
                actor.refer("rootcomponent", component)
            _add_nodes(actor, own.items("childnodes", ObjectRef), component, seen)


def _spawn(blueprint: Export, info: ClassInfo) -> UObject:
    actor = _Spawned(blueprint.name.removesuffix("_C"), f"{blueprint.package.path}.{blueprint.name}")
    natives = {
        each.name: each for default in info.defaults for each in default.children if "Component" in each.class_name
    }
    for template in natives.values():
        _Spawned(template.name, template.class_path, actor)
    for component in actor.children:
        above = Properties.of(component, info.templates(component, "native")).ref("attachparent")
        if above:
            component.refer("attachparent", actor.child(above.path[-1]))
    root = Properties.of(actor, info.defaults).ref("rootcomponent")
    actor.refer("rootcomponent", root and actor.child(root.path[-1]))
    for each in reversed(info.blueprints):
        if isinstance(script := Properties.of(each).target("simpleconstructionscript"), Export):
            _add_nodes(actor, Properties(script.read_properties(_NODE_KEYS)).items("rootnodes", ObjectRef), None, set())
    return actor


def _placed(file: Path, store: PackageStore) -> PlacedActor | None:
    found = store.find_asset(store.mounts.package_of(file), ("StaticMesh", "SkeletalMesh", "BlueprintGeneratedClass"))
    if found is None:
        return None
    path = f"{found.package.path}.{found.name}"
    if found.class_name == "BlueprintGeneratedClass":
        return PlacedReader(store.class_info).read(_spawn(found, store.class_info(path)))
    is_static = found.class_name == "StaticMesh"
    look = Look(Kind.STATIC_MESH if is_static else Kind.SKELETAL_MESH, BodySettings("PhysicsActor"), is_static, path)
    return PlacedActor(
        found.name,
        found.name,
        (f"{found.class_name}Actor", "Actor"),
        IDENTITY,
        (Component(f"{found.class_name}Component0", look),),
    )


def lone_asset(file: Path, store: PackageStore, bodies: BodyBuilder) -> Expansion:
    """Raises InputError."""
    try:
        actor = _placed(file, store)
    except (*READ_FAULTS, PastLimitError) as fault:
        error = as_package_error(fault)
        raise input_error(f"This asset {error.cause}. {error.remedy}".strip(), file, code=error.code) from None
    if actor is None:
        raise input_error(
            "This is neither a mesh nor an actor's Blueprint. Open a map, a mesh or a Blueprint.",
            file,
            code="not-a-scene",
        )
    frames = bodies.world_transforms(actor.components, actor.local)
    boxes = [(bodies.geometry(each.look), frame) for each, frame in zip(actor.components, frames, strict=True)]
    bottoms = [
        compose(
            frame, Transform((*geometry.bounds.center[:2], geometry.bounds.center[2] - geometry.bounds.extent[2]))
        ).location[2]
        for geometry, frame in boxes
        if geometry.visual
    ]
    floor = Component("Floor", Look(Kind.BSP, BodySettings("BlockAll"), own=SimpleCollision((_FLOOR,))))
    level = Expansion()
    level.actors = [
        actor,
        PlacedActor("Floor", "Floor", ("Floor",), Transform((0.0, 0.0, min(bottoms, default=0.0))), (floor,)),
    ]
    level.maps = [MapPlacement(range(2))]
    return level
