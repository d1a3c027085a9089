"""The focus map, and comparing two of them."""

import json
import math
import random
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from aimscope.analysis.focus_map import map_focus, map_json
from aimscope.editing.opening import load_scene
from aimscope.game.gameplay.decision import decide
from aimscope.game.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Pose, axes, look_at
from aimscope.scene.settings import Settings
from builders import capability, read, scene, target
from random_scenes import random_scene, random_settings, random_trace, random_view


def view_along(view, fov, size, x, y):
    """The formula of docs/analysis.md."""
    (width, height), (forward, right, up), t = size, np.array(axes(view.rotation)), math.tan(math.radians(fov / 2))
    ray = forward + right * t * (2 * (x + 0.5) / width - 1) + up * t * (height / width) * (1 - 2 * (y + 0.5) / height)
    return Pose(view.location, look_at((0, 0, 0), ray))


def compare_cells(simulation, view, settings, size, cells, seen):
    made = map_focus(simulation.world, view, settings, size)
    written = map_json(made)
    for x, y in cells:
        along = view_along(view, simulation.scene.player.fov_degrees, size, x, y)
        decision, cell = decide(simulation.resolver, along, settings), written["cells"][y][x]
        assert (written["targets"][cell] if cell >= 0 else None) == (decision.focus and str(decision.focus.part))
        if pick := decision.trace.pick:
            assert pick.score.hit_kind in (["None", "Bounds", "Collision"][made.hits[y, x]], "Touch")
        seen[pick and (pick.score.hit_kind if decision.focus else "swallowed")] += 1


def test_every_cell_equals_a_single_resolve_along_it():
    seen = Counter()
    for seed in range(40):
        chance = random.Random(seed)
        document = {**random_scene(chance), "player": {"fov": chance.choice([20, 90, 90, 170])}}
        size = chance.choice([(17, 11), (9, 20), (1, 1), (26, 7)])
        view, settings = random_view(chance, document), Settings().changed(random_settings(chance))
        compare_cells(Simulation(read(document)), view, settings, size, np.ndindex(size), seen)
    assert min(seen[kind] for kind in ("Collision", "Bounds", "None", "swallowed", None)) > 20


def test_so_does_every_cell_under_the_picker_trace_and_among_triggers():
    seen = Counter()
    for seed in range(60):
        chance = random.Random(seed)
        document = random_scene(chance)
        if seed % 3 == 0:
            document["actors"][0]["capabilities"] = [capability("Use", "actor", By="touch")]
        view, settings = random_view(chance, document), Settings().changed(random_trace(chance))
        compare_cells(Simulation(read(document)), view, settings, (13, 9), np.ndindex(13, 9), seen)
    assert min(seen[kind] for kind in ("Collision", "Touch", None)) > 20


@pytest.mark.parametrize("name", ["apartment", "dresser", "backpack", "cigarette", "faults"])
def test_cells_at_the_borders_of_a_full_map_equal_a_resolve(name):
    """Small tiles leave out the most, and a mistake in that would show at a border."""
    simulation, seen = Simulation(load_scene(name)), Counter()
    view, settings = simulation.scene.player.pose, simulation.scene.settings
    cells = map_focus(simulation.world, view, settings).cells
    borders = np.argwhere((cells != np.roll(cells, 1, axis=0)) | (cells != np.roll(cells, -1, axis=1)))[
        :, ::-1
    ].tolist()
    compare_cells(simulation, view, settings, (320, 180), random.Random(1).sample(borders, 250), seen)
    assert len(seen) > 1


def test_a_crowd_of_blockers_gives_the_same_map():
    chance = random.Random(3)
    crowd = [
        target(f"T{i}", [chance.uniform(70, 170), chance.uniform(-70, 70), chance.uniform(-50, 50)], {"sphere": 4})
        for i in range(120)
    ]
    simulation, seen = Simulation(read(scene(*crowd))), Counter()
    compare_cells(simulation, Pose(), Settings(), (12, 8), np.ndindex(12, 8), seen)
    assert seen["None"] and seen["Collision"]


def test_the_command_prints_rows_from_the_top_with_right_on_the_right(aimscope, write_scene):
    path = write_scene(
        scene(target("High", [100, 50, 25]), target("Low", [100, -50, -25]), tunables={"MinAimDot": 0.999})
    )
    status, out, _ = aimscope("map", path, "--size", "2x2", "--json")
    assert (status, json.loads(out)) == (0, {"size": [2, 2], "targets": [], "cells": [[-1, -1], [-1, -1]]})
    out = aimscope("map", path, "--size", "2x2", "--json", "--set", "MinAimDot=0.9")[1]
    assert json.loads(out) == {"size": [2, 2], "targets": ["High/body", "Low/body"], "cells": [[-1, 0], [1, -1]]}
    assert json.loads(aimscope("map", path, "--json")[1])["size"] == [320, 180]


@pytest.mark.parametrize("arguments", [["--size", "0x5"], ["--size", "5000x5"], ["--size", "wide"], ["-o", "map.jpg"]])
def test_a_bad_size_or_picture_name_is_refused(aimscope, arguments):
    status, out, err = aimscope("map", "dresser", *arguments)
    assert (status, out) == (2, "")
    assert arguments[1] in err


def test_the_picture_has_each_targets_colour_where_it_wins(headless, tmp_path):
    assert headless("map", "dresser", "-o", tmp_path / "map.png", "--size", "480x270")[0] == 0
    simulation = Simulation(load_scene("dresser"))
    made = map_focus(simulation.world, simulation.scene.player.pose, Settings(), (480, 270))
    pixels = np.asarray(Image.open(tmp_path / "map.png"), dtype=float)
    for index, color in enumerate(made.colors):
        if (solid := (made.cells == index) & (made.hits == 2)).sum() > 300:
            # It is 62% opaque, over a dimmed room.
            gaps = np.linalg.norm(
                np.array(made.colors)[:, :3] * 255 * 0.62 + 28 - np.median(pixels[solid], axis=0), axis=1
            )
            assert made.colors[gaps.argmin()] == color


def test_compare_names_the_checks_that_flip_and_who_takes_from_whom(aimscope):
    status, out, _ = aimscope("compare", "backpack", "--set", "ranking=merged-hits", "--json")
    found = json.loads(out)
    assert (status, found["set"]) == (0, {"ranking": "merged-hits"})
    assert [(check["name"], check["before"], check["after"]) for check in found["checks"]] == [
        ("the bottle under the crosshair wins", "passed", "failed")
    ]
    maps = [
        json.loads(aimscope("map", "backpack", "--json", *more)[1]) for more in ([], ["--set", "ranking=merged-hits"])
    ]
    before, after = (np.array([*written["targets"], None])[written["cells"]] for written in maps)
    moved = Counter(zip(before[before != after], after[before != after], strict=True))
    assert {(pair["from"], pair["to"]): round(pair["share"] * before.size) for pair in found["map"]["pairs"]} == moved
    assert moved["WaterBottle/body", "Backpack/body"] > 0
    assert found["map"]["changed"] == pytest.approx(moved.total() / before.size)


def test_compare_with_a_change_that_does_not_matter_and_with_none(aimscope):
    found = json.loads(aimscope("compare", "dresser", "--set", "hold=keep-target", "--json")[1])
    assert (found["checks"], found["map"]["changed"], found["map"]["pairs"]) == ([], 0, [])
    assert aimscope("compare", "dresser")[0] == 2
