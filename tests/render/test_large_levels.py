import math
import random

import numpy as np

from aimscope.game.explain.overlay.build import build_overlay
from aimscope.game.explain.overlay.marks import Layers
from aimscope.geometry.transforms import Pose, Transform
from aimscope.scene.actors import Name
from aimscope_app.model.loader import prepare
from aimscope_app.render.camera import Camera
from aimscope_app.render.frame_params import FrameParams
from aimscope_app.render.hud import lay_out_hud
from builders import scene, target


def scattered(count):
    chance = random.Random(1)
    return scene(*(target(f"Box{i}", [chance.uniform(-9000, 9000) for _ in range(3)]) for i in range(count)))


def test_groups_drop_nothing_that_a_pass_over_every_piece_would_keep(write_scene):
    loaded, chance = prepare(write_scene(scattered(1200))), random.Random(2)
    render_scene, state = loaded.render_scene, loaded.simulation.state
    for _ in range(60):
        eye = tuple(chance.uniform(-12000, 12000) for _ in range(3))
        pose = Pose(eye, (chance.uniform(-80, 80), chance.uniform(0, 360), 0.0))
        moved = f"Box{chance.randrange(1200)}"
        render_scene.world.move_actor(moved, Transform(pose.ahead(300)))
        camera, distance = Camera(pose, 90, 400, 300), chance.choice((2500, 9000, math.inf))
        frame = FrameParams(render_scene, state, None, camera, False, Layers(), draw_distance_cm=distance)
        drawn = frame.solid_and_ghosted()[0].tolist()
        seen = camera.sees(render_scene.center, render_scene.radius)
        near = np.linalg.norm(render_scene.center - eye, axis=1) - render_scene.radius <= distance
        assert drawn == np.flatnonzero(seen & near).tolist()
        assert frame.leaves_something_out == (seen & ~near).any()
        assert render_scene.world.primitive_slots(moved)[0] in render_scene.primitive[drawn]
        assert render_scene.world.primitive_slots(moved)[0] in render_scene.bounds_clusters.near(eye, 300)


def test_the_draw_distance_is_named_while_it_hides_something_and_is_remembered(launch, write_scene):
    def drawn_and_notes(app):
        frame = app.player.frame()
        tags = lay_out_hud(frame, build_overlay(frame.state, frame.render_scene.world, frame.layers)).tags
        return len(frame.solid_and_ghosted()[0]), [tag.text[:13] for tag, _ in tags if "Draw distance" in tag.text]

    path = write_scene(scene(target("Near", [100, 0, 0]), target("Far", [7000, 900, 0])))
    app = launch(path)
    assert drawn_and_notes(app) == (1, ["Drawn to 50 m"])
    app.session.display.set_hidden(frozenset({"Far"}))
    assert drawn_and_notes(app) == (1, [])
    app.menu("draw_distance.10000")
    app.window.close()
    assert drawn_and_notes(launch(path)) == (2, [])


def test_the_outliner_reaches_every_actor_of_a_long_list(launch, write_scene):
    app = launch(write_scene(scattered(2500)))
    outliner = app.show(app.panels.outliner)
    model = outliner.model
    app.session.display.select(Name("Box2400"))
    assert outliner.tree.currentIndex().data() == "Box2400"
    assert [int(model.index(row, 0).data()[3:]) for row in range(model.rowCount())] == list(range(2500))
