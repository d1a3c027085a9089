"""Themes, small screens, the keyboard, lost focus and faults."""

import sys
import threading

import pytest
from PySide6.QtCore import QEvent, QPoint, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QTreeWidgetItem

from aimscope.geometry.transforms import ZERO
from aimscope_app.model.folders import folder_warnings
from aimscope_app.panels.text_colors import TextColor, is_dark, set_text_color
from aimscope_app.render.renderer import Renderer
from aimscope_app.viewport.bindings import key_of
from aimscope_app.window.excepthook import ExceptHook
from driver import PLAIN, RIGHT, Key


def contrast(*colors):
    def luminance(color):
        linear = [tone / 12.92 if tone <= 0.04045 else ((tone + 0.055) / 1.055) ** 2.4 for tone in color.getRgbF()[:3]]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    return max(map(luminance, colors)) / min(map(luminance, colors))


def test_both_themes_are_readable_switch_live_and_leave_the_views_alone(launch):
    app = launch()
    app.show(app.panels.timeline)
    app.show(app.panels.candidates)
    app.player.setFixedSize(400, 300)
    picture = app.pixels(app.player)
    assert is_dark()
    for theme in ("theme.dark", "theme.light"):
        app.menu(theme)
        palette = app.panels.candidates.palette()
        grounds = [brush.color() for brush in (palette.window(), palette.base(), palette.alternateBase())]
        assert [tone for tone in TextColor for ground in grounds if contrast(tone.color, ground) < 4.5] == []
        assert app.panels.candidates.topLevelItem(0).foreground(6).color() == TextColor.GOOD.color
        app.until(lambda: TextColor.LINK.color.name() in app.panels.scene.spots.text())
        assert app.panels.timeline.plot.backgroundBrush().color() == palette.base().color()
    assert palette.base().color().name() == "#ffffff"
    assert (app.pixels(app.player) == picture).all()
    app.window.close()
    again = launch()
    assert not is_dark()
    again.menu("theme.dark")


def test_no_panel_stretches_a_small_window(app):
    size = QSize(944, 500)  # 1920 x 1080 at 200%.
    app.window.resize(size)
    app.until(lambda: app.window.size() == size)
    for command in ("dock.timeline", "dock.edit"):
        app.menu(command)
        QApplication.processEvents()
    for tabs in app.workspace.tabs.values():
        for page in tabs.pages:
            app.show(page.panel)
            assert app.window.size() == size, page.title


def test_the_keyboard_reaches_every_area_and_shows_where_it_is(app):
    panels, visited = app.panels, []
    app.show(panels.candidates)
    app.player.setFocus()
    for _ in range(7):
        app.key(Key.Key_F6)
        visited.append(QApplication.focusWidget())
        assert app.window.focus_ring.isVisible()
        assert app.window.focus_ring.geometry().contains(visited[-1].mapTo(app.window, visited[-1].rect().center()))
    bars = [app.workspace.tabs[name].group_bar for name in ("side", "bottom")]
    assert visited == [app.observer, panels.scene.switch, *bars, panels.candidates, panels.console, app.player]
    tabbed = []
    for _ in range(30):
        app.key(Key.Key_Tab)
        tabbed.append(QApplication.focusWidget())
    wanted = [app.observer, panels.scene.switch, bars[0], panels.draw.draw[1], bars[1], panels.candidates, app.player]
    assert [stop for stop in dict.fromkeys(tabbed) if stop in wanted] == wanted
    app.click(app.player)
    assert not app.window.focus_ring.isVisible()


@pytest.mark.parametrize("kind", [QMenu, QDialog])
def test_a_menu_or_a_dialog_in_mid_flight_leaves_nothing_held(app, kind):
    start = app.state.view
    app.button(app.player, RIGHT, True)
    app.key(Key.Key_S, True)
    app.until(lambda: app.state.view != start)
    popup = kind(app.window)
    popup.addAction("Anything")
    popup.show()
    popup.activateWindow()
    app.until(lambda: app.player.navigator._glide.velocity == ZERO)
    popup.close()
    app.window.activateWindow()
    app.until(app.player.hasFocus)
    app.session.move_player(start, refresh=True)
    app.key(Key.Key_E)  # With the right button still held, it would fly up.
    assert app.state.executed == ("Dresser/drawer_l1:Sliding",)
    QTest.mouseRelease(app.window.windowHandle(), RIGHT, PLAIN, QPoint(1, 1))


@pytest.mark.parametrize(
    ("system", "key", "scan_code", "virtual_key", "meant"),
    [
        ("win32", Key.Key_Z, 17, 90, Key.Key_W),
        ("win32", Key.Key_W, 44, 87, Key.Key_unknown),
        ("linux", 0x426, 25, 0x6C3, Key.Key_W),
        ("darwin", Key.Key_Z, 0, 13, Key.Key_W),
        ("darwin", Key.Key_Q, 0, 0, Key.Key_A),
        ("darwin", Key.Key_Escape, 0, 53, Key.Key_Escape),
    ],
)
def test_movement_keys_go_by_place(system, key, scan_code, virtual_key, meant):
    event = QKeyEvent(QEvent.Type.KeyPress, key, Qt.KeyboardModifier.NoModifier, scan_code, virtual_key, 256)
    assert key_of(event, system) == meant


def test_a_fault_is_told_once_from_anywhere_and_the_scene_stays(app, monkeypatch):
    def fail(*_, **__):
        calls.append(None)
        raise ValueError(f"<b>number {len(calls)}")

    calls, told, banner = [], [], app.panels.banner
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    faults = ExceptHook(app.window)
    faults.met.connect(app.window.show_fault)
    faults.met.connect(lambda message, _: told.append(message))
    faults.watch()
    with monkeypatch.context() as broken:
        broken.setattr(Renderer, "draw", fail)
        app.until(lambda: app.player.update() or len(calls) > 5)
    assert len(told) == 1
    assert banner.message.text().endswith("ValueError: <b>number 1")
    assert "Traceback" in banner.full_text
    threading.Thread(target=lambda: 1 / 0).start()
    app.until(lambda: "ZeroDivisionError" in banner.message.text())
    app.session.frame_began.connect(lambda: {}["slot"])
    app.until(lambda: "KeyError" in banner.message.text())
    app.key(Key.Key_E)
    app.session.clock.stop()
    assert (len(told), app.state.broadcasts) == (3, 1)


def test_a_settings_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    blocked = tmp_path / "file" / "aimscope.ini"
    assert [text for text in folder_warnings(tmp_path / "aimscope.ini") if str(tmp_path) in text] == []
    assert folder_warnings(blocked)[0].startswith(f"{blocked} cannot be written")


def test_a_change_of_theme_is_not_taken_for_a_change_to_a_row(app):
    tree, changed = app.panels.level.tree, []
    with QSignalBlocker(tree):
        set_text_color(row := QTreeWidgetItem(tree, ["A reason"]), 0, TextColor.QUIET)
    tree.itemChanged.connect(lambda item: changed.append(item))
    app.menu("theme.light")
    assert (row.foreground(0).color(), changed) == (TextColor.QUIET.color, [])
    app.menu("theme.dark")
