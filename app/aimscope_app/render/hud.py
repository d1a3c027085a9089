"""What lies flat on the picture: crosshair, prompt, captions, and labels placed so that none covers another."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import filterfalse, islice, pairwise, product

import numpy as np
from PySide6.QtCore import QPoint, QRect, QSize

from aimscope.geometry.space import Floats
from aimscope.overlay import marks
from aimscope.overlay.marks import Label, Line, Overlay, Stroke, faded
from aimscope.scene.settings import describe_changes
from aimscope_app.render.shot import Shot
from aimscope_app.render.text import Tag, tag_image

_NOT_TODAY = (1.0, 0.75, 0.3, 1.0)
_MOST_LABELS = 40
_LABEL_DISTANCES = (22, 46, 74, 106)
_LABEL_DIRECTIONS = ((1, -1), (1, 1), (-1, -1), (-1, 1), (1, 0), (-1, 0), (0, -1), (0, 1))


@dataclass
class Hud:
    """In device pixels from the top left."""

    tags: list[tuple[Tag, QRect]] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)


class _Layout:
    def __init__(self, shot: Shot) -> None:
        self.hud = Hud()
        self._shot = shot
        self._ratio = shot.pixel_ratio
        self._frame = QRect(0, 0, shot.camera.width, shot.camera.height)
        self._margin = round(8 * self._ratio)
        self._taken: list[QRect] = []

    def _tag(self, text: str, size: float) -> Tag:
        return Tag(text, size * self._ratio, self._frame.width() - 2 * self._margin)

    def _put(self, tag: Tag, place: QRect) -> None:
        self.hud.tags.append((tag, place))
        self._taken.append(place.adjusted(-2, -2, 2, 2))

    def _keep_clear(self, x: float, y: float, radius: float) -> None:
        reach = round(radius * self._ratio)
        self._taken.append(QRect(round(x) - reach, round(y) - reach, 2 * reach, 2 * reach))

    def _around_center(self, points: list[tuple[float, float]], stroke: Stroke) -> None:
        x, y = self._frame.width() / 2, self._frame.height() / 2
        placed = [(x + dx * self._ratio, y + dy * self._ratio, 0.0) for dx, dy in points]
        self.hud.lines += [Line(start, end, stroke) for start, end in pairwise(placed)]

    def captions(self) -> None:
        if self._shot.caption:
            tag = self._tag(self._shot.caption, 12)
            self._put(tag, tag_image(tag).rect().translated(self._margin, self._margin))
        if differences := self._shot.state.settings.differences():
            tag = self._tag(f"Not today's game: {describe_changes(differences)}", 12)
            place = tag_image(tag).rect()
            place.moveBottomLeft(self._frame.bottomLeft() + QPoint(self._margin, -self._margin))
            self._put(tag._replace(color=_NOT_TODAY, border=_NOT_TODAY), place)

    def crosshair(self) -> None:
        for stroke in (Stroke((0.0, 0.0, 0.0, 0.6), 3.5), Stroke(marks.WHITE, 1.5)):
            for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
                self._around_center([(7 * dx, 7 * dy), (12 * dx, 12 * dy)], stroke)
        self._keep_clear(self._frame.width() / 2, self._frame.height() / 2, 18)
        if (prompt := self._shot.prompt) and prompt.progress is not None:
            for share, stroke in (
                (1.0, Stroke((0.1, 0.1, 0.12, 1.0), 6.0)),
                (prompt.progress, Stroke(marks.WHITE, 4.0)),
            ):
                angles = np.linspace(0, 2 * math.pi * share, 33)
                self._around_center([(22 * math.sin(angle), -22 * math.cos(angle)) for angle in angles], stroke)

    def prompt(self, text: str) -> None:
        tag = self._tag(text, 16)
        place = tag_image(tag).rect()
        place.moveCenter(QPoint(self._frame.width() // 2, round(self._frame.height() * 0.8)))
        self._put(tag, place)

    def labels(self, overlay: Overlay) -> None:
        camera = self._shot.camera
        pixels = camera.project(np.reshape([label.anchor for label in overlay.labels], (-1, 3)))
        in_view = (pixels >= 0).all(axis=1) & (pixels < (camera.width, camera.height)).all(axis=1)
        shown = np.flatnonzero(in_view)[:_MOST_LABELS]
        for x, y in pixels[shown]:
            self._keep_clear(x, y, 9)
        rays = [np.linspace(line.start, line.end, 24) for line in overlay.lines[:_MOST_LABELS]]
        on_rays = camera.project(np.reshape(rays, (-1, 3)))
        for i in shown:
            self._label(overlay.labels[i], pixels[i], on_rays)

    def _free_places(self, size: QSize, anchor: Floats) -> Iterator[QRect]:
        """Nearest first."""
        for distance, (dx, dy) in product(_LABEL_DISTANCES, _LABEL_DIRECTIONS):
            left = anchor[0] + dx * distance * self._ratio + (dx - 1) * size.width() / 2
            top = anchor[1] + dy * distance * self._ratio + (dy - 1) * size.height() / 2
            place = QRect(QPoint(round(min(max(left, 2), self._frame.width() - size.width() - 2)), round(top)), size)
            if self._frame.contains(place) and not any(place.intersects(other) for other in self._taken):
                yield place

    def _label(self, label: Label, anchor: Floats, on_rays: Floats) -> None:
        def covers_a_ray(place: QRect) -> bool:
            corners = np.array(((place.left(), place.top()), (place.right(), place.bottom())))
            return bool(((on_rays >= corners[0]) & (on_rays <= corners[1])).all(axis=1).any())

        tag = self._tag(label.text, 12)._replace(border=label.color)
        if places := list(islice(self._free_places(tag_image(tag).size(), anchor), 8)):
            place = next(filterfalse(covers_a_ray, places), places[0])
            self._put(tag, place)
            x, y = anchor
            end = (min(max(x, place.left() + 2), place.right() - 2), min(max(y, place.top()), place.bottom()), 0.0)
            self.hud.lines[:0] = [
                Line((x, y, 0.0), end, Stroke(faded(label.color, 0.8), 1.0)),
                Line((x, y, 0.0), (x, y, 0.0), Stroke(label.color, 4.0)),
            ]


def lay_out_hud(shot: Shot, overlay: Overlay) -> Hud:
    layout = _Layout(shot)
    layout.captions()
    if not shot.observer:
        layout.crosshair()
    if shot.prompt:
        layout.prompt(shot.prompt.text)
    layout.labels(overlay)
    return layout.hud
