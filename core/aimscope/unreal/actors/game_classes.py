"""What ALIS's own C++ classes are, and what their constructors set, which is in no package."""

from collections.abc import Iterable
from functools import cache

from aimscope.unreal.objects import MadeObject, ObjectRef

_CAPABILITY_COMPONENTS = {
    "SpringRotatorComponent": "Hinged",
    "SpringSliderComponent": "Sliding",
    "LockableComponent": "Lockable",
    "PickupCapabilityComponent": "Pickup",
    "LootContainerCapabilityComponent": "LootContainer",
    "AudioCapabilityComponent": "Audio",
    "ProjectDialogueComponent": "Dialogue",
    "ActorWatcherComponent": "ActorWatcher",
}
_MESH = ObjectRef(("Mesh",))
_OF_AN_OPENABLE = (
    MadeObject(
        "Mesh", "/Script/Engine.StaticMeshComponent", {"staticmesh": ObjectRef(("/Engine/BasicShapes/Cube", "Cube"))}
    ),
    MadeObject("LockComponent", "/Script/ProjectObjectCapabilities.LockableComponent"),
)
_BLOCKS_EVERYTHING = {"collisionprofilename": "Custom", "collisionresponses": {"responsearray": []}}
CONSTRUCTED: dict[str, tuple[MadeObject, ...]] = {
    "HingedOpenable": (
        *_OF_AN_OPENABLE,
        MadeObject("RotatorComponent", "/Script/ProjectMotionSystem.SpringRotatorComponent", {"targetmesh": _MESH}),
    ),
    "SlidingOpenable": (
        *_OF_AN_OPENABLE,
        MadeObject("SliderComponent", "/Script/ProjectMotionSystem.SpringSliderComponent", {"targetmesh": _MESH}),
    ),
    "DefinitionCharacter": (
        MadeObject(
            "CollisionCylinder",
            "/Script/Engine.CapsuleComponent",
            {"capsuleradius": 23.0, "capsulehalfheight": 88.0, "bodyinstance": _BLOCKS_EVERYTHING},
        ),
        MadeObject(
            "CharacterMesh0",
            "/Script/Engine.SkeletalMeshComponent",
            {"relativelocation": (0.0, 0.0, -90.0), "relativerotation": (0.0, -90.0, 0.0)},
        ),
    ),
}
"""The components that each class's constructor makes, as templates."""


def capability_type(classes: Iterable[str]) -> str:
    """Returns the capability type, such as "Hinged", of a component with these class names, or empty text."""
    for name in classes:
        if name in _CAPABILITY_COMPONENTS:
            return _CAPABILITY_COMPONENTS[name]
    return ""


@cache
def constructed_by(classes: tuple[str, ...]) -> dict[str, MadeObject]:
    """Returns the component templates that the game's constructors give an actor, by their names in lower case.

    `classes` names the actor's class and its ancestors, most derived first.
    """
    templates = {}
    for name in reversed(classes):
        for template in CONSTRUCTED.get(name, ()):
            templates[template.name.lower()] = template
    return templates
