"""Makes a scene ready for the window. Call it off the UI thread: the first use may have to compile the resolver."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from aimscope.analysis.engine_answers import engine_differences
from aimscope.bundled import DEFAULT_SCENE
from aimscope.checks.old_bugs import OldBug, find_old_bugs
from aimscope.checks.read_checks import Check, read_checks
from aimscope.editing.loader import SceneReading
from aimscope.editing.new_scenes import open_file
from aimscope.editing.opening import SceneText, load_scene
from aimscope.files.diagnostics import Diagnostic, InputError
from aimscope.files.gc_pause import gc_paused
from aimscope.files.nodes import Node
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.pawn.walker import Walker
from aimscope.geometry.instancing import placed_shapes
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.rays import ray_triangles
from aimscope.geometry.transforms import UP, ZERO
from aimscope.progress import Progress, no_progress, subrange
from aimscope.scene.delta import SceneDelta
from aimscope.scene.model import Scene
from aimscope_app.render.models import BOX
from aimscope_app.render.render_scene import RenderScene

SceneSource: TypeAlias = Path | str | SceneText | tuple[SceneText, SceneReading]
"""A file or a bundled scene's name, a scene's text, or a text with the reading that was made of it."""

# How far an opening has got after each of its stages.
_READ = 0.85
_SIMULATED = 0.9
_WARMED_UP = 0.95


@dataclass(frozen=True)
class Loaded:
    """A scene with all that the window needs to show it."""

    origin: SceneText
    reading: SceneReading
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
    base: Scene
    """The scene that `delta` counts from."""
    delta: SceneDelta

    @property
    def scene(self) -> Scene:
        """Returns the scene as it is after the change."""
        return self.loaded.reading.scene


def _checks_and_warnings(scene: Scene) -> tuple[list[Check], list[OldBug], list[Diagnostic]]:
    """Returns a scene's checks, old bugs and warnings. A faulty check gives a warning, and no checks at all."""
    warnings = list(scene.warnings)
    try:
        checks = read_checks(scene, warnings)
    except InputError as error:
        checks = []
        warnings.append(error.diagnostic)
    return checks, find_old_bugs(checks, scene), warnings + engine_differences(scene)


def _read(source: SceneSource, progress: Progress) -> tuple[SceneText, SceneReading]:
    if isinstance(source, SceneText):
        return source, source.load(progress)
    if isinstance(source, tuple):
        return source
    return open_file(source, progress)


def _warm_up(simulation: Simulation, walker: Walker) -> None:
    """Runs each compiled function that a frame may need, and leaves the simulation at its start."""
    walker.warm_up()
    simulation.refresh()
    simulation.restart()
    ray_triangles(BOX.tables, 0, ZERO, UP, 1.0, False)
    closest_point(simulation.world.space, 0, ZERO, 1.0)
    placed_shapes(simulation.world.space, np.arange(0))


def load_machine_code() -> None:
    """Runs each compiled function that a frame may need, on a scene of its own."""
    simulation = Simulation(load_scene(DEFAULT_SCENE))
    _warm_up(simulation, Walker(simulation.world))


@gc_paused()
def prepare(source: SceneSource, path: Path | None = None, progress: Progress = no_progress) -> Loaded:
    """Reads a scene, and returns it with a new simulation and all else that the window needs. Raises InputError.

    It runs each compiled function once, so that the window never waits for the compiler. `path` is where the scene was
    last saved, if that is not where it was read from.
    """
    origin, reading = _read(source, subrange(progress, 0.0, _READ))
    scene = reading.scene
    simulation = Simulation(scene)
    progress(_SIMULATED)
    walker = Walker(simulation.world)
    _warm_up(simulation, walker)
    render_scene = RenderScene(simulation.world)
    render_scene.prepare_models(scene.player.pose.location, subrange(progress, _WARMED_UP, 1.0))
    _ = scene.gap_groups  # It is kept, and would stall the window.
    checks, old_bugs, warnings = _checks_and_warnings(scene)
    return Loaded(origin, reading, simulation, render_scene, walker, checks, old_bugs, warnings, path or origin.path)


def read_again(
    loaded: Loaded, origin: SceneText, root: Node, changed: Collection[Path] = (), progress: Progress = no_progress
) -> Update:
    """Reads the open scene again from `root`, with the `changed` files, and returns the Update. Raises InputError.

    It leaves the running simulation alone, and makes a new one only if that cannot be patched.
    """
    base = loaded.simulation.scene
    reading = loaded.reading.reload(root, changed=changed, path=origin.path, progress=progress)
    scene = reading.scene
    delta = SceneDelta.between(base.actors, scene.actors, with_materials=True)
    if not loaded.simulation.can_apply(scene, delta) or bool(scene.project) != bool(base.project):
        return Update(prepare((origin, reading), loaded.path), base, delta)
    checks, old_bugs, warnings = _checks_and_warnings(scene)
    updated = replace(loaded, origin=origin, reading=reading, checks=checks, old_bugs=old_bugs, warnings=warnings)
    return Update(updated, base, delta)
