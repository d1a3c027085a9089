"""Opens scenes off the UI thread, where the first use may also have to compile the resolver."""

import threading
import traceback
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from PySide6.QtCore import QObject, Signal

from aimscope.checks.old_bugs import OldBug, find_old_bugs
from aimscope.checks.read_checks import Check, read_checks
from aimscope.editing.opening import Origin, open_file
from aimscope.gameplay.simulation import Simulation
from aimscope.gameplay.walking import Walker
from aimscope.geometry.rays import ray_triangles
from aimscope.geometry.space import UP, ZERO
from aimscope.reading.diagnostics import Diagnostic, InputError
from aimscope.scene.document import SceneDocument
from aimscope.scene.model import Scene
from aimscope.unreal.verifying import engine_differences
from aimscope_app.model.collector import COLLECTOR
from aimscope_app.render.models import BOX
from aimscope_app.render.stage import Stage

SceneSource: TypeAlias = Path | str | Origin | tuple[Origin, Scene]
_MANY_PIECES = 5000


@dataclass(frozen=True)
class Loaded:
    origin: Origin
    simulation: Simulation
    stage: Stage
    walker: Walker
    checks: list[Check]
    old_bugs: list[OldBug]
    warnings: list[Diagnostic]
    path: Path
    """Where it was last saved: its origin's, until Save As."""


def prepare(source: SceneSource) -> Loaded:
    """Runs each compiled function once, so that the window never waits for the compiler."""
    if isinstance(source, Origin):
        source = (source, source.scene())
    origin, scene = source if isinstance(source, tuple) else open_file(source)
    warnings = list(scene.warnings)
    try:
        checks = read_checks(scene, warnings)
    except InputError as error:
        checks = []
        warnings.append(error.diagnostic)
    simulation = Simulation(scene)
    warnings += engine_differences(scene)
    walker = Walker(simulation.world)
    walker.walk(scene.player.pose, ZERO)
    simulation.refresh()
    simulation.restart()
    ray_triangles(BOX.tables, 0, ZERO, UP, 1.0, False)
    return Loaded(
        origin, simulation, Stage(simulation.world), walker, checks, find_old_bugs(checks, scene), warnings, origin.path
    )


class _ParsedOrigin(Origin):
    """Its first document is parsed already, since the editor asks for it on the UI thread."""

    _ready: list[SceneDocument]

    @classmethod
    def of(cls, origin: Origin) -> "_ParsedOrigin":
        parsed = cls(*origin)
        parsed._ready = [origin.document()]
        return parsed

    def document(self) -> SceneDocument:
        return self._ready.pop() if getattr(self, "_ready", None) else super().document()


class Loader(QObject):
    """Only the latest request is answered."""

    loaded = Signal(object)
    failed = Signal(str)
    _finished = Signal(int, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._request = 0
        self._finished.connect(self._deliver)

    def load(self, source: SceneSource) -> None:
        self._request += 1
        COLLECTOR.pause()
        threading.Thread(target=self._work, args=(self._request, source), daemon=True).start()

    def _work(self, request: int, source: SceneSource) -> None:
        result: Loaded | str
        try:
            result = prepare(source)
            result = replace(result, origin=_ParsedOrigin.of(result.origin))
        except InputError as error:
            result = str(error)
        except Exception:  # A fault of ours must not leave the window waiting for ever.
            result = f"Aimscope failed while opening the scene. Please report this:\n{traceback.format_exc()}"
        COLLECTOR.resume(freeze=isinstance(result, Loaded) and len(result.stage.primitive) > _MANY_PIECES)
        with suppress(RuntimeError):  # The window was closed meanwhile.
            self._finished.emit(request, result)

    def _deliver(self, request: int, result: Loaded | str) -> None:
        if request == self._request:
            (self.failed if isinstance(result, str) else self.loaded).emit(result)
