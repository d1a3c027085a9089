"""What lies flat on the picture: crosshair, prompt, captions, and labels placed so that none covers another."""

import math
from dataclasses import dataclass, field
from itertools import pairwise, product

import numpy as np

from aimscope.geometry.transforms import Floats
from aimscope.overlay import marks
from aimscope.overlay.focus_map import FocusMap, LegendEntry
from aimscope.overlay.marks import Label, Line, Overlay, Stroke, faded
from aimscope.scene.settings import describe_changes
from aimscope_app.render.frame_params import FrameParams
from aimscope_app.render.text import TextSprite, sprite_image

_MOST_LABELS = 40
_MOST_IN_A_LEGEND = 10
_NARROWEST_WITH_TEXT = 100
_LABEL_DIRECTIONS = ((1, -1), (1, 1), (-1, -1), (-1, 1), (1, 0), (-1, 0), (0, -1), (0, 1))
# Where a label may stand, nearest first: its distance from the anchor, and the direction.
_LABEL_PLACES = np.array([(distance, *way) for distance, way in product((22, 46, 74, 106), _LABEL_DIRECTIONS)])
_PLACES_TRIED_FOR_A_CLEAR_RAY = 8


@dataclass
class Hud:
    """In device pixels from the top left. A tag's box is its left, top, width and height."""

    tags: list[tuple[TextSprite, tuple[float, ...]]] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)


def _size(tag: TextSprite) -> Floats:
    return np.array((sprite_image(tag).width(), sprite_image(tag).height()), dtype=float)


def _overlap(corners: Floats, size: Floats, boxes: Floats) -> np.ndarray:
    """For each top left corner, whether a box of that size there meets any of `boxes` (left, top, right, bottom)."""
    left, top = corners[:, :1], corners[:, 1:]
    meets = (left < boxes[:, 2]) & (left + size[0] > boxes[:, 0]) & (top < boxes[:, 3]) & (top + size[1] > boxes[:, 1])
    return np.asarray(meets.any(axis=1))


class _Layout:
    """The sprites of one picture's HUD, and the rectangles that they have taken so far."""

    def __init__(self, frame: FrameParams) -> None:
        self.hud = Hud()
        self._params = frame
        self._ratio = frame.pixel_ratio
        self._frame = np.array((frame.camera.width, frame.camera.height), dtype=float)
        self._margin = round(8 * self._ratio)
        self._taken: Floats = np.empty((0, 4))

    def _tag(self, text: str, size: float) -> TextSprite:
        return TextSprite(text, size * self._ratio, self._params.camera.width - 2 * self._margin)

    def _put(self, tag: TextSprite, corner: Floats) -> None:
        corner = np.round(corner)
        self.hud.tags.append((tag, (*corner.tolist(), *_size(tag).tolist())))
        self._taken = np.vstack([self._taken, (*(corner - 2), *(corner + _size(tag) + 2))])

    def _keep_clear(self, points: Floats, radius: float) -> None:
        self._taken = np.vstack(
            [self._taken, np.hstack([points - radius * self._ratio, points + radius * self._ratio])]
        )

    def _around_center(self, points: list[tuple[float, float]], stroke: Stroke) -> None:
        x, y = (self._frame / 2).tolist()
        placed = [(x + dx * self._ratio, y + dy * self._ratio, 0.0) for dx, dy in points]
        self.hud.lines += [Line(start, end, stroke) for start, end in pairwise(placed)]

    def captions(self) -> None:
        if self._params.caption:
            self._put(self._tag(self._params.caption, 12), np.full(2, self._margin))
        if self._params.leaves_something_out:
            tag = self._tag(f"Drawn to {self._params.draw_distance_cm / 100:g} m · View > Draw distance", 11)
            corner = np.array((self._frame[0] - self._margin - _size(tag)[0], self._margin))
            if _overlap(corner[np.newaxis], _size(tag), self._taken).any():
                corner[1] = self._taken[:, 3].max() + 2
            self._put(tag, corner)
        if isinstance(badge := self._params.badge, tuple):
            self._taken = np.vstack([self._taken, np.add(badge, (-2, -2, 2, 2))])
        elif badge and (differences := self._params.state.settings.differences()):
            tag = self._tag(f"Not today's game: {describe_changes(differences)}", 12)
            corner = np.array((self._margin, self._frame[1] - self._margin - _size(tag)[1]))
            self._put(tag._replace(color=marks.NOT_TODAY, border=marks.NOT_TODAY), corner)

    def legend(self, focus_map: FocusMap) -> None:
        """Down the right side: the patterns at the bottom, and as many targets as there is room for."""
        step = _size(self._tag("", 11))[1] + round(2 * self._ratio)
        captions = self._taken[self._taken[:, 2] > max(self._frame[0] - 135 * self._ratio, 0.6 * self._frame[0])]
        high = captions[:, 1] < self._frame[1] / 2
        top = captions[high, 3].max(initial=self._margin)
        bottom = captions[~high, 1].min(initial=self._frame[1] - self._margin)
        targets, patterns = focus_map.target_entries(self._params.render_scene.world), focus_map.pattern_entries
        rows = max(int((bottom - top) // step), 1)
        patterns = patterns if rows >= len(patterns) + min(len(targets), 3) + 1 else []
        room = min(rows - len(patterns) - bool(patterns), _MOST_IN_A_LEGEND)
        tags = [self._legend_tag(entry) for entry in sorted(targets[: room - (len(targets) > room)])]
        if len(targets) > room:
            tags.append(self._tag(f"and {len(targets) - room + 1} more", 11))
        for row, tag in enumerate(tags):
            self._put(tag, np.array((self._frame[0] - self._margin - _size(tag)[0], top + row * step)))
        for row, tag in enumerate(map(self._legend_tag, reversed(patterns)), 1):
            self._put(tag, np.array((self._frame[0] - self._margin - _size(tag)[0], bottom - row * step)))

    def _legend_tag(self, entry: LegendEntry) -> TextSprite:
        return TextSprite(
            entry.text, 11 * self._ratio, round(self._frame[0] * 0.45), swatch=(entry.color, entry.pattern)
        )

    def crosshair(self) -> None:
        for stroke in (Stroke((0.0, 0.0, 0.0, 0.6), 3.5), Stroke(marks.WHITE, 1.5)):
            for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
                self._around_center([(7 * dx, 7 * dy), (12 * dx, 12 * dy)], stroke)
        self._keep_clear(self._frame[np.newaxis] / 2, 18)
        if (prompt := self._params.prompt) and prompt.progress is not None:
            for share, stroke in (
                (1.0, Stroke((0.1, 0.1, 0.12, 1.0), 6.0)),
                (prompt.progress, Stroke(marks.WHITE, 4.0)),
            ):
                angles = np.linspace(0, 2 * math.pi * share, 33)
                self._around_center([(22 * math.sin(angle), -22 * math.cos(angle)) for angle in angles], stroke)

    def prompt(self, text: str) -> None:
        tag = self._tag(text, 16)
        corner = self._frame * (0.5, 0.8) - _size(tag) / 2
        below = self._taken[self._taken[:, 1] > 0.6 * self._frame[1]]
        if self._params.in_the_window and _overlap(corner[np.newaxis], _size(tag), below).any():
            corner[1] = below[:, 1].min() - _size(tag)[1]
        self._put(tag, corner)

    def labels(self, overlay: Overlay) -> None:
        camera = self._params.camera
        # Rounded, so that the last digit of a sum, which differs between machines, cannot move a label.
        anchors = camera.project(np.reshape([label.anchor for label in overlay.labels], (-1, 3))).round(2)
        shown = np.flatnonzero(((anchors >= 0) & (anchors < self._frame)).all(axis=1))[:_MOST_LABELS]
        self._keep_clear(anchors[shown], 9)
        ends = np.reshape([line[:2] for line in overlay.lines[:_MOST_LABELS]], (-1, 2, 3))
        on_rays = camera.project(np.linspace(ends[:, 0], ends[:, 1], 24).reshape(-1, 3)).round(2)
        for i in shown:
            self._label(overlay.labels[i], anchors[i], np.hstack([on_rays, on_rays]))

    def _label(self, label: Label, anchor: Floats, on_rays: Floats) -> None:
        if label.bare:
            letters = self._tag(label.text, 14)._replace(color=label.color, has_plate=False)
            self._put(letters, anchor - _size(letters) / 2)
            return
        tag = self._tag(label.text, 12)._replace(border=label.color)
        size, distances, directions = _size(tag), _LABEL_PLACES[:, :1], _LABEL_PLACES[:, 1:]
        corners = np.round(anchor + directions * distances * self._ratio + (directions - 1) * size / 2)
        corners[:, 0] = corners[:, 0].clip(2, self._frame[0] - size[0] - 2)
        fits = (corners[:, 1] >= 0) & (corners[:, 1] + size[1] <= self._frame[1])
        free = corners[fits & ~_overlap(corners, size, self._taken)][:_PLACES_TRIED_FOR_A_CLEAR_RAY]
        if len(free):
            corner = free[_overlap(free, size, on_rays).argmin()]
            self._put(tag, corner)
            start, end = ((x, y, 0.0) for x, y in (anchor, anchor.clip(corner + 1, corner + size - 1)))
            self.hud.lines[:0] = [
                Line(start, end, Stroke(faded(label.color, 0.8), 1.0)),
                Line(start, start, Stroke(label.color, 4.0)),
            ]


def lay_out_hud(frame: FrameParams, overlay: Overlay) -> Hud:
    layout = _Layout(frame)
    if frame.focus_map and frame.camera.width < _NARROWEST_WITH_TEXT * frame.pixel_ratio:
        return layout.hud
    layout.captions()
    if not frame.observer:
        layout.crosshair()
    if frame.prompt:
        layout.prompt(frame.prompt.text)
    if frame.focus_map:
        layout.legend(frame.focus_map)
    layout.labels(overlay)
    return layout.hud
