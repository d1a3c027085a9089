"""Runs the audit: finds the routes, looks at every target from them on all cores, and explains what is not got."""

import math
import threading
from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from aimscope.analysis.audit.advice import Adviser
from aimscope.analysis.audit.candidate_findings import CandidateFinding, inspect
from aimscope.analysis.audit.context import Layout, is_target
from aimscope.analysis.audit.findings import NOT_GOT, Code, Finding
from aimscope.analysis.audit.obstacles import Obstacles
from aimscope.analysis.audit.result import Audit
from aimscope.analysis.audit.suppressions import read_acceptances
from aimscope.analysis.audit.verify import Fault, fault_for
from aimscope.analysis.reasons import Question
from aimscope.explain.phrases import caveat_lines
from aimscope.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Pose, Vec3
from aimscope.progress import Progress, no_progress, parallel_map, subrange
from aimscope.reach.routes import Routes
from aimscope.reading.values import show, split_numbers, to_number
from aimscope.scene.actors import Actor, Name
from aimscope.scene.model import Scene
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import World
from aimscope.targeting.trace import Caveat

_TARGETS_IN_A_BATCH = 4
_MOST_ADVISED, _MOST_ADVISED_OF_A_CAUSE = 100, 3
"""Trying advice takes as long as looking at several targets."""


class Scope(NamedTuple):
    """The part of a scene to audit: some actors, those near a point, or both. With neither, it is all."""

    actors: Collection[str] = ()
    near: tuple[Vec3, float] | None = None

    def holds(self, world: World, actor: Actor) -> bool:
        if self.actors and actor.id not in self.actors:
            return False
        if self.near is None:
            return True
        (center, radius), parts = self.near, world.parts(Name(actor.id))
        return (
            math.dist(center, np.clip(center, *world.box_around(parts)) if parts else world.pivot(actor.id)) <= radius
        )


def read_sphere(value: Any) -> tuple[Vec3, float]:
    """A centre and a radius, from four numbers. Raises ValueError with advice."""
    numbers = [to_number(each) for each in (split_numbers(value) if isinstance(value, str) else value)]
    if len(numbers) != 4 or numbers[3] < 0:
        raise ValueError(f"Expected X,Y,Z,RADIUS, as in 0,0,100,500, found {show(value)}.")
    return (numbers[0], numbers[1], numbers[2]), numbers[3]


class _Run:
    """One audit of one scene."""

    def __init__(self, scene: Scene, settings: Settings, cores: int | None) -> None:
        self.simulation, self._settings, self._cores = Simulation(scene), settings, cores
        self.world = self.simulation.world
        self.layout, self.routes = Layout(self.world, settings), Routes(self.world, settings)
        self._obstacles, self._own = Obstacles(self.routes), threading.local()
        self._islands: dict[int, np.ndarray] = {}
        """The footholds that each cut-off target was judged from."""
        self._advised, self._examples = Counter[object](), dict[object, str]()

    def _inspect(self, target: int, nodes: np.ndarray | None = None) -> list[CandidateFinding]:
        if not hasattr(self._own, "context"):
            self._own.context = self.layout.new_context()
        picked = self.routes.access.nodes_near(self.layout.goals[target]) if nodes is None else np.arange(len(nodes))
        return inspect(
            self._own.context, self.layout.targets[target], self.routes.graph.nodes if nodes is None else nodes, picked
        )

    def _explained(self, target: int, found: list[CandidateFinding]) -> list[CandidateFinding]:
        """With `unreachable` taken back, or made exact."""
        goal, routes, obstacles = self.layout.goals[target], self.routes, self._obstacles
        missed = next((each for each in found if each.code is Code.UNREACHABLE), None)
        if missed is None:
            is_hard = any(each.code is Code.HARD_TO_AIM for each in found)
            return (
                [each for each in found if each.code is not Code.HARD_TO_AIM]
                if is_hard and obstacles.opening_helps(goal)
                else found
            )
        way, others = routes.access.way_to(goal), [each for each in found if each is not missed]
        off_route = None if way or not len(goal.wanted) else routes.off_route(goal)
        if off_route and routes.search_around(goal) and (way := routes.access.way_to(goal)):
            others = [each for each in self._inspect(target) if each.code is not Code.UNREACHABLE]
        if way:
            return others
        if off_route is None:
            missed = missed._replace(view=missed.view or routes.view_towards(goal))
            return [*others, obstacles.left_behind(goal, missed.view) or missed]
        self._islands[target] = off_route[0]
        others += [each for each in self._inspect(target, off_route[0]) if each.code is not Code.UNREACHABLE]
        return [*others, obstacles.locked_away(goal) or obstacles.cut_off(goal, off_route[1])]

    def candidates(self, targets: list[int], progress: Progress) -> list[CandidateFinding]:
        self.routes.heed(lambda: progress(0.0))
        self.routes.approach(self.layout.goals[each] for each in targets)
        batches = parallel_map(
            lambda first: list(map(self._inspect, targets[first : first + _TARGETS_IN_A_BATCH])),
            range(0, len(targets), _TARGETS_IN_A_BATCH),
            subrange(progress, 0.1, 0.9),
            self._cores,
        )
        found, share = [], 0.9
        self.routes.heed(lambda: progress(share))
        for done, (target, own) in enumerate(zip(targets, (each for batch in batches for each in batch), strict=True)):
            share = 0.9 + 0.1 * done / len(targets)
            found += self._explained(target, own)
        self.routes.heed(lambda: None)
        return found

    def _cause(self, fault: Fault) -> str:
        part = fault.culprit if fault.culprit and fault.code is Code.THROUGH_WALL else fault.subject
        actor, asset = self.world.actor(part.actor), self.world.primitives[part.row].geometry.asset or ""
        if fault.code is Code.UNREACHABLE and fault.culprit:
            return str(fault.culprit)
        return actor.definition.id if actor.definition else asset.rpartition("/")[2] or "".join(actor.classes[:1])

    def _advice(self, fault: Fault, view: Pose, cause: str) -> str:
        key = (fault.code, cause or fault.subject.actor)
        if self._advised[key] >= _MOST_ADVISED_OF_A_CAUSE:
            return f"{self._examples[key]} has the same cause, and advice for it."
        if self._advised.total() >= _MOST_ADVISED:
            return f"Audit {fault.subject.actor} alone for advice."
        self._advised[key] += 1
        self._examples.setdefault(key, fault.subject.actor)
        row = fault.subject.row if fault.victim is None else fault.victim
        own = (
            each for each in (row, *self.world.numbers(self.world.part(row).actor)) if self.layout.target_of(each) >= 0
        )
        target = self.layout.target_of(next(own))
        goal, routes = self.layout.goals[target], self.routes
        nodes = routes.graph.nodes[routes.access.nodes_near(goal)]
        if fault.code in NOT_GOT:
            view = (routes.view_towards(goal) or view) if fault.code is Code.CUT_OFF else view
            around = routes.graph.nodes_in(np.subtract(view.location, 300.0), np.add(view.location, 300.0))
            nodes = routes.graph.nodes[
                np.union1d(routes.access.nodes_near(goal), around[routes.access.reached[around]])
            ]
        elif target in self._islands:
            nodes = self._islands[target]
        return Adviser(self.world, self._settings, fault, goal, nodes).advice(view)

    def findings(self, candidates: list[CandidateFinding], progress: Progress) -> list[Finding]:
        """The clearest for each code and target mesh."""
        world, found, plane = self.world, {}, self.routes.aimer.terrain.plane
        for done, each in enumerate(sorted(candidates, key=lambda each: (-each.clarity, each.primitive))):
            progress(done / len(candidates))
            mesh = (
                None if each.code in (Code.FOCUS_SWALLOWED, Code.FOCUS_STOLEN) else self.layout.mesh_of(each.primitive)
            )
            name, view = Name(world.part(each.primitive).actor, mesh), each.view or world.scene.player.pose
            if (each.code, name) in found:
                continue
            decision = (question := Question(self.simulation.resolver, name, view, self._settings)).decide()
            if fault := fault_for(self.layout, each, question, decision):
                unknown = tuple(
                    line
                    for line in caveat_lines(decision.trace)
                    if line[0] in (Caveat.PLACEHOLDER_GEOMETRY, Caveat.GAP)
                )
                cause = each.cause or self._cause(fault)
                advice = _what_to_supply(world, name.actor, unknown) or each.advice or self._advice(fault, view, cause)
                found[each.code, name] = Finding(
                    each.code,
                    name.actor,
                    (mesh,) if mesh else (),
                    fault.problem,
                    view,
                    None,
                    unknown,
                    advice,
                    cause,
                    None if math.isnan(plane) else plane,
                )
        return list(found.values())

    def notes(self) -> tuple[str, ...]:
        plane = self.routes.aimer.terrain.plane
        notes = (
            []
            if math.isnan(plane)
            else [f"There is no floor under any start, so a plane at Z = {plane:zg} stands in for one."]
        )
        for x, y, z in self.routes.lost_starts[:5]:
            notes.append(f"The pawn has no floor or no room under the start at {x:z.0f}, {y:z.0f}, {z:z.0f}.")
        return tuple(notes)


def _what_to_supply(world: World, actor: str, unknown: tuple[tuple[Caveat, str], ...]) -> str:
    """No edit is worth trying on a box that only stands in for the actor itself."""
    meshes = [each.geometry.asset or each.id for each in world.actor(actor).primitives if each.geometry.placeholder]
    names = ", ".join(dict.fromkeys(each.rpartition("/")[2] for each in meshes[:3]))
    return (
        f"This rests on a box that stands in for {names}: supply the real collision, and audit again."
        if unknown and meshes
        else ""
    )


def audit(
    scene: Scene,
    settings: Settings,
    progress: Progress = no_progress,
    cores: int | None = None,
    scope: Scope = Scope(),  # noqa: B008
) -> Audit:
    """Audits the interactables of the scene as loaded. Raises InputError if its `acceptedFindings` cannot be read."""
    read_acceptances(scene, [])  # Before the long part.
    run = _Run(scene, settings, cores)
    actors = [actor for actor in scene.actors if is_target(actor) and scope.holds(run.world, actor)]
    ids = dict.fromkeys(actor.id for actor in actors)
    targets = [number for number, goal in enumerate(run.layout.goals) if goal.name.actor in ids]
    findings = run.findings(run.candidates(targets, subrange(progress, 0.0, 0.9)), subrange(progress, 0.9, 1.0))
    start = run.routes.view_at_the_start() or scene.player.pose
    for actor in (each for each in actors if not each.primitives):
        findings.append(
            Finding(
                Code.UNREACHABLE, actor.id, (), f"{actor.id} gets the focus from nowhere: it has no primitives.", start
            )
        )
    return Audit.of(scene, findings, list(ids), run.notes(), scope != Scope())
