"""What an import gives."""

from collections.abc import Collection
from typing import Any, Literal, NamedTuple, TypeAlias

GapKind: TypeAlias = Literal["mesh-size", "collision", "blueprint-defaults", "interactable", "other"]


class Gap(NamedTuple):
    """Something that the input could not tell. `message` says what stands in for it."""

    kind: GapKind
    actor: str | None
    primitive: str | None
    asset: str | None
    message: str


class Offer(NamedTuple):
    """The capabilities of a definition that has this actor's meshes, as a scene would write them on the actor."""

    actor: str
    definition: str
    capabilities: list[dict[str, Any]]


class Imported(NamedTuple):
    actors: list[dict[str, Any]]
    gaps: list[Gap]
    offers: list[Offer]


class Ids:
    """Hands out ids that a scene accepts, and that differ in more than letter case."""

    def __init__(self, taken: Collection[str] = ()) -> None:
        self._taken = {name.casefold() for name in taken}

    def claim(self, wanted: str) -> str:
        name = stem = wanted.replace("/", "_").strip() or "Unnamed"
        number = 1
        while name.casefold() in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name.casefold())
        return name
