"""The result of `aimscope audit` for one level, and its forms: text, JSON, JUnit's cases and a report's entries."""

from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple

from aimscope.analysis.audit.findings import Finding, finding_json
from aimscope.analysis.audit.result import Audit, by_cause
from aimscope.files.diagnostics import Diagnostic
from aimscope.game.gameplay.simulation import Simulation
from aimscope.scene.model import Scene
from aimscope_app.cli.html_report import Entry
from aimscope_app.cli.junit import Case
from aimscope_app.cli.printing import explain_it_line, format_caveats, go_there_line, print_lines

_MOST_PICTURES = 60
"""Past that many findings, only errors have pictures."""
_JUNIT_KINDS = {"error": "failure", "warning": "system-out", "accepted": "skipped"}


class AuditResult(NamedTuple):
    """One audit, with what the command tells beside the findings."""

    scene_argument: str
    """The scene, as the command line named it."""
    scene: Scene | None
    """With the settings of the audit. None for a map that could not be read."""
    audit: Audit
    refusal: Diagnostic | None
    """The error that the game would refuse one of the scene's capabilities."""
    map: str | None = None
    """The map's package path, if all maps are audited."""

    @property
    def obstacles(self) -> list[Diagnostic]:
        """Returns the errors that keep the audit from passing and are no finding: a refusal, and having no target."""
        obstacles = []
        if self.refusal:
            obstacles.append(self.refusal)
        if self.audit.no_target and not self.map:
            obstacles.append(Diagnostic("error", "no-target", self.audit.no_target, self.scene_argument))
        return obstacles

    def print_text(self) -> None:
        """Prints the open findings, with those of one cause together, and then the notes and the summary."""
        if self.map:
            print_lines(f"{self.map}:")
        for first, *others in by_cause(self.audit.open_findings):
            lines = [f"{first.severity}: {first.subject} [{first.code}]", *self._details(first)]
            if others:
                lines.append(f"The same cause, {first.cause}: {', '.join(other.subject for other in others)}")
            print_lines(*lines, indent="    ")
        for note in self.audit.notes:
            print_lines(note)
        if self.refusal:
            print_lines(self.refusal.message)
        print_lines(self.audit.summary)

    def findings_json(self) -> list[dict[str, Any]]:
        """Returns the open findings as JSON."""
        where = {"map": self.map} if self.map else {}
        return [where | finding_json(finding) for finding in self.audit.open_findings]

    def junit_cases(self) -> list[Case]:
        """Returns a case for each obstacle, each finding and each target that has none. Only an error fails."""
        suite = self.map or self.scene_argument
        cases = [Case(suite, obstacle.code, kind="error", message=obstacle.message) for obstacle in self.obstacles]
        findings_by_actor = defaultdict(list)
        for finding in self.audit.findings:
            findings_by_actor[finding.actor].append(finding)
        for actor in dict.fromkeys([*findings_by_actor, *self.audit.targets]):
            if actor in findings_by_actor:
                cases += [self._junit_case(finding) for finding in findings_by_actor[actor]]
            else:
                cases.append(Case(suite, actor))
        remarks = [*self.audit.notes, *map(str, self.audit.warnings)]
        if remarks:
            cases.append(Case(suite, "the audit's notes", kind="system-out", text="\n".join(remarks)))
        return cases

    @property
    def _heading(self) -> str:
        return self.map or (self.scene.name if self.scene else "")

    def report_entries(self) -> list[Entry]:
        """Returns a report's entries: the obstacles, the findings, and the warnings about acceptances."""
        heading = self._heading
        entries = [Entry(heading, "error", obstacle.code, [obstacle.message]) for obstacle in self.obstacles]
        entries += self._illustrated_findings()
        entries += [Entry(heading, "warning", warning.path, [warning.message]) for warning in self.audit.warnings]
        return entries or ([Entry(heading, "ok", self.audit.summary, [])] if self.map else [])

    def _details(self, finding: Finding) -> list[str]:
        """Returns the lines that every form has under a finding's title."""
        lines = [finding.message, *format_caveats(finding.caveats)]
        if finding.accepted is not None:
            lines.append(f"Accepted: {finding.accepted}")
        if finding.actor and self.scene:
            # Where the scene's edits hide an error of the level, only the game can show it.
            if not finding.edits:
                lines.append(explain_it_line(self.scene_argument, finding.view))
            lines.append(go_there_line(self.scene, finding.view))
        return lines

    def _junit_case(self, finding: Finding) -> Case:
        return Case(
            self.map or self.scene_argument,
            f"{finding.subject}: {finding.code}",
            kind=_JUNIT_KINDS[finding.status],
            message=finding.accepted or finding.message,
            text="\n".join(self._details(finding)),
        )

    def _illustrated_findings(self) -> list[Entry]:
        """Returns a report's entry for each finding, the open ones first, with pictures from the finding's view."""
        from aimscope.analysis.audit.finding_marks import finding_overlay
        from aimscope_app.cli.illustrations import Illustrator  # It loads OpenGL.

        illustrate = Illustrator()
        simulation_of = cache(Simulation)
        findings = sorted(self.audit.findings, key=lambda finding: finding.accepted is not None)
        entries = []
        for index, finding in enumerate(findings):
            title = f"{finding.code}: {finding.subject}"
            entry = Entry(self._heading, finding.status, title, [*self._details(finding)])
            if finding.actor and self.scene and (index < _MOST_PICTURES or finding.status == "error"):
                # Where the scene's edits cure it, only the level without them shows it.
                simulation = simulation_of(self.audit.unedited if finding.edits and self.audit.unedited else self.scene)
                simulation.restart()
                for door in finding.doors:
                    door.run(simulation)
                simulation.change(self.scene.settings.values)
                simulation.move(finding.view)
                simulation.refresh()
                marked = tuple(simulation.world.primitive_slots(finding.actor))
                pictures = illustrate(simulation, marked, finding_overlay(finding, simulation.world))
                if pictures:
                    entry.details.append(pictures)
            entries.append(entry)
        return entries
