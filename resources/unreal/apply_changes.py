"""Makes Aimscope's changes in the level that is open in Unreal's editor. One Undo takes them all back.

Whatever it cannot set is listed in the Output Log. It saves nothing.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import unreal

T = TypeVar("T", bound=unreal.Object)
Triple = Sequence[float]

ACTORS = cast(unreal.EditorActorSubsystem, unreal.get_editor_subsystem(unreal.EditorActorSubsystem))
LEVELS = cast(unreal.LevelEditorSubsystem, unreal.get_editor_subsystem(unreal.LevelEditorSubsystem))


def the_one(found: Sequence[T], what: str) -> T:
    """Returns the only object in `found`, or raises LookupError. `what` names their kind, in the plural."""
    if len(found) != 1:
        raise LookupError(f"{len(found)} {what} have that name")
    return found[0]


FACTS: dict[str, Callable[[unreal.Actor], str]] = {
    "map": lambda actor: actor.get_path_name().partition(".")[0],
    "guid": lambda actor: actor.actor_guid.to_string().replace("-", ""),
    "name": lambda actor: actor.get_name(),
    "label": lambda actor: actor.get_actor_label(),
}


def fits(actor: unreal.Actor, who: dict[str, str]) -> bool:
    """Says whether an actor has the value that `who` gives for each of its FACTS, in any letter case."""
    return all(FACTS[fact](actor).lower() == value.lower() for fact, value in who.items())


def find_actor(who: dict[str, str]) -> unreal.Actor:
    """Returns the one loaded actor that fits all of `who`, or raises LookupError. A name alone may be another's."""
    found = [actor for actor in ACTORS.get_all_level_actors() if fits(actor, who)]
    if not found:
        raise LookupError("it is not among the loaded actors")
    if len(found) > 1:
        raise LookupError("several actors could be it")
    return found[0]


def find_component(actor: unreal.Actor, name: str, kind: type[T]) -> T:
    """Returns an actor's named component, recorded for Undo. Raises LookupError unless it is one, and a `kind`."""
    components: Any = actor.get_components_by_class(unreal.SceneComponent.static_class())
    named = [component for component in components if component.get_name() == name]
    component = the_one(named, "components")
    if not isinstance(component, kind):
        raise LookupError(f"it is no {kind.__name__}")
    component.modify()
    return component


def below_the_root(actor: unreal.Actor, name: str) -> unreal.SceneComponent:
    """Returns an actor's named component, recorded for Undo. Raises LookupError if it is the root."""
    component = find_component(actor, name, unreal.SceneComponent)
    if component == actor.root_component:
        raise LookupError("it is the root, so move the actor instead")
    return component


def with_its_own_collision(actor: unreal.Actor, name: str) -> unreal.PrimitiveComponent:
    """Returns an actor's named component, after making it use its own collision settings and not its mesh's."""
    component = find_component(actor, name, unreal.PrimitiveComponent)
    if isinstance(component, unreal.StaticMeshComponent):  # Or the mesh's preset would come back at the next load.
        component.set_editor_property("use_default_collision", False)
    return component


def rotator(value: Triple) -> unreal.Rotator:
    """Returns a pitch, a yaw and a roll as the engine's Rotator."""
    return unreal.Rotator(pitch=value[0], yaw=value[1], roll=value[2])


def response(value: str) -> Any:
    """Returns the engine's collision response for "Block". Any other text gives Ignore."""
    return unreal.CollisionResponseType.ECR_BLOCK if value == "Block" else unreal.CollisionResponseType.ECR_IGNORE


def actor_location(actor: unreal.Actor, _: str, value: Triple) -> None:
    """Moves an actor to a location in the world."""
    actor.set_actor_location(unreal.Vector(*value), False, True)


def actor_rotation(actor: unreal.Actor, _: str, value: Triple) -> None:
    """Turns an actor to a pitch, a yaw and a roll in the world."""
    actor.set_actor_rotation(rotator(value), True)


def actor_scale(actor: unreal.Actor, _: str, value: Triple) -> None:
    """Sets an actor's scale in the world."""
    actor.set_actor_scale3d(unreal.Vector(*value))


def actor_delete(actor: unreal.Actor, *_: object) -> None:
    """Deletes an actor from the level."""
    ACTORS.destroy_actor(actor)


def component_location(actor: unreal.Actor, name: str, value: Triple) -> None:
    """Sets a named component's location relative to its parent."""
    below_the_root(actor, name).set_editor_property("relative_location", unreal.Vector(*value))


def component_rotation(actor: unreal.Actor, name: str, value: Triple) -> None:
    """Sets a named component's pitch, yaw and roll relative to its parent."""
    below_the_root(actor, name).set_editor_property("relative_rotation", rotator(value))


def component_scale(actor: unreal.Actor, name: str, value: Triple) -> None:
    """Sets a named component's scale relative to its parent."""
    below_the_root(actor, name).set_editor_property("relative_scale3d", unreal.Vector(*value))


def component_preset(actor: unreal.Actor, name: str, value: str) -> None:
    """Gives a named component the collision preset `value`."""
    with_its_own_collision(actor, name).set_collision_profile_name(unreal.Name(value))


def component_visibility(actor: unreal.Actor, name: str, value: str) -> None:
    """Makes a named component block or ignore the Visibility channel."""
    channel = unreal.CollisionChannel.ECC_VISIBILITY
    with_its_own_collision(actor, name).set_collision_response_to_channel(channel, response(value))


def component_pawn(actor: unreal.Actor, name: str, value: str) -> None:
    """Makes a named component block or ignore the Pawn channel."""
    channel = unreal.CollisionChannel.ECC_PAWN
    with_its_own_collision(actor, name).set_collision_response_to_channel(channel, response(value))


def component_mesh(actor: unreal.Actor, name: str, value: str) -> None:
    """Gives a named component the static mesh whose path is `value`."""
    component = find_component(actor, name, unreal.StaticMeshComponent)
    component.set_static_mesh(load(value))


def load(path: str) -> Any:
    """Returns the asset with that path, or raises LookupError."""
    asset: Any = unreal.load_asset(path)
    if not asset:
        raise LookupError(f"there is no asset {path}")
    return asset


def add_actor(new: dict[str, Any]) -> None:
    """Places a mesh or a Blueprint. Raises LookupError in another level, or if its label is there already."""
    if LEVELS.get_current_level().get_path_name().partition(".")[0].lower() != new["map"].lower():
        raise LookupError(f"the current level is not {new['map']}")
    if any(fits(actor, {"label": new["label"]}) for actor in ACTORS.get_all_level_actors()):
        raise LookupError("an actor with that label is there already")
    parent = None
    if new["parent"]:
        owner = find_actor(new["parent"])
        parent = find_component(owner, new["socket"], unreal.SceneComponent) if new["socket"] else owner.root_component
    location = unreal.Vector(*new["location"])
    actor = ACTORS.spawn_actor_from_object(load(new["asset"]), location, rotator(new["rotation"]))
    if not actor:
        raise LookupError("the editor did not place it")
    actor.set_actor_label(new["label"])
    actor.set_actor_location(location, False, True)  # The editor may have lifted it off a surface.
    actor.set_actor_scale3d(unreal.Vector(*new["scale"]))
    root: Any = actor.root_component
    if new["preset"]:
        root.set_editor_property("use_default_collision", False)
        root.set_collision_profile_name(unreal.Name(new["preset"]))
    if new["is_movable"] or parent:  # What is static cannot hang from what moves.
        root.set_mobility(unreal.ComponentMobility.MOVABLE)
    if parent:
        stay = unreal.AttachmentRule.KEEP_WORLD
        if not actor.attach_to_component(parent, unreal.Name(""), stay, stay, stay, False):
            raise LookupError("it is placed, but could not be attached")


SHAPES: dict[str, Callable[[], Any]] = {
    "box_elems": unreal.KBoxElem,
    "sphere_elems": unreal.KSphereElem,
    "sphyl_elems": unreal.KSphylElem,
}


def collision_shape(kind: str, properties: dict[str, Any]) -> Any:
    """Returns one of the engine's SHAPES with those properties."""
    shape = SHAPES[kind]()
    for name, value in properties.items():
        if name == "center":
            shape.set_editor_property(name, unreal.Vector(*value))
        elif name == "rotation":
            shape.set_editor_property(name, rotator(value))
        else:
            shape.set_editor_property(name, value)
    return shape


def mesh_collision(new: dict[str, Any]) -> None:
    """Replaces the simple collision of a static mesh asset."""
    mesh = load(new["asset"])
    body = mesh.get_editor_property("body_setup")
    mesh.modify()
    body.modify()
    shapes = unreal.KAggregateGeom()
    for kind in SHAPES:
        listed = [collision_shape(kind, properties) for own_kind, properties in new["shapes"] if own_kind == kind]
        shapes.set_editor_property(kind, listed)
    body.set_editor_property("agg_geom", shapes)


by_hand = None

CHANGES: list[Any] = []

with unreal.ScopedEditorTransaction("Changes from Aimscope"):
    for change, text, who, component_name, value in CHANGES:
        if change is by_hand:
            unreal.log_warning(f"Aimscope, to do by hand: {text}")
            continue
        try:
            if who is None:
                change(value)
            else:
                actor = find_actor(who)
                actor.modify()
                change(actor, component_name, value)
            unreal.log(f"Aimscope, done: {text}")
        except Exception as error:
            unreal.log_warning(f"Aimscope, to do by hand ({error}): {text}")
