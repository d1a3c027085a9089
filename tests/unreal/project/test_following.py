"""Reading a level again after Unreal has saved some of its files."""

import shutil

import pytest

from aimscope.editing.opening import load_reading, load_scene
from aimscope.scene.delta import SceneDelta
from aimscope.unreal.package.package import Package
from builders import corners, listing
from writer import cottage
from writer.assets import placed
from writer.project import move
from writer.solids import cube


class Follower:
    def __init__(self, root):
        self.project = cottage.cottage(root)
        self.project.save()
        self.level = self.project.level
        self.reading = load_reading(self.level.file)

    @property
    def scene(self):
        return self.reading.scene

    def actor(self, label):
        objects = (export for package in self.project.packages.values() for export in package.objects)
        return next(export for export in objects if export.properties.get("ActorLabel") == label)

    def follow(self, *files):
        """Gives the ids in the delta, without their codes, by what became of them."""
        old = self.scene
        self.reading = self.reading.reload(changed=files)
        delta = SceneDelta.between(old.actors, self.scene.actors)._asdict()
        return {
            kind: sorted(actor.id.partition("#")[0] for actor in actors)
            for kind, actors in delta.items()
            if kind not in ("reordered", "spans") and actors
        }

    def save(self, *packages):
        self.project.save(*packages)
        changes = self.follow(*(package.file for package in packages))
        assert listing(self.scene) == listing(load_scene(self.level.file))
        return changes


@pytest.fixture
def follower(tmp_path):
    return Follower(tmp_path)


def test_a_saved_actor_is_all_that_is_read(follower, monkeypatch):
    move(table := follower.actor("Table"), (-250, 130, 0))
    follower.project.save(table.package)
    read, real = [], Package.from_file
    monkeypatch.setattr(Package, "from_file", lambda file, path: read.append(file) or real(file, path))
    assert (follower.follow(table.package.file), read) == ({"moved": ["Table"]}, [str(table.package.file)])
    assert listing(follower.scene)["TableLantern"]["location"] == [-230, 130, 77]


def test_actors_come_and_go(follower):
    new = follower.level.mesh("Bench", "/Game/Meshes/SM_Table.SM_Table")
    assert follower.save(new.package) == {"added": ["Bench"]}
    shutil.rmtree(new.package.file.parent)
    assert follower.follow(new.package.file.parent) == {"removed": ["Bench"]}


def test_a_saved_mesh_blueprint_or_inner_map_reshapes_its_users(follower):
    project = follower.project
    project.mesh("SM_Stool", [cube(5)])
    assert follower.save(project.packages["/Game/Meshes/SM_Stool"]) == {"reshaped": ["Stool", "Stool"]}
    chest = project.packages["/Game/Blueprints/BP_Chest"]
    next(export for export in chest.objects if export.name == "Chest_GEN_VARIABLE").properties |= placed((0, 0, 100))
    assert (follower.save(chest), corners(listing(follower.scene)["Chest"])[2]) == ({"reshaped": ["Chest"]}, 100)
    move(crate := follower.actor("Crate"), (1, 2, 3))
    assert follower.save(crate.package) == {"moved": ["Stack.Crate"]}


def test_a_saved_definition_or_project_file_applies(follower):
    definition, settings = (
        follower.project.root / "Content/Objects/Dresser.json",
        follower.project.root / "aimscope.json",
    )
    definition.write_text(definition.read_text().replace('"34"', '"20"'))
    follower.follow(definition)
    assert follower.scene.roster["Dresser"].capabilities[0].properties["OpenDistance"] == 20
    settings.write_text('{"classes": {"BP_Lantern": {"interactable": true}, "BP_Door": {"interactable": false}}}')
    follower.follow(settings)
    assert [follower.scene.roster[name].interactable for name in ("Lantern", "InnerDoor")] == [True, False]


@pytest.mark.parametrize("name", ["Table", "Stack.Crate"])
def test_a_half_written_file_keeps_its_actors_and_says_so_until_it_is_whole(follower, name):
    actor = follower.actor(name.rpartition(".")[2])
    actor.package.file.write_bytes(actor.package.to_bytes()[:700])
    assert follower.follow(actor.package.file) == {}
    assert ["as it was last read" in gap.message for gap in follower.scene.level.gaps] == [True]
    move(actor, (1, 2, 3))
    assert (follower.save(actor.package), follower.scene.level.gaps) == ({"moved": [name]}, ())


def test_files_saved_while_it_was_opening_are_found(follower):
    move(table := follower.actor("Table"), (1, 2, 3))
    follower.project.save(table.package, mesh := follower.project.packages["/Game/Meshes/SM_Stool"])
    assert follower.scene.project.outdated_files(lambda: False) == {table.package.file, mesh.file}
