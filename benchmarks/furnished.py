"""Generated levels of real geometry: turned and scaled hulls, triangle meshes and placed definitions."""

import math
import random

import numpy as np
from levels import level

STOREY_CM = 300
_CUBE = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
_CUBE_QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
_PICKUP = [{"type": "Pickup", "scope": ["actor"]}]


def _rock(points: int, chance: random.Random) -> list[list[float]]:
    """Returns random points on the unit sphere, so that every one is a corner of their hull."""
    directions = np.array([[chance.gauss(0, 1) for _ in range(3)] for _ in range(points)])
    return (directions / np.linalg.norm(directions, axis=1, keepdims=True)).round(5).tolist()


def _triangle_boxes(boxes: list[tuple]) -> dict:
    """Returns the JSON of one triangle mesh that holds the boxes, each given as (centre, half extents)."""
    vertices = [(np.multiply(corner, half) + center).tolist() for center, half in boxes for corner in _CUBE]
    faces = [
        [8 * box + corner for corner in face]
        for box in range(len(boxes))
        for a, b, c, d in _CUBE_QUADS
        for face in ((a, b, c), (a, c, d))
    ]
    return {"triangles": {"vertices": vertices, "faces": faces}}


def _dresser(drawn: dict) -> tuple[dict, dict]:
    """Returns the box level's dresser as a definition, and the chamfered hulls that it is made of as assets."""
    meshes, assets = [], {}
    for primitive in drawn["primitives"]:
        asset, half = f"/Game/SM_{primitive['id'].rstrip('0123456789')}", primitive["collision"][0]["box"]
        corners = [
            np.multiply(corner, half) - np.multiply(corner, bevel) for corner in _CUBE for bevel in 1 - np.eye(3)
        ]
        assets[asset] = {"collision": [{"convex": np.array(corners).tolist()}]}
        meshes.append({"id": primitive["id"], "asset": asset, "transform": {"location": primitive["location"]}})
    return {"id": "Dresser", "meshes": meshes, "capabilities": drawn["capabilities"]}, assets


def furnished_level(primitives: int) -> dict:
    """Returns the JSON of the rooms of `levels.level`, with triangles for floors, walls and tables.

    All else is hulls.
    """
    scene, chance = level(primitives), random.Random(3)
    dresser, assets = _dresser(next(actor for actor in scene["actors"] if actor["id"].startswith("Dresser")))
    assets["/Game/SM_Slab"] = {"collision": [_triangle_boxes([((0, 0, 0), (1, 1, 1))])]}
    definitions, kinds = [dresser], 12
    for kind in range(kinds):
        assets[f"/Game/SM_Thing{kind}"] = {"collision": [{"convex": _rock(16 + 4 * kind, chance)}]}
        meshes = [{"id": "body", "asset": f"/Game/SM_Thing{kind}"}]
        definitions.append({"id": f"Thing{kind}", "meshes": meshes, "capabilities": _PICKUP})
    actors = []
    for actor in scene["actors"]:
        place = {key: actor[key] for key in ("id", "location", "rotation")}
        if actor["id"].startswith("Dresser"):
            actors.append(place | {"definition": "Dresser"})
        elif actor["id"].startswith(("Item", "Clutter")):
            kind, scale = chance.randrange(kinds), actor["primitives"][0]["collision"][0]["box"]
            place["location"] = [*actor["location"][:2], actor["location"][2] + max(scale)]
            place |= {"rotation": [round(chance.uniform(-180, 180), 1) for _ in range(3)], "scale": scale}
            clutter = {"primitives": [{"id": "body", "asset": f"/Game/SM_Thing{kind}"}]}
            actors.append(place | ({"definition": f"Thing{kind}"} if "capabilities" in actor else clutter))
        else:
            slabs = [
                {
                    "id": primitive["id"],
                    "asset": "/Game/SM_Slab",
                    "location": primitive.get("location", [0, 0, 0]),
                    "scale": primitive["collision"][0]["box"],
                }
                for primitive in actor["primitives"]
            ]
            actors.append(place | {"primitives": slabs})
    return scene | {"definitions": definitions, "assets": assets, "actors": actors}


def _item(name: str, location: list[float], **geometry) -> dict:
    return {"id": name, "location": location, "primitives": [{"id": "body", **geometry}], "capabilities": _PICKUP}


def storeyed_level(storeys: int) -> dict:
    """Returns the JSON of a tower that is one triangle mesh, with a counter, five items and a start on each storey."""
    boxes, items = [], []
    for storey in range(storeys):
        z = storey * STOREY_CM
        boxes += [((0, 0, z - 10), (400, 400, 10)), ((250, 0, z + 45), (40, 250, 45))]
        for side in (-400, 400):
            boxes += [((side, 0, z + 140), (10, 400, 140)), ((0, side, z + 140), (400, 10, 140))]
        items += [
            _item(f"Item_{storey}_{i}", [240, 60 * i - 120, z + 96], collision=[{"box": [6, 6, 6]}]) for i in range(5)
        ]
    tower = {"id": "Tower", "primitives": [{"id": "body", "collision": [_triangle_boxes(boxes)]}]}
    return {
        "format": 2,
        "actors": [tower, *items],
        "starts": [[0, 0, storey * STOREY_CM + 100] for storey in range(storeys)],
    }


def hull_level(points: int) -> dict:
    """Returns the JSON of a ring of boulders to pick up, each a turned and scaled hull of `points` points."""
    chance, actors = random.Random(4), []
    for i in range(24):
        location = [round(400 * math.cos(i * math.pi / 12)), round(400 * math.sin(i * math.pi / 12)), 40]
        turned = {"rotation": [chance.uniform(-180, 180) for _ in range(3)], "scale": [25, 32, 40]}
        actors.append(_item(f"Boulder_{i}", location, asset="Boulder") | turned)
    floor = {
        "id": "Floor",
        "location": [0, 0, -5],
        "primitives": [{"id": "body", "collision": [{"box": [900, 900, 5]}]}],
    }
    assets = {"Boulder": {"collision": [{"convex": _rock(points, chance)}]}}
    return {"format": 1, "assets": assets, "actors": [floor, *actors]}
