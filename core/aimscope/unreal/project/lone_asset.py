"""A level made around one mesh or Blueprint, which stands on a floor."""

import math
from pathlib import Path

from aimscope.files.diagnostics import input_error
from aimscope.files.limits import LARGEST_NUMBER, PastLimitError
from aimscope.geometry.shapes import Shape, ShapeKind, tight_bounds
from aimscope.geometry.transforms import IDENTITY, Transform, compose
from aimscope.unreal.actors.assembly import MapPlacement
from aimscope.unreal.actors.body_setup import SimpleCollision
from aimscope.unreal.actors.classes import NATIVE, ClassInfo
from aimscope.unreal.actors.collision import BodySettings
from aimscope.unreal.actors.native_classes import ComponentKind
from aimscope.unreal.actors.placed import Component, GeometrySpec, PlacedActor
from aimscope.unreal.actors.placed_reader import PlacedReader
from aimscope.unreal.actors.primitive_builder import PrimitiveBuilder
from aimscope.unreal.objects import MadeObject, ObjectRef, Properties, UObject
from aimscope.unreal.package.faults import READ_FAULTS, as_package_error
from aimscope.unreal.package.package import Export
from aimscope.unreal.project.level import Expansion
from aimscope.unreal.project.package_store import PackageStore

_LEAST_FLOOR_REACH_CM = 1000.0
_FLOOR_PER_REACH = 4.0
"""The floor has room to step back from the asset, and to see all of it."""


def _set_reference(holder: MadeObject, key: str, target: UObject | None) -> None:
    holder.values[key] = ObjectRef((target.name,), target) if target else None


def _spawn(blueprint: Export, info: ClassInfo) -> UObject:
    """Makes an actor with the components of its constructor. Reading it adds those of its Blueprints."""
    actor = MadeObject(blueprint.name.removesuffix("_C"), f"{blueprint.package.path}.{blueprint.name}")
    natives: dict[str, UObject] = {}
    for default in info.defaults:
        natives |= {child.name: child for child in default.children if "Component" in child.class_name}
    actor.made_children += [MadeObject(name, template.class_path, outer=actor) for name, template in natives.items()]
    for component in actor.children:
        if above := Properties.of(component, info.templates(component, NATIVE)).ref("attachparent"):
            _set_reference(component, "attachparent", actor.child(above.path[-1]))
    root = Properties.of(actor, info.defaults).ref("rootcomponent")
    _set_reference(actor, "rootcomponent", actor.child(root.path[-1]) if root else None)
    return actor


def _placed(file: Path, store: PackageStore) -> PlacedActor | None:
    """Returns an actor at the origin for the mesh or the Blueprint in a file, or None if the file holds neither."""
    found = store.find_asset(store.mounts.package_of(file), ("StaticMesh", "SkeletalMesh", "BlueprintGeneratedClass"))
    if found is None:
        return None
    path = f"{found.package.path}.{found.name}"
    if found.class_name == "BlueprintGeneratedClass":
        return PlacedReader(store.class_info).read(_spawn(found, store.class_info(path)))
    is_static = found.class_name == "StaticMesh"
    geometry_spec = GeometrySpec(
        ComponentKind.STATIC_MESH if is_static else ComponentKind.SKELETAL_MESH,
        BodySettings("PhysicsActor"),
        is_static,
        path,
    )
    return PlacedActor(
        found.name,
        found.name,
        (f"{found.class_name}Actor", "Actor"),
        IDENTITY,
        (Component(f"{found.class_name}Component0", geometry_spec),),
    )


def _bottom_of(actor: PlacedActor, builder: PrimitiveBuilder) -> float:
    """Returns the height of the lowest underside among the actor's drawn components, or 0 if it draws nothing."""
    heights = []
    frames = builder.world_transforms(actor.components, actor.local)
    for component, frame in zip(actor.components, frames, strict=True):
        geometry = builder.geometry(component.geometry_spec)
        if geometry.visual:
            x, y, z = geometry.bounds.center
            underside = Transform((x, y, z - geometry.bounds.extent[2]))
            heights.append(compose(frame, underside).location[2])
    return min(heights, default=0.0)


def _floor_for(actor: PlacedActor, builder: PrimitiveBuilder) -> Shape:
    """Returns a slab that reaches well beyond the actor on every side, and whose top is at the height 0."""
    reach = 0.0
    frames = builder.world_transforms(actor.components, actor.local)
    for component, frame in zip(actor.components, frames, strict=True):
        geometry = builder.geometry(component.geometry_spec)
        for center, extent in (geometry.bounds, tight_bounds(geometry.collision)):
            radius = math.hypot(*center) + math.hypot(*extent)
            reach = max(reach, math.hypot(*frame.location) + radius * max(map(abs, frame.scale)))
    half_side = min(max(_LEAST_FLOOR_REACH_CM, float(math.ceil(_FLOOR_PER_REACH * reach))), LARGEST_NUMBER)
    return Shape(ShapeKind.BOX, (half_side, half_side, 5.0), location=(0.0, 0.0, -5.0))


def lone_asset(file: Path, store: PackageStore, builder: PrimitiveBuilder) -> Expansion:
    """Returns a level of two actors: the mesh or Blueprint in `file`, and a floor under it. Raises InputError."""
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
    slab = SimpleCollision((_floor_for(actor, builder),))
    floor = Component("Floor", GeometrySpec(ComponentKind.BSP, BodySettings("BlockAll"), own_collision=slab))
    level = Expansion()
    level.actors = [
        actor,
        PlacedActor("Floor", "Floor", ("Floor",), Transform((0.0, 0.0, _bottom_of(actor, builder))), (floor,)),
    ]
    level.maps = [MapPlacement(range(2))]
    return level
