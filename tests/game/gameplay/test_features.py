import pytest

from aimscope.game.gameplay.features.dialogue import conversation_of
from aimscope.game.gameplay.features.inventory import bag_of, contents_of, open_container
from aimscope.game.gameplay.service import FocusChanged, Interaction, PromptChanged
from aimscope.game.gameplay.state import Remark
from aimscope.geometry.transforms import Pose
from aimscope.scene.actors import Name
from builders import AT_ORIGIN, capability, run_ticks, simulate, target

BODY = [{"id": "body", "asset": "SM_Box"}]
ITEMS = [
    {
        "id": "Nut",
        "meshes": BODY,
        "capabilities": [capability("Pickup", InitialQuantity=5)],
        "item": {"maxStack": 3, "weight": 1, "magnitudes": {"Food": 0.1}},
    },
    {"id": "NutLarge", "item": {"maxStack": 9}},
    {"id": "Key", "meshes": BODY, "item": {"canBeDropped": False}},
    {"id": "Axe", "meshes": BODY, "item": {"equipSlotTag": "Hand"}},
    {"id": "Saw", "item": {"equipSlotTag": "Hand"}},
]


def game_with(*content, placed=(), inventory=None, tags=(), **keys):
    actors = [
        {"id": name, "definition": name.rstrip("2"), "location": [100, 60 * i, 0]} for i, name in enumerate(placed)
    ]
    player = AT_ORIGIN | {"inventory": inventory or {}, "tags": list(tags)}
    assets = {"SM_Box": {"collision": [{"box": [10, 10, 10]}]}}
    return simulate(*actors, definitions=[*ITEMS, *content], assets=assets, player=player, **keys)


def send(game, actor):
    game.hand_to_server(game.world.leading_primitive(Name(actor)))
    return game.state.served.outcome


def chest(*seeds, one_use=False, **storage):
    entries = [{"objectId": name, "quantity": count} for name, count in seeds]
    capabilities = [capability("LootContainer", OneTimeUse=one_use)]
    return {"id": "Chest", "meshes": BODY, "capabilities": capabilities, "storage": {"seedEntries": entries, **storage}}


def test_a_pickup_stacks_leaves_the_world_and_takes_the_focus_with_it():
    game = game_with(placed=["Nut"], inventory={"nut": 2})
    game.press()
    assert bag_of(game).stacks == (("Nut", 3), ("Nut", 3), ("Nut", 1))
    assert (game.state.focus, game.refresh().trace.overlaps, send(game, "Nut")) == (None, 0, "no-target")


def test_a_dropped_item_lies_ahead_and_gives_back_only_what_was_dropped():
    game = game_with(inventory={"Nut": 3, "Key": 1})
    start = game.snapshot()
    game.move(Pose((0, 0, 0), (-30, 90, 0)))
    for item in ("Nut", "Nut", "Key", "Axe"):
        game.perform("drop", item)
    assert [(actor.id, actor.local.location) for actor in game.world.present_actors()] == [
        ("Nut_dropped1", (0, 100, -50)),
        ("Nut_dropped2", (0, 100, -50)),
    ]
    game.press()
    assert bag_of(game).totals() == {"Nut": 2, "Key": 1}

    game.restore(start)
    assert game.world.present_actors() == []
    game.perform("drop", "Nut")
    assert game.refresh().trace.winner.score.point == (90, 0, -40)


def test_using_and_equipping():
    game = game_with(inventory={"Nut": 2, "Axe": 1, "Saw": 1})
    for command, item in [("use", "Nut")] * 3 + [("use", "Axe"), ("equip", "Saw"), ("equip", "Axe"), ("equip", "Key")]:
        game.perform(command, item)
    bag = bag_of(game)
    assert (bag.totals(), bag.attributes, bag.equipped) == ({"Axe": 1, "Saw": 1}, {"Food": 0.2}, {"Hand": "Axe"})
    game.perform("drop", "Axe")
    assert bag_of(game).equipped == {}


@pytest.mark.parametrize(
    ("container", "contents"),
    [
        (chest(("Nut", 4), ("Key", 1), maxWeight=4), {"Nut": 4, "Key": 1}),
        (chest(("Nut", 5), ("Key", 1), maxWeight=4), {}),
        (chest(("Nut", 1), ("Ghost", 1)), {}),
    ],
)
def test_a_container_with_any_bad_entry_starts_empty(container, contents):
    game = game_with(container, placed=["Chest"])
    assert (send(game, "Chest"), send(game, "Chest"), contents_of(game, "Chest")) == ("handled", "declined", contents)


def test_a_one_time_container_leaves_only_when_closed_empty():
    game = game_with(chest(("Nut", 4), one_use=True), placed=["Chest"])
    send(game, "Chest")
    game.press()
    assert (open_container(game), game.world.holds("Chest"), game.state.hold) == (None, True, None)
    game.perform("take", "Nut")
    assert bag_of(game).totals() == {}
    send(game, "Chest")
    game.perform("take", "Nut")
    game.press()
    assert (bag_of(game).totals(), game.world.holds("Chest")) == ({"Nut": 4}, False)


def test_loot_is_drawn_without_replacement_and_varies_with_the_seed():
    profile = {
        "profileId": "P",
        "pickCountMin": 1,
        "pickCountMax": 3,
        "entries": [{"objectId": item["id"]} for item in ITEMS],
    }
    drawn = []
    for seed in range(40):
        game = game_with(profile, chest(lootProfileId="P"), placed=["Chest"], seed=seed)
        send(game, "Chest")
        drawn.append(contents_of(game, "Chest"))
    assert {len(contents) for contents in drawn} == {1, 2, 3}
    assert {entry for contents in drawn for entry in contents.items()} == {(item["id"], 1) for item in ITEMS}


SPEAKER = {"id": "Man", "meshes": BODY, "capabilities": [capability("Dialogue", DialogueTreeAsset="/A/T.T")]}


def talking(nodes, *content, **keys):
    game = game_with(SPEAKER, {"id": "T", "startNode": "a", "nodes": nodes}, *content, placed=["Man"], **keys)
    assert send(game, "Man") == "declined"
    return game


@pytest.mark.parametrize(
    ("condition", "allowed"),
    [
        ({"type": "inventory", "id": "Nut", "quantity": 3}, True),
        ({"type": "inventory", "id": "Nut", "quantity": 4}, False),
        ({"type": "inventory", "id": "Nu"}, False),
        ({"type": "inventory", "id": "Nu", "exact": False}, True),
        ({"type": "tag", "id": "Quest.Begun"}, True),
        ({"type": "tag", "id": "Quest"}, False),
    ],
)
def test_a_condition_needs_one_stack_or_a_tag(condition, allowed):
    game = talking(
        {"a": {"options": [{"next": "$end", "condition": condition}]}}, inventory={"Nut": 5}, tags=["Quest.Begun"]
    )
    game.perform("choose", 1)
    assert (conversation_of(game) is None) == allowed


@pytest.mark.parametrize(
    ("action", "left"),
    [
        ("inventory.consume:Nut*", {"NutLarge": 5, "Nut": 1}),
        ("inventory.consume:Nut*:4", {"NutLarge": 1, "Nut": 2}),
        ("inventory.consume:Nut:3", {"NutLarge": 5, "Nut": 2}),
        ("inventory.give:key:2", {"NutLarge": 5, "Nut": 2, "Key": 2}),
        ("audio.play:song", {"NutLarge": 5, "Nut": 2}),
    ],
)
def test_inventory_actions(action, left):
    assert bag_of(talking({"a": {"actions": [action]}}, inventory={"NutLarge": 5, "Nut": 2})).totals() == left


def test_e_ends_a_conversation_and_a_new_tree_counts_from_the_next():
    second = {"id": "U", "startNode": "u", "nodes": {"u": {"options": [{}]}}}
    game = talking({"a": {"actions": ["dialogue.set_tree:/A/U.U"], "options": [{}]}}, second)
    assert (conversation_of(game).node, send(game, "Man"), conversation_of(game)) == ("a", "handled", None)
    send(game, "Man")
    assert conversation_of(game).node == "u"


def test_a_circle_of_nodes_does_not_hang():
    assert conversation_of(talking({"a": {"next": "b"}, "b": {"next": "a"}})).node == "b"


def test_a_watcher_speaks_for_its_nearest_tagged_door_and_acts_on_it():
    watcher = SPEAKER | {"capabilities": [*SPEAKER["capabilities"], capability("ActorWatcher", WatchedActorTag="D")]}
    door = {
        "id": "Door",
        "actorTags": ["D"],
        "meshes": BODY,
        "capabilities": [capability("Lockable", LockTag="L"), capability("Hinged")],
    }
    tree = {"id": "T", "startNode": "a", "nodes": {"a": {"actions": ["lock.unlock", "motion.open", "motion.open"]}}}
    game = game_with(watcher, door, tree, placed=["Man", "Door", "Door2"])
    assert [send(game, name) for name in ("Door2", "Door2", "Door")] == ["declined"] * 3
    run_ticks(game, 120)
    assert list(game.movers.displaced(frozenset(["Door", "Door2"])).values()) == [90]
    assert send(game, "Door") == "handled"
    run_ticks(game, 120)
    assert game.movers.displaced(frozenset(["Door"])) == {}


def test_the_four_older_properties_work():
    older = [
        capability("Sliding", "actor", TargetMesh="lid", OpenOffset="X=0 Y=0 Z=30", Speed=60),
        capability("Lockable", DefaultLocked=True),
    ]
    box = target("Box", [100, 0, 0], capabilities=older)
    box["primitives"].append({"id": "lid", "location": [0, 0, 20], "collision": [{"sphere": 2}]})
    game = simulate(box)
    game.hand_to_server(game.world.primitive_ref(1))
    run_ticks(game, 15)
    assert game.world.frames.placed["location"][1] == pytest.approx((100, 0, 35))
    assert (game.refresh().focus.part.primitive, game.prompt.text) == ("body", "[E] Unlock")
    assert [warning.code for warning in game.scene.warnings] == ["dropped-property"] * 4


def test_no_capability_is_an_outcome_too():
    assert send(game_with(placed=["Key"]), "Key") == "no-capability"


def test_subscribers_hear_of_focus_prompt_and_broadcast():
    game, heard = game_with(placed=["Nut"]), []
    for kind in (FocusChanged, PromptChanged, Interaction):
        game.service.subscribe(kind, heard.append)
    run_ticks(game, 30)
    assert [str(heard[0].focus), heard[1].prompt.text, len(heard)] == ["Nut/body", "[E] Pick up Nut", 2]
    game.press()
    assert {(type(event), event[0]) for event in heard[2:]} == {
        (Interaction, "Nut"),
        (FocusChanged, None),
        (PromptChanged, None),
    }


def test_a_press_is_told_stage_by_stage():
    offered = [capability(HoldSeconds=0.5, Priority=2), capability(), capability(scope="actor", Priority=9)]
    game, events = (
        simulate(target("Rail", [290, 0, 0], {"box": [200, 5, 5]}, offered), player=AT_ORIGIN | {"latency": 0.1}),
        [],
    )
    with game.listening(events.append):
        for x in (0, -22):
            game.move(Pose((x, 0, 0)))
            game.press()
            run_ticks(game, 40)
    first, second = (
        [event[2:] for event in events if isinstance(event, Remark) and event.story == story] for story in (1, 2)
    )
    assert [stage for stage, _ in first] == [
        *("input", "hold", "hold", "sent", "server", "server", "capability", "passed over", "passed over"),
        *("broadcast", "features", "outcome"),
    ]
    assert ("passed over", "Custom on body: priority 0, below 2.") in first
    assert second[-2:] == [("server", "312 cm from the pivot, limit 300: too far."), ("outcome", "out-of-range")]


def test_a_tie_between_dropped_items_owes_nothing_to_an_earlier_run():
    items = [{"id": name, "meshes": BODY, "capabilities": [capability("Pickup")], "item": {}} for name in "AB"]
    game = game_with(*items, inventory={"A": 1, "B": 1})
    for order in ("AB", "BA"):
        game.restart()
        for name in order:
            game.perform("drop", name)
        assert game.refresh().focus.part.actor == f"{order[0]}_dropped1"


def test_attributes_ignore_letter_case():
    game = game_with({"id": "Pie", "item": {"magnitudes": {"FOOD": 0.4}}}, inventory={"Nut": 1, "Pie": 1})
    for item in ("Nut", "Pie"):
        game.perform("use", item)
    assert bag_of(game).attributes == {"Food": 0.5}


def test_the_dialogue_of_the_highest_priority_speaks():
    louder = capability("Dialogue", DialogueTreeAsset="U", InteractPriority=5)
    trees = [{"id": name, "startNode": name, "nodes": {name: {"options": [{}]}}} for name in "TU"]
    game = game_with(SPEAKER | {"capabilities": [*SPEAKER["capabilities"], louder]}, *trees, placed=["Man"])
    send(game, "Man")
    assert conversation_of(game).node == "U"


def test_what_the_scene_itself_refers_to_is_validated():
    broken = {
        "id": "T",
        "startNode": "a",
        "nodes": {"a": {"options": [{"condition": {"type": "inventry", "id": "a"}}]}},
    }
    actors = [target(name, [0, 0, 0], capabilities=[capability("Dialogue", DialogueTreeAsset=name)]) for name in "TU"]
    game = simulate(*actors, definitions=[broken, {"id": "Rock"}], player={"inventory": {"Kee": 1, "Rock": 1}})
    assert sorted(warning.code for warning in game.scene.warnings) == ["bad-value", *["missing-reference"] * 3]
