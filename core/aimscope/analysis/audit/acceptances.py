"""Reads and adds to the `acceptedFindings` of a scene and its project file: the known findings that may stay."""

from collections.abc import Container, Iterator
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.findings import NOT_GOT, Finding
from aimscope.editing.project_maps import map_of
from aimscope.editing.values import Json, with_items
from aimscope.files.diagnostics import Diagnostic, InputError
from aimscope.files.nodes import Fields, Node
from aimscope.files.values import to_text
from aimscope.scene.actors import Name
from aimscope.scene.definitions.objects import asset_key, asset_name
from aimscope.scene.definitions.sections import bare_id
from aimscope.scene.json.read_classes import class_key
from aimscope.scene.model import Scene
from aimscope.scene.names import read_name

_CODES_BY_SPELLING = {str(code): code for code in Code}
_ALSO_COVERED: dict[Code, tuple[Code, ...]] = {
    Code.UNREACHABLE: (*NOT_GOT, Code.UNDECIDED),
    Code.CUT_OFF: (Code.UNDECIDED,),
    Code.THROUGH_WALL: (Code.TAKEN_WHILE_SHUT,),
}
"""For a code, those that some of its findings have since been given. A stored acceptance keeps covering them."""
_OF_WHOLE_ACTORS = (Code.FOCUS_SWALLOWED, Code.FOCUS_STOLEN)
"""The codes whose findings name no target mesh."""
_SUBJECT_KEYS = ("actor", "class", "definition", "mesh")


class Acceptance(NamedTuple):
    """A finding that is known, and why it may stay. An entry for a class, a definition or a mesh has one an actor."""

    code: Code
    name: Name
    reason: str
    node: Node
    """The entry in the scene's file, for warnings."""
    cause: str = ""
    """What an `unreadable` finding is accepted by. Its `name` is empty."""
    is_of_the_project: bool = False
    """Whether it stands in the project file, so that another map may need it."""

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


def _with_the_mesh(scene: Scene, written: str, code: Code) -> Iterator[Name]:
    """Yields each target mesh that is the mesh of that name or path, and each actor that has it otherwise."""
    spelling = asset_key if "/" in written else asset_name
    wanted = spelling(written)
    for actor in filter(attrgetter("capabilities"), scene.actors):
        targets = {capability.target for capability in actor.capabilities}
        for index, primitive in enumerate(actor.primitives):
            if primitive.geometry.asset and spelling(primitive.geometry.asset) == wanted:
                yield Name(actor.id, primitive.id if index in targets and code not in _OF_WHOLE_ACTORS else None)


def _alike(scene: Scene, key: str, written: str, code: Code) -> list[Name]:
    """Returns the names of all in a scene that have a class, a definition or a mesh. `key` says which of these."""
    if key == "mesh":
        return list(_with_the_mesh(scene, written, code))
    if key == "class":
        has_it = cache(lambda classes: class_key(written) in map(class_key, classes))
        return [Name(actor.id) for actor in scene.actors if has_it(actor.classes)]
    wanted = bare_id(written).casefold()
    return [Name(actor.id) for actor in scene.actors if actor.definition and actor.definition.id.casefold() == wanted]


def _subjects(fields: Fields, code: Code, scene: Scene, unedited: Scene | None) -> list[Name]:
    """Returns what an entry accepts its code for, and warns if the scene has nothing of the kind. Raises InputError."""
    keys = fields.among(_SUBJECT_KEYS)
    if len(keys) > 1:
        raise fields.require(keys[1]).error(f'Give "{keys[0]}" or "{keys[1]}", and not both.')
    key = keys[0] if keys else "actor"
    subject = fields.require(key)
    written = subject.text()  # A value that is no text is an error, and not a lost name.
    if key == "actor":
        try:
            return [_name(subject, scene, unedited)]
        except InputError as error:
            subject.warn("unknown-name", f"This entry for {code} accepts nothing. {error.diagnostic.message}")
            return []
    names = [name for either in (scene, unedited) if either for name in _alike(either, key, written, code)]
    if not names:
        subject.warn("unknown-name", f'This entry for {code} accepts nothing. No target has the {key} "{written}".')
    return list(dict.fromkeys(names))


def _read_entry(node: Node, scene: Scene, unedited: Scene | None) -> list[Acceptance]:
    """Reads one entry. If it names what the scene lacks, it warns and gives nothing. Raises InputError."""
    fields = node.fields("code", *_SUBJECT_KEYS, "cause", "map", "reason")
    code = _CODES_BY_SPELLING[fields.require("code").choice(_CODES_BY_SPELLING, "audit code")]
    reason = fields.require("reason").text().strip()
    if not reason:
        raise fields.require("reason").error("Say why this finding is accepted.")
    only_in = fields.read("map", to_text, "")
    spelling = asset_key if "/" in only_in else asset_name
    if only_in and spelling(only_in) != spelling(map_of(scene) or ""):
        return []

    if code is Code.UNREADABLE:
        cause = fields.require("cause").text().strip().casefold()
        if not cause:
            raise fields.require("cause").error("Name the finding's cause, such as missing-file.")
        for key in fields.among(_SUBJECT_KEYS):
            raise fields.require(key).error(f'An unreadable finding is accepted for all its files. Remove "{key}".')
        return [Acceptance(code, Name(""), reason, node, cause)]
    return [Acceptance(code, name, reason, node) for name in _subjects(fields, code, scene, unedited)]


def read_acceptances(scene: Scene, warnings: list[Diagnostic], unedited: Scene | None = None) -> list[Acceptance]:
    """Returns the accepted findings of a scene and its project. An actor that edits take out is sought in `unedited`.

    Raises InputError. An entry for a name that the scene has lost is left out and only adds to `warnings`, so that
    deleting an actor breaks nothing. One of the project file does not even do that, since it may be for another map.
    """
    found = []
    for node in scene.accepted_findings.reporting_to(warnings).items() if scene.accepted_findings else ():
        found += _read_entry(node, scene, unedited)
    of_the_project: list[Diagnostic] = []
    for node in scene.project_acceptances.reporting_to(of_the_project).items() if scene.project_acceptances else ():
        found += [acceptance._replace(is_of_the_project=True) for acceptance in _read_entry(node, scene, unedited)]
    warnings += [warning for warning in of_the_project if warning.code != "unknown-name"]
    return found


def acceptances_json(scene: Scene, actor_ids: Container[str]) -> list[Json]:
    """Returns an entry of `acceptedFindings` for each finding that is accepted of some actors. Raises InputError."""
    return [
        {"code": str(acceptance.code), "actor": str(acceptance.name), "reason": acceptance.reason}
        for acceptance in read_acceptances(scene, [])
        if acceptance.name.actor in actor_ids
    ]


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
