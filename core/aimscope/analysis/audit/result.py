"""What an audit found, with the scene's acceptances applied."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

from aimscope import __version__
from aimscope.analysis.advice.edit import Edit
from aimscope.analysis.audit.acceptances import Acceptance, read_acceptances
from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.findings import Finding
from aimscope.files.diagnostics import Diagnostic
from aimscope.files.nodes import Node
from aimscope.game.explain.phrases import streamed_words
from aimscope.scene.model import Scene


def _merged(findings: list[Finding]) -> Finding:
    """Returns one finding for those of one code and actor, which lists the target meshes of them all."""
    findings = sorted(findings, key=lambda finding: finding.is_in_doubt)  # One sure error makes the whole an error.
    meshes = tuple(dict.fromkeys(mesh for finding in findings for mesh in finding.primitives))
    first = next(finding for finding in findings if finding.primitives[:1] == meshes[:1])
    others = f" The same goes for {', '.join(meshes[1:])}." if len(meshes) > 1 else ""
    return replace(first, primitives=meshes, problem=first.problem + others)


def by_cause(findings: list[Finding]) -> list[list[Finding]]:
    """Returns the findings in groups that have one code, cause and status, in the order of each group's first.

    A finding with no cause is a group by itself.
    """
    groups: dict[object, list[Finding]] = {}
    for index, finding in enumerate(findings):
        shared = (finding.code, finding.cause, finding.severity, finding.accepted, bool(finding.edits))
        groups.setdefault(shared if finding.cause else index, []).append(finding)
    return list(groups.values())


class Audit(NamedTuple):
    """The result of one audit: its findings, and the actors that it tried."""

    findings: list[Finding]
    """By code, errors first, then in the scene's order. Accepted ones are among them."""
    targets: list[str]
    """The ids of the actors that were tried."""
    warnings: list[Diagnostic]
    """About the scene's acceptances."""
    by_mesh: list[Finding]
    """The findings for each target mesh, before any was accepted or merged."""
    assumed: tuple[str, ...] = ()
    """What the audit had to assume, or could not tell."""
    is_partial: bool = False
    """Whether a scope limited the targets."""
    streamed: tuple[str, ...] = ()
    """The parts of the level that its routes needed, and that are not loaded at the start."""
    no_target: str = ""
    """Why nothing was tried, if that is so. Such an audit never passes."""
    unedited: Scene | None = None
    """The scene without its edits, if that was audited too."""
    worked_out: tuple[str, ...] = ()
    """The ids of the targets that were looked at anew. The results of the others had been kept."""

    def _stale(self, unused: list[Acceptance]) -> list[Diagnostic]:
        """Returns a warning for each unused acceptance, except where what was not tried or not read may need it."""
        is_unread = any(finding.code is Code.UNREADABLE for finding in self.by_mesh)

        def was_tried(actor: str) -> bool:
            if is_unread or self.no_target:
                return False
            return not self.is_partial or actor in self.targets

        by_entry = defaultdict(list)
        for acceptance in unused:
            by_entry[acceptance.node].append(acceptance)
        warnings = []
        for entry, (first, *others) in by_entry.items():
            if first.code is Code.UNREADABLE or all(was_tried(own.name.actor) for own in (first, *others)):
                more = f" or on the {len(others):,} like it" if others else ""
                message = f"The audit no longer finds {first}{more}. Remove this entry."
                warnings.append(entry.diagnostic("warning", "stale-acceptance", message))
        return warnings

    def for_scene(self, scene: Scene) -> "Audit":
        """Returns this audit with `findings` and `warnings` made anew from the acceptances that `scene` has now.

        Raises InputError if those cannot be read.
        """
        warnings: list[Diagnostic] = []
        acceptances = read_acceptances(scene, warnings, self.unedited)
        by_actor = defaultdict(list)
        for acceptance in acceptances:
            by_actor[acceptance.name.actor].append(acceptance)

        groups = defaultdict(list)
        used: set[Node] = set()
        for finding in self.by_mesh:
            covering = [acceptance for acceptance in by_actor[finding.actor] if acceptance.covers(finding)]
            used.update(acceptance.node for acceptance in covering)
            reason = covering[0].reason if covering else None
            about = finding.actor or finding.cause
            groups[finding.code, about, reason, bool(finding.edits)].append(replace(finding, accepted=reason))
        warnings += self._stale([own for own in acceptances if own.node not in used and not own.is_of_the_project])

        def order(finding: Finding) -> tuple[Code, int, str]:
            return finding.code, scene.actor_indices.get(finding.actor, -1), finding.accepted or ""

        return self._replace(findings=sorted(map(_merged, groups.values()), key=order), warnings=warnings)

    @property
    def open_findings(self) -> list[Finding]:
        """Returns the findings that the scene does not accept."""
        return [finding for finding in self.findings if finding.accepted is None]

    def edits_for(self, actor_id: str) -> list[Edit]:
        """Returns the edits that it advises for an actor's open findings, which `why` takes as `advised`."""
        return [finding.edit for finding in self.open_findings if finding.actor == actor_id and finding.edit]

    def counted(self, status: str) -> int:
        """Returns how many findings have a status: "error", "warning" or "accepted"."""
        return sum(finding.status == status for finding in self.findings)

    @property
    def notes(self) -> tuple[str, ...]:
        """Returns the sentences that go with the summary: what was assumed, and the streamed parts that routes need."""
        if self.streamed:
            return (*self.assumed, f"The routes need {streamed_words(self.streamed)}.")
        return self.assumed

    @property
    def tally(self) -> str:
        """Returns the counts of the findings, as in "Errors: 4. Warnings: 7. Accepted: 0."."""
        errors, warnings, accepted = map(self.counted, ("error", "warning", "accepted"))
        return f"Errors: {errors:,}. Warnings: {warnings:,}. Accepted: {accepted:,}."

    @property
    def summary(self) -> str:
        """Returns the count of the targets, followed by the tally, as one line."""
        return f"Targets: {len(self.targets):,}. {self.tally}"


def summary_json(result: Audit) -> dict[str, Any]:
    """Returns an audit's summary as `audit --summary` writes it. These keys are a promise to outside scripts."""
    notes = list(result.notes)
    if result.no_target:
        notes.insert(0, result.no_target)
    return {
        "version": __version__,
        "targets": len(result.targets),
        "errors": result.counted("error"),
        "warnings": result.counted("warning"),
        "accepted": result.counted("accepted"),
        "streamed": list(result.streamed),
        "notes": notes,
    }
