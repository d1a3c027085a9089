"""The code that the download ships, which is for any 64-bit processor, against code for this one. Both run natively."""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from furnished import furnished_level
from levels import views, write_level
from measuring import best_seconds, in_a_new_process, report

PRIMITIVES, EYES, MAPS = 1000, 20_000, 16
MEASURES = (f"{EYES:,} resolves", f"{MAPS} focus maps", "the audit")


def seconds(path: str) -> list[float]:
    """Returns the best seconds for each of MEASURES in the scene at `path`."""
    from aimscope.analysis.audit.run import audit
    from aimscope.analysis.focus_map import map_focus
    from aimscope.editing.opening import load_scene
    from aimscope.game.targeting.scores import Parameters, ResolveContext
    from aimscope.game.targeting.sweeps import sweep_views
    from aimscope.scene.world.world import World

    scene, poses = load_scene(path), views(PRIMITIVES, EYES)
    eyes, forwards = np.array([pose.location for pose in poses]), np.array([pose.forward for pose in poses])
    world, picks = World(scene), np.empty(EYES, np.int64)
    return best_seconds(
        partial(sweep_views, ResolveContext.of(world), eyes, forwards, -1, Parameters.of(scene.settings), picks),
        lambda: [map_focus(world, pose, scene.settings, cores=1) for pose in poses[:MAPS]],
        partial(audit, scene, scene.settings),
        rounds=3,
    )


def main() -> None:
    """Reports each of MEASURES in code for any processor, against code for this one."""
    with tempfile.TemporaryDirectory() as folder:
        path = write_level(PRIMITIVES, Path(folder), furnished_level)
        rounds = []
        for _ in range(2):
            generic = in_a_new_process(__file__, path, NUMBA_CPU_NAME="generic")
            native = in_a_new_process(__file__, path)
            rounds.append([generic, native])
    for measure, generic, native in zip(MEASURES, *np.min(rounds, axis=0), strict=True):
        report(
            f"{measure}, generic code",
            f"{generic * 1000:,.0f} ms",
            f"{native * 1000:,.0f} ms, native",
            generic / native,
        )


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(seconds(sys.argv[1])))
    else:
        main()
