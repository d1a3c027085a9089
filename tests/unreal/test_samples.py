"""Real projects, against what the engine itself wrote about them. They are other people's, and lie outside this one."""

import json
from functools import cache

import numpy as np
import pytest

from aimscope.api import open_scene
from aimscope.editing.opening import load_scene, open_project
from aimscope.game.explain.actor_list import actor_json
from aimscope.geometry.raycast import ray_body
from aimscope.geometry.shapes import Bounds, ShapeKind, tight_bounds
from aimscope.geometry.transforms import rotation_matrix, rotator_of_quaternion
from aimscope.scene.actors import Name
from aimscope.scene.world.world import World
from aimscope.unreal.actors.mesh_assets import physics_bodies
from aimscope.unreal.actors.placed_reader import PlacedReader
from aimscope.unreal.objects import Properties
from aimscope.unreal.package.package import Package
from aimscope.unreal.package.tails import level_actors, skeleton_of, streamed_levels
from aimscope.unreal.project.maps import read_map
from builders import ROOT

SAMPLES = ROOT.parent / "shared" / "samples" / "projects"
VIEWS = ROOT.parent / "shared" / "cases" / "projects"
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the samples are not here")
TRUTHS = sorted(path.stem for path in (SAMPLES / "truth").glob("*.json"))


@cache
def project(name):
    return open_project(SAMPLES / name)


def map_file(name, stem):
    return next((SAMPLES / name).rglob(f"{stem}.umap"))


@cache
def world_of(file):
    return World(load_scene(file))


def listed(world):
    """Returns each actor's JSON by its object name. Of two with one name, it keeps the opened map's own."""
    return {actor.object_name: actor_json(world, actor) for actor in reversed(world.scene.actors)}


def corners(bounds):
    return [*bounds["min"], *bounds["max"]]


def level_of(file):
    """Returns the World object and the Level object of a map's file."""
    package = Package.from_file(str(file), "/Game/Map")
    world = next(export for export in package.exports_under(0) if export.class_name == "World")
    return world, next(export for export in world.children if export.class_name == "Level")


@pytest.mark.parametrize("file", sorted(SAMPLES.rglob("*.umap")), ids=lambda file: file.stem)
def test_every_map_opens_with_nothing_damaged(file):
    codes = {group.gap.code for group in world_of(file).scene.gap_groups}
    assert codes.isdisjoint({"damaged-file", "newer-version", "stale-placement", "missing-parent", "no-oodle"})


@pytest.mark.parametrize("name", TRUTHS)
def test_actors_and_instances_are_where_the_engine_saved_them(name):
    for package, truth in json.loads((SAMPLES / "truth" / f"{name}.json").read_bytes())["maps"].items():
        ours = listed(world_of(project(name).mounts.file_of(package)))
        for actor in truth["actors"]:
            if actor.get("boundsComparable"):
                assert corners(ours[actor["name"]]["bounds"]) == pytest.approx(corners(actor["bounds"]), abs=0.1), (
                    actor["name"]
                )
            if actor.get("transformComparable") and actor["name"] in ours:
                own, theirs = ours[actor["name"]], actor["transform"]
                assert [*own["location"], *own["scale"]] == pytest.approx(
                    [*theirs["location"], *theirs["scale"]], abs=0.01
                ), actor["name"]
                turn = rotation_matrix(rotator_of_quaternion(*theirs["quaternion"]))
                assert rotation_matrix(tuple(own["rotation"])) == pytest.approx(turn, abs=1e-5), actor["name"]
            else:
                assert not actor.get("transformComparable"), actor["name"]
        for component in (record for record in truth["instancedComponents"] if record["comparable"]):
            own = next(
                primitive
                for primitive in ours[component["actor"]]["primitives"]
                if primitive["id"] == component["component"]
            )
            assert corners(own["bounds"]) == pytest.approx(corners(component["bounds"]), abs=0.1)


@pytest.mark.parametrize("name", TRUTHS)
def test_meshes_have_the_sizes_and_counts_of_their_tags(name):
    for path, truth in json.loads((SAMPLES / "truth" / f"{name}.json").read_bytes())["meshes"].items():
        mesh, tags = project(name).mesh(path), truth["tags"]
        geometry = mesh.geometry
        if truth["sizeComparable"]:
            assert np.multiply(geometry.bounds.extent, 2) == pytest.approx(
                list(map(float, tags["ApproxSize"].split("x"))), abs=0.501
            ), path
        if truth["trianglesComparable"]:
            drawn = geometry.visual[0].mesh
            counts = (drawn.face_count, int(drawn.face_normals().any(axis=1).sum()))
            assert int(tags["NaniteTriangles" if tags.get("NaniteEnabled") == "True" else "Triangles"]) in counts, path
        by_triangles = [shape.kind for shape in geometry.shapes] == [ShapeKind.TRIANGLES]
        if "CollisionComplexity" in tags:
            assert by_triangles == (tags["CollisionComplexity"] == "CTF_UseComplexAsSimple"), path
        if "CollisionPrims" in tags and not by_triangles:
            assert len(geometry.shapes) == int(tags["CollisionPrims"]), path
        if "DefaultCollision" in tags:
            assert (mesh.body.profile or "BlockAll") == tags["DefaultCollision"], path


@pytest.mark.parametrize("name", sorted(path.name.removesuffix(".views.json") for path in VIEWS.glob("*.views.json")))
def test_the_views_give_their_winners(name):
    scene = open_scene(VIEWS / f"{name}.scene.json")
    names = {actor.id: actor.object_name for actor in load_scene(VIEWS / f"{name}.scene.json").actors}
    for view in json.loads((VIEWS / f"{name}.views.json").read_bytes()):
        first = scene.resolve(location=view["location"], rotation=view["rotation"])["actors"][0]
        assert (names[first["actor"]], first["verdict"]) == (view["winner"], "winner"), view
        assert first["hitDistance"] == pytest.approx(view["hitDistance"], abs=0.5), view


@pytest.mark.parametrize(
    ("name", "stem", "label", "tiles", "side", "box", "sample", "point", "total"),
    [
        (
            "als",
            "L_Als_Playground",
            "Landscape1",
            4,
            64,
            (-1000, 1000, -38.625, 1016, 3016, 158),
            (10, 20, 32517),
            (-840, 1320, 18.625),
            134029060,
        ),
        (
            "alsv4",
            "ALS_DemoLevel",
            "Landscape1",
            4,
            64,
            (-1000, 1000, -80.875, 1016, 3016, 148.375),
            (10, 20, 32329),
            (-840, 1320, -4.875),
            132258253,
        ),
        (
            "terrain",
            "LV_Isolines",
            "LandscapeStreamingProxy_1_4_0",
            4,
            127,
            (-75600, 0, 7.03125, -50400, 25200, 4389.84375),
            (5, 10, 33797),
            (-75100, 1000, 903.90625),
            None,
        ),
        (
            "tank",
            "BattleGround",
            "Landscape",
            49,
            16,
            (-52000, -52000, -6859.375, 53000, 53000, 14655.46875),
            (5, 10, 35741),
            (-47000, -42000, 2422.65625),
            None,
        ),
    ],
)
def test_landscapes(name, stem, label, tiles, side, box, sample, point, total):
    world = world_of(map_file(name, stem))
    actor = world.scene.actors[world.scene.roster.find(label)]
    own = actor_json(world, actor)
    assert (len(own["primitives"]), corners(own["bounds"])) == (tiles, pytest.approx(box, abs=0.001))
    [part] = world.primitives_named(Name(actor.id, "LandscapeHeightfieldCollisionComponent_0"))
    heights = world.primitives[part.slot].geometry.shapes[0].mesh.heights
    assert (heights.shape, heights[sample[1], sample[0]]) == ((side, side), sample[2])
    assert total in (None, heights.sum())
    above = (float(point[0]), float(point[1]), point[2] + 100.0)
    assert ray_body(world.space, part.slot, above, (0.0, 0.0, -1.0), 1000.0) == pytest.approx(100, abs=0.001)


@pytest.mark.parametrize(
    ("name", "stem", "triangles", "area", "box", "volume"),
    [
        ("bsprooms", "RoomB", 22, 1_792_000, (-200, -200, 0, 500, 1500, 40), 32_000_000),
        ("bsprooms", "RoomEnd", 58, 1_258_388, (-400, -400, 0, 500, 400, 40), None),
        ("bsprooms", "RoomA", 402, 6_008_000, (-2500, -1500, -400, 500, 1500, 440), 171_200_000),
        ("bsprooms", "RoomC", 2115, 8_226_120, (-500, -500, 0, 500, 500, 1640), None),
        ("tank", "SpringTestBed", 12, 208_000_008, (-4341.91, -4971.40, -2040.28, 5841.91, 4911.40, 1600.28), None),
    ],
)
def test_bsp(name, stem, triangles, area, box, volume):
    world = world_of(file := map_file(name, stem))
    ours = world.actor("BSP").primitives[0].geometry.shapes[0].mesh.corners()
    a, b, c = ours.transpose(1, 0, 2)
    assert (len(ours), np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2) == (
        triangles,
        pytest.approx(area, abs=1),
    )
    assert corners(actor_json(world, world.actor("BSP"))["bounds"]) == pytest.approx(box, abs=0.01)
    assert volume is None or (a * np.cross(b, c)).sum() / 6 == pytest.approx(volume)
    key = "staticnavigablegeometry"
    assert ours.reshape(-1, 3) == pytest.approx(
        Properties(level_of(file)[1].read_properties(frozenset([key]))).points(key), abs=0.001
    )


@pytest.mark.parametrize(
    ("name", "stem", "imported", "bones", "box"),
    [
        (
            "skeletal",
            "SKM_Als",
            (0, -2.307, 91.623, 69.257, 17.861, 91.691),
            68,
            (-68.668, -20.314, -10, 68.668, 13.641, 183.209),
        ),
        ("skeletal", "SKM_Als_Camera", (-20, 0, 6.75, 60, 35, 23.25), 2, (-50, -17.5, -15, 10, 17.5, 15)),
        (
            "skeletal",
            "SKM_Als_Bow",
            (0, -7.185, 35.699, 3.860, 18.230, 122.962),
            24,
            (-1.93, -16.299, -79.33, 1.93, 1.93, 79.33),
        ),
        ("skeletal4", "Camera", (-20, 0, 6.75, 60, 35, 23.25), 2, None),
        ("skeletal4", "Bow", (0, -7.185, 35.699, 3.860, 18.230, 122.962), 24, None),
    ],
)
def test_skeletal_meshes(name, stem, imported, bones, box):
    path = project(name).mounts.package_of(next((SAMPLES / name).rglob(f"{stem}.uasset")))
    export, mesh = project(name).store.find(path), project(name).mesh(path)
    bounds, skeleton = skeleton_of(export)
    assert ([*bounds.center, *bounds.extent], len(skeleton)) == (pytest.approx(imported, abs=0.001), bones)
    if box is None:
        assert (mesh.geometry.shapes, mesh.geometry.bounds) == ((), bounds)
        return
    bodies = physics_bodies(project(name).store.find(Properties.of(export).path("physicsasset")), mesh.sockets)
    center, extent = tight_bounds([shape for _, simple in bodies for shape in simple.shapes])
    assert len(bodies) == {68: 21, 2: 1, 24: 3}[bones]
    assert [*np.subtract(center, extent), *np.add(center, extent)] == pytest.approx(box, abs=0.002)
    if stem == "SKM_Als":
        places = [*mesh.sockets["head"].location, *mesh.sockets["hand_r"].location]
        assert places == pytest.approx((0, -3.979, 165.516, -56.646, -0.335, 111.680), abs=0.001)


def test_spline_meshes():
    world = world_of(file := map_file("terrain", "LV_RacingTrack"))
    points = []
    for slot, primitive in enumerate(world.primitives):
        if primitive.id.startswith("PCGSplineMesh"):
            frame = world.frames.placed[slot]
            axes = frame["rotation"] * frame["scale"]
            points += [shape.mesh.vertices @ axes.T + frame["location"] for shape in primitive.geometry.shapes]
    points = np.concatenate(points)
    box = (-2484.29, -2541.77, -468.02, 2519.95, 2109.25, 470.02)
    assert [*points.min(axis=0), *points.max(axis=0)] == pytest.approx(box, abs=0.01)
    store = project("terrain").store
    actors = read_map(
        store.find_world(store.mounts.package_of(file)), PlacedReader(store.class_info), lambda _: None
    ).contents.actors
    specs = {
        component.name: component.geometry_spec
        for actor in actors
        for component in actor.components
        if component.geometry_spec.bend
    }
    bend = specs["PCGSplineMeshComponent_ControlRig_Arrow_3mm_6814"].bend
    bent = bend.apply(np.array([(30.1, -20.025, 1.125), (30.1, -20.025, -0.1)]), Bounds((0, 0, 0.5), (1, 1, 0.5)))
    assert len(specs) == 122
    assert bent.ravel() == pytest.approx((-1933.32, -1880.61, -99.63, -1857.28, -2040.60, -175.20), abs=0.01)


def test_sub_levels():
    counts = {
        "ManipulatorExample": 14,
        "ButtonExample": 65,
        "BoundsControlExample": 13,
        "SliderExample": 14,
        "HandConstraintTestMap": 9,
    }
    world, level = level_of(file := map_file("sublevels", "Loader"))
    assert (len(level_actors(level)), len(streamed_levels(world))) == (11, 5)
    assert list(world_of(file).scene.level.sub_levels) == list(counts)
    assert {name: len(level_actors(level_of(map_file("sublevels", name))[1])) for name in counts} == counts
    alone = sum(len(world_of(map_file("sublevels", name)).scene.actors) for name in counts)
    assert 0 < len(world_of(file).scene.actors) - alone <= 11


def test_child_actors():
    follow, buttons = (map_file("children", stem) for stem in ("FollowExample", "ButtonExample"))
    assert [len(level_actors(level_of(file)[1])) for file in (follow, buttons)] == [10, 123]
    world = world_of(follow)
    panel = world.scene.actors[world.scene.roster.find("BP_ToggleFeaturesPanel_2")].id
    assert len(world.attached_to(panel)) == 4
    assert world.pivot(f"{panel}.Button_Home") == pytest.approx((35, 0, -10), abs=0.001)
    assert world.pivot(f"{panel}.Button_Pin") == pytest.approx((35.547, 8.2, -8.497), abs=0.001)
    roster = world_of(buttons).scene.roster
    children = [actor for actor in roster.actors if "_CAT" in actor.object_name]
    assert (len(children), sum(roster[actor.attach_to.actor] in children for actor in children)) == (40, 28)
