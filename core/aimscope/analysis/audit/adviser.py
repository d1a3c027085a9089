"""Gives each finding of a walk its advice, and rations the trials that this takes."""

from collections import Counter

import numpy as np

from aimscope.analysis.advice.footing import LONGEST_MOVE_CM
from aimscope.analysis.audit.advice import Advice, Case, tried_advice
from aimscope.analysis.audit.candidates import Candidate, Confirmer
from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.digests import digest_of
from aimscope.analysis.audit.kept import KeptResults
from aimscope.analysis.audit.neighbourhoods import Neighbourhoods
from aimscope.game.routes.access import door_choices
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.targets import target_for
from aimscope.scene.actors import Name
from aimscope.scene.world.world import World

_MOST_ADVISED = 100
"""Trying advice takes as long as looking at several targets."""
_MOST_ADVISED_OF_A_CAUSE = 3
_MOST_MESHES_NAMED = 3
_WIDER_FOR_ADVICE_CM = 4 * LONGEST_MOVE_CM
"""A trial takes in all the floor from which a moved target could be got, and so more than the audit reads."""


def _what_to_supply(world: World, actor_id: str) -> str:
    """Returns advice to supply the real collision of an actor that has stand-in boxes, or "" if it has none."""
    primitives = world.actor(actor_id).primitives
    assets = [primitive.geometry.asset or primitive.id for primitive in primitives if primitive.geometry.placeholder]
    if not assets:
        return ""
    names = ", ".join(dict.fromkeys(asset.rpartition("/")[2] for asset in assets[:_MOST_MESHES_NAMED]))
    return f"This rests on a box that stands in for {names}: supply the real collision, and audit again."


class Adviser:
    """Advises on the findings of one walk. `islands` has the footholds of each target that no route gets."""

    def __init__(
        self,
        routes: Routes,
        confirmer: Confirmer,
        neighbourhoods: Neighbourhoods,
        kept: KeptResults,
        islands: dict[Name, np.ndarray],
    ) -> None:
        self._routes = routes
        self._world = routes.world
        self._confirmer = confirmer
        self._neighbourhoods = neighbourhoods
        self._kept = kept
        self._islands = islands
        self._advised: Counter[tuple[Code, str]] = Counter()
        """For each code and cause, how many findings have had advice tried."""
        self._first_cured: dict[tuple[Code, str], str] = {}
        """For each code and cause, the first actor for which an edit was found."""
        self._given: dict[tuple[Code, str], Advice] = {}
        """By code and actor."""

    def _tried_advice(self, candidate: Candidate) -> Advice:
        """Tries edits for a finding, with the doors as it has them, and returns the advice."""
        suspected = self._confirmer.suspected_of(candidate)
        stages = self._confirmer.confirmed(suspected)
        assert stages is not None  # It is a candidate because this very resolve showed it.
        case = Case(
            stages[0],
            target_for(self._world, candidate.sufferer),
            candidate.finding.view,
            tuple(door.name for door in candidate.finding.doors),
            suspected.in_the_way,
            suspected.blockers,
            self._islands.get(candidate.sufferer),
        )
        return tried_advice(self._routes, self._routes.aimer.settings, case)

    def _digest(self, candidate: Candidate) -> bytes:
        """Returns a digest of all that the advice for a finding with no blockers rests on."""
        routes = self._routes
        actors = dict.fromkeys((candidate.sufferer.actor, candidate.subject.actor))
        around = self._neighbourhoods.digests(actors, _WIDER_FOR_ADVICE_CM)
        choices = door_choices(routes.aimer, routes.doors, target_for(self._world, candidate.sufferer))
        doors = [door for choice in choices for door in choice]
        if candidate.suspected.in_the_way in routes.doors.indices:
            doors.append(routes.doors.indices[candidate.suspected.in_the_way])
        can_move = [routes.access.can_move(door) for door in doors]
        return digest_of(("advice", around, can_move, candidate))

    def _kept_advice(self, candidate: Candidate) -> Advice:
        """Returns the advice for a finding as it was kept, or else tries it and keeps it."""
        if candidate.suspected.blockers or candidate.sufferer in self._islands:
            return self._tried_advice(candidate)
        scene = self._world.scene
        digest = self._digest(candidate)
        advice: Advice | None = self._kept.get(digest, scene)
        if advice is None:
            advice = self._tried_advice(candidate)
            edited = advice.edit.actors if advice.edit else ()
            self._kept.put(digest, advice, [scene.roster[actor.id] for actor in edited])
        return advice

    def _rationed_advice(self, candidate: Candidate) -> Advice:
        """Returns tried advice for a finding, or says where to get it if enough findings have had some."""
        finding = candidate.finding
        key = (finding.code, finding.cause or finding.actor)
        if self._advised[key] >= _MOST_ADVISED_OF_A_CAUSE:
            if key in self._first_cured:
                return Advice(f"{self._first_cured[key]} has the same cause, and advice for it.")
            return Advice("No single edit that was tried cures the others with the same cause.")
        if self._advised.total() >= _MOST_ADVISED:
            return Advice(f"Audit {finding.actor} alone for advice.")
        self._advised[key] += 1
        advice = self._kept_advice(candidate)
        if advice.edit:
            self._first_cured.setdefault(key, finding.actor)
        return advice

    def advice(self, candidate: Candidate) -> Advice:
        """Returns the advice for a finding.

        The findings of one code on an actor's target meshes are reported as one, so they share their advice.
        """
        finding = candidate.finding
        suspected = candidate.suspected
        # No edit is worth trying on a box that only stands in for the actor itself.
        if finding.unknown and (to_supply := _what_to_supply(self._world, finding.actor)):
            return Advice(to_supply)
        if suspected.edit:
            return Advice(f"{suspected.edit.text}.", suspected.edit)
        if suspected.advice:
            return Advice(suspected.advice)
        if (finding.code, finding.actor) not in self._given:
            self._given[finding.code, finding.actor] = self._rationed_advice(candidate)
        return self._given[finding.code, finding.actor]
