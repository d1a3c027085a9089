"""One map's own file: its actors, its BSP and its list of sub-levels."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aimscope.files.limits import PastLimitError
from aimscope.geometry.meshes import Mesh
from aimscope.geometry.shapes import Shape, ShapeKind
from aimscope.geometry.transforms import IDENTITY, Transform
from aimscope.progress import Progress, no_progress
from aimscope.scene.gaps import Gap
from aimscope.unreal.actors.body_setup import SimpleCollision
from aimscope.unreal.actors.classes import file_gap
from aimscope.unreal.actors.collision import BodySettings
from aimscope.unreal.actors.native_classes import ComponentKind
from aimscope.unreal.actors.placed import Component, GeometrySpec, PlacedActor
from aimscope.unreal.actors.placed_reader import PlacedReader, with_child_labels
from aimscope.unreal.objects import ObjectRef, Properties
from aimscope.unreal.package.faults import READ_FAULTS, PackageError, as_package_error
from aimscope.unreal.package.package import Export
from aimscope.unreal.package.tails import bsp_of, level_actors, streamed_levels
from aimscope.unreal.project.data_layers import DataLayer, layers_of, read_layers
from aimscope.unreal.project.folders import ActorFolder, folder_path_in, guid_in, read_folders


class SubLevel(NamedTuple):
    """One entry of a map's list of sub-levels."""

    package: str
    moved_by: Transform
    starts_visible: bool
    """False if the game loads or shows it later. Until then it has no collision."""


class Contents(NamedTuple):
    """The actors read from one or more files, with the gaps and the data layers that were found among them."""

    actors: list[PlacedActor]
    gaps: list[Gap]
    layers: list[DataLayer]


class MapFile(NamedTuple):
    """What a `.umap` holds itself."""

    package: str
    """Its path, after any redirector."""
    contents: Contents
    sub_levels: list[SubLevel]
    is_partitioned: bool
    """Whether it says that its actors are in files of their own."""
    is_empty: bool
    """Whether it lists nothing at all."""
    folders: dict[str, ActorFolder]
    game_mode: str
    """The path of the class that it names in place of the project's, or ""."""


def _as_in_its_map(actor: PlacedActor, own: Properties) -> PlacedActor:
    """Returns the actor with the ActorGuid, the folder and the data layers that its properties give."""
    return actor._replace(
        guid=guid_in(own, "actorguid"),
        folder=folder_path_in(own),
        folder_guid=guid_in(own, "folderguid"),
        data_layers=layers_of(own),
    )


def read_actors(
    exports: Sequence[Export], reader: PlacedReader, where: str, file: str = "", progress: Progress = no_progress
) -> Contents:
    """Reads exports as placed actors, along with any data layers among them.

    An actor that cannot be read is left out, with a gap that names it and the package `where`. `file` is the actors'
    own file, if they are World Partition actors.
    """
    actors, gaps, layers = [], [], []
    for done, export in enumerate(exports):
        progress(done / len(exports))
        try:
            if export.class_name == "WorldDataLayers":
                layers += read_layers(export.children)
            if "rootcomponent" not in export.properties and not export.children:
                continue
            if actor := reader.read(export, file):
                actors.append(_as_in_its_map(actor, Properties.of(export)))
        except (*READ_FAULTS, PastLimitError) as error:
            gaps.append(file_gap(where, as_package_error(error), f"the actor {export.name} is left out"))
    return Contents(with_child_labels(actors), gaps, layers)


def _bsp(level: Export) -> list[PlacedActor]:
    """Returns the level's BSP as a list of one actor, or an empty list if it has none.

    The editor saves the finished result of all brushes, which belongs to no actor.
    """
    model = Properties.of(level).target("model")
    if not isinstance(model, Export):
        return []
    bsp = bsp_of(model)
    if bsp is None:
        return []
    shape = Shape(ShapeKind.TRIANGLES, mesh=Mesh(bsp.points, bsp.faces), double_sided=True)
    component = Component(
        "Model", GeometrySpec(ComponentKind.BSP, BodySettings("BlockAll"), own_collision=SimpleCollision((shape,)))
    )
    gaps: tuple[Gap, ...] = ()
    if bsp.has_soft_brushes:
        gaps = (Gap("approximate-collision", "Some BSP brushes are not fully solid, and all collide here."),)
    return [PlacedActor(model.name, "BSP", ("Model",), IDENTITY, (component,), gaps=gaps)]


def _sub_levels(world: Export) -> Iterator[SubLevel]:
    """Yields the sub-levels that a World object lists."""
    for entry in streamed_levels(world):
        own = Properties.of(entry)
        is_always_there = entry.class_name == "LevelStreamingAlwaysLoaded"
        starts_visible = is_always_there or (own.flag("binitiallyloaded") and own.flag("binitiallyvisible"))
        if package := own.path("worldasset").partition(".")[0]:
            yield SubLevel(package, own.transform("leveltransform"), starts_visible)


def read_map(world: Export, reader: PlacedReader, progress: Progress) -> MapFile:
    """Reads the actors, the BSP and the list of sub-levels in a map's own file. Raises one of READ_FAULTS."""
    package = world.package.path
    level = next((child for child in world.children if child.class_name == "Level"), None)
    if level is None:
        raise PackageError("damaged-file", "holds no level")
    exports = level_actors(level)
    contents = read_actors(exports, reader, package, progress=progress)
    try:
        contents.actors.extend(_bsp(level))
    except READ_FAULTS as error:
        contents.gaps.append(file_gap(package, as_package_error(error), "its BSP is left out"))
    settings = [Properties.of(export) for export in exports if export.class_name.endswith("WorldSettings")]
    if any(properties.flag("benableworldcomposition") for properties in settings):
        message = f"{package} uses World Composition, whose tiles are left out."
        contents.gaps.append(Gap("world-composition", message, "Open a tile by itself.", unread=package))
    own = Properties.of(level)
    is_partitioned = own.flag("buseexternalactors") or own.flag("bispartitioned")
    is_partitioned |= any(properties.ref("worldpartition") for properties in settings)
    sub_levels = list(_sub_levels(world))
    is_empty = not (exports or contents.actors or sub_levels)
    game_modes = [properties.values.get("defaultgamemode") for properties in settings]
    game_mode = next((mode.text for mode in game_modes if isinstance(mode, ObjectRef)), "")
    return MapFile(package, contents, sub_levels, is_partitioned, is_empty, read_folders(level.children), game_mode)
