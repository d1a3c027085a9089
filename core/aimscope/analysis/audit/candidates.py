"""Confirms what is suspected of one target, and gives it a form that holds in any World with the same actors."""

import math
from functools import cache
from typing import NamedTuple

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.findings import NOT_GOT, Finding
from aimscope.analysis.audit.inspector import Inspector
from aimscope.analysis.audit.suspected_findings import SuspectedFinding
from aimscope.analysis.audit.tables import AuditTables
from aimscope.analysis.audit.verify import ConfirmedFinding, confirm, is_in_doubt
from aimscope.analysis.why.reasons import Question
from aimscope.checks.steps import SetOpen
from aimscope.game.explain.phrases import CAVEATS, caveat_lines
from aimscope.game.pawn.streamed import streamed_parts
from aimscope.game.routes.doors import DoorState
from aimscope.game.routes.routes import Routes
from aimscope.game.targeting.resolver import Resolver
from aimscope.game.targeting.trace import Caveat, Trace
from aimscope.scene.actors import Name
from aimscope.scene.definitions.capability_types import UsedBy


class Candidate(NamedTuple):
    """A finding as one target shows it, without its advice. Of several alike, the audit reports the clearest."""

    finding: Finding
    suspected: SuspectedFinding
    """Without its slot and its doors, which `Confirmer.suspected_of` puts back."""
    subject: Name
    """The primitive that was suspected."""
    sufferer: Name
    """The target that advice must help."""


def _clearest_first(suspected: SuspectedFinding) -> tuple[int, float, int]:
    """Returns the key that puts first the finding with the fewest doors moved, and of those the clearest."""
    return len(suspected.doors), -suspected.clarity, suspected.primitive


class Confirmer:
    """Puts the suspected findings of one walk to the full resolver."""

    def __init__(self, routes: Routes, inspector: Inspector) -> None:
        self._routes = routes
        self._world = routes.world
        self._posed = inspector.posed
        self._tables = inspector.posed.as_loaded
        self._resolver_of = cache(Resolver)
        """Gives the resolver of the World, or of a copy of it with doors moved."""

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
        """Returns a confirmed finding with its cause, and the caveats of the trace at its view."""
        world = self._world
        name = question.name
        unknown: tuple[tuple[Caveat, str], ...] = tuple(
            (caveat, words)
            for caveat, words in caveat_lines(trace)
            if caveat in (Caveat.PLACEHOLDER_GEOMETRY, Caveat.GAP)
            or (caveat is Caveat.ASSUMED_TRACE and world.actor(name.actor).used_by is UsedBy.AIM)
        )
        if suspected.code in NOT_GOT and self._is_pawn_assumed():
            unknown += ((Caveat.ASSUMED_PAWN, CAVEATS[Caveat.ASSUMED_PAWN]),)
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
            cause=suspected.cause or self._cause(confirmed),
            stand_in_floor=None if math.isnan(plane) else plane,
            is_in_doubt=is_in_doubt(named, trace, world),
            streamed=(*trace.streamed, *streamed_parts(world.scene, [other.actor for other in named])),
            doors=tuple(SetOpen(door.primitive_ref.name, door.opens) for door in suspected.doors),
            blockers=suspected.blockers,
            route=suspected.route,
            is_past_the_limit=suspected.is_past_the_limit,
        )

    def _is_pawn_assumed(self) -> bool:
        """Tells whether the pawn's numbers could not all be read, and nobody has given them."""
        scene = self._world.scene
        game = scene.level.game if scene.level else None
        return game is not None and game.is_pawn_assumed and scene.player.pawn == game.pawn

    def _name_for(self, suspected: SuspectedFinding) -> Name:
        """Returns what a finding is reported of: its target mesh, or the whole actor if that takes another's focus."""
        actor = self._world.primitive_ref(suspected.primitive).actor
        if suspected.code in (Code.FOCUS_SWALLOWED, Code.FOCUS_STOLEN):
            return Name(actor)
        return Name(actor, self._tables.mesh_of(suspected.primitive))

    def _question(self, tables: AuditTables, suspected: SuspectedFinding) -> Question:
        """Returns the question about a finding's subject at its view, in the World of some tables."""
        view = suspected.view or self._world.scene.player.pose
        return Question(self._resolver_of(tables.world), self._name_for(suspected), view, self._routes.aimer.settings)

    def shows(self, suspected: SuspectedFinding) -> bool:
        """Tells whether a player can have a finding's view, and it shows the finding, with the finding's doors."""
        with self._posed.with_doors(DoorState(suspected.doors)) as tables:
            question = self._question(tables, suspected)
            decision = question.decide()
            return not decision.trace.pose_fault and confirm(tables, suspected, question, decision) is not None

    def confirmed(self, suspected: SuspectedFinding) -> tuple[ConfirmedFinding, Finding] | None:
        """Returns a suspected finding in its two later stages, or None if a full resolve does not show it."""
        with self._posed.with_doors(DoorState(suspected.doors)) as tables:
            question = self._question(tables, suspected)
            decision = question.decide()
            confirmed = confirm(tables, suspected, question, decision)
            return (confirmed, self._finding(suspected, confirmed, question, decision.trace)) if confirmed else None

    def _sufferer(self, confirmed: ConfirmedFinding) -> Name:
        """Returns the target of a finding's victim or subject, or else the first one of the same actor."""
        slot = confirmed.subject.slot if confirmed.victim is None else confirmed.victim
        siblings = self._world.primitive_slots(self._world.primitive_ref(slot).actor)
        indices = map(self._tables.target_of, (slot, *siblings))
        return next(self._tables.targets[index].name for index in indices if index >= 0)

    def candidates(self, all_suspected: list[SuspectedFinding]) -> tuple[Candidate, ...]:
        """Returns for each code and target mesh the clearest of the suspected findings that a full resolve confirms."""
        found: dict[tuple[Code, Name], Candidate] = {}
        for suspected in sorted(all_suspected, key=_clearest_first):
            key = (suspected.code, self._name_for(suspected))
            if key in found:
                continue
            if suspected.needs_its_last_door and self.shows(suspected._replace(doors=suspected.doors[:-1])):
                continue
            if stages := self.confirmed(suspected):
                confirmed, finding = stages
                subject = self._world.primitive_ref(suspected.primitive).name
                portable = suspected._replace(primitive=-1, doors=())
                found[key] = Candidate(finding, portable, subject, self._sufferer(confirmed))
        return tuple(found.values())

    def suspected_of(self, candidate: Candidate) -> SuspectedFinding:
        """Returns the suspected finding that a candidate came from, with this World's slot and doors."""
        doors = self._routes.doors
        [primitive] = self._world.primitives_named(candidate.subject)
        moved = doors.at(doors.indices[door.name] for door in candidate.finding.doors)
        return candidate.suspected._replace(primitive=primitive.slot, doors=moved)

    def clearest(self, candidates: list[Candidate]) -> list[Candidate]:
        """Returns the clearest candidate for each code and target mesh, and the clearest of all first."""
        found: dict[tuple[Code, str], Candidate] = {}
        for candidate in sorted(candidates, key=lambda candidate: _clearest_first(self.suspected_of(candidate))):
            found.setdefault(candidate.finding.key, candidate)
        return list(found.values())
