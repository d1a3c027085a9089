"""A game with no set-up, as it is played, asked about and audited."""

import json

from aimscope.api import open_scene
from blueprint_props import Hall, lift, trace_from_the_camera
from writer.assets import profile
from writer.graphs import BOOL, Graph
from writer.package import vector
from writer.project import ProjectWriter
from writer.solids import box, cube


def tracing(hall):
    graph = Graph(hall.player())
    trace, hit = trace_from_the_camera(graph, graph.key("E"), 250.0)
    trace >> graph.call("Interact", hall.usable, kind="Message", target=hit)


def reach_of_the_prize(hall, aimscope):
    """Puts a usable thing at the far end. Gives the sentence of `reach` for it, and the audit's findings."""
    tracing(hall)
    hall.place(hall.usable_prop("BP_Prize")[0], "Prize", (1200, 0, 120))
    hall.project.save()
    findings = json.loads(aimscope("audit", hall.level.file, "--json")[1])
    return aimscope("reach", hall.level.file, "Prize")[1], [(found["code"], found["actor"]) for found in findings]


def test_a_route_passes_a_gate_by_its_button(hall, aimscope):
    gate, _ = hall.gate()
    hall.place(hall.button(gate), "Button", (300, 90, 120), Gate=hall.place(gate, "Gate", (600, 0, 0)))
    sentence, findings = reach_of_the_prize(hall, aimscope)
    assert ("open Gate/Leaf" in sentence, "Gate is moved by Button." in sentence, findings) == (True, True, [])


def test_a_gate_whose_button_is_behind_it_stays_shut(hall, aimscope):
    gate, _ = hall.gate()
    hall.place(hall.button(gate), "Button", (1000, 90, 120), Gate=hall.place(gate, "Gate", (600, 0, 0)))
    assert sorted(reach_of_the_prize(hall, aimscope)[1]) == [("cut-off", "Button"), ("cut-off", "Prize")]


def test_a_gate_that_nothing_known_opens_leaves_the_prize_undecided(hall, aimscope):
    hall.place(hall.gate()[0], "Gate", (600, 0, 0))
    assert [code for code, _ in reach_of_the_prize(hall, aimscope)[1]] == ["undecided"]


def test_an_automatic_door_opens_at_a_touch_on_its_condition(hall, aimscope):
    door = hall.prop("BP_Door", mesh=hall.slab)
    door.component("Box", "BoxComponent", "Root", BoxExtent=vector(150, 100, 100))
    door.variable("HasPower?")
    graph = Graph(door)
    lift(graph, graph.component_event("Box") >> graph.branch(graph.get("HasPower?", BOOL)), 400.0)
    hall.place(door, "Door", (600, 0, 0))
    hall.place(hall.coin(), "Coin", (900, 0, 50))
    sentence, findings = reach_of_the_prize(hall, aimscope)
    assert "Door is moved from within its trigger, on the condition HasPower?, which is taken to hold." in sentence
    assert findings == []
    steps = [
        {"view": {"location": [450, 0, 162], "rotation": [0, 0, 0]}},
        {"wait": 1},
        {"view": {"location": [900, 0, 162]}},
        {"expect": {"executed": ["Door:Use", "Coin:Use"], "verdicts": {"Coin": "not-gathered"}}},
    ]
    assert open_scene(hall.level.file).play(steps) == []


def test_a_thing_that_ignores_the_trace_is_an_error_with_its_fix(hall, aimscope):
    tracing(hall)
    ghost = hall.place(hall.usable_prop("BP_Ghost")[0], "Ghost", (300, 0, 120))
    next(part for part in ghost.package.objects if part.outer is ghost and part.name == "Leaf").properties |= profile(
        "Pawn"
    )
    hall.project.save()
    status, out, _ = aimscope("audit", hall.level.file)
    assert (status, "its collision ignores Visibility" in out, "Make Ghost" in out) == (1, True, True), out
    assert "Picker: trace, a ray of 250 cm on Visibility (from BP_Player). Pawn: BP_Player (from GM_Game)." in out


def test_why_not_speaks_of_the_trace(hall, aimscope):
    tracing(hall)
    hall.place(hall.usable_prop()[0], "Near", (150, 40, 162))
    hall.place(hall.usable_prop("BP_Far")[0], "Far", (300, 0, 162))
    hall.project.save()
    view = ("--at", "0,0,162", "--rot", "0,0,0")
    assert "missed by the trace, by 30" in aimscope("why", hall.level.file, "Near", *view)[1]
    far = aimscope("why", hall.level.file, "Far", *view)[1]
    assert ("beyond the player's reach of 250 cm" in far, "TraceLength" in far, "MinAimDot" in far) == (
        True,
        True,
        False,
    )


def test_a_finding_says_what_was_assumed_and_spares_what_has_a_part_of_unknown_shape(hall, aimscope):
    hall.place(hall.usable_prop("BP_High")[0], "High", (300, 0, 900))
    slider, _, _ = hall.usable_prop("BP_Slider")
    slider.component("Grip", "/Script/Hands.GripComponent", "Root", RelativeLocation=vector(0, 0, -800))
    hall.place(slider, "Slider", (600, 0, 900))
    hall.project.save()
    status, out, _ = aimscope("audit", hall.level.file, "--json")
    [finding] = json.loads(out)
    assert (status, finding["actor"], sorted(finding["caveats"])) == (1, "High", ["assumed-pawn", "assumed-trace"])


def test_what_a_lift_may_lead_to_is_undecided(hall, aimscope):
    tracing(hall)
    platform = hall.project.mesh("SM_Platform", [box((-100, -100, 0), (100, 100, 20))])
    blueprint, graph, event = hall.usable_prop("BP_Lift", mesh=platform)
    lift(graph, event, 580.0)
    hall.place(blueprint, "Lift", (600, 0, 0))
    hall.level.mesh("Landing", platform, (1000, 0, 580), None, (3, 1, 1))
    hall.place(hall.usable_prop("BP_Prize")[0], "Prize", (1100, 0, 700))
    hall.project.save()
    findings = json.loads(aimscope("audit", hall.level.file, "--json")[1])
    assert [(finding["code"], "Lift" in finding["message"]) for finding in findings] == [("undecided", True)], findings


def test_diff_finds_the_gate_that_no_longer_rises_far_enough(tmp_path, aimscope):
    maps = []
    for name, height in (("before", 400.0), ("after", 60.0)):
        project = ProjectWriter(tmp_path / name)
        project.cube = project.mesh("SM_Cube", [cube(10)])
        hall = Hall(project)
        tracing(hall)
        gate, graph, event = hall.usable_prop("BP_Gate", mesh=hall.slab)
        lift(graph, event, height)
        hall.place(gate, "Gate", (600, 0, 0))
        hall.place(hall.usable_prop("BP_Prize")[0], "Prize", (1200, 0, 120))
        project.save()
        maps.append(hall.level.file)
    _, out, err = aimscope("diff", *maps)
    assert ("Prize" in out, "cut-off" in out, "Gate" in out) == (True, True, True), out + err


def test_what_is_too_far_and_aside_is_given_one_distance(hall, aimscope):
    tracing(hall)
    hall.place(hall.usable_prop()[0], "Far", (400, 150, 162))
    hall.project.save()
    told = aimscope("why", hall.level.file, "Far", "--at", "0,0,162", "--rot", "0,0,0")[1]
    assert "beyond the player's reach of 250 cm. The crosshair is not on it either." in told
