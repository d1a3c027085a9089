"""Targets are judged with their doors open and shut, and neither a chink nor a shut case counts as a way."""

import copy

import numpy as np
import pytest

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.findings import finding_json
from aimscope.analysis.audit.inspector import Inspector
from aimscope.analysis.audit.run import audit
from aimscope.analysis.audit.scope import Scope
from aimscope.analysis.audit.to_check import check_of
from aimscope.bundled import bundled_scenes
from aimscope.editing.opening import load_scene
from aimscope.game.gameplay.decision import decide
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.routes.reach_map import reach_of
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.targets import target_for
from aimscope.scene.actors import Name
from builders import capability, read, scenery, target
from halls import WIDE, block, chest, divider, gate, hall, item, locked, solid

LOCK = capability("Lockable", "lid", LockTag="Case")


def findings_of(document, actor="Item", cores=None):
    scene = read(document)
    return audit(scene, scene.settings, cores=cores, scope=Scope(actors=(actor,) if actor else ())).findings


def summary(findings):
    return [(str(each.code), each.actor, finding_json(each)["open"]) for each in findings]


def decision_at(document, finding, *, sets_doors=True):
    simulation = Simulation(read(document))
    for door in finding.doors if sets_doors else ():
        door.run(simulation)
    return decide(simulation.resolver, finding.view, simulation.scene.settings)


def reach(scene, name="Item"):
    routes = Routes(Simulation(scene).world, scene.settings)
    return reach_of(routes, target_for(routes.world, Name(name)))


def with_actor(document, changed):
    return {**document, "actors": [changed if each["id"] == changed["id"] else each for each in document["actors"]]}


def actor_of(document, name):
    return copy.deepcopy(next(each for each in document["actors"] if each["id"] == name))


def far_pivot_in_a_drawer(*more):
    document = chest(attachTo="Chest/tray")
    thing = actor_of(document, "Item")
    thing["location"][0] += 400
    thing["primitives"][0]["location"] = [-400, 0, 0]
    furniture = actor_of(document, "Chest")
    furniture["capabilities"] += more
    return with_actor(with_actor(document, thing), furniture)


def case(*more, top=110, gap=0.0, **lid):
    """Item lies in a case on a bench. Its lid slides off, and is `gap` above the case's walls."""
    walls = [block(x, (-25, 25), (0, 20)) for x in ((-20, -18), (18, 20))]
    walls += [block((-18, 18), y, (0, 20)) for y in ((-25, -23), (23, 25))]
    parts = [
        {"id": "shell", "collision": walls},
        {"id": "lid", "collision": [block((-20, 20), (-25, 25), (20 + gap, 22 + gap))], **lid},
    ]
    slide = capability("Sliding", "lid", SlideDirection=[0, 1, 0], OpenDistance=55)
    box = {"id": "Case", "location": [300, 0, top], "primitives": parts, "capabilities": [slide, *more]}
    return hall(solid("Bench", block((278, 322), (-80, 80), (0, top))), box, thing=item(295, 0, top + 5))


def test_an_item_in_a_drawer_is_judged_with_the_drawer_open():
    document = far_pivot_in_a_drawer()
    [finding] = findings_of(document)
    assert summary([finding]) == [("server-refuses", "Item", ["Chest/tray"])]
    assert finding.problem.endswith("This is with Chest/tray open.")
    assert decision_at(document, finding).server.refusal == "out-of-range"
    assert decision_at(document, finding, sets_doors=False).trace.candidate("Item").verdict == "los-rejected"


def test_a_check_of_such_a_finding_sets_the_doors_first(aimscope, write_scene):
    document = far_pivot_in_a_drawer()
    [finding] = findings_of(document)
    scene = read(document)
    check = check_of(finding, Simulation(scene), scene.settings)
    assert check["steps"][0] == {"open": "Chest/tray"}
    assert check["steps"][-1]["expect"]["server"] == "out-of-range"
    assert aimscope("check", write_scene({**document, "checks": [check]}))[0] == 0


def casement(*more):
    """A wide leaf that swings half open, so that its bounds grow over Item."""
    swing = capability("Hinged", OpenAngle=45)
    leaf = target("Leaf", [590, -60, 140], block((-1, 1), (0, 120), (-30, 30)), [swing, *more])
    return hall(leaf, thing=item(570, 10, 140))


def test_a_door_whose_bounds_grow_over_a_neighbour_is_found_unless_it_never_opens():
    loose = [each for each in summary(findings_of(casement(), "Leaf")) if each[0] == "loose-bounds"]
    assert loose == [("loose-bounds", "Leaf", ["Leaf/body"])]
    locked_shut = findings_of(casement(capability("Lockable", LockTag="Leaf")), "Leaf")
    assert Code.LOOSE_BOUNDS not in [each.code for each in locked_shut]


def gate_with_a_rider():
    """The undrawn Volume rides on Gate, and is behind a baffle from Item until Gate has slid towards it."""
    slide = capability("Sliding", SlideDirection=[0, 1, 0], OpenDistance=130)
    door = target("Gate", [585, -160, 150], {"box": [2, 10, 10]}, [slide])
    volume = target("Volume", [-10, 40, 0], {"box": [8, 20, 10]}, profile="OverlapAllDynamic", visual=[])
    baffle = solid("Baffle", block((480, 600), (-92, -90), (0, 300)))
    return hall(door, {**volume, "attachTo": "Gate/body"}, baffle, thing=item(592, 10, 150))


def test_an_open_door_that_steals_the_aim_of_a_neighbour_is_found_on_any_number_of_cores():
    document = gate_with_a_rider()
    findings = findings_of(document, cores=3)
    [stolen] = [each for each in findings if each.code is Code.FOCUS_STOLEN]
    assert summary([stolen]) == [("focus-stolen", "Volume", ["Gate/body"])]
    assert decision_at(document, stolen).focus.part.actor == "Volume"
    assert findings == findings_of(document, cores=1)


def panel_that_slides_over_the_item(**geometry):
    slide = capability("Sliding", SlideDirection=[0, 1, 0], OpenDistance=90)
    handle = target("Handle", [586, -150, 150], {"box": [1, 3, 3]}, [slide])
    panel = scenery("Panel", [0, 60, 0], {"box": [1, 50, 50]}, **geometry)
    return hall(
        handle, {**panel, "attachTo": "Handle/body"}, thing=item(594, 0, 150), tunables={"ShortCircuitRadius": 0}
    )


def test_an_open_door_that_hides_a_target_is_no_fault_unless_the_target_is_got_through_it():
    assert findings_of(panel_that_slides_over_the_item()) == []
    found = findings_of(panel_that_slides_over_the_item(blocksVisibility=False))
    assert summary(found) == [("through-wall", "Item", ["Handle/body"])]


def test_only_the_doors_that_could_matter_are_tried(monkeypatch):
    tried = []
    inspect = Inspector.inspect

    def noting(self, index, doors=(), *more, **keys):
        tried.append((self.posed.as_loaded.targets[index].name.actor, doors))
        return inspect(self, index, doors, *more, **keys)

    monkeypatch.setattr(Inspector, "inspect", noting)
    slide = capability("Sliding", SlideDirection=[-1, 0, 0], OpenDistance=20)
    flaps = [target(f"Flap{n}", [590, 130 * n - 260, 150], {"box": [2, 10, 10]}, [slide]) for n in range(5)]
    assert findings_of(hall(*flaps, thing=item(590, 30, 150)), None) == []
    assert [each for each in tried if each[1]] == [("Item", (2,))]


@pytest.mark.parametrize(("more", "state"), [((), "shut"), ((LOCK,), "locked")])
def test_an_item_that_the_short_circuit_takes_from_its_case_is_taken_while_shut(more, state):
    document = case(*more)
    [finding] = findings_of(document)
    assert summary([finding]) == [("taken-while-shut", "Item", [])]
    assert finding.problem.startswith(f"Item gets the focus while Case/lid is {state}: at ")
    assert finding.problem.endswith("too near for a sight test.")
    assert decision_at(document, finding).focus.part.actor == "Item"


def test_a_crouched_camera_that_pokes_up_into_a_hanging_case_is_no_honest_way():
    document = case(top=124)
    document["actors"] = [actor for actor in document["actors"] if actor["id"] != "Bench"]
    hanging = actor_of(document, "Case")
    hanging["primitives"][0]["collision"].append(block((-20, 20), (-25, 25), (-2, 0)))
    assert [str(finding.code) for finding in findings_of(with_actor(document, hanging))] == ["taken-while-shut"]


def test_a_case_that_loads_open_is_also_tried_shut():
    document = case(location=[0, 55, 0])
    box = actor_of(document, "Case")
    box["capabilities"] = [capability("Sliding", "lid", ClosedPosition=[0, 0, 0], OpenPosition=[0, 55, 0])]
    [finding] = findings_of(with_actor(document, box))
    assert summary([finding]) == [("taken-while-shut", "Item", ["Case/lid"])]
    assert finding.doors[0].written() == [{"shut": "Case/lid"}]


def test_reach_gives_the_honest_way_into_a_case_where_there_is_one():
    assert reach(read(case())).needs == ["open:Case/lid"]
    through_the_lock = reach(read(case(LOCK)))
    assert through_the_lock.views and through_the_lock.needs == []


def test_a_case_too_low_for_the_short_circuit_is_sound():
    assert findings_of(case(top=40)) == []


def test_an_opaque_lid_that_ignores_sight_is_named_and_a_glass_one_is_no_fault():
    document = case(top=40, blocksVisibility=False)
    [finding] = findings_of(document)
    assert finding.problem == (
        "Item gets the focus while Case/lid is shut, through Case/lid, which ignores Visibility."
    )
    assert reach(read(document)).needs == ["open:Case/lid"]
    glass = case(top=40, blocksVisibility=False, color="#a9d4e860")
    assert findings_of(glass) == [] and reach(read(glass)).needs == []


def shuttered(gap):
    """Item lies deep in a niche, whose shutter leaves a level slit at the height of the eye."""
    across, up = (-30, 30), (130, 190)
    walls = [block((470, 600), WIDE, z) for z in ((0, up[0]), (up[1], 600))]
    walls += [block((470, 600), y, up) for y in ((-300, across[0]), (across[1], 300))]
    slats = [block((-1, 1), across, z) for z in ((up[0], 161 - gap / 2), (161 + gap / 2, up[1]))]
    slide = capability("Sliding", SlideDirection=[0, 1, 0], OpenDistance=70)
    shutter = target("Shutter", [472, 0, 0], None, [slide], collision=slats)
    return hall(
        solid("Niche", *walls),
        shutter,
        thing=item(560, 0, 161),
        tunables={"ShortCircuitRadius": 0},
        rules={"ranking": "no-bounds"},
    )


@pytest.mark.parametrize("gap", [0.1, 2.5])
def test_a_crack_is_not_the_way_to_an_item(gap):
    [finding] = findings_of(shuttered(gap))
    assert finding.problem == "Item gets the focus while Shutter is shut, through a crack."
    assert reach(read(shuttered(gap))).needs == ["open:Shutter/body"]


def test_an_item_that_opening_does_not_help_is_missed_with_its_door_open():
    document = shuttered(0)
    document["actors"].append(scenery("Pane", [500, 0, 160], {"box": [1, 30, 30]}, color="#a9d4e860"))
    [finding] = findings_of(document)
    assert summary([finding]) == [("unreachable", "Item", ["Shutter/body"])]
    assert "hidden by Pane" in finding.problem


def test_a_hatch_is_no_crack():
    assert findings_of(shuttered(14)) == [] and reach(read(shuttered(14))).needs == []


def test_a_key_in_the_cottages_middle_drawer_needs_it_open(write_scene):
    level = bundled_scenes()["cottage"].parent / "cottage" / "Content" / "Maps" / "Cottage.umap"
    key = {"id": "Spare", "definition": "CottageKey", "location": [11, 10, 2], "attachTo": "Dresser/drawer_middle"}
    scene = load_scene(write_scene({"format": 2, "level": str(level), "actors": [key]}))
    assert reach(scene, "Spare").needs == ["open:Dresser/drawer_middle"]


def screened(end):
    """A screen up to Y = `end` has a slit a millimetre high at the height of the eye. It hides Item's closest point."""
    slats = [block((300, 330), (-300, end), z) for z in ((0, 160.95), (161.05, 600))]
    thing = item(400, 0, 161)
    thing["primitives"][0]["collision"].append({"box": [5, 5, 5], "location": [-20, 0, -20]})
    return hall(solid("Screen", *slats), thing=thing, rules={"ranking": "no-bounds"})


def test_a_chink_counts_only_where_no_place_is_better():
    assert summary(findings_of(screened(300))) == [("hard-to-aim", "Item", [])]
    assert reach(read(screened(300))).views
    eyes = np.array([view.location for view in reach(read(screened(200))).views])
    assert (eyes[:, 0] > 300).all()


@pytest.mark.parametrize("key_at", [None, -200])
def test_an_item_that_is_taken_through_the_wall_of_a_locked_room_is_taken_while_shut(key_at):
    document = with_actor(locked(key_at), item(14, 200, 150))
    [finding] = findings_of(document)
    assert finding.problem.startswith("Item gets the focus while Gate is locked: at ")
    assert finding.view.location[0] < 0
    assert reach(read(document)).needs == (["open:Gate/leaf"] if key_at else [])


def test_through_the_wall_of_a_room_that_is_not_locked_stays_through_wall():
    document = hall(divider(100, 200), gate(), thing=item(14, 200, 150))
    assert summary(findings_of(document)) == [("through-wall", "Item", [])]
    assert reach(read(document)).needs == []


def test_through_the_door_itself_is_taken_while_shut():
    leaf = target(
        "Gate",
        [0, 0, 100],
        {"box": [2, 50, 100]},
        [capability("Sliding", SlideDirection=[0, 0, 1], OpenDistance=200)],
        blocksVisibility=False,
    )
    document = hall(divider(100, 200), leaf, thing=item(60, 0, 150))
    assert summary(findings_of(document)) == [("taken-while-shut", "Item", [])]
    assert reach(read(document)).needs == ["open:Gate/body"]
