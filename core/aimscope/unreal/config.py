"""What a project's ini files say about collision and about renamed things."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from aimscope.reading.diagnostics import InputError
from aimscope.reading.files import read_text
from aimscope.scene.gaps import Gap
from aimscope.unreal.collision import CollisionProfiles
from aimscope.unreal.struct_text import parse_struct

_LINE = re.compile(r"^[ \t]*(?:\[(.*)\]|[+.]?(\w+)[ \t]*=(.*))[ \t]*$", re.MULTILINE)
_REDIRECTS = ("classredirects", "packageredirects", "objectredirects")


class ProjectConfig(NamedTuple):
    """The settings of `Config/DefaultEngine.ini` that change what a level is."""

    profiles: CollisionProfiles
    complex_by_default: bool
    """Whether a mesh that does not choose collides by its triangles."""
    redirects: dict[str, str]
    """New paths of classes, packages and objects, by their old ones in lower case."""
    default_map: str
    gaps: tuple[Gap, ...]


def _settings(text: str) -> Iterator[tuple[str, str, str]]:
    """Each line's section, key and value. Keys repeat, so an ordinary ini reader would not do."""
    section = ""
    for heading, key, value in _LINE.findall(text):
        if key:
            yield section, key.lower(), value.strip()
        else:
            section = heading.rpartition(".")[2].lower()


def read_config(files: list[Path]) -> ProjectConfig:
    """With no files, the engine's own settings."""
    collision: list[tuple[str, dict[str, Any]]] = []
    redirects, plain, gaps = dict[str, str](), dict[str, str](), list[Gap]()
    for file in files:
        try:
            lines = list(_settings(read_text(file, may_be_pipe=False)))
        except InputError as error:
            gaps.append(
                Gap(
                    "damaged-file",
                    f"{file.name} cannot be read, so the engine's collision profiles stand in.",
                    error.diagnostic.message,
                )
            )
            continue
        for section, key, value in lines:
            plain[f"{section}.{key}"], fields = value, None
            if section == "collisionprofile" or key in _REDIRECTS:
                with suppress(ValueError):
                    fields = parse_struct(value)
            if isinstance(fields, dict) and section == "collisionprofile":
                collision.append((key, fields))
            elif (
                isinstance(fields, dict) and {"oldname", "newname"} <= fields.keys() and "matchsubstring" not in fields
            ):
                redirects[str(fields["oldname"]).lower()] = str(fields["newname"])
            elif section == "collisionprofile" and key in ("profiles", "editprofiles"):
                gaps.append(
                    Gap(
                        "damaged-file",
                        f"A collision profile in {file.name} cannot be read: {value[:40]}",
                        "Mend that line.",
                    )
                )
    complexity = plain.get("physicssettings.defaultshapecomplexity", "").lower()
    default_map = plain.get("gamemapssettings.editorstartupmap") or plain.get("gamemapssettings.gamedefaultmap", "")
    return ProjectConfig(
        CollisionProfiles(collision),
        complexity == "ctf_usecomplexassimple",
        redirects,
        default_map.strip('"').partition(".")[0],
        tuple(gaps),
    )
