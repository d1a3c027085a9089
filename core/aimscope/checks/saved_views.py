"""PNG files that carry the view they show. The chunk's name and its keys are stored by users: only add to them."""

import json
from dataclasses import dataclass
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from aimscope.checks.read_screenshot import read_picture_options
from aimscope.checks.steps import Screenshot
from aimscope.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Pose
from aimscope.overlay.marks import Layers
from aimscope.reading.diagnostics import input_error
from aimscope.reading.nodes import Node
from aimscope.reading.paths import forward_slashes
from aimscope.reading.png_files import opened_png, png_bytes
from aimscope.reading.source import Source
from aimscope.reading.values import to_text
from aimscope.scene.pawn import Pawn
from aimscope.scene.pose_override import POSE_KEYS, read_pose_override
from aimscope.scene.settings import TODAY, Changes, read_settings

_CHUNK = "aimscope"


@dataclass(frozen=True)
class SavedView:
    """What a screenshot records so that the window can return to it."""

    scene_name: str
    scene_file: str
    """Without its folder: a picture that is passed around tells nothing of its author's disk."""
    player: Pose
    focus: str | None
    settings: Changes
    layers: Layers
    observer: Pose | None = None
    """None while it follows the player."""

    @staticmethod
    def of(simulation: Simulation, file: Path, layers: Layers, observer: Pose | None = None) -> "SavedView":
        state, focus = simulation.state, simulation.focus_part
        return SavedView(
            simulation.scene.name,
            file.name,
            state.view,
            str(focus) if focus else None,
            state.settings.values,
            layers,
            observer,
        )


def png_with_view(picture: Image.Image, view: SavedView) -> bytes:
    """A PNG file's bytes, with the view in a text chunk."""
    drawn = Screenshot("", "", (0, 0), view.layers).written()[0]["screenshot"]
    content = {
        "scene": view.scene_name,
        "file": view.scene_file,
        "player": view.player._asdict(),
        "observer": view.observer and view.observer._asdict(),
        "focus": view.focus,
        "settings": dict(view.settings),
        "draw": drawn["draw"],
        "layers": drawn["layers"],
    }
    chunks = PngInfo()
    chunks.add_text(_CHUNK, json.dumps(content))
    return png_bytes(picture, pnginfo=chunks)


def read_saved_view(path: Path) -> SavedView:
    """The view that a screenshot carries. Raises InputError."""
    with opened_png(path) as picture:
        text = picture.info.get(_CHUNK)
    if not isinstance(text, str):
        raise input_error("This picture carries no view. Use one that Aimscope saved; chat tools often strip it.", path)
    keys = ("scene", "file", "player", "observer", "focus", "settings", "draw", "layers")
    fields = Node(Source(text, str(path)).value, str(path)).fields(*keys)

    def pose(node: Node) -> Pose:
        return read_pose_override(node.fields(*POSE_KEYS)).applied_to(Pose(), Pawn())

    observer = fields.get("observer")
    return SavedView(
        scene_name=fields.require("scene").text(),
        scene_file=forward_slashes(fields.require("file").text()).rpartition("/")[2].rpartition(":")[2],
        player=pose(fields.require("player")),
        focus=fields.read("focus", to_text, None),
        settings=read_settings(fields.get("settings"), TODAY),
        layers=read_picture_options(fields).layers,
        observer=pose(observer) if observer else None,
    )
