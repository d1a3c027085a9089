"""The scene's name and notes, and the switch that puts its old bug back."""

import html

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLabel

from aimscope.bundled import SCENE_SUFFIX
from aimscope.scene.settings import describe_changes
from aimscope_app.model.old_bugs import OldBugSwitch
from aimscope_app.model.saved_scenes import SavedScenes
from aimscope_app.model.session import Session
from aimscope_app.panels.text_colors import TextColor
from aimscope_app.panels.widgets import ScrollingPanel, label, tooltip


def _link_label() -> QLabel:
    widget = label(wrap=True)
    widget.setTextFormat(Qt.TextFormat.RichText)
    widget.setTextInteractionFlags(
        Qt.TextInteractionFlag.LinksAccessibleByMouse | Qt.TextInteractionFlag.LinksAccessibleByKeyboard
    )
    widget.hide()
    return widget


def _link(address: object, text: str) -> str:
    return f'<a href="{address}" style="color: {TextColor.LINK.color.name()}">{html.escape(text)}</a>'


class ScenePanel(ScrollingPanel):
    """The top of the side column: the scene's name, notes and old bugs, and for a level its count of actors."""

    changed = Signal()
    """It may need another height."""
    classes_wanted = Signal()
    scene_wanted = Signal(object)
    """With the path of a scene that was saved over this map."""

    def __init__(self, session: Session, old_bugs: OldBugSwitch, saved_scenes: SavedScenes) -> None:
        super().__init__()
        self._old_bugs = old_bugs
        self._session = session
        self._saved_scenes = saved_scenes
        self._summary = ""
        self.title = label(role="title", wrap=True)
        self.notes = label(wrap=True)
        self.switch = QCheckBox("Show the old bug")
        self.switch.setProperty("role", "switch")
        self.summary = _link_label()
        self.scenes = _link_label()
        self.spots = _link_label()
        for widget in (self.title, self.switch, self.notes, self.spots, self.summary, self.scenes):
            self.column.addWidget(widget)
        self.column.addStretch(1)
        self.column.setSpacing(8)
        self.switch.hide()
        self.switch.clicked.connect(old_bugs.show)
        self.spots.linkActivated.connect(self._go_to_spot)
        self.summary.linkActivated.connect(self.classes_wanted)
        self.scenes.linkActivated.connect(lambda index: self.scene_wanted.emit(saved_scenes.files[int(index)]))
        saved_scenes.changed.connect(self._show_saved_scenes)
        session.scene_shown.connect(self._show_scene)
        session.settings_changed.connect(self._show_switch)

    def changeEvent(self, event: QEvent) -> None:
        """Colours the links again when the theme changes."""
        super().changeEvent(event)
        is_built = hasattr(self, "spots")  # Qt sends events from the scroll area's constructor.
        if event.type() == QEvent.Type.PaletteChange and is_built and self._session.is_open:
            self._show_spots()
            self._show_saved_scenes()
            self.show_summary(self._summary)

    def height_for(self, width: int) -> int:
        """Returns the height that the panel's text needs at a width."""
        self.column.invalidate()
        # Measured at the full width, a scroll bar that once appeared would keep itself needed.
        beside_the_bar = width - self.verticalScrollBar().sizeHint().width()
        return self.column.totalHeightForWidth(beside_the_bar) + 2

    def show_summary(self, summary: str) -> None:
        """Shows the count of a level's actors, with a link to its classes. An empty one shows nothing."""
        self._summary = summary
        self.summary.setText(f"{html.escape(summary)}. {_link('classes', 'Classes...')}")
        self.summary.setVisible(bool(summary))
        self.changed.emit()

    def _show_scene(self) -> None:
        scene = self._session.world.scene
        self.title.setText(scene.name)
        self.notes.setText(scene.notes)
        self.notes.setVisible(bool(scene.notes))
        self._show_spots()
        self.switch.setVisible(bool(self._session.loaded.old_bugs))
        self.changed.emit()

    def _show_spots(self) -> None:
        """Writes a link to the spot of each old bug. A link's address is its bug's index."""
        bugs = self._session.loaded.old_bugs
        links = [_link(index, f"Go to: {bug.name}") for index, bug in enumerate(bugs)]
        self.spots.setText("<br>".join(links))
        self.spots.setVisible(bool(bugs))

    def _show_saved_scenes(self) -> None:
        """Writes a link to each scene that was saved over the map. A link's address is its file's index."""
        names = [file.name.removesuffix(SCENE_SUFFIX) for file in self._saved_scenes.files]
        links = [_link(index, name) for index, name in enumerate(names)]
        self.scenes.setText(f"Scenes saved over this map: {', '.join(links)}")
        self.scenes.setVisible(bool(links))
        self.changed.emit()

    def _go_to_spot(self, address: str) -> None:
        self._old_bugs.go_to(self._session.loaded.old_bugs[int(address)])

    def _show_switch(self) -> None:
        if bug := self._session.old_bug:
            self.switch.setChecked(self._old_bugs.is_shown)
            self.switch.setToolTip(tooltip(f"Sets {describe_changes(bug.rules)}."))
