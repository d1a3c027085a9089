"""What a project's ini files say about collision and about renamed things."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from aimscope.files.diagnostics import InputError
from aimscope.scene.definitions.checked_out import read_checked_out_text
from aimscope.scene.gaps import Gap
from aimscope.unreal.actors.collision import CollisionProfiles
from aimscope.unreal.package.faults import text_fault
from aimscope.unreal.struct_text import parse_struct

_LINE = re.compile(r"^[ \t]*(?:\[(.*)\]|[+.]?(\w+)[ \t]*=(.*))[ \t]*$", re.MULTILINE)
_REDIRECTS = ("classredirects", "packageredirects", "objectredirects")
_DEFINING_KEYS = ("profiles", "editprofiles", "defaultchannelresponses")
_NAME = re.compile(r'\bName\s*=\s*"?([^",()]+)[",)]', re.IGNORECASE)
_CHANNEL = re.compile(r"\bECC_\w+", re.IGNORECASE)
_MAIN_FILE = "Config/DefaultEngine.ini"


class ProjectConfig(NamedTuple):
    """The settings of `Config/DefaultEngine.ini` that change what a level is."""

    profiles: CollisionProfiles
    complex_by_default: bool
    """Whether a mesh that does not choose collides by its triangles."""
    redirects: dict[str, str]
    """New paths of classes, packages and objects, by their old ones in lower case."""
    default_map: str
    gaps: tuple[Gap, ...]
    default_game_mode: str = ""
    """The path of its class."""


def _settings(text: str) -> Iterator[tuple[str, str, str]]:
    """Yields the section, the key and the value of each setting.

    Keys repeat, so an ordinary ini reader would not do.
    """
    section = ""
    for heading, key, value in _LINE.findall(text):
        if key:
            yield section, key.lower(), value.strip()
        else:
            section = heading.rpartition(".")[2].lower()


def _struct(value: str) -> dict[str, Any] | None:
    """Parses an ini value as a struct, or returns None if it is anything else or is malformed."""
    try:
        fields = parse_struct(value)
    except ValueError:
        return None
    return fields if isinstance(fields, dict) else None


def _unread_name(file: Path) -> str:
    """Returns the name by which a gap says that the level needs this file. A plugin's settings are not needed."""
    return _MAIN_FILE if file.name.lower() == "defaultengine.ini" else ""


def _unreadable_file(file: Path, error: InputError) -> Gap:
    """Returns the gap for an ini file that cannot be read."""
    fault = text_fault(error.diagnostic)
    unread = _unread_name(file)
    result = "the engine's collision profiles stand in" if unread else "its settings are left out"
    message = f"{file.name} {fault.cause}, so {result}."
    return Gap(fault.code, message, fault.remedy, changes_answers=bool(unread), unread=unread)


class _CollisionLines:
    """The lines of the section CollisionProfile, and the gaps for those that cannot be read."""

    def __init__(self) -> None:
        self.lines: list[tuple[str, dict[str, Any]]] = []
        self.bad: dict[str, Gap] = {}
        """The gap for each profile or channel whose line cannot be read, by its name in lower case."""
        self.level_gaps: list[Gap] = []

    def add(self, file: Path, key: str, value: str) -> None:
        """Records one line of the section, or a gap if it defines a profile or a channel and cannot be parsed."""
        if (fields := _struct(value)) is not None:
            self.lines.append((key, fields))
        elif key in _DEFINING_KEYS:
            self._add_bad(file, key, value)

    def _add_bad(self, file: Path, key: str, value: str) -> None:
        """Records a gap for the level, and for each profile or channel that a malformed line seems to name."""
        gap = Gap("damaged-file", f"A collision profile in {file.name} cannot be read: {value[:40]}", "Mend that line.")
        names = []
        if found := _NAME.search(value):
            names.append(found[1].strip().lower())
        if key == "defaultchannelresponses":
            names += [channel.lower() for channel in _CHANNEL.findall(value)]
        self.bad |= dict.fromkeys(names, gap._replace(unread=f"Config/{file.name}"))
        if "pawn" in names:  # The player uses this one.
            self.level_gaps.append(self.bad["pawn"])
        else:
            self.level_gaps.append(gap._replace(changes_answers=not names))


def read_config(files: list[Path]) -> ProjectConfig:
    """Reads a project's settings from ini files, in which a later file overrides an earlier one.

    With no files it returns the engine's own settings. A file that cannot be read becomes a gap.
    """
    collision = _CollisionLines()
    redirects: dict[str, str] = {}
    plain: dict[str, str] = {}
    gaps: list[Gap] = []
    for file in files:
        try:
            text = read_checked_out_text(file)
        except InputError as error:
            gaps.append(_unreadable_file(file, error))
            continue
        for section, key, value in _settings(text):
            plain[f"{section}.{key}"] = value
            if section == "collisionprofile":
                collision.add(file, key, value)
            elif key in _REDIRECTS:
                fields = _struct(value) or {}
                if {"oldname", "newname"} <= fields.keys() and "matchsubstring" not in fields:
                    redirects[str(fields["oldname"]).lower()] = str(fields["newname"])
    complexity = plain.get("physicssettings.defaultshapecomplexity", "").lower()
    default_map = plain.get("gamemapssettings.editorstartupmap") or plain.get("gamemapssettings.gamedefaultmap", "")
    return ProjectConfig(
        CollisionProfiles(collision.lines, collision.bad),
        complexity == "ctf_usecomplexassimple",
        redirects,
        default_map.strip('"').partition(".")[0],
        (*gaps, *collision.level_gaps),
        plain.get("gamemapssettings.globaldefaultgamemode", "").strip('"').removeprefix("None"),
    )
