"""The audit: each planted fault, no false alarm, and every finding shown by a resolve at its view."""

import json
import math
import random
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest

from aimscope.analysis.audit.findings import Code, finding_json
from aimscope.analysis.audit.run import audit
from aimscope.analysis.focus_map import map_focus
from aimscope.file_formats import load_scene
from aimscope.gameplay.decision import decide
from aimscope.gameplay.simulation import Simulation
from aimscope.geometry.overlap import overlap_sphere
from aimscope.geometry.transforms import Pose, along
from aimscope.navigation.pawn import pawn_center
from aimscope.scene.world.flags import BLOCKS_PAWN
from builders import CASES, capability, read, scenery, target
from oracle import Oracle
from random_scenes import random_actor

PLANTED = [
    ("unreachable", "Medkit"),
    ("server-refuses", "Ladder"),
    ("focus-swallowed", "Steam"),
    ("loses-to-background", "CabinetDoor"),
    ("through-wall", "LightSwitch"),
    ("loose-bounds", "Backpack"),
    ("hard-to-aim", "ResetButton"),
]
GROUND = scenery("Ground", [0, 0, -5], {"box": [900, 900, 5]})


def codes(*actors, **keys):
    scene = read({"actors": list(actors), **keys})
    return [(str(each.code), each.subject) for each in audit(scene, scene.settings).findings]


def nearest_visible(document, view):
    """The actor under the crosshair and its distance, by the oracle, with each primitive's looks as its collision."""
    actors = []
    for actor in document["actors"]:
        primitives = [
            {**each, "collision": each.get("visual", each["collision"]), "profile": "BlockAll"}
            for each in actor["primitives"]
        ]
        actors.append({**actor, "primitives": primitives, "capabilities": [capability(scope="actor", Priority=0)]})
    settings = {**read(document).settings.values, "ShortCircuitRadius": 1000, "InteractionRadius": 1000}
    return Oracle({"actors": actors}).resolve(*view, None, settings)["actors"][0]


def assert_reproduced(written, simulation):
    view, settings = Pose(*map(tuple, written["view"].values())), simulation.scene.settings
    decision = decide(simulation.resolver, view, settings)
    focus, pick = decision.focus and decision.focus.part, decision.trace.pick
    has_it = bool(
        focus and focus.actor == written["actor"] and written.get("primitive", focus.primitive) == focus.primitive
    )
    assert has_it == (written["code"] in ("server-refuses", "through-wall", "loose-bounds", "hard-to-aim"))
    match written["code"]:
        case "server-refuses":
            assert decision.server.refusal == "out-of-range"
        case "focus-swallowed":
            assert (focus, pick.actor) == (None, written["actor"])
            assert any(each.score.hit_kind == "Collision" for each in decision.trace.candidates[1:])
        case "loses-to-background":
            assert focus.actor != written["actor"]
        case "through-wall":
            checked = decide(simulation.resolver, view, settings.changed({"ShortCircuitRadius": 0})).trace
            assert checked.candidate(written["actor"]).verdict == "los-rejected"
        case "loose-bounds":
            assert pick.score.hit_kind == "Bounds"
        case "hard-to-aim":
            made = map_focus(simulation.world, view, settings, (1000, 1000))
            cells = (made.cells[480:520, 480:520] == made.targets.index(focus)).sum()
            assert 0 < cells * math.degrees(2 / 1000) ** 2 < math.pi
    if "stand nowhere" not in written["message"]:
        room, center = np.empty(len(simulation.world.primitives), np.int64), pawn_center(simulation.scene.player, view)
        for height in range(-50, 66, 5):
            assert not overlap_sphere(simulation.world.space, BLOCKS_PAWN, along(center, (0, 0, 1), height), 22.5, room)


def test_it_finds_each_planted_fault_and_nothing_else(aimscope):
    status, out, _ = aimscope("audit", "faults", "--json")
    found, simulation = json.loads(out), Simulation(load_scene("faults"))
    assert (status, [(each["code"], each["actor"]) for each in found]) == (1, PLANTED)
    assert [each["severity"] for each in found] == ["error"] * 3 + ["warning"] * 4
    assert [each.get("primitive") for each in found] == [None, None, None, "door", None, None, None]
    for each in found:
        assert_reproduced(each, simulation)


def test_the_apartment_has_none(aimscope):
    assert aimscope("audit", "apartment", "--json") == (0, "[]\n", "")


def test_every_finding_of_a_random_scene_shows_at_its_view_and_is_the_same_on_one_core():
    seen = Counter()
    for seed in range(14):
        chance = random.Random(seed)
        actors = [random_actor(chance, f"A{number}") for number in range(6)]
        for actor in actors:
            actor["location"][2] += chance.choice([110, 110, 330])
        actors.append(
            {**scenery("Wall", [0, 0, 150], {"box": [3, 300, 150]}), "rotation": [0, chance.uniform(0, 180), 0]}
        )
        scene = read({"actors": actors})
        findings, simulation = audit(scene, scene.settings, cores=3).findings, Simulation(scene)
        assert max(Counter((each.code, each.actor) for each in findings).values(), default=1) == 1
        for finding in findings:
            assert_reproduced(json.loads(json.dumps(finding_json(finding))), simulation)
            seen[finding.code] += 1
        if seed < 3:
            assert findings == audit(scene, scene.settings, cores=1).findings
    assert [code for code in Code if not seen[code]] in ([], [Code.HARD_TO_AIM])


@pytest.mark.parametrize("height", [10, 100, 161, 220])
@pytest.mark.parametrize("shape", [{"box": [10, 10, 10]}, {"box": [0.3, 0.3, 0.3]}, {"sphere": 8}])
def test_a_lone_thing_in_the_open_is_sound(height, shape):
    assert codes(target("Box", [150, 0, height], shape)) == codes(target("Box", [150, 0, height], shape), GROUND) == []


def test_a_long_object_is_refused():
    scene = load_scene(CASES / "targeting" / "long-object.scene.json")
    assert [(each.code, each.actor) for each in audit(scene, scene.settings).findings] == [("server-refuses", "Rail")]


def test_a_trigger_around_the_player_swallows_the_focus():
    cloud = {"id": "Cloud", "triggers": [{"id": "gas", "kind": "Box", "extent": "(X=500 Y=500 Z=300)"}]}
    placed = {"id": "Cloud", "definition": "Cloud"}
    found = codes(placed, target("Box", [100, 0, 100]), definitions=[cloud])
    assert found == [("unreachable", "Box/body"), ("focus-swallowed", "Cloud")]


def test_glass_loses_to_what_is_behind_it():
    window = target("Window", [0, 0, 120], {"box": [1, 40, 2], "location": [0, 0, -38]}, visual=[{"box": [1, 40, 40]}])
    document = {"actors": [window, target("Can", [50, 0, 110], {"sphere": 4})]}
    scene = read(document)
    [finding] = audit(scene, scene.settings).findings
    assert (finding.code, finding.actor) == ("loses-to-background", "Window")
    assert nearest_visible(document, finding.view)["actor"] == "Window"


def test_it_stands_on_upper_floors_basements_ramps_and_meshes_but_not_on_a_shelf():
    box = target("Box", [0, 0, 520])
    assert codes(box, scenery("Floor", [0, 0, 500], {"box": [200, 200, 10]})) == []
    assert codes(box, scenery("Shelf", [0, 0, 500], {"box": [20, 200, 10]})) == [("unreachable", "Box/body")]
    assert codes(box, {**scenery("Ramp", [0, 0, 490], {"box": [200, 200, 10]}), "rotation": [25, 0, 0]}) == []
    assert codes(target("Box", [0, 0, -480]), scenery("Cellar", [0, 0, -500], {"box": [200, 200, 10]})) == []
    corners = [[x, y, z] for z in (900, 510) for x, y in ((-300, -300), (300, -300), (0, 400))]
    assert (
        codes(box, scenery("House", [0, 0, 0], {"triangles": {"vertices": corners, "faces": [[0, 1, 2], [3, 4, 5]]}}))
        == []
    )


def test_a_walkway_and_a_targets_own_deck_are_floors_but_a_plinth_is_not():
    box = target("Box", [0, 0, 520])
    assert codes(box, scenery("Walkway", [0, 0, 500], {"box": [40, 400, 10]})) == []
    assert codes(box, scenery("Plinth", [0, 0, 255], {"box": [55, 55, 255]})) == [("unreachable", "Box/body")]
    box["primitives"].append({"id": "deck", "location": [0, 0, -20], "collision": [{"box": [120, 120, 10]}]})
    assert codes(box) == []


def test_it_keeps_out_of_the_void_behind_a_levels_own_floor():
    switch, wall = (
        target("Switch", [292, 0, 150], {"box": [2, 5, 5]}),
        scenery("Wall", [300, 0, 130], {"box": [6, 300, 130]}),
    )
    assert codes(switch, wall, scenery("Floor", [0, 0, -5], {"box": [300, 300, 5]})) == []
    assert codes(switch, wall) == codes(switch, wall, GROUND) == [("through-wall", "Switch/body")]


def test_what_only_aiming_aside_gets_is_hard_to_aim_at():
    volume = target("Volume", [0, 0, 30], {"box": [25, 25, 30]}, profile="OverlapAllDynamic")
    assert codes(volume, target("Key", [0, 0, 10], {"sphere": 2})) == [("hard-to-aim", "Key/body")]


def test_loose_bounds_count_whatever_the_profile():
    pickup = target("Coin", [0, 0, 60], {"sphere": 10}, profile="OverlapAllDynamic", bounds={"extent": [50, 50, 50]})
    assert codes(pickup) == [("loose-bounds", "Coin/body")]


def test_a_long_reach_is_used_to_its_end():
    assert codes(target("Box", [0, 0, 2300]), tunables={"InteractionRadius": 2500}) == []


def crate(front):
    walls = [{"box": [30, 2, 30], "location": [0, side, 0]} for side in (-30, 30)]
    walls += [{"box": [30, 30, 2], "location": [0, 0, side]} for side in (-30, 30)]
    body = scenery("Crate", [0, 0, 60], collision=[*walls, {"box": [2, 30, 30], "location": [30, 0, 0]}])
    return body, front, target("Box", [0, 0, 45], {"box": [4, 4, 4]})


def test_a_thing_in_a_cupboard_is_sound_but_one_nailed_in_is_not():
    lid = {"box": [2, 32, 32]}
    assert codes(*crate(target("Door", [-30, 0, 60], lid, [capability("Sliding", OpenDistance=70)]))) == []
    assert codes(*crate(scenery("Boards", [-30, 0, 60], lid))) == [("unreachable", "Box/body")]


def chest(*buried):
    drawers = [
        {"id": name, "location": [0 if name in buried else -18, 22 * i - 22, 0], "collision": [{"box": [4, 10, 10]}]}
        for i, name in enumerate("abc")
    ]
    slides = [capability(scope=name) for name in "abc"]
    return {"id": "Chest", "location": [0, 0, 40], "primitives": drawers, "capabilities": slides}, scenery(
        "Block", [0, 0, 40], {"box": [20, 40, 40]}
    )


def test_each_target_mesh_is_tried_and_an_actor_gets_one_finding_for_a_code():
    assert codes(*chest()) == []
    scene = read({"actors": chest("a", "c")})
    [written] = map(finding_json, audit(scene, scene.settings).findings)
    assert (written["code"], written["primitive"], written["primitives"]) == ("unreachable", "a", ["a", "c"])


@pytest.mark.parametrize(
    "actor",
    [
        target("Box", [0, 0, 100], collision=[], visual=[{"sphere": 5}]),
        target("Box", [0, 0, 100], profile="Vehicle"),
        target("Box", [0, 0, 90000]),
        {"id": "Box", "interactable": True},
    ],
)
def test_what_can_never_be_gathered_is_unreachable(actor):
    assert [code for code, _ in codes(actor)] == ["unreachable"]


def test_an_accepted_finding_passes_with_its_reason_and_a_stale_one_is_reported(aimscope, write_scene, tmp_path):
    accepted = [
        {"code": "Unreachable", "actor": "Chest/a", "reason": "It is <b>painted</b> on."},
        {"code": "through-wall", "actor": "Chest", "reason": "Old."},
        {"code": "through-wall", "actor": "Gone", "reason": "Older."},
    ]
    path = write_scene({"actors": chest("a"), "acceptedFindings": accepted})
    status, out, err = aimscope("audit", path, "--json", "--junit", tmp_path / "out.xml")
    assert (status, out) == (0, "[]\n")
    assert "no longer finds through-wall on Chest" in err and 'no actor "Gone"' in err
    assert ElementTree.parse(tmp_path / "out.xml").find(".//skipped").get("message") == "It is <b>painted</b> on."

    path = write_scene({"actors": chest("a", "c"), "acceptedFindings": accepted[:1]})
    assert [each["primitives"] for each in json.loads(aimscope("audit", path, "--json")[1])] == [["c"]]
    path = write_scene({"actors": chest("a"), "acceptedFindings": [{**accepted[0], "reason": " "}]})
    assert (aimscope("audit", path)[0], aimscope("lint", path)[0]) == (2, 1)


def test_junit_fails_only_errors_and_the_report_shows_each_finding(headless, tmp_path):
    status, out, _ = headless("audit", "faults", "--junit", tmp_path / "out.xml", "--report", tmp_path / "report")
    assert (status, out.splitlines()[-1]) == (1, "Targets: 9. Errors: 3. Warnings: 4. Accepted: 0.")
    root = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert (root.get("tests"), root.get("failures"), len(root.findall(".//system-out"))) == ("10", "3", 4)
    page = (tmp_path / "report" / "index.html").read_text("utf-8")
    assert [page.count(f"{code}: {actor}") for code, actor in PLANTED] == [1] * 7
    assert page.count("<img") == 14


def test_progress_rises_and_raising_from_it_stops_the_audit():
    scene, shares = load_scene("apartment"), []
    audit(scene, scene.settings, shares.append)
    assert len(shares) > 5 and shares == sorted(shares)

    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        audit(scene, scene.settings, stop)
