"""Camera poses in the spellings that Unreal prints and copies."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from aimscope.files.values import DECIMAL_COMMA, refuse_decimal_comma, show, split_numbers, to_rotator, to_vector
from aimscope.game.pawn.camera import camera_over, pawn_center
from aimscope.geometry.transforms import Pose, Rotator, Stance, Vec3
from aimscope.scene.model import Player
from aimscope.scene.pose_override import PoseOverride

if TYPE_CHECKING:
    from aimscope.game.pawn.terrain import Terrain

_ADVICE = 'Paste "BugItGo X Y Z Pitch Yaw Roll", "(X=1,Y=2,Z=3)" or "(Pitch=0,Yaw=90,Roll=0)".'
_BUG_IT_GO = re.compile(r"\bBugItGo[ \t]+([-+−.\d][^\r\n\"']*)", re.IGNORECASE)
_NAMED = re.compile(r"\b(X|Y|Z|P|R|Pitch|Yaw|Roll)\s*=\s*([^\s,;()?\"']+)", re.IGNORECASE)
_NAMED_WITH_COMMA = re.compile(r"=\s*[-+−]?\d+,\d")


class PastedPose(NamedTuple):
    """A location, a rotation or both, as they were read from text."""

    aim: PoseOverride
    may_be_the_pawns: bool
    """A running game's BugIt prints where the pawn is, which is not where its camera is."""


def _signed(rotation: Rotator) -> Rotator:
    """Returns the rotation with a downward pitch made negative. The game prints 10 degrees down as a pitch of 350."""
    pitch, yaw, roll = rotation
    if 180 < pitch <= 360:
        pitch = round(pitch - 360, 9)
    return (pitch, yaw, roll)


def _from_numbers(text: str) -> PoseOverride:
    """Parses three bare numbers as a location, or six as a location and a rotation. Raises ValueError."""
    refuse_decimal_comma(text)
    numbers = split_numbers(text)
    if len(numbers) not in (3, 6):
        advice = DECIMAL_COMMA if len(numbers) > 3 and "," in text else ""
        message = f"Expected three numbers, or six with a rotation, found {show(text.strip())}."
        raise ValueError(f"{message} {_ADVICE}{advice}")
    return PoseOverride(to_vector(numbers[:3]), _signed(to_rotator(numbers[3:])) if numbers[3:] else None)


def _from_names(pairs: list[tuple[str, str]], text: str) -> PoseOverride:
    """Builds a pose from the (name, number) pairs that were found in `text`, three at a time. Raises ValueError."""
    if _NAMED_WITH_COMMA.search(text):
        raise ValueError(f"Expected one number for each name, found {show(text.strip())}.{DECIMAL_COMMA}")
    triples = [dict(pairs[start : start + 3]) for start in range(0, len(pairs), 3)]
    locations = [triple for triple in triples if "x" in triple or "X" in triple]
    rotations = [triple for triple in triples if triple not in locations]
    if len(locations) > 1 or len(rotations) > 1 or len(pairs) % 3 or any(len(triple) < 3 for triple in triples):
        message = f"Expected three numbers for a location or a rotation, each named once, found {show(text.strip())}."
        raise ValueError(f"{message} {_ADVICE}")
    location = to_vector(locations[0]) if locations else None
    rotation = _signed(to_rotator(rotations[0])) if rotations else None
    return PoseOverride(location, rotation)


def read_pose(text: str) -> PastedPose:
    """Parses a location, a rotation or both, in any spelling that Unreal prints or copies.

    Three bare numbers are a location. Raises ValueError with advice.
    """
    if command := _BUG_IT_GO.search(text):
        return PastedPose(_from_numbers(command[1]), True)
    if pairs := _NAMED.findall(text):
        return PastedPose(_from_names(pairs, text), False)
    return PastedPose(_from_numbers(text), False)


def read_located_pose(text: str) -> PoseOverride:
    """Parses a location or a whole pose. Raises ValueError with advice, also for a rotation alone."""
    with suppress(ValueError):
        refuse_decimal_comma(text)
        return PoseOverride(to_vector(text))
    if (aim := read_pose(text).aim).location is None:
        raise ValueError(f"Expected a location, found only a rotation: {show(text)}. {_ADVICE}")
    return aim


def read_rotation(text: str) -> Rotator:
    """Parses three bare numbers as a rotation, or takes the rotation of any pose. Raises ValueError with advice."""
    with suppress(ValueError):
        refuse_decimal_comma(text)
        return _signed(to_rotator(text))
    if (rotation := read_pose(text).aim.rotation) is None:
        raise ValueError(f"Expected a rotation, found only a location: {show(text)}. {_ADVICE}")
    return rotation


def _decimals(values: Vec3) -> list[str]:
    """Returns each number as text with six decimals."""
    return [f"{round(value, 6) + 0.0:.6f}" for value in values]  # Adding zero takes the sign off -0.


def bug_it_go(pose: Pose) -> str:
    """Returns the `BugItGo` console command that puts the editor's camera at a pose."""
    return " ".join(("BugItGo", *_decimals(pose.location), *_decimals(pose.rotation)))


def bug_it_go_for_the_game(player: Player, view: Pose) -> str:
    """Returns the `BugItGo` console command that gives a running game's camera the pose `view`.

    The location in it is the pawn's centre, since that is what the game moves.
    """
    return bug_it_go(view._replace(location=pawn_center(player, view)))


def view_of_pawn(terrain: "Terrain", player: Player, center: Vec3, rotation: Rotator) -> Pose:
    """Returns the camera's pose for a pawn whose centre the game has printed.

    The pawn counts as standing, unless only a crouched one could be there.
    """
    from aimscope.game.pawn.ground import fault_of  # It needs compiled code, which is slow to import.

    views = [camera_over(player, center, rotation, stance) for stance in (Stance.STANDING, Stance.CROUCHED)]
    return next((view for view in views if not fault_of(terrain, view)), views[0])
