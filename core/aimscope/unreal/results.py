"""What an import gives."""

from typing import Any, Literal, NamedTuple, TypeAlias

GapKind: TypeAlias = Literal["mesh-size", "collision", "blueprint-defaults", "interactable", "other"]


class Gap(NamedTuple):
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
    actors: list[dict[str, Any]]
    gaps: list[Gap]
    matches: list[DefinitionMatch]
