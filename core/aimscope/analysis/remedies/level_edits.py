"""Changes to the level itself, each tried on an edited copy of the player's surroundings."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from aimscope.analysis.carriers import would_be_carriers
from aimscope.analysis.nudges import least_move, local_after, move_words
from aimscope.analysis.reasons import Question
from aimscope.analysis.remedies.remedy import Remedy, succeeds
from aimscope.analysis.remedies.views import ViewSearch
from aimscope.analysis.surroundings import actors_in, copy_part
from aimscope.definitions.profiles import GATHERED_TYPES
from aimscope.editing import operations
from aimscope.editing.addresses import actor_path, geometry_paths
from aimscope.editing.values import Json, value_at, with_value
from aimscope.explain.phrases import name_of
from aimscope.file_formats import read_source
from aimscope.gameplay.capability_selection import select_capability
from aimscope.gameplay.decision import Decision
from aimscope.gameplay.motion import end_poses
from aimscope.reach.doors import doors_of, swung
from aimscope.reading.diagnostics import InputError
from aimscope.reading.nodes import Node
from aimscope.reading.source import ValuePath
from aimscope.scene.world.world import PrimitiveRef, World
from aimscope.targeting.resolver import Resolver
from aimscope.targeting.trace import HitKind

_MOST_PARTS = 8


def _paths(scene: Json, world: World, part: PrimitiveRef) -> tuple[ValuePath, ValuePath] | None:
    """Where the scene gives the primitive's profile, and its shapes. None if only the game's files do."""
    if part.actor not in world.scene.actor_numbers or world.primitives[part.row].geometry.placeholder:
        return None
    return geometry_paths(scene, world.scene, part.actor, part.row - world.numbers(part.actor).start)


def _to_the_target(question: Question, scene: Json) -> Iterator[tuple[str, Json]]:
    world, name = question.world, question.name
    if name.actor in world.scene.actor_numbers and not world.actor(name.actor).definition:
        if moved := len(world.numbers(name.actor)) and operations.move_pivot(
            scene, world.scene, name.actor, world.middle_of(name.actor)
        ):
            stays = ", with its hinges and slides left in place" * bool(end_poses(world.actor(name.actor)))
            yield f"Move {name.actor}'s pivot to its middle{stays}", moved
        if not any(select_capability(world, part) for part in world.parts(name)):
            scene = operations.make_interactable(scene, world.scene, name.actor)
            yield f"Make {name.actor} interactable", scene
            for text, edited in _to_its_collision(question, scene):
                yield f"Make {name.actor} interactable, and g{text[1:]}", edited
            return
    yield from _to_its_collision(question, scene)


def _to_its_collision(question: Question, scene: Json) -> Iterator[tuple[str, Json]]:
    world, name = question.world, question.name
    for part in world.parts(name)[:_MOST_PARTS]:
        if paths := _paths(scene, world, part):
            geometry, (own, shapes) = world.primitives[part.row].geometry, paths
            solid = (
                with_value(scene, (*own, "profile"), "BlockAllDynamic")
                if geometry.profile.object_type is None
                else scene
            )
            if geometry.collision != geometry.shapes and world.scene.project:
                yield f"Give {part} the profile BlockAllDynamic", solid
            elif geometry.visual and geometry.visual != geometry.collision:
                yield f"Give {part} collision where it is visible", operations.fit_collision(solid, shapes, geometry)
            if geometry.collision and geometry.profile.object_type not in GATHERED_TYPES:
                yield (
                    f"Give {part} the object type WorldDynamic",
                    with_value(scene, (*own, "objectType"), "WorldDynamic"),
                )


def _to_what_is_in_the_way(question: Question, decision: Decision, scene: Json) -> Iterator[tuple[str, Json]]:
    world, trace = question.world, decision.trace
    candidate, rival = trace.candidate(question.name.actor), trace.pick
    blocker = candidate.blocker.part if candidate and candidate.blocker else None
    if blocker and (paths := _paths(scene, world, blocker)):
        yield (
            f"Stop {name_of(blocker, world)} blocking Visibility",
            with_value(scene, (*paths[0], "blocksVisibility"), False),
        )
    if rival is None or rival.actor == question.name.actor:
        return
    part = rival.score.part
    geometry, title = world.primitives[part.row].geometry, name_of(part, world)
    if paths := _paths(scene, world, part):
        if geometry.unseen:
            yield (
                f"Switch off the collision of {title}, which is not drawn",
                with_value(scene, (*paths[0], "profile"), "NoCollision"),
            )
        if (
            rival.score.hit_kind is HitKind.BOUNDS
            and geometry.has_own_bounds
            and value_at(scene, (*paths[1], "bounds"))
        ):
            yield f"Tighten {title}'s bounds", with_value(scene, (*paths[1], "bounds"), None)
        if rival.score.hit_kind is HitKind.COLLISION and geometry.visual and geometry.visual != geometry.shapes:
            yield f"Fit {title}'s collision to what is visible", operations.fit_collision(scene, paths[1], geometry)
    if decision.focus is None and rival.actor in world.scene.actor_numbers:
        yield (
            f"Take {rival.actor} out of the level",
            operations.delete_actors(scene, world, rival.actor),
        )


def _surroundings(question: Question) -> set[str]:
    # The old server looks from the pawn's eyes, and sight may be traced to the far middle of a mesh.
    eye, reach = np.array(question.view.location), 2 * question.settings.radius_cm + 200
    return actors_in(question.world, eye - reach, eye + reach) | {question.name.actor}


def _tried_on(question: Question, edited: Json, kept: set[str]) -> Question:
    """The same question, of an edited copy."""
    world = question.world
    scene = read_source(Node(edited, str(world.scene.path)), world.scene.path, world.scene)
    return question._replace(resolver=Resolver(copy_part(world, kept, scene)))


def placement_remedies(question: Question, scene: Json, *, with_the_server: bool) -> Iterator[Remedy]:
    """Attaching it to the drawer that it lies in; failing that, the least move."""
    whole, actor, kept = question.world.scene, question.name.actor, _surroundings(question)
    if (
        actor not in whole.actor_numbers
        or math.dist(question.view.location, question.nearest_point()) > 2 * question.settings.radius_cm
    ):
        return
    world, path, old = copy_part(question.world, kept), actor_path(scene, whole, actor), whole.roster[actor].local
    for door, local in list(would_be_carriers(world, actor)):
        edited = with_value(operations.with_transform(scene, path, old, local), (*path, "attachTo"), str(door.part))
        with suppress(InputError):
            trial = _tried_on(question, edited, kept)
            doors = tuple(
                each
                for each in doors_of(trial.world, door.part.actor)
                if each.part.name == door.part.name and each.opens
            )
            with swung(trial.world, doors):
                words = f"Attach {actor} to {door.part}" + ", open that" * len(doors)
                if found := ViewSearch(trial, with_the_server=with_the_server).as_it_is_or_turned(words):
                    yield found._replace(scene=edited, doors=doors)
                    return
    on_the_copy = question._replace(resolver=Resolver(world))
    if move := least_move(world, actor, lambda: succeeds(on_the_copy, with_the_server=with_the_server)):
        yield Remedy(
            move_words(actor, move), scene=operations.with_transform(scene, path, old, local_after(world, actor, move))
        )


def level_edit_remedies(question: Question, scene: Json, *, with_the_server: bool) -> Iterator[Remedy]:
    """Changes to collision, bounds, pivots and capabilities."""
    enough: list[str] = []
    kept, decision = _surroundings(question), question.decide()
    for text, edited in (*_to_the_target(question, scene), *_to_what_is_in_the_way(question, decision, scene)):
        with suppress(InputError):
            if succeeds(_tried_on(question, edited, kept), with_the_server=with_the_server):
                if not any(text.startswith(f"{less}, and") for less in enough):
                    yield Remedy(text, scene=edited)
                enough.append(text)
