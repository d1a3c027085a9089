"""Reads primitives: a whole list of them, or changes to those that an actor from Unreal has."""

from collections.abc import Iterator
from dataclasses import replace

from aimscope.definitions.objects import read_id, read_scale, read_transform
from aimscope.geometry.shapes import Instances
from aimscope.geometry.transforms import IDENTITY, Transform, pack_transforms
from aimscope.reading.diagnostics import InputError
from aimscope.reading.name_match import Names, suggest
from aimscope.reading.nodes import Fields, Node
from aimscope.reading.values import to_rotator, to_vector
from aimscope.scene.actors import Geometry, Primitive
from aimscope.scene.io.assets import Assets
from aimscope.scene.io.read_geometry import GEOMETRY_KEYS, GeometryReader

TRANSFORM_KEYS = ("location", "rotation", "scale")
_PRIMITIVE_KEYS = ("id", "parent", *TRANSFORM_KEYS, "asset", "instances", *GEOMETRY_KEYS)
_NO_NAMES = Names()


def id_is_taken(name: str, first: Node, second: Node, what: str) -> InputError:
    old, new = (each.reporting_to([]).fields("id").require("id") for each in (first, second))
    line = old.diagnostic("error", "", "").line
    where = f"on line {line} ({old.written_path})" if line else f"by {old.written_path}"
    return new.error(f'The {what} id "{name}" is already used {where}. Rename one of them.', "duplicate-id")


def changed_transform(fields: Fields, old: Transform) -> Transform:
    """What is left out stays."""
    return Transform(
        fields.read("location", to_vector, old.location),
        fields.read("rotation", to_rotator, old.rotation),
        read_scale(fields, old.scale),
    )


def _changes(listed: Node) -> Iterator[tuple[str, Fields]]:
    """An object of changes by primitive, or a list in which each has its id."""
    if isinstance(listed.value, dict):
        yield from ((name, node.fields(*_PRIMITIVE_KEYS)) for name, node in listed.entries())
    else:
        yield from ((read_id(fields), fields) for fields in (node.fields(*_PRIMITIVE_KEYS) for node in listed.items()))


class PrimitiveReader:
    """Reads the primitives of one scene."""

    def __init__(self, assets: Assets, geometry: GeometryReader) -> None:
        self._assets, self._geometry = assets, geometry

    def read_all(self, listed: Node) -> tuple[Primitive, ...]:
        primitives, entries = [], listed.items()
        if len(entries) == 1:  # Most actors have one, which needs no table of names.
            return (self._read(entries[0], _NO_NAMES),)
        ids = Names()
        for entry in entries:
            primitives.append(primitive := self._read(entry, ids))
            if primitive.id in ids:
                raise id_is_taken(primitive.id, entries[ids[primitive.id]], entry, "primitive")
            ids.add(primitive.id)
        return tuple(primitives)

    def _read(self, entry: Node, earlier: Names) -> Primitive:
        fields = entry.fields(*_PRIMITIVE_KEYS)
        parent = self._parent(fields, earlier, None)
        return Primitive(read_id(fields), parent, read_transform(fields), self._own_geometry(fields))

    def _parent(self, fields: Fields, earlier: Names, default: int | None) -> int | None:
        named = fields.get("parent")
        return earlier[named.choice(earlier, "earlier primitive", "bad-parent")] if named else default

    def _own_geometry(self, fields: Fields) -> Geometry:
        named = fields.get("asset")
        geometry = self._geometry.read(fields, self._assets.find(named.text(), named) if named else None)
        if named and geometry.asset != named.text():
            geometry = replace(geometry, asset=named.text())
        if listed := fields.get("instances"):
            if not (items := listed.items()):
                raise listed.error("The list of instances is empty. Add one, or remove the key.")
            transforms = pack_transforms(read_transform(item.fields(*TRANSFORM_KEYS)) for item in items)
            geometry = replace(geometry, instances=Instances(transforms))
        return geometry

    def changed_geometry(self, fields: Fields, old: Geometry) -> Geometry:
        """New shapes replace a stand-in or a bare volume whole. On a real mesh they replace only their own part."""
        has_shapes = fields.among(("collision", "visual"))
        if not (fields.among(("asset", "instances")) or (has_shapes and (old.placeholder or not old.visual))):
            return self._geometry.read(fields, old)
        new = (
            self._own_geometry(fields)
            if has_shapes or fields.get("asset")
            else replace(old, instances=self._own_geometry(fields).instances)
        )
        is_a_volume = old.shapes and not old.visual and not fields.among(("visual", "asset"))
        kept = replace(
            new, profile=old.profile, instances=new.instances or old.instances, visual=() if is_a_volume else new.visual
        )
        return self._geometry.with_settings(fields, kept)

    def changed(self, old: tuple[Primitive, ...], listed: Node) -> tuple[tuple[Primitive, ...], set[str]]:
        """The primitives with those changes, and the ids whose shapes were given. A new id with shapes adds one."""
        primitives, ids, described = list(old), Names(each.id for each in old), set()
        for written, fields in _changes(listed):
            has_shapes = fields.among(("asset", "collision", "visual"))
            if (name := ids.match(written)) is None:
                if not has_shapes:
                    fields.node.warn(
                        "unknown-name", f'There is no primitive "{written}" to change. {suggest(written, ids)}'
                    )
                    continue
                primitives.append(Primitive(name := written.replace("/", "_"), None, IDENTITY, Geometry()))
                ids.add(name)
            own = primitives[index := ids[name]]
            parent = self._parent(fields, Names(each.id for each in primitives[:index]), own.parent)
            primitives[index] = Primitive(
                name, parent, changed_transform(fields, own.transform), self.changed_geometry(fields, own.geometry)
            )
            described |= {name} if has_shapes else set()
        return tuple(primitives), described
