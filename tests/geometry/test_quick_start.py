"""Until its machine code is there, Python runs the same functions, and must give the very same answers."""

import gc
import json
import os
import random
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from aimscope import api
from aimscope.analysis.jit_warmup import compile_aiming, compile_walking
from aimscope.editing.opening import load_scene
from aimscope.game.explain.as_json import decision_json
from aimscope.game.gameplay.decision import decide
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.pawn.walker import Walker
from aimscope.geometry.jit import background, decorators, start
from builders import read
from halls import divider, hall, ramp, stairs
from random_scenes import random_scene, random_settings, random_view


@pytest.fixture
def by_python(monkeypatch):
    """Gives a block in which no machine code is loaded. It fails unless nearly every call in it was interpreted."""
    functions = [each for each in gc.get_objects() if type(each) is decorators._Compiled]
    interpreted = start.interpreted

    @contextmanager
    def block():
        answers = []

        def noting(*arguments):
            answers.append(interpreted(*arguments))
            return answers[-1]

        with monkeypatch.context() as patch, start.quick_start():
            patch.setattr(start, "_LOADING_S", 1e9)
            patch.setattr(start, "interpreted", noting)
            for function in functions:
                patch.setattr(function, "_is_loaded", False)
            yield
        assert len(answers) > 5
        assert answers.count(None) <= 1

    return block


@pytest.mark.parametrize("seed", range(40))
def test_a_resolve_is_the_same_to_the_last_digit(by_python, seed):
    chance = random.Random(seed)
    document = random_scene(chance)
    trace = {"picker": "trace", "TraceRadius": chance.choice([0, 8])} if seed % 4 == 0 else {}
    cases = [
        (random_view(chance, document), random_settings(chance) | trace, chance.choice([None, "A0"])) for _ in range(6)
    ]

    def answers():
        simulation = Simulation(read(document))
        settings = simulation.scene.settings
        decisions = [decide(simulation.resolver, view, settings.changed(changes), had) for view, changes, had in cases]
        return [(decision_json(decision), decision.trace.candidates) for decision in decisions]

    expected = answers()
    with by_python():
        assert answers() == expected


@pytest.mark.parametrize("name", ["dresser", "cottage"])
def test_playing_a_bundled_scene_is_the_same(by_python, name):
    def played():
        simulation = Simulation(load_scene(name))
        simulation.refresh()
        simulation.press()
        simulation.release()
        for _ in range(30):
            simulation.tick()
        simulation.refresh()
        return decision_json(simulation.state.decision), simulation.world.space.nodes.tobytes()

    expected = played()
    with by_python():
        assert played() == expected


@pytest.mark.parametrize("document", [hall(divider(100, 130)), ramp(30), stairs(30)], ids=["low", "ramp", "stairs"])
def test_walking_and_jumping_are_the_same(by_python, document):
    def walked():
        simulation = Simulation(read(document))
        walker = Walker(simulation.world)
        views = [walker.place(simulation.scene.player.pose)]
        for step in range(60):
            if step == 25:
                walker.jump()
            views.append(walker.walk(views[-1], (12.0, 1.0, 0.0), 0.04))
        return views

    expected = walked()
    assert expected[-1].location[0] > expected[0].location[0] + 200
    with by_python():
        assert walked() == expected


def test_a_first_answer_needs_neither_the_compiler_nor_scipy(tmp_path, aimscope):
    program = (
        "import atexit, sys; from aimscope_app.cli.main import main;"
        "atexit.register(lambda: print(sorted({'numba', 'scipy'} & set(sys.modules))));"
        "main(['resolve', 'dresser', '--json'])"
    )
    out = subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)})
    answer, imported = out.decode().splitlines()
    assert (json.loads(answer), imported) == (api.open_scene("dresser").resolve(), "[]")


@pytest.mark.skipif(sys.platform != "linux", reason="it moves the cache as Linux does, and reads /proc")
@pytest.mark.parametrize("ending", ["compiler.stop()", "os._exit(0)"])
def test_no_compiling_outlives_the_process_that_began_it(tmp_path, ending):
    program = (
        "import os; from aimscope.geometry.jit.background import BackgroundCompiler; compiler = BackgroundCompiler();"
        f"print(*(process.pid for process in compiler._processes), flush=True); {ending}"
    )
    out = subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)})
    processes = [Path("/proc", number, "cmdline") for number in out.decode().split()]
    assert len(processes) == 2
    deadline = time.monotonic() + 60
    while any(process.exists() and process.read_bytes() for process in processes):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_once_all_is_compiled_no_process_is_started():
    compile_aiming()
    compile_walking()
    compiler = background.BackgroundCompiler()
    done, count = compiler.progress()
    assert (compiler.is_busy(), done) == (False, count)


def test_the_warm_up_reaches_every_function_that_python_may_call():
    program = """
import gc, importlib, pkgutil, aimscope
from aimscope.analysis.jit_warmup import compile_aiming, compile_walking
from aimscope_app.model.loader import prepare
compile_aiming(), compile_walking(), prepare("dresser")
for module in pkgutil.walk_packages(aimscope.__path__, "aimscope."):
    importlib.import_module(module.name)
found = [each for each in gc.get_objects() if type(each).__name__ == "_Compiled"]
print(len(found), *(each.__name__ for each in found if not each.dispatcher.signatures))
"""
    count, *missed = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert (int(count) > 20, missed) == (True, [])
