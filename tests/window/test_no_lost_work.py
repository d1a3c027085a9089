"""Edits, saves and reloads that overlap, as they do on a large level. A sleep stands in for its size."""

import json
import time

import pytest
from PySide6.QtTest import QTest

from aimscope.reading.diagnostics import input_error
from aimscope.scene.io.document import SceneDocument
from aimscope.scene.names import Name
from aimscope_app.model import editor as editor_module
from aimscope_app.model.recovery import LostWork
from aimscope_app.window import documents, save_check
from builders import scene, target


@pytest.fixture
def path(write_scene):
    return write_scene(scene(target("Box", [100, 0, 0])))


@pytest.fixture
def app(launch, path):
    app = launch(path)
    app.session.display.select(Name("Box"))
    return app


def slow_down(monkeypatch, module, name, seconds=0.5):
    real = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: (real(*arguments), time.sleep(seconds))[0])


def actors(value):
    return [(actor["id"], actor["location"][0]) for actor in value["actors"]]


def save_check_dialog(app):
    app.menu("Save as check")
    return app.window.findChild(save_check.SaveCheckDialog)


def test_what_is_typed_counts_before_a_shortcut(app, monkeypatch):
    inspector = app.show(app.panels.inspector)
    app.until(lambda: inspector.controls)
    field = inspector.controls["Actor", "Location"]
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "X=120 Y=0 Z=0")
    slow_down(monkeypatch, editor_module, "read_again")
    app.menu("Duplicate")
    assert actors(app.panels.editor.value) == [("Box", 120), ("Box_2", 130)]


def test_a_reload_that_a_save_overtakes_is_dropped(app, path, monkeypatch):
    slow_down(monkeypatch, documents, "read_again")
    app.menu("Reload")
    app.qtbot.wait(150)
    app.menu("Duplicate")
    app.menu("Save")
    app.until(lambda: not app.window.status.is_busy)
    assert actors(app.panels.editor.value) == actors(json.loads(path.read_text())) == [("Box", 100), ("Box_2", 110)]


def test_a_file_that_changes_under_save_as_check_waits_its_turn(app, path, monkeypatch):
    asked = []
    monkeypatch.setattr("PySide6.QtWidgets.QMessageBox.question", lambda *arguments: asked.append(arguments[2]))
    slow_down(monkeypatch, save_check, "check_from", 1.0)
    dialog = save_check_dialog(app)
    path.write_text(json.dumps(scene(target("Box", [110, 0, 0]))))
    dialog.buttons.accepted.emit()
    assert "changed by something else" in asked[0]
    app.until(lambda: actors(app.panels.editor.value) == [("Box", 110)])


def test_a_check_that_could_not_be_written_is_not_added_twice(app, path, monkeypatch):
    def refuse(document):
        raise input_error("The disk is full.", document.path)

    dialog = save_check_dialog(app)
    with monkeypatch.context() as patched:
        patched.setattr(SceneDocument, "save", refuse)
        dialog.buttons.accepted.emit()
    assert "The disk is full." in dialog.problem.text()
    dialog.buttons.accepted.emit()
    assert len(json.loads(path.read_text())["checks"]) == 1


def test_restored_work_is_unsaved_also_where_it_undid_a_save(app, path):
    editor, opened = app.panels.editor, app.window.documents
    for command in ("Delete", "Save", "Undo"):
        app.menu(command)
    work = LostWork(path.with_name("lost.json"), app.session.loaded.origin, editor.value, path, editor.text_on_disk)
    opened.may_discard = lambda: True
    opened._open_scene(work.origin, lambda: opened._restore(work))
    app.until(lambda: not app.window.status.is_busy)
    assert (actors(editor.value), editor.is_modified, app.window.isWindowModified()) == ([("Box", 100)], True, True)


def test_kept_edits_come_back_whole_and_so_do_those_of_the_first_release(launch, write_scene, tmp_path):
    path = write_scene({"format": 1, "actors": [{"id": name} for name in "ABCDEF"]})
    app, folder = launch(path), tmp_path / "recovery"
    editor, recovery = app.panels.editor, app.window.documents.recovery
    a, _, c, d, e, f = editor.value["actors"]
    assert editor.edit("Shuffle", editor.value | {"actors": [a, d, e, {"id": "New"}, c, f], "name": "Tür"})
    app.until(lambda: list(folder.glob("*.json")))
    recovery.lock.unlock()
    first_release = {"origin": [str(path), "{}", True], "edited": {"name": "Old"}, "path": str(path), "onDisk": "{ }"}
    (folder / "z.json").write_text(json.dumps(first_release))
    ours, theirs = recovery.lost_work()
    assert (ours.value, ours.origin.text, ours.text_on_disk) == (editor.value, path.read_text(), path.read_text())
    assert (theirs.value, theirs.origin.text, theirs.text_on_disk) == ({"name": "Old"}, "{}", "{ }")
    ours.discard()
    assert [each.name for each in folder.iterdir()] == ["z.json"]
