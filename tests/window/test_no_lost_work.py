"""Edits, saves, reloads and closing that overlap in the window, as they do on a large level."""

import json

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox, QProgressBar, QProgressDialog, QPushButton

from aimscope.editing.values import with_value
from aimscope.files.diagnostics import input_error
from aimscope.scene.actors import Name
from aimscope.scene.json.document import SceneDocument
from aimscope_app.model import editor as editor_module
from aimscope_app.model.operations import BlockingWork
from aimscope_app.window import save_check
from builders import scene, target
from driver import LEFT, PLAIN, Key

ANSWER = QMessageBox.StandardButton


@pytest.fixture
def path(write_scene):
    return write_scene(scene(target("Box", [100, 0, 0])))


@pytest.fixture
def app(launch, path):
    app = launch(path)
    app.model.operations.patience_s = 0
    app.session.display.select(Name("Box"))
    return app


def progress_dialog(app):
    return next((dialog for dialog in app.window.findChildren(QProgressDialog) if dialog.isVisible()), None)


def actors(value):
    return [(actor["id"], actor["location"][0]) for actor in value["actors"]]


def save_check_dialog(app):
    app.menu("file.save_check")
    return app.window.findChild(save_check.SaveCheckDialog)


def test_what_is_typed_counts_before_a_shortcut(app, hold):
    inspector = app.show(app.panels.inspector)
    app.until(lambda: inspector.controls)
    field = inspector.controls["Actor", "Location"].axes[0]
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "X=120 Y=0 Z=0")
    reading = hold(editor_module, "read_again")
    app.menu("edit.duplicate")
    reading.release()
    app.settle()
    assert actors(app.model.editor.value) == [("Box", 120), ("Box_2", 130)]


def test_the_game_runs_on_behind_slow_work_which_shows_its_progress_and_can_be_cancelled(app, hold):
    reading, tick = hold(editor_module, "read_again"), app.state.tick
    app.menu("edit.duplicate")
    app.until(lambda: app.state.tick > tick + 5)
    app.model.operations.blocking_progressed.emit(0.5)
    assert progress_dialog(app).findChild(QProgressBar).text() == "50%"
    progress_dialog(app).findChild(QPushButton).click()
    assert (app.model.operations.is_idle, progress_dialog(app)) == (True, None)
    reading.finish()
    assert actors(app.model.editor.value) == [("Box", 100)]


def test_escape_does_not_unlock_the_window_during_work_that_cannot_be_cancelled(app, hold):
    gate = hold()

    async def operation():
        await BlockingWork("Working", lambda _: gate.pass_through(), can_cancel=False)

    app.model.operations.submit(operation())
    QTest.keyClick(progress_dialog(app), Key.Key_Escape)
    app.until(lambda: progress_dialog(app))
    gate.release()
    app.settle()
    assert progress_dialog(app) is None


def test_a_slow_drag_that_is_cancelled_puts_the_actor_back(app, hold):
    app.menu("dock.edit")
    app.pixels(view := app.observer)
    x, y, z = view.frame().on_top.lines[1].end
    grabbed, goal = (view.mapTo(app.window, app.pixel_of(view, (x, y + step, z))) for step in (0, -30))
    hold(editor_module, "read_again")
    QTest.mousePress(app.window.windowHandle(), LEFT, PLAIN, grabbed)
    QTest.mouseMove(app.window.windowHandle(), goal)
    QTest.mouseRelease(app.window.windowHandle(), LEFT, PLAIN, goal)
    assert app.session.world.pivot("Box") == (100, -30, 0)
    progress_dialog(app).findChild(QPushButton).click()
    assert app.session.world.pivot("Box") == (100, 0, 0)


@pytest.mark.parametrize("answer", [ANSWER.Save, ANSWER.Cancel])
def test_closing_waits_for_an_edit_under_way_and_then_asks_about_it(app, path, hold, monkeypatch, answer):
    monkeypatch.setattr(QMessageBox, "question", lambda *_: answer)
    reading, editor = hold(editor_module, "read_again"), app.model.editor
    editor.edit("Move", with_value(editor.value, ("actors", 0, "location"), [120, 0, 0]))
    assert not app.window.close()
    reading.release()
    app.settle()
    is_saved = answer == ANSWER.Save
    app.until(lambda: app.window.isHidden() == is_saved)
    assert (app.model.operations.is_shut_down, editor.is_modified) == (is_saved, not is_saved)
    assert actors(json.loads(path.read_text())) == [("Box", 120 if is_saved else 100)]


def test_a_file_that_changes_under_save_as_check_waits_its_turn(app, path, hold, monkeypatch):
    asked = []
    monkeypatch.setattr(QMessageBox, "question", lambda *arguments: asked.append(arguments[2]))
    steps = hold(save_check, "regression_check_from")
    save_check_dialog(app).buttons.accepted.emit()
    with app.qtbot.waitSignal(app.model.watcher.scene_changed, timeout=90_000):
        path.write_text(json.dumps(scene(target("Box", [110, 0, 0]))))
    assert actors(app.model.editor.value) == [("Box", 100)]
    steps.release()
    app.until(lambda: actors(app.model.editor.value) == [("Box", 110)])
    assert "changed by something else" in asked[0]


def test_a_check_that_could_not_be_written_is_not_added_twice(app, path, monkeypatch):
    def refuse(document):
        raise input_error("The disk is full.", document.path)

    dialog = save_check_dialog(app)
    with monkeypatch.context() as patched:
        patched.setattr(SceneDocument, "save", refuse)
        dialog.buttons.accepted.emit()
        app.settle()
    assert "The disk is full." in dialog.problem.text()
    dialog.buttons.accepted.emit()
    app.settle()
    assert len(json.loads(path.read_text())["checks"]) == 1
