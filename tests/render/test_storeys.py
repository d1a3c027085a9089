"""A level's storeys and its outline come from its floors, however those are built."""

import pytest

from aimscope.scene.world.world import World
from aimscope_app.render.render_scene import RenderScene
from aimscope_app.render.storeys import find_storeys, outline_of
from builders import read, scene, scenery
from halls import block, solid

ROOM = (-300, 300)
GROUND = solid("Ground", block(ROOM, ROOM, (-20, 0)))
MAST = solid("Mast", block((0, 20), (0, 20), (0, 2000)))


def drawn(*actors):
    return RenderScene(World(read(scene(*actors))))


def slab(name, top, thickness=20, **geometry):
    return scenery(name, [0, 0, top - thickness / 2], {"box": [300, 300, thickness / 2]}, **geometry)


@pytest.mark.parametrize(
    ("actors", "floors"),
    [
        ([], []),
        ([MAST], []),
        ([GROUND, solid("Table", block((0, 200), (0, 100), (170, 175)))], [0]),
        ([GROUND, MAST, slab("Ceiling", 300), slab("Upstairs", 320)], [0, 320]),
        ([GROUND, slab("Roof", 300)], [0]),
        ([GROUND, slab("Roof", 300), scenery("Key", [0, 0, 302], {"box": [2, 2, 2]})], [0, 300]),
        ([GROUND, MAST, slab("Cloud", 900, blocksPawn=False)], [0]),
        ([MAST, solid("Tower", *(block(ROOM, ROOM, (z - 20, z)) for z in (-400, 0, 400)))], [-400, 0, 400]),
        (
            [
                MAST,
                {**scenery("Laid", [0, 0, 90], {"box": [5, 300, 300]}), "rotation": [90, 30, 0], "scale": [-2, 1, 1]},
            ],
            [100],
        ),
        ([scenery(f"Tile{index}", [100 * index, 0, 45], {"box": [50, 50, 5]}) for index in range(8)], [50]),
        ([GROUND, MAST, {**slab("Ramp", 600), "rotation": [20, 0, 0]}], [0]),
    ],
    ids=[
        "empty",
        "no floor",
        "table",
        "ceiling",
        "bare roof",
        "roof",
        "not solid",
        "one actor",
        "turned",
        "tiles",
        "ramp",
    ],
)
def test_a_storey_is_much_level_ground_that_stops_the_pawn(actors, floors):
    assert [round(storey.floor) for storey in find_storeys(drawn(*actors))] == floors


def test_every_height_is_on_a_storey():
    storeys = find_storeys(drawn(GROUND, MAST, slab("Stage", 160), slab("Loft", 900)))
    on = {height: [bool(storey.holds(height)) for storey in storeys] for height in (-5000, 200, 700, 5000)}
    assert list(on.values()) == [[True, False, False], [True, True, False], [False, True, False], [False, False, True]]


def test_the_outline_leaves_out_a_vast_plain():
    plain = scenery("Plain", [0, 0, -10], {"box": [100_000, 100_000, 10]})
    house = solid("House", block((1000, 2000), (-300, 300), (0, 400)))
    assert [corner.tolist() for corner in outline_of(drawn(plain, house))] == [[1000, -300], [2000, 300]]
    assert outline_of(drawn(plain))[1].tolist() == [100_000, 100_000]
    assert outline_of(drawn()) is None
