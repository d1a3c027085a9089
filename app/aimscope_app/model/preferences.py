"""What is remembered between runs. These keys are stored on users' machines: add to them, never rename them."""

from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from aimscope.overlay.marks import Layers

_MOST_RECENT_FILES = 10


class Preferences:
    """A stored value that makes no sense gives way to the default."""

    def __init__(self, store: QSettings | None = None) -> None:
        self._store = store or QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "aimscope", "aimscope")

    @property
    def file(self) -> Path:
        return Path(self._store.fileName())

    @property
    def folder(self) -> Path:
        return self.file.parent

    def text(self, key: str, default: str = "") -> str:
        return str(self._store.value(key, default))

    def flag(self, key: str, default: bool) -> bool:
        return {"true": True, "false": False}.get(self.text(key).lower(), default)

    def choice(self, key: str, choices: Collection[str], default: str) -> str:
        return text if (text := self.text(key)) in choices else default

    def layout(self, key: str) -> QByteArray:
        value = self._store.value(key)
        return value if isinstance(value, QByteArray) else QByteArray()

    def store(self, key: str, value: object) -> None:
        self._store.setValue(key, value)

    def layers(self, default: Layers) -> Layers:
        flags = {name: self.flag(f"layers/{name}", on) for name, on in asdict(default).items() if name != "draw"}
        return Layers({"0": 0, "1": 1, "2": 2}.get(self.text("layers/draw"), default.draw), **flags)

    def store_layers(self, layers: Layers) -> None:
        for name, value in asdict(layers).items():
            self.store(f"layers/{name}", value)

    def _recent(self, key: str) -> list[str]:
        value = self._store.value(key)
        return [value] if isinstance(value, str) and value else list(map(str, value)) if isinstance(value, list) else []

    def _note_recent(self, key: str, path: Path) -> None:
        if (
            listed := list(dict.fromkeys([str(path.resolve()), *self._recent(key)]))[:_MOST_RECENT_FILES]
        ) != self._recent(key):
            self.store(key, listed)

    def recent_files(self) -> list[str]:
        return self._recent("recentFiles")

    def note_recent_file(self, path: Path) -> None:
        self._note_recent("recentFiles", path)

    def recent_projects(self) -> list[str]:
        return self._recent("recentProjects")

    def note_recent_project(self, path: Path) -> None:
        self._note_recent("recentProjects", path)
