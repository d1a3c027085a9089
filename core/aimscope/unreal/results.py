"""What an import gives."""

from typing import Any, Literal, NamedTuple, TypeAlias

GapKind: TypeAlias = Literal["mesh-size", "collision", "blueprint-defaults", "interactable", "other"]


class ImportGap(NamedTuple):
    """Something that the input could not tell. `message` says what stands in for it."""

    kind: GapKind
    actor: str | None
    primitive: str | None
    asset: str | None
    message: str


class DefinitionMatch(NamedTuple):
    """The capabilities of a definition that has this actor's meshes, as a scene would write them on the actor."""

    actor: str
    definition: str
    capabilities: list[dict[str, Any]]


class Imported(NamedTuple):
    """Actors as a scene's JSON, and what is still to be settled about them."""

    actors: list[dict[str, Any]]
    gaps: list[ImportGap]
    matches: list[DefinitionMatch]
    definition_files: tuple[str, ...] = ()
    """Those that its actors need, and that the scene does not list yet."""
