"""Which picker and which pawn a level has, going by its project's files."""

from collections.abc import Sequence
from typing import NamedTuple

from aimscope.scene.level import DetectedGame
from aimscope.scene.pawn import Pawn
from aimscope.unreal.actors.placed import PlacedActor
from aimscope.unreal.blueprints.classes import Library, short_name
from aimscope.unreal.blueprints.player import (
    CHARACTER,
    GameMode,
    PawnFacts,
    pawn_named_in_cpp,
    read_game_mode,
    read_pawn,
)
from aimscope.unreal.blueprints.traces import Picking, read_picking
from aimscope.unreal.package.faults import READ_FAULTS
from aimscope.unreal.project.config import ProjectConfig
from aimscope.unreal.project.package_store import PackageStore

POSSESSED = ("autopossessplayer", "player0")
"""The variable that makes a placed pawn the player's, with its value."""


class Game(NamedTuple):
    """What was detected of a level's game, and what that means for the things in it."""

    detected: DetectedGame
    picking: Picking


def game_of_alis(sign: str) -> Game:
    """Returns ALIS's own picker and pawn. `sign` is a clause on how the project is known to be ALIS."""
    return Game(DetectedGame({"picker": "alis"}, sign, Pawn(), "ALIS's own", "built in"), Picking(is_alis=True))


def _game_mode(path: str, store: PackageStore) -> GameMode:
    def read() -> GameMode:
        try:
            library = Library(store)
            return read_game_mode(library.class_at(path), library)
        except READ_FAULTS:
            return GameMode()

    mode = store.cached(("game mode", path), read)
    if mode.cpp_name and not mode.pawn:
        return mode._replace(pawn=pawn_named_in_cpp(mode.cpp_name, store.mounts.source_folders))
    return mode


def _pawn_facts(path: str, store: PackageStore) -> PawnFacts:
    def read() -> PawnFacts:
        try:
            return read_pawn(Library(store).class_at(path))
        except READ_FAULTS:
            return PawnFacts(
                CHARACTER, remarks=("it is damaged, so the engine's Character stands in",), is_assumed=True
            )

    return store.cached(("pawn", path), read)


def _picker(picking: Picking) -> tuple[dict[str, float | str], str]:
    """Returns the settings of the picker `trace`, and a clause on where they came from."""
    settings: dict[str, float | str] = {"picker": "trace"}
    trace = picking.trace
    if trace is None:
        why = "the player uses overlaps" if picking.uses_overlaps else "the player's own trace was not found"
        return settings, f"assumed, since {why}"
    if trace.length is None or not trace.channel:
        unknown = "length" if trace.length is None else "channel"
        return settings, f"assumed, since the {unknown} of the trace in {trace.holder} is set in play"
    settings |= {"TraceLength": trace.length, "TraceRadius": trace.radius, "TraceChannel": trace.channel}
    return settings, f"from {trace.holder}"


def detect_game(game_mode: str, possessed: Sequence[PlacedActor], store: PackageStore, config: ProjectConfig) -> Game:
    """Returns the picker and the pawn of a level that is not ALIS's.

    `game_mode` is the path of the one that its map names, or "". `possessed` are its pawns that the player starts in.
    """
    mode_path = game_mode or config.default_game_mode
    mode = _game_mode(mode_path, store) if mode_path else GameMode()
    pawn_path = possessed[0].class_path if possessed else mode.pawn
    if pawn_path:
        facts = _pawn_facts(pawn_path, store)
        name = short_name(pawn_path)
        source = f"placed as {possessed[0].label}" if possessed else f"from {short_name(mode_path)}"
        origin = "; ".join((source, *facts.remarks))
    else:
        facts = PawnFacts(CHARACTER, is_assumed=True)
        name = "the engine's Character"
        why = f"no file says which pawn {short_name(mode_path)} has" if mode_path else "no game mode is named"
        origin = f"assumed, since {why}"

    classes = tuple(filter(None, (pawn_path, mode.controller)))
    channels = tuple(config.profiles.game_channels)
    picking = store.cached(("picking", classes, channels), lambda: read_picking(classes, Library(store), channels))
    pawn = facts.pawn
    if picking.never_jumps and not facts.is_assumed:
        pawn = pawn._replace(jump_height=0.0, jump_length=0.0)
        origin += "; no graph makes it jump"
    settings, picker_origin = _picker(picking)
    detected = DetectedGame(
        settings,
        picker_origin,
        pawn,
        name,
        origin,
        facts.base_eye_height_cm,
        is_trace_assumed="TraceLength" not in settings,
        is_pawn_assumed=facts.is_assumed,
    )
    return Game(detected, picking._replace(has_cpp=picking.has_cpp or not pawn_path))
