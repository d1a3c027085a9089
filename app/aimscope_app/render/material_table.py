"""The colours of a World's materials, as one table in which the shader looks up each triangle's."""

from collections.abc import Iterable, Mapping

import numpy as np

from aimscope.geometry.shapes import Color
from aimscope.progress import Progress, no_progress
from aimscope.scene.level import ProjectContent
from aimscope.scene.materials import Materials

ROW_LENGTH = 1024
"""As in surface.glsl."""
_SATURATION = 1.15
"""A thumbnail is paler than its material."""
_DARKEST, _LIGHTEST = 0.13, 0.92
"""Black and white would show no shading."""


def read_colors(
    project: ProjectContent, paths: Iterable[str], progress: Progress = no_progress
) -> dict[str, Color | None]:
    """Reads the colour of each material, or None for one that has no thumbnail. Any thread may call it."""
    paths = list(paths)
    colors: dict[str, Color | None] = {}
    for path in paths:
        progress(len(colors) / len(paths))
        colors[path] = project.material_color(path)
    return colors


class MaterialTable:
    """A run of entries for each distinct list of slots. An entry has no colour until one is set for its material."""

    def __init__(self) -> None:
        self._paths: list[str] = []
        self._starts: dict[tuple[str, ...], int] = {}
        self._colors: dict[str, Color | None] = {"": None}
        self.revision = 0
        """Goes up whenever `texels` would differ."""
        self.read_for: object = None
        """The state of the project's files that the colours were read from."""

    def start_of(self, materials: Materials) -> int:
        """Returns the entry of a geometry's first slot, counted from 1, or 0 if it has no material. It may add it."""
        if not any(materials.paths):
            return 0
        last_slot = max((int(sections.face_slots.max()) for sections in materials.sectioned), default=0)
        paths = materials.paths + ("",) * (last_slot + 1 - len(materials.paths))
        if paths not in self._starts:
            self._starts[paths] = len(self._paths) + 1
            self._paths += paths
            self.revision += 1
        return self._starts[paths]

    def unread(self, project: ProjectContent) -> list[str]:
        """Returns the materials whose colours have not been set, or all of them if the project has changed since."""
        known = self._colors if self.read_for == (project, project.mesh_revision) else {""}
        return [path for path in dict.fromkeys(self._paths) if path not in known]

    def set_colors(self, colors: Mapping[str, Color | None], read_for: tuple[ProjectContent, int]) -> None:
        """Sets the colours of some materials. `read_for` is the project, and its `mesh_revision` before the reading."""
        self._colors |= colors
        self.read_for = read_for
        self.revision += 1

    def texels(self) -> np.ndarray:
        """Returns the table as rows of ROW_LENGTH RGBA bytes. An entry with no colour is transparent."""
        colors = np.zeros(((len(self._paths) // ROW_LENGTH + 1) * ROW_LENGTH, 4))
        listed = [self._colors.get(path) or (0.0, 0.0, 0.0, 0.0) for path in self._paths]
        colors[: len(listed)] = np.reshape(listed, (-1, 4))
        grey = colors[:, :3].mean(axis=1, keepdims=True)
        saturated = (grey + _SATURATION * (colors[:, :3] - grey)).clip(0, 1)
        colors[:, :3] = _DARKEST + (_LIGHTEST - _DARKEST) * saturated
        return np.asarray((colors * 255).round().astype(np.uint8).reshape(-1, ROW_LENGTH, 4))
