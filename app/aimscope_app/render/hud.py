"""What lies flat on the picture: crosshair, prompt, captions, and labels placed so that none covers another."""

import math
from dataclasses import dataclass, field
from itertools import pairwise, product

import numpy as np

from aimscope.game.explain.overlay import marks
from aimscope.game.explain.overlay.focus_map import FocusMap, LegendEntry
from aimscope.game.explain.overlay.marks import Label, Line, Overlay, Stroke, faded
from aimscope.game.targeting.scores import Hit
from aimscope.geometry.transforms import Floats
from aimscope.scene.settings import describe_changes
from aimscope_app.render.frame_params import FrameParams
from aimscope_app.render.text import TextSprite, sprite_image

_MOST_LABELS = 200
_MOST_RAYS_KEPT_CLEAR = 40
_FEWEST_OPEN_LABELS, _MOST_OPEN_LABELS = 3, 6
_PIXELS_FOR_A_LABEL = 70_000
"""A view has room for one open label in each area of this size."""
_MOST_UNDER_THE_POINTER = 6
_POINTER_REACH_PIXELS = 14
_DOT_STROKES = (Stroke((0.05, 0.06, 0.08, 0.9), 13.0), Stroke(marks.WHITE, 10.0))
"""A dot is a disc of its label's colour on these, and so differs from the ball at the end of a ray."""
_DOT_PIXELS = 6.5
_MOST_IN_A_LEGEND = 10
_NARROWEST_WITH_TEXT = 100
_LABEL_DIRECTIONS = ((1, -1), (1, 1), (-1, -1), (-1, 1), (1, 0), (-1, 0), (0, -1), (0, 1))
# Where a label may stand, nearest first: its distance from the anchor, and the direction.
_LABEL_PLACES = np.array([(distance, *way) for distance, way in product((22, 46, 74, 106), _LABEL_DIRECTIONS)])
_PLACES_TRIED_FOR_A_CLEAR_RAY = 8
_POINTS_ON_A_RAY = 24
_CLEARANCE_PIXELS = 2
_FEWEST_TARGETS_BESIDE_PATTERNS = 3
_SMALL_FONT = 11
_FONT = 12
_BARE_FONT = 14
_PROMPT_FONT = 16
_HOLD_RING_PIXELS = 22


@dataclass
class Hud:
    """The texts and lines that lie flat on one picture, in device pixels from the top left."""

    tags: list[tuple[TextSprite, tuple[float, ...]]] = field(default_factory=list)
    """Each text, with its left, top, width and height."""
    lines: list[Line] = field(default_factory=list)
    dots: Floats = field(default_factory=lambda: np.empty((0, 2)))
    """Where labels have shrunk to dots."""

    def dots_under(self, pointer: tuple[float, float] | None, pixel_ratio: float) -> list[int]:
        """Returns the indices of the dots that open under the pointer, nearest first."""
        if pointer is None:
            return []
        distances = np.linalg.norm(self.dots - pointer, axis=1)
        nearest = distances.argsort(kind="stable")[:_MOST_UNDER_THE_POINTER]
        return [index for index in nearest.tolist() if distances[index] <= _POINTER_REACH_PIXELS * pixel_ratio]


def _size(tag: TextSprite) -> Floats:
    image = sprite_image(tag)
    return np.array((image.width(), image.height()), dtype=float)


def _overlap(corners: Floats, size: Floats, boxes: Floats) -> np.ndarray:
    """Returns, for each top left corner, whether a box of `size` there meets any of `boxes`.

    Each of `boxes` is its left, top, right and bottom.
    """
    left, top = corners[:, :1], corners[:, 1:]
    meets = (left < boxes[:, 2]) & (left + size[0] > boxes[:, 0]) & (top < boxes[:, 3]) & (top + size[1] > boxes[:, 1])
    return np.asarray(meets.any(axis=1))


class _HudBuilder:
    """One picture's HUD while it is put together, and the rectangles that it has taken so far."""

    def __init__(self, frame: FrameParams) -> None:
        self.hud = Hud()
        self._frame = frame
        self._ratio = frame.pixel_ratio
        self._screen = np.array((frame.camera.width, frame.camera.height), dtype=float)
        self._margin = round(8 * self._ratio)
        self._taken: Floats = np.empty((0, 4))
        """Left, top, right and bottom."""

    def _tag(self, text: str, font_size: float) -> TextSprite:
        return TextSprite(text, font_size * self._ratio, self._frame.camera.width - 2 * self._margin)

    def _put(self, tag: TextSprite, corner: Floats) -> None:
        """Adds a text by its top left corner, and marks its rectangle as taken."""
        corner = np.round(corner)
        size = _size(tag)
        self.hud.tags.append((tag, (*corner.tolist(), *size.tolist())))
        self._taken = np.vstack([self._taken, (*(corner - _CLEARANCE_PIXELS), *(corner + size + _CLEARANCE_PIXELS))])

    def _corner_at_the_right(self, tag: TextSprite, top: float) -> Floats:
        return np.array((self._screen[0] - self._margin - _size(tag)[0], top))

    def _keep_clear(self, points: Floats, radius: float) -> None:
        squares = np.hstack([points - radius * self._ratio, points + radius * self._ratio])
        self._taken = np.vstack([self._taken, squares])

    def _add_polyline(self, offsets_from_center: list[tuple[float, float]], stroke: Stroke) -> None:
        x, y = (self._screen / 2).tolist()
        points = [(x + dx * self._ratio, y + dy * self._ratio, 0.0) for dx, dy in offsets_from_center]
        self.hud.lines += [Line(start, end, stroke) for start, end in pairwise(points)]

    def add_captions(self) -> None:
        """Adds the texts in the corners: the caption, the note on the draw distance, and the badge."""
        frame = self._frame
        if frame.caption:
            self._put(self._tag(frame.caption, _FONT), np.full(2, self._margin))
        if frame.leaves_something_out:
            tag = self._tag(f"Drawn to {frame.draw_distance_cm / 100:g} m · View > Draw distance", _SMALL_FONT)
            corner = self._corner_at_the_right(tag, self._margin)
            if _overlap(corner[np.newaxis], _size(tag), self._taken).any():
                corner[1] = self._taken[:, 3].max() + _CLEARANCE_PIXELS
            self._put(tag, corner)
        differences = frame.state.settings.differences()
        if frame.shows_badge and differences:
            tag = self._tag(f"Not today's game: {describe_changes(differences)}", _FONT)
            corner = np.array((self._margin, self._screen[1] - self._margin - _size(tag)[1]))
            self._put(tag._replace(color=marks.NOT_TODAY, border=marks.NOT_TODAY), corner)

    def add_legend(self, focus_map: FocusMap) -> None:
        """Adds a map's legend down the right side: as many targets as fit, and the patterns at the bottom."""
        row_height = _size(self._tag("", _SMALL_FONT))[1] + round(2 * self._ratio)
        top, bottom = self._free_span_at_the_right()
        rows = max(int((bottom - top) // row_height), 1)
        targets = focus_map.target_entries(self._frame.render_scene.world)
        patterns = focus_map.pattern_entries
        pattern_rows = len(patterns) + 1  # With an empty one above them.
        if patterns and rows >= pattern_rows + min(len(targets), _FEWEST_TARGETS_BESIDE_PATTERNS):
            rows -= pattern_rows
        else:
            patterns = []
        for row, tag in enumerate(self._target_tags(targets, min(rows, _MOST_IN_A_LEGEND))):
            self._put(tag, self._corner_at_the_right(tag, top + row * row_height))
        for row, entry in enumerate(reversed(patterns), 1):
            tag = self._legend_tag(entry)
            self._put(tag, self._corner_at_the_right(tag, bottom - row * row_height))

    def add_overlay_legend(self, lines: list[marks.LegendLine]) -> None:
        """Adds the lines of an overlay's legend at the bottom right, as many of the first as fit in half the height."""
        row_height = _size(self._tag("", _SMALL_FONT))[1] + round(2 * self._ratio)
        top, bottom = self._free_span_at_the_right()
        shown = lines[: int((bottom - top) / 2 // row_height)]
        for row, line in enumerate(reversed(shown), 1):
            tag = self._tag(line.text, _SMALL_FONT)._replace(swatch=(line.color, Hit.COLLISION))
            self._put(tag, self._corner_at_the_right(tag, bottom - row * row_height))

    def _free_span_at_the_right(self) -> tuple[float, float]:
        """Returns the top and the bottom of the room that the captions leave at the right edge."""
        width, height = self._screen
        captions = self._taken[self._taken[:, 2] > max(width - 135 * self._ratio, 0.6 * width)]
        is_high = captions[:, 1] < height / 2
        top = captions[is_high, 3].max(initial=self._margin)
        bottom = captions[~is_high, 1].min(initial=height - self._margin)
        return top, bottom

    def _target_tags(self, largest_first: list[LegendEntry], rows: int) -> list[TextSprite]:
        """Returns at most `rows` lines: the largest targets by name, and a count of any that do not fit."""
        if len(largest_first) <= rows:
            return [self._legend_tag(entry) for entry in sorted(largest_first)]
        tags = [self._legend_tag(entry) for entry in sorted(largest_first[: rows - 1])]
        return [*tags, self._tag(f"and {len(largest_first) - len(tags)} more", _SMALL_FONT)]

    def _legend_tag(self, entry: LegendEntry) -> TextSprite:
        widest = round(self._screen[0] * 0.45)
        return TextSprite(entry.text, _SMALL_FONT * self._ratio, widest, swatch=(entry.color, entry.pattern))

    def add_crosshair(self) -> None:
        """Adds the crosshair, and the ring around it that shows the progress of a hold."""
        for stroke in (Stroke((0.0, 0.0, 0.0, 0.6), 3.5), Stroke(marks.WHITE, 1.5)):
            for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
                self._add_polyline([(7 * dx, 7 * dy), (12 * dx, 12 * dy)], stroke)
        self._keep_clear(self._screen[np.newaxis] / 2, 18)
        prompt = self._frame.prompt
        if prompt and prompt.progress is not None:
            self._add_arc(1.0, Stroke((0.1, 0.1, 0.12, 1.0), 6.0))
            self._add_arc(prompt.progress, Stroke(marks.WHITE, 4.0))

    def _add_arc(self, share: float, stroke: Stroke) -> None:
        """Adds a share of a circle around the crosshair, clockwise from its top."""
        angles = np.linspace(0, 2 * math.pi * share, 33)
        offsets = [(_HOLD_RING_PIXELS * math.sin(angle), -_HOLD_RING_PIXELS * math.cos(angle)) for angle in angles]
        self._add_polyline(offsets, stroke)

    def add_prompt(self, text: str) -> None:
        """Adds the prompt, low in the middle. In the window it moves up to clear what is there already."""
        tag = self._tag(text, _PROMPT_FONT)
        corner = self._screen * (0.5, 0.8) - _size(tag) / 2
        below = self._taken[self._taken[:, 1] > 0.6 * self._screen[1]]
        if self._frame.in_the_window and _overlap(corner[np.newaxis], _size(tag), below).any():
            corner[1] = below[:, 1].min() - _size(tag)[1]
        self._put(tag, corner)

    def add_labels(self, overlay: Overlay) -> None:
        """Adds the overlay's labels whose anchors are in view, in their order.

        The first few that find room are open. The others shrink to dots, which open only under the pointer.
        """
        camera = self._frame.camera
        # Rounded, so that the last digit of a sum, which differs between machines, cannot move a label.
        anchors = camera.project(np.reshape([label.anchor for label in overlay.labels], (-1, 3))).round(2)
        shown = np.flatnonzero(((anchors >= 0) & (anchors < self._screen)).all(axis=1))[:_MOST_LABELS]
        self._keep_clear(anchors[shown], 9)
        ends = np.reshape([(line.start, line.end) for line in overlay.lines[:_MOST_RAYS_KEPT_CLEAR]], (-1, 2, 3))
        on_rays = camera.project(np.linspace(ends[:, 0], ends[:, 1], _POINTS_ON_A_RAY).reshape(-1, 3)).round(2)
        ray_boxes = np.hstack([on_rays, on_rays])
        room = self._screen.prod() / self._ratio**2 // _PIXELS_FOR_A_LABEL
        left_to_open = min(max(room, _FEWEST_OPEN_LABELS), _MOST_OPEN_LABELS)
        shrunk = []
        for index in shown.tolist():
            label = overlay.labels[index]
            if label.bare:
                letters = self._tag(label.text, _BARE_FONT)._replace(color=label.color, has_plate=False)
                self._put(letters, anchors[index] - _size(letters) / 2)
            elif left_to_open and self._open_label(label, anchors[index], ray_boxes):
                left_to_open -= 1
            else:
                shrunk.append(index)
        self._add_dots([overlay.labels[index] for index in shrunk], anchors[shrunk], ray_boxes)

    def _add_dots(self, labels: list[Label], anchors: Floats, ray_boxes: Floats) -> None:
        """Adds a dot for each label, and opens those under the pointer. That moves no other label."""
        self.hud.dots = anchors
        for label, (x, y) in zip(labels, anchors.tolist(), strict=True):
            strokes = (*_DOT_STROKES, Stroke(label.color, _DOT_PIXELS))
            self.hud.lines += [Line((x, y, 0.0), (x, y, 0.0), stroke) for stroke in strokes]
        for index in self.hud.dots_under(self._frame.pointer, self._ratio):
            if not self._open_label(labels[index], anchors[index], ray_boxes):
                self._taken = self._taken[:0]  # It was asked for, so it may cover the others.
                self._open_label(labels[index], anchors[index], ray_boxes)

    def _open_label(self, label: Label, anchor: Floats, ray_boxes: Floats) -> bool:
        """Adds a label at the nearest free place, clear of the rays if it can be, with a line to its anchor.

        Returns whether there was such a place.
        """
        tag = self._tag(label.text, _FONT)._replace(border=label.color)
        size = _size(tag)
        distances, directions = _LABEL_PLACES[:, :1], _LABEL_PLACES[:, 1:]
        corners = np.round(anchor + directions * distances * self._ratio + (directions - 1) * size / 2)
        corners[:, 0] = corners[:, 0].clip(_CLEARANCE_PIXELS, self._screen[0] - size[0] - _CLEARANCE_PIXELS)
        fits = (corners[:, 1] >= 0) & (corners[:, 1] + size[1] <= self._screen[1])
        free = corners[fits & ~_overlap(corners, size, self._taken)][:_PLACES_TRIED_FOR_A_CLEAR_RAY]
        if not len(free):
            return False
        corner = free[_overlap(free, size, ray_boxes).argmin()]
        self._put(tag, corner)
        on_the_plate = anchor.clip(corner + 1, corner + size - 1)
        start = (anchor[0], anchor[1], 0.0)
        end = (on_the_plate[0], on_the_plate[1], 0.0)
        self.hud.lines[:0] = [
            Line(start, end, Stroke(faded(label.color, 0.8), 1.0)),
            Line(start, start, Stroke(label.color, 4.0)),
        ]
        return True


def lay_out_hud(frame: FrameParams, overlay: Overlay) -> Hud:
    """Returns a frame's captions, crosshair, prompt and legend, and the overlay's labels, each at its place.

    A focus map that is too narrow for text gets none of them.
    """
    builder = _HudBuilder(frame)
    if frame.focus_map and frame.camera.width < _NARROWEST_WITH_TEXT * frame.pixel_ratio:
        return builder.hud
    builder.add_captions()
    if not (frame.observer or frame.is_bare):
        builder.add_crosshair()
    if frame.prompt:
        builder.add_prompt(frame.prompt.text)
    if frame.focus_map:
        builder.add_legend(frame.focus_map)
    elif frame.observer or not frame.caption:  # Of two views side by side, one legend is enough.
        builder.add_overlay_legend(overlay.legend)
    builder.add_labels(overlay)
    return builder.hud
