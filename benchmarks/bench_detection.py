"""A generated project of 500 Blueprint classes: what reading their graphs adds to its opening."""

import json
import random
import sys
import tempfile
import time
from pathlib import Path

from city import prop_mesh
from measuring import in_a_new_process, report

from aimscope.api import open_scene
from aimscope.unreal.project.disk_cache import FOLDER_VARIABLE
from blueprint_props import Hall, drawer, swinging_door
from writer.graphs import FLOAT, SYSTEM, Graph
from writer.package import vector
from writer.project import ProjectWriter

CLASSES = 500
USABLE_SHARE = 0.3
"""As in the sample games, where about a third of the classes are usable."""
PLACED_OF_A_CLASS = 10
NODES_OF_SCENERY = 30
ROUNDS = 3


def _scenery(hall: Hall, name: str):
    """Returns a class that nobody uses, whose graph only sets variables and prints."""
    blueprint = hall.prop(name)
    graph = Graph(blueprint)
    last = graph.event("ReceiveBeginPlay")
    for _ in range(NODES_OF_SCENERY // 3):
        last = last >> graph.set("Glow", graph.get("Heat", FLOAT)) >> graph.call("PrintString", SYSTEM, Text="Hum")
    return blueprint


def game(root: Path) -> dict[bool, Path]:
    """Writes the project, and returns a scene over its map for each value of `detect`."""
    project, chance = ProjectWriter(root), random.Random(1)
    hall = Hall(project, partitioned=True)
    hall.player()
    for number in range(CLASSES):
        project.cube = prop_mesh(project, number, chance, [])
        is_usable = number < USABLE_SHARE * CLASSES
        make = (drawer, swinging_door)[number % 2] if is_usable else _scenery
        blueprint = make(hall, f"BP_Thing{number}")
        for copy in range(PLACED_OF_A_CLASS):
            location = (chance.uniform(0, 20_000), chance.uniform(0, 20_000), 0.0)
            own = {"Travel": vector(-55, 0, 0)} if copy == 0 else {}
            hall.place(blueprint, f"Thing{number}_{copy}", location, (0, 90 * chance.randrange(4), 0), **own)
    project.save()
    scenes = {detect: root / f"{detect}.scene.json" for detect in (False, True)}
    for detect, file in scenes.items():
        file.write_text(json.dumps({"format": 3, "level": str(hall.level.file), "detect": detect}))
    return scenes


def opening(scene: str) -> list[float]:
    """Returns the seconds of CPU time from opening a scene to its first answer."""
    open_scene("cottage").resolve()
    started = time.process_time()
    open_scene(scene).resolve()
    return [time.process_time() - started]


def main(folder: Path) -> None:
    """Reports a first and a cached opening with detection against those without."""
    scenes = game(folder / "game")
    seconds: dict[tuple[bool, str], list[float]] = {}
    for number in range(ROUNDS):
        for detect, scene in scenes.items():
            cache = {FOLDER_VARIABLE: str(folder / f"cache{number}{detect}")}
            for kind in ("first", "cached"):
                seconds.setdefault((detect, kind), []).extend(in_a_new_process(__file__, scene, **cache))
    for kind, goal in (("first", 1.25), ("cached", 1.05)):
        ours, theirs = min(seconds[True, kind]), min(seconds[False, kind])
        title = f"a {kind} opening of {CLASSES} Blueprint classes, with `detect`"
        report(title, f"{ours:.2f} s", f"{theirs:.2f} s without", ours / theirs, at_most=goal)


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(opening(sys.argv[1])))
    else:
        with tempfile.TemporaryDirectory() as temporary:
            main(Path(temporary))
