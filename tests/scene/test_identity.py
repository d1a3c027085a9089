"""A scene's references stay with the actors of its level, whatever happens to the others."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aimscope.analysis.audit.acceptances import read_acceptances
from aimscope.checks.read_checks import read_checks
from aimscope.editing import operations
from aimscope.editing.opening import load_reading, load_scene, scene_text
from aimscope.files.diagnostics import InputError
from aimscope.scene.actors import Name
from aimscope.scene.hierarchy import anchor_transform
from aimscope_app.window.locate_files import BrokenScene
from writer.project import ProjectWriter
from writer.solids import cube

ROOMS = {"RoomA": 0, "RoomB": 1000, "RoomC": 2000}


@pytest.fixture
def rooms(project):
    """Returns a level with three instances of a room that has a wall and a key. Its `rooms` has the instances."""
    room, level = project.map("Room"), project.map("Main")
    level.wall, level.key = room.mesh("Wall", project.cube, (1, 0, 0)), room.mesh("Key", project.cube, (2, 0, 0))
    level.rooms = {name: level.level_instance(name, room, (x, 0, 0)) for name, x in ROOMS.items()}
    level.room = room
    return level


def write(level, **keys):
    level.project.save()
    path = level.project.root / "s.scene.json"
    path.write_text(json.dumps({"format": 3, "level": "Content/Maps/Main.umap", **keys}, indent=1))
    return path


def save(path):
    """Saves the scene as the window does."""
    document = scene_text(path).document()
    document.become(load_reading(path).value)
    document.save()


def reopened(level, path):
    level.project.save()
    return load_scene(path)


def x_of(scene, actor_id):
    return round(anchor_transform(Name(actor_id), scene.roster.__getitem__).location[0])


def id_at(scene, x):
    [found] = [actor.id for actor in scene.actors if x_of(scene, actor.id) == x]
    return found


def expecting(**expected):
    return [{"steps": [{"expect": expected}]}]


def test_a_repeated_label_gives_an_id_that_no_other_actor_changes(rooms, project):
    path = write(rooms)
    wall = id_at(load_scene(path), 1001)
    assert wall.startswith("RoomB.Wall#")
    rooms.listed.remove(rooms.rooms["RoomA"])
    second = rooms.room.mesh("Wall", project.cube, (3, 0, 0))
    assert id_at(reopened(rooms, path), 1001) == wall
    rooms.listed.remove(rooms.rooms["RoomC"])
    rooms.room.listed.remove(second)
    alone = reopened(rooms, path)
    assert id_at(alone, 1001) == "Wall"
    assert {alone.actors[alone.roster.find(name)].id for name in (wall, wall.upper(), "RoomB.Wall")} == {"Wall"}


def test_an_older_scene_means_what_it_did_and_is_saved_with_identities(rooms):
    accepted = [{"code": "unreachable", "actor": "Key_2", "reason": "A ladder leads there."}]
    keys = {"overrides": {"Wall_2": None}, "acceptedFindings": accepted, "checks": expecting(reachable={"Key": False})}
    path = write(rooms, format=2, **keys)
    old = load_scene(path)
    assert [(warning.code, warning.line) for warning in old.warnings] == [
        ("numbered-name", line) for line in (5, 10, 20)
    ]
    assert x_of(old, *read_checks(old)[0].steps[0].expected["reachable"]) == 2
    save(path)
    assert json.loads(path.read_text())["format"] == 3
    assert not load_scene(path).warnings

    rooms.listed.remove(rooms.rooms["RoomA"])
    later = reopened(rooms, path)
    assert sorted(x_of(later, actor.id) for actor in later.actors) == [1000, 1002, 2000, 2001, 2002]
    assert [x_of(later, acceptance.name.actor) for acceptance in read_acceptances(later, [])] == [1002]
    with pytest.raises(InputError, match=r"RoomA\.Key#\w+ is gone from the level"):
        read_checks(later)


def test_an_older_scene_means_what_it_did_after_its_missing_level_is_located(rooms, project):
    path = write(rooms, format=2, overrides={"Wall_2": {"location": [7, 0, 0]}})
    path.write_text(path.read_text().replace("Content/Maps/", "Elsewhere/"))
    scene = BrokenScene.of(path).mended(project.root).load().scene
    assert [warning.code for warning in scene.warnings] == ["numbered-name"]
    assert id_at(scene, 1007).startswith("RoomB.Wall")


def test_an_object_name_in_an_older_scene_means_the_first_actor_that_has_it(rooms):
    scene = load_scene(write(rooms, format=2, overrides={rooms.wall.name: {"location": [7, 0, 0]}}))
    assert id_at(scene, 7).startswith("RoomA.Wall")
    assert [warning.code for warning in scene.warnings] == ["numbered-name"]


@pytest.mark.parametrize(
    "keys",
    [
        {"overrides": {"Wall": None}},
        {"overrides": {"StaticMeshActor_1": None}},
        {"actors": [{"id": "Lamp", "attachTo": "wall"}]},
        {"acceptedFindings": [{"code": "unreachable", "actor": "Wall", "reason": "Meant."}]},
        {"checks": expecting(focus="Wall")},
        {"checks": [{"steps": [{"take": "Wall"}, {"expect": {"focus": None}}]}]},
    ],
)
def test_a_name_that_fits_several_actors_is_an_error_that_lists_them(rooms, keys):
    with pytest.raises(InputError, match=r"s\.scene\.json:\d+: .*fits 3 actors.*RoomA\.Wall#.*RoomB\.Wall#.*RoomC\."):
        read_checks(load_scene(write(rooms, **keys)))


def test_a_command_lists_the_actors_for_a_label_or_a_numbered_one(rooms, aimscope):
    path = write(rooms)
    for name in ("Key", "Key_2"):
        status, _, err = aimscope("actors", path, name)
        assert (status, "RoomB.Key#" in err) == (2, True)
    assert json.loads(aimscope("actors", path, "RoomB.Key", "--json")[1])[0]["location"] == [1002, 0, 0]


def test_every_kind_of_reference_follows_a_rename(project):
    level = project.map("Main")
    old, other = level.mesh("Old", project.cube), level.mesh("Other", project.cube)
    primitive = "Old/StaticMeshComponent0"
    expected = {"focus": primitive, "winner": "Old", "container": "Old", "executed": [f"{primitive}:Hinged"]}
    expected |= {"verdicts": {"Old": "winner"}, "reachable": {primitive: True}, "inventory": {"Old": 1}}
    steps = [{key: "Old"} for key in ("setFocus", "send", "open", "shut", "take", "drop", "use", "equip", "unequip")]
    capabilities = [{"type": "Pickup", "scope": ["actor"]}, {"type": "Hinged", "scope": ["StaticMeshComponent0"]}]
    keys = {
        "overrides": {"Old": {"capabilities": capabilities}, "Other": {"attachTo": primitive}},
        "actors": [{"id": "Own", "attachTo": "Old"}],
        "acceptedFindings": [{"code": "unreachable", "actor": primitive, "reason": "Meant."}],
        "checks": [{"steps": [*steps, {"expect": expected}]}],
    }
    path = write(level, **keys)
    save(path)
    old.properties["ActorLabel"], other.properties["ActorLabel"] = "New", "Old"
    scene = reopened(level, path)
    wanted = json.loads(json.dumps(keys).replace("Old", "New").replace("Other", "Old"))
    assert {key: load_reading(path).value[key] for key in keys} == wanted
    assert (scene.warnings, len(read_checks(scene))) == ((), 1)


def test_a_reference_to_an_actor_that_is_gone_never_passes_to_its_namesake_and_returns_with_it(project):
    level = project.map("Main")
    first = level.mesh("Vase", project.cube, (1, 0, 0))
    path = write(level, overrides={"Vase": {"location": [9, 0, 0]}})
    save(path)
    level.listed.remove(first)
    level.mesh("Vase", project.cube, (2, 0, 0))
    scene = reopened(level, path)
    assert x_of(scene, "Vase") == 2
    assert ["Vase is gone" in warning.message for warning in scene.warnings] == [True]
    save(path)
    level.listed.append(first)
    scene = reopened(level, path)
    assert (sorted(x_of(scene, actor.id) for actor in scene.actors), scene.warnings) == ([2, 9], ())


def test_an_actor_without_a_guid_is_known_by_its_object_name_also_once_it_has_one(project):
    level = project.map("Main")
    vase = level.mesh("Vase", project.cube)
    guid = vase.properties.pop("ActorGuid")
    path = write(level, overrides={"Vase": {"location": [9, 0, 0]}})
    save(path)
    vase.properties["ActorLabel"] = "Urn"
    assert x_of(reopened(level, path), "Urn") == 9
    vase.properties["ActorGuid"] = guid
    assert x_of(reopened(level, path), "Urn") == 9


def test_copies_that_share_a_guid_are_told_apart(project):
    level = project.map("Main")
    first, second = level.mesh("Vase", project.cube, (1, 0, 0)), level.mesh("Urn", project.cube, (2, 0, 0))
    second.properties["ActorGuid"] = first.properties["ActorGuid"]
    path = write(level, overrides={"Vase": {"location": [8, 0, 0]}, "Urn": {"location": [9, 0, 0]}})
    save(path)
    level.listed.remove(first)
    scene = reopened(level, path)
    assert (x_of(scene, "Urn"), len(scene.warnings)) == (9, 1)


def test_two_keys_for_one_actor_both_survive(rooms):
    reading = load_reading(write(rooms, overrides={"RoomB.Key": None, "roomb.key": {"scale": 2}}))
    scene = reading.scene
    assert list(reading.value["overrides"].values()) == [None, {"scale": 2}]
    assert "duplicate-key" in [warning.code for warning in scene.warnings]


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(("own", "gained"), [("Wall_2", "Wall"), ("Lamp", "Lamp"), ("Lamp", "LAMP")])
def test_an_actor_that_the_scene_adds_never_clashes_with_one_that_the_level_gains(project, version, own, gained):
    level = project.map("Main")
    level.mesh("Wall", project.cube, (1, 0, 0))
    path = write(level, format=version, actors=[{"id": own, "location": [5, 0, 0]}], checks=expecting(focus=own))
    level.mesh(gained, project.cube, (2, 0, 0))
    scene = reopened(level, path)
    assert (sorted(x_of(scene, actor.id) for actor in scene.actors), scene.warnings) == ([1, 2, 5], ())
    assert x_of(scene, read_checks(scene)[0].steps[0].expected["focus"]) == 5


def test_an_actor_of_the_scene_may_take_the_place_of_one_of_the_level(project):
    level = project.map("Main")
    level.mesh("Wall", project.cube)
    own = [{"id": "Wall", "location": [5, 0, 0]}]
    path = write(level, format=2, overrides={"Wall": None}, actors=own, checks=expecting(focus="Wall"))
    for _ in range(2):
        scene = load_scene(path)
        assert ([x_of(scene, actor.id) for actor in scene.actors], scene.warnings) == ([5], ())
        assert read_checks(scene)[0].steps[0].expected == {"focus": "Wall"}
        save(path)


def test_the_window_gives_no_new_actor_a_name_of_the_level(rooms):
    reading = load_reading(write(rooms, actors=[{"id": "Lamp"}]))
    scene = reading.scene
    assert operations.duplicate_actor(reading.value, scene, id_at(scene, 1001))["actors"][1]["id"] == "Wall_2"
    with pytest.raises(ValueError, match="The level has"):
        operations.rename_actor(reading.value, scene, "Lamp", "roomb")


def test_the_project_file_is_found_in_any_letter_case(rooms, project):
    project.texts["Aimscope.json"] = json.dumps({"tunables": {"InteractionRadius": 50}})
    scene = load_scene(write(rooms))
    assert scene.settings.radius_cm == 50
    assert "Aimscope.json" in [file.name for file in scene.project.settings_files]


class Shifting:
    """A level with a sub-level and instances of a room. Each actor's X in the world tells who it is."""

    def __init__(self, root):
        self.project = project = ProjectWriter(root)
        self.mesh = project.mesh("SM_Cube", [cube(10)])
        self.maps = self.main, self.cellar, self.room = [project.map(name) for name in ("Main", "Cellar", "Room")]
        self.main.sub_level(self.cellar)
        self.count = 0
        for level in self.maps:
            for label in ("A", "A", "B"):
                self.add(level, label)
        for level, label in ((self.main, "A"), (self.main, "Room"), (self.cellar, "Room")):
            self.instance(level, label)

    def add(self, level, label):
        self.count += 1
        level.mesh(label, self.mesh, (self.count, 0, 0))

    def instance(self, level, label):
        self.count += 1
        level.level_instance(label, self.room, (1000 * self.count, 0, 0))

    def change(self, kind, which, index, label):
        level = self.maps[which]
        if kind == "add":
            self.add(level, label)
        elif kind == "instance":
            self.instance(self.maps[which % 2], label)
        elif level.listed:
            actor = level.listed.pop(index % len(level.listed))
            if kind == "rename":
                actor.properties["ActorLabel"], actor.name = label, f"{actor.name}x"
            if kind != "delete":
                level.listed.insert(0, actor)


CHANGES = st.tuples(
    st.sampled_from(["add", "instance", "delete", "rename", "reorder"]),
    st.integers(0, 2),
    st.integers(0, 8),
    st.sampled_from(["A", "a", "B", "A_2", "Room", "Room.A", "Cellar", "A (gone)", "StaticMeshActor_1"]),
)


@settings(max_examples=40)
@given(st.lists(st.lists(CHANGES, min_size=1, max_size=5), min_size=1, max_size=3))
def test_each_stored_reference_stays_with_its_actor_or_is_reported_as_gone(days):
    with tempfile.TemporaryDirectory() as folder:
        level = Shifting(Path(folder))
        first = load_scene(write(level.main))
        first_xs = {actor.id: x_of(first, actor.id) for actor in first.actors}
        accepted = [{"code": "unreachable", "actor": name, "reason": str(x)} for name, x in first_xs.items()]
        # A distance along Y marks each actor with where it was.
        overrides = {name: {"location": [first.roster[name].local.location[0], x, 0]} for name, x in first_xs.items()}
        path = write(level.main, acceptedFindings=accepted, overrides=overrides)
        for changes in days:
            save(path)
            for change in changes:
                level.change(*change)
            scene, warnings = reopened(level.main, path), []
            now = {x_of(scene, actor.id): actor for actor in scene.actors}
            left = set(now).intersection(first_xs.values())
            assert len({actor.id.casefold() for actor in scene.actors}) == len(now)
            assert {x: y for x, actor in now.items() if (y := actor.local.location[1])} == {x: x for x in left}
            kept = {
                int(acceptance.reason): x_of(scene, acceptance.name.actor)
                for acceptance in read_acceptances(scene, warnings)
            }
            assert kept == {x: x for x in left}
            for said in (warnings, scene.warnings):
                assert ["is gone from the level" in warning.message for warning in said] == [True] * (
                    len(first_xs) - len(left)
                )
