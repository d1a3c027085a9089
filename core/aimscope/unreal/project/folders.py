"""The folders of Unreal's Outliner. An actor saves its folder's path, or since 5.0 the guid of a folder object."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from aimscope.files.limits import NESTING
from aimscope.unreal.objects import Properties
from aimscope.unreal.package.faults import READ_FAULTS
from aimscope.unreal.package.package import Export, Package
from aimscope.unreal.project.mounts import files_in


class ActorFolder(NamedTuple):
    """One folder object of a map."""

    label: str
    """Empty if the folder was deleted, so that its actors lie in its parent."""
    parent: str


def guid_in(own: Properties, key: str) -> str:
    """Returns a guid property as Unreal prints it, or "" if it is absent, null or unreadable."""
    words = own.values.get(key)
    if isinstance(words, tuple) and any(words) and all(isinstance(word, int) for word in words):
        return "".join(f"{word:08X}" for word in words)
    return ""


def folder_path_in(actor: Properties) -> str:
    """Returns the path of the folder that an actor saves, or "" if it saves none that can be read."""
    path = actor.values.get("folderpath")
    return path.strip("/") if isinstance(path, str) and path != "None" else ""


def read_folders(objects: Iterable[Export]) -> dict[str, ActorFolder]:
    """Returns the folders among some objects by their guids. One that cannot be read is left out."""
    folders = {}
    for export in objects:
        if export.class_name == "ActorFolder":
            with suppress(*READ_FAULTS):
                own = Properties.of(export)
                label = "" if own.flag("bisdeleted") else own.text("folderlabel")
                folders[guid_in(own, "folderguid")] = ActorFolder(label, guid_in(own, "parentfolderguid"))
    return folders


def read_external_folders(directory: Path) -> dict[str, ActorFolder]:
    """Returns the folders that are saved below `directory` in files of their own, by their guids."""
    folders: dict[str, ActorFolder] = {}
    for file, _ in files_in(directory, ".uasset"):
        with suppress(*READ_FAULTS):
            package = Package.from_file(file, "")
            count, _ = package.summary.exports
            folders |= read_folders(package.export(index) for index in range(1, count + 1))
    return folders


def paths_of(folders: Mapping[str, ActorFolder]) -> dict[str, str]:
    """Returns the path of each folder, such as `House/Kitchen`, by its guid."""
    paths = {}
    for guid in filter(None, folders):
        labels: list[str] = []
        step = guid
        while step and step in folders and len(labels) < NESTING.most:
            labels.append(folders[step].label)
            step = folders[step].parent
        paths[guid] = "/".join(label for label in reversed(labels) if label)
    return paths
