"""The open container and the conversation, as cards over a view."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QFrame, QPushButton, QVBoxLayout, QWidget

from aimscope.checks.steps import Command
from aimscope.game.gameplay.features.dialogue import conversation_of, unmet_condition
from aimscope.game.gameplay.features.inventory import contents_of, item_title, open_container
from aimscope.game.gameplay.game import Game
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import ScrollingPanel, caption, label, tooltip

_WIDTH = 360
_MARGIN = 10
_WIDEST_CAPTION = _WIDTH - 60


class Choice(NamedTuple):
    """A button of a card, and the command that it gives the game."""

    text: str
    command: Command
    is_possible: bool = True


class Card(NamedTuple):
    """The contents of one card: an open container, or a line of a conversation."""

    title: str
    text: str
    choices: list[Choice]


def _container_card(game: Game) -> Card | None:
    """Returns the card of the open container, with a choice for each kind of item in it, or None if none is open."""
    actor = open_container(game)
    if actor is None:
        return None
    choices = []
    for name, count in contents_of(game, actor).items():
        choices.append(Choice(f"Take {count} × {item_title(game, name)}", Command("take", name)))
    text = "" if choices else "It is empty."
    choices.append(Choice("Close (E)", Command("closeContainer")))
    return Card(actor, text, choices)


def _conversation_card(game: Game) -> Card | None:
    """Returns the card of the line being spoken, with a choice for each option, or None outside a conversation."""
    conversation = conversation_of(game)
    if conversation is None:
        return None
    line = conversation.line
    choices = []
    for index, option in enumerate(line.options):
        lacking = unmet_condition(game, option)
        text = f"{option.text} (needs {lacking})" if lacking else option.text
        choices.append(Choice(text, Command("choose", index + 1), is_possible=not lacking))
    if not choices:
        choices.append(Choice("Continue", Command("continue")))
    return Card(line.speaker or conversation.speaker, line.text, choices)


class GameCards(ScrollingPanel):
    """The cards of the conversation and of the open container, at the bottom of a view. It hides when there are none.

    The choices are numbered, so that they can be made by key while Play mode has the mouse.
    """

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
        """Moves the cards onto `view`, where they keep to the middle of the bottom edge."""
        self.setParent(view)
        view.installEventFilter(self)
        self._fit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Fits the cards to their view again when that is resized."""
        if watched is self.parent() and event.type() == QEvent.Type.Resize:
            self._fit()
        return super().eventFilter(watched, event)

    def choose(self, digit: int) -> bool:
        """Clicks the choice with that number, counted from 1, and returns whether any card is on show.

        A card on show takes the digit even if it has no such choice, or if that choice is disabled.
        """
        if 1 <= digit <= len(self.buttons):
            self.buttons[digit - 1].click()
        return bool(self._cards)

    def _show_cards(self) -> None:
        """Builds the cards anew if the game's conversation or open container has changed."""
        game = self._session.simulation
        cards = [card for card in (_conversation_card(game), _container_card(game)) if card]
        if cards == self._cards:
            return
        self._cards = cards
        self.buttons = []
        for old_frame in self.findChildren(QFrame, "card"):
            old_frame.hide()
            old_frame.deleteLater()
        for card in cards:
            frame = self._build_frame(card)
            self.column.addWidget(frame)
            frame.show()
        self._fit()

    def _build_frame(self, card: Card) -> QFrame:
        """Returns the widget of a card, and adds its buttons to `buttons`."""
        frame = QFrame()
        frame.setObjectName("card")
        column = QVBoxLayout(frame)
        column.setContentsMargins(0, 2, 0, 2)
        column.setSpacing(4)
        column.addWidget(label(card.title, "title", wrap=True))
        if card.text:
            column.addWidget(label(card.text, wrap=True))
        for choice in card.choices:
            button = self._build_button(choice, digit=len(self.buttons) + 1)
            column.addWidget(button)
            self.buttons.append(button)
        return frame

    def _build_button(self, choice: Choice, digit: int) -> QPushButton:
        text = self.fontMetrics().elidedText(f"{digit}   {choice.text}", Qt.TextElideMode.ElideRight, _WIDEST_CAPTION)
        button = QPushButton(caption(text))
        button.setToolTip(tooltip(choice.text))
        button.setEnabled(choice.is_possible)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.clicked.connect(partial(self._give, choice.command))
        return button

    def _give(self, command: Command) -> None:
        self._session.apply(command)

    def _fit(self) -> None:
        """Sizes the cards to their contents, within the view, and shows them only if there are any."""
        view = self.parentWidget()
        if not view:
            return
        width = min(_WIDTH, view.width() - 2 * _MARGIN)
        self.column.invalidate()
        needed_height = self.column.totalHeightForWidth(width - 2) + 4
        height = min(needed_height, view.height() - 2 * _MARGIN)
        self.setGeometry((view.width() - width) // 2, view.height() - height - _MARGIN, width, height)
        self.setVisible(bool(self._cards))
