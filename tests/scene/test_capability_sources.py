"""Which source decides what an actor can do."""

from dataclasses import replace

import pytest

from aimscope.editing.opening import load_scene
from aimscope.scene.definitions.capabilities import ACTOR_INTERFACES, CapabilitySource, laid_over
from builders import read, scene, scenery, target

INFERRED, DEFINITION, PLACED_VALUE, CLASS_RULE, OVERRIDE = sorted(CapabilitySource)
HINGED, SLIDING, LOCKABLE = ({"type": kind, "scope": ["lid"]} for kind in ("Hinged", "Sliding", "Lockable"))
PICKUP = {"type": "Pickup", "scope": ["actor"]}


def sources(actor):
    return [(capability.type.name, capability.source) for capability in actor.capabilities]


def test_the_sources_are_in_order():
    names = [source.name for source in sorted(CapabilitySource)]
    assert names == ["INFERRED", "DEFINITION", "PLACED_VALUE", "CLASS_RULE", "OVERRIDE"]


@pytest.mark.parametrize("first", CapabilitySource)
@pytest.mark.parametrize("second", CapabilitySource)
def test_the_later_source_wins_whichever_is_applied_first(first, second):
    [winner] = laid_over((ACTOR_INTERFACES[first],), (ACTOR_INTERFACES[second],), second)
    assert winner.source is max(first, second)


def test_a_rule_keeps_what_is_not_interactable():
    actor = target("A", [0, 0, 0], capabilities=[{"type": "Audio", "scope": ["actor"]}])
    [audio] = read(scene(actor)).actors[0].capabilities
    defined = (replace(audio, source=DEFINITION), ACTOR_INTERFACES[DEFINITION])
    assert laid_over(defined, (), CLASS_RULE) == (audio,)


@pytest.fixture
def chest(project, write_scene):
    """Gives the sources of a level's chest, under a rule for its class and an override."""
    project.definition({"id": "Chest", "meshes": [{"id": "lid", "asset": project.cube}], "capabilities": [HINGED]})
    level = project.map("Hall")
    placed = level.definition("Chest", "Chest", (300, 0, 0))
    project.save()
    own_class = load_scene(level.file).roster["Chest"].classes[0]

    def listed(rule=None, override=None):
        project.save()
        keys = {"classes": {own_class: rule}, "overrides": {"Chest": override or {}}}
        return sources(load_scene(write_scene({"level": str(level.file), **keys})).roster["Chest"])

    objects = placed.package.objects
    listed.hinge = next(made for made in objects if made.outer is placed and made.kind.endswith("RotatorComponent"))
    return listed


def test_a_class_rule_beats_the_level_and_an_override_beats_the_rule(chest):
    rule = {"capabilities": [SLIDING]}
    assert chest() == [("Hinged", DEFINITION)]
    chest.hinge.properties["OpenAngle"] = 30.0
    assert chest() == [("Hinged", PLACED_VALUE)]
    assert chest(rule) == [("Sliding", CLASS_RULE)]
    assert chest(rule, {"capabilities": [PICKUP]}) == [("Pickup", OVERRIDE)]


def test_a_tick_or_a_rule_about_shapes_takes_no_capability_away(chest):
    assert chest({"interactable": True}) == chest({"profile": "BlockAll"}) == chest() != []


def test_unmarking_a_class_beats_the_level_but_not_an_override(chest):
    assert chest({"interactable": False}) == []
    assert chest({"interactable": False}, {"interactable": True}) == [("Custom", OVERRIDE)]


def test_what_the_scene_says_of_its_own_actor_beats_the_rule_which_beats_its_definition():
    definition = {"id": "Box", "meshes": [{"id": "lid", "asset": "Lid"}], "capabilities": [HINGED, LOCKABLE]}
    actors = (
        {"id": "Defined", "definition": "Box"},
        scenery("Bare", [0, 0, 0]),
        target("Written", [0, 0, 0]),
    )
    keys = {"definitions": [definition], "classes": {"BP": {"capabilities": [PICKUP]}}}
    loaded = read(scene(*(actor | {"class": "BP_C"} for actor in actors), actors[0] | {"id": "Classless"}, **keys))
    assert [sources(actor) for actor in loaded.actors] == [
        [("Pickup", CLASS_RULE)],
        [("Pickup", CLASS_RULE)],
        [("Custom", OVERRIDE)],
        [("Hinged", DEFINITION), ("Lockable", DEFINITION)],
    ]
