"""Turns copied text into a scene's JSON. It goes through the same records as a level, so both mean the same."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial

from aimscope.definitions.library import Library
from aimscope.definitions.objects import asset_key
from aimscope.reading.diagnostics import input_error
from aimscope.reading.limits import LARGEST_NUMBER, NESTING, TOO_LARGE, PastLimitError
from aimscope.scene.actors import Actor, Name
from aimscope.scene.gaps import Gap
from aimscope.scene.hierarchy import anchor_transform
from aimscope.scene.io.assets import PLACEHOLDER
from aimscope.scene.io.catalog import Catalog
from aimscope.scene.io.write_actors import Json, primitives_json, transform_json
from aimscope.scene.model import Scene
from aimscope.unreal.assembly import Assembler, MapPlacement, unique_ids
from aimscope.unreal.bodies import BodyBuilder
from aimscope.unreal.brushes import with_brushes
from aimscope.unreal.classes import read_class
from aimscope.unreal.collision import CollisionProfiles
from aimscope.unreal.engine_meshes import ASSUMED_COLLISION, engine_mesh
from aimscope.unreal.mesh_assets import MeshAsset
from aimscope.unreal.objects import UnknownValueError
from aimscope.unreal.package.faults import READ_FAULTS, as_package_error
from aimscope.unreal.placed import Anchor, PlacedActor
from aimscope.unreal.placed_reader import PlacedReader, with_child_labels
from aimscope.unreal.placements import capabilities_json
from aimscope.unreal.project import Project
from aimscope.unreal.results import GapKind, ImportGap
from aimscope.unreal.t3d import Block, referent
from aimscope.unreal.t3d_objects import TextObject

_KINDS: dict[str, GapKind] = {
    **dict.fromkeys(("missing-mesh", "missing-file", "lfs-pointer"), "mesh-size"),
    **dict.fromkeys(("no-collision", "unknown-component"), "collision"),
    **dict.fromkeys(("blueprint-defaults", "native-class"), "blueprint-defaults"),
}
_PLACING_KEYS = ("AttachParent", "RelativeLocation", "RelativeRotation", "RelativeScale3D", "StaticMesh")
_IS_A_HOLDER = "is a holder"
"""An attribute that no text can give a block."""


def _holder(components: list[Block]) -> Block:
    """An actor for components that were copied without theirs."""
    first = components[0]
    holder = Block("actor", first.source, first.line, {"name": first.name, _IS_A_HOLDER: ""})
    holder.children = {component.name.casefold(): component for component in components}
    if len(components) == 1:
        holder.properties["rootcomponent"] = (first.name, first.line, "RootComponent")
    return holder


def _placed(block: Block, reader: PlacedReader) -> PlacedActor | None:
    try:
        actor = reader.read(TextObject(block))
    except PastLimitError as error:
        raise input_error(str(error), block.source, code=TOO_LARGE, line=block.line) from None
    except READ_FAULTS as error:
        cause = str(error) if isinstance(error, UnknownValueError) else f"its Blueprint {as_package_error(error).cause}"
        raise input_error(
            f"This actor cannot be read: {cause}. Copy it again.", block.source, code="bad-value", line=block.line
        ) from None
    if actor is None:
        return None
    notes = []
    if _IS_A_HOLDER in block.attributes:
        notes.append(Gap("assumed", "It was copied without its actor, so its place counts from the world's origin."))
        return actor._replace(anchor=None, name="", gaps=(*notes, *actor.gaps))
    if not actor.components[0].name:
        notes.append(Gap("assumed", "The text names no root component, so the actor is at the world's origin."))
    if actor.instanced_level:
        notes.append(
            Gap("assumed", f"The text does not hold the actors of {actor.instanced_level}. Open the map itself.")
        )
    if parent := referent(block.attributes.get("parentactor", "")):
        socket = referent(block.attributes.get("socketname", ""))
        actor = actor._replace(anchor=(actor.anchor or Anchor(parent, socket=socket))._replace(actor=parent))
    return actor._replace(gaps=(*actor.gaps, *notes))


def _with_links_checked(blocks: list[Block], actors: list[PlacedActor], in_scene: Iterable[str]) -> list[PlacedActor]:
    """Takes back the gap of a child actor that is in the text or the scene, and adds one for an unknown anchor."""
    by_name = {each.name.lower(): each for each in actors}
    present = cache(lambda: {*by_name, *map(str.lower, in_scene)})
    makers = {
        (each.anchor.actor.lower(), referent(block.text("ParentComponent")).rpartition(".")[2].lower())
        for block, each in zip(blocks, actors, strict=True)
        if each.anchor
    }

    def has_child(block: Block, component: str) -> bool:
        own = block.children.get(component.casefold())
        child = referent(own.text("ChildActor")).rpartition(".")[2].lower() if own else ""
        return bool(child and child in present()) or (block.name.lower(), component.lower()) in makers

    checked = []
    for block, actor in zip(blocks, actors, strict=True):
        gaps = [gap for gap in actor.gaps if gap.code != "missing-child" or not has_child(block, gap.primitive or "")]
        if actor.anchor and actor.anchor.component and (parent := by_name.get(actor.anchor.actor.lower())):
            names = (name.lower() for each in parent.components for name in (each.name, each.object_name))
            if actor.anchor.component.lower() not in names:
                gaps.append(_missing_component(parent.label, actor.anchor.component))
        checked.append(actor if tuple(gaps) == actor.gaps else actor._replace(gaps=tuple(gaps)))
    return checked


def _missing_component(parent: str, component: str) -> Gap:
    return Gap("missing-parent", f"{parent} has no primitive {component}, so it hangs from that actor's origin.")


class PastedActors:
    """The actors of one text, for `scene`. Definitions are also looked for in `libraries`."""

    def __init__(self, top: Block, scene: Scene, libraries: Sequence[Library]) -> None:
        self._scene, self._libraries = scene, libraries
        self._project = scene.project if isinstance(scene.project, Project) else None
        self._profiles = self._project.config.profiles if self._project else CollisionProfiles()
        blocks = list(top.actors())
        if lone := [
            each for each in top.objects() if "Component" in each.class_name or any(map(each.text, _PLACING_KEYS))
        ]:
            blocks.append(_holder(lone))
        self.actors: list[Json] = []
        self.gaps: list[ImportGap] = []
        self.assets: dict[str, dict[str, str]] = {}
        """The mesh of each primitive of each actor that has no definition."""
        self.definitions: dict[str, Library] = {}
        """Those that the scene must still list, with the library that has each."""
        with self._project.lock if self._project else nullcontext():
            reader = PlacedReader(
                self._project.store.class_info if self._project else cache(partial(read_class, find=None))
            )
            pairs = [(block, actor) for block in blocks if (actor := _placed(block, reader))]
            blocks, placed = [block for block, _ in pairs], with_child_labels([actor for _, actor in pairs])
            self._read(blocks, _with_links_checked(blocks, with_brushes(blocks, placed), scene.roster.object_names))

    def _mesh(self, asset: str, physics_asset: str) -> MeshAsset:
        known = self._project.mesh(asset, physics_asset) if self._project else None
        if described := self._scene.catalog.assets.described(asset):
            return replace(known or MeshAsset(described), geometry=replace(described, asset=asset), is_missing=False)
        if known:
            return replace(known, geometry=replace(known.geometry, asset=asset))
        if geometry := engine_mesh(asset):
            return MeshAsset(geometry)
        gap = Gap(
            "missing-mesh",
            f"The size of {asset.rpartition('/')[2].partition('.')[0]} is not in the text, so a 20 cm cube stands in.",
        )
        return MeshAsset(replace(PLACEHOLDER, asset=asset, gaps=(gap,)), is_missing=True)

    def _ids(self, placed: list[PlacedActor]) -> list[str]:
        """An actor that the scene has already, by its object name and class, keeps its id."""
        scene, names = self._scene, self._scene.roster.object_names
        twins = [scene.actors[names[each.name]] if each.name and each.name in names else None for each in placed]
        kept = [
            twin.id if twin and twin.classes[:1] == each.classes[:1] else None
            for each, twin in zip(placed, twins, strict=True)
        ]
        first = {name: i for i, name in reversed(list(enumerate(kept)))}
        kept = [name if first[name] == i else None for i, name in enumerate(kept)]
        new = iter(
            unique_ids([each for each, name in zip(placed, kept, strict=True) if not name], list(scene.actor_numbers))
        )
        return [name or next(new) for name in kept]

    def _library_for(self, placed: list[PlacedActor]) -> Library:
        own, merged = self._scene.catalog.library, Library()
        for name in dict.fromkeys(each.placement.definition for each in placed if each.placement):
            if holder := next((library for library in (own, *self._libraries) if name in library.objects), None):
                merged.add_content(holder.objects.node(name))
                self.definitions |= {} if holder is own else {name: holder}
        return merged

    def _read(self, blocks: list[Block], placed: list[PlacedActor]) -> None:
        by_name = {each.name.lower(): each for each in placed}
        for block, each in zip(blocks, placed, strict=True):
            chain = [each]
            while (
                (anchor := chain[-1].anchor)
                and (above := by_name.get(anchor.actor.lower()))
                and all(above is not link for link in chain)
            ):
                chain.append(above)
                NESTING.check_in(len(chain), block.source, block.line)
        catalog = Catalog(self._library_for(placed), self._scene.catalog.assets)
        assembler = Assembler(BodyBuilder(cache(self._mesh), self._profiles), catalog, lambda _: None)
        actors = assembler.assemble(placed, self._ids(placed), [MapPlacement(range(len(placed)))])
        by_id = {actor.id: actor for actor in actors}
        for block, each, actor in zip(blocks, placed, actors, strict=True):
            if each.anchor and not actor.attach_to:
                actor = self._attached_in_the_scene(actor, each.anchor)
            elif actor.attach_to:
                frame = anchor_transform(actor.attach_to, lambda name: by_id[name])
                if not max(map(abs, (*frame.location, *frame.scale))) <= LARGEST_NUMBER:
                    message = "Under its parents, this actor is impossibly large or far away. Check their scales."
                    raise input_error(message, block.source, code="bad-value", line=block.line)
            self.actors.append(self._actor_json(actor, each))

    def _attached_in_the_scene(self, actor: Actor, anchor: Anchor) -> Actor:
        """Its parent was not copied with it, but may have been pasted before, or be in the level."""
        if (number := self._scene.roster.object_names.get(anchor.actor)) is None or anchor.socket:
            return actor
        parent = self._scene.actors[number]
        primitive = anchor.component if parent.primitive_index(anchor.component) is not None else None
        gaps = tuple(gap for gap in actor.gaps if gap.code != "missing-parent" or gap.primitive)
        if anchor.component and primitive is None and "root" not in anchor.component.lower():
            gaps += (_missing_component(parent.id, anchor.component),)
        return actor if parent.id == actor.id else actor._replace(attach_to=Name(parent.id, primitive), gaps=gaps)

    def _actor_json(self, actor: Actor, placed: PlacedActor) -> Json:
        assets = {each.id: each.geometry.asset for each in actor.primitives if each.geometry.asset}
        for gap in actor.every_gap():
            self.gaps.append(
                ImportGap(
                    _KINDS.get(gap.code, "other"), actor.id, gap.primitive, assets.get(gap.primitive or ""), gap.text
                )
            )
        written: Json = {
            "id": actor.id,
            **({"name": actor.object_name, "class": actor.class_path} if actor.object_name else {}),
        }
        written |= {"attachTo": str(actor.attach_to)} if actor.attach_to else {}
        written |= transform_json(actor.local)
        if actor.definition:
            written["definition"] = actor.definition.id
        elif placed.placement:
            ids = {"actor", *(each.id for each in actor.primitives)}
            written["capabilities"] = [each for each in capabilities_json(placed.placement) if each["scope"][0] in ids]
        else:
            self.assets[actor.id] = assets
        self._note_assumptions(actor, placed)
        return written | {"primitives": primitives_json(actor.primitives, self._scene.catalog.assets)}

    def _note_assumptions(self, actor: Actor, placed: PlacedActor) -> None:
        scaled = {each.name for each in placed.components if each.look.bounds_scale != 1}
        for primitive in actor.primitives:
            if not (asset := primitive.geometry.asset):
                continue
            if primitive.geometry.placeholder and primitive.id in scaled:
                message = "BoundsScale is left out: it needs the mesh's bounds."
            elif asset_key(asset) in ASSUMED_COLLISION:
                message = f"The collision of the engine's {asset.rpartition('.')[2]} is assumed to be what is drawn."
            else:
                continue
            self.gaps.append(ImportGap("other", actor.id, primitive.id, asset, message))
