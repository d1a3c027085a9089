"""Reads primitives: a whole list of them, or changes to those that an actor from Unreal has."""

from collections.abc import Iterator
from dataclasses import replace

from aimscope.files.diagnostics import InputError
from aimscope.files.name_match import Names, suggest
from aimscope.files.nodes import Fields, Node
from aimscope.files.values import to_rotator, to_vector
from aimscope.geometry.shapes import Instances
from aimscope.geometry.transforms import IDENTITY, Transform, pack_transforms
from aimscope.scene.actors import Geometry, Primitive
from aimscope.scene.catalog import AssetSource
from aimscope.scene.definitions.objects import read_id, read_scale, read_transform
from aimscope.scene.json.read_geometry import GEOMETRY_KEYS, GeometryReader

TRANSFORM_KEYS = ("location", "rotation", "scale")
_PRIMITIVE_KEYS = ("id", "parent", *TRANSFORM_KEYS, "asset", "instances", "materials", *GEOMETRY_KEYS)
_NO_NAMES = Names()


def _to_material(value: object) -> str:
    """Returns the path of a material, or "" for null, which keeps the mesh's own."""
    if value is None:
        return ""
    if not (isinstance(value, str) and value.startswith("/")):
        raise ValueError('Write the path of a material, such as "/Game/Materials/M_Wood", or null for the mesh\'s own.')
    return value


def id_is_taken(name: str, first: Node, second: Node, what: str) -> InputError:
    """Returns, for the caller to raise, the error that the object `second` has the id `name`, as `first` has already.

    `what` is "actor" or "primitive".
    """
    old = first.reporting_to([]).fields("id").require("id")
    new = second.reporting_to([]).fields("id").require("id")
    line = old.diagnostic("error", "", "").line
    where = f"on line {line} ({old.written_path})" if line else f"by {old.written_path}"
    return new.error(f'The {what} id "{name}" is already used {where}. Rename one of them.', "duplicate-id")


def changed_transform(fields: Fields, old: Transform) -> Transform:
    """Returns `old` with the `location`, the `rotation` and the `scale` that `fields` give. Raises InputError."""
    return Transform(
        fields.read("location", to_vector, old.location),
        fields.read("rotation", to_rotator, old.rotation),
        read_scale(fields, old.scale),
    )


def _changes(listed: Node) -> Iterator[tuple[str, Fields]]:
    """Yields the id and the fields of each change: from an object by its keys, or from a list by each item's `id`."""
    if isinstance(listed.value, dict):
        for name, node in listed.entries():
            yield name, node.fields(*_PRIMITIVE_KEYS)
    else:
        for node in listed.items():
            fields = node.fields(*_PRIMITIVE_KEYS)
            yield read_id(fields), fields


def _read_parent(fields: Fields, earlier_ids: Names, default: int | None) -> int | None:
    """Returns the index of the earlier primitive that `parent` names, or `default` without that key."""
    named = fields.get("parent")
    if named is None:
        return default
    return earlier_ids[named.choice(earlier_ids, "earlier primitive", "bad-parent")]


def _read_instances(listed: Node) -> Instances:
    items = listed.items()
    if not items:
        raise listed.error("The list of instances is empty. Add one, or remove the key.")
    return Instances(pack_transforms(read_transform(item.fields(*TRANSFORM_KEYS)) for item in items))


class PrimitiveReader:
    """The reader of one scene's primitives."""

    def __init__(self, assets: AssetSource, geometry: GeometryReader) -> None:
        self._assets = assets
        self._geometry = geometry

    def read_all(self, listed: Node) -> tuple[Primitive, ...]:
        """Reads the whole list of an actor's primitives. Raises InputError, also for an id that is used twice."""
        entries = listed.items()
        if len(entries) == 1:  # Most actors have one, which needs no table of names.
            return (self._read(entries[0], _NO_NAMES),)
        primitives = []
        ids = Names()
        for entry in entries:
            primitive = self._read(entry, ids)
            if primitive.id in ids:
                raise id_is_taken(primitive.id, entries[ids[primitive.id]], entry, "primitive")
            primitives.append(primitive)
            ids.add(primitive.id)
        return tuple(primitives)

    def _read(self, entry: Node, earlier_ids: Names) -> Primitive:
        fields = entry.fields(*_PRIMITIVE_KEYS)
        parent = _read_parent(fields, earlier_ids, None)
        return Primitive(read_id(fields), parent, read_transform(fields), self._read_geometry(fields))

    def _read_geometry(self, fields: Fields) -> Geometry:
        """Reads a primitive's `asset`, its geometry keys and its `instances`, with nothing taken from an old one."""
        if named := fields.get("asset"):
            asset = named.text()
            geometry = self._geometry.read(fields, self._assets.find(asset, named))
            if geometry.asset != asset:
                geometry = replace(geometry, asset=asset)
        else:
            geometry = self._geometry.read(fields)
        if listed := fields.get("instances"):
            geometry = replace(geometry, instances=_read_instances(listed))
        return self._with_materials(fields, geometry)

    def _with_materials(self, fields: Fields, geometry: Geometry) -> Geometry:
        """Returns a geometry with the `materials` of `fields` in its slots, or as it is if they give none."""
        if listed := fields.get("materials"):
            return self._assets.with_materials(geometry, tuple(item.read(_to_material) for item in listed.items()))
        return geometry

    def changed_geometry(self, fields: Fields, old: Geometry) -> Geometry:
        """Returns the `old` geometry with the changes in `fields`. Raises InputError.

        On a real mesh, `collision` or `visual` replaces only those shapes. On a placeholder or an unseen volume it
        replaces all, as a new `asset` always does; only the profile and the instances stay, and a volume stays unseen.
        """
        has_shapes = fields.among(("collision", "visual"))
        is_a_real_mesh = old.visual and not old.placeholder
        if not fields.among(("asset", "instances")) and (is_a_real_mesh or not has_shapes):
            return self._with_materials(fields, self._geometry.read(fields, old))
        new = self._read_geometry(fields)
        if not (has_shapes or fields.get("asset")):
            new = replace(old, instances=new.instances)
        stays_a_volume = old.shapes and not old.visual and not fields.among(("visual", "asset"))
        visual = () if stays_a_volume else new.visual
        new = replace(new, profile=old.profile, instances=new.instances or old.instances, visual=visual)
        return self._geometry.with_settings(fields, new)

    def changed(self, old: tuple[Primitive, ...], listed: Node) -> tuple[tuple[Primitive, ...], set[str]]:
        """Returns the `old` primitives with the changes in `listed`, and the ids of those that were given shapes.

        An unknown id adds a primitive if it comes with shapes or an asset, and otherwise warns. Raises InputError.
        """
        primitives = list(old)
        ids = Names(primitive.id for primitive in old)
        described = set()
        for written, fields in _changes(listed):
            has_shapes = fields.among(("asset", "collision", "visual"))
            name = ids.match(written)
            if name is None:
                if not has_shapes:
                    message = f'There is no primitive "{written}" to change. {suggest(written, ids)}'
                    fields.node.warn("unknown-name", message)
                    continue
                name = written.replace("/", "_")
                primitives.append(Primitive(name, None, IDENTITY, Geometry()))
                ids.add(name)
            index = ids[name]
            before = primitives[index]
            earlier_ids = Names(primitive.id for primitive in primitives[:index])
            primitives[index] = Primitive(
                name,
                _read_parent(fields, earlier_ids, before.parent),
                changed_transform(fields, before.transform),
                self.changed_geometry(fields, before.geometry),
            )
            if has_shapes:
                described.add(name)
        return tuple(primitives), described
