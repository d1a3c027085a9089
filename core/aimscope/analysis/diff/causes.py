"""Finds the cause of each effect, by taking differences back and trying again."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from aimscope.analysis.audit.kept import KeptResults
from aimscope.analysis.diff.comparison import Comparison
from aimscope.analysis.diff.differences import Differences
from aimscope.analysis.diff.effects import Cause, Effect
from aimscope.analysis.diff.examined import Examined
from aimscope.game.routes.trials import fewest
from aimscope.progress import Progress

MOST_TRIALS = 300
"""Each trial explores the level again."""
_MOST_JOINT_CAUSES = 4


class _OutOfTrials(Exception):
    """Ends the search once it has made MOST_TRIALS."""


class CauseFinder:
    """Finds the causes of the effects between two sides that have been audited."""

    def __init__(self, old: Examined, new: Examined, differences: Differences, kept: KeptResults) -> None:
        self._old = old
        self._new = new
        self._differences = differences
        self._all = frozenset(differences.actors_of)
        self._kept = kept
        self._comparison = lru_cache(2)(self._new_comparison)
        self._known: dict[tuple[frozenset[Cause], int], bool] = {}
        """By the differences that were taken back and the `id` of an effect, whether it was gone."""
        self._heartbeat: Callable[[], None] = lambda: None
        self.trials = 0

    def _new_comparison(self, taken_back: frozenset[Cause]) -> Comparison:
        """Audits the new side without some differences, and returns its comparison with the old."""
        if self.trials >= MOST_TRIALS:
            raise _OutOfTrials
        self.trials += 1
        tried = Examined(self._differences.without(taken_back), self._kept)
        tried.audit(lambda _: self._heartbeat())
        return Comparison(self._old, tried)

    def _is_gone(self, effect: Effect, taken_back: Collection[Cause]) -> bool:
        """Tells whether an effect does not happen without some differences."""
        causes = frozenset(taken_back)
        if causes == self._all or not causes:
            return bool(causes)
        if (causes, id(effect)) not in self._known:
            self._known[causes, id(effect)] = not self._comparison(causes).shows(effect)
        return self._known[causes, id(effect)]

    def _places(self, cause: Cause) -> np.ndarray:
        """Returns where the actors that a difference changes stand, on either side."""
        pivots = [
            examined.auditor.simulation.world.pivot(examined.side.ids[key])
            for key in self._differences.actors_of[cause]
            for examined in (self._old, self._new)
            if key in examined.side.ids
        ]
        return np.reshape(pivots, (-1, 3))

    def _likeliest_first(self, effect: Effect, places: dict[Cause, np.ndarray]) -> list[Cause]:
        """Returns the differences in the order in which to try them: those that hold everywhere, then the nearest."""

        def distance(cause: Cause) -> float:
            if not len(places[cause]):
                return 0.0 if cause.kind == "setting" else math.inf
            if effect.actor in self._differences.actors_of[cause]:
                return -1.0
            return float(np.linalg.norm(places[cause] - effect.view.location, axis=1).min())

        return sorted(places, key=distance)

    def _causes_of(self, effect: Effect, candidates: Sequence[Cause]) -> list[Cause]:
        """Returns the differences without which an effect does not happen, and which together bring it about."""
        found: list[Cause] = []
        for _ in range(_MOST_JOINT_CAUSES):
            others = [cause for cause in candidates if cause not in found]
            if not self._is_gone(effect, others):  # What was found is enough by itself.
                break
            found += fewest(others, lambda some: some if self._is_gone(effect, some) else None) or []
        return found

    def with_causes(self, effects: list[Effect], progress: Progress) -> list[Effect]:
        """Returns the effects, each with its causes. Once the trials have run out, the rest have none."""
        places = {cause: self._places(cause) for cause in self._differences.actors_of}
        found: dict[int, list[Cause]] = {}
        self._heartbeat = lambda: progress(len(found) / len(effects))
        try:
            for index, effect in enumerate(effects):
                if index in found:
                    continue
                causes = found[index] = self._causes_of(effect, self._likeliest_first(effect, places))
                # One change often has many effects, and the two trials that proved it are still at hand.
                for later in range(index + 1, len(effects)) if len(causes) == 1 else ():
                    self._heartbeat()
                    if later not in found and self._is_the_only_cause(causes[0], effects[later]):
                        found[later] = causes
        except _OutOfTrials:
            pass
        return [replace(effect, causes=tuple(found.get(index, ()))) for index, effect in enumerate(effects)]

    def _is_the_only_cause(self, cause: Cause, effect: Effect) -> bool:
        return self._is_gone(effect, [cause]) and not self._is_gone(effect, self._all - {cause})
