"""What the player carries, has gained, and has been granted."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QPushButton, QTreeWidgetItem, QVBoxLayout, QWidget

from aimscope.checks.steps import Command
from aimscope.features.bag import Bag
from aimscope.features.inventory import bag_of, item_of, item_title
from aimscope_app.model.session import Session
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import Tree, tooltip

_ITEM_ROLE = Qt.ItemDataRole.UserRole


class PlayerPanel(QWidget):
    """The Player tab: the inventory, attributes and tags at the moment on show."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._bag: Bag | None = None
        self.tree = Tree()
        self.tree.setAccessibleName("Player")
        self.tree.setColumnCount(2)
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(12)
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.buttons = {command: QPushButton(command.capitalize()) for command in ("use", "equip", "drop")}
        row = QHBoxLayout()
        for command, button in self.buttons.items():
            button.clicked.connect(partial(self._command, command))
            row.addWidget(button)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 8, 8, 8)
        column.addWidget(self.tree)
        column.addLayout(row)
        self.tree.currentItemChanged.connect(self._enable_buttons)
        session.scene_shown.connect(self._show_bag)
        session.state_changed.connect(self._show_if_changed)
        self._enable_buttons()

    def _chosen(self) -> str | None:
        item = self.tree.currentItem()
        return item.data(0, _ITEM_ROLE) if item else None

    def _is_equipped(self, name: str | None) -> bool:
        return self._bag is not None and name in self._bag.equipped.values()

    def _command(self, command: str) -> None:
        if name := self._chosen():
            self._session.apply(Command("unequip" if command == "equip" and self._is_equipped(name) else command, name))

    def _enable_buttons(self) -> None:
        name = self._chosen()
        item = item_of(self._session.simulation, name) if name else None
        allowed = (item.consumable, bool(item.slot), item.can_be_dropped) if item else (False,) * 3
        for button, enabled in zip(self.buttons.values(), allowed, strict=True):
            button.setEnabled(enabled)
        self.buttons["equip"].setText("Take off" if self._is_equipped(name) else "Equip")

    def _show_if_changed(self) -> None:
        if bag_of(self._session.simulation) != self._bag:
            self._show_bag()

    def _section(self, title: str, rows: list[tuple[str, str]]) -> list[QTreeWidgetItem]:
        top = QTreeWidgetItem(self.tree, [title, "" if rows else "none"])
        top.setFlags(Qt.ItemFlag.ItemIsEnabled)
        for column in range(2):
            set_text_color(top, column, TextColor.QUIET)
        items = [QTreeWidgetItem(top, list(row)) for row in rows]
        for item in items:
            item.setToolTip(0, tooltip(item.text(0)))
        top.setExpanded(True)
        return items

    def _show_bag(self) -> None:
        game, chosen = self._session.simulation, self._chosen()
        bag = self._bag = bag_of(game)
        self.tree.clear()
        totals = bag.totals()
        rows = [
            (item_title(game, name), f"{'equipped  ' if self._is_equipped(name) else ''}× {count}")
            for name, count in totals.items()
        ]
        for name, item in zip(totals, self._section("Inventory", rows), strict=True):
            item.setData(0, _ITEM_ROLE, name)
            if name == chosen:
                self.tree.setCurrentItem(item)
        self._section("Attributes", [(tag, f"{total:+g}") for tag, total in bag.attributes.items()])
        worn = [(item_title(game, name), item_of(game, name)) for name in bag.equipped.values()]
        self._section("Granted abilities", [(ability, title) for title, item in worn for ability in item.abilities])
        self._section("Granted effects", [(effect, title) for title, item in worn for effect in item.effects])
        self._enable_buttons()
