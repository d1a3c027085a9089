"""Runs the audit: what was not read, the walk through the scene, and the walk through its level without the edits."""

from collections.abc import Sequence
from dataclasses import replace

from aimscope.analysis.audit.acceptances import read_acceptances
from aimscope.analysis.audit.findings import Finding
from aimscope.analysis.audit.result import Audit
from aimscope.analysis.audit.scope import Scope, targets_in, why_no_target
from aimscope.analysis.audit.unreadable import unreadable_findings
from aimscope.analysis.audit.walk import Walk
from aimscope.editing.changes import Change
from aimscope.editing.loader import SceneReading
from aimscope.editing.unedited import edits_of, without_edits
from aimscope.game.explain.phrases import first_few
from aimscope.game.gameplay.simulation import Simulation
from aimscope.progress import Progress, no_progress, subrange
from aimscope.scene.model import Scene
from aimscope.scene.settings import Settings

_MOST_EDITS_NAMED = 3
_EDITED_SHARE = 0.55
"""The share of the progress that the edited scene takes. The level alone is searched only for errors."""


def _audit_of(
    scene: Scene, settings: Settings, progress: Progress, cores: int | None, scope: Scope, *, only_errors: bool = False
) -> Audit:
    """Returns the audit of one scene as it stands, before any finding is accepted."""
    simulation = Simulation(scene)
    actors = targets_in(simulation.world, scope)
    unreadable = unreadable_findings(simulation.world)
    result = Audit(
        findings=[],
        targets=[actor.id for actor in actors],
        warnings=[],
        by_mesh=unreadable,
        is_partial=scope != Scope(),
    )
    if not actors:
        return result._replace(no_target=f"There is no target to audit. {why_no_target(simulation.world, scope)}")
    walk = Walk(simulation, settings, cores, only_errors=only_errors)
    found = walk.findings(actors, progress)
    return result._replace(
        by_mesh=[*unreadable, *found], assumed=tuple(walk.notes()), streamed=tuple(sorted(walk.streamed))
    )


def _cured_by(error: Finding, edits: Sequence[Change]) -> Finding:
    """Returns an error of the level with advice that names the edits which hide it."""
    # The edits to its own actor are the likeliest cure, so they are named first.
    named = tuple(map(str, sorted(edits, key=lambda edit: edit.actor != error.actor)))
    advice = f"Only edits that are not in the level cure this: {first_few(named, _MOST_EDITS_NAMED, '; ')}."
    return replace(error, advice=advice, edit=None, edits=named)


def _with_the_level(edited: Audit, level: Audit, edits: Sequence[Change]) -> Audit:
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
) -> Audit:
    """Audits the targets of a scene as it stands, edits and all. A verdict on a level takes `audit_reading`.

    Raises InputError if the scene's `acceptedFindings` cannot be read.
    """
    read_acceptances(scene, [])  # Before the long part.
    return _concluded(_audit_of(scene, settings, progress, cores, scope), scene, scope)


def audit_reading(
    reading: SceneReading,
    settings: Settings,
    progress: Progress = no_progress,
    cores: int | None = None,
    scope: Scope = Scope(),  # noqa: B008
    *,
    with_edits: bool = False,
) -> Audit:
    """Audits the targets of a scene, and also reports each error of its level that only the scene's edits cure.

    With `with_edits`, it audits the edited scene alone. Raises InputError if its `acceptedFindings` cannot be read.
    """
    scene = reading.scene
    edits = [] if with_edits else edits_of(reading)
    if not edits:
        return audit(scene, settings, progress, cores, scope)
    read_acceptances(scene, [])  # Before the long part.
    edited = _audit_of(scene, settings, subrange(progress, 0.0, _EDITED_SHARE), cores, scope)
    unedited = without_edits(reading).scene
    level = _audit_of(unedited, settings, subrange(progress, _EDITED_SHARE, 1.0), cores, scope, only_errors=True)
    return _concluded(_with_the_level(edited, level, edits)._replace(unedited=unedited), scene, scope)
