"""The sentence under the views: who has the focus, and why."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from aimscope.game.explain.phrases import brief_caveats, caveat_lines
from aimscope.game.explain.sentence import focus_sentence, hysteresis_sentence
from aimscope.game.explain.set_up import set_up_line
from aimscope.game.targeting.trace import Caveat
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import label, tooltip

_SENTENCE_HEIGHT = 40
_CERTAIN_CAVEATS = (Caveat.IMPOSSIBLE_POSE, Caveat.STREAMED)
"""These are known to hold. Any other caveat is shown as unverified."""


class AnswerStrip(QWidget):
    """The strip under the views that holds the decision's sentence and its caveats."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._caveats: list[tuple[Caveat, str]] = []
        self.sentence = label(role="sentence", wrap=True)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.hysteresis = label(role="quiet", wrap=True)
        self.caveats = label(role="caveat", wrap=True)
        self.caveats.hide()
        column = QVBoxLayout(self)
        column.setContentsMargins(12, 6, 12, 4)
        column.setSpacing(3)
        for widget in (self.sentence, self.hysteresis, self.caveats):
            column.addWidget(widget)
        session.display.selection_changed.connect(self._make_room)
        session.decision_changed.connect(self._show_decision)

    def reserve_two_lines(self, is_reserved: bool) -> None:
        """Keeps room for a sentence of two lines, so that the buttons below do not jump as it changes in flight."""
        self.sentence.setMinimumHeight(_SENTENCE_HEIGHT if is_reserved else 0)

    def _make_room(self) -> None:
        """Says less while something is selected, since the room is better used for its reason and its remedies."""
        self.hysteresis.setHidden(bool(self._session.display.selection))
        self._show_caveats()

    def _show_caveats(self) -> None:
        """Shows the last decision's caveats: in full, or in a few words each while something is selected."""
        text = "\n".join(text if kind in _CERTAIN_CAVEATS else f"Unverified: {text}" for kind, text in self._caveats)
        self.caveats.setToolTip(tooltip(text))
        if self._caveats and self._session.display.selection:
            text = f"Caveats: {brief_caveats(self._caveats)}."
        self.caveats.setText(text)
        self.caveats.setVisible(bool(self._caveats))

    def _show_decision(self) -> None:
        """Writes the sentence, the line on hysteresis and the caveats of the last decision."""
        decision = self._session.state.decision
        if decision is None:
            self.sentence.setText("Nothing has been resolved yet.")
            self.hysteresis.clear()
            self._caveats = []
            self._show_caveats()
            return
        trace = decision.trace
        self.sentence.setText(focus_sentence(decision, self._session.world))
        if trace.settings.is_trace:  # It has no hysteresis, and its user needs to know where it came from.
            self.hysteresis.setText(set_up_line(self._session.world.scene, trace.settings))
        else:
            self.hysteresis.setText(hysteresis_sentence(trace, self._session.world))
        self._caveats = caveat_lines(trace)
        self._show_caveats()
