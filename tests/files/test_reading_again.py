"""Reading a scene with its earlier reading at hand."""

import dataclasses
import gc
import json
import random
import shutil
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from aimscope.analysis.lint import lint_library
from aimscope.editing.loader import load
from aimscope.editing.values import with_value
from aimscope.files.diagnostics import InputError
from aimscope.files.nodes import Node
from aimscope.files.source import Source
from aimscope.geometry.meshes import Mesh
from aimscope.scene.json.read_scene import read_scene
from builders import capability, read, scene, target

OBJ = "v 0 0 0\nv 9 0 0\nv 0 9 0\nv 0 0 9\nf 1 3 2\nf 1 2 4\n"
STL = "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n"
INLINE = {"id": "Inline", "meshes": [{"id": "a", "asset": "Unknown"}, {"id": "b", "asset": "Bare"}], "odd": 1}
KINDS = [
    {"definition": "Chest"},
    {"definition": "Coin"},
    {"definition": "Inline"},
    *({"primitives": [{"id": "body", "asset": asset}]} for asset in ("Unknown", "Bare", "Plain", "Boxed", "Hulled")),
    {"primitives": [{"id": "body", "asset": "Bare", "collisionFrom": "hull"}]},
    {"primitives": [{"id": "body", "asset": "Bare", "profile": "NoCollision"}]},
    {"primitives": [{"id": "body", "collision": [{"mesh": "loose.obj"}]}]},
    {"primitives": [{"id": "body", "colour": "red"}]},
    {"capabilities": [{"type": "Pickup", "scope": ["actor"]}]},
    *({"capabilities": [capability("Dialogue", "actor", DialogueTreeAsset=tree)]} for tree in ("Talk", "Missing")),
]
OTHER_EDITS = [
    (("assets", "Unknown"), {"collision": [{"sphere": 1}]}),
    (("assets", "Bare"), {"collisionFrom": "box"}),
    (("assets", "Boxed"), None),
    (("definitions",), [INLINE, "content"]),
    (("meshFolders",), None),
    (("meshFolders",), ["meshes"]),
    (("player", "inventory"), {"Coin": 1}),
    (("player", "inventory"), None),
]


@pytest.fixture
def path(write_scene, tmp_path):
    write_scene({"id": "Chest", "storage": {"seedEntries": [{"objectId": "Coin"}]}, "odd": 1}, "content/chest.json")
    write_scene({"id": "Coin", "item": {}, "meshes": [{"id": "a", "asset": "Plain"}], "odd": 1}, "content/coin.json")
    write_scene(
        {"id": "Talk", "startNode": "a", "nodes": {"a": {"actions": ["inventory.give:Coin"], "odd": 1}}},
        "content/talk.json",
    )
    for name, text in {
        "content/cut.json": "{",
        "meshes/Bare.obj": OBJ,
        "meshes/Hulled.obj": OBJ,
        "meshes/Plain.stl": STL,
        "loose.obj": OBJ,
    }.items():
        write_scene(text, name)
    return tmp_path / "test.scene.json"


def first_text(kinds):
    assets = {"Boxed": {"collision": [{"box": [1, 2, 3]}], "odd": 1}, "Hulled": {"collisionFrom": "hull"}}
    actors = ({"id": f"A{number}", **kind} for number, kind in enumerate(kinds))
    return json.dumps(scene(*actors, definitions=["content", INLINE], meshFolders=["meshes"], assets=assets), indent=1)


def plain(value):
    """Meshes and nodes compare by identity, so they are given by their content."""
    if dataclasses.is_dataclass(value):
        return [plain(getattr(value, field.name)) for field in dataclasses.fields(value)]
    if isinstance(value, Mesh):
        return plain([value.vertices, value.faces])
    if isinstance(value, Mapping):
        return plain(list(value.items()))
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray) else value.value if isinstance(value, Node) else value


def described(loaded):
    library = loaded.catalog.library
    return plain(
        [loaded.actors, loaded.player, loaded.warnings, loaded.mesh_files, lint_library(library), library.files]
    )


def edited(value, chance, number):
    actors, place = value["actors"], chance.randrange(len(value["actors"]) + 1)
    match chance.randrange(6):
        case 0:
            return with_value(value, *chance.choice(OTHER_EDITS))
        case 1:
            actors = chance.sample(actors, len(actors))
        case 2:
            actors = [*actors[:place], *actors[place + 1 :]]
        case 3:
            actors = [actor | {"location": [number, 0, 0]} if i == place else actor for i, actor in enumerate(actors)]
        case _:
            actors = [*actors[:place], {"id": f"New{number}", **chance.choice(KINDS)}, *actors[place:]]
    return value | {"actors": actors}


@pytest.mark.parametrize("seed", range(5))
def test_it_equals_a_fresh_reading(path, seed):
    chance = random.Random(seed)
    source = Source(first_text(chance.choices(KINDS, k=20)), str(path))
    value, earlier = source.value, load(Node.from_source(source), path)
    for number in range(8):
        value = edited(value, chance, number)
        subset = value | {"actors": chance.sample(value["actors"], 3)}
        for each, origin in ((subset, str(path)), (source.value, source), (value, str(path))):
            again = earlier.reload(Node(each, origin))
            assert described(again.scene) == described(read_scene(Node(each, origin), path))
        earlier = again


def test_it_keeps_each_actor_and_leaves_the_disk_alone(path):
    value = json.loads(first_text(KINDS * 2))
    earlier = load(Node(value, "scene"), path)
    moved = with_value(value, ("actors", 10, "location"), [1, 2, 3])
    expected = described(read_scene(Node(moved, "scene"), path))
    shutil.rmtree(path.parent)
    with ThreadPoolExecutor(4) as pool:
        readings = list(pool.map(lambda _: earlier.reload(Node(moved, "scene")).scene, range(8)))
    for again in readings:
        assert [number for number, actor in enumerate(again.actors) if actor is not earlier.scene.actors[number]] == [
            10
        ]
        assert (again.catalog.library is earlier.scene.catalog.library, described(again)) == (True, expected)
    assert (
        earlier.reload(Node(json.loads(json.dumps(moved)), "scene")).scene.catalog.library
        is earlier.scene.catalog.library
    )
    assert gc.isenabled()


def test_a_trial_leaves_the_reading_that_it_was_made_from_as_it_was(path):
    value = json.loads(first_text(KINDS))
    reading = load(Node(value, "scene"), path)
    before = described(reading.scene)
    for edit in (*OTHER_EDITS, (("actors",), [])):
        assert reading.reload(with_value(value, *edit)).value is not value
    assert (reading.value is value, described(reading.scene)) == (True, before)
    assert all(new is old for new, old in zip(reading.reload().scene.actors, reading.scene.actors, strict=True))


def test_a_file_is_read_again_only_once_it_is_named_as_changed(path, write_scene):
    reading = load(Node(json.loads(first_text([{"definition": "Coin"}])), "scene"), path)
    file = write_scene({"id": "Coin", "item": {}, "meshes": [{"id": "b", "asset": "Plain"}]}, "content/coin.json")
    readings = (reading.reload(), reading.reload(changed=[file]))
    assert [again.scene.actors[0].primitives[0].id for again in readings] == ["a", "b"]


def test_a_fault_is_found_among_actors_that_are_kept(path):
    value = json.loads(first_text(KINDS))
    earlier = load(Node(value, "scene"), path)
    with pytest.raises(InputError, match=r'actors\[1\].id: The actor id "A5" is already used by actors\[0\].id'):
        earlier.reload(value | {"actors": [value["actors"][5]] * 2})
    with pytest.raises(InputError, match="No definition has the id"):
        earlier.reload(with_value(value, ("definitions",), None))
    with pytest.raises(InputError, match="no file or folder"):
        earlier.reload(path=path.parent / "elsewhere" / path.name)


def test_equal_actors_share_their_primitives_but_each_has_its_own_warnings_and_places():
    loaded = read(scene(*(target(name, [0, 0, 0], capabilities=[capability(Label="x")]) for name in "AB")))
    assert loaded.actors[0].primitives is loaded.actors[1].primitives
    assert [actor.capabilities[0].places["Label"].path[1] for actor in loaded.actors] == [0, 1]
    loaded = read(scene(*(target(name, [0, 0, 0], odd=1) for name in "AB")))
    assert [each.path for each in loaded.warnings] == [f"actors[{number}].primitives[0].odd" for number in (0, 1)]
