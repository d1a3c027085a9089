"""The definitions on offer, and the findings about them: the open scene's, and those of a dropped folder."""

from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QElapsedTimer, QObject, QTimer, Signal

from aimscope.analysis.lint import in_order
from aimscope.files.diagnostics import Diagnostic
from aimscope.scene.definitions.library import Library, content_files
from aimscope.scene.definitions.tags import FILTERS, exported_tags, passes_filter
from aimscope.scene.definitions.validation import everything_in, findings_of
from aimscope_app.model.session import Session

_SLICE_MS = 15


class Listing(NamedTuple):
    """One definition as the browser lists it, with the words and tags that find it."""

    id: str
    tags: tuple[str, ...]
    filters: frozenset[str]
    """The names of those FILTERS that it passes."""
    words: str
    """Its id and its tags, in lower case."""
    library: Library


@dataclass
class _Stock:
    """The listings and findings of one source of content: the scene, or a dropped folder."""

    listings: list[Listing] = field(default_factory=list)
    findings: list[Diagnostic] = field(default_factory=list)


_Work = Generator[tuple[int, int], None, _Stock]
"""Yields how much is done, and of how much; 0 of 0 while that is not known."""


def _take_stock(library: Library, done_before: int = 0) -> _Work:
    """Checks everything in a library and lists its objects, one at a step."""
    stock = _Stock(findings=list(library.unreadable))
    contents = everything_in(library)
    for done, (registry, name) in enumerate(contents, done_before):
        stock.findings += findings_of(registry, name, library)
        definition = library.objects.get(name) if registry is library.objects else None
        if definition:
            tags = exported_tags(definition)
            filters = frozenset(filter_name for filter_name in FILTERS if passes_filter(tags, filter_name))
            words = " ".join((definition.id, *tags)).casefold()
            stock.listings.append(Listing(definition.id, tags, filters, words, library))
        yield done, done_before + len(contents)
    return stock


def _read_folder(folder: Path) -> _Work:
    """Finds the content files below a folder, reads them and takes stock of them, one at a step."""
    files = []
    for file in content_files(folder):
        files.append(file)
        yield 0, 0
    library = Library()
    for done, file in enumerate(files):
        library.add_file(file, named=False)
        yield done, 2 * len(files)
    return (yield from _take_stock(library, len(files)))


class Content(QObject):
    """The listings and findings of the open scene and of one more folder.

    It reads a little between frames on the UI thread, so the window stays live and cancelling is instant.
    """

    changed = Signal()
    progressed = Signal(int, int)
    """With how much is done, and of how much."""
    busy_changed = Signal(bool)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.listings: list[Listing] = []
        """In the order of their ids. Of two with the same id, the scene's is kept."""
        self.findings: list[Diagnostic] = []
        self._stocks = {"scene": _Stock(), "folder": _Stock()}
        self._work: dict[str, _Work] = {}
        self._timer = QTimer(self, interval=0)
        self._timer.timeout.connect(self._work_a_little)
        self._scene_library: Library | None = None
        self._scene_warnings: list[Diagnostic] = []
        session.scene_shown.connect(self._follow_the_scene)

    @property
    def is_busy(self) -> bool:
        """Returns whether the scene's content or a folder is still being read."""
        return bool(self._work)

    def _follow_the_scene(self) -> None:
        """Takes stock of the scene's library if it is another one, and takes in the scene's warnings."""
        library = self._session.world.scene.catalog.library
        warnings = self._session.loaded.warnings
        has_other_warnings = warnings != self._scene_warnings
        self._scene_warnings = warnings
        if library is not self._scene_library:
            self._scene_library = library
            self._stocks["scene"] = _Stock()
            self._merge()
            self._start("scene", _take_stock(library))
        elif has_other_warnings:
            self._merge()

    def load_folder(self, folder: Path) -> None:
        """Starts reading the definitions below a folder. Once read, they replace those of the folder before."""
        self._start("folder", _read_folder(folder))

    def _start(self, source: str, work: _Work) -> None:
        self._work[source] = work
        self._timer.start()
        self._work_a_little()

    def cancel(self) -> None:
        """Stops all reading. The listings and findings stay as they are."""
        self._work.clear()
        self._work_a_little()

    def _work_a_little(self) -> None:
        """Goes on with the oldest work for one slice of time, and reports the progress."""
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
        scene = self._stocks["scene"]
        folder = self._stocks["folder"]
        by_id = {listing.id.casefold(): listing for listing in (*folder.listings, *scene.listings)}
        self.listings = [by_id[name] for name in sorted(by_id)]
        self.findings = in_order([*self._scene_warnings, *scene.findings, *folder.findings])
        self.changed.emit()

    def matching(self, filter_name: str, search: str) -> list[Listing]:
        """Returns the listings that pass one of FILTERS and have each word of `search` in their id or tags."""
        listings = [listing for listing in self.listings if filter_name in listing.filters]
        for word in search.casefold().split():
            listings = [listing for listing in listings if word in listing.words]
        return listings

    def find(self, name: str) -> Listing | None:
        """Returns the listing with exactly this id, or None if there is none."""
        return next((listing for listing in self.listings if listing.id == name), None)
