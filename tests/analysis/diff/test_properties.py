import copy
import random

import pytest

from aimscope.analysis.audit.findings import finding_json
from aimscope.analysis.audit.kept import KeptResults
from aimscope.analysis.audit.run import audit
from aimscope.analysis.diff.run import diff
from aimscope.analysis.diff.sides import Side
from builders import capability, read
from halls import KEY, UNLOCKING, block, gate, item, solid

ROOMS = 4
ROOM_CM = 700


def house(chance):
    """Rooms in a row with items on posts and in a cupboard. The second doorway has a door, perhaps locked."""
    end = ROOMS * ROOM_CM
    shell = [block((-20, end + 20), y, (0, 300)) for y in ((-220, -200), (200, 220))]
    shell += [block(x, (-200, 200), (0, 300)) for x in ((-20, 0), (end, end + 20))]
    actors = [solid("Floor", block((0, end), (-200, 200), (-20, 0))), solid("Walls", *shell)]
    for room in range(ROOMS):
        x = room * ROOM_CM
        if room:
            sides = (block((x - 8, x + 8), y, (0, 300)) for y in ((-200, -50), (50, 200)))
            actors.append(solid(f"Divider{room}", *sides, block((x - 8, x + 8), (-50, 50), (200, 300))))
        for number in range(2):
            at = [x + chance.uniform(150, 600), chance.choice([-1, 1]) * chance.uniform(110, 185)]
            height = chance.choice([5, 80, 150])
            actors.append({**item(*at, height), "id": f"Item{room}_{number}"})
        actors.append({**solid(f"Crate{room}", block((-45, 45), (-45, 45), (0, 180))), "location": [x + 80, 150, 0]})
    lock = [capability("Lockable", "leaf", LockTag="G"), capability("Dialogue", "actor", DialogueTreeAsset="DLG_Gate")]
    actors.append({**gate(*(lock if chance.random() < 0.4 else ())), "location": [2 * ROOM_CM, -50, 0]})
    actors.append({"id": "Key", "definition": "Key", "location": [300, 0, 3]})
    return {
        "player": {"location": [100, 0, 161]},
        "definitions": [KEY, UNLOCKING],
        "assets": {"SM_Key": {"collision": [{"box": [6, 6, 3]}]}},
        "actors": actors,
    }


def edit_at_random(chance, document):
    """Moves, adds, deletes or reshapes something, blocks a doorway, or changes a tunable."""
    actors = document["actors"]
    loose = [actor for actor in actors if "location" in actor and actor["id"] != "Gate"]
    actor = chance.choice(loose)
    kind = chance.choice(["move", "move", "block", "block", "bury", "add", "delete", "bounds", "tunable"])
    if kind == "move":
        actor["location"] = [chance.uniform(30, ROOMS * ROOM_CM - 30), chance.uniform(-190, 190), actor["location"][2]]
    elif kind in ("block", "bury"):
        crate = chance.choice([each for each in actors if each["id"].startswith("Crate")] or [actor])
        doorway = [chance.randint(1, ROOMS - 1) * ROOM_CM - 55, 0, 0]
        crate["location"] = doorway if kind == "block" else [*actor["location"][:2], 0]
    elif kind == "add":
        x, y, z = actor["location"]
        actors.insert(2, {**item(x + chance.uniform(-20, 20), y, z + 11), "id": f"New{chance.randrange(10**6)}"})
    elif kind == "delete":
        actors.remove(actor)
    elif kind == "bounds" and "primitives" in actor:
        actor["primitives"][0]["bounds"] = {"center": [0, 0, 0], "extent": [60, 60, 60]}
    else:
        document["tunables"] = {"InteractionRadius": chance.choice([150, 200, 230])}


def results(document, kept):
    scene = read(document)
    result = audit(scene, scene.settings, kept=kept)
    return [finding_json(finding) for finding in result.findings], result.notes, len(result.worked_out)


@pytest.mark.parametrize("seed", range(4))
def test_kept_results_always_equal_a_fresh_audit(seed):
    chance = random.Random(seed)
    document = house(chance)
    kept = KeptResults()
    spared = 0
    for _ in range(6):
        *with_kept, worked_out = results(document, kept)
        *fresh, all_of_them = results(document, KeptResults())
        assert with_kept == fresh
        spared += all_of_them - worked_out
        edit_at_random(chance, document)
    assert spared > 0


def unnoticeably(chance, document):
    """Renames, reorders, recolours and tags, adds what is out of the player's world, and moves by a hair."""
    changed = copy.deepcopy(document)
    actors = changed["actors"]
    for actor in actors:
        if chance.random() < 0.3 and "primitives" in actor:
            actor["id"] += "_renamed"
        elif chance.random() < 0.3 and "primitives" in actor:
            actor["primitives"][0]["color"] = "#3366aa"
        elif chance.random() < 0.3:
            actor["tags"] = ["checked"]
        elif chance.random() < 0.5 and "location" in actor:
            actor["location"] = [value + chance.uniform(0, 0.01) for value in actor["location"]]
    actors.append(solid("OnTheRoof", block((300, 400), (-50, 50), (700, 800))))
    actors.append(solid("UnderTheFloor", block((900, 1500), (-50, 50), (-90, -30))))
    actors.append(solid("Rug", block((200, 500), (-40, 40), (0, 0.5))) | {"tags": ["rug"]})
    actors[-1]["primitives"][0]["profile"] = "NoCollision"
    chance.shuffle(actors)
    return changed | {"name": "Another name"}


@pytest.mark.parametrize("seed", range(6))
def test_changes_that_no_player_could_notice_give_an_empty_diff(seed):
    chance = random.Random(100 + seed)
    document = house(chance)
    for _ in range(3):  # So that it has faults of its own.
        edit_at_random(chance, document)
    result = diff(Side.of(read(document)), Side.of(read(unnoticeably(chance, document))), KeptResults())
    assert result.differences >= 3
    assert [(effect.trend, effect.code, effect.message) for effect in result.effects] == []


def test_a_damaged_cache_is_rebuilt(aimscope, level_cache):
    first = aimscope("audit", "dresser", "--json")
    [file] = level_cache.glob("*.results")
    sound = file.read_bytes()
    file.write_bytes(sound[:100] + bytes(50) + sound[150:])
    assert aimscope("audit", "dresser", "--json") == first
    assert len(file.read_bytes()) == len(sound)
    assert file.read_bytes()[100:150] != bytes(50)


def test_the_results_that_were_used_longest_ago_are_dropped_at_the_limit(monkeypatch):
    monkeypatch.setattr("aimscope.analysis.audit.kept._MOST_BYTES", 2500)
    scene = read({"actors": []})
    kept = KeptResults("a level")
    for name in (b"a", b"b", b"c"):
        kept.put(name, bytes(1000))
    kept.get(b"a", scene)
    kept.save()
    assert [KeptResults("a level").get(name, scene) is not None for name in (b"a", b"b", b"c")] == [True, False, True]
