"""Applies an edit to a scene's JSON."""

from dataclasses import replace

from aimscope.analysis.advice.edit import Edit
from aimscope.analysis.repro.spelling_out import capability_json
from aimscope.editing import operations
from aimscope.editing.addresses import actor_path, geometry_paths, is_from_a_definition, primitive_path
from aimscope.editing.values import Json, has_value, triple_json, with_value
from aimscope.files.source import ValuePath
from aimscope.scene.actors import Actor, Geometry, Primitive
from aimscope.scene.definitions.profiles import Profile
from aimscope.scene.json.write_actors import primitives_json, shape_json
from aimscope.scene.model import Scene
from aimscope.scene.world.world import World


def _with_profile(document: Json, path: ValuePath, old: Profile, new: Profile) -> Json:
    """Returns the JSON with the profile of the primitive at a path changed from `old` to `new`."""
    if (old.object_type is None) != (new.object_type is None):
        document = with_value(document, (*path, "profile"), new.name)
        retyped: Json = with_value(document, (*path, "objectType"), None)
        return retyped
    if old.object_type != new.object_type:
        document = with_value(document, (*path, "objectType"), new.object_type)
    if old.blocks_visibility != new.blocks_visibility:
        document = with_value(document, (*path, "blocksVisibility"), new.blocks_visibility)
    return document


def _with_shapes(document: Json, path: ValuePath, old: Geometry, new: Geometry) -> Json:
    """Returns the JSON with the collision of the primitive or the asset at a path changed to that of `new`."""
    if new.shapes == old.visual and operations.has_simple_visual(document, path):
        return operations.fit_collision(document, path, old)
    shapes = [shape_json(replace(shape, color=None)) for shape in new.shapes]
    return operations.with_collision(document, path, old, "collision", shapes)


def _with_bounds(document: Json, own: ValuePath, of_the_mesh: ValuePath, new: Geometry) -> Json:
    """Returns the JSON with a primitive's bounds made tight: those that were written go, or else new ones come."""
    written_at = [(*path, "bounds") for path in (own, of_the_mesh) if has_value(document, (*path, "bounds"))]
    for path in written_at:
        document = with_value(document, path, None)
    if written_at or not new.visual:
        return document
    bounds = {key: triple_json(value) for key, value in new.bounds._asdict().items()}
    bounded: Json = with_value(document, (*own, "bounds"), bounds)
    return bounded


def _with_primitive(document: Json, scene: Scene, actor_id: str, index: int, after: Primitive) -> Json:
    """Returns the JSON with one primitive of an actor changed. New shapes go to its mesh, unless it is not drawn."""
    before = scene.roster[actor_id].primitives[index]
    old = before.geometry
    new = after.geometry
    own = primitive_path(document, scene, actor_id, index)
    paths = geometry_paths(document, scene, actor_id, index)
    of_the_mesh = paths[1] if paths and not old.unseen else own

    document = operations.with_transform(document, own, before.transform, after.transform)
    document = _with_profile(document, own, old.profile, new.profile)
    if new.shapes != old.shapes:
        document = _with_shapes(document, of_the_mesh, old, new)
    if not new.visual and (old.visual or new.shapes != old.shapes):
        document = with_value(document, (*own, "visual"), [])
    if new.bounds != old.bounds:
        document = _with_bounds(document, own, of_the_mesh, new)
    return document


def _changes_only_meshes(before: Actor, after: Actor) -> bool:
    """Tells whether all that differs in two actors' primitives is the collision of their meshes."""
    for old, new in zip(before.primitives, after.primitives, strict=True):
        if old.geometry.asset and not old.geometry.unseen:
            new = new._replace(geometry=replace(new.geometry, shapes=old.geometry.shapes))
        if new != old:
            return False
    return True


def _with_capabilities(document: Json, scene: Scene, before: Actor, after: Actor) -> Json:
    """Returns the JSON with an actor made interactable, or with some of its locks open from the start."""
    if len(after.capabilities) > len(before.capabilities):
        return operations.make_interactable(document, scene, after.id)
    listed = []
    for old, new in zip(before.capabilities, after.capabilities, strict=True):
        entry = capability_json(old, before)
        if new != old:  # Without these a lock starts open. The game refuses a DefaultLocked that is false.
            entry = with_value(entry, ("properties", "LockTag"), None)
            entry = with_value(entry, ("properties", "DefaultLocked"), None)
        if not old.is_actor_interface:
            listed.append(entry)
    changed: Json = with_value(document, (*actor_path(document, scene, after.id), "capabilities"), listed)
    return changed


def _spelled_out(document: Json, scene: Scene, actor: Actor) -> Json:
    """Returns the JSON with primitives of its own for an actor that only names a definition."""
    path = actor_path(document, scene, actor.id)
    if path[0] == "actors":
        document = with_value(document, (*path, "class"), actor.class_path or "Actor")
        document = with_value(document, (*path, "scale"), triple_json(actor.local.scale))
    primitives = primitives_json(actor.primitives, scene.catalog.assets)
    changed: Json = with_value(document, (*path, "primitives"), primitives)
    return changed


def _with_actor(document: Json, scene: Scene, after: Actor) -> Json:
    """Returns the JSON with one actor changed. One that a definition gives gets primitives of its own if need be."""
    before = scene.roster[after.id]
    path = actor_path(document, scene, after.id)
    needs_its_own = after.capabilities != before.capabilities or not _changes_only_meshes(before, after)
    if needs_its_own and is_from_a_definition(document, scene, after.id):
        document = _spelled_out(document, scene, before)

    document = operations.with_transform(document, path, before.local, after.local)
    if after.attach_to != before.attach_to:
        document = with_value(document, (*path, "attachTo"), str(after.attach_to))
    for index, primitive in enumerate(after.primitives):
        if primitive != before.primitives[index]:
            document = _with_primitive(document, scene, after.id, index, primitive)
    if after.capabilities != before.capabilities:
        document = _with_capabilities(document, scene, before, after)
    return document


def written(edit: Edit, document: Json, world: World) -> Json:
    """Returns a scene's JSON with an edit made. `world` is that of the whole scene, as `document` describes it."""
    for actor in edit.actors:
        document = _with_actor(document, world.scene, actor)
    document = operations.with_settings(document, world.scene, edit.tunables)
    return operations.delete_actors(document, world, *edit.removed)
