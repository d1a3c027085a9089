"""After any edits, a World that was patched by deltas answers as one that is made afresh."""

import json
import random
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from aimscope.editing import operations
from aimscope.editing.values import with_value
from aimscope.explain.actor_list import actor_json
from aimscope.explain.as_json import decision_json
from aimscope.gameplay.decision import decide
from aimscope.gameplay.simulation import Simulation
from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import Transform, compose, rotation_matrix
from aimscope.reading.nodes import Node
from aimscope.scene.delta import SceneDelta
from aimscope.scene.hierarchy import anchor_transform
from aimscope.scene.io.read_scene import read_scene
from aimscope.scene.names import Name
from aimscope.scene.world.flags import BLOCKS_PAWN
from aimscope_app.render.render_scene import RenderScene
from builders import capability, read, scene
from random_scenes import random_actor, random_shape, random_transform, random_view

EDITS = 25


def furnished_actor(chance, name):
    actor = random_actor(chance, name)
    if chance.random() < 0.4:
        copies = [random_transform(chance, 60) for _ in range(chance.randint(1, 5))]
        chance.choice(actor["primitives"])["instances"] = copies
    if chance.random() < 0.4:
        actor["capabilities"] = [capability("Hinged", "p0", OpenAngle=70)]
    return actor


def random_edit(chance, value, world, history):
    actors, loaded = value["actors"], world.scene
    name, path = actors[place := chance.randrange(len(actors))]["id"], ("actors", place)
    free = [each for each in loaded.actors if each.id not in (name, *world.descendants([name]))]
    parent = chance.choice(free) if free else None
    anchor = parent and Name(parent.id, chance.choice([None, *(each.id for each in parent.primitives)]))
    edits = {
        "add": lambda: operations.add_actor(value, loaded, furnished_actor(chance, "New")),
        "duplicate": lambda: operations.duplicate_actor(value, loaded, name),
        # It stands in the same place, so only the order of the list decides between the two.
        "twin": lambda: operations.add_actor(value, loaded, actors[place]),
        "delete": lambda: operations.delete_actors(value, world, name) if len(actors) > 2 else value,
        "move": lambda: with_value(value, path, actors[place] | random_transform(chance, 110)),
        "reshape": lambda: with_value(value, (*path, "primitives", 0, "collision"), [random_shape(chance)]),
        "instance": lambda: with_value(
            value, (*path, "primitives", 0, "instances"), [random_transform(chance, 50) for _ in range(3)]
        ),
        "mark": lambda: operations.make_interactable(value, loaded, name),
        "attach": lambda: operations.attach(value, world, name, anchor),
        "detach": lambda: operations.attach(value, world, name, None),
        "rename": lambda: operations.rename_actor(value, loaded, name, f"Renamed{len(history)}"),
        "shuffle": lambda: value | {"actors": chance.sample(actors, len(actors))},
        "undo": lambda: chance.choice(history),
    }
    return edits[chance.choice([*edits, "attach", "attach"])]()


def is_open(simulation, actor):
    slots = simulation.movers.slots_moving(Name(actor.id))
    return any(simulation.movers.states.get(slot) == simulation.movers.at_rest(slot, True) for slot in slots)


def answers(simulation, views):
    world, settings = simulation.world, simulation.scene.settings.changed({"MinAimDot": 0.3})
    incumbents = [None, world.scene.actors[0].id]
    decisions = [
        decision_json(decide(simulation.resolver, view, settings, each)) for view in views for each in incumbents
    ]
    hits = [raycast(world.space, BLOCKS_PAWN, view.location, view.forward, 1e4) for view in views]
    return {
        "decisions": decisions,
        "rays": [(row >= 0 and str(world.part(row)), reach) for row, reach in hits],
        "actors": [actor_json(world, actor) for actor in world.present_actors()],
    }


def drawn(render_scene):
    render_scene.follow_world()
    world, items = render_scene.world, {}
    for row in np.flatnonzero(render_scene.are_shown(render_scene.primitive, frozenset())):
        looks = (render_scene.matrix[row].tolist(), render_scene.color[row].tolist())
        items.setdefault(str(world.part(render_scene.primitive[row])), []).append(looks)
    return items


@pytest.mark.parametrize("seed", range(16))
def test_a_patched_world_answers_and_draws_as_a_fresh_one(seed):
    chance = random.Random(seed)
    value = scene(*(furnished_actor(chance, f"A{number}") for number in range(6)))
    patched = Simulation(read_scene(Node(value, "edited"), Path("test.scene.json")))
    render_scene, history, winners = RenderScene(patched.world), [value], set()
    for _ in range(EDITS):
        if doors := [actor for actor in patched.scene.actors if actor.capability("Hinged")]:
            patched.set_open(Name(chance.choice(doors).id), chance.random() < 0.7)
        history.append(value := random_edit(chance, value, patched.world, history))
        edited = read_scene(Node(value, "edited"), patched.scene.path, patched.scene)
        patched.apply(edited, SceneDelta.between(patched.scene.actors, edited.actors))

        fresh = Simulation(read(json.loads(json.dumps(value))))
        for actor in edited.actors:
            if is_open(patched, actor):
                fresh.set_open(Name(actor.id), True)
        views = [random_view(chance, value) for _ in range(4)]
        expected = answers(fresh, views)
        assert answers(patched, views) == expected
        assert drawn(render_scene) == drawn(RenderScene(fresh.world))
        winners |= {each["winner"] for each in expected["decisions"]}
    assert len(winners) > 2


@pytest.mark.parametrize("seed", range(10))
def test_the_world_places_a_chain_of_attachments_where_compose_does(seed):
    """Compiled code cannot call `compose`, so this holds the two to one rule for scale and mirroring."""
    chance = random.Random(seed)
    actors = [random_actor(chance, f"A{number}") for number in range(5)]
    for parent, child in pairwise(actors):
        child["attachTo"] = chance.choice([parent["id"], f"{parent['id']}/{parent['primitives'][-1]['id']}"])
    world = Simulation(read(scene(*actors))).world
    for actor in world.actors:
        above = anchor_transform(actor.attach_to, world.actor) if actor.attach_to else Transform()
        expected, placed = compose(above, actor.local), world.transform_of(Name(actor.id))
        assert [*placed.location, *placed.scale] == pytest.approx([*expected.location, *expected.scale])
        assert rotation_matrix(placed.rotation) == pytest.approx(rotation_matrix(expected.rotation), abs=1e-7)
