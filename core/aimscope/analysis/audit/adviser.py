"""Gives each finding of a walk its advice, and rations the trials that this takes."""

from collections import Counter

import numpy as np

from aimscope.analysis.audit.advice import Advice, Case, tried_advice
from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.suspected_findings import SuspectedFinding
from aimscope.analysis.audit.tables import AuditTables
from aimscope.analysis.audit.verify import ConfirmedFinding
from aimscope.game.routes.routes import Routes
from aimscope.geometry.transforms import Pose
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import World

_MOST_ADVISED = 100
"""Trying advice takes as long as looking at several targets."""
_MOST_ADVISED_OF_A_CAUSE = 3
_MOST_MESHES_NAMED = 3


def _what_to_supply(world: World, actor_id: str) -> str:
    """Returns advice to supply the real collision of an actor that has stand-in boxes, or "" if it has none."""
    primitives = world.actor(actor_id).primitives
    assets = [primitive.geometry.asset or primitive.id for primitive in primitives if primitive.geometry.placeholder]
    if not assets:
        return ""
    names = ", ".join(dict.fromkeys(asset.rpartition("/")[2] for asset in assets[:_MOST_MESHES_NAMED]))
    return f"This rests on a box that stands in for {names}: supply the real collision, and audit again."


class Adviser:
    """Advises on the findings of one walk. `islands` has the footholds of each target that no route gets, by index."""

    def __init__(self, routes: Routes, tables: AuditTables, settings: Settings, islands: dict[int, np.ndarray]) -> None:
        self._routes = routes
        self._world = routes.world
        self._tables = tables
        self._settings = settings
        self._islands = islands
        self._advised: Counter[tuple[Code, str]] = Counter()
        """For each code and cause, how many findings have had advice tried."""
        self._first_cured: dict[tuple[Code, str], str] = {}
        """For each code and cause, the first actor for which an edit was found."""
        self._given: dict[tuple[Code, str], Advice] = {}
        """By code and actor."""

    def _suffering_target(self, confirmed: ConfirmedFinding) -> int:
        """Returns the index of the target of a finding's victim or subject, or else of the first of the same actor."""
        slot = confirmed.subject.slot if confirmed.victim is None else confirmed.victim
        siblings = self._world.primitive_slots(self._world.primitive_ref(slot).actor)
        indices = map(self._tables.target_of, (slot, *siblings))
        return next(index for index in indices if index >= 0)

    def _tried_advice(self, suspected: SuspectedFinding, confirmed: ConfirmedFinding, view: Pose) -> Advice:
        """Tries edits for a finding, with the doors as it has them, and returns the advice."""
        index = self._suffering_target(confirmed)
        doors = tuple(door.primitive_ref.name for door in suspected.doors)
        target = self._tables.targets[index]
        case = Case(confirmed, target, view, doors, suspected.in_the_way, suspected.blockers, self._islands.get(index))
        return tried_advice(self._routes, self._settings, case)

    def _rationed_advice(
        self, suspected: SuspectedFinding, confirmed: ConfirmedFinding, view: Pose, cause: str
    ) -> Advice:
        """Returns tried advice for a finding, or says where to get it if enough findings have had some."""
        actor = confirmed.subject.actor
        key = (confirmed.code, cause or actor)
        if self._advised[key] >= _MOST_ADVISED_OF_A_CAUSE:
            if key in self._first_cured:
                return Advice(f"{self._first_cured[key]} has the same cause, and advice for it.")
            return Advice("No single edit that was tried cures the others with the same cause.")
        if self._advised.total() >= _MOST_ADVISED:
            return Advice(f"Audit {actor} alone for advice.")
        self._advised[key] += 1
        advice = self._tried_advice(suspected, confirmed, view)
        if advice.edit:
            self._first_cured.setdefault(key, actor)
        return advice

    def advice(
        self, suspected: SuspectedFinding, confirmed: ConfirmedFinding, view: Pose, cause: str, *, has_caveats: bool
    ) -> Advice:
        """Returns the advice for a finding. `has_caveats` tells whether a stand-in or a gap is around its view.

        The findings of one code on an actor's target meshes are reported as one, so they share their advice.
        """
        actor = confirmed.subject.actor
        # No edit is worth trying on a box that only stands in for the actor itself.
        if has_caveats and (to_supply := _what_to_supply(self._world, actor)):
            return Advice(to_supply)
        if suspected.edit:
            return Advice(f"{suspected.edit.text}.", suspected.edit)
        if suspected.advice:
            return Advice(suspected.advice)
        if (confirmed.code, actor) not in self._given:
            self._given[confirmed.code, actor] = self._rationed_advice(suspected, confirmed, view, cause)
        return self._given[confirmed.code, actor]
