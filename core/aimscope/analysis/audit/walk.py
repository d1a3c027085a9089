"""One walk through a scene: finds the routes, looks at every target on all cores, and explains what is not got."""

import math
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np

from aimscope.analysis.audit.advice import Advice
from aimscope.analysis.audit.adviser import Adviser
from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.dead_ends import dead_ends
from aimscope.analysis.audit.door_trials import Case, DoorTrials
from aimscope.analysis.audit.findings import ERRORS, NOT_GOT, Finding
from aimscope.analysis.audit.given_up import given_up
from aimscope.analysis.audit.inspector import Inspector
from aimscope.analysis.audit.locked_away import locked_away
from aimscope.analysis.audit.obstacles import Obstacles
from aimscope.analysis.audit.suspected_findings import SuspectedFinding, having, without
from aimscope.analysis.audit.tables import AuditTables
from aimscope.analysis.audit.verify import ConfirmedFinding, confirm, is_in_doubt
from aimscope.analysis.why.reasons import Question
from aimscope.checks.steps import SetOpen
from aimscope.game.explain.phrases import caveat_lines, plane_sentence
from aimscope.game.explain.set_up import set_up_line
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.pawn.ground import has_start
from aimscope.game.pawn.streamed import streamed_parts
from aimscope.game.routes.doors import DoorState
from aimscope.game.routes.reach_map import reach_of
from aimscope.game.routes.routes import Routes
from aimscope.game.targeting.resolver import Resolver
from aimscope.game.targeting.trace import Caveat, Trace
from aimscope.progress import Progress, parallel_map, subrange
from aimscope.scene.actors import Actor, Name
from aimscope.scene.definitions.capability_types import UsedBy
from aimscope.scene.settings import Settings

_TARGETS_IN_A_BATCH = 4
_MOST_STARTS_NAMED = 5

# The shares of the progress.
_SUSPECTING_ENDS = 0.9
"""Confirming takes the rest."""
_INSPECTING_BEGINS = 0.1
_INSPECTING_ENDS = 0.75
_EXPLAINING_ENDS = 0.85
"""These are of the suspecting. The routes are explored first, and the doors are tried last."""


def _order_of_trial(suspected: SuspectedFinding) -> tuple[int, float, int]:
    """Returns the key that puts first the finding with the fewest doors moved, and of those the clearest."""
    return len(suspected.doors), -suspected.clarity, suspected.primitive


def _out_of_touch(miss: SuspectedFinding) -> SuspectedFinding:
    """Returns `undecided` for a trigger that no pawn at rest touches, since places in the air are not tried."""
    detail = "the pawn touches it from no floor. If a jump or a fall passes through it, it can be got"
    return miss._replace(code=Code.UNDECIDED, detail=detail, advice="Try it in the game, and accept this finding.")


class Walk:
    """One walk through one scene. With `only_errors`, it gives no warnings and tries no advice."""

    def __init__(
        self, simulation: Simulation, settings: Settings, cores: int | None, *, only_errors: bool = False
    ) -> None:
        self._resolver_of = cache(Resolver)
        """Gives the resolver of the World, or of a copy of it with doors moved."""
        self._world = simulation.world
        self._settings = settings
        self._cores = cores
        self._only_errors = only_errors
        self.streamed: set[str] = set()
        """The parts of the level that its routes needed, and that are not loaded at the start."""
        self._tables = AuditTables(self._world, settings)
        self._routes = Routes(self._world, settings)
        self._inspector = Inspector(self._routes, self._tables)
        self._obstacles = Obstacles(self._routes)
        self._islands: dict[int, np.ndarray] = {}
        """By the index of each target that no route gets, the footholds that it was judged from."""
        self._adviser = Adviser(self._routes, self._tables, settings, self._islands)

    def _explained(self, index: int, found: list[SuspectedFinding]) -> list[SuspectedFinding]:
        """Returns the suspected findings of the target at an index, corrected by what doors and detours can do."""
        misses = having(found, Code.UNREACHABLE)
        return self._with_the_miss_explained(index, misses[0], without(found, Code.UNREACHABLE)) if misses else found

    def _with_the_miss_explained(
        self, index: int, miss: SuspectedFinding, others: list[SuspectedFinding]
    ) -> list[SuspectedFinding]:
        """Returns a target's `others`, with its `unreachable` finding `miss` taken back, made exact, or else kept."""
        routes = self._routes
        target = self._tables.targets[index]
        if routes.access.way_to(target):
            return others
        off_route = routes.off_route(target) if len(target.wanted) else None
        if off_route is None:
            miss = miss._replace(view=miss.view or routes.view_towards(target))
            explained = self._obstacles.left_behind(target, miss.view) or self._obstacles.undecided(target, None)
            return [*others, explained or (_out_of_touch(miss) if target.is_touched else miss)]
        if routes.search_around(target) and routes.access.way_to(target):
            return without(self._inspector.inspect(index), Code.UNREACHABLE)
        if target.name in routes.given_up:
            return [*others, given_up(routes, target, off_route[1])]

        footholds, way = off_route
        self._islands[index] = footholds
        on_the_island = without(self._inspector.inspect(index, way.doors, footholds), Code.UNREACHABLE)
        if undecided := self._obstacles.undecided(target, way):
            return [*others, *on_the_island, undecided]
        obstacle = locked_away(routes, target) or self._obstacles.cut_off(target, way)
        return [*others, *on_the_island, obstacle]

    def _is_known(self, suspected: SuspectedFinding) -> bool:
        """Tells whether a finding holds without a made-up start, and without ground that was not read."""
        if suspected.code in (Code.CUT_OFF, Code.LOCKED_AWAY):
            return self._routes.are_all_known
        if suspected.code is Code.UNREACHABLE and self._routes.unread_starts:
            target = self._tables.targets[self._tables.target_of(suspected.primitive)]
            return not any(self._world.has_flag(slot, self._settings.pickable_flags) for slot in target.wanted)
        return True

    def _suspected(self, indices: list[int], progress: Progress) -> list[SuspectedFinding]:
        """Explores the routes to the targets at `indices`, looks at each, and returns all that is suspected."""
        share = 0.0
        self._routes.set_progress_callback(lambda: progress(share))
        self._routes.approach(self._tables.targets[index] for index in indices)

        batches = parallel_map(
            lambda first: [self._inspector.inspect(index) for index in indices[first : first + _TARGETS_IN_A_BATCH]],
            range(0, len(indices), _TARGETS_IN_A_BATCH),
            subrange(progress, _INSPECTING_BEGINS, _INSPECTING_ENDS),
            self._cores,
        )

        cases = []
        of_triggers = []
        for done, (index, of_target) in enumerate(zip(indices, chain.from_iterable(batches), strict=True)):
            share = _INSPECTING_ENDS + (_EXPLAINING_ENDS - _INSPECTING_ENDS) * done / len(indices)
            explained = self._explained(index, of_target)
            if self._tables.targets[index].is_touched:  # No door hides a trigger, or makes it hard to aim at.
                of_triggers += explained
            else:
                cases.append(Case(index, of_target, explained))
        trials = DoorTrials(self._routes, self._inspector, self._cores)
        judged = trials.judged(cases, subrange(progress, _EXPLAINING_ENDS, 1.0))
        found = list(filter(self._is_known, (*judged, *of_triggers)))
        self._routes.set_progress_callback(lambda: None)
        return found

    def _cause(self, confirmed: ConfirmedFinding) -> str:
        """Returns what a finding may share with others: what blocks it, or the definition, mesh or class to blame."""
        blamed = confirmed.subject
        if confirmed.culprit:
            if confirmed.code is Code.UNREACHABLE:
                return str(confirmed.culprit)
            if confirmed.code is Code.THROUGH_WALL:
                blamed = confirmed.culprit
        actor = self._world.actor(blamed.actor)
        if actor.definition:
            return actor.definition.id
        asset = self._world.primitives[blamed.slot].geometry.asset or ""
        mesh = asset.rpartition("/")[2]
        if mesh:
            return mesh
        return actor.classes[0] if actor.classes else ""

    def _finding(
        self, suspected: SuspectedFinding, confirmed: ConfirmedFinding, question: Question, trace: Trace
    ) -> Finding:
        """Returns a confirmed finding with its cause, its advice, and the caveats of the trace at its view."""
        world = self._world
        name = question.name
        unknown = tuple(
            (caveat, words)
            for caveat, words in caveat_lines(trace)
            if caveat in (Caveat.PLACEHOLDER_GEOMETRY, Caveat.GAP)
            or (caveat is Caveat.ASSUMED_TRACE and world.actor(name.actor).used_by is UsedBy.AIM)
        )
        cause = suspected.cause or self._cause(confirmed)
        advice = Advice("")
        if not self._only_errors:
            advice = self._adviser.advice(suspected, confirmed, question.view, cause, has_caveats=bool(unknown))
        named = [Name(name.actor)]
        named += [other for other in (confirmed.in_the_way, suspected.in_the_way) if other is not None]
        plane = self._routes.aimer.terrain.plane
        return Finding(
            suspected.code,
            name.actor,
            (name.primitive,) if name.primitive else (),
            confirmed.problem,
            question.view,
            unknown=unknown,
            advice=advice.text,
            edit=advice.edit,
            cause=cause,
            stand_in_floor=None if math.isnan(plane) else plane,
            is_in_doubt=is_in_doubt(named, trace, world) or self._rests_on_a_guess(suspected.code, name),
            streamed=(*trace.streamed, *streamed_parts(world.scene, [other.actor for other in named])),
            doors=tuple(SetOpen(door.primitive_ref.name, door.opens) for door in suspected.doors),
            blockers=suspected.blockers,
            route=suspected.route,
            is_past_the_limit=suspected.is_past_the_limit,
        )

    def _rests_on_a_guess(self, code: Code, name: Name) -> bool:
        """Tells whether a finding rests on a trace or a pawn whose numbers were not read, and that nobody has given."""
        scene = self._world.scene
        if self._settings.is_trace_assumed and scene.roster[name.actor].used_by is UsedBy.AIM:
            return True
        game = scene.level.game if scene.level else None
        return game is not None and game.is_pawn_assumed and scene.player.pawn == game.pawn and code in NOT_GOT

    def _name_for(self, suspected: SuspectedFinding) -> Name:
        """Returns what a finding is reported of: its target mesh, or the whole actor if that takes another's focus."""
        actor = self._world.primitive_ref(suspected.primitive).actor
        if suspected.code in (Code.FOCUS_SWALLOWED, Code.FOCUS_STOLEN):
            return Name(actor)
        return Name(actor, self._tables.mesh_of(suspected.primitive))

    def _question(self, tables: AuditTables, suspected: SuspectedFinding, name: Name) -> Question:
        """Returns the question about `name` at a finding's view, in the World of some tables."""
        view = suspected.view or self._world.scene.player.pose
        return Question(self._resolver_of(tables.world), name, view, self._settings)

    def _shows_without_its_last_door(self, suspected: SuspectedFinding, name: Name) -> bool:
        """Tells whether a player can have a finding's view, and it shows the finding, with its last door left alone."""
        with self._inspector.posed.with_doors(DoorState(suspected.doors[:-1])) as tables:
            question = self._question(tables, suspected, name)
            decision = question.decide()
            return not decision.trace.pose_fault and confirm(tables, suspected, question, decision) is not None

    def _confirmed(self, all_suspected: list[SuspectedFinding], progress: Progress) -> list[Finding]:
        """Returns for each code and target mesh the clearest of the suspected findings that a full resolve confirms."""
        found: dict[tuple[Code, Name], Finding] = {}
        clearest_first = sorted(all_suspected, key=_order_of_trial)
        for done, suspected in enumerate(clearest_first):
            progress(done / len(all_suspected))
            name = self._name_for(suspected)
            is_an_error = suspected.code in ERRORS or suspected.is_past_the_limit
            if (suspected.code, name) in found or (self._only_errors and not is_an_error):
                continue
            if suspected.needs_its_last_door and self._shows_without_its_last_door(suspected, name):
                continue
            with self._inspector.posed.with_doors(DoorState(suspected.doors)) as tables:
                question = self._question(tables, suspected, name)
                decision = question.decide()
                confirmed = confirm(tables, suspected, question, decision)
                if confirmed:
                    found[suspected.code, name] = self._finding(suspected, confirmed, question, decision.trace)
        return list(found.values())

    def _streamed_on_routes(self, indices: list[int], progress: Progress) -> dict[str, set[str]]:
        """Returns, by actor, the streamed parts that the easiest routes to the targets at `indices` rest on."""
        level = self._world.scene.level
        if not (level and level.streamed):
            return {}
        self._routes.set_progress_callback(lambda: progress(1.0))
        found: dict[str, set[str]] = {}
        for index in indices:
            target = self._tables.targets[index]
            reach = reach_of(self._routes, target, nearest=True, tries_doubts=False)
            if reach.views:
                found.setdefault(target.name.actor, set()).update(reach.streamed)
        return found

    def findings(self, actors: list[Actor], progress: Progress) -> list[Finding]:
        """Audits the targets of some actors, and returns a finding for each code and target mesh that has one.

        It also fills `streamed`.
        """
        ids = {actor.id for actor in actors}
        indices = [index for index, target in enumerate(self._tables.targets) if target.name.actor in ids]
        suspected = self._suspected(indices, subrange(progress, 0.0, _SUSPECTING_ENDS))
        found = self._confirmed(suspected, subrange(progress, _SUSPECTING_ENDS, 1.0))
        start = self._routes.view_at_the_start() or self._world.scene.player.pose
        for actor in actors:
            if not actor.primitives:
                problem = f"{actor.id} gets the focus from nowhere: it has no primitives."
                found.append(Finding(Code.UNREACHABLE, actor.id, (), problem, start))

        if not self._only_errors:
            self._routes.set_progress_callback(lambda: progress(1.0))
            targets = [self._tables.targets[index] for index in indices]
            found += dead_ends(self._routes, targets, found, is_whole=len(targets) == len(self._tables.targets))

        on_routes = self._streamed_on_routes(indices, progress)
        self.streamed.update(*on_routes.values())
        return [
            replace(finding, streamed=tuple(sorted({*finding.streamed, *on_routes.get(finding.actor, ())})))
            for finding in found
        ]

    def notes(self) -> list[str]:
        """Returns a sentence or two for each thing that the walk had to assume, or could not tell."""
        notes = []
        if set_up := set_up_line(self._world.scene, self._settings):
            notes.append(set_up)
        if self._routes.unread_starts:
            notes.append(
                "The ground under a start cannot be read, so no route is known from there,"
                " and the audit cannot tell whether each target can be got."
            )
        if not has_start(self._world.scene):
            notes.append(
                "The level has no player start, so the audit cannot tell what is cut off or locked away."
                ' Add a PlayerStart, or give the scene "starts".'
            )
        plane = self._routes.aimer.terrain.plane
        if not math.isnan(plane):
            notes.append(plane_sentence(plane))
        for x, y, z in self._routes.lost_starts[:_MOST_STARTS_NAMED]:
            notes.append(f"The pawn has no floor or no room under the start at {x:z.0f}, {y:z.0f}, {z:z.0f}.")
        return notes
