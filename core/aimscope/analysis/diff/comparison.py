"""The effects between two sides that have been audited, without their causes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.findings import NOT_GOT, Finding
from aimscope.analysis.diff.effects import Effect, Loss, Trend
from aimscope.analysis.diff.examined import Examined, FindingKey
from aimscope.analysis.diff.losses import Shown, gone, losses
from aimscope.analysis.diff.vantage import before_the_blocker
from aimscope.checks.steps import SetOpen
from aimscope.game.pawn.camera import pawn_feet
from aimscope.progress import Progress
from aimscope.scene.actors import Name

_AROUND_A_VIEW_CM = 40.0
_OUT_OF_REACH = (*NOT_GOT, Code.UNDECIDED)


def _is_merely_missed(finding: Finding, having: Examined, lacking: Examined) -> bool:
    """Tells whether a closer look around a finding's view shows it also on the side whose audit lacks it.

    The audit only samples aims, so a change that is no cause may still decide whether a slight fault is met.
    """
    candidate = having.walk.candidates.get(finding.key) if finding.actor else None
    if candidate is None or not lacking.result.targets:
        return False
    side = lacking.side
    sufferer = side.name_from(having.side, candidate.sufferer)
    subject = side.name_from(having.side, Name(finding.actor))
    doors = [side.name_from(having.side, door.name) for door in finding.doors]
    indices = lacking.routes.doors.indices
    if sufferer not in lacking.target_indices or subject is None or not all(door in indices for door in doors):
        return False
    feet = np.array(pawn_feet(side.scene.player, finding.view))
    picked = lacking.routes.access.reached_in(feet - _AROUND_A_VIEW_CM, feet + _AROUND_A_VIEW_CM)
    moved = tuple(indices[door] for door in doors if door)
    return any(
        suspected.code is finding.code
        and lacking.walk.world.primitive_ref(suspected.primitive).actor == subject.actor
        and lacking.walk.confirmer.shows(suspected)
        for suspected in lacking.walk.inspector.inspect_closely(lacking.target_indices[sufferer], moved, picked)
    )


def lacks(side: Examined, key: FindingKey, finding: Finding) -> bool:
    """Tells whether a side's audit lacks a finding of the other side, or has an error of that as a mere warning."""
    own = side.findings.get(key)
    return own is None or (own.severity, finding.severity) == ("warning", "error")


class Comparison:
    """Compares two sides that have been audited."""

    def __init__(self, old: Examined, new: Examined) -> None:
        self._old = old
        self._new = new

    @staticmethod
    def _has_alone(having: Examined, lacking: Examined, key: FindingKey) -> bool:
        """Tells whether only the side `having` has the finding with a key."""
        finding = having.findings.get(key)
        if finding is None or not lacks(lacking, key, finding):
            return False
        return key in lacking.findings or not _is_merely_missed(finding, having, lacking)

    @cached_property
    def is_partly_unread(self) -> bool:
        """Tells whether the new side has unread files that the old side read. Then nothing is known to be fixed."""
        old = {file for finding in self._old.result.by_mesh for file in finding.files}
        return any(file not in old for finding in self._new.result.by_mesh for file in finding.files)

    @cached_property
    def _out_of_reach(self) -> set[tuple[str, tuple[str, ...]]]:
        return {(actor, meshes) for code, actor, meshes in self._new.findings if code in _OUT_OF_REACH}

    @cached_property
    def _targets(self) -> tuple[set[str], set[str]]:
        """Returns the keys of the actors that are targets on the old side, and on the new."""
        old, new = ({side.side.keys[name] for name in side.result.targets} for side in (self._old, self._new))
        return old, new

    def _is_fixed(self, key: FindingKey) -> bool:
        """Tells whether an old finding is gone, and not merely because its actor is gone, or out of reach."""
        code, actor, meshes = key
        old_targets, new_targets = self._targets
        if code is not Code.UNREADABLE:
            is_gone = actor not in self._new.side.ids or (actor in old_targets and actor not in new_targets)
            if is_gone or (actor, meshes) in self._out_of_reach:
                return False
        return key not in self._new.findings and self._has_alone(self._old, self._new, key)

    def _has_more_unread(self, key: FindingKey) -> bool:
        """Tells whether both sides have files that were not read for one cause, and the new side has further ones."""
        old = self._old.findings.get(key)
        new = self._new.findings.get(key)
        return bool(old and new and not set(new.files) <= set(old.files))

    def _is_new(self, key: FindingKey) -> bool:
        return self._has_more_unread(key) or self._has_alone(self._new, self._old, key)

    def _doors(self, side: Examined, doors: Iterable[SetOpen]) -> tuple[SetOpen, ...]:
        """Returns those of a side's doors that the new side has, as it names them."""
        names = ((self._new.side.name_from(side.side, door.name), door) for door in doors)
        return tuple(SetOpen(name, door.is_open) for name, door in names if name)

    def _finding_effects(self, trend: Trend, side: Examined, keys: Iterable[FindingKey]) -> Iterator[Effect]:
        """Yields an effect for each code and actor among some findings of a side, unless the side accepts it."""
        result = side.result._replace(by_mesh=[side.findings[key] for key in keys]).for_scene(side.side.scene)
        for finding in result.open_findings:
            actor = self._new.side.ids[side.side.keys[finding.actor]] if finding.actor else ""
            message = finding.message
            if trend is Trend.FIXED:
                is_got_now = finding.code in _OUT_OF_REACH and not finding.is_past_the_limit
                message = f"{actor} can be got now." if is_got_now else f"This is no longer so: {finding.problem}"
            doors = self._doors(side, finding.doors)
            code = str(finding.code)
            effect = Effect(trend, code, finding.severity, actor, finding.primitives, message, finding.view, doors)
            vantage = before_the_blocker(finding, side.walk.world) if trend is Trend.NEW and finding.route else None
            yield replace(effect, finding=finding, vantage=vantage)

    def _shown(self, trend: Trend, key: str, mesh: str | None) -> Iterator[Shown]:
        """Yields each way in which one target mesh of the actor with a key has become worse, or better."""
        good, bad = (self._old, self._new) if trend is Trend.WORSE else (self._new, self._old)
        if key not in good.side.ids or key not in bad.side.ids or not good.result.targets:
            return
        name = Name(good.side.ids[key], mesh)
        other = Name(bad.side.ids[key], mesh)
        if name not in good.target_indices:
            return
        if not bad.result.targets or other.actor not in bad.meshes_of:
            yield gone(good, name)
        elif other in bad.target_indices:
            yield from losses(good, bad, name, other)
        elif mesh and None not in bad.meshes_of[other.actor] and bad.side.name_from(good.side, name):
            yield gone(good, name)

    def _loss_effects(self, trend: Trend, key: str) -> Iterator[Effect]:
        """Yields an effect for each way in which any target of the actor with a key has become worse, or better."""
        good = self._old if trend is Trend.WORSE else self._new
        found: dict[Loss, list[tuple[str | None, Shown]]] = {}
        for mesh in good.meshes_of.get(good.side.ids[key], ()) if good.result.targets else ():
            for shown in self._shown(trend, key, mesh):
                found.setdefault(shown.loss, []).append((mesh, shown))

        actor = self._new.side.ids[key]
        for loss, ((first, shown), *others) in found.items():
            meshes = tuple(mesh for mesh in (first, *(mesh for mesh, _ in others)) if mesh)
            message = f"{Name(actor, first)} {shown.worse if trend is Trend.WORSE else shown.better}"
            if others:
                message += f" The same goes for {', '.join(meshes[1:])}."
            doors = self._doors(shown.side, [SetOpen(door.primitive_ref.name, door.opens) for door in shown.doors])
            yield Effect(trend, str(loss), loss.severity, actor, meshes, message, shown.view, doors)

    def _touched(self) -> list[str]:
        """Returns the keys of the actors on both sides that are a target on either, and whose surroundings differ."""
        old = self._old.surroundings
        new = self._new.surroundings
        keys = (key for key in {**new, **old} if old.get(key) != new.get(key))
        return [key for key in keys if key in self._old.side.ids and key in self._new.side.ids]

    def effects(self, progress: Progress) -> list[Effect]:
        """Returns all the effects, by their trend."""
        found = list(self._finding_effects(Trend.NEW, self._new, filter(self._is_new, self._new.findings)))
        trends = {Trend.WORSE: Trend.NEW}
        if not self.is_partly_unread:
            found += self._finding_effects(Trend.FIXED, self._old, filter(self._is_fixed, self._old.findings))
            trends[Trend.BETTER] = Trend.FIXED

        told = {(effect.trend, effect.actor) for effect in found}
        touched = self._touched()
        for done, key in enumerate(touched):
            progress(done / len(touched))
            for trend, graver in trends.items():
                if (graver, self._new.side.ids[key]) not in told:
                    found += self._loss_effects(trend, key)
        return sorted(found, key=lambda effect: list(Trend).index(effect.trend))

    def shows(self, effect: Effect) -> bool:
        """Tells whether an effect of the real new side, whose ids are the keys, is also there between these sides."""
        if effect.finding is None:
            meshes = effect.primitives or (None,)
            return any(
                shown.loss == effect.code for mesh in meshes for shown in self._shown(effect.trend, effect.actor, mesh)
            )
        about = effect.actor or effect.finding.cause
        each: list[tuple[str, ...]] = [(mesh,) for mesh in effect.primitives]
        keys = [(effect.finding.code, about, meshes) for meshes in each or [()]]
        return any(map(self._is_new if effect.trend is Trend.NEW else self._is_fixed, keys))
