"""Play's pawn, the reach map and "go to", in the real window."""

import pytest
from PySide6.QtCore import Qt

from aimscope.scene.actors import Name
from halls import HALLS

Key = Qt.Key


def test_ctrl_crouches_through_a_crawlway_triggers_no_shortcut_and_is_recorded(launch, write_scene):
    app = launch(write_scene(HALLS["crawlway"][0](0.4) | {"player": {"location": [-30, 0, 161]}}))
    app.menu("game.play")
    app.key(Key.Key_Control, True, Qt.KeyboardModifier.ControlModifier)
    app.key(Key.Key_E, None, Qt.KeyboardModifier.ControlModifier)
    assert not app.panels.inspector.isVisible()
    app.key(Key.Key_C)
    app.key(Key.Key_W, True)
    app.until(lambda: app.state.view.location[0] > 60)
    app.key(Key.Key_W, False)
    app.session.playback.advance(2)
    crouched_at = app.state.tick
    assert (app.state.view.stance, app.state.view.location[2]) == ("crouched", pytest.approx(133))
    app.key(Key.Key_C)
    app.until(lambda: not app.state.view.is_crouched)
    app.session.playback.advance(2)
    app.session.playback.seek(crouched_at - 1)
    assert app.state.view.is_crouched


def test_space_jumps_onto_a_ledge(launch, write_scene):
    app = launch(write_scene(HALLS["ledge"][0](0.5) | {"player": {"location": [-1, 0, 161]}}))
    app.menu("game.play")
    app.key(Key.Key_W, True)
    app.key(Key.Key_Space)
    app.until(lambda: app.state.view.location[0] > 200 and not app.session.loaded.walker.is_airborne)
    assert app.state.view.location[2] == pytest.approx(161 + 68)


def test_play_runs_and_has_keys_to_sprint_and_to_walk(launch, write_scene):
    app = launch(write_scene(HALLS["step"][0](0.5)))
    app.menu("game.play")
    walker = app.session.loaded.walker
    for key, down, speed in (
        (Key.Key_W, True, 500),
        (Key.Key_Shift, True, 700),
        (Key.Key_Shift, False, 500),
        (Key.Key_X, None, 200),
        (Key.Key_C, None, 225),
        (Key.Key_C, None, 200),
        (Key.Key_CapsLock, None, 500),
    ):
        app.key(key, down)
        app.until(lambda speed=speed: walker.speed_cm_s == speed)
        app.until(lambda speed=speed: abs(app.player.navigator._glide.velocity[0] - speed) < 5)


def test_flying_into_the_floor_is_marked_and_go_to_stands_the_player_up(launch):
    app = launch("drawers")
    app.session.move_player(app.state.view._replace(location=(40, 0, 60)), refresh=True)
    assert "No player could have this pose" in app.panels.answer.caveats.text()
    app.session.display.select(Name("Dresser", "bottom"))
    app.menu("edit.bring_player")
    assert (app.focus, app.panels.answer.caveats.text()) == ("Dresser/bottom", "")


def test_the_reach_map_follows_the_selection_and_a_remedy_opens_the_drawer(launch):
    app = launch("drawers")
    app.session.display.select(Name("Key"))
    app.key(Key.Key_R)
    app.until(lambda: app.model.reach.overlay and app.model.remedies.answer)
    assert app.panels.why.reach.text().endswith("must open Dresser/middle.")
    assert len(app.panels.views.player.frame().on_the_floor.rings) > 10
    app.click(app.panels.why.buttons[0])
    assert app.focus == "Key/body"
    app.menu("edit.undo")
    assert app.focus != "Key/body"
    app.session.display.select(None)
    assert app.model.reach.overlay is None
