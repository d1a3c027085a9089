"""Whatever a parser is given, it ends in a result or a diagnostic.

AIMSCOPE_FUZZ sets the number of inputs for each parser, and AIMSCOPE_FUZZ_SEED picks other ones. `-s` prints counts.
"""

import json
import math
import os
import random
import struct
import zlib
from collections import Counter
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest
from PIL import Image

from aimscope.analysis.lint import lint_library
from aimscope.checks.read_checks import read_checks
from aimscope.checks.saved_views import SavedView, png_with_view, read_saved_view
from aimscope.editing.opening import load_scene
from aimscope.files import values
from aimscope.files.diagnostics import InputError
from aimscope.files.nodes import Node
from aimscope.files.png_files import png_bytes
from aimscope.files.reading import decode_text
from aimscope.files.source import Source
from aimscope.game.explain.as_json import decision_json
from aimscope.game.explain.overlay.marks import Layers
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.pawn.pose_text import read_located_pose, read_rotation
from aimscope.scene.definitions.library import Library
from aimscope.scene.json.read_scene import read_scene
from aimscope.scene.json.read_views import View, read_views
from aimscope.unreal.t3d.importer import import_file, import_text
from builders import CASES, ROOT
from mutating import damaged_bytes, damaged_json
from writer.mesh_files import Fbx, binary_stl, gltf, ply, prism, text_stl

INPUTS = int(os.environ.get("AIMSCOPE_FUZZ", "120"))
SEED = os.environ.get("AIMSCOPE_FUZZ_SEED", "0")
CLEAN = Path(__file__).with_name("clean")
RELEASED = ROOT / "tests" / "released"
BUNDLED = [ROOT / "scenes" / f"{name}.scene.json" for name in ("container", "locked-door", "dresser")]


@cache
def shop():
    """Returns the clean shop's scene."""
    return load_scene(CLEAN / "shop.scene.json")


def content(key):
    """Returns the JSON of each bundled or clean piece of content that has a key."""
    pieces = []
    for path in BUNDLED:
        pieces += json.loads(path.read_bytes()).get("definitions", ())
    pieces += [json.loads(data) for data in files("content/*")]
    return [json.dumps(piece).encode() for piece in pieces if key in piece]


def files(pattern):
    """Returns the bytes of each clean file that matches a pattern."""
    return [path.read_bytes() for path in sorted(CLEAN.glob(pattern))]


def scenes():
    """Returns the bytes of the scenes to damage."""
    paths = [*BUNDLED, *sorted(CASES.rglob("*.scene.json")), *[RELEASED / "format-1.scene.json"] * 8]
    return [path.read_bytes() for path in paths]


def root_of(data):
    """Parses bytes as JSON, and returns the outermost node."""
    return Node.from_source(Source(decode_text(data, "input"), "input"))


def play(root, folder):
    """Reads a scene and its checks, and resolves it once."""
    scene = read_scene(root, folder / "input.scene.json")
    decision = Simulation(scene).refresh()
    json.dumps(decision_json(decision), allow_nan=False)
    read_checks(scene)


def read_content(data, _):
    """Lints a piece of content, and plays a scene that places it if it is a definition."""
    library = Library()
    library.add_entries([root_of(data)], CLEAN)
    for finding in lint_library(library):
        str(finding).encode()
    if library.objects.ids:
        value = {"definitions": [root_of(data).value], "actors": [{"id": "A", "definition": library.objects.ids[0]}]}
        play(Node(value, "input"), CLEAN)


def read_t3d(data, _):
    """Imports T3D text, and reads the result as a scene."""
    actors = import_text(decode_text(data, "input"), "input").actors
    json.dumps(actors, allow_nan=False)
    read_scene(Node({"actors": actors}, "input"), Path("input"))


def through(*converters):
    """Returns a reader that fails unless some converter takes its input, and each result is finite."""

    def read(data, _):
        results = []
        for convert in converters:
            node = Node(data.decode("utf-8", "surrogateescape"), "input")
            with node.tolerating():
                results.append(node.read(convert))
        assert all(map(math.isfinite, flattened(results)))
        if not results:
            raise InputError(node.findings[-1])

    return read


def flattened(value):
    """Returns the numbers in a nested value as one list."""
    if isinstance(value, tuple | list):
        return [number for item in value for number in flattened(item)]
    return [] if value is None else [value]


def mesh_reader(suffix):
    """Returns a reader that imports its input as a mesh file with that suffix."""

    def read(data, folder):
        (folder / f"input.{suffix}").write_bytes(data)
        import_file(folder / f"input.{suffix}", read_scene(Node({"actors": []}, ""), folder / "new.scene.json"))

    return read


ELL = prism([(0, 0), (3, 0), (3, 1), (1, 1), (1, 3), (0, 3)], 0, 1)
NODES = {"A": ELL, "UCX_A": ELL, "UBX_A": ELL}


def pictures():
    """Returns the bytes of a screenshot that holds a saved view."""
    simulation = Simulation(shop())
    simulation.refresh()
    view = SavedView.of(simulation, Path("shop.scene.json"), Layers(2), simulation.state.view)
    return [png_with_view(Image.new("RGB", (4, 4)), view)]


def damaged_picture(data, chance):
    """Returns a screenshot with its bytes, or the JSON of its saved view, damaged."""
    if chance.random() < 0.25:
        return damaged_bytes(data, chance)
    start = data.index(b"tEXt")
    text = data[start + 4 : start + 4 + int.from_bytes(data[start - 4 : start])].partition(b"\0")[2]
    chunk, plain = b"tEXtaimscope\0" + damaged_json(text, chance), png_bytes(Image.new("RGB", (4, 4)))
    return plain[:33] + struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) + plain[33:]


def read_picture(data, folder):
    """Reads the saved view in a screenshot."""
    (folder / "input.png").write_bytes(data)
    read_saved_view(folder / "input.png")


def damaged_views(data, chance):
    """Returns a file of views with its bytes, or the JSON of one line, damaged."""
    lines = data.splitlines()
    index = chance.randrange(len(lines))
    lines[index] = damaged_json(lines[index], chance).replace(b"\n", b"")
    return damaged_bytes(data, chance) if chance.random() < 0.3 else b"\n".join(lines)


def views(data, _):
    """Reads a file of views for the shop."""
    read_views(decode_text(data, "input"), "input", shop(), View(shop().player.pose, None), [])


POSES = [
    b"LogTemp: BugItGo 1.5 2 3 350 90 0",
    b"?BugLoc=(X=1 Y=2 Z=3)?BugRot=(P=0 Y=90 R=0)",
    b"1,2,3",
    b"(X=1,Y=2,Z=3)",
]
WRITTEN = [b"(X=1.5,Y=-2,Z=3e2)", b"P=0 Y=90 R=0", b"[1; 2; 3]", b"1.5f", b"#c08040", b"hsl(9,50%,50%)", b"12"]
CONVERTERS = [values.to_vector, values.to_rotator, values.to_scale, values.to_color, values.to_quantity]
PARSERS = {
    "lenient JSON": (scenes, damaged_bytes, lambda data, _: root_of(data)),
    "scenes and checks": (scenes, damaged_json, lambda data, _: play(root_of(data), RELEASED)),
    "definitions": (lambda: content("meshes"), damaged_json, read_content),
    "dialogue trees": (lambda: content("startNode"), damaged_json, read_content),
    "loot profiles": (lambda: content("profileId"), damaged_json, read_content),
    "views": (lambda: files("*.jsonl"), damaged_views, views),
    "T3D": (lambda: files("*.t3d"), damaged_bytes, read_t3d),
    "poses": (lambda: POSES, damaged_bytes, through(read_located_pose, read_rotation)),
    "values": (lambda: WRITTEN, damaged_bytes, through(*CONVERTERS)),
    "OBJ": (lambda: files("*.obj"), damaged_bytes, mesh_reader("obj")),
    "FBX": (lambda: [Fbx(NODES).text(), Fbx(NODES).binary()], damaged_bytes, mesh_reader("fbx")),
    "glTF": (lambda: [gltf(NODES).text()], damaged_json, mesh_reader("gltf")),
    "PLY": (lambda: [ply(ELL), ply(ELL, "binary_big_endian")], damaged_bytes, mesh_reader("ply")),
    "STL": (lambda: [text_stl(NODES), binary_stl(ELL.fanned())], damaged_bytes, mesh_reader("stl")),
    "saved views": (pictures, damaged_picture, read_picture),
}


@contextmanager
def counted(outcomes, faults, data):
    """Counts how the `with` block ends in `outcomes`, and keeps in `faults` the `data` that caused each fault."""
    try:
        yield
        outcomes["results"] += 1
    except InputError as error:
        outcomes["diagnostics"] += 1
        if not error.diagnostic.message or not error.diagnostic.file:
            faults.setdefault("a diagnostic with no message or no file", data)
    except Exception as error:
        outcomes["faults"] += 1
        faults.setdefault(repr(error)[:120], data)


@pytest.mark.filterwarnings("error::RuntimeWarning")  # numpy's word for a NaN in the making.
@pytest.mark.parametrize("parser", PARSERS)
def test_damaged_input_gives_a_result_or_a_diagnostic(parser, tmp_path):
    find_samples, damage, read = PARSERS[parser]
    samples, chance, outcomes, faults = find_samples(), random.Random(f"{SEED} {parser}"), Counter(), {}
    for _ in range(INPUTS):
        data = damage(chance.choice(samples), chance)
        with counted(outcomes, faults, data):
            read(data, tmp_path)
    print(f"\n{parser}: {INPUTS} inputs, {dict(outcomes)}")
    for number, data in enumerate(faults.values()):
        (tmp_path / f"fault-{number}").write_bytes(data)
    assert list(faults) == [], f"The inputs are in {tmp_path}."
    assert min(outcomes["results"], outcomes["diagnostics"]) > 0
