"""Object definitions, as a scene places them."""

import pytest

from aimscope.api import InputError, open_scene
from aimscope.game.gameplay.simulation import Simulation
from builders import capability, read, scene

ASSETS = {"SM_Crate": {"collision": [{"box": [10, 10, 10]}], "profile": "BlockAll"}}
BODY = {"id": "body", "asset": "/Game/Props/SM_Crate.SM_Crate"}


def placed(assets=ASSETS, **definition):
    """Reads a scene that places one definition with those keys."""
    actor = {"id": "Thing", "definition": "Thing", "location": [100, 0, 0], "scale": 2}
    return read(scene(actor, definitions=[{"id": "Thing", **definition}], assets=assets))


@pytest.mark.parametrize(
    ("mesh", "object_type"),
    [
        ({}, "WorldStatic"),
        ({"physics": {}}, "PhysicsBody"),
        ({"physics": {"collisionProfile": None}}, "PhysicsBody"),
        ({"physics": {"collisionProfile": "Vehicle"}}, "Vehicle"),
        ({"physics": {}, "visibility": "SkipOwner"}, None),
        ({"kind": "Groom"}, None),
        ({"asset": "/Game/SKM_Body"}, None),
        ({"asset": "/Game/SK_Body", "kind": "StaticMesh"}, "WorldDynamic"),
    ],
)
def test_the_last_profile_rule_that_applies_wins(mesh, object_type):
    assert placed(meshes=[BODY | mesh]).actors[0].primitives[0].geometry.profile.object_type == object_type


def test_meshes_come_first_then_triggers_then_a_characters_capsule():
    meshes = [BODY | {"visibility": "Hidden"}, {"id": "driver", "role": "DriverBody"}]
    actor = placed(triggers=[{"id": "zone"}], meshes=meshes, spawnClass="/Script/Game.SomeCharacter").actors[0]
    body, driver, _, capsule = actor.primitives
    assert [primitive.id for primitive in actor.primitives] == ["body", "driver", "zone", "capsule"]
    assert (body.geometry.visual, driver.geometry.shapes) == ((), ())
    assert (capsule.geometry.profile[:2], capsule.geometry.collision[0].size) == (("Pawn", True), (23, 23, 88))
    assert not actor.interactable


def test_a_placed_scale_replaces_actor_scale_and_a_triggers_own_scale_is_ignored():
    trigger = {"id": "zone", "kind": "sphere", "radius": 10, "transform": {"scale": "(X=5 Y=5 Z=5)"}}
    decision = Simulation(placed(triggers=[trigger], actorScale=1.5)).refresh()
    assert (decision.trace.winner.score.distance_cm, decision.focus) == (80, None)


def test_a_whole_asset_path_goes_before_a_last_name():
    assets = ASSETS | {"/game/props/SM_Crate": {"collision": [{"sphere": 3}]}}
    assert placed(assets, meshes=[BODY]).actors[0].primitives[0].geometry.bounds.extent == (3, 3, 3)


def test_an_unknown_asset_is_a_named_placeholder():
    loaded = placed({}, meshes=[BODY])
    assert loaded.actors[0].primitives[0].geometry.bounds.extent == (10, 10, 10)
    assert "SM_Crate" in loaded.warnings[0].message


def test_faults_in_a_definition_are_reported_and_it_is_placed_anyway():
    capabilities = [capability("Teleport"), capability("Pickup", "actor", PickupTime="soon", Wieght=1)]
    loaded = placed(meshes=[BODY | {"parent": "later"}], capabilities=capabilities, item={})
    assert {warning.code for warning in loaded.warnings} == {
        "bad-parent",
        "unknown-capability",
        "bad-value",
        "unknown-property",
    }
    assert str(Simulation(loaded).refresh().focus) == "Thing:Pickup"


def test_a_folder_may_hold_other_and_broken_json(write_scene):
    write_scene({"ID": "Crate", "meshes": [BODY]}, "content/deep/any name.json")
    write_scene({"id": "Crate", "startNode": "a"}, "content/tree.json")
    write_scene({"id": "Crate"}, "content/object.schema.json")
    write_scene("[1, 2]", "content/list.json")
    write_scene('{"id": "Chair", ', "content/chair.json")

    def opened(definition):
        actor = {"id": "A", "definition": definition, "location": [50, 0, 0]}
        return open_scene(write_scene(scene(actor, definitions=["content"], assets=ASSETS)))

    assert opened("crate").resolve()["winner"] == "A/body"
    assert ["chair.json:1" in warning for warning in opened("crate").warnings] == [True]
    with pytest.raises(InputError, match=r"It may be in .*chair\.json:1"):
        opened("Chair")
