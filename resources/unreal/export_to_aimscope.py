"""Writes the selected actors and the viewport's camera as an Aimscope scene.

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
    """The API does not say what type a property has."""
    return holder.get_editor_property


def vector(value: unreal.Vector) -> list[float]:
    return [round(value.x, 4), round(value.y, 4), round(value.z, 4)]


def rotator(value: unreal.Rotator) -> list[float]:
    return [round(value.pitch, 5), round(value.yaw, 5), round(value.roll, 5)]


def transform_keys(value: unreal.Transform) -> Json:
    scale = [value.scale3d.x, value.scale3d.y, value.scale3d.z]
    return {"location": vector(value.translation), "rotation": rotator(value.rotation.rotator()), "scale": scale}


def unique(wanted: str, taken: set[str]) -> str:
    name = stem = wanted.replace("/", "_").strip() or "Unnamed"
    number = 1
    while name.casefold() in taken:
        number += 1
        name = f"{stem}_{number}"
    taken.add(name.casefold())
    return name


def bounds_between(low: unreal.Vector, high: unreal.Vector) -> Json:
    pairs = list(zip(vector(low), vector(high)))  # noqa: B905 (editors before 5.4 have Python 3.9)
    return {"center": [(a + b) / 2 for a, b in pairs], "extent": [abs(b - a) / 2 for a, b in pairs]}


def box_around(bounds: Json) -> Json:
    return {"box": bounds["extent"], "location": bounds["center"]}


def members(text: str, **defaults: float) -> list[float]:
    """The numbers of a struct's text, which may leave out those that have their default."""
    given = dict(re.findall(r"\b([XYZW])=([^,)]+)", text))
    return [float(given.get(name, default)) for name, default in defaults.items()]


def cross(a: list[float], b: list[float]) -> list[float]:
    return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]


def transformed(point: list[float], transform: str) -> list[float]:
    """A point under the transform that has that text."""
    parts = dict(re.findall(r"(\w+)=\(([^()]*)\)", transform))
    *axis, w = members(parts.get("Rotation", ""), X=0, Y=0, Z=0, W=1)
    scale = members(parts.get("Scale3D", ""), X=1, Y=1, Z=1)
    shift = members(parts.get("Translation", ""), X=0, Y=0, Z=0)
    scaled = [point[i] * scale[i] for i in range(3)]
    once = cross(axis, scaled)
    twice = cross(axis, once)
    return [round(scaled[i] + 2 * (w * once[i] + twice[i]) + shift[i], 4) for i in range(3)]


def hull_points(element: unreal.StructBase) -> list[list[float]]:
    """Python is given a hull's vertices only as text, and so the transform that moving it in the mesh editor sets."""
    text = element.export_text()
    listed = re.search(r"VertexData=\(((?:\([^()]*\),?)+)\)", text)
    transform = re.search(r"\bTransform=\(((?:\w+=\([^()]*\),?)+)\)", text)
    points = [members(each, X=0, Y=0, Z=0) for each in listed[1].split("),")] if listed else []
    return [transformed(point, transform[1]) for point in points] if transform else points


def is_queried(element: unreal.StructBase) -> bool:
    try:
        return properties(element)("collision_enabled") in QUERIED
    except Exception:  # The API raises nothing narrower for a property that an older editor lacks.
        return True


def simple_collision(setup: unreal.Object) -> list[Json]:
    def elements(kind: str) -> list[unreal.StructBase]:
        return list(filter(is_queried, properties(properties(setup)("agg_geom"))(kind)))

    shapes: list[Json] = []
    for get in map(properties, elements("box_elems")):
        half = [get(axis) / 2 for axis in "xyz"]
        shapes.append({"box": half, "location": vector(get("center")), "rotation": rotator(get("rotation"))})
    for get in map(properties, elements("sphere_elems")):
        shapes.append({"sphere": get("radius"), "location": vector(get("center"))})
    for get in map(properties, elements("sphyl_elems")):
        size = [get("radius"), get("length") / 2 + get("radius")]
        shapes.append({"capsule": size, "location": vector(get("center")), "rotation": rotator(get("rotation"))})
    return shapes + [{"convex": points} for points in map(hull_points, elements("convex_elems")) if points]


def blocks(component: unreal.PrimitiveComponent, channel: unreal.CollisionChannel) -> bool:
    return bool(component.get_collision_response_to_channel(channel) == unreal.CollisionResponseType.ECR_BLOCK)


class Export:
    def __init__(self) -> None:
        self.notes = ["Exported from the Unreal editor. Nothing is interactable until you mark it."]
        self.assets: Json = {}
        self.actors: list[Json] = []
        self.components: dict[str, unreal.PrimitiveComponent] = {}
        self.queried: set[str] = set()
        self._ids: set[str] = set()

    def add_actor(self, actor: unreal.Actor) -> None:
        name = unique(actor.get_actor_label(), self._ids)
        found = actor.get_components_by_class(unreal.PrimitiveComponent.static_class())
        parts = [each for each in found if isinstance(each, unreal.PrimitiveComponent)]
        parts = [each for each in parts if not each.get_editor_property("is_editor_only")]
        ids: dict[str, str] = {}
        taken = {"actor"}
        primitives = []
        for part in sorted(parts, key=lambda each: len(ancestors(each))):
            own = ids[part.get_path_name()] = unique(part.get_name(), taken)
            parent = next((each for each in ancestors(part) if each.get_path_name() in ids), None)
            frame = parent.get_world_transform() if parent else actor.get_actor_transform()
            primitives.append(
                {
                    "id": own,
                    **({"parent": ids[parent.get_path_name()]} if parent else {}),
                    **transform_keys(part.get_world_transform().make_relative(frame)),
                    **self._geometry(part, f"{name}/{own}"),
                    **self._responses(part, f"{name}/{own}", actor.get_actor_enable_collision()),
                }
            )
            self.components[f"{name}/{own}"] = part
        self.actors.append({"id": name, **transform_keys(actor.get_actor_transform()), "primitives": primitives})

    def _asset(self, mesh: unreal.StaticMesh) -> str:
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

    def _geometry(self, part: unreal.PrimitiveComponent, name: str) -> Json:
        get = properties(part)
        shape: Json
        if isinstance(part, unreal.BoxComponent):
            shape = {"box": vector(get("box_extent"))}
        elif isinstance(part, unreal.SphereComponent):
            shape = {"sphere": get("sphere_radius")}
        elif isinstance(part, unreal.CapsuleComponent):
            shape = {"capsule": [get("capsule_radius"), get("capsule_half_height")]}
        elif isinstance(part, unreal.StaticMeshComponent) and get("static_mesh"):
            if isinstance(part, unreal.InstancedStaticMeshComponent):
                self.notes.append(f"{name} has instances, which are not exported. One mesh stands in.")
            asset = self._asset(get("static_mesh"))
            keys: Json = {"asset": asset}
            bounds, hidden = self.assets[asset]["bounds"], get("hidden_in_game") or not get("visible")
            if hidden:
                keys["visual"] = []
            if hidden or get("bounds_scale") != 1:
                keys["bounds"] = {**bounds, "extent": [each * get("bounds_scale") for each in bounds["extent"]]}
            return keys
        else:
            self.notes.append(f"{name} is a {type(part).__name__}, whose shape is not exported.")
            return {}
        return {"collision": [shape], "visual": []}  # BoundsScale does nothing on these.

    def _responses(self, part: unreal.PrimitiveComponent, name: str, actor_collides: bool) -> Json:
        if not actor_collides or part.get_collision_enabled() not in QUERIED:
            return {"profile": "NoCollision"}
        self.queried.add(name)
        profile = str(part.get_collision_profile_name())
        if profile not in PROFILES:
            profile = "BlockAllDynamic" if blocks(part, unreal.CollisionChannel.ECC_PAWN) else "OverlapOnlyPawn"
        object_type = next((text for each, text in OBJECT_TYPES if each == part.get_collision_object_type()), None)
        if object_type is None:
            self.notes.append(f"{name} has an object type of the project's. Vehicle, also never gathered, stands in.")
        visibility = blocks(part, unreal.CollisionChannel.ECC_VISIBILITY)
        return {"profile": profile, "objectType": object_type or "Vehicle", "blocksVisibility": visibility}

    def engine_answers(self, world: unreal.Object, camera: unreal.Vector) -> Json:
        bounds, rays, overlaps = [], [], []
        for name, part in self.components.items():
            center, extent, radius = unreal.SystemLibrary.get_component_bounds(part)
            bounds.append({"primitive": name, "center": vector(center), "extent": vector(extent)})
            if name in self.queried:
                # Askew, so that no ray runs along a face or an edge.
                reach = 2 * radius + 10
                aside = [(0.9, 0.3, 0.2), (-0.2, -0.9, 0.3), (-0.3, 0.2, 0.9)]
                starts = [unreal.Vector(*(c + reach * d[i] for i, c in enumerate(vector(center)))) for d in aside]
                rays += [ray_answer(name, part, start, center) for start in (camera, *starts)]
        names = {part.get_path_name(): name for name, part in self.components.items()}
        gathered: Any = list(GATHERED)  # The engine takes a list for an Array.
        nobody: Any = []
        for radius in OVERLAP_RADII_CM:
            found = unreal.SystemLibrary.sphere_overlap_components(
                world, camera, radius, gathered, unreal.PrimitiveComponent.static_class(), nobody
            )
            touched = [names[each.get_path_name()] for each in found or nobody if each.get_path_name() in names]
            overlaps.append({"center": vector(camera), "radius": radius, "primitives": sorted(set(touched))})
        return {"bounds": bounds, "rays": rays, "overlaps": overlaps}


def ancestors(component: unreal.SceneComponent) -> list[unreal.SceneComponent]:
    """The nearest first."""
    parent = component.get_attach_parent()
    return [parent, *ancestors(parent)] if parent else []


def ray_answer(name: str, part: unreal.PrimitiveComponent, start: unreal.Vector, end: unreal.Vector) -> Json:
    hit = part.line_trace_component(start, end, trace_complex=False, show_trace=False)
    return {"primitive": name, "from": vector(start), "to": vector(end), "hit": vector(hit[0]) if hit else None}


def export_selection(path: Path) -> None:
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
    draft = path.with_name(f".{path.name}.tmp")  # Aimscope may be watching the file.
    draft.write_text(json.dumps(scene, indent=1) + "\n", encoding="utf-8")
    draft.replace(path)
    unreal.log(f"Aimscope: wrote {path.resolve()}")


if __name__ == "__main__":
    default = Path(unreal.Paths.project_saved_dir(), "Aimscope", "selection.scene.json")
    export_selection(Path(sys.argv[1]) if len(sys.argv) > 1 else default)
