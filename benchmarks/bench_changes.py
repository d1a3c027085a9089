"""What a change costs: a diff, a second audit and the audit after an edit, against a whole audit. Also the props."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

from levels import level
from measuring import in_a_new_process, peak_megabytes, report

_PRIMITIVES = 6700
"""The generated rooms then have a little over 2,000 targets."""
_PROPS = (30, 300)


def _warm_up() -> None:
    from aimscope import api

    api.diff("dresser", settings={"server": "re-resolve"})
    api.props("drawers")


def _timed(work) -> tuple[float, object]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def _with_a_buried_item(document: dict) -> dict:
    """Returns the level with a piece of clutter in its middle room moved onto an item, and grown to bury it."""
    changed = json.loads(json.dumps(document))
    later = changed["actors"][len(changed["actors"]) // 2 :]
    item = next(actor for actor in later if actor["id"].startswith("Item") and actor["location"][2] == 0)
    clutter = next(actor for actor in later if actor["id"].startswith("Clutter"))
    clutter |= {"location": item["location"], "scale": [4, 4, 4]}
    return changed


def measure(what: str, old: str, new: str) -> None:
    """Prints JSON: the seconds that one kind of work takes, the MB that it adds, and what it found."""
    from aimscope import api
    from aimscope.analysis.audit.kept import KeptResults
    from aimscope.analysis.audit.run import audit, audit_reading
    from aimscope.analysis.audit.scope import Scope
    from aimscope.editing.opening import load_reading
    from aimscope.game.gameplay.simulation import Simulation

    _warm_up()
    before = peak_megabytes()
    if what == "audit":
        opening, _ = _timed(lambda: Simulation(load_reading(old).scene))
        seconds, result = _timed(lambda: audit_reading(reading := load_reading(old), reading.scene.settings))
        found: object = [len(result.targets), opening]
    elif what == "diff":
        seconds, effects = _timed(lambda: api.diff(new, old=old))
        found = sorted({cause["name"] for effect in effects for cause in effect["causes"]})
    elif what == "follow":
        scene = load_reading(new).scene
        kept = KeptResults.of(scene)
        seconds, result = _timed(lambda: audit(scene, scene.settings, kept=kept))
        touched, _ = _timed(lambda: audit(scene, scene.settings, scope=Scope(result.worked_out)))
        found = [len(result.worked_out), touched]
    else:
        seconds, found = _timed(lambda: len(api.props(old)))
    print(json.dumps([seconds, peak_megabytes() - before, found]))


def _props_scene(count: int) -> dict:
    """Returns a scene with `count` definitions, of which every third has too little collision."""
    assets = {}
    for number in range(count):
        half = [10 + number % 30, 8 + number % 7, 6 + number / 20]
        solid = [side / 2 for side in half] if number % 3 == 0 else half
        assets[f"SM_{number}"] = {"collision": [{"box": solid}], "visual": [{"box": half}]}
    pickup = [{"type": "Pickup", "scope": ["actor"]}]
    definitions = [
        {"id": f"Prop_{name}", "meshes": [{"id": "body", "asset": name}], "capabilities": pickup} for name in assets
    ]
    return {"assets": assets, "definitions": definitions, "actors": []}


def main() -> None:
    """Reports each measure. Each runs in a process of its own, and they share one cache, as a user's commands do."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["AIMSCOPE_LEVEL_CACHE"] = str(Path(folder, "cache"))
        document = level(_PRIMITIVES)
        today = Path(folder, "level.scene.json")
        yesterday = Path(folder, "yesterday.scene.json")
        for file in (today, yesterday):
            file.write_text(json.dumps(document))
        whole, memory, (targets, _) = in_a_new_process(__file__, "audit", today, "")
        again, _, (_, opening) = in_a_new_process(__file__, "audit", today, "")
        report(
            "a second audit with nothing changed",
            f"{again:.2f} s",
            f"{opening:.2f} s to open the level",
            again / opening,
            at_most=2,
        )

        today.write_text(json.dumps(_with_a_buried_item(document)))
        follow, _, (touched, alone) = in_a_new_process(__file__, "follow", "", today)
        report(
            "the audit after that move, as the window runs it",
            f"{follow:.2f} s",
            f"{alone:.2f} s for the {touched} targets that it touches",
            follow / alone,
            at_most=2,
        )
        seconds, added, causes = in_a_new_process(__file__, "diff", yesterday, today)
        assert len(causes) == 1 and causes[0].startswith("Clutter"), causes
        report(
            f"a diff after one actor has moved, {targets:,} targets",
            f"{seconds:.1f} s",
            f"{whole:.0f} s, a whole audit",
            seconds / whole,
            at_most=0.05,
        )
        report(
            "the memory that this diff adds",
            f"{added:.0f} MB",
            f"{memory:.0f} MB, that audit",
            added / max(memory, 1),
            at_most=1.5,
        )

        times = []
        for count in _PROPS:
            file = Path(folder, f"props-{count}.scene.json")
            file.write_text(json.dumps(_props_scene(count)))
            times.append(in_a_new_process(__file__, "props", file, "")[0])
        report(
            f"`props` for {_PROPS[1]} definitions",
            f"{times[1]:.1f} s",
            f"{times[0]:.2f} s for a tenth",
            times[1] / times[0],
            at_most=10,
        )


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(*sys.argv[1:])
    else:
        main()
