"""The state of the doors is an argument of a query: the World that is asked about never moves."""

import math
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from aimscope.analysis.audit.scope import Scope, targets_in
from aimscope.analysis.audit.walk import Walk
from aimscope.analysis.why.answer import why
from aimscope.analysis.why.reasons import Question
from aimscope.game.gameplay.motion import EndPoses, Mover, Turn
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.routes.doors import Door, DoorState, PosedWorlds, doors_of
from aimscope.game.routes.reach_map import reach_of
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.targets import target_for
from aimscope.geometry.meshes import Mesh
from aimscope.geometry.packing import ShapeSet, SpacePacker
from aimscope.geometry.shapes import Bounds, Shape, ShapeKind
from aimscope.geometry.transforms import Transform, axes
from aimscope.progress import no_progress
from aimscope.scene.actors import Name
from aimscope.scene.world.world import World
from builders import read, reading_of
from halls import chest, cupboard, gate, hall

ITEM = Name("Item")
TWO_SHUTTERS = cupboard(("Outer", 474), ("Inner", 500))


def contents(world):
    """Every byte that a query can read."""
    space = world.space
    arrays = (space.bodies, space.shapes, space.nodes, space.order, *space.mesh_tables, *world.frames[:5])
    return [array.tobytes() for array in (*arrays, space.instance_tables.nodes)]


@pytest.mark.parametrize(
    ("document", "codes", "remedy"),
    [
        (TWO_SHUTTERS | {"player": {"location": [430, 0, 161]}}, [], "Open Inner and open Outer"),
        (chest() | {"player": {"location": [205, 0, 161]}}, ["left-behind"], "Attach Item to Chest/tray, open that"),
    ],
    ids=["two shutters", "loose in a drawer"],
)
def test_audit_why_and_reach_leave_the_world_untouched(document, codes, remedy):
    scene = read(document)
    simulation = Simulation(scene)
    world = simulation.world
    before = (world.revision, contents(world))

    findings = Walk(simulation, scene.settings, 2).findings(targets_in(world, Scope()), no_progress)
    answer = why(Question(simulation.resolver, ITEM, scene.player.pose, scene.settings), reading_of(document))
    reach = reach_of(Routes(world, scene.settings), target_for(world, ITEM))

    assert [str(finding.code) for finding in findings if finding.actor == "Item"] == codes
    assert any(found.text.startswith(remedy) for found in answer.remedies), answer.remedies
    assert bool(reach.doors) == (not codes)
    assert (world.revision, contents(world)) == before


def test_threads_with_different_door_states_get_their_own_answers():
    scene = read(TWO_SHUTTERS)
    world = World(scene)
    routes = Routes(world, scene.settings)
    item = target_for(world, ITEM)
    routes.approach([item])
    states = [(), (0,), (1,), (0, 1)]
    alone = [len(routes.access.places(item, state)) for state in states]
    all_posed = threading.Barrier(len(states), timeout=60)

    def ask(state):
        with routes.doors.moved(state) as posed:
            all_posed.wait()
            slid = [posed.transform_of(door.primitive_ref.name).location[1] for door in routes.doors.all]
            places = routes.access.places_in(posed, item)
            all_posed.wait()
        return slid, len(places)

    with ThreadPoolExecutor(len(states)) as pool:
        slid, together = zip(*pool.map(ask, states), strict=True)
    assert slid == ([0, 0], [70, 0], [0, 70], [70, 70])
    assert list(together) == alone
    assert [count > 0 for count in alone] == [False, False, False, True]


def test_a_scratch_copy_is_used_again_and_put_back_exactly_until_the_world_changes():
    world = World(read(chest(attachTo="Chest/tray")))
    worlds = PosedWorlds(world)
    opened = DoorState(doors_of(world, "Chest"))
    with worlds.with_doors(opened) as first:
        assert (first.pivot("Item")[0], world.pivot("Item")[0]) == (258, 300)
    with worlds.scratch_with_doors(DoorState()) as second:
        assert second is first
        assert contents(second) == contents(world)
    world.move_actor("Chest", Transform((100, 0, 0)))
    with worlds.with_doors(opened) as third:
        assert third.pivot("Item")[0] == 58


def test_copies_share_their_meshes_until_they_add_their_own():
    def add_triangle(packer, size):
        mesh = Mesh(np.eye(3) * size, np.array([[0, 1, 2]]))
        packer.add_shape_sets([ShapeSet([Shape(ShapeKind.TRIANGLES, (1, 1, 1), mesh=mesh)], Bounds())])

    original = SpacePacker()
    add_triangle(original, 1.0)
    copy = original.copy()
    assert copy["triangles"] is original["triangles"]
    add_triangle(original, 2.0)
    add_triangle(copy, 3.0)
    assert [packer["triangles"]["a"].max() for packer in (original, copy)] == [2, 3]


def test_a_door_turns_about_a_tilted_axis():
    world = World(read(hall(gate())))
    (leaf,) = world.primitives_named(Name("Gate"))
    # A third of a turn about the diagonal takes X to Y, Y to Z and Z to X.
    mover = Mover(Turn((0.0, 0.0, 0.0), axis=(1.0, 1.0, 1.0)), shut=0.0, open=120.0)
    door = Door(leaf, EndPoses.of(Transform(), [mover]), opens=True)
    with PosedWorlds(world).with_doors(DoorState([door])) as opened:
        assert np.array(opened.box_around([leaf])) == pytest.approx(np.array([[0, -52, 0], [200, -48, 100]]))


@pytest.mark.parametrize("degrees", [0.0, 35.0, -110.0])
def test_a_turn_about_a_nearly_upright_axis_is_nearly_a_yaw(degrees):
    rest = (20.0, 50.0, -15.0)
    yawed = Turn(rest).posed(Transform(), degrees).rotation
    tilted = Turn(rest, axis=(math.sin(1e-7), 0.0, 1.0)).posed(Transform(), degrees).rotation
    assert yawed == (20.0, 50.0 + degrees, -15.0)
    assert np.array(axes(tilted)) == pytest.approx(np.array(axes(yawed)), abs=1e-6)
