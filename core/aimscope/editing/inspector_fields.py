"""What an inspector shows of an actor: each value as text, with the edit that new text makes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from aimscope.editing import operations
from aimscope.editing.addresses import actor_path, geometry_paths, is_from_a_definition, primitive_path
from aimscope.editing.placing import actors_near
from aimscope.editing.unreal_settings import spelled
from aimscope.editing.values import Json, as_list, has_value, number_json, triple_json, value_at, with_items, with_value
from aimscope.files.diagnostics import InputError
from aimscope.files.meshes.simple_collision import COLLISION_SOURCES
from aimscope.files.name_match import Names, match_name
from aimscope.files.nodes import Node
from aimscope.files.source import ValuePath
from aimscope.files.values import to_boolean, to_number, to_rotator, to_scale, to_vector
from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.transforms import IDENTITY, Transform, Vec3
from aimscope.scene.actors import Geometry, Name
from aimscope.scene.definitions.capability_types import CAPABILITY_TYPES, Property
from aimscope.scene.definitions.profiles import OBJECT_TYPES
from aimscope.scene.json.read_player import PAWN_LENGTHS
from aimscope.scene.json.write_actors import shape_json
from aimscope.scene.model import Scene
from aimscope.scene.names import read_name
from aimscope.scene.world.world import World

Edit: TypeAlias = Callable[[], Json]
"""Returns the scene's JSON with one change made."""

_SHAPE_FORMS = (*operations.NEW_SHAPES, "convex", "triangles", "mesh")
_SIZE_LABELS = {"box": "Half extents", "sphere": "Radius", "mesh": "File"}
"""For each form of shape that has one field for its size, that field's label."""
_FITS = {
    "Box Simplified Collision": ShapeKind.BOX,
    "Sphere Simplified Collision": ShapeKind.SPHERE,
    "Capsule Simplified Collision": ShapeKind.CAPSULE,
    "Auto Convex Collision": ShapeKind.HULL,
}
"""By their names in the Collision menu of Unreal's Static Mesh Editor."""
_MOST_ANCHORS = 25
_BOOLEANS = ("", "true", "false")
_PAWN_LABELS = {
    "radius": "Capsule radius",
    "halfHeight": "Half height",
    "crouchedHalfHeight": "Crouched half height",
    "jumpHeight": "Jump height",
    "jumpLength": "Jump length",
    "stepHeight": "Step height",
    "walkableSlope": "Walkable angle",
}


class Form(Enum):
    """What a field holds, which decides how its text is read and what control shows it."""

    TEXT = auto()
    NUMBER = auto()
    VECTOR = auto()
    ROTATOR = auto()
    SCALE = auto()
    NAME = auto()
    """Text, for which `choices` are only the likeliest."""

    @property
    def has_axes(self) -> bool:
        """Returns whether it is three numbers."""
        return self in (Form.VECTOR, Form.ROTATOR, Form.SCALE)

    def numbers(self, text: str) -> Vec3:
        """Returns the three numbers of a form that has axes, in a scene's order. Raises ValueError with advice."""
        return {Form.VECTOR: to_vector, Form.ROTATOR: to_rotator, Form.SCALE: to_scale}[self](text)

    def spelled(self, value: Any) -> str:
        """Returns a value of this form as Unreal copies it."""
        if self.has_axes:
            return spelled("rotation" if self is Form.ROTATOR else "scale", value)
        return spelled("", value)


_FORMS = {
    **dict.fromkeys(("location", "box", "center", "extent", "cameraOffset"), Form.VECTOR),
    **dict.fromkeys(("sphere", *PAWN_LENGTHS), Form.NUMBER),
    "rotation": Form.ROTATOR,
    "scale": Form.SCALE,
}


def _form_of(key: str | int) -> Form:
    """Returns the form of the value under a key, or at an index in a list of sizes."""
    return Form.NUMBER if isinstance(key, int) else _FORMS.get(key, Form.TEXT)


def _form_of_property(accepted: Property) -> Form:
    if accepted.convert is to_vector:
        return Form.VECTOR
    is_a_number = isinstance(accepted.default, int | float) and not isinstance(accepted.default, bool)
    return Form.NUMBER if is_a_number else Form.TEXT


def _parse(key: str | int, text: str, form: Form) -> Any:
    """Returns typed text as the JSON for a key, or for an index in a list of sizes. Raises ValueError with advice."""
    if form.has_axes:
        return triple_json(form.numbers(text))
    if form is Form.NUMBER:
        return number_json(to_number(text))
    if key == "scope":
        return [name.strip() for name in text.split(",")]
    return to_boolean(text) if key in ("interactable", "blocksVisibility") else text


def _with_text(value: Json, path: ValuePath, form: Form, text: str) -> Json:
    """Returns the scene's JSON with typed text at a path. No text removes a key, but never an item of a list."""
    key = path[-1]
    text = text.strip()
    is_removal = not text and isinstance(key, str)
    changed: Json = with_value(value, path, None if is_removal else _parse(key, text, form))
    return changed


class Field(NamedTuple):
    """One row of the inspector: a value as text, and the edit that new text makes."""

    label: str
    text: str
    edit: Callable[[str], Json] | None = None
    """Returns the scene's JSON with the new text, or raises ValueError with advice. None if it is only shown."""
    choices: tuple[str, ...] = ()
    hint: str = ""
    """What applies while it is empty."""
    form: Form = Form.TEXT
    is_advanced: bool = False
    """Whether it is raw JSON, or does nothing here, and so is shown only on request."""
    advanced_choices: tuple[str, ...] = ()
    """Those of `choices` that do nothing here."""


@dataclass
class Section:
    """A titled group of the inspector's fields, with its buttons and notes."""

    title: str
    fields: list[Field] = field(default_factory=list)
    actions: dict[str, Edit] = field(default_factory=dict)
    """By their captions."""
    notes: list[str] = field(default_factory=list)
    fits: dict[str, Edit] = field(default_factory=dict)
    """The menu of the Fit collision button. These edits may take seconds, and may be made on any thread."""
    is_advanced: bool = False


def pawn_section(value: Json, scene: Scene) -> Section:
    """Returns the section with the pawn's sizes. An emptied field goes back to the project's value, or the game's."""
    pawn = scene.player.pawn
    sizes = [(key, _PAWN_LABELS.get(key, key), getattr(pawn, name)) for key, (name, *_) in PAWN_LENGTHS.items()]
    fields = []
    for key, label, size in (*sizes, ("cameraOffset", "Camera offset", pawn.camera_offset)):
        form = _form_of(key)
        fields.append(Field(label, form.spelled(size), partial(_with_text, value, ("player", key), form), form=form))
    return Section("The pawn", fields)


def _has_known_looks(geometry: Geometry) -> bool:
    """Returns whether there are visual shapes of a known size. A fit to a stand-in would pass for one."""
    if not geometry.visual or any(shape.guessed for shape in geometry.visual):
        return False
    is_only_collision_guessed = any(shape.guessed for shape in geometry.shapes)
    return is_only_collision_guessed or not geometry.placeholder


def _shared_text(owner: ValuePath) -> str:
    """Returns the end of a title that warns that shapes or bounds belong to an asset, or "" if they do not."""
    return f", shared by every {owner[1]}" if owner[0] == "assets" else ""


class Inspection:
    """What the inspector shows of one actor. For an actor of the level, each edit becomes an override."""

    def __init__(self, value: Json, world: World, actor_id: str) -> None:
        self._value = value
        self._world = world
        self._scene = world.scene
        self._actor = world.scene.roster[actor_id]
        self._path = actor_path(value, world.scene, actor_id)
        self._is_own = self._path[0] == "actors"
        self._is_from_a_definition = is_from_a_definition(value, world.scene, actor_id)

    def sections(self, primitive: int | None) -> Iterator[Section]:
        """Yields the actor's sections from top to bottom, and then those of the primitive with that index, if any."""
        yield Section("Actor", self._actor_fields(), self._actor_actions())
        gaps = list(dict.fromkeys(gap.text for gap in self._actor.every_gap()))
        if gaps:
            yield Section("What is not known", notes=gaps)
        yield from self._capability_sections()
        if primitive is not None:
            yield self._primitive_section(primitive)
            yield from self._geometry_sections(primitive)

    def _setting(self, path: ValuePath, new: Any) -> Edit:
        """Returns the edit that puts `new` at a path, or removes what is there if that is None."""
        return partial(with_value, self._value, path, new)

    def _field(
        self,
        label: str,
        path: ValuePath,
        default: Any = None,
        choices: Iterable[str] = (),
        hint: str = "",
        form: Form | None = None,
    ) -> Field:
        """Returns the field for the value at a path. It shows `default` if the JSON has none there."""
        form = form or _form_of(path[-1])
        written = value_at(self._value, path)
        if path[-1] == "scope":
            text = ", ".join(map(str, as_list(written)))
        else:
            text = form.spelled(default if written is None else written)
        return Field(label, text, partial(_with_text, self._value, path, form), tuple(choices), hint, form)

    def _transform_fields(
        self, path: ValuePath, default: Transform = IDENTITY, keys: Iterable[str] = Transform._fields
    ) -> list[Field]:
        return [self._field(key.capitalize(), (*path, key), getattr(default, key)) for key in keys]

    def _attach(self, text: str) -> Json:
        """Returns the scene's JSON with the actor attached to what the text names, or detached. Raises ValueError."""
        try:
            anchor = read_name(Node(text, "Attach to"), self._scene, dropped_too=False) if text.strip() else None
        except InputError as error:
            raise ValueError(error.diagnostic.message) from None
        return operations.attach(self._value, self._world, self._actor.id, anchor)

    def _likely_anchors(self) -> tuple[str, ...]:
        """Returns nothing, and then the nearest actors that this one can be attached to, each with its primitives."""
        names = [""]
        for actor in actors_near(self._world, self._actor.id, _MOST_ANCHORS):
            names.append(actor.id)
            if len(actor.primitives) > 1 or actor.capabilities:
                names += [str(Name(actor.id, primitive.id)) for primitive in actor.primitives[:_MOST_ANCHORS]]
        return tuple(names)

    def _actor_fields(self) -> list[Field]:
        """Returns the fields of the actor itself. Only one of the scene's own can be renamed."""
        actor = self._actor
        rename = partial(operations.rename_actor, self._value, self._scene, actor.id) if self._is_own else None
        fields = [
            Field("Id", actor.id, rename),
            *self._transform_fields(self._path, actor.local),
            Field("Attach to", str(actor.attach_to or ""), self._attach, self._likely_anchors(), "none", Form.NAME),
        ]
        if actor.object_name:
            fields.append(Field("Object name", actor.object_name, is_advanced=True))
        if actor.classes and actor.classes[0]:
            fields.append(Field("Class", actor.classes[0]))
        if actor.definition:
            fields.append(Field("Definition", actor.definition.id))
        elif has_value(self._value, (*self._path, "interactable")):
            fields.append(self._field("Interactable", (*self._path, "interactable"), choices=("true", "false")))
        return fields

    def _actor_actions(self) -> dict[str, Edit]:
        """Returns the edits that add to the actor, and the one that drops its override."""
        actions: dict[str, Edit] = {}
        if not self._actor.definition:
            caption = "Add a capability" if self._actor.interactable else "Make interactable"
            actions[caption] = partial(operations.make_interactable, self._value, self._scene, self._actor.id)
        if not self._is_from_a_definition:
            actions["Add a primitive"] = self._add_primitive
        if not self._is_own and value_at(self._value, self._path):
            actions["Back to the level's values"] = self._setting(self._path, None)
        return actions

    def _add_primitive(self) -> Json:
        """Returns the scene's JSON with a small box as one more primitive of the actor."""
        taken = Names(primitive.id for primitive in self._actor.primitives)
        primitive_id = operations.unused_id("part", taken.match)
        shapes = [operations.NEW_SHAPES["box"]]
        path = (*self._path, "primitives")
        if self._is_own or isinstance(value_at(self._value, path), list):
            return with_items(self._value, path, {"id": primitive_id, "collision": shapes})
        changed: Json = with_value(self._value, (*path, primitive_id), {"collision": shapes})
        return changed

    def _capability_sections(self) -> Iterator[Section]:
        """Yields a section that shows the capabilities from a definition or a class, and one for each in the JSON."""
        actor = self._actor
        is_written = any(value_at(self._value, (*self._path, key)) for key in ("capabilities", "interactable"))
        if actor.definition or (actor.capabilities and not is_written):
            source = "definition" if actor.definition else "class"
            fields = [Field(capability.type.name, capability.scope) for capability in actor.capabilities]
            yield Section(f"Capabilities, from its {source}", fields or [Field("None", "")])
        for index in range(len(as_list(value_at(self._value, (*self._path, "capabilities"))))):
            path = (*self._path, "capabilities", index)
            yield Section(f"Capability {index + 1}", self._capability_fields(path), self._removal(path))

    def _removal(self, path: ValuePath) -> dict[str, Edit]:
        return {"Remove": self._setting(path, None)}

    def _capability_fields(self, path: ValuePath) -> list[Field]:
        """Returns the fields of the capability at a path, with each property that it sets or that has a default."""
        written_type = value_at(self._value, (*path, "type"))
        kind = CAPABILITY_TYPES[match_name(written_type.strip(), CAPABILITY_TYPES) or written_type]
        # The game acts on these, but they have no part in targeting and are not modelled.
        inert = tuple(name for name, other in CAPABILITY_TYPES.items() if not (other.interactable or other.properties))
        retype = partial(self._with_capability_type, path)
        scopes = ("actor", *(primitive.id for primitive in self._actor.primitives))
        fields = [
            Field("Type", kind.name, retype, tuple(CAPABILITY_TYPES), advanced_choices=inert),
            self._field("Scope", (*path, "scope"), choices=dict.fromkeys(scopes), form=Form.NAME),
        ]
        for name, accepted in kind.properties.items():
            has_default = accepted.default is not None and not accepted.dropped
            if has_default or has_value(self._value, (*path, "properties", name)):
                fields.append(self._property_field((*path, "properties", name), accepted))
        return fields

    def _property_field(self, path: ValuePath, accepted: Property) -> Field:
        """Returns the field of a capability's property. One that holds a list or an object is advanced."""
        form = _form_of_property(accepted)
        default = accepted.default if form is not Form.TEXT else None
        choices = _BOOLEANS if isinstance(accepted.default, bool) else ()
        shown = self._field(str(path[-1]), path, default, choices, form.spelled(accepted.default), form)
        return shown._replace(is_advanced=not form.has_axes and isinstance(value_at(self._value, path), list | dict))

    def _with_capability_type(self, path: ValuePath, type_name: str) -> Json:
        """Returns the scene's JSON with a capability of another type. Its properties go: they were the old type's."""
        bare = with_value(self._value, (*path, "properties"), None)
        changed: Json = with_value(bare, (*path, "type"), type_name)
        return changed

    def _primitive_section(self, index: int) -> Section:
        """Returns the section with a primitive's id, parent, transform and asset."""
        actor = self._actor
        primitive = actor.primitives[index]
        geometry = primitive.geometry
        if self._is_from_a_definition:
            shown = [Field("Id", primitive.id), Field("Asset", geometry.asset or "")]
            return Section("Primitive, from its definition", shown)
        path = primitive_path(self._value, self._scene, actor.id, index)
        is_listed = isinstance(path[-1], int)
        rename = partial(operations.rename_primitive, self._value, self._scene, actor.id, index) if is_listed else None
        earlier_ids = [earlier.id for earlier in actor.primitives[:index]]
        parent_id = None if primitive.parent is None else earlier_ids[primitive.parent]
        fields = [
            Field("Id", primitive.id, rename),
            self._field("Parent", (*path, "parent"), parent_id, choices=("", *earlier_ids)),
            *self._transform_fields(path, primitive.transform),
            self._field("Asset", (*path, "asset"), geometry.asset),
        ]
        if geometry.instances:
            fields.append(Field("Instances", f"{len(geometry.instances):,}"))
        return Section("Primitive", fields, self._removal(path) if is_listed else {})

    def _geometry_sections(self, index: int) -> Iterator[Section]:
        """Yields the sections with a primitive's collision, bounds and looks, if the scene can change them."""
        paths = geometry_paths(self._value, self._scene, self._actor.id, index)
        if paths is None:
            return
        profile_owner, shape_owner = paths
        geometry = self._actor.primitives[index].geometry
        if any(shape.guessed for shape in geometry.shapes):
            note = "It stays marked, and so do the answers, until you type its size."
            yield Section("Its size is a guess", notes=[note])
        elif geometry.placeholder:
            guess = {**operations.NEW_SHAPES["box"], "guessed": True}
            give_box = self._setting((*shape_owner, "collision"), [guess])
            yield Section("Its size is unknown", actions={"Give it a box": give_box})
            if self._is_own:
                return
        yield self._collision_section(profile_owner, shape_owner, geometry)
        yield from self._shape_sections(shape_owner, "collision")
        yield self._bounds_section(shape_owner, geometry)
        yield from self._shape_sections(shape_owner, "visual")

    def _collision_section(self, profile_owner: ValuePath, shape_owner: ValuePath, geometry: Geometry) -> Section:
        """Returns the section with a primitive's collision profile, and the edits that give it other shapes."""
        profile = geometry.profile
        profile_names = ("", *self._scene.catalog.assets.profiles)
        object_type = profile.object_type or "none"
        blocks_sight = spelled("", profile.blocks_visibility)
        source = value_at(self._value, (*shape_owner, "collisionFrom")) or ""

        def derive(new_source: str) -> Json:
            return operations.with_collision(self._value, shape_owner, geometry, "collisionFrom", new_source or None)

        fields = [
            self._field("Profile", (*profile_owner, "profile"), choices=profile_names, hint=profile.name),
            self._field("Object type", (*profile_owner, "objectType"), choices=("", *OBJECT_TYPES), hint=object_type),
            self._field("Blocks sight", (*profile_owner, "blocksVisibility"), choices=_BOOLEANS, hint=blocks_sight),
            Field("From its looks", source, derive, ("", *COLLISION_SOURCES), "no"),
        ]
        actions: dict[str, Edit] = {
            f"Add a {form}": partial(self._add_shape, shape_owner, geometry, shape)
            for form, shape in operations.NEW_SHAPES.items()
        }
        return Section("Collision", fields, actions, fits=self._fits(shape_owner, geometry))

    def _fits(self, owner: ValuePath, geometry: Geometry) -> dict[str, Edit]:
        """Returns the edits that fit collision to the looks of a primitive or an asset, if these are known."""
        if not _has_known_looks(geometry):
            return {}
        fits: dict[str, Edit] = {
            caption: partial(operations.with_fitted_collision, self._value, owner, geometry, kind)
            for caption, kind in _FITS.items()
        }
        if operations.has_simple_visual(self._value, owner):
            fits["Copy of the Visual Shapes"] = partial(operations.fit_collision, self._value, owner, geometry)
        return fits

    def _add_shape(self, owner: ValuePath, geometry: Geometry, shape: Json) -> Json:
        """Returns the scene's JSON with a collision shape added to those that the primitive or asset has now."""
        if has_value(self._value, (*owner, "collision")):
            kept = as_list(value_at(self._value, (*owner, "collision")))
        else:
            kept = as_list(value_at(self._value, (*owner, "visual")))
            if not kept and self._scene.project:  # The mesh's own shapes stay beside the new one.
                kept = [shape_json(own) for own in geometry.shapes if own.kind is not ShapeKind.TRIANGLES]
        return operations.with_collision(self._value, owner, geometry, "collision", [*kept, shape])

    def _bounds_section(self, owner: ValuePath, geometry: Geometry) -> Section:
        """Returns the section with the bounds of a primitive or an asset."""
        path = (*owner, "bounds")
        bounds = geometry.bounds._asdict()

        def set_bounds(key: str, text: str) -> Json:
            box = {name: triple_json(vector) for name, vector in bounds.items()}
            box[key] = _parse(key, text, Form.VECTOR)
            changed: Json = with_value(self._value, path, box)
            return changed

        fields = [
            Field(key.capitalize(), spelled(key, vector), partial(set_bounds, key), form=Form.VECTOR)
            for key, vector in bounds.items()
        ]
        actions = {"Make them tight": self._setting(path, None)} if value_at(self._value, path) else {}
        return Section(f"Bounds{_shared_text(owner)}", fields, actions, is_advanced=not actions)

    def _shape_sections(self, owner: ValuePath, key: str) -> Iterator[Section]:
        """Yields a section for each shape that a primitive or an asset lists under `collision` or `visual`."""
        for index, shape in enumerate(as_list(value_at(self._value, (*owner, key)))):
            path = (*owner, key, index)
            form = next(form for form in _SHAPE_FORMS if has_value(shape, (form,)))
            fields = [*self._size_fields(path, form), *self._transform_fields(path, keys=("location", "rotation"))]
            title = f"{key.capitalize()} {form} {index + 1}{_shared_text(owner)}"
            yield Section(title, fields, self._removal(path), is_advanced=key == "visual")

    def _size_fields(self, shape: ValuePath, form: str) -> list[Field]:
        """Returns the fields for the size of the shape at a path. A hull or a list of triangles has none."""
        paths: dict[str, ValuePath] = {}
        if form in ("capsule", "cylinder"):
            paths = {"Radius": (*shape, form, 0), "Half height": (*shape, form, 1)}
        elif form in _SIZE_LABELS:
            paths = {_SIZE_LABELS[form]: (*shape, form)}
        return [
            self._field(label, path)._replace(edit=partial(self._with_size, shape, path))
            for label, path in paths.items()
        ]

    def _with_size(self, shape: ValuePath, path: ValuePath, text: str) -> Json:
        """Returns the scene's JSON with a typed size at a path in a shape, which then is no longer a guess."""
        changed = _with_text(self._value, path, _form_of(path[-1]), text)
        if value_at(self._value, (*shape, "guessed")):
            changed = with_value(changed, (*shape, "guessed"), None)
        return changed
