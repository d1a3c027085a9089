"""Packs a scene into one file, and tries that file against its source before handing it over."""

import base64
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from aimscope.analysis.audit.acceptances import acceptances_json
from aimscope.analysis.lint import capability_errors
from aimscope.analysis.repro.spelling_out import ActorWriter, gaps_json, player_json, pose_json, without_empty
from aimscope.analysis.repro.trimming import Surroundings, actors_around
from aimscope.checks.pictures import packed_picture, picture_folder
from aimscope.checks.read_checks import Check, read_checks
from aimscope.checks.steps import ChangeSettings, Expect, Move, Screenshot
from aimscope.checks.timeline.regression_check import passes
from aimscope.editing.changes import as_notes, pending_changes
from aimscope.editing.loader import SceneReading
from aimscope.editing.opening import SceneText
from aimscope.editing.values import Json, as_list, value_at, with_value
from aimscope.files.diagnostics import InputError, input_error
from aimscope.files.layout import format_json
from aimscope.files.limits import FILE_MEGABYTES
from aimscope.files.nodes import Node
from aimscope.files.reading import read_bytes
from aimscope.game.explain.as_json import decision_json
from aimscope.game.gameplay.decision import decide
from aimscope.game.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Pose, Vec3
from aimscope.progress import Progress, no_progress
from aimscope.scene.actors import Actor
from aimscope.scene.definitions.registry import ContentRegistry
from aimscope.scene.definitions.sections import bare_id
from aimscope.scene.definitions.validation import everything_in, needed_by, trees_of
from aimscope.scene.json.format_versions import FORMAT
from aimscope.scene.json.read_scene import read_scene
from aimscope.scene.model import FEATURES, Scene
from aimscope.scene.settings import RULES, TODAY, TUNABLE_NAMES, Settings
from aimscope.scene.world.world import World

USUAL_RADIUS_CM = 1000.0
"""How much of a level is kept around each view, unless another radius is asked for."""
_SPARE_CM = 100.0
"""Beyond the player's reach, for the pawn's capsule and the old server's eye."""
_MOST_VIEWS_TRIED = 200
_ANSWERS = ("overlaps", "winner", "focus", "aimRejected", "losRejected", "server", "serverTarget")
"""The keys of a decision's JSON in which a packed scene must agree with its source."""

_NOTHING_INTERACTABLE = "Nothing interactable lies around its views. Choose another view, or a larger radius."
_NO_SCREENSHOTS = "The checks' screenshots are left out, since a part of a level does not look as the whole does."


class Packed(NamedTuple):
    """A packed scene's text, how many actors it has, and what its reader should know."""

    text: str
    actors: int
    warnings: list[str]


class _Source(NamedTuple):
    """A scene that is being packed, with what the later steps need to know of its checks."""

    scene: Scene
    checks: Sequence[Check]
    opening_view: Pose | None
    """The view that the packed scene opens on, if one was chosen."""
    views: list[Pose]
    """The opening view, then each other view that a check takes."""
    mentioned: set[str]
    """The words in the checks' steps that could name an actor or an item."""


class _Selection(NamedTuple):
    """The actors and the starts that go into a packed scene."""

    actors: list[Actor]
    starts: list[Vec3]
    is_cut: bool
    """Whether they were chosen by a radius, even if that left nothing out."""
    warnings: list[str]


# Reading the source


def _listed(node: Node | None) -> list[Any]:
    """Returns the JSON values of an optional list in a scene."""
    return as_list(node.value) if node else []


def _views_of_checks(scene: Scene, checks: Sequence[Check]) -> Iterator[Pose]:
    """Yields each view that the checks take, with the scene's own for a check that does not begin with a move."""
    for check in checks:
        view = scene.player.pose
        if not isinstance(check.steps[0], Move):
            yield view
        for step in check.steps:
            if isinstance(step, Move):
                view = step.aim.applied_to(view, scene.player.pawn)
                yield view


def _possible_names(value: Any) -> Iterator[str]:
    """Yields each text in some JSON, keys too, in every form in which it could name an actor or an item."""
    if isinstance(value, str):
        yield value
        yield re.split("[/:]", value)[0]  # The actor of "Actor/primitive".
        yield bare_id(value)
        yield re.sub(r"(?i)_dropped\d+.*", "", value)  # The item that a dropped actor is named after.
    elif isinstance(value, dict):
        yield from _possible_names([*value.keys(), *value.values()])
    elif isinstance(value, list):
        for item in value:
            yield from _possible_names(item)


def _actors_named(scene: Scene, names: Iterable[str]) -> set[str]:
    """Returns the ids of the actors that the names fit. A name that fits none is passed over."""
    indices = (scene.roster.find(name) for name in names)
    return {scene.actors[index].id for index in indices if index is not None}


def _read_source(scene: Scene, opening_view: Pose | None, more_checks: Sequence[Json]) -> _Source:
    """Adds `more_checks` to a scene and reads all its checks. Raises InputError, also for an error in a capability."""
    if errors := capability_errors(scene):
        raise InputError(replace(errors[0], message=f"Mend this before packing. {errors[0].message}"))
    if more_checks:
        scene = replace(scene, checks=Node([*_listed(scene.checks), *more_checks], scene.name))
    checks = read_checks(scene)
    views = [opening_view or scene.player.pose, *_views_of_checks(scene, checks)]
    steps = [value_at(written, ("steps",)) for written in _listed(scene.checks)]
    return _Source(scene, checks, opening_view, list(dict.fromkeys(views)), set(_possible_names(steps)))


# Choosing what to keep


def _farthest_reach(source: _Source) -> float:
    """Returns the longest reach that the player has, in the scene or after any step of a check."""
    settings = source.scene.settings
    reaches = [settings.radius_cm]
    for check in source.checks:
        for step in check.steps:
            if isinstance(step, ChangeSettings):
                reaches.append(settings.changed(step.changes).radius_cm)
    return max(reaches)


def _select(source: _Source, world: World, radius_cm: float | None) -> _Selection:
    """Chooses the actors and the starts to pack.

    From a level, or with a radius, these are what lies around the views and what the checks name. Otherwise it is all.
    """
    scene = source.scene
    starts = [*(world.pivot(actor_id) for actor_id in scene.player_starts), *scene.starts]
    if not scene.level and radius_cm is None:
        return _Selection(list(scene.actors), starts, is_cut=False, warnings=[])

    warnings = []
    radius = max(USUAL_RADIUS_CM if radius_cm is None else radius_cm, _farthest_reach(source) + _SPARE_CM)
    if radius_cm is not None and radius > radius_cm:
        warnings.append(f"The radius was raised to {radius:g} cm, since the answers depend on all within reach.")

    named = _actors_named(scene, source.mentioned)
    points = [view.location for view in source.views]
    if any(word.casefold() == "reachable" for word in source.mentioned):
        # A check of a route needs the floor at both of its ends.
        points += starts
        points += [world.pivot(actor_id) for actor_id in named]
    around = Surroundings(list(dict.fromkeys(points)), radius)
    actors = actors_around(world, around, named)
    if not any(actor.interactable for actor in actors):
        warnings.append(_NOTHING_INTERACTABLE)
    return _Selection(actors, [start for start in starts if around.holds(start)], is_cut=True, warnings=warnings)


# Writing each section


def _screenshots(checks: Sequence[Check]) -> list[Screenshot]:
    return [step for check in checks for step in check.steps if isinstance(step, Screenshot)]


def _checks_json(source: _Source, keeps_pictures: bool) -> list[Json]:
    """Returns the checks as JSON. Unless `keeps_pictures`, screenshots go, and so do checks with no expectation."""
    # A check starts from the opening view, so if that is another now, each first goes back to the old one.
    start = source.scene.player.pose
    lead_in = []
    if source.opening_view not in (None, start):
        lead_in.append({"move": pose_json(start) | {"stance": str(start.stance)}})

    kept = []
    for written, check in zip(_listed(source.scene.checks), source.checks, strict=True):
        if not keeps_pictures and not any(isinstance(step, Expect) for step in check.steps):
            continue
        steps = [
            node.value
            for step, node in zip(check.steps, check.step_nodes, strict=True)
            if keeps_pictures or not isinstance(step, Screenshot)
        ]
        with_name = with_value(written, ("name",), check.name)
        kept.append(with_value(with_name, ("steps",), [*lead_in, *steps]))
    return kept


def _pictures_json(source: _Source, folder: Path) -> Json:
    """Returns the checks' approved pictures in Base64 by name, each from `folder` or else from the scene's own file."""
    pictures = {}
    for screenshot in _screenshots(source.checks):
        file = folder / f"{screenshot.name}.png"
        png = read_bytes(file) if file.is_file() else packed_picture(source.scene, screenshot.name)
        if png:
            pictures[screenshot.name] = base64.b64encode(png).decode()
    return pictures


def _notes(scene: Scene, selection: _Selection, note: str) -> list[str]:
    """Returns the notes that are not empty: `note`, the scene's own, and its origin if actors were left out."""
    notes = [note.strip(), scene.notes]
    if len(selection.actors) < len(scene.actors):
        origin = scene.level.path.name if scene.level else scene.name
        notes.append(f"Packed from {origin}: only what lies around its views.")
    return [text for text in notes if text]


def _posed_player_json(source: _Source) -> Json:
    """Returns the player at the opening view as JSON."""
    scene = source.scene
    pose = pose_json(source.opening_view or scene.player.pose)
    if not (source.opening_view or scene.level or scene.player.aimed):
        del pose["rotation"]  # It opens on its old bug.
    return pose | player_json(scene.player)


def _unusual_settings(settings: Settings, names: Container[str]) -> Json:
    """Returns those of the named settings that differ from the built-in defaults or from the project's."""
    return {
        name: value
        for name, value in settings.without_a_project.items()
        if name in names and (value != TODAY[name] or value != settings.today[name])
    }


def _content_needed(source: _Source, actors: Sequence[Actor]) -> list[tuple[ContentRegistry[Any], str]]:
    """Returns the registry and id of all content that the actors, the inventory or the checks' words lead to."""
    library = source.scene.catalog.library
    names = {actor.definition.id for actor in actors if actor.definition}
    names.update(source.scene.player.inventory, source.mentioned)
    needed = set()
    for name in names:
        if name in library.objects:
            needed.update(needed_by(name, library))
    capabilities = [capability for actor in actors for capability in actor.capabilities]
    for tree in trees_of(capabilities, library):
        if tree.name in library.trees:
            needed.update(needed_by(tree.name, library, library.trees))
    return [(registry, name) for registry, name in everything_in(library) if (registry, name.casefold()) in needed]


def _actors_and_content_json(source: _Source, actors: Sequence[Actor], keeps_pictures: bool) -> Json:
    """Returns the sections "actors", "definitions" and "assets". The last holds the meshes of the other two."""
    objects = source.scene.catalog.library.objects
    writer = ActorWriter(source.scene, simplifies_looks=not keeps_pictures)
    written_actors = [writer.write(actor) for actor in actors]
    content = []
    for registry, name in _content_needed(source, actors):
        content.append(registry.node(name).value)
        definition = objects.get(name) if registry is objects else None
        if definition:
            writer.add_meshes_of(definition)
    return {"actors": written_actors, "definitions": content, "assets": writer.assets}


def _scene_json(
    reading: SceneReading, source: _Source, selection: _Selection, note: str, pictures: Path | None
) -> Json:
    """Returns the whole packed scene as JSON. `pictures` is the approved pictures' folder, or None to pack none."""
    scene = source.scene
    keeps_pictures = pictures is not None
    # The engine's answers are about the whole level, so a part of it would differ from them.
    engine_answers = None if selection.is_cut else scene.engine_answers
    sections = without_empty(
        {
            "format": FORMAT,
            "name": scene.name,
            "notes": _notes(scene, selection, note),
            "player": _posed_player_json(source),
            "detect": scene.settings.is_trace_assumed or None,
            "tunables": _unusual_settings(scene.settings, TUNABLE_NAMES),
            "rules": _unusual_settings(scene.settings, RULES),
            "seed": scene.seed or None,
            "starts": [list(start) for start in selection.starts],
            "gaps": gaps_json(scene.gaps),
            "acceptedFindings": acceptances_json(scene, {actor.id for actor in selection.actors}),
            "engineAnswers": engine_answers.value if engine_answers else None,
            "pendingChanges": as_notes(pending_changes(reading.value, scene), selection.actors),
            "checks": _checks_json(source, keeps_pictures),
            **_actors_and_content_json(source, selection.actors, keeps_pictures),
            "pictures": _pictures_json(source, pictures) if pictures else None,
        }
    )
    if scene.features != FEATURES:
        sections["features"] = list(scene.features)  # Also if it is empty, since a missing key means all features.
    return sections


# Trying the result


def _read_back(text: str) -> Scene:
    """Returns the scene that a packed text gives. Raises InputError if it would not open, as when it is too large."""
    origin = SceneText(Path("the packed scene"), text)
    try:
        FILE_MEGABYTES.check_in(len(text) / 1e6, origin.path)
        return read_scene(origin.root(), origin.path)
    except InputError as error:
        raise input_error(
            f"The packed scene would not open. Try a smaller radius. {error.diagnostic.message}"
        ) from None


def _answers_at(simulation: Simulation, view: Pose) -> Json:
    return decision_json(decide(simulation.resolver, view, simulation.scene.settings))


def _first_different_answer(original: Simulation, packed: Simulation, views: Sequence[Pose]) -> str | None:
    """Returns a sentence on the first view at which a packed scene answers unlike its source, or None."""
    for view in views[:_MOST_VIEWS_TRIED]:
        expected = _answers_at(original, view)
        found = _answers_at(packed, view)
        for key in _ANSWERS:
            if found[key] != expected[key]:
                location = ",".join(f"{coordinate:.0f}" for coordinate in view.location)
                return f"At {location} the packed scene has {key} {found[key]}, and its source {expected[key]}."
    return None


def _differences(original: Simulation, packed: Simulation, views: Sequence[Pose], checks: list[Json]) -> Iterator[str]:
    """Yields a sentence on the first view at which a packed scene differs from its source, and on each such check."""
    if difference := _first_different_answer(original, packed, views):
        yield difference
    for check in checks:
        passed_before = passes(check, original)
        if passed_before != passes(check, packed):
            before, after = ("passes", "fails") if passed_before else ("fails", "passes")
            name = value_at(check, ("name",))
            yield f'The check "{name}" {before} in the source, but {after} when packed.'


def pack(
    reading: SceneReading,
    *,
    view: Pose | None = None,
    radius_cm: float | None = None,
    note: str = "",
    more_checks: Sequence[Json] = (),
    saved_at: Path | None = None,
    progress: Progress = no_progress,
) -> Packed:
    """Returns a scene as one text that needs no other file, with a warning wherever that answers unlike the source.

    A level, or any scene for which `radius_cm` is given, is cut down to what lies around its opening view and its
    checks' views. The packed scene opens on `view`, has `note` as its first note, and has `more_checks` after its own.
    Approved pictures are looked for beside `saved_at`, or else beside the scene's file. No file is written.

    Raises InputError if a capability has an error, or if the packed scene would not open.
    """
    source = _read_source(reading.scene, view, more_checks)
    scene = source.scene
    original = Simulation(scene)
    selection = _select(source, original.world, radius_cm)
    warnings = list(selection.warnings)
    progress(0.3)

    looks_the_same = not scene.project and len(selection.actors) == len(scene.actors)
    pictures = picture_folder(saved_at or scene.path) if looks_the_same else None
    if not looks_the_same and _screenshots(source.checks):
        warnings.append(_NO_SCREENSHOTS)
    written = _scene_json(reading, source, selection, note, pictures)
    progress(0.5)
    text = format_json(written)
    progress(0.7)

    packed = Simulation(_read_back(text))
    advice = " Pack it with a larger radius." if selection.is_cut else ""
    for difference in _differences(original, packed, source.views, written.get("checks", [])):
        warnings.append(difference + advice)
    return Packed(text, len(selection.actors), warnings)
