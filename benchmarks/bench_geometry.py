"""The audit and `why` on real geometry: many storeys in one mesh, large hulls, and a far target."""

import tempfile
from functools import partial
from pathlib import Path

from furnished import furnished_level, hull_level, storeyed_level
from levels import write_level
from measuring import best_seconds, report

from aimscope.analysis.audit.run import audit
from aimscope.analysis.why.answer import why
from aimscope.analysis.why.reasons import Question
from aimscope.editing.opening import load_reading, load_scene
from aimscope.game.gameplay.simulation import Simulation
from aimscope.scene.actors import Name


def audits(folder: Path, make, size: int, what: str, at_most: float) -> None:
    """Reports the audit of the level `make(size)` against that of a tenth of the size."""
    scenes = [load_scene(write_level(count, folder, make)) for count in (size // 10, size)]
    small, large = best_seconds(*(partial(audit, scene, scene.settings) for scene in scenes), rounds=2)
    against = f"{small:.2f} s for a tenth"
    report(f"the audit of {what.format(size)}", f"{large:.2f} s", against, large / small, at_most=at_most)


def far_and_near(folder: Path, primitives: int) -> None:
    """Reports `why` for the item farthest from the player against the nearest. Neither has the focus."""
    reading = load_reading(write_level(primitives, folder, furnished_level))
    simulation = Simulation(reading.scene)
    scene, view = simulation.scene, simulation.scene.player.pose
    items = [actor for actor in scene.actors if actor.id.startswith("Item")]
    items.sort(key=lambda actor: sum((a - b) ** 2 for a, b in zip(actor.local.location, view.location, strict=True)))
    questions = [Question(simulation.resolver, Name(item.id), view, scene.settings) for item in (items[0], items[-1])]
    assert all(why(question, reading).remedies for question in questions)
    near, far = best_seconds(*(partial(why, question, reading) for question in questions), rounds=3)
    title = f"`why` for a far target, {primitives:,} furnished primitives"
    report(title, f"{far * 1e3:.0f} ms", f"{near * 1e3:.0f} ms for a near one", far / near, at_most=1.5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        audits(Path(temporary), storeyed_level, 150, "{} storeys in one mesh", 12)
        audits(Path(temporary), hull_level, 10_000, "hulls of {:,} points", 2)
        audits(Path(temporary), furnished_level, 5_000, "{:,} furnished primitives", 12)
        far_and_near(Path(temporary), 30_000)
