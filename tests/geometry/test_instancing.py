"""An instanced body keeps no placed shapes, and must answer exactly as one body for each instance does."""

import numpy as np
import pytest

from aimscope.analysis.audit.tables import AuditTables
from aimscope.analysis.surroundings import copy_of_actors
from aimscope.editing.opening import load_scene
from aimscope.geometry.instancing import placed_shapes
from aimscope.geometry.jit.start import interpreted
from aimscope.geometry.meshes import Mesh
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.packing import BodyRows, ShapeSet, SpacePacker, order_instances
from aimscope.geometry.raycast import raycast
from aimscope.geometry.shapes import Bounds, Instances, Shape, ShapeKind
from aimscope.geometry.transforms import IDENTITY, Transform, as_vec3, pack_transforms
from aimscope.scene.world.world import World

COUNT = 37
SOLID = 1
SHAPES = [
    Shape(ShapeKind.BOX, (20, 10, 5), rotation=(10, 20, 30)),
    Shape(ShapeKind.SPHERE, (12, 12, 12), location=(30, 0, 0)),
    Shape(ShapeKind.CAPSULE, (6, 6, 25), location=(0, 30, 0), rotation=(40, 0, 0)),
    Shape(ShapeKind.TRIANGLES, mesh=Mesh(np.eye(3) * 50, np.array([[0, 1, 2]])), double_sided=True),
]


def packed(packer, owner, shape_set, transforms):
    """Gives the Space of one owner that has a body of the shape set at each of the transforms."""
    row = packer.add_shape_sets([shape_set])
    owners = np.array(packer.add_owners(1))
    packer["owner_local"][owners] = pack_transforms([owner])
    each = np.ones(len(transforms), np.int64)
    packer.add_bodies(owners, BodyRows(np.array([len(each)]), -each, SOLID * each, transforms, row * each))
    packer.place(owners)
    return packer.space


def scattered(chance):
    def transform():
        scale = chance.uniform(0.3, 2, 3) * chance.choice((1, 1, -1), 3)
        return Transform(as_vec3(chance.uniform(-300, 300, 3)), as_vec3(chance.uniform(-180, 180, 3)), as_vec3(scale))

    return Instances(pack_transforms([transform() for _ in range(COUNT)]))


@pytest.mark.parametrize("stretches", [False, True])
@pytest.mark.parametrize("far", [0.0, 2e6], ids=["at the origin", "20 km out"])
def test_instances_answer_as_separate_bodies_do(stretches, far, tmp_path):
    chance = np.random.default_rng(3)
    owner, instances = Transform((far, -far, 0.0), (5.0, 70.0, 0.0), (1.5, -0.8, 1.0)), scattered(chance)
    in_order = instances.transforms[order_instances(instances)]
    apart = packed(SpacePacker(stretches=stretches), owner, ShapeSet(SHAPES, Bounds()), in_order)
    shape_set = ShapeSet(SHAPES, Bounds(), instances)
    together = packed(SpacePacker(stretches=stretches), owner, shape_set, pack_transforms([IDENTITY]))
    assert len(together.shapes) == 1
    assert np.array_equal(placed_shapes(together, np.array([0])), placed_shapes(apart, np.arange(COUNT)))

    hits = 0
    for number in range(300):
        origin = as_vec3(chance.uniform(-400, 400, 3) + owner.location)
        way = apart.shapes["center"][chance.integers(COUNT * len(SHAPES))] + chance.uniform(-20, 20, 3) - origin
        ray = (SOLID, origin, as_vec3(way / np.linalg.norm(way)), 2000.0)
        reach = raycast(together, *ray)[1]
        assert reach == raycast(apart, *ray)[1]
        hits += np.isfinite(reach)
        points = [closest_point(apart, body, origin, np.inf) for body in range(COUNT)]
        nearest = min(points, key=lambda point: np.linalg.norm(np.subtract(point, origin)))
        assert closest_point(together, 0, origin, np.inf) == nearest
        if number < 10:
            assert interpreted(raycast.function, (together, *ray), tmp_path)[0][1] == reach
    assert 100 < hits < 300


def test_what_is_seen_shares_the_table_of_instances():
    instances, collision = scattered(np.random.default_rng(0)), SpacePacker()
    collision.add_shape_sets([ShapeSet(SHAPES, Bounds(), instances)])
    looks = collision.for_looks()
    looks.add_shape_sets([ShapeSet(SHAPES[:1], Bounds(), instances)])
    assert looks["instances"] is collision["instances"]


def test_a_piece_of_a_world_packs_no_mesh_again_and_leaves_the_whole_as_it_was():
    whole = World(load_scene("cottage"))
    tables = AuditTables(whole, whole.scene.settings)
    piece = copy_of_actors(whole, ["Dresser", "Key"])
    assert piece.space.mesh_tables.triangles is whole.space.mesh_tables.triangles
    assert AuditTables(piece, whole.scene.settings).seen.mesh_tables.triangles is tables.seen.mesh_tables.triangles

    before = tables.seen.mesh_tables.triangles.tobytes()
    piece.packer_for_looks().add_shape_sets([ShapeSet(SHAPES, Bounds())])
    assert tables.seen.mesh_tables.triangles.tobytes() == before
