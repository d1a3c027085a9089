"""What routes cost: the audit on a larger landscape and with more locks, and one reach map."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from city import TILE_QUADS  # It also puts the writer on the path.
from furnished import furnished_level
from levels import write_level
from measuring import best_seconds, report

from aimscope.analysis.audit.run import audit
from aimscope.analysis.focus_map import map_focus
from aimscope.editing.opening import load_scene
from aimscope.game.routes.reach_map import reach_of
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.targets import target_for
from aimscope.scene.actors import Name
from aimscope.scene.world.world import World
from builders import read
from gated_rooms import chain_of_locks
from writer.project import ProjectWriter
from writer.solids import box

PRIMITIVES = 3000


def village(root: Path, tiles_across: int) -> Path:
    """Writes an Unreal project of a village on rolling ground, and returns the path of its map.

    Twelve huts each hold an item, and a tower holds one to which no route leads.
    """
    project = ProjectWriter(root)
    walls = [box((-200, y, -100), (200, y + 10, 260)) for y in (-200, 190)] + [box((190, -200, -100), (200, 200, 260))]
    hut = project.mesh(
        "SM_Hut", [*walls, box((-200, -200, 260), (200, 200, 270)), box((100, -40, -100), (180, 40, 90))]
    )
    tower = project.mesh("SM_Tower", [box((-100, -100, -100), (100, 100, 600))])
    can = project.mesh("SM_Can", [box((-5, -5, 0), (5, 5, 12))])
    project.definition(
        {
            "id": "Can",
            "meshes": [{"id": "body", "asset": can}],
            "capabilities": [{"type": "Pickup", "scope": ["actor"]}],
        }
    )
    level = project.map("Village")
    for i in range(12):
        x, y = 1200 * (i % 4) - 1800, 1500 * (i // 4) - 1500
        level.mesh(f"Hut{i}", hut, (x, y, 0))
        level.definition(f"Can{i}", "Can", (x + 130, y, 90))
    level.mesh("Tower", tower, (0, 2600, 0))
    level.definition("High", "Can", (0, 2600, 600))
    level.player_start((0, -2500, 200))
    for tile in range(tiles_across**2):
        x, y = ((cell - tiles_across // 2) * TILE_QUADS - TILE_QUADS // 2 for cell in divmod(tile, tiles_across))
        v, u = np.indices((TILE_QUADS + 1,) * 2)
        heights = 32768 + 30 * np.sin((u + x) / 9) * np.cos((v + y) / 7)
        level.landscape(f"Land{tile}", {(0, 0): heights}, (100 * x, 100 * y, 0), None, (100, 100, 100))
    project.save()
    return level.package.file


def larger_landscape(folder: Path) -> None:
    """Reports the audit of the village on 100 tiles of landscape, against that on one."""
    scenes = [load_scene(village(folder / str(size), size)) for size in (1, 10)]
    for scene in scenes:
        findings = audit(scene, scene.settings).findings
        assert [(str(finding.code), finding.actor) for finding in findings] == [("cut-off", "High")]
    small, large = best_seconds(*(partial(audit, scene, scene.settings) for scene in scenes), rounds=1)
    report(
        "the audit of a village on 1.6 km² of landscape",
        f"{large:.1f} s",
        f"{small:.1f} s on a hundredth",
        large / small,
        at_most=2,
    )


def more_locks() -> None:
    """Reports the audit of 100 locks in a row, whose keys are used up, against that of ten."""
    scenes = [read(chain_of_locks(count).document()) for count in (10, 100)]
    for scene in scenes:
        assert not audit(scene, scene.settings).findings
    few, many = best_seconds(*(partial(audit, scene, scene.settings) for scene in scenes), rounds=3)
    report("the audit of 100 locks with their keys", f"{many:.1f} s", f"{few:.2f} s for ten", many / few, at_most=12)


def reach_map(folder: Path) -> None:
    """Reports the time for one reach map once the routes are known, against that for one focus map."""
    scene = load_scene(write_level(PRIMITIVES, folder, furnished_level))
    world = World(scene)
    routes = Routes(world, scene.settings)
    targets = [target_for(world, Name(actor.id)) for actor in scene.actors if actor.id.startswith("Item")][::70]
    views = [reach_of(routes, target).views[0] for target in targets]
    maps, reaches = best_seconds(
        lambda: [map_focus(world, view, scene.settings) for view in views],
        lambda: [reach_of(routes, target) for target in targets],
    )
    against = f"{maps / len(targets) * 1e3:.1f} ms, a focus map of 320 x 180"
    report(
        "a reach map, once routes are known",
        f"{reaches / len(targets) * 1e3:.0f} ms",
        against,
        reaches / maps,
        at_most=20,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        larger_landscape(Path(temporary))
        more_locks()
        reach_map(Path(temporary))
