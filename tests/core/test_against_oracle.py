"""The compiled resolver against brute force, on seeded random scenes."""

import random
from collections import Counter

import pytest

from aimscope.explain.as_json import decision_json
from aimscope.explain.report import decision_text
from aimscope.gameplay.decision import decide
from aimscope.gameplay.simulation import Simulation
from aimscope.geometry.space import Pose, Transform, look_at
from aimscope.scene.settings import Settings
from builders import capability, read
from oracle import PROFILES, Oracle

SCENES = 60
VIEWS = 12


def vector(chance, low, high):
    return [chance.uniform(low, high) for _ in range(3)]


def random_shape(chance):
    points = [vector(chance, -30, 30) for _ in range(8)]
    faces = [chance.sample(range(8), 3) for _ in range(chance.randint(1, 9))]
    forms = {
        "box": vector(chance, 2, 30),
        "sphere": chance.uniform(2, 30),
        "capsule": [chance.uniform(2, 20), chance.uniform(2, 40)],
        "cylinder": [chance.uniform(2, 20), chance.uniform(2, 30)],
        "convex": points,
        "triangles": {"vertices": points, "faces": faces, "doubleSided": chance.random() < 0.3},
    }
    form = chance.choice(list(forms))
    return {form: forms[form], "location": vector(chance, -15, 15), "rotation": vector(chance, -180, 180)}


def random_transform(chance, reach):
    scale = [factor * chance.choice([1, 1, -1]) for factor in vector(chance, 0.5, 1.6)]
    return {"location": vector(chance, -reach, reach), "rotation": vector(chance, -180, 180), "scale": scale}


def random_actor(chance, name):
    primitives = []
    for number in range(chance.randint(1, 3)):
        primitive = {"id": f"p{number}", **random_transform(chance, 30)}
        primitive["collision"] = [random_shape(chance) for _ in range(chance.randint(1, 2))]
        primitive["profile"] = chance.choice([*PROFILES, "BlockAll"])
        if number and chance.random() < 0.7:
            primitive["parent"] = f"p{chance.randrange(number)}"
        if chance.random() < 0.2:
            primitive["bounds"] = {"center": vector(chance, -10, 10), "extent": vector(chance, 5, 50)}
        elif chance.random() < 0.2:
            primitive["visual"] = [random_shape(chance)]
        primitives.append(primitive)
    scopes = chance.choices(["actor", *(each["id"] for each in primitives)], k=chance.choice([0, 1, 1, 2]))
    capabilities = [capability(scope=scope, Priority=chance.randint(-1, 2)) for scope in scopes]
    return {"id": name, **random_transform(chance, 110), "primitives": primitives, "capabilities": capabilities}


def random_settings(chance):
    return {
        "InteractionRadius": chance.choice([200, 120, 300]),
        "ShortCircuitRadius": chance.choice([60, 0, 150]),
        "MinAimDot": chance.choice([0.85, 0.5, -1]),
        "FocusSwitchHysteresis": chance.choice([0.1, 0.5, 0]),
        "ranking": chance.choice(["three-bucket", "three-bucket", "merged-hits", "no-bounds"]),
        "hysteresis": chance.choice(["angular", "ratio"]),
    }


def compare_from_random_views(chance, document, simulation, seen):
    oracle = Oracle(document)
    for _ in range(VIEWS):
        eye, settings = tuple(vector(chance, -150, 150)), random_settings(chance)
        pitch, yaw, _ = look_at(eye, chance.choice(document["actors"])["location"])
        view = Pose(eye, (pitch + chance.gauss(0, 12), yaw + chance.gauss(0, 12), chance.uniform(-90, 90)))
        incumbent = chance.choice([None, *(actor["id"] for actor in document["actors"])])

        expected = oracle.resolve(*view, incumbent, settings)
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
        document = {"actors": [random_actor(chance, f"A{number}") for number in range(chance.randint(2, 9))]}
        compare_from_random_views(chance, document, Simulation(read(document)), seen)

    # Or the comparison above would prove little.
    outcomes = """Collision Bounds None winner outranked aim-rejected los-rejected bucket hit-distance aim
        only-candidate no-incumbent incumbent-lost same-actor cross-bucket kept switched
        eye-inside-collision eye-inside-bounds"""
    assert [outcome for outcome in outcomes.split() if seen[outcome] < 3] == []


@pytest.mark.parametrize("seed", range(1000, 1010))
def test_the_index_follows_moved_parts(seed):
    chance = random.Random(seed)
    document = {"actors": [random_actor(chance, f"A{number}") for number in range(9)]}
    simulation = Simulation(read(document))
    for actor in document["actors"]:
        moved = random_transform(chance, 150)
        actor["primitives"][0].update(moved)
        part = simulation.world.part(simulation.world.numbers(actor["id"])[0])
        simulation.world.move(part, Transform(*map(tuple, moved.values())))
    compare_from_random_views(chance, document, simulation, Counter())
