"""Makes a scene ready for the window. Call it off the UI thread: the first use may have to compile the resolver."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from aimscope.checks.old_bugs import OldBug, find_old_bugs
from aimscope.checks.read_checks import Check, read_checks
from aimscope.editing.scene_text import SceneText, open_file
from aimscope.gameplay.simulation import Simulation
from aimscope.geometry.queries import closest_point
from aimscope.geometry.rays import ray_triangles
from aimscope.geometry.transforms import UP, ZERO
from aimscope.navigation.walker import Walker
from aimscope.reading.diagnostics import Diagnostic, InputError
from aimscope.scene.model import Scene
from aimscope.unreal.engine_answers import engine_differences
from aimscope_app.render.models import BOX
from aimscope_app.render.render_scene import RenderScene

SceneSource: TypeAlias = Path | str | SceneText | tuple[SceneText, Scene]


@dataclass(frozen=True)
class Loaded:
    origin: SceneText
    simulation: Simulation
    render_scene: RenderScene
    walker: Walker
    checks: list[Check]
    old_bugs: list[OldBug]
    warnings: list[Diagnostic]
    path: Path
    """Where it was last saved: its origin's, until Save As."""


def prepare(source: SceneSource) -> Loaded:
    """Runs each compiled function once, so that the window never waits for the compiler."""
    if isinstance(source, SceneText):
        source = (source, source.scene())
    origin, scene = source if isinstance(source, tuple) else open_file(source)
    warnings = list(scene.warnings)
    try:
        checks = read_checks(scene, warnings)
    except InputError as error:
        checks = []
        warnings.append(error.diagnostic)
    simulation = Simulation(scene)
    warnings += engine_differences(scene)
    walker = Walker(simulation.world)
    walker.walk(scene.player.pose, ZERO)
    simulation.refresh()
    simulation.restart()
    ray_triangles(BOX.tables, 0, ZERO, UP, 1.0, False)
    if simulation.world.primitives:
        closest_point(simulation.world.space, 0, ZERO, 1.0)
    return Loaded(
        origin,
        simulation,
        RenderScene(simulation.world),
        walker,
        checks,
        find_old_bugs(checks, scene),
        warnings,
        origin.path,
    )
