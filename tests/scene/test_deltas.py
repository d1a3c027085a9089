"""A delta holds exactly what changed, and a World that was patched by deltas answers as one that is made afresh."""

import json
import random
import shutil
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from aimscope.bundled import SCENES, bundled_scenes
from aimscope.editing import operations
from aimscope.editing.loader import load
from aimscope.editing.opening import load_scene
from aimscope.editing.values import with_value
from aimscope.files.nodes import Node
from aimscope.game.explain.actor_list import actor_json
from aimscope.game.explain.as_json import decision_json
from aimscope.game.gameplay.decision import decide
from aimscope.game.gameplay.simulation import Simulation
from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import Transform, compose, rotation_matrix
from aimscope.scene.actors import Name
from aimscope.scene.delta import SceneDelta
from aimscope.scene.hierarchy import anchor_transform
from aimscope.scene.world.flags import BLOCKS_PAWN
from aimscope_app.render.render_scene import RenderScene
from builders import capability, read, scene, scenery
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
    index = chance.randrange(len(actors))
    name = actors[index]["id"]
    path = ("actors", index)
    free = [actor for actor in loaded.actors if actor.id not in (name, *world.descendants([name]))]
    parent = chance.choice(free) if free else None
    anchor = parent and Name(parent.id, chance.choice([None, *(primitive.id for primitive in parent.primitives)]))
    edits = {
        "add": lambda: operations.add_actor(value, loaded, furnished_actor(chance, "New")),
        "duplicate": lambda: operations.duplicate_actor(value, loaded, name),
        # It stands in the same place, so only the order of the list decides between the two.
        "copy in place": lambda: operations.add_actor(value, loaded, actors[index]),
        "delete": lambda: operations.delete_actors(value, world, name) if len(actors) > 2 else value,
        "move": lambda: with_value(value, path, actors[index] | random_transform(chance, 110)),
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
    slots = simulation.movers.capabilities_moving(Name(actor.id))
    return any(simulation.movers.states.get(slot) == simulation.movers.at_rest(slot, True) for slot in slots)


def answers(simulation, views):
    world, settings = simulation.world, simulation.scene.settings.changed({"MinAimDot": 0.3})
    incumbents = [None, world.scene.actors[0].id]
    decisions = [
        decision_json(decide(simulation.resolver, view, settings, incumbent))
        for view in views
        for incumbent in incumbents
    ]
    hits = [raycast(world.space, BLOCKS_PAWN, view.location, view.forward, 1e4) for view in views]
    return {
        "decisions": decisions,
        "rays": [(str(world.primitive_ref(slot)) if slot >= 0 else None, reach) for slot, reach in hits],
        "actors": [actor_json(world, actor) for actor in world.present_actors()],
    }


def drawn(render_scene):
    render_scene.follow_world()
    world, items = render_scene.world, {}
    for index in np.flatnonzero(render_scene.are_shown(render_scene.primitive, frozenset())):
        looks = (render_scene.matrix[index].tolist(), render_scene.color[index].tolist())
        items.setdefault(str(world.primitive_ref(render_scene.primitive[index])), []).append(looks)
    return items


@pytest.mark.parametrize("seed", range(16))
def test_a_patched_world_answers_and_draws_as_a_fresh_one(seed):
    chance = random.Random(seed)
    value = scene(*(furnished_actor(chance, f"A{index}") for index in range(6)))
    reading = load(Node(value, "edited"), Path("test.scene.json"))
    patched = Simulation(reading.scene)
    render_scene, history, winners = RenderScene(patched.world), [value], set()
    for _ in range(EDITS):
        if doors := [actor for actor in patched.scene.actors if actor.capability("Hinged")]:
            patched.set_open(Name(chance.choice(doors).id), chance.random() < 0.7)
        value = random_edit(chance, value, patched.world, history)
        history.append(value)
        reading = reading.reload(value)
        edited = reading.scene
        patched.apply(edited, SceneDelta.between(patched.scene.actors, edited.actors))

        fresh = Simulation(read(json.loads(json.dumps(value))))
        for actor in edited.actors:
            if is_open(patched, actor):
                fresh.set_open(Name(actor.id), True)
        views = [random_view(chance, value) for _ in range(4)]
        expected = answers(fresh, views)
        assert answers(patched, views) == expected
        assert drawn(render_scene) == drawn(RenderScene(fresh.world))
        winners |= {decision["winner"] for decision in expected["decisions"]}
    assert len(winners) > 2


@pytest.mark.parametrize("seed", range(10))
def test_the_world_places_a_chain_of_attachments_where_compose_does(seed):
    """Compiled code cannot call `compose`, so this holds the two to one rule for scale and mirroring."""
    chance = random.Random(seed)
    actors = [random_actor(chance, f"A{index}") for index in range(5)]
    for parent, child in pairwise(actors):
        child["attachTo"] = chance.choice([parent["id"], f"{parent['id']}/{parent['primitives'][-1]['id']}"])
    world = Simulation(read(scene(*actors))).world
    for actor in world.actors:
        above = anchor_transform(actor.attach_to, world.actor) if actor.attach_to else Transform()
        expected, placed = compose(above, actor.local), world.transform_of(Name(actor.id))
        assert [*placed.location, *placed.scale] == pytest.approx([*expected.location, *expected.scale])
        assert rotation_matrix(placed.rotation) == pytest.approx(rotation_matrix(expected.rotation), abs=1e-7)


def changes(old, new):
    """Returns the ids in each field of the delta between two scenes, leaving out the empty fields."""
    delta = SceneDelta.between(old.actors, new.actors)
    assert not delta.reordered
    fields = {name: getattr(delta, name) for name in ("added", "removed", "moved", "reshaped")}
    return {name: [actor.id for actor in actors] for name, actors in fields.items() if actors}


@pytest.mark.parametrize("name", bundled_scenes())
def test_two_loads_of_one_scene_do_not_differ(name):
    old, new = (load_scene(bundled_scenes()[name]) for _ in range(2))
    assert SceneDelta.between(old.actors, new.actors) == SceneDelta()


def test_two_copies_of_one_project_do_not_differ(tmp_path):
    copies = [shutil.copytree(SCENES / "cottage", tmp_path / name) for name in ("ours", "theirs")]
    old, new = (load_scene(copy / "Content" / "Maps" / "Cottage.umap") for copy in copies)
    assert len(old.actors) > 20
    assert SceneDelta.between(old.actors, new.actors) == SceneDelta()


def spike(height):
    return {"convex": [[0, 0, 0], [10, 0, 0], [0, 10, 0], [0, 0, height]]}


def spikes(height=10, spacing=50, rock_x=0):
    return read(
        scene(
            {"id": "Fence", "primitives": [{"id": "body", "asset": "Spike"}]},
            scenery("Rock", [rock_x, 0, 0], spike(30)),
            {"id": "Gate", "primitives": [{"id": "body", "asset": "Spike"}]},
            scenery("Row", [0, 0, 0], spike(40), instances=[{"location": [0, 0, 0]}, {"location": [spacing, 0, 0]}]),
            assets={"Spike": {"collision": [spike(height)]}},
        )
    )


def test_a_changed_mesh_or_instance_gives_exactly_its_users():
    assert changes(spikes(), spikes(height=11)) == {"reshaped": ["Fence", "Gate"]}
    assert changes(spikes(), spikes(spacing=51)) == {"reshaped": ["Row"]}
    assert changes(spikes(), spikes(rock_x=1)) == {"moved": ["Rock"]}


def test_a_volume_that_gets_its_own_shape_to_be_seen_by_is_reshaped():
    bare = read(scene(scenery("Zone", [0, 0, 0], spike(10), profile="Trigger")))
    seen = read(scene(scenery("Zone", [0, 0, 0], spike(10), profile="Trigger", visual=[spike(10)])))
    assert changes(bare, seen) == {"reshaped": ["Zone"]}


def chest(**storage):
    return read(scene({"id": "A", "definition": "Chest"}, definitions=[{"id": "Chest", "storage": storage}]))


def test_a_container_is_reshaped_only_if_its_loot_differs():
    loot = {"lootProfileId": "Snacks", "seedEntries": [{"objectId": "Coin"}]}
    assert changes(chest(**loot), chest(**loot)) == {}
    for other in ({"lootProfileId": "Tools"}, {"seedEntries": [{"objectId": "Key"}]}):
        assert changes(chest(**loot), chest(**loot | other)) == {"reshaped": ["A"]}
