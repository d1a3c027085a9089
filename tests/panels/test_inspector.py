"""The Inspector's fields, and where the keys go while it is open."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from aimscope.scene.actors import Name
from builders import scene, target
from driver import Key


@pytest.fixture
def app(launch, write_scene):
    crate = {"id": "Crate", "location": [150, 60.123456, 0], "primitives": [{"id": "a", "collision": [{"sphere": 9}]}]}
    app = launch(write_scene(scene(target("Vase", [150, 0, 0]), crate)))
    app.session.display.select(Name("Crate"))
    app.show(app.panels.inspector)
    return app


def control(app, label, section="Actor"):
    for _ in range(3):  # The form is made anew, and then laid out.
        QApplication.processEvents()
    return app.panels.inspector.controls[section, label]


def type_into(app, field, text):
    app.click(field)
    QTest.keyClicks(field, text)
    app.key(Key.Key_Return)


def test_an_axis_is_rounded_dragged_as_one_edit_and_leaves_the_others_their_digits(app):
    x, y, _ = control(app, "Location").axes
    assert (x.text(), y.text()) == ("150", "60.12")
    app.drag_between(x, QPoint(5, 8), QPoint(25, 8), QPoint(45, 8))
    assert (app.session.world.actor("Crate").local.location, len(app.model.editor.history)) == ((190, 60.123456, 0), 1)
    type_into(app, control(app, "Rotation").axes[2], "30")
    assert app.session.world.actor("Crate").local.rotation == (0, 30, 0)
    type_into(app, control(app, "Rotation").axes[0], "(Pitch=1.000000,Yaw=2.000000,Roll=3.000000)")
    assert [axis.text() for axis in control(app, "Rotation").axes] == ["3", "1", "2"]


def test_a_parent_is_picked_from_a_list_and_the_pawn_is_resized(app):
    box = control(app, "Attach to")
    box.activated.emit(box.findText("Vase/body"))
    assert app.session.world.actor("Crate").attach_to == Name("Vase", "body")
    app.session.display.select(None)
    type_into(app, control(app, "Capsule radius", "The pawn"), "31")
    assert app.session.world.scene.player.pawn.radius == 31


@pytest.mark.parametrize("way", ["button", "typing"])
def test_a_key_goes_to_the_view_under_the_pointer_once_the_inspector_is_done_with(app, way):
    if way == "button":
        button = control(app, "Make interactable")
        app.panels.inspector.ensureWidgetVisible(button)
        app.click(button)
        assert app.session.world.actor("Crate").interactable
    else:
        type_into(app, control(app, "Location").axes[0], "140")
    control(app, "Id")
    QTest.mouseMove(app.window.windowHandle(), app.observer.mapTo(app.window, QPoint(20, 20)))
    app.key(Key.Key_R)
    assert (app.session.display.layers.reach_map, control(app, "Id").text()) == (True, "Crate")
