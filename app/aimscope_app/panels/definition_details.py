"""What one definition holds: meshes, capabilities, sections, tags and the order in which it starts."""

from typing import Any

from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from aimscope.scene.definitions.assembly import implications, start_order
from aimscope.scene.definitions.objects import Definition
from aimscope_app.model.content import Listing
from aimscope_app.panels.widgets import tooltip

_DEEPEST = 6


def _outline(definition: Definition, listing: Listing) -> dict[str, Any]:
    """Returns what the tree shows of a definition, by heading, as nested dictionaries and lists."""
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
    triggers = [
        f"{trigger.id}: {trigger.shape.kind.name.lower()}, {trigger.profile}" for trigger in definition.triggers
    ]
    capabilities = {}
    for index, capability in enumerate(definition.capabilities):
        title = f"{index + 1}. {capability.type.name} on {capability.scope}"
        capabilities[title] = {name: node.value for name, node in capability.places.items()}
    return {
        "Meshes": meshes,
        "Triggers": triggers,
        "Capabilities": capabilities,
        "Start order": [f"{index + 1}. {text}" for index, text in enumerate(start_order(definition))],
        "Sections": dict(definition.sections),
        "Tags": list(listing.tags),
        "File": [listing.library.objects.node(definition.id).place],
    }


def _add_rows(parent: QTreeWidgetItem, contents: dict[str, Any] | list[Any], depth: int = 0) -> None:
    """Adds a row for each entry of a dictionary or a list, with rows under it if it is one itself.

    None, an empty string and an empty list get no row.
    """
    entries = list(contents.items()) if isinstance(contents, dict) else [("", value) for value in contents]
    for index, (name, value) in enumerate(entries):
        if value in (None, "", []):
            continue
        is_nested = isinstance(value, dict | list) and depth < _DEEPEST
        if is_nested:
            text = name or str(index + 1)
        elif name:
            text = f"{name}: {value}"
        else:
            text = str(value)
        item = QTreeWidgetItem(parent, [text])
        item.setToolTip(0, tooltip(text))
        if is_nested:
            _add_rows(item, value, depth + 1)
            item.setExpanded(depth == 0)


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
        """Shows the contents of the listing's definition, or nothing for None."""
        self.clear()
        self.shown_id = listing.id if listing else None
        if listing:
            outline = _outline(listing.library.objects.require(listing.id), listing)
            _add_rows(self.invisibleRootItem(), {title: content for title, content in outline.items() if content})
