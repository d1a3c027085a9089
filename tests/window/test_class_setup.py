"""Setting a class up once, in the real window."""

import json
import math

import pytest
from PySide6.QtCore import QPoint

from aimscope.api import open_scene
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
