"""One map's own file: its actors, its BSP and its list of sub-levels."""

from collections.abc import Sequence
from typing import NamedTuple

from aimscope.geometry.meshes import Mesh
from aimscope.geometry.shapes import Shape, ShapeKind
from aimscope.geometry.transforms import IDENTITY, Transform
from aimscope.progress import Progress, no_progress
from aimscope.reading.limits import PastLimitError
from aimscope.scene.gaps import Gap
from aimscope.unreal.body_setup import SimpleCollision
from aimscope.unreal.classes import file_gap
from aimscope.unreal.collision import BodySettings
from aimscope.unreal.native_classes import Kind
from aimscope.unreal.objects import Properties
from aimscope.unreal.package.faults import READ_FAULTS, PackageError, as_package_error
from aimscope.unreal.package.package import Export
from aimscope.unreal.package.tails import bsp_of, level_actors, streamed_levels
from aimscope.unreal.placed import Component, Look, PlacedActor
from aimscope.unreal.placed_reader import PlacedReader, with_child_labels


class MapFile(NamedTuple):
    """What a `.umap` holds itself."""

    package: str
    """Its path, after any redirector."""
    actors: list[PlacedActor]
    sub_levels: list[tuple[str, Transform]]
    gaps: list[Gap]


def read_actors(
    exports: Sequence[Export], reader: PlacedReader, where: str, file: str = "", progress: Progress = no_progress
) -> tuple[list[PlacedActor], list[Gap]]:
    """One that cannot be read is left out, with a gap that names it and `where`."""
    actors, gaps = [], []
    for done, export in enumerate(exports):
        progress(done / len(exports))
        try:
            if ("rootcomponent" in export.properties or export.children) and (actor := reader.read(export, file)):
                actors.append(actor)
        except (*READ_FAULTS, PastLimitError) as error:
            gaps.append(file_gap(where, as_package_error(error), f"the actor {export.name} is left out"))
    return with_child_labels(actors), gaps


def _bsp(level: Export) -> list[PlacedActor]:
    """The editor saves the finished result of all brushes, which belongs to no actor."""
    model = Properties.of(level).target("model")
    if not isinstance(model, Export) or (bsp := bsp_of(model)) is None:
        return []
    shape = Shape(ShapeKind.TRIANGLES, mesh=Mesh(bsp.points, bsp.faces), double_sided=True)
    component = Component("Model", Look(Kind.BSP, BodySettings("BlockAll"), own=SimpleCollision((shape,))))
    gaps = (
        Gap("approximate-collision", "Some BSP brushes are not fully solid, and all collide here."),
    ) * bsp.has_soft_brushes
    return [PlacedActor(model.name, "BSP", ("Model",), IDENTITY, (component,), gaps=gaps)]


def read_map(world: Export, reader: PlacedReader, progress: Progress) -> MapFile:
    """Raises one of READ_FAULTS."""
    package = world.package.path
    level = next((each for each in world.children if each.class_name == "Level"), None)
    if level is None:
        raise PackageError("damaged-file", "holds no level")
    exports = level_actors(level)
    actors, gaps = read_actors(exports, reader, package, progress=progress)
    try:
        actors += _bsp(level)
    except READ_FAULTS as error:
        gaps.append(file_gap(package, as_package_error(error), "its BSP is left out"))
    if any(
        each.class_name.endswith("WorldSettings") and Properties.of(each).flag("benableworldcomposition")
        for each in exports
    ):
        gaps.append(
            Gap(
                "world-composition",
                f"{package} uses World Composition, whose tiles are left out.",
                "Open a tile by itself.",
            )
        )
    streamed = [Properties.of(each) for each in streamed_levels(world)]
    sub_levels = [
        (path, each.transform("leveltransform"))
        for each in streamed
        if (path := each.path("worldasset").partition(".")[0])
    ]
    return MapFile(package, actors, sub_levels, gaps)
