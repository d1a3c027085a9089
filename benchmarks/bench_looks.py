"""What a level's colours add to opening the city and to a frame, and how fast its plan opens and pans."""

import json
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from city import city
from measuring import best_seconds, in_a_new_process, report

from aimscope.api import open_scene
from aimscope.editing.opening import load_scene
from aimscope.scene.world.world import World
from aimscope.unreal.project.disk_cache import FOLDER_VARIABLE

ACTORS = 30_000
ROUNDS = 3
PAN_STEPS = 20


def opening(level: str) -> list[float]:
    """Returns the processor's seconds for a first opening up to the draw items, and then for reading the colours."""
    from aimscope_app.render.material_table import read_colors
    from aimscope_app.render.render_scene import RenderScene

    open_scene("cottage").resolve()
    started = time.process_time()
    scene = load_scene(Path(level))
    render_scene = RenderScene(World(scene))
    shown = time.process_time()
    read_colors(scene.project, render_scene.materials.unread(scene.project))
    return [shown - started, time.process_time() - shown]


def report_openings(painted: Path, plain: Path, folder: Path) -> None:
    """Reports the first opening of the painted city against that of the same city with no materials."""
    rounds = []
    for number in range(ROUNDS):
        cache = {FOLDER_VARIABLE: str(folder / f"cache{number}")}
        rounds.append([seconds for level in (painted, plain) for seconds in in_a_new_process(__file__, level, **cache)])
    shown, colors, bare, _ = map(min, zip(*rounds, strict=True))
    against = f"{bare:.1f} s with no materials"
    report("a first opening of the city with materials", f"{shown:.1f} s", against, shown / bare, at_most=1.1)
    report("the same, until its colours are read", f"{shown + colors:.1f} s", "the same", (shown + colors) / bare)


def frame(view, draft: bool) -> None:
    """Draws a view, and waits until the frame is finished."""
    from OpenGL import GL

    view.makeCurrent()
    view.draw(draft=draft)
    GL.glFinish()


def frames_of(window, draft: bool) -> None:
    """Draws both views of a window."""
    views = window.workspace.panels.views
    for view in (views.player, views.observer):
        frame(view, draft)


def report_frames(painted, plain) -> None:
    """Reports a draft and a fine frame of both views in colour, against those of the city with no materials."""
    for draft in (True, False):
        ours, theirs = best_seconds(*(partial(frames_of, window, draft) for window in (painted, plain)), rounds=20)
        measure = f"a {'draft' if draft else 'fine'} frame of the city in its colours"
        report(measure, f"{ours * 1e3:.0f} ms", f"{theirs * 1e3:.0f} ms with no materials", ours / theirs, at_most=1.1)


def report_plan(window, title: str) -> None:
    """Reports the first opening of a window's plan and a step of panning it, against frames of both views."""
    views = window.workspace.panels.views
    plan = views.plan.view
    fine, draft = best_seconds(*(partial(frames_of, window, draft) for draft in (False, True)), rounds=8)
    started = time.perf_counter()
    views.set_mode("Plan")
    plan.draw_level()
    plan.repaint()
    opened = time.perf_counter() - started
    assert plan.is_settled
    report(
        f"opening the plan of {title}",
        f"{opened * 1e3:.0f} ms",
        f"{fine * 1e3:.0f} ms, a fine frame",
        opened / fine,
        at_most=5,
    )

    def pan() -> None:
        for step in range(PAN_STEPS):
            plan.pan(7 if step < PAN_STEPS / 2 else -7, 0)
            plan.repaint()

    [panned] = best_seconds(pan, rounds=3)
    step = panned / PAN_STEPS
    report("a step of panning it", f"{step * 1e3:.0f} ms", f"{draft * 1e3:.0f} ms, a draft", step / draft, at_most=1)
    views.set_mode("Both")


def window_on(level: Path, folder: Path):
    """Returns a window that shows a level with its colours, and whose game stands still."""
    from windows import open_window, wait

    window, _, _ = open_window(level, folder)
    while window.model.material_colors.job.is_busy or not window.model.watcher.project.is_watching.is_set():
        wait(0.1)
    window.model.session.clock.stop()
    return window


def main(folder: Path) -> None:
    """Generates the cities, and reports their openings, their frames and their plans."""
    from windows import start_application

    painted = city(folder / "painted", ACTORS, painted=True).level.file
    plain = city(folder / "plain", ACTORS).level.file
    report_openings(painted, plain, folder)
    start_application()
    windows = [window_on(level, folder) for level in (painted, plain)]
    report_frames(*windows)
    report_plan(windows[0], "the city")
    for window in windows:
        window.close()
    land = city(folder / "land", ACTORS, landscape=True).level.file
    report_plan(window_on(land, folder), "the city on a landscape")


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(opening(sys.argv[1])))
    else:
        with tempfile.TemporaryDirectory() as temporary:
            main(Path(temporary))
