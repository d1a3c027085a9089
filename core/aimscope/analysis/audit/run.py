"""Runs the audit: what was not read, the walk through the scene, and the walk through its level without the edits."""

from dataclasses import replace

from aimscope.analysis.audit.acceptances import read_acceptances
from aimscope.analysis.audit.auditor import Auditor
from aimscope.analysis.audit.findings import Finding
from aimscope.analysis.audit.kept import KeptResults
from aimscope.analysis.audit.result import Audit
from aimscope.analysis.audit.scope import Scope
from aimscope.analysis.audit.walk import Detail
from aimscope.editing.loader import SceneReading
from aimscope.editing.related_edits import RelatedEdits
from aimscope.editing.unedited import edits_of, without_edits
from aimscope.game.explain.phrases import first_few
from aimscope.progress import Progress, no_progress, subrange
from aimscope.scene.model import Scene
from aimscope.scene.settings import Settings

CURED_BY_EDITS = "Only edits that are not in the level cure this."
_MOST_EDITS_NAMED = 3
_EDITED_SHARE = 0.8
"""The share of the progress that the edited scene takes. The level alone has most results from it."""


def _cured_by(error: Finding, edits: RelatedEdits) -> Finding:
    """Returns an error of the level with all the scene's edits, and advice that names those which bear on it."""
    related = [str(edit) for edit in edits.to(error.actor, " ".join((error.problem, *error.blockers)))]
    listed = tuple(dict.fromkeys((*related, *map(str, edits.edits))))
    if related or len(listed) == 1:
        advice = f"See the edit{'s' if related[1:] else ''} to {first_few(related or listed, _MOST_EDITS_NAMED, '; ')}."
    else:
        advice = f"The cure is somewhere among: {first_few(listed, _MOST_EDITS_NAMED, '; ')}."
    return replace(error, advice=f"{CURED_BY_EDITS} {advice}", edit=None, edits=listed)


def _with_the_level(edited: Audit, level: Audit, edits: RelatedEdits) -> Audit:
    """Returns the audit of the edited scene, with each error of the level that only the edits cure."""
    remaining = {finding.key for finding in edited.by_mesh if finding.severity == "error"}
    cured = {}
    for finding in level.by_mesh:
        if finding.severity == "error" and finding.key not in remaining:
            cured[finding.key] = _cured_by(finding, edits)
    others = [finding for finding in edited.by_mesh if finding.key not in cured]
    return edited._replace(
        targets=list(dict.fromkeys((*edited.targets, *level.targets))),
        by_mesh=[*others, *cured.values()],
        assumed=tuple(dict.fromkeys((*edited.assumed, *level.assumed))),
        streamed=tuple(sorted({*edited.streamed, *level.streamed})),
        no_target=edited.no_target if level.no_target else "",
    )


def _concluded(result: Audit, scene: Scene, scope: Scope) -> Audit:
    """Notes each actor of the scope that is no target, and applies the scene's acceptances."""
    passed_over = [f"{name} is no target, so it was not tried." for name in scope.actors if name not in result.targets]
    return result._replace(assumed=(*result.assumed, *passed_over)).for_scene(scene)


def audit(
    scene: Scene,
    settings: Settings,
    progress: Progress = no_progress,
    cores: int | None = None,
    scope: Scope = Scope(),  # noqa: B008
    kept: KeptResults | None = None,
) -> Audit:
    """Audits the targets of a scene as it stands, edits and all. A verdict on a level takes `audit_reading`.

    It takes from `kept` what still holds, and adds the rest. Raises InputError if `acceptedFindings` cannot be read.
    """
    read_acceptances(scene, [])  # Before the long part.
    return _concluded(Auditor(scene, settings, kept or KeptResults(), cores).audit(progress, scope), scene, scope)


def audit_reading(
    reading: SceneReading,
    settings: Settings,
    progress: Progress = no_progress,
    cores: int | None = None,
    scope: Scope = Scope(),  # noqa: B008
    *,
    with_edits: bool = False,
    kept: KeptResults | None = None,
) -> Audit:
    """Audits the targets of a scene, and also reports each error of its level that only the scene's edits cure.

    With `with_edits`, it audits the edited scene alone. It works out only what `kept`, or else the user's cache, has no
    result for. Raises InputError if the scene's `acceptedFindings` cannot be read.
    """
    scene = reading.scene
    kept = kept or KeptResults.of(scene)
    edits = [] if with_edits else edits_of(reading)
    read_acceptances(scene, [])  # Before the long part.
    result = Auditor(scene, settings, kept, cores).audit(
        subrange(progress, 0.0, _EDITED_SHARE if edits else 1.0), scope
    )
    if edits:
        unedited = without_edits(reading).scene
        auditor = Auditor(unedited, settings, kept, cores, Detail.ERRORS)
        level = auditor.audit(subrange(progress, _EDITED_SHARE, 1.0), scope)
        result = _with_the_level(result, level, RelatedEdits(edits, unedited))._replace(unedited=unedited)
    kept.save()
    return _concluded(result, scene, scope)
