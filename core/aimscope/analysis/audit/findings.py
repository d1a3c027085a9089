"""What the audit reports."""

from dataclasses import dataclass, field
from typing import Any

from aimscope.analysis.advice.edit import Edit
from aimscope.analysis.audit.codes import Code
from aimscope.checks.steps import SetOpen, Step
from aimscope.files.diagnostics import Severity
from aimscope.game.explain.as_json import view_json
from aimscope.game.explain.phrases import streamed_lines
from aimscope.game.routes.reach_map import Leg
from aimscope.game.targeting.trace import Caveat
from aimscope.geometry.transforms import Pose

NOT_GOT = (Code.UNREACHABLE, Code.LOCKED_AWAY, Code.CUT_OFF, Code.LEFT_BEHIND)
"""The ways in which the player cannot get something. The first release called them all unreachable."""
ERRORS = (Code.UNREADABLE, Code.UNREACHABLE, Code.LOCKED_AWAY, Code.SERVER_REFUSES, Code.FOCUS_SWALLOWED)
"""The codes that fail an audit, unless the finding is in doubt or accepted. The others are warnings."""
_MOST_FILES_LISTED = 10


@dataclass(frozen=True)
class Finding:
    """One thing that is wrong with one actor, with a view that shows it; or one cause of files that were not read."""

    code: Code
    actor: str
    """Empty for `unreadable`."""
    primitives: tuple[str, ...]
    """The target meshes that it is about. The view and the message are of the first."""
    problem: str
    view: Pose
    accepted: str | None = None
    """The scene's reason for living with it."""
    unknown: tuple[tuple[Caveat, str], ...] = ()
    """The stand-ins and gaps around its view, in words."""
    advice: str = ""
    """A change that was tried on a copy and cured it; or, for one with caveats, what to supply."""
    edit: Edit | None = field(default=None, compare=False, repr=False, kw_only=True)
    """The change that `advice` names, if it names one."""
    cause: str = ""
    """What it shares with other findings of its code: an island, a lock, a definition or a mesh."""
    stand_in_floor: float | None = None
    is_in_doubt: bool = False
    """Whether a gap or a stand-in is on its own actor, or on what it names as being in the way."""
    streamed: tuple[str, ...] = ()
    """The parts of the level that it rests on, and that are not loaded at the start."""
    files: tuple[str, ...] = ()
    """For `unreadable`, the files that were not read."""
    edits: tuple[str, ...] = ()
    """For an error of the level that the edited scene does not have, the scene's edits."""
    doors: tuple[SetOpen, ...] = ()
    """The doors that differ at its view from how the level loads, as the steps that set them."""
    blockers: tuple[str, ...] = ()
    """For `cut-off` and `undecided`, the fewest actors without which a route was tried and found."""
    route: tuple[Leg, ...] = ()
    """The way that shows it: over the drop of a `trap`, to the choice of a `soft-lock`, or through the `blockers`."""
    steps: tuple[Step, ...] = ()
    """For a `soft-lock`, what the player does to bring it about, from the level as it loads."""
    is_past_the_limit: bool = False
    """For `undecided`, whether the search gave up at its limit on states. That makes it an error."""

    @property
    def caveats(self) -> list[tuple[Caveat, str]]:
        """Returns all that is not sure about it, each with its words: stand-ins, gaps and streamed parts."""
        return [*self.unknown, *streamed_lines(self.streamed)]

    @property
    def message(self) -> str:
        """Returns the problem, followed by the advice if there is any."""
        return f"{self.problem} {self.advice}".rstrip()

    @property
    def severity(self) -> Severity:
        """Returns "error" if its code is one of ERRORS and it is not in doubt, or if the search gave up on it."""
        if self.is_past_the_limit:
            return "error"
        return "error" if self.code in ERRORS and not self.is_in_doubt else "warning"

    @property
    def status(self) -> str:
        """Returns "accepted" if the scene accepts it, and otherwise its severity."""
        return self.severity if self.accepted is None else "accepted"

    @property
    def subject(self) -> str:
        """Returns what it is about: "Actor", "Actor/mesh" with its first target mesh, or the `unreadable` cause."""
        return "/".join((self.actor, *self.primitives[:1])) or self.cause

    @property
    def key(self) -> tuple[Code, str]:
        """Returns its code and its subject, by which the same finding is known in another audit."""
        return self.code, self.subject


def finding_json(finding: Finding) -> dict[str, Any]:
    """Returns a finding as `audit --json` prints it. These keys are a promise to outside scripts."""
    written: dict[str, Any] = {"code": str(finding.code), "severity": finding.severity, "actor": finding.actor or None}
    if finding.primitives:
        written["primitive"] = finding.primitives[0]
        written["primitives"] = list(finding.primitives)
    written["message"] = finding.message
    written["view"] = view_json(finding.view)
    written["stance"] = str(finding.view.stance)
    written["caveats"] = list(dict.fromkeys(str(caveat) for caveat, _ in finding.caveats))
    written["open"] = [str(door.name) for door in finding.doors]
    if finding.code in (Code.CUT_OFF, Code.UNDECIDED):
        written["blockers"] = list(finding.blockers)
    if finding.cause:
        written["cause"] = finding.cause
    if finding.stand_in_floor is not None:
        written["standInFloor"] = finding.stand_in_floor
    if finding.streamed:
        written["streamed"] = list(finding.streamed)
    if finding.files:
        written["fileCount"] = len(finding.files)
        written["files"] = list(finding.files[:_MOST_FILES_LISTED])
    if finding.edits:
        written["edits"] = list(finding.edits)
    return written
