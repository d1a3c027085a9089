"""Writes the selected actors and the viewport's camera as an Aimscope scene.

If Aimscope can reach the project's files, open the level in Aimscope instead: that needs no export, and gives more.
This script is for when it cannot, and for comparing Aimscope's answers with the engine's.

In the Unreal editor: Tools > Execute Python Script. The scene goes to Saved/Aimscope/selection.scene.json. To choose
the file, type in the console: py export_to_aimscope.py D:/Scenes/shelf.scene.json

Written against the API of UE 5.6. It has not been run in the engine.
"""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import unreal

Json = dict[str, Any]

OVERLAP_RADII_CM = (100.0, 200.0, 400.0)
# The directions from a component in which rays start. They are askew, so that none runs along a face or an edge.
RAY_SIDES = ((0.9, 0.3, 0.2), (-0.2, -0.9, 0.3), (-0.3, 0.2, 0.9))
RAY_MARGIN_CM = 10
# The profiles whose names Aimscope knows. Any other is described by its responses.
PROFILES = (
    *("BlockAll", "BlockAllDynamic", "OverlapAll", "OverlapAllDynamic", "InvisibleWall", "InvisibleWallDynamic"),
    *("Trigger", "IgnoreOnlyPawn", "OverlapOnlyPawn", "UI", "Pawn", "CharacterMesh", "Spectator", "PhysicsActor"),
    *("Ragdoll", "Vehicle", "Destructible"),
)
OBJECT_TYPES = (
    (unreal.CollisionChannel.ECC_WORLD_STATIC, "WorldStatic"),
    (unreal.CollisionChannel.ECC_WORLD_DYNAMIC, "WorldDynamic"),
    (unreal.CollisionChannel.ECC_PAWN, "Pawn"),
    (unreal.CollisionChannel.ECC_PHYSICS_BODY, "PhysicsBody"),
    (unreal.CollisionChannel.ECC_VEHICLE, "Vehicle"),
    (unreal.CollisionChannel.ECC_DESTRUCTIBLE, "Destructible"),
)
# WorldStatic, WorldDynamic, Pawn and PhysicsBody: what the interaction system gathers.
GATHERED = (
    unreal.ObjectTypeQuery.OBJECT_TYPE_QUERY1,
    unreal.ObjectTypeQuery.OBJECT_TYPE_QUERY2,
    unreal.ObjectTypeQuery.OBJECT_TYPE_QUERY3,
    unreal.ObjectTypeQuery.OBJECT_TYPE_QUERY4,
)
QUERIED = (
    unreal.CollisionEnabled.QUERY_ONLY,
    unreal.CollisionEnabled.QUERY_AND_PHYSICS,
    unreal.CollisionEnabled.QUERY_AND_PROBE,
)


def properties(holder: unreal.Object | unreal.StructBase) -> Callable[[str], Any]:
    """Returns a function that reads the holder's editor properties by name. The API does not give their types."""
    return holder.get_editor_property


def vector(value: unreal.Vector) -> list[float]:
    """Returns a vector as a scene writes it: X, Y and Z, rounded."""
    return [round(value.x, 4), round(value.y, 4), round(value.z, 4)]


def rotator(value: unreal.Rotator) -> list[float]:
    """Returns a rotator as a scene writes it: pitch, yaw and roll, rounded."""
    return [round(value.pitch, 5), round(value.yaw, 5), round(value.roll, 5)]


def transform_keys(value: unreal.Transform) -> Json:
    """Returns a transform as a scene's "location", "rotation" and "scale"."""
    scale = [value.scale3d.x, value.scale3d.y, value.scale3d.z]
    return {"location": vector(value.translation), "rotation": rotator(value.rotation.rotator()), "scale": scale}


def unique(wanted: str, taken: set[str]) -> str:
    """Returns `wanted` as an id, numbered if `taken` has it in any letter case, and adds the id to `taken`."""
    name = stem = wanted.replace("/", "_").strip() or "Unnamed"
    number = 1
    while name.casefold() in taken:
        number += 1
        name = f"{stem}_{number}"
    taken.add(name.casefold())
    return name


def bounds_between(low: unreal.Vector, high: unreal.Vector) -> Json:
    """Returns the "center" and the "extent" of the box with two opposite corners."""
    pairs = list(zip(vector(low), vector(high)))  # noqa: B905 (editors before 5.4 have Python 3.9)
    return {"center": [(a + b) / 2 for a, b in pairs], "extent": [abs(b - a) / 2 for a, b in pairs]}


def box_around(bounds: Json) -> Json:
    """Returns a scene's box shape that fills the bounds."""
    return {"box": bounds["extent"], "location": bounds["center"]}


def struct_numbers(text: str, **defaults: float) -> list[float]:
    """Returns the named members of a struct's text, in the order of `defaults`, which fill in for missing ones."""
    given = dict(re.findall(r"\b([XYZW])=([^,)]+)", text))
    return [float(given.get(name, default)) for name, default in defaults.items()]


def cross(a: list[float], b: list[float]) -> list[float]:
    """Returns the cross product of two vectors."""
    return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]


def transformed(point: list[float], transform: str) -> list[float]:
    """Returns a point scaled, turned and moved by a transform, which is given as the engine's text."""
    fields = dict(re.findall(r"(\w+)=\(([^()]*)\)", transform))
    *axis, w = struct_numbers(fields.get("Rotation", ""), X=0, Y=0, Z=0, W=1)
    scale = struct_numbers(fields.get("Scale3D", ""), X=1, Y=1, Z=1)
    shift = struct_numbers(fields.get("Translation", ""), X=0, Y=0, Z=0)
    scaled = [point[i] * scale[i] for i in range(3)]
    once = cross(axis, scaled)
    twice = cross(axis, once)
    return [round(scaled[i] + 2 * (w * once[i] + twice[i]) + shift[i], 4) for i in range(3)]


def hull_points(element: unreal.StructBase) -> list[list[float]]:
    """Returns a convex element's vertices, where the mesh editor shows them.

    Python is given the vertices and the element's transform only as text.
    """
    text = element.export_text()
    listed = re.search(r"VertexData=\(((?:\([^()]*\),?)+)\)", text)
    transform = re.search(r"\bTransform=\(((?:\w+=\([^()]*\),?)+)\)", text)
    if not listed:
        return []
    points = [struct_numbers(vertex, X=0, Y=0, Z=0) for vertex in listed[1].split("),")]
    return [transformed(point, transform[1]) for point in points] if transform else points


def is_queried(element: unreal.StructBase) -> bool:
    """Says whether queries can hit a collision element."""
    try:
        return properties(element)("collision_enabled") in QUERIED
    except Exception:  # The API raises nothing narrower for a property that an older editor lacks.
        return True


def queried_elements(setup: unreal.Object, kind: str) -> list[unreal.StructBase]:
    """Returns a BodySetup's collision elements of one kind, such as "box_elems", that queries can hit."""
    geometry = properties(setup)("agg_geom")
    return [element for element in properties(geometry)(kind) if is_queried(element)]


def simple_collision(setup: unreal.Object) -> list[Json]:
    """Returns a BodySetup's boxes, spheres, capsules and hulls as a scene's shapes."""
    shapes: list[Json] = []
    for box in queried_elements(setup, "box_elems"):
        get = properties(box)
        half = [get(axis) / 2 for axis in "xyz"]
        shapes.append({"box": half, "location": vector(get("center")), "rotation": rotator(get("rotation"))})
    for sphere in queried_elements(setup, "sphere_elems"):
        get = properties(sphere)
        shapes.append({"sphere": get("radius"), "location": vector(get("center"))})
    for capsule in queried_elements(setup, "sphyl_elems"):
        get = properties(capsule)
        size = [get("radius"), get("length") / 2 + get("radius")]
        shapes.append({"capsule": size, "location": vector(get("center")), "rotation": rotator(get("rotation"))})
    for hull in queried_elements(setup, "convex_elems"):
        if points := hull_points(hull):
            shapes.append({"convex": points})
    return shapes


def blocks(component: unreal.PrimitiveComponent, channel: unreal.CollisionChannel) -> bool:
    """Says whether a component's response to a channel is Block."""
    return bool(component.get_collision_response_to_channel(channel) == unreal.CollisionResponseType.ECR_BLOCK)


def primitive_components(actor: unreal.Actor) -> list[unreal.PrimitiveComponent]:
    """Returns the primitive components that an actor has in the game, each after its ancestors."""
    found = actor.get_components_by_class(unreal.PrimitiveComponent.static_class())
    components = [component for component in found if isinstance(component, unreal.PrimitiveComponent)]
    in_game = [component for component in components if not component.get_editor_property("is_editor_only")]
    return sorted(in_game, key=lambda component: len(ancestors(component)))


class Export:
    """The scene that is being written: the actors added so far, their meshes, and notes on what was left out."""

    def __init__(self) -> None:
        self.notes = ["Exported from the Unreal editor. Nothing is interactable until you mark it."]
        self.assets: Json = {}
        self.actors: list[Json] = []
        self.components: dict[str, unreal.PrimitiveComponent] = {}
        self.queried: set[str] = set()
        self._ids: set[str] = set()

    def add_actor(self, actor: unreal.Actor) -> None:
        """Adds an actor to the scene, with a primitive for each of its primitive components."""
        actor_id = unique(actor.get_actor_label(), self._ids)
        ids_by_path: dict[str, str] = {}
        taken = {"actor"}
        primitives = []
        for component in primitive_components(actor):
            primitive_id = unique(component.get_name(), taken)
            ids_by_path[component.get_path_name()] = primitive_id
            name = f"{actor_id}/{primitive_id}"
            primitive: Json = {"id": primitive_id}
            parent = next((above for above in ancestors(component) if above.get_path_name() in ids_by_path), None)
            if parent:
                primitive["parent"] = ids_by_path[parent.get_path_name()]
            frame = parent.get_world_transform() if parent else actor.get_actor_transform()
            primitive.update(transform_keys(component.get_world_transform().make_relative(frame)))
            primitive.update(self._geometry(component, name))
            primitive.update(self._responses(component, name, actor.get_actor_enable_collision()))
            primitives.append(primitive)
            self.components[name] = component
        self.actors.append({"id": actor_id, **transform_keys(actor.get_actor_transform()), "primitives": primitives})

    def _asset(self, mesh: unreal.StaticMesh) -> str:
        """Adds a mesh's collision and bounds to the scene's assets, once, and returns its path."""
        path = mesh.get_path_name()
        if path not in self.assets:
            box = mesh.get_bounding_box()
            bounds = bounds_between(box.min, box.max)
            setup = properties(mesh)("body_setup")
            collision = simple_collision(setup) if setup else []
            flag = setup.get_editor_property("collision_trace_flag") if setup else None
            if flag == unreal.CollisionTraceFlag.CTF_USE_COMPLEX_AS_SIMPLE:
                collision = [box_around(bounds)]
                self.notes.append(f"{path} collides by its triangles, which are not exported. Its box stands in.")
            self.assets[path] = {"collision": collision, "visual": collision or [box_around(bounds)], "bounds": bounds}
        return path

    def _geometry(self, component: unreal.PrimitiveComponent, name: str) -> Json:
        """Returns the keys that give a primitive its component's shape or mesh. Notes what cannot be exported."""
        get = properties(component)
        shape: Json
        if isinstance(component, unreal.BoxComponent):
            shape = {"box": vector(get("box_extent"))}
        elif isinstance(component, unreal.SphereComponent):
            shape = {"sphere": get("sphere_radius")}
        elif isinstance(component, unreal.CapsuleComponent):
            shape = {"capsule": [get("capsule_radius"), get("capsule_half_height")]}
        elif isinstance(component, unreal.StaticMeshComponent) and get("static_mesh"):
            if isinstance(component, unreal.InstancedStaticMeshComponent):
                self.notes.append(f"{name} has instances, which are not exported. One mesh stands in.")
            asset = self._asset(get("static_mesh"))
            keys: Json = {"asset": asset}
            bounds = self.assets[asset]["bounds"]
            hidden = get("hidden_in_game") or not get("visible")
            if hidden:
                keys["visual"] = []
            if hidden or get("bounds_scale") != 1:
                keys["bounds"] = {**bounds, "extent": [half * get("bounds_scale") for half in bounds["extent"]]}
            return keys
        else:
            self.notes.append(f"{name} is a {type(component).__name__}, whose shape is not exported.")
            return {}
        return {"collision": [shape], "visual": []}  # BoundsScale does nothing on these.

    def _responses(self, component: unreal.PrimitiveComponent, name: str, actor_collides: bool) -> Json:
        """Returns the keys that give a primitive its component's collision. Records in `queried` if it has any."""
        if not actor_collides or component.get_collision_enabled() not in QUERIED:
            return {"profile": "NoCollision"}
        self.queried.add(name)
        profile = str(component.get_collision_profile_name())
        if profile not in PROFILES:
            profile = "BlockAllDynamic" if blocks(component, unreal.CollisionChannel.ECC_PAWN) else "OverlapOnlyPawn"
        own_channel = component.get_collision_object_type()
        object_type = next((text for channel, text in OBJECT_TYPES if channel == own_channel), None)
        if object_type is None:
            self.notes.append(f"{name} has an object type of the project's. Vehicle, also never gathered, stands in.")
        visibility = blocks(component, unreal.CollisionChannel.ECC_VISIBILITY)
        return {"profile": profile, "objectType": object_type or "Vehicle", "blocksVisibility": visibility}

    def engine_answers(self, world: unreal.Object, camera: unreal.Vector) -> Json:
        """Asks the engine for the added components' bounds, ray hits and overlaps, and returns its answers."""
        bounds = []
        rays = []
        for name, component in self.components.items():
            center, extent, radius = unreal.SystemLibrary.get_component_bounds(component)
            bounds.append({"primitive": name, "center": vector(center), "extent": vector(extent)})
            if name in self.queried:
                for start in (camera, *ray_starts(center, radius)):
                    rays.append(ray_answer(name, component, start, center))
        return {"bounds": bounds, "rays": rays, "overlaps": self._overlaps(world, camera)}

    def _overlaps(self, world: unreal.Object, camera: unreal.Vector) -> list[Json]:
        """Asks the engine which of the added components each sphere around the camera touches."""
        names = {component.get_path_name(): name for name, component in self.components.items()}
        gathered: Any = list(GATHERED)  # The engine takes a list for an Array.
        nobody: Any = []
        overlaps = []
        for radius in OVERLAP_RADII_CM:
            found = unreal.SystemLibrary.sphere_overlap_components(
                world, camera, radius, gathered, unreal.PrimitiveComponent.static_class(), nobody
            )
            paths = [component.get_path_name() for component in found or nobody]
            touched = {names[path] for path in paths if path in names}
            overlaps.append({"center": vector(camera), "radius": radius, "primitives": sorted(touched)})
        return overlaps


def ancestors(component: unreal.SceneComponent) -> list[unreal.SceneComponent]:
    """Returns the components that a component hangs from, the nearest first."""
    parent = component.get_attach_parent()
    return [parent, *ancestors(parent)] if parent else []


def ray_starts(center: unreal.Vector, radius: float) -> list[unreal.Vector]:
    """Returns three points on different sides of a bounding sphere, well outside it."""
    reach = 2 * radius + RAY_MARGIN_CM
    x, y, z = vector(center)
    return [unreal.Vector(x + reach * dx, y + reach * dy, z + reach * dz) for dx, dy, dz in RAY_SIDES]


def ray_answer(name: str, component: unreal.PrimitiveComponent, start: unreal.Vector, end: unreal.Vector) -> Json:
    """Traces a line against one component's simple collision, and returns the line with the engine's hit."""
    hit = component.line_trace_component(start, end, trace_complex=False, show_trace=False)
    return {"primitive": name, "from": vector(start), "to": vector(end), "hit": vector(hit[0]) if hit else None}


def export_selection(path: Path) -> None:
    """Writes the selected actors and the camera as a scene at `path`. With no selection, only logs an error."""
    level = unreal.get_editor_subsystem(unreal.EditorActorSubsystem)
    editor = unreal.get_editor_subsystem(unreal.UnrealEditorSubsystem)
    selected = list(level.get_selected_level_actors()) if level else []
    view = editor.get_level_viewport_camera_info() if editor else None
    if not selected or editor is None or view is None:
        unreal.log_error("Aimscope: select some actors in a level viewport, and run this again.")
        return
    export = Export()
    for actor in selected:
        export.add_actor(actor)
    scene = {
        "format": 1,
        "notes": export.notes,
        "player": {"location": vector(view[0]), "rotation": rotator(view[1])},
        "assets": export.assets,
        "actors": export.actors,
        "engineAnswers": export.engine_answers(editor.get_editor_world(), view[0]),
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.tmp")  # Aimscope may be watching the file.
    temporary.write_text(json.dumps(scene, indent=1) + "\n", encoding="utf-8")
    temporary.replace(path)
    unreal.log(f"Aimscope: wrote {path.resolve()}")


if __name__ == "__main__":
    default = Path(unreal.Paths.project_saved_dir(), "Aimscope", "selection.scene.json")
    export_selection(Path(sys.argv[1]) if len(sys.argv) > 1 else default)
