"""The views keep their room whatever is open, and empty panels take none."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QRect, QSettings, QSize, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow

from aimscope.scene.actors import Name
from aimscope_app.window.room import Layout, Needs, share_out
from driver import LEFT, Key


@pytest.mark.skipif(sys.platform != "linux", reason="it starts an X server and a window manager")
@pytest.mark.parametrize(("width", "height"), [(1600, 900), (1366, 768)])
def test_every_combination_of_panels_leaves_the_views_their_size_under_a_window_manager(width, height, tmp_path):
    assert shutil.which("openbox"), "`python dev.py test` installs it on Debian and Ubuntu."
    reading, writing = os.pipe()
    command = ["Xvfb", "-displayfd", str(writing), "-screen", "0", f"{width}x{height}x24", "-nolisten", "tcp"]
    started = [subprocess.Popen([*command, "-noreset"], pass_fds=[writing], stderr=subprocess.DEVNULL)]
    try:
        os.close(writing)
        with os.fdopen(reading) as pipe:
            environment = os.environ | {"DISPLAY": f":{pipe.readline().strip()}"}
        of_openbox = environment | {"XDG_CACHE_HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
        started.append(subprocess.Popen(["openbox", "--sm-disable"], env=of_openbox, stderr=subprocess.DEVNULL))
        program = [sys.executable, Path(__file__).with_name("every_layout.py"), tmp_path / "settings.ini"]
        measures = json.loads(subprocess.run(program, env=environment, stdout=subprocess.PIPE, check=True).stdout)
    finally:
        for process in reversed(started):
            process.terminate()
            process.wait()

    assert len(measures) > 500
    [(window_width, window_height)] = {tuple(measure["window"]) for measure in measures}
    assert (window_width, height - 40 < window_height < height) == (width, True)
    for measure in measures:
        views_width, views_height = measure["views"]
        assert views_height >= 300, measure
        assert width < 1600 or views_width * views_height >= window_width * window_height / 2, measure
        assert measure["lowest"] >= 110, measure
        assert measure["answer"][0] >= 380 and measure["answer"][1] >= 80, measure


@given(
    window=st.sampled_from([QSize(1600, 900), QSize(1600, 830), QSize(1366, 768), QSize(1366, 690), QSize(2560, 1400)]),
    layout=st.builds(Layout, st.booleans(), st.booleans(), st.booleans(), *[st.integers(-100, 3000)] * 3),
    needs=st.builds(Needs, st.integers(0, 74), st.just(28), st.integers(0, 2000), st.booleans()),
)
def test_no_dragged_size_takes_the_views_room_or_makes_two_parts_overlap(window, layout, needs):
    area = QSize(window.width(), window.height() - 88)
    places = share_out(window, area, layout, needs)
    assert places.views.height() >= 300
    if window.width() >= 1600:
        assert 2 * places.views.width() * places.views.height() >= window.width() * window.height()
    shown = [place for place in places if not place.isEmpty()]
    assert all(QRect(QPoint(), area).contains(place) for place in shown)
    assert sum(place.width() * place.height() for place in shown) == area.width() * area.height()
    assert not any(first.intersects(second) for first in shown for second in shown if first is not second)


def captions(bar):
    return [bar.tabText(index) for index in range(bar.count()) if bar.isVisible() and bar.isTabVisible(index)]


def click_tab(app, bar, title):
    [index] = [index for index in range(bar.count()) if bar.tabText(index).startswith(title)]
    app.click(bar, bar.tabRect(index).center())


def test_an_empty_panel_has_no_tab_until_it_has_something_to_show(app):
    drawer, side, edit = (app.workspace.tabs[name] for name in ("bottom", "side", "edit"))
    app.menu("file.new")
    app.menu("dock.edit")
    app.until(lambda: "Checks" not in " ".join(captions(drawer.group_bar)))
    assert captions(drawer.page_bar) == ["Audit", "BugIt spots"]
    assert (captions(side.group_bar), captions(edit.group_bar)) == (["Outliner", "Draw", "Rules"], ["Inspector"])
    app.open("cottage").session.display.select(Name("Chest"))
    app.menu("edit.delete")
    app.until(lambda: captions(edit.group_bar) == ["Inspector", "Changes (1)"])
    app.menu("panel.Problems")
    assert app.panels.problems.isVisible()


def test_the_drawer_starts_folded_opens_on_a_click_and_stays_as_it_was_left(launch):
    app = launch()
    drawer, height = app.workspace.drawer, app.player.height()
    assert app.panels.draw.isVisible() and not drawer.stack.isVisible()
    click_tab(app, drawer.group_bar, "Targeting")
    app.until(lambda: app.panels.candidates.height() > 150 and app.player.height() < height)
    click_tab(app, drawer.page_bar, "Presses")
    app.drag(app.workspace.frame.side_divider, LEFT, -40, 0)
    width = app.panels.draw.width()
    assert width > Layout().side_width + 30
    app.window.close()
    app = launch()
    assert (app.panels.events.isVisible(), app.panels.draw.width()) == (True, width)
    click_tab(app, app.workspace.drawer.group_bar, "Targeting")
    app.menu("view.reset_layout")
    app.until(lambda: app.player.height() == height)


@pytest.mark.parametrize("shown", [("side", "edit", "bottom"), ("scene", "timeline")])
def test_a_layout_that_was_stored_as_docks_opens_with_the_same_panels(launch, tmp_path, shown, qtbot):
    old = QMainWindow()
    qtbot.addWidget(old)
    for name in ("scene", "side", "bottom", "edit", "timeline"):
        dock = QDockWidget(objectName=name)
        old.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, dock)
        dock.setVisible(name in shown)
    settings = QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)
    stored = {"docks": old.saveState(), "tab/side": "Rules", "tab/bottom": "Game log", "tab/edit": "Changes"}
    for key, value in (stored | {"folded": False}).items():
        settings.setValue(f"window/{key}", value)
    settings.sync()
    panels = launch().panels
    by_dock = {"side": panels.rules, "bottom": panels.spots, "edit": panels.changes}
    by_dock |= {"scene": panels.scene, "timeline": panels.timeline}
    assert {name for name, panel in by_dock.items() if panel.isVisible()} == set(shown)


def test_the_layers_of_a_finding_go_off_with_it_but_not_those_that_the_user_set(launch):
    app = launch("faults")
    display = app.session.display
    app.menu("analyse.audit")
    app.until(lambda: app.model.audit.result)
    findings = {str(finding.code): finding for finding in app.model.audit.result.findings}
    own = display.layers
    app.model.audit.go_to(findings["through-wall"])
    assert (display.layers.short_circuit, display.selection.actor) == (True, findings["through-wall"].actor)
    app.model.audit.go_to(findings["loose-bounds"])
    assert (display.layers.short_circuit, display.layers.bounds) == (False, True)
    app.player.setFocus()
    app.key(Key.Key_Escape)
    assert (display.layers, display.finding_marks) == (own, None)
    app.menu("layer.bounds")
    app.model.audit.go_to(findings["loose-bounds"])
    app.model.audit.go_to(findings["through-wall"])
    app.window.close()
    again = launch().session.display.layers
    assert (again.bounds, again.short_circuit) == (True, False)
