import json
import shutil

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QMessageBox

from aimscope.checks.saved_views import read_saved_view
from aimscope_app.panels.checks_panel import PicturesDialog
from aimscope_app.window.save_check import SaveCheckDialog
from builders import ROOT, scene, target
from driver import RIGHT, Key


def fly_to_another_drawer_and_open_it(app):
    app.until(lambda: app.state.tick > 12)
    app.drag(app.player, RIGHT, 120, -4)
    app.until(lambda: app.focus == "Dresser/drawer_r1")
    app.session.playback.advance(5)
    app.key(Key.Key_E)
    app.session.playback.advance(100)


def save_check(app, *, stretch=False, picture=False):
    app.key(Key.Key_K, modifier=Qt.KeyboardModifier.ControlModifier)
    dialog = app.window.findChild(SaveCheckDialog)
    QTest.keyClicks(dialog.name, "my check")
    dialog.whole_range.setChecked(stretch)
    dialog.with_picture.setChecked(picture)
    dialog.buttons.button(QDialogButtonBox.StandardButton.Save).click()
    app.settle()
    return dialog


def test_a_flight_saved_as_a_check_passes_and_fails_with_the_old_bug(app, answer_save_dialog, headless, tmp_path):
    bundled = (ROOT / "scenes" / "dresser.scene.json").read_bytes()
    fly_to_another_drawer_and_open_it(app)
    answer_save_dialog(tmp_path / "mine")
    save_check(app, stretch=True, picture=True)
    copy = tmp_path / "mine.scene.json"
    assert (ROOT / "scenes" / "dresser.scene.json").read_bytes() == bundled
    assert app.window.windowTitle().startswith("mine.scene.json")
    assert app.session.playback.is_live
    assert len(json.loads(copy.read_text())["checks"][-1]["steps"]) < 14

    status, out, _ = headless("check", copy)
    assert (status, out.splitlines()[-2:]) == (0, [f"ok    {copy}: my check", "5 passed, 0 failed"])
    status, out, _ = headless("check", copy, "--set", "server=re-resolve")
    assert status == 1
    assert f"FAIL  {copy}: my check" in out
    assert 'found ["Dresser/drawer_r2:Sliding"]' in out


@pytest.mark.parametrize("answer", [QMessageBox.StandardButton.Cancel, QMessageBox.StandardButton.Save])
def test_it_asks_before_comments_are_lost(launch, write_scene, monkeypatch, answer):
    path = write_scene(json.dumps(scene(target("Box", [100, 0, 0]), checks=[])).replace("[]", "[/* none yet */]"))
    monkeypatch.setattr(QMessageBox, "question", lambda *_: answer)
    save_check(launch(path))
    saved = answer == QMessageBox.StandardButton.Save
    assert ("my check" in path.read_text(), "none yet" in path.read_text()) == (saved, not saved)


def test_a_read_only_scene_asks_for_a_copy(launch, write_scene, answer_save_dialog, tmp_path):
    path = write_scene(scene(target("Box", [100, 0, 0])))
    path.chmod(0o444)
    answer_save_dialog(tmp_path / "copy.scene.json")
    save_check(launch(path))
    assert ["my check" in file.read_text() for file in (path, tmp_path / "copy.scene.json")] == [False, True]


def test_scrubbing_shows_that_moment_in_the_views_the_table_and_the_log(app):
    app.click(app.panels.draw.debug)
    fly_to_another_drawer_and_open_it(app)
    app.key(Key.Key_P)
    timeline, end, opened = app.panels.timeline, app.state.tick, app.pixels(app.player)
    lines = app.show(app.panels.log).blockCount()

    app.show(timeline)
    app.click(timeline.lanes, QPoint(round(timeline.ruler.x_of(9.2, timeline.lanes.width())), 25))
    assert app.state.tick in (9, 10)
    assert (app.focus, app.state.executed) == ("Dresser/drawer_l1", ())
    assert app.show(app.panels.log).toPlainText().endswith("(3 times)")
    assert app.show(app.panels.candidates).topLevelItem(0).text(1) == "Dresser/drawer_l1"
    app.drag(app.player, RIGHT, 50, 0)
    assert "look back" in app.window.status.currentMessage()

    app.key(Key.Key_BracketRight)
    assert app.focus == "Dresser/drawer_r1"
    app.key(Key.Key_Comma)
    assert app.focus == "Dresser/drawer_l1"
    app.session.playback.seek(end)
    assert np.array_equal(app.pixels(app.player), opened)
    assert app.show(app.panels.log).blockCount() == lines
    app.key(Key.Key_Period)
    assert app.state.tick == end + 1


def test_resuming_replays_and_taking_over_drops_what_came_after(app):
    fly_to_another_drawer_and_open_it(app)
    playback = app.session.playback
    playback.seek(5)
    app.key(Key.Key_P)
    app.until(lambda: playback.is_live)
    assert app.state.broadcasts == 1
    playback.seek(5)
    app.menu("timeline.take_over")
    playback.advance(200)
    assert (app.state.broadcasts, app.focus, list(playback.recording.lane.marks)) == (0, "Dresser/drawer_l1", [])


def test_a_change_while_paused_reruns_the_flight_in_a_second_lane(app):
    fly_to_another_drawer_and_open_it(app)
    app.key(Key.Key_P)
    playback, lanes = app.session.playback, app.panels.timeline.lanes
    one_lane = lanes.height()
    app.click(app.panels.scene.switch)
    app.until(lambda: not playback.is_rerunning and "red bars" in app.panels.timeline.note.text())
    assert (app.state.executed, lanes.height()) == (("Dresser/drawer_r2:Sliding",), 2 * one_lane)
    app.click(lanes, QPoint(20, one_lane - 8))
    assert (app.state.executed, app.panels.scene.switch.isChecked()) == (("Dresser/drawer_r1:Sliding",), False)
    app.click(lanes, QPoint(20, 2 * one_lane - 8))
    app.key(Key.Key_L)
    assert (app.state.executed, app.state.settings.rule("server")) == (("Dresser/drawer_r1:Sliding",), "re-resolve")


def test_the_checks_panel_runs_them_and_plays_one_to_its_failing_step(launch, write_scene):
    steps = [
        {"view": {"rotation": [0, 90, 0]}},
        {"wait": 0.2},
        {"expect": {"focus": "Box"}},
        {"view": {"rotation": [0, 0, 0]}},
    ]
    checks = [{"name": "good", "steps": [{"view": {}}, {"expect": {"focus": "Box"}}]}, {"name": "bad", "steps": steps}]
    app = launch(write_scene(scene(target("Box", [100, 0, 0]), checks=checks)))
    app.key(Key.Key_E)
    panel = app.show(app.panels.checks)
    app.click(panel.run_all)
    app.until(lambda: panel.summary.text() == "1 passed, 1 failed")
    assert (app.focus, app.state.broadcasts) == ("Box/body", 1)

    panel.tree.setCurrentItem(panel.tree.topLevelItem(1))
    app.click(panel.play)
    app.until(lambda: not app.model.checks.is_busy)
    assert (app.state.view.rotation, app.state.tick, app.focus) == ((0, 90, 0), 12, None)
    assert panel.tree.currentItem().text(1) == 'focus: expected "Box", found nothing'
    app.key(Key.Key_L)
    assert (app.focus, app.state.broadcasts) == ("Box/body", 1)


def test_a_changed_picture_can_be_seen_and_approved(launch, tmp_path):
    app = launch(shutil.copy(ROOT / "scenes" / "backpack.scene.json", tmp_path))
    panel = app.show(app.panels.checks)
    app.click(panel.run_all)
    app.until(lambda: panel.summary.text() == "0 passed, 2 failed")
    panel.tree.setCurrentItem(panel.tree.topLevelItem(0))
    app.click(panel.pictures)
    app.until(lambda: panel.findChild(PicturesDialog))
    panel.findChild(PicturesDialog).approve.click()
    app.settle()
    assert panel.summary.text() == "1 passed, 1 failed"
    assert len(list((tmp_path / "backpack.pictures").iterdir())) == 2


@pytest.mark.parametrize("camera", ["Observer", "Player"])
def test_a_rendering_equals_the_windows_picture(app, headless, tmp_path, camera):
    app.menu(f"view.{camera.lower()}")
    view = app.panels.views.leading
    app.until(lambda: view.width() > 1000)
    window = app.pixels(view)
    size = f"{window.shape[1]}x{window.shape[0]}"
    headless("render", "dresser", "-o", tmp_path / "a.png", "--size", size, "--camera", camera)
    assert np.array_equal(np.asarray(Image.open(tmp_path / "a.png")), window)


def test_dropping_a_screenshot_returns_to_its_view(launch, answer_save_dialog, tmp_path):
    app = launch("cigarette")
    app.click(app.panels.scene.switch)
    app.click(app.panels.draw.layers["band"])
    app.drag(app.player, RIGHT, -6, 3)
    app.drag(app.observer, RIGHT, 20, 0)

    def seen():
        return app.state.view, app.state.settings, app.focus, app.session.display.layers, app.observer.camera().pose

    before = seen()
    answer_save_dialog(tmp_path / "shot.png")
    app.key(Key.Key_F9)
    app.menu("file.copy_screenshot")
    assert QApplication.clipboard().image().width() == Image.open(tmp_path / "shot.png").width > app.player.width()
    QApplication.clipboard().clear()
    assert read_saved_view(tmp_path / "shot.png").scene_name == "The cigarette"
    app.open("dresser").session.display.set_layers(band=False)
    app.drop(tmp_path / "shot.png", app.player)
    assert seen() == before
    assert app.focus == "LeftCigarette/body"


def test_a_picture_without_a_view_changes_nothing(app, tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "plain.png")
    app.drop(tmp_path / "plain.png", app.player)
    assert "carries no view" in app.panels.banner.message.text()
    assert app.focus == "Dresser/drawer_l1"
