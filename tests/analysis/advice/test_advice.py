"""Advice: it names the cause, moves things sensibly, and once applied leaves nothing new to find."""

import math

import pytest

from aimscope.analysis.advice.footing import Footing
from aimscope.analysis.advice.writing import written
from aimscope.analysis.audit.run import audit
from aimscope.analysis.audit.scope import Scope
from aimscope.analysis.why.answer import why
from aimscope.analysis.why.reasons import Question
from aimscope.bundled import bundled_scenes
from aimscope.editing.opening import load_reading
from aimscope.game.explain.sentence import focus_sentence
from aimscope.game.gameplay.decision import decide
from aimscope.game.routes.doors import DoorState, PosedWorlds, doors_of
from aimscope.game.routes.reach_map import best_view
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.targets import target_for
from aimscope.game.targeting.resolver import Resolver
from aimscope.geometry.transforms import Pose, look_at
from aimscope.scene.actors import Name
from aimscope.scene.world.world import World
from builders import ROOT, capability, read, reading_of, target
from halls import block, chest, divider, gate, hall, item, locked, solid

SHARED_FAULTS = ROOT.parent / "shared" / "faults"
WHOLE = [capability(scope="actor")]


def boxed_in():
    copier = solid("Copier", block((480, 540), (210, 300), (0, 200)))
    files = solid("Files", block((540, 600), (180, 240), (0, 200)))
    return hall(copier, files, thing=target("Item", [570, 270, 90], {"box": [30, 30, 90]}, WHOLE))


def poking():
    wall = solid("Wall", block((200, 230), (-300, 200), (0, 300)))
    shelf = solid("Shelf", block((230, 260), (-130, -70), (96, 100)))
    return hall(wall, shelf, thing=target("Item", [245, -100, 104], {"box": [50, 4, 4]}, visual=[{"box": [14, 4, 4]}]))


def bench(*triggers, scope="actor"):
    volumes = [{"id": name, "profile": "Trigger", "collision": [{"box": [200, 200, 200]}]} for name in triggers]
    seat = target("Item", [100, 0, 25], {"box": [25, 60, 25]}, [capability(scope=scope)])
    return hall(thing=seat | {"primitives": [*seat["primitives"], *volumes]})


def in_a_case(*more):
    walls = [block(x, (-25, 25), (2, 20)) for x in ((-20, -18), (18, 20))]
    walls += [block((-18, 18), y, (2, 20)) for y in ((-25, -23), (23, 25))]
    shell = {"id": "shell", "collision": [block((-20, 20), (-25, 25), (0, 2)), *walls]}
    lid = {"id": "lid", "collision": [block((-20, 20), (-25, 25), (20, 22))]}
    slide = capability("Sliding", "lid", OpenDistance=50)
    case = {"id": "Case", "location": [200, 0, 110], "primitives": [shell, lid], "capabilities": [slide, *more]}
    table = solid("Table", block((178, 222), (-80, 80), (0, 110)))
    return hall(table, case, thing=target("Item", [195, 0, 115], {"box": [3, 3, 3]}, WHOLE))


def on_a_shelf_by_a_wall():
    wall = solid("Wall", block((200, 208), (-300, 200), (0, 600)))
    return hall(wall, solid("Shelf", block((208, 340), (-130, -70), (126, 130))), thing=item(215, -100, 135))


def in_a_drawer_far_from_its_pivot():
    far_off = [{"id": "body", "location": [0, 400, 0], "collision": [{"box": [5, 5, 5]}]}]
    return chest(attachTo="Chest/tray", location=[0, -400, 46], primitives=far_off)


FAULTS = {
    "in a drawer, far from its pivot": (in_a_drawer_far_from_its_pivot(), "Move Item's pivot to its middle."),
    "boxed in": (boxed_in(), ("Move Copier ", "Move Files ")),
    "pokes through a wall": (poking(), "Fit Item's collision to what is visible"),
    "a trigger around it": (bench("zone"), "Give Item/zone an object type that the player does not gather."),
    "two triggers": (bench("a", "b"), "Give Item/a and Item/b an object type"),
    "in a shut case": (in_a_case(), "Lower ShortCircuitRadius to "),
    "in a case with no key": (in_a_case(capability("Lockable", "lid", LockTag="Case")), "Lower ShortCircuitRadius "),
    "on a shelf by a wall": (on_a_shelf_by_a_wall(), "Move Item "),
    "loose in a drawer": (chest(), "Attach Item to Chest/tray."),
    "a crate in the doorway": (
        hall(divider(100, 200), solid("Crate", block((10, 90), (-55, 55), (0, 190)))),
        "Move Crate ",
    ),
    "no key": (locked(0), "Unlock Gate from the start."),
}


def codes_of(actor, findings):
    return {finding.code for finding in findings if finding.actor == actor}


def assert_advice_holds(reading):
    """Applies each piece of advice to the scene's JSON, and audits again. Returns the first audit's findings."""
    scene = reading.scene
    found = audit(scene, scene.settings).findings
    world = World(scene)
    for finding in found:
        if finding.edit is None:
            continue
        assert finding.advice == f"{finding.edit.text}."
        edited = reading.reload(written(finding.edit, reading.value, world)).scene
        assert len(edited.warnings) <= len(scene.warnings), finding.message
        # What an actor takes from others shows only while those are tried.
        scope = Scope() if "focus-" in str(finding.code) else Scope([finding.actor])
        left = codes_of(finding.actor, audit(edited, edited.settings, scope=scope).findings)
        assert left <= codes_of(finding.actor, found) - {finding.code}, finding.message
        after = World(edited)
        for actor in finding.edit.actors:
            assert math.dist(world.middle_of(actor.id), after.middle_of(actor.id)) <= 100.01, finding.message
    return found


@pytest.mark.parametrize("name", FAULTS)
def test_the_advice_for_a_planted_fault_names_its_cause_and_cures_it(name):
    document, advice = FAULTS[name]
    finding = next(finding for finding in assert_advice_holds(reading_of(document)) if finding.actor == "Item")
    assert finding.edit and finding.advice.startswith(advice), finding.message


@pytest.mark.parametrize("path", sorted(bundled_scenes().values()), ids=lambda path: path.name)
def test_the_advice_for_a_bundled_scene_cures_each_finding_and_adds_none(path):
    to_cure = [finding for finding in assert_advice_holds(load_reading(path)) if finding.accepted is None]
    assert sum(finding.edit is not None for finding in to_cure) >= len(to_cure) / 2


@pytest.mark.parametrize(
    "path",
    sorted([*SHARED_FAULTS.rglob("*.scene.json"), *SHARED_FAULTS.rglob("*.umap")]),
    ids=lambda path: path.relative_to(SHARED_FAULTS).as_posix(),
)
def test_the_advice_for_a_shared_fault_scene_cures_each_finding_and_adds_none(path):
    found = assert_advice_holds(load_reading(path))
    assert all(finding.edit for finding in found) or path.parent.name != "blame"


def only_finding(document):
    scene = read(document)
    [finding] = audit(scene, scene.settings, scope=Scope(["Item"])).findings
    return finding


def test_the_message_blames_the_collision_that_pokes_and_the_trigger():
    assert "through Wall: its collision pokes through it." in only_finding(poking()).problem
    assert "taken by Item/zone, which is not drawn." in only_finding(bench("zone")).problem


def test_a_trigger_that_is_all_that_can_be_gathered_is_shrunk():
    document = bench("zone")
    document["actors"][-1]["primitives"][0]["profile"] = "NoCollision"
    [finding] = assert_advice_holds(reading_of(document))
    assert finding.advice == "Shrink Item/zone to what is visible of Item."


def test_advice_that_would_seal_a_thing_in_is_not_given():
    walls = [block(x, (-90, 90), (0, 600)) for x in ((210, 220), (380, 390))]
    walls += [block((210, 390), y, (0, 600)) for y in ((-90, -80), (80, 90))]
    booth = {"id": "Booth", "primitives": [{"id": "body", "collision": walls, "blocksVisibility": False}]}
    finding = only_finding(hall(booth, thing=item(300, 0, 130)))
    assert (str(finding.code), finding.edit) == ("through-wall", None)


@pytest.mark.parametrize(
    ("document", "allowed", "refused"),
    [
        (on_a_shelf_by_a_wall(), [(100, 0, 0), (0, 20, 0)], [(0, 0, 5), (0, 40, 0), (-5, 0, 0), (101, 0, 0)]),
        (in_a_case(), [(15, 0, 0)], [(22, 0, 0), (0, 41, 0), (0, 0, 30)]),
        (boxed_in(), [], [(0, 0, 50), (-10, 0, 0), (0, -10, 0)]),
        (hall(thing=item(595, 0, 150)), [(0, 0, -50), (0, 50, 0)], [(-20, 0, 0), (3, 0, 0)]),
        (hall(solid("Pin", block((29, 30), (2, 3), (0, 4))), thing=item(0, 0, 5)), [(20, 0, 0)], [(30, 0, 0)]),
        (hall(solid("Crate", block((-40, 40), (-40, 40), (0, 70))), thing=item(0, 0, 5)), [(45, 0, 0)], [(38, 0, 0)]),
    ],
    ids=["on a shelf", "in a case", "boxed in", "on a wall", "near a pin", "buried"],
)
def test_a_move_keeps_a_thing_on_its_support_in_its_container_and_out_of_solids(document, allowed, refused):
    footing = Footing(World(read(document)), "Item")
    assert [move for move in (*allowed, *refused) if footing.allows(move)] == allowed


def test_a_door_is_not_moved_out_of_its_doorway():
    world = World(read(locked(0) | {"actors": [*locked(0)["actors"], chest()["actors"][2]]}))
    assert (Footing(world, "Gate").is_movable, Footing(world, "Chest").is_movable) == (False, True)


def edits_under_the_sentence(reading, view, advised=()):
    question = Question(Resolver(World(reading.scene)), Name("Item"), view, reading.scene.settings)
    return [remedy for remedy in why(question, reading, advised=advised).remedies if remedy.scene]


def test_the_buttons_offer_the_findings_advice_by_themselves():
    finding = only_finding(bench("zone"))
    assert edits_under_the_sentence(reading_of(bench("zone")), finding.view)[0].text.startswith(finding.edit.text)


def test_the_buttons_take_the_audits_advice_although_the_thing_has_the_focus():
    reading = reading_of(poking())
    result = audit(reading.scene, reading.scene.settings)
    [finding] = result.findings
    [remedy] = edits_under_the_sentence(reading, finding.view, result.edits_for("Item"))
    assert (remedy.text, remedy.scene) == (
        finding.edit.text,
        written(finding.edit, reading.value, World(reading.scene)),
    )


def test_no_button_lifts_a_thing_or_lets_sight_through_a_wall():
    wall = solid("Wall", block((300, 310), (-300, 200), (0, 110)), block((300, 310), (-300, 200), (120, 600)))
    reading = reading_of(hall(wall, thing=item(400, -100, 5)))
    eye = (290.0, -100.0, 161.0)
    assert edits_under_the_sentence(reading, Pose(eye, look_at(eye, (400, -100, 5)))) == []


def test_the_sentence_says_what_still_hides_a_thing_behind_an_open_door():
    door = gate()
    pickbox = {"id": "pickbox", "profile": "OverlapOnlyPawn", "collision": [block((-5, 5), (0, 100), (0, 200))]}
    door["primitives"].append(pickbox | {"visual": []})
    scene = read(hall(divider(100, 200), door, thing=item(90, 15, 118)))
    closed = World(scene)
    eye = (-70.0, 10.0, 161.0)
    with PosedWorlds(closed).with_doors(DoorState(doors_of(closed, "Gate"))) as world:
        decision = decide(Resolver(world), Pose(eye, look_at(eye, (90, 15, 118))), scene.settings)
        assert focus_sentence(decision, world).startswith("Nothing has the focus: Gate/pickbox hides Item")


def test_going_to_a_long_thing_ends_where_the_server_accepts_e():
    rail = target("Item", [450, 0, 100], block((-500, 0), (-5, 5), (-5, 5)))
    reading = reading_of(hall(thing=rail))
    scene = reading.scene
    world = World(scene)
    resolver = Resolver(world)
    gone_to = best_view(Routes(world, scene.settings), target_for(world, Name("Item")))
    advised = why(Question(resolver, Name("Item"), scene.player.pose, scene.settings), reading).remedies
    for view in (gone_to, *(remedy.view for remedy in advised if "aim at it" in remedy.text)):
        decision = decide(resolver, view, scene.settings)
        assert (decision.focus.part.actor, decision.server.refusal) == ("Item", None)
