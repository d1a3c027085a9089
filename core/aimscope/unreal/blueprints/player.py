"""The project's own player: which pawn a level has, and its capsule, its moves and its camera."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from aimscope.files.diagnostics import InputError
from aimscope.files.limits import NESTING
from aimscope.files.reading import read_bytes
from aimscope.geometry.transforms import ONE, Transform, Vec3, as_vec3, compose
from aimscope.scene.json.read_player import PAWN_LENGTHS
from aimscope.scene.pawn import Pawn
from aimscope.unreal.actors.classes import BY_THE_TREE, NATIVE, ClassInfo
from aimscope.unreal.blueprints.classes import BlueprintClass, Library
from aimscope.unreal.objects import MadeObject, Properties, UObject
from aimscope.unreal.package.package import Export
from aimscope.unreal.package.tagged import EVERY_PROPERTY
from aimscope.unreal.project.mounts import files_in

_GRAVITY = 980.0
_EYE_HEIGHT = 64.0
_USUAL_ARM = 300.0
_SHORTEST_ARM = 50.0
"""A shorter spring arm only smooths a first-person camera."""
_STEEPEST_PITCH = 89.0
_FARTHEST_CAMERA = 300.0
_CAPSULE = "collisioncylinder"
_POSSESSES = re.compile(r"\npossess")
_CLASS_FINDER = re.compile(r'^[^/\n]*FClassFinder\s*<\s*APawn\s*>[^"]{0,200}"(?:\w+\')?(/[^"\'.]+)', re.MULTILINE)


class GameMode(NamedTuple):
    """The classes that a game mode gives the player, by their paths. Each is "" if no Blueprint names it."""

    pawn: str = ""
    controller: str = ""
    cpp_name: str = ""


class PawnFacts(NamedTuple):
    """What the files say of one class of pawn."""

    pawn: Pawn
    base_eye_height_cm: float = _EYE_HEIGHT
    remarks: tuple[str, ...] = ()
    """A clause for each thing that could not be read, or that Aimscope does not model."""
    is_assumed: bool = False
    """Whether its size or its moves may be set where they cannot be read."""


class _Part(NamedTuple):
    """One component of a pawn's class."""

    class_name: str
    properties: Properties
    parent: str
    socket: str


def _merged(layers: Iterable[UObject]) -> Properties:
    """Returns all the properties of an object and of its templates, which are given nearest first."""
    readable = [layer for layer in layers if isinstance(layer, Export)]
    read = [MadeObject(layer.name, layer.class_path, layer.read_properties(EVERY_PROPERTY)) for layer in readable]
    return Properties.of(read[0], read[1:]) if read else Properties({})


def _spawned_pawn(mode: BlueprintClass, library: Library) -> str:
    """Returns the path of the one class of pawn that a game mode spawns, if it also possesses something; or else ""."""
    if not mode.mentions(_POSSESSES):
        return ""
    spawned = set()
    for graphs in mode.graphs:
        for node in graphs.every_node():
            pin = node.pin("class") if node.kind == "SpawnActorFromClass" else None
            if pin and pin.default_object and not library.class_at(pin.default_object.text).is_a_prop:
                spawned.add(pin.default_object.text)
    return spawned.pop() if len(spawned) == 1 else ""


def read_game_mode(mode: BlueprintClass, library: Library) -> GameMode:
    """Reads the pawn and the controller of a game mode. Raises one of READ_FAULTS."""
    own = _merged(mode.info.defaults)
    pawn = own.path("defaultpawnclass") or _spawned_pawn(mode, library)
    return GameMode(pawn, own.path("playercontrollerclass"), mode.cpp_name)


def pawn_named_in_cpp(mode_name: str, source_folders: Iterable[Path]) -> str:
    """Returns the path of the pawn's class that a C++ game mode looks up in its constructor, or ""."""
    file_name = f"{mode_name}.cpp".lower()
    for folder in source_folders:
        for path, entry in files_in(folder, file_name):
            try:
                code = read_bytes(Path(path)).decode("latin-1").replace("\0", "")
            except InputError:
                continue
            if entry.name.lower() == file_name and (found := _CLASS_FINDER.search(code)):
                return f"{found[1]}.{found[1].rpartition('/')[2]}_C"
    return ""


def _parts(info: ClassInfo) -> dict[str, _Part]:
    """Returns the components of a class by their names in lower case, those of its C++ classes first."""
    parts = {}
    for default in info.defaults:
        for child in default.children:
            own = _merged(info.templates(child, NATIVE))
            above = own.ref("attachparent")
            parent = above.path[-1].lower() if above else ""
            parts[child.name.lower()] = _Part(child.class_name, own, parent, own.text("attachsocketname"))
    for name, node in info.nodes.items():
        own = _merged(info.templates(MadeObject(node.name, node.class_path), BY_THE_TREE))
        parts[name] = _Part(node.class_path.rpartition(".")[2], own, node.parent.lower(), node.socket)
    return parts


def _camera_offset(parts: dict[str, _Part], *, has_cpp: bool) -> Vec3 | str:
    """Returns where the camera is from the capsule's centre; or else a clause on why that is not its place.

    The clause is empty for a pawn with no camera, which looks from its eye height.
    """
    cameras = [name for name, part in parts.items() if part.class_name.endswith("CameraComponent")]
    active = [name for name in cameras if parts[name].properties.flag("bautoactivate", True)]
    if not cameras:
        return "it has no camera that can be read" if has_cpp else ""
    name = (active or cameras)[0]
    if has_cpp and "relativelocation" not in parts[name].properties:
        is_on_an_arm = any(part.class_name == "SpringArmComponent" for part in parts.values())
        return "it has a spring arm, so the game seems to be third-person" if is_on_an_arm else "C++ places its camera"
    placed = Transform()
    for _ in range(NESTING.most):
        if name not in parts or name == _CAPSULE:
            break
        part = parts[name]
        own = part.properties
        if part.class_name == "SpringArmComponent" and own.number("targetarmlength", _USUAL_ARM) >= _SHORTEST_ARM:
            return "the game is third-person"
        if part.socket not in ("", "None", "SpringEndpoint"):
            return f"its camera hangs from the socket {part.socket}, whose place depends on an animation"
        local = Transform(
            own.vector("relativelocation"), own.rotator("relativerotation"), own.vector("relativescale3d", ONE)
        )
        placed = compose(local, placed)
        name = part.parent
    if max(map(abs, placed.location)) > _FARTHEST_CAMERA:
        return "its camera is far from it, so the game is not first-person"
    return placed.location


def _within_range(pawn: Pawn) -> Pawn:
    """Returns a pawn whose numbers are all in the ranges that a scene allows."""
    lengths: dict[str, Any] = {
        name: round(min(max(getattr(pawn, name), low), high), 2) for name, low, high in PAWN_LENGTHS.values()
    }
    lengths["half_height"] = max(lengths["half_height"], lengths["radius"])
    if lengths["crouched_half_height"]:
        crouched = max(lengths["crouched_half_height"], lengths["radius"])
        lengths["crouched_half_height"] = min(crouched, lengths["half_height"])
    return pawn._replace(**lengths)


def _pawn_of(capsule: Properties, movement: Properties, camera: Vec3) -> Pawn:
    """Returns the pawn that has a capsule and a movement component. What they lack is as in the engine's Character."""
    scale = [abs(factor) for factor in capsule.vector("relativescale3d", ONE)]
    gravity = _GRAVITY * max(movement.number("gravityscale", 1.0), 0.01)
    abilities = movement.struct("navagentprops")
    jump_speed = max(movement.number("jumpzvelocity", 420.0), 0.0) if abilities.flag("bcanjump", True) else 0.0
    crouched = movement.number("crouchedhalfheight", 40.0) if abilities.flag("bcancrouch") else 0.0
    pawn = Pawn(
        radius=capsule.number("capsuleradius", 34.0) * min(scale[:2]),
        half_height=capsule.number("capsulehalfheight", 88.0) * scale[2],
        crouched_half_height=crouched * scale[2],
        lowest_pitch=-_STEEPEST_PITCH,
        highest_pitch=_STEEPEST_PITCH,
        jump_height=jump_speed**2 / (2 * gravity),
        jump_length=movement.number("maxwalkspeed", 600.0) * 2 * jump_speed / gravity,
        step_height=movement.number("maxstepheight", 45.0),
        walkable_slope=movement.number("walkablefloorangle", 44.77),
        camera_offset=as_vec3((camera[0] * scale[0], camera[1] * scale[1], camera[2] * scale[2])),
    )
    return _within_range(pawn)


CHARACTER = _pawn_of(Properties({}), Properties({}), (0.0, 0.0, _EYE_HEIGHT))
"""The engine's own Character, with nothing changed."""


def read_pawn(pawn_class: BlueprintClass) -> PawnFacts:
    """Reads a pawn's capsule, moves and camera from its class. Raises one of READ_FAULTS."""
    info = pawn_class.info
    if info.gap:
        return PawnFacts(
            CHARACTER, remarks=("it cannot be read, so the engine's Character stands in",), is_assumed=True
        )
    parts = _parts(info)
    if _CAPSULE not in parts and "Character" not in info.names:
        why = "it is in C++" if not info.blueprints and pawn_class.cpp_name else "it is no Character"
        return PawnFacts(CHARACTER, remarks=(f"{why}, so the engine's Character stands in",), is_assumed=True)
    remarks = []
    if pawn_class.cpp_name:
        remarks.append(f"what the C++ class {pawn_class.cpp_name} sets is not known")
    eye_height = _merged(info.defaults).number("baseeyeheight", _EYE_HEIGHT)
    eye_height = min(max(eye_height, -_FARTHEST_CAMERA), _FARTHEST_CAMERA)
    camera = _camera_offset(parts, has_cpp=bool(pawn_class.cpp_name))
    if isinstance(camera, str):
        if camera:
            remarks.append(f"{camera}, so the view is from its eye height")
        camera = (0.0, 0.0, eye_height)
    capsule, movement = (
        parts[name].properties if name in parts else Properties({}) for name in (_CAPSULE, "charmovecomp")
    )
    return PawnFacts(_pawn_of(capsule, movement, camera), eye_height, tuple(remarks), bool(pawn_class.cpp_name))
