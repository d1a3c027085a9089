"""The plan of the level, in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from aimscope.bundled import SCENES
from aimscope.game.explain.overlay import marks
from aimscope.game.pawn.ground import fault_of
from aimscope.scene.actors import Name
from aimscope_app.model.plan import PinKind
from aimscope_app.model.reach import RouteFinder
from aimscope_app.render.plan import PAPER
from builders import scenery, target
from driver import LEFT, count_color, pixels_of
from halls import block, solid

Key = Qt.Key
RED, BLUE, GREEN = "#d02020", "#2020d0", "#20c020"
BOX = {"box": [40, 40, 40]}


def house():
    """Two storeys under a roof. A red box stands below and a blue one over it, and nothing leads upstairs."""
    wide = (-400, 400)
    return {
        "player": {"location": [-400, 0, 161]},
        "actors": [
            solid("Floors", *(block((-600, 600), wide, (z - 20, z)) for z in (0, 300))),
            scenery("Roof", [0, 0, 610], {"box": [600, 400, 10]}, color=GREEN),
            solid("Wall", block((0, 30), (-400, -100), (0, 600))),
            scenery("Red", [300, -200, 40], BOX, color=RED),
            scenery("Blue", [300, -200, 340], BOX, color=BLUE),
            target("Cup", [300, 200, 100], {"box": [5, 5, 5]}),
            target("<b>Vase", [-200, 200, 320], {"box": [5, 5, 20]}),
        ],
    }


class Plan:
    def __init__(self, app):
        app.menu("view.plan")
        self.app, self.panel, self.view = app, app.panels.views.plan, app.panels.views.plan.view

    def pixels(self):
        self.app.until(lambda: self.view.is_settled)
        return pixels_of(self.view.grab().toImage())

    def at(self, x, y):
        return QPoint(*self.view.area.pixels_of((x, y)).round().astype(int).tolist())

    def color_at(self, x, y):
        return self.pixels()[self.at(x, y).y(), self.at(x, y).x()]

    def click(self, x, y):
        self.pixels()
        self.app.click(self.view, self.at(x, y))
        self.app.settle()

    @property
    def labels(self):
        self.pixels()
        return set(self.view.labels)


@pytest.fixture
def plan(launch, write_scene):
    return Plan(launch(write_scene(house())))


def test_it_shows_one_storey_at_a_time_with_its_pins_and_its_cut_walls(plan):
    assert (plan.color_at(300, -200).argmax(), plan.labels) == (0, {"Start", "Cup"})
    assert plan.color_at(15, -250).max() < 70 < plan.color_at(100, -250).min()
    assert np.abs(plan.color_at(0, 430) - np.array(PAPER) * 255).max() < 2
    plan.view.setFocus()
    plan.app.key(Key.Key_PageUp)
    assert (plan.color_at(300, -200).argmax(), plan.labels) == (2, {"<b>Vase"})
    assert plan.panel.storeys.currentText() == "Storey 2 of 2, at Z 300"
    plan.app.key(Key.Key_PageUp)
    assert (plan.color_at(300, -200).argmax(), plan.labels) == (1, {"Start", "Cup", "<b>Vase"})


def test_a_click_stands_the_player_on_the_storey_on_show_and_a_drag_does_not(plan):
    app = plan.app
    plan.click(-200, -200)
    assert app.model.plan.feet == pytest.approx((-200, -200, 0), abs=3)
    plan.view.climb(1)
    plan.click(100, 100)
    assert app.model.plan.feet == pytest.approx((100, 100, 300), abs=3)
    assert not fault_of(app.session.simulation.resolver.terrain, app.state.view)
    before = (app.state.view, plan.at(0, 0))
    app.drag(plan.view, LEFT, 40, -30)
    assert (app.state.view, plan.at(0, 0) - QPoint(40, -30)) == before
    app.click(plan.panel.whole)
    plan.view.zoom(-3, 0, 0)
    plan.click(1000, 600)
    assert (app.state.view, app.panels.banner.isVisible()) == (before[0], True)


def test_zooming_keeps_the_place_under_the_pointer_and_draws_anew(plan):
    plan.pixels()
    at = plan.at(300, -200)
    plan.view.zoom(5, at.x(), at.y())
    assert not plan.view.is_settled
    stretched = pixels_of(plan.view.grab().toImage())
    assert stretched[plan.at(330, -200).y(), plan.at(330, -200).x()].tolist() == plan.color_at(330, -200).tolist()
    assert (plan.at(300, -200) - at).manhattanLength() <= 4


def test_a_pin_leads_to_its_actor_and_the_route_is_drawn(plan):
    app = plan.app
    plan.click(300, 200)
    assert (app.session.display.selection, app.focus) == (Name("Cup"), "Cup/body")
    before = count_color(plan.pixels(), marks.WHITE, 2)
    app.click(plan.panel.route)
    app.until(lambda: app.model.reach.overlay)
    assert count_color(plan.pixels(), marks.WHITE, 2) > before + 200


def test_a_pin_far_from_the_start_is_reached_with_no_search_for_a_route(launch, write_scene, monkeypatch):
    document = house()
    document["actors"] += [
        solid("Island", block((19_500, 20_500), (-500, 500), (-20, 0)), block((19_950, 19_960), (-500, 500), (0, 300))),
        target("Shell", [20_000, 0, 60]),
    ]
    plan = Plan(launch(write_scene(document)))
    monkeypatch.delattr(RouteFinder, "view_of")
    plan.click(20_000, 0)
    assert (plan.app.focus, plan.app.model.plan.feet[0] > 19_960) == ("Shell/body", True)
    assert not fault_of(plan.app.session.simulation.resolver.terrain, plan.app.state.view)


def test_a_finding_has_a_pin_on_its_storey_that_leads_to_its_view(plan):
    app = plan.app
    app.key(Key.Key_F7)
    app.until(lambda: app.model.audit.result)
    [finding] = app.model.audit.result.findings
    assert plan.labels == {"Start", "Cup"}
    assert plan.panel.storeys.itemText(1).endswith("Z 300 · 1 finding")
    plan.view.climb(1)
    assert plan.labels == {f"<b>Vase: {finding.code}"}
    plan.click(-200, 200)
    assert app.state.view.location == pytest.approx(finding.view.location)


def test_it_follows_the_selection_the_player_and_an_edit(plan):
    app = plan.app
    app.session.display.select(Name("<b>Vase"))
    assert plan.view.storey.floor == 300
    plan.click(100, 100)
    app.menu("game.restart")
    assert plan.view.storey.floor == 0
    edited = house()
    edited["actors"][0] = solid("Floors", block((-600, 600), (-400, 400), (-30, -10)))
    edited["actors"][3]["location"] = [-300, -200, 40]
    assert app.edit("Move", edited)
    assert (plan.view.storey.floor, plan.panel.storeys.count()) == (-10, 2)
    assert count_color(plan.color_at(-300, -200)[None, None], (0.84, 0.25, 0.25), 25) == 1


def test_among_many_pins_a_name_opens_under_the_pointer(launch, write_scene):
    document = house()
    document["actors"] += [target(f"Coin{n}", [60 * (n % 10) - 100, 60 * (n // 10) - 300, 10]) for n in range(70)]
    plan = Plan(launch(write_scene(document)))
    assert plan.labels == {"Start"}
    window = plan.app.window
    QTest.mouseMove(window.windowHandle(), plan.view.mapTo(window, plan.at(-40, -240)))
    assert plan.labels == {"Start", "Coin11"}


def test_the_spots_of_a_log_have_pins_and_a_landscape_is_drawn(launch):
    plan = Plan(launch("cottage"))
    app = plan.app
    assert plan.color_at(-1000, 1200).argmax() == 1
    went_to = []
    app.model.game_log.went_to.connect(went_to.append)
    app.model.game_log.open(SCENES / "cottage/Saved/Logs/Cottage.log")
    app.until(lambda: went_to)
    pins = app.model.plan.pins
    spots = np.flatnonzero(np.isin(pins.kinds, (PinKind.SPOT, PinKind.DIFFERING_SPOT)))
    assert len(spots) == len(app.model.game_log.comparisons)
    x, y, _ = pins.points[spots[0]]
    plan.view.move_to(plan.view.area._replace(x=x, y=y, cm_per_pixel=0.5))
    plan.click(x, y)
    assert went_to[1:] == [pins.subjects[spots[0]]]


def test_a_screenshot_holds_the_plan(plan):
    plan.app.menu("file.copy_screenshot")
    plan.app.settle()
    picture = pixels_of(QApplication.clipboard().image())
    QApplication.clipboard().clear()
    assert count_color(picture[:, plan.app.player.width() :], PAPER, 2) > 10_000


def test_the_plan_is_remembered_and_an_empty_scene_has_one(launch, write_scene):
    Plan(launch()).app.window.close()
    app = launch(write_scene({"actors": []}))
    assert (app.panels.views.plan.isVisible(), app.observer.isVisible()) == (True, False)
    plan = Plan(app)
    assert (plan.labels, plan.panel.storeys.currentText()) == ({"Start"}, "From the sky")
