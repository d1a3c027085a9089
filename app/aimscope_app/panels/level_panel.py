"""A level's classes and sub-levels, each with a tick."""

from collections import Counter
from collections.abc import Sequence
from operator import attrgetter
from typing import Any, TypeAlias

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QPushButton, QTreeWidgetItem, QVBoxLayout, QWidget

from aimscope.editing.operations import mark_class, switch_sub_level
from aimscope.scene.actors import Actor, Primitive
from aimscope.scene.delta import SceneDelta
from aimscope.scene.sequences import changed_span
from aimscope_app.model.editor import Editor
from aimscope_app.panels.widgets import Tree, label, set_up_list, tooltip

_TICKS = Qt.CheckState
_NAME = Qt.ItemDataRole.UserRole
REFRESH_AFTER_MS = 150
"""The frame after an edit does not wait for the list."""
_Kind: TypeAlias = tuple[Any, ...]
"""An actor's classes, then whether it has capabilities, a definition, gaps and collision."""


def _can_be_hit(primitives: tuple[Primitive, ...]) -> bool:
    """A tick would do nothing for a sky or a lighting volume."""
    return any(each.geometry.collision for each in primitives)


def _kinds(actors: Sequence[Actor]) -> Counter[_Kind]:
    actors = list(filter(attrgetter("classes"), actors))
    columns = (map(bool, map(attrgetter(name), actors)) for name in ("capabilities", "definition", "gaps"))
    bodies = list(map(attrgetter("primitives"), actors))
    can_be_hit = {key: _can_be_hit(each) for key, each in dict(zip(map(id, bodies), bodies, strict=True)).items()}
    classes_of, hits = map(attrgetter("classes"), actors), map(can_be_hit.get, map(id, bodies))
    return Counter(zip(classes_of, *columns, hits, strict=True))


def _tallies(kinds: Counter[_Kind]) -> dict[str, Counter[str]]:
    """For each class, how many actors it has, how many are interactable, and how many have a definition."""
    tallies: dict[str, Counter[str]] = {}
    for (classes, has_capabilities, has_definition, has_gaps, is_hit), count in kinds.items():
        if is_hit or has_gaps or has_capabilities or has_definition:
            on = has_capabilities or has_definition
            tallies.setdefault(classes[0], Counter()).update(all=count, on=count * on, defined=count * has_definition)
    return tallies


class LevelPanel(QWidget):
    """Each tick is an edit of the scene. It is hidden while no actor comes from Unreal."""

    map_wanted = Signal(object)
    """With the project's file."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._session = editor, editor.session
        self.summary = label(role="quiet", wrap=True)
        self.maps = QPushButton("Maps...")
        self.tree = Tree()
        set_up_list(self.tree, "Classes and sub-levels", {"Name": 0, "Actors": 0})
        self.tree.setHeaderHidden(True)
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.classes: dict[str, QTreeWidgetItem] = {}
        self.sub_levels: dict[str, QTreeWidgetItem] = {}
        self._counted: Sequence[Actor] = ()
        self._kinds = Counter[_Kind]()
        row, column = QHBoxLayout(), QVBoxLayout(self)
        row.addWidget(self.summary, 1)
        row.addWidget(self.maps)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(row)
        column.addWidget(self.tree)
        self.hide()
        self._soon = QTimer(self, singleShot=True, interval=REFRESH_AFTER_MS)
        self._soon.timeout.connect(self._fill)
        self._session.opened.connect(self._fill)
        self._session.scene_changed.connect(self._follow)
        self.maps.clicked.connect(self._ask_for_a_map)
        self.tree.itemChanged.connect(self._note_tick)

    def _follow(self, delta: SceneDelta) -> None:
        if delta.added or delta.removed or delta.reshaped or self.sub_levels:
            self._soon.start()

    def _ask_for_a_map(self) -> None:
        if project := self._session.world.scene.project:
            self.map_wanted.emit(project.descriptor)

    def _heading(self, text: str) -> None:
        item, font = QTreeWidgetItem(self.tree, [text]), self.font()
        font.setBold(True)
        item.setFont(0, font)
        item.setFlags(Qt.ItemFlag.ItemIsEnabled)
        item.setFirstColumnSpanned(True)

    def _row(self, name: str, count: str, state: Qt.CheckState, hint: str) -> QTreeWidgetItem:
        item = QTreeWidgetItem(self.tree, [name.removesuffix("_C"), count])
        item.setData(0, _NAME, name)
        item.setCheckState(0, state)
        item.setToolTip(0, tooltip(f"{name}: {hint}"))
        item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        return item

    def _fill(self) -> None:
        scene, scrolled, current = (
            self._session.world.scene,
            self.tree.verticalScrollBar().value(),
            self.tree.currentIndex().row(),
        )
        old, new = changed_span(self._counted, scene.actors)
        self._kinds += _kinds(scene.actors[new])
        self._kinds -= _kinds(self._counted[old])
        self._counted, tallies = scene.actors, _tallies(self._kinds)
        self.setVisible(bool(tallies or scene.level))
        self.maps.setVisible(bool(scene.project and scene.project.descriptor))
        self.summary.setText(
            f"{len(scene.actors):,} actors, {sum(each['on'] for each in tallies.values()):,} interactable"
        )
        self.tree.blockSignals(True)
        self.tree.clear()
        self.classes, self.sub_levels = {}, {}
        if scene.level and scene.level.sub_levels:
            self._heading("Sub-levels")
            for name, is_on in scene.level.sub_levels.items():
                self.sub_levels[name] = self._row(
                    name, "", _TICKS.Checked if is_on else _TICKS.Unchecked, "untick it to leave it out."
                )
        self._heading("Tick what is interactable")
        # Blueprints first: they are the doors and the pickups.
        for name, tally in sorted(tallies.items(), key=lambda each: (not each[0].endswith("_C"), each[0].casefold())):
            state = (
                _TICKS.Checked
                if tally["on"] == tally["all"]
                else _TICKS.PartiallyChecked
                if tally["on"]
                else _TICKS.Unchecked
            )
            is_settled = tally["defined"] == tally["all"]
            hint = (
                "their definitions decide." if is_settled else "tick it to make every actor of this class interactable."
            )
            self.classes[name] = self._row(name, f"{tally['all']:,}", state, hint)
            self.classes[name].setDisabled(is_settled)
        if item := self.tree.topLevelItem(current):
            self.tree.setCurrentItem(item)
        self.tree.blockSignals(False)
        self.tree.doItemsLayout()
        self.tree.verticalScrollBar().setValue(scrolled)

    def _note_tick(self, item: QTreeWidgetItem) -> None:
        name, is_on, value = item.data(0, _NAME), item.checkState(0) == _TICKS.Checked, self._editor.value
        if self.sub_levels.get(name) is item:
            title, value = f"Switching {name} {'on' if is_on else 'off'}", switch_sub_level(value, name, is_on)
        else:
            title, value = f"{'Marking' if is_on else 'Unmarking'} {name}", mark_class(value, name, is_on)

        def apply() -> None:
            self._editor.edit(title, value)
            self._soon.start()

        QTimer.singleShot(0, self, apply)  # Later, since the edit replaces the row that is being clicked.
