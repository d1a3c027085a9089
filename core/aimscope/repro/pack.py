"""Packs a scene into one file, and tries that file against its source before handing it over."""

import base64
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from aimscope.checks.pictures import packed_picture, picture_folder
from aimscope.checks.read_checks import Check, read_checks
from aimscope.checks.steps import Expect, Move, Screenshot
from aimscope.definitions.sections import bare_id
from aimscope.definitions.validation import everything_in, needed_by, trees_of
from aimscope.editing.changes import as_notes, pending_changes
from aimscope.editing.values import Json, as_list, value_at, with_value
from aimscope.explain.as_json import decision_json
from aimscope.file_formats import SceneText
from aimscope.gameplay.decision import decide
from aimscope.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Pose
from aimscope.lint import capability_errors
from aimscope.progress import Progress, no_progress
from aimscope.reading.diagnostics import InputError, input_error
from aimscope.reading.files import read_bytes
from aimscope.reading.layout import format_json
from aimscope.reading.limits import FILE_MEGABYTES
from aimscope.reading.nodes import Node
from aimscope.repro.spelling_out import ActorWriter, gaps_json, player_json, pose_json, without_empty
from aimscope.repro.trimming import Surroundings, actors_around, simpler_looks
from aimscope.scene.actors import Actor
from aimscope.scene.io.format_versions import with_format
from aimscope.scene.io.read_scene import read_scene
from aimscope.scene.model import FEATURES, Scene
from aimscope.scene.settings import RULES, TODAY, TUNABLES
from aimscope.timeline.guarding import passes

USUAL_RADIUS_CM = 1000.0
_SPARE_CM = 100.0
"""Beyond the player's reach, for the pawn's body and the old server's eye."""
_MOST_VIEWS_TRIED = 200
_ANSWERS = ("overlaps", "winner", "focus", "aimRejected", "losRejected", "server", "serverTarget")


class Packed(NamedTuple):
    """A packed scene's text, how many actors it has, and what its reader should know."""

    text: str
    actors: int
    warnings: list[str]


def _views(scene: Scene, checks: Sequence[Check]) -> Iterator[Pose]:
    for check in checks:
        view = scene.player.pose
        if not isinstance(check.steps[0], Move):
            yield view
        for step in check.steps:
            if isinstance(step, Move):
                yield (view := step.aim.applied_to(view, scene.player.pawn))


def _words(value: Any) -> Iterator[str]:
    """Each text in some JSON that could name an actor or an item."""
    if isinstance(value, str):
        yield from (value, re.split("[/:]", value)[0], bare_id(value), re.sub(r"(?i)_dropped\d+.*", "", value))
    elif isinstance(value, dict | list):
        for each in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _words(each)


def _farthest_reach(scene: Scene, checks: Sequence[Check]) -> float:
    changes = (getattr(step, "changes", {}) for check in checks for step in check.steps)
    return max(scene.settings.changed(each).radius_cm for each in ({}, *changes))


def _content(scene: Scene, actors: Sequence[Actor], words: set[str], writer: ActorWriter) -> list[Any]:
    """The definitions, dialogue trees and loot profiles that those lead to."""
    library = scene.catalog.library
    names = {*(actor.definition.id for actor in actors if actor.definition), *scene.player.inventory, *words}
    needed = {each for name in names if name in library.objects for each in needed_by(name, library)}
    for tree in trees_of((each for actor in actors for each in actor.capabilities), library):
        needed.update(needed_by(tree.name, library, library.trees) if tree.name in library.trees else ())
    kept = [(registry, name) for registry, name in everything_in(library) if (registry, name.casefold()) in needed]
    for registry, name in kept:
        if registry is library.objects and (definition := library.objects.get(name)):
            writer.add_meshes_of(definition)
    return [registry.node(name).value for registry, name in kept]


def _pictures(scene: Scene, checks: Sequence[Check], folder: Path) -> Json:
    names = (step.name for check in checks for step in check.steps if isinstance(step, Screenshot))
    found = {
        name: read_bytes(file) if (file := folder / f"{name}.png").is_file() else packed_picture(scene, name)
        for name in names
    }
    return {name: base64.b64encode(data).decode() for name, data in found.items() if data}


def _written_check(written: Json, check: Check, start: Pose | None, has_pictures: bool) -> Json | None:
    """None if nothing is left that could fail."""
    if not (has_pictures or any(isinstance(step, Expect) for step in check.steps)):
        return None
    pairs = zip(check.steps, check.step_nodes, strict=True)
    steps = [node.value for step, node in pairs if has_pictures or not isinstance(step, Screenshot)]
    lead_in = [{"move": pose_json(start) | {"stance": str(start.stance)}}] if start else []
    changed: Json = with_value(with_value(written, ("name",), check.name), ("steps",), [*lead_in, *steps])
    return changed


def _differences(source: Simulation, packed: Simulation, views: Sequence[Pose], checks: list[Json]) -> Iterator[str]:
    for view in views[:_MOST_VIEWS_TRIED]:
        here, there = (decision_json(decide(each.resolver, view, each.scene.settings)) for each in (source, packed))
        if keys := [key for key in _ANSWERS if here[key] != there[key]]:
            place = ",".join(f"{each:.0f}" for each in view.location)
            yield f"At {place} the packed scene has {keys[0]} {there[keys[0]]}, and its source {here[keys[0]]}."
            break
    for check in checks:
        if (passed := passes(check, source)) != passes(check, packed):
            outcomes = ("passes", "fails") if passed else ("fails", "passes")
            yield 'The check "{}" {} in the source, but {} when packed.'.format(value_at(check, ("name",)), *outcomes)


def pack(
    scene: Scene,
    *,
    view: Pose | None = None,
    radius_cm: float | None = None,
    note: str = "",
    more_checks: Sequence[Json] = (),
    saved_at: Path | None = None,
    progress: Progress = no_progress,
) -> Packed:
    """A level, or any scene for which a radius is given, is cut down to its views' surroundings. Raises InputError."""
    if errors := capability_errors(scene):
        raise InputError(replace(errors[0], message=f"Mend this before packing. {errors[0].message}"))
    if more_checks:
        scene = replace(scene, checks=Node([*as_list(scene.checks and scene.checks.value), *more_checks], scene.name))
    checks, start, source, warnings = read_checks(scene), scene.player.pose, Simulation(scene), []
    listed = as_list(scene.checks and scene.checks.value)
    views = list(dict.fromkeys([view or start, *_views(scene, checks)]))
    words = set(_words([value_at(each, ("steps",)) for each in listed]))
    actors, is_cut = list(scene.actors), bool(scene.level or radius_cm is not None)
    starts = [*map(source.world.pivot, scene.player_starts), *scene.starts]
    if is_cut:
        radius = max(USUAL_RADIUS_CM if radius_cm is None else radius_cm, _farthest_reach(scene, checks) + _SPARE_CM)
        if radius_cm is not None and radius > radius_cm:
            warnings.append(f"The radius was raised to {radius:g} cm, since the answers depend on all within reach.")
        named = {scene.actors[place].id for word in words if (place := scene.roster.find(word)) is not None}
        points = [each.location for each in views]
        if "reachable" in map(str.casefold, words):
            points += [*starts, *map(source.world.pivot, named)]
        around = Surroundings(list(dict.fromkeys(points)), radius)
        actors = actors_around(source.world, around, named)
        starts = [each for each in starts if around.holds(each)]
        if not any(actor.interactable for actor in actors):
            warnings.append("Nothing interactable lies around its views. Choose another view, or a larger radius.")
    progress(0.3)

    has_pictures = not scene.project and len(actors) == len(scene.actors)
    if not has_pictures and any(isinstance(step, Screenshot) for check in checks for step in check.steps):
        warnings.append(
            "The checks' screenshots are left out, since a part of a level does not look as the whole does."
        )
    moved_from = start if view not in (None, start) else None
    written = (_written_check(*each, moved_from, has_pictures) for each in zip(listed, checks, strict=True))
    kept_checks = list(filter(None, written))
    writer, ids = ActorWriter(scene, (lambda each: each) if has_pictures else simpler_looks), {a.id for a in actors}
    pose = pose_json(view or start)
    if not (view or scene.level or scene.player.aimed):
        del pose["rotation"]  # It opens on its old bug.
    accepted = [
        each
        for each in as_list(scene.accepted_findings and scene.accepted_findings.value)
        if any(
            (place := scene.roster.find(word)) is not None and scene.actors[place].id in ids
            for word in _words(value_at(each, ("actor",)))
        )
    ]
    settings = {
        name: value
        for name, value in scene.settings.values.items()
        if {value} != {TODAY[name], scene.settings.today[name]}
    }
    origin = f"Packed from {scene.level.path.name if scene.level else scene.name}: only what lies around its views."
    value = {
        "format": 1,
        "name": scene.name,
        "notes": list(filter(None, (note.strip(), scene.notes, origin * (len(actors) < len(scene.actors))))),
        "player": pose | player_json(scene.player),
        "tunables": {name: value for name, value in settings.items() if name in TUNABLES},
        "rules": {name: value for name, value in settings.items() if name in RULES},
        "seed": scene.seed or None,
        "starts": list(map(list, starts)),
        "gaps": gaps_json(scene.gaps),
        "acceptedFindings": accepted,
        "engineAnswers": None if is_cut else scene.engine_answers and scene.engine_answers.value,
        "pendingChanges": as_notes(pending_changes(scene.written, scene), actors),
        "checks": kept_checks,
        "actors": list(map(writer.write, actors)),
        "definitions": _content(scene, actors, words, writer),
        "assets": writer.assets,
        "pictures": (has_pictures and _pictures(scene, checks, picture_folder(saved_at or scene.path))) or None,
    }
    features = {} if scene.features == FEATURES else {"features": list(scene.features)}
    progress(0.5)
    text = format_json(with_format(without_empty(value) | features))
    progress(0.7)
    packed = Simulation(_read_back(text))
    advice = " Pack it with a larger radius." * is_cut
    warnings += [each + advice for each in _differences(source, packed, views, kept_checks)]
    return Packed(text, len(actors), warnings)


def _read_back(text: str) -> Scene:
    origin = SceneText(Path("the packed scene"), text)
    try:
        FILE_MEGABYTES.check_in(len(text) / 1e6, origin.path)
        return read_scene(origin.root(), origin.path)
    except InputError as error:
        raise input_error(
            f"The packed scene would not open. Try a smaller radius. {error.diagnostic.message}"
        ) from None
