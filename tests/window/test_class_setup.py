"""Setting a class up once, in the real window."""

import json
import math

import pytest
from PySide6.QtCore import QPoint

from aimscope.api import open_scene
from aimscope.editing.class_setup import Kind
from aimscope.geometry.transforms import Pose, look_at
from aimscope.scene.actors import Name
from driver import Key
from writer.cottage import cottage


@pytest.fixture
def project(tmp_path):
    """It has no project file, so its inner door is no door yet."""
    written = cottage(tmp_path / "Cottage")
    del written.texts["aimscope.json"]
    written.save()
    return written


def look(app, eye, at):
    app.session.move_player(Pose(eye, look_at(eye, at)), refresh=True)
    app.qtbot.wait(20)


def movers(app, actor):
    return [(each.type.name, each.scope) for each in app.session.world.actor(actor).capabilities]


def yaw_of_the_door(app):
    return round(app.session.world.transform_of(Name("InnerDoor", "Door")).rotation[1])


def test_a_door_is_dragged_open_and_holds_for_the_project_until_it_is_undone(launch, project):
    app, file = launch(project.level.file), project.root / "aimscope.json"
    app.session.display.select(Name("InnerDoor"))
    app.menu("edit.set_up_door")
    panel = app.panels.setup
    assert (panel.isVisible(), panel.save_class.isEnabled(), app.panels.views.handles.shown) == (True, False, False)
    look(app, (190, 0, 170), (0, 0, 80))
    arc = [(90 * math.sin(turn), 90 * math.cos(turn) - 49, 60) for turn in map(math.radians, range(2, 73, 14))]
    app.drag_between(app.player, *(app.pixel_of(app.player, point) for point in arc))
    assert (app.model.class_setup.setup.primitive, panel.angle.text()) == ("Door", "-70")
    app.until(lambda: -60 < yaw_of_the_door(app) < 0)  # It plays by itself.
    app.until(lambda: yaw_of_the_door(app) == -70)

    app.click(panel.save_class)
    app.settle()
    hinge = {"type": "Hinged", "scope": ["Door"], "properties": {"OpenAngle": -70}}
    assert json.loads(file.read_text()) == {"classes": {"BP_Door": {"capabilities": [hinge]}}}
    assert (yaw_of_the_door(app), app.window.isWindowModified(), panel.isVisible()) == (0, False, False)
    app.player.setFocus()
    app.key(Key.Key_E)
    app.until(lambda: yaw_of_the_door(app) == -70)
    after_a_restart = open_scene(project.level.file)
    assert after_a_restart.resolve(location=(150, 0, 150), rotation=(0, 180, 0))["winner"] == "InnerDoor/Door"

    app.menu("edit.undo")
    app.settle()
    assert (file.exists(), ("Hinged", "Door") in movers(app, "InnerDoor")) == (False, False)
    app.menu("edit.redo")
    app.settle()
    file.write_text(edited := file.read_text().replace("-70", "-80"))
    app.menu("edit.undo")
    app.settle()
    assert (file.read_text(), "changed by something else" in app.panels.banner.message.text()) == (edited, True)


def test_a_drawer_follows_the_drag_and_holds_in_another_map_despite_an_earlier_tick(launch, project):
    app = launch(project.level.file)
    assert app.edit("Untick", app.model.editor.value | {"classes": {"BP_Chest_C": {"interactable": False}}})
    app.session.display.select(Name("Chest"))
    app.menu("edit.set_up_drawer")
    look(app, (200, -20, 170), (340, -110, 30))
    app.drag_between(app.player, *(app.pixel_of(app.player, (x, -110, 54)) for x in (350, 335, 320)))
    assert app.model.class_setup.setup.offset == pytest.approx((-30, 0, 0), abs=2)
    app.click(app.panels.setup.save_class)
    app.settle()
    assert (movers(app, "Chest"), "classes" in app.model.editor.value) == ([("Sliding", "Lid")], False)
    assert movers(app.open(project.root / "Content/Maps/Yard.umap"), "Chest") == [("Sliding", "Lid")]


def test_a_plain_mesh_is_set_up_only_by_itself_and_a_set_up_that_is_left_moves_nothing(launch, project):
    app = launch(project.level.file)
    panel = app.panels.setup
    app.menu("edit.set_up_pickup")
    assert "Click the actor" in app.panels.banner.message.text()
    app.session.display.select(Name("InnerDoor"))
    app.menu("edit.set_up_door")
    app.qtbot.wait(20)
    app.drag_between(panel.angle, QPoint(10, 8), QPoint(90, 8))
    app.until(lambda: yaw_of_the_door(app) == 40)
    app.show(app.panels.inspector)
    assert (yaw_of_the_door(app), app.panels.views.handles.shown) == (0, True)

    app.session.display.select(Name("Table"))
    app.menu("edit.set_up_pickup")
    app.qtbot.wait(20)
    assert (panel.save_class.isEnabled(), "walls and floors" in panel.note.text()) == (False, True)
    app.click(panel.save_actor)
    assert (movers(app, "Table"), movers(app, "BackWall")) == ([("Pickup", "actor")], [])
    assert not (project.root / "aimscope.json").exists()


def set_up_the_door(app):
    app.session.display.select(Name("InnerDoor"))
    app.menu("edit.set_up_door")
    app.model.class_setup.choose(Kind.DOOR, "Door")
    app.model.class_setup.set(app.model.class_setup.setup._replace(angle=-70.0))
    app.qtbot.wait(20)
    return app.panels.setup


def test_a_class_is_set_up_from_its_row_and_its_hinge_is_drawn(launch, project):
    app = launch(project.level.file)
    level = app.show(app.panels.level)
    assert not level.set_up.isEnabled()
    level.tree.setCurrentItem(level.classes["BP_Door_C"])
    assert level.tree.actions() == level.set_up.menu().actions()
    level.tree.actions()[0].trigger()
    setup = app.model.class_setup
    assert (setup.actor.classes[0], setup.setup.kind.noun, app.panels.setup.isVisible()) == ("BP_Door_C", "door", True)
    setup.set(setup.setup._replace(primitive="Door"))
    axis = app.player.frame().on_top.lines[0]
    x, y, _ = app.session.world.transform_of(Name(setup.actor.id, "Door")).location
    assert (*axis.start[:2], *axis.end[:2]) == pytest.approx((x, y, x, y))
    assert axis.end[2] - axis.start[2] > 200
    setup.end()
    assert "Hinge" not in [label.text for label in app.player.frame().on_top.labels]


@pytest.mark.parametrize(
    ("rule", "rules"), [({"Door": {"collision": []}}, {}), ({}, {"picker": "trace"})], ids=["no collision", "trace"]
)
def test_a_door_opens_from_any_part_of_its_actor(launch, project, rule, rules):
    knob = {"location": [30, 60, 100], "collision": [{"box": [5, 5, 5]}]}
    project.settings(classes={"BP_Door": {"primitives": {"Knob": knob, **rule}}}, rules=rules)
    project.save()
    app = launch(project.level.file)
    panel = set_up_the_door(app)
    assert (panel.whole_actor.isChecked(), panel.warning.text()) == (True, "")
    panel.whole_actor.click()
    assert ("will not open" in panel.warning.text()) == bool(rule)
    panel.whole_actor.click()
    app.click(panel.save_class)
    app.settle()
    assert app.session.display.selection == Name("InnerDoor")
    x, y, z = app.session.world.transform_of(Name("InnerDoor", "Knob")).location
    look(app, (x + 100, y, 160), (x, y, z))
    app.player.setFocus()
    app.key(Key.Key_E)
    app.until(lambda: yaw_of_the_door(app) == -70)
    app.until(lambda: app.panels.level.classes["BP_Door_C"].text(2) == "its class is set up as a door")


def test_a_set_up_that_nothing_could_aim_at_says_so_before_it_is_saved(launch, project):
    project.settings(classes={"BP_Door": {"collision": []}})
    project.save()
    app = launch(project.level.file)
    assert "Fit collision" in set_up_the_door(app).warning.text()
