"""All that a run can learn about the level, as questions and answers.

Actors that give the same answers to a run's questions have the same result, so the run is made only once.
"""

from collections.abc import Sequence
from enum import IntEnum, auto
from functools import cached_property
from typing import NamedTuple

from aimscope.geometry.transforms import Transform
from aimscope.unreal.actors.components import SHAPELESS_KINDS
from aimscope.unreal.actors.native_classes import ComponentKind
from aimscope.unreal.actors.placed import RELATIVE, Component, PlacedActor
from aimscope.unreal.blueprints.values import LONGEST_ARRAY, Array, Ref, Struct, Unknown, Value

_MOST_REFERRERS = 16
_VOLUMES = (ComponentKind.BOX, ComponentKind.SPHERE, ComponentKind.CAPSULE)
_NO_BODY = (*SHAPELESS_KINDS, ComponentKind.WIDGET)


class Topic(IntEnum):
    """What a question asks about an actor or a component."""

    CLASS = auto()
    """The path of its class. It is "" for a component of the engine's, and for an actor that is not there."""
    VARIABLE = auto()
    """The saved value of a variable in a tuple, which is empty if none was saved."""
    LAYOUT = auto()
    """The actor's Spots, by their names in lower case."""
    PLACE = auto()
    """The location, the rotation or the scale of the actor's root."""
    PARENT = auto()
    """The Ref of what the actor is attached to, or None."""
    SCRIPTED = auto()
    """The names of the actor's components whose classes are the project's own."""
    REFERRERS = auto()
    """The actors whose variables refer to it."""
    ACTORS_OF_A_CLASS = auto()


class Question(NamedTuple):
    """One thing that a run asks about the level."""

    topic: Topic
    about: Ref
    detail: str = ""

    @property
    def is_about_others(self) -> bool:
        """Tells whether its answer may change while the actor that is tried does not."""
        return bool(self.about.actor) or self.topic in (Topic.REFERRERS, Topic.ACTORS_OF_A_CLASS)

    @property
    def is_about_the_place(self) -> bool:
        """Tells whether it asks where an actor stands, or what it is attached to."""
        return self.topic in (Topic.PLACE, Topic.PARENT)


class Spot(NamedTuple):
    """One component's place in its actor."""

    name: str
    parent: str | None
    """The name of its parent in lower case. That of the root is "", and the root's own parent is None."""
    local: Transform
    socket: str
    is_absolute: bool
    """Whether it ignores part of its parent's transform."""
    has_a_body: bool
    """Whether it, or anything below it, has a shape or an actor."""
    is_a_volume: bool
    """Whether it is a box, a sphere or a capsule, which most often is a trigger."""


def _layout(components: tuple[Component, ...]) -> tuple[tuple[str, Spot], ...]:
    """Returns the Spot of each of an actor's components, after its object name in lower case. The root is first."""
    kinds = [component.geometry_spec.kind for component in components]
    has_a_body = [kind not in _NO_BODY or kind is ComponentKind.CHILD_ACTOR for kind in kinds]
    for index in range(len(components) - 1, 0, -1):
        has_a_body[components[index].parent or 0] |= has_a_body[index]
    names = [(component.object_name or component.name).lower() for component in components]
    spots = []
    for index, component in enumerate(components):
        parent = None
        if index:
            parent = names[component.parent] if component.parent else ""
        is_absolute = index > 0 and component.absolute != RELATIVE
        spots.append(
            Spot(
                component.name,
                parent,
                component.local,
                component.socket,
                is_absolute,
                has_a_body[index],
                kinds[index] in _VOLUMES,
            )
        )
    return tuple(zip(names, spots, strict=True))


def actors_in(value: Value) -> list[str]:
    """Returns the names of the other actors that a saved value refers to."""
    if isinstance(value, Ref):
        return [value.actor] if value.actor else []
    if isinstance(value, Array):
        return [name for item in value.items for name in actors_in(item)]
    if isinstance(value, Struct):
        return [name for _, field in value.fields for name in actors_in(field)]
    return []


def referred_to_by(actor: PlacedActor) -> list[str]:
    """Returns the names, in lower case, of the other actors that an actor's saved values refer to."""
    if actor.saved is None:
        return []
    holders = (actor.saved.variables, *(component.variables for component in actor.saved.components))
    return [name for variables in holders for _, value in variables for name in actors_in(value)]


def _as_seen_by(value: Value, holder: str, subject: str) -> Value:
    """Returns a value that was saved on the actor `holder`, with its references as the actor `subject` names them."""
    if isinstance(value, Ref):
        actor = value.actor or holder
        return Ref("" if actor == subject else actor, value.component)
    if isinstance(value, Array):
        return Array(tuple(_as_seen_by(item, holder, subject) for item in value.items))
    if isinstance(value, Struct):
        return Struct(tuple((name, _as_seen_by(field, holder, subject)) for name, field in value.fields))
    return value


class MapActors:
    """The actors of one map, which answer the questions of a run."""

    def __init__(self, actors: Sequence[PlacedActor]) -> None:
        self._actors = actors
        self._layouts: dict[int, tuple[tuple[str, Spot], ...]] = {}
        """By the `id` of an actor's components."""

    @cached_property
    def indices(self) -> dict[str, int]:
        """Returns the index of each actor by its object name in lower case."""
        return {actor.name.lower(): index for index, actor in enumerate(self._actors)}

    @cached_property
    def _referrers(self) -> dict[str, dict[str, None]]:
        found: dict[str, dict[str, None]] = {}
        for actor in self._actors:
            if actor.saved:
                for name in referred_to_by(actor):
                    found.setdefault(name, {})[actor.name.lower()] = None
        return found

    def _of_a_class(self, class_name: str, subject: str) -> Value:
        names = [actor.name.lower() for actor in self._actors if class_name in actor.classes]
        if len(names) > LONGEST_ARRAY:
            return Unknown(f"all actors of {class_name}")
        return Array(tuple(Ref("" if name == subject else name) for name in names))

    def answer(self, question: Question, subject: PlacedActor) -> Value:
        """Returns the answer to a question of the run that tries the actor `subject`."""
        topic, about, detail = question
        own_name = subject.name.lower()
        if topic is Topic.ACTORS_OF_A_CLASS:
            return self._of_a_class(detail, own_name)
        actor = subject
        if about.actor:
            if about.actor not in self.indices:
                return "" if topic is Topic.CLASS else ()
            actor = self._actors[self.indices[about.actor]]
        name = about.actor or own_name
        if topic is Topic.LAYOUT:
            if id(actor.components) not in self._layouts:
                self._layouts[id(actor.components)] = _layout(actor.components)
            return self._layouts[id(actor.components)]
        if topic is Topic.PLACE:
            return getattr(actor.local, detail)
        if topic is Topic.REFERRERS:
            return tuple(self._referrers.get(name, ()))[:_MOST_REFERRERS]
        if topic is Topic.PARENT:
            anchor = actor.anchor
            if anchor is None or anchor.socket:
                return anchor and Unknown(f"the socket {anchor.socket}")
            return _as_seen_by(Ref(anchor.actor.lower(), anchor.component.lower()), name, own_name)

        variables, scripted = actor.saved or ((), ())
        if topic is Topic.SCRIPTED:
            return tuple(component.name.lower() for component in scripted)
        class_path = actor.class_path
        if about.component:
            found = next((component for component in scripted if component.name.lower() == about.component), None)
            class_path, variables = (found.class_path, found.variables) if found else ("", ())
        if topic is Topic.CLASS:
            return class_path
        return tuple(_as_seen_by(value, name, own_name) for key, value in variables if key == detail)


class Surroundings:
    """The level as one actor's runs see it. `answers` has every question that they asked."""

    def __init__(self, actors: MapActors, subject: PlacedActor) -> None:
        self._actors = actors
        self._subject = subject
        self.answers: dict[Question, Value] = {}

    def ask(self, topic: Topic, about: Ref, detail: str = "") -> Value:
        """Returns the answer to a question, and notes both."""
        question = Question(topic, about, detail)
        if question not in self.answers:
            self.answers[question] = self._actors.answer(question, self._subject)
        return self.answers[question]
