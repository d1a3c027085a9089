import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from aimscope.scene.actors import Name
from aimscope_app.viewport.bindings import CONTROLS
from aimscope_app.window.controls_sheet import ControlsSheet
from builders import ROOT, scene, target
from driver import Key


def selected_everywhere(app):
    tree = app.panels.outliner.tree
    [row], [item] = tree.selectionModel().selectedRows(), app.panels.candidates.selectedItems()
    [outlined] = app.observer.frame().selection
    return (
        str(tree.model().name_at(row.row())),
        str(item.row.primitive_ref),
        str(app.session.world.primitive_ref(outlined)),
    )


def test_selecting_in_the_view_the_table_or_the_outliner_selects_in_all(app):
    outliner, table = app.show(app.panels.outliner), app.show(app.panels.candidates)
    app.click(app.player, app.pixel_of(app.player, (103, 45, 70)))
    assert selected_everywhere(app) == ("Dresser/drawer_r2",) * 3

    table.scrollToTop()
    app.click(table.viewport(), table.visualItemRect(table.topLevelItem(0).child(0)).center())
    assert selected_everywhere(app) == ("Dresser/body",) * 3

    QTest.keyClicks(outliner.search, "suit")
    assert outliner.model.rowCount() == 1
    app.click(outliner.tree.viewport(), outliner.tree.visualRect(outliner.model.index(0, 0)).center())
    assert selected_everywhere(app) == ("Suitcase", "Suitcase/body", "Suitcase/body")


def test_the_outliners_model_is_sound(app, qtmodeltester):
    qtmodeltester.check(app.show(app.panels.outliner).model)
    assert app.panels.outliner.model.rowCount() == len(app.session.world.scene.actors)


def test_hiding_changes_the_picture_and_not_the_answer(app):
    def under_crosshair():
        slot = app.player.frame().primitive_at(app.player.camera().width / 2, app.player.camera().height / 2)
        return None if slot is None else app.session.world.primitive_ref(slot).actor

    outliner = app.show(app.panels.outliner)
    app.session.display.select(Name("Dresser"))
    app.click(outliner.hide_button)
    assert (under_crosshair(), app.session.simulation.refresh().focus.part.actor) == ("BackWall", "Dresser")
    app.session.display.select(Name("Lamp"))
    app.click(outliner.isolate_button)
    assert under_crosshair() is None
    app.click(outliner.show_button)
    assert under_crosshair() == "Dresser"


def test_a_slider_changes_the_answer_is_marked_and_resets(app):
    rules = app.show(app.panels.rules)
    row = rules.tunables["InteractionRadius"]
    QTest.keyClick(row.slider, Key.Key_Home)
    assert (app.focus, row.title.text(), row.box.value()) == (None, "● InteractionRadius", 1)
    QTest.keyClick(rules.rules["server"].choice, Key.Key_Down)
    assert app.panels.scene.switch.isChecked()
    assert "2 changes" in app.window.tool_bar.rules_mark.text()
    rules.reset.click()
    assert (app.focus, row.title.text(), app.state.settings.differences()) == (
        "Dresser/drawer_l1",
        "InteractionRadius",
        {},
    )


@pytest.mark.parametrize(
    ("name", "today", "old"),
    [
        ("backpack", "WaterBottle/body", "Backpack/body"),
        ("window", "Window/sash", "CannedFish/body"),
        ("cigarette", "RightCigarette/body", "LeftCigarette/body"),
    ],
)
def test_one_switch_shows_the_old_bug(launch, name, today, old):
    app = launch(name)
    for expected in (today, old, today):
        app.session.playback.advance(30)
        assert app.focus == expected
        app.click(app.panels.scene.switch)


def test_the_dressers_other_face_is_a_link_away(app):
    app.click(app.panels.scene.switch)
    app.panels.scene.spots.linkActivated.emit("1")
    app.key(Key.Key_E)
    assert (app.focus, app.state.served.outcome) == ("Dresser/drawer_l1", "no-target")


def test_debug_logs_each_resolve(app):
    assert app.panels.log.toPlainText() == ""
    app.click(app.panels.draw.debug)
    app.session.playback.advance(27)
    assert app.panels.log.isVisible()
    assert int(re.search(r"winner=Dresser hitKind=Collision .*\((\d+) times", app.panels.log.toPlainText())[1]) >= 3


def test_markup_in_names_stays_text(launch, write_scene):
    check = {"name": "<i>x", "steps": [{"rules": {"ranking": "no-bounds"}}, {"expect": {"focus": None}}]}
    app = launch(write_scene(scene(target("<b>Box", [100, 0, 0]), name="<h1>", notes="<img src=a>", checks=[check])))
    app.show(app.panels.candidates)
    raw = [
        label for label in app.window.findChildren(QLabel) if any(tag in label.text() for tag in ("<b>", "<h1>", "<i"))
    ]
    assert len(raw) >= 3
    assert {label.textFormat() for label in raw} == {Qt.TextFormat.PlainText}
    assert "&lt;b&gt;Box" in app.panels.candidates.topLevelItem(0).toolTip(1)


def test_f1_lists_the_controls(app):
    app.key(Key.Key_F1)
    sheet = app.window.findChild(ControlsSheet)
    assert sheet.isVisible()
    assert {"W A S D", "F8", "Frame selection"} <= {label.text() for label in sheet.findChildren(QLabel)}


def test_the_manual_lists_every_key_binding(app):
    rows = re.findall(r"^\| (.*?) \|", (ROOT / "docs" / "controls.md").read_text("utf-8"), re.MULTILINE)
    listed = {*rows, *(re.sub(r"^`+ ?(.) ?`+$", r"\1", key) for row in rows for key in row.split(", "))}
    shortcuts = {action.shortcut().toString() for action in app.window.menus.actions.values()} - {""}
    assert {*shortcuts, *(keys for keys, _ in CONTROLS)} - listed == set()
