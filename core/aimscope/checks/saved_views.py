"""PNG files that carry the view they show. The chunk's name and its keys are stored by users: only add to them."""

import json
from dataclasses import dataclass
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from aimscope.checks.read_checks import read_picture_options
from aimscope.checks.steps import layers_json
from aimscope.files.diagnostics import InputError, input_error
from aimscope.files.nodes import Node
from aimscope.files.paths import forward_slashes
from aimscope.files.png_files import opened_png, png_bytes
from aimscope.files.source import Source
from aimscope.files.values import to_text
from aimscope.game.explain.overlay.marks import Layers
from aimscope.game.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Pose
from aimscope.scene.actors import Name
from aimscope.scene.model import Scene
from aimscope.scene.names import read_name
from aimscope.scene.pawn import Pawn
from aimscope.scene.pose_override import POSE_KEYS, read_pose_override
from aimscope.scene.settings import TODAY, Changes, read_settings

_CHUNK = "aimscope"
_KEYS = ("scene", "file", "player", "observer", "focus", "focusIdentity", "settings", "draw", "layers")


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
    focus_identity: str | None = None
    """The key of the focus's identity, if it is an actor of a level."""

    @staticmethod
    def of(simulation: Simulation, file: Path, layers: Layers, observer: Pose | None = None) -> "SavedView":
        """Returns the simulation's present view, focus and settings. Of the scene's `file` it keeps only the name."""
        state = simulation.state
        focus = simulation.focused_primitive
        level = simulation.scene.level
        identity = level.names.identity_of(focus.actor) if level and focus else None
        return SavedView(
            simulation.scene.name,
            file.name,
            state.view,
            str(focus) if focus else None,
            state.settings.values,
            layers,
            observer,
            identity.key if identity else None,
        )

    def focus_in(self, scene: Scene) -> Name | None:
        """Returns the saved focus as `scene` names it now, or None if there was none or the scene has it no longer."""
        if self.focus is None:
            return None
        written = self.focus
        if self.focus_identity and scene.level:
            actor = scene.level.names.id_of(self.focus_identity)
            if actor is None:
                return None
            _, slash, primitive = written.partition("/")
            written = actor + slash + primitive
        try:
            return read_name(Node(written, "the picture"), scene)
        except InputError:
            return None


def png_with_view(picture: Image.Image, view: SavedView) -> bytes:
    """Returns a picture as the bytes of a PNG file, with the view in a text chunk."""
    content = {
        "scene": view.scene_name,
        "file": view.scene_file,
        "player": view.player._asdict(),
        "observer": view.observer._asdict() if view.observer else None,
        "focus": view.focus,
        "focusIdentity": view.focus_identity,
        "settings": dict(view.settings),
        **layers_json(view.layers),
    }
    chunks = PngInfo()
    chunks.add_text(_CHUNK, json.dumps(content))
    return png_bytes(picture, pnginfo=chunks)


def _read_pose(node: Node) -> Pose:
    return read_pose_override(node.fields(*POSE_KEYS)).applied_to(Pose(), Pawn())


def _bare_file_name(written: str) -> str:
    """Returns a file's name without any folder or drive, so that a picture cannot point anywhere on the disk."""
    last_segment = forward_slashes(written).rpartition("/")[2]
    return last_segment.rpartition(":")[2]


def read_saved_view(path: Path) -> SavedView:
    """Returns the view that a PNG file carries. Raises InputError if it carries none, or a bad one."""
    with opened_png(path) as picture:
        text = picture.info.get(_CHUNK)
    if not isinstance(text, str):
        raise input_error("This picture carries no view. Use one that Aimscope saved; chat tools often strip it.", path)
    fields = Node(Source(text, str(path)).value, str(path)).fields(*_KEYS)
    observer = fields.get("observer")
    return SavedView(
        scene_name=fields.require("scene").text(),
        scene_file=_bare_file_name(fields.require("file").text()),
        player=_read_pose(fields.require("player")),
        focus=fields.read("focus", to_text, None),
        settings=read_settings(fields.get("settings"), TODAY),
        layers=read_picture_options(fields).layers,
        observer=_read_pose(observer) if observer else None,
        focus_identity=fields.read("focusIdentity", to_text, None),
    )
