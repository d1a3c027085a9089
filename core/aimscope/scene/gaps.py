"""Gaps: what could not be read of a level, said so that no answer rests on a silent guess."""

from collections.abc import Iterable
from typing import NamedTuple


class Gap(NamedTuple):
    """One thing that is not known. Gaps with one cause have the same `code` and `message`."""

    code: str
    message: str
    remedy: str = ""
    primitive: str | None = None
    """None if it is about the whole actor, or the whole level."""
    changes_answers: bool = True
    """False if it only changes the picture."""

    @property
    def text(self) -> str:
        return f"{self.message} {self.remedy}".strip()


class GapGroup(NamedTuple):
    """A cause, and the ids of the actors that have it. A gap of the level itself has none."""

    gap: Gap
    actors: list[str]

    def __str__(self) -> str:
        who = f"{self.actors[0]} and {len(self.actors) - 1:,} more" if len(self.actors) > 1 else "".join(self.actors)
        return f"{who}: {self.gap.text}" if who else self.gap.text


def grouped(gaps: Iterable[tuple[str | None, Gap]]) -> list[GapGroup]:
    """The gaps by cause. Those that can change an answer come first: among them the level's own, then the widest."""
    groups: dict[tuple[str, str], GapGroup] = {}
    for actor, gap in gaps:
        group = groups.get(gap[:2]) or groups.setdefault(gap[:2], GapGroup(gap, []))
        if gap.changes_answers and not group.gap.changes_answers:
            group = groups[gap[:2]] = group._replace(gap=gap)
        if actor and group.actors[-1:] != [actor]:
            group.actors.append(actor)
    return sorted(
        groups.values(), key=lambda each: (not each.gap.changes_answers, bool(each.actors), -len(each.actors))
    )
