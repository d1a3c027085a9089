"""A message above the views that stays until it is closed, and blocks nothing."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton

from aimscope_app.panels.widgets import ScrollingPanel, label, set_role

_MOST_LINES = 4
_LONGEST_LINE = 500
_TALLEST = 74
"""In pixels. A message that needs more scrolls."""
_MARGIN = 3
_SIDE_MARGIN = 10


def _shortened(text: str) -> str:
    """Returns a message cut to the lines that fit the banner, with a note wherever something is left out."""
    lines = []
    for line in text.splitlines():
        if len(line) > _LONGEST_LINE:
            lines.append(f"{line[:_LONGEST_LINE]}... Copy gives it all.")
        else:
            lines.append(line)
    if len(lines) > _MOST_LINES:
        kept = lines[: _MOST_LINES - 1]
        lines = [*kept, f"... and {len(lines) - len(kept)} more lines. Copy gives them all."]
    return "\n".join(lines)


class Banner(QFrame):
    """The bar above the views for one error, warning or piece of news."""

    changed = Signal()
    """It has been shown or hidden, or has another message."""

    def __init__(self) -> None:
        super().__init__()
        self.full_text = ""
        """What the Copy button copies: the message uncut, and its details."""
        self._accept: Callable[[], object] = self.hide
        self.message = label(wrap=True)
        self.offer = QPushButton()
        copy = QPushButton("Copy this text")
        close = QPushButton("Close")

        self._buttons = (self.offer, copy, close)
        text = ScrollingPanel()
        text.setObjectName("banner")
        text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        text.column.setContentsMargins(0, 0, 0, 0)
        text.column.addWidget(self.message)

        row = QHBoxLayout(self)
        row.setContentsMargins(_SIDE_MARGIN, _MARGIN, _SIDE_MARGIN, _MARGIN)
        row.setSpacing(_SIDE_MARGIN)
        row.addWidget(text, 1)
        for button in self._buttons:
            row.addWidget(button)
        self.hide()

        self.offer.clicked.connect(self._take_the_offer)
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(self.full_text))
        close.clicked.connect(self.hide)

    def setVisible(self, visible: bool) -> None:
        """Shows or hides the banner, and emits `changed`."""
        super().setVisible(visible)
        self.changed.emit()

    def height_for(self, width: int) -> int:
        """Returns the height that the banner needs at a width."""
        buttons = [button.sizeHint() for button in self._buttons if not button.isHidden()]
        room = width - 2 * _SIDE_MARGIN - sum(button.width() + _SIDE_MARGIN for button in buttons)
        return min(max(self.message.heightForWidth(room), buttons[0].height()) + 2 * _MARGIN, _TALLEST)

    def tell(
        self,
        kind: Literal["error", "warning", "news"],
        text: str,
        offer: tuple[str, Callable[[], object]] | None = None,
        details: str = "",
    ) -> None:
        """Shows a message in place of the last one, cut short if it is long.

        `offer` is the caption of one more button, and what that calls after it has hidden the banner.
        `details` are not shown, but the Copy button copies them after the whole message.
        """
        caption, self._accept = offer or ("", self.hide)
        self.offer.setText(caption)
        self.offer.setVisible(offer is not None)
        self.full_text = f"{text}\n\n{details}" if details else text
        self.message.setText(_shortened(text))
        set_role(self, kind)
        self.setVisible(True)

    def hide_news(self) -> None:
        """Hides the banner if it shows news. An error or a warning stays."""
        if self.property("role") == "news":
            self.hide()

    def hide_error(self) -> None:
        """Hides the banner if it shows an error. A warning or news stays."""
        if self.property("role") == "error":
            self.hide()

    def _take_the_offer(self) -> None:
        self.hide()
        self._accept()
