"""Frames: against a pyqtgraph item for each primitive, in flight through a large level, and at rest."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from levels import write_level
from measuring import best_seconds, median_seconds, report
from windows import FRAMES_IN_A_FLIGHT, fly, open_window, start_application, wait

# isort: split
import pyqtgraph
from OpenGL import GL
from pyqtgraph.opengl import GLMeshItem, GLViewWidget, MeshData

from aimscope.game.gameplay.capability_selection import CapabilityRef
from aimscope_app.render.models import BOX
from aimscope_app.viewport.view import View
from aimscope_app.window.main_window import MainWindow

SMALL, LARGE = 1_000, 100_000
TICKS = 30


def item_for_each(view: View) -> GLViewWidget:
    """Shows and returns a pyqtgraph widget with the view's size and camera, and a mesh item for each of its boxes."""
    render_scene, camera, peer = view.session.loaded.render_scene, view.camera(), GLViewWidget()
    mirror = np.diag([1.0, -1.0, 1.0, 1.0])  # pyqtgraph's space is right-handed.
    box = MeshData(vertexes=BOX.mesh.corners())
    for matrix, color in zip(render_scene.matrix, render_scene.color, strict=True):
        item = GLMeshItem(meshdata=box, color=tuple(color), shader="shaded", smooth=False)
        item.setTransform(pyqtgraph.Transform3D(mirror @ np.vstack([matrix, (0, 0, 0, 1)])))
        peer.addItem(item)
    (x, y, z), (pitch, yaw, _) = camera.pose.ahead(100), camera.pose.rotation
    peer.setCameraParams(
        center=pyqtgraph.Vector(x, -y, z), distance=100, elevation=-pitch, azimuth=180 - yaw, fov=camera.fov_degrees
    )
    peer.resize(view.size())
    peer.show()
    wait(0.3)
    return peer


def paint(widget: GLViewWidget, draw: Callable[[], None]) -> None:
    """Calls `draw` in the widget's OpenGL context, and waits until the frame is finished."""
    widget.makeCurrent()
    draw()
    GL.glFinish()


def against_items(window: MainWindow) -> None:
    """Reports a draft and a fine frame of the player's view, against a pyqtgraph item for each primitive."""
    view = window.workspace.panels.views.player
    peer = item_for_each(view)
    draft, fine, theirs = median_seconds(
        partial(paint, view, partial(view.draw, draft=True)),
        partial(paint, view, partial(view.draw, draft=False)),
        partial(paint, peer, peer.paintGL),
        rounds=40,
    )
    for kind, ours in (("draft", draft), ("fine", fine)):
        measure = f"a {kind} frame of {view.width()} x {view.height()}, {SMALL:,} primitives"
        against = f"{theirs * 1000:.0f} ms, a pyqtgraph item for each"
        report(measure, f"{ours * 1000:.1f} ms", against, theirs / ours, at_least=25 if kind == "draft" else 0)
    peer.close()


def move_a_drawer(window: MainWindow) -> None:
    """Toggles a drawer and runs TICKS ticks, with the render scene following each."""
    simulation, render_scene = window.model.session.simulation, window.model.session.loaded.render_scene
    simulation.movers.toggle(CapabilityRef("Dresser_0_3", 0))
    revision = simulation.world.revision
    for _ in range(TICKS):
        simulation.tick()
        render_scene.follow_world()
    assert simulation.world.revision > revision


def compare(measure: str, works: list[Callable[[], None]], count: int, at_most: float, rounds: int) -> None:
    """Times `works`, the small level's and the large one's, and reports the time for one of `count` repeats."""
    small, large = (seconds / count * 1000 for seconds in best_seconds(*works, rounds=rounds))
    against = f"{small:.3g} ms, {SMALL:,} primitives"
    report(f"{measure}, {LARGE:,} primitives", f"{large:.3g} ms", against, large / small, at_most=at_most)


def at_rest(window: MainWindow) -> None:
    """Prints how many frames an untouched window draws in two seconds. The goal is none."""
    views = (window.workspace.panels.views.player, window.workspace.panels.views.observer)
    wait(1.5)
    before = sum(view.frames_drawn for view in views)
    first_tick = window.model.session.state.tick
    wait(2)
    frames = sum(view.frames_drawn for view in views) - before
    ticks = window.model.session.state.tick - first_tick
    goal = "none, missed" if frames else "none"
    print(f"| an untouched window, 2 s | {frames} frames | {ticks} ticks | | {goal} |")


def main(folder: Path) -> None:
    """Reports frames against pyqtgraph, the stall in opening, a window at rest, flight, and a moving drawer."""
    start_application()
    small, _, _ = open_window(write_level(SMALL, folder), folder)
    small.model.session.clock.stop()
    against_items(small)
    large, opening, stall = open_window(write_level(LARGE, folder), folder)
    report(f"the longest stall in opening {LARGE:,} primitives", f"{stall:.2f} s", f"{opening:.1f} s", stall / opening)
    at_rest(large)
    large.model.session.clock.stop()
    windows = (small, large)
    metres = large.model.session.display.draw_distance_cm / 100
    for drafts in (True, False):
        measure = f"a {'draft' if drafts else 'fine'} frame in flight, to {metres:g} m"
        compare(measure, [partial(fly, window, drafts) for window in windows], FRAMES_IN_A_FLIGHT, 4, 3)
    # Last, since it ticks past the recording.
    compare("a tick that moves a drawer", [partial(move_a_drawer, window) for window in windows], TICKS, 2, 20)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
