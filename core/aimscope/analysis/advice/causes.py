"""The edits that remove a cause and move nothing: to collision, triggers, bounds, pivots, capabilities and locks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from aimscope.analysis.advice.edit import Edit, with_geometries
from aimscope.analysis.nudges import local_after
from aimscope.game.explain.phrases import name_of
from aimscope.game.gameplay.motion import end_poses
from aimscope.geometry.shapes import Bounds, Shape, ShapeKind, tight_bounds
from aimscope.geometry.transforms import along, as_vec3, between, relative_to
from aimscope.scene.actors import Actor, Geometry, Name
from aimscope.scene.definitions.capabilities import ACTOR_INTERFACES, CapabilitySource
from aimscope.scene.definitions.profiles import GATHERED_TYPES, PROFILES
from aimscope.scene.world.flags import GATHERED
from aimscope.scene.world.world import PrimitiveRef, World

_OVERSIZED_CM = 5.0
"""Collision or bounds that reach this far beyond all that is visible are oversized."""
_UNGATHERED_TYPE = "Vehicle"
_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))


def _geometry(world: World, primitive: PrimitiveRef) -> Geometry:
    return world.primitives[primitive.slot].geometry


def _edit(world: World, text: str, geometries: dict[PrimitiveRef, Geometry]) -> Edit:
    """Returns the edit that gives new geometries to some primitives of one actor."""
    actor = world.actor(next(iter(geometries)).actor)
    first = world.primitive_slots(actor.id).start
    by_index = {primitive.slot - first: geometry for primitive, geometry in geometries.items()}
    return Edit(text, (with_geometries(actor, by_index),))


def _reaches_beyond_the_looks(world: World, primitive: PrimitiveRef, box: Bounds) -> bool:
    """Tells whether a box in a primitive's own frame reaches well beyond the box of its visual shapes."""
    center, extent = tight_bounds(_geometry(world, primitive).visual)
    beyond = np.abs(np.subtract(box.center, center)) + box.extent - extent
    return bool((beyond * np.abs(world.frames.placed[primitive.slot]["scale"])).max() > _OVERSIZED_CM)


def is_oversized(world: World, primitive: PrimitiveRef) -> bool:
    """Tells whether a drawn primitive has collision that reaches well beyond all that is visible of it."""
    geometry = _geometry(world, primitive)
    if geometry.unseen or geometry.placeholder or not geometry.collision:
        return False
    return _reaches_beyond_the_looks(world, primitive, tight_bounds(geometry.collision))


def _with_profile(geometry: Geometry, **changes: str | bool) -> Geometry:
    return replace(geometry, profile=geometry.profile._replace(**changes))  # type: ignore[arg-type]


def _solid(geometry: Geometry) -> Geometry:
    """Returns the geometry with its collision switched on."""
    return geometry if geometry.profile.object_type else replace(geometry, profile=PROFILES["BlockAllDynamic"])


def _fitted(geometry: Geometry) -> Geometry:
    """Returns the geometry with its visual shapes as its collision, or the box around them if any is a mesh."""
    center, extent = tight_bounds(geometry.visual)
    is_simple = all(shape.kind is not ShapeKind.TRIANGLES for shape in geometry.visual)
    shapes = tuple(geometry.visual) if is_simple else (Shape(ShapeKind.BOX, extent, location=center),)
    return replace(_solid(geometry), shapes=shapes)


def fitting(world: World, primitive: PrimitiveRef) -> Iterator[Edit]:
    """Yields the edit that cuts a drawn primitive's collision back to its looks, unless they are the same."""
    geometry = _geometry(world, primitive)
    if geometry.collision and geometry.visual != geometry.collision and not (geometry.unseen or geometry.placeholder):
        text = f"Fit {name_of(primitive, world)}'s collision to what is visible"
        yield _edit(world, text, {primitive: _fitted(geometry)})


def _giving_collision(world: World, primitive: PrimitiveRef) -> Iterator[Edit]:
    """Yields the edit that gives a drawn primitive collision wherever it is visible, unless it has that."""
    geometry = _geometry(world, primitive)
    if geometry.unseen or geometry.placeholder:
        return
    if geometry.collision != geometry.shapes and world.scene.project:
        yield _edit(world, f"Give {primitive} the profile BlockAllDynamic", {primitive: _solid(geometry)})
    elif geometry.visual != geometry.collision:
        text = f"Give {name_of(primitive, world)} collision where it is visible"
        yield _edit(world, text, {primitive: _fitted(geometry)})


def _tightening(world: World, primitive: PrimitiveRef) -> Iterator[Edit]:
    """Yields the edit that makes a primitive's bounds the tight box around it, if they are well larger."""
    geometry = _geometry(world, primitive)
    if geometry.placeholder or not geometry.has_own_bounds:
        return
    if not geometry.visual or _reaches_beyond_the_looks(world, primitive, geometry.bounds):
        tight = replace(geometry, bounds=tight_bounds(geometry.visual or geometry.shapes))
        yield _edit(world, f"Tighten {name_of(primitive, world)}'s bounds", {primitive: tight})


def _shrunk(world: World, trigger: PrimitiveRef, drawn: list[PrimitiveRef]) -> Geometry:
    """Returns a trigger's geometry as the box, along its own axes, around the looks of the `drawn` primitives."""
    corners = []
    for primitive in drawn:
        center, extent = tight_bounds(_geometry(world, primitive).visual)
        frame = world.frames.placed[primitive.slot]
        corners.append(frame["location"] + ((center + _CORNERS * extent) * frame["scale"]) @ frame["rotation"].T)
    frame = world.frames.placed[trigger.slot]
    local = (np.vstack(corners) - frame["location"]) @ frame["rotation"] / frame["scale"]
    low = local.min(axis=0)
    high = local.max(axis=0)
    box = Shape(ShapeKind.BOX, as_vec3(((high - low) / 2).round(2)), location=as_vec3(((high + low) / 2).round(2)))
    return replace(_geometry(world, trigger), shapes=(box,), visual=(), bounds=tight_bounds((box,)))


def trigger_edits(world: World, actor_id: str) -> Iterator[Edit]:
    """Yields edits to those primitives of an actor that take the focus and are not drawn: retyped, then shrunk.

    They are all changed at once, since one that is left would take the place of the others.
    """
    primitives = world.primitives_named(Name(actor_id))
    drawn = [primitive for primitive in primitives if not _geometry(world, primitive).unseen]
    triggers = [
        primitive
        for primitive in primitives
        if primitive not in drawn
        and world.has_flag(primitive.slot, GATHERED)
        and not _geometry(world, primitive).placeholder
    ]
    if not triggers:
        return
    titles = " and ".join(name_of(trigger, world) for trigger in triggers)
    retyped = {trigger: _with_profile(_geometry(world, trigger), object_type=_UNGATHERED_TYPE) for trigger in triggers}
    yield _edit(world, f"Give {titles} an object type that the player does not gather", retyped)
    if drawn and all(world.frames.placed[trigger.slot]["scale"].all() for trigger in triggers):
        shrunk = {trigger: _shrunk(world, trigger, drawn) for trigger in triggers}
        yield _edit(world, f"Shrink {titles} to what is visible of {actor_id}", shrunk)


def own_edits(world: World, primitive: PrimitiveRef) -> Iterator[Edit]:
    """Yields edits that let a primitive be hit where it is visible, and only there."""
    geometry = _geometry(world, primitive)
    yield from _tightening(world, primitive)
    if is_oversized(world, primitive):
        yield from fitting(world, primitive)
    else:
        yield from _giving_collision(world, primitive)
    if geometry.collision and geometry.profile.object_type not in GATHERED_TYPES and not geometry.placeholder:
        text = f"Give {name_of(primitive, world)} the object type WorldDynamic"
        yield _edit(world, text, {primitive: _with_profile(geometry, object_type="WorldDynamic")})


def rival_edits(world: World, rival: PrimitiveRef) -> Iterator[Edit]:
    """Yields edits that stop a primitive from taking the focus where nothing of it is seen."""
    geometry = _geometry(world, rival)
    if geometry.unseen and not geometry.placeholder:
        yield from trigger_edits(world, rival.actor)
        switched_off = replace(geometry, profile=PROFILES["NoCollision"], visual=())
        text = f"Switch off the collision of {name_of(rival, world)}, which is not drawn"
        yield _edit(world, text, {rival: switched_off})
    yield from _tightening(world, rival)
    yield from fitting(world, rival)


def letting_sight_through(world: World, hider: PrimitiveRef) -> Iterator[Edit]:
    """Yields the edit that stops a primitive from blocking sight, unless it is only a stand-in."""
    geometry = _geometry(world, hider)
    if not geometry.placeholder:
        text = f"Stop {name_of(hider, world)} blocking Visibility"
        yield _edit(world, text, {hider: _with_profile(geometry, blocks_visibility=False)})


def blocking_visibility(world: World, primitive: PrimitiveRef) -> Iterator[Edit]:
    """Yields the edit that makes a primitive's collision block Visibility, unless it has none or does so already."""
    geometry = _geometry(world, primitive)
    if geometry.collision and not geometry.profile.blocks_visibility:
        text = f"Make {name_of(primitive, world)} block Visibility"
        yield _edit(world, text, {primitive: _with_profile(geometry, blocks_visibility=True)})


def cover_edits(world: World, cover: PrimitiveRef) -> Iterator[Edit]:
    """Yields edits that make a drawn primitive block the sight that passes it."""
    yield from blocking_visibility(world, cover)
    yield from _giving_collision(world, cover)


def pivot_edits(world: World, actor: Actor) -> Iterator[Edit]:
    """Yields the edit that moves an actor's pivot to its middle, in whole centimetres, and leaves its primitives.

    There is none if moving each primitive back would not do: the actor has a scale of 0 or a slide to a fixed
    position, or another actor is attached to its root.
    """
    has_fixed_slide = any(any(capability.properties.get("OpenPosition", ())) for capability in actor.capabilities)
    has_children = any(world.actor(child).attach_to == Name(actor.id) for child in world.attached_to(actor.id))
    if not actor.primitives or 0 in actor.local.scale or has_fixed_slide or has_children:
        return
    at_the_middle = local_after(world, actor.id, between(world.pivot(actor.id), world.middle_of(actor.id)))
    local = actor.local._replace(location=as_vec3(np.round(at_the_middle.location)))
    if local == actor.local:
        return
    shift = relative_to(local, actor.local).location
    primitives = []
    for primitive in actor.primitives:
        if primitive.parent is None:
            shifted = primitive.transform._replace(location=along(primitive.transform.location, shift))
            primitive = primitive._replace(transform=shifted)
        primitives.append(primitive)
    doors = [actor.primitives[index].id for index in end_poses(actor)]
    if doors:
        text = f"Move {actor.id}'s root to its middle, and offset {doors[0]} so that its hinge or slide stays put"
    else:
        text = f"Move {actor.id}'s pivot to its middle"
    yield Edit(text, (actor._replace(local=local, primitives=tuple(primitives)),))


def making_interactable(actor: Actor) -> Edit:
    """Returns the edit that gives an actor a capability for the whole of it."""
    capabilities = (*actor.capabilities, ACTOR_INTERFACES[CapabilitySource.OVERRIDE])
    return Edit(f"Make {actor.id} interactable", (actor._replace(capabilities=capabilities),))


def unlocking(world: World, text: str, doors: Iterable[PrimitiveRef]) -> Edit:
    """Returns an edit, with the words `text`, after which the locks of some doors are open from the start."""
    actors: dict[str, Actor] = {}
    for door in doors:
        actor = actors.get(door.actor) or world.actor(door.actor)
        index = door.slot - world.primitive_slots(door.actor).start
        capabilities = []
        for capability in actor.capabilities:
            if capability.type.name == "Lockable" and capability.target == index:
                unlocked = {**capability.properties, "LockTag": "", "DefaultLocked": None}
                capability = replace(capability, properties=unlocked)
            capabilities.append(capability)
        actors[actor.id] = actor._replace(capabilities=tuple(capabilities))
    return Edit(text, tuple(actors.values()))
