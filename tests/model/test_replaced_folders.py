"""Folders that are deleted and restored, or swapped by a rename, while the window follows them."""

import json
import shutil

import pytest

from builders import scene, target
from writer.cottage import cottage
from writer.project import move

PROFILE = """
[/Script/Engine.CollisionProfile]
+Profiles=(Name="{}",CollisionEnabled=QueryOnly,ObjectTypeName="WorldStatic")
"""


def swapped(app, folder, spare):
    folder.rename(spare.with_name("old"))
    spare.rename(folder)


def restored_at_once(app, folder, spare):
    shutil.rmtree(folder)
    shutil.copytree(spare, folder)


def restored_once_missed(app, folder, spare):
    with app.qtbot.waitSignal(app.model.editor.changed, timeout=90_000):
        shutil.rmtree(folder)
    shutil.copytree(spare, folder)


each_way = pytest.mark.parametrize("replace", [swapped, restored_at_once, restored_once_missed])


@pytest.fixture
def project(tmp_path):
    written = cottage(tmp_path / "Work" / "Cottage 1.0")
    written.save()
    return written


@pytest.fixture
def copy_of(tmp_path):
    return lambda folder: shutil.copytree(folder, tmp_path / "spare")


def following(launch, source):
    app = launch(source)
    app.until(app.model.watcher.project.is_watching.is_set)
    return app


def save_table_at(project, x):
    objects = (export for package in project.packages.values() for export in package.objects)
    table = next(export for export in objects if export.properties.get("ActorLabel") == "Table")
    move(table, (x, 130, 0))
    project.save(table.package)


def has_table_at(app, x):
    return app.session.world.holds("Table") and round(app.session.world.pivot("Table")[0]) == x


def save_angle(project, old, new):
    definition = project.root / "Content/Objects/FrontDoor.json"
    definition.write_text(definition.read_text().replace(f'"{old}"', f'"{new}"'))


def has_angle(app, angle):
    capabilities = app.session.world.actor("FrontDoor").capabilities if app.session.world.holds("FrontDoor") else ()
    return any(capability.properties.get("OpenAngle") == angle for capability in capabilities)


@each_way
@pytest.mark.parametrize("name", ["Content", ".", "..", "Content/__ExternalActors__"])
def test_a_projects_content_is_followed_again(launch, project, copy_of, replace, name):
    app, folder = following(launch, project.level.file), (project.root / name).resolve()
    actors, gaps = len(app.session.world.scene.actors), app.session.world.scene.gaps
    replace(app, folder, copy_of(folder))
    save_table_at(project, -210)  # Before the window can have noticed.
    save_angle(project, 95, 45)
    app.until(lambda: has_table_at(app, -210) and has_angle(app, 45))
    save_table_at(project, -220)
    app.until(lambda: has_table_at(app, -220))
    save_angle(project, 45, 50)
    app.until(lambda: has_angle(app, 50))
    app.until(lambda: (len(app.session.world.scene.actors), app.session.world.scene.gaps) == (actors, gaps))
    app.until(app.panels.banner.isHidden)


@each_way
@pytest.mark.parametrize("name", ["Config", ".", "Plugins/Props/Config"])
def test_a_projects_settings_are_followed_again(launch, project, copy_of, write_scene, replace, name):
    write_scene("{}", project.root / "Plugins/Props/Props.uplugin")
    ini = project.root / "Config/DefaultEngine.ini"
    if name.startswith("Plugins"):
        ini = write_scene("", project.root / name / "DefaultProps.ini")
    app, folder = following(launch, project.level.file), project.root / name
    replace(app, folder, copy_of(folder))
    for profile in ("First", "Second"):
        ini.write_text(ini.read_text() + PROFILE.format(profile))
        app.until(lambda profile=profile: profile in app.session.world.scene.project.profiles)


def save_definition(file, name):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"id": name, "triggers": [{"id": "zone"}]}))


def follows_definitions(app, file):
    for name in ("First", "Second"):
        save_definition(file, name)
        app.until(lambda name=name: app.session.world.scene.catalog.library.objects.get(name))


@each_way
@pytest.mark.parametrize("name", ["Plugins", "Plugins/Props/Content"])
def test_a_plugins_content_is_followed_again(launch, project, copy_of, write_scene, replace, name):
    write_scene("{}", project.root / "Plugins/Props/Props.uplugin")
    save_definition(file := project.root / "Plugins/Props/Content/Thing.json", "Thing")
    app, folder = following(launch, project.level.file), project.root / name
    replace(app, folder, copy_of(folder))
    follows_definitions(app, file)


def test_a_plugin_that_is_added_is_followed(launch, project, write_scene):
    app = following(launch, project.level.file)
    write_scene("{}", project.root / "Plugins/Props/Props.uplugin")
    follows_definitions(app, project.root / "Plugins/Props/Content/Thing.json")


def test_a_folder_of_data_is_followed(launch, project):
    follows_definitions(following(launch, project.level.file), project.root / "Data/Thing.json")


def test_a_header_is_followed(launch, project, write_scene):
    project.level.rooted("Spawn", "/Script/Cottage.Spawn", "Root", "SceneComponent")
    project.save()
    app = following(launch, project.level.file)
    for parent in ("PlayerStart", "TargetPoint"):
        write_scene(f"class ASpawn : public A{parent} {{}};", project.root / "Source/Cottage/Spawn.h")
        app.until(lambda parent=parent: parent in app.session.world.actor("Spawn").classes)


def test_a_project_is_followed_again_by_a_scene_with_no_level(launch, project, copy_of, write_scene):
    app = following(launch, write_scene(scene(target("Box", [100, 0, 0])), project.root / "box.scene.json"))
    spare = copy_of(project.root)
    shutil.rmtree(project.root)
    app.until(lambda: app.session.world.scene.project is None)
    shutil.copytree(spare, project.root)
    follows_definitions(app, project.root / "Content/Thing.json")


def test_a_save_is_not_lost_to_a_reading_that_failed(launch, project, write_scene):
    app, ini = following(launch, project.level.file), project.root / "Config/DefaultEngine.ini"
    write_scene("{", project.root / "aimscope.json")
    app.until(app.panels.banner.isVisible)
    with app.qtbot.waitSignal(app.model.editor.refused, timeout=90_000):
        ini.write_text(ini.read_text() + PROFILE.format("Glass"))
    write_scene("{}", project.root / "aimscope.json")
    app.until(lambda: "Glass" in app.session.world.scene.project.profiles)


@each_way
@pytest.mark.parametrize("name", ["art/props", "art", "."])
def test_a_scenes_meshes_and_definitions_are_followed_again(launch, copy_of, write_scene, replace, name):
    def save_mesh(size):
        write_scene(f"v 0 0 0\nv {size} 0 0\nv 0 9 0\nf 1 2 3\n", "work/art/props/meshes/SM_Box.obj")

    save_mesh(2)
    box = {"id": "Box", "primitives": [{"id": "body", "asset": "SM_Box", "collisionFrom": "box"}]}
    path = write_scene(scene(box, meshFolders=["art/props/meshes"], definitions=["art/props"]), "work/a.scene.json")
    save_definition(file := path.parent / "art/props/objects/Thing.json", "Thing")
    app, folder = launch(path), path.parent / name
    replace(app, folder, copy_of(folder))
    for size in (20, 40):
        save_mesh(size)
        app.until(lambda size=size: app.session.world.actor("Box").primitives[0].geometry.bounds.extent[0] == size / 2)
    follows_definitions(app, file)


@pytest.mark.parametrize("name", ["art", "."])
def test_a_folder_that_comes_back_bit_by_bit_is_followed(launch, write_scene, name):
    path = write_scene(scene(target("Box", [100, 0, 0]), definitions=[name]), "work/a.scene.json")
    save_definition(file := path.parent / name / "deep" / "Thing.json", "Thing")
    app = launch(path)
    shutil.rmtree(file.parent)
    app.until(lambda: not app.session.world.scene.catalog.library.objects.get("Thing"))
    with app.qtbot.waitSignal(app.model.editor.changed, timeout=90_000):
        file.parent.mkdir()
    follows_definitions(app, file)
