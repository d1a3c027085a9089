import gc
import json
import random
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aimscope.checks.read_checks import read_checks
from aimscope.checks.runner import Runner
from aimscope.checks.steps import REFRESH, Move, Press, Release
from aimscope.checks.timeline.lane import MarkKind, differences
from aimscope.checks.timeline.recording import KEPT_TICKS, Recording
from aimscope.checks.timeline.to_check import check_from
from aimscope.editing.opening import load_scene
from aimscope.files.nodes import Node
from aimscope.game.gameplay.simulation import Simulation
from aimscope.scene.pose_override import PoseOverride
from builders import simulate, target
from flights import fly


def record(name, **player):
    scene = load_scene(name)
    recording = Recording(Simulation(replace(scene, player=replace(scene.player, **player))))
    recording.apply(REFRESH)
    return recording


def wait(recording, ticks):
    for _ in range(ticks):
        recording.tick()


def look(recording, point, ticks=18):
    recording.apply(Move(PoseOverride(look_at=point)))
    wait(recording, ticks)


def tap(recording):
    recording.apply(Press())
    recording.apply(Release())


def moment(simulation):
    world = simulation.world
    present = {
        str(world.primitive_ref(slot)): world.frames.placed[slot].tobytes() for slot in world.present.nonzero()[0]
    }
    seen = simulation.resolver.resolve(simulation.state.view, simulation.state.settings)
    return simulation.snapshot(), simulation.prompt, present, seen


def failures_of(written, recording, **rules):
    scene = recording.simulation.scene
    scene = replace(
        scene, settings=scene.settings.changed(rules), checks=Node(json.loads(json.dumps([written])), "test")
    )
    return Runner(Simulation(scene), None, None).run(read_checks(scene)[0])


@settings(max_examples=12)
@given(
    seed=st.integers(0, 2**32),
    name=st.sampled_from(["dresser", "apartment", "backpack"]),
    latency=st.sampled_from([0, 0.3]),
)
def test_scrubbing_to_any_tick_equals_playing_to_it(seed, name, latency):
    chance, recording = random.Random(seed), record(name, latency_s=latency)
    played = [moment(recording.simulation)]
    fly(recording, chance, 300, lambda: played.append(moment(recording.simulation)))
    for tick in [0, 60, 300, *chance.sample(range(301), 40)]:
        recording.seek(tick)
        assert moment(recording.simulation) == played[tick]


def test_an_hour_keeps_its_last_ten_minutes_and_no_more():
    chance, recording, blocks = random.Random(1), record("cigarette"), []
    for minutes in (12, 48):
        for _ in range(minutes * 3600):
            recording.tick()
            recording.apply(Move(PoseOverride((10, chance.uniform(-20, 20), 161), (-45, chance.uniform(-20, 20), 0))))
        gc.collect()
        blocks.append(sys.getallocatedblocks())
    assert KEPT_TICKS <= recording.last_tick - recording.first_tick < KEPT_TICKS + 60
    assert blocks[1] < blocks[0] * 1.01
    end = moment(recording.simulation)
    recording.seek(recording.first_tick)
    recording.seek(recording.last_tick)
    assert moment(recording.simulation) == end


@pytest.mark.parametrize(("away", "flickers"), [(27, 1), (36, 0)])
def test_a_b_a_within_half_a_second_is_flicker(away, flickers):
    recording = Recording(simulate(target("A", [100, -30, 0]), target("B", [100, 30, 0])))
    for y, ticks in ((-30, 63), (30, away), (-30, 63)):
        look(recording, (100, y, 0), ticks)
    assert [primitive.actor for *_, primitive in recording.lane.bands(recording.last_tick)] == ["A", "B", "A"]
    assert sum(mark.kind is MarkKind.FLICKER for mark in recording.lane.marks) == flickers


def sweep_the_cigarettes():
    recording = record("cigarette")
    for y in range(8, -12, -1):
        look(recording, (62, y, 110), 9)
    return recording


def test_the_incumbent_is_kept_until_it_crosses_the_threshold():
    lane = sweep_the_cigarettes().lane
    kinds = {mark.tick: mark.kind for mark in lane.marks}
    for sample in list(lane.samples)[1:]:
        behind, over = sample.incumbent > sample.challenger, sample.incumbent > sample.threshold
        assert kinds.get(sample.tick) == ("switched" if over else "kept" if behind else None)
    assert set(kinds.values()) == {"kept", "switched"}


def test_a_rerun_differs_only_where_the_change_matters():
    recording = sweep_the_cigarettes()
    [switch] = [mark.tick for mark in recording.lane.marks if mark.kind is MarkKind.SWITCHED]
    for changes, expected in (({"hysteresis": "ratio"}, [(switch, 181)]), ({"server": "re-resolve"}, [])):
        *_, other = recording.rerun(changes)
        assert differences(recording.lane, other.lane, recording.last_tick) == expected


def test_a_rerun_marks_a_different_server_outcome():
    recording = record("dresser")
    wait(recording, 5)
    tap(recording)
    *_, other = recording.rerun({"server": "re-resolve"})
    assert differences(recording.lane, other.lane, 5) == [(5, 6)]


def test_a_flight_becomes_a_few_readable_steps():
    recording = record("dresser")
    wait(recording, 100)
    look(recording, (103, 30, 70), 200)
    tap(recording)
    wait(recording, 1)
    written = check_from(recording, 150, recording.last_tick, "it opens")
    assert written["steps"] == [
        {"view": {"location": [10, -12, 161], "rotation": [-41.7, 24.3, 0]}},
        {"expect": {"focus": "Dresser/drawer_r2"}},
        {"press": True},
        {"expect": {"server": "handled", "executed": ["Dresser/drawer_r2:Sliding"]}},
        {"release": True},
        {"expect": {"focus": "Dresser/drawer_r2", "prompt": "[E] Open", "flickers": 0}},
    ]
    assert failures_of(written, recording) == []
    assert failures_of(written, recording, server="re-resolve")


def test_it_keeps_a_drawer_opened_more_than_ten_minutes_ago():
    recording = record("dresser")
    tap(recording)
    wait(recording, KEPT_TICKS + 200)
    look(recording, (103, -22, 70))
    written = check_from(recording, recording.last_tick, recording.last_tick, "in the way")
    assert written["steps"][:2] == [{"send": "Dresser/drawer_l1"}, {"wait": 2}]
    assert written["steps"][-1] == {"expect": {"focus": "Dresser/drawer_l1", "prompt": "[E] Close"}}
    assert failures_of(written, recording) == []


def test_it_keeps_the_incumbent_only_where_that_matters():
    recording = sweep_the_cigarettes()
    kept = next(mark.tick for mark in recording.lane.marks if mark.kind is MarkKind.KEPT)
    assert check_from(recording, kept, kept, "")["steps"][0] == {"setFocus": "RightCigarette/body"}
    assert len(check_from(recording, 10, 10, "")["steps"]) == 2


@settings(max_examples=25)
@given(
    seed=st.integers(0, 2**32),
    name=st.sampled_from(["dresser", "apartment", "backpack"]),
    latency=st.sampled_from([0, 0.3]),
)
def test_any_stretch_of_any_flight_gives_a_check_that_passes(seed, name, latency):
    chance, recording = random.Random(seed), record(name, latency_s=latency)
    fly(recording, chance, 400)
    before = moment(recording.simulation)
    first = chance.randrange(400)
    written = check_from(recording, first, chance.choice([first, chance.randint(first, 400)]), "flown")
    assert moment(recording.simulation) == before
    assert failures_of(written, recording) == []
