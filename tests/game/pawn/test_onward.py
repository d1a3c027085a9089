"""Exploring onward from a place, until it leads home or nowhere new."""

import numpy as np

from aimscope.game.pawn.graph import Graph
from aimscope.game.pawn.ground import foothold_under, terrain_of
from aimscope.game.pawn.onward import Ending, explore_onward
from aimscope.scene.world.world import World
from builders import read, scene, scenery

NO_DOORS = np.ones(1, bool)


def onward(start, home, most_nodes=100_000):
    """Explores from `start` on a floor of 30 by 6 m with a tower on it."""
    floor = scenery("Floor", [0, 0, -10], {"box": [1500, 300, 10]})
    tower = scenery("Tower", [0, 0, 200], {"box": [100, 100, 200]})
    terrain = terrain_of(World(read(scene(floor, tower, starts=[[1400, 0, 100]]))))
    graph = Graph(terrain, [foothold_under(terrain, point) for point in (start, home)])
    return graph, explore_onward(graph, graph.starts[:1], graph.starts[1:], NO_DOORS, most_nodes)


def test_a_drop_leads_home_and_the_rest_is_left_unexplored():
    graph, found = onward((0, 0, 500), (500, 0, 100))
    assert found.ending is Ending.REJOINED
    assert not graph.is_complete


def test_a_floor_with_no_way_up_is_exhausted():
    graph, found = onward((500, 0, 100), (0, 0, 500))
    assert found.ending is Ending.EXHAUSTED
    feet = graph.nodes["feet"][found.nodes]
    assert feet[:, 0].min() < -1450
    assert feet[:, 2].max() < 100


def test_past_the_limit_it_gives_up():
    assert onward((1400, 0, 100), (0, 0, 500), most_nodes=300)[1].ending is Ending.GAVE_UP
