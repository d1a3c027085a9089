"""The result of `aimscope diff`, and its forms: text, JSON, JUnit, a report and an exit status."""

import json
import sys
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aimscope.analysis.diff.effects import Diff, Effect, Trend, by_cause, effect_json, group_title, tally
from aimscope.analysis.diff.request import MapDiff, Request
from aimscope.files.diagnostics import Diagnostic, escaped
from aimscope.game.explain.phrases import first_few
from aimscope.game.gameplay.simulation import Simulation
from aimscope_app.cli.exit_status import BAD_INPUT, FAILED
from aimscope_app.cli.html_report import Entry, write_page
from aimscope_app.cli.junit import Case, write_junit
from aimscope_app.cli.printing import explain_it_line, format_caveats, go_there_line, print_diagnostics, print_lines

if TYPE_CHECKING:
    from aimscope_app.cli.illustrations import Illustrator

_MOST_SPELLED_OUT = 3
"""Of the effects of one cause. The others are only named."""
_MOST_NAMED = 12
_MOST_PICTURED = 60


class DiffResults:
    """Gathers what has changed in each level, in every form at once, so that no level need stay in memory."""

    def __init__(self, request: Request, *, is_illustrated: bool) -> None:
        self._request = request
        self._is_illustrated = is_illustrated
        self._effects: list[Effect] = []
        self._targets = 0
        self._differences = 0
        self._no_target = "This project has no map with a target."
        self._notes: list[str] = []
        self._paragraphs: list[list[str]] = []
        self._json: list[dict[str, Any]] = []
        self._cases: list[Case] = []
        self._entries: list[Entry] = []

    @cached_property
    def _illustrator(self) -> "Illustrator":
        from aimscope_app.cli.illustrations import Illustrator  # It loads OpenGL.

        return Illustrator()

    def _scene_argument(self, compared: MapDiff) -> str:
        return str(compared.file if self._request.all_maps else self._request.new)

    def _details(self, compared: MapDiff, effect: Effect) -> list[str]:
        """Returns an effect's message and caveats, and the ways to its view."""
        lines = [effect.message, *format_caveats(effect.finding.caveats if effect.finding else ())]
        if effect.actor and compared.diff:
            if not effect.is_hidden:
                settings = "".join(f" --set {name}={value}" for name, value in self._request.changes.items())
                lines.append(explain_it_line(self._scene_argument(compared), effect.view) + settings)
            lines.append(go_there_line(compared.diff.new.scene, effect.view))
        return lines

    def _add_text(self, compared: MapDiff, group: list[Effect]) -> None:
        """Adds the lines for the effects of one cause."""
        where = f"{compared.map}: " if self._request.all_maps else ""
        lines = [f"{group[0].trend}: {where}{group_title(group)}"]
        for effect in group[:_MOST_SPELLED_OUT]:
            lines.append(f"{effect.trend} [{effect.code}] {effect.message}")
        if others := group[_MOST_SPELLED_OUT:]:
            lines.append(f"Also: {first_few([f'{other.subject} [{other.code}]' for other in others], _MOST_NAMED)}")
        self._paragraphs.append([*lines, *self._details(compared, group[0])[1:]])

    def _add_cases(self, compared: MapDiff) -> None:
        """Adds a case for each effect, and for each target that has none. What is new or worse fails."""
        suite = compared.map or str(self._request.new)
        for effect in compared.effects:
            text = "\n".join((f"Cause: {effect.cause_words}.", *self._details(compared, effect)))
            kind = "failure" if effect.trend.is_bad else "system-out"
            name = f"{effect.subject}: {effect.code}" + ("" if effect.trend.is_bad else f" ({effect.trend})")
            self._cases.append(
                Case(suite, name, kind=kind, message=f"{effect.cause_words}. {effect.message}", text=text)
            )
        affected = {effect.actor for effect in compared.effects}
        self._cases += [Case(suite, actor) for actor in compared.targets if actor not in affected]

    def _add_entries(self, compared: MapDiff, groups: list[list[Effect]]) -> None:
        """Adds a report's entry for each cause, with both sides' pictures of its first effects."""
        simulation_of = cache(Simulation)
        for group in groups:
            entry = Entry(compared.map or str(self._request.new), str(group[0].trend), group_title(group), [])
            for effect in group[:_MOST_SPELLED_OUT]:
                entry.details.append(f"{effect.trend.title()}, {effect.code}: {effect.message}")
                if effect.actor and compared.diff and len(self._entries) < _MOST_PICTURED:
                    entry.details.extend(self._pictures(compared.diff.showing(effect), effect, simulation_of))
                entry.details.extend(self._details(compared, effect)[1:])
            if others := group[_MOST_SPELLED_OUT:]:
                entry.details.append(f"Also: {', '.join(f'{other.subject} ({other.code})' for other in others)}.")
            self._entries.append(entry)

    def _pictures(self, diff: Diff, effect: Effect, simulation_of: Any) -> list[dict[str, Any]]:
        """Returns a row of pictures for each camera, with the old side beside the new."""
        rows: dict[str, dict[str, Any]] = {}
        for word, side in (("Before", diff.old), ("After", diff.new)):
            shown = diff.staged(effect, side, simulation_of(side.scene))
            for caption, picture in self._illustrator(*shown, shows_aim=not effect.is_about_a_route).items():
                rows.setdefault(caption, {})[f"{word}: {caption[0].lower()}{caption[1:]}"] = picture
        return list(rows.values())

    def add(self, compared: MapDiff) -> None:
        """Takes in one level. One with no target is passed over."""
        if compared.no_target:
            if not self._request.all_maps:
                self._no_target = compared.no_target
            unread = [note for note in compared.notes if "not read" in note]
            self._notes += [f"{compared.map}: {note}" for note in unread] if self._request.all_maps else unread
            return
        self._effects += compared.effects
        self._targets += len(compared.targets) + len(compared.diff.deleted if compared.diff else ())
        self._differences += compared.diff.differences if compared.diff else 0
        where = f"{compared.map}: " if self._request.all_maps and compared.diff else ""
        self._notes += [where + note for note in compared.notes]
        self._json += [effect_json(effect, compared.map) for effect in compared.effects]
        self._add_cases(compared)
        groups = by_cause(compared.effects)
        for group in groups:
            self._add_text(compared, group)
        if self._is_illustrated:
            self._add_entries(compared, groups)

    @property
    def _obstacle(self) -> Diagnostic | None:
        """Returns the error that there was nothing to compare, if that is so."""
        if self._targets or self._effects:
            return None
        return Diagnostic("error", "no-target", self._no_target, str(self._request.new))

    @property
    def exit_status(self) -> int:
        """Returns FAILED if anything is new or worse, BAD_INPUT if there was no target, and otherwise 0."""
        if any(effect.trend in (Trend.NEW, Trend.WORSE) for effect in self._effects):
            return FAILED
        return BAD_INPUT if self._obstacle else 0

    @property
    def _summary(self) -> str:
        return f"Targets: {self._targets:,}. Changes: {self._differences:,}. {tally(self._effects)}"

    def print_text(self) -> None:
        """Prints a paragraph for each cause, and then the notes and the summary."""
        print_diagnostics(filter(None, [self._obstacle]))
        for lines in self._paragraphs:
            print_lines(*lines, indent="    ")
        print_lines(*self._notes, self._summary)

    def print_json(self) -> None:
        """Prints the effects as JSON, and the notes on standard error. With no target it prints no list."""
        for note in self._notes:
            print(escaped(note), file=sys.stderr)
        print_diagnostics(filter(None, [self._obstacle]))
        if not self._obstacle:
            print(json.dumps(self._json))

    def write_junit(self, path: Path) -> None:
        """Writes JUnit XML, with a suite for each level."""
        cases = list(self._cases)
        suite = str(self._request.new)
        if self._obstacle:
            cases.append(Case(suite, self._obstacle.code, kind="error", message=self._obstacle.message))
        if self._notes:
            cases.append(Case(suite, "the diff's notes", kind="system-out", text="\n".join(self._notes)))
        write_junit(cases, path)

    def write_report(self, folder: Path) -> None:
        """Writes `index.html` in the folder."""
        request = self._request
        name = Path(request.new).resolve().name
        title = f"what changed in {name}" + (f" since {request.since}" if request.since else "")
        entries = list(self._entries)
        if self._obstacle:
            entries.append(Entry(name, "error", self._obstacle.code, [self._obstacle.message]))
        elif not entries:
            entries.append(Entry(name, "ok", "Nothing has changed that a player would notice.", []))
        write_page(title, " ".join((self._summary, *self._notes)), entries, folder / "index.html")
