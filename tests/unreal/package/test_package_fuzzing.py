"""Whatever becomes of a package, its level opens with a gap or is refused with a diagnostic.

AIMSCOPE_FUZZ sets the number of damaged packages for each project, and AIMSCOPE_FUZZ_SEED picks other ones.
`-s` prints counts, and the longest that one took.
"""

import json
import os
import random
import shutil
import time
import traceback
from collections import Counter

import numpy as np
import pytest

from aimscope.editing.opening import load_reading
from aimscope.files.diagnostics import InputError
from aimscope.game.explain.actor_list import actor_json
from aimscope.game.explain.as_json import decision_json
from aimscope.game.gameplay.simulation import Simulation
from aimscope.scene.delta import SceneDelta
from aimscope.unreal.package.package import Package
from aimscope_app.render.render_scene import RenderScene
from builders import ROOT
from mutating import damaged_binary
from writer.assets import placed, redirector, skeletal_mesh
from writer.package import UE51, UE57, UE427, Ref, path_of, vector
from writer.project import ProjectWriter, attach, instance, root_of, save_bounds
from writer.solids import box, cube, frustum

INPUTS = int(os.environ.get("AIMSCOPE_FUZZ", "60"))
SEED = os.environ.get("AIMSCOPE_FUZZ_SEED", "0")
SAMPLES = ROOT.parent / "shared" / "samples" / "projects"
WRITTEN = {"5.7": UE57, "5.1": UE51, "4.27": UE427}
REAL = {
    "escape": "NewMap",
    "firstperson": "Lvl_FirstPerson",
    "dungeon": "RoomB",
    "bsprooms": "RoomEnd",
    "chess": "Main",
    "children": "FollowExample",
    "terrain": "LV_RacingTrack",
}


def one_of_everything(root, version):
    project = ProjectWriter(root, version)
    cone = project.mesh("SM_Cone", [frustum((0, 0, 0), 40, 20, 5, 5)], sockets={"Tip": (0, 0, 40)})
    wall = project.mesh("SM_Wall", [cube(30)], by_triangles=True, oodle=True)
    redirector(project.package("/Game/Moved"), cone)
    door = project.blueprint("BP_Door")
    door.component("Root", "SceneComponent")
    door.component("Leaf", "StaticMeshComponent", "Root", StaticMesh=Ref("/Game/Moved.Moved"), **placed((0, 5, 0)))
    project.definition(
        {"id": "Gate", "meshes": [{"id": "a", "asset": cone}], "capabilities": [{"type": "Hinged", "scope": ["a"]}]}
    )
    project.settings(classes={"BP_Door": {"capabilities": [{"type": "Hinged", "scope": ["Leaf"]}]}})
    clerk = skeletal_mesh(project.package("/Game/SK"), (9, 9, 9), {"root": (-1, (0, 0, 9))}, {"root": cube(5)})
    inner, level = project.map("Inner"), project.map("Flat", partitioned=True)
    inner.mesh("Wall", wall, (90, 0, 0), (0, 30, 0), (1, 2, -1))
    inner.bsp(box((0, 0, -10), (90, 90, 0)))
    level.sub_level(inner, (0, 0, 10))
    level.level_instance("Again", inner, (0, 50, 0))
    gate = level.definition("Gate", "Gate", (80, 0, 100))
    attach(
        level.blueprint("Door", [door, project.blueprint("BP_Gate", door.path)], (1, 0, 0)), gate.components["a"], "Tip"
    )
    level.instances("Row", cone, [instance((60, 0, 0)), instance((70, 0, 0), 2)])
    level.landscape(
        "Ground", {(0, 0): 32768 + np.eye(4) * 99}, (0, 0, 0), None, (50, 50, 50), holes=np.eye(4, dtype=bool)
    )
    level.volume("Zone", "TriggerVolume", frustum((0, 0, 0), 9, 9, 9, 4))
    level.rooted(
        "Rail",
        "SplineMeshActor",
        "Bent",
        "SplineMeshComponent",
        StaticMesh=cone,
        SplineParams={"EndPos": vector(9, 90, 0)},
    )
    level.rooted("Clerk", "SkeletalMeshActor", "Body", "SkeletalMeshComponent", SkinnedAsset=path_of(clerk))
    save_bounds(gone := level.mesh("Gone", "/Game/Gone.Gone"), (0, 0, 0), (0, 0, 0), (5, 5, 5))
    attach(level.mesh("Upright", cone, (1, 2, 3), (4, 5, 6), bAbsoluteRotation=True), root_of(gone))
    level.player_start((0, 0, 92))
    project.save()
    return level.file


def files_behind(scene):
    project = scene.project
    named = filter(None, map(project.mounts.file_of, project.store.stamps()))
    return sorted({*named, *project.root.glob("Content/__ExternalActors__/**/*.uasset")})


def spans_in(data):
    """Returns the ranges of bytes worth damaging: the whole file, its header, and the start of each export."""
    package = Package(data, "")
    exports = [range(row[6], row[6] + min(row[5], 2000)) for row in package._exports if row[5]]
    return [*exports, *[range(len(data)), range(exports[0].start)] * (1 + len(exports) // 6)]


def show(reading, simulation, render_scene):
    """Follows a saved file as the window does, and returns "gaps" or "results"."""
    old, scene = simulation.scene, reading.scene
    simulation.apply(scene, delta := SceneDelta.between(old.actors, scene.actors))
    render_scene.follow_world()
    changed = [actor_json(simulation.world, actor) for actor in (*delta.added, *delta.moved, *delta.reshaped)]
    json.dumps([decision_json(simulation.refresh()), changed], allow_nan=False)
    return "gaps" if scene.level.gaps or any(actor["gaps"] for actor in changed) else "results"


@pytest.mark.filterwarnings("error::RuntimeWarning")  # numpy's word for a NaN in the making.
@pytest.mark.parametrize("name", [*WRITTEN, *(REAL if SAMPLES.is_dir() else ())])
def test_a_damaged_package_gives_a_result_a_gap_or_a_diagnostic(name, tmp_path):
    if name in REAL:
        level = next(
            shutil.copytree(SAMPLES / name, tmp_path / name, copy_function=shutil.copyfile).rglob(f"{REAL[name]}.umap")
        )
    else:
        level = one_of_everything(tmp_path, WRITTEN[name])
    chance, outcomes, faults, longest = random.Random(f"{SEED} {name}"), Counter(), {}, 0.0
    for _ in range(0, INPUTS // (3 if name in REAL else 1), batch := 10):
        reading = load_reading(level)
        simulation = Simulation(reading.scene)
        render_scene, file = RenderScene(simulation.world), chance.choice(files_behind(simulation.scene))
        spans = spans_in(clean := file.read_bytes())
        for _ in range(batch):
            file.write_bytes(data := damaged_binary(clean, chance, spans))
            started = time.perf_counter()
            try:
                reading = reading.reload(changed=[file])
                outcomes[show(reading, simulation, render_scene)] += 1
            except InputError:
                outcomes["diagnostics"] += 1
            except Exception as error:
                faults.setdefault(f"{error!r:.120} at {traceback.extract_tb(error.__traceback__)[-1]}", (file, data))
                break
            longest = max(longest, time.perf_counter() - started)
        file.write_bytes(clean)
    print(f"\n{name}: {outcomes.total()} packages, {dict(outcomes)}, the longest {longest:.2f} s")
    for number, (file, data) in enumerate(faults.values()):
        (tmp_path / f"fault-{number}-{file.name}.damaged").write_bytes(data)
    assert list(faults) == [], f"The inputs are in {tmp_path}."
    assert outcomes["results"] + outcomes["gaps"] > 0
