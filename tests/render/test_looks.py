"""What makes a level recognisable: its colours, its glass, the sky, the diamonds, the sphere and the labels."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from aimscope.game.explain.overlay import marks
from aimscope_app.model import material_colors
from builders import scene, scenery, target
from driver import count_color
from writer.materials import material
from writer.project import attach, root_of
from writer.solids import box

LOWER, UPPER, PANE = (200, 60, 110), (200, 60, 200), (200, -90, 160)


@pytest.fixture
def hall(project):
    """Ahead of the player stands one mesh that is red below and green above, and beside it glass before a red wall."""
    red, green = material(project, "Red", "#d02010"), material(project, "Green", "#20c020")
    glass = material(project, "Glass", "#000000", blend="Translucent")
    level = project.map("Hall")
    floor = level.mesh("Floor", project.mesh("SM_Floor", [box((-600, -600, -20), (600, 600, 0))]))
    halves = [box((0, 20, 0), (20, 100, 150)), box((0, 20, 150), (20, 100, 230))]
    level.pillar = level.mesh("Pillar", project.mesh("SM_Pillar", halves, materials=[red, green]), (200, 0, 0))
    attach(level.pillar, root_of(floor))
    pane = project.mesh("SM_Pane", [box((0, -140, 0), (2, -40, 230))], materials=[glass])
    level.mesh("Pane", pane, (200, 0, 0))
    level.mesh("Wall", pane, (260, 0, 0), None, (1, 1.5, 1), OverrideMaterials=[red])
    level.player_start((-100, 0, 92))
    project.save()
    return level


def color_at(app, point, view=None):
    view = view or app.player
    at = app.pixel_of(view, point)
    return app.pixels(view)[at.y(), at.x()]


def strongest(app, point):
    """Gives "r", "g" or "b" if one channel stands well above the others at a point, and else ""."""
    color = color_at(app, point)
    return "rgb"[color.argmax()] if color.max() - np.median(color) > 70 else ""


def with_colors(app):
    app.session.display.set_layers(draw=0)
    app.until(lambda: not app.model.material_colors.job.is_busy)
    return app


def test_the_level_is_shown_before_its_colours_and_then_each_section_takes_its_own(launch, hall, hold):
    gate = hold(material_colors, "read_colors")
    app = launch(hall.file)
    gate.wait_until_reached()
    assert (color_at(app, LOWER) != color_at(app, (200, 0, 200))).any()
    assert [strongest(app, point) for point in (LOWER, UPPER)] == ["", ""]
    gate.finish()
    assert [strongest(with_colors(app), point) for point in (LOWER, UPPER, PANE)] == ["r", "g", "r"]


def test_plain_colours_are_a_remembered_choice(launch, hall):
    app = with_colors(launch(hall.file))
    app.menu("layer.materials")
    assert strongest(app, LOWER) == ""
    app.window.close()
    app = with_colors(launch(hall.file))
    assert strongest(app, LOWER) == ""
    app.menu("layer.materials")
    assert strongest(with_colors(app), LOWER) == "r"


def test_a_saved_material_or_a_new_override_changes_the_colour(launch, hall):
    app = with_colors(launch(hall.file))
    app.until(app.model.watcher.project.is_watching.is_set)
    project = hall.project
    blue = material(project, "Red", "#1020d0")
    project.save(project.packages["/Game/Materials/Red"])
    app.until(lambda: strongest(app, LOWER) == "b")
    root_of(hall.pillar).properties["OverrideMaterials"] = [None, blue]
    project.save(hall.package)
    app.until(lambda: strongest(app, UPPER) == "b")


def test_a_new_material_fails_only_a_screenshot_that_asks_for_materials(hall, headless, write_scene):
    def shot(name, *layers):
        return {
            "name": name,
            "steps": [{"view": {}}, {"screenshot": {"name": name, "camera": "player", "layers": layers}}],
        }

    path = write_scene({"level": str(hall.file), "checks": [shot("plain"), shot("painted", "materials")]})
    headless("check", path, "--update")
    material(hall.project, "Red", "#1020d0")
    hall.project.save()
    status, out, _ = headless("check", path)
    assert (status, out.splitlines()[-1], '"painted":' in out) == (1, "1 passed, 1 failed", True), out


def test_walls_floor_and_furniture_have_different_plain_colours(launch, write_scene):
    actors = [
        scenery("Floor", [0, 0, -110], {"box": [500, 500, 10]}),
        scenery("Wall", [400, 0, 0], {"box": [10, 500, 100]}),
        scenery("Crate", [300, -90, -70], {"box": [30, 30, 30]}),
        scenery("Cupboard", [300, 90, -40], {"box": [25, 40, 60]}),
    ]
    app = with_colors(launch(write_scene(scene(*actors))))
    points = [(330, 5, -100), (390, 5, 40), (270, -90, -70), (275, 90, -20)]
    colors = [color_at(app, point) for point in points]
    for index, color in enumerate(colors):
        assert color.max() > 70
        assert all(np.abs(color - other).max() > 20 for other in colors[:index])


def test_the_sky_is_blue_above_the_horizon_only(launch, write_scene):
    app = with_colors(launch(write_scene(scene())))
    red, _, blue = color_at(app, (100, 20, 70))
    assert blue > 160 and blue > red + 60
    assert np.ptp(color_at(app, (100, 20, -70))) < 30


def test_an_interactable_keeps_its_colour_and_gets_a_diamond_unless_a_wall_hides_it(launch, write_scene):
    def opened(*actors):
        return with_colors(app.open(write_scene(scene(*actors), f"{len(actors)}{len(actors[0])}.scene.json")))

    app = launch()
    box_of = {"box": [60, 60, 60]}
    as_scenery = color_at(opened(scenery("Box", [400, 130, 0], box_of)), (340, 170, 40))
    assert count_color(app.pixels(app.player), marks.INTERACTABLE, 8) == 0
    assert (color_at(opened(target("Box", [400, 130, 0], box_of)), (340, 170, 40)) == as_scenery).all()
    assert count_color(app.pixels(app.player), marks.INTERACTABLE, 8) > 25
    opened(target("Box", [400, 130, 0], box_of), scenery("Wall", [300, 0, 0], {"box": [5, 400, 400]}))
    assert count_color(app.pixels(app.player), marks.INTERACTABLE, 8) == 0


def test_the_observer_sees_the_silhouette_of_the_sphere_also_inside_a_room(app):
    frame = app.observer.frame()
    sphere = marks.Sphere(frame.state.view.location, frame.state.settings.radius_cm, marks.CYAN)
    ring = sphere.silhouette_from(frame.camera.pose.location)
    across = np.cross(ring.axis, (0, 0, 1))
    across /= np.linalg.norm(across)
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)[:, np.newaxis]
    points = ring.center + ring.radius_cm * (np.cos(angles) * across + np.sin(angles) * np.cross(ring.axis, across))
    pixels = app.pixels(app.observer)
    places = [app.pixel_of(app.observer, point) for point in points]
    around = [pixels[max(at.y() - 2, 0) : max(at.y() + 3, 0), max(at.x() - 2, 0) : max(at.x() + 3, 0)] for at in places]
    assert sum(patch.size and count_color(patch, marks.CYAN, 60) > 0 for patch in around) >= 14


def test_labels_beyond_the_first_few_are_dots_that_open_under_the_pointer(launch, write_scene):
    def texts():
        app.pixels(app.player)
        return [tag.text for tag, _ in app.player.hud.tags if tag.text.startswith("Cup")]

    cups = [
        target(f"Cup{index}", [150, 22 * (index % 7) - 66, 25 * (index // 7) - 25], {"box": [3, 3, 3]})
        for index in range(21)
    ]
    app = launch(write_scene(scene(*cups)))
    before = texts()
    assert 3 <= len(before) <= 6
    assert before[0].startswith("Cup10: 1st")
    assert len(before) + len(app.player.hud.dots) == 21
    corner = app.state.decision.trace.candidate("Cup0").score.point
    QTest.mouseMove(app.window.windowHandle(), app.player.mapTo(app.window, app.pixel_of(app.player, corner)))
    app.until(lambda: len(app.player.hud.tags) > len(before) + 2)
    *kept, opened = texts()
    assert (kept, opened.partition(":")[0]) == (before, "Cup0")
    QTest.mouseMove(app.window.windowHandle(), app.player.mapTo(app.window, QPoint(30, 80)))
    app.until(lambda: texts() == before)
