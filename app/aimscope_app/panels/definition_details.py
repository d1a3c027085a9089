"""What one definition holds: meshes, capabilities, sections, tags and the order in which it starts."""

from typing import Any

from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from aimscope.definitions.assembly import implications, start_order
from aimscope.definitions.objects import Definition
from aimscope_app.model.content import Listing
from aimscope_app.panels.widgets import tooltip

_DEEPEST = 6


def _outline(definition: Definition, listing: Listing) -> dict[str, Any]:
    meshes = {
        mesh.id: {
            "asset": mesh.asset,
            "parent": None if mesh.parent is None else definition.meshes[mesh.parent].id,
            "kind": mesh.kind,
            "role": mesh.role,
            "visibility": mesh.visibility,
            "implies": ", ".join(implications(mesh)),
            "collision": mesh.profile,
        }
        for mesh in definition.meshes
    }
    capabilities = {
        f"{number}. {each.type.name} on {each.scope}": {name: node.value for name, node in each.places.items()}
        for number, each in enumerate(definition.capabilities, 1)
    }
    return {
        "Meshes": meshes,
        "Triggers": [f"{each.id}: {each.shape.kind.name.lower()}, {each.profile}" for each in definition.triggers],
        "Capabilities": capabilities,
        "Start order": [f"{number}. {text}" for number, text in enumerate(start_order(definition), 1)],
        "Sections": dict(definition.sections),
        "Tags": list(listing.tags),
        "File": [listing.library.objects.node(definition.id).place],
    }


def _add(parent: QTreeWidgetItem, value: Any, depth: int = 0) -> None:
    entries = value.items() if isinstance(value, dict) else (("", item) for item in value)
    for number, (name, item) in enumerate(entries, 1):
        if item in (None, "", []):
            continue
        nested = isinstance(item, dict | list) and depth < _DEEPEST
        text = (name or str(number)) if nested else f"{name}: {item}".removeprefix(": ")
        row = QTreeWidgetItem(parent, [text])
        row.setToolTip(0, tooltip(text))
        if nested:
            _add(row, item, depth + 1)
            row.setExpanded(depth == 0)


class DefinitionDetails(QTreeWidget):
    """The tree that shows the contents of the definition chosen in the browser."""

    def __init__(self) -> None:
        super().__init__()
        self.shown_id: str | None = None
        self.setAccessibleName("The chosen definition")
        self.setHeaderHidden(True)
        self.setIndentation(14)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)

    def show_listing(self, listing: Listing | None) -> None:
        self.clear()
        self.shown_id = listing.id if listing else None
        if listing:
            outline = _outline(listing.library.objects.require(listing.id), listing)
            _add(self.invisibleRootItem(), {title: content for title, content in outline.items() if content})
