"""Why, why not, and the remedies."""

import json
import random
from collections import Counter
from unittest import mock

import pytest

from aimscope.analysis.why.answer import why, why_json
from aimscope.analysis.why.reasons import Question
from aimscope.game.gameplay.decision import decide
from aimscope.game.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Pose, Stance
from aimscope.scene.actors import Name
from aimscope.scene.settings import Settings
from builders import capability, read, reading_of, run_ticks, scene, scenery, target
from gated_rooms import Rooms
from halls import HALLS
from random_scenes import random_scene, random_settings, random_view


def ask(document, name, incumbent=None, simulation=None):
    simulation = simulation or Simulation(read(document))
    question = Question(
        simulation.resolver, Name(*name.split("/")), simulation.state.view, simulation.state.settings, incumbent
    )
    return why(question, reading_of(document))


def texts(answer):
    return [remedy.text for remedy in answer.remedies]


def test_every_remedy_gives_the_focus():
    seen = Counter()
    for seed in range(90):
        chance = random.Random(seed)
        document = random_scene(chance)
        document["actors"].append(scenery("Pane", [0, 0, 0], {"box": [1, 90, 90]}))
        actor = chance.choice(document["actors"][:-1])
        meshes = [given["scope"][0] for given in actor["capabilities"] if given["scope"] != ["actor"]]
        name = Name(actor["id"], chance.choice([None, *meshes]))
        view, settings = (
            random_view(chance, document),
            Settings().changed(random_settings(chance) if seed % 2 else {"ShortCircuitRadius": 0}),
        )
        # A pawn so small that it often has room, on the plane that stands in under its feet.
        pawn = {"radius": 5, "halfHeight": 5, "pitchLimits": [-90, 90], "cameraOffset": [0, 0, 0]}
        document["player"] = {"location": view.location, **pawn}
        simulation = Simulation(read(document))
        incumbent = chance.choice([None, *(listed["id"] for listed in document["actors"])])
        answer = why(Question(simulation.resolver, name, view, settings, incumbent), reading_of(document))

        now = decide(simulation.resolver, view, settings, incumbent).focus
        assert answer.has_focus == bool(now and now.part.answers_to(name))
        assert name.actor in answer.reason.text
        assert answer.reason.margin is None or answer.reason.margin.value >= 0
        for remedy, written in zip(answer.remedies, json.loads(json.dumps(why_json(answer)))["remedies"], strict=True):
            resolver = Simulation(read(remedy.scene)).resolver if remedy.scene else simulation.resolver
            moved = written.get("view") or written.get("viewAfterEdit")
            after = Pose(*map(tuple, moved.values()), Stance(written.get("stance", "standing"))) if moved else view
            assert not (moved and resolver.resolve(after, settings).pose_fault and not remedy.doors), remedy.text
            for before in (incumbent, None):
                focus = decide(resolver, after, settings.changed(written.get("set", {})), before).focus
                assert focus and focus.part.answers_to(name), remedy.text
            seen[remedy.text.split()[0]] += 1
        seen[answer.reason.verdict] += 1
    kinds = "Turn Move Lower Raise Aim Make winner outranked aim-rejected los-rejected out-of-range not-interactable"
    assert [kind for kind in kinds.split() if not seen[kind]] == []


def test_outside_the_cone_it_gets_the_smallest_turn_and_the_highest_aim_dot():
    answer = ask(scene(target("Bottle", [100, 100, 0], {"sphere": 5})), "Bottle")
    assert answer.reason.text == "Bottle is 13.2 degrees outside the aim cone."
    assert answer.reason.margin == (pytest.approx(45 - 31.788, abs=0.001), "degrees")
    assert texts(answer) == ["Turn 13.3 degrees right", "Lower MinAimDot to 0.70, for the whole game"]


def test_out_of_reach_it_gets_the_shortest_step_and_the_least_radius():
    answer = ask(scene(target("Box", [244.5, 0, 0])), "Box")
    assert answer.reason.text == "Box is 34 cm beyond the player's reach of 200 cm."
    assert texts(answer) == [
        "Move 35 cm forward",
        "Move Box 35 cm along -X",
        "Raise InteractionRadius to 235, for the whole game",
    ]


def test_behind_a_pane_it_is_told_of_the_pane():
    pane = scenery("Pane", [70, 0, 0], {"box": [1, 40, 40]}, color="#a9d4e860")
    answer = ask(scene(target("Box", [100, 0, 0]), pane), "Box")
    assert answer.reason.text == "Box is hidden by Pane, 21 cm in front of it."
    assert texts(answer)[1:] == [
        "Move Box 63 cm up",
        "Stop Pane blocking Visibility",
        "Raise ShortCircuitRadius to 90, for the whole game",
    ]


def test_loose_bounds_are_named_from_both_sides():
    pack = target("Pack", [100, 30, 0], bounds={"extent": [20, 40, 20]})
    answer = ask(scene(pack, target("Bottle", [150, 0, 0])), "Pack")
    assert (
        answer.reason.text == "Pack is hit 60 cm sooner, but only on its bounds, while Bottle is hit on its collision."
    )
    answer = ask(scene(pack, target("Bottle", [150, 0, 0]), rules={"ranking": "merged-hits"}), "Bottle")
    assert texts(answer)[-2:] == ["Tighten Pack's bounds", "Set ranking to three-bucket, as in today's game"]


def test_glass_is_offered_collision_only_where_that_helps():
    window = target("Window", [100, 0, 0], {"box": [1, 40, 2], "location": [0, 0, -40]}, visual=[{"box": [1, 40, 40]}])
    assert "Give Window collision where it is visible" in texts(
        ask(scene(window, target("Can", [150, 0, 0])), "Window")
    )
    assert not any(remedy.scene for remedy in ask(scene(window, target("Can", [80, 0, 0])), "Window").remedies)


def test_what_the_server_refuses_gets_a_new_pivot_that_leaves_it_in_place():
    rail = {
        **target("Rail", [400, 0, 0], {"box": [20, 150, 5], "location": [0, 140, 0]}),
        "rotation": [0, 90, 0],
        "scale": [2, 1, 1],
    }
    answer = ask(scene(rail), "Rail")
    assert (answer.has_focus, answer.reason.margin) == (True, (100, "cm"))
    [moved] = [remedy.scene for remedy in answer.remedies if remedy.text == "Move Rail's pivot to its middle"]
    assert moved["actors"][0]["location"] == [260, 0, 0]
    before, after = (Simulation(read(document)).refresh() for document in (scene(rail), moved))
    assert (after.trace.pick.score.point, after.server.refusal) == (before.trace.pick.score.point, None)


def test_hysteresis_is_named_with_the_most_that_would_let_go():
    answer = ask(
        scene(target("New", [100, 20, 0], {"sphere": 2}), target("Old", [100, -23, 0], {"sphere": 2})), "New", "Old"
    )
    assert answer.reason.text.startswith("New ranks first, but hysteresis keeps Old")
    assert "Lower FocusSwitchHysteresis to 0.05, for the whole game" in texts(answer)


def test_an_edit_is_tried_with_the_doors_as_they_stand():
    door = target("Door", [70, 0, 0], {"box": [1, 40, 40]}, [capability("Sliding", OpenDistance=200)])
    document = scene(door, scenery("Box", [120, 0, 0]))
    simulation = Simulation(read(document))
    assert texts(ask(document, "Box", simulation=simulation)) == []
    simulation.press()
    run_ticks(simulation, 150)
    assert texts(ask(document, "Box", simulation=simulation)) == ["Make Box interactable"]


def in_a_hall(name, size, location, rotation=(0, 0, 0)):
    return ask(HALLS[name][0](size) | {"player": {"location": location, "rotation": rotation}}, "Item")


def test_the_players_own_remedies_come_first_and_no_tunable_is_more_than_doubled():
    assert texts(in_a_hall("door", 0, [-400, 0, 161]))[0].startswith("Open Gate, move ")
    assert texts(in_a_hall("slot", 0.5, [440, 0, 161]))[0] == "Crouch"
    riding = texts(in_a_hall("rides in a drawer", 0, [215, 0, 161], (-65, 0, 0)))
    assert (riding[0].startswith("Open Chest/tray"), "Attach" in str(riding)) == (True, False)
    assert texts(in_a_hall("loose in a drawer", 0, [215, 0, 161], (-65, 0, 0)))[0].startswith(
        "Attach Item to Chest/tray"
    )
    assert texts(in_a_hall("ledge", 0.5, [-400, 0, 161])) == [mock.ANY]
    assert texts(in_a_hall("ledge too high", 0.5, [-400, 0, 161])) == []
    assert texts(in_a_hall("no key", 0, [-400, 0, 161]))[0].startswith("Open Gate (it starts locked), move ")


@pytest.mark.parametrize("consumes", [False, True])
def test_a_remedy_through_a_lock_says_if_its_key_is_used_up_before(consumes):
    rooms = Rooms(0, 0, 0).key("Key", 0).item(2).gate("A", 1, "Key", consumes=consumes).gate("B", 2, "Key")
    text = texts(ask(rooms.document(), "Item"))[0]
    assert text.startswith("Open A (it starts locked) and open B (it starts locked), move ")
    assert text.endswith("(but the player can never unlock B)") == consumes


def test_every_gate_that_fails_is_told():
    answer = ask(scene(target("Box", [0, 300, 0]), scenery("Pane", [0, 100, 0], {"box": [40, 1, 40]})), "Box")
    assert (answer.reason.verdict, answer.reason.also) == ("out-of-range", ("aim-rejected", "los-rejected"))
    assert answer.reason.text.endswith("outside the aim cone. It is also hidden by Pane, 191 cm in front of it.")


def test_the_margin_is_the_least_step_that_loses_the_focus():
    answer = ask(scene(target("Box", [63, 0, 0]), scenery("Pane", [40, 0, 0], {"box": [1, 90, 90]})), "Box")
    assert answer.reason.margin == (pytest.approx(7, abs=0.3), "cm")
    assert answer.reason.brief.startswith("Box has the focus, and a step of 7 cm or a turn of ")


def test_an_undrawn_rival_is_said_to_be_so_and_can_be_switched_off():
    answer = ask(scene(target("Volume", [60, 0, 0], profile="Trigger"), target("Box", [150, 0, 0])), "Box")
    assert answer.reason.text.endswith("Volume is not drawn.")
    assert "Switch off the collision of Volume, which is not drawn" in texts(answer)


def test_the_command_takes_one_drawer_and_its_view_works_in_resolve(aimscope):
    status, out, _ = aimscope("why", "dresser", "dresser/DRAWER_r3", "--json")
    found = json.loads(out)
    assert (status, found["actor"], found["primitive"], found["verdict"]) == (0, "Dresser", "drawer_r3", "outranked")
    at, rot = (",".join(map(str, vector)) for vector in found["remedies"][0]["view"].values())
    assert (
        json.loads(aimscope("resolve", "dresser", f"--at={at}", f"--rot={rot}", "--json")[1])["focus"]
        == "Dresser/drawer_r3"
    )
    assert json.loads(aimscope("why", "dresser", "Dresser", "--json")[1])["remedies"] == []
    assert aimscope("why", "dresser", "Dreser")[0] == 2


def test_under_a_trace_a_part_beside_the_one_that_is_hit_is_missed(aimscope, write_scene):
    parts = [
        {"id": name, "location": [0, y, 0], "collision": [{"box": [5, 10, 10]}]} for name, y in (("A", 0), ("B", 50))
    ]
    door = {"id": "Door", "location": [100, 0, 161], "interactable": True, "primitives": parts}
    path = write_scene({"format": 3, "rules": {"picker": "trace"}, "actors": [door]})
    assert "Door/B is missed by the trace, by 40 cm." in aimscope("why", path, "Door/B")[1]
