"""All that `aimscope audit` prints and writes, gathered from one level or from every map of a project."""

import json
import sys
from pathlib import Path
from typing import Any

from aimscope.analysis.audit.result import Audit, summary_json
from aimscope.files.atomic_write import refuse_special_file, write_file
from aimscope.files.diagnostics import Diagnostic, escaped
from aimscope_app.cli.audit_results import AuditResult
from aimscope_app.cli.exit_status import BAD_INPUT, FAILED
from aimscope_app.cli.html_report import Entry, write_page
from aimscope_app.cli.junit import Case, write_junit
from aimscope_app.cli.printing import print_diagnostics, print_lines

_NO_MAP = 'No map of this project has a target. Tick the classes that the player can use, or list them under "classes".'


class AuditOutputs:
    """Takes the results one at a time, so that no level need stay in memory, and prints each as text at once."""

    def __init__(self, argument: str, *, as_json: bool, all_maps: bool, report: Path | None, save: Path | None) -> None:
        self._argument = argument
        self._as_json = as_json
        self._all_maps = all_maps
        self._report = report
        self._save = save
        self._title = Path(argument).resolve().name
        self._whole = Audit([], [], [], [])
        """The findings, targets and notes of all the levels."""
        self._has_failed = False
        self._maps: list[str] = []
        self._passed_over: list[str] = []
        self._json: list[dict[str, Any]] = []
        self._cases: list[Case] = []
        self._entries: list[Entry] = []
        if save:
            from aimscope.analysis.diff.saved_audit import AuditSaver

            self._saver = AuditSaver(is_whole_project=all_maps)

    def _keep(self, result: AuditResult) -> None:
        """Adds a result to the audit that is being saved."""
        from aimscope.analysis.diff.sides import Side
        from aimscope.editing.project_maps import map_of

        scene = result.scene
        self._saver.add(map_of(scene) if scene else result.map, Side.of(scene) if scene else None, result.audit)

    def _count(self, result: AuditResult) -> None:
        """Adds a result's findings, targets and notes to those of the whole."""
        audit = result.audit
        whole = self._whole
        notes = [*audit.assumed, *([result.refusal.message] if result.refusal else [])]
        self._whole = whole._replace(
            findings=[*whole.findings, *audit.findings],
            targets=[*whole.targets, *audit.targets],
            assumed=(*whole.assumed, *(f"{result.map}: {note}" if result.map else note for note in notes)),
            streamed=tuple(dict.fromkeys((*whole.streamed, *audit.streamed))),
            no_target="" if self._all_maps else audit.no_target,
        )
        self._has_failed |= bool(result.refusal or audit.counted("error"))

    def add(self, result: AuditResult) -> None:
        """Takes in one level. Among all maps, one with no target and no finding is passed over."""
        if self._save:
            self._keep(result)
        if result.map and result.audit.no_target and not (result.audit.open_findings or result.refusal):
            self._passed_over.append(result.map)
            return
        self._maps += filter(None, [result.map])
        self._count(result)
        print_diagnostics(result.obstacles)
        if not self._as_json:
            result.print_text()
        elif result.scene and result.scene.level:
            for note in result.audit.notes:
                print(escaped(f"{result.map}: {note}" if result.map else note), file=sys.stderr)
        self._json += result.findings_json()
        self._cases += result.junit_cases()
        if self._report:
            self._entries += result.report_entries()
        if result.scene and not self._all_maps:
            self._title = result.scene.name

    @property
    def exit_status(self) -> int:
        """Returns FAILED if there is a refusal or an open error, else BAD_INPUT if there was no target, else 0."""
        if self._has_failed:
            return FAILED
        return BAD_INPUT if self._whole.no_target else 0

    def _conclude_all_maps(self) -> str:
        """Notes the error that no map has a target, if that is so, and returns the counts of the maps."""
        if not self._whole.targets:
            self._whole = self._whole._replace(no_target=_NO_MAP)
            print_diagnostics([Diagnostic("error", "no-target", _NO_MAP, self._argument)])
            self._cases.append(Case(self._argument, "no-target", kind="error", message=_NO_MAP))
            self._entries.append(Entry(self._title, "error", "no-target", [_NO_MAP]))
        return f"Maps: {len(self._maps):,}. Passed over, with no target: {len(self._passed_over):,}. "

    def finish(self, junit: Path | None, summary: Path | None) -> None:
        """Prints what is left, and writes the files. With no target there is no JSON, which would say all is well."""
        counts = (self._conclude_all_maps() if self._all_maps else "") + self._whole.summary
        if self._as_json and self.exit_status != BAD_INPUT:
            print(json.dumps(self._json))
        elif self._all_maps and not self._as_json:
            print_lines(counts)
        if junit:
            write_junit(self._cases, junit)
        if summary:
            refuse_special_file(summary)
            of_the_maps = {"maps": self._maps, "passedOver": self._passed_over} if self._all_maps else {}
            write_file(summary, f"{json.dumps(summary_json(self._whole) | of_the_maps)}\n".encode())
        if self._report:
            said = " ".join((counts, *self._whole.notes))
            write_page(f"the audit of {self._title}", said, self._entries, self._report / "index.html")
        if self._save:
            refuse_special_file(self._save)
            write_file(self._save, self._saver.finished())
