"""What an inspector shows of an actor: each value as text, with the edit that new text makes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from aimscope.definitions.capability_types import CAPABILITY_TYPES
from aimscope.definitions.profiles import OBJECT_TYPES
from aimscope.editing import operations
from aimscope.editing.addresses import actor_path, geometry_paths, is_from_a_definition, primitive_path
from aimscope.editing.unreal_settings import spelled
from aimscope.editing.values import Json, as_list, number_json, triple_json, value_at, with_items, with_value
from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.transforms import IDENTITY, Transform
from aimscope.meshes.simple_collision import COLLISION_SOURCES
from aimscope.reading.diagnostics import InputError
from aimscope.reading.name_match import Names
from aimscope.reading.nodes import Node
from aimscope.reading.source import ValuePath
from aimscope.reading.values import to_boolean, to_number, to_rotator, to_scale, to_vector
from aimscope.scene.actors import Geometry
from aimscope.scene.io.write_actors import shape_json
from aimscope.scene.names import read_name
from aimscope.scene.world.world import World

_CONVERTERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("location", "box", "center", "extent"), lambda text: triple_json(to_vector(text))),
    "rotation": lambda text: triple_json(to_rotator(text)),
    "scale": lambda text: triple_json(to_scale(text)),
    "sphere": lambda text: number_json(to_number(text)),
    "scope": lambda text: [name.strip() for name in text.split(",")],
    **dict.fromkeys(("interactable", "blocksVisibility"), to_boolean),
}


class Field(NamedTuple):
    """One row of the inspector: a value as text, and the edit that new text makes."""

    label: str
    text: str
    edit: Callable[[str], Json] | None = None
    """Raises ValueError with advice. None for a value that is only shown."""
    choices: tuple[str, ...] = ()
    hint: str = ""
    """What applies while it is empty."""


@dataclass
class Section:
    """A titled group of the inspector's fields, with its buttons and notes."""

    title: str
    fields: list[Field] = field(default_factory=list)
    actions: dict[str, Callable[[], Json]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def _no_longer_guessed(size: Field, shape: ValuePath, text: str) -> Json:
    assert size.edit
    changed: Json = with_value(size.edit(text), (*shape, "guessed"), None)
    return changed


class Inspection:
    """The sections for one actor. For an actor of the level, each edit becomes an override."""

    def __init__(self, value: Json, world: World, actor_id: str) -> None:
        self._value, self._world, self._scene = value, world, world.scene
        self._actor, self._path = world.scene.roster[actor_id], actor_path(value, world.scene, actor_id)
        self._is_own = self._path[0] == "actors"
        self._is_placed = is_from_a_definition(value, world.scene, actor_id)

    def _field(
        self, label: str, path: ValuePath, default: Any = None, choices: Iterable[str] = (), hint: str = ""
    ) -> Field:
        key, written = str(path[-1]), value_at(self._value, path)
        convert = _CONVERTERS.get(key, str) if isinstance(path[-1], str) else _CONVERTERS["sphere"]

        def edit(text: str) -> Json:
            changed: Json = with_value(
                self._value, path, convert(text.strip()) if text.strip() or isinstance(path[-1], int) else None
            )
            return changed

        text = (
            ", ".join(map(str, as_list(written)))
            if key == "scope"
            else spelled(key, default if written is None else written)
        )
        return Field(label, text, edit, tuple(choices), hint)

    def _transform(
        self, path: ValuePath, now: Transform = IDENTITY, keys: Iterable[str] = Transform._fields
    ) -> list[Field]:
        return [self._field(key.capitalize(), (*path, key), getattr(now, key)) for key in keys]

    def _attach(self, text: str) -> Json:
        try:
            anchor = read_name(Node(text, "Attach to"), self._scene, dropped_too=False) if text.strip() else None
        except InputError as error:
            raise ValueError(error.diagnostic.message) from None
        return operations.attach(self._value, self._world, self._actor.id, anchor)

    def _removal(self, path: ValuePath) -> dict[str, Callable[[], Json]]:
        return {"Remove": partial(with_value, self._value, path, None)}

    def _actor_section(self) -> Section:
        value, scene, actor, path = self._value, self._scene, self._actor, self._path
        rename = partial(operations.rename_actor, value, scene, actor.id) if self._is_own else None
        facts = {
            "Object name": actor.object_name,
            "Class": "".join(actor.classes[:1]),
            "Definition": actor.definition and actor.definition.id,
        }
        section = Section("Actor", [Field("Id", actor.id, rename), *self._transform(path, actor.local)])
        section.fields.append(
            Field("Attach to", str(actor.attach_to or ""), self._attach, hint="Actor or Actor/primitive")
        )
        section.fields += [Field(label, text) for label, text in facts.items() if text]
        if not actor.definition:
            caption = "Add a capability" if actor.interactable else "Make interactable"
            section.actions[caption] = partial(operations.make_interactable, value, scene, actor.id)
            if value_at(value, (*path, "interactable")) is not None:
                section.fields.append(self._field("Interactable", (*path, "interactable"), choices=("true", "false")))
        if not self._is_placed:
            name, box = (
                operations.unused_id("part", Names(each.id for each in actor.primitives)),
                [operations.NEW_SHAPES["box"]],
            )
            if self._is_own or isinstance(value_at(value, (*path, "primitives")), list):
                add = partial(with_items, value, (*path, "primitives"), {"id": name, "collision": box})
            else:
                add = partial(with_value, value, (*path, "primitives", name), {"collision": box})
            section.actions["Add a primitive"] = add
        if not self._is_own and value_at(value, path):
            section.actions["Back to the level's values"] = partial(with_value, value, path, None)
        return section

    def sections(self, primitive: int | None) -> Iterator[Section]:
        yield self._actor_section()
        if gaps := list(dict.fromkeys(gap.text for gap in self._actor.every_gap())):
            yield Section("What is not known", notes=gaps)
        yield from self._capabilities()
        if primitive is not None:
            yield from self._primitive(primitive)

    def _capabilities(self) -> Iterator[Section]:
        actor = self._actor
        is_given = any(value_at(self._value, (*self._path, key)) for key in ("capabilities", "interactable"))
        if actor.definition or (actor.capabilities and not is_given):
            shown = [Field(each.type.name, each.scope) for each in actor.capabilities]
            yield Section(
                f"Capabilities, from its {'definition' if actor.definition else 'class'}", shown or [Field("None", "")]
            )
        for i, written in enumerate(as_list(value_at(self._value, (*self._path, "capabilities")))):
            path = (*self._path, "capabilities", i)
            kind = next(
                each
                for name, each in CAPABILITY_TYPES.items()
                if name.casefold() == value_at(written, ("type",)).strip().casefold()
            )

            def retype(name: str, path: ValuePath = path) -> Json:  # One type's properties mean nothing to another.
                changed: Json = with_value(with_value(self._value, (*path, "properties"), None), (*path, "type"), name)
                return changed

            fields = [Field("Type", kind.name, retype, tuple(CAPABILITY_TYPES)), self._field("Scope", (*path, "scope"))]
            for name, accepted in kind.properties.items():
                if value_at(written, ("properties", name)) is not None or (
                    accepted.default is not None and not accepted.dropped
                ):
                    hint = spelled("location" if isinstance(accepted.default, tuple) else name, accepted.default)
                    fields.append(self._field(name, (*path, "properties", name), hint=hint))
            yield Section(f"Capability {i + 1}", fields, self._removal(path))

    def _primitive(self, number: int) -> Iterator[Section]:
        value, scene, actor, primitive = self._value, self._scene, self._actor, self._actor.primitives[number]
        path, asset = primitive_path(value, scene, actor.id, number), primitive.geometry.asset
        if self._is_placed:
            yield Section("Primitive, from its definition", [Field("Id", primitive.id), Field("Asset", asset or "")])
        else:
            is_listed = isinstance(path[-1], int)
            earlier = [each.id for each in actor.primitives[:number]]
            parent = None if primitive.parent is None else earlier[primitive.parent]
            fields = [
                Field(
                    "Id",
                    primitive.id,
                    partial(operations.rename_primitive, value, scene, actor.id, number) if is_listed else None,
                ),
                self._field("Parent", (*path, "parent"), parent, choices=("", *earlier)),
                *self._transform(path, primitive.transform),
                self._field("Asset", (*path, "asset"), asset),
                *(
                    [Field("Instances", f"{len(primitive.geometry.instances):,}")]
                    if primitive.geometry.instances
                    else []
                ),
            ]
            yield Section("Primitive", fields, self._removal(path) if is_listed else {})
        if (paths := geometry_paths(value, scene, actor.id, number)) is None:
            return
        path, shapes = paths
        if any(shape.guessed for shape in primitive.geometry.shapes):
            yield Section(
                "Its size is a guess", notes=["It stays marked, and so do the answers, until you type its size."]
            )
        elif primitive.geometry.placeholder:
            sized = partial(
                with_value, value, (*shapes, "collision"), [{**operations.NEW_SHAPES["box"], "guessed": True}]
            )
            yield Section("Its size is unknown", actions={"Give it a box": sized})
            if self._is_own:
                return
        yield from self._geometry(path, shapes, primitive.geometry)

    def _geometry(self, path: ValuePath, shapes: ValuePath, geometry: Geometry) -> Iterator[Section]:
        edited, profile, bounds = self._value, geometry.profile, geometry.bounds
        shared = f", shared by every {shapes[1]}" if shapes[0] == "assets" else ""

        def set_bounds(key: str, text: str) -> Json:
            box = {"center": triple_json(bounds.center), "extent": triple_json(bounds.extent)}
            changed: Json = with_value(edited, (*shapes, "bounds"), {**box, key: _CONVERTERS[key](text)})
            return changed

        def derive(how: str) -> Json:
            return operations.with_collision(edited, shapes, geometry, "collisionFrom", how or None)

        fields = [
            self._field(
                "Profile",
                (*path, "profile"),
                choices=("", *self._scene.catalog.assets.profiles),
                hint=profile.name,
            ),
            self._field(
                "Object type", (*path, "objectType"), choices=("", *OBJECT_TYPES), hint=profile.object_type or "none"
            ),
            self._field(
                "Blocks sight",
                (*path, "blocksVisibility"),
                choices=("", "true", "false"),
                hint=spelled("", profile.blocks_visibility),
            ),
            Field(
                "From its looks",
                value_at(edited, (*shapes, "collisionFrom")) or "",
                derive,
                ("", *COLLISION_SOURCES),
                "no",
            ),
        ]
        listed = value_at(edited, (*shapes, "collision"))
        earlier = as_list(value_at(edited, (*shapes, "visual")) if listed is None else listed)
        if listed is None and not earlier and self._scene.project:  # The mesh's own shapes stay beside the new one.
            earlier = [shape_json(each) for each in geometry.shapes if each.kind is not ShapeKind.TRIANGLES]
        actions: dict[str, Callable[[], Json]] = {
            f"Add a {form}": partial(
                operations.with_collision, edited, shapes, geometry, "collision", [*earlier, shape]
            )
            for form, shape in operations.NEW_SHAPES.items()
        }
        if geometry.visual:
            actions["Fit collision to the visual shape"] = partial(operations.fit_collision, edited, shapes, geometry)
        yield Section("Collision", fields, actions)
        yield from self._shapes(shapes, "collision", shared)
        fields = [
            Field(key.capitalize(), spelled(key, value), partial(set_bounds, key))
            for key, value in bounds._asdict().items()
        ]
        tighten = {"Make them tight": self._removal((*shapes, "bounds"))["Remove"]}
        yield Section(f"Bounds{shared}", fields, tighten if value_at(edited, (*shapes, "bounds")) else {})
        yield from self._shapes(shapes, "visual", shared)

    def _shapes(self, owner: ValuePath, key: str, shared: str) -> Iterator[Section]:
        for i, shape in enumerate(as_list(value_at(self._value, (*owner, key)))):
            path = (*owner, key, i)
            form = next(
                name
                for name in (*operations.NEW_SHAPES, "convex", "triangles", "mesh")
                if value_at(shape, (name,)) is not None
            )
            if form in ("capsule", "cylinder"):
                sizes = [self._field(label, (*path, form, j)) for j, label in enumerate(("Radius", "Half height"))]
            else:
                label = {"box": "Half extents", "sphere": "Radius", "mesh": "File"}.get(form)
                sizes = [self._field(label, (*path, form))] if label else []
            if value_at(shape, ("guessed",)):
                sizes = [each._replace(edit=partial(_no_longer_guessed, each, path)) for each in sizes]
            fields = [*sizes, *self._transform(path, keys=("location", "rotation"))]
            yield Section(f"{key.capitalize()} {form} {i + 1}{shared}", fields, self._removal(path))
