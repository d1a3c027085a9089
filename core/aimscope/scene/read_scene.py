"""Reads a scene file."""

import os
from pathlib import Path

from aimscope.bundled import SCENE_SUFFIX, bundled_scenes
from aimscope.definitions.library import Library
from aimscope.definitions.sections import bare_id
from aimscope.definitions.validation import Reference, findings_behind
from aimscope.reading.diagnostics import input_error, suggest
from aimscope.reading.nodes import Node, match_name
from aimscope.reading.values import to_boolean, to_integer, to_number, to_quantity, to_text, to_vector
from aimscope.scene.aiming import AIM_KEYS, read_aim
from aimscope.scene.assets import Assets
from aimscope.scene.catalog import Catalog
from aimscope.scene.model import FEATURES, KNOWN_FEATURES, Player, Scene
from aimscope.scene.read_actors import ActorReader
from aimscope.scene.read_geometry import GeometryReader
from aimscope.scene.settings import RULES, TUNABLES, Settings, read_settings

FORMAT = 1
_KEYS = (
    "format",
    "name",
    "notes",
    "player",
    "tunables",
    "rules",
    "features",
    "seed",
    "engineAnswers",
    "acceptedFindings",
)
_CONTENT_KEYS = ("definitions", "meshFolders", "assets", "actors", "checks")
_PLAYER_KEYS = ("fov", "cameraOffset", "baseEyeHeight", "latency", "highlight", "inventory", "tags")


def locate_scene(argument: str | Path) -> Path:
    """A file of that name, else the bundled scene of that name."""
    bundled = bundled_scenes()
    if not os.path.isfile(argument) and (name := match_name(str(argument), bundled)):  # noqa: PTH113 (never raises)
        return bundled[name]
    if not os.path.exists(argument):  # noqa: PTH110
        message = f"There is no such file, and no bundled scene of that name. {suggest(str(argument), bundled)}"
        raise input_error(message, argument, code="missing-file")
    return Path(argument)


def load_scene(argument: str | Path) -> Scene:
    path = locate_scene(argument)
    return read_scene(Node.from_file(path), path)


def is_scene(root: Node) -> bool:
    keys = root.value if isinstance(root.value, dict) else {}
    if match_name("id", keys) and not match_name("actors", keys):
        return False
    return any(match_name(key, keys) for key in ("format", "player", *_CONTENT_KEYS))


def add_definitions(root: Node, path: Path, library: Library) -> None:
    if (key := match_name("definitions", root.value)) and root.value[key] is not None:
        for entry in root.child(key).one_or_more():
            library.add_entry(entry, path.parent)


def read_scene(root: Node, path: Path) -> Scene:
    """`path` is where the scene lies, or would lie: other files count from its folder."""
    fields = root.fields(*_KEYS, *_CONTENT_KEYS)
    if version := fields.get("format"):
        number = version.read(to_integer)
        if number > FORMAT:
            message = f"This scene has format {number}, and this Aimscope reads up to {FORMAT}. Update Aimscope."
            raise version.error(message, "newer-format")
        if number < 1:
            raise version.error(f"There is no format {number}. Write {FORMAT}.")
    elif not is_scene(root):
        message = (
            'This is not a scene: it has no "actors". To use a definition, list it under a scene\'s "definitions".'
        )
        raise root.error(message, "not-a-scene")

    geometry, library = GeometryReader(path.parent), Library()
    add_definitions(root, path, library)
    catalog = Catalog(library, Assets(fields.get("assets"), geometry, fields.get("meshFolders")))
    reader = ActorReader(catalog, geometry)
    changes = {**read_settings(fields.get("tunables"), TUNABLES), **read_settings(fields.get("rules"), RULES)}
    features, notes = fields.get("features"), fields.get("notes")
    return Scene(
        path=path,
        name=fields.read("name", to_text, "") or path.name.removesuffix(SCENE_SUFFIX),
        notes="\n\n".join(paragraph.text() for paragraph in notes.one_or_more()) if notes else "",
        player=_read_player(fields.get("player"), library),
        settings=Settings().changed(changes),
        features=tuple(name.choice(sorted(KNOWN_FEATURES), "feature") for name in features.one_or_more())
        if features
        else FEATURES,
        seed=fields.read("seed", to_integer, 0),
        actors=tuple(map(reader.read, fields.items("actors"))),
        catalog=catalog,
        checks=fields.get("checks"),
        warnings=tuple(dict.fromkeys(root.findings)),
        mesh_files=geometry.meshes.paths,
        engine_answers=fields.get("engineAnswers"),
        accepted_findings=fields.get("acceptedFindings"),
    )


def _read_player(node: Node | None, library: Library) -> Player:
    default = Player()
    if node is None:
        return default
    fields = node.fields(*AIM_KEYS, *_PLAYER_KEYS)
    fov = fields.read("fov", to_number, default.fov_degrees)
    if not 0 < fov < 180:
        raise fields.require("fov").error(f"The field of view must be between 0 and 180 degrees, found {fov:g}.")
    latency, inventory, tags = fields.get("latency"), fields.get("inventory"), fields.get("tags")
    for item, count in inventory.entries() if inventory else ():
        node.findings += findings_behind(Reference(library.objects, bare_id(item), "item", count), library)
    return Player(
        pose=read_aim(fields).applied_to(default.pose),
        aimed=bool(fields.among(("rotation", "lookAt"))),
        fov_degrees=fov,
        camera_offset=fields.read("cameraOffset", to_vector, default.camera_offset),
        base_eye_height_cm=fields.read("baseEyeHeight", to_number, default.base_eye_height_cm),
        latency_s=latency.non_negative() if latency else default.latency_s,
        highlight=fields.read("highlight", to_boolean, default.highlight),
        inventory={bare_id(item): count.read(to_quantity) for item, count in inventory.entries()} if inventory else {},
        tags=tags.tags() if tags else (),
    )
