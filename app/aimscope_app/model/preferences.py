"""What is remembered between runs. These keys are stored on users' machines: add to them, never rename them."""

from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from aimscope.game.explain.overlay.marks import Layers

_MOST_RECENT_FILES = 10
_MOST_DIGITS = 6
_DRAW_LEVELS = ("0", "1", "2")


class Preferences:
    """The user's stored settings. A stored value that makes no sense gives way to the default."""

    def __init__(self, store: QSettings | None = None) -> None:
        self._store = store or QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "aimscope", "aimscope")

    @property
    def file(self) -> Path:
        """Returns the path of the ini file that holds the settings."""
        return Path(self._store.fileName())

    @property
    def folder(self) -> Path:
        """Returns the folder that holds the settings' file."""
        return self.file.parent

    def text(self, key: str, default: str = "") -> str:
        """Returns the value of a key as text, or `default` if none is stored."""
        return str(self._store.value(key, default))

    def flag(self, key: str, default: bool) -> bool:
        """Returns the value of a key as a boolean, or `default` if it is neither true nor false."""
        return {"true": True, "false": False}.get(self.text(key).lower(), default)

    def number(self, key: str, default: int) -> int:
        """Returns the value of a key as a whole number, or `default` if it is none, or is negative or huge."""
        text = self.text(key)
        return int(text) if text.isdecimal() and len(text) <= _MOST_DIGITS else default

    def choice(self, key: str, choices: Collection[str], default: str) -> str:
        """Returns the text of a key if it is one of `choices`, and else `default`."""
        text = self.text(key)
        return text if text in choices else default

    def layout(self, key: str) -> QByteArray:
        """Returns the bytes that a widget's `saveState` or `saveGeometry` gave, or empty ones if none are stored."""
        value = self._store.value(key)
        return value if isinstance(value, QByteArray) else QByteArray()

    def store(self, key: str, value: object) -> None:
        """Stores a value under a key, in place of any that was there."""
        self._store.setValue(key, value)

    def layers(self, default: Layers) -> Layers:
        """Returns the stored layers, with the value of `default` for each that is not stored."""
        flags = {name: self.flag(f"layers/{name}", on) for name, on in asdict(default).items() if name != "draw"}
        return Layers(int(self.choice("layers/draw", _DRAW_LEVELS, str(default.draw))), **flags)

    def store_layers(self, layers: Layers) -> None:
        """Stores each of the layers under a key of its own."""
        for name, value in asdict(layers).items():
            self.store(f"layers/{name}", value)

    def _recent(self, key: str) -> list[str]:
        value = self._store.value(key)
        if isinstance(value, list):
            return [str(path) for path in value]
        if isinstance(value, str) and value:  # An ini file cannot tell a list of one from a text.
            return [value]
        return []

    def _note_recent(self, key: str, path: Path) -> None:
        before = self._recent(key)
        paths = list(dict.fromkeys([str(path.resolve()), *before]))[:_MOST_RECENT_FILES]
        if paths != before:
            self.store(key, paths)

    def recent_files(self) -> list[str]:
        """Returns the paths of the scenes and levels that were last opened or saved, the latest first."""
        return self._recent("recentFiles")

    def note_recent_file(self, path: Path) -> None:
        """Puts a file at the head of the recent ones, of which ten are kept."""
        self._note_recent("recentFiles", path)

    def recent_projects(self) -> list[str]:
        """Returns the paths of the projects that were last opened, the latest first."""
        return self._recent("recentProjects")

    def note_recent_project(self, path: Path) -> None:
        """Puts a project at the head of the recent ones, of which ten are kept."""
        self._note_recent("recentProjects", path)

    def last_project(self) -> Path | None:
        """Returns the project that was last opened, or None if there is none, or it has gone."""
        return next((Path(named) for named in self.recent_projects()[:1] if Path(named).is_file()), None)
