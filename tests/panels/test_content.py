import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from aimscope.api import open_scene
from builders import capability, scene, target
from driver import Key

BODY = [{"id": "body", "asset": "/Game/SM_Thing"}]
CONTENT = {
    "chest": {
        "id": "Chest",
        "meshes": BODY,
        "capabilities": [capability("LootContainer")],
        "storage": {"seedEntries": [{"objectId": "Nut"}]},
    },
    "nut": {"id": "Nut", "meshes": BODY, "item": {}},
    "gate": {"id": "Gate", "meshes": BODY, "capabilities": [capability("Hinged", OpenAngel=80)]},
}


@pytest.fixture
def folder(write_scene):
    for name, content in CONTENT.items():
        path = write_scene(content, f"content/{name}.json")
    return path.parent


@pytest.fixture
def answer(monkeypatch):
    return lambda button: monkeypatch.setattr(QMessageBox, "question", lambda *_: button)


def listed(app):
    app.until(lambda: not app.model.content.is_busy)
    return [listing.id for listing in app.panels.definitions.model.listings]


def test_a_dropped_folder_fills_the_browser_which_filters_and_searches(app, folder):
    app.drop(folder, app.player)
    browser = app.panels.definitions
    assert (listed(app), browser.isVisible(), app.focus) == (["Chest", "Gate", "Nut"], True, "Dresser/drawer_l1")
    QTest.keyClicks(browser.search, "cap.")
    assert listed(app) == ["Chest", "Gate"]
    browser.filter.setCurrentText("storage")
    assert listed(app) == ["Chest"]
    browser.list.setCurrentIndex(browser.model.index(0, 0))
    titles = [browser.details.topLevelItem(i).text(0) for i in range(browser.details.topLevelItemCount())]
    assert titles == ["Meshes", "Capabilities", "Start order", "Sections", "Tags", "File"]


def test_a_definition_dragged_into_the_view_is_placed_and_saved_with_what_it_needs(launch, write_scene, folder, answer):
    path = write_scene(scene(target("Wall", [150, 0, 0], {"box": [10, 90, 90]})), "levels/one.scene.json")
    app = launch(path)
    app.drop(folder, app.player)
    model = app.panels.definitions.model
    for _ in range(2):
        app.drop(model.mimeData([model.index(listed(app).index("Chest"), 0)]), app.player)
    assert (app.focus, app.window.isWindowModified()) == ("Chest_2/body", True)
    app.key(Key.Key_Z, modifier=Qt.KeyboardModifier.ControlModifier)
    app.until(lambda: app.focus == "Chest/body")
    chest = app.session.world.actor("Chest")
    assert chest.local.location == pytest.approx((140 - chest.primitives[0].geometry.bounds.extent[0], 0, 0), abs=0.5)

    answer(QMessageBox.StandardButton.Cancel)
    app.open("backpack")
    assert (app.window.close(), app.focus, "Chest" in path.read_text()) == (False, "Chest/body", False)
    answer(QMessageBox.StandardButton.Save)
    assert app.window.close()
    assert json.loads(path.read_text())["definitions"] == ["../content/chest.json", "../content/nut.json"]
    assert open_scene(path).play([{"send": "Chest"}, {"take": "Nut"}, {"expect": {"inventory": {"Nut": 1}}}]) == []


def test_a_lone_definition_is_shown_by_itself_despite_its_findings_and_never_written(
    app, folder, monkeypatch, tmp_path
):
    before = (folder / "gate.json").read_bytes()
    app.drop(folder / "gate.json", app.observer)
    assert (app.focus, app.session.simulation.prompt.text, listed(app)) == ("Gate/body", "[E] Open", ["Gate"])
    assert app.panels.definitions.details.shown_id == "Gate"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "gate.scene.json"), ""))
    app.menu("file.save")
    assert open_scene(tmp_path / "gate.scene.json").resolve()["focus"] == "Gate/body"
    assert (folder / "gate.json").read_bytes() == before


def test_a_problem_leads_to_its_place(app, folder):
    app.drop(folder, app.player)
    listed(app)
    problems = app.show(app.panels.problems)
    app.click(problems.tree.viewport(), problems.tree.visualItemRect(problems.tree.topLevelItem(0)).center())
    assert problems.tree.currentItem().text(0) == "error: unknown-property"
    assert '"OpenAngel"' in problems.source.textCursor().block().text()
    assert app.panels.definitions.details.shown_id == "Gate"


def test_loading_many_shows_progress_and_can_be_cancelled(app, folder, tmp_path):
    app.drop(folder, app.player)
    before, browser = listed(app), app.panels.definitions
    (tmp_path / "many").mkdir()
    for number in range(10_000):
        (tmp_path / "many" / f"{number}.json").write_text(json.dumps(CONTENT["nut"] | {"id": f"Nut{number}"}))
    app.drop(tmp_path / "many", app.player)
    app.until(lambda: browser.progress.isVisible() and 0 < browser.progress.value() < browser.progress.maximum())
    app.click(browser.cancel)
    assert (listed(app), browser.progress.isVisible()) == (before, False)
    app.drop(tmp_path / "many", app.player)
    assert len(listed(app)) == 10_000
    QTest.keyClicks(browser.search, "nut999")
    assert len(listed(app)) == 11
