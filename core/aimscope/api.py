"""The public Python API: the names in `__all__`. Everything else in the package may change between releases."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from aimscope.checks.read_checks import read_checks
from aimscope.checks.runner import Runner
from aimscope.definitions.capability_types import CAPABILITY_TYPES, CapabilityType, Property, Targets
from aimscope.explain.as_json import decision_json
from aimscope.file_formats import load_scene
from aimscope.gameplay.behaviours import BEHAVIOURS, Behaviour, Offer
from aimscope.gameplay.decision import decide
from aimscope.gameplay.registry import register_feature
from aimscope.gameplay.service import ActorEvent, FocusChanged, Interaction, PromptChanged
from aimscope.gameplay.simulation import Simulation
from aimscope.reading.diagnostics import InputError, input_error
from aimscope.reading.nodes import Node
from aimscope.reading.values import to_boolean, to_integer, to_number, to_text
from aimscope.scene.names import read_name
from aimscope.scene.pose_override import read_pose_override
from aimscope.scene.settings import read_setting

__all__ = [
    "ActorEvent",
    "Behaviour",
    "FocusChanged",
    "InputError",
    "Interaction",
    "Offer",
    "OpenScene",
    "PromptChanged",
    "open_scene",
    "register_capability",
    "register_feature",
]


class OpenScene:
    """A loaded scene, from `open_scene`. Use it from one thread at a time."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation

    @property
    def warnings(self) -> list[str]:
        return [str(warning) for warning in (*self._simulation.scene.warnings, *self._simulation.scene.gap_warnings())]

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
        aim = read_pose_override(
            Node({"location": location, "rotation": rotation}, "resolve()").fields("location", "rotation")
        )
        applied = scene.settings
        for name, value in Node(dict(settings or {}), "settings").entries():
            applied = applied.changed(read_setting(name, value))
        incumbent = None if focus is None else read_name(Node(focus, "focus"), scene).actor
        self._simulation.restart()
        return decision_json(decide(self._simulation.resolver, aim.applied_to(scene.player.pose), applied, incumbent))

    def play(self, steps: Sequence[Mapping[str, Any]]) -> list[str]:
        """Runs a check's steps, other than `screenshot`, from the scene as loaded. Gives the text of each failure."""
        scene = replace(self._simulation.scene, checks=Node([{"steps": list(steps)}], "play()"))
        failures = Runner(self._simulation, _no_pictures, Path()).run(read_checks(scene)[0])
        return [str(failure) for failure in failures]


def _no_pictures(*_: object) -> NoReturn:
    raise input_error('Screenshots are not taken from Python. Run them with "aimscope check".', "play()")


def register_capability(
    name: str, behaviour: Behaviour, *, properties: Mapping[str, bool | float | str] | None = None, priority: int = 0
) -> None:
    """Adds an interactable type whose target mesh is its scope. Each property is read as the type of its default."""
    readers = {bool: to_boolean, int: to_integer, float: to_number, str: to_text}
    accepted = {key: Property(readers[type(default)], default) for key, default in (properties or {}).items()}
    CAPABILITY_TYPES[name] = CapabilityType(name, accepted, Targets.ITS_SCOPE, priority)
    BEHAVIOURS[name] = behaviour


def open_scene(scene: str | Path) -> OpenScene:
    """Loads a scene file, a map, a project's default map, or a bundled scene by its name. Raises InputError."""
    return OpenScene(Simulation(load_scene(scene)))
