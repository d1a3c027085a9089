"""Dropping to the floor, the grid, and moving several actors as one."""

import pytest

from aimscope.editing import operations
from aimscope.editing.placing import carried_along, on_the_floor, on_the_grid, topmost
from aimscope.geometry.transforms import Transform
from aimscope.scene.world.world import World
from builders import read, scene, scenery

FLOOR, TABLE = (
    scenery("Floor", [0, 0, -10], {"box": [500, 500, 10]}),
    scenery("Table", [100, 0, 40], {"box": [30, 30, 40]}),
)


@pytest.mark.parametrize(
    ("start", "height"),
    [([0, 0, 200], 10), ([100, 0, 200], 90), ([135, 0, 200], 90), ([0, 0, 4], 10), ([900, 0, 200], None)],
)
def test_a_box_rests_on_what_is_under_it(start, height):
    place = on_the_floor(World(read(scene(FLOOR, TABLE, scenery("Box", start)))), "Box")
    assert (place and place.location) == (height and pytest.approx((*start[:2], height)))


def test_an_attached_actor_snaps_to_the_worlds_grid_and_rides_with_its_parent():
    cup = {**scenery("Cup", [3, 4, 51]), "attachTo": "Table"}
    value = scene({**TABLE, "location": [102, 0, 40]}, cup, format=2)
    world = World(read(value))
    assert on_the_grid(world, "Cup", 50).location == pytest.approx((-2, 0, 60))
    assert topmost(world, ["Cup", "Table"]) == ["Table"]
    assert operations.delete_actors(value, world, "Table", "Cup")["actors"] == []


def test_the_rest_of_a_selection_turns_around_its_leader():
    moved = carried_along(Transform((110, 0, 0)), Transform((100, 0, 0)), Transform((100, 0, 5), (0, 90, 0)))
    assert (*moved.location, *moved.rotation) == pytest.approx((100, 10, 5, 0, 90, 0))
