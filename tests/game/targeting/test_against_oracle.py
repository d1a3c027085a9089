"""The compiled resolver against brute force, on seeded random scenes."""

import random
from collections import Counter

import numpy as np
import pytest

from aimscope.game.explain.as_json import decision_json
from aimscope.game.explain.table import decision_text
from aimscope.game.gameplay.decision import decide
from aimscope.game.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Transform
from aimscope.scene.settings import Settings
from builders import capability, read
from oracle import Oracle
from random_scenes import (
    random_actor,
    random_scene,
    random_settings,
    random_trace,
    random_transform,
    random_view,
    vector,
)

SCENES = 60
VIEWS = 12


def compare_from_random_views(chance, document, simulation, seen):
    oracle = Oracle(document)
    for number in range(VIEWS):
        view, settings = random_view(chance, document), random_settings(chance)
        if number == 0:  # Likely inside something.
            view = view._replace(location=tuple(chance.choice(document["actors"])["location"]))
        incumbent = chance.choice([None, *(actor["id"] for actor in document["actors"])])

        expected = oracle.resolve(*view[:2], incumbent, settings)
        decision = decide(simulation.resolver, view, Settings().changed(settings), incumbent)
        found = decision_json(decision)

        for key in ("overlaps", "decidedBy", "hysteresis"):
            assert found[key] == expected[key], key
        for ours, theirs in zip(found["actors"], expected["actors"], strict=True):
            for key in ("actor", "primitive", "verdict", "hitKind", "blockedBy"):
                assert ours[key] == theirs[key], key
            assert ours["point"] == pytest.approx(list(theirs["point"]), abs=1e-6)
            assert [ours["distance"], ours["aimDot"]] == pytest.approx([theirs["distance"], theirs["aimDot"]], rel=2e-7)
            seen.update([ours["verdict"], ours["hitKind"]])
        if found["winner"]:
            pick = incumbent if expected["hysteresis"] == "kept" else expected["actors"][0]["actor"]
            assert decision.trace.pick.actor == pick
            assert pick in decision_text(decision, simulation.world).splitlines()[0]
        seen.update([found["decidedBy"], found["hysteresis"], *found["caveats"]])


def test_random_scenes_resolve_as_brute_force_says():
    seen = Counter()
    for seed in range(SCENES):
        chance = random.Random(seed)
        document = random_scene(chance)
        compare_from_random_views(chance, document, Simulation(read(document)), seen)

    # Or the comparison above would prove little.
    outcomes = """Collision Bounds None winner outranked aim-rejected los-rejected bucket hit-distance aim
        only-candidate no-incumbent incumbent-lost same-actor cross-bucket kept switched
        eye-inside-collision eye-inside-bounds"""
    assert [outcome for outcome in outcomes.split() if seen[outcome] < 3] == []


@pytest.mark.parametrize("seed", range(1000, 1010))
def test_the_index_follows_moved_primitives(seed):
    chance = random.Random(seed)
    document = {"actors": [random_actor(chance, f"A{number}") for number in range(9)]}
    simulation = Simulation(read(document))
    for actor in document["actors"]:
        moved = random_transform(chance, 150)
        actor["primitives"][0].update(moved)
        part = simulation.world.primitive_ref(simulation.world.primitive_slots(actor["id"])[0])
        simulation.world.move(part, Transform(*map(tuple, moved.values())))
    compare_from_random_views(chance, document, simulation, Counter())


def test_a_trace_gives_the_focus_to_the_first_thing_that_it_meets():
    seen = Counter()
    for seed in range(SCENES):
        chance = random.Random(seed)
        document = random_scene(chance)
        oracle, simulation = Oracle(document), Simulation(read(document))
        for _ in range(VIEWS):
            view, settings = random_view(chance, document), random_trace(chance)
            incumbent = chance.choice(document["actors"])["id"]
            distance, winners = oracle.traced(*view[:2], settings)
            decision = decide(simulation.resolver, view, Settings().changed(settings), incumbent)
            pick = decision.trace.pick
            assert bool(pick) == bool(winners), seed
            if pick:
                assert str(pick.score.primitive_ref) in winners
                assert pick.score.distance_cm == pytest.approx(distance, abs=1e-3)
                assert "the trace meets it first" in decision_text(decision, simulation.world)
            seen[bool(settings["TraceRadius"]), "nothing" if distance is None else "won" if pick else "scenery"] += 1
    assert len(seen) == 6
    assert min(seen.values()) > 5


@pytest.mark.parametrize("picker", ["alis", "trace"])
def test_a_touched_trigger_has_the_focus_unless_aim_gives_it_to_something(picker):
    seen = Counter()
    for seed in range(SCENES):
        chance = random.Random(seed)
        document = random_scene(chance) | {"player": {"cameraOffset": [0, 0, 40], "radius": 30, "halfHeight": 70}}
        for actor in document["actors"][1::2]:
            actor["capabilities"] = [capability("Use", "actor", By=chance.choice(["touch", "touch", "other"]))]
        oracle, simulation = Oracle(document), Simulation(read(document))
        for number in range(VIEWS):
            view = random_view(chance, document)
            if number % 2:  # Likely in a trigger.
                view = view._replace(location=tuple(np.add(document["actors"][1]["location"], vector(chance, -60, 60))))
            if picker == "trace":
                settings = random_trace(chance)
                aimed_at = [name.partition("/")[0] for name in oracle.traced(*view[:2], settings)[1]]
            else:
                settings = random_settings(chance)
                ranked = oracle.resolve(*view[:2], None, settings)["actors"]
                aimed_at = [score["actor"] for score in ranked if score["verdict"] == "winner"]
            touched = oracle.touched(np.subtract(view.location, (0, 0, 40)), 30, 70)
            trace = decide(simulation.resolver, view, Settings().changed(settings), None).trace
            assert {candidate.actor for candidate in trace.touched} == touched, seed
            assert (trace.pick and trace.pick.actor) in (aimed_at or touched or [None])
            seen[bool(aimed_at), bool(touched)] += 1
    assert len(seen) == 4
    assert min(seen.values()) > 3
