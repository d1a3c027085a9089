"""The tutorial's steps from the audit to the list for Unreal, with its keys and its numbers."""

import shutil

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from aimscope_app.window.save_check import SaveCheckDialog
from builders import ROOT
from driver import Key

CONTROL = Qt.KeyboardModifier.ControlModifier


def retype_location(app, old, new):
    app.until(lambda: ("Actor", "Location") in app.panels.inspector.controls)
    app.click(field := app.panels.inspector.controls["Actor", "Location"])
    assert old in field.text() and f"`{old}`" in (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    field.setSelection(field.text().index(old), len(old))
    QTest.keyClicks(field, new)
    app.key(Key.Key_Return)


def test_from_a_finding_to_a_check_that_guards_its_fix(launch, aimscope, monkeypatch, tmp_path):
    root = shutil.copytree(ROOT / "scenes" / "cottage", tmp_path / "cottage")
    app, path = launch(root / "Content" / "Maps" / "Cottage.umap"), tmp_path / "mine.scene.json"
    app.key(Key.Key_F7)
    app.until(lambda: app.panels.audit_model.result)
    tree = app.panels.audit.tree
    (row,) = tree.findItems("Dresser/drawer_top", Qt.MatchFlag.MatchExactly, 1)
    tree.scrollToItem(row)
    app.click(tree.viewport(), tree.visualItemRect(row).topLeft() + QPoint(30, 8))
    view = app.state.view
    assert (row.text(0), app.focus) == ("warning: through-wall", "Dresser/drawer_top")

    app.key(Key.Key_E, modifier=CONTROL)
    retype_location(app, "X=364", "X=329")
    app.until(lambda: app.focus is None)
    assert app.state.view == view

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    app.key(Key.Key_K, modifier=CONTROL)
    name = app.window.findChild(SaveCheckDialog).name
    QTest.keyClicks(name, "not through the wall")
    QTest.keyClick(name, Key.Key_Return)
    assert aimscope("check", path)[0] == 0

    with app.qtbot.waitActive(app.window):
        app.window.activateWindow()
    retype_location(app, "X=329", "X=364")
    app.until(lambda: app.focus)
    app.menu("Save")
    assert aimscope("check", path)[0] == 1

    app.key(Key.Key_Z, modifier=CONTROL)
    app.until(lambda: app.focus is None)
    app.click(app.show(app.panels.changes).copy_all)
    assert "Dresser" in QApplication.clipboard().text() and "329" in QApplication.clipboard().text()
