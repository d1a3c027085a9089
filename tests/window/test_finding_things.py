"""The search box, the Outliner's order and folders, and the scenes that were saved over a map."""

import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from aimscope.scene.actors import Name
from builders import scene, target
from driver import Key
from writer.cottage import cottage
from writer.package import Name as NameValue

CONTROL = Qt.KeyboardModifier.ControlModifier


def search(app, text):
    app.key(Key.Key_P, modifier=CONTROL)
    box = app.window.menus.search
    assert QApplication.focusWidget() is box.field
    QTest.keyClicks(box.field, text)
    return [(hit.kind, hit.text) for hit in box.hits]


def test_the_search_box_finds_an_actor_behind_a_wall_a_command_and_a_finding(launch, write_scene):
    wall = {"id": "Wall", "location": [1970, 0, 0], "primitives": [{"id": "a", "collision": [{"box": [5, 99, 99]}]}]}
    near = target("<b>Old vase", [150, 0, 0]), target("Vase", [2000, 0, 0])
    app = launch(write_scene(scene(wall, *near, target("Comet", [0, 0, 9000]))))
    app.observer.rig.move_to(app.state.view._replace(rotation=(0, 0, 0)))
    assert search(app, "VASE") == [("Actor", "Vase"), ("Actor", "<b>Old vase")]
    app.key(Key.Key_Return)
    camera = app.observer.camera()
    seen = app.observer.frame().primitive_at(camera.width / 2, camera.height / 2)
    assert (app.session.display.selection, app.session.world.primitive_ref(seen).actor) == (Name("Vase"), "Vase")
    assert not app.window.menus.search.isVisible() and QApplication.focusWidget() in (app.player, app.observer)

    assert search(app, "no such thing") == []
    app.key(Key.Key_Return)
    app.key(Key.Key_Escape)
    assert (app.window.menus.search.isVisible(), app.session.display.selection) == (False, Name("Vase"))

    assert search(app, "analyse audit") == [("Command", "Analyse > Audit the scene")]
    app.key(Key.Key_Return)
    app.until(lambda: app.model.audit.result)
    assert search(app, "comet") == [("Actor", "Comet"), ("Finding", "unreachable: Comet/body")]
    app.key(Key.Key_Down)
    app.key(Key.Key_Return)
    assert app.panels.views.observer_rig.follows
    assert (app.session.display.selection.actor, app.panels.audit.tree.currentItem().text(1)) == ("Comet", "Comet/body")


@pytest.fixture
def project(tmp_path):
    return cottage(tmp_path / "Cottage")


def listed(app):
    model = app.panels.outliner.model
    return ["  " * text.depth + text.name for text in map(model.text_at, range(model.rowCount()))]


def test_the_outliner_sorts_actors_into_unreals_folders_and_follows_edits(launch, project):
    level = project.map("Rooms")
    for label, folder in (("Wall10", "House"), ("Pot", "House/Kitchen"), ("wall2", "House"), ("Bush", None)):
        actor = level.mesh(label, "/Game/Meshes/SM_Crate.SM_Crate")
        actor.properties |= {"FolderPath": NameValue(folder)} if folder else {}
    project.save()
    app = launch(level.file)
    tree = app.panels.outliner.tree
    assert listed(app) == ["House", "Bush"]
    app.click(tree.viewport(), QPoint(40, 8))
    assert listed(app) == ["House", "  Kitchen", "  wall2", "  Wall10", "Bush"]
    app.session.display.select(Name("Pot"))
    assert (listed(app)[1:3], tree.currentIndex().data()) == (["  Kitchen", "    Pot"], "Pot")
    app.menu("edit.delete")
    app.menu("add.box")
    assert listed(app) == ["House", "  wall2", "  Wall10", "Box", "Bush"]
    app.panels.outliner.search.setText("house 10")
    assert listed(app) == ["House", "  Wall10"]


def test_a_map_offers_the_scenes_that_were_saved_over_it(launch, project, tmp_path):
    project.save()
    elsewhere = tmp_path / "elsewhere.scene.json"
    levels = {
        elsewhere: "Cottage/Content/Maps/Yard.umap",
        project.root / "yard & co.scene.json": "Content/Maps/Yard.umap",
        project.root / "other.scene.json": "Content/Maps/Crates.umap",
    }
    for path, level in levels.items():
        path.write_text(json.dumps({"format": 3, "level": level}))
    (project.root / "broken.scene.json").write_text('{"level": ')
    app = launch(elsewhere)
    links = app.panels.scene.scenes
    assert not links.isVisible()
    app.open(project.root / "Content/Maps/Yard.umap")
    app.until(links.isVisible)
    assert [file.name for file in app.model.saved_scenes.files] == ["elsewhere.scene.json", "yard & co.scene.json"]
    assert "yard &amp; co" in links.text()
    links.linkActivated.emit("1")
    app.settle()
    assert (app.session.loaded.path.name, links.isVisible()) == ("yard & co.scene.json", False)

    app.menu("dock.edit")  # Its panels take the place of the notes.
    app.open(project.root / "Content/Maps/Crates.umap")
    app.until(app.panels.banner.offer.isVisible)
    app.click(app.panels.banner.offer)
    app.until(lambda: app.session.loaded.path.name == "other.scene.json")


def test_an_actor_with_no_shape_is_framed_by_its_pivot(launch, write_scene):
    app = launch(write_scene(scene({"id": "Light", "location": [3000, 900, 200]})))
    search(app, "light")
    app.key(Key.Key_Return)
    assert (app.pixel_of(app.observer, (3000, 900, 200)) - app.observer.rect().center()).manhattanLength() < 4
