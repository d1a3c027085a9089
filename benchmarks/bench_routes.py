"""What routes cost: the audit against the release before them, on a larger landscape, and one reach map."""

import contextlib
import io
import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from bench_loading import EARLIER_RELEASE, earlier_release
from measuring import best_seconds, in_a_new_process, report

PRIMITIVES = 3000


def command_seconds(path: str) -> float:
    """Of `aimscope audit`, which every release has."""
    from aimscope_app.cli.main import main

    def run(scene: str) -> None:
        with (
            contextlib.suppress(SystemExit),
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
        ):
            main(["audit", scene, "--json"])

    run("faults")
    return best_seconds(partial(run, path), rounds=2)[0]


def village(root: Path, tiles_across: int) -> Path:
    """Twelve huts on rolling ground, each with an item; and a tower whose item no route leads to."""
    from city import TILE_QUADS  # It also puts the writer on the path.

    from writer.project import ProjectWriter
    from writer.solids import box

    project = ProjectWriter(root)
    walls = [box((-200, y, -100), (200, y + 10, 260)) for y in (-200, 190)] + [box((190, -200, -100), (200, 200, 260))]
    hut = project.mesh(
        "SM_Hut", [*walls, box((-200, -200, 260), (200, 200, 270)), box((100, -40, -100), (180, 40, 90))]
    )
    tower, can = (
        project.mesh("SM_Tower", [box((-100, -100, -100), (100, 100, 600))]),
        project.mesh("SM_Can", [box((-5, -5, 0), (5, 5, 12))]),
    )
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
        x, y = ((each - tiles_across // 2) * TILE_QUADS - TILE_QUADS // 2 for each in divmod(tile, tiles_across))
        v, u = np.indices((TILE_QUADS + 1,) * 2)
        heights = 32768 + 30 * np.sin((u + x) / 9) * np.cos((v + y) / 7)
        level.landscape(f"Land{tile}", {(0, 0): heights}, (100 * x, 100 * y, 0), None, (100, 100, 100))
    project.save()
    return level.package.file


def main(folder: Path) -> None:
    # Not at the top: they import this release, and the file also runs under the earlier one.
    from furnished import furnished_level
    from levels import write_level

    from aimscope.analysis.audit.run import audit
    from aimscope.analysis.focus_map import map_focus
    from aimscope.file_formats import load_scene
    from aimscope.reach.goals import goal_for
    from aimscope.reach.reach_map import reach_of
    from aimscope.reach.routes import Routes
    from aimscope.scene.actors import Name
    from aimscope.scene.world.world import World

    scenes = [load_scene(village(folder / str(size), size)) for size in (1, 10)]
    assert all(
        [(each.code, each.actor) for each in audit(scene, scene.settings).findings] == [("cut-off", "High")]
        for scene in scenes
    )
    small, large = best_seconds(*(partial(audit, each, each.settings) for each in scenes), rounds=1)
    report(
        "the audit of a village on 1.6 km² of landscape",
        f"{large:.1f} s",
        f"{small:.1f} s on a hundredth",
        large / small,
        at_most=2,
    )

    scene = load_scene(path := write_level(PRIMITIVES, folder, furnished_level))
    routes = Routes(world := World(scene), scene.settings)
    goals = [goal_for(world, Name(each.id)) for each in scene.actors if each.id.startswith("Item")][::70]
    views = [reach_of(routes, each).views[0] for each in goals]
    maps, reaches = best_seconds(
        lambda: [map_focus(world, each, scene.settings) for each in views],
        lambda: [reach_of(routes, each) for each in goals],
    )
    against = f"{maps / len(goals) * 1e3:.1f} ms, a focus map of 320 x 180"
    report(
        "a reach map, once routes are known",
        f"{reaches / len(goals) * 1e3:.0f} ms",
        against,
        reaches / maps,
        at_most=20,
    )

    if earlier := earlier_release(folder / "earlier"):
        ours, theirs = (in_a_new_process(__file__, path, **variables) for variables in ({}, earlier))
        against = f"{theirs:.1f} s at commit {EARLIER_RELEASE}, with no routes"
        report(f"the audit of {PRIMITIVES:,} furnished primitives", f"{ours:.1f} s", against, ours / theirs, at_most=2)


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(command_seconds(sys.argv[1])))
    else:
        with tempfile.TemporaryDirectory() as temporary:
            main(Path(temporary))
