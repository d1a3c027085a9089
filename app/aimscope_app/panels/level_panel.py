"""A level's classes, sub-levels and data layers, each with a tick."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import TypeAlias

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QMenu, QPushButton, QTreeWidgetItem, QVBoxLayout, QWidget

from aimscope.editing.class_setup import Kind
from aimscope.editing.operations import mark_class, switch_sub_level
from aimscope.game.explain.use import tick_reason
from aimscope.scene.actors import Actor, Name, Primitive
from aimscope.scene.delta import SceneDelta
from aimscope.scene.model import Scene
from aimscope.scene.sequences import changed_span
from aimscope_app.model.editor import Editor
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import ALIGN_RIGHT, Tree, label, set_up_list, tooltip

_COUNTED_AT_A_TIME = 4000
"""More actors than this are counted between frames, so that the window does not stall."""
REFRESH_AFTER_MS = 150
"""How long after an edit a list is made anew, so that the frame after the edit does not wait for it."""
_NAME_ROLE = Qt.ItemDataRole.UserRole
_WHY = 2
_ROOM_AFTER_A_NAME = 24
_MOST_REASONS = 4
_BLUEPRINT_SUFFIX = "_C"
_Kind: TypeAlias = tuple[tuple[str, ...], bool, bool, bool, bool, str]
"""An actor's classes; whether it is interactable, and has a definition, gaps and collision; and why it is usable."""


@dataclass
class _Tally:
    """How many actors of one class there are, how many of them are interactable, and how many have a definition."""

    actors: int = 0
    interactable: int = 0
    defined: int = 0
    reasons: Counter[str] = field(default_factory=Counter)
    """How many of the actors are usable for each reason."""

    @property
    def check_state(self) -> Qt.CheckState:
        """Returns the tick that says whether all, some or none of the actors are interactable."""
        if self.interactable == self.actors:
            return Qt.CheckState.Checked
        return Qt.CheckState.PartiallyChecked if self.interactable else Qt.CheckState.Unchecked


def _have_collision(primitives: tuple[Primitive, ...]) -> bool:
    return any(primitive.geometry.collision for primitive in primitives)


def _count_kinds(actors: Sequence[Actor]) -> Counter[_Kind]:
    """Counts the actors of each kind."""
    # A level can have a great many actors, so this takes few steps of Python for each.
    classes = map(attrgetter("classes"), actors)
    is_interactable = map(attrgetter("interactable"), actors)
    has_definition = map(bool, map(attrgetter("definition"), actors))
    has_gaps = map(bool, map(attrgetter("gaps"), actors))

    # Many actors share one tuple of primitives, which is looked into once.
    primitive_tuples = list(map(attrgetter("primitives"), actors))
    distinct_tuples = dict(zip(map(id, primitive_tuples), primitive_tuples, strict=True))
    collision_by_id = {key: _have_collision(primitives) for key, primitives in distinct_tuples.items()}
    has_collision = map(collision_by_id.__getitem__, map(id, primitive_tuples))

    capability_ids = list(map(id, map(attrgetter("capabilities"), actors)))
    reason_by_id = {key: tick_reason(actor) for key, actor in dict(zip(capability_ids, actors, strict=True)).items()}
    reasons = map(reason_by_id.__getitem__, capability_ids)
    return Counter(zip(classes, is_interactable, has_definition, has_gaps, has_collision, reasons, strict=True))


def _tally_classes(kinds: Counter[_Kind]) -> dict[str, _Tally]:
    """Returns a tally for each class, of its actors that are interactable or that a tick might make so."""
    tallies: dict[str, _Tally] = {}
    for (classes, is_interactable, has_definition, has_gaps, has_collision, reason), count in kinds.items():
        if not (classes and (is_interactable or has_definition or has_collision or has_gaps)):
            continue  # A tick would do nothing for a sky or a lighting volume.
        tally = tallies.setdefault(classes[0], _Tally())
        tally.actors += count
        if is_interactable:
            tally.interactable += count
        if has_definition:
            tally.defined += count
        if reason:
            tally.reasons[reason] += count
    return tallies


def _blueprints_first(class_name: str) -> tuple[bool, str]:
    """Returns a key that sorts by name, with Blueprints first: they are the doors and the pickups."""
    return not class_name.endswith(_BLUEPRINT_SUFFIX), class_name.casefold()


class LevelPanel(QWidget):
    """The Classes page: a level's sub-levels and classes, in which each tick is an edit of the scene."""

    counted = Signal(str)
    """With how many actors there are and how many are interactable, or "" if none comes from Unreal."""
    map_wanted = Signal(object)
    """The user wants to choose another map of the project that has that file."""
    set_up_wanted = Signal(object)
    """The user wants to set up the selected actor's class as this Kind."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._session = editor.session
        self.classes: dict[str, QTreeWidgetItem] = {}
        self.sub_levels: dict[str, QTreeWidgetItem] = {}
        self._counted_actors: Sequence[Actor] = ()
        self._kinds = Counter[_Kind]()
        self.summary = label(role="quiet", wrap=True)
        self.maps = QPushButton("Maps...")
        self.tree = Tree()
        set_up_list(self.tree, "Classes and sub-levels", {"Name": 0, "Actors": 0, "Why": 0})
        self.tree.setHeaderHidden(True)
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(_WHY, QHeaderView.ResizeMode.Stretch)
        self.tree.header().moveSection(_WHY, 1)
        self.tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.set_up = QPushButton("Door, drawer or pickup")
        self.set_up.setToolTip("Makes every actor of the chosen class a door, a drawer or a pickup.")
        self._offer_set_ups()
        self._lay_out()

        self._refresh_timer = QTimer(self, singleShot=True, interval=REFRESH_AFTER_MS)
        self._refresh_timer.timeout.connect(self._fill)
        self._session.opened.connect(self._fill)
        self._session.scene_changed.connect(self._follow_edit)
        self.maps.clicked.connect(self._ask_for_a_map)
        self.tree.itemChanged.connect(self._edit_after_tick)

    def _offer_set_ups(self) -> None:
        """Gives the button's menu and the rows' context menu an entry for each Kind."""
        menu = QMenu(self.set_up)
        for kind in Kind:
            menu.addAction(f"Set up as a {kind.noun}...", partial(self._set_up, kind))
        self.set_up.setMenu(menu)
        self.tree.addActions(menu.actions())
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.tree.currentItemChanged.connect(self._enable_set_ups)
        self._enable_set_ups()

    def _chosen_class(self) -> str | None:
        """Returns the class of the current row, or None if that is a heading or a sub-level."""
        current = self.tree.currentItem()
        return next((name for name, item in self.classes.items() if item is current), None)

    def _enable_set_ups(self) -> None:
        is_a_class = self._chosen_class() is not None
        self.set_up.setEnabled(is_a_class)
        for action in self.tree.actions():
            action.setEnabled(is_a_class)

    def _set_up(self, kind: Kind) -> None:
        """Selects an actor of the chosen class, unless one is selected, and asks for it to be set up."""
        world = self._session.world
        display = self._session.display
        wanted = (self._chosen_class(),)
        actors = [actor.id for actor in world.scene.actors if actor.classes[:1] == wanted and world.holds(actor.id)]
        if not actors:
            return
        if not (display.selection and display.selection.actor in actors):
            display.select(Name(actors[0]))
        self.set_up_wanted.emit(kind)

    def _lay_out(self) -> None:
        row = QHBoxLayout()
        row.addWidget(self.summary, 1)
        row.addWidget(self.set_up)
        row.addWidget(self.maps)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 4, 0, 0)
        column.addLayout(row)
        column.addWidget(self.tree)

    def _follow_edit(self, delta: SceneDelta) -> None:
        if delta.added or delta.removed or delta.reshaped or self.sub_levels:
            self._refresh_timer.start()

    def _ask_for_a_map(self) -> None:
        if project := self._session.world.scene.project:
            self.map_wanted.emit(project.descriptor)

    def _recount(self, actors: Sequence[Actor]) -> dict[str, _Tally]:
        """Returns a tally for each class of `actors`. It counts only those that differ from the last time's."""
        old_span, new_span = changed_span(self._counted_actors, actors)
        self._kinds += _count_kinds(actors[new_span])
        self._kinds -= _count_kinds(self._counted_actors[old_span])
        self._counted_actors = actors
        return _tally_classes(self._kinds)

    def _fill(self) -> None:
        """Makes the summary and the list anew. The list keeps its scroll position and its current row."""
        scene = self._session.world.scene
        if len(scene.actors) > len(self._counted_actors) + _COUNTED_AT_A_TIME:
            self._recount(scene.actors[: len(self._counted_actors) + _COUNTED_AT_A_TIME])
            QTimer.singleShot(0, self, self._fill)
            return
        scroll_position = self.tree.verticalScrollBar().value()
        current_row = self.tree.currentIndex().row()
        tallies = self._recount(scene.actors)
        self.maps.setVisible(bool(scene.project and scene.project.descriptor))
        interactable = sum(count for (_, is_interactable, *_), count in self._kinds.items() if is_interactable)
        self.summary.setText(f"{len(scene.actors):,} actors, {interactable:,} interactable")
        self.counted.emit(self.summary.text() if tallies or scene.level else "")
        with QSignalBlocker(self.tree):
            self.tree.clear()
            self._list_sub_levels(scene)
            self._list_classes(tallies)
            if item := self.tree.topLevelItem(current_row):
                self.tree.setCurrentItem(item)
        self._enable_set_ups()
        self.tree.doItemsLayout()
        self.tree.setColumnWidth(0, self.tree.sizeHintForColumn(0) + _ROOM_AFTER_A_NAME)
        self.tree.verticalScrollBar().setValue(scroll_position)

    def _list_sub_levels(self, scene: Scene) -> None:
        self.sub_levels = {}
        if not (scene.level and scene.level.sub_levels):
            return
        self._add_heading("Sub-levels and data layers")
        for name, is_on in scene.level.sub_levels.items():
            state = Qt.CheckState.Checked if is_on else Qt.CheckState.Unchecked
            self.sub_levels[name] = self._add_row(name, "", state, "untick it to leave it out.")

    def _list_classes(self, tallies: dict[str, _Tally]) -> None:
        """Adds a row for each class. It is disabled if all the class's actors have a definition."""
        self.classes = {}
        self._add_heading("Tick what is interactable")
        for name in sorted(tallies, key=_blueprints_first):
            tally = tallies[name]
            all_are_defined = tally.defined == tally.actors
            if all_are_defined:
                hint = "their definitions decide."
            else:
                hint = "tick it to make every actor of this class interactable."
            self.classes[name] = self._add_row(name, f"{tally.actors:,}", tally.check_state, hint)
            self.classes[name].setDisabled(all_are_defined)
            if tally.reasons and not all_are_defined:
                self._show_reason(self.classes[name], tally.reasons)

    def _show_reason(self, row: QTreeWidgetItem, reasons: Counter[str]) -> None:
        """Shows beside a class the reason that most of its actors have. Its tooltip lists the commonest."""
        commonest = [reason for reason, _ in reasons.most_common(_MOST_REASONS)]
        row.setText(_WHY, commonest[0])
        row.setToolTip(_WHY, tooltip("; ".join(commonest)))
        set_text_color(row, _WHY, TextColor.QUIET)

    def _add_heading(self, text: str) -> None:
        font = self.font()
        font.setBold(True)
        item = QTreeWidgetItem(self.tree, [text])
        item.setFont(0, font)
        item.setFlags(Qt.ItemFlag.ItemIsEnabled)
        item.setFirstColumnSpanned(True)

    def _add_row(self, name: str, count: str, state: Qt.CheckState, hint: str) -> QTreeWidgetItem:
        item = QTreeWidgetItem(self.tree, [name.removesuffix(_BLUEPRINT_SUFFIX), count])
        item.setData(0, _NAME_ROLE, name)
        item.setCheckState(0, state)
        item.setToolTip(0, tooltip(f"{name}: {hint}"))
        item.setTextAlignment(1, ALIGN_RIGHT)
        return item

    def _edit_after_tick(self, item: QTreeWidgetItem) -> None:
        """Switches the row's sub-level, or marks or unmarks its class, to agree with its tick."""
        name = item.data(0, _NAME_ROLE)
        is_on = item.checkState(0) == Qt.CheckState.Checked
        if self.sub_levels.get(name) is item:
            title = f"Switching {name} {'on' if is_on else 'off'}"
            edited = switch_sub_level(self._editor.value, name, is_on)
        else:
            title = f"{'Marking' if is_on else 'Unmarking'} {name}"
            level = self._session.world.scene.level
            is_detected = any(name in actor.classes and actor.interactable for actor in (level.actors if level else ()))
            edited = mark_class(self._editor.value, name, is_on, is_detected=is_detected)

        def apply() -> None:
            self._editor.edit(title, edited, when_done=lambda _: self._refresh_timer.start())

        QTimer.singleShot(0, self, apply)  # Later, since the edit replaces the row that is being clicked.
