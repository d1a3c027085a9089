"""What the player carries, has gained, and has been granted."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QPushButton, QTreeWidgetItem, QVBoxLayout, QWidget

from aimscope.checks.steps import Command
from aimscope.game.gameplay.features.bag import Bag
from aimscope.game.gameplay.features.inventory import bag_of, item_of, item_title
from aimscope_app.model.session import Session
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import Tree, tooltip

_ITEM_ROLE = Qt.ItemDataRole.UserRole


class PlayerPanel(QWidget):
    """The Inventory tab: the items, the attributes and what equipment grants, at the moment on show."""

    counted = Signal(int)
    """With how many kinds of item and attribute the player has."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._bag: Bag | None = None
        """The bag that the list shows."""
        self.tree = Tree()
        self.tree.setAccessibleName("Inventory")
        self.tree.setColumnCount(2)
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(12)
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.buttons = {command: QPushButton(command.capitalize()) for command in ("use", "equip", "drop")}
        row = QHBoxLayout()
        for command, button in self.buttons.items():
            button.clicked.connect(partial(self._give, command))
            row.addWidget(button)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 8, 8, 8)
        column.addWidget(self.tree)
        column.addLayout(row)
        self.tree.currentItemChanged.connect(self._enable_buttons)
        session.scene_shown.connect(self._show_bag)
        session.state_changed.connect(self._show_if_changed)
        self._enable_buttons()

    def _chosen_item(self) -> str | None:
        """Returns the id of the inventory item in the current row, or None if that row is no such item's."""
        row = self.tree.currentItem()
        return row.data(0, _ITEM_ROLE) if row else None

    def _is_equipped(self, name: str | None) -> bool:
        return self._bag is not None and name in self._bag.equipped.values()

    def _give(self, command: str) -> None:
        """Gives the game that command for the chosen item. For one that is equipped, "equip" takes it off."""
        name = self._chosen_item()
        if not name:
            return
        if command == "equip" and self._is_equipped(name):
            command = "unequip"
        self._session.apply(Command(command, name))

    def _enable_buttons(self) -> None:
        name = self._chosen_item()
        item = item_of(self._session.simulation, name) if name else None
        self.buttons["use"].setEnabled(item is not None and item.consumable)
        self.buttons["equip"].setEnabled(item is not None and bool(item.slot))
        self.buttons["drop"].setEnabled(item is not None and item.can_be_dropped)
        self.buttons["equip"].setText("Take off" if self._is_equipped(name) else "Equip")

    def _show_if_changed(self) -> None:
        if bag_of(self._session.simulation) != self._bag:
            self._show_bag()

    def _show_bag(self) -> None:
        """Makes the list anew from the player's bag. The chosen item stays so while the player has it."""
        chosen = self._chosen_item()
        bag = bag_of(self._session.simulation)
        self._bag = bag
        self.tree.clear()
        self._list_inventory(bag, chosen)
        self._add_section("Attributes", [(tag, f"{total:+g}") for tag, total in bag.attributes.items()])
        self._list_grants(bag)
        self.counted.emit(len(bag.totals()) + len(bag.attributes))
        self._enable_buttons()

    def _list_inventory(self, bag: Bag, chosen: str | None) -> None:
        """Adds the section of the items carried, and makes that with the id `chosen` the current row."""
        totals = bag.totals()
        entries = []
        for name, count in totals.items():
            amount = f"equipped  × {count}" if self._is_equipped(name) else f"× {count}"
            entries.append((item_title(self._session.simulation, name), amount))
        rows = self._add_section("Inventory", entries)
        for name, row in zip(totals, rows, strict=True):
            row.setData(0, _ITEM_ROLE, name)
            if name == chosen:
                self.tree.setCurrentItem(row)

    def _list_grants(self, bag: Bag) -> None:
        """Adds the sections of the abilities and the effects that equipped items grant, each beside its item."""
        game = self._session.simulation
        abilities = []
        effects = []
        for name in bag.equipped.values():
            title = item_title(game, name)
            item = item_of(game, name)
            abilities += [(ability, title) for ability in item.abilities]
            effects += [(effect, title) for effect in item.effects]
        self._add_section("Granted abilities", abilities)
        self._add_section("Granted effects", effects)

    def _add_section(self, title: str, entries: list[tuple[str, str]]) -> list[QTreeWidgetItem]:
        """Adds a heading with a row of two cells under it for each entry, and returns these rows."""
        heading = QTreeWidgetItem(self.tree, [title, "" if entries else "none"])
        heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
        for column in range(self.tree.columnCount()):
            set_text_color(heading, column, TextColor.QUIET)
        rows = [QTreeWidgetItem(heading, list(entry)) for entry in entries]
        for row in rows:
            row.setToolTip(0, tooltip(row.text(0)))
        heading.setExpanded(True)
        return rows
