"""A placed Blueprint has the components that Unreal gives it on loading the level."""

import pytest

from aimscope.editing.opening import load_scene
from builders import corners, gap_codes, listing, opened
from writer.assets import placed
from writer.package import Name, vector
from writer.project import root_of

MESH = "StaticMeshComponent"


def shapes(actor):
    return {primitive["id"]: corners(primitive) for primitive in actor["primitives"] if primitive["bounds"]}


def cube_at(x, y, z):
    return [x - 10, y - 10, z - 10, x + 10, y + 10, z + 10]


def components_of(actor):
    return {made.name: made for made in actor.package.objects if made.outer is actor}


@pytest.mark.parametrize("says_how_it_was_made", [True, False])
def test_an_old_blueprint_has_its_mesh(project, says_how_it_was_made):
    lamp, level = project.blueprint("BP_Lamp"), project.map("Flat")
    lamp.old_component("Scene1", "SceneComponent")
    lamp.old_component("Shade", MESH, "Scene1", StaticMesh=project.cube, **placed((0, 0, 50)))
    for component in components_of(level.blueprint("Lamp", lamp, (100, 0, 0))).values():
        if not says_how_it_was_made:
            del component.properties["CreationMethod"]
            component.properties["bCreatedByConstructionScript"] = True
    found = opened(level)["Lamp"]
    assert (shapes(found), found["gaps"]) == ({"Shade": cube_at(100, 0, 50)}, [])


def test_an_old_blueprint_opens_by_itself(project):
    lamp = project.blueprint("BP_Lamp")
    lamp.old_component("Shade", MESH, StaticMesh=project.cube)
    project.save()
    assert list(shapes(listing(load_scene(lamp.generated.package.file))["BP_Lamp"])) == ["Shade"]


def test_an_old_childs_override_is_found_by_its_record(project):
    parent, level = project.blueprint("BP_Lamp"), project.map("Flat")
    parent.old_component("Scene1", "SceneComponent")
    parent.old_component("Shade", MESH, "Scene1", StaticMesh=project.cube)
    child = project.blueprint("BP_TallLamp", parent.path)
    handler = child.generated.add("Handler", "InheritableComponentHandler")
    template = handler.add("StaticMeshComponent_7", MESH, **placed((0, 0, 90)))
    handler.properties["Records"] = [{"ComponentKey": {"VariableName": Name("Shade")}, "ComponentTemplate": template}]
    level.blueprint("Lamp", [parent, child])
    assert shapes(opened(level)["Lamp"]) == {"Shade": cube_at(0, 0, 90)}


@pytest.mark.parametrize("method", ["SimpleConstructionScript", "UserConstructionScript"])
@pytest.mark.parametrize("kind", [MESH, "BoxComponent", "SceneComponent"])
def test_a_component_whose_template_is_not_found_is_a_gap(project, kind, method):
    lamp, level = project.blueprint("BP_Lamp"), project.map("Flat")
    lamp.component("Foot", MESH, StaticMesh=project.cube)
    actor = level.blueprint("Lamp", lamp)
    actor.add("Shade", kind, CreationMethod=Name(f"EComponentCreationMethod::{method}"), AttachParent=root_of(actor))
    found = opened(level)["Lamp"]
    assert (gap_codes(found), "Shade" in found["gaps"][0]["message"]) == (["missing-template"], True)


def test_a_timeline_needs_no_template(project):
    lamp, level = project.blueprint("BP_Lamp"), project.map("Flat")
    lamp.component("Foot", MESH, StaticMesh=project.cube)
    made = Name("EComponentCreationMethod::UserConstructionScript")
    level.blueprint("Lamp", lamp).add("Flicker", "TimelineComponent", CreationMethod=made)
    assert opened(level)["Lamp"]["gaps"] == []


@pytest.fixture
def door(project):
    """A Blueprint of a frame, placed at X=100."""
    door = project.blueprint("BP_Door")
    door.component("Root", "SceneComponent")
    door.component("Frame", MESH, "Root", StaticMesh=project.cube, **placed((0, 0, 200)))
    door.level = project.map("Flat")
    door.level.blueprint("Door", door, (100, 0, 0))
    return door


def test_components_that_were_added_after_placing_are_there(project, door):
    door.component("Hinge", "SceneComponent", "Frame", **placed((0, 40, 0)))
    door.component("Leaf", MESH, "Hinge", StaticMesh=project.cube, **placed((0, 0, -100)))
    door.component("Zone", "BoxComponent", BoxExtent=vector(10, 10, 10))
    door.component("Turn", "/Script/ProjectMotionSystem.SpringRotatorComponent")
    door.component("Spin", "RotatingMovementComponent")
    found = opened(door.level)["Door"]
    assert shapes(found) == {"Frame": cube_at(100, 0, 200), "Leaf": cube_at(100, 40, 100), "Zone": cube_at(100, 0, 0)}
    assert (found["gaps"], found["interactable"]) == ([], True)


def test_a_component_that_a_child_blueprint_gained_hangs_from_its_parents(project, door):
    child = project.blueprint("BP_BigDoor", door.path)
    door.level.blueprint("Big", [door, child])
    child.component("Sign", MESH, StaticMesh=project.cube, **placed((0, 0, 30)))
    child.nodes["Sign"][0].properties["ParentComponentOrVariableName"] = Name("Frame")
    assert shapes(opened(door.level)["Big"])["Sign"] == cube_at(0, 0, 230)


def test_a_saved_component_follows_the_parent_that_it_has_now(door):
    frame = door.nodes["Root"][0].properties["ChildNodes"].pop()
    door.component("Hinge", "SceneComponent", "Root", **placed((0, 40, 0)))
    door.nodes["Hinge"][0].properties["ChildNodes"] = [frame]
    assert shapes(opened(door.level)["Door"]) == {"Frame": cube_at(100, 40, 200)}


def test_a_new_root_stands_where_the_actor_was_placed(project, door):
    door.script.properties["RootNodes"].clear()
    door.component("Slab", MESH, StaticMesh=project.cube, **placed((7, 7, 7)))
    door.nodes["Slab"][0].properties["ChildNodes"] = [door.nodes["Frame"][0]]
    found = opened(door.level)["Door"]
    assert (shapes(found), found["gaps"]) == ({"Slab": cube_at(100, 0, 0), "Frame": cube_at(100, 0, 200)}, [])


def test_a_root_that_now_hangs_from_another_is_a_gap(door):
    old_root = door.script.properties["RootNodes"].pop()
    door.component("Base", "SceneComponent")
    door.nodes["Base"][0].properties["ChildNodes"] = [old_root]
    assert gap_codes(opened(door.level)["Door"]) == ["stale-placement"]


def test_an_added_child_actor_is_a_gap(door):
    door.component("Bell", "ChildActorComponent", "Root", ChildActorClass=door.generated)
    found = opened(door.level)["Door"]
    assert (gap_codes(found), "not saved with its parent" in found["gaps"][0]["message"]) == (["missing-child"], True)


def test_the_blueprint_of_a_component_without_a_place_is_needed(project):
    level = project.map("Flat")
    crate = level.mesh("Crate", project.cube)
    crate.add("Lock", "/Game/BPC_Lock.BPC_Lock_C", CreationMethod=Name("EComponentCreationMethod::Instance"))
    project.save()
    [gap] = load_scene(level.file).roster["Crate"].gaps
    assert (gap.code, gap.unread) == ("missing-file", "/Game/BPC_Lock")


def test_a_blueprint_that_has_lost_its_parent_class_is_damaged(door):
    door.generated.parent_class = None
    assert gap_codes(opened(door.level)["Door"]) == ["damaged-file"]
