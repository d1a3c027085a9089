"""The definitions on offer, and the findings about them: the open scene's, and those of a dropped folder."""

from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QElapsedTimer, QObject, QTimer, Signal

from aimscope.definitions.library import Library, content_files
from aimscope.definitions.tags import FILTERS, exported_tags, passes_filter
from aimscope.definitions.validation import everything_in, findings_of
from aimscope.lint import in_order
from aimscope.reading.diagnostics import Diagnostic
from aimscope_app.model.session import Session

_SLICE_MS = 15


class Listing(NamedTuple):
    """One definition as the browser lists it, with the words and tags that find it."""

    id: str
    tags: tuple[str, ...]
    filters: frozenset[str]
    words: str
    library: Library


@dataclass
class _Stock:
    """The listings and findings of one source of content: the scene, or a dropped folder."""

    listings: list[Listing] = field(default_factory=list)
    findings: list[Diagnostic] = field(default_factory=list)


_Work = Generator[tuple[int, int], None, _Stock]
"""Yields how much is done, and of how much; 0 of 0 while that is not known."""


def _take_stock(library: Library, done_before: int = 0) -> _Work:
    stock, contents = _Stock(findings=list(library.unreadable)), everything_in(library)
    for done, (registry, name) in enumerate(contents, done_before):
        stock.findings += findings_of(registry, name, library)
        if registry is library.objects and (definition := library.objects.get(name)):
            tags = exported_tags(definition)
            filters = frozenset(each for each in FILTERS if passes_filter(tags, each))
            stock.listings.append(
                Listing(definition.id, tags, filters, " ".join((definition.id, *tags)).casefold(), library)
            )
        yield done, done_before + len(contents)
    return stock


def _read_folder(folder: Path) -> _Work:
    files, library = [], Library()
    for file in content_files(folder):
        files.append(file)
        yield 0, 0
    for done, file in enumerate(files):
        library.add_file(file, named=False)
        yield done, 2 * len(files)
    return (yield from _take_stock(library, len(files)))


class Content(QObject):
    """Reads a little between frames, so the window stays live and cancelling is instant."""

    changed = Signal()
    progressed = Signal(int, int)
    busy_changed = Signal(bool)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.listings: list[Listing] = []
        self.findings: list[Diagnostic] = []
        self._stocks = {"scene": _Stock(), "folder": _Stock()}
        self._work: dict[str, _Work] = {}
        self._timer = QTimer(self, interval=0)
        self._timer.timeout.connect(self._work_a_little)
        self._read_for: tuple[Library | None, list[Diagnostic]] = (None, [])
        session.scene_shown.connect(self._read_scene)

    @property
    def is_busy(self) -> bool:
        return bool(self._work)

    def _read_scene(self) -> None:
        before, library = self._read_for, self._session.world.scene.catalog.library
        self._read_for = (library, self._session.loaded.warnings)
        if library is not before[0]:
            self._stocks["scene"] = _Stock()
            self._merge()
            self._start("scene", _take_stock(library))
        elif self._read_for != before:
            self._merge()

    def load_folder(self, folder: Path) -> None:
        self._start("folder", _read_folder(folder))

    def _start(self, source: str, work: _Work) -> None:
        self._work[source] = work
        self._timer.start()
        self._work_a_little()

    def cancel(self) -> None:
        """What was on offer before stays."""
        self._work.clear()
        self._work_a_little()

    def _work_a_little(self) -> None:
        stopwatch = QElapsedTimer()
        stopwatch.start()
        progress = (0, 0)
        while self._work and not stopwatch.hasExpired(_SLICE_MS):
            source = next(iter(self._work))
            try:
                progress = next(self._work[source])
            except StopIteration as finished:
                del self._work[source]
                self._stocks[source] = finished.value
                self._merge()
        self.progressed.emit(*progress)
        self.busy_changed.emit(self.is_busy)
        if not self._work:
            self._timer.stop()

    def _merge(self) -> None:
        scene, folder = self._stocks["scene"], self._stocks["folder"]
        by_id = {listing.id.casefold(): listing for listing in (*folder.listings, *scene.listings)}
        self.listings = [by_id[name] for name in sorted(by_id)]
        of_the_scene = self._session.loaded.warnings if self._session.is_open else []
        self.findings = in_order([*of_the_scene, *scene.findings, *folder.findings])
        self.changed.emit()

    def matching(self, filter_name: str, search: str) -> list[Listing]:
        listings = [listing for listing in self.listings if filter_name in listing.filters]
        for word in search.casefold().split():
            listings = [listing for listing in listings if word in listing.words]
        return listings

    def find(self, name: str) -> Listing | None:
        return next((listing for listing in self.listings if listing.id == name), None)
