"""A scene's `acceptedFindings`."""

from typing import NamedTuple

from aimscope.analysis.audit.findings import NOT_GOT, Code, Finding
from aimscope.editing.values import Json, with_items
from aimscope.reading.diagnostics import Diagnostic, InputError
from aimscope.reading.nodes import Node
from aimscope.scene.model import Scene
from aimscope.scene.names import Name, read_name


class Acceptance(NamedTuple):
    """One entry of `acceptedFindings`: a finding that is known, and why it may stay."""

    code: Code
    name: Name
    reason: str
    node: Node

    def covers(self, finding: Finding) -> bool:
        codes = NOT_GOT if self.code is Code.UNREACHABLE else (self.code,)
        same = finding.code in codes and self.name.actor == finding.actor
        return same and (self.name.primitive is None or self.name.primitive in finding.primitives)


def read_acceptances(scene: Scene, warnings: list[Diagnostic]) -> list[Acceptance]:
    """The scene's accepted findings.

    Raises InputError. A name that the scene has lost is only a warning, so that deleting an actor breaks nothing.
    """
    found = []
    for node in scene.accepted_findings.reporting_to(warnings).items() if scene.accepted_findings else ():
        fields = node.fields("code", "actor", "reason")
        code = Code(fields.require("code").choice(list(Code), "audit code"))
        if not (reason := fields.require("reason").text().strip()):
            raise fields.require("reason").error("Say why this finding is accepted.")
        actor = fields.require("actor")
        actor.text()
        try:
            found.append(Acceptance(code, read_name(actor, scene), reason, node))
        except InputError as error:
            actor.warn("unknown-name", error.diagnostic.message)
    return found


def with_acceptance(scene: Json, finding: Finding, reason: str) -> Json:
    """The scene's JSON with that finding accepted for that reason."""
    name = finding.subject if len(finding.primitives) == 1 else finding.actor
    return with_items(scene, ("acceptedFindings",), {"code": str(finding.code), "actor": name, "reason": reason})
