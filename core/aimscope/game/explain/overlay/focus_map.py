"""A focus map as data for any renderer: its cells, its colours and its legend."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aimscope.game.explain.phrases import name_of
from aimscope.game.targeting.scores import Hit
from aimscope.geometry.shapes import Color
from aimscope.scene.world.world import PrimitiveRef, World

NOBODY = -1
SWALLOWED = -2
"""Something wins there, and has no capability to offer."""

SWALLOWED_PATTERN = 3
"""The other patterns are the values of Hit."""

_PALETTE = ("ff9d2e", "38b6ff", "4fdc6b", "ff5fb0", "ffe14a", "a583ff", "2fe0cf", "ff5c4d", "b4e03c", "5f7dff")
_COLORS: tuple[Color, ...] = tuple((r / 255, g / 255, b / 255, 1.0) for r, g, b in map(bytes.fromhex, _PALETTE))
_NEUTRAL: Color = (0.85, 0.87, 0.9, 1.0)
_HIT_NAMES = {Hit.COLLISION: "on its collision", Hit.BOUNDS: "on its bounds", Hit.NONE: "near it"}
_RECEDES, _STANDS_OUT = 8, 16
"""What a texel's code has added in a map with marked cells."""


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
    """Rows from the top: an index into `targets`, NOBODY or SWALLOWED."""
    hits: np.ndarray
    """The Hit of each cell's winner."""
    marked: np.ndarray | None = None
    """The cells to stand out, as those that differ in a comparison."""
    colored_among: tuple[PrimitiveRef, ...] = ()
    """Its own targets and another's, where two maps must agree on colours."""

    @property
    def size(self) -> tuple[int, int]:
        """Returns the width and the height, in cells."""
        return self.cells.shape[1], self.cells.shape[0]

    @cached_property
    def colors(self) -> list[Color]:
        """Returns a colour for each target. A target keeps its colour in flight, unless another in view has it."""
        taken: dict[PrimitiveRef, int] = {}
        for target in self.colored_among or self.targets:
            choices = [(target.slot + step) % len(_COLORS) for step in range(len(_COLORS))]
            free = (choice for choice in choices if choice not in taken.values())
            taken[target] = next(free, choices[0])
        return [_COLORS[taken[target]] for target in self.targets]

    @cached_property
    def shares(self) -> list[float]:
        """Returns the share of the cells, from 0 to 1, at which each target gets the focus."""
        shift = -SWALLOWED  # Only numbers from 0 up can be counted.
        counts = np.bincount(self.cells.ravel() + shift, minlength=len(self.targets) + shift)
        return list(counts[shift:] / self.cells.size)

    @cached_property
    def texels(self) -> np.ndarray:
        """Returns the map as a texture of four bytes a cell: its colour, then a code for the shader.

        The code is 0 for nobody, else 1 + the pattern; plus 8 to recede, or 16 to stand out.
        """
        # SWALLOWED and NOBODY, being negative, take the last two colours.
        palette = np.array([(*color[:3], 0) for color in (*self.colors, _NEUTRAL, (0, 0, 0))]) * 255
        packed_palette = palette.round().astype(np.uint8).view(np.uint32)
        texels = packed_palette.take(self.cells).view(np.uint8).reshape(*self.cells.shape, 4)
        patterns = np.where(self.cells == SWALLOWED, SWALLOWED_PATTERN, self.hits)
        texels[..., 3] = np.where(self.cells == NOBODY, 0, patterns + 1)
        if self.marked is not None:
            texels[..., 3] += np.where(self.marked, _STANDS_OUT, _RECEDES).astype(np.uint8)
        return np.asarray(texels)

    def made_ready(self) -> "FocusMap":
        """Computes and caches what drawing the map needs, so that a worker can do it, and returns the map."""
        _ = self.texels, self.shares, self.pattern_entries
        return self

    def target_entries(self, world: World) -> list[LegendEntry]:
        """Returns a line of the legend for each target, the one with the most cells first."""
        order = sorted(range(len(self.targets)), key=lambda index: -self.shares[index])
        return [LegendEntry(name_of(self.targets[index], world), self.colors[index], Hit.COLLISION) for index in order]

    @cached_property
    def pattern_entries(self) -> list[LegendEntry]:
        """Returns a line of the legend for each pattern that the map shows."""
        has_target = self.cells >= 0
        entries = []
        for hit, text in _HIT_NAMES.items():
            if (has_target & (self.hits == hit)).any():
                entries.append(LegendEntry(text, _NEUTRAL, hit))
        if (self.cells == SWALLOWED).any():
            entries.append(LegendEntry("swallowed", _NEUTRAL, SWALLOWED_PATTERN))
        return entries
