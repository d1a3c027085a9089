"""Turns a range of a recording into the shortest check that is found to do the same.

Every shortening is tried on the simulation, so the check that comes out has been seen to pass.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from aimscope.checks.expectations import mismatches
from aimscope.checks.steps import Change, Expect, Move, Screenshot, Step, Wait
from aimscope.gameplay.clock import to_ticks
from aimscope.gameplay.decision import Decision
from aimscope.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Stance, Vec3
from aimscope.progress import Progress, no_progress
from aimscope.reading.diagnostics import input_error
from aimscope.scene.pose_override import PoseOverride
from aimscope.timeline.draft import Item, SameParts, TickRange, draft_range
from aimscope.timeline.recording import KEPT_TICKS, Recording

_TIME_TO_SETTLE = Wait(to_ticks(2))
_MOST_RESOLVES_SPENT_SHORTENING = 5000


def _rounded(items: list[Item], decimals: int) -> list[Item]:
    def short(values: Vec3 | None) -> Vec3 | None:
        return values and (round(values[0], decimals), round(values[1], decimals), round(values[2], decimals))

    def shortened(aim: PoseOverride) -> PoseOverride:
        return PoseOverride(short(aim.location), short(aim.rotation), short(aim.look_at), aim.stance)

    return [
        item._replace(step=replace(item.step, aim=shortened(item.step.aim))) if isinstance(item.step, Move) else item
        for item in items
    ]


class _Trials:
    """A simulation on which shorter lists of steps are tried."""

    def __init__(self, simulation: Simulation, progress: Progress) -> None:
        self._simulation, self._progress = simulation, progress
        self._resolves = 0

    def _count(self, event: object) -> None:
        self._resolves += isinstance(event, Decision)
        self._progress(min(self._resolves / _MOST_RESOLVES_SPENT_SHORTENING, 1.0))

    def play(self, items: list[Item]) -> list[Step] | None:
        """The steps to write, or None if they do not do what the flight did."""
        simulation, steps = self._simulation, []
        runs_before: tuple[str, ...] | None = None
        flickers_before: int | None = None
        simulation.restart()
        with simulation.heard_by(self._count):
            for step, _ in items:
                step.run(simulation)
                if isinstance(step, SameParts):
                    runs_before = simulation.state.executed if runs_before is None else runs_before
                    flickers_before = simulation.state.flickers if flickers_before is None else flickers_before
                    if step != SameParts.as_in(simulation, step.actors):
                        return None
                    continue
                if isinstance(step, Expect) and "executed" in step.expected:
                    # The draft lists the range's own runs; a check counts those of its lead-in too.
                    step = Expect({**step.expected, "executed": [*(runs_before or ()), *step.expected["executed"]]})
                if isinstance(step, Expect) and "flickers" in step.expected:
                    step = Expect({"flickers": (flickers_before or 0) + step.expected["flickers"]})
                if isinstance(step, Expect) and mismatches(step.expected, simulation):
                    return None
                steps.append(step)
        return steps

    def _better(self, items: list[Item], trial: list[Item]) -> list[Item]:
        affordable = self._resolves < _MOST_RESOLVES_SPENT_SHORTENING
        return trial if affordable and len(trial) <= len(items) and self.play(trial) is not None else items

    def shorten(self, items: list[Item]) -> list[Item]:
        items = self._better(items, [item for item in items if not item.optional])
        size = len(items)
        while size > 1:
            size = (size + 1) // 2
            for start in reversed(range(0, len(items), size)):
                if any(item.optional for item in items[start : start + size]):
                    kept = [item for item in items[start : start + size] if not item.optional]
                    items = self._better(items, items[:start] + kept + items[start + size :])
        for i, (step, _) in enumerate(items):
            if isinstance(step, Wait) and step.ticks > _TIME_TO_SETTLE.ticks:
                items = self._better(items, [*items[:i], Item(_TIME_TO_SETTLE), *items[i + 1 :]])
        return items


def _tidied(steps: list[Step], stance: Stance) -> Iterator[Step]:
    """Joins neighbours of one kind, and leaves out what a camera step would not change."""
    joined: list[Step] = []
    for step in steps:
        if step in (Wait(0), Change({})):
            continue
        match joined[-1:], step:
            case [Wait(before)], Wait(ticks):
                joined[-1] = Wait(before + ticks)
            case [Change(changes)], Change(later):
                joined[-1] = Change({**changes, **later})
            case [Expect(expected)], Expect(more):
                joined[-1] = Expect({**expected, **more})
            case [Move(refresh=False)], Move():
                joined[-1] = step
            case _:
                joined.append(step)
    placed = PoseOverride(stance=stance)
    for step in joined:
        if isinstance(step, Move):
            aim, stays = step.aim, step.aim.stance in (None, placed.stance)
            location, rotation, look_at = (
                None if new == old else new for new, old in zip(aim[:3], placed[:3], strict=True)
            )
            # Without its location, a new stance would move the camera.
            news = PoseOverride(location if stays else aim.location, rotation, look_at, None if stays else aim.stance)
            placed = aim._replace(stance=aim.stance or placed.stance)
            if step.refresh or news != PoseOverride():
                yield Move(news, step.refresh)
        else:
            yield step


def check_from(
    recording: Recording,
    first: int,
    last: int,
    name: str,
    picture: Screenshot | None = None,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """A check that does what a range of a recording did.

    As a scene file has it. With `first == last` it is the one view. The simulation is left as it was.
    """
    simulation = recording.simulation
    with simulation.borrowed():
        for run_up_ticks in (None, to_ticks(5), 2 * KEPT_TICKS):
            draft = draft_range(recording, TickRange(first, last, for_a_picture=picture is not None), run_up_ticks)
            for items in (_rounded(draft, 1), _rounded(draft, 3), draft):
                if _Trials(simulation, progress).play(items) is not None:
                    trials = _Trials(simulation, progress)
                    played = trials.play(trials.shorten(items)) or []
                    steps = [*_tidied(played, simulation.scene.player.pose.stance), *([picture] if picture else [])]
                    return {"name": name, "steps": [written for step in steps for written in step.written()]}
    raise input_error("No check was found that plays this stretch the same way again. Start the range earlier.")
