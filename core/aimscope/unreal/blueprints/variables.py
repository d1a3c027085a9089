"""The values that were saved on an actor or in a class's defaults, as a graph takes them."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

from aimscope.scene.engine_classes import is_the_engines
from aimscope.unreal.blueprints.values import (
    LONGEST_ARRAY,
    Array,
    Asset,
    Ref,
    Struct,
    Unknown,
    Value,
    enum_word,
    is_number,
)
from aimscope.unreal.objects import ObjectRef, UObject
from aimscope.unreal.package.package import Export

Variables: TypeAlias = tuple[tuple[str, Value], ...]
"""Values by their names in lower case."""

_OF_THE_ENGINE = frozenset(
    """actorlabel actorguid actorinstanceguid folderpath folderguid rootcomponent blueprintcreatedcomponents
    instancecomponents parentcomponent contentbundleguid datalayerassets datalayers hlodlayer pivotoffset
    ubergraphframe creationmethod ucsmodifiedproperties ucsserializationindex bnetaddressable attachparent
    bodyinstance relativelocation relativerotation relativescale3d primaryactortick""".split()  # noqa: SIM905
)
"""No graph reads these as variables, and most differ from actor to actor."""


class _Wanted:
    """A container of every name that may be a variable's."""

    def __contains__(self, name: object) -> bool:
        return name not in _OF_THE_ENGINE


class ScriptedComponent(NamedTuple):
    """A component whose class is one of the project's own."""

    name: str
    class_path: str
    variables: Variables


class SavedValues(NamedTuple):
    """What a placed actor holds for its graphs, beyond its class's defaults."""

    variables: Variables = ()
    components: tuple[ScriptedComponent, ...] = ()


def _reference(ref: ObjectRef, actor: str) -> Ref | Asset:
    """Returns what a saved reference means to the actor with the object name `actor`."""
    names = ref.text.lower().split(".")
    if "persistentlevel" in names[:-1]:
        names = names[names.index("persistentlevel") + 1 :]
    elif ref.target and (names[1:2] == [actor] or "/__externalactors__/" in names[0]):
        names = names[1:]
    else:
        return Asset(ref.text)
    return Ref("" if names[0] == actor else names[0], names[-1] if len(names) > 1 else "")


def _plain(saved: Any, name: str, actor: str) -> Value:
    """Returns the saved value of the variable `name` as a graph takes it."""
    if isinstance(saved, ObjectRef):
        return _reference(saved, actor)
    if isinstance(saved, str):
        return enum_word(saved)
    if isinstance(saved, dict):
        return Struct(tuple((key, _plain(value, name, actor)) for key, value in saved.items()))
    if isinstance(saved, list) and len(saved) <= LONGEST_ARRAY:
        return Array(tuple(_plain(item, name, actor) for item in saved))
    if saved is None or is_number(saved) or (isinstance(saved, tuple) and all(map(is_number, saved))):
        return saved
    return Unknown(name)


def read_variables(holder: UObject, actor: str) -> Variables:
    """Reads the variables of an object that belongs to the actor with the object name `actor`.

    One that only refers to the component of its own name is left out. Raises one of READ_FAULTS.
    """
    if not isinstance(holder, Export):
        return ()
    found = []
    for name, saved in holder.read_properties(_Wanted()).items():
        value = _plain(saved, name, actor.lower())
        if not (isinstance(value, Ref) and value.component == name and not value.actor):
            found.append((name, value))
    return tuple(found)


def read_saved_values(actor: UObject, components: Iterable[UObject], *, is_blueprint: bool) -> SavedValues | None:
    """Reads what an actor's graphs start from. Returns None if it holds nothing. Raises one of READ_FAULTS."""
    scripted = [
        ScriptedComponent(component.name, component.class_path, read_variables(component, actor.name))
        for component in components
        if not is_the_engines(component.class_path)
    ]
    variables = read_variables(actor, actor.name) if is_blueprint else ()
    return SavedValues(variables, tuple(scripted)) if variables or scripted else None
