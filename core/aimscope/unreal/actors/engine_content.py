"""Tells the content that comes with Unreal from a project's own.

A mount that is not listed counts as the project's, so that a plugin which was never checked out cannot pass for the
engine's.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from aimscope.geometry.meshes import convex_hull, unit_cylinder
from aimscope.geometry.shapes import Bounds, Shape, ShapeKind, tight_bounds
from aimscope.scene.actors import Geometry
from aimscope.scene.definitions.objects import asset_key

_BASIC_EXTENT = (50.0, 50.0, 50.0)
"""The engine's basic shapes are 1 m wide."""
_SKY_SPHERE_EXTENT = (4096.0, 4096.0, 4096.0)


@cache
def _cone() -> Shape:
    """Returns the hull of the engine's basic cone."""
    cylinder = unit_cylinder().vertices
    base = cylinder[cylinder[:, 2] < 0]
    tip = (0.0, 0.0, 1.0)
    return Shape(ShapeKind.HULL, mesh=convex_hull(np.vstack([tip, base]) * _BASIC_EXTENT))


_SHAPES: dict[str, Callable[[], Shape]] = {
    "/engine/basicshapes/cube": lambda: Shape(ShapeKind.BOX, _BASIC_EXTENT),
    "/engine/basicshapes/sphere": lambda: Shape(ShapeKind.SPHERE, _BASIC_EXTENT),
    "/engine/basicshapes/cylinder": lambda: Shape(ShapeKind.HULL, _BASIC_EXTENT, unit_cylinder()),
    "/engine/basicshapes/cone": _cone,
    "/engine/basicshapes/plane": lambda: Shape(ShapeKind.BOX, (50.0, 50.0, 0.05)),
    "/engine/maptemplates/sm_template_map_floor": lambda: Shape(
        ShapeKind.BOX, (500.0, 500.0, 25.0), location=(0.0, 0.0, -25.0)
    ),
}
ASSUMED_COLLISION = ("/engine/basicshapes/cone", "/engine/basicshapes/plane")
"""The engine's meshes whose collision is not known, and is taken to be what is drawn."""


def engine_mesh(asset: str) -> Geometry | None:
    """Returns built-in geometry for one of the engine's basic meshes, by its path. Returns None for any other asset."""
    key = asset_key(asset)
    if key == "/engine/enginesky/sm_skysphere":
        return Geometry(bounds=Bounds(extent=_SKY_SPHERE_EXTENT), asset=asset)
    if key not in _SHAPES:
        return None
    shapes = (_SHAPES[key](),)
    bounds = Bounds(extent=(50.0, 50.0, 0.0)) if key.endswith("plane") else tight_bounds(shapes)
    return Geometry(shapes, (*shapes,), bounds, asset=asset)


_MOUNTS = frozenset(
    """
    Engine
    AnimationLocomotionLibrary AnimToTexture ArchVisCharacter AudioWidgets BaseMaterial Bridge BuoyancyPlugin
    CableComponent ChaosCloth ChaosNiagara ChaosSolverPlugin ChaosVehiclesPlugin CineCameraRigs ColorCorrectRegions
    CommonUI Composure ControlRig ControlRigModules ControlRigSpline DatasmithContent DaySequence DMXFixtures
    EnhancedInput Fab GeometryCollectionPlugin GeometryScripting GLTFExporter HairStrands HDRIBackdrop IKRig
    ImagePlate Interchange InterchangeAssets Landmass LandscapePatch LidarPointCloud MediaCompositing MediaPlate
    MeshModelingToolset MeshModelingToolsetExp MeshPartition MetaHumanCharacter MetaHumanSDK Metasound Mover
    MoverExamples MovieRenderPipeline nDisplay Niagara NiagaraFluids OpenXR Paper2D PCG PCGBiomeCore PCGBiomeSample
    ResonanceAudio SpeedTreeImporter SteamVR SunPosition Synthesis Takes Text3D USDCore USDImporter VirtualCamera
    VirtualProductionUtilities Volumetrics Water WaterAdvanced WaterExtras WebBrowserWidget
    """.lower().split()
)


def is_engine_content(package: str) -> bool:
    """Says whether a package's path lies in the engine or in one of the plugins that it ships with."""
    return package.startswith("/") and package.split("/")[1].lower() in _MOUNTS
