"""A focus map as data for any renderer: its cells, its colours and its legend."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aimscope.explain.phrases import name_of
from aimscope.geometry.shapes import Color
from aimscope.scene.world.world import PrimitiveRef, World
from aimscope.targeting.scores import Hit

NOBODY = -1
SWALLOWED = -2
"""Something wins there, and has no capability to offer."""

SWALLOWED_PATTERN = 3
"""The other patterns are the values of Hit."""

_PALETTE = ("ff9d2e", "38b6ff", "4fdc6b", "ff5fb0", "ffe14a", "a583ff", "2fe0cf", "ff5c4d", "b4e03c", "5f7dff")
_COLORS: tuple[Color, ...] = tuple((r / 255, g / 255, b / 255, 1.0) for r, g, b in map(bytes.fromhex, _PALETTE))
_NEUTRAL: Color = (0.85, 0.87, 0.9, 1.0)
_HIT_NAMES = {Hit.COLLISION: "on its collision", Hit.BOUNDS: "on its bounds", Hit.NONE: "near it"}


class LegendEntry(NamedTuple):
    """One line of a focus map's legend."""

    text: str
    color: Color
    pattern: int


@dataclass(frozen=True, eq=False)
class FocusMap:
    """The target that would get the focus at each cell of a view, and the kind of hit there."""

    targets: tuple[PrimitiveRef, ...]
    cells: np.ndarray
    """Rows from the top: a place in `targets`, NOBODY or SWALLOWED."""
    hits: np.ndarray
    """The Hit of each cell's winner."""
    marked: np.ndarray | None = None
    """The cells to stand out, as those that differ in a comparison."""
    colored_among: tuple[PrimitiveRef, ...] = ()
    """Its own targets and another's, where two maps must agree on colours."""

    @property
    def size(self) -> tuple[int, int]:
        return self.cells.shape[1], self.cells.shape[0]

    @cached_property
    def colors(self) -> list[Color]:
        """A target keeps its colour in flight, unless another in view has taken it."""
        taken: dict[PrimitiveRef, int] = {}
        for part in self.colored_among or self.targets:
            choices = [(part.row + step) % len(_COLORS) for step in range(len(_COLORS))]
            taken[part] = next((choice for choice in choices if choice not in taken.values()), choices[0])
        return [_COLORS[taken[part]] for part in self.targets]

    @cached_property
    def shares(self) -> list[float]:
        """Of the view, for each target."""
        counts = np.bincount(self.cells.ravel() - SWALLOWED, minlength=len(self.targets) - SWALLOWED)
        return list(counts[-SWALLOWED:] / self.cells.size)

    @cached_property
    def texels(self) -> np.ndarray:
        """Each cell's colour, then a code: 0 for nobody, else 1 + its pattern; plus 8 to recede, or 16 to stand out."""
        palette = np.array([(*color[:3], 0) for color in (*self.colors, _NEUTRAL, (0, 0, 0))]) * 255
        texels = palette.round().astype(np.uint8).view(np.uint32).take(self.cells).view(np.uint8)
        texels = texels.reshape(*self.cells.shape, 4)
        texels[..., 3] = (np.where(self.cells == SWALLOWED, SWALLOWED_PATTERN, self.hits) + 1) * (self.cells != NOBODY)
        if self.marked is not None:
            texels[..., 3] += np.where(self.marked, 16, 8).astype(np.uint8)
        return np.asarray(texels)

    def made_ready(self) -> "FocusMap":
        """Works out now what drawing it would."""
        _ = self.texels, self.shares, self.pattern_entries
        return self

    def target_entries(self, world: World) -> list[LegendEntry]:
        """The largest first."""
        order = sorted(range(len(self.targets)), key=lambda place: -self.shares[place])
        return [LegendEntry(name_of(self.targets[place], world), self.colors[place], Hit.COLLISION) for place in order]

    @cached_property
    def pattern_entries(self) -> list[LegendEntry]:
        working = self.cells >= 0
        entries = [
            LegendEntry(text, _NEUTRAL, hit) for hit, text in _HIT_NAMES.items() if (working & (self.hits == hit)).any()
        ]
        return entries + [LegendEntry("swallowed", _NEUTRAL, SWALLOWED_PATTERN)] * bool((self.cells == SWALLOWED).any())
