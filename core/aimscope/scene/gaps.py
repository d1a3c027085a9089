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
    unread: str = ""
    """The file of the project that the level needs and that was not read, for the cause `code`. It fails a build."""

    @property
    def text(self) -> str:
        """Returns the message, followed by the remedy if there is one."""
        return f"{self.message} {self.remedy}".strip()


class GapGroup(NamedTuple):
    """One gap that stands for its cause, and the ids of the actors that have it. A gap of the level has no actors."""

    gap: Gap
    actors: list[str]

    def __str__(self) -> str:
        if not self.actors:
            return self.gap.text
        if len(self.actors) == 1:
            return f"{self.actors[0]}: {self.gap.text}"
        return f"{self.actors[0]} and {len(self.actors) - 1:,} more: {self.gap.text}"


def _importance(group: GapGroup) -> tuple[bool, bool, int]:
    """Returns a key that sorts the group that matters most first."""
    return not group.gap.changes_answers, bool(group.actors), -len(group.actors)


def group_gaps(gaps: Iterable[tuple[str | None, Gap]]) -> list[GapGroup]:
    """Groups gaps by their code and message. Each gap comes with its actor's id, or with None if it is the level's.

    Groups that can change an answer come first. Then the level's own lead, and then those with most actors.
    """
    groups: dict[tuple[str, str], GapGroup] = {}
    for actor_id, gap in gaps:
        cause = (gap.code, gap.message)
        group = groups.get(cause)
        if group is None:
            group = groups[cause] = GapGroup(gap, [])
        elif gap.changes_answers and not group.gap.changes_answers:
            group = groups[cause] = group._replace(gap=gap)
        if actor_id and (not group.actors or group.actors[-1] != actor_id):
            group.actors.append(actor_id)
    return sorted(groups.values(), key=_importance)
