"""Plays routes in the simulation with a player's own means: the pawn's moves, the key E, and the commands.

No door is set, and no item is given.
"""

import math

from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.pawn.camera import camera_on, pawn_feet
from aimscope.game.pawn.ground import start_points
from aimscope.game.pawn.walker import Walker
from aimscope.game.routes.itinerary import Choose, Press, Walk, itinerary_of
from aimscope.game.routes.targets import target_for
from aimscope.geometry.transforms import ZERO, between
from aimscope.scene.actors import Name

FRAME_S = 1 / 60
_MOST_TICKS = 1200
_NEAR_CM = 50


class Player:
    """Steers Play's pawn frame by frame, as a hand on the keys would."""

    def __init__(self, simulation, feet):
        self.simulation, self.walker = simulation, Walker(simulation.world)
        self.view = self.walker.place(camera_on(simulation.scene.player, feet, ZERO))

    @property
    def feet(self):
        return pawn_feet(self.simulation.scene.player, self.view)

    def push(self, x, y):
        share = min(self.walker.speed_cm_s * FRAME_S / (math.hypot(x, y) or 1), 1)
        self.view = self.walker.walk(self.view, (x * share, y * share, 0.0), FRAME_S)

    def steer(self, x, y, *, in_the_air):
        """Pushes along (x, y) until the pawn has come that far, for as long as it stays in the air or on the ground."""
        start = self.feet
        for _ in range(300):
            if self.walker.is_airborne != in_the_air:
                break
            gone = between(start, self.feet)
            left = max(1 - (gone[0] * x + gone[1] * y) / (x * x + y * y or 1), 0)
            self.push(x * left, y * left)

    def follow(self, leg):
        self.walker.wants_to_crouch = leg.crouched
        self.push(0, 0)
        if leg.jump:
            self.walker.jump()
            self.steer(*leg.jump, in_the_air=True)
        if leg.drop:
            self.steer(*leg.drop, in_the_air=False)
        for _ in range(240):
            x, y, _ = between(self.feet, leg.feet)
            if math.hypot(x, y) < 0.01 and not self.walker.is_airborne:
                break
            self.push(*((0, 0) if self.walker.is_airborne and leg.jump else (x, y)))
        assert math.dist(self.feet, leg.feet) < 8


def _wait_until(simulation, is_over):
    for _ in range(_MOST_TICKS):
        if is_over(simulation.state):
            return
        simulation.tick()
    raise AssertionError("The wait has no end.")


def _wait_for_rest(simulation):
    """Ticks until the server has every request, and every door is still."""
    _wait_until(simulation, lambda state: not state.in_flight)
    _wait_until(simulation, lambda _: not any(motion.moving for motion in simulation.movers.states.values()))


def _walk(simulation, player, legs):
    """Follows some legs, and returns the player. Only a start may be come to without walking, as by a lift."""
    feet = legs[0].feet
    if player is None or math.dist(player.feet, feet) > _NEAR_CM:
        assert any(math.dist(start[:2], feet[:2]) < _NEAR_CM for start in start_points(simulation.world))
        player = Player(simulation, feet)
    for leg in legs:
        player.follow(leg)
        simulation.move(player.view)
        simulation.tick()
    return player


def _actor_in_focus(player, rotation):
    """Turns the pawn where it stands, and returns the id of the actor that then has the focus, or None."""
    player.view = player.walker.walk(player.view._replace(rotation=rotation), ZERO, FRAME_S)
    player.simulation.move(player.view)
    decision = player.simulation.refresh()
    assert not decision.trace.pose_fault
    return decision.focus and decision.focus.part.actor


def _press(player, press):
    simulation = player.simulation
    assert _actor_in_focus(player, press.view.rotation) == press.name.actor
    served_before = len(simulation.state.executed)
    simulation.press()
    _wait_until(simulation, lambda state: not state.hold)
    simulation.release()
    _wait_for_rest(simulation)
    assert len(simulation.state.executed) == served_before + 1, f"The server refused {press}."


def assert_it_is_got_by_playing(routes, name):
    """Plays the itinerary of an actor until that has the focus, and returns the Simulation."""
    itinerary = itinerary_of(routes, target_for(routes.world, Name(name)))
    assert itinerary, f"{name} has no itinerary."
    simulation = Simulation(routes.world.scene)
    player = None
    for stage in itinerary.stages:
        if isinstance(stage, Walk):
            player = _walk(simulation, player, stage.legs)
        elif isinstance(stage, Press):
            _press(player, stage)
        elif isinstance(stage, Choose):
            simulation.perform("choose", stage.option)
        elif stage.item is None:
            simulation.perform("closeContainer", True)
        else:
            simulation.perform("take", stage.item)
        _wait_for_rest(simulation)
    assert _actor_in_focus(player, itinerary.view.rotation) == name
    return simulation
