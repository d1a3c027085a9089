"""What the engine's own C++ classes are, and the defaults that their constructors set, which are in no file."""

import re
from enum import Enum, auto
from functools import cache
from typing import Any, NamedTuple

from aimscope.unreal.actors.classes import ClassInfo
from aimscope.unreal.actors.game_classes import capability_type
from aimscope.unreal.objects import Properties

SKIPPED_ACTORS = frozenset(("WorldPartitionHLOD", "LandscapeGizmoActiveActor", "LevelInstanceEditorInstanceActor"))
"""Generated stand-ins and editor tools."""
SKY_SPHERE = "BP_Sky_Sphere_C"
"""The engine's own Blueprint. It is in no project, and is known to have no collision."""


class ComponentKind(Enum):
    """What a component is to Aimscope."""

    SCENE = auto()
    """Only a transform, which others may hang from."""
    HELPER = auto()
    """A light, a sound, text or an editor's icon."""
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
    WIDGET = auto()
    UNKNOWN = auto()


_KINDS = {
    ComponentKind.SCENE: "Scene SpringArm LevelInstance",
    ComponentKind.CHILD_ACTOR: "ChildActor",
    ComponentKind.STATIC_MESH: "StaticMesh ControlPointMesh",
    ComponentKind.SPLINE_MESH: "SplineMesh",
    ComponentKind.SKELETAL_MESH: "SkeletalMesh PoseableMesh",
    ComponentKind.BOX: "Box",
    ComponentKind.SPHERE: "Sphere",
    ComponentKind.CAPSULE: "Capsule",
    ComponentKind.BRUSH: "Brush",
    ComponentKind.LANDSCAPE: "LandscapeHeightfieldCollision",
    ComponentKind.WIDGET: "Widget",
    ComponentKind.HELPER: "Landscape LandscapeMeshProxy LandscapeNanite LandscapeSplines DrawSphere",
    ComponentKind.UNKNOWN: """LandscapeMeshCollision ProceduralMesh DynamicMesh GeometryCollection Destructible
        PaperSprite PaperFlipbook PaperTileMap PaperTerrain PaperGroupedSprite Model Primitive Mesh Shape""",
}
"""The engine's component classes of each kind, without their ending "Component"."""
_KIND_OF_CLASS = {f"{name}Component": kind for kind, names in _KINDS.items() for name in names.split()}
_NEVER_COLLIDING = re.compile(
    r"""(?:Actor|Timeline|.*Movement|.*Light(?:Base)?|LightmassPortal|Audio|Synth|MediaSound|MediaPlate|ForceFeedback
    |.*Camera|CameraShakeSource|MotionController|Arrow|.*Billboard|.*Fog|LocalFogVolume|Sky.*|VolumetricCloud|.*Capture
    |PlanarReflection|PostProcess|Decal|ParticleSystem|Niagara|VectorField|HeterogeneousVolume|Cable|.*Spline
    |Physics(?:Constraint|Thruster|Spring|Handle)|RadialForce|Wind.*|Nav.*|Zone.*|SmartObject.*|PCG|.*Render(?:ing|er)?
    |Draw.*|LineBatch|RuntimeVirtualTexture|WidgetInteraction|StereoLayer|WaterMesh)Component(?:2D|Cube|Base)?""",
    re.VERBOSE,
)
"""The engine's components that no query can hit. Any other that has a place and is not understood is a gap."""
_TELLING_PROPERTIES = {
    "splineparams": ComponentKind.SPLINE_MESH,
    "staticmesh": ComponentKind.STATIC_MESH,
    **dict.fromkeys(("skinnedasset", "skeletalmesh", "skeletalmeshasset"), ComponentKind.SKELETAL_MESH),
    "boxextent": ComponentKind.BOX,
    "sphereradius": ComponentKind.SPHERE,
    **dict.fromkeys(("capsuleradius", "capsulehalfheight"), ComponentKind.CAPSULE),
}


@cache
def _kind_by_class(names: tuple[str, ...]) -> ComponentKind | None:
    """Returns the kind of the first of a component's class names that is known, or None."""
    for name in names:
        if kind := _KIND_OF_CLASS.get(name):
            return kind
        if "InstancedStaticMesh" in name or name.endswith("ISMComponent"):
            return ComponentKind.INSTANCED_MESH
        if name.endswith("TextRenderComponent"):
            return ComponentKind.HELPER
    return ComponentKind.HELPER if capability_type(names) else None


def component_kind(info: ClassInfo, properties: Properties) -> ComponentKind:
    """Returns a component's kind, going by its classes, or else by which of the engine's properties it has."""
    if kind := _kind_by_class(info.names):
        return kind
    for key, kind in _TELLING_PROPERTIES.items():
        if key in properties:
            return kind
    if not info.native:  # Copied text may give no class.
        return ComponentKind.UNKNOWN if "bodyinstance" in properties else ComponentKind.HELPER
    return ComponentKind.HELPER if _NEVER_COLLIDING.fullmatch(info.engine_base) else ComponentKind.UNKNOWN


def may_have_a_shape(info: ClassInfo, kind: ComponentKind) -> bool:
    """Says whether a class that is not understood could be a primitive: one known to be, or one of unknown descent."""
    return kind is ComponentKind.UNKNOWN and (
        not info.engine_base or _kind_by_class(info.names) is ComponentKind.UNKNOWN
    )


class ComponentDefaults(NamedTuple):
    """The collision profile's name and the property values that a C++ constructor gives a component."""

    profile: str
    properties: dict[str, Any]


_OF_KINDS = {
    ComponentKind.STATIC_MESH: ComponentDefaults("BlockAllDynamic", {}),
    ComponentKind.INSTANCED_MESH: ComponentDefaults("BlockAllDynamic", {}),
    ComponentKind.BOX: ComponentDefaults("OverlapAllDynamic", {"boxextent": (32.0, 32.0, 32.0)}),
    ComponentKind.SPHERE: ComponentDefaults("OverlapAllDynamic", {"sphereradius": 32.0}),
    ComponentKind.CAPSULE: ComponentDefaults("OverlapAllDynamic", {"capsuleradius": 22.0, "capsulehalfheight": 44.0}),
    ComponentKind.LANDSCAPE: ComponentDefaults("BlockAll", {}),
    ComponentKind.WIDGET: ComponentDefaults("UI", {}),
}
_OF_ACTORS = {
    ("StaticMeshActor", ComponentKind.STATIC_MESH): ComponentDefaults("BlockAll", {"busedefaultcollision": True}),
    ("SplineMeshActor", ComponentKind.SPLINE_MESH): ComponentDefaults("BlockAll", {}),
    ("SkeletalMeshActor", ComponentKind.SKELETAL_MESH): ComponentDefaults("PhysicsActor", {}),
    ("TriggerBox", ComponentKind.BOX): ComponentDefaults("Trigger", {"boxextent": (40.0, 40.0, 40.0)}),
    ("TriggerSphere", ComponentKind.SPHERE): ComponentDefaults("Trigger", {"sphereradius": 40.0}),
    ("TriggerCapsule", ComponentKind.CAPSULE): ComponentDefaults(
        "Trigger", {"capsuleradius": 40.0, "capsulehalfheight": 80.0}
    ),
    ("PlayerStart", ComponentKind.CAPSULE): ComponentDefaults(
        "NoCollision", {"capsuleradius": 40.0, "capsulehalfheight": 92.0}
    ),
    ("LandscapeProxy", ComponentKind.SCENE): ComponentDefaults(
        "NoCollision", {"relativescale3d": (128.0, 128.0, 256.0)}
    ),
    ("DirectionalLight", ComponentKind.HELPER): ComponentDefaults(
        "NoCollision", {"relativerotation": (-46.0, 0.0, 0.0), "relativescale3d": (2.5, 2.5, 2.5)}
    ),
    ("BlockingVolume", ComponentKind.BRUSH): ComponentDefaults("InvisibleWall", {}),
    ("TriggerVolume", ComponentKind.BRUSH): ComponentDefaults("Trigger", {}),
}
_OF_NAMES = {
    "collisioncylinder": ComponentDefaults("Pawn", {"capsuleradius": 34.0, "capsulehalfheight": 88.0}),
    "charactermesh0": ComponentDefaults("CharacterMesh", {}),
}
_NOTHING = ComponentDefaults("NoCollision", {})


@cache
def component_defaults(
    kind: ComponentKind, actor_classes: tuple[str, ...], native_name: str, is_root: bool
) -> ComponentDefaults:
    """Returns the profile and the values that the engine gives a component before its saved properties apply.

    `native_name` is the component's name in lower case if the actor's constructor made it, else empty.
    """
    if native_name in _OF_NAMES:
        return _OF_NAMES[native_name]
    if native_name and is_root:
        for name in actor_classes:
            if found := _OF_ACTORS.get((name, kind)):
                return found
    if kind is ComponentKind.BRUSH:
        is_inert = any(name.startswith(("PostProcess", "Nav", "Lightmass")) for name in actor_classes)
        return ComponentDefaults("NoCollision" if is_inert else "OverlapAll", {})
    return _OF_KINDS.get(kind, _NOTHING)
