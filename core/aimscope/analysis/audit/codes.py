"""The kinds of finding. Compiled code imports this module, so it imports nothing of the core."""

from enum import IntEnum


class Code(IntEnum):
    """The kind of a finding. Reports list the kinds in this order.

    It is an integer so that compiled code can use it, and the values are stored nowhere. `str` and f-strings give the
    spelling of reports and of `acceptedFindings`, such as "through-wall". A Code does not equal its spelling, and
    `json.dumps` would write its value, so convert it with `str` first.
    """

    UNREADABLE = 1
    UNREACHABLE = 2
    LOCKED_AWAY = 3
    SERVER_REFUSES = 4
    FOCUS_SWALLOWED = 5
    CUT_OFF = 6
    LEFT_BEHIND = 7
    UNDECIDED = 8
    SOFT_LOCK = 9
    TRAP = 10
    FOCUS_STOLEN = 11
    LOSES_TO_BACKGROUND = 12
    TAKEN_WHILE_SHUT = 13
    THROUGH_WALL = 14
    LOOSE_BOUNDS = 15
    HARD_TO_AIM = 16

    def __str__(self) -> str:
        return self.name.lower().replace("_", "-")

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)
