"""The result of `aimscope audit`, and its forms: text, JSON, JUnit, a summary, a report and an exit status."""

import json
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from aimscope.analysis.audit.findings import Finding, finding_json
from aimscope.analysis.audit.result import Audit, by_cause, summary_json
from aimscope.files.atomic_write import refuse_special_file, write_file
from aimscope.files.diagnostics import Diagnostic, escaped
from aimscope.game.gameplay.simulation import Simulation
from aimscope.scene.model import Scene
from aimscope.scene.settings import Settings
from aimscope_app.cli.exit_status import BAD_INPUT, FAILED
from aimscope_app.cli.html_report import Entry, write_page
from aimscope_app.cli.junit import Case, write_junit
from aimscope_app.cli.printing import explain_it_line, format_caveats, go_there_line, print_lines

_MOST_PICTURES = 60
"""Past that many findings, only errors have pictures."""
_JUNIT_KINDS = {"error": "failure", "warning": "system-out", "accepted": "skipped"}


class AuditResult(NamedTuple):
    """One audit, with what the command tells beside the findings."""

    scene_argument: str
    """The scene, as the command line named it."""
    scene: Scene
    settings: Settings
    audit: Audit
    refusal: Diagnostic | None
    """The error that the game would refuse one of the scene's capabilities."""

    @property
    def obstacles(self) -> list[Diagnostic]:
        """Returns the errors that keep the audit from passing and are no finding: a refusal, and having no target."""
        obstacles = []
        if self.refusal:
            obstacles.append(self.refusal)
        if self.audit.no_target:
            obstacles.append(Diagnostic("error", "no-target", self.audit.no_target, self.scene_argument))
        return obstacles

    @property
    def exit_status(self) -> int:
        """Returns FAILED if there is a refusal or an open error, else BAD_INPUT if there was no target, else 0."""
        if self.refusal or self.audit.counted("error"):
            return FAILED
        return BAD_INPUT if self.audit.no_target else 0

    def print_text(self) -> None:
        """Prints the open findings, with those of one cause together, and then the notes and the summary."""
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

    def print_json(self) -> None:
        """Prints the open findings as JSON, and for a level the notes on standard error.

        With no target and no failure it prints nothing, since an empty list would say that all is well.
        """
        if self.exit_status == BAD_INPUT:
            return
        print(json.dumps([finding_json(finding) for finding in self.audit.open_findings]))
        if self.scene.level:
            for note in self.audit.notes:
                print(escaped(note), file=sys.stderr)

    def write_summary(self, path: Path) -> None:
        """Writes the counts and the notes as JSON. A refusal is among the notes."""
        refuse_special_file(path)
        audit = self.audit
        if self.refusal:
            audit = audit._replace(assumed=(*audit.assumed, self.refusal.message))
        write_file(path, f"{json.dumps(summary_json(audit))}\n".encode())

    def write_junit(self, path: Path) -> None:
        """Writes JUnit XML with a case for each obstacle, each finding and each target that has none.

        Only an error fails, as with the exit status.
        """
        suite = self.scene_argument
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
        write_junit(cases, path)

    def write_report(self, folder: Path) -> None:
        """Writes `index.html` in the folder: the obstacles, the findings, and the warnings about acceptances."""
        heading = self.scene.name
        entries = [Entry(heading, "error", obstacle.code, [obstacle.message]) for obstacle in self.obstacles]
        entries += self._illustrated_findings()
        entries += [Entry(heading, "warning", warning.path, [warning.message]) for warning in self.audit.warnings]
        summary = " ".join((self.audit.summary, *self.audit.notes))
        write_page(f"the audit of {self.scene.name}", summary, entries, folder / "index.html")

    def _details(self, finding: Finding) -> list[str]:
        """Returns the lines that every form has under a finding's title."""
        lines = [finding.message, *format_caveats(finding.caveats)]
        if finding.accepted is not None:
            lines.append(f"Accepted: {finding.accepted}")
        if finding.actor:
            # Where the scene's edits hide an error of the level, only the game can show it.
            if not finding.edits:
                lines.append(explain_it_line(self.scene_argument, finding.view))
            lines.append(go_there_line(self.scene, finding.view))
        return lines

    def _junit_case(self, finding: Finding) -> Case:
        return Case(
            self.scene_argument,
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
            entry = Entry(self.scene.name, finding.status, title, [*self._details(finding)])
            if finding.actor and (index < _MOST_PICTURES or finding.status == "error"):
                simulation = simulation_of(self._scene_showing(finding))
                simulation.restart()
                for door in finding.doors:
                    door.run(simulation)
                simulation.change(self.settings.values)
                simulation.move(finding.view)
                simulation.refresh()
                marked = tuple(simulation.world.primitive_slots(finding.actor))
                pictures = illustrate(simulation, marked, finding_overlay(finding, simulation.world))
                if pictures:
                    entry.details.append(pictures)
            entries.append(entry)
        return entries

    def _scene_showing(self, finding: Finding) -> Scene:
        """Returns the scene in which a finding can be seen: the level without the edits, if they cure it."""
        if finding.edits and self.audit.unedited:
            return self.audit.unedited
        return self.scene
