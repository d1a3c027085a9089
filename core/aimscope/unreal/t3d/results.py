"""What an import gives."""

from typing import Any, NamedTuple

from aimscope.scene.gaps import Gap


class ActorGap(NamedTuple):
    """A gap that an import left, with the id of its actor and the mesh that it is about, where it has them.

    The gap's `code` says how it can be filled: "mesh-size", "collision", "blueprint-defaults", "interactable" or
    "other". Its `message` is the whole text, and says what stands in.
    """

    actor: str | None
    gap: Gap
    asset: str | None = None


class DefinitionMatch(NamedTuple):
    """An offer to an actor: the capabilities of a definition that has its meshes, as a scene would write them."""

    actor: str
    definition: str
    capabilities: list[dict[str, Any]]


class Imported(NamedTuple):
    """Actors as a scene's JSON, and what is still to be settled about them."""

    actors: list[dict[str, Any]]
    gaps: list[ActorGap]
    matches: list[DefinitionMatch]
    definition_files: tuple[str, ...] = ()
    """The files of definitions that the actors need, and that the scene does not list yet."""
