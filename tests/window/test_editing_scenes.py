import json
import random
import re
import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from aimscope.editing import operations
from aimscope.editing.inspector_fields import Inspection
from aimscope.editing.values import with_value
from aimscope.game.explain.actor_list import actor_json
from aimscope.scene.actors import Name
from builders import ROOT, scene, target
from driver import LEFT, PLAIN, Key

CONTROL = Qt.KeyboardModifier.ControlModifier
ANSWER = QMessageBox.StandardButton
CRATE = """Begin Map
Begin Level
Begin Actor Class=/Script/Engine.StaticMeshActor Name=StaticMeshActor_3
 Begin Object Class=/Script/Engine.StaticMeshComponent Name="Mesh"
 End Object
 Begin Object Name="Mesh"
  StaticMesh="/Script/Engine.StaticMesh'/Engine/BasicShapes/Cube.Cube'"
  RelativeLocation=(X=100.000000,Y=60.000000,Z=0.000000)
  RelativeScale3D=(X=0.200000,Y=0.200000,Z=0.200000)
 End Object
 RootComponent="Mesh"
 ActorLabel="Crate"
End Actor
End Level
End Map
"""


@pytest.fixture
def path(write_scene):
    return write_scene(scene(target("Vase", [150, 0, 0])))


@pytest.fixture
def answer(monkeypatch):
    asked = []

    def answer_with(button):
        monkeypatch.setattr(QMessageBox, "question", lambda *arguments: asked.append(arguments[2]) or button)
        return asked

    return answer_with


def paste(app, text):
    QApplication.clipboard().setText(text)
    app.key(Key.Key_V, modifier=CONTROL)
    QApplication.processEvents()


def location_of(app, actor):
    return app.session.world.actor(actor).local.location


def move_vase(app, y):
    assert app.edit("Move", with_value(app.model.editor.value, ("actors", 0, "location"), [150, y, 0]))


def test_paste_mark_drag_undo_redo_save_and_reopen(launch, path):
    app = launch(path)
    paste(app, CRATE)
    assert (location_of(app, "Crate"), app.focus, app.window.isWindowModified()) == ((100, 60, 0), "Vase/body", True)
    app.until(app.panels.imports.isVisible)
    app.click(next(button for button in app.panels.imports.buttons if button.text() == "Make interactable"))
    assert app.state.decision.trace.candidate("Crate")

    view, window = app.observer, app.window.windowHandle()
    handle = view.frame().on_top.lines[1]
    x, y, z = handle.end
    grabbed, goal = (view.mapTo(app.window, app.pixel_of(view, (x, y + step, z))) for step in (0, -60))
    QTest.mousePress(window, LEFT, PLAIN, grabbed)
    QTest.mouseMove(window, goal)
    assert app.focus.startswith("Crate/")
    QTest.mouseRelease(window, LEFT, PLAIN, goal)
    assert location_of(app, "Crate") == (100, 0, 0)

    app.key(Key.Key_Z, modifier=CONTROL)
    assert (location_of(app, "Crate"), app.focus) == ((100, 60, 0), "Vase/body")
    app.key(Key.Key_Y, modifier=CONTROL)
    app.key(Key.Key_S, modifier=CONTROL)
    assert not app.window.isWindowModified()
    assert app.open("dresser").open(path).focus.startswith("Crate/")
    moved = "Crate: Transform > Location: (X=100,Y=60,Z=0) to (X=100,Y=0,Z=0)"
    assert list(map(str, app.show(app.panels.changes).changes)) == [moved]
    paste(app, CRATE.replace("Y=60", "Y=0"))
    assert app.show(app.panels.changes).changes == []


def test_an_open_question_is_saved_until_it_is_dismissed(launch, path):
    app = launch(path)
    paste(app, CRATE)
    app.key(Key.Key_S, modifier=CONTROL)
    imports = app.open("dresser").open(path).show(app.panels.imports)
    assert "Make interactable" in [button.text() for button in imports.buttons]
    imports.buttons[-1].click()
    QApplication.processEvents()
    assert (imports.buttons, "openQuestions" in app.model.editor.value) == ([], False)


@pytest.mark.parametrize("text", [CRATE[:200], "Dear diary", ""])
def test_a_bad_paste_says_so_and_changes_nothing(launch, path, text):
    app = launch(path)
    simulation = app.session.simulation
    paste(app, text)
    assert (app.panels.banner.property("role"), app.session.simulation, app.window.isWindowModified()) == (
        "error",
        simulation,
        False,
    )


def test_a_corrupt_mesh_says_so_and_changes_nothing(app, write_scene):
    app.drop(write_scene(b"glTF nonsense", "bad.glb"), app.player)
    assert ("bad.glb" in app.panels.banner.message.text(), app.focus) == (True, "Dresser/drawer_l1")


def test_text_dropped_on_a_bundled_scene_starts_a_new_one_that_faces_it(app, write_scene):
    app.drop(write_scene(CRATE.encode("utf-16"), "crate.t3d"), app.player)
    assert (list(app.session.world.actor_slots), app.state.decision.trace.under_crosshair.primitive_ref.actor) == (
        ["Crate"],
        "Crate",
    )


def test_a_pose_is_pasted_and_copied(app):
    def copied(command):
        app.menu(command)
        return [float(word) for word in QApplication.clipboard().text().split()[1:4]]

    paste(app, "LogCheatManager: BugItGo 10 20 88 350 90 0")
    assert app.state.view.location == pytest.approx((10, 43, 161))
    assert (copied("edit.copy_for_game"), copied("edit.copy_for_editor")) == (
        [10, 20, 88],
        [10, 43, 161],
    )
    app.click(app.panels.banner.offer)
    assert app.state.view.location == (10, 20, 88)
    paste(app, "BugItGo 10 20 300 0 0 0")
    assert app.state.view.location == (10, 20, 300)


def test_the_inspector_applies_a_value_and_refuses_a_bad_one(launch, path):
    app = launch(path)
    app.session.display.select(Name("Vase"))
    inspector = app.show(app.panels.inspector)

    def enter(section, label, text):
        QApplication.processEvents()
        control = inspector.controls[section, label]
        field = control.findChild(QLineEdit) or control
        field.setText(text)
        QTest.keyClick(field, Key.Key_Return)

    enter("Actor", "Location", "(X=150.000000,Y=400.000000,Z=0.000000)")
    assert app.focus is None
    enter("Capability 1", "Scope", "lid")
    assert 'no scope "lid"' in app.panels.banner.message.text()
    enter("Actor", "Id", "Urn")
    assert (app.session.display.selection, len(app.model.editor.history)) == (Name("Urn"), 2)


def random_edit(chance, app):
    """Every field gets a text of its own kind, so that none may raise."""
    editor, world = app.model.editor, app.session.world
    actor = chance.choice(world.scene.actors)
    primitive = chance.choice([*range(len(actor.primitives))] or [None])
    section = chance.choice(list(Inspection(editor.value, world, actor.id).sections(primitive)))
    edits = [
        *section.actions.values(),
        *section.fits.values(),
        lambda: operations.duplicate_actor(editor.value, world.scene, actor.id),
    ]
    for field in (field for field in section.fields if field.edit):
        renumbered = re.sub(r"\d+(\.\d+)?", lambda _: chance.choice(["3", "0.25", "12"]), field.text)
        text = chance.choice(field.choices or ([f"été{chance.randrange(99)}"] if field.label == "Id" else [renumbered]))
        edits.append(lambda field=field, text=text: field.edit(text))
    editor.edit("An edit", chance.choice(edits)())


def described(app):
    world = app.session.world
    return [
        (
            actor_json(world, actor),
            world.flags_when_present[world.primitive_slots(actor.id)].tolist(),
            [
                (capability.type.name, capability.scope, dict(capability.properties))
                for capability in actor.capabilities
            ],
        )
        for actor in world.scene.actors
    ]


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_survive_saving_and_undo_to_the_original(launch, tmp_path, monkeypatch, seed):
    source = [ROOT / "scenes/container.scene.json", ROOT / "tests/released/format-1.scene.json"][seed % 2]
    shutil.copy(ROOT / "tests/released/corner.obj", tmp_path)
    path, copy = shutil.copy(source, tmp_path), tmp_path / "elsewhere" / "copy.scene.json"
    app, chance = launch(path), random.Random(seed)
    original, editor = described(app), app.model.editor
    for _ in range(60):
        random_edit(chance, app)
    edited = described(app)
    assert len(editor.history) > 15
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(copy), ""))
    app.menu("file.save_as")
    assert described(launch(copy)) == edited != original

    for _ in editor.history:
        app.menu("edit.undo")
    assert (editor.value, described(app)) == (json.loads(source.read_text("utf-8")), original)


def rewrite_by_renaming(path, content):
    path.with_suffix(".new").write_text(content if isinstance(content, str) else json.dumps(content))
    path.with_suffix(".new").replace(path)


def test_the_scene_follows_its_file_and_the_camera_stays(launch, path):
    app = launch(path)
    app.session.move_player(view := app.state.view._replace(location=(5, 6, 7)))
    rewrite_by_renaming(path, scene(target("Vase", [150, 1, 0])))
    app.until(lambda: location_of(app, "Vase") == (150, 1, 0))
    path.write_text('{"format": 1, "act')
    app.until(lambda: app.panels.banner.isVisible())
    assert ("cut short" in app.panels.banner.message.text(), location_of(app, "Vase")) == (True, (150, 1, 0))
    rewrite_by_renaming(path, scene(target("Vase", [150, 2, 0])))
    app.until(lambda: location_of(app, "Vase") == (150, 2, 0))
    assert (app.state.view, app.panels.banner.isVisible()) == (view, False)


def test_definitions_and_meshes_are_followed_under_unsaved_edits(launch, write_scene, tmp_path):
    definition = {"id": "Zone", "triggers": [{"id": "a", "extent": "5 5 5"}]}
    file, mesh = (
        write_scene(definition, "content/zone.json"),
        write_scene("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "m/a.obj"),
    )
    actors = target("Vase", [150, 0, 0], {"mesh": "m/a.obj"}), {"id": "Z", "definition": "Zone"}
    app = launch(write_scene(scene(*actors, definitions=["content"])))
    move_vase(app, 9)
    rewrite_by_renaming(file, definition | {"triggers": [{"id": "b"}]})
    app.until(lambda: app.session.world.actor("Z").primitives[0].id == "b")
    mesh.write_text(mesh.read_text().replace("v 1 0 0", "v 80 0 0"))
    app.until(lambda: app.session.world.actor("Vase").primitives[0].geometry.bounds.extent[0] == 40)
    assert location_of(app, "Vase") == (150, 9, 0)


def test_unsaved_edits_and_a_file_changed_elsewhere_never_overwrite_each_other_unasked(launch, path, answer):
    app = launch(path)
    move_vase(app, 9)
    rewrite_by_renaming(path, scene(target("Other", [150, 0, 0])))
    app.until(lambda: "changed on disk" in app.panels.banner.message.text())
    asked = answer(ANSWER.Cancel)
    app.menu("file.save")
    assert (location_of(app, "Vase"), "Other" in path.read_text()) == ((150, 9, 0), True)
    assert "changed by something else" in asked[0]


def test_edits_are_offered_again_after_a_crash_and_only_then(launch, path, answer, tmp_path):
    crashed = launch(path)
    move_vase(crashed, 9)
    crashed.until(lambda: list(tmp_path.glob("recovery/*.json")))
    app, asked = launch(), answer(ANSWER.Yes)
    app.window.documents.offer_recovery()
    assert asked == []
    crashed.model.recovery.lock.unlock()
    app.window.documents.offer_recovery()
    app.until(lambda: app.window.isWindowModified())
    app.menu("file.save")
    assert json.loads(path.read_text())["actors"][0]["location"] == [150, 9, 0]
