"""Locate: finds the files that a scene names in a folder of the user's choice."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from aimscope.editing.opening import SceneText, is_unreal, scene_text
from aimscope.editing.values import with_value
from aimscope.files.diagnostics import InputError
from aimscope.files.nodes import Node
from aimscope.files.paths import path_from
from aimscope.scene.json.missing_files import locate, missing_files
from aimscope_app.model.loader import SceneSource


class BrokenScene(NamedTuple):
    """A scene's text, and the places in it that name what is not there."""

    origin: SceneText
    missing: list[Node]

    @staticmethod
    def of(source: SceneSource) -> "BrokenScene | None":
        """Returns the scene with its missing files, or None if `source` is not a scene that lacks any."""
        with suppress(InputError):
            if isinstance(source, Path | str) and not is_unreal(Path(source)):
                source = scene_text(source)
            if isinstance(source, SceneText):
                missing = missing_files(source.root(), source.path.parent)
                if missing:
                    return BrokenScene(source, missing)
        return None

    @property
    def names(self) -> list[str]:
        """Returns the missing paths as the scene writes them, each once."""
        return list(dict.fromkeys(node.value for node in self.missing))

    @property
    def message(self) -> str:
        """Returns the words that name each missing path with its first line, and explain Locate."""
        first_lines = {node.value: node.diagnostic("error", "", "").line for node in reversed(self.missing)}
        listed = ", ".join(f'"{name}" (line {first_lines[name]})' for name in self.names)
        return f"{self.origin.path} cannot be opened without: {listed}.\nLocate looks for them in a folder."

    def mended(self, folder: Path) -> SceneText:
        """Returns the scene's text with the new path of each missing file that lies below a folder.

        It writes nothing. Raises InputError.
        """
        found = locate(self.names, folder)
        document = self.origin.document()
        value = document.root().value
        for node in self.missing:
            if path := found.get(node.value):
                value = with_value(value, node.path, path_from(self.origin.path.parent, path))
        document.patch(value)
        return self.origin._replace(text=document.text)
