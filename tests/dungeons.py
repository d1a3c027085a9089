"""Small random dungeons of rooms, drops, locks and keys: each as a plan, and as a scene that is true to the plan.

The rooms are cut into rock on a grid, and corridors join them. Everything is far from its limit: a storey is too high
to climb, and nothing can be got from another room.
"""

from itertools import pairwise, product
from typing import NamedTuple

from builders import capability
from gated_rooms import key_definition, option, tree
from halls import block, item, solid

COLUMNS, ROWS = 3, 2
ROOM_CM = 300
CORRIDOR_CM = 200
STOREY_CM = 240
HALL_EXTRA_CM = 800
"""A hall reaches this much farther outwards than a room, which makes it too large for a trap."""
_PITCH_CM = ROOM_CM + CORRIDOR_CM
_CORNERS = ((-110, -110), (110, 110), (-110, 110), (110, -110))


class Passage(NamedTuple):
    """A corridor between two rooms. It has stairs if their storeys differ, unless it is a drop from the first."""

    rooms: tuple
    is_drop: bool = False
    needs: str = ""
    """The kind of key that unlocks its gate, if it has a gate."""
    consumes: bool = False

    @property
    def name(self):
        return "Gate" + "_".join(f"{column}{row}" for column, row in self.rooms)


class Key(NamedTuple):
    name: str
    kind: str
    room: tuple


class Dungeon(NamedTuple):
    """A plan. A room is its column and its row."""

    storeys: dict
    start: tuple
    passages: tuple
    keys: tuple
    treasures: tuple
    """Each is a name and a room."""
    hall: tuple | None = None
    """The one room that is large. It is in a corner of the grid."""

    @property
    def targets(self):
        gates = {passage.name for passage in self.passages if passage.needs}
        return gates | {key.name for key in self.keys} | {name for name, _ in self.treasures}

    def spans(self, room):
        """Returns a room's (low, high) along X and along Y."""
        extra = HALL_EXTRA_CM if room == self.hall else 0
        spans = [(_PITCH_CM * index - ROOM_CM / 2, _PITCH_CM * index + ROOM_CM / 2) for index in room]
        return [
            (low, high + extra) if index else (low - extra, high)
            for index, (low, high) in zip(room, spans, strict=True)
        ]

    def area_m2(self, room):
        (west, east), (south, north) = self.spans(room)
        return (east - west) * (north - south) / 100**2

    def floor_z(self, room):
        return STOREY_CM * self.storeys[room]


def _neighbours(room):
    column, row = room
    around = ((column - 1, row), (column + 1, row), (column, row - 1), (column, row + 1))
    return [(x, y) for x, y in around if 0 <= x < COLUMNS and 0 <= y < ROWS]


def _level_passage(chance, rooms, kinds):
    if chance.random() < 0.2:
        return Passage(rooms)
    return Passage(rooms, needs=chance.choice(kinds), consumes=chance.random() < 0.6)


def _passage_between(chance, rooms, storeys, kinds):
    """Returns a random passage that suits the storeys of two rooms."""
    upper, lower = sorted(rooms, key=storeys.get, reverse=True)
    fall = storeys[upper] - storeys[lower]
    if not fall:
        return _level_passage(chance, rooms, kinds)
    has_stairs = fall == 1 and chance.random() < 0.25
    return Passage((upper, lower), is_drop=not has_stairs)


def random_dungeon(chance):
    """Returns a plan in which every room could be come to, were it not for the locks."""
    kinds = chance.choice([["Red"], ["Red", "Blue"]])
    start = chance.choice(list(product(range(COLUMNS), range(ROWS))))
    storeys = {start: 0}
    passages = []
    for _ in range(chance.randint(2, COLUMNS * ROWS - 1)):
        old, new = chance.choice([(old, new) for old in storeys for new in _neighbours(old) if new not in storeys])
        rise = chance.choices([0, -1, 1], weights=[6, 3, 1])[0]
        storeys[new] = storeys[old] + rise
        passages.append(Passage((old, new)) if rise > 0 else _passage_between(chance, (old, new), storeys, kinds))

    rooms = list(storeys)
    joined = [set(passage.rooms) for passage in passages]
    for one, other in product(rooms, rooms):
        if one < other and other in _neighbours(one) and {one, other} not in joined and chance.random() < 0.5:
            passages.append(_passage_between(chance, (one, other), storeys, kinds))

    places = [chance.choice([start, chance.choice(rooms)]) for _ in range(chance.randint(1, len(_CORNERS) - 1))]
    keys = [Key(f"Key{index}", chance.choice(kinds), room) for index, room in enumerate(places)]
    treasures = [(f"Gold{column}{row}", (column, row)) for column, row in rooms if chance.random() < 0.7]
    corners = [room for room in rooms if room[0] in (0, COLUMNS - 1) and storeys[room] < 0]
    return Dungeon(storeys, start, tuple(passages), tuple(keys), tuple(treasures), chance.choice([None, *corners]))


def _stretch(passage, near, far):
    """Returns the spans along X and Y of a part of a corridor, which is measured from its first room."""
    spans = []
    for first, second in zip(*passage.rooms, strict=True):
        middle = _PITCH_CM * first
        offsets = [(second - first) * (ROOM_CM / 2 + along) for along in (near, far)] if first != second else (-50, 50)
        spans.append(tuple(sorted(middle + offset for offset in offsets)))
    return spans


def _rock(dungeon, bottom, top):
    """Returns the actors Floor and Walls: boxes that rise to the floor of a room or a corridor, or else to `top`."""
    cuts = [(dungeon.spans(room), dungeon.floor_z(room)) for room in dungeon.storeys]
    for passage in dungeon.passages:
        cuts.append((_stretch(passage, 0, CORRIDOR_CM), min(map(dungeon.floor_z, passage.rooms))))
    lines = [sorted({end for spans, _ in cuts for end in spans[axis]}) for axis in (0, 1)]
    bands = [list(pairwise([ends[0] - 20, *ends, ends[-1] + 20])) for ends in lines]

    def is_cut(x, y):
        return any(xs[0] <= x[0] < xs[1] and ys[0] <= y[0] < ys[1] for (xs, ys), _ in cuts)

    floors = [block(*spans, (bottom, z)) for spans, z in cuts]
    walls = [block(x, y, (bottom, top)) for x, y in product(*bands) if not is_cut(x, y)]
    return [solid("Floor", *floors), solid("Walls", *walls)]


def _fittings(dungeon, passage, top):
    """Returns the boxes in a corridor: the wall over a gate or at the foot of a drop, or the stairs."""
    first, second = map(dungeon.floor_z, passage.rooms)
    if passage.needs:
        return [block(*_stretch(passage, 92, 108), (first + 200, top))]
    if passage.is_drop:  # The wall keeps a jump from any stairs from reaching the ledge.
        return [block(*_stretch(passage, 180, 200), (second + 200, top))]
    if first == second:
        return []
    heights = [first + (second - first) * step / 6 for step in range(1, 6)]
    low = min(first, second)
    return [block(*_stretch(passage, 40 * step, 40 * step + 40), (low, z)) for step, z in enumerate(heights)]


def _gate(dungeon, passage):
    """Returns the locked door in the middle of a corridor."""
    first, second = passage.rooms
    x, y = (sum(span) / 2 for span in _stretch(passage, 0, CORRIDOR_CM))
    leaf = {"id": "leaf", "location": [0, -50, -100], "collision": [block((-2, 2), (0, 100), (0, 200))]}
    return {
        "id": passage.name,
        "location": [x, y, dungeon.floor_z(first) + 100],
        "rotation": [0, 90 if first[0] == second[0] else 0, 0],
        "primitives": [leaf],
        "capabilities": [
            capability("Hinged", "leaf"),
            capability("Lockable", "leaf", LockTag=passage.name),
            capability("Dialogue", "actor", DialogueTreeAsset=f"DLG_{passage.name}"),
        ],
    }


def _dialogue(passage):
    actions = [f"inventory.consume:{passage.needs}", "lock.unlock"] if passage.consumes else ["lock.unlock"]
    return tree(f"DLG_{passage.name}", shut={"options": [option(passage.needs, "open")]}, open={"actions": actions})


def point_in(dungeon, room, offset, height):
    """Returns the point that is `offset` from the middle of a room's cell, and `height` above its floor."""
    return [_PITCH_CM * room[0] + offset[0], _PITCH_CM * room[1] + offset[1], dungeon.floor_z(room) + height]


def document_of(dungeon):
    """Returns the scene of a plan."""
    heights = list(map(dungeon.floor_z, dungeon.storeys))
    top = max(heights) + 400
    actors = _rock(dungeon, min(heights) - 20, top)
    if fittings := [box for passage in dungeon.passages for box in _fittings(dungeon, passage, top)]:
        actors.append(solid("Fittings", *fittings))

    locked = [passage for passage in dungeon.passages if passage.needs]
    actors += [_gate(dungeon, passage) for passage in locked]
    for key, corner in zip(dungeon.keys, _CORNERS[1:], strict=False):
        actors.append({"id": key.name, "definition": key.kind, "location": point_in(dungeon, key.room, corner, 3)})
    actors += [item(*point_in(dungeon, room, _CORNERS[0], 5), id=name) for name, room in dungeon.treasures]
    return {
        "player": {"location": point_in(dungeon, dungeon.start, (0, 0), 161)},
        "actors": actors,
        "definitions": [key_definition("Red"), key_definition("Blue"), *map(_dialogue, locked)],
        "assets": {"SM_Key": {"collision": [{"box": [6, 6, 3]}]}},
    }
