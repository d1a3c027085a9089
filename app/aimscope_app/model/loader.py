"""Makes a scene ready for the window. Call it off the UI thread: the first use may have to compile the resolver."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from aimscope.checks.old_bugs import OldBug, find_old_bugs
from aimscope.checks.read_checks import Check, read_checks
from aimscope.editing.new_scenes import open_file
from aimscope.file_formats import SceneText, read_source
from aimscope.gameplay.simulation import Simulation
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.rays import ray_triangles
from aimscope.geometry.transforms import UP, ZERO
from aimscope.navigation.walker import Walker
from aimscope.progress import Progress, no_progress, subrange
from aimscope.reading.diagnostics import Diagnostic, InputError
from aimscope.reading.gc_pause import gc_paused
from aimscope.reading.nodes import Node
from aimscope.scene.delta import SceneDelta
from aimscope.scene.model import Scene
from aimscope.unreal.engine_answers import engine_differences
from aimscope_app.render.models import BOX
from aimscope_app.render.render_scene import RenderScene

SceneSource: TypeAlias = Path | str | SceneText | tuple[SceneText, Scene]


@dataclass(frozen=True)
class Loaded:
    """A scene with all that the window needs to show it."""

    origin: SceneText
    simulation: Simulation
    render_scene: RenderScene
    walker: Walker
    checks: list[Check]
    old_bugs: list[OldBug]
    warnings: list[Diagnostic]
    path: Path
    """Where it was last saved: its origin's, until Save As."""


class Update(NamedTuple):
    """A changed scene. If `loaded` has the running simulation, that is still to be patched by `delta`."""

    loaded: Loaded
    scene: Scene
    base: Scene
    """The scene that `delta` counts from."""
    delta: SceneDelta


def _checks_and_warnings(scene: Scene) -> tuple[list[Check], list[OldBug], list[Diagnostic]]:
    warnings = list(scene.warnings)
    try:
        checks = read_checks(scene, warnings)
    except InputError as error:
        checks = []
        warnings.append(error.diagnostic)
    return checks, find_old_bugs(checks, scene), warnings + engine_differences(scene)


@gc_paused()
def prepare(source: SceneSource, path: Path | None = None, progress: Progress = no_progress) -> Loaded:
    """Opens a scene for the window.

    Runs each compiled function once, so that the window never waits for the compiler.
    """
    if isinstance(source, SceneText):
        source = (source, source.scene(subrange(progress, 0.0, 0.85)))
    origin, scene = source if isinstance(source, tuple) else open_file(source, subrange(progress, 0.0, 0.85))
    simulation = Simulation(scene)
    progress(0.9)
    walker = Walker(simulation.world)
    walker.warm_up()
    simulation.refresh()
    simulation.restart()
    ray_triangles(BOX.tables, 0, ZERO, UP, 1.0, False)
    closest_point(simulation.world.space, 0, ZERO, 1.0)
    render_scene = RenderScene(simulation.world)
    render_scene.prepare_models(scene.player.pose.location, subrange(progress, 0.95, 1.0))
    return Loaded(origin, simulation, render_scene, walker, *_checks_and_warnings(scene), path or origin.path)


def read_again(
    loaded: Loaded, origin: SceneText, root: Node, changed: Collection[Path] = (), progress: Progress = no_progress
) -> Update:
    """The open scene from other JSON, or after files have `changed`. It leaves the running simulation alone."""
    base = loaded.simulation.scene
    scene = read_source(root, origin.path, base, changed=changed, progress=progress)
    delta = SceneDelta.between(base.actors, scene.actors)
    if not loaded.simulation.can_apply(scene, delta) or bool(scene.project) != bool(base.project):
        return Update(prepare((origin, scene), loaded.path), scene, base, delta)
    checks, old_bugs, warnings = _checks_and_warnings(scene)
    return Update(
        replace(loaded, origin=origin, checks=checks, old_bugs=old_bugs, warnings=warnings), scene, base, delta
    )
