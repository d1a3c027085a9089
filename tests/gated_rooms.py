"""Rows of rooms with locked gates, keys and drops. The player starts in the first room, which is the westernmost."""

from builders import capability
from halls import block, item, solid

ROOM_CM = 600
DEEP_CM = 300
_WIDE = (-200, 200)
_WALL = (-1000, 500)


def option(item_id, to, quantity=1):
    return {"text": "Yes", "next": to, "condition": {"type": "inventory", "id": item_id, "quantity": quantity}}


def tree(name, **nodes):
    return {"id": name, "startNode": next(iter(nodes)), "nodes": nodes}


def key_definition(name):
    return {
        "id": name,
        "meshes": [{"id": "body", "asset": "SM_Key"}],
        "capabilities": [{"type": "Pickup", "scope": ["actor"]}],
        "sections": {"item": {"maxStack": 9}},
    }


def _pieces(name, shapes):
    """An actor with a primitive for each shape, since all the shapes of one primitive are tested together."""
    return {
        "id": name,
        "primitives": [{"id": f"part{index}", "collision": [each]} for index, each in enumerate(shapes)],
    }


class Rooms:
    """Builds a scene. Each of `floors` is the height of one room, and a step down of DEEP_CM cannot be undone."""

    def __init__(self, *floors):
        self.floors = floors
        self.actors = []
        self.definitions = {}
        self._walls = [
            block((-20, 0), _WIDE, _WALL),
            block((self.x(len(floors)), self.x(len(floors)) + 20), _WIDE, _WALL),
        ]
        self._cells = set()
        self._things = [0] * len(floors)

    @staticmethod
    def x(room):
        return ROOM_CM * room

    def _spot(self, room):
        """Returns a free spot along the south wall, too far from the other rooms to be got from them."""
        count = self._things[room]
        self._things[room] += 1
        return [self.x(room) + 270 + 30 * (count % 3), -170 + 35 * (count // 3), self.floors[room] + 3]

    def lock(self, name, location, yaw, key, consumes=False, actions=()):
        """Adds a locked gate, 100 cm wide and 200 high, with its middle at `location`."""
        opening = [*([f"inventory.consume:{key}"] if consumes else []), "lock.unlock", *actions]
        self.define(tree(f"DLG_{name}", shut={"options": [option(key, "open")]}, open={"actions": opening}))
        leaf = {"id": "leaf", "location": [0, -50, -100], "collision": [block((-2, 2), (0, 100), (0, 200))]}
        capabilities = [
            capability("Hinged", "leaf"),
            capability("Lockable", "leaf", LockTag=name),
            capability("Dialogue", "actor", DialogueTreeAsset=f"DLG_{name}"),
        ]
        gate = {"id": name, "location": location, "rotation": [0, yaw, 0], "primitives": [leaf]}
        self.actors.append(gate | {"capabilities": capabilities})
        return self.define(key_definition(key))

    def define(self, *definitions):
        self.definitions |= {each.get("id") or each["profileId"]: each for each in definitions}
        return self

    def gate(self, name, room, key, *, consumes=False, actions=()):
        """Puts a wall with a locked gate at the west end of a room."""
        x, z = self.x(room), self.floors[room]
        across = (x - 8, x + 8)
        self._walls += [block(across, side, _WALL) for side in ((-200, -50), (50, 200))]
        self._walls.append(block(across, (-50, 50), (z + 200, 500)))
        return self.lock(name, [x, 0, z + 100], 0, key, consumes, actions)

    def cell(self, name, room, key, *, consumes=False):
        """Puts a cell north of a room, behind the locked gate `name`, with the target `name`Prize in it."""
        x, z = self.x(room) + 300, self.floors[room]
        self._cells.add(room)
        self._walls += [block(side, (200, 220), _WALL) for side in ((x - 300, x - 50), (x + 50, x + 300))]
        self._walls += [block(side, (220, 620), _WALL) for side in ((x - 170, x - 150), (x + 150, x + 170))]
        self._walls += [
            block((x - 150, x + 150), (600, 620), _WALL),
            block((x - 50, x + 50), (200, 220), (z + 200, 500)),
        ]
        self.actors.append(solid(f"{name}Floor", block((x - 150, x + 150), (200, 600), (-1000, z))))
        self.actors.append(item(x, 540, z + 5, id=f"{name}Prize"))
        return self.lock(name, [x, 210, z + 100], 90, key, consumes)

    def key(self, name, room):
        taken = sum(actor.get("definition") == name for actor in self.actors)
        self.actors.append({"id": name + "_" * taken, "definition": name, "location": self._spot(room)})
        return self.define(key_definition(name))

    def crate(self, name, room, loot, fewest, most):
        container = key_definition(name) | {"capabilities": [{"type": "LootContainer", "scope": ["actor"]}]}
        entries = [{"objectId": each} for each in loot]
        profile = {"profileId": f"{name}Loot", "pickCountMin": fewest, "pickCountMax": most, "entries": entries}
        self.actors.append({"id": name, "definition": name, "location": self._spot(room)})
        storage = {"sections": {"storage": {"lootProfileId": f"{name}Loot"}}}
        return self.define(container | storage, profile, *map(key_definition, loot))

    def speaker(self, name, room, *trees):
        talk = capability("Dialogue", "actor", DialogueTreeAsset=trees[0]["id"])
        body = {"id": "body", "collision": [{"box": [6, 6, 3]}]}
        self.actors.append({"id": name, "location": self._spot(room), "primitives": [body], "capabilities": [talk]})
        return self.define(*trees)

    def item(self, room, name="Item"):
        x, y, z = self._spot(room)
        self.actors.append(item(x, y, z + 2, id=name))
        return self

    def document(self, **keys):
        rooms = [(self.x(room), self.x(room + 1)) for room in range(len(self.floors))]
        floors = [block(span, _WIDE, (-1000, z)) for span, z in zip(rooms, self.floors, strict=True)]
        sides = [block(span, (-220, -200), _WALL) for span in rooms]
        sides += [block(span, (200, 220), _WALL) for room, span in enumerate(rooms) if room not in self._cells]
        return {
            "player": {"location": [100, 0, self.floors[0] + 161]},
            "actors": [_pieces("Floor", floors), _pieces("Walls", [*self._walls, *sides]), *self.actors],
            "definitions": list(self.definitions.values()),
            "assets": {"SM_Key": {"collision": [{"box": [6, 6, 3]}]}},
            **keys,
        }


def chain_of_locks(count):
    """Each room holds the key of the next gate, which uses it up, and the last holds Item."""
    rooms = Rooms(*[0] * (count + 1))
    for index in range(count):
        rooms.key(f"Key{index}", index).gate(f"Gate{index}", index + 1, f"Key{index}", consumes=True)
    return rooms.item(count)


def row_of_cells(count, keys):
    """Each cell's gate uses up a Key, and the first room holds `keys` of them."""
    rooms = Rooms(*[0] * count)
    for index in range(count):
        rooms.cell(f"Cell{index}", index, "Key", consumes=True)
    for _ in range(keys):
        rooms.key("Key", 0)
    return rooms
