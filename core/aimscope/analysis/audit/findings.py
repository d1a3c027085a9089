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
    SERVER_REFUSES = "server-refuses"
    FOCUS_SWALLOWED = "focus-swallowed"
    LOSES_TO_BACKGROUND = "loses-to-background"
    THROUGH_WALL = "through-wall"
    LOOSE_BOUNDS = "loose-bounds"
    HARD_TO_AIM = "hard-to-aim"

    @property
    def severity(self) -> Severity:
        return "error" if self in (Code.UNREACHABLE, Code.SERVER_REFUSES, Code.FOCUS_SWALLOWED) else "warning"


@dataclass(frozen=True)
class Finding:
    """One confirmed fault of one actor, with a view that shows it."""

    code: Code
    actor: str
    primitives: tuple[str, ...]
    """The target meshes that have the fault. The view and the message are of the first."""
    message: str
    view: Pose
    accepted: str | None = None
    """The scene's reason for living with it."""
    caveats: tuple[tuple[Caveat, str], ...] = ()
    """The stand-ins and gaps that it rests on, in words."""

    @property
    def subject(self) -> str:
        return "/".join((self.actor, *self.primitives[:1]))


def finding_json(finding: Finding) -> dict[str, Any]:
    """A finding as `audit --json` prints it. These keys are a promise to outside scripts."""
    meshes = {"primitive": finding.primitives[0], "primitives": list(finding.primitives)} if finding.primitives else {}
    return {
        "code": str(finding.code),
        "severity": finding.code.severity,
        "actor": finding.actor,
        **meshes,
        "message": finding.message,
        "view": view_json(finding.view),
        **({"caveats": list(dict.fromkeys(str(code) for code, _ in finding.caveats))} if finding.caveats else {}),
    }
