"""Input past a limit is refused before it can fill the memory, and nothing that goes in a circle hangs."""

import base64
import json
import os
import struct
import subprocess
import sys

import pytest
from benchmarks.levels import level
from PIL import Image

from aimscope.api import InputError, open_scene
from aimscope.checks.pictures import compare_picture
from aimscope.checks.read_checks import read_checks
from aimscope.checks.steps import Screenshot
from aimscope.editing.opening import load_scene
from aimscope.files import limits, nodes, paths
from aimscope.files import reading as files
from aimscope.files.nodes import Node
from aimscope.files.source import Source
from aimscope.game.explain.overlay.marks import Layers
from aimscope.scene.definitions import library
from aimscope.scene.json import mesh_store
from aimscope.scene.json.budget import size_of
from aimscope.unreal.t3d.importer import import_text
from builders import ROOT, capability, read, scene, target

LIMITS = {name: limit for name, limit in vars(limits).items() if isinstance(limit, limits.Limit)}
TRIANGLE_OBJ = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
needs_pipes = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes here")

CAPPED = """
import contextlib, io, json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
from aimscope_app.cli.main import main
for arguments in json.loads(sys.argv[1]):
    with contextlib.redirect_stderr(io.StringIO()) as told, contextlib.redirect_stdout(io.StringIO()):
        try:
            main(arguments)
        except SystemExit as ended:
            status = ended.code
    print(json.dumps([status, told.getvalue()]))
"""


def gltf(listed, corners=3):
    """Returns a glTF file's JSON with the listed nodes, and one mesh that declares that many corners."""
    data = base64.b64encode(bytes(36)).decode()
    accessor = {"componentType": 5126, "type": "VEC3", "count": corners}
    return {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 36, "uri": f"data:application/octet-stream;base64,{data}"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [accessor | ({"bufferView": 0} if corners == 3 else {})],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": listed,
        "scenes": [{"nodes": [0]}],
    }


def copies(count, **keys):
    """Returns that many objects with the same keys, each with an id of its own."""
    return [{"id": f"n{index}", **keys} for index in range(count)]


def with_mesh(name, times=1, **keys):
    """Returns a scene whose one primitive shows a mesh file that many times."""
    return scene({"id": "A", "primitives": [{"id": "a", "visual": [{"mesh": name}] * times, **keys}]})


def with_steps(steps, checks=1):
    """Returns a scene with that many checks, each of the same steps."""
    return scene(checks=[{"steps": [*steps, {"expect": {"focus": None}}]}] * checks)


def placing(times, **definition):
    """Returns a scene that places one definition that many times."""
    return scene(*copies(times, definition="D"), definitions=[{"id": "D", **definition}])


def hostile(write):
    """Returns the command for each input, and the limit that it is past."""

    def check(name, content):
        return ["check", write(content, f"{name}.scene.json")]

    def mesh(name, content):
        return check(name, with_mesh(write(content, name).name))

    def t3d(name, text):
        path = write(text, f"{name}.t3d")
        return ["import", path, "-o", path.with_suffix(".json")]

    def zeros(name, size, start=b""):
        path = write(start, name)
        os.truncate(path, size)
        return path

    write(TRIANGLE_OBJ + "".join(f"v {i} 0 1\nf 1 2 {i + 4}\n" for i in range(100_000)), "fan.obj")
    zeros("big.stl", 84 + 50 * 2_100_000, bytes(80) + struct.pack("<I", 2_100_000))
    boxes = {"Big": {"collision": [{"box": [1, 1, 1]}] * 2000}}
    chain = [{"id": f"n{i}", "scale": 1e9, **({"parent": f"n{i - 1}"} if i else {})} for i in range(40)]
    pictures = [{"screenshot": {"name": f"n{i}", "size": [4096, 4096]}} for i in range(20)]
    doubling = [*({"children": [i + 1, i + 1]} for i in range(60)), {"mesh": 0}]
    instances = [{"children": list(range(1, 1000))}, *[{"mesh": 0}] * 999]
    pieces = "o UCX_A\n" + "".join(f"v {i} 0 0\nv {i} 1 0\nv {i} 0 1\nf -1 -2 -3\n" for i in range(10_001))
    attached = "".join(f"Begin Object Name=c{i}\nAttachParent=c{i + 1}\nEnd Object\n" for i in range(2000))
    parented = "".join(f"Begin Actor Name=a{i} ParentActor=a{i + 1}\nEnd Actor\n" for i in range(2000))
    many_uses = {"meshes": copies(1, asset="A"), "capabilities": [{"type": "Pickup", "scope": ["actor"] * 1000}]}
    return [
        (["check", zeros("huge.scene.json", 129_000_000)], "FILE_MEGABYTES"),
        (["resolve", "dresser", "--views", "/dev/zero"], "FILE_MEGABYTES"),
        (["resolve", "dresser", "--views", write("{}\n" * 1_000_001, "many.jsonl")], "VIEWS"),
        (check("values", '{"notes": [' + "[]," * 5_000_001 + "]}"), "VALUES"),
        (check("entries", '{"format": 1, "notes": [' + "0," * 1_000_000 + "0]}"), "ENTRIES"),
        (check("deep", '{"other": ' + "[" * 101 + "]" * 101 + "}"), "NESTING"),
        (check("deeper", "[" * 100_000), "NESTING"),
        (check("primitives", '{"actors": [{"primitives": [' + "0," * 500_000 + "0]}]}"), "PRIMITIVES"),
        (check("definitions", placing(1000, meshes=copies(1000, kind="Groom"))), "PRIMITIVES"),
        (check("capabilities", placing(1000, **many_uses)), "CAPABILITIES"),
        (check("assets", scene({"id": "A", "primitives": copies(2000, asset="Big")}, assets=boxes)), "SHAPES"),
        (check("scales", scene({"id": "A", "primitives": chain})), "CHAINED_SCALE"),
        (check("items", scene(player={"inventory": {f"n{i}": 100_000 for i in range(11)}})), "ITEMS"),
        (check("wait", with_steps([{"wait": 3601}])), "WAIT_SECONDS"),
        (check("waits", with_steps([{"wait": 3600}] * 5)), "CHECK_SECONDS"),
        (check("checks", with_steps([{"wait": 3600}], checks=25)), "SCENE_SECONDS"),
        (check("pictures", with_steps(pictures)), "SCENE_MEGAPIXELS"),
        (check("copies", with_mesh("fan.obj", 10_001)), "PLACED_TRIANGLES"),
        (check("hull", with_mesh("fan.obj", 60, collisionFrom="hull")), "HULL_POINTS"),
        (check("stl", with_mesh("big.stl")), "FILE_TRIANGLES"),
        (mesh("polygon.obj", TRIANGLE_OBJ + "f" + " 1" * 2_000_003), "FILE_TRIANGLES"),
        (mesh("claims.ply", "ply\nformat ascii 1.0\nelement vertex 999999999\nend_header\n"), "FILE_TRIANGLES"),
        (mesh("pieces.obj", pieces), "FILE_PARTS"),
        (mesh("concave.obj", TRIANGLE_OBJ + "f 1 2 3 2" + " 3" * 50_000 + " 2 3"), "POLYGON_CORNERS"),
        (mesh("claims.fbx", "; FBX 7.4.0\nVertices: *999999999 {\na: 0\n}"), "FILE_TRIANGLES"),
        (mesh("deep.fbx", "; FBX 7.4.0\n" + "Objects: {\n" * 2000), "NESTING"),
        (mesh("claims.gltf", gltf([{"mesh": 0}], 10**9)), "FILE_TRIANGLES"),
        (mesh("instances.gltf", gltf(instances, 3 * 10**6)), "FILE_TRIANGLES"),
        (mesh("doubling.gltf", gltf(doubling)), "FILE_PARTS"),
        (mesh("circle.gltf", gltf([{"children": [1]}, {"children": [0], "mesh": 0}])), "NESTING"),
        (t3d("deep", "Begin Map\n" * 2000 + "End Map\n" * 2000), "NESTING"),
        (t3d("attached", attached), "NESTING"),
        (t3d("parented", parented), "NESTING"),
        (t3d("lines", "Begin Map" + "\n" * 10_000_001), "VALUES"),
        (t3d("blocks", "Begin Map\n" * 1_000_001), "BLOCKS"),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to RLIMIT_AS")
def test_past_a_limit_it_is_refused_within_2_gb(write_scene):
    cases = hostile(write_scene)
    commands = json.dumps([list(map(str, command)) for command, _ in cases])
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # Each thread reserves address space that it never uses.
    out = subprocess.check_output([sys.executable, "-c", CAPPED, commands], text=True, env=environment, timeout=300)
    for (command, name), (status, told) in zip(cases, map(json.loads, out.splitlines()), strict=True):
        assert (status, LIMITS[name].message in told) == (2, True), (command, told[-300:])


@pytest.mark.parametrize(
    ("module", "name"),
    [
        (paths, "FOLDER_ENTRIES"),
        (nodes, "WARNINGS"),
        (library, "CONTENT_MEGABYTES"),
        (library, "CONTENT_VALUES"),
        (mesh_store, "LOADED_TRIANGLES"),
    ],
)
def test_totals_that_take_long_to_reach_are_limited_too(write_scene, monkeypatch, module, name):
    for stem in "ab":
        notes = " " * 600_000 if name == "CONTENT_MEGABYTES" else ""
        write_scene({"id": stem, "notes": notes}, f"content/{stem}.json")
        write_scene(TRIANGLE_OBJ + "f 1 2 3\n", f"{stem}.obj")
    path = write_scene(
        scene(*(target(stem, [0, 0, 0], {"mesh": f"{stem}.obj"}, odd=1) for stem in "ab"), definitions="content")
    )
    monkeypatch.setattr(module, name, LIMITS[name]._replace(most=1))
    with pytest.raises(InputError, match=LIMITS[name].what) as raised:
        load_scene(path)
    assert raised.value.diagnostic.code == "too-large"


def test_what_is_at_a_limit_is_read():
    assert len(read_checks(read(with_steps([{"wait": 3600}] * 4, checks=6)))) == 6
    assert Source("[" * 99 + '["[[\\"[["]' + "]" * 99, "file").line_of((0,) * 100) == 1


def test_a_level_of_100_000_primitives_stays_within_a_quarter_of_each_limit():
    text, loaded = json.dumps(level(1000), indent=2), read(level(1000))
    primitives, shapes, _, capabilities = map(
        sum, zip(*(size_of(actor, Node(0, "")) for actor in loaded.actors), strict=True)
    )
    used = {
        "VALUES": Source(text, "level").size,
        "PRIMITIVES": primitives,
        "SHAPES": shapes,
        "CAPABILITIES": capabilities,
        "FILE_MEGABYTES": len(json.dumps(level(1000))) / 1e6,
    }
    assert [name for name, count in used.items() if 4 * 100 * count > LIMITS[name].most] == []


def test_the_manual_has_each_limit():
    page = (ROOT / "docs" / "limits.md").read_text("utf-8")
    assert [name for name, limit in LIMITS.items() if f"| {limit.most:,} | {limit.what}" not in page] == []


SMALL_PICTURE = Screenshot("a", "player", (16, 16), Layers()), lambda step: Image.new("RGB", step.size)


def test_a_huge_approved_picture_is_not_unpacked(tmp_path):
    Image.new("1", (5000, 16)).save(tmp_path / "a.png")
    fault = compare_picture(tmp_path / "a.png", *SMALL_PICTURE)
    assert (fault.reason, fault.approved) == ("the approved picture is 5000x16, which is too large", None)


def talking(lines):
    """Returns a scene whose one actor has a dialogue of those lines."""
    tree = {"id": "Talk", "startNode": "a", "nodes": lines}
    speaker = target("A", [100, 0, 0], capabilities=[capability("Dialogue", "actor", DialogueTreeAsset="Talk")])
    return scene(speaker, definitions=[tree, {"id": "Coin", "item": {"maxStack": 1000}}])


def test_dialogue_in_a_circle_stops_after_one_round(write_scene):
    lines = {
        "a": {"next": "b", "actions": ["dialogue.set_tree:Talk"]},
        "b": {"next": "a", "actions": ["inventory.give:Coin"]},
    }
    assert open_scene(write_scene(talking(lines))).play([{"press": True}, {"expect": {"inventory": {"Coin": 1}}}]) == []


def test_dialogue_cannot_give_more_than_the_inventory_holds(write_scene):
    opened = open_scene(write_scene(talking({"a": {"actions": ["inventory.give:Coin:100000"] * 12}})))
    assert opened.play([{"press": True}, {"expect": {"inventory": {"Coin": limits.ITEMS.most}}}]) == []


def test_parents_in_a_circle_end():
    text = "Begin Actor Name=A ParentActor=B\n{}End Actor\nBegin Actor Name=B ParentActor=A\nEnd Actor"
    parts = "".join(f"Begin Object Name={a}\nSphereRadius=1\nAttachParent={b}\nEnd Object\n" for a, b in ("xy", "yx"))
    first, second = import_text(text.format(parts), "text").actors
    assert ([(primitive["id"], primitive.get("parent")) for primitive in first["primitives"]], second["id"]) == (
        [("y", None), ("x", "y")],
        "B",
    )
    meshes = [{"id": a, "parent": b, "kind": "Groom"} for a, b in ("xy", "yx")]
    assert [primitive.parent for primitive in read(placing(1, meshes=meshes)).actors[0].primitives] == [None, 0]


@needs_pipes
def test_links_in_a_circle_end(write_scene, tmp_path):
    write_scene({"id": "D"}, "content/inner/d.json")
    (tmp_path / "content/inner/up").symlink_to(tmp_path / "content")
    (tmp_path / "content/self.json").symlink_to("self.json")
    loaded = load_scene(write_scene(scene(definitions="content", meshFolders="content")))
    assert (loaded.catalog.library.objects.ids, loaded.warnings) == (["D"], ())
    with pytest.raises(InputError, match="no file or folder"):
        load_scene(write_scene(scene(definitions="content/self.json")))


@needs_pipes
@pytest.mark.parametrize("make", [getattr(os, "mkfifo", None), lambda path: path.symlink_to("/dev/zero")])
def test_a_pipe_or_a_device_is_not_opened(aimscope, write_scene, tmp_path, make):
    for name in ("odd.json", "odd.obj", "odd.bin", "odd.png"):
        make(tmp_path / name)
    write_scene(gltf([{"mesh": 0}]) | {"buffers": [{"uri": "odd.bin"}]}, "a.gltf")
    for document in (scene(definitions="odd.json"), with_mesh("odd.obj"), with_mesh("a.gltf")):
        with pytest.raises(InputError, match=r"pipe or a device|is not a mesh file"):
            load_scene(write_scene(document))
    assert load_scene(write_scene(scene(definitions=".", meshFolders="."))).warnings == ()
    assert "pipe or a device" in aimscope("import", tmp_path / "odd.obj", "-o", tmp_path / "out.json")[2]
    assert "pipe or a device" in aimscope("definitions", tmp_path / "odd.json")[2]
    assert "cannot be read" in compare_picture(tmp_path / "odd.png", *SMALL_PICTURE).reason


@needs_pipes
def test_a_pipe_on_the_command_line_is_read_unless_nobody_writes_to_it(aimscope, tmp_path, monkeypatch):
    reading, writing = os.pipe()
    os.write(writing, b"{}\n{}\n")
    os.close(writing)
    assert len(aimscope("resolve", "dresser", "--views", f"/dev/fd/{reading}", "--json")[1].splitlines()) == 2
    os.close(reading)
    monkeypatch.setattr(files, "_PIPE_PATIENCE_S", 0)
    os.mkfifo(tmp_path / "idle.json")
    assert "empty" in aimscope("lint", tmp_path / "idle.json")[2]
