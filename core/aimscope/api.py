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
from aimscope.geometry.transforms import Pose
from aimscope.reading.diagnostics import InputError, input_error
from aimscope.reading.nodes import Node
from aimscope.reading.values import to_boolean, to_integer, to_number, to_text
from aimscope.scene.names import Name, read_name
from aimscope.scene.pose_override import read_pose_override
from aimscope.scene.settings import Settings, read_setting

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
        stance: str | None = None,
        focus: str | None = None,
        settings: Mapping[str, float | str] | None = None,
    ) -> dict[str, Any]:
        """What `aimscope resolve --json` prints. Whatever is left out comes from the scene."""
        view, applied, incumbent = self._begin(location, rotation, stance, focus, settings)
        return decision_json(decide(self._simulation.resolver, view, applied, incumbent))

    def _settings(self, settings: Mapping[str, float | str] | None) -> Settings:
        applied = self._simulation.scene.settings
        for name, value in Node(dict(settings or {}), "settings").entries():
            applied = applied.changed(read_setting(name, value))
        return applied

    def _name(self, written: str, argument: str = "actor") -> Name:
        return read_name(Node(written, argument), self._simulation.scene, dropped_too=argument == "focus")

    def _begin(
        self,
        location: object,
        rotation: object,
        stance: str | None,
        focus: str | None,
        settings: Mapping[str, float | str] | None,
    ) -> tuple[Pose, Settings, str | None]:
        """Puts the scene back as it was loaded. Gives the view, the settings and the incumbent."""
        player, given = self._simulation.scene.player, {"location": location, "rotation": rotation, "stance": stance}
        view = read_pose_override(Node(given, "resolve()").fields(*given)).applied_to(player.pose, player.pawn)
        applied, incumbent = self._settings(settings), None if focus is None else self._name(focus, "focus").actor
        self._simulation.restart()
        return view, applied, incumbent

    def why(
        self,
        actor: str,
        *,
        location: object = None,
        rotation: object = None,
        stance: str | None = None,
        focus: str | None = None,
        settings: Mapping[str, float | str] | None = None,
    ) -> dict[str, Any]:
        """What `aimscope why --json` prints."""
        from aimscope.analysis.reasons import Question  # Each analysis is slow to import.
        from aimscope.analysis.why import why, why_json

        question = Question(
            self._simulation.resolver, self._name(actor), *self._begin(location, rotation, stance, focus, settings)
        )
        return why_json(why(question, self._simulation.scene.written))

    def audit(
        self,
        *,
        actors: Sequence[str] = (),
        near: Sequence[float] | None = None,
        settings: Mapping[str, float | str] | None = None,
    ) -> list[dict[str, Any]]:
        """What `aimscope audit --json` prints. `near` is X, Y, Z and a radius."""
        from aimscope.analysis.audit.findings import finding_json
        from aimscope.analysis.audit.run import Scope, audit, read_sphere

        ids = tuple(self._name(each).actor for each in ([actors] if isinstance(actors, str) else actors))
        scope = Scope(ids, None if near is None else Node(list(near), "near").read(read_sphere))
        return list(
            map(finding_json, audit(self._simulation.scene, self._settings(settings), scope=scope).open_findings)
        )

    def reach(self, actor: str, *, settings: Mapping[str, float | str] | None = None) -> dict[str, Any]:
        """What `aimscope reach --json` prints."""
        from aimscope.reach.goals import goal_for
        from aimscope.reach.reach_map import reach_json, reach_of
        from aimscope.reach.routes import Routes

        name, applied, world = self._name(actor), self._settings(settings), self._simulation.world
        self._simulation.restart()
        return reach_json(reach_of(Routes(world, applied), goal_for(world, name)))

    def actors(self, *names: str) -> list[dict[str, Any]]:
        """What `aimscope actors --json` prints: those actors, or with no names all."""
        from aimscope.explain.actor_list import actor_json

        self._simulation.restart()
        world = self._simulation.world
        return [
            actor_json(world, each)
            for each in [world.actor(self._name(name).actor) for name in names] or world.scene.actors
        ]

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
