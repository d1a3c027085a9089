"""What the engine's own C++ classes are, and the defaults that their constructors set, which are in no file."""

from enum import Enum, auto
from functools import cache
from typing import Any, NamedTuple

from aimscope.scene.engine_classes import is_the_engines

SKIPPED_ACTORS = frozenset(("WorldPartitionHLOD", "LandscapeGizmoActiveActor", "LevelInstanceEditorInstanceActor"))
"""Generated stand-ins and editor tools."""
SKY_SPHERE = "BP_Sky_Sphere_C"
"""The engine's own Blueprint. It is in no project, and is known to have no collision."""


class Kind(Enum):
    """What a component is to Aimscope."""

    SCENE = auto()
    """Only a transform, which others may hang from."""
    HELPER = auto()
    """A light, a sound or an editor's icon."""
    CHILD_ACTOR = auto()
    STATIC_MESH = auto()
    INSTANCED_MESH = auto()
    SPLINE_MESH = auto()
    SKELETAL_MESH = auto()
    BOX = auto()
    SPHERE = auto()
    CAPSULE = auto()
    BRUSH = auto()
    LANDSCAPE = auto()
    BSP = auto()
    TEXT = auto()
    UNKNOWN = auto()


_KINDS = {
    Kind.SCENE: "Scene SpringArm LevelInstance",
    Kind.CHILD_ACTOR: "ChildActor",
    Kind.STATIC_MESH: "StaticMesh ControlPointMesh",
    Kind.SPLINE_MESH: "SplineMesh",
    Kind.SKELETAL_MESH: "SkeletalMesh PoseableMesh",
    Kind.BOX: "Box",
    Kind.SPHERE: "Sphere",
    Kind.CAPSULE: "Capsule",
    Kind.BRUSH: "Brush",
    Kind.LANDSCAPE: "LandscapeHeightfieldCollision",
    Kind.TEXT: "TextRender",
    Kind.HELPER: "Landscape LandscapeMeshProxy LandscapeNanite LandscapeSplines DrawSphere",
    Kind.UNKNOWN: """LandscapeMeshCollision ProceduralMesh DynamicMesh GeometryCollection Destructible Widget
        PaperSprite PaperFlipbook PaperTileMap Model""",
}
_KIND_OF_CLASS = {f"{name}Component": kind for kind, names in _KINDS.items() for name in names.split()}
_TELLING_PROPERTIES = {
    "splineparams": Kind.SPLINE_MESH,
    "staticmesh": Kind.STATIC_MESH,
    **dict.fromkeys(("skinnedasset", "skeletalmesh", "skeletalmeshasset"), Kind.SKELETAL_MESH),
    "boxextent": Kind.BOX,
    "sphereradius": Kind.SPHERE,
    **dict.fromkeys(("capsuleradius", "capsulehalfheight"), Kind.CAPSULE),
}


def component_kind(class_path: str, properties: Any) -> Kind:
    """A project's own class is known by the properties that it has inherited from one of the engine's."""
    name = class_path.rpartition(".")[2]
    if kind := _KIND_OF_CLASS.get(name):
        return kind
    if "InstancedStaticMesh" in name or name.endswith("ISMComponent"):
        return Kind.INSTANCED_MESH
    if told := next((kind for key, kind in _TELLING_PROPERTIES.items() if key in properties), None):
        return told
    return Kind.HELPER if is_the_engines(class_path) and "bodyinstance" not in properties else Kind.UNKNOWN


class Defaults(NamedTuple):
    """What a constructor gives a component."""

    profile: str
    properties: dict[str, Any]


_OF_KINDS = {
    Kind.STATIC_MESH: Defaults("BlockAllDynamic", {}),
    Kind.INSTANCED_MESH: Defaults("BlockAllDynamic", {}),
    Kind.BOX: Defaults("OverlapAllDynamic", {"boxextent": (32.0, 32.0, 32.0)}),
    Kind.SPHERE: Defaults("OverlapAllDynamic", {"sphereradius": 32.0}),
    Kind.CAPSULE: Defaults("OverlapAllDynamic", {"capsuleradius": 22.0, "capsulehalfheight": 44.0}),
    Kind.LANDSCAPE: Defaults("BlockAll", {}),
}
_OF_ACTORS = {
    ("StaticMeshActor", Kind.STATIC_MESH): Defaults("BlockAll", {"busedefaultcollision": True}),
    ("SplineMeshActor", Kind.SPLINE_MESH): Defaults("BlockAll", {}),
    ("SkeletalMeshActor", Kind.SKELETAL_MESH): Defaults("PhysicsActor", {}),
    ("TriggerBox", Kind.BOX): Defaults("Trigger", {"boxextent": (40.0, 40.0, 40.0)}),
    ("TriggerSphere", Kind.SPHERE): Defaults("Trigger", {"sphereradius": 40.0}),
    ("TriggerCapsule", Kind.CAPSULE): Defaults("Trigger", {"capsuleradius": 40.0, "capsulehalfheight": 80.0}),
    ("PlayerStart", Kind.CAPSULE): Defaults("NoCollision", {"capsuleradius": 40.0, "capsulehalfheight": 92.0}),
    ("LandscapeProxy", Kind.SCENE): Defaults("NoCollision", {"relativescale3d": (128.0, 128.0, 256.0)}),
    ("DirectionalLight", Kind.HELPER): Defaults(
        "NoCollision", {"relativerotation": (-46.0, 0.0, 0.0), "relativescale3d": (2.5, 2.5, 2.5)}
    ),
    ("BlockingVolume", Kind.BRUSH): Defaults("InvisibleWall", {}),
    ("TriggerVolume", Kind.BRUSH): Defaults("Trigger", {}),
}
_OF_NAMES = {
    "collisioncylinder": Defaults("Pawn", {"capsuleradius": 34.0, "capsulehalfheight": 88.0}),
    "charactermesh0": Defaults("CharacterMesh", {}),
}
_NOTHING = Defaults("NoCollision", {})


@cache
def component_defaults(kind: Kind, actor_classes: tuple[str, ...], native_name: str, is_root: bool) -> Defaults:
    """`native_name` is the component's name in lower case if the actor's constructor made it, else empty."""
    if native_name in _OF_NAMES:
        return _OF_NAMES[native_name]
    if native_name and is_root:
        for name in actor_classes:
            if found := _OF_ACTORS.get((name, kind)):
                return found
    if kind is Kind.BRUSH:
        is_inert = any(name.startswith(("PostProcess", "Nav", "Lightmass")) for name in actor_classes)
        return Defaults("NoCollision" if is_inert else "OverlapAll", {})
    return _OF_KINDS.get(kind, _NOTHING)
