"""One row of the Changes list, and the rows by which two states of an actor differ."""

from collections.abc import Iterator
from typing import NamedTuple

from aimscope.editing import unreal_settings as unreal
from aimscope.editing.unreal_settings import ABSENT, PRESENT, UNKNOWN, Values, is_same, values_of
from aimscope.geometry.transforms import IDENTITY
from aimscope.scene.actors import Actor

EXISTENCE = (unreal.ACTOR, unreal.COMPONENT)
"""The settings that say whether an actor or a primitive is there at all."""
CAPABILITY = "Capability "
"""The start of a setting that is a whole capability."""
_OF_THE_MESH = (unreal.SHAPES, unreal.BOUNDS)
_CUSTOM_PRESET = "Custom"


class Change(NamedTuple):
    """One value to set in Unreal, with what Unreal has and what the scene has, both as text."""

    actor: str
    primitive: str
    """Empty for a value of the actor itself."""
    setting: str
    before: str
    after: str
    owner: str = ""
    """The mesh asset or the class that has the value, if it is not the actor's own."""
    is_noted: bool = False
    """Whether it is known from `pendingChanges`, and so has to be ticked off."""
    asset: str = ""
    """The path of the mesh that is its owner, or what an added actor is placed from."""

    @property
    def subject(self) -> str:
        """Returns what to change in Unreal: the owner if there is one, else "Actor" or "Actor / primitive"."""
        if self.owner:
            return self.owner
        return " / ".join(name for name in (self.actor, self.primitive) if name)

    @property
    def text(self) -> str:
        """Returns what to do to the subject, such as "Delete this actor" or "Object Type: WorldStatic to Pawn"."""
        verb = "Delete" if self.after == ABSENT else "Add"
        if self.setting in EXISTENCE:
            where = "" if self.after in (ABSENT, PRESENT) else f" at {self.after}"
            source = f" from {self.asset}" if self.asset else ""
            return f"{verb} this {self.setting.lower()}{source}{where}"
        if self.setting.startswith(CAPABILITY):
            return f"{verb} the capability {self.setting.removeprefix(CAPABILITY)}"
        return f"{self.setting}: {self.before} to {self.after}"

    def __str__(self) -> str:
        return f"{self.subject}: {self.text}"


def differing(before: Values, after: Values) -> Iterator[tuple[tuple[str, str], str, str]]:
    """Yields the key, the old text and the new text of each setting that differs between two states of an actor.

    Of an actor or a primitive that has come or gone it yields only that, and none of its other settings.
    """
    is_actor_in_both = bool(before and after)
    for key in before | after:
        _, setting = key
        if setting == unreal.ACTOR:
            is_compared = True
        elif setting == unreal.COMPONENT:
            is_compared = is_actor_in_both
        else:
            is_compared = key in before and key in after
        old = before.get(key, ABSENT)
        new = after.get(key, ABSENT)
        if is_compared and not is_same(setting, old, new):
            yield key, old, new


def mesh_name(asset: str | None) -> str:
    """Returns a mesh asset's short name, as the Content Browser shows it, or "" for None."""
    return (asset or "").rpartition("/")[2].partition(".")[0]


def blueprint_of(actor: Actor) -> str:
    """Returns the package of the Blueprint that is an actor's class, or "" if its class is none or is not known."""
    is_blueprint = actor.class_path.startswith("/") and not actor.class_path.startswith("/Script/")
    return actor.class_path.partition(".")[0] if is_blueprint else ""


def _source_of(actor: Actor, primitive_id: str) -> str:
    """Returns the definition, the Blueprint or the meshes that a new actor or one new primitive is made from."""
    if not primitive_id and actor.definition:
        return f"the definition {actor.definition.id}"
    if not primitive_id and blueprint_of(actor):
        return blueprint_of(actor)
    meshes = [primitive.geometry.asset for primitive in actor.primitives if primitive_id in ("", primitive.id)]
    return " and ".join(dict.fromkeys(mesh.partition(".")[0] for mesh in meshes if mesh))


def _placement_text(actor: Actor, primitive_id: str, values: Values) -> str:
    """Returns where a new primitive goes and what it is attached to. An empty id stands for the actor itself."""
    index = actor.primitive_index(primitive_id)
    primitive = None if index is None else actor.primitives[index]
    transform = primitive.transform if primitive else actor.local
    phrases = [values[primitive_id, unreal.LOCATION]]
    if transform.rotation != IDENTITY.rotation:
        phrases.append(f"with the rotation {values[primitive_id, unreal.ROTATION]}")
    if transform.scale != IDENTITY.scale:
        phrases.append(f"with the scale {values[primitive_id, unreal.SCALE]}")
    if primitive and primitive.parent is not None:
        phrases.append(f"attached to the component {actor.primitives[primitive.parent].id} and relative to it")
    elif primitive is None and actor.attach_to:
        anchor = actor.attach_to
        socket = f"the component {anchor.primitive}" if anchor.primitive else "the root"
        phrases.append(f"attached to {socket} of {anchor.actor} and relative to it")
    return ", ".join(phrases)


def _is_told_by_the_preset(setting: str, new: str, new_preset: str | None) -> bool:
    """Returns whether a row is needless. A preset sets all the responses, and setting one makes the preset Custom."""
    if setting in unreal.RESPONSES:
        return new_preset not in (None, _CUSTOM_PRESET)
    return setting == unreal.PRESET and new == _CUSTOM_PRESET


def actor_changes(name: str, before: Values, actor: Actor | None, *, is_noted: bool = False) -> Iterator[Change]:
    """Yields the rows that lead from an actor's values in Unreal, `before`, to the actor as the scene has it.

    `before` is empty for an actor that the scene adds, and `actor` is None for one that it deletes.
    """
    after: Values = {}
    assets: dict[str, str | None] = {}
    if actor:
        after = values_of(actor)
        after["", unreal.LABEL] = name
        assets = {primitive.id: primitive.geometry.asset for primitive in actor.primitives}
    differences = list(differing(before, after))
    new_texts = {key: new for key, _, new in differences}
    for (primitive_id, setting), old, new in differences:
        new_preset = new_texts.get((primitive_id, unreal.PRESET))
        if UNKNOWN in (old, new) or _is_told_by_the_preset(setting, new, new_preset):
            continue
        owner = ""
        asset = ""
        if setting in _OF_THE_MESH:
            if (primitive_id, unreal.MESH) in new_texts:  # Another mesh brings its own shapes and bounds.
                continue
            asset = assets.get(primitive_id) or ""
            owner = mesh_name(asset)
        if actor and setting in EXISTENCE and new == PRESENT:
            new = _placement_text(actor, primitive_id, after)
            asset = _source_of(actor, primitive_id)
        yield Change(name, primitive_id, setting, old, new, owner, is_noted, asset)
