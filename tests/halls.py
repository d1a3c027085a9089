"""Halls whose audit is plain by construction. The player starts in the west, and Item lies in the east."""

import math

from builders import capability

KEY = {
    "id": "Key",
    "meshes": [{"id": "body", "asset": "SM_Key"}],
    "capabilities": [{"type": "Pickup", "scope": ["actor"]}],
    "sections": {"item": {}},
}
UNLOCKING = {
    "id": "DLG_Gate",
    "startNode": "shut",
    "nodes": {
        "shut": {"options": [{"text": "Use it", "next": "open", "condition": {"type": "inventory", "id": "Key"}}]},
        "open": {"actions": ["lock.unlock"]},
    },
}


def block(x, y, z):
    """A box, from a (low, high) along each axis."""
    return {
        "box": [(high - low) / 2 for low, high in (x, y, z)],
        "location": [(low + high) / 2 for low, high in (x, y, z)],
    }


def solid(name, *shapes):
    return {"id": name, "primitives": [{"id": "body", "collision": list(shapes)}]}


def item(x, y, z, **keys):
    return {
        "id": "Item",
        "location": [x, y, z],
        "primitives": [{"id": "body", "collision": [{"box": [5, 5, 5]}]}],
        "interactable": True,
        **keys,
    }


WIDE = (-300, 300)


def hall(*actors, floors=((-500, 600, 0),), thing=None, **keys):
    """Each of `floors` is from, to and a height. Item is on a post on the last, unless `thing` is given."""
    walls = [block(x, WIDE, (-400, 600)) for x in ((-520, -500), (600, 620))]
    walls += [block((-520, 620), y, (-400, 600)) for y in ((-320, -300), (300, 320))]
    top = floors[-1][2]
    mounted = (
        [thing] if thing else [solid("Post", block((440, 460), (-10, 10), (top, top + 100))), item(450, 0, top + 105)]
    )
    ground = solid("Floor", *(block((start, end), WIDE, (-400, z)) for start, end, z in floors))
    return {
        "player": {"location": [-400, 0, 161]},
        "actors": [ground, solid("Walls", *walls), *actors, *mounted],
        **keys,
    }


def divider(width, height, y=0):
    across, sides = (-8, 8), ((-300, y - width / 2), (y + width / 2, 300))
    return solid("Divider", *(block(across, side, (0, 600)) for side in sides), block(across, WIDE, (height, 600)))


def gate(*more):
    leaf = {"id": "leaf", "collision": [block((-2, 2), (0, 100), (0, 200))]}
    return {
        "id": "Gate",
        "location": [0, -50, 0],
        "primitives": [leaf],
        "capabilities": [capability("Hinged", "leaf"), *more],
    }


def locked(key_at):
    lock = capability("Lockable", "leaf", LockTag="Gate"), capability("Dialogue", "actor", DialogueTreeAsset="DLG_Gate")
    keys = [{"id": "Key", "definition": "Key", "location": [key_at, 200, 3]}] if key_at else []
    return hall(
        divider(100, 200),
        gate(*lock),
        *keys,
        definitions=[KEY, UNLOCKING],
        assets={"SM_Key": {"collision": [{"box": [6, 6, 3]}]}},
    )


def chest(**keys):
    body = [block((-25, 25), (-30, 30), z) for z in ((0, 40), (62, 64))] + [block((23, 25), (-30, 30), (40, 62))]
    body += [block((-25, 25), y, (40, 62)) for y in ((-30, -28), (28, 30))]
    tray = [
        block((-27, 22), (-28, 28), (40, 41)),
        block((-27, -25), (-30, 30), (39, 64)),
        block((20, 22), (-28, 28), (40, 61)),
    ]
    slide = capability("Sliding", "tray", SlideDirection=[-1, 0, 0], OpenDistance=42)
    parts = [{"id": "body", "collision": body}, {"id": "tray", "collision": tray}]
    thing = item(0, 0, 46, **keys) if keys else item(300, 0, 46)
    return hall({"id": "Chest", "location": [300, 0, 0], "primitives": parts, "capabilities": [slide]}, thing=thing)


def ramp(degrees, rise=250):
    run = rise / math.tan(math.radians(degrees))
    corners = [[x, y, z] for y in (-80, 80) for x, z in ((100 - run, 0), (100, rise))]
    return hall(
        solid("Ramp", {"triangles": {"vertices": corners, "faces": [[0, 1, 3], [0, 3, 2]]}}),
        floors=((-500, 100, 0), (100, 600, rise)),
    )


def stairs(tread):
    steps = [block((100 - tread * (12 - i), 100), (-50, 50), (0, 18 * (i + 1))) for i in range(12)]
    return hall(solid("Stairs", *steps), floors=((-500, 100, 0), (100, 600, 216)))


def terrace(height, *actors, **keys):
    return hall(*actors, floors=((-500, 0, 0), (0, 600, height)), **keys)


def slot(z):
    walls = [block((470, 600), WIDE, each) for each in ((0, z - 8), (z + 8, 600))]
    walls += [block((470, 600), y, (z - 8, z + 8)) for y in ((-300, -14), (14, 300))]
    return hall(solid("Slot", *walls), thing=item(585, 0, z - 3))


def duct(height):
    """A duct that runs on past the edge of a terrace, and is the only way down to Item."""
    roof = solid("Roof", block((-150, 100), WIDE, (height, 600)))
    return terrace(-200, roof)


def under_a_shelf(height):
    """Item lies on a shelf that is barred from the front. The pawn fits under it, and its camera comes out above."""
    shelf = solid("Shelf", block((0, 600), WIDE, (height, height + 3)), block((0, 2), WIDE, (height, 600)))
    return hall(shelf, thing=item(500, 0, height + 8))


def stepping_stone(y):
    """A chasm that is too wide, with one small pillar in it."""
    pillar = solid("Pillar", block((-40, 0), (y, y + 40), (-400, 0)))
    return hall(pillar, floors=((-500, -330, 0), (300, 600, 0)))


def cupboard(*shutters):
    """Item lies in a niche, behind one sliding shutter for each (name, x) of `shutters`."""
    across, up = (-30, 30), (130, 190)
    walls = [block((470, 600), WIDE, z) for z in ((0, up[0]), (up[1], 600))]
    walls += [block((470, 600), y, up) for y in ((-300, across[0]), (across[1], 300))]
    doors = [
        {
            "id": name,
            "location": [x, 0, 0],
            "primitives": [{"id": "leaf", "collision": [block((-2, 2), across, up)]}],
            "capabilities": [capability("Sliding", "leaf", SlideDirection=[0, 1, 0], OpenDistance=70)],
        }
        for name, x in shutters
    ]
    return hall(solid("Niche", *walls), *doors, thing=item(560, 0, up[0] + 5))


# Each takes a number from 0 to 1 that resizes it within its margins, and has the needs or the code that it must give.
HALLS = {
    "doorway": (lambda t: hall(divider(58 + 60 * t, 180 + 40 * t, 170 * t - 80)), []),
    "gap too narrow": (lambda t: hall(divider(28 + 16 * t, 300)), "cut-off"),
    "crawlway": (lambda t: hall(divider(90, 123 + 50 * t)), ["crouch"]),
    "crawlway too low": (lambda t: hall(divider(90, 70 + 47 * t)), "cut-off"),
    "step": (lambda t: terrace(5 + 39 * t), []),
    "ledge": (lambda t: terrace(47 + 42 * t), ["jump"]),
    "ledge too high": (lambda t: terrace(116 + 100 * t), "cut-off"),
    "ledge for a round foot": (lambda t: terrace(93 + 17 * t), "undecided"),
    "ledge by a crate": (
        lambda t: terrace(140, solid("Crate", block((-50 - 40 * t, 0), (100, 150 + 40 * t), (0, 70)))),
        ["jump"],
    ),
    "ledge by a lift": (lambda t: terrace(200 + 100 * t, starts=[[150, 150, 460]]), []),
    "drop": (lambda t: terrace(-60 - 250 * t), []),
    "chasm for a sprint": (lambda t: hall(floors=((-500, -250, 0), (190 + 140 * t, 600, 0))), "undecided"),
    "chasm": (lambda t: hall(floors=((-500, -60 - 290 * t, 0), (0, 600, 0))), ["jump"]),
    "chasm too wide": (lambda t: hall(floors=((-500, -330, 0), (275 + 100 * t, 600, 0))), "cut-off"),
    "stepping stone": (lambda t: stepping_stone(300 * t - 170), ["jump"]),
    "duct with a drop": (lambda t: duct(125 + 30 * t), "cut-off"),
    "under a shelf": (lambda t: under_a_shelf(122 + 4 * t), ["crouch"]),
    "ramp": (lambda t: ramp(30 + 14 * t), []),
    "ramp too steep": (lambda t: ramp(47 + 25 * t), "cut-off"),
    "narrow stairs": (lambda t: stairs(20 + 12 * t), []),
    "door": (lambda _: hall(divider(100, 200), gate()), ["open:Gate/leaf"]),
    "key in front": (lambda t: locked(-300 + 200 * t), ["open:Gate/leaf"]),
    "key behind": (lambda t: locked(250 + 200 * t), "locked-away"),
    "no key": (lambda _: locked(None), "locked-away"),
    "rides in a drawer": (lambda _: chest(attachTo="Chest/tray"), ["open:Chest/tray"]),
    "loose in a drawer": (lambda _: chest(), "left-behind"),
    "behind two shutters": (
        lambda t: cupboard(("Outer", 474), ("Inner", 490 + 20 * t)),
        ["open:Inner/leaf", "open:Outer/leaf"],
    ),
    "slot": (lambda t: slot(131 + 4 * t), ["crouch"]),
    "high shelf": (
        lambda t: hall(
            solid("Shelf", block((565, 600), (-60, 60), (170, 172 + 8 * t))), thing=item(577, 0, 177 + 8 * t)
        ),
        [],
    ),
    "on the roof": (
        lambda _: hall(solid("Roof", block((-520, 620), WIDE, (600, 610))), thing=item(0, 0, 615)),
        "cut-off",
    ),
    "in the void": (lambda t: hall(thing=item(900 + 500 * t, 0, 100)), "unreachable"),
}


def placed(document, yaw, offset):
    """The whole scene turned about the origin, and then moved."""
    cosine, sine = math.cos(math.radians(yaw)), math.sin(math.radians(yaw))

    def moved(point):
        x, y, z = point
        return [x * cosine - y * sine + offset[0], x * sine + y * cosine + offset[1], z + offset[2]]

    def place(thing):
        if "attachTo" in thing:
            return thing
        pitch, own, roll = thing.get("rotation", (0, 0, 0))
        return thing | {"location": moved(thing.get("location", (0, 0, 0))), "rotation": [pitch, own + yaw, roll]}

    return document | {
        "player": place(document["player"]),
        "actors": list(map(place, document["actors"])),
        "starts": list(map(moved, document.get("starts", ()))),
    }
