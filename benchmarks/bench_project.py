"""A generated World Partition project: opening it, opening it again, one saved actor, memory and flight."""

import json
import os
import shutil
import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path
from statistics import median

from city import city, saved_again
from measuring import best_seconds, in_a_new_process, median_seconds, peak_megabytes, report

from aimscope.analysis.audit.tables import AuditTables
from aimscope.api import open_scene
from aimscope.editing.opening import load_scene
from aimscope.scene.world.world import World
from aimscope.unreal.project.disk_cache import FOLDER_VARIABLE

ACTORS = 30_000
ROUNDS = 5


def read_every_file(folder: Path) -> None:
    """Reads the bytes of every file under the folder, and discards them."""
    for parent, _, names in os.walk(folder):
        for name in names:
            with open(f"{parent}/{name}", "rb") as stream:  # noqa: PTH123 (a Path would slow the peer down)
                stream.read()


def opening(level: str) -> list[float]:
    """Returns the seconds to read the project's bytes, and the seconds from opening its map to the first answer."""
    open_scene("cottage").resolve()
    [reading] = median_seconds(partial(read_every_file, Path(level).parents[2]), rounds=3)
    return [reading, *best_seconds(lambda: open_scene(level).resolve(), rounds=1)]


def memory(level: str) -> list[float]:
    """Returns the MB that a map's World holds, and those that the audit's tables add. Spare rows count too."""
    cottage, scene = load_scene("cottage"), load_scene(level)
    AuditTables(World(cottage), cottage.settings)
    tracemalloc.start()
    world = World(scene)
    of_the_world = tracemalloc.get_traced_memory()[0]
    tables = AuditTables(world, scene.settings)
    assert tables.targets
    return [of_the_world / 1e6, (tracemalloc.get_traced_memory()[0] - of_the_world) / 1e6]


def in_the_window(level: str, actor_file: str, *versions: str) -> list[float]:
    """Opens a map in the window, saves each version over one actor's file, flies, and returns six figures.

    They are the seconds to open, to read a saved actor, to draw it, for a draft frame and for a fine one, and then the
    peak in MB.
    """
    from windows import FRAMES_IN_A_FLIGHT, fly, open_window, seconds_to_show, start_application, wait

    start_application()
    window, opened, _ = open_window(Path(level), Path(actor_file).parents[7])
    while not window.model.watcher.project.is_watching.is_set():
        wait(0.1)
    saves = []
    for version in versions:
        wait(1.5)
        saves.append(seconds_to_show(window, partial(shutil.copyfile, version, actor_file)))
    window.model.session.clock.stop()
    flights = best_seconds(*(partial(fly, window, drafts) for drafts in (True, False)), rounds=2)
    window.close()
    return [
        opened,
        *map(min, zip(*saves, strict=True)),
        *(seconds / FRAMES_IN_A_FLIGHT for seconds in flights),
        peak_megabytes(),
    ]


MODES = {"open": opening, "memory": memory, "window": in_the_window}


def measure(mode: str, project, cache: Path, *more: Path) -> list[float]:
    """Returns the figures that the function of one of MODES gives, in a new process."""
    return in_a_new_process(__file__, mode, project.level.file, *more, **{FOLDER_VARIABLE: str(cache)})


def report_openings(large, small, folder: Path) -> None:
    """Reports the large project's first opening against its bytes and the small project, and its second opening."""
    rounds = []
    for number in range(ROUNDS):
        first, second, tenth = (
            measure("open", project, folder / f"cache{number}") for project in (large, large, small)
        )
        rounds.append([*first, second[1], tenth[1]])
    reading, first, second, tenth = map(median, zip(*rounds, strict=True))
    title = f"a first opening of {ACTORS:,} actor files"
    report(title, f"{first:.1f} s", f"{reading:.2f} s to read their bytes", first / reading, at_most=12)
    report("the same", f"{first:.1f} s", f"{tenth:.2f} s for a tenth", first / tenth, at_most=12)
    report(
        "a second opening, from the cache", f"{second:.2f} s", f"{first:.1f} s, the first", second / first, at_most=0.2
    )


def window_figures(project, folder: Path) -> list[float]:
    """Returns the figures of `in_the_window` for a project whose crate is saved in five places in turn."""
    versions = [folder / f"version{number}" for number in range(5)]
    for number, file in enumerate(versions, 1):
        file.write_bytes(saved_again(project.crate, (1300, 1000 + 10 * number, 0)))
    return measure("window", project, project.root.with_suffix(".cache"), project.crate.package.file, *versions)


def main(folder: Path) -> None:
    """Generates the cities, and reports their openings, a saved actor, flight and memory."""
    large, small = city(folder / "large", ACTORS), city(folder / "small", ACTORS // 10)
    report_openings(large, small, folder)
    of_the_world, of_the_audit = measure("memory", large, folder / "cache0")
    report("the city's World", f"{of_the_world:.0f} MB", "80 MB", of_the_world / 80, at_most=1)
    report("what its audit's tables add", f"{of_the_audit:.0f} MB", "40 MB", of_the_audit / 40, at_most=1)
    tenth = window_figures(small, folder)
    for title, project in (
        ("the city", large),
        ("the city on a landscape", city(folder / "land", ACTORS, landscape=True)),
    ):
        opened, known, shown, *frames, megabytes = window_figures(project, folder)
        against = f"{opened:.1f} s, its first opening in the window"
        report(f"one saved actor of {title}, until it is read", f"{known * 1e3:.0f} ms", against, known / opened)
        report("the same, until it is drawn", f"{shown * 1e3:.0f} ms", "the same", shown / opened, at_most=0.01)
        for kind, ours, theirs in zip(("draft", "fine"), frames, tenth[3:5], strict=True):
            against = f"{theirs * 1e3:.0f} ms in a tenth of the city"
            report(
                f"a {kind} frame in flight through {title}", f"{ours * 1e3:.0f} ms", against, ours / theirs, at_most=4
            )
        report(f"the window with {title}", f"{megabytes:,.0f} MB", "800 MB", megabytes / 800, at_most=1)


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(MODES[sys.argv[1]](*sys.argv[2:])))
    else:
        with tempfile.TemporaryDirectory() as temporary:
            main(Path(temporary))
