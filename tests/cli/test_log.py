"""`aimscope log`, and the reading of a log that is still being written."""

import codecs
import json

import pytest

from aimscope.analysis.log import reader as game_log
from aimscope.analysis.log.reader import LogReader
from builders import ROOT, scene, scenery, target

STAMP = "[2026.01.02-10.11.12:345][ 17]"
# Each label is the other's object name.
LEFT = {**target("Tür", [150, -60, 161]), "name": "Lamp"}
RIGHT = {**target("Lamp", [150, 60, 161]), "name": "Tür"}
ROOM = scene(scenery("Floor", [0, 0, -10], {"box": [900, 900, 10]}), LEFT, RIGHT, format=2, player={})
AT_LEFT, AT_RIGHT, AWAY = (
    "0 -60 88 0 0 0",
    "0.000000 60.000000 88.000000 360.000000 0.000000 0.000000",
    "0 0 88 0 180 0",
)
COTTAGE, TWO_MAPS = ROOT / "scenes" / "cottage", ROOT / "tests" / "cli" / "two-maps.log"
AT_THE_DRESSER = "247 27 88 321 10 0"


def resolved(winner):
    numbers = "hitKind=Collision rayHitDist=117.0 aim=1.000 distance=117.0 priority=0"
    counts = "overlaps=3 candidates=2 aimRejected=1 losRejected=0"
    return f"{STAMP}LogInteraction: Verbose: [InteractionTargeting] {counts} winner={winner} {numbers}"


def bug_it(pose):
    return f"{STAMP}LogCheatManager: BugItGo {pose}"


def text_of(*lines):
    return "".join(f"{line}\r\n" for line in ("Log file open, 01/02/26 10:11:12", *lines))


@pytest.fixture
def spots(aimscope, write_scene):
    def run(content, *options):
        status, out, err = aimscope("log", write_scene(ROOM), write_scene(content, "Game.log"), "--json", *options)
        return status, json.loads(out or "null"), err

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "windows-1252"])
def test_each_spot_is_paired_with_the_last_resolve_since_the_spot_before(spots, encoding, monkeypatch):
    monkeypatch.setattr(game_log, "_CHUNK_BYTES", 37)
    lines = (resolved("Tür"), resolved("Lamp"), bug_it(AT_LEFT), bug_it(AT_RIGHT), resolved("Tür"), bug_it(AT_RIGHT))
    status, found, err = spots(text_of(*lines, resolved("None"), "BugItGo to: X=1", bug_it(AWAY)).encode(encoding))
    assert (status, err) == (0, "")
    assert [(spot["line"], spot["game"], spot["ours"], spot["agrees"]) for spot in found] == [
        (4, "Tür", "Tür", True),
        (5, None, "Lamp", None),
        (7, "Lamp", "Lamp", True),
        (10, None, None, True),
    ]
    assert found[0]["view"] == {"location": [23, -60, 161], "rotation": [0, 0, 0]}


def test_a_spot_that_differs_fails_and_shows_both_sets_of_numbers(spots, aimscope, tmp_path):
    status, found, _ = spots(text_of(resolved("Tür"), bug_it(AT_LEFT)))
    assert (status, found[0]["game"], found[0]["ours"], found[0]["agrees"]) == (1, "Lamp", "Tür", False)
    out = aimscope("log", tmp_path / "test.scene.json", tmp_path / "Game.log")[1]
    assert "the game picked Lamp, and Aimscope picks Tür" in out
    assert "winner: Tür in the game, Lamp here" in out


def test_a_winner_that_the_scene_lacks_is_named(spots):
    status, found, err = spots(text_of(resolved("Spawned_3"), bug_it(AWAY)))
    assert (status, found[0]["game"], found[0]["agrees"]) == (1, "Spawned_3", False)
    assert 'Game.log:3: warning: The scene has no actor "Spawned_3"' in err


def test_a_typed_line_and_a_new_map_do_not_take_the_resolve_from_elsewhere(spots):
    travel = "LogWorld: Bringing World /Game/Maps/UEDPIE_0_Hall.Hall up for play"
    lines = (resolved("Tür"), f"{STAMP}Cmd: BugItGo {AT_LEFT}", resolved("Tür"), travel, bug_it(AT_LEFT))
    status, found, err = spots(text_of(*lines))
    assert (status, [spot["agrees"] for spot in found]) == (2, [None, None])
    assert "log LogInteraction Verbose" in err


@pytest.mark.parametrize(("last", "count"), [("0 -60 88", 1), ("0 -60 88 0 1", 1), (AT_LEFT, 2)])
def test_a_line_that_is_half_written_is_no_spot(spots, last, count):
    _, found, err = spots(text_of(resolved("Lamp"), bug_it(AT_LEFT)) + bug_it(last))
    assert (len(found), "cut short" in err) == (count, count == 1)


def test_a_crouched_pawn_is_known_by_its_height(aimscope, write_scene):
    out = aimscope("log", write_scene(ROOM), write_scene(text_of(resolved("None"), bug_it("0 60 62 10 0 0")), "a.log"))[
        1
    ]
    assert "--at=23,60,135 --rot=10,0,0 --stance=crouched" in out


def test_what_is_no_log_is_refused(spots, aimscope, tmp_path):
    status, _, err = spots(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    assert (status, "not text" in err) == (2, True)
    assert aimscope("log", "dresser", tmp_path)[0] == 2


def test_a_growing_log_is_read_on_and_a_replaced_one_afresh(tmp_path):
    path = tmp_path / "Game.log"
    data, reader = codecs.BOM_UTF16_LE + text_of(resolved("Tür"), bug_it(AT_LEFT)).encode("utf-16-le"), LogReader(path)
    for size in range(0, len(data) - 2, 7):
        path.write_bytes(data[:size])
        reader.read()
        assert reader.spots == []
    path.write_bytes(data)
    reader.read()
    assert [(spot.line, spot.fields["winner"]) for spot in reader.spots] == [(3, "Tür")]
    path.write_text("A newer and longer log\n" * 40 + bug_it(AWAY) + "\n")
    reader.read()
    assert [(spot.line, spot.fields) for spot in reader.spots] == [(41, None)]


def test_the_line_for_each_finding_gives_the_game_that_findings_view(aimscope, write_scene):
    findings = json.loads(aimscope("audit", "faults", "--json")[1])
    printed = [line for line in aimscope("audit", "faults")[1].splitlines() if "BugItGo" in line]
    found = json.loads(aimscope("log", "faults", write_scene("\n".join([*printed, ""]), "audit.log"), "--json")[1])
    assert len(found) > 7
    wanted = {tuple(round(value, 3) for value in finding["view"]["location"]) for finding in findings}
    assert {tuple(round(value, 3) for value in spot["view"]["location"]) for spot in found} <= wanted


@pytest.mark.parametrize("end", ["\r", "\x1b[0m\n"])
def test_other_line_ends_colours_and_the_command_line_change_nothing(spots, end):
    lines = ('LogInit: Command Line: -ExecCmds="BugItGo 1 2 3 0 0 0"', resolved("Lamp"), bug_it(AT_LEFT))
    status, found, err = spots("".join(line + end for line in lines))
    assert (status, [(spot["line"], spot["agrees"]) for spot in found], err) == (0, [(3, True)], "")


@pytest.fixture
def in_the_cottage(aimscope, write_scene):
    def run(*lines):
        status, out, err = aimscope("log", COTTAGE, write_scene(text_of(*lines), "Game.log"), "--json")
        return status, json.loads(out), err

    return run


def test_a_spot_in_another_map_is_said_to_be_there_and_a_note_is_shown(aimscope):
    out = aimscope("log", COTTAGE, TWO_MAPS)[1]
    here, there = out.split("skipped line 6: ")
    assert "Aimscope picks Dresser" in here
    assert "The tester's note: door does not open from here" in here
    assert there.startswith("This spot belongs to the map Cellar, and the scene is of Cottage, so it is not compared.")
    assert ("picks" in there, "note" in there, there.endswith(" In another map: 1.\n")) == (False, False, True)
    found = json.loads(aimscope("log", COTTAGE, TWO_MAPS, "--json")[1])
    assert [(spot["map"], spot["otherMap"], spot["note"], spot["ours"], bool(spot["view"])) for spot in found] == [
        ("Cottage", False, "door does not open from here", "Dresser", True),
        ("Cellar", True, None, None, False),
    ]


@pytest.mark.parametrize(
    ("travel", "other"),
    [
        ("LogLoad: LoadMap: /Game/Maps/Cellar", "Cellar"),
        ("LogLoad: LoadMap: /Game/Maps/Cellar?listen?game=/Game/Modes/Cottage.Cottage_C", "Cellar"),
        ("LogLoad: LoadMap: 127.0.0.1:7777/Game/Maps/Cellar#Stairs", "Cellar"),
        ("LogLoad: LoadMap: Cellar", "Cellar"),
        ("LogWorld: Bringing World /Game/Maps/UEDPIE_1_Cellar.Cellar up for play", "Cellar"),
        ('Cmd: MAP LOAD FILE="../../My Game/Content/Maps/Cellar.umap" TEMPLATE=0', "Cellar"),
        ("MapName: UEDPIE_0_Cellar", "Cellar"),
        ("LogLoad: LoadMap: /Game/Old/Cottage", "Cottage"),
        ("LogLoad: LoadMap: /game/maps/COTTAGE?Name=Player", None),
        ("LogLoad: LoadMap: localhost/Game/Maps/UEDPIE_0_Cottage", None),
        ("LogLoad: LoadMap: /Temp/Autosaves/Game/Maps/UEDPCCottage", None),
        ("LogLoad: LoadMap: Cottage", None),
        ("LogWorld: Bringing World /Game/Maps/Cott?ge.Cott?ge up for play", None),
        ("LogCheatManager: BugIt: stuck after LoadMap: Cellar", None),
    ],
)
def test_only_a_spot_in_the_scenes_own_map_can_differ(in_the_cottage, travel, other):
    sound = ("LogLoad: LoadMap: /Game/Maps/Cottage", resolved("InteractableActor_16"), bug_it(AT_THE_DRESSER))
    status, found, _ = in_the_cottage(*sound, STAMP + travel, resolved("None"), bug_it(AT_THE_DRESSER), *sound)
    assert (status, [spot["agrees"] for spot in found]) == (
        (0, [True, None, True]) if other else (1, [True, False, True])
    )
    assert [spot["map"] for spot in found if spot["otherMap"]] == ([other] if other else [])


def test_a_log_that_is_all_of_other_maps_is_no_pass(in_the_cottage, aimscope, tmp_path):
    status, found, err = in_the_cottage("LogLoad: LoadMap: /Game/Maps/Yard", resolved("None"), bug_it(AWAY))
    assert (status, found[0]["agrees"]) == (2, None)
    assert "error: Every spot of this log belongs to another map (Yard), so nothing was compared." in err
    assert "Yard.umap" in aimscope("log", COTTAGE, tmp_path / "Game.log")[1]
    assert aimscope("log", COTTAGE / "Content/Maps/Yard.umap", tmp_path / "Game.log")[0] == 0


def test_a_scene_with_no_level_doubts_a_log_of_several_maps(spots):
    lines = (resolved("Lamp"), bug_it(AT_LEFT))
    err = spots(text_of("LogLoad: LoadMap: /Game/Hall", *lines, "LogLoad: LoadMap: /Game/Attic", *lines))[2]
    assert "Game.log:7: warning: The game was in the map Attic" in err


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "This log is empty"),
        (text_of(resolved("Lamp")), "This log has no BugItGo line"),
        (text_of(bug_it("1 2")), "No BugItGo line of this log can be read"),
        (bug_it("0 -60 88"), "No BugItGo line of this log can be read"),
    ],
)
def test_a_log_with_no_spot_is_no_pass_and_says_why(spots, content, reason):
    status, found, err = spots(content)
    assert (status, found, f"error: {reason}, so it has no spot." in err) == (2, [], True)


@pytest.mark.parametrize("chunk", [29, 1 << 20])
def test_a_note_belongs_to_the_one_spot_that_follows_it(spots, chunk, monkeypatch):
    monkeypatch.setattr(game_log, "_CHUNK_BYTES", chunk)
    lines = (
        *(f"{STAMP}Cmd: bugit the <b>lid</b> sticks", resolved("Lamp"), bug_it(AT_LEFT), bug_it(AT_LEFT)),
        *(f"{STAMP}LogCheatManager: BugIt: as at BugItGo 1 2 3", bug_it(AT_LEFT)),
        *(f"{STAMP}Cmd: BugIt left behind", f"{STAMP}LogLoad: LoadMap: /Game/Hall", bug_it(AT_LEFT)),
        *(f"{STAMP}MapName: Hall", f"{STAMP}Description: from the report's own file", bug_it(AT_LEFT)),
        *(f"{STAMP}LogRHI: Description: a graphics card", f"{STAMP}Cmd: BugIt", bug_it(AT_LEFT)),
    )
    notes = [spot["note"] for spot in spots(text_of(*lines))[1]]
    assert notes == ["the <b>lid</b> sticks", None, "as at BugItGo 1 2 3", None, "from the report's own file", None]
