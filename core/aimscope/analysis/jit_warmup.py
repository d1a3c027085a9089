"""Compiles every analysis ahead of its first use, by running each once."""

from aimscope.analysis.audit.run import audit
from aimscope.analysis.focus_map import map_focus
from aimscope.analysis.reasons import Question
from aimscope.analysis.why import why
from aimscope.bundled import bundled_scenes
from aimscope.file_formats import load_scene
from aimscope.gameplay.simulation import Simulation
from aimscope.scene.names import Name


def compile_analyses() -> None:
    scene = load_scene(bundled_scenes()["faults"])
    simulation, view = Simulation(scene), scene.player.pose
    map_focus(simulation.world, view, scene.settings, (1, 1))
    why(
        Question(simulation.resolver, Name("Generator"), view._replace(location=(0.0, 0.0, 161.0)), scene.settings),
        scene.written,
    )
    audit(scene, scene.settings)
