"""The parts of a level that are not loaded when the game starts."""

from collections.abc import Iterable

from aimscope.scene.model import Scene


def streamed_parts(scene: Scene, actors: Iterable[str]) -> tuple[str, ...]:
    """Returns the sorted names of the sub-levels and data layers that the game must load for actors with these ids."""
    if not (scene.level and scene.level.streamed):
        return ()
    return tuple(sorted({name for actor in actors for name in scene.level.streamed.get(actor, ())}))
