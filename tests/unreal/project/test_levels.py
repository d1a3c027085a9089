"""What a level is made of. Each expected value is worked out from what the test places."""

import json

import numpy as np
import pytest

from aimscope.api import open_scene
from aimscope.editing.opening import load_scene
from aimscope.geometry.raycast import ray_body
from aimscope.scene.world.world import World
from builders import corners, gap_codes, listing, opened
from writer import cottage
from writer.assets import aggregate, placed, profile, redirector, skeletal_mesh, static_mesh
from writer.package import UE51, UE57, UE427, Name, Ref, path_of, vector
from writer.project import ProjectWriter, attach, instance, root_of, save_bounds
from writer.solids import box, cube, frustum

MISSING = "/Game/Meshes/SM_Gone.SM_Gone"


def distance(level, actor, origin, direction):
    """Returns the distance along a ray to an actor's last primitive, or None if the ray misses it."""
    world = World(load_scene(level.file))
    found = ray_body(world.space, world.primitive_slots(actor)[-1], origin, direction, 1e5)
    return round(found, 3) if 0 <= found < 1e5 else None


def test_the_bundled_project_is_what_the_writer_gives(tmp_path):
    def files(folder):
        return {
            path.relative_to(folder): path.read_bytes()
            if path.suffix in (".uasset", ".umap")
            else path.read_text("utf-8")
            for path in folder.rglob("*.*")
        }

    cottage.cottage(tmp_path).save()
    assert files(tmp_path) == files(cottage.FOLDER)


@pytest.mark.parametrize("partitioned", [False, True])
@pytest.mark.parametrize("version", [UE57, UE51, UE427], ids=["5.7", "5.1", "4.27"])
def test_every_layout_gives_the_same_level(tmp_path, version, partitioned):
    project = ProjectWriter(tmp_path, version)
    plank = project.mesh("/Props/SM_Plank", [box((0, -5, 0), (100, 5, 2))], by_triangles=True)
    level = project.map("Flat", partitioned)
    level.mesh("Brett für die Tür", plank, (10, 20, 30), (0, 90, 0), (2, 1, 1))
    level.instances(
        "Row", project.mesh("SM_Cube", [cube(10)]), [instance((0, 0, 0)), instance((100, 0, 0), 2)], (0, 0, 500)
    )
    actors = opened(level)
    assert {
        name: (corners(actor), actor["primitives"][0]["collision"], actor["gaps"]) for name, actor in actors.items()
    } == {
        "Brett für die Tür": ([5, 20, 30, 15, 220, 32], "triangles", []),
        "Row": ([-10, -20, 480, 120, 20, 520], "simple", []),
    }
    assert distance(level, "Brett für die Tür", (10, 100, 100), (0, 0, -1.0)) == 68
    assert [distance(level, "Row", (x, 0, 600), (0, 0, -1.0)) for x in (0, 50, 100)] == [90, None, 80]


def test_a_child_blueprint_changes_only_what_it_sets(project):
    parent = project.blueprint("BP_Base")
    parent.component("Root", "SceneComponent")
    parent.component(
        "Leaf",
        "StaticMeshComponent",
        "Root",
        StaticMesh=project.cube,
        **placed((0, 0, 50), None, (2, 2, 2)),
        **profile("Vehicle"),
    )
    child = project.blueprint("BP_Child", parent.path)
    child.override("Leaf", "StaticMeshComponent", **placed((0, 0, 70)))
    child.component("Zone", "SphereComponent", None, SphereRadius=5.0)
    level = project.map("Flat")
    level.blueprint("Old", parent, (100, 0, 0))
    level.blueprint("New", [parent, child], (100, 0, 0))
    old, new = opened(level).values()
    assert [
        (primitive["id"], corners(primitive), primitive["profile"])
        for primitive in (*old["primitives"], *new["primitives"])
    ] == [
        ("Leaf", [80, -20, 30, 120, 20, 70], "Vehicle"),
        ("Leaf", [80, -20, 50, 120, 20, 90], "Vehicle"),
        ("Zone", [95, -5, -5, 105, 5, 5], "OverlapAllDynamic"),
    ]


@pytest.mark.parametrize("partitioned", [False, True])
def test_sockets_and_absolute_transforms(project, partitioned):
    post, level = project.mesh("SM_Post", [cube(10)], sockets={"Top": (5, 0, 100)}), project.map("Flat", partitioned)
    base = root_of(level.mesh("Post", post, (1000, 0, 0), (0, 90, 0), (2, 2, 2)))
    attach(level.mesh("Flag", project.cube, (0, 0, 1)), base, "Top")
    attach(level.mesh("Lost", project.cube), base, "Bottom")
    attach(level.mesh("Upright", project.cube, (10, 0, 0), bAbsoluteRotation=True, bAbsoluteScale=True), base)
    actors = opened(level)
    places = {
        name: np.round([actor[key] for key in ("location", "rotation", "scale")], 6).tolist()
        for name, actor in actors.items()
    }
    assert places["Flag"] == [[1000, 10, 202], [0, 90, 0], [2, 2, 2]]
    assert places["Upright"] == [[1000, 20, 0], [0, 0, 0], [1, 1, 1]]
    assert (actors["Flag"]["attachTo"], gap_codes(actors["Lost"])) == ("Post/StaticMeshComponent0", ["missing-socket"])


def test_a_child_actor_is_named_after_its_parent(project):
    level = project.map("Flat")
    panel = level.rooted("Panel", "Actor", "Root", "SceneComponent", (100, 0, 0))
    slot = panel.add("Button", "ChildActorComponent", AttachParent=root_of(panel), **placed((0, 30, 0)))
    child = level.mesh("Button_GEN_VARIABLE_CAT_2", project.cube)
    child.properties["ParentComponent"] = slot
    attach(child, slot)
    assert opened(level)["Panel.Button"]["location"] == [100, 30, 0]


def test_level_instances_nest_and_sub_levels_can_be_switched_off(project, write_scene):
    room, house, garden, street = (project.map(name, name == "Room") for name in ("Room", "House", "Garden", "Street"))
    room.mesh("Chair", project.cube, (10, 0, 0))
    house.level_instance("Room", room, (0, 0, 300), (0, 90, 0))
    garden.mesh("Bush", project.cube, (1, 2, 3))
    for x in (1000, 2000):
        street.level_instance("House", house, (x, 0, 0))
    street.sub_level(garden, (0, 500, 0))
    actors = opened(street)
    names = [*(name for name in actors if name.startswith("House.Room.Chair#")), "Bush"]
    places = [np.round(actors[name]["location"], 6).tolist() for name in names]
    assert places == [[1000, 10, 300], [2000, 10, 300], [1, 502, 3]]
    without = load_scene(write_scene({"level": str(street.file), "subLevels": {"garden": False}}))
    assert set(actors) - set(listing(without)) == {"Bush"}


def test_a_map_inside_itself_is_a_gap(project):
    level = project.map("Flat")
    level.level_instance("Again", level)
    project.save()
    assert "placed inside itself" in open_scene(level.file).warnings[0]


def test_repeated_labels_keep_their_ids_when_an_actor_is_added(project):
    level = project.map("Flat", partitioned=True)
    for x in range(3):
        level.mesh("Crate", project.cube, (x, 0, 0))
    before = opened(level)
    level.mesh("Crate", project.cube)
    assert [name.partition("#")[0] for name in before] == ["Crate"] * 3
    assert before.items() <= opened(level).items()


INI = """[/Script/Engine.CollisionProfile]
+DefaultChannelResponses=(Channel=ECC_GameTraceChannel1,DefaultResponse=ECR_Block,bTraceType=False,Name="Loot")
+Profiles=(Name="Glass",CollisionEnabled=QueryOnly,ObjectTypeName="WorldStatic",\
CustomResponses=((Channel="Visibility",Response=ECR_Ignore)))
+Profiles=(Name="Coin",CollisionEnabled=QueryOnly,ObjectTypeName="Loot",CustomResponses=,HelpMessage="a, (b)")
+EditProfiles=(Name="Trigger",CustomResponses=((Channel="Visibility")))
+ProfileRedirects=(OldName="Pane",NewName="Glass")
[CoreRedirects]
+PackageRedirects=(OldName="/Game/Old/SM_Cube",NewName="/Game/Meshes/SM_Cube")
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_projects_profiles_and_redirects(project, encoding):
    level = project.map("Flat")
    for name in ("Glass", "Coin", "Trigger", "Pane"):
        level.mesh(name, project.cube, bUseDefaultCollision=False, **profile(name))
    level.mesh("ByMesh", project.mesh("SM_Pane", [cube(1)], default_profile="Glass"))
    level.mesh("Renamed", "/Game/Old/SM_Cube.SM_Cube")
    level.mesh("Off", project.cube).properties["bActorEnableCollision"] = False
    (project.root / "Config").mkdir(parents=True)
    (project.root / "Config/DefaultEngine.ini").write_text(INI, encoding, newline="\r\n")
    actors = opened(level)
    assert {
        name: (actor["primitives"][0]["objectType"], actor["primitives"][0]["blocksVisibility"])
        for name, actor in actors.items()
    } == {
        **dict.fromkeys(("Glass", "Pane", "ByMesh"), ("WorldStatic", False)),
        "Coin": ("Loot", True),
        "Trigger": ("WorldDynamic", True),
        "Renamed": ("WorldStatic", True),
        "Off": (None, False),
    }
    assert not any(map(gap_codes, actors.values()))


def test_redirectors_are_followed_and_a_circle_is_a_gap(project):
    level = project.map("Flat")
    for name, target in {"Moved": project.cube, "A": "/Game/B.B", "B": "/Game/A.A"}.items():
        redirector(project.package(f"/Game/{name}"), target)
        level.mesh(name, f"/game/{name}.{name}")
    actors = opened(level)
    assert (gap_codes(actors["Moved"]), gap_codes(actors["A"])) == ([], ["damaged-file"])


def test_a_landscape_is_a_surface_with_its_holes(project):
    heights, holes, level = np.full((4, 4), 32768), np.zeros((4, 4), bool), project.map("Flat")
    heights[1, 2], holes[2, 0] = 32768 + 128, True
    level.landscape("Ground", {(0, 0): heights}, (0, 0, 0), None, (100, 100, 50), holes=holes)
    assert corners(opened(level)["Ground"]) == [0, 0, 0, 300, 300, 50]
    below = [
        distance(level, "Ground", (*spot, 100), (0, 0, -1.0))
        for spot in ((200, 100), (150, 50), (250, 50), (50, 250), (250, 250))
    ]
    assert below == [50, 75, 100, None, 100]


def test_bsp_volumes_and_bent_meshes_collide(project):
    level = project.map("Flat")
    level.bsp(box((0, 0, -10), (400, 400, 0)))
    level.volume("Wall", "BlockingVolume", frustum((0, 0, 0), 100, 50, 50, 4), (0, 0, 200))
    rail = {"StartTangent": vector(0, 300, 0), "EndPos": vector(0, 300, 0), "EndTangent": vector(0, 300, 0)}
    level.rooted("Rail", "SplineMeshActor", "Spline", "SplineMeshComponent", StaticMesh=project.cube, SplineParams=rail)
    saved = root_of(level.rooted("Saved", "SplineMeshActor", "Spline", "SplineMeshComponent", StaticMesh=Ref(MISSING)))
    saved.properties["BodySetup"] = saved.add("Setup", "BodySetup", AggGeom=aggregate([cube(7)]))
    assert {name: (corners(actor), actor["primitives"][0]["profile"]) for name, actor in opened(level).items()} == {
        "Wall": ([-50, -50, 200, 50, 50, 300], "InvisibleWall"),
        "Rail": ([-10, 0, -10, 10, 300, 10], "BlockAll"),
        "Saved": ([-7, -7, -7, 7, 7, 7], "BlockAll"),
        "BSP": ([0, 0, -10, 400, 400, 0], "BlockAll"),
    }
    assert distance(level, "BSP", (100, 50, 30), (0, 0, -1.0)) == 30


def test_a_skeletal_mesh_goes_by_its_bodies_or_else_by_its_bounds(project):
    level, bones = project.map("Flat"), {"root": (-1, (0, 0, 10)), "head": (0, (0, 0, 150))}
    for name, bodies in {"Clerk": {"head": cube(10)}, "Ghost": None}.items():
        mesh = skeletal_mesh(project.package(f"/Game/SK_{name}"), (70, 70, 90), bones, bodies)
        level.rooted(
            name, "SkeletalMeshActor", "SkeletalMeshComponent0", "SkeletalMeshComponent", SkinnedAsset=path_of(mesh)
        )
    assert [
        (corners(actor), actor["primitives"][0]["collision"], gap_codes(actor)) for actor in opened(level).values()
    ] == [
        ([-10, -10, 150, 10, 10, 170], "simple", ["reference-pose"]),
        ([-70, -70, -90, 70, 70, 90], "none", []),
    ]


def test_a_missing_mesh_takes_the_saved_bounds_and_is_said_once(project):
    level = project.map("Flat", partitioned=True)
    save_bounds(level.mesh("Known", MISSING, (100, 0, 0)), (100, 0, 0), (0, 0, 40), (5, 6, 40))
    for _ in range(3):
        level.mesh("Unknown", MISSING, (100, 0, 0))
    actors = {name.partition("#")[0]: actor for name, actor in opened(level).items()}
    assert [corners(actors[name]) for name in ("Known", "Unknown")] == [
        [95, -6, 0, 105, 6, 80],
        [90, -10, -10, 110, 10, 10],
    ]
    scene = open_scene(level.file)
    assert ["Known and 3 more: /Game/Meshes/SM_Gone is not on disk" in warning for warning in scene.warnings] == [True]
    near, far = (scene.resolve(location=[x, 0, 0], rotation=[0, 0, 0]) for x in (0, -900))
    assert ("gap" in near["caveats"], near["gaps"][0]["code"], "gap" in far["caveats"]) == (True, "missing-file", False)


def test_an_engine_installation_gives_its_meshes(project, tmp_path):
    level, package = project.map("Flat"), project.package("/Engine/Props/SM_Cone")
    package.file = tmp_path / "UE_5.7/Engine/Content/Props/SM_Cone.uasset"
    del project.texts["Plugins/EngineFolder/Engine.uplugin"]
    level.mesh("Cone", path_of(static_mesh(package, [cube(3)])))
    assert '"engine" in aimscope.json' in opened(level)["Cone"]["gaps"][0]["message"]
    project.settings(engine=str(tmp_path / "UE_5.7"))
    assert corners(opened(level)["Cone"]) == [-3, -3, -3, 3, 3, 3]


def test_what_cpp_sets_is_a_gap_until_a_class_describes_it(project):
    level = project.map("Flat")
    level.rooted("Coin", "/Script/Game.Pickup", "Sphere", "SphereComponent")
    level.rooted("Rope", "Actor", "Mesh", "/Script/ProceduralMeshComponent.ProceduralMeshComponent")
    actors = opened(level)
    assert (gap_codes(actors["Coin"]), "ProceduralMeshComponent" in actors["Rope"]["gaps"][0]["message"]) == (
        ["native-class"],
        True,
    )
    project.settings(classes={"Pickup": {"primitives": {"Sphere": {"collision": [{"sphere": 4}]}}}})
    coin = opened(level)["Coin"]
    assert (corners(coin), coin["gaps"]) == ([-4, -4, -4, 4, 4, 4], [])


def test_the_engines_sky_is_no_gap_and_is_not_looked_at(project):
    level = project.map("Flat")
    level.rooted("Sky", "/Engine/EngineSky/BP_Sky_Sphere.BP_Sky_Sphere_C", "Base", "SceneComponent")
    level.mesh("Dome", "/Engine/EngineSky/SM_SkySphere.SM_SkySphere", None, None, (400, 400, 400))
    level.mesh("Crate", project.cube, (5000, 5000, 0))
    project.save()
    assert open_scene(level.file).warnings == []
    assert np.linalg.norm(np.subtract(load_scene(level.file).player.pose.location, (5000, 5000, 0))) < 1000


def test_the_player_stands_on_the_floor_under_the_start(project):
    level = project.map("Flat")
    level.mesh("Floor", project.cube, (0, 0, 40), None, (50, 50, 1))
    level.player_start((100, 0, 300), 90)
    project.save()
    pose = load_scene(level.file).player.pose
    assert (pose.location, pose.rotation) == (pytest.approx((100, 0, 202), abs=0.01), (0, 90, 0))


def test_a_mesh_or_a_blueprint_opens_alone_on_a_floor(project):
    blueprint = project.blueprint("BP_Lamp")
    blueprint.component("Root", "SceneComponent")
    blueprint.component("Shade", "StaticMeshComponent", "Root", StaticMesh=project.cube, **placed((0, 0, 50)))
    project.save()
    mesh, lamp = (
        listing(load_scene(project.root / "Content" / name))
        for name in ("Meshes/SM_Cube.uasset", "Blueprints/BP_Lamp.uasset")
    )
    assert [corners(actor)[2::3] for actor in (*mesh.values(), *lamp.values())] == [
        [-10, 10],
        [-20, -10],
        [40, 60],
        [30, 40],
    ]


def test_the_actors_command_and_a_projects_default_map(project, aimscope):
    first, second = project.map("First"), project.map("Second")
    first.mesh("Crate", project.cube, (1, 2, 3)).properties["Tags"] = [Name("Heavy")]
    second.mesh("Barrel", project.cube)
    project.save()
    status, _, err = aimscope("actors", project.descriptor)
    assert (status, [line.rpartition("Maps")[2][1:] for line in err.splitlines()[1:]]) == (
        2,
        ["First.umap", "Second.umap"],
    )
    project.texts["Config/DefaultEngine.ini"] = (
        "[/Script/EngineSettings.GameMapsSettings]\nGameDefaultMap=/Game/Maps/First.First"
    )
    project.save()
    bounds = {"min": [-9, -8, -7], "max": [11, 12, 13]}
    primitive = {"id": "StaticMeshComponent0", "asset": "/Game/Meshes/SM_Cube", "instances": 1, "bounds": bounds}
    primitive |= {"collision": "simple", "profile": "BlockAll", "objectType": "WorldStatic", "blocksVisibility": True}
    assert json.loads(aimscope("actors", project.root, "StaticMeshActor_1", "--json")[1]) == [
        {"id": "Crate", "name": "StaticMeshActor_1", "class": "StaticMeshActor", "definition": None, "attachTo": None}
        | {"interactable": False, "location": [1, 2, 3], "rotation": [0, 0, 0], "scale": [1, 1, 1], "bounds": bounds}
        | {"use": None, "primitives": [primitive], "gaps": []}
    ]
    assert aimscope("actors", project.root, "Crat")[0] == 2


@pytest.mark.parametrize("command", ["resolve", "why", "audit", "lint", "compare", "map"])
def test_every_command_takes_a_map(aimscope, command):
    more = {"why": ["Key"], "compare": ["--set", "MinAimDot=0.5"]}.get(command, [])
    status, out, err = aimscope(command, cottage.FOLDER / "Content/Maps/Cottage.umap", *more)
    assert (status in (0, 1), bool(out or err)) == (True, True), err
