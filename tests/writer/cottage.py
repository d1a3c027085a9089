"""The bundled example project. To write it anew, run `python -m writer.cottage` in the folder `tests`."""

import shutil

import numpy as np

from aimscope.bundled import SCENES
from aimscope.files.layout import format_json
from writer.assets import placed, profile
from writer.cottage_materials import cottage_materials
from writer.graphs import interface, on_interact, turn
from writer.project import ProjectWriter, attach, instance, root_of
from writer.solids import box, extruded, frustum

FOLDER = SCENES / "cottage"
DRAWERS = {"drawer_top": 88, "drawer_middle": 56, "drawer_bottom": 24}
_LOG = (
    "This example was written by a script, in the game's layout. No game has run.\n"
    "LogInteraction: Verbose: [InteractionTargeting] overlaps=12 candidates=2 aimRejected=0 losRejected=1 "
    "winner=InteractableActor_16 hitKind=Collision rayHitDist=91.9 aim=1.000 distance=91.9 priority=0\n"
    "LogCheatManager: BugItGo 247.000000 27.000000 88.000000 321.000000 10.000000 0.000000\n"
    "LogInteraction: Verbose: [InteractionTargeting] overlaps=13 candidates=2 aimRejected=1 losRejected=0 "
    "winner=InteractableActor_16 hitKind=Collision rayHitDist=53.4 aim=1.000 distance=53.4 priority=0\n"
    "LogCheatManager: BugItGo 431.300000 -5.000000 73.000000 296.000000 180.000000 0.000000\n"
)
_INI = """[/Script/EngineSettings.GameMapsSettings]
EditorStartupMap=/Game/Maps/Cottage.Cottage

[/Script/Engine.CollisionProfile]
+Profiles=(Name="Fence",CollisionEnabled=QueryAndPhysics,ObjectTypeName="WorldStatic",CustomResponses=((Channel="Visibility",Response=ECR_Ignore)))
"""


def _legs(x, y, height, side=6):
    return [box((a, b, 0), (a + side, b + side, height)) for a in (-x, x - side) for b in (-y, y - side)]


def _tray(x, y, height, side=2):
    walls = [box((a, -y, 0), (a + side, y, height)) for a in (-x, x - side)]
    return [box((-x, -y, 0), (x, y, side)), *walls, *(box((-x, b, 0), (x, b + side, height)) for b in (-y, y - side))]


def _wall_with_opening(left, right, sill, top):
    parts = [
        box((-8, -200, 0), (8, left, 260)),
        box((-8, right, 0), (8, 200, 260)),
        box((-8, left, top), (8, right, 260)),
    ]
    return parts + [box((-8, left, 0), (8, right, sill))] * bool(sill)


def _meshes(project):
    sides = [box((-22, y, 0), (24, y + 3, 118)) for y in (-50, 47)]
    carcass = [
        *sides,
        box((21, -50, 0), (24, 50, 118)),
        box((-25, -53, 116), (25, 53, 120)),
        box((-22, -50, 0), (24, 50, 22)),
    ]
    crown = [frustum((0, 0, 130), 260, 150, 40), frustum((0, 0, 330), 230, 105, 2)]
    trunk = frustum((0, 0, -30), 170, 22, 16)
    solids = {
        "SM_Floor": [box((-200, -200, -20), (200, 200, 0))],
        "SM_Wall": [box((-8, -200, 0), (8, 200, 260))],
        "SM_Roof": [extruded([(-240, 0), (240, 0), (0, 150)], -440, 440)],
        "SM_Door": [box((-3, 0, 0), (3, 98, 208)), box((-8, 82, 98), (8, 92, 103))],
        "SM_Dresser": carcass,
        "SM_Drawer": [*_tray(21, 46, 10), box((-24, -47, -1), (-21, 47, 27)), box((-27, -8, 12), (-24, 8, 15))],
        "SM_Key": [box((-7, -1, 0), (4, 1, 1.5)), frustum((6, 0, 0), 1.5, 3.5, 3.5, 8), box((-7, 1, 0), (-4, 4, 1.5))],
        "SM_Table": [box((-70, -45, 72), (70, 45, 77)), *_legs(64, 39, 72)],
        "SM_Stool": [frustum((0, 0, 41), 5, 19, 19), *_legs(13, 13, 41, 4)],
        "SM_Lantern": [frustum((0, 0, 0), 20, 7, 9, 6), frustum((0, 0, 20), 8, 11, 2, 6)],
        "SM_Chest": [box((-28, -48, 0), (28, 48, 44))],
        "SM_ChestLid": [box((-60, -50, 0), (0, 50, 10))],
        "SM_Crate": [box((-30, -30, 0), (30, 30, 60))],
        "SM_Fence": [
            *(box((-3, y, -20), (3, y + 10, 95)) for y in (-80, -5, 70)),
            *(box((-2, -100, z), (2, 100, z + 10)) for z in (30, 70)),
        ],
    }
    materials = cottage_materials(project)
    meshes = {name: project.mesh(name, parts, materials=materials.get(name, ())) for name, parts in solids.items()}
    for name, opening in {"SM_WallDoor": (-50, 50, 0, 210), "SM_WallWindow": (-70, 70, 100, 200)}.items():
        meshes[name] = project.mesh(name, _wall_with_opening(*opening), by_triangles=True, materials=materials[name])
    return meshes | {"SM_Pine": project.mesh("SM_Pine", [trunk, *crown], [trunk], materials=materials["SM_Pine"])}


def _definitions(project, meshes):
    drawers = [
        {"id": name, "asset": meshes["SM_Drawer"], "transform": {"location": f"(X=0 Y=0 Z={z})"}}
        for name, z in DRAWERS.items()
    ]
    slide = {
        "type": "Sliding",
        "scope": list(DRAWERS),
        "properties": {"SlideDirection": "(X=-1 Y=0 Z=0)", "OpenDistance": "34"},
    }
    project.definition(
        {"id": "Dresser", "meshes": [{"id": "body", "asset": meshes["SM_Dresser"]}, *drawers], "capabilities": [slide]}
    )
    project.definition(
        {
            "id": "CottageKey",
            "meshes": [{"id": "body", "asset": meshes["SM_Key"]}],
            "capabilities": [{"type": "Pickup", "scope": ["actor"]}],
            "sections": {"item": {"displayName": "Cottage Key", "weight": 0.02, "volume": 0.01}},
        }
    )
    hinge = {"type": "Hinged", "scope": ["door"], "properties": {"OpenAngle": "95"}}
    project.definition(
        {"id": "FrontDoor", "meshes": [{"id": "door", "asset": meshes["SM_Door"]}], "capabilities": [hinge]}
    )


def _blueprints(project, meshes):
    made = {}
    for name in ("Door", "Lantern", "Chest"):
        made[name] = project.blueprint(f"BP_{name}")
        made[name].component("Root", "SceneComponent")
        made[name].component(
            name,
            "StaticMeshComponent",
            "Root",
            StaticMesh=meshes[f"SM_{name}"],
            **placed((0, -49 * (name == "Door"), 0)),
        )
    made["Chest"].component(
        "Lid", "StaticMeshComponent", "Chest", StaticMesh=meshes["SM_ChestLid"], **placed((30, 0, 44))
    )
    usable = interface(project)
    for name, part, axis, degrees in (("Door", "Door", "yaw", 90.0), ("Chest", "Lid", "pitch", -70.0)):
        graph, event = on_interact(made[name], usable)
        swing = graph.timeline("Swing", 0.75, Angle=degrees)
        graph.back_and_forth(event, swing) >> graph.rotate(part, turn(**{axis: swing["Angle"]}))
    return made


def _ground(level, meshes):
    x, y = np.meshgrid(*[np.arange(-24, 25)] * 2)
    # Whole numbers, so that every machine writes the same bytes: flat near the house, and rising beyond the fence.
    rise = np.maximum(x * x + y * y - 150, 0) * (5 + abs((x + 2 * y) % 24 - 12)) // 36
    level.landscape("Landscape", {(0, 0): 32768 + rise}, (-2400, -2400, -15), None, (100, 100, 128))
    spots = [(-13, -6), (-15, 5), (-8, 14), (2, -14), (4, 16), (11, -12), (14, 9), (16, -3), (-7, -16), (19, 15)]
    pines = [
        instance((100 * a, 100 * b, int(rise[b + 24, a + 24]) - 15), 0.9 + i % 4 / 8) for i, (a, b) in enumerate(spots)
    ]
    level.instances(
        "Pines",
        meshes["SM_Pine"],
        pines,
        kind="/Script/Foliage.FoliageInstancedStaticMeshComponent",
        **profile("BlockAll"),
    )
    run = range(-700, 701, 200)
    posts = [instance((side, along, -15)) for side in (-800, 800) for along in run if (side, along) != (-800, -100)]
    posts += [instance((along, side, -15), along=(0.0, 1.0)) for side in (-800, 800) for along in run]
    level.instances("Fence", meshes["SM_Fence"], posts, **profile("Fence"))


def _house(level, meshes, blueprints):
    quarter = (0, 90, 0)
    for x in (-200, 200):
        level.mesh("Floor", meshes["SM_Floor"], (x, 0, 0))
        level.mesh("WindowWall", meshes["SM_WallWindow"], (x, -200, 0), quarter)
        level.mesh("SideWall", meshes["SM_Wall"], (x, 200, 0), quarter)
    level.mesh("FrontWall", meshes["SM_WallDoor"], (-400, 0, 0))
    level.mesh("InnerWall", meshes["SM_WallDoor"], (0, 0, 0))
    level.mesh("BackWall", meshes["SM_Wall"], (400, 0, 0))
    level.mesh("Roof", meshes["SM_Roof"], (0, 0, 260))
    level.definition("FrontDoor", "FrontDoor", (-400, -49, 0))
    level.blueprint("InnerDoor", blueprints["Door"], (0, 0, 0))
    dresser = level.definition("Dresser", "Dresser", (364, 40, 0))
    attach(level.definition("Key", "CottageKey", (11, 10, 2), (0, 30, 0)), dresser.components["drawer_top"])
    attach(level.blueprint("Lantern", blueprints["Lantern"], (2, 32, 120)), root_of(dresser))
    level.blueprint("Chest", blueprints["Chest"], (355, -110, 0))
    table = level.mesh("Table", meshes["SM_Table"], (-220, 130, 0))
    attach(level.blueprint("TableLantern", blueprints["Lantern"], (20, 0, 77)), root_of(table))
    for x in (-260, -180):
        level.mesh("Stool", meshes["SM_Stool"], (x, 60, 0))
    level.volume("Porch", "TriggerVolume", box((-90, -110, 0), (90, 110, 220)), (-500, 0, 0))
    level.player_start((235, 20, 92), 8)


def cottage(root):
    """`level` of the result is the cottage's own map."""
    project = ProjectWriter(root, name="Cottage")
    meshes = _meshes(project)
    _definitions(project, meshes)
    blueprints = _blueprints(project, meshes)
    stack = project.map("Crates")
    for location, yaw in (((0, 0, 0), 0), ((4, 68, 0), 12), ((0, 30, 60), -20)):
        stack.mesh("Crate", meshes["SM_Crate"], location, (0, yaw, 0))
    yard = project.map("Yard")
    yard.mesh("Ground", meshes["SM_Floor"], None, None, (3, 3, 1))
    yard.blueprint("Chest", blueprints["Chest"], (150, 0, 0))
    yard.player_start((0, 0, 92))
    yard.sub_level(stack, (160, 130, 0))
    project.level = level = project.map("Cottage", partitioned=True)
    level.level.properties |= {"bUseExternalActors": True, "bIsPartitioned": True}
    _ground(level, meshes)
    _house(level, meshes, blueprints)
    level.level_instance("Stack", stack, (-250, -280, -15), (0, 90, 0))
    project.texts["Config/DefaultEngine.ini"] = _INI
    project.texts["Saved/Logs/Cottage.log"] = _LOG
    project.texts["aimscope.json"] = format_json({"detect": True})
    return project


if __name__ == "__main__":
    shutil.rmtree(FOLDER, ignore_errors=True)
    cottage(FOLDER).save()
