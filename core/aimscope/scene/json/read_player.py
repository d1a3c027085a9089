"""Reads a scene's `player`."""

from typing import Any

from aimscope.files.limits import ITEMS
from aimscope.files.nodes import Fields, Node
from aimscope.files.values import to_boolean, to_number, to_quantity, to_vector
from aimscope.scene.definitions.library import Library
from aimscope.scene.definitions.sections import bare_id
from aimscope.scene.definitions.validation import Reference, findings_behind
from aimscope.scene.json.parse_cache import OnceKeys
from aimscope.scene.model import Player
from aimscope.scene.pawn import Pawn
from aimscope.scene.pose_override import POSE_KEYS, read_pose_override

PAWN_LENGTHS = {
    "radius": ("radius", 5.0, 200.0),
    "halfHeight": ("half_height", 5.0, 500.0),
    "crouchedHalfHeight": ("crouched_half_height", 0.0, 500.0),
    "jumpHeight": ("jump_height", 0.0, 1000.0),
    "jumpLength": ("jump_length", 0.0, 2000.0),
    "stepHeight": ("step_height", 0.0, 200.0),
    "walkableSlope": ("walkable_slope", 0.0, 85.0),
}
"""Each key's field of Pawn, and its range."""
_PAWN_KEYS = (*PAWN_LENGTHS, "pitchLimits")
_PLAYER_KEYS = (*_PAWN_KEYS, "fov", "cameraOffset", "baseEyeHeight", "latency", "highlight", "inventory", "tags")
_STRAIGHT_UP_DEGREES = 90
_WIDEST_FOV_DEGREES = 180


def _read_inventory(node: Node, library: Library, once_keys: OnceKeys) -> dict[str, int]:
    """Reads the quantity of each starting item, and reports the faults of the items' definitions."""
    inventory: dict[str, int] = {}
    for written, count in node.entries():
        item = bare_id(written)
        if item in inventory:
            count.warn("duplicate-key", f'"{item}" is given twice, and the last one is used. Keep one of them.')
        node.findings += findings_behind(Reference(library.objects, item, "item", count), library, once_keys.is_new)
        inventory[item] = count.read(to_quantity)
    node.within(ITEMS, sum(inventory.values()))
    return inventory


def _read_pitch_limits(node: Node) -> tuple[float, float]:
    limits = [float(item.read(to_number)) for item in node.items()]
    if len(limits) != 2 or not -_STRAIGHT_UP_DEGREES <= limits[0] <= limits[1] <= _STRAIGHT_UP_DEGREES:
        raise node.error("Expected the lowest and the highest pitch, from -90 to 90, as in [-79, 80].")
    return limits[0], limits[1]


def _read_pawn(fields: Fields, default: Pawn) -> Pawn:
    """Reads the pawn's keys over `default`. A crouched height that is left out is fitted to the capsule."""
    given: dict[str, Any] = {"camera_offset": fields.read("cameraOffset", to_vector, default.camera_offset)}
    for key, (name, low, high) in PAWN_LENGTHS.items():
        value = float(fields.read(key, to_number, getattr(default, name)))
        if not low <= value <= high:
            raise fields.require(key).error(f"Expected a number from {low:g} to {high:g}, found {value:g}.")
        given[name] = value
    if node := fields.get("pitchLimits"):
        given["lowest_pitch"], given["highest_pitch"] = _read_pitch_limits(node)
    pawn = default._replace(**given)
    if not fields.get("crouchedHalfHeight") and pawn.crouched_half_height:
        pawn = pawn._replace(crouched_half_height=min(max(pawn.crouched_half_height, pawn.radius), pawn.half_height))
    if not pawn.radius <= pawn.half_height_when(True) <= pawn.half_height:
        raise fields.node.error("The capsule needs radius <= crouchedHalfHeight <= halfHeight. Change one of them.")
    return pawn


def read_player(node: Node | None, library: Library, once_keys: OnceKeys, default: Player) -> Player:
    """Reads a `player` object. Whatever it leaves out comes from `default`. Raises InputError."""
    if node is None:
        return default
    fields = node.fields(*POSE_KEYS, *_PLAYER_KEYS)
    fov = fields.read("fov", to_number, default.fov_degrees)
    if not 0 < fov < _WIDEST_FOV_DEGREES:
        raise fields.require("fov").error(f"The field of view must be between 0 and 180 degrees, found {fov:g}.")
    inventory = fields.get("inventory")
    items = _read_inventory(inventory, library, once_keys) if inventory else default.inventory
    pawn = _read_pawn(fields, default.pawn)
    written = read_pose_override(fields)
    latency = fields.get("latency")
    tags = fields.get("tags")
    return Player(
        pose=written.applied_to(default.pose, pawn),
        written=(*default.written, written),
        aimed=default.aimed or bool(fields.among(("rotation", "lookAt"))),
        fov_degrees=fov,
        pawn=pawn,
        base_eye_height_cm=fields.read("baseEyeHeight", to_number, default.base_eye_height_cm),
        latency_s=latency.non_negative() if latency else default.latency_s,
        highlight=fields.read("highlight", to_boolean, default.highlight),
        inventory=items,
        tags=tags.tags() if tags else default.tags,
    )
