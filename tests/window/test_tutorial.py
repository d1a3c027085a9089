"""The tutorial's steps from the audit to the list for Unreal, with its keys and its numbers."""

import shutil

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QPushButton

from aimscope.api import open_scene
from aimscope_app.window.save_check import SaveCheckDialog
from builders import ROOT
from driver import Key

CONTROL = Qt.KeyboardModifier.ControlModifier


def retype_location(app, old, new):
    app.show(app.panels.inspector)
    app.until(lambda: ("Actor", "Location") in app.panels.inspector.controls)
    app.click(field := app.panels.inspector.controls["Actor", "Location"].axes[0])
    assert (field.hasFocus(), field.selectedText()) == (True, old)
    assert f"`{old}`" in (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    QTest.keyClicks(field, new)
    app.key(Key.Key_Return)


def test_from_a_finding_to_a_check_that_guards_its_fix(launch, aimscope, monkeypatch, tmp_path):
    root = shutil.copytree(ROOT / "scenes" / "cottage", tmp_path / "cottage")
    app, path = launch(root / "Content" / "Maps" / "Cottage.umap"), tmp_path / "mine.scene.json"
    app.key(Key.Key_P, modifier=CONTROL)
    QTest.keyClicks(app.window.menus.search.field, "lantern")
    app.key(Key.Key_Return)
    app.until(lambda: app.panels.why.reason.text().startswith("Lantern is not interactable"))
    app.panels.level.classes["BP_Lantern_C"].setCheckState(0, Qt.CheckState.Checked)
    app.until(lambda: app.focus == "Lantern/Lantern")
    app.key(Key.Key_F7)
    app.until(lambda: app.model.audit.result)
    tree = app.panels.audit.tree
    (row,) = tree.findItems("Dresser/drawer_top", Qt.MatchFlag.MatchExactly, 1)
    tree.scrollToItem(row)
    app.click(tree.viewport(), tree.visualItemRect(row).topLeft() + QPoint(30, 8))
    view = app.state.view
    assert (row.text(0), app.focus) == ("warning: through-wall", "Dresser/drawer_top")

    app.click(tree.itemWidget(row, 3).findChild(QPushButton))
    app.until(lambda: app.session.world.pivot("Dresser")[0] == 319 and not app.model.audit.is_stale)
    assert tree.findItems("Dresser/drawer_top", Qt.MatchFlag.MatchExactly, 1) == []
    assert (app.state.view, app.focus, app.session.display.selection.actor) == (view, None, "Dresser")

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    app.key(Key.Key_K, modifier=CONTROL)
    name = app.window.findChild(SaveCheckDialog).name
    name.activateWindow()  # There is no window manager to do it.
    app.until(name.hasFocus)
    QTest.keyClicks(name, "not through the wall")
    QTest.keyClick(name, Key.Key_Return)
    app.settle()
    assert (aimscope("check", path)[0], aimscope("check", path, "--with-edits")[0]) == (1, 0)

    app.until(lambda: QApplication.activeWindow() is app.window and app.model.checks.results)
    assert app.panels.checks.tree.topLevelItem(0).text(1).startswith("passes with your edits")
    retype_location(app, "319", "364")
    app.until(lambda: app.focus)
    app.menu("file.save")
    assert aimscope("check", path, "--with-edits")[0] == 1

    app.key(Key.Key_Z, modifier=CONTROL)
    app.until(lambda: app.focus is None)
    app.click(app.show(app.panels.changes).copy_all)
    assert "Dresser" in QApplication.clipboard().text() and "319" in QApplication.clipboard().text()


def test_the_advised_move_leaves_no_aim_that_reaches_through_the_wall(aimscope, write_scene):
    level = ROOT / "scenes" / "cottage" / "Content" / "Maps" / "Cottage.umap"
    assert "Move Dresser 45 cm along -X." in aimscope("audit", level)[1]
    moved = write_scene({"format": 2, "level": str(level), "overrides": {"Dresser": {"location": [319, 40, 0]}}})
    fixed, crouched_at_the_wall = open_scene(moved), (408.3, -5, 118)
    aims = ((pitch, yaw, 0) for pitch in range(-20, 0) for yaw in (180, 181.2, 182))
    assert {fixed.resolve(location=crouched_at_the_wall, rotation=aim)["winner"] for aim in aims} == {None}
