"""The pawn in Play mode: it walks, runs, sprints, crouches, jumps and falls."""

import math
from enum import Enum

from aimscope.game.pawn.arc import (
    CROUCHED_SPEED_CM_S,
    RUNNING_SPEED_CM_S,
    SPRINTING_SPEED_CM_S,
    WALKING_SPEED_CM_S,
    air_speed,
    takeoff_speed,
)
from aimscope.game.pawn.camera import camera_on, pawn_center, pawn_feet
from aimscope.game.pawn.ground import fault_of, foothold_under, terrain_of
from aimscope.game.pawn.movement import Footing, fly, foothold_at, has_room_to_stand, stride
from aimscope.game.pawn.poses import PoseFault
from aimscope.game.pawn.terrain import NO_BODY, NO_DOORS, Foothold, Terrain
from aimscope.geometry.transforms import ZERO, Pose, Stance, Vec3, along, as_vec3, axes, between
from aimscope.scene.world.world import World

_LONGEST_STRIDE_CM = 10.0
_CAMERA_SETBACK_CM = 0.1
_LONGEST_MOMENT_S = 0.02
_LEAST_LEAN_CM = 0.5
_LOST_BELOW_CM = 3000.0
"""After a fall this long with nothing under it, the pawn is put back where it last stood."""


class Gait(Enum):
    """How fast the standing pawn goes, in cm/s."""

    WALK = WALKING_SPEED_CM_S
    RUN = RUNNING_SPEED_CM_S
    SPRINT = SPRINTING_SPEED_CM_S


def _along_the_ledge(hold: Foothold, move: Vec3) -> Vec3:
    """Returns the part of a level move that runs along the edge over which the pawn leans, or zero if it does not."""
    x, y, _ = between(hold.touch, hold.feet)
    lean = math.hypot(x, y)
    if lean < _LEAST_LEAN_CM:
        return ZERO
    tangent = (-y / lean, x / lean, 0.0)
    return as_vec3(along(ZERO, tangent, move[0] * tangent[0] + move[1] * tangent[1]))


class Walker:
    """The pawn as the player moves it through one World."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._terrain: Terrain | None = None
        self._made_for: object = None
        self._hold: Foothold | None = None
        self._last_rest: Foothold | None = None
        self._climb: float | None = None
        """The upward speed, or None on the ground."""
        self._stance = Stance.STANDING
        self._last_eye: Vec3 | None = None
        self._left_at_a_sprint = False
        self.wants_to_crouch = False
        self.gait = Gait.RUN

    @property
    def speed_cm_s(self) -> float:
        """Returns the pawn's speed over the ground, in its stance and its gait."""
        return CROUCHED_SPEED_CM_S if self._stance is Stance.CROUCHED else float(self.gait.value)

    @property
    def is_airborne(self) -> bool:
        """Returns whether the pawn is jumping or falling."""
        return self._climb is not None

    def _current_terrain(self) -> Terrain:
        """Returns the World's Terrain, which is made afresh whenever the World's arrays or its scene are replaced."""
        world = self._world
        if self._terrain is None or self._terrain.space is not world.space or self._made_for is not world.scene:
            self._terrain = terrain_of(world)
            self._made_for = world.scene
        return self._terrain

    def _height(self, stance: Stance) -> float:
        """Returns the full height of the pawn's capsule in a stance."""
        return 2 * self._world.scene.player.pawn.half_height_when(stance is Stance.CROUCHED)

    def _camera(self, view: Pose, hold: Foothold) -> Pose:
        """Returns the camera of the pawn at `hold`, turned like `view` within its limits, and remembers its place."""
        pawn = self._world.scene.player.pawn
        pitch, yaw, _ = view.rotation
        pitch = min(max(math.remainder(pitch, 360), pawn.lowest_pitch), pawn.highest_pitch)
        camera = camera_on(self._world.scene.player, hold.feet, (pitch, yaw, 0.0), self._stance)
        if fault_of(self._current_terrain(), camera) is PoseFault.IN_A_SOLID:
            # The capsule may sink a hair into a wall, and the camera rides on its very front.
            behind = camera._replace(location=along(camera.location, axes((0.0, yaw, 0.0))[0], -_CAMERA_SETBACK_CM))
            if not fault_of(self._current_terrain(), behind):
                camera = behind
        self._last_eye = camera.location
        return camera

    def place(self, view: Pose) -> Pose | None:
        """Puts the pawn on the floor under `view`, and returns its camera there, or None if there is no floor."""
        player = self._world.scene.player
        terrain = self._current_terrain()
        self._stance = view.stance if player.pawn.crouched_half_height else Stance.STANDING
        self.wants_to_crouch = self._stance is Stance.CROUCHED
        self._climb = None
        feet = as_vec3(pawn_feet(player, view))
        rests, hold = foothold_at(terrain, feet, self._height(self._stance), 3.0, 5.0, NO_DOORS)
        x, y, _ = pawn_center(player, view)
        self._hold = hold if rests else foothold_under(terrain, (x, y, view.location[2]))
        self._last_rest = self._hold
        if self._hold is None:
            return None
        if not self._has_room(self._hold, self._stance):
            self._stance = Stance.CROUCHED
        return self._camera(view, self._hold)

    def warm_up(self) -> None:
        """Runs each compiled move once, so that Play never waits for the compiler."""
        terrain = self._current_terrain()
        hold = Foothold(ZERO, ZERO, NO_BODY)
        foothold_at(terrain, ZERO, 1.0, 1.0, 1.0, NO_DOORS)
        stride(terrain, hold, 1.0, ZERO, NO_DOORS)
        has_room_to_stand(terrain, hold, NO_DOORS)
        fly(terrain, hold, 1.0, ZERO, takeoff_speed(terrain.pawn, hold), 1 / air_speed(terrain.pawn), NO_DOORS)

    def _has_room(self, hold: Foothold, stance: Stance) -> bool:
        """Returns whether the pawn fits at a foothold in a stance."""
        return foothold_at(self._current_terrain(), hold.feet, self._height(stance), 0.5, 1.0, NO_DOORS)[0]

    def jump(self) -> None:
        """Starts a jump, which later calls of `walk` carry out.

        It does nothing unless the pawn stands on the ground.
        """
        pawn = self._world.scene.player.pawn
        if self._hold and not self.is_airborne and self._stance is Stance.STANDING and pawn.jump_height:
            self._leave_the_ground(takeoff_speed(pawn, self._hold))

    def _leave_the_ground(self, climb: float) -> None:
        """Starts a jump or a fall with the upward speed `climb`. The gait at this moment sets the length of its arc."""
        self._climb = climb
        self._left_at_a_sprint = self.gait is Gait.SPRINT

    def _update_stance(self, hold: Foothold) -> None:
        """Crouches or stands up as the player wants. It must be on the ground, and needs room to stand up."""
        can_crouch = self._world.scene.player.pawn.crouched_half_height
        wanted = Stance.CROUCHED if self.wants_to_crouch and can_crouch else Stance.STANDING
        if wanted is self._stance or self.is_airborne:
            return
        if self.wants_to_crouch or has_room_to_stand(self._current_terrain(), hold, NO_DOORS):
            self._stance = wanted

    def _stride(self, hold: Foothold, move: Vec3) -> Foothold:
        """Makes one short move on the ground, and returns where it ends. Standing, that may be over an edge."""
        terrain = self._current_terrain()
        height = self._height(self._stance)
        self._last_rest = hold
        step = stride(terrain, hold, height, move, NO_DOORS)
        if step.footing == Footing.AIRBORNE and self._stance is Stance.CROUCHED:
            # It goes on along the ledge or stays, and falls only if the floor itself has gone.
            step = stride(terrain, hold, height, _along_the_ledge(hold, move), NO_DOORS)
            if step.footing == Footing.AIRBORNE:
                step = stride(terrain, hold, height, ZERO, NO_DOORS)
        if step.footing == Footing.AIRBORNE:
            self._leave_the_ground(0.0)
        return step.hold

    def _fly(self, hold: Foothold, move: Vec3, climb: float, seconds: float) -> Foothold:
        """Makes one short move in the air, and returns where it ends. `move` is the one asked for on the ground."""
        terrain = self._current_terrain()
        # A pawn with a jump of its own is as much faster or slower in the air as that jump needs.
        faster = max(air_speed(terrain.pawn) / RUNNING_SPEED_CM_S, 1.0)
        if self._left_at_a_sprint:
            terrain = terrain._replace(pawn=terrain.pawn.sprinting())
        move = along(ZERO, move, min(faster, air_speed(terrain.pawn) / self.speed_cm_s))
        landed, hold, climb = fly(terrain, hold, self._height(self._stance), move, climb, seconds, NO_DOORS)
        self._climb = None if landed else climb
        return hold

    def _move(self, hold: Foothold, movement: Vec3, seconds: float) -> Foothold:
        """Moves the pawn on from `hold` in short steps, on the ground or in the air, and returns where it ends."""
        count = max(1, math.ceil(math.hypot(*movement) / _LONGEST_STRIDE_CM), math.ceil(seconds / _LONGEST_MOMENT_S))
        move = as_vec3(along(ZERO, (movement[0], movement[1], 0.0), 1 / count))
        for _ in range(count):
            if self._climb is None:
                hold = self._stride(hold, move)
            else:
                hold = self._fly(hold, move, self._climb, seconds / count)
        return hold

    def walk(self, view: Pose, movement: Vec3, seconds: float) -> Pose:
        """Moves the pawn for `seconds`, as far along `movement` as it can go, and returns its camera afterwards.

        `movement` is the way in cm that the player asks for, at up to `speed_cm_s`. The pawn turns as `view` is
        turned, and falls or goes on with a jump meanwhile. With no floor under `view`, that is returned as it is.
        """
        if self._hold is None or view.location != self._last_eye:  # Something else has moved the player.
            view = self.place(view) or view
        hold = self._hold
        if hold is None:
            return view
        self._update_stance(hold)
        if seconds:
            hold = self._move(hold, movement, seconds)
        has_fallen_far = self.is_airborne and hold.feet[2] < hold.touch[2] - _LOST_BELOW_CM
        if has_fallen_far and not foothold_under(self._current_terrain(), hold.feet):
            hold = self._last_rest or hold
            self._climb = None
        self._hold = hold
        return self._camera(view, hold)
