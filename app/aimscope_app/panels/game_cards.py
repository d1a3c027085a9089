"""The open container and the conversation, as cards over a view."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QFrame, QPushButton, QVBoxLayout, QWidget

from aimscope.checks.steps import Command
from aimscope.features.dialogue import conversation_of, unmet_condition
from aimscope.features.inventory import contents_of, item_title, open_container
from aimscope.gameplay.game import Game
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import ScrollingPanel, caption, label, tooltip

_WIDTH, _MARGIN = 360, 10


class Choice(NamedTuple):
    """A button of a card, and the command that it gives the game."""

    text: str
    command: Command
    possible: bool = True


class Card(NamedTuple):
    """The contents of one card: an open container, or a line of a conversation."""

    title: str
    text: str
    choices: list[Choice]


def _container(game: Game) -> Card | None:
    if (actor := open_container(game)) is None:
        return None
    contents = contents_of(game, actor).items()
    choices = [Choice(f"Take {count} × {item_title(game, name)}", Command("take", name)) for name, count in contents]
    return Card(actor, "" if choices else "It is empty.", [*choices, Choice("Close (E)", Command("closeContainer"))])


def _conversation(game: Game) -> Card | None:
    if (conversation := conversation_of(game)) is None:
        return None
    line, choices = conversation.line, []
    for number, option in enumerate(line.options, 1):
        lacking = unmet_condition(game, option)
        choices.append(
            Choice(option.text + (f" (needs {lacking})" if lacking else ""), Command("choose", number), not lacking)
        )
    return Card(line.speaker or conversation.speaker, line.text, choices or [Choice("Continue", Command("continue"))])


class GameCards(ScrollingPanel):
    """Its choices are numbered, so that they can be made by key while Play mode has the mouse."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._cards: list[Card] = []
        self.buttons: list[QPushButton] = []
        self.setProperty("role", "card")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        session.state_changed.connect(self._show_cards)

    def lie_over(self, view: QWidget) -> None:
        self.setParent(view)
        view.installEventFilter(self)
        self._fit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self.parent() and event.type() == QEvent.Type.Resize:
            self._fit()
        return super().eventFilter(watched, event)

    def choose(self, number: int) -> bool:
        """Whether a card is up to take the number."""
        if 1 <= number <= len(self.buttons):
            self.buttons[number - 1].click()
        return bool(self._cards)

    def _show_cards(self) -> None:
        game = self._session.simulation
        cards = [card for card in (_conversation(game), _container(game)) if card]
        if cards == self._cards:
            return
        self._cards, self.buttons = cards, []
        for old in self.findChildren(QFrame, "card"):
            old.hide()
            old.deleteLater()
        for card in cards:
            frame = self._build(card)
            self.column.addWidget(frame)
            frame.show()
        self._fit()

    def _build(self, card: Card) -> QFrame:
        frame = QFrame()
        frame.setObjectName("card")
        column = QVBoxLayout(frame)
        column.setContentsMargins(0, 2, 0, 2)
        column.setSpacing(4)
        column.addWidget(label(card.title, "title", wrap=True))
        if card.text:
            column.addWidget(label(card.text, wrap=True))
        for choice in card.choices:
            text = f"{len(self.buttons) + 1}   {choice.text}"
            button = QPushButton(caption(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, _WIDTH - 60)))
            button.setToolTip(tooltip(choice.text))
            button.setEnabled(choice.possible)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.clicked.connect(partial(self._choose, choice.command))
            column.addWidget(button)
            self.buttons.append(button)
        return frame

    def _choose(self, command: Command) -> None:
        self._session.apply(command)

    def _fit(self) -> None:
        if view := self.parentWidget():
            width = min(_WIDTH, view.width() - 2 * _MARGIN)
            self.column.invalidate()
            height = min(self.column.totalHeightForWidth(width - 2) + 4, view.height() - 2 * _MARGIN)
            self.setGeometry((view.width() - width) // 2, view.height() - height - _MARGIN, width, height)
            self.setVisible(bool(self._cards))
