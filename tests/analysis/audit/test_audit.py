"""The audit: each planted fault, no false alarm, and every finding shown by a resolve at its view."""

import json
import math
import random
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.findings import finding_json
from aimscope.analysis.audit.run import audit
from aimscope.analysis.audit.scope import Scope
from aimscope.analysis.focus_map import map_focus
from aimscope.bundled import bundled_scenes
from aimscope.editing.opening import load_scene
from aimscope.game.gameplay.decision import decide
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.pawn.camera import pawn_center
from aimscope.geometry.overlap import overlap_sphere
from aimscope.geometry.transforms import Pose, Stance, along
from aimscope.scene.world.flags import BLOCKS_PAWN
from builders import CASES, capability, read, scenery, target
from halls import HALLS, block
from oracle import Oracle
from random_scenes import random_actor

PLANTED = [
    ("unreachable", "Fuse"),
    ("locked-away", "Deeds"),
    ("server-refuses", "Ladder"),
    ("focus-swallowed", "Steam"),
    ("cut-off", "Medkit"),
    ("left-behind", "Watch"),
    ("undecided", "Keycard"),
    ("soft-lock", "Battery"),
    ("trap", "ServicePit"),
    ("focus-stolen", "Seat"),
    ("loses-to-background", "CabinetDoor"),
    ("taken-while-shut", "Pills"),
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
    return Oracle({"actors": actors}).resolve(*view[:2], None, settings)["actors"][0]


def assert_reproduced(written, simulation):
    view, settings = Pose(*map(tuple, written["view"].values()), Stance(written["stance"])), simulation.scene.settings
    decision = decide(simulation.resolver, view, settings)
    focus, pick = decision.focus and decision.focus.part, decision.trace.pick
    has_it = bool(
        focus and focus.actor == written["actor"] and written.get("primitive", focus.primitive) == focus.primitive
    )
    is_got = (
        "server-refuses",
        "through-wall",
        "loose-bounds",
        "hard-to-aim",
        "cut-off",
        "focus-stolen",
        "taken-while-shut",
    )
    assert has_it == (written["code"] in is_got) or written["code"] == "locked-away"
    match written["code"]:
        case "server-refuses":
            assert decision.server.refusal == "out-of-range"
        case "focus-swallowed":
            assert (focus, pick.actor) == (None, written["actor"])
            assert any(each.score.hit_kind == "Collision" for each in decision.trace.candidates[1:])
        case "loses-to-background":
            assert focus.actor != written["actor"]
        case "through-wall" if "too near" in written["message"]:
            checked = decide(simulation.resolver, view, settings.changed({"ShortCircuitRadius": 0})).trace
            assert checked.candidate(written["actor"]).verdict == "los-rejected"
        case "loose-bounds":
            assert pick.score.hit_kind == "Bounds"
        case "hard-to-aim":
            made = map_focus(simulation.world, view, settings, (1000, 1000))
            cells = (made.cells[480:520, 480:520] == made.targets.index(focus)).sum()
            assert 0 < cells * math.degrees(2 / 1000) ** 2 < math.pi
    assert not decision.trace.pose_fault
    room, center = np.empty(len(simulation.world.primitives), np.int64), pawn_center(simulation.scene.player, view)
    span = 34 if view.is_crouched else 62
    for height in range(-span, span + 4, 4):
        assert not overlap_sphere(simulation.world.space, BLOCKS_PAWN, along(center, (0, 0, 1), height), 22.4, room)


def test_it_finds_each_planted_fault_and_nothing_else(aimscope):
    status, out, _ = aimscope("audit", "faults", "--json")
    found, simulation = json.loads(out), Simulation(load_scene("faults"))
    assert (status, [(each["code"], each["actor"]) for each in found]) == (1, PLANTED)
    assert [each["severity"] for each in found] == ["error"] * 4 + ["warning"] * 11
    assert [each["primitive"] for each in found if "primitive" in each] == ["door"]
    assert [code for code, _ in PLANTED] == [str(code) for code in Code if code is not Code.UNREADABLE]
    for each in found:
        assert_reproduced(each, simulation)


def test_a_code_is_true_and_is_written_as_its_spelling():
    assert all(Code)
    assert f"{Code.CUT_OFF} [{Code.LOSES_TO_BACKGROUND:>20}]" == "cut-off [ loses-to-background]"


@pytest.mark.parametrize("name", sorted(bundled_scenes().keys() - {"faults"}))
def test_every_other_bundled_scene_has_none(aimscope, name):
    status, out, err = aimscope("audit", name, "--json")
    assert (status, out, "no longer finds" in err) == (0, "[]\n", False)


def test_every_finding_of_a_random_scene_shows_at_its_view_and_is_the_same_on_one_core():
    seen = Counter()
    for seed in range(14):
        chance = random.Random(seed)
        actors = [random_actor(chance, f"A{index}") for index in range(6)]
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
    assert len(seen) >= 6


@pytest.mark.parametrize("height", [10, 100, 161, 220])
@pytest.mark.parametrize("shape", [{"box": [10, 10, 10]}, {"box": [0.3, 0.3, 0.3]}, {"sphere": 8}])
def test_a_lone_thing_in_the_open_is_sound(height, shape):
    assert codes(target("Box", [150, 0, height], shape)) == codes(target("Box", [150, 0, height], shape), GROUND) == []


def test_a_long_object_is_refused():
    scene = load_scene(CASES / "targeting" / "long-object.scene.json")
    assert [(each.code, each.actor) for each in audit(scene, scene.settings).findings] == [
        (Code.SERVER_REFUSES, "Rail")
    ]


def test_a_trigger_around_the_player_swallows_the_focus():
    cloud = {"id": "Cloud", "triggers": [{"id": "gas", "kind": "Box", "extent": "(X=500 Y=500 Z=300)"}]}
    placed = {"id": "Cloud", "definition": "Cloud"}
    found = codes(placed, target("Box", [100, 0, 100]), definitions=[cloud])
    assert found == [("unreachable", "Box/body"), ("focus-swallowed", "Cloud")]


def test_glass_loses_to_what_is_behind_it():
    window = target(
        "Window",
        [0, 0, 120],
        {"box": [1, 40, 2], "location": [0, 0, -38]},
        visual=[{"box": [1, 40, 40], "color": "#a9d4e860"}],
    )
    document = {"actors": [window, target("Can", [50, 0, 110], {"sphere": 4})]}
    scene = read(document)
    [finding] = audit(scene, scene.settings).findings
    assert (finding.code, finding.actor) == (Code.LOSES_TO_BACKGROUND, "Window")
    assert nearest_visible(document, finding.view)["actor"] == "Window"


def test_a_fragment_stands_on_a_plane_and_says_so_but_a_scene_with_a_floor_has_no_other(aimscope, write_scene):
    box, ledge = target("Box", [0, 0, 520]), scenery("Ledge", [0, 0, 500], {"box": [200, 200, 10]})
    assert codes(box, ledge) == [("cut-off", "Box/body")]
    assert codes(box, ledge, player={"location": [100, 0, 671]}) == codes(box, player={"location": [100, 0, 600]}) == []
    assert codes(target("Box", [1200, 0, 20]), ledge, player={"location": [100, 0, 671]}) == [
        ("unreachable", "Box/body")
    ]
    path = write_scene({"actors": [box]})
    assert "a plane at Z = 0 stands in" in aimscope("audit", path)[1]
    assert json.loads(aimscope("audit", path, "--json")[1])[0]["standInFloor"] == 0


def test_a_start_may_lie_exactly_on_its_floor_and_one_over_nothing_is_said(aimscope, write_scene):
    document = HALLS["ledge too high"][0](1) | {"starts": [[200, 0, 216], [5000, 0, 0]]}
    assert aimscope("audit", write_scene(document))[1].splitlines() == [
        "The pawn has no floor or no room under the start at 5000, 0, 2.",
        "Targets: 1. Errors: 0. Warnings: 0. Accepted: 0.",
    ]


def test_a_finding_is_seen_from_the_room_behind_the_wall_although_its_door_is_far_off():
    wall = scenery("Wall", [300, -100, 150], {"box": [4, 800, 150]})
    assert only_finding(wall, target("Switch", [294, -100, 150], {"box": [2, 5, 5]})).code is Code.THROUGH_WALL


def test_a_place_on_the_target_itself_does_not_count_but_one_on_its_own_deck_does():
    pillar = target("Box", [0, 0, 500], {"box": [100, 100, 10]})
    assert codes(pillar) == [("unreachable", "Box/body")]
    pillar["primitives"].append({"id": "deck", "location": [0, 0, -20], "collision": [{"box": [160, 160, 10]}]})
    assert codes(pillar, starts=[[140, 0, 600]]) == []


def test_it_keeps_out_of_the_void_behind_a_levels_own_floor():
    switch, wall = (
        target("Switch", [292, 0, 150], {"box": [2, 5, 5]}),
        scenery("Wall", [300, 0, 130], {"box": [6, 300, 130]}),
    )
    assert codes(switch, wall, scenery("Floor", [0, 0, -5], {"box": [300, 300, 5]})) == []
    assert codes(switch, wall) == codes(switch, wall, GROUND) == [("through-wall", "Switch/body")]


def test_what_only_aiming_aside_gets_is_hard_to_aim_at():
    volume = target("Volume", [0, 0, 30], {"box": [25, 25, 30]}, profile="OverlapAllDynamic", visual=[])
    assert codes(volume, target("Key", [0, 0, 10], {"sphere": 2})) == [
        ("focus-stolen", "Volume"),
        ("hard-to-aim", "Key/body"),
    ]


@pytest.mark.parametrize("profile", ["OverlapAll", "OverlapAllDynamic"])
def test_an_item_that_only_overlaps_is_drawn_and_steals_nothing(profile):
    coin = target("Coin", [-30, 0, 110], {"box": [8, 8, 8]}, profile=profile)
    assert codes(coin, target("Item", [0, 0, 105], {"box": [5, 5, 5]})) == []


def test_nothing_is_stolen_from_what_the_game_cannot_see_anyway():
    volume = target("Volume", [-130, 0, 110], {"box": [20, 60, 60]}, profile="Trigger", visual=[])
    screen = scenery("Screen", [0, 0, 150], {"box": [90, 90, 150]}, visual=[])
    found = codes(volume, screen, target("Item", [0, 0, 105], {"box": [5, 5, 5]}))
    assert ("focus-stolen", "Volume") not in found
    assert ("unreachable", "Item/body") in found


def test_advice_for_a_shared_cause_is_promised_only_where_there_is_some():
    poles = [target(f"Pole{index}", [0, 900 * index, 100], {"box": [450, 3, 3]}) for index in range(4)]
    scene = read({"actors": [pole | {"class": "BP_Pole"} for pole in poles]})
    refused = [each for each in audit(scene, scene.settings).findings if each.code is Code.SERVER_REFUSES]
    assert len(refused) == 4
    assert [each.advice.startswith("No single edit") for each in refused] == [True] * 4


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
    assert (written["code"], sorted(written["primitives"])) == ("unreachable", ["a", "c"])
    assert written["primitive"] == written["primitives"][0]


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
    assert (status, out.splitlines()[-1]) == (1, "Targets: 22. Errors: 4. Warnings: 11. Accepted: 0.")
    root = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert (root.get("tests"), root.get("failures"), len(root.findall(".//system-out"))) == ("24", "4", 11)
    page = (tmp_path / "report" / "index.html").read_text("utf-8")
    assert [page.count(f"{code}: {actor}") for code, actor in PLANTED] == [1] * len(PLANTED)
    assert page.count("<img") == 2 * len(PLANTED)


def only_finding(*actors, **keys):
    scene = read({"actors": [GROUND, *actors], **keys})
    [finding] = audit(scene, scene.settings).findings
    return finding


@pytest.mark.parametrize(
    ("keys", "cause", "advice"),
    [
        ({"blocksVisibility": False}, "ignores Visibility", "Make Booth block Visibility."),
        ({"collision": []}, "has no collision", "Give Booth collision where it is visible."),
    ],
)
def test_a_drawn_wall_that_sight_passes_is_named_with_its_cause(keys, cause, advice):
    walls = [block(x, (-90, 90), (0, 300)) for x in ((-90, -80), (80, 90))]
    walls += [block((-90, 90), y, (0, 300)) for y in ((-90, -80), (80, 90))]
    walls[-1] = block((-90, 0), (80, 90), (0, 300))  # A way in, so that the cure does not seal the key away.
    finding = only_finding(
        scenery("Booth", [300, 0, 0], **{"collision": walls, "visual": walls} | keys), target("Key", [300, 0, 130])
    )
    assert (finding.code, finding.message) == (
        Code.THROUGH_WALL,
        f"Key gets the focus through Booth, which {cause}. {advice}",
    )


def test_advice_is_the_edit_that_cures_it():
    radio = target(
        "Radio", [200, 0, 120], {"box": [10, 10, 10], "location": [0, 90, 0]}, visual=[{"box": [10, 10, 10]}]
    )
    assert only_finding(radio).advice == "Fit Radio's collision to what is visible."
    door = target("Door", [200, 0, 0], {"box": [2, 60, 100], "location": [0, 60, 100]}, [capability("Hinged")])
    assert only_finding(door).advice.endswith("so that its hinge or slide stays put.")
    lamp = target("Lamp", [200, 0, 400])
    drop = int(only_finding(lamp).advice.removeprefix("Move Lamp ").removesuffix(" cm down."))
    assert [codes(GROUND, target("Lamp", [200, 0, 400 - each])) for each in (drop, drop - 8)] == [
        [],
        [("unreachable", "Lamp/body")],
    ]


def test_turning_alone_makes_no_loose_bounds_unless_a_neighbour_loses_aim():
    wardrobe = target("Wardrobe", [300, 0, 100], {"box": [20, 60, 100]}) | {"rotation": [0, 40, 0]}
    assert codes(GROUND, wardrobe) == []
    assert ("loose-bounds", "Wardrobe/body") in codes(GROUND, wardrobe, target("Can", [235, -50, 120], {"sphere": 3}))


def test_a_finding_on_a_stand_in_is_a_warning_that_says_what_to_supply():
    meshes = [{"id": name, "asset": f"/Game/SM_{name}"} for name in ("Lid", "Tray")]
    chest = {"id": "Chest", "meshes": meshes, "capabilities": [capability("Hinged", each["id"]) for each in meshes]}
    written = finding_json(
        only_finding({"id": "Chest", "definition": "Chest", "location": [200, 0, 60]}, definitions=[chest])
    )
    assert (written["code"], written["severity"], written["caveats"]) == (
        "unreachable",
        "warning",
        ["placeholder-geometry"],
    )
    assert "SM_Lid, SM_Tray: supply" in written["message"]


def test_an_actor_whose_looks_are_unknown_gets_no_finding_about_them():
    guard = target(
        "Guard",
        [200, 0, 90],
        {"capsule": [40, 90]},
        [capability(scope="actor")],
        profile="Pawn",
        visual=[],
        bounds={"extent": [45, 45, 90]},
    )
    guard["primitives"].append({"id": "mesh", "asset": "SK_Guard"})
    assert codes(GROUND, guard, assets={"SK_Guard": {"visual": [{"box": [10, 10, 10]}]}}) != []
    assert [each for each in codes(GROUND, guard) if each[0] != "server-refuses"] == []


@pytest.mark.parametrize(
    ("hall", "size", "words"),
    [
        ("gap too narrow", 0.125, "a gap in Divider is 30 cm wide"),
        ("crawlway too low", 0, "a gap under Divider is 70 cm high"),
        ("ledge too high", 0.47, "a ledge of 163 cm"),
        ("chasm too wide", 0.45, "a gap of 650 cm in the floor"),
        ("key behind", 0, "Gate is locked, and unlocking it needs Key, which cannot be got first"),
        ("no key", 0, "Key, which nothing in the scene gives"),
        ("loose in a drawer", 0, "Attach Item to Chest/tray."),
    ],
)
def test_the_message_names_what_is_in_the_way_and_the_old_acceptance_covers_it(hall, size, words):
    scene = read(
        HALLS[hall][0](size) | {"acceptedFindings": [{"code": "unreachable", "actor": "Item", "reason": "So."}]}
    )
    [finding] = audit(scene, scene.settings, scope=Scope(["Item"])).findings
    assert words in finding.message
    assert finding.accepted == "So."


def test_findings_on_one_island_share_a_row_and_a_part_can_be_audited_alone(aimscope, write_scene):
    document = HALLS["ledge too high"][0](1)
    path = write_scene(document | {"actors": [*document["actors"], target("Other", [450, 200, 300])]})
    out = aimscope("audit", path)[1]
    assert (out.count("[cut-off]"), "The same cause, the floor around" in out) == (1, True)
    for options, actors in (
        ((), ["Item", "Other"]),
        (("--actor", "other"), ["Other"]),
        (("--near", "450,0,300,50"), ["Item"]),
    ):
        assert [each["actor"] for each in json.loads(aimscope("audit", path, "--json", *options)[1])] == actors
    assert aimscope("audit", path, "--near", "1,2,3")[0] == 2


def test_control_characters_are_shown_escaped_and_a_scale_of_0_is_a_warning(aimscope, write_scene):
    name = "Key\nErrors: 0.\x1b[2J"
    path = write_scene(
        {"actors": [target(name, [100, 0, 161]) | {"scale": [1, 0, 1]}, target(name + "2", [0, 0, 900])]}
    )
    for command in (["audit"], ["resolve"], ["actors"], ["why", name], ["reach", name], ["map"]):
        _, out, err = aimscope(command[0], path, *command[1:])
        assert ("Key\\nErrors: 0.\\x1b[2J" in out, "\x1b" in out + err, "A scale of 0" in err) == (True, False, True), (
            command
        )


def test_progress_rises_and_raising_from_it_stops_the_audit():
    scene, shares = load_scene("apartment"), []
    audit(scene, scene.settings, shares.append)
    assert len(shares) > 5 and shares == sorted(shares)

    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        audit(scene, scene.settings, stop)
