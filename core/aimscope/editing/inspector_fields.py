"""What an inspector shows of an actor: each value as text, with the edit that new text makes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from aimscope.definitions.capability_types import CAPABILITY_TYPES
from aimscope.definitions.profiles import OBJECT_TYPES, PROFILES
from aimscope.editing import operations
from aimscope.editing.changes import spelled
from aimscope.editing.values import Json, as_list, number_json, triple_json, value_at, with_items, with_value
from aimscope.geometry.transforms import Transform
from aimscope.meshes.simple_collision import COLLISION_SOURCES
from aimscope.reading.source import ValuePath
from aimscope.reading.values import to_boolean, to_number, to_rotator, to_scale, to_vector
from aimscope.scene.actors import Actor, Geometry

_CONVERTERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("location", "box", "center", "extent"), lambda text: triple_json(to_vector(text))),
    "rotation": lambda text: triple_json(to_rotator(text)),
    "scale": lambda text: triple_json(to_scale(text)),
    "sphere": lambda text: number_json(to_number(text)),
    "scope": lambda text: [name.strip() for name in text.split(",")],
    **dict.fromkeys(("interactable", "blocksVisibility"), to_boolean),
}
_TRANSFORM = Transform()._asdict()


class Field(NamedTuple):
    label: str
    text: str
    edit: Callable[[str], Json] | None = None
    """Raises ValueError with advice. None for a value that is only shown."""
    choices: tuple[str, ...] = ()
    hint: str = ""
    """What applies while it is empty."""


@dataclass
class Section:
    title: str
    fields: list[Field] = field(default_factory=list)
    actions: dict[str, Callable[[], Json]] = field(default_factory=dict)


class Inspection:
    def __init__(self, scene: Json, number: int, actor: Actor) -> None:
        self._scene, self._number, self._actor = scene, number, actor
        self._path: ValuePath = ("actors", number)

    def _field(
        self, label: str, path: ValuePath, default: Any = None, choices: Iterable[str] = (), hint: str = ""
    ) -> Field:
        key, written = str(path[-1]), value_at(self._scene, path)
        convert = _CONVERTERS.get(key, str) if isinstance(path[-1], str) else _CONVERTERS["sphere"]

        def edit(text: str) -> Json:
            changed: Json = with_value(
                self._scene, path, convert(text.strip()) if text.strip() or isinstance(path[-1], int) else None
            )
            return changed

        text = (
            ", ".join(map(str, as_list(written)))
            if key == "scope"
            else spelled(key, default if written is None else written)
        )
        return Field(label, text, edit, tuple(choices), hint)

    def _transform(self, path: ValuePath, keys: Iterable[str] = _TRANSFORM) -> list[Field]:
        return [self._field(key.capitalize(), (*path, key), _TRANSFORM[key]) for key in keys]

    def _removal(self, path: ValuePath) -> dict[str, Callable[[], Json]]:
        return {"Remove": partial(with_value, self._scene, path, None)}

    def sections(self, primitive: int | None) -> Iterator[Section]:
        scene, path, definition = self._scene, self._path, self._actor.definition
        section = Section("Actor", [self._field("Id", (*path, "id")), *self._transform(path)])
        if definition:
            section.fields.append(Field("Definition", definition.id))
        else:
            if not self._actor.interactable:
                section.actions["Make interactable"] = partial(operations.make_interactable, scene, self._number)
            name = operations.unused_id("part", as_list(value_at(scene, (*path, "primitives"))))
            added = {"id": name, "collision": [operations.NEW_SHAPES["box"]]}
            section.actions["Add a primitive"] = partial(with_items, scene, (*path, "primitives"), added)
            if self._actor.interactable:
                section.actions["Add a capability"] = partial(operations.make_interactable, scene, self._number)
            if value_at(scene, (*path, "interactable")) is not None:
                section.fields.append(self._field("Interactable", (*path, "interactable"), choices=("true", "false")))
        yield section
        yield from self._capabilities()
        if primitive is not None:
            yield from self._primitive(primitive)

    def _capabilities(self) -> Iterator[Section]:
        if self._actor.definition:
            shown = [Field(each.type.name, each.scope) for each in self._actor.capabilities]
            yield Section("Capabilities, from its definition", shown or [Field("None", "")])
        for i, written in enumerate(as_list(value_at(self._scene, (*self._path, "capabilities")))):
            path = (*self._path, "capabilities", i)
            kind = next(
                each
                for name, each in CAPABILITY_TYPES.items()
                if name.casefold() == value_at(written, ("type",)).strip().casefold()
            )

            def retype(name: str, path: ValuePath = path) -> Json:  # One type's properties mean nothing to another.
                changed: Json = with_value(with_value(self._scene, (*path, "properties"), None), (*path, "type"), name)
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
        scene, primitive, definition = self._scene, self._actor.primitives[number], self._actor.definition
        path: ValuePath = (*self._path, "primitives", number)
        if definition:
            asset = definition.meshes[number].asset if number < len(definition.meshes) else None
            yield Section("Primitive, from its definition", [Field("Id", primitive.id), Field("Asset", asset or "")])
        else:
            fields = [
                Field("Id", primitive.id, partial(operations.rename_primitive, scene, self._number, number)),
                self._field(
                    "Parent", (*path, "parent"), choices=("", *(each.id for each in self._actor.primitives[:number]))
                ),
                *self._transform(path),
                self._field("Asset", (*path, "asset")),
            ]
            yield Section("Primitive", fields, self._removal(path))

        if (paths := operations.geometry_paths(scene, self._number, self._actor, number)) is None:
            return
        path, shapes = paths
        if primitive.geometry.placeholder:
            sized = partial(with_value, scene, (*shapes, "collision"), [operations.NEW_SHAPES["box"]])
            yield Section("Its size is unknown", actions={"Give it a box": sized})
            return
        yield from self._geometry(path, shapes, primitive.geometry)

    def _geometry(self, path: ValuePath, shapes: ValuePath, geometry: Geometry) -> Iterator[Section]:
        scene, profile, bounds = self._scene, geometry.profile, geometry.bounds
        shared = f", shared by every {shapes[1]}" if shapes[0] == "assets" else ""

        def set_bounds(key: str, text: str) -> Json:
            box = {"center": triple_json(bounds.center), "extent": triple_json(bounds.extent)}
            changed: Json = with_value(scene, (*shapes, "bounds"), {**box, key: _CONVERTERS[key](text)})
            return changed

        def derive(how: str) -> Json:
            return operations.with_collision(scene, shapes, geometry, "collisionFrom", how or None)

        fields = [
            self._field(
                "Profile",
                (*path, "profile"),
                choices=("", *PROFILES),
                hint=next((name for name, each in PROFILES.items() if each is profile), ""),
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
                value_at(scene, (*shapes, "collisionFrom")) or "",
                derive,
                ("", *COLLISION_SOURCES),
                "no",
            ),
        ]
        listed = value_at(scene, (*shapes, "collision"))
        earlier = as_list(value_at(scene, (*shapes, "visual")) if listed is None else listed)
        actions: dict[str, Callable[[], Json]] = {
            f"Add a {form}": partial(operations.with_collision, scene, shapes, geometry, "collision", [*earlier, shape])
            for form, shape in operations.NEW_SHAPES.items()
        }
        if geometry.visual:
            actions["Fit collision to the visual shape"] = partial(operations.fit_collision, scene, shapes, geometry)
        yield Section("Collision", fields, actions)
        yield from self._shapes(shapes, "collision", shared)
        fields = [
            Field(key.capitalize(), spelled(key, value), partial(set_bounds, key))
            for key, value in bounds._asdict().items()
        ]
        tighten = {"Make them tight": self._removal((*shapes, "bounds"))["Remove"]}
        yield Section(f"Bounds{shared}", fields, tighten if value_at(scene, (*shapes, "bounds")) else {})
        yield from self._shapes(shapes, "visual", shared)

    def _shapes(self, owner: ValuePath, key: str, shared: str) -> Iterator[Section]:
        for i, shape in enumerate(as_list(value_at(self._scene, (*owner, key)))):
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
            fields = [*sizes, *self._transform(path, ("location", "rotation"))]
            yield Section(f"{key.capitalize()} {form} {i + 1}{shared}", fields, self._removal(path))
