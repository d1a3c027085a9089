"""Makes Aimscope's changes in the level that is open in Unreal's editor. One Undo takes them all back.

Whatever it cannot set is listed in the Output Log. It saves nothing.
"""

from collections.abc import Sequence
from typing import Any, TypeVar, cast

import unreal

T = TypeVar("T", bound=unreal.Object)
Triple = Sequence[float]

ACTORS = cast(unreal.EditorActorSubsystem, unreal.get_editor_subsystem(unreal.EditorActorSubsystem))


def the_one(found: Sequence[T], what: str) -> T:
    if len(found) != 1:
        raise LookupError(f"{len(found)} {what} have that name")
    return found[0]


def find_actor(name: str, label: str) -> unreal.Actor:
    actors = ACTORS.get_all_level_actors()
    found = [each for each in actors if (each.get_name() == name if name else each.get_actor_label() == label)]
    return the_one([each for each in found if each.get_actor_label() == label] or found, "actors")


def find_component(actor: unreal.Actor, name: str, kind: type[T]) -> T:
    components: Any = actor.get_components_by_class(unreal.SceneComponent.static_class())
    component = the_one([each for each in components if each.get_name() == name], "components")
    if not isinstance(component, kind):
        raise LookupError(f"it is no {kind.__name__}")
    component.modify()
    return component


def below_the_root(actor: unreal.Actor, name: str) -> unreal.SceneComponent:
    component = find_component(actor, name, unreal.SceneComponent)
    if component == actor.root_component:
        raise LookupError("it is the root, so move the actor instead")
    return component


def with_its_own_collision(actor: unreal.Actor, name: str) -> unreal.PrimitiveComponent:
    component = find_component(actor, name, unreal.PrimitiveComponent)
    if isinstance(component, unreal.StaticMeshComponent):  # Or the mesh's preset would come back at the next load.
        component.set_editor_property("use_default_collision", False)
    return component


def rotator(value: Triple) -> unreal.Rotator:
    return unreal.Rotator(pitch=value[0], yaw=value[1], roll=value[2])


def response(value: str) -> Any:
    return unreal.CollisionResponseType.ECR_BLOCK if value == "Block" else unreal.CollisionResponseType.ECR_IGNORE


def actor_location(actor: unreal.Actor, _: str, value: Triple) -> None:
    actor.set_actor_location(unreal.Vector(*value), False, True)


def actor_rotation(actor: unreal.Actor, _: str, value: Triple) -> None:
    actor.set_actor_rotation(rotator(value), True)


def actor_scale(actor: unreal.Actor, _: str, value: Triple) -> None:
    actor.set_actor_scale3d(unreal.Vector(*value))


def actor_delete(actor: unreal.Actor, *_: object) -> None:
    ACTORS.destroy_actor(actor)


def component_location(actor: unreal.Actor, name: str, value: Triple) -> None:
    below_the_root(actor, name).set_editor_property("relative_location", unreal.Vector(*value))


def component_rotation(actor: unreal.Actor, name: str, value: Triple) -> None:
    below_the_root(actor, name).set_editor_property("relative_rotation", rotator(value))


def component_scale(actor: unreal.Actor, name: str, value: Triple) -> None:
    below_the_root(actor, name).set_editor_property("relative_scale3d", unreal.Vector(*value))


def component_preset(actor: unreal.Actor, name: str, value: str) -> None:
    with_its_own_collision(actor, name).set_collision_profile_name(unreal.Name(value))


def component_visibility(actor: unreal.Actor, name: str, value: str) -> None:
    channel = unreal.CollisionChannel.ECC_VISIBILITY
    with_its_own_collision(actor, name).set_collision_response_to_channel(channel, response(value))


def component_pawn(actor: unreal.Actor, name: str, value: str) -> None:
    with_its_own_collision(actor, name).set_collision_response_to_channel(
        unreal.CollisionChannel.ECC_PAWN, response(value)
    )


def component_mesh(actor: unreal.Actor, name: str, value: str) -> None:
    find_component(actor, name, unreal.StaticMeshComponent).set_static_mesh(
        the_one(list(filter(None, [unreal.load_asset(value)])), "meshes")
    )


by_hand = None

CHANGES: list[Any] = []

with unreal.ScopedEditorTransaction("Changes from Aimscope"):
    for change, text, name, label, component_name, value in CHANGES:
        if change is by_hand:
            unreal.log_warning(f"Aimscope, to do by hand: {text}")
            continue
        try:
            actor = find_actor(name, label)
            actor.modify()
            change(actor, component_name, value)
            unreal.log(f"Aimscope, done: {text}")
        except Exception as error:
            unreal.log_warning(f"Aimscope, to do by hand ({error}): {text}")
