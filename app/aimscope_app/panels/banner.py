"""A message above the views that stays until it is closed, and blocks nothing."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton

from aimscope_app.panels.widgets import label, set_role

_MOST_LINES = 4
_LONGEST_LINE = 500


class Banner(QFrame):
    """The bar above the views for one error, warning or piece of news."""

    def __init__(self) -> None:
        super().__init__()
        self.full_text = ""
        self.message = label(wrap=True)
        copy, close = QPushButton("Copy"), QPushButton("Close")
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(self.full_text))
        close.clicked.connect(self.hide)
        row = QHBoxLayout(self)
        row.addWidget(self.message, 1)
        self.offer = QPushButton()
        self._accept: Callable[[], object] = self.hide
        self.offer.clicked.connect(self._take_the_offer)
        row.addWidget(self.offer)
        row.addWidget(copy)
        row.addWidget(close)
        self.hide()

    def _take_the_offer(self) -> None:
        self.hide()
        self._accept()

    def hide_news(self) -> None:
        if self.property("role") == "news":
            self.hide()

    def hide_error(self) -> None:
        if self.property("role") == "error":
            self.hide()

    def tell(
        self,
        kind: Literal["error", "warning", "news"],
        text: str,
        offer: tuple[str, Callable[[], object]] | None = None,
        details: str = "",
    ) -> None:
        """`details` are not shown, but copied with it."""
        caption, self._accept = offer or ("", self.hide)
        self.offer.setText(caption)
        self.offer.setVisible(offer is not None)
        self.full_text = f"{text}\n\n{details}" if details else text
        lines = [
            each[:_LONGEST_LINE] + "... Copy gives it all." * (len(each) > _LONGEST_LINE) for each in text.splitlines()
        ]
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES - 1 :] = [f"... and {len(lines) - _MOST_LINES + 1} more lines. Copy gives them all."]
        self.message.setText("\n".join(lines))
        set_role(self, kind)
        self.show()
