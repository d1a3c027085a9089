"""Each kind of file, as people save it, gives the result of the clean one or names what is wrong."""

import json
import re
import shutil
import unicodedata
from pathlib import Path

import pytest

from aimscope.api import InputError, open_scene
from aimscope.editing.opening import load_scene
from aimscope.files.name_match import Names, suggest
from aimscope.unreal.t3d.importer import import_text
from builders import scene, target

CLEAN = Path(__file__).with_name("clean")
T3D = (CLEAN / "shelf.t3d").read_text("utf-8")
JSON_FILES = ["shop.scene.json", "content/clerk.json", "content/talk.json", "views.jsonl"]
ENCODINGS = {
    "a BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
}
SPELLINGS = {
    "comments": lambda text: '/* a "b\n c */\n' + text.replace("\n", " // it's ] \n"),
    "trailing commas": lambda text: text.replace("]", ",]").replace("}\n", ",}\n"),
    "accents apart": lambda text: text.replace('"focus": "Café"', '"focus": "Cafe\u0301"'),
    "keys in capitals": lambda text: re.sub(r'"(?!Coin|hello|pay)\w+":', lambda key: key[0].upper(), text),
    "numbers as text": lambda text: re.sub(r"(?<=[ \[])(-?[\d.]+)(?=[,\]}])", r'"\1"', text),
    "pasted vectors": lambda text: re.sub(r'(location": )\[(\S+), (\S+), (\S+?)\]', r'\1"(X=\2,Y=\3,Z=\4)"', text),
}


@pytest.fixture
def shop(tmp_path):
    """Gives a copy of the clean shop, in a folder whose name is not ASCII."""
    return shutil.copytree(CLEAN, tmp_path / "Уровень 1 関卡")


@pytest.fixture
def results(aimscope, shop):
    """Gives a function that returns what `resolve` and `check` say of the shop."""
    path = shop / "shop.scene.json"
    return lambda: [aimscope("resolve", path, "--views", shop / "views.jsonl", "--json"), aimscope("check", path)]


@pytest.mark.parametrize("file", JSON_FILES)
def test_json_gives_the_result_of_a_clean_file(shop, results, file):
    clean, text = results(), (shop / file).read_text("utf-8")
    assert [json.loads(line)["focus"] for line in clean[0][1].splitlines()] == ["Clerk/body", "Café/body", None]
    assert [(status, errors) for status, _, errors in clean] == [(0, ""), (0, "")]
    for form, save in {**ENCODINGS, **SPELLINGS}.items():
        saved = save(text)
        (shop / file).write_bytes(saved if isinstance(saved, bytes) else saved.encode())
        assert results() == clean, form


@pytest.mark.parametrize("form", ENCODINGS)
def test_t3d_gives_the_result_of_a_clean_file(aimscope, shop, form):
    (shop / "saved.t3d").write_bytes(ENCODINGS[form](T3D))
    assert aimscope("import", shop / "saved.t3d", "-o", shop / "saved.json")[0] == 0
    assert json.loads((shop / "saved.json").read_bytes())["actors"] == import_text(T3D, "clean").actors


def test_t3d_takes_keys_and_names_of_values_in_any_letter_case():
    shouted = re.sub(r'\w+=|ECR_\w+|ECC_\w+|"Custom"', lambda word: word[0].upper(), T3D)
    assert import_text(shouted, "text").actors == import_text(T3D, "clean").actors


def test_views_may_be_a_list_and_else_are_one_a_line(aimscope, shop, results):
    clean, lines = results(), (shop / "views.jsonl").read_text("utf-8").splitlines()
    (shop / "views.jsonl").write_text(json.dumps(list(map(json.loads, lines)), indent=1))
    assert results() == clean
    (shop / "views.jsonl").write_text(json.dumps(json.loads(lines[0]), indent=1))
    status, _, errors = results()[0]
    assert (status, "views.jsonl:1:" in errors, "one view a line" in errors) == (2, True, True)


def test_unrelated_and_broken_json_in_a_folder_stops_nothing(shop):
    clean = open_scene(shop / "shop.scene.json").resolve()
    others = {"list": b"[1]", "null": b"null", "package": b'{"name": "x"}', "cut": b'{"id": ', "bytes": b"\x81\x8d"}
    for name, data in others.items():
        (shop / "content" / f"{name}.json").write_bytes(data)
    opened = open_scene(shop / "shop.scene.json")
    assert opened.resolve() == clean
    assert [re.search(r"(\w+)\.json:1 is passed over", warning)[1] for warning in opened.warnings] == ["bytes", "cut"]


def test_paths_and_ids_take_spaces_and_other_scripts_in_any_letter_case(write_scene):
    write_scene({"id": "Шкаф 箱", "triggers": [{"id": "ящик 1"}]}, unicodedata.normalize("NFD", "Мой é/Шкаф 1.json"))
    path = write_scene(scene({"id": "Ένα A", "definition": "ШКАФ 箱"}, definitions=[" МОЙ É\\шкаф 1.JSON "]))
    assert open_scene(path).resolve()["winner"] == "Ένα A/ящик 1"


def with_text(write_scene, old, new):
    """Writes a small scene with `old` in its text replaced by `new`, and returns its path."""
    text = json.dumps(scene(target("A", [7, 8, 9], {"capsule": [4, 12]}, color=[1, 1, 1]), player={"tags": []}))
    assert old in text
    return write_scene(text.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "code", "path"),
    [
        ("[7, 8, 9]", "[1,5, 2]", "decimal-comma", "actors[0].location"),
        ("[7, 8, 9]", "[1, 5,2]", "decimal-comma", "actors[0].location"),
        ("[7, 8, 9]", '"1,5 2"', "decimal-comma", "actors[0].location"),
        ("[7, 8, 9]", '"1,5; 2"', "decimal-comma", "actors[0].location"),
        ("[1, 1, 1]", "[0,5, 1, 1]", "decimal-comma", "actors[0].primitives[0].color"),
        ("[7, 8, 9]", '{"x": 0, "x": 1, "y": 5, "z": 2}', "duplicate-key", "actors[0].location"),
        ('"tags": []', '"inventory": {"Key": 1, "KEY": 2}', "duplicate-key", "player.inventory.KEY"),
        ('"tags": []', '"inventory": {"ObjectDefinition:K": 1, "K": 2}', "duplicate-key", "player.inventory.K"),
    ],
)
def test_what_has_two_readings_opens_with_a_warning(write_scene, old, new, code, path):
    loaded = load_scene(with_text(write_scene, old, new))
    assert [(warning.path, warning.line) for warning in loaded.warnings if warning.code == code] == [(path, 1)]
    assert loaded.actors[0].local.location == ((1, 5, 2) if "location" in path else (7, 8, 9))


@pytest.mark.parametrize("even", ["[1,5,2]", "[1, 5, 2]", "[ 1,5,2, ]", "[1.0,5, 2]", '"1,5,2"', '"(1, 5, 2)"'])
def test_evenly_spaced_numbers_are_not_doubted(write_scene, even):
    loaded = load_scene(with_text(write_scene, "[7, 8, 9]", even))
    assert (loaded.actors[0].local.location, loaded.warnings) == ((1, 5, 2), ())


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[7, 8, 9]", '"X=1,5 Y=2 Z=3"', "decimal mark"),
        ("[7, 8, 9]", '"X=1,5 Y=2"', "decimal mark"),
        ("[7, 8, 9]", '[7, 8, 9], "scale": "1,5"', "decimal mark"),
        ("[7, 8, 9]", '[7, 8, 9], "scale": 1,5', "decimal mark"),
        ("[4, 12]", "[4,5, 12]", "decimal mark"),
        ("[7, 8, 9]", '"(X=1,X=2,Z=3)"', "X is given twice"),
        ("[7, 8, 9]", '"(X=1,Y=2,Z=3,x=4)"', "x is given twice"),
        ("[7, 8, 9]", '{"x": 1, "X": 1, "y": 2, "z": 3}', "X is given twice"),
        ("[7, 8, 9]", '[7, 8, 9], "rotation": "P=1 Pitch=2 Y=0 R=0"', "Pitch is given twice"),
        ('{"format"', '```json\n{"format"', "Remove the lines of ```"),
        ("[7, 8, 9]", "[7, 8, 9] /* open", "Close this comment"),
    ],
)
def test_the_message_names_the_cause(write_scene, old, new, words):
    with pytest.raises(InputError, match=words):
        load_scene(with_text(write_scene, old, new))


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("X=100.500000", "X=100,500000", 11, "decimal mark"),
        ("(Z=60.000000)", "(Z=60,5)", 19, "decimal mark"),
        ("(Z=60.000000)", "(60,5, 2)", 19, "decimal mark"),
        ("7.500000", "7,500000", 26, "decimal mark"),
        ("(X=9,Y=0", "(X=9,5,Y=0", 34, "decimal mark"),
        ("(Z=60.000000)", "(Z=60,z=70)", 19, "z is given twice"),
        ("(Z=60.000000)", "(Z=60)\nRELATIVELOCATION=(Z=70)", 20, "twice, here and on line 19"),
        ("(ObjectType=", "(CollisionProfileName=UI,ObjectType=", 10, "CollisionProfileName is given twice"),
        ("((Channel=", '((Channel="Visibility"),(Channel=', 10, "Visibility is given twice"),
        ("Name=Bell_1", "Name=Bell_1 NAME=Other", 24, "NAME is given twice"),
    ],
)
def test_t3d_is_not_misread(old, new, line, words):
    with pytest.raises(InputError, match=words) as raised:
        import_text(T3D.replace(old, new), "text")
    assert raised.value.diagnostic.line == line


def test_t3d_may_repeat_what_is_not_read():
    repeating = T3D.replace('RootComponent="Ball"', 'RootComponent="Ball"\nRootComponent="Ball"\nTag=1\nTag=2')
    assert import_text(repeating, "text").actors == import_text(T3D, "clean").actors


@pytest.mark.parametrize("option", ["--at", "--rot"])
@pytest.mark.parametrize(
    "text", ["1,5 2", "1,5, 2", "(1,5, 2,5, 3,5)", "1,5,2,3", "BugItGo 1,5 2 3 0 90", "X=1,5 Y=2 Z=3"]
)
def test_a_pose_with_a_decimal_comma_is_refused(aimscope, option, text):
    status, _, errors = aimscope("resolve", CLEAN / "shop.scene.json", option, text)
    assert (status, errors.startswith(option), "decimal mark" in errors) == (2, True, True)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("10.5", "10,5", "line 5 has a comma"),
        ("v 0 0 10.5", "v 0 0", "line 5 is not a vertex"),
        ("f -4 -3", "f -5 -3", "line 10 is not a face"),
        ("f 2 3 4", "f 2 3 5", "uses vertex 5"),
    ],
)
def test_an_obj_is_not_misread(write_scene, old, new, words):
    write_scene((CLEAN / "crate.obj").read_text().replace(old, new), "crate.obj")
    with pytest.raises(InputError, match=words):
        load_scene(write_scene(scene(target("A", [0, 0, 0], {"mesh": "crate.obj"}))))


@pytest.mark.parametrize("written", ["Xrate_0777", "Crate_0777x", "crate0777"])
def test_the_nearest_name_is_found_among_thousands(written):
    assert suggest(written, Names(f"Crate_{number:04}" for number in range(5000))) == 'Did you mean "Crate_0777"?'
