"""The inspector's Fit collision button, in the real window."""

import json

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QProgressDialog, QPushButton

from aimscope.editing import operations
from aimscope.geometry.shapes import ShapeKind
from aimscope.scene.actors import Name
from builders import scene, target
from driver import LEFT

PLANK = {"box": [40, 6, 2], "rotation": [0, 30, 0]}
SMALL_BALL = {"sphere": 1}


@pytest.fixture
def path(write_scene):
    return write_scene(scene(target("Plank", [150, 0, 0], SMALL_BALL, visual=[PLANK])))


@pytest.fixture
def app(launch, path):
    app = launch(path)
    app.session.display.select(Name("Plank"))
    app.show(app.panels.inspector)
    return app


def choose_fit(app, caption):
    """Opens the button's menu and clicks an entry. A timer does that, since an open menu may hold the event loop."""
    inspector = app.panels.inspector
    QApplication.processEvents()
    button = inspector.controls["Collision", "Fit collision"]
    menu = button.menu()
    action = next(action for action in menu.actions() if action.text() == caption)
    clicked = []

    def click_entry():
        clicked.append(menu.isVisible())
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())

    menu.aboutToShow.connect(lambda: QTimer.singleShot(0, click_entry))
    QTest.mouseClick(button, LEFT)
    app.until(lambda: clicked)
    assert clicked == [True]


def collision_kinds(app):
    return [shape.kind for shape in app.session.world.actor("Plank").primitives[0].geometry.collision]


def test_each_fit_is_one_step_of_undo(app):
    fits = {
        "Box Simplified Collision": ShapeKind.BOX,
        "Sphere Simplified Collision": ShapeKind.SPHERE,
        "Capsule Simplified Collision": ShapeKind.CAPSULE,
        "Auto Convex Collision": ShapeKind.HULL,
        "Copy of the Visual Shapes": ShapeKind.BOX,
    }
    editor = app.model.editor
    original = editor.value
    for steps, (caption, kind) in enumerate(fits.items(), 1):
        choose_fit(app, caption)
        assert (collision_kinds(app), len(editor.history)) == ([kind], steps)
    app.menu("edit.undo")
    assert collision_kinds(app) == [ShapeKind.HULL]
    for _ in editor.history:
        app.menu("edit.undo")
    assert editor.value == original


def test_a_fit_is_saved_and_listed_as_a_change(app, path):
    choose_fit(app, "Box Simplified Collision")
    app.menu("file.save")
    assert json.loads(path.read_text("utf-8"))["actors"][0]["primitives"][0]["collision"] == [PLANK]
    app.open("dresser").open(path)
    assert list(map(str, app.show(app.panels.changes).changes)) == [
        "Plank / body: Collision > Primitives: "
        "Sphere of radius 1 to Box of (X=80,Y=12,Z=4) turned (Pitch=0,Yaw=30,Roll=0)"
    ]


@pytest.mark.parametrize("is_cancelled", [False, True])
def test_the_window_stays_alive_during_a_slow_fit(app, hold, is_cancelled):
    app.model.operations.patience_s = 0
    fitting = hold(operations, "fitted_collision")
    choose_fit(app, "Auto Convex Collision")
    dialog = QApplication.activeModalWidget()
    assert isinstance(dialog, QProgressDialog)
    if is_cancelled:
        QTest.mouseClick(dialog.findChild(QPushButton), LEFT)
    fitting.finish()
    app.settle()
    assert collision_kinds(app) == [ShapeKind.SPHERE if is_cancelled else ShapeKind.HULL]
    assert len(app.model.editor.history) == (0 if is_cancelled else 1)
