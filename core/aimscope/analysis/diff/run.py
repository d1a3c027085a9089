"""Runs a diff: audits both sides, compares them, and finds the causes."""

from dataclasses import replace

from aimscope.analysis.audit.acceptances import accepted_causes, read_acceptances
from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.kept import KeptResults
from aimscope.analysis.audit.result import Audit
from aimscope.analysis.audit.walk import Detail
from aimscope.analysis.diff.causes import MOST_TRIALS, CauseFinder
from aimscope.analysis.diff.comparison import Comparison, lacks
from aimscope.analysis.diff.differences import Differences
from aimscope.analysis.diff.effects import Diff
from aimscope.analysis.diff.examined import Examined
from aimscope.analysis.diff.sides import Side, matched
from aimscope.files.diagnostics import input_error
from aimscope.game.explain.phrases import first_few, unread_files
from aimscope.game.pawn.unread import unread_in
from aimscope.progress import Progress, no_progress, parallel_map, subrange
from aimscope.scene.definitions.checked_out import LFS_POINTER

_EXPLORED, _OLD_AUDITED, _NEW_AUDITED, _COMPARED = 0.1, 0.5, 0.65, 0.8
"""The shares of the progress. Finding the causes takes the rest."""


def _refuse_pointers(examined: Examined) -> None:
    """Raises InputError if a file that a side needs is only a pointer of Git LFS, since that would compare nothing."""
    scene = examined.side.scene
    if scene.level is None or LFS_POINTER in accepted_causes(scene):
        return
    gaps = [gap for _, gap in unread_in(examined.auditor.simulation.world).gaps if gap.code == LFS_POINTER]
    if gaps:
        message = f'Git LFS has not fetched {first_few(unread_files(gaps))}, which the level needs. Run "git lfs pull".'
        raise input_error(message, scene.level.path, code=LFS_POINTER)


def _changed_keys(old: Examined, new: Examined) -> list[str]:
    """Returns the keys of the actors that only one side has, or whose content or names differ."""
    before, after = (
        {
            side.side.keys[actor.id]: digest
            for actor, digest in zip(side.side.scene.actors, side.auditor.of_actors, strict=True)
        }
        for side in (old, new)
    )
    return [key for key in {**after, **before} if before.get(key) != after.get(key)]


def _notes(result: Audit) -> list[str]:
    """Returns what is not known of the new side, and so was not compared."""
    unread = [finding for finding in result.by_mesh if finding.code is Code.UNREADABLE]
    return [*result.assumed, *(f"What was not read was not compared. {finding.problem}" for finding in unread)]


def diff(old_side: Side, new_side: Side, kept: KeptResults, progress: Progress = no_progress) -> Diff:
    """Returns what has become new, worse, fixed and better from one side to another, each with its causes.

    It works out only what `kept` has no result for. Raises InputError if a side's `acceptedFindings` cannot be read,
    or if Git LFS has not fetched a file that a side needs.
    """
    old_side, new_side = matched(old_side, new_side)
    old = Examined(old_side, kept)
    new = Examined(new_side, kept, Detail.ALL)
    for examined in (old, new):
        read_acceptances(examined.side.scene, [])  # Before the long part.
        _refuse_pointers(examined)
    if old.auditor.digest == new.auditor.digest:
        result = new.auditor.unwalked_audit()
        return Diff(old_side, new_side, [], result.targets, assumed=tuple(_notes(result)), no_target=result.no_target)

    parallel_map(lambda examined: examined.explore(subrange(progress, 0.0, _EXPLORED)), (old, new), no_progress)
    old.audit(subrange(progress, _EXPLORED, _OLD_AUDITED))
    new.audit(subrange(progress, _OLD_AUDITED, _NEW_AUDITED), lambda finding: lacks(old, new.key_of(finding), finding))
    comparison = Comparison(old, new)
    effects = comparison.effects(subrange(progress, _NEW_AUDITED, _COMPARED))
    differences = Differences(old_side, new_side, _changed_keys(old, new))
    finder = CauseFinder(old, new, differences, kept)
    effects = finder.with_causes(effects, subrange(progress, _COMPARED, 1.0))

    notes = _notes(new.result)
    if comparison.is_partly_unread:
        notes.append("Nothing is listed as fixed or better, since more of the level was read before.")
    if finder.trials >= MOST_TRIALS:
        notes.append(f"The search for causes stopped after {MOST_TRIALS} trials. Compare revisions that lie closer.")
    return Diff(
        old_side,
        new_side,
        effects,
        new.result.targets,
        differences=len(differences.actors_of),
        deleted=tuple(name for name in old.result.targets if old_side.keys[name] not in new_side.ids),
        assumed=tuple(notes),
        no_target=new.result.no_target if old.result.no_target else "",
    )


def with_the_level(edited: Diff, level: Diff) -> Diff:
    """Returns the diff of two edited scenes, with each bad effect on their levels that only the edits hide."""
    listed = {(effect.code, effect.actor) for effect in edited.effects if effect.trend.is_bad}
    hidden = [
        replace(effect, message=f"{effect.message} Only edits that are not in the level hide this.", is_hidden=True)
        for effect in level.effects
        if effect.trend.is_bad and (effect.code, effect.actor) not in listed
    ]
    return edited._replace(effects=[*hidden, *edited.effects], unedited=level if hidden else None)
