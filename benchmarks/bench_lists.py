"""The Outliner and the content browser at 30,000 rows, against themselves at 3,000."""

import json
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measuring import report
from PySide6.QtWidgets import QAbstractItemView, QApplication, QLineEdit

from aimscope.scene.actors import Name
from aimscope_app.model.actor_index import ActorIndex
from aimscope_app.model.assets import Assets, mesh_asset
from aimscope_app.model.content import Content
from aimscope_app.model.loader import prepare
from aimscope_app.model.session import Session
from aimscope_app.panels.content_browser import ContentBrowser
from aimscope_app.panels.outliner import Outliner
from aimscope_app.window.theme import apply_theme

SIZES = (3_000, 30_000)
KINDS = ("Crate", "Wall", "Lamp", "Chair", "Barrel", "Door")
TYPED = "crate_1"
ROUNDS = 15
GOAL = 1.5
FIRST_LISTING = "the Outliner's first listing or first search, once for a level"

Steps = list[Callable[[], object]]


def names(count: int) -> list[str]:
    """Returns that many names, of a few kinds in turn."""
    return [f"{KINDS[number % len(KINDS)]}_{number}" for number in range(count)]


def typing(field: QLineEdit) -> Steps:
    """Returns a step for each letter of TYPED, and one that empties the field."""
    return [partial(field.setText, TYPED[:length]) for length in (*range(1, len(TYPED) + 1), 0)]


def scrolling(view: QAbstractItemView) -> Steps:
    """Returns the steps that jump to the middle of a list, to its end and back."""
    bar = view.verticalScrollBar()
    return [lambda share=share: bar.setValue(int(share * bar.maximum())) for share in (0.5, 1, 0)]


def measures_at(count: int, folder: Path) -> dict[str, Steps]:
    """Shows an Outliner and a content browser with `count` rows each, and returns the steps of each measure."""
    body = [{"id": "body", "collision": [{"box": [10, 10, 10]}]}]
    actors = [
        {"id": name, "location": [number % 200 * 300, number // 200 * 300, 0], "primitives": body}
        for number, name in enumerate(names(count))
    ]
    path = folder / f"{count}.scene.json"
    path.write_text(json.dumps({"format": 3, "actors": actors}))
    session = Session()
    outliner = Outliner(session, ActorIndex(session))
    assets = Assets(session, Content(session))
    browser = ContentBrowser(session, assets)
    session.open(prepare(path, None))
    session.clock.stop()
    assets.set_meshes([mesh_asset(f"/Game/Props/SM_{name}") for name in names(count)])
    outliner.resize(336, 700)
    browser.resize(870, 190)
    outliner.show()
    browser.show()
    picked = [Name(actors[int(share * (count - 1))]["id"]) for share in (0.31, 0.67, 1)]
    return {
        FIRST_LISTING: [session.opened.emit, partial(outliner.search.setText, TYPED)],
        "the slowest keystroke in the Outliner's search": typing(outliner.search),
        "a jump of the Outliner's scroll bar": scrolling(outliner.tree),
        "showing the selected actor in the Outliner": [partial(session.display.select, name) for name in picked],
        "the slowest keystroke in the content browser's search": typing(browser.search),
        "a jump of the content browser's scroll bar": scrolling(browser.tiles),
    }


def step_ms(step: Callable[[], object]) -> float:
    """Returns the UI thread's processor time for a step and the painting after it."""
    started = time.thread_time()
    step()
    for _ in range(2):  # A list is laid out at one turn of the event loop, and painted at the next.
        QApplication.processEvents()
    return 1000 * (time.thread_time() - started)


def main() -> None:
    """Prints, for each measure, the slowest step's median at both sizes."""
    QApplication(["benchmark", "-platform", "offscreen"])
    apply_theme()
    with tempfile.TemporaryDirectory() as folder:
        small, large = (measures_at(count, Path(folder)) for count in SIZES)
    for measure in small:
        rounds = [[list(map(step_ms, steps[measure])) for steps in (small, large)] for _ in range(ROUNDS)]
        few, many = (max(map(statistics.median, zip(*times, strict=True))) for times in zip(*rounds, strict=True))
        goal = 0 if measure == FIRST_LISTING else GOAL
        report(f"{measure}, 30,000 rows", f"{many:.1f} ms", f"{few:.1f} ms at 3,000", many / few, at_most=goal)


if __name__ == "__main__":
    main()
