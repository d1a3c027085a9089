"""The engine's own actor classes, as far as a scene's `classes` needs their ancestors."""

from functools import cache

_ENGINE_MODULES = frozenset(
    """Engine CoreUObject Landscape Foliage NavigationSystem AIModule PCG Niagara CinematicCamera LevelSequence UMG
    MovieScene UnrealEd Water MassSpawner SmartObjectsModule GameplayDebugger FunctionalTesting Paper2D CableComponent
    ProceduralMeshComponent GeometryFramework GeometryCollectionEngine ZoneGraph MediaAssets""".split()  # noqa: SIM905
)
_PARENTS = {
    **dict.fromkeys(("TriggerBox", "TriggerSphere", "TriggerCapsule"), "TriggerBase"),
    **dict.fromkeys(("Landscape", "LandscapeStreamingProxy"), "LandscapeProxy"),
    **dict.fromkeys(("Character", "DefaultPawn"), "Pawn"),
    "PlayerStartPIE": "PlayerStart",
    "PackedLevelActor": "LevelInstance",
    "Volume": "Brush",
}


def is_the_engines(class_path: str) -> bool:
    """Whether a class is one of Unreal's own. Text from old engines may give a class without its module."""
    module = class_path.rpartition(".")[0]
    return not module or module.removeprefix("/Script/") in _ENGINE_MODULES


@cache
def known_ancestry(class_path: str) -> tuple[str, ...]:
    """An actor's class and those above it, as far as they are known without a file."""
    names = [class_path.rpartition(".")[2]]
    while names[-1] != "Actor":
        is_a_volume = names[-1].endswith("Volume") and (len(names) > 1 or is_the_engines(class_path))
        names.append(_PARENTS.get(names[-1], "Volume" if is_a_volume else "Actor"))
    return tuple(names)
