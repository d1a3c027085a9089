"""Seeded random flights."""

from aimscope.checks.steps import REFRESH, ChangeSettings, Command, Move, Press, Release
from aimscope.checks.timeline.recording import camera_step
from aimscope.game.gameplay.features.inventory import bag_of
from aimscope.geometry.transforms import Pose, Stance
from aimscope.scene.pose_override import PoseOverride

CHANGES = [
    {"server": "re-resolve"},
    {"server": "validate"},
    {"hysteresis": "ratio"},
    {"MinAimDot": 0.7},
    {"TraceIntervalSeconds": 0.1},
]


def _drifted(chance, values, home, spreads):
    return tuple(
        now + (start - now) * 0.01 + chance.gauss(0, spread)
        for now, start, spread in zip(values, home, spreads, strict=True)
    )


def random_input(chance, simulation):
    """For one tick: mostly a drifting camera that stays near the opening view, and now and then a key or a setting."""
    view, home = simulation.state.view, simulation.scene.player.pose
    steps = []
    if chance.random() < 0.7:
        location = _drifted(chance, view.location, home.location, (2, 2, 0.3))
        rotation = _drifted(chance, view.rotation, home.rotation, (1.5, 2.5, 0))
        steps.append(camera_step(Pose(location, rotation, chance.choice([view.stance] * 30 + list(Stance)))))
    roll = chance.random()
    if roll < 0.035:
        steps.append(Press() if roll < 0.015 else Release())
    elif roll < 0.039:
        steps += [ChangeSettings(chance.choice(CHANGES)), REFRESH]
    elif roll < 0.06 and (carried := list(bag_of(simulation).totals())):
        steps.append(Command(chance.choice(["drop", "drop", "use"]), chance.choice(carried)))
    return steps


def fly(recording, chance, ticks, each_moment=lambda: None):
    for _ in range(ticks):
        recording.tick()
        for step in random_input(chance, recording.simulation):
            recording.apply(step)
        each_moment()


def waver_between_the_cigarettes(apply, wait):
    """A shaky hand, under which today's hysteresis lets the focus flicker."""
    for y in (8, -6, 6, -6, 6, -6):
        apply(Move(PoseOverride(look_at=(60, y / 2, 110))))
        wait(18)
