"""What an audit found, with the scene's acceptances applied."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from aimscope.analysis.audit.findings import Code, Finding
from aimscope.analysis.audit.suppressions import read_acceptances
from aimscope.reading.diagnostics import Diagnostic
from aimscope.scene.model import Scene


def _merged(findings: list[Finding]) -> Finding:
    meshes = tuple(dict.fromkeys(mesh for finding in findings for mesh in finding.primitives))
    first = next(each for each in findings if each.primitives[:1] == meshes[:1])
    others = f" The same goes for {', '.join(meshes[1:])}." if meshes[1:] else ""
    return replace(first, primitives=meshes, problem=first.problem + others)


def by_cause(findings: list[Finding]) -> list[list[Finding]]:
    """Those findings in groups that have one code and one cause, in the order of each group's first."""
    groups: dict[object, list[Finding]] = {}
    for number, each in enumerate(findings):
        groups.setdefault((each.code, each.cause, each.severity, each.accepted) if each.cause else number, []).append(
            each
        )
    return list(groups.values())


class Audit(NamedTuple):
    """The result of one audit: its findings, and the actors that it tried."""

    findings: list[Finding]
    """By code, errors first, then in the scene's order. Accepted ones are among them."""
    targets: list[str]
    warnings: list[Diagnostic]
    by_mesh: list[Finding]
    """Before any was accepted or merged."""
    notes: tuple[str, ...] = ()
    """What the audit had to assume."""
    is_partial: bool = False

    @staticmethod
    def of(
        scene: Scene, by_mesh: list[Finding], targets: list[str], notes: tuple[str, ...] = (), is_partial: bool = False
    ) -> "Audit":
        warnings: list[Diagnostic] = []
        acceptances = read_acceptances(scene, warnings)
        by_actor, groups, used = defaultdict(list), defaultdict(list), set()
        for acceptance in acceptances:
            by_actor[acceptance.name.actor].append(acceptance)
        for finding in by_mesh:
            covering = [each for each in by_actor[finding.actor] if each.covers(finding)]
            used.update(covering)
            reason = covering[0].reason if covering else None
            groups[finding.code, finding.actor, reason].append(replace(finding, accepted=reason))
        for each in (
            each for each in acceptances if each not in used and (not is_partial or each.name.actor in targets)
        ):
            message = f"The audit no longer finds {each.code} on {each.name}. Remove this entry."
            warnings.append(each.node.diagnostic("warning", "stale-acceptance", message))

        def place(finding: Finding) -> tuple[int, int, str]:
            return list(Code).index(finding.code), scene.actor_numbers.get(finding.actor, -1), finding.accepted or ""

        return Audit(sorted(map(_merged, groups.values()), key=place), targets, warnings, by_mesh, notes, is_partial)

    def for_scene(self, scene: Scene) -> "Audit":
        """With the acceptances that the scene has now."""
        return Audit.of(scene, self.by_mesh, self.targets, self.notes, self.is_partial)

    @property
    def open_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.accepted is None]

    @property
    def tally(self) -> str:
        errors = sum(finding.severity == "error" for finding in self.open_findings)
        warnings, accepted = len(self.open_findings) - errors, len(self.findings) - len(self.open_findings)
        return f"Errors: {errors:,}. Warnings: {warnings:,}. Accepted: {accepted:,}."

    @property
    def summary(self) -> str:
        return f"Targets: {len(self.targets):,}. {self.tally}"
