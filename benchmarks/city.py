"""A generated World Partition project: blocks of one density, so that a tenth of it looks the same from the middle."""

import math
import random
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from writer.assets import placed, profile
from writer.materials import material, set_thumbnail
from writer.package import Ref
from writer.project import ProjectWriter, instance, move, root_of, save_bounds
from writer.solids import box, frustum

ACTORS_IN_A_BLOCK, INSTANCES_IN_A_BLOCK, BLOCKS_FOR_A_MESH = 30, 300, 2
BLOCK_CM = 2000
TILE_QUADS, TILES_ACROSS = 126, 16
"""As in Unreal's open world template: 8.1 million triangles."""
_DERIVED_DATA_KEY = "STATICMESH_" + "0123456789ABCDEF" * 30


def _material(project: ProjectWriter, number: int) -> Ref:
    """Adds a material whose thumbnail is a grainy JPEG of 256 by 256, as Unreal's are. Every twentieth is glass."""
    path = material(project, f"M_Paint{number}", blend="Translucent" if number % 20 == 19 else None)
    chance = np.random.default_rng(number)
    pixels = chance.integers(40, 200, 3) + chance.integers(0, 12, (256, 256, 1))
    set_thumbnail(project.packages[f"/Game/Materials/M_Paint{number}"], pixels, jpeg=True)
    return path


def prop_mesh(project: ProjectWriter, number: int, chance: random.Random, paints: list[Ref]) -> Ref:
    """Adds a mesh of 100 to 1,000 triangles. Most collide by a hull and a box, and every fourth by its triangles."""
    rings, radius = chance.randrange(2, 14), chance.uniform(20, 70)
    solids = [frustum((0, 0, 12 * i), 12, radius * chance.uniform(0.7, 1), radius * 0.8, 20) for i in range(rings)]
    collision = [
        frustum((0, 0, 0), 12 * rings, radius, radius * 0.8, 8),
        box((-radius, -radius, 0), (radius, radius, 5)),
    ]
    materials = [paints[(2 * number + section) % len(paints)] for section in range(2 if paints else 0)]
    return project.mesh(f"SM_Prop{number}", solids, collision, by_triangles=number % 4 == 0, materials=materials)


def saved_again(actor, location: tuple[float, float, float]) -> bytes:
    """Moves an actor of the project to `location`, and returns the bytes of its file. Nothing is written."""
    move(actor, location)
    return actor.package.to_bytes()


def city(root: Path, actors: int, *, landscape: bool = False, painted: bool = False) -> ProjectWriter:
    """Writes a project with about `actors` actor files under `root`, and returns its writer.

    The writer's `level` is the map, and its `crate` is an actor in front of the player. If it is `painted`, it has
    as many materials as meshes, each prop's mesh has two sections, and every fourth prop overrides one of them.
    """
    project, chance, blocks = ProjectWriter(root), random.Random(1), actors // ACTORS_IN_A_BLOCK
    paints = [_material(project, number) for number in range(blocks // BLOCKS_FOR_A_MESH if painted else 0)]
    meshes = [prop_mesh(project, number, chance, paints) for number in range(blocks // BLOCKS_FOR_A_MESH - 2)]
    floor = project.mesh("SM_Floor", [box((0, 0, -20), (BLOCK_CM, BLOCK_CM, 0))])
    leaf = project.mesh("SM_Door", [box((-3, 0, 0), (3, 98, 208))])
    door = project.blueprint("BP_Door")
    door.component("Root", "SceneComponent")
    door.component("Door", "StaticMeshComponent", "Root", StaticMesh=leaf, **placed((0, -49, 0)))
    project.settings(classes={"BP_Door": {"capabilities": [{"type": "Hinged", "scope": ["Door"]}]}})
    for number in range(20):
        body, pickup = {"id": "body", "asset": meshes[number]}, {"type": "Pickup", "scope": ["actor"]}
        project.definition({"id": f"Item{number}", "meshes": [body], "capabilities": [pickup]})
    project.level = level = project.map("City", partitioned=True)
    across = math.ceil(math.sqrt(blocks))

    def spot(x: float, y: float) -> tuple[float, float, float]:
        return (x + chance.uniform(0, BLOCK_CM), y + chance.uniform(0, BLOCK_CM), 0.0)

    for block in range(blocks):
        x, y = ((cell - across // 2) * BLOCK_CM for cell in divmod(block, across))
        level.mesh(f"Floor{block}", floor, (x, y, 0))
        rubble = [instance(spot(0, 0), chance.uniform(0.1, 0.4)) for _ in range(INSTANCES_IN_A_BLOCK)]
        level.instances(f"Rubble{block}", chance.choice(meshes), rubble, (x, y, 0), **profile("BlockAll"))
        for i in range(ACTORS_IN_A_BLOCK - 2):
            label, place = f"Thing{block}_{i}", (spot(x, y), (0, chance.uniform(0, 360), 0))
            if i < 2:
                actor = level.blueprint(label, door, *place)
            elif i < 4:
                actor = level.definition(label, f"Item{chance.randrange(20)}", *place, (0.3, 0.3, 0.3))
            else:
                # With what a real actor's file holds beside them, which the reader has to step over.
                more = {"StaticMeshDerivedDataKey": _DERIVED_DATA_KEY}
                if painted and i % 4 == 0:
                    more["OverrideMaterials"] = [paints[block % len(paints)]]
                actor = level.mesh(label, chance.choice(meshes), *place, (chance.uniform(0.5, 1.5),) * 3, **more)
                actor.properties["StaticMeshComponent"] = root_of(actor)
            save_bounds(actor, place[0], (0, 0, 0), (50, 50, 50))
    project.crate = level.mesh("Crate", meshes[1], (1300, 1000, 0))
    level.player_start((1000, 1000, 92))
    for tile in range(TILES_ACROSS**2 if landscape else 0):
        x, y = ((cell - TILES_ACROSS // 2) * TILE_QUADS for cell in divmod(tile, TILES_ACROSS))
        v, u = np.indices((TILE_QUADS + 1,) * 2)
        heights = 32768 + 60 * np.sin((u + x) / 9) * np.cos((v + y) / 7)
        level.landscape(f"Land{tile}", {(0, 0): heights}, (100 * x, 100 * y, -30), None, (100, 100, 100))
    project.save()
    return project
