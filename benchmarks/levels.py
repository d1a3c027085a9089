"""Generated levels: the same furnished room over and over, so that every size has one density.

Every shape is a box. `furnished.py` has the same rooms in hulls and triangles.
"""

import json
import math
import random
from collections.abc import Callable
from pathlib import Path

from aimscope.geometry.transforms import Pose, look_at

SIZES = (1_000, 10_000, 100_000)
PRIMITIVES_IN_A_ROOM = 50
ROOM_CM = 600


def _box(name: str, half: list[float], location: list[float] | None = None) -> dict:
    return {"id": name, "collision": [{"box": half}], **({"location": location} if location else {})}


def _room(number: int, x: float, y: float, chance: random.Random) -> list[dict]:
    actors = []

    def add(kind: str, at: tuple[float, float, float], primitives: list[dict], yaw: float = 0, **keys) -> None:
        location = [round(x + at[0], 1), round(y + at[1], 1), at[2]]
        name = f"{kind}_{number}_{len(actors)}"
        actors.append({"id": name, "location": location, "rotation": [0, yaw, 0], "primitives": primitives, **keys})

    def small_thing(at: tuple[float, float, float], *, is_item: bool) -> None:
        half = [round(chance.uniform(3, 8), 1) for _ in range(3)]
        keys = {"capabilities": [{"type": "Pickup", "scope": ["actor"]}]} if is_item else {}
        body = [_box("body", half, [0, 0, half[2]])]
        add("Item" if is_item else "Clutter", at, body, round(chance.uniform(0, 90), 1), **keys)

    add("Floor", (0, 0, -5), [_box("body", [300, 300, 5])])
    add("Wall", (294, -50, 130), [_box("body", [6, 250, 130])])
    add("Wall", (-50, 294, 130), [_box("body", [250, 6, 130])])
    drawers = [
        _box(f"drawer{row}{side}", [21, 27, 12], [-3, side * 60 - 30, 22 + 30 * row])
        for row in range(3)
        for side in range(2)
    ]
    slides = [
        {
            "type": "Sliding",
            "scope": [each["id"]],
            "properties": {"ClosedPosition": each["location"], "OpenPosition": [-33, *each["location"][1:]]},
        }
        for each in drawers
    ]
    add("Dresser", (260, 0, 0), [_box("body", [22, 63, 52], [0, 0, 52]), *drawers], capabilities=slides)
    for table_x, table_y in ((-140, -140), (60, 180)):
        legs = [_box(f"leg{i}", [3, 3, 36], [i % 2 * 110 - 55, i // 2 * 70 - 35, 36]) for i in range(4)]
        add("Table", (table_x, table_y, 0), [_box("top", [60, 40, 2], [0, 0, 74]), *legs])
        for i in range(8):
            spot = (table_x + i % 4 * 28 - 42 + chance.uniform(-3, 3), table_y + i // 4 * 44 - 22, 76)
            small_thing(spot, is_item=i % 3 != 2)
    for i in range(14):
        small_thing((i % 7 * 70 - 230 + chance.uniform(-20, 20), -260 if i < 7 else 40, 0), is_item=i % 4 == 0)
    return actors


def _room_centers(primitives: int) -> list[tuple[int, int]]:
    rooms = primitives // PRIMITIVES_IN_A_ROOM
    across = math.ceil(math.sqrt(rooms))
    return [(room % across * ROOM_CM, room // across * ROOM_CM) for room in range(rooms)]


def level(primitives: int) -> dict:
    """The player starts in the middle room, looking at a drawer."""
    chance, centers = random.Random(1), _room_centers(primitives)
    actors = [actor for number, center in enumerate(centers) for actor in _room(number, *center, chance)]
    middle = [sum(axis) / len(centers) for axis in zip(*centers, strict=True)]
    x, y = min(centers, key=lambda center: math.dist(center, middle))
    player = {"location": [x + 120, y + 40, 161], "lookAt": [x + 236, y + 30, 82]}
    return {"format": 1, "name": f"{primitives:,} primitives", "player": player, "actors": actors}


def write_level(size: int, folder: Path, make: Callable[[int], dict] = level) -> Path:
    path = folder / f"{make.__name__}-{size}.scene.json"
    path.write_text(json.dumps(make(size)))
    return path


def views(primitives: int, count: int) -> list[Pose]:
    """From standing height all over the level, each looking towards a table or the dresser nearby."""
    chance, centers = random.Random(2), _room_centers(primitives)
    poses = []
    for _ in range(count):
        x, y = chance.choice(centers)
        dx, dy, z = chance.choice(((-140, -140, 80), (60, 180, 80), (238, 0, 55)))
        eye = (x + min(dx + chance.uniform(-130, 130), 200), y + min(dy + chance.uniform(-130, 130), 260), 161.0)
        point = (x + dx + chance.uniform(-50, 50), y + dy + chance.uniform(-40, 40), z + chance.uniform(-15, 15))
        poses.append(Pose(eye, look_at(eye, point)))
    return poses
