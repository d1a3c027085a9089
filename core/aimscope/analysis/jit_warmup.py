"""Compiles every analysis ahead of its first use, by running each once. The two halves can run side by side.

As a program it compiles the half that its argument names, and ends early if its standard input closes.
"""

import os
import sys
import threading

import numpy as np

from aimscope.analysis.audit.survey import degrees_spanned, survey
from aimscope.analysis.audit.tables import AuditTables
from aimscope.analysis.focus_map import map_focus
from aimscope.analysis.props.surface import Surface
from aimscope.analysis.why.answer import why
from aimscope.analysis.why.reasons import Question
from aimscope.bundled import DEFAULT_SCENE, bundled_scenes
from aimscope.editing.loader import SceneReading
from aimscope.editing.opening import load_reading
from aimscope.editing.placing import on_the_floor
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.pawn.arc import arc_length
from aimscope.game.pawn.walker import Walker
from aimscope.game.routes.places import PLACE
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.targets import target_for
from aimscope.game.targeting.hysteresis import keep_limit
from aimscope.game.targeting.scores import SCORE, Parameters
from aimscope.geometry.bvh import refit_above
from aimscope.geometry.instancing import placed_shapes
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.rays import ray_triangles
from aimscope.geometry.transforms import UP, ZERO
from aimscope.scene.actors import Name

_SUBJECT = Name("Dresser")
_NICENESS = 10


def _default_scene() -> SceneReading:
    return load_reading(bundled_scenes()[DEFAULT_SCENE])


def compile_aiming() -> None:
    """Compiles the resolver, the focus map, `why`, the audit's survey and the props' rays, by running each once."""
    reading = _default_scene()
    simulation = Simulation(reading.scene)
    scene = simulation.scene
    simulation.refresh()  # What a frame needs comes first, since a window may be waiting for it.
    closest_point(simulation.world.space, 0, ZERO, 1.0)
    placed_shapes(simulation.world.space, np.arange(0))
    ray_triangles(simulation.world.space.mesh_tables, 0, ZERO, UP, 1.0, False)
    keep_limit(np.zeros(1, SCORE), 0, Parameters.of(scene.settings))
    refit_above(np.zeros((2, 6)), 1)
    tables = AuditTables(simulation.world, scene.settings)
    map_focus(simulation.world, scene.player.pose, scene.settings, (1, 1))
    why(Question(simulation.resolver, _SUBJECT, scene.player.pose, scene.settings), reading)
    survey(tables.new_context(), tables.records[0], np.empty(0, PLACE), 1)
    degrees_spanned(tables.new_context(), tables.records[0], ZERO, UP)
    Surface(scene, scene.roster[_SUBJECT.actor]._replace(attach_to=None)).coverage()


def compile_walking() -> None:
    """Compiles the pawn's moves, the routes and dropping to the floor, by running each on the default scene."""
    simulation = Simulation(_default_scene().scene)
    Walker(simulation.world).warm_up()
    arc_length(simulation.scene.player.pawn, 0.0)
    routes = Routes(simulation.world, simulation.scene.settings)
    target = target_for(simulation.world, _SUBJECT)
    routes.way_to(target)
    routes.off_route(target)
    on_the_floor(simulation.world, _SUBJECT.actor)


def _end_with_the_input() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(_NICENESS)
    threading.Thread(target=_end_with_the_input, daemon=True).start()
    {"aiming": compile_aiming, "walking": compile_walking}[sys.argv[1]]()
