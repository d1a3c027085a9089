"""An Unreal project in the window."""

import json
import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from aimscope.scene.actors import Name
from aimscope.unreal.project.external_actors import ExternalActors
from driver import Key
from writer.cottage import cottage
from writer.project import move
from writer.solids import cube

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def project(tmp_path):
    written = cottage(tmp_path / "Cottage")
    written.save()
    return written


def placed(project, label):
    objects = (
        export for package in project.packages.values() if "Cottage/" in package.path for export in package.objects
    )
    return next(export for export in objects if export.properties.get("ActorLabel") == label)


def tick(app, item):
    tree = app.show(app.panels.level).tree
    tree.scrollToItem(item)
    row = tree.visualItemRect(item)
    app.click(tree.viewport(), QPoint(row.left() + 10, row.center().y()))


def pivot(app, actor):
    return tuple(round(coordinate, 3) for coordinate in app.session.world.pivot(actor))


def test_drop_pick_tick_move_save_follow_and_reopen(launch, project, monkeypatch):
    app, path = launch(), project.root / "Cottage.scene.json"
    app.drop(project.descriptor, app.player)
    picker = app.window.documents.project.page.maps
    assert [picker.tree.topLevelItem(i).text(0) for i in range(3)] == ["Cottage (default)", "Crates", "Yard"]
    QTest.keyClicks(picker.search, "cott")
    QTest.keyClick(picker.search, Key.Key_Return)
    app.until(lambda: app.session.world.scene.level and app.model.watcher.project.is_watching.is_set())
    with app.qtbot.waitActive(app.window):
        app.window.activateWindow()

    tick(app, app.panels.level.classes["BP_Lantern_C"])
    app.until(lambda: app.state.decision.trace.candidate("Lantern"))

    app.session.display.select(Name("Chest"))
    inspector = app.show(app.panels.inspector)
    app.until(lambda: inspector.controls)
    (field := inspector.controls["Actor", "Location"].axes[0]).selectAll()
    QTest.keyClicks(field, "X=300 Y=-120 Z=0")
    QTest.keyClick(field, Key.Key_Return)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *arguments: (arguments[2], ""))
    app.key(Key.Key_S, modifier=CONTROL)
    assert json.loads(path.read_text()) == {
        "format": 3,
        "level": "Content/Maps/Cottage.umap",
        "detect": True,
        "classes": {"BP_Lantern_C": {"interactable": True}},
        "overrides": {"Chest": {"location": [300, -120, 0]}},
        "identities": {"Chest": app.session.world.scene.level.names.identity_of("Chest").guid},
    }

    app.session.move_player(
        view := app.state.view._replace(location=(270, 30, 161), rotation=(-39, 10, 0)), refresh=True
    )
    app.player.setFocus()
    app.key(Key.Key_E)
    app.until(lambda: pivot(app, "Key") == (341, 50, 90))
    move(dresser := placed(project, "Dresser"), (364, 45, 0))
    project.save(dresser.package)
    app.until(lambda: pivot(app, "Key") == (341, 55, 90))
    assert (app.state.view, app.session.display.selection, app.window.isWindowModified()) == (
        view,
        Name("Chest"),
        False,
    )

    again = launch(path)
    assert (pivot(again, "Chest"), pivot(again, "Key")) == ((300, -120, 0), (375, 55, 90))
    assert again.session.world.actor("TableLantern").interactable


def test_a_mesh_a_definition_and_a_half_written_file_are_followed(launch, project):
    app = launch(project.level.file)
    app.until(app.model.watcher.project.is_watching.is_set)
    actor, gaps = app.session.world.actor, app.show(app.panels.gaps)
    stool = app.session.world.scene.level.names.fitting("Stool")[0]
    project.mesh("SM_Stool", [cube(5)])
    project.save(project.packages["/Game/Meshes/SM_Stool"])
    app.until(lambda: actor(stool).primitives[0].geometry.bounds.extent == (5, 5, 5))
    (table := placed(project, "Table")).package.file.write_bytes(b"")
    app.until(lambda: gaps.groups)
    assert app.session.world.holds("Table")
    project.save(table.package)
    app.until(lambda: not gaps.groups)
    definition = project.root / "Content/Objects/FrontDoor.json"
    definition.write_text(definition.read_text().replace('"95"', '"45"'))
    app.until(lambda: app.session.world.actor("FrontDoor").capabilities[0].properties["OpenAngle"] == 45)


def test_a_sub_level_is_switched_off_and_that_is_undone(launch, project):
    app = launch(project.root / "Content/Maps/Yard.umap")
    crate = app.session.world.scene.level.names.fitting("Crate")[0]
    tick(app, app.panels.level.sub_levels["Crates"])
    app.until(lambda: not app.session.world.holds(crate))
    app.key(Key.Key_Z, modifier=CONTROL)
    assert app.session.world.holds(crate)


def test_a_drag_in_the_outliner_attaches_an_actor_where_it_stands(launch, project):
    app = launch(project.level.file)
    model = app.show(app.panels.outliner).tree.model()
    model.reveal(Name("Dresser", "drawer_middle"))
    data = model.mimeData([model.index_of(Name("Lantern"))])
    model.dropMimeData(data, Qt.DropAction.MoveAction, -1, -1, model.index_of(Name("Dresser", "drawer_middle")))
    app.until(lambda: app.session.world.actor("Lantern").attach_to == Name("Dresser", "drawer_middle"))
    assert pivot(app, "Lantern") == (366, 72, 120)


def test_opening_can_be_cancelled_while_the_window_goes_on(app, project, monkeypatch):
    reading, real = threading.Event(), ExternalActors._scan

    def endless(self, progress):
        reading.set()
        while not threading.Event().wait(0.01):
            progress(0.5)
        real(self, progress)

    monkeypatch.setattr(ExternalActors, "_scan", endless)
    app.window.documents.open(project.level.file)
    app.until(lambda: reading.is_set() and app.window.status.cancel.isVisible())
    QApplication.processEvents()
    app.click(app.window.status.cancel)
    app.settle()
    assert app.focus == "Dresser/drawer_l1"


def test_a_map_that_cannot_be_read_leaves_the_open_scene(app, project):
    project.level.file.write_text("version https://git-lfs.github.com/spec/v1\n")
    app.drop(project.level.file, app.player)
    assert ("git lfs pull" in app.panels.banner.message.text(), app.focus) == (True, "Dresser/drawer_l1")


def test_a_detected_class_shows_its_reason_and_can_be_unticked_again_and_again(app):
    app.open("cottage")
    assert app.panels.level.classes["BP_Chest_C"].text(2) == "implements BPI_Interact"
    for is_ticked in (False, True, False):
        state = Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked
        app.panels.level.classes["BP_Chest_C"].setCheckState(0, state)
        app.until(lambda is_ticked=is_ticked: app.session.world.actor("Chest").interactable == is_ticked)
        app.until(lambda is_ticked=is_ticked: bool(app.panels.level.classes["BP_Chest_C"].text(2)) == is_ticked)
