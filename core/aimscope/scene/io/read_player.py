"""Reads a scene's `player`."""

from aimscope.definitions.library import Library
from aimscope.definitions.sections import bare_id
from aimscope.definitions.validation import Reference, findings_behind
from aimscope.reading.limits import ITEMS
from aimscope.reading.nodes import Node
from aimscope.reading.values import to_boolean, to_number, to_quantity, to_vector
from aimscope.scene.io.parse_cache import OnceKeys
from aimscope.scene.model import Player
from aimscope.scene.pose_override import POSE_KEYS, read_pose_override

_PLAYER_KEYS = ("fov", "cameraOffset", "baseEyeHeight", "latency", "highlight", "inventory", "tags")


def _read_inventory(node: Node, library: Library, once_keys: OnceKeys) -> dict[str, int]:
    inventory: dict[str, int] = {}
    for written, count in node.entries():
        item = bare_id(written)
        if item in inventory:
            count.warn("duplicate-key", f'"{item}" is given twice, and the last one is used. Keep one of them.')
        node.findings += findings_behind(Reference(library.objects, item, "item", count), library, once_keys.is_new)
        inventory[item] = count.read(to_quantity)
    node.within(ITEMS, sum(inventory.values()))
    return inventory


def read_player(node: Node | None, library: Library, once_keys: OnceKeys, default: Player) -> Player:
    """What it leaves out comes from `default`."""
    if node is None:
        return default
    fields = node.fields(*POSE_KEYS, *_PLAYER_KEYS)
    fov = fields.read("fov", to_number, default.fov_degrees)
    if not 0 < fov < 180:
        raise fields.require("fov").error(f"The field of view must be between 0 and 180 degrees, found {fov:g}.")
    latency, inventory, tags = fields.get("latency"), fields.get("inventory"), fields.get("tags")
    items = _read_inventory(inventory, library, once_keys) if inventory else default.inventory
    return Player(
        pose=(written := read_pose_override(fields)).applied_to(default.pose),
        written=(*default.written, written),
        aimed=default.aimed or bool(fields.among(("rotation", "lookAt"))),
        fov_degrees=fov,
        camera_offset=fields.read("cameraOffset", to_vector, default.camera_offset),
        base_eye_height_cm=fields.read("baseEyeHeight", to_number, default.base_eye_height_cm),
        latency_s=latency.non_negative() if latency else default.latency_s,
        highlight=fields.read("highlight", to_boolean, default.highlight),
        inventory=items,
        tags=tags.tags() if tags else default.tags,
    )
