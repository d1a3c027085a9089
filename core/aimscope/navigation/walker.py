"""The pawn in Play mode: it walks, crouches, jumps and falls."""

import math

from aimscope.geometry.transforms import ZERO, Pose, Stance, Vec3, along, as_vec3, axes
from aimscope.navigation.camera import camera_on, pawn_center, pawn_feet
from aimscope.navigation.ground import fault_of, foothold_under, terrain_of
from aimscope.navigation.movement import WALKING_SPEED_CM_S, Footing, air_speed, fly, foothold_at, stride, takeoff_speed
from aimscope.navigation.poses import PoseFault
from aimscope.navigation.terrain import NO_BODY, NO_DOORS, Foothold, Terrain
from aimscope.scene.world.world import World

_LONGEST_STRIDE_CM = 10.0
_HAIR_CM = 0.1
_LONGEST_MOMENT_S = 0.02
_LOST_BELOW_CM = 3000.0
"""After a fall this long with nothing under it, the pawn is put back where it last stood."""


class Walker:
    """The pawn's body in one World. Each method gives the camera afterwards."""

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
        self.wants_to_crouch = False

    @property
    def is_airborne(self) -> bool:
        return self._climb is not None

    def _ground(self) -> Terrain:
        world = self._world
        if self._terrain is None or self._terrain.space is not world.space or self._made_for is not world.scene:
            self._terrain, self._made_for = terrain_of(world), world.scene
        return self._terrain

    def _height(self, stance: Stance) -> float:
        return 2 * self._world.scene.player.pawn.half_height_when(stance is Stance.CROUCHED)

    def _camera(self, view: Pose, hold: Foothold) -> Pose:
        pawn, (pitch, yaw, _) = self._world.scene.player.pawn, view.rotation
        pitch = min(max(math.remainder(pitch, 360), pawn.lowest_pitch), pawn.highest_pitch)
        camera = camera_on(self._world.scene.player, hold.feet, (pitch, yaw, 0.0), self._stance)
        if fault_of(self._ground(), camera) is PoseFault.CAMERA_CUT_OFF:
            # The capsule may sink a hair into a wall, and the camera rides on its very front.
            behind = camera._replace(location=along(camera.location, axes((0.0, yaw, 0.0))[0], -_HAIR_CM))
            camera = camera if fault_of(self._ground(), behind) else behind
        self._last_eye = camera.location
        return camera

    def place(self, view: Pose) -> Pose | None:
        """Puts the pawn on the floor under a camera. None if there is none."""
        player, terrain = self._world.scene.player, self._ground()
        self._stance = view.stance if player.pawn.crouched_half_height else Stance.STANDING
        self.wants_to_crouch, self._climb = self._stance is Stance.CROUCHED, None
        rests, hold = foothold_at(
            terrain, as_vec3(pawn_feet(player, view)), self._height(self._stance), 3.0, 5.0, NO_DOORS
        )
        x, y, _ = pawn_center(player, view)
        self._hold = self._last_rest = hold if rests else foothold_under(terrain, (x, y, view.location[2]))
        if self._hold and not self._has_room(self._hold, self._stance):
            self._stance = Stance.CROUCHED
        return self._hold and self._camera(view, self._hold)

    def warm_up(self) -> None:
        """Runs each compiled move once, so that Play never waits for the compiler."""
        terrain, hold = self._ground(), Foothold(ZERO, ZERO, NO_BODY)
        foothold_at(terrain, ZERO, 1.0, 1.0, 1.0, NO_DOORS)
        stride(terrain, hold, 1.0, ZERO, NO_DOORS)
        fly(terrain, hold, 1.0, ZERO, takeoff_speed(terrain.pawn, hold), 1 / air_speed(terrain.pawn), NO_DOORS)

    def _has_room(self, hold: Foothold, stance: Stance) -> bool:
        return foothold_at(self._ground(), hold.feet, self._height(stance), 0.5, 1.0, NO_DOORS)[0]

    def jump(self) -> None:
        """Only from the ground, and standing."""
        pawn = self._world.scene.player.pawn
        if self._hold and not self.is_airborne and self._stance is Stance.STANDING and pawn.jump_height:
            self._climb = takeoff_speed(pawn, self._hold)

    def walk(self, view: Pose, movement: Vec3, seconds: float) -> Pose:
        """Tries to move that far at walking speed, in that time. It turns as the view is turned."""
        if self._hold is None or view.location != self._last_eye:  # Something else has moved the player.
            view = self.place(view) or view
        if (hold := self._hold) is None:
            return view
        terrain, pawn = self._ground(), self._world.scene.player.pawn
        wanted = Stance.CROUCHED if self.wants_to_crouch and pawn.crouched_half_height else Stance.STANDING
        if (
            wanted is not self._stance
            and not self.is_airborne
            and (self.wants_to_crouch or self._has_room(hold, wanted))
        ):
            self._stance = wanted
        count = max(1, math.ceil(math.hypot(*movement) / _LONGEST_STRIDE_CM), math.ceil(seconds / _LONGEST_MOMENT_S))
        move, height = as_vec3(along(ZERO, (movement[0], movement[1], 0.0), 1 / count)), self._height(self._stance)
        in_the_air = along(ZERO, move, air_speed(pawn) / WALKING_SPEED_CM_S)
        for _ in range(count if seconds else 0):
            if self._climb is None:
                self._last_rest = hold
                footing, hold, _ = stride(terrain, hold, height, move, NO_DOORS)
                self._climb = 0.0 if footing == Footing.AIRBORNE else None
            else:
                landed, hold, climb = fly(terrain, hold, height, in_the_air, self._climb, seconds / count, NO_DOORS)
                self._climb = None if landed else climb
        if (
            self.is_airborne
            and hold.feet[2] < hold.touch[2] - _LOST_BELOW_CM
            and not foothold_under(terrain, hold.feet)
        ):
            hold, self._climb = self._last_rest or hold, None
        self._hold = hold
        return self._camera(view, hold)
