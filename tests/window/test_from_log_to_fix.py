"""A designer's way from the game's log to a guarded fix, a repro and the list for Unreal."""

import json
import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QFileDialog

from aimscope.editing.opening import load_scene
from aimscope_app.window.export_repro import ExportDialog
from aimscope_app.window.save_check import SaveCheckDialog
from builders import ROOT, scene, target
from driver import Key
from flights import waver_between_the_cigarettes
from writer.solids import cube

NO_WINNER = "LogInteraction: Verbose: [InteractionTargeting] overlaps=2 candidates=1 losRejected=1 winner=None\n"
COTTAGE, TWO_MAPS = ROOT / "scenes" / "cottage", ROOT / "tests" / "cli" / "two-maps.log"


def save_check(app, *, stretch=False):
    app.key(Key.Key_K, modifier=Qt.KeyboardModifier.ControlModifier)
    dialog = app.window.findChild(SaveCheckDialog)
    QTest.keyClicks(dialog.name, "stays fixed")
    dialog.whole_range.setChecked(stretch)
    dialog.buttons.button(QDialogButtonBox.StandardButton.Save).click()
    app.settle()


def test_from_a_followed_log_to_a_repro(launch, project, write_scene, answer_save_dialog, aimscope, tmp_path):
    level, logs = project.map("Hall"), project.root / "Saved" / "Logs"
    level.mesh("Floor", project.mesh("SM_Floor", [cube(500)]), (0, 0, -500))
    level.mesh("Books", project.cube, (120, 0, 161))
    level.mesh("Key", project.mesh("SM_Key", [cube(2)]), (170, 0, 161))
    project.save()
    path = write_scene({"format": 2, "level": str(level.file), "overrides": {"Key": {"interactable": True}}})
    log = write_scene("BugItGo 200 200 88 0 0 0\n", logs / "Game.log")
    app = launch(path)
    start, spots = app.state.view, app.panels.spots
    app.menu("game.follow")
    app.until(lambda: spots.spots.topLevelItemCount() == 1)
    assert app.state.view == start
    with log.open("a") as stream:
        stream.write(f"{NO_WINNER}BugItGo 0 0 88 0 0 0\n")
    app.until(lambda: app.state.view.location == (23, 0, 161))
    assert [spots.spots.currentItem().text(column) for column in range(4)] == ["3", "agrees", "nothing", "nothing"]
    assert "hidden by Books" in app.panels.answer.sentence.text()

    glass = {"Books": {"primitives": {"StaticMeshComponent0": {"blocksVisibility": False}}}}
    editor = app.model.editor
    assert app.edit("Fix", editor.value | {"overrides": editor.value["overrides"] | glass})
    app.until(lambda: spots.spots.currentItem().text(3) == "Key")
    app.session.playback.advance(20)
    save_check(app)
    saved = json.loads(path.read_text("utf-8"))
    del saved["overrides"]["Books"]
    assert (aimscope("check", path)[0], aimscope("check", path, "--with-edits")[0]) == (1, 0)
    assert aimscope("check", write_scene(saved, "unfixed.scene.json"), "--with-edits")[0] == 1

    changes = app.show(app.panels.changes)
    app.click(changes.copy_all)
    wanted = "Books / StaticMeshComponent0: Trace Responses > Visibility: Block to Ignore"
    assert QApplication.clipboard().text() == wanted

    answer_save_dialog(repro := tmp_path / "mail" / "repro.scene.json")
    app.menu("file.export_repro")
    dialog = app.window.findChild(ExportDialog)
    dialog.note.setPlainText("Look at the key.")
    dialog.buttons.accepted.emit()
    app.window.close()
    shutil.rmtree(project.root)
    assert (aimscope("check", repro)[1].splitlines()[-1], load_scene(repro).notes[:16]) == (
        "2 passed, 0 failed",
        "Look at the key.",
    )


def test_a_dropped_log_goes_to_its_first_spot_that_differs(app, write_scene):
    places = ("-900 0 88 0 0 0", "-13 -12 88 -40 0 0", "-800 0 88 0 0 0")
    app.drop(write_scene("".join(f"{NO_WINNER}BugItGo {place}\n" for place in places), "QA.log"), app.player)
    app.until(lambda: app.panels.spots.numbers.topLevelItemCount())
    first = app.panels.spots.numbers.topLevelItem(0)
    assert (app.state.view.location, [first.text(i) for i in range(3)]) == (
        (10, -12, 161),
        ["winner ≠", "None", "Dresser"],
    )
    app.drop(write_scene(b"\x89PNG\0\0\0\r", "picture.log"), app.player)
    app.until(lambda: "not text" in app.panels.banner.message.text())


def click_spot(app, row):
    tree = app.panels.spots.spots
    app.click(tree.viewport(), tree.visualItemRect(tree.topLevelItem(row)).center())


@pytest.mark.parametrize("is_in_the_project", [True, False])
def test_a_spot_in_another_map_is_not_flown_to_until_that_map_is_opened(
    launch, tmp_path, monkeypatch, is_in_the_project
):
    root, asked = shutil.copytree(COTTAGE, tmp_path / "Cottage"), []
    cellar = root / "Content/Maps/Cellar.umap" if is_in_the_project else tmp_path / "Cellar.umap"
    shutil.copy(root / "Content/Maps/Crates.umap", cellar)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: asked.append(True) or (str(cellar), ""))
    app = launch(root / "Content/Maps/Cottage.umap")
    app.drop(TWO_MAPS, app.player)
    spots = app.panels.spots
    app.until(spots.spots.currentItem)
    assert (app.focus, spots.note.text()) == ("Dresser/drawer_top", "The tester's note: door does not open from here")
    view = app.state.view
    click_spot(app, 1)
    assert [spots.spots.currentItem().text(column) for column in range(4)] == ["6", "in Cellar", "", ""]
    assert (app.state.view, spots.numbers.topLevelItemCount(), spots.note.isVisible()) == (view, 0, False)
    assert "belongs to the map Cellar" in spots.doubts.text()

    assert spots.open_map.text().startswith("Open Cellar")
    app.click(spots.open_map)
    app.until(lambda: app.state.view.location[2] == 375)
    assert (app.session.world.scene.level.path, bool(asked)) == (cellar, not is_in_the_project)
    assert [spots.spots.topLevelItem(row).text(1) for row in range(2)] == ["in Cottage", "no line"]


def test_a_followed_game_that_travels_leaves_the_player_here(launch, tmp_path):
    root = shutil.copytree(COTTAGE, tmp_path / "Cottage")
    app = launch(root / "Content/Maps/Cottage.umap")
    view, spots = app.state.view, app.panels.spots
    app.menu("game.follow")
    app.until(lambda: spots.spots.topLevelItemCount() == 2)
    with (root / "Saved/Logs/Cottage.log").open("a") as stream:
        stream.write("LogLoad: LoadMap: /Game/Maps/Yard\nBugItGo 0 0 88 0 0 0\n")
    app.until(spots.spots.currentItem)
    assert (spots.spots.currentItem().text(1), spots.open_map.text(), app.state.view) == ("in Yard", "Open Yard", view)


@pytest.mark.parametrize("text", ["", NO_WINNER, "BugItGo 1 2\n", "LogLoad: LoadMap: Yard\nBugItGo 0 0 88 0 0 0\n"])
def test_the_window_says_as_the_command_does_why_nothing_was_compared(launch, write_scene, aimscope, text):
    app = launch(COTTAGE / "Content/Maps/Cottage.umap")
    app.drop(log := write_scene(text, "QA.log"), app.player)
    app.until(app.panels.spots.doubts.isVisible)
    assert aimscope("log", COTTAGE, log)[2].partition("error: ")[2].strip() in app.panels.spots.doubts.text()
    assert ", so " in app.panels.spots.doubts.text()


def test_a_calmed_flight_is_kept_as_a_check_that_needs_the_calm(launch, aimscope, write_scene):
    value = json.loads((ROOT / "scenes" / "cigarette.scene.json").read_text("utf-8")) | {"checks": []}
    app = launch(path := write_scene(value))
    waver_between_the_cigarettes(app.session.apply, app.session.playback.advance)
    app.key(Key.Key_P)
    bar = app.panels.timeline.flickers
    app.until(bar.find_button.isEnabled)
    app.click(bar.find_button)
    app.until(lambda: bar.count.text().endswith(" as flown, 0 what if"))
    save_check(app, stretch=True)
    assert aimscope("check", path)[::2] == (0, "")
    assert aimscope("check", path, "--set", "FocusSwitchHysteresis=0.1")[::2] == (1, "")


def test_missing_files_are_all_named_and_can_be_located(app, write_scene, aimscope, monkeypatch, tmp_path):
    for name in ("a.obj", "b.obj"):
        write_scene("v 0 0 0\nv 9 0 0\nv 0 9 0\nf 1 2 3\n", f"moved/meshes/{name}")
    write_scene({"id": "Zone", "triggers": [{"id": "a"}]}, "moved/content/zone.json")
    actors = (target(name, [100, 0, 0], {"mesh": f"meshes/{name}.obj"}) for name in "ab")
    path = write_scene(scene(*actors, definitions=["content"]))
    app.open(path)
    for text in (aimscope("resolve", path)[2], app.panels.banner.message.text()):
        assert [name for name in ("meshes/a.obj", "meshes/b.obj", "content") if f'"{name}"' not in text] == []
    assert app.focus == "Dresser/drawer_l1"
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "moved"))
    app.click(app.panels.banner.offer)
    app.until(app.window.isWindowModified)
    app.menu("file.save")
    assert [actor.id for actor in load_scene(path).actors] == ["a", "b"]
