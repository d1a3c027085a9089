"""Reads one object definition: how it looks, and what the player can do to it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from aimscope.files.limits import PRIMITIVES
from aimscope.files.name_match import Names, match_name, suggest
from aimscope.files.nodes import Fields, Node
from aimscope.files.paths import forward_slashes
from aimscope.files.values import to_rotator, to_scale, to_text, to_vector
from aimscope.geometry.shapes import Shape, ShapeKind
from aimscope.geometry.transforms import ONE, ZERO, Transform, Vec3
from aimscope.scene.definitions.capabilities import Capability, CapabilityReader
from aimscope.scene.definitions.capability_types import CAPABILITY_TYPES
from aimscope.scene.definitions.game_spelling import check_transform_part
from aimscope.scene.definitions.profiles import PROFILES
from aimscope.scene.definitions.sections import Item, Storage, read_item, read_storage, read_tags

_SECTIONS = ("item", "storage", "animation", "view", "customization", "quest")
_TOP_KEYS = ("id", "spawnClass", "attachToComponentTag", "actorTags", "actorScale")
_MESH_KEYS = ("id", "asset", "parent", "transform", "physics", "materials", "kind", "role", "visibility")
_TRIGGER_SIZE_CM = 100.0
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
        """Returns the name that the player sees for the item, or "" if this definition is no item."""
        return self.item.display_name if self.item else ""

    def capabilities_among(self, primitives: Names) -> tuple[tuple[Capability, ...], list[str]]:
        """Returns this definition's capabilities aimed at an actor's primitives by name, and the meshes that it lacks.

        It is for an actor whose primitives come from Unreal. A capability whose mesh is missing is left out.
        """
        found = []
        absent = []
        for capability in self.capabilities:
            if capability.target is None:
                found.append(capability)
                continue
            mesh_id = self.meshes[capability.target].id
            if name := primitives.match(mesh_id):
                found.append(replace(capability, target=primitives[name]))
            else:
                absent.append(mesh_id)
        return tuple(found), list(dict.fromkeys(absent))


@lru_cache(maxsize=4096)
def asset_key(asset: str) -> str:
    """Returns one spelling for an asset's `/Dir/Name`, `/Dir/Name.Name` and the reference that the editor copies."""
    if asset.count("'") == 2:
        asset = asset.split("'")[1]
    path = forward_slashes(asset).strip('" ').casefold()
    folder, slash, name = path.rpartition("/")
    return folder + slash + name.partition(".")[0]


def asset_name(asset: str) -> str:
    """Returns the last name in an asset's path, in lower case."""
    return asset_key(asset).rpartition("/")[2]


def asset_title(asset: str) -> str:
    """Returns the last name in an asset's path as it is spelled, which is what Unreal's content browser shows."""
    return asset.rpartition("/")[2].partition(".")[0]


def read_scale(fields: Fields, default: Vec3, key: str = "scale") -> Vec3:
    """Returns the scale under `key`, or `default` if there is none, and warns of a 0 in it."""
    scale = fields.read(key, to_scale, default)
    if scale is not default and 0 in scale:
        fields.require(key).warn("zero-scale", "A scale of 0 leaves nothing to see or to hit. Use another number.")
    return scale


def read_transform(fields: Fields) -> Transform:
    """Returns the transform that the keys `location`, `rotation` and `scale` give. Any may be left out."""
    return Transform(
        fields.read("location", to_vector, ZERO), fields.read("rotation", to_rotator, ZERO), read_scale(fields, ONE)
    )


def read_id(fields: Fields) -> str:
    """Returns the trimmed text under `id`. Raises InputError if it is missing or empty, or holds a slash."""
    node = fields.require("id")
    name = node.text().strip()
    if not name or "/" in name:
        raise node.error('An id cannot be empty or hold a "/". Rename it.')
    return name


def _nested_transform(fields: Fields, for_the_game: bool = False) -> Transform:
    """Returns the transform under `transform`. If `for_the_game`, it warns of spellings that the game refuses."""
    node = fields.get("transform")
    if node is None:
        return Transform()
    given = node.fields(*Transform._fields)
    transform = read_transform(given)
    if for_the_game:
        for key in given.among(Transform._fields):
            letters = "PYR" if key == "rotation" else "XYZ"
            check_transform_part(given.require(key), letters, getattr(transform, key))
    return transform


def _profile(node: Node | None, default: str) -> str:
    """Returns the name of the collision profile that a node gives, or `default`, with a warning if it is unknown."""
    if node is None or not node.value:
        return default
    name = match_name(node.text(), PROFILES)
    if name is None:
        advice = suggest(node.text(), PROFILES)
        node.warn(
            "unknown-profile", f'The profile "{node.text()}" is not one of the engine\'s; using {default}. {advice}'
        )
    return name or default


def _lenient_choice(node: Node | None, names: tuple[str, ...], what: str) -> str:
    """Returns the one of `names` that a node gives, or "" if it gives none. Any other name is recorded."""
    chosen = ""
    if node and node.value:
        with node.tolerating():
            chosen = node.choice(names, what)
    return chosen


def _read_mesh(node: Node, earlier: Names, for_the_game: bool) -> MeshEntry:
    """Reads one of a definition's meshes. Its parent must be among the `earlier` ids."""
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
    if not kind:
        kind = "SkeletalMesh" if asset_name(asset).startswith(("sk_", "skm_")) else "StaticMesh"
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


def _trigger_size(fields: Fields, key: str) -> float:
    node = fields.get(key)
    return node.non_negative() if node else _TRIGGER_SIZE_CM


def _read_trigger(node: Node) -> TriggerEntry:
    """Reads one of a definition's triggers. Its scale is ignored, and it is a box unless its `kind` says otherwise."""
    fields = node.fields("id", "kind", "extent", "radius", "halfHeight", "transform", "collisionProfile", "postProcess")
    kind = "Box"
    if written := fields.get("kind"):
        kind = written.choice(("Box", "Sphere", "Capsule"), "trigger kind")
    radius = _trigger_size(fields, "radius")
    half_height = _trigger_size(fields, "halfHeight")
    x, y, z = fields.read("extent", to_scale, (_TRIGGER_SIZE_CM, _TRIGGER_SIZE_CM, _TRIGGER_SIZE_CM))
    shapes = {
        "Box": Shape(ShapeKind.BOX, (abs(x), abs(y), abs(z))),
        "Sphere": Shape(ShapeKind.SPHERE, (radius, radius, radius)),
        "Capsule": Shape(ShapeKind.CAPSULE, (radius, radius, half_height)),
    }
    profile = _profile(fields.get("collisionProfile"), "OverlapAllDynamic")
    return TriggerEntry(read_id(fields), shapes[kind], _nested_transform(fields)._replace(scale=ONE), profile)


def _read_primitives(fields: Fields, for_the_game: bool) -> tuple[list[MeshEntry], list[TriggerEntry]]:
    """Returns a definition's meshes and triggers, and records an error for each id that they repeat."""
    for key in ("meshes", "triggers"):
        listing = fields.get(key)
        if listing and isinstance(listing.value, list):
            listing.within(PRIMITIVES, len(listing.value))
    ids = Names()
    meshes, triggers = [], []
    for entry in fields.items("meshes"):
        meshes.append(_read_mesh(entry, ids, for_the_game))
        _add_id(ids, meshes[-1].id, entry)
    for entry in fields.items("triggers"):
        triggers.append(_read_trigger(entry))
        _add_id(ids, triggers[-1].id, entry)
    return meshes, triggers


def _add_id(ids: Names, name: str, entry: Node) -> None:
    """Adds a mesh's or a trigger's id to `ids`, and records an error at `entry` if it is there already."""
    if match_name(name, ids):
        entry.note_error("duplicate-id", f'Two meshes or triggers have the id "{name}". Rename one.')
    ids.add(name)


def _section_nodes(fields: Fields) -> dict[str, Node]:
    """Returns a definition's sections by name. One under `sections` beats one of that name at the top."""
    sections = {name: fields.require(name) for name in fields.among(_SECTIONS)}
    if nested := fields.get("sections"):
        with nested.tolerating():
            given = nested.fields(*_SECTIONS)
            sections |= {name: given.require(name) for name in given.among(_SECTIONS)}
    return sections


def read_definition(node: Node) -> Definition:
    """Reads an object definition from its JSON.

    Raises InputError only if the object cannot be placed. Lesser faults are recorded on the node.
    """
    fields = node.fields(*_TOP_KEYS, "meshes", "triggers", "capabilities", "sections", *_SECTIONS)
    for_the_game = not node.path  # The game never reads one that is written inside a scene.
    meshes, triggers = _read_primitives(fields, for_the_game)
    sections = _section_nodes(fields)
    item = None
    if "item" in sections:
        with node.tolerating():
            item = read_item(sections["item"])
    storage = None
    if "storage" in sections:
        with node.tolerating():
            storage = read_storage(sections["storage"])
    actor_tags = read_tags(fields, "actorTags")
    listed = []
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
    _note_unmet_needs(definition, fields)
    return definition


def _note_unmet_needs(definition: Definition, fields: Fields) -> None:
    """Records each section or capability that a definition needs and lacks, and any that the game lacks."""
    kinds = {capability.type.name for capability in definition.capabilities}
    listed = fields.get("capabilities") or fields.node
    for kind, section in (("Pickup", "item"), ("LootContainer", "storage")):
        if kind in kinds and section not in definition.sections:
            listed.warn("missing-section", f'{kind} reads the "{section}" section, and there is none. Add it.')
    for kind in sorted(kinds):
        if not (CAPABILITY_TYPES[kind].is_the_games or fields.node.path):
            message = f"The game has no {kind} capability: it exists only in scenes. Remove it."
            listed.note_error("unknown-capability", message)
    for mesh, node in zip(definition.meshes, fields.items("meshes"), strict=True):
        if (mesh.role or mesh.visibility) and "SkeletalAssembly" not in kinds:
            node.note_error(
                "skeletal-assembly",
                f'"{mesh.id}" has a role or visibility, which needs the SkeletalAssembly capability. Add it.',
            )
