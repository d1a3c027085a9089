"""Makes every actor of a class a door, a drawer or a pickup, by a rule in the project's `aimscope.json`."""

import math
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aimscope.editing.addresses import actor_path
from aimscope.editing.values import Json, as_list, has_value, number_json, triple_json, value_at, with_value
from aimscope.files.diagnostics import input_error
from aimscope.files.layout import format_json
from aimscope.files.reading import read_text
from aimscope.files.source import ValuePath
from aimscope.files.windows_files import exists
from aimscope.geometry.transforms import (
    ZERO,
    Floats,
    Transform,
    Vec3,
    along,
    as_vec3,
    compose,
    relative_to,
    rotation_matrix,
)
from aimscope.scene.actors import Actor, Name
from aimscope.scene.definitions.capabilities import CapabilitySource
from aimscope.scene.json.document import SceneDocument
from aimscope.scene.json.read_classes import class_key
from aimscope.scene.level import project_file_in
from aimscope.scene.model import Scene
from aimscope.scene.settings import Settings
from aimscope.scene.world.flags import GATHERED
from aimscope.scene.world.world import World

_MOVERS = ("hinged", "sliding", "move")
_DIRECTION_DECIMALS = 4
_ANGLES = range(-175, 180, 5)
_SLIDES_CM = range(-200, 201)


class Kind(StrEnum):
    """What a class can be set up as. The value is the type of its capability."""

    DOOR = "Hinged"
    DRAWER = "Sliding"
    PICKUP = "Pickup"

    @property
    def noun(self) -> str:
        """Returns what the user calls it."""
        return self.name.lower()


class Setup(NamedTuple):
    """What the user has said of a class so far."""

    kind: Kind
    primitive: str = ""
    """The id of the one that moves."""
    angle: float = 0.0
    """How far a door turns, in degrees of yaw."""
    offset: Vec3 = ZERO
    """How far a drawer slides, in the space of its parent."""
    is_for_the_whole_actor: bool = False
    """Whether aiming at any part of the actor opens it, as in most Blueprints. Otherwise only the moving part does."""

    @property
    def what_is_missing(self) -> str:
        """Returns what the user must still do before it can be saved, or "" if nothing."""
        if self.kind is Kind.PICKUP:
            return ""
        if not self.primitive:
            return "Click the part that moves."
        is_moved = self.angle != 0 if self.kind is Kind.DOOR else self.offset != ZERO
        return "" if is_moved else "Drag the part to its open pose."

    def posed(self, shut: Transform, share: float) -> Transform:
        """Returns the moving primitive's transform at a share of the way from `shut` to open."""
        if self.kind is Kind.DRAWER:
            return shut._replace(location=along(shut.location, self.offset, share))
        pitch, yaw, roll = shut.rotation
        return shut._replace(rotation=(pitch, yaw + share * self.angle, roll))

    def reversed(self) -> "Setup":
        """Returns the set-up that opens as far the other way."""
        return self._replace(angle=-self.angle, offset=along(ZERO, self.offset, -1.0))

    def moves(self, actor: Actor, index: int | None) -> bool:
        """Returns whether an actor's primitive is the moving one, or hangs from it as a handle does."""
        while index is not None and actor.primitives[index].id != self.primitive:
            index = actor.primitives[index].parent
        return index is not None

    def capability_json(self) -> Json:
        """Returns the entry of `capabilities` that says the same. A Move needs a Use beside it."""
        if self.kind is Kind.PICKUP:
            return {"type": self.kind.value, "scope": ["actor"]}
        if self.is_for_the_whole_actor:
            key, amount = ("Turn", (0.0, self.angle, 0.0)) if self.kind is Kind.DOOR else ("Slide", self.offset)
            return {"type": "Move", "scope": [self.primitive], "properties": {key: triple_json(amount)}}
        properties: Json = {"OpenAngle": number_json(self.angle)}
        if self.kind is Kind.DRAWER:
            distance = math.hypot(*self.offset)
            x, y, z = (round(length / distance, _DIRECTION_DECIMALS) for length in self.offset)
            properties = {"SlideDirection": triple_json((x, y, z)), "OpenDistance": number_json(round(distance, 2))}
        return {"type": self.kind.value, "scope": [self.primitive], "properties": properties}


def ways_to_drag(world: World, actor: Actor, setup: Setup, point: Vec3) -> tuple[list[Setup], Floats]:
    """Returns the open poses that a drag can give, and for each where a point of the moving primitive then lies.

    A door turns in steps of 5 degrees. A drawer slides by centimetres along its own X or Y.
    """
    [ref] = world.primitives_named(Name(actor.id, setup.primitive))
    primitive = world.primitives[ref.slot]
    parent_id = None if primitive.parent is None else actor.primitives[primitive.parent].id
    parent = world.transform_of(Name(actor.id, parent_id))
    grabbed = relative_to(world.transform_of(ref.name), Transform(point))
    if setup.kind is Kind.DOOR:
        setups = [setup._replace(angle=float(angle)) for angle in _ANGLES]
    else:
        own_axes = rotation_matrix(primitive.transform.rotation).T[:2]
        offsets = (np.round(axis * length, 2) for axis in own_axes for length in _SLIDES_CM)
        setups = [setup._replace(offset=as_vec3(offset)) for offset in offsets]
    frames = [compose(parent, candidate.posed(primitive.transform, 1.0)) for candidate in setups]
    return setups, np.array([compose(frame, grabbed).location for frame in frames])


def _aimable_indices(world: World, actor: Actor, settings: Settings) -> list[int]:
    """Returns the indices of an actor's primitives that the picker can find."""
    flags = settings.trace_flags if settings.is_trace else GATHERED
    return [index for index, slot in enumerate(world.primitive_slots(actor.id)) if world.has_flag(slot, flags)]


def _can_aim_at_the_part(world: World, actor: Actor, setup: Setup, settings: Settings) -> bool:
    """Returns whether the picker can find the moving primitive, or one that hangs above or below it."""
    part = actor.primitive_index(setup.primitive)
    for index in _aimable_indices(world, actor, settings):
        is_above = setup._replace(primitive=actor.primitives[index].id).moves(actor, part)
        if is_above or setup.moves(actor, index):
            return True
    return False


def suits_the_whole_actor(world: World, actor: Actor, setup: Setup, settings: Settings) -> bool:
    """Returns whether any part should open it: in a game that traces, or if the moving part cannot be aimed at."""
    if setup.kind is Kind.PICKUP or not setup.primitive:
        return False
    return settings.is_trace or not _can_aim_at_the_part(world, actor, setup, settings)


def why_it_will_not_work(world: World, actor: Actor, setup: Setup, settings: Settings) -> str:
    """Returns why the player could not use an actor that is set up so, and what to do about it, or "" if they could."""
    if not _aimable_indices(world, actor, settings):
        return (
            f"It will not work yet: {actor.id} has no collision that the player can aim at."
            " After saving, press Fit collision in the Inspector, or change its collision preset there."
        )
    needs_its_part = setup.kind is not Kind.PICKUP and setup.primitive and not setup.is_for_the_whole_actor
    if needs_its_part and not _can_aim_at_the_part(world, actor, setup, settings):
        return f"It will not open: {setup.primitive} has no collision that the player can aim at. Let any part open it."
    return ""


def what_is_replaced(actor: Actor, setup: Setup) -> str:
    """Returns a sentence that names what an actor has from Unreal's files and loses by a set-up, or "" if nothing."""
    lost = [
        f"{capability.type.name} on {capability.scope}"
        for capability in actor.capabilities
        if capability.source is CapabilitySource.INFERRED
        or (capability.type.interactable and capability.source < CapabilitySource.CLASS_RULE)
    ]
    return f"As a {setup.kind.noun}, it no longer has what was read from its files: {', '.join(lost)}." if lost else ""


def why_not_for_the_class(actor: Actor, scene: Scene) -> str:
    """Returns why a rule for an actor's class would be wrong or cannot be saved, or "" if it can."""
    if scene.project is None:
        return "This scene is in no Unreal project."
    if not actor.classes or not actor.classes[0]:
        return f"{actor.id} has no class."
    if actor.definition:
        return f"{actor.id} is placed from the definition {actor.definition.id}, and other definitions share its class."
    if actor.class_path.startswith("/Script/Engine.") or not actor.class_path:
        return f"{actor.classes[0]} is the engine's own class, which walls and floors have too."
    return ""


def _type_of(capability: Json) -> str:
    return str(value_at(capability, ("type",))).strip().casefold()


def _without_what_it_replaces(listed: list[Json], setup: Setup) -> list[Json]:
    """Returns capabilities without those that a set-up takes the place of. A lock, or another drawer, stays."""
    kept = []
    for capability in listed:
        kind = _type_of(capability)
        scope = as_list(value_at(capability, ("scope",)))
        if kind in _MOVERS and setup.kind is not Kind.PICKUP:
            replaced = ("actor", setup.primitive.casefold())
            others = [name for name in scope if str(name).strip().casefold() not in replaced]
            if others:
                kept.append(with_value(capability, ("scope",), others))
        elif kind not in (*_MOVERS, "pickup", "custom", "use"):
            kept.append(capability)
    return kept


def _with_setup_at(value: Json, path: ValuePath, setup: Setup) -> Json:
    """Returns some JSON with a set-up among the capabilities of the rule or the actor at a path."""
    kept = _without_what_it_replaces(as_list(value_at(value, (*path, "capabilities"))), setup)
    listed = [*kept, setup.capability_json()]
    if any(_type_of(capability) == "move" for capability in listed):
        listed.append({"type": "Use", "scope": ["actor"]})
    value = with_value(value, (*path, "capabilities"), listed)
    changed: Json = with_value(value, (*path, "interactable"), None)
    return changed


def _rule_path(value: Json, class_name: str) -> ValuePath:
    """Returns the path of a class's rule in a scene or a project file, under the spelling that it has there."""
    written = (name for name in value_at(value, ("classes",)) or () if class_key(name) == class_key(class_name))
    return ("classes", next(written, class_name.removesuffix("_C")))


def with_actor_set_up(value: Json, scene: Scene, actor_id: str, setup: Setup) -> Json:
    """Returns the scene's JSON with one actor set up, whatever its class is."""
    return _with_setup_at(value, actor_path(value, scene, actor_id), setup)


def giving_way_to_the_project(value: Json, scene: Scene, actor: Actor, setup: Setup) -> Json:
    """Returns the scene's JSON without what would hide the project's new rule from an actor and its class.

    A bare tick of the class goes. A rule of the scene that says more, and the actor's own capabilities, get the set-up.
    """
    rule = _rule_path(value, actor.classes[0])
    if has_value(value, rule):
        if with_value(value_at(value, rule), ("interactable",), None):
            value = _with_setup_at(value, rule, setup)
        else:
            value = with_value(value, rule, None)
            value = with_value(value, ("classes",), value_at(value, ("classes",)) or None)
    own = actor_path(value, scene, actor.id)
    if any(has_value(value, (*own, key)) for key in ("capabilities", "interactable")):
        value = _with_setup_at(value, own, setup)
    return value


def _text_of(file: Path) -> str | None:
    return read_text(file, may_be_pipe=False) if exists(file) else None


class ProjectFileChange(NamedTuple):
    """The text of a project file before and after a change. None stands for no file."""

    file: Path
    before: str | None
    after: str | None

    def reversed(self) -> "ProjectFileChange":
        """Returns the change that takes this one back."""
        return ProjectFileChange(self.file, self.after, self.before)

    def make(self) -> None:
        """Writes the file, unless it is already as it should be. Raises InputError if something else has changed it."""
        text = _text_of(self.file)
        if text == self.after:
            return
        if text != self.before:
            raise input_error("It has been changed by something else, so it is left as it is.", self.file)
        if self.after is not None:
            SceneDocument(self.file, self.after).save()
            return
        try:
            self.file.unlink()
        except OSError as error:
            raise input_error(f"It could not be removed. {error.strerror}.", self.file) from None


def project_file_change(root: Path, class_name: str, setup: Setup) -> ProjectFileChange:
    """Returns the change that sets a class up in the project file of the folder `root`. Raises InputError.

    All else that the file holds stays as it is written. It refuses if a comment would be lost.
    """
    file = project_file_in(root)
    before = _text_of(file)
    document = SceneDocument(file, format_json({}) if before is None else before)
    value = document.root().value
    has_rules = isinstance(value, dict) and isinstance(value_at(value, ("classes",)), dict | None)
    rule = _rule_path(value, class_name) if has_rules else ()
    if not (has_rules and isinstance(value_at(value, rule), dict | None)):
        raise input_error('Its "classes" is not an object of rules. Mend that, and save again.', file)
    document.patch(_with_setup_at(value, rule, setup))
    if document.lost_comments:
        message = f'Saving would lose a comment at the rule for "{rule[1]}". Move the comment, and save again.'
        raise input_error(message, file)
    return ProjectFileChange(file, before, document.text)
