"""Scenes as people save them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aimscope.api import InputError, open_scene
from aimscope.files.layout import format_json
from aimscope.files.source import Source
from aimscope.files.values import to_rotator, to_scale, to_vector
from builders import capability, scene, target

TURNED = {**target("Café", [100.5, 2, 3], profile="BlockAll"), "rotation": [1, 20, 3], "scale": [2, 2, 2]}
CLEAN = json.dumps(scene(TURNED), ensure_ascii=False).replace(', "', ',\n"')

SAVED_AS = {
    "a BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 big-endian without a BOM": CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "comments": "// top\n" + CLEAN.replace("\n", ' /* "a", \n b */ // c ]\n'),
    "trailing commas": CLEAN.replace("]", ",]").replace('"BlockAll"}', '"BlockAll", // last\n}'),
    "other letter case": CLEAN.replace("location", "LOCATION")
    .replace("BlockAll", "blockall")
    .replace("Custom", "CUSTOM"),
    "numbers as text": CLEAN.replace("100.5", '"100.5"').replace('"format": 1', '"format": "1"'),
    "one number for a scale": CLEAN.replace("[2, 2, 2]", "2"),
    "copied fields": CLEAN.replace("[100.5, 2, 3]", '"(X=100.5,Y=2,Z=3)"').replace(
        "[1, 20, 3]", '"(Pitch=1,Yaw=20,Roll=3)"'
    ),
    "logged values": CLEAN.replace("[100.5, 2, 3]", '"X=100.5 Y=2 Z=3"').replace("[1, 20, 3]", '"R=3 P=1 Y=20"'),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_it_gives_the_result_of_a_clean_file(write_scene, form):
    assert SAVED_AS[form] != CLEAN
    saved = open_scene(write_scene(SAVED_AS[form]))
    assert saved.resolve() == open_scene(write_scene(CLEAN, "clean.json")).resolve()
    assert (saved.resolve()["focus"], saved.warnings) == ("Café/body", [])


@pytest.mark.parametrize(
    "written", [r"props\\things\\new.json", r"props\things\new.json", "PROPS/Things/NEW.json", r".\props"]
)
def test_paths_take_backslashes_and_any_letter_case(write_scene, written):
    write_scene({"id": "Gas", "triggers": [{"id": "volume"}]}, "props/things/new.json")
    path = write_scene(json.dumps(scene({"id": "A", "definition": "gas"}, definitions=["?"])).replace("?", written))
    assert open_scene(path).resolve()["winner"] == "A/volume"


def test_an_unknown_key_is_a_warning_with_the_nearest_name(write_scene):
    path = write_scene('{"actors": [\n{"id": "A",\n "locaton": [1, 2, 3]}]}')
    assert open_scene(path).warnings == [
        f'{path}:3: warning: actors[0].locaton: Unknown key "locaton" is ignored. Did you mean "location"?'
    ]


def with_shape(shape):
    """Returns a scene with one target of that shape."""
    return scene(target("A", [0, 0, 0], shape))


@pytest.mark.parametrize(
    ("content", "path", "words"),
    [
        ("", "", "empty"),
        ("[]", "", "Expected an object"),
        ("[" * 100_000, "", "nested too deeply"),
        (b"\x81\x8d\x00\xff", "", "not text"),
        ("{'actors': []}", "", "double quotes"),
        ('{"id": "Chair", "meshes": []}', "", "not a scene"),
        ('{"format": 4, "future": 1}', "format", "Update Aimscope"),
        ('{"actors": [], "actors": []}', "actors", "twice"),
        ('{"actors": [], "Actors": []}', "Actors", "twice"),
        ('{"player": {"fov": "90,5"}}', "player.fov", "decimal"),
        ('{"player": {"location": [1,5, 2, 3]}}', "player.location", "decimal"),
        ('{"player": {"location": "X=1,5 Y=2 Z=3"}}', "player.location", "decimal"),
        ('{"player": {"location": [1e999, 0, 0]}}', "player.location", "finite"),
        ('{"player": {"location": [true, 0, 0]}}', "player.location", "Expected a number"),
        ('{"player": {"rotation": "X=0 Y=90 Z=0"}}', "player.rotation", "Pitch"),
        ('{"player": {"rotation": [0, 0, 0], "lookAt": [1, 0, 0]}}', "player.lookAt", "either"),
        ('{"format": 1, "rules": {"server": "reresolve"}}', "rules.server", '"re-resolve"'),
        ('{"definitions": ["nowhere"]}', "definitions[0]", "no file or folder"),
        (scene({"id": "a/b"}), "actors[0].id", "Rename"),
        (scene({"location": [0, 0, 0]}), "actors[0]", '"id" is missing'),
        (scene({"id": "A", "primitives": [{"id": "a", "parent": "a"}]}), "actors[0].primitives[0].parent", "earlier"),
        (scene(target("A", [0, 0, 0], profile="BlockAl")), "actors[0].primitives[0].profile", '"BlockAll"'),
        (
            scene(target("A", [0, 0, 0], capabilities=[capability("Pikup")])),
            "actors[0].capabilities[0].type",
            '"Pickup"',
        ),
        (
            scene(target("A", [0, 0, 0], capabilities=[capability(scope="bdy")])),
            "actors[0].capabilities[0].scope[0]",
            '"body"',
        ),
        (with_shape({"box": [1, 1, 1], "sphere": 1}), "actors[0].primitives[0].collision[0]", "exactly one"),
        (with_shape({"sphere": -1}), "actors[0].primitives[0].collision[0].sphere", "0 or more"),
        (
            with_shape({"triangles": {"vertices": [[0, 0, 0]], "faces": [[0, 0, 1]]}}),
            "actors[0].primitives[0].collision[0].triangles.faces[0]",
            "from 0 to 0",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_cannot_be_read_names_its_place(write_scene, content, path, words):
    file = write_scene(content)
    with pytest.raises(InputError) as raised:
        open_scene(file)
    found = raised.value.diagnostic
    assert (found.file, found.path) == (str(file), path)
    assert found.line >= 1
    assert words in found.message


def test_lines_stay_true_after_comments_and_backslashes():
    source = Source('/* a\nb */ {"p": "c:\\x\\y", // d\n"q": [1,\n\n2,],}', "file")
    assert source.value == {"p": "c:\\x\\y", "q": [1, 2]}
    assert [source.line_of(path) for path in [("p",), ("q", 0), ("q", 1)]] == [2, 3, 5]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
)


@given(JSON)
def test_leniency_and_layout_change_no_value(value):
    assert Source(f"// a comment\n{format_json(value)}", "file").value == value


@pytest.mark.parametrize("convert", [to_vector, to_rotator, to_scale])
@given(numbers=st.tuples(*[st.floats(-1e9, 1e9).filter(bool)] * 3))
def test_three_numbers_come_back_from_each_spelling(convert, numbers):
    keys = ("Pitch", "Yaw", "Roll") if convert is to_rotator else "XYZ"
    named = [f"{key}={number!r}" for key, number in zip(keys, numbers, strict=True)]
    for spelling in (list(numbers), list(map(repr, numbers)), f"({','.join(named)})", " ".join(reversed(named))):
        assert convert(spelling) == numbers


@pytest.mark.parametrize("convert", [to_vector, to_rotator, to_scale])
@given(odd=st.none() | st.booleans() | st.lists(JSON) | st.text("abc, "), place=st.integers(0, 2))
def test_three_values_that_are_not_all_numbers_are_refused_with_advice(convert, odd, place):
    with pytest.raises(ValueError, match=r"^[A-Z].*\.$"):
        convert([*[1] * place, odd, *[1] * (2 - place)])
