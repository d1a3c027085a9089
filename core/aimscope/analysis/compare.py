"""Two settings side by side: the checks that flip, and the part of the focus map that changes hands."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from aimscope.analysis.focus_map import MAP_SIZE, map_focus
from aimscope.checks.expectations import first_mismatch
from aimscope.checks.read_checks import Check
from aimscope.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Pose
from aimscope.overlay.focus_map import NOBODY, FocusMap
from aimscope.progress import Progress, no_progress
from aimscope.scene.settings import Changes, Settings
from aimscope.scene.world.world import PrimitiveRef, World


class FocusDiff(NamedTuple):
    """The share of a focus map that goes from one target to another."""

    before: PrimitiveRef | None
    after: PrimitiveRef | None
    share: float


class MapComparison(NamedTuple):
    """The focus maps of one view under two settings, and what differs between them."""

    before: FocusMap
    after: FocusMap
    focus_diffs: list[FocusDiff]
    """The largest first."""

    @property
    def share(self) -> float:
        return sum(each.share for each in self.focus_diffs)


class CheckDiff(NamedTuple):
    """Each side's first failure, or None where it passes."""

    check: Check
    before: str | None
    after: str | None


def _numbers(focus_map: FocusMap) -> np.ndarray:
    return np.array([*(part.row for part in focus_map.targets), NOBODY, NOBODY]).take(focus_map.cells)


def compare_maps(
    world: World,
    view: Pose,
    before: Settings,
    after: Settings,
    size: tuple[int, int] = MAP_SIZE,
    progress: Progress = no_progress,
) -> MapComparison:
    """The focus map of one view under each of two settings, and what changes hands."""
    maps = [map_focus(world, view, settings, size, progress=progress) for settings in (before, after)]
    old, new = map(_numbers, maps)
    changed, span = old != new, len(world.primitives) + 1
    keys, counts = np.unique((old[changed] + 1) * span + new[changed] + 1, return_counts=True)
    parts = {part.row + 1: part for each in maps for part in each.targets}
    focus_diffs = [
        FocusDiff(parts.get(key // span), parts.get(key % span), count / changed.size)
        for key, count in zip(keys.tolist(), counts.tolist(), strict=True)
    ]
    shared = tuple(parts[number] for number in sorted(parts))
    first, second = (replace(each, marked=changed if focus_diffs else None, colored_among=shared) for each in maps)
    return MapComparison(first, second, sorted(focus_diffs, key=lambda each: -each.share))


def _first_failure(simulation: Simulation, check: Check, settings: Settings) -> str | None:
    """Pictures are left out."""
    simulation.restart()
    simulation.state.settings = settings
    found = first_mismatch(check.steps, simulation)
    return f"step {found[0]}, {found[1]}" if found else None


def compare_checks(
    simulation: Simulation, checks: Sequence[Check], before: Settings, after: Settings, progress: Progress = no_progress
) -> list[CheckDiff]:
    """The checks that pass under one of two settings and fail under the other."""
    check_diffs: list[CheckDiff] = []
    with simulation.borrowed(), simulation.heard_by(lambda _: progress(len(check_diffs) / len(checks))):
        for check in checks:
            check_diffs.append(CheckDiff(check, *(_first_failure(simulation, check, each) for each in (before, after))))
    return [diff for diff in check_diffs if (diff.before is None) != (diff.after is None)]


def focus_diff_text(diff: FocusDiff) -> str:
    """One FocusDiff as a line for people."""
    share = f"{diff.share:.1%}" if diff.share >= 0.0005 else "<0.1%"
    return f"{share} from {diff.before or 'nothing'} to {diff.after or 'nothing'}"


def check_diff_text(diff: CheckDiff) -> str:
    """One CheckDiff as a line for people."""
    return f"now fails: {diff.check.name} ({diff.after})" if diff.after else f"now passes: {diff.check.name}"


def comparison_json(changes: Changes, maps: MapComparison, check_diffs: list[CheckDiff]) -> dict[str, Any]:
    """A comparison as `compare --json` prints it. These keys are a promise to outside scripts."""
    words = {True: "failed", False: "passed"}
    return {
        "set": dict(changes),
        "checks": [
            {"name": check.name, "before": words[bool(before)], "after": words[bool(after)], "failure": before or after}
            for check, before, after in check_diffs
        ],
        "map": {
            "size": list(maps.before.size),
            "changed": maps.share,
            "pairs": [
                {"from": old and str(old), "to": new and str(new), "share": share}
                for old, new, share in maps.focus_diffs
            ],
        },
    }
