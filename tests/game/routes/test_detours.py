"""Ways round of any length, on far more floor than is explored."""

from functools import partial

import numpy as np
import pytest

from aimscope.analysis.audit import walk
from aimscope.analysis.audit.run import audit
from aimscope.editing.opening import load_scene
from aimscope.game.explain.reach import reach_json, reach_sentence
from aimscope.game.pawn.ground import terrain_of
from aimscope.game.routes.detours.relief import Relief
from aimscope.game.routes.reach_map import reach_of
from aimscope.game.routes.routes import RouteLimits, Routes
from aimscope.game.routes.targets import target_for
from aimscope.scene.actors import Name
from aimscope.scene.world.world import World
from builders import read
from halls import block, item, locked, placed, solid
from writer.project import ProjectWriter

HECTARE = 160_000
SPARING = RouteLimits(nodes=0)
"""No floor is explored merely because there is little of it."""
WALL = (0, 300)


def field(*actors, half=100_000, at=(1000, 0, 0), floor=None, **keys):
    """A floor that is 2 km wide. The player is in its middle, and Item is on a post `at`."""
    x, y, z = at
    ground = solid("Floor", *(floor or [block((-half, half), (-half, half), (-20, 0))]))
    post = solid("Post", block((x - 10, x + 10), (y - 10, y + 10), (z, z + 100)))
    return {"player": {"location": [0, 0, 161]}, "actors": [ground, post, item(x, y, z + 105), *actors], **keys}


def fence(half_length, x=500):
    return solid("Fence", block((x, x + 10), (-half_length, half_length), WALL))


def pen(x, y, *, gap=0, roof=False, name="Pen"):
    """Four walls around the ranges `x` and `y`, with a gap in the middle of the east one."""
    middle = sum(y) / 2
    walls = [block(x, (side, side + 10), WALL) for side in y] + [block((x[0], x[0] + 10), y, WALL)]
    walls += [block((x[1] - 10, x[1]), side, WALL) for side in ((y[0], middle - gap / 2), (middle + gap / 2, y[1]))]
    return solid(name, *walls, *([block(x, y, (300, 310))] if roof else []))


HUT = pen((600, 1400), (-400, 400), roof=True)
TOWER = solid("Tower", block((800, 1200), (-200, 200), (0, 700)))


def tunnel(length):
    """A field in which a tunnel leads under the floor, from stairs far in the south to stairs up into the hut."""
    big, lane = (-100_000, 100_000), (1150, 1300)
    floor = [block(x, big, (-20, 0)) for x in ((big[0], lane[0]), (lane[1], big[1]))]
    floor += [block(lane, y, (-20, 0)) for y in ((big[0], -length - 300), (-length, -100), (200, big[1]))]
    floor.append(block(lane, (-length - 300, 200), (-260, -240)))
    for step in range(1, 6):
        floor.append(block(lane, (200 - 40 * (6 - step), 200), (-240, 40 * step - 240)))
        floor.append(block(lane, (-length - 300, -length - 300 + 40 * (6 - step)), (-240, 40 * step - 240)))
    return field(HUT, floor=floor)


def causeway(length, gap, x=(950, 1050)):
    """A walk that rises far in the north, and ends 4 m above the tower and `gap` to the side of it."""
    corners = [[x, y, z] for x in (950, 1050) for y, z in ((length, 1100), (length + 1500, 0))]
    ramp = {"triangles": {"vertices": corners, "faces": [[0, 3, 1], [0, 2, 3]]}}
    return solid("Causeway", ramp, block(x, (200 + gap, length), (1090, 1100)))


def key_behind_a_fence(half_length):
    """The locked hall stands open to a field, and its key lies behind a fence in the west."""
    document = locked(-2500)
    lid = solid("Lid", block((0, 620), (-320, 320), (600, 610)))
    walls = [block((0, 620), y, (0, 600)) for y in ((-320, -300), (300, 320))]
    walls.append(block((600, 620), (-320, 320), (0, 600)))
    ground = block((-100_000, 100_000), (-100_000, 100_000), (-20, 0))
    outside = [solid("Floor", ground), solid("Walls", *walls), lid, fence(half_length, x=-2000)]
    return document | {"actors": outside + document["actors"][2:]}


def searched(document, limits=SPARING):
    """Returns the Routes of a scene, and the Reach of its Item."""
    scene = read(document)
    routes = Routes(World(scene), scene.settings, limits=limits)
    return routes, reach_of(routes, target_for(routes.world, Name("Item")))


def findings(document, limits, monkeypatch):
    monkeypatch.setattr(walk, "Routes", partial(Routes, limits=limits))
    scene = read(document)
    return audit(scene, scene.settings).findings


WAYS_ROUND = {
    "a fence": (placed(field(fence(9000)), 33, (70, -20, 500)), 9000),
    "a yard with its gate at the back": (field(pen((500, 6000), (-2500, 2500), gap=200)), 5900),
    "a tunnel into a hut": (tunnel(6000), 6000),
    "a jump down from a causeway": (field(TOWER, causeway(3000, 100), at=(1000, 0, 700)), 4000),
    "a plank between two lines of the lattice": (
        field(TOWER, causeway(3000, 0, (1008, 1016)), at=(1000, 0, 700)),
        4000,
    ),
}


@pytest.mark.parametrize("name", WAYS_ROUND)
def test_a_long_way_round_is_found_without_flooding_all_that_is_nearer(name):
    document, farthest = WAYS_ROUND[name]
    routes, reach = searched(document)
    feet = np.array([leg.feet for leg in reach.route])
    assert np.linalg.norm(feet - feet[0], axis=1).max() > farthest
    assert len(routes.graph.nodes) < HECTARE


def test_a_key_is_fetched_by_a_long_way_round():
    scene = read(key_behind_a_fence(4500))
    routes = Routes(World(scene), scene.settings, limits=SPARING)
    assert routes.way_to(target_for(routes.world, Name("Item")))
    assert list(routes.access.givers.values()) == [("Key",)]


NO_WAY = {
    "a hut": field(HUT),
    "a roof": field(TOWER, at=(1000, 0, 700)),
    "a causeway that ends too far off": field(TOWER, causeway(5000, 1500), at=(1000, 0, 700)),
    "a hut on the stand-in floor": field(HUT) | {"actors": field(HUT)["actors"][1:]},
}


@pytest.mark.parametrize("name", NO_WAY)
def test_what_is_shut_in_is_settled_from_its_own_side(name):
    routes, reach = searched(NO_WAY[name], RouteLimits(nodes=0, detour_nodes=0))
    assert not (reach.views or reach.is_undecided)
    assert len(routes.graph.nodes) < HECTARE / 8


def test_a_wall_between_two_wide_fields_is_settled_without_flooding_either():
    start_side = pen((-3000, 500), (-3500, 3500))
    routes, reach = searched(field(start_side))
    assert not (reach.views or reach.is_undecided)
    assert not routes.graph.is_complete


def test_the_audit_finds_nothing_behind_a_long_fence(monkeypatch):
    assert findings(field(fence(6000)), SPARING, monkeypatch) == []


def test_a_search_that_gives_up_is_undecided(monkeypatch):
    document, limits = field(fence(50_000)), RouteLimits(nodes=0, detour_nodes=1)
    [finding] = findings(document, limits, monkeypatch)
    assert str(finding.code) == "undecided"
    assert "gave up" in finding.problem

    _, reach = searched(document, limits)
    assert reach_json(reach)["undecided"]
    assert "gave up" in reach_sentence(reach)


def test_a_landscape_is_rough_only_at_its_cliffs_holes_and_loose_edges(tmp_path):
    project = ProjectWriter(tmp_path)
    level = project.map("Land")
    heights = np.full((64, 64), 32768) + 20 * np.arange(64)[:, np.newaxis]
    with_a_spike, holes = heights.copy(), np.zeros((64, 64), bool)
    with_a_spike[22, 22] += 500
    holes[42, 42] = True
    scale = (None, (100, 100, 100))
    level.landscape("Joined", {(0, 0): with_a_spike, (63, 0): heights}, (0, 0, 0), *scale, holes=holes)
    level.landscape("Raised", {(0, 0): heights}, (12_600, 0, 300), *scale)
    level.player_start((500, 500, 300))
    project.save()
    relief = Relief(terrain_of(World(load_scene(level.file))), (0.0, 0.0, 0.0))

    def is_rough(x, y):
        return relief.is_rough((x // 4, y // 4))

    places = {"plain": (42, 22), "seam": (63, 22), "spike": (22, 22), "hole": (42, 42), "step": (126, 22)}
    places |= {"edge": (42, 63), "void": (42, 90)}
    assert [name for name, at in places.items() if not is_rough(*at)] == ["plain", "seam"]
