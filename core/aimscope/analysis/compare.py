"""Two settings side by side: the checks that flip, and the part of the focus map that changes hands."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from aimscope.analysis.focus_map import MAP_SIZE, map_focus
from aimscope.checks.expectations import first_mismatch
from aimscope.checks.read_checks import Check
from aimscope.game.explain.overlay.focus_map import NOBODY, FocusMap
from aimscope.game.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Pose
from aimscope.progress import Progress, no_progress
from aimscope.scene.settings import Changes, Settings
from aimscope.scene.world.world import PrimitiveRef, World

_LEAST_SHARE_SHOWN = 0.0005
"""A smaller share would read as 0.0%."""


class FocusDiff(NamedTuple):
    """The share of a focus map, from 0 to 1, that goes from one target to another. None stands for no focus."""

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
        """Returns the share of the cells, from 0 to 1, at which the two maps give the focus differently."""
        return sum(diff.share for diff in self.focus_diffs)


class CheckDiff(NamedTuple):
    """A check with its first failure under each of two settings, which is None where it passes."""

    check: Check
    before: str | None
    after: str | None


def _focus_slots(focus_map: FocusMap) -> np.ndarray:
    """Returns, for each cell of a map, the slot of the primitive that gets the focus there, or NOBODY."""
    slots = [target.slot for target in focus_map.targets]
    # The cells SWALLOWED and NOBODY, being negative, take the last two entries.
    return np.array([*slots, NOBODY, NOBODY]).take(focus_map.cells)


def _count_pairs(old_slots: np.ndarray, new_slots: np.ndarray, slot_count: int) -> Iterator[tuple[int, int, int]]:
    """Yields each different pair of an old and a new slot in ascending order, with how often it occurs."""
    # Each pair is counted as one integer. The 1 that is added makes room for NOBODY.
    base = slot_count + 1
    codes, counts = np.unique((old_slots + 1) * base + new_slots + 1, return_counts=True)
    for code, count in zip(codes.tolist(), counts.tolist(), strict=True):
        old, new = divmod(code, base)
        yield old - 1, new - 1, count


def compare_maps(
    world: World,
    view: Pose,
    before: Settings,
    after: Settings,
    size: tuple[int, int] = MAP_SIZE,
    progress: Progress = no_progress,
) -> MapComparison:
    """Makes the focus map of a view under each of two settings, and returns both with the shares that change hands.

    The two maps agree on colours, and have the cells that differ marked.
    """
    old_map = map_focus(world, view, before, size, progress=progress)
    new_map = map_focus(world, view, after, size, progress=progress)
    old_slots = _focus_slots(old_map)
    new_slots = _focus_slots(new_map)
    changed = old_slots != new_slots
    target_at = {target.slot: target for target in (*old_map.targets, *new_map.targets)}

    focus_diffs = [
        FocusDiff(target_at.get(old), target_at.get(new), count / changed.size)
        for old, new, count in _count_pairs(old_slots[changed], new_slots[changed], len(world.primitives))
    ]
    focus_diffs.sort(key=lambda diff: -diff.share)

    marked = changed if focus_diffs else None
    all_targets = tuple(target_at[slot] for slot in sorted(target_at))
    return MapComparison(
        replace(old_map, marked=marked, colored_among=all_targets),
        replace(new_map, marked=marked, colored_among=all_targets),
        focus_diffs,
    )


def _first_failure(simulation: Simulation, check: Check, settings: Settings) -> str | None:
    """Plays a check from the start under `settings`, and returns its first failure in words, or None if it passes."""
    simulation.restart()
    simulation.state.settings = settings
    found = first_mismatch(check.steps, simulation)
    if found is None:
        return None
    step_number, mismatch = found
    return f"step {step_number}, {mismatch}"


def compare_checks(
    simulation: Simulation, checks: Sequence[Check], before: Settings, after: Settings, progress: Progress = no_progress
) -> list[CheckDiff]:
    """Plays each check under two settings, and returns those that pass under one and fail under the other.

    Screenshots are not compared. The simulation is put back as it was.
    """
    played: list[CheckDiff] = []
    with simulation.restored_afterwards(), simulation.listening(lambda _: progress(len(played) / len(checks))):
        for check in checks:
            failure_before = _first_failure(simulation, check, before)
            failure_after = _first_failure(simulation, check, after)
            played.append(CheckDiff(check, failure_before, failure_after))
    return [diff for diff in played if (diff.before is None) != (diff.after is None)]


def focus_diff_text(diff: FocusDiff) -> str:
    """Returns a FocusDiff as a line for people, such as "3.2% from Bottle/body to nothing"."""
    share = f"{diff.share:.1%}" if diff.share >= _LEAST_SHARE_SHOWN else "<0.1%"
    return f"{share} from {diff.before or 'nothing'} to {diff.after or 'nothing'}"


def check_diff_text(diff: CheckDiff) -> str:
    """Returns a line for people that says that a check now passes, or that it now fails and how."""
    if diff.after:
        return f"now fails: {diff.check.name} ({diff.after})"
    return f"now passes: {diff.check.name}"


def _check_diff_json(diff: CheckDiff) -> dict[str, Any]:
    return {
        "name": diff.check.name,
        "before": "failed" if diff.before else "passed",
        "after": "failed" if diff.after else "passed",
        "failure": diff.before or diff.after,
    }


def _focus_diff_json(diff: FocusDiff) -> dict[str, Any]:
    return {
        "from": str(diff.before) if diff.before else None,
        "to": str(diff.after) if diff.after else None,
        "share": diff.share,
    }


def comparison_json(changes: Changes, maps: MapComparison, check_diffs: list[CheckDiff]) -> dict[str, Any]:
    """Returns a comparison as `compare --json` prints it. These keys are a promise to outside scripts."""
    return {
        "set": dict(changes),
        "checks": [_check_diff_json(diff) for diff in check_diffs],
        "map": {
            "size": list(maps.before.size),
            "changed": maps.share,
            "pairs": [_focus_diff_json(diff) for diff in maps.focus_diffs],
        },
    }
