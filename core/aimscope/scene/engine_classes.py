"""The actor classes of the engine and of the game, as far as a scene's `classes` needs their ancestors."""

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
    "SpectatorPawn": "DefaultPawn",
    "DefinitionCharacter": "Character",
}
_OPENABLES = ("HingedOpenable", "SlidingOpenable")
_ABOVE_AN_OPENABLE = ("OpenableActor", "InteractableActor", "ProjectWorldActor", "Actor")
"""Other games use these names too, so they are no entries of `_PARENTS`."""


def is_the_engines(class_path: str) -> bool:
    """Returns whether a class lies in one of Unreal's own modules.

    A class without a module counts as the engine's, since text from old engines leaves the module out.
    """
    module = class_path.rpartition(".")[0]
    return not module or module.removeprefix("/Script/") in _ENGINE_MODULES


@cache
def known_ancestry(class_path: str) -> tuple[str, ...]:
    """Returns the short names of an actor class and of its ancestors up to `Actor`, without reading any file.

    A class whose parent is not known counts as a child of `Actor`.
    """
    names = [class_path.rpartition(".")[2]]
    if names[0] in _OPENABLES:
        return (names[0], *_ABOVE_AN_OPENABLE)
    while names[-1] != "Actor":
        is_a_volume = names[-1].endswith("Volume") and (len(names) > 1 or is_the_engines(class_path))
        names.append(_PARENTS.get(names[-1], "Volume" if is_a_volume else "Actor"))
    return tuple(names)
