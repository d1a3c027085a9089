"""The public Python API: the names in `__all__`. Everything else in the package may change between releases."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from aimscope.explain.as_json import decision_json
from aimscope.gameplay.decision import decide
from aimscope.gameplay.simulation import Simulation
from aimscope.reading.diagnostics import InputError
from aimscope.reading.nodes import Node
from aimscope.scene.aiming import read_aim
from aimscope.scene.names import read_name
from aimscope.scene.read_scene import load_scene
from aimscope.scene.settings import read_setting

__all__ = ["InputError", "OpenScene", "open_scene"]


class OpenScene:
    """A loaded scene, from `open_scene`. Use it from one thread at a time."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation

    @property
    def warnings(self) -> list[str]:
        return [str(warning) for warning in self._simulation.scene.warnings]

    def resolve(
        self,
        *,
        location: object = None,
        rotation: object = None,
        focus: str | None = None,
        settings: Mapping[str, float | str] | None = None,
    ) -> dict[str, Any]:
        """What `aimscope resolve --json` prints. Whatever is left out comes from the scene."""
        scene = self._simulation.scene
        aim = read_aim(Node({"location": location, "rotation": rotation}, "resolve()").fields("location", "rotation"))
        applied = scene.settings
        for name, value in Node(dict(settings or {}), "settings").entries():
            applied = applied.changed(read_setting(name, value))
        incumbent = None if focus is None else read_name(Node(focus, "focus"), scene).actor
        return decision_json(decide(self._simulation.resolver, aim.applied_to(scene.player.pose), applied, incumbent))


def open_scene(scene: str | Path) -> OpenScene:
    """Loads a scene file, or a bundled scene by its name. Raises InputError."""
    return OpenScene(Simulation(load_scene(scene)))
