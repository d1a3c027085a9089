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
_CUPBOARDS_APART_CM = 400


def _box(name: str, half: list[float], location: list[float] | None = None) -> dict:
    return {"id": name, "collision": [{"box": half}], **({"location": location} if location else {})}


def _room(number: int, x: float, y: float, chance: random.Random) -> list[dict]:
    """Returns the JSON of the actors of one room, whose centre is at (x, y)."""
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
            "scope": [drawer["id"]],
            "properties": {"ClosedPosition": drawer["location"], "OpenPosition": [-33, *drawer["location"][1:]]},
        }
        for drawer in drawers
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
    """Returns the JSON of a scene of rooms with `primitives` boxes in all.

    The player starts in the middle room, looking at a drawer.
    """
    chance, centers = random.Random(1), _room_centers(primitives)
    actors = [actor for number, center in enumerate(centers) for actor in _room(number, *center, chance)]
    middle = [sum(axis) / len(centers) for axis in zip(*centers, strict=True)]
    x, y = min(centers, key=lambda center: math.dist(center, middle))
    player = {"location": [x + 120, y + 40, 161], "lookAt": [x + 236, y + 30, 82]}
    return {"format": 1, "name": f"{primitives:,} primitives", "player": player, "actors": actors}


def _cupboard(index: int, x: float, y: float) -> list[dict]:
    """Returns the JSON of a cupboard with a hinged door and a drawer, and of an item behind each."""
    sides = [{"box": [25, 1, 80], "location": [0, side, 80]} for side in (-30, 30)]
    boards = [{"box": [25, 30, 1], "location": [0, 0, height]} for height in (60, 95, 160)]
    body = {"id": "body", "collision": [*sides, *boards, {"box": [1, 30, 80], "location": [25, 0, 80]}]}
    leaf = {"id": "leaf", "location": [-26, -30, 128], "collision": [{"box": [1, 30, 32], "location": [0, 30, 0]}]}
    tray = [{"box": [24, 28, 1], "location": [0, 0, 63]}, {"box": [1, 30, 18], "location": [-26, 0, 78]}]
    slide = {"SlideDirection": "[-1, 0, 0]", "OpenDistance": "40"}
    movers = [{"type": "Hinged", "scope": ["leaf"]}, {"type": "Sliding", "scope": ["drawer"], "properties": slide}]
    name = f"Cupboard_{index}"
    primitives = [body, leaf, {"id": "drawer", "collision": tray}]
    item = {"primitives": [_box("body", [4, 4, 4])], "capabilities": [{"type": "Pickup", "scope": ["actor"]}]}
    return [
        {"id": name, "location": [x, y, 0], "primitives": primitives, "capabilities": movers},
        {"id": f"Jar_{index}", "location": [x, y, 100], **item},
        {"id": f"Coin_{index}", "location": [0, 0, 68], "attachTo": f"{name}/drawer", **item},
    ]


def level_of_doors(doors: int) -> dict:
    """Returns the JSON of a floor with rows of cupboards, which have `doors` doors and drawers in all."""
    across = math.ceil(math.sqrt(doors / 2))
    half = across * _CUPBOARDS_APART_CM / 2
    actors = [{"id": "Floor", "primitives": [_box("body", [half, half, 5], [half, half, -5])]}]
    for index in range(doors // 2):
        row, column = divmod(index, across)
        actors += _cupboard(index, (column + 0.5) * _CUPBOARDS_APART_CM, (row + 0.5) * _CUPBOARDS_APART_CM)
    return {"format": 2, "name": f"{doors:,} doors", "player": {"location": [60, 60, 161]}, "actors": actors}


def write_level(size: int, folder: Path, make: Callable[[int], dict] = level) -> Path:
    """Writes the scene `make(size)` into the folder, and returns the file's path."""
    path = folder / f"{make.__name__}-{size}.scene.json"
    path.write_text(json.dumps(make(size)))
    return path


def views(primitives: int, count: int) -> list[Pose]:
    """Returns `count` standing poses all over a level of the given size, each looking towards a table or a dresser."""
    chance, centers = random.Random(2), _room_centers(primitives)
    poses = []
    for _ in range(count):
        x, y = chance.choice(centers)
        dx, dy, z = chance.choice(((-140, -140, 80), (60, 180, 80), (238, 0, 55)))
        eye = (x + min(dx + chance.uniform(-130, 130), 200), y + min(dy + chance.uniform(-130, 130), 260), 161.0)
        point = (x + dx + chance.uniform(-50, 50), y + dy + chance.uniform(-40, 40), z + chance.uniform(-15, 15))
        poses.append(Pose(eye, look_at(eye, point)))
    return poses
