"""Small scenes, written briefly."""

import json
from pathlib import Path

from aimscope.editing.loader import load
from aimscope.editing.opening import load_scene
from aimscope.files.nodes import Node
from aimscope.files.source import Source
from aimscope.game.explain.actor_list import actor_json
from aimscope.game.gameplay.simulation import Simulation
from aimscope.scene.json.read_scene import read_scene
from aimscope.scene.world.world import World

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests" / "cases"
AT_ORIGIN = {"location": [0, 0, 0], "rotation": [0, 0, 0], "cameraOffset": [0, 0, 0]}


def capability(kind="Custom", scope="body", **properties):
    return {"type": kind, "scope": [scope], "properties": {name: str(value) for name, value in properties.items()}}


def scenery(name, location, shape=None, **geometry):
    primitive = {"id": "body", "collision": [shape or {"box": [10, 10, 10]}], **geometry}
    return {"id": name, "location": location, "primitives": [primitive]}


def target(name, location, shape=None, capabilities=None, **geometry):
    return {**scenery(name, location, shape, **geometry), "capabilities": capabilities or [capability()]}


def scene(*actors, **keys):
    return {"format": 1, "player": AT_ORIGIN, "actors": list(actors), **keys}


def _root(document):
    source = Source(json.dumps(document, indent=1), "test.scene.json")
    return Node(source.value, source)


def read(document):
    return read_scene(_root(document), Path("test.scene.json"))


def reading_of(document):
    """As `read`, for what needs the scene's JSON too."""
    return load(_root(document), Path("test.scene.json"))


def simulate(*actors, **keys):
    return Simulation(read(scene(*actors, **keys)))


def run_ticks(simulation, count):
    for _ in range(count):
        simulation.tick()


_SOUND = json.dumps(scene(target("Box", [100, 0, 0]), target("Other", [100, 50, 0])), indent=1)
_LINES = _SOUND.splitlines()


def _line_of(text):
    return next(number for number, line in enumerate(_LINES, 1) if text in line)


BROKEN_SCENES = {
    "truncated": ("\n".join(_LINES[:30]), [":30:", "cut short"]),
    "wrong type": (_SOUND.replace("100", '"far"', 1), [f":{_line_of('100') - 1}:", "actors[0].location", '"far"']),
    "NaN": (_SOUND.replace("100", "NaN", 1), [f":{_line_of('100') - 1}:", "actors[0].location", "NaN"]),
    "missing definition": (
        '{"format": 1,\n"actors": [\n{"id": "A", "definition": "Ghost"}]}',
        [":3:", "actors[0].definition", '"Ghost"'],
    ),
    "duplicate id": (_SOUND.replace('"Other"', '"Box"'), [f":{_line_of('Other')}:", "actors[1].id", "already used"]),
}
"""Each fault's text, and what its message must hold."""


def listing(loaded):
    """What `aimscope actors --json` gives for a scene, by id."""
    world = World(loaded)
    return {actor.id: actor_json(world, actor) for actor in loaded.actors}


def opened(level):
    """Saves the project of a MapWriter, and lists that map."""
    level.project.save()
    return listing(load_scene(level.file))


def corners(entry):
    return [round(value, 3) for end in ("min", "max") for value in entry["bounds"][end]]


def gap_codes(entry):
    return [gap["code"] for gap in entry["gaps"]]
