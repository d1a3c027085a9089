"""Why not, the focus map, compare and the audit, in the window."""

import json
import math

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog, QToolTip

from aimscope.analysis.focus_map import map_focus
from aimscope.bundled import bundled_scenes
from aimscope.scene.actors import Name
from builders import ROOT, scene, scenery, target
from driver import Key

CONTROL = Qt.KeyboardModifier.ControlModifier


def remedies(app):
    app.until(lambda: app.model.remedies.answer)
    buttons = [button for button in app.panels.why.buttons if button.isVisible()]
    # Their area grows in several steps of layout, and a click before the last would miss.
    app.until(lambda: all(button.visibleRegion().contains(button.rect().center()) for button in buttons))
    return buttons


def test_each_remedy_has_a_button_that_gives_the_focus_and_undo_takes_it_back(launch, write_scene):
    pane = scenery("Pane", [70, 0, 0], {"box": [1, 40, 40]}, color="#a9d4e860")
    app = launch(write_scene(scene(target("<b>Box&", [100, 0, 0]), pane)))
    assert not app.panels.why.isVisible()
    app.session.display.select(Name("<b>Box&"))
    assert app.panels.why.reason.text() == "<b>Box& is hidden by Pane, 21 cm in front of it."
    before = (app.state.view, app.state.settings, app.model.editor.value)
    assert [button.text().split()[0] for button in remedies(app)] == ["Move", "Move", "Stop", "Raise"]
    for index in range(4):
        app.click(remedies(app)[index])
        assert app.focus == "<b>Box&/body"
        assert "has the focus" in app.panels.why.reason.text()
        app.key(Key.Key_Z, modifier=CONTROL)
        assert (app.focus, (app.state.view, app.state.settings, app.model.editor.value)) == (None, before)


def test_the_map_is_coarse_in_flight_then_exact_and_then_draws_nothing_more(launch, monkeypatch):
    app = launch("backpack")
    view, plain = app.player, app.pixels(app.player)
    app.key(Key.Key_M)
    app.until(lambda: view.map_model.is_ready and view.map_model.is_settled)
    assert app.panels.draw.layers["focus_map"].isChecked()
    assert (np.abs(app.pixels(view) - plain).max(axis=2) > 10).mean() > 0.7

    monkeypatch.setattr("aimscope_app.model.focus_map._COARSE_MAP_S", 60.0)  # So that no machine is too slow for it.
    app.session.move_player(app.state.view._replace(rotation=(-30.0, -10.0, 0.0)))
    coarse, aspect = view.frame().focus_map, view.height() / view.width()
    assert coarse.size == (math.ceil(view.width() / 3), math.ceil(view.height() / 3))
    expected = map_focus(app.session.world, app.state.view, app.state.settings, coarse.size, aspect=aspect)
    assert (len(coarse.targets) > 1, coarse.targets) == (True, expected.targets)
    assert (coarse.cells == expected.cells).all()
    app.until(lambda: view.map_model.is_settled and view.is_settled)
    size = (view.width(), view.height())
    assert (
        view.frame().focus_map.cells == map_focus(app.session.world, app.state.view, app.state.settings, size).cells
    ).all()
    app.qtbot.wait(400)
    drawn = view.frames_drawn
    app.qtbot.wait(300)
    assert view.frames_drawn == drawn

    spot = app.pixel_of(
        view, app.session.world.space.bodies["bounds_center"][app.session.world.primitive_slots("Apple")[0]]
    )
    for nudge in (1, 0):
        QTest.mouseMove(app.window.windowHandle(), view.mapTo(app.window, spot + QPoint(nudge, 0)))
    assert "Apple has the focus" in QToolTip.text()


def test_compare_follows_the_rules(launch):
    app = launch("backpack")
    app.menu("analyse.compare")
    dialog = app.workspace.comparison
    app.session.change({"ranking": "merged-hits"})
    app.until(lambda: dialog.is_settled)
    assert [title.text() for title in dialog.titles] == ["Today's game", "ranking=merged-hits"]
    assert "from WaterBottle/body to Backpack/body" in dialog.focus_diffs.toPlainText()
    assert "now fails: the bottle under the crosshair wins" in dialog.check_diffs.toPlainText()
    assert dialog.pictures[0].pixmap().toImage() != dialog.pictures[1].pixmap().toImage()


def click_finding(app, row):
    tree = app.panels.audit.tree
    tree.scrollToItem(tree.topLevelItem(row))
    app.click(tree.viewport(), tree.visualItemRect(tree.topLevelItem(row)).topLeft() + QPoint(30, 8))
    app.qtbot.wait(20)


def test_a_finding_is_flown_to_kept_and_accepted(launch, write_scene, aimscope, monkeypatch):
    written = json.loads(bundled_scenes()["faults"].read_text("utf-8"))
    path = write_scene({**written, "checks": []})
    app = launch(path)
    app.key(Key.Key_F7)
    panel, audit_model = app.panels.audit, app.model.audit
    app.until(lambda: audit_model.result)
    assert panel.tree.topLevelItemCount() == 15
    for row, finding in enumerate(audit_model.result.findings):
        click_finding(app, row)
        assert (app.state.view, app.session.display.selection.actor) == (finding.view, finding.actor)
        app.click(panel.keep)
    assert not audit_model.is_stale

    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("It is meant.", True))
    click_finding(app, 0)
    app.click(panel.accept)
    assert panel.summary.text() == "Errors: 3. Warnings: 11. Accepted: 1."
    app.menu("file.save")
    assert not app.panels.banner.isVisible()
    assert aimscope("check", path)[1].splitlines()[-1] == "15 passed, 0 failed"
    assert {"server": "out-of-range"}.items() <= json.loads(path.read_text())["checks"][2]["steps"][-1][
        "expect"
    ].items()
    assert "Fuse" not in aimscope("audit", path, "--json")[1]

    app.session.display.select(Name("Radio"))
    app.menu("edit.delete")
    assert panel.summary.text().startswith("The scene has changed")
    app.until(lambda: "Radio" not in audit_model.result.targets)
    assert not audit_model.is_stale


def test_a_cancelled_audit_reports_nothing(launch):
    app = launch("apartment")
    app.show(app.panels.audit)
    app.panels.audit.run.click()
    assert app.panels.audit.run.text() == "Cancel"
    app.panels.audit.run.click()
    app.qtbot.wait(600)
    assert (app.model.audit.result, app.panels.audit.run.text()) == (None, "Run the audit")


def test_the_manuals_shelf_goes_from_a_paste_to_a_change_to_take_back(app):
    QGuiApplication.clipboard().setText((ROOT / "docs" / "shelf.t3d").read_text("utf-8"))
    app.menu("edit.paste")
    assert (app.session.display.selection, app.state.view.location[2]) == (None, 161)
    next(button for button in app.panels.imports.buttons if button.text() == "Make interactable").click()
    assert app.panels.why.reason.text().startswith("Medkit is hidden by Shelf_Blocker")
    app.click(remedies(app)[-1])
    assert app.focus.startswith("Medkit")
    [change] = app.show(app.panels.changes).changes
    assert (change.actor, change.text) == ("Shelf_Blocker", "Trace Responses > Visibility: Block to Ignore")


def test_an_edit_leaves_the_player_and_the_chosen_finding_where_they_are(launch):
    app = launch("faults")
    app.key(Key.Key_F7)
    panel, editor = app.panels.audit, app.model.editor
    app.until(lambda: app.model.audit.result)
    for row in (1, 4, 10):
        click_finding(app, row)
        before = (app.state.view, app.session.display.selection)
        assert app.edit("Renaming", editor.value | {"name": f"Faults {row}"})
        assert (app.state.view, app.session.display.selection) == before
        assert panel.tree.selectedItems() == [panel.tree.topLevelItem(row)]
    click_finding(app, 4)
    app.until(lambda: not app.model.audit.is_following)  # Meanwhile the button would cancel.
    view, old = app.state.view, app.model.audit.result
    app.click(panel.run)
    app.until(lambda: app.model.audit.result is not old)
    assert app.state.view == view


def test_a_findings_advice_is_the_first_button_and_cures_it(launch, write_scene):
    beside_it = {"box": [10, 10, 10], "location": [0, 90, 0]}
    app = launch(write_scene({"actors": [target("Radio", [200, 0, 120], beside_it, visual=[{"box": [10, 10, 10]}])]}))
    app.key(Key.Key_F7)
    app.until(lambda: app.model.audit.result)
    [finding] = app.model.audit.result.findings
    click_finding(app, 0)
    assert f"{remedies(app)[0].text()}." == finding.advice
    app.click(remedies(app)[0])
    app.until(lambda: not app.model.audit.result.findings)
