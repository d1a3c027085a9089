"""Reads one object definition: how it looks, and what the player can do to it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from aimscope.definitions.capabilities import Capability, CapabilityReader
from aimscope.definitions.game_spelling import check_transform_part
from aimscope.definitions.profiles import PROFILES
from aimscope.definitions.sections import Item, Storage, read_item, read_storage
from aimscope.geometry.shapes import Shape, ShapeKind
from aimscope.geometry.transforms import ONE, ZERO, Transform, Vec3
from aimscope.reading.limits import PRIMITIVES
from aimscope.reading.name_match import Names, match_name, suggest
from aimscope.reading.nodes import Fields, Node
from aimscope.reading.paths import forward_slashes
from aimscope.reading.values import to_rotator, to_scale, to_text, to_vector

_SECTIONS = ("item", "storage", "animation", "view", "customization", "quest")
_TOP_KEYS = ("id", "spawnClass", "attachToComponentTag", "actorTags", "actorScale")
_MESH_KEYS = ("id", "asset", "parent", "transform", "physics", "materials", "kind", "role", "visibility")
_MESH_KINDS = ("StaticMesh", "SkeletalMesh", "CustomizableSkeletalMesh", "Groom")


@dataclass(frozen=True)
class MeshEntry:
    """One mesh of a definition, placed relative to its parent."""

    id: str
    asset: str | None
    parent: int | None
    transform: Transform
    profile: str | None
    """Set where the definition overrides its asset's profile."""
    kind: str
    role: str
    visibility: str


@dataclass(frozen=True)
class TriggerEntry:
    """One trigger volume of a definition."""

    id: str
    shape: Shape
    transform: Transform
    profile: str


@dataclass(frozen=True)
class Definition:
    """An ALIS object definition: its meshes, triggers, capabilities and sections."""

    id: str
    spawn_class: str
    actor_scale: Vec3
    meshes: tuple[MeshEntry, ...]
    triggers: tuple[TriggerEntry, ...]
    capabilities: tuple[Capability, ...]
    sections: Mapping[str, Any]
    item: Item | None
    storage: Storage | None
    actor_tags: tuple[str, ...]

    @property
    def display_name(self) -> str:
        return self.item.display_name if self.item else ""

    def capabilities_among(self, primitives: Names) -> tuple[tuple[Capability, ...], list[str]]:
        """Its capabilities for an actor whose primitives come from Unreal, and the target meshes that it lacks."""
        found, absent = [], dict[str, None]()
        for capability in self.capabilities:
            if capability.target is None:
                found.append(capability)
            elif name := primitives.match(mesh := self.meshes[capability.target].id):
                found.append(replace(capability, target=primitives[name]))
            else:
                absent[mesh] = None
        return tuple(found), list(absent)


@lru_cache(maxsize=4096)
def asset_key(asset: str) -> str:
    """One spelling for `/Dir/Name`, `/Dir/Name.Name` and the quoted reference that the editor copies."""
    path = forward_slashes(asset.split("'")[1] if asset.count("'") == 2 else asset).strip('" ').casefold()
    folder, slash, name = path.rpartition("/")
    return folder + slash + name.partition(".")[0]


def asset_name(asset: str) -> str:
    """The last part of an asset's path, for people."""
    return asset_key(asset).rpartition("/")[2]


def read_scale(fields: Fields, default: Vec3, key: str = "scale") -> Vec3:
    """The scale among those fields. A 0 in it is a warning."""
    scale = fields.read(key, to_scale, default)
    if scale is not default and 0 in scale:
        fields.require(key).warn("zero-scale", "A scale of 0 leaves nothing to see or to hit. Use another number.")
    return scale


def read_transform(fields: Fields) -> Transform:
    """The location, rotation and scale among those fields."""
    return Transform(
        fields.read("location", to_vector, ZERO), fields.read("rotation", to_rotator, ZERO), read_scale(fields, ONE)
    )


def read_id(fields: Fields) -> str:
    """The `id` among those fields. Raises InputError."""
    node = fields.require("id")
    name = node.text().strip()
    if not name or "/" in name:
        raise node.error('An id cannot be empty or hold a "/". Rename it.')
    return name


def _nested_transform(fields: Fields, for_the_game: bool = False) -> Transform:
    if (node := fields.get("transform")) is None:
        return Transform()
    transform = read_transform(parts := node.fields(*Transform._fields))
    for key in parts.among(Transform._fields) if for_the_game else ():
        check_transform_part(parts.require(key), "PYR" if key == "rotation" else "XYZ", getattr(transform, key))
    return transform


def _profile(node: Node | None, default: str) -> str:
    if node is None or not node.value:
        return default
    if (name := match_name(node.text(), PROFILES)) is None:
        advice = suggest(node.text(), PROFILES)
        node.warn(
            "unknown-profile", f'The profile "{node.text()}" is not one of the engine\'s; using {default}. {advice}'
        )
    return name or default


def _lenient_choice(node: Node | None, names: tuple[str, ...], what: str) -> str:
    chosen = ""
    if node and node.value:
        with node.tolerating():
            chosen = node.choice(names, what)
    return chosen


def _read_mesh(node: Node, earlier: Names, for_the_game: bool) -> MeshEntry:
    fields = node.fields(*_MESH_KEYS, "animClass", "bindingAsset", "retargetTag")
    asset = fields.read("asset", to_text, "")
    kind = _lenient_choice(fields.get("kind"), _MESH_KINDS, "mesh kind")
    visibility = _lenient_choice(fields.get("visibility"), ("Hidden", "OwnerOnly", "SkipOwner"), "visibility")
    parent = fields.get("parent") if fields.read("parent", to_text, "") else None
    if not asset and not fields.among(("kind", "role")):
        fields.require("asset")

    profile = None
    if physics := fields.get("physics"):
        named = [value for key, value in physics.entries() if key.casefold() == "collisionprofile"]
        profile = _profile(named[0] if named else None, "PhysicsActor")
    kind = kind or ("SkeletalMesh" if asset_name(asset).startswith(("sk_", "skm_")) else "StaticMesh")
    if kind != "StaticMesh" or visibility:
        profile = "NoCollision"

    parent_id = match_name(parent.text(), earlier) if parent else None
    if parent and parent_id is None:
        parent.warn(
            "bad-parent",
            f'"{parent.text()}" is not an earlier mesh, so this one hangs from the root. List the parent first.',
        )
    return MeshEntry(
        id=read_id(fields),
        asset=asset or None,
        parent=None if parent_id is None else earlier[parent_id],
        transform=_nested_transform(fields, for_the_game),
        profile=profile,
        kind=kind,
        role=fields.tolerate("role", to_text, ""),
        visibility=visibility,
    )


def _read_trigger(node: Node) -> TriggerEntry:
    fields = node.fields("id", "kind", "extent", "radius", "halfHeight", "transform", "collisionProfile", "postProcess")
    kind = found.choice(("Box", "Sphere", "Capsule"), "trigger kind") if (found := fields.get("kind")) else "Box"
    radius, half_height = (
        found.non_negative() if (found := fields.get(key)) else 100.0 for key in ("radius", "halfHeight")
    )
    x, y, z = fields.read("extent", to_scale, (100.0, 100.0, 100.0))
    shapes = {
        "Box": Shape(ShapeKind.BOX, (abs(x), abs(y), abs(z))),
        "Sphere": Shape(ShapeKind.SPHERE, (radius, radius, radius)),
        "Capsule": Shape(ShapeKind.CAPSULE, (radius, radius, half_height)),
    }
    profile = _profile(fields.get("collisionProfile"), "OverlapAllDynamic")
    return TriggerEntry(read_id(fields), shapes[kind], _nested_transform(fields)._replace(scale=ONE), profile)


def read_definition(node: Node) -> Definition:
    """Raises InputError only if the object cannot be placed; lesser faults go to the node's findings."""
    fields = node.fields(*_TOP_KEYS, "meshes", "triggers", "capabilities", "sections", *_SECTIONS)
    ids, for_the_game = Names(), not node.path  # The game never reads one that is written inside a scene.

    def note_id(name: str, entry: Node) -> None:
        if match_name(name, ids):
            entry.note_error("duplicate-id", f'Two meshes or triggers have the id "{name}". Rename one.')
        ids.add(name)

    meshes, triggers = [], []
    for listing in filter(None, map(fields.get, ("meshes", "triggers"))):
        listing.within(PRIMITIVES, len(listing.value) if isinstance(listing.value, list) else 0)
    for entry in fields.items("meshes"):
        meshes.append(_read_mesh(entry, ids, for_the_game))
        note_id(meshes[-1].id, entry)
    for entry in fields.items("triggers"):
        triggers.append(_read_trigger(entry))
        note_id(triggers[-1].id, entry)

    sections = {name: fields.require(name) for name in fields.among(_SECTIONS)}
    item, storage, listed = None, None, []
    actor_tags: tuple[str, ...] = ()
    with node.tolerating():
        if nested := fields.get("sections"):
            given = nested.fields(*_SECTIONS)
            sections |= {name: given.require(name) for name in given.among(_SECTIONS)}
    with node.tolerating():
        item = read_item(sections["item"]) if "item" in sections else None
    with node.tolerating():
        storage = read_storage(sections["storage"]) if "storage" in sections else None
    with node.tolerating():
        actor_tags = tags.tags() if (tags := fields.get("actorTags")) else ()
    with node.tolerating():
        listed = fields.items("capabilities")
    reader = CapabilityReader(Names(mesh.id for mesh in meshes), lenient=True, for_the_game=for_the_game)
    definition = Definition(
        id=read_id(fields),
        spawn_class=fields.read("spawnClass", to_text, ""),
        actor_scale=read_scale(fields, ONE, "actorScale"),
        meshes=tuple(meshes),
        triggers=tuple(triggers),
        capabilities=reader.read_all(listed),
        sections={name: section.value for name, section in sections.items()},
        item=item,
        storage=storage,
        actor_tags=actor_tags,
    )
    _note_missing_parts(definition, fields)
    return definition


def _note_missing_parts(definition: Definition, fields: Fields) -> None:
    kinds, listed = {each.type.name for each in definition.capabilities}, fields.get("capabilities") or fields.node
    for kind, section in (("Pickup", "item"), ("LootContainer", "storage")):
        if kind in kinds and section not in definition.sections:
            listed.warn("missing-section", f'{kind} reads the "{section}" section, and there is none. Add it.')
    if "Custom" in kinds and not fields.node.path:
        listed.note_error(
            "unknown-capability", "The game has no Custom capability: it exists only in scenes. Remove it."
        )
    for mesh, node in zip(definition.meshes, fields.items("meshes"), strict=True):
        if (mesh.role or mesh.visibility) and "SkeletalAssembly" not in kinds:
            node.note_error(
                "skeletal-assembly",
                f'"{mesh.id}" has a role or visibility, which needs the SkeletalAssembly capability. Add it.',
            )
