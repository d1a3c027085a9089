"""Which props a scene or a project has, and how often each is placed."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from aimscope.analysis.audit.tables import is_target
from aimscope.editing.loader import read_project_file
from aimscope.editing.opening import is_project, load_scene, locate_scene, open_project, scene_in_project
from aimscope.editing.project_maps import in_turn, played_maps
from aimscope.editing.values import value_at
from aimscope.files.diagnostics import InputError
from aimscope.geometry.transforms import IDENTITY, Transform
from aimscope.progress import Progress, no_progress, subrange
from aimscope.scene.actors import Actor, Geometry, Primitive
from aimscope.scene.catalog import Catalog
from aimscope.scene.definitions.objects import Definition, asset_key, asset_title
from aimscope.scene.json.read_classes import class_key
from aimscope.scene.model import Scene
from aimscope.scene.roster import Roster
from aimscope.unreal.project.mesh_list import static_meshes

if TYPE_CHECKING:
    from aimscope.unreal.project.project import Project

NO_PROPS = "There is no prop to try: no definition, and nothing interactable. Add --all-meshes to try every mesh."
_LISTED = 0.2


class Prop(NamedTuple):
    """One thing that can be placed, as an actor that is attached to nothing."""

    name: str
    kind: str
    """It is "definition", "class" or "mesh"; or "actor", for a scene's own that is none of these."""
    actor: Actor
    placed: int = 0


def _mesh_names(actor: Actor) -> tuple[str, ...]:
    assets = (primitive.geometry.asset for primitive in actor.primitives)
    return tuple(dict.fromkeys(asset_title(asset) for asset in assets if asset))


def _upright(actor: Actor, name: str) -> Actor:
    """Returns a placed actor under a name at the origin, with its scale and its tilt, and attached to nothing."""
    pitch, _, roll = actor.local.rotation
    return actor._replace(
        id=name, local=Transform(rotation=(pitch, 0.0, roll), scale=actor.local.scale), attach_to=None
    )


def without_actors(scene: Scene, catalog: Catalog) -> Scene:
    """Returns a scene's settings and player with some definitions and meshes, for props to be judged in."""
    return replace(scene, roster=Roster(()), level_roster=Roster(()), catalog=catalog, level=None, own_count=0, gaps=())


def definition_prop(catalog: Catalog, definition: Definition) -> Prop:
    """Returns the prop that a definition places."""
    actor = catalog.place(definition.id, Transform(scale=definition.actor_scale), definition)
    return Prop(definition.id, "definition", actor)


class Stock:
    """The props of one scene, or of all that are added to it. With `all_meshes`, every mesh is one too."""

    def __init__(self, scene: Scene, *, all_meshes: bool = False) -> None:
        self.scene = without_actors(scene, scene.catalog)
        """The definitions, the settings and the player, with no actors."""
        self.notes: list[str] = []
        """What could not be taken stock of."""
        self._all_meshes = all_meshes
        self._props: dict[Hashable, Prop] = {}
        self._placed: Counter[Hashable] = Counter()
        self._classes: set[str] = set()
        """The keys of the targets' classes, and of all their ancestors."""
        objects = scene.catalog.library.objects
        for name in objects.ids:
            if definition := objects.get(name):
                self._props["definition", name.casefold()] = definition_prop(scene.catalog, definition)
            else:
                self.notes.append(f'The definition {name} cannot be read. "aimscope lint" says why.')
        self.add_placed(scene.actors)

    def add_mesh(self, geometry: Geometry) -> Hashable:
        """Adds a mesh as a prop of its own, if it is not there yet, and returns its key."""
        asset = geometry.asset or ""
        name = asset_title(asset)
        actor = Actor(name, IDENTITY, (Primitive("mesh", None, IDENTITY, geometry),), ())
        self._props.setdefault(("mesh", asset_key(asset)), Prop(asset, "mesh", actor))
        return "mesh", asset_key(asset)

    def add_level(self, scene: Scene) -> None:
        """Adds a level's actors. The first level with a target also says who the player is, and how it picks."""
        if not self._classes and any(map(is_target, scene.actors)):
            self.scene = replace(self.scene, settings=scene.settings, player=scene.player)
        self.add_placed(scene.actors)

    def add_placed(self, actors: Iterable[Actor], times: int = 1) -> None:
        """Counts some actors as placed, and adds those of their classes and meshes that are not there yet."""
        for actor in actors:
            if is_target(actor):
                self._classes.update(map(class_key, actor.classes))
            if actor.definition:
                self._placed["definition", actor.definition.id.casefold()] += times
            elif is_target(actor):
                kind, name = ("class", actor.classes[0].removesuffix("_C")) if actor.classes else ("actor", actor.id)
                # One class may be placed with many meshes, and hand-built actors may be copies of each other.
                key = (kind, name, _mesh_names(actor)) if actor.classes else (kind, actor.primitives)
                self._props.setdefault(key, Prop(name, kind, _upright(actor, name)))
                self._placed[key] += times
            for primitive in actor.primitives if self._all_meshes else ():
                if asset := primitive.geometry.asset:
                    copies = len(primitive.geometry.instances) if primitive.geometry.instances else 1
                    own = replace(self.scene.catalog.assets.find(asset, None), asset=asset)
                    self._placed[self.add_mesh(own)] += times * copies

    def has_class(self, name: str) -> bool:
        """Tells whether a class is among the props, or is the base of one that is."""
        return class_key(name) in self._classes

    @property
    def props(self) -> list[Prop]:
        """Returns the props. A class that is placed with several meshes has one for each, named after the mesh."""
        variants = Counter((prop.kind, prop.name) for prop in self._props.values())
        found = []
        for key, prop in self._props.items():
            if variants[prop.kind, prop.name] > 1:
                prop = prop._replace(name=f"{prop.name} ({', '.join(_mesh_names(prop.actor)) or 'no mesh'})")
            found.append(prop._replace(placed=self._placed[key]))
        return found


def add_unplaced(stock: Stock, project: "Project", *, all_meshes: bool) -> None:
    """Adds the Blueprints that the project file lists and that no map has, and with `all_meshes` each mesh."""
    listed = value_at(read_project_file(project.root).value, ("classes",)) or {}
    lacking = {class_key(name) for name in listed if not stock.has_class(name)}
    for file in project.mounts.content_files(".uasset") if lacking else ():
        if file.stem.casefold() in lacking:
            try:
                stock.add_placed(load_scene(file).actors, times=0)
            except InputError as error:
                stock.notes.append(f"{file.stem} was not tried. {error.diagnostic.message}")
    for asset in static_meshes(project.mounts) if all_meshes else ():
        stock.add_mesh(replace(stock.scene.catalog.assets.find(asset, None), asset=asset))


def stock_of(argument: str | Path, *, all_meshes: bool = False, progress: Progress = no_progress) -> Stock:
    """Takes stock of a scene, a map, or all the played maps of a project. Raises InputError."""
    path = locate_scene(argument)
    if not is_project(path):
        return Stock(load_scene(path, progress), all_meshes=all_meshes)
    project = open_project(path)
    stock = Stock(scene_in_project(project).load().scene, all_meshes=all_meshes)
    maps = played_maps(project, subrange(progress, 0.0, _LISTED))
    for played, share in in_turn(maps, subrange(progress, _LISTED, 1.0)):
        try:
            stock.add_level(load_scene(played.file, share))
        except InputError as error:
            stock.notes.append(
                f"{played.package} was not read, so its props may be missing. {error.diagnostic.message}"
            )
    add_unplaced(stock, project, all_meshes=all_meshes)
    return stock
