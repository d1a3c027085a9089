"""One keystroke in the Definitions browser over 10,000 definitions, against Qt's own filtering of as many rows."""

import json
import statistics
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QSortFilterProxyModel, QStringListModel
from PySide6.QtWidgets import QApplication, QLineEdit, QListView

from aimscope_app.model.content import Content
from aimscope_app.model.definition_verdicts import DefinitionVerdicts
from aimscope_app.model.session import Session
from aimscope_app.panels.definitions_browser import DefinitionsBrowser

COUNT = 10_000
TYPED = "crate_12"


def keystroke_ms(field: QLineEdit) -> float:
    """Types into a field several times, and returns the slowest keystroke's median in ms, with its painting."""
    rounds = []
    for _ in range(9):
        rounds.append([])
        for length in (*range(1, len(TYPED) + 1), 0):
            started = time.perf_counter()
            field.setText(TYPED[:length])
            QApplication.processEvents()
            rounds[-1].append(1000 * (time.perf_counter() - started))
    return max(map(statistics.median, zip(*rounds, strict=True)))


def main() -> None:
    """Prints the slowest keystroke in the Definitions browser, and in a list that Qt filters."""
    application = QApplication(["benchmark", "-platform", "offscreen"])
    session = Session()
    content = Content(session)
    browser = DefinitionsBrowser(content, DefinitionVerdicts(session, content))
    browser.show()
    with tempfile.TemporaryDirectory() as folder:
        for number in range(COUNT):
            definition = {
                "id": f"Crate_{number}",
                "meshes": [{"id": "body", "asset": f"/Game/SM_{number}"}],
                "capabilities": [{"type": "Pickup", "scope": ["actor"]}],
                "sections": {"item": {"tags": ["Item.Type.Consumable"]}},
            }
            Path(folder, f"{number}.json").write_text(json.dumps(definition))
        content.load_folder(Path(folder))
        while content.is_busy:
            application.processEvents()
    ours = keystroke_ms(browser.search)

    field, view, proxy = QLineEdit(), QListView(uniformItemSizes=True), QSortFilterProxyModel()
    rows = QStringListModel([listing.words for listing in content.listings])
    proxy.setSourceModel(rows)
    view.setModel(proxy)
    view.show()
    field.textChanged.connect(proxy.setFilterFixedString)
    peer = keystroke_ms(field)
    print(
        f"filtering {COUNT:,} definitions: {ours:.1f} ms, QSortFilterProxyModel {peer:.1f} ms, ratio {peer / ours:.2f}"
    )


if __name__ == "__main__":
    main()
