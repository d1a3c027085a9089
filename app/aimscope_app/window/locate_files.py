"""Locate: finds the files that a scene names in a folder of the user's choice."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from aimscope.editing.values import with_value
from aimscope.file_formats import SceneText, is_unreal, scene_text
from aimscope.reading.diagnostics import InputError
from aimscope.reading.nodes import Node
from aimscope.reading.paths import path_from
from aimscope.scene.io.missing_files import locate, missing_files
from aimscope_app.model.loader import SceneSource


class BrokenScene(NamedTuple):
    """A scene's text, and the places in it that name what is not there."""

    origin: SceneText
    missing: list[Node]

    @staticmethod
    def of(source: SceneSource | None) -> "BrokenScene | None":
        """None unless that is a scene with missing files."""
        with suppress(InputError):
            if isinstance(source, Path | str) and not is_unreal(Path(source)):
                source = scene_text(source)
            if isinstance(source, SceneText) and (missing := missing_files(source.root(), source.path.parent)):
                return BrokenScene(source, missing)
        return None

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(node.value for node in self.missing))

    @property
    def message(self) -> str:
        places = {node.value: node.diagnostic("error", "", "").line for node in reversed(self.missing)}
        listed = ", ".join(f'"{name}" (line {places[name]})' for name in self.names)
        return f"{self.origin.path} cannot be opened without: {listed}.\nLocate looks for them in a folder."

    def mended(self, folder: Path) -> SceneText:
        """With the new path of each that lies below that folder. Raises InputError."""
        found, document = locate(self.names, folder), self.origin.document()
        value = document.root().value
        for node in self.missing:
            if path := found.get(node.value):
                value = with_value(value, node.path, path_from(self.origin.path.parent, path))
        document.become(value)
        return self.origin._replace(text=document.text)
