"""The content browser, and what is dropped from it."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from aimscope.checks.steps import SetOpen
from aimscope.geometry.transforms import Pose, look_at
from aimscope.scene.actors import Name
from driver import Key
from writer.cottage import cottage
from writer.materials import set_thumbnail
from writer.solids import box


@pytest.fixture
def app(launch, tmp_path):
    project = cottage(tmp_path / "Cottage")
    set_thumbnail(project.packages["/Game/Meshes/SM_Crate"], np.full((32, 32, 3), (200, 40, 10)))
    project.mesh("SM_Pebble", [box((-9, -9, 0), (9, 9, 18))], collision=[])
    project.save()
    (project.root / "Content/Meshes/SM_Broken.uasset").write_bytes(b"version https://git-lfs")
    app = launch(project.level.file)
    app.key(Key.Key_Space, modifier=Qt.KeyboardModifier.ControlModifier)
    assert app.panels.browser.isVisible()
    app.until(lambda: not (app.model.assets.job.is_busy or app.model.content.is_busy))
    return app


def found(app, text):
    app.panels.browser.search.setText(text)
    return [asset.name for asset in app.panels.browser.model.assets]


def drop(app, name, point):
    assert found(app, name)[0] == name
    model = app.panels.browser.model
    app.drop(model.mimeData([model.index(0, 0)]), app.player, app.pixel_of(app.player, point))
    return app.session.display.selection.actor


def box_of(app, actor):
    world = app.session.world
    return world.box_around(world.primitives_named(Name(actor)))


def test_it_lists_meshes_and_definitions_with_unreals_thumbnail_or_else_a_sketch(app):
    assert found(app, "key") == ["CottageKey", "SM_Key"]
    assert found(app, "static wall") == ["SM_Wall", "SM_WallDoor", "SM_WallWindow"]
    assert found(app, "broken") == found(app, "bp_") == []
    browser = app.panels.browser

    def picture(name):
        found(app, name)
        app.until(lambda: browser.thumbnails.picture_of(browser.model.assets[0]) is not None)
        return browser.thumbnails.picture_of(browser.model.assets[0])

    assert picture("SM_Crate").pixelColor(5, 5).getRgb()[:3] == (200, 40, 10)
    sketch = picture("SM_Chest")
    assert sketch.pixelColor(64, 64).lightness() > sketch.pixelColor(1, 1).lightness() + 30


def test_what_is_dropped_rests_on_its_surface_is_counted_and_rides_in_its_drawer(app):
    eye = (250, 40, 190)
    app.session.move_player(Pose(eye, look_at(eye, (345, 40, 95))), refresh=True)
    count = int(app.panels.level.summary.text().split()[2])
    ball = drop(app, "Sphere", (392, 0, 140))
    assert box_of(app, ball)[1][0] == pytest.approx(392, abs=0.2)
    assert not app.session.world.actor(ball).interactable  # It is a metre across.
    app.menu("edit.undo")
    lantern = drop(app, "SM_Lantern", (360, 10, 120))
    actor = app.session.world.actor(lantern)
    assert (box_of(app, lantern)[0][2], actor.interactable, actor.attach_to) == (pytest.approx(120), True, None)

    app.session.apply(SetOpen(Name("Dresser", "drawer_top"), True))
    key = drop(app, "CottageKey", (333, 20, 90))
    assert app.session.world.actor(key).attach_to == Name("Dresser", "drawer_top")
    assert app.session.world.pivot(key) == pytest.approx((333, 20, 90), abs=1)
    app.session.apply(SetOpen(Name("Dresser", "drawer_top"), False))
    assert app.session.world.pivot(key) == pytest.approx((367, 20, 90), abs=1)
    app.until(lambda: f"{count + 2} interactable" in app.panels.scene.summary.text())


@pytest.mark.parametrize(("choice", "mesh", "is_pickup"), [("Every", "Cube", True), ("No", "SM_Lantern", False)])
def test_the_size_of_a_mesh_can_be_overruled(app, choice, mesh, is_pickup):
    choices = app.panels.browser.pickups
    choices.setCurrentIndex(choices.findText(choice, Qt.MatchFlag.MatchStartsWith))
    assert app.session.world.actor(drop(app, mesh, app.state.view.ahead(100))).interactable == is_pickup
    assert ("a pickup" if is_pickup else "scenery") in app.window.statusBar().currentMessage()


def test_a_mesh_without_collision_is_marked_before_it_is_placed(app):
    model = app.panels.browser.model

    def is_marked(name):
        found(app, name)
        app.until(lambda: app.panels.browser.thumbnails.picture_of(model.assets[0]) is not None)
        return "no collision" in model.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)

    assert (is_marked("SM_Pebble"), is_marked("SM_Crate")) == (True, False)
