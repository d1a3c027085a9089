"""Makes Aimscope's changes in the level that is open in Unreal's editor. One Undo takes them all back.

Whatever it cannot set is listed in the Output Log. It saves nothing.
"""

import unreal

ACTORS = unreal.get_editor_subsystem(unreal.EditorActorSubsystem)


def the_one(found, what):
    if len(found) != 1:
        raise LookupError(f"{len(found)} {what} have that name")
    return found[0]


def find_actor(name, label):
    actors = ACTORS.get_all_level_actors()
    found = [each for each in actors if (each.get_name() == name if name else each.get_actor_label() == label)]
    return the_one([each for each in found if each.get_actor_label() == label] or found, "actors")


def find_component(actor, name):
    components = actor.get_components_by_class(unreal.SceneComponent)
    component = the_one([each for each in components if each.get_name() == name], "components")
    component.modify()
    return component


def below_the_root(actor, name):
    component = find_component(actor, name)
    if component == actor.root_component:
        raise LookupError("it is the root, so move the actor instead")
    return component


def rotator(value):
    return unreal.Rotator(pitch=value[0], yaw=value[1], roll=value[2])


def response(value):
    return unreal.CollisionResponseType.ECR_BLOCK if value == "Block" else unreal.CollisionResponseType.ECR_IGNORE


def actor_location(actor, _, value):
    actor.set_actor_location(unreal.Vector(*value), False, True)


def actor_rotation(actor, _, value):
    actor.set_actor_rotation(rotator(value), True)


def actor_scale(actor, _, value):
    actor.set_actor_scale3d(unreal.Vector(*value))


def actor_delete(actor, *_):
    ACTORS.destroy_actor(actor)


def component_location(actor, name, value):
    below_the_root(actor, name).set_editor_property("relative_location", unreal.Vector(*value))


def component_rotation(actor, name, value):
    below_the_root(actor, name).set_editor_property("relative_rotation", rotator(value))


def component_scale(actor, name, value):
    below_the_root(actor, name).set_editor_property("relative_scale3d", unreal.Vector(*value))


def component_preset(actor, name, value):
    find_component(actor, name).set_collision_profile_name(value)


def component_visibility(actor, name, value):
    channel = unreal.CollisionChannel.ECC_VISIBILITY
    find_component(actor, name).set_collision_response_to_channel(channel, response(value))


def component_pawn(actor, name, value):
    find_component(actor, name).set_collision_response_to_channel(unreal.CollisionChannel.ECC_PAWN, response(value))


def component_mesh(actor, name, value):
    find_component(actor, name).set_static_mesh(the_one(list(filter(None, [unreal.load_asset(value)])), "meshes"))


by_hand = None

CHANGES = []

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
