"""Where the keys go, what keeps its size, and what Unreal's users reach for."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QToolBar, QToolButton

from aimscope.bundled import bundled_scenes
from aimscope.editing.gizmo import SNAPS
from aimscope.scene.actors import Name
from aimscope_app.viewport.views import MODES
from aimscope_app.window.theme import THEMES
from builders import scene, scenery, target
from driver import LEFT, PLAIN, RIGHT, Key, pixels_of

CONTROL = Qt.KeyboardModifier.ControlModifier


def test_the_keys_return_to_the_view_after_a_banners_button_and_a_fold(app):
    app.panels.banner.tell("news", "News", ("Do it", lambda: None))
    QApplication.processEvents()
    app.click(app.panels.banner.offer)
    assert QApplication.focusWidget() in (app.player, app.observer)  # Whichever has come under the pointer.
    app.show(app.panels.candidates).setFocus()
    bar = app.workspace.drawer.group_bar
    app.click(bar, bar.tabRect(bar.currentIndex()).center())
    assert (app.workspace.drawer.is_folded, QApplication.focusWidget()) == (True, app.player)


def test_the_views_keep_their_size_as_the_text_below_grows(app):
    size = app.player.size()
    app.session.display.select(Name("Dresser", "drawer_r2"))
    app.until(app.panels.why.isVisible)
    app.session.move_player(app.state.view._replace(location=(10, 0, 900)), refresh=True)
    app.until(app.panels.answer.caveats.isVisible)
    QApplication.processEvents()
    assert app.player.size() == size


def test_the_ladder_and_the_gauge_are_live_on_the_first_screen(launch):
    app = launch("cigarette")
    ladder, gauge = app.panels.ladder, app.panels.gauge
    app.until(lambda: gauge.text.endswith("short of taking over"))
    assert (ladder.isVisible(), gauge.isVisible()) == (True, True)
    assert "Aim only: RightCigarette, LeftCigarette" in ladder.accessibleDescription()
    before = pixels_of(gauge.grab().toImage())
    app.drag(app.player, RIGHT, -10, 0)
    app.until(lambda: (pixels_of(gauge.grab().toImage()) != before).any())


def test_the_log_counts_a_repeated_line_and_forgets_the_last_scene(app):
    app.click(app.panels.draw.debug)
    app.session.playback.advance(90)
    app.until(lambda: app.panels.log.toPlainText().endswith(" times)"))
    assert app.panels.log.blockCount() == 1
    assert "Dresser" not in app.open("cigarette").panels.log.toPlainText()


def test_an_audits_rows_take_two_lines_and_the_chosen_one_shows_its_whole_text(launch):
    app = launch("faults")
    app.click((audit := app.show(app.panels.audit)).run)
    app.until(audit.tree.topLevelItemCount)
    QApplication.processEvents()
    tree = audit.tree
    findings = [tree.topLevelItem(row) for row in range(tree.topLevelItemCount()) if tree.topLevelItem(row).text(1)]
    assert max(tree.visualItemRect(item).height() for item in findings) < 3 * tree.fontMetrics().lineSpacing()
    for item in findings:
        tree.setCurrentItem(item)
        QApplication.processEvents()
        text = tree.fontMetrics().boundingRect(0, 0, tree.columnWidth(2) - 8, 0, Qt.TextFlag.TextWordWrap, item.text(2))
        assert tree.visualItemRect(item).height() >= text.height() > 0


def test_a_new_scene_has_a_floor_and_its_empty_notes_take_no_room(app):
    app.menu("file.new")
    app.until(lambda: list(app.session.world.actor_slots) == ["Floor"])
    assert app.state.decision.trace.caveats == ()
    app.until(lambda: app.panels.scene.height() < app.window.height() / 8)


def test_the_file_dialogs_arrows_show_on_the_dark_theme_and_the_tools_have_icons(app):
    tools = app.window.findChild(QToolBar, "tools")
    assert [action.iconText() for action in tools.actions() if action.text() and action.icon().isNull()] == []
    dialog = QFileDialog(app.window, options=QFileDialog.Option.DontUseNativeDialog)
    dialog.show()
    dialog.activateWindow()
    app.until(lambda: dialog.isAncestorOf(QApplication.focusWidget()))
    arrow = dialog.findChild(QToolButton, "toParentButton").icon().pixmap(32)
    dialog.close()
    assert pixels_of(arrow.toImage()).max() > 180


def test_a_notice_covers_the_views_until_a_scene_is_open(launch):
    app = launch("no such scene")
    notice = app.panels.waiting
    assert (notice.isVisible(), notice.geometry()) == (True, app.panels.views.geometry())
    notice.set_busy(True)
    assert notice.text() == "Opening..."
    assert not app.open("dresser").panels.waiting.isVisible()


@pytest.fixture
def boxes(launch, write_scene):
    floor = scenery("Floor", [0, 0, -110], {"box": [600, 600, 10]})
    return launch(write_scene(scene(floor, target("A", [152, -40, 0]), target("B", [152, 40, 20]))))


def places(app):
    return [app.session.world.pivot(name) for name in app.session.display.selected_actors]


def test_two_actors_are_selected_dropped_snapped_dragged_and_deleted_together(boxes):
    app, window = boxes, boxes.window.windowHandle()
    for point, modifier in (((152, -40, 0), PLAIN), ((152, 40, 20), CONTROL)):
        QTest.mouseClick(window, LEFT, modifier, app.player.mapTo(app.window, app.pixel_of(app.player, point)))
    app.key(Key.Key_End)
    app.key(Key.Key_End, modifier=CONTROL)
    assert places(app) == [(150, -40, -90), (150, 40, -90)]

    app.menu("dock.edit")
    app.menu("view.top")
    QApplication.processEvents()
    view = app.observer
    assert view.camera().pose.rotation[0] == -90
    gizmo = view.frame().on_top
    assert [(label.text, label.bare) for label in gizmo.labels] == [(axis, True) for axis in "XYZ"]
    x, y, z = gizmo.lines[0].end
    grabbed, goal = (view.mapTo(app.window, app.pixel_of(view, (x + step, y, z))) for step in (0, 51))
    QTest.mousePress(window, LEFT, PLAIN, grabbed)
    QTest.mouseMove(window, goal)
    QTest.mouseRelease(window, LEFT, PLAIN, goal)
    assert places(app) == [(200, -40, -90), (200, 40, -90)]
    app.key(Key.Key_Delete)
    assert (list(app.session.world.actor_slots), len(app.model.editor.history)) == (["Floor"], 4)


def test_a_right_click_gives_a_menu_for_what_is_under_it_and_a_right_drag_does_not(boxes):
    app, menu = boxes, boxes.window.menus.context
    app.drag(app.player, RIGHT, 30, 0)
    assert not menu.isVisible()
    place = app.player.mapTo(app.window, app.pixel_of(app.player, (152, 40, 20)))
    QTest.mouseClick(app.window.windowHandle(), RIGHT, PLAIN, place)
    assert (menu.isVisible(), app.session.display.selected_actors) == (True, ("B",))
    menu.close()


def test_every_mode_and_theme_has_an_action_and_only_a_few_actions_work_without_a_scene(launch):
    actions = launch("no such scene").window.menus.actions
    assert {*MODES, *SNAPS, *THEMES} <= {action.text() for action in actions.values()}
    enabled = {key for key, action in actions.items() if action.isEnabled()} - {"help.manual"}
    enabled = {key for key in enabled if not key.startswith("panel.")}
    assert enabled == {
        *("file.new", "file.open", "file.open_folder", "file.quit", "view.search", "help.controls", "help.about"),
        "file.project",
        *("theme.system", "theme.light", "theme.dark"),
        *(f"scene.{name}" for name in bundled_scenes()),
    }
