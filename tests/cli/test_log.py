"""`aimscope log`, and the reading of a log that is still being written."""

import codecs
import json

import pytest

from aimscope.unreal import game_log
from aimscope.unreal.game_log import LogReader
from builders import scene, scenery, target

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
    assert [(each["line"], each["game"], each["ours"], each["agrees"]) for each in found] == [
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
    assert (status, [each["agrees"] for each in found]) == (0, [None, None])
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
    assert [(each.line, each.fields["winner"]) for each in reader.spots] == [(3, "Tür")]
    path.write_text("A newer and longer log\n" * 40 + bug_it(AWAY) + "\n")
    reader.read()
    assert [(each.line, each.fields) for each in reader.spots] == [(41, None)]


def test_the_line_for_each_finding_gives_the_game_that_findings_view(aimscope, write_scene):
    findings = json.loads(aimscope("audit", "faults", "--json")[1])
    printed = [line for line in aimscope("audit", "faults")[1].splitlines() if "BugItGo" in line]
    found = json.loads(aimscope("log", "faults", write_scene("\n".join([*printed, ""]), "audit.log"), "--json")[1])
    assert len(found) > 7
    wanted = {tuple(round(each, 3) for each in finding["view"]["location"]) for finding in findings}
    assert {tuple(round(each, 3) for each in spot["view"]["location"]) for spot in found} <= wanted


@pytest.mark.parametrize("end", ["\r", "\x1b[0m\n"])
def test_other_line_ends_colours_and_the_command_line_change_nothing(spots, end):
    lines = ('LogInit: Command Line: -ExecCmds="BugItGo 1 2 3 0 0 0"', resolved("Lamp"), bug_it(AT_LEFT))
    status, found, err = spots("".join(line + end for line in lines))
    assert (status, [(each["line"], each["agrees"]) for each in found], err) == (0, [(3, True)], "")
