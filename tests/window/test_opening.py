import pytest
from PySide6.QtWidgets import QFileDialog

from builders import BROKEN_SCENES, ROOT, scene, target
from driver import Key

REAL = ROOT.parent / "shared" / "cases" / "real"


def test_a_file_dropped_anywhere_opens(app, write_scene):
    search = app.show(app.panels.outliner).search
    for index, widget in enumerate([app.player, app.observer, app.panels.candidates, search, app.window.menuBar()]):
        app.drop(write_scene(scene(target(f"Box{index}", [100, 0, 0])), f"ящик {index}.scene.json"), widget)
        assert (app.focus, search.text()) == (f"Box{index}/body", "")


@pytest.mark.parametrize("fault", BROKEN_SCENES)
def test_a_broken_file_names_the_place_and_leaves_the_scene_alone(app, write_scene, fault):
    text, phrases = BROKEN_SCENES[fault]
    app.key(Key.Key_E)
    simulation = app.session.simulation
    app.drop(write_scene(text), app.player)
    assert app.panels.banner.isVisible()
    assert [phrase for phrase in phrases if phrase not in app.panels.banner.message.text()] == []
    assert (app.session.simulation, app.state.broadcasts) == (simulation, 1)


def test_a_faulty_check_is_shown_and_the_scene_opens(launch, write_scene):
    app = launch(write_scene(scene(target("Box", [100, 0, 0]), checks=[{"steps": [{"jump": 1}]}])))
    assert app.focus == "Box/body"
    assert "checks[0].steps[0].jump" in app.panels.banner.message.text()


def test_a_scene_that_does_not_aim_its_player_opens_on_its_old_bug(launch, write_scene):
    steps = [{"rules": {"server": "re-resolve"}}, {"view": {"lookAt": [0, 100, 161]}}, {"expect": {"focus": "Box"}}]
    app = launch(write_scene(scene(target("Box", [0, 100, 161]), player={}, checks=[{"steps": steps}])))
    assert (app.focus, app.panels.scene.switch.isVisible()) == ("Box/body", True)


@pytest.mark.skipif(not REAL.is_dir(), reason="the game's own files are kept outside this repository")
def test_the_games_own_files_show_their_bugs(app):
    app.drop(REAL / "dresser.scene.json", app.observer)
    app.click(app.panels.scene.switch)
    app.key(Key.Key_E)
    assert (app.focus, app.state.executed) == ("Dresser/drawer_l_top", ("Dresser/drawer_l_mid:Sliding",))
    app.drop(REAL / "backpack.scene.json", app.player)
    assert app.focus == "WaterBottle/body"
    app.click(app.panels.scene.switch)
    assert app.focus == "Backpack/body"


def test_the_menus_open_scenes(app, write_scene, monkeypatch):
    path = write_scene(scene(target("Box", [100, 0, 0])))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    app.menu("file.open")
    app.until(lambda: app.focus == "Box/body")
    app.menu("scene.backpack")
    app.until(lambda: app.focus == "WaterBottle/body")
    app.window.menus.recent.aboutToShow.emit()
    [recent] = app.window.menus.recent.actions()
    recent.trigger()
    app.until(lambda: app.focus == "Box/body")


def test_layout_and_checkboxes_are_remembered(launch):
    first = launch()
    for box in (first.panels.draw.draw[2], first.panels.draw.layers["bounds"], first.panels.draw.debug):
        first.click(box)
    first.menu("view.observer")
    first.menu("dock.notes")
    first.window.close()
    second = launch()
    assert (second.session.display.layers, second.panels.log.logging) == (first.session.display.layers, True)
    assert (second.session.display.layers.draw, second.session.display.layers.bounds) == (1, True)
    assert [widget.isVisible() for widget in (second.player, second.panels.scene, second.panels.log)] == [
        False,
        False,
        True,
    ]
