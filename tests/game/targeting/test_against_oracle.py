"""The compiled resolver against brute force, on seeded random scenes."""

import random
from collections import Counter

import pytest

from aimscope.game.explain.as_json import decision_json
from aimscope.game.explain.table import decision_text
from aimscope.game.gameplay.decision import decide
from aimscope.game.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Transform
from aimscope.scene.settings import Settings
from builders import read
from oracle import Oracle
from random_scenes import random_actor, random_scene, random_settings, random_transform, random_view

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
