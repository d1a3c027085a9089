"""Compiles every analysis ahead of its first use, by running each once. The two halves can run side by side."""

import numpy as np

from aimscope.analysis.audit.context import Layout
from aimscope.analysis.focus_map import map_focus
from aimscope.analysis.reasons import Question
from aimscope.analysis.why import why
from aimscope.bundled import DEFAULT_SCENE, bundled_scenes
from aimscope.editing.placing import on_the_floor
from aimscope.file_formats import load_scene
from aimscope.gameplay.simulation import Simulation
from aimscope.geometry.transforms import UP, ZERO
from aimscope.navigation.walker import Walker
from aimscope.reach.goals import goal_for
from aimscope.reach.routes import Routes
from aimscope.scene.actors import Name
from aimscope.search.places import PLACE
from aimscope.search.survey import degrees_spanned, survey

_SUBJECT = Name("Dresser")


def _simulation() -> Simulation:
    return Simulation(load_scene(bundled_scenes()[DEFAULT_SCENE]))


def compile_aiming() -> None:
    """The resolver, the focus map, `why` and the audit's survey."""
    simulation = _simulation()
    scene, layout = simulation.scene, Layout(simulation.world, simulation.scene.settings)
    map_focus(simulation.world, scene.player.pose, scene.settings, (1, 1))
    why(Question(simulation.resolver, _SUBJECT, scene.player.pose, scene.settings), scene.written)
    survey(layout.new_context(), layout.targets[0], np.empty(0, PLACE), 1)
    degrees_spanned(layout.new_context(), layout.targets[0], ZERO, UP)


def compile_walking() -> None:
    """Play's moves, the routes, and dropping to the floor."""
    simulation = _simulation()
    Walker(simulation.world).warm_up()
    routes, goal = Routes(simulation.world, simulation.scene.settings), goal_for(simulation.world, _SUBJECT)
    routes.way_to(goal)
    routes.off_route(goal)
    on_the_floor(simulation.world, _SUBJECT.actor)
