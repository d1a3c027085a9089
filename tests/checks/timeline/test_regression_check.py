"""Flickers, the hysteresis that calms them, and the check that keeps them calm."""

import json

import pytest

from aimscope.bundled import bundled_scenes
from aimscope.checks.steps import REFRESH, Move
from aimscope.checks.timeline.hysteresis_search import HYSTERESIS, find_hysteresis
from aimscope.checks.timeline.recording import Recording
from aimscope.checks.timeline.regression_check import regression_check_from
from aimscope.editing.opening import load_scene
from aimscope.editing.operations import with_settings
from aimscope.game.gameplay.simulation import Simulation
from aimscope.scene.pose_override import PoseOverride
from builders import scene, simulate, target
from flights import waver_between_the_cigarettes

A_AND_B = target("A", [100, -30, 0]), target("B", [100, 30, 0])


@pytest.fixture
def shaky():
    recording = Recording(Simulation(load_scene("cigarette")))
    recording.apply(REFRESH)
    waver_between_the_cigarettes(recording.apply, lambda ticks: [recording.tick() for _ in range(ticks)])
    return recording


def under(recording, hysteresis):
    *_, other = recording.rerun({HYSTERESIS: hysteresis})
    return other


@pytest.mark.parametrize(("seconds", "flickers"), [(0, 2), (0.45, 2), (0.6, 0)])
def test_the_expectation_counts_returns_within_half_a_second(aimscope, write_scene, seconds, flickers):
    steps = [step for y in (-30, 30, -30, 30) for step in ({"view": {"lookAt": [100, y, 0]}}, {"wait": seconds})]
    for expected, status in ((flickers, 0), (flickers + 1, 1)):
        checks = [{"steps": [*steps, {"expect": {"flickers": expected}}]}]
        assert aimscope("check", write_scene(scene(*A_AND_B, checks=checks, format=2)))[0] == status


def test_the_smallest_hysteresis_without_flicker_is_found(shaky):
    found = find_hysteresis(shaky)
    assert (shaky.lane.flickers > 1, found.flickers_left, under(shaky, found.hysteresis).lane.flickers) == (True, 0, 0)
    assert under(shaky, found.hysteresis - 0.01).lane.flickers


def test_it_says_so_when_every_hysteresis_flickers():
    recording = Recording(simulate(A_AND_B[0]))
    for yaw in (-17, 180, -17):
        recording.apply(Move(PoseOverride(rotation=(0, yaw, 0))))
        for _ in range(18):
            recording.tick()
    assert str(find_hysteresis(recording)).startswith("No hysteresis calms this flight: 0 leaves 1 flicker")


def test_a_saved_check_follows_the_scene_and_fails_without_the_fix(shaky, aimscope, write_scene):
    hysteresis = find_hysteresis(shaky).hysteresis
    calmed = under(shaky, hysteresis)
    guard = regression_check_from(calmed, 0, calmed.last_tick, "calm")
    assert (guard.settings, guard.fails_without) == ({HYSTERESIS: hysteresis}, True)
    assert HYSTERESIS not in json.dumps(guard.check)
    value = json.loads(bundled_scenes()["cigarette"].read_text("utf-8")) | {"checks": [guard.check], "format": 2}
    path = write_scene(with_settings(value, load_scene("cigarette"), guard.settings))
    assert aimscope("check", path)[::2] == (0, "")
    assert aimscope("check", path, "--set", f"{HYSTERESIS}=0.1")[::2] == (1, "")


@pytest.mark.parametrize(("value", "is_told"), [(0.1, True), (0.35, False)])
def test_set_says_when_a_check_overrides_it(aimscope, write_scene, value, is_told):
    steps = [{"tunables": {HYSTERESIS: 0.35}}, {"view": {}}, {"expect": {"broadcasts": 0}}]
    path = write_scene(scene(*A_AND_B, checks=[{"name": "mine", "steps": steps}]))
    err = aimscope("check", path, "--set", f"{HYSTERESIS}={value}")[2]
    assert (f'The check "mine" overrides --set {HYSTERESIS}' in err) == is_told
