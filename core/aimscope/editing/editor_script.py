"""Pending changes as one script for the Python of Unreal's editor."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from aimscope.bundled import RESOURCES
from aimscope.editing import unreal_settings as unreal
from aimscope.editing.change_rows import Change, blueprint_of
from aimscope.files.values import to_rotator, to_scale
from aimscope.geometry.shapes import Shape, ShapeKind
from aimscope.geometry.transforms import IDENTITY, Vec3
from aimscope.scene.actors import Actor, Name
from aimscope.scene.hierarchy import ancestors, anchor_transform
from aimscope.scene.identity import Identity
from aimscope.scene.model import Scene

_TRANSFORM_FIELDS = {unreal.LOCATION: "location", unreal.ROTATION: "rotation", unreal.SCALE: "scale"}
_PRIMITIVE_FUNCTIONS = {
    unreal.PRESET: "component_preset",
    unreal.VISIBILITY: "component_visibility",
    unreal.PAWN: "component_pawn",
    unreal.MESH: "component_mesh",
}
_BY_HAND = "by_hand"
_ADD_ACTOR = "add_actor"
_DECIMALS = 6
_MESH_ACTOR_CLASSES = ((), ("StaticMeshActor",))


class Script(NamedTuple):
    """A script's text, with how many changes it makes and how many it only lists."""

    text: str
    made: int
    by_hand: int

    @property
    def summary(self) -> str:
        """Returns both counts as a clause, such as "makes 1 change, and leaves 2 to do by hand"."""
        if not self.made:
            return f"makes no change, and only lists {self.by_hand:,} to do by hand"
        made = "1 change" if self.made == 1 else f"{self.made:,} changes"
        return f"makes {made}, and leaves {f'{self.by_hand:,}' if self.by_hand else 'none'} to do by hand"


class _Line(NamedTuple):
    """One entry of the script's list: the name of one of its functions, and what that is given."""

    function: str
    text: str
    criteria: dict[str, str] | None = None
    primitive: str = ""
    value: object = None

    def __str__(self) -> str:
        function, *arguments = self
        return f"    ({function}, {', '.join(map(ascii, arguments))}),\n"


def _rounded(values: Vec3) -> tuple[float, ...]:
    return tuple(round(float(value), _DECIMALS) + 0.0 for value in values)


def _call(change: Change, scene: Scene) -> tuple[str, object]:
    """Returns the name of the script's function that makes a change, and the value to hand to it."""
    field = _TRANSFORM_FIELDS.get(change.setting)
    if field and change.primitive:
        parse = to_rotator if field == "rotation" else to_scale
        return f"component_{field}", parse(change.after)
    if field:
        # In the world, since a socket or a sub-level's offset is part of our relative transform and not of Unreal's.
        placed = anchor_transform(Name(change.actor), scene.roster.__getitem__)
        return f"actor_{field}", _rounded(getattr(placed, field))
    if change.setting in _PRIMITIVE_FUNCTIONS:
        return _PRIMITIVE_FUNCTIONS[change.setting], change.after
    if change.setting == unreal.ACTOR and change.after == unreal.ABSENT:
        return "actor_delete", None
    return _BY_HAND, None


def _identity(actor_id: str, scene: Scene) -> Identity | None:
    return scene.level.names.identity_of(actor_id) if scene.level else None


def _criteria(actor_id: str, scene: Scene, unreal_labels: Mapping[str, str]) -> dict[str, str] | None:
    """Returns what must be true of an actor in the editor for it to be the one, or None if too little is known."""
    identity = _identity(actor_id, scene)
    if identity and identity.guid:
        return {"map": identity.map, "guid": identity.guid}
    if identity:
        return {"map": identity.map, "name": identity.object_name}
    if scene.level is None and actor_id in scene.actor_indices:
        object_name = scene.roster[actor_id].object_name
        if object_name:
            return {"name": object_name, "label": unreal_labels.get(actor_id, actor_id)}
    return None


def _main_map(scene: Scene) -> str:
    """Returns the package of the scene's level, or "" if no actor of the level's own tells it."""
    identities = scene.level.names.identities if scene.level else ()
    return next((identity.map for identity in identities if "/" not in identity.key), "")


def _asset_to_place(actor: Actor, scene: Scene) -> dict[str, str] | None:
    """Returns the Blueprint, or the mesh and its preset, that Unreal can place for an actor, or None if neither."""
    if actor.definition or scene.project is None:
        return None
    if blueprint := blueprint_of(actor):
        return {"asset": blueprint, "preset": ""}
    if len(actor.primitives) != 1 or actor.classes[:1] not in _MESH_ACTOR_CLASSES:
        return None
    [primitive] = actor.primitives
    geometry = primitive.geometry
    saved = scene.project.geometry(geometry.asset or "")
    if saved is None or primitive.transform != IDENTITY:
        return None
    mesh = (geometry.asset or "").partition(".")[0]
    if geometry.profile == saved.profile:
        return {"asset": mesh, "preset": ""}
    is_a_preset = scene.project.profiles.get(geometry.profile.name) == geometry.profile
    return {"asset": mesh, "preset": geometry.profile.name} if is_a_preset else None


def _new_actor(actor: Actor, scene: Scene) -> dict[str, object] | None:
    """Returns what the script's `add_actor` needs, or None if the actor must be placed by hand."""
    asset = _asset_to_place(actor, scene)
    level = _main_map(scene)
    if asset is None or not level:
        return None
    attachment: dict[str, object] = {"parent": None, "socket": None}
    if anchor := actor.attach_to:
        parent = _identity(anchor.actor, scene)
        if parent is None or parent.map != level:
            return None
        attachment = {"parent": _criteria(anchor.actor, scene, {}), "socket": anchor.primitive}
    placed = anchor_transform(Name(actor.id), scene.roster.__getitem__)
    transform = {field: _rounded(getattr(placed, field)) for field in _TRANSFORM_FIELDS.values()}
    return {"map": level, "label": actor.id, **asset, **transform, **attachment, "is_movable": actor.is_movable}


def _collision_shape(shape: Shape) -> tuple[str, dict[str, object]]:
    """Returns the engine's list for a box, a sphere or a capsule, and the properties that it has there."""
    x, y, z = _rounded(shape.size)
    center = _rounded(shape.location)
    if shape.kind is ShapeKind.SPHERE:
        return "sphere_elems", {"center": center, "radius": x}
    placing = {"center": center, "rotation": _rounded(shape.rotation)}
    if shape.kind is ShapeKind.BOX:
        return "box_elems", {**placing, "x": 2 * x, "y": 2 * y, "z": 2 * z}
    return "sphyl_elems", {**placing, "radius": x, "length": 2 * max(z - x, 0.0)}


def _new_collision(change: Change, scene: Scene) -> dict[str, object] | None:
    """Returns what the script's `mesh_collision` needs, or None if the mesh must be changed by hand.

    That is so for a hull or triangles, for a mesh that collides by its triangles, and for one of the engine's.
    """
    saved = scene.project.geometry(change.asset) if scene.project else None
    described = scene.catalog.assets.described(change.asset)
    if change.actor or saved is None or described is None or change.asset.startswith("/Engine/"):
        return None
    collides_by_triangles = any(shape.mesh is not None and shape.kind is not ShapeKind.HULL for shape in saved.shapes)
    if collides_by_triangles or any(shape.mesh is not None for shape in described.shapes):
        return None
    return {"asset": change.asset.partition(".")[0], "shapes": [_collision_shape(shape) for shape in described.shapes]}


def _script_line(change: Change, scene: Scene, unreal_labels: Mapping[str, str]) -> _Line:
    """Returns the line of the script's list for one change."""
    text = str(change)
    if change.setting == unreal.ACTOR and change.before == unreal.ABSENT:
        new = _new_actor(scene.roster[change.actor], scene)
        return _Line(_ADD_ACTOR if new else _BY_HAND, text, value=new)
    if change.setting == unreal.SHAPES:
        new = _new_collision(change, scene)
        return _Line("mesh_collision" if new else _BY_HAND, text, value=new)
    criteria = _criteria(change.actor, scene, unreal_labels)
    identity = _identity(change.actor, scene)
    if identity and identity.is_instanced:
        text = f"{text}. It is in {identity.map}, so this changes every instance of that level"
        criteria = None
    function, value = _call(change, scene) if criteria else (_BY_HAND, None)
    return _Line(function, text, criteria, change.primitive, value)


def _left_after_placing(actor: Actor) -> list[_Line]:
    """Returns a line for what a placed mesh can do in the scene, since a StaticMeshActor does nothing in Unreal."""
    names = dict.fromkeys(capability.type.name for capability in actor.capabilities)
    if blueprint_of(actor) or not names:
        return []
    return [_Line(_BY_HAND, f"{actor.id}: It is placed as a plain mesh. Give it your game's {' and '.join(names)}")]


def _attachment_depth(change: Change, scene: Scene) -> int:
    """Returns the number of ancestors of a change's actor, or 0 if the scene has no such actor."""
    if change.actor not in scene.actor_indices:
        return 0
    return len(list(ancestors(scene.roster[change.actor], scene.roster.__getitem__)))


def editor_script(changes: Sequence[Change], scene: Scene) -> Script:
    """Returns a Python script that makes the changes in the level that is open in Unreal's editor.

    What the script cannot set, or cannot be sure of the actor for, it lists in the Output Log.
    """
    unreal_labels = {change.actor: change.before for change in changes if change.setting == unreal.LABEL}
    parents_first = sorted(changes, key=lambda change: _attachment_depth(change, scene))
    lines = []
    for change in parents_first:
        line = _script_line(change, scene, unreal_labels)
        lines.append(line)
        if line.function == _ADD_ACTOR:
            lines += _left_after_placing(scene.roster[change.actor])
    template = (RESOURCES / "unreal" / "apply_changes.py").read_text(encoding="utf-8")
    text = template.replace("list[Any] = []", f"list[Any] = [\n{''.join(map(str, lines))}]")
    by_hand = sum(line.function == _BY_HAND for line in lines)
    return Script(text, len(lines) - by_hand, by_hand)
