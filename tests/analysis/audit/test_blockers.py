"""The actors in the way are found by trial, and what is not known to stay there is `undecided`."""

import json

import pytest

from aimscope.analysis.audit.result import by_cause
from aimscope.analysis.audit.run import audit
from aimscope.analysis.repro.pack import pack
from aimscope.api import open_scene
from aimscope.editing.opening import load_reading
from aimscope.game.explain.reach import reach_json, reach_sentence
from aimscope.game.routes.reach_map import reach_of
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.targets import target_for
from aimscope.scene.actors import Name
from aimscope.scene.world.world import World
from builders import capability, read
from halls import WIDE, block, divider, gate, hall, item, locked, placed, ramp, solid, terrace
from levels_to_judge import room, scene_over
from writer.package import Name as UnrealName
from writer.package import Ref
from writer.solids import box

NOT_GOT = ("unreachable", "locked-away", "cut-off", "undecided")
BLUEPRINT = {"class": "/Game/BP_Door.BP_Door_C"}


def findings_of(document):
    scene = read(document)
    return [finding for finding in audit(scene, scene.settings, cores=1).findings if str(finding.code) in NOT_GOT]


def verdict(document):
    (finding,) = (finding for finding in findings_of(document) if finding.actor == "Item")
    return finding


def reach(document):
    scene = read(document)
    world = World(scene)
    return reach_of(Routes(world, scene.settings), target_for(world, Name("Item")))


def without(document, names):
    return document | {"actors": [actor for actor in document["actors"] if actor["id"] not in names]}


def leaf(name="Door", x=0, half_width=50, **keys):
    return solid(name, block((x - 2, x + 2), (-half_width, half_width), (0, 200))) | keys


def frame(half_width=50):
    posts = [block((-12, 12), y, (0, 210)) for y in ((-half_width - 10, -half_width), (half_width, half_width + 10))]
    return solid("Frame", *posts)


def second_wall(x):
    return divider(100, 200) | {"id": "Partition", "location": [x, 0, 0]}


def crate(name, x):
    return solid(name, block((x - 30, x + 30), (-48, 48), (0, 150)))


def tunnel():
    return solid("Tunnel", *(block((-100, 100), y, (0, 600)) for y in ((-300, -50), (50, 300))))


IN_THE_WAY = {
    "a door, not its frame or wall": (hall(divider(120, 200), frame(), leaf()), ("Door",)),
    "a narrow door": (hall(divider(80, 200), frame(30), leaf(half_width=30)), ("Door",)),
    "two doors in a row": (hall(divider(100, 200), leaf(), second_wall(-200), leaf("First", -200)), ("First", "Door")),
    "two props before one wall": (hall(tunnel(), crate("Near", -60), crate("Far", 60)), ("Near", "Far")),
    "a wall with no door": (hall(solid("Wall", block((-8, 8), WIDE, (0, 600)))), ("Wall",)),
    "no door that opens": (hall(divider(100, 200), gate(), second_wall(150), leaf(x=150)), ("Door",)),
    "a board that spoils a jump": (terrace(70, solid("Board", block((0, 4), WIDE, (70, 250)))), ("Board",)),
}


@pytest.mark.parametrize("case", IN_THE_WAY)
def test_the_blockers_are_the_fewest_actors_without_which_there_is_a_route(case):
    document, blockers = IN_THE_WAY[case]
    document = placed(document, 31, (700, -90, 12))
    finding = verdict(document)
    assert (str(finding.code), finding.blockers) == ("cut-off", blockers)
    assert all(name in finding.problem for name in blockers)
    assert finding.route[0].feet == reach(without(document, blockers)).route[0].feet


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (terrace(200), "a ledge of 200 cm leads up to Floor"),
        (terrace(200, second_wall(-200), leaf(x=-200)), "a ledge of 200 cm leads up to Floor"),
        (hall(floors=((-500, -340, 0), (300, 600, 0))), "a gap of 640 cm in the floor"),
        (ramp(44.78, 300), "a slope of 44.78° leads up Ramp, and the pawn walks up 44.77°"),
        (placed(ramp(61), 25, (0, 0, 0)), "a slope of 61° leads up Ramp"),
    ],
    ids=["ledge", "ledge behind a door", "gap", "slope", "steep slope"],
)
def test_a_gap_a_ledge_or_a_slope_is_measured_and_has_no_blockers(document, words):
    finding = verdict(document)
    assert (str(finding.code), finding.blockers, finding.route) == ("cut-off", (), ())
    assert words in finding.problem


def test_an_opening_that_is_too_narrow_is_measured():
    finding = verdict(hall(divider(36, 300)))
    assert (finding.blockers, "a gap in Divider is 36 cm wide" in finding.problem) == (("Divider",), True)


def in_a_case(**keys):
    shell = [block((320, 580), (-130, 130), (0, 600))]
    return hall(solid("Case", *shell) | keys, thing=item(450, 0, 100))


def house():
    """Returns a hall whose floor and door are one Blueprint."""
    primitives = [
        {"id": "floor", "collision": [block((-500, 600), WIDE, (-20, 0))]},
        {"id": "leaf", "collision": [block((-2, 2), (-50, 50), (0, 200))]},
    ]
    return without(hall(divider(100, 200), {"id": "House", "primitives": primitives, **BLUEPRINT}), ["Floor"])


def key_behind_a_blueprint():
    document = locked(-450)
    closet = solid("Closet", block((-500, -250), (60, 70), (0, 600)))
    door = solid("Door", block((-254, -250), (70, 300), (0, 600))) | BLUEPRINT
    document["actors"] += [closet, door]
    next(actor for actor in document["actors"] if actor["id"] == "Key")["location"] = [-450, 270, 3]
    return document


UNDECIDED = {
    "Blueprint": (hall(divider(120, 200), frame(), leaf(**BLUEPRINT)), ("Door",), "If Door opens, it can be got."),
    "C++": (hall(divider(100, 200), leaf(**{"class": "/Script/Game.Hatch"})), ("Door",), "the class Hatch does"),
    "ticked": (hall(divider(100, 200), leaf(interactable=True, **BLUEPRINT)), ("Door",), "If Door opens"),
    "Movable": (hall(divider(100, 200), leaf("Slab", movable=True)), ("Slab",), "Slab is saved as Movable"),
    "two": (
        hall(divider(100, 200), leaf(**BLUEPRINT), second_wall(-200), leaf("First", -200, **BLUEPRINT)),
        ("First", "Door"),
        "If First and Door open, it can be got.",
    ),
    "in place of unreachable": (in_a_case(movable=True), ("Case",), "If Case opens or moves away"),
    "in a ticked Blueprint": (in_a_case(interactable=True, **BLUEPRINT), ("Case",), "Case is in the way"),
    "with its own floor": (house(), ("House",), "House is in the way"),
    "before a key": (key_behind_a_blueprint(), ("Door",), "If Door opens"),
    "round foot": (terrace(100), (), "a ledge of 100 cm leads up to Floor, and the pawn jumps 90, but its round foot"),
    "sprint": (hall(floors=((-500, -250, 0), (250, 600, 0))), (), "a gap of 500 cm in the floor"),
    "door and ledge": (
        terrace(100, second_wall(-200), leaf(x=-200, **BLUEPRINT)),
        ("Door",),
        "If Door opens and the player can make that jump",
    ),
    "lift": (
        hall(solid("Lift", block((200, 600), WIDE, (380, 400))) | {"movable": True}, thing=item(450, 0, 405)),
        (),
        "If Lift moves, it may be got.",
    ),
}


@pytest.mark.parametrize("case", UNDECIDED)
def test_what_is_not_known_to_stay_is_undecided_in_the_audit_and_in_reach(case):
    document, blockers, words = UNDECIDED[case]
    finding = verdict(document)
    assert (str(finding.code), finding.severity, finding.blockers) == ("undecided", "warning", blockers)
    assert words in finding.problem
    assert bool(finding.route) == (case != "lift")
    answer = reach(document)
    assert (reach_json(answer)["undecided"], reach_json(answer)["reachable"]) == (True, False)
    assert reach_sentence(answer) == finding.problem


@pytest.mark.parametrize(
    ("document", "code"),
    [
        (hall(divider(100, 200), leaf(**{"class": "/Script/Engine.StaticMeshActor"})), "cut-off"),
        (hall(divider(100, 200), leaf(), crate("Bystander", -200) | BLUEPRINT), "cut-off"),
        (hall(divider(100, 200), leaf(), second_wall(-200), leaf("First", -200, **BLUEPRINT)), "cut-off"),
        (hall(divider(100, 200), leaf(capabilities=[capability("Pickup", "actor")], **BLUEPRINT)), "cut-off"),
        (hall(crate("Bystander", 500) | BLUEPRINT, thing=item(900, 0, 100, **BLUEPRINT)), "unreachable"),
        (terrace(120), "cut-off"),
    ],
    ids=["static", "bystander", "static behind it", "described", "in the void", "ledge"],
)
def test_a_doubt_that_would_not_help_leaves_the_finding_as_it_is(document, code):
    assert (str(verdict(document).code), reach(document).is_undecided) == (code, False)


def test_the_targets_behind_one_obstacle_share_a_row():
    others = [item(x, 200, 5) | {"id": name} for name, x in (("Cup", 500), ("Pen", 300))]
    found = findings_of(hall(divider(100, 200), leaf(**BLUEPRINT), *others))
    assert [(len(group), group[0].cause) for group in by_cause(found)] == [(3, "Door")]


@pytest.mark.parametrize(
    ("door", "code"), [("Blueprint", "undecided"), ("Movable", "undecided"), ("Static", "cut-off"), ("", "cut-off")]
)
def test_a_levels_door_is_judged_by_its_class_and_its_mobility_also_when_packed(
    aimscope, project, tmp_path, door, code
):
    level = room(project, (700, 0, 100))
    sides = [box((-10, low, 0), (10, high, 400)) for low, high in ((-1100, -50), (50, 1100))]
    level.mesh("Wall", project.mesh("SM_Wall", sides), (300, 0, 0))
    mesh = project.mesh("SM_Leaf", [box((-2, -50, 0), (2, 50, 200))])
    if door == "Blueprint":
        blueprint = project.blueprint("BP_Door")
        blueprint.component("Leaf", "StaticMeshComponent", StaticMesh=Ref(mesh))
        level.blueprint("Door", blueprint, (300, 0, 0))
    else:
        mobility = {"Mobility": UnrealName(f"EComponentMobility::{door}")} if door else {}
        level.mesh("Door", mesh, (300, 0, 0), **mobility)
    path = scene_over(level)
    packed = tmp_path / "packed.scene.json"
    packed.write_text(pack(load_reading(path)).text, "utf-8")
    (finding,) = json.loads(aimscope("audit", path, "--json")[1])
    assert (finding["code"], finding["blockers"]) == (code, ["Door"])
    assert open_scene(packed).reach("Key")["undecided"] == (code == "undecided")
