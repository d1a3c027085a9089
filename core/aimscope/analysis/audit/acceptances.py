"""Reads and adds to a scene's `acceptedFindings`: the findings that are known, and may stay."""

from typing import NamedTuple

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.findings import NOT_GOT, Finding
from aimscope.editing.values import Json, with_items
from aimscope.files.diagnostics import Diagnostic, InputError
from aimscope.files.nodes import Node
from aimscope.scene.actors import Name
from aimscope.scene.model import Scene
from aimscope.scene.names import read_name

_CODES_BY_SPELLING = {str(code): code for code in Code}
_ALSO_COVERED: dict[Code, tuple[Code, ...]] = {
    Code.UNREACHABLE: (*NOT_GOT, Code.UNDECIDED),
    Code.CUT_OFF: (Code.UNDECIDED,),
    Code.THROUGH_WALL: (Code.TAKEN_WHILE_SHUT,),
}
"""For a code, those that some of its findings have since been given. A stored acceptance keeps covering them."""


class Acceptance(NamedTuple):
    """One entry of `acceptedFindings`: a finding that is known, and why it may stay."""

    code: Code
    name: Name
    reason: str
    node: Node
    """The entry in the scene's file, for warnings."""
    cause: str = ""
    """What an `unreadable` finding is accepted by. Its `name` is empty."""

    def covers(self, finding: Finding) -> bool:
        """Tells whether this entry accepts a finding.

        An entry that names no primitive covers all of its actor's, and a code covers those that took over some of
        its findings.
        """
        if self.code is Code.UNREADABLE:
            return finding.code is Code.UNREADABLE and finding.cause == self.cause
        codes = (self.code, *_ALSO_COVERED.get(self.code, ()))
        if finding.code not in codes or finding.actor != self.name.actor:
            return False
        return self.name.primitive is None or self.name.primitive in finding.primitives

    def __str__(self) -> str:
        return f"{self.code} for {self.cause}" if self.cause else f"{self.code} on {self.name}"


def _name(node: Node, scene: Scene, unedited: Scene | None) -> Name:
    """Reads the name of an actor or a primitive of `scene`, or else of `unedited`. Raises InputError."""
    try:
        return read_name(node, scene)
    except InputError:
        if unedited is None:
            raise
        return read_name(node, unedited)


def _read_acceptance(node: Node, scene: Scene, unedited: Scene | None) -> Acceptance | None:
    """Reads one entry, or warns and returns None if it names what the scene lacks. Raises InputError."""
    fields = node.fields("code", "actor", "cause", "reason")
    code = _CODES_BY_SPELLING[fields.require("code").choice(_CODES_BY_SPELLING, "audit code")]
    reason = fields.require("reason").text().strip()
    if not reason:
        raise fields.require("reason").error("Say why this finding is accepted.")

    if code is Code.UNREADABLE:
        cause = fields.require("cause").text().strip().casefold()
        if not cause:
            raise fields.require("cause").error("Name the finding's cause, such as missing-file.")
        if actor := fields.get("actor"):
            raise actor.error('An unreadable finding is accepted for all its files. Remove "actor".')
        return Acceptance(code, Name(""), reason, node, cause)

    actor = fields.require("actor")
    actor.text()  # A value that is no text is an error, and not a lost name.
    try:
        return Acceptance(code, _name(actor, scene, unedited), reason, node)
    except InputError as error:
        actor.warn("unknown-name", f"This entry for {code} accepts nothing. {error.diagnostic.message}")
        return None


def read_acceptances(scene: Scene, warnings: list[Diagnostic], unedited: Scene | None = None) -> list[Acceptance]:
    """Returns the scene's accepted findings. An actor that its edits take out is looked for in `unedited`.

    Raises InputError. An entry for a name that the scene has lost is left out and only adds to `warnings`, so that
    deleting an actor breaks nothing.
    """
    if not scene.accepted_findings:
        return []
    found = []
    for node in scene.accepted_findings.reporting_to(warnings).items():
        acceptance = _read_acceptance(node, scene, unedited)
        if acceptance:
            found.append(acceptance)
    return found


def accepted_causes(scene: Scene) -> frozenset[str]:
    """Returns the causes of unread files that the scene accepts, which takes a level. Raises InputError."""
    acceptances = read_acceptances(scene, []) if scene.level else []
    return frozenset(acceptance.cause for acceptance in acceptances if acceptance.cause)


def with_acceptance(scene: Json, finding: Finding, reason: str) -> Json:
    """Returns a scene's JSON with an entry added to `acceptedFindings` that accepts `finding` for `reason`."""
    entry = {"code": str(finding.code)}
    if finding.code is Code.UNREADABLE:
        entry["cause"] = finding.cause
    else:
        entry["actor"] = finding.subject if len(finding.primitives) == 1 else finding.actor
    entry["reason"] = reason
    return with_items(scene, ("acceptedFindings",), entry)
