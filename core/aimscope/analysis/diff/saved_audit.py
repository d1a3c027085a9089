"""The file that `audit --save` writes: a zip with a list of maps, and for each its findings and its packed level."""

import io
import json
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from aimscope import __version__
from aimscope.analysis.audit.findings import finding_json
from aimscope.analysis.audit.result import Audit
from aimscope.analysis.diff.packed_side import SIDE_KEYS, read_side, side_json
from aimscope.analysis.diff.sides import Side
from aimscope.analysis.diff.stored_shapes import stored_shape_json, with_stored_shapes
from aimscope.files.diagnostics import InputError, input_error
from aimscope.files.limits import SAVED_MAP_MEGABYTES
from aimscope.files.nodes import Node
from aimscope.files.values import to_boolean, to_integer, to_text

SAVED_FORMAT = 1
SAVED_SUFFIX = ".aimaudit"
_CONTENTS = "aimscope-audit.json"
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    TypeError,
    ValueError,
    NotImplementedError,
    RuntimeError,
    OSError,
)
"""What reading a damaged zip of JSON files can raise."""


class SavedMap(NamedTuple):
    """One level of a saved audit."""

    side: Side | None
    """None if the map could not be read."""
    findings: frozenset[tuple[str, str, str]]
    """The code, the actor's id and the severity of each finding that it had."""
    unedited: Side | None = None
    """Its level without the scene's edits, if it had any."""


class AuditSaver:
    """Gathers audits for one file. With `is_whole_project`, a map that is not among them was not there."""

    def __init__(self, *, is_whole_project: bool = False) -> None:
        self._is_whole_project = is_whole_project
        self._written = io.BytesIO()
        self._archive = zipfile.ZipFile(self._written, "w")
        self._maps: list[dict[str, str | None]] = []

    def _add_member(self, name: str, value: object) -> None:
        text = json.dumps(value, separators=(",", ":"), default=stored_shape_json)
        SAVED_MAP_MEGABYTES.check_in(len(text) / 1e6, "--save")
        # With no date in it, the same level gives the same bytes, so version control sees no change.
        self._archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)

    def add(self, map_name: str | None, side: Side | None, audit: Audit) -> None:
        """Adds the audit of one level, or with no `side`, of a map that could not be read. Raises InputError."""
        member = f"map-{len(self._maps) + 1}.json"
        findings = [finding_json(finding) for finding in audit.findings]
        written = {"findings": findings, **(side_json(side) if side else {})}
        if side and audit.unedited:
            written["unedited"] = side_json(Side.of(audit.unedited, side.settings))
        self._add_member(member, written)
        self._maps.append({"map": map_name, "file": member})

    def finished(self) -> bytes:
        """Returns the bytes of the file. Nothing can be added after that."""
        contents = {"format": SAVED_FORMAT, "version": __version__, "allMaps": self._is_whole_project}
        self._add_member(_CONTENTS, contents | {"maps": self._maps})
        self._archive.close()
        return self._written.getvalue()


def is_saved_audit(path: Path) -> bool:
    """Tells whether a path is a file that has a saved audit's suffix, or that begins as one does."""
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return path.suffix.casefold() == SAVED_SUFFIX or file.read(2) == b"PK"
    except OSError:
        return False


class SavedAudit:
    """A saved audit on disk, whose maps are read one at a time. Raises InputError if it is damaged or too new."""

    def __init__(self, path: Path) -> None:
        self.path = path
        fields = self._member(_CONTENTS).fields("format", "version", "allMaps", "maps")
        version = fields.require("format").read(to_integer)
        if version > SAVED_FORMAT:
            message = f"This saved audit has format {version}, and this Aimscope reads up to {SAVED_FORMAT}. Update it."
            raise input_error(message, path, code="newer-format")
        self.is_whole_project = fields.read("allMaps", to_boolean, False)
        entries = [node.fields("map", "file") for node in fields.require("maps").items()]
        self._members = {entry.read("map", to_text, None): entry.require("file").text() for entry in entries}

    @property
    def maps(self) -> Collection[str | None]:
        """Returns the package path of each map that it holds. None stands for a scene with no level."""
        return self._members.keys()

    def _damaged(self, reason: object) -> InputError:
        message = f'This saved audit is damaged, or is none ({reason}). Make it again with "aimscope audit --save".'
        return input_error(message, self.path, code="damaged-file")

    def _member(self, name: str) -> Node:
        try:
            with zipfile.ZipFile(self.path) as archive:
                SAVED_MAP_MEGABYTES.check_in(archive.getinfo(name).file_size / 1e6, self.path)
                return Node(json.loads(archive.read(name), object_hook=with_stored_shapes), str(self.path))
        except _DAMAGE as error:
            raise self._damaged(error) from None

    def read(self, map_name: str | None) -> SavedMap:
        """Reads one of its `maps`. Raises InputError."""
        member = self._member(self._members[map_name])
        try:
            fields = member.fields("findings", "unedited", *SIDE_KEYS)
            listed = [node.fields("code", "actor", "severity") for node in fields.require("findings").items()]
            findings = frozenset(
                (own.require("code").text(), own.read("actor", to_text, ""), own.require("severity").text())
                for own in listed
            )
            side = read_side(fields) if fields.get("scene") else None
            unedited = fields.get("unedited")
            return SavedMap(side, findings, read_side(unedited.fields(*SIDE_KEYS)) if unedited else None)
        except InputError as error:
            raise self._damaged(f"{error.diagnostic.path}: {error.diagnostic.message}") from None
