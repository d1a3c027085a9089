"""What the audit reports."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from aimscope.explain.as_json import view_json
from aimscope.geometry.transforms import Pose
from aimscope.reading.diagnostics import Severity
from aimscope.targeting.trace import Caveat


class Code(StrEnum):
    """The kind of a finding, as reports and `acceptedFindings` spell it."""

    UNREACHABLE = "unreachable"
    LOCKED_AWAY = "locked-away"
    SERVER_REFUSES = "server-refuses"
    FOCUS_SWALLOWED = "focus-swallowed"
    CUT_OFF = "cut-off"
    LEFT_BEHIND = "left-behind"
    FOCUS_STOLEN = "focus-stolen"
    LOSES_TO_BACKGROUND = "loses-to-background"
    THROUGH_WALL = "through-wall"
    LOOSE_BOUNDS = "loose-bounds"
    HARD_TO_AIM = "hard-to-aim"


NOT_GOT = (Code.UNREACHABLE, Code.LOCKED_AWAY, Code.CUT_OFF, Code.LEFT_BEHIND)
"""The ways in which the player cannot get something. The first release called them all unreachable."""
_ERRORS = (Code.UNREACHABLE, Code.LOCKED_AWAY, Code.SERVER_REFUSES, Code.FOCUS_SWALLOWED)


@dataclass(frozen=True)
class Finding:
    """One confirmed fault of one actor, with a view that shows it."""

    code: Code
    actor: str
    primitives: tuple[str, ...]
    """The target meshes that have the fault. The view and the message are of the first."""
    problem: str
    view: Pose
    accepted: str | None = None
    """The scene's reason for living with it."""
    caveats: tuple[tuple[Caveat, str], ...] = ()
    """The stand-ins and gaps that it rests on, in words."""
    advice: str = ""
    """A change that was tried on a copy and cured it; or, for one with caveats, what to supply."""
    cause: str = ""
    """What it shares with other findings of its code: an island, a lock, a definition or a mesh."""
    stand_in_floor: float | None = None

    @property
    def message(self) -> str:
        return f"{self.problem} {self.advice}".rstrip()

    @property
    def severity(self) -> Severity:
        """What rests on something unknown is never an error."""
        return "error" if self.code in _ERRORS and not self.caveats else "warning"

    @property
    def subject(self) -> str:
        return "/".join((self.actor, *self.primitives[:1]))


def finding_json(finding: Finding) -> dict[str, Any]:
    """A finding as `audit --json` prints it. These keys are a promise to outside scripts."""
    meshes = {"primitive": finding.primitives[0], "primitives": list(finding.primitives)} if finding.primitives else {}
    return {
        "code": str(finding.code),
        "severity": finding.severity,
        "actor": finding.actor,
        **meshes,
        "message": finding.message,
        "view": view_json(finding.view),
        "stance": str(finding.view.stance),
        "caveats": list(dict.fromkeys(str(code) for code, _ in finding.caveats)),
        **({"cause": finding.cause} if finding.cause else {}),
        **({} if finding.stand_in_floor is None else {"standInFloor": finding.stand_in_floor}),
    }
