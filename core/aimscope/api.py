"""The public Python API: the names in `__all__`. Everything else in the package may change between releases."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from aimscope.analysis.queries import SceneQueries
from aimscope.checks.read_checks import read_checks
from aimscope.editing.loader import SceneReading
from aimscope.editing.opening import load_reading
from aimscope.files.diagnostics import InputError, input_error
from aimscope.files.nodes import Node
from aimscope.files.values import to_boolean, to_integer, to_number, to_text
from aimscope.game.explain.as_json import decision_json
from aimscope.game.gameplay.behaviours import BEHAVIOURS, Behaviour, Offer
from aimscope.game.gameplay.registry import register_feature
from aimscope.game.gameplay.service import ActorEvent, FocusChanged, Interaction, PromptChanged
from aimscope.game.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Pose
from aimscope.scene.actors import Name
from aimscope.scene.definitions.capability_types import CAPABILITY_TYPES, CapabilityType, Property, Targets
from aimscope.scene.names import read_name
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
    "diff",
    "open_scene",
    "props",
    "register_capability",
    "register_feature",
]


class OpenScene:
    """A loaded scene, from `open_scene`. Use it from one thread at a time.

    Each method starts from the scene as it was loaded, and raises InputError for a bad argument.
    """

    def __init__(self, reading: SceneReading) -> None:
        self._scene = reading.scene
        # The simulation is made at once, because a feature is promised its start when the scene is opened.
        self._queries = SceneQueries(reading, Simulation(reading.scene))

    @property
    def warnings(self) -> list[str]:
        """Returns the text of each warning from loading the scene, with one for each cause of its level's gaps."""
        return [str(warning) for warning in self._queries.warnings()]

    def resolve(
        self,
        *,
        location: object = None,
        rotation: object = None,
        stance: str | None = None,
        focus: str | None = None,
        settings: Mapping[str, float | str] | None = None,
    ) -> dict[str, Any]:
        """Returns who gets the focus from one view, and why, as `aimscope resolve --json` prints it.

        `focus` is the actor that had the focus before. The rest comes from the scene where it is left out.
        """
        view = self._read_view(location, rotation, stance)
        decision = self._queries.resolve(view, self._read_settings(settings), self._read_incumbent(focus))
        return decision_json(decision)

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
        """Returns why an actor has the focus or lacks it, and what to change, as `aimscope why --json` prints it.

        The keyword arguments are those of `resolve`.
        """
        from aimscope.analysis.why.answer import why_json  # Each analysis is slow to import.

        name = self._read_name(actor)
        view = self._read_view(location, rotation, stance)
        return why_json(self._queries.why(name, view, self._read_settings(settings), self._read_incumbent(focus)))

    def audit(
        self,
        *,
        actors: Sequence[str] = (),
        near: Sequence[float] | None = None,
        settings: Mapping[str, float | str] | None = None,
        with_edits: bool = False,
    ) -> list[dict[str, Any]]:
        """Audits the scene, and returns the findings that are not accepted, as `aimscope audit --json` prints them.

        `actors` and `near`, which is X, Y, Z and a radius, narrow it. With no target and no error to report, it raises
        InputError, since an empty list would say that all is well.
        """
        from aimscope.analysis.audit.findings import finding_json
        from aimscope.analysis.audit.scope import read_sphere

        self._refuse_bad_capabilities()
        names = [actors] if isinstance(actors, str) else actors
        ids = [self._read_name(name).actor for name in names]
        sphere = None if near is None else Node(list(near), "near").read(read_sphere)
        result = self._queries.audit(self._read_settings(settings), ids=ids, near=sphere, with_edits=with_edits)
        if result.no_target and not result.counted("error"):
            raise input_error(result.no_target, "audit()", code="no-target")
        return [finding_json(finding) for finding in result.open_findings]

    def reach(self, actor: str, *, settings: Mapping[str, float | str] | None = None) -> dict[str, Any]:
        """Returns from where the player can get an actor, and how, as `aimscope reach --json` prints it."""
        from aimscope.game.explain.reach import reach_json

        return reach_json(self._queries.reach(self._read_name(actor), self._read_settings(settings)))

    def actors(self, *names: str) -> list[dict[str, Any]]:
        """Returns what was read of the named actors, as `aimscope actors --json` prints it. With no names, of all."""
        return self._queries.actors([self._read_name(name).actor for name in names])

    def play(self, steps: Sequence[Mapping[str, Any]], *, with_edits: bool = False) -> list[str]:
        """Runs the steps of one check, and returns the text of each failure. A `screenshot` step raises InputError.

        Unless `with_edits`, the steps must also pass without the edits that Unreal lacks.
        """
        self._refuse_bad_capabilities()
        judge = self._queries.judge(_no_pictures, with_edits=with_edits)
        checks = Node([{"steps": list(steps)}], "play()")
        [check] = read_checks(replace(self._scene, checks=checks))
        return [str(failure) for failure in judge.run(check).failures]

    def _refuse_bad_capabilities(self) -> None:
        """Raises InputError if the game would refuse one of the scene's capabilities, since nothing may pass then."""
        from aimscope.analysis.lint import capability_errors, refusal_for

        errors = capability_errors(self._scene)
        if errors:
            raise InputError(refusal_for(self._scene, errors))

    def _read_name(self, actor: str) -> Name:
        return read_name(Node(actor, "actor"), self._scene, dropped_too=False)

    def _read_incumbent(self, focus: str | None) -> str | None:
        return None if focus is None else read_name(Node(focus, "focus"), self._scene).actor

    def _read_view(self, location: object, rotation: object, stance: str | None) -> Pose:
        """Returns the player's pose in the scene, with each argument that is not None in place of its own value."""
        given = {"location": location, "rotation": rotation, "stance": stance}
        override = read_pose_override(Node(given, "resolve()").fields(*given))
        return override.applied_to(self._scene.player.pose, self._scene.player.pawn)

    def _read_settings(self, changes: Mapping[str, float | str] | None) -> Settings:
        """Returns the scene's settings, with the named tunables and rules changed."""
        settings = self._scene.settings
        for name, value in Node(dict(changes or {}), "settings").entries():
            settings = settings.changed(read_setting(name, value))
        return settings


def _no_pictures(*_: object) -> NoReturn:
    raise input_error('Screenshots are not taken from Python. Run them with "aimscope check".', "play()")


def register_capability(
    name: str, behaviour: Behaviour, *, properties: Mapping[str, bool | float | str] | None = None, priority: int = 0
) -> None:
    """Adds a capability type for the scenes that are opened from now on. Its target mesh is its scope.

    `properties` holds the default of each property, and a scene's value is read as the type of that default.
    """
    readers = {bool: to_boolean, int: to_integer, float: to_number, str: to_text}
    accepted = {key: Property(readers[type(default)], default) for key, default in (properties or {}).items()}
    CAPABILITY_TYPES[name] = CapabilityType(name, accepted, Targets.ITS_SCOPE, priority)
    BEHAVIOURS[name] = behaviour


def open_scene(scene: str | Path) -> OpenScene:
    """Loads a scene file, a map, a project's default map, or a bundled scene by its name. Raises InputError."""
    return OpenScene(load_reading(scene))


def diff(
    new: str | Path,
    *,
    old: str | Path | None = None,
    since: str | None = None,
    settings: Mapping[str, float | str] | None = None,
    all_maps: bool = False,
    with_edits: bool = False,
) -> list[dict[str, Any]]:
    """Returns what is new, fixed, worse and better in `new`, with the causes, as `aimscope diff --json` prints it.

    It is compared with `old`, with the git revision `since`, or with itself without `settings`. Raises InputError,
    also if there is no target, since an empty list would say that all is well.
    """
    from aimscope.analysis.diff.effects import effect_json
    from aimscope.analysis.diff.request import Request, compared_maps

    changes: dict[str, float | str] = {}
    for name, value in Node(dict(settings or {}), "settings").entries():
        changes |= read_setting(name, value)
    effects = []
    reasons = []
    for compared in compared_maps(Request(new, old, since, changes, all_maps, with_edits)):
        effects += [effect_json(effect, compared.map) for effect in compared.effects]
        reasons += [compared.no_target] if compared.diff else []
    if all(reasons) and not effects:
        raise input_error(reasons[0] if reasons else "This project has no map.", "diff()", code="no-target")
    return effects


def props(scene: str | Path, *, all_meshes: bool = False) -> list[dict[str, Any]]:
    """Returns the props of a scene, a map or a project, the worst first, as `aimscope props --json` prints them.

    Raises InputError, also if there is no prop.
    """
    from aimscope.analysis.props.run import judge_all, prop_json
    from aimscope.analysis.props.stock import NO_PROPS, stock_of

    judged = judge_all(stock_of(scene, all_meshes=all_meshes))
    if not judged:
        raise input_error(NO_PROPS, "props()", code="no-target")
    return [prop_json(prop) for prop in judged]
