"""How the window's room is shared out. The views take theirs first, and the panels get what is left."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QRect, QSize

DIVIDER = 4
"""The thickness in pixels of a line that can be dragged."""
_ROOMY = QSize(1500, 800)
"""From this size of window on, the views have half of it, and the answer stands beside an open drawer."""
_LEAST_VIEWS_HEIGHT = 300
_LEAST_VIEWS_SHARE = 0.5
"""In a window too low for that height, the views have this share of what its bars leave."""
_NARROWEST_SIDE = 290
_WIDEST_SIDE_SHARE = 0.27
_USUAL_SIDE_WIDTH = 336
_USUAL_DRAWER_SHARE = 0.27
_LOWEST_DRAWER = 90
_TALL_ANSWER = 168
_SHORT_ANSWER = 112
_LOWEST_WINDOW_FOR_A_TALL_ANSWER = 680
_ANSWER_SHARE_OVER_THE_DRAWER = 0.36
_ANSWER_SHARE_BESIDE_THE_DRAWER = 0.31
_MOST_NOTES_SHARE = 0.36
_EDIT_PERCENTS = (30, 80)
_LOWEST_SHARED_COLUMN = 520
"""In a lower side column, the Edit panels take the place of the side tabs."""


@dataclass
class Layout:
    """What the user has chosen to show, and at what sizes. The sizes are wishes, which `share_out` may cut."""

    shows_notes: bool = True
    shows_side_tabs: bool = True
    is_editing: bool = False
    side_width: int = _USUAL_SIDE_WIDTH
    drawer_height: int = 0
    """0 until the user has dragged it."""
    edit_percent: int = 60
    """How much of the side column the Edit panels take."""


class Needs(NamedTuple):
    """What the contents ask for at the moment. Heights are in pixels, and 0 for what is not shown."""

    banner: int
    bar: int
    notes: int
    is_drawer_open: bool


class Places(NamedTuple):
    """Where each part of the window stands. One that is not shown has an empty rectangle."""

    banner: QRect
    views: QRect
    answer: QRect
    drawer: QRect
    bar: QRect
    drawer_divider: QRect
    side_divider: QRect
    notes: QRect
    side_tabs: QRect
    edit_divider: QRect
    edit: QRect


def _is_roomy(window: QSize) -> bool:
    return window.width() >= _ROOMY.width() and window.height() >= _ROOMY.height()


def side_width(window: QSize, layout: Layout) -> int:
    """Returns the width of the side column, which is 0 if it holds nothing."""
    if not (layout.shows_notes or layout.shows_side_tabs or layout.is_editing):
        return 0
    widest = max(int(window.width() * _WIDEST_SIDE_SHARE), _USUAL_SIDE_WIDTH)
    return min(max(layout.side_width, _NARROWEST_SIDE), widest)


def _least_views_height(window: QSize, main: QSize) -> int:
    if _is_roomy(window):
        # The line between the two views counts as no part of them.
        return math.ceil(window.width() * window.height() / 2 / (main.width() - DIVIDER))
    return min(_LEAST_VIEWS_HEIGHT, int(main.height() * _LEAST_VIEWS_SHARE))


def _under_the_views(window: QSize, room: QRect, layout: Layout, needs: Needs) -> tuple[QRect, QRect, QRect]:
    """Returns the places of the answer, the drawer and its divider. They rest on the bottom of `room`, and fit it."""

    def strip(height: int, raised_by: int = 0) -> QRect:
        return QRect(0, room.top() + room.height() - raised_by - height, room.width(), height)

    usual_answer = _TALL_ANSWER if window.height() >= _LOWEST_WINDOW_FOR_A_TALL_ANSWER else _SHORT_ANSWER
    if not needs.is_drawer_open:
        return strip(min(usual_answer, room.height())), QRect(), QRect()

    wanted = max(layout.drawer_height or int(window.height() * _USUAL_DRAWER_SHARE), _LOWEST_DRAWER)
    free = room.height() - DIVIDER
    if _is_roomy(window):
        both = strip(min(wanted, free))
        drawer_width = int(room.width() * (1 - _ANSWER_SHARE_BESIDE_THE_DRAWER))
        drawer = QRect(0, both.top(), drawer_width, both.height())
        return both.adjusted(drawer_width, 0, 0, 0), drawer, strip(DIVIDER, both.height())
    answer_height = min(usual_answer, _SHORT_ANSWER, int(free * _ANSWER_SHARE_OVER_THE_DRAWER))
    drawer = strip(min(wanted, free - answer_height))
    return strip(answer_height, drawer.height() + DIVIDER), drawer, strip(DIVIDER, drawer.height())


def _side_column(column: QRect, layout: Layout, needs: Needs) -> tuple[QRect, QRect, QRect, QRect]:
    """Returns the places of the notes, the side tabs, the divider and the Edit panels. These replace the notes."""

    def part(top: int, bottom: int) -> QRect:
        return QRect(column.left(), top, column.width(), bottom - top)

    height = column.height()
    if layout.is_editing:
        if not layout.shows_side_tabs or height < _LOWEST_SHARED_COLUMN:
            return QRect(), QRect(), QRect(), column
        least, most = _EDIT_PERCENTS
        edit_top = height - height * min(max(layout.edit_percent, least), most) // 100
        return QRect(), part(0, edit_top - DIVIDER), part(edit_top - DIVIDER, edit_top), part(edit_top, height)
    if not layout.shows_side_tabs:
        return column, QRect(), QRect(), QRect()
    notes_height = min(needs.notes, int(height * _MOST_NOTES_SHARE)) if layout.shows_notes else 0
    return part(0, notes_height), part(notes_height, height), QRect(), QRect()


def share_out(window: QSize, area: QSize, layout: Layout, needs: Needs) -> Places:
    """Returns the place of each part in `area`, which is what a window's menus and bars leave of it."""
    side = side_width(window, layout)
    main = QSize(area.width() - side - DIVIDER if side else area.width(), area.height())
    bar = QRect(0, main.height() - needs.bar, main.width(), needs.bar)
    room_top = min(needs.banner + _least_views_height(window, main), bar.top())
    room = QRect(0, room_top, main.width(), bar.top() - room_top)
    answer, drawer, drawer_divider = _under_the_views(window, room, layout, needs)
    views_bottom = min(place.top() for place in (answer, drawer_divider, bar) if not place.isEmpty())
    column = QRect(area.width() - side, 0, side, area.height())
    return Places(
        QRect(0, 0, main.width(), needs.banner),
        QRect(0, needs.banner, main.width(), views_bottom - needs.banner),
        answer,
        drawer,
        bar,
        drawer_divider,
        QRect(main.width(), 0, DIVIDER if side else 0, area.height()),
        *_side_column(column, layout, needs),
    )
