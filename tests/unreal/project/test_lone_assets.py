import pytest

from aimscope.editing.opening import load_scene
from aimscope.game.gameplay.simulation import Simulation
from aimscope.geometry.raycast import ray_body
from writer.solids import box, cube


@pytest.mark.parametrize(
    ("solid", "collision"),
    [
        (cube(2), None),
        (box((-3, 0, 0), (3, 98, 208)), None),
        (box((900, 900, 50), (4000, 5000, 1500)), None),
        (box((-20, -20, 0), (20, 20, 30_000)), None),
        (cube(20), [box((-400, -400, -20), (400, 400, 300))]),
    ],
    ids=["key", "door", "hall", "mast", "oversized collision"],
)
def test_a_lone_mesh_opens_at_a_pose_that_a_player_could_have_with_the_mesh_ahead(project, solid, collision):
    project.mesh("SM_Lone", [solid], collision)
    project.save()
    simulation = Simulation(load_scene(project.root / "Content/Meshes/SM_Lone.uasset"))
    view = simulation.state.view
    assert not simulation.refresh().trace.pose_fault
    assert 0 < ray_body(simulation.world.space, 0, view.location, view.forward, 1e5) < 1e5
