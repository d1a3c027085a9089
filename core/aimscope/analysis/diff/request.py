"""A whole diff as it is asked for: one level or every map of a project, against a baseline."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from aimscope.analysis.audit.all_maps import unreadable_map
from aimscope.analysis.audit.kept import KeptResults
from aimscope.analysis.diff.baselines import Baseline, Earlier, baseline_for
from aimscope.analysis.diff.effects import Cause, Diff, Effect, Trend
from aimscope.analysis.diff.run import diff, with_the_level
from aimscope.analysis.diff.sides import Side
from aimscope.analysis.lint import capability_errors, refusal_for
from aimscope.editing.loader import SceneReading
from aimscope.editing.opening import is_project, load_reading, locate_scene
from aimscope.editing.project_maps import PlayedMap, in_turn, map_of, named_project, played_maps
from aimscope.editing.unedited import edits_of, without_edits
from aimscope.files.diagnostics import InputError, input_error
from aimscope.game.explain.phrases import first_few
from aimscope.progress import Progress, no_progress, subrange
from aimscope.scene.settings import Changes

_LISTED, _NEW_READ, _OLD_READ, _EDITED_COMPARED = 0.1, 0.1, 0.2, 0.8
"""Shares of the progress."""


class Request(NamedTuple):
    """What to compare. The new side has the `changes` to its settings, and the old side does not."""

    new: str | Path
    old: str | Path | None = None
    since: str | None = None
    changes: Changes = MappingProxyType({})
    all_maps: bool = False
    with_edits: bool = False


class MapDiff(NamedTuple):
    """What has changed for the player in one level."""

    map: str | None
    """Its package path, or None for a scene with no level."""
    file: Path
    effects: list[Effect]
    notes: tuple[str, ...] = ()
    diff: Diff | None = None
    """None if the map cannot be read, or if this only has notes on the whole project."""

    @property
    def targets(self) -> list[str]:
        """Returns the ids of the new side's targets."""
        return self.diff.targets if self.diff else []

    @property
    def no_target(self) -> str:
        """Returns why nothing was compared, or "" if something was."""
        return self.diff.no_target if self.diff and not self.effects else ""


def _as_it_was_saved(result: Diff, findings: frozenset[tuple[str, str, str]]) -> Diff:
    """Returns a diff without the effects that the findings of a saved audit belie. Its looks were simplified."""

    def is_belied(effect: Effect) -> bool:
        old_id = result.old.ids.get(effect.actor)
        if effect.finding is None or old_id is None:
            return False
        was_saved = (effect.code, old_id, effect.severity) in findings
        return not was_saved if effect.trend is Trend.FIXED else was_saved and not effect.causes

    return result._replace(effects=[effect for effect in result.effects if not is_belied(effect)])


def diff_reading(
    earlier: Earlier, new: SceneReading, changes: Changes, progress: Progress, *, with_edits: bool = False
) -> Diff:
    """Compares a level, with some settings changed, with its old side. Raises InputError.

    Unless `with_edits`, it also reports what is new or worse in the level itself, and only the scene's edits hide.
    """
    kept = KeptResults.of(new.scene)
    settings = new.scene.settings.changed(changes)
    has_edits = not with_edits and bool(edits_of(new))
    result = diff(
        earlier.side, Side.of(new.scene, settings), kept, subrange(progress, 0, _EDITED_COMPARED if has_edits else 1)
    )
    if has_edits:
        level = Side.of(without_edits(new).scene, settings)
        result = with_the_level(
            result, diff(earlier.level_alone(level), level, kept, subrange(progress, _EDITED_COMPARED, 1))
        )
    kept.save()
    if earlier.findings is not None:
        result = _as_it_was_saved(result, earlier.findings)
    return result._replace(assumed=(earlier.note, *result.assumed)) if earlier.note else result


def _compared(request: Request, baseline: Baseline, new: SceneReading, file: Path, progress: Progress) -> MapDiff:
    """Compares one level that has been read with its old side. Raises InputError."""
    earlier = baseline.earlier(new, file, subrange(progress, _NEW_READ, _OLD_READ))
    result = diff_reading(
        earlier, new, request.changes, subrange(progress, _OLD_READ, 1), with_edits=request.with_edits
    )
    effects = [*_refusals(earlier, new), *result.effects]
    return MapDiff(map_of(new.scene), file, effects, result.notes, result)


def _refusals(earlier: Earlier, new: SceneReading) -> list[Effect]:
    """Returns a new error if the game would refuse a capability that it did not refuse before, and else nothing."""
    known = {error.message for error in capability_errors(earlier.side.scene)}
    errors = [error for error in capability_errors(new.scene) if error.message not in known]
    if not errors:
        return []
    refusal = refusal_for(new.scene, errors)
    causes = tuple(dict.fromkeys(Cause("definition", Path(error.file).stem, "has an error") for error in errors))
    message = f"{refusal.message} {errors[0]}"
    return [Effect(Trend.NEW, refusal.code, "error", "", (), message, new.scene.player.pose, causes=causes)]


def _unreadable_now(baseline: Baseline, played: PlayedMap, error: InputError) -> MapDiff:
    """Returns what it means that a map of a project cannot be read: a new error, unless that was so before."""
    finding = unreadable_map(played, error)
    if not baseline.could_read(played):
        return MapDiff(played.package, played.file, [], (f"{finding.problem} That was so before.",))
    cause = Cause("asset", played.package, "can no longer be read")
    effect = Effect(Trend.NEW, str(finding.code), "error", "", (), finding.problem, finding.view, finding=finding)
    return MapDiff(played.package, played.file, [replace(effect, causes=(cause,))])


def _one_of_all(request: Request, baseline: Baseline, played: PlayedMap, progress: Progress) -> MapDiff:
    """Compares one map of a project. One that cannot be read does not stop the others."""
    try:
        new = load_reading(played.file, subrange(progress, 0.0, _NEW_READ))
    except InputError as error:
        return _unreadable_now(baseline, played, error)
    return _compared(request, baseline, new, played.file, progress)


def compared_maps(request: Request, progress: Progress = no_progress) -> Iterator[MapDiff]:
    """Yields what has changed in each level that a request names. Raises InputError.

    An old side may be read from temporary files, so each is good only until the next is asked for.
    """
    if request.old is not None and request.since is not None:
        raise input_error("Name an old side or a revision, and not both.", "--since")
    if request.old is None and request.since is None and not request.changes:
        raise input_error("There is nothing to compare with. Name OLD before NEW, or give --since or --set.", "diff")
    path = locate_scene(request.new)
    with baseline_for(path, request.old, request.since) as baseline:
        if not request.all_maps:
            new = load_reading(path, subrange(progress, 0.0, _NEW_READ))
            file = new.scene.level.path if is_project(path) and new.scene.level else path
            yield _compared(request, baseline, new, file, progress)
            return
        project = named_project(path, "--all-maps")
        still_there = {package.casefold() for package in project.maps()}
        gone = [package for package in baseline.maps() if package.casefold() not in still_there]
        maps = played_maps(project, subrange(progress, 0.0, _LISTED))
        for played, share in in_turn(maps, subrange(progress, _LISTED, 1.0)):
            yield _one_of_all(request, baseline, played, share)
        if gone:
            yield MapDiff(None, path, [], (f"Deleted maps: {first_few(gone)}.",))
