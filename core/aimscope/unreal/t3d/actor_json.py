"""Turns copied text into a scene's JSON. It goes through the same records as a level, so both mean the same."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial

from aimscope.files.diagnostics import input_error
from aimscope.files.limits import LARGEST_NUMBER, NESTING, TOO_LARGE, PastLimitError
from aimscope.scene.actors import Actor, Name
from aimscope.scene.catalog import Catalog
from aimscope.scene.definitions.library import Library
from aimscope.scene.definitions.objects import asset_key
from aimscope.scene.gaps import Gap
from aimscope.scene.hierarchy import anchor_transform
from aimscope.scene.json.assets import PLACEHOLDER
from aimscope.scene.json.write_actors import Json, primitives_json, transform_json
from aimscope.scene.model import Scene
from aimscope.scene.names import numbered_ids
from aimscope.unreal.actors.assembly import Assembler, MapPlacement
from aimscope.unreal.actors.classes import read_class
from aimscope.unreal.actors.collision import CollisionProfiles
from aimscope.unreal.actors.engine_content import ASSUMED_COLLISION, engine_mesh
from aimscope.unreal.actors.mesh_assets import MeshAsset
from aimscope.unreal.actors.placed import Anchor, PlacedActor
from aimscope.unreal.actors.placed_reader import PlacedReader, with_child_labels
from aimscope.unreal.actors.placements import capabilities_json
from aimscope.unreal.actors.primitive_builder import PrimitiveBuilder
from aimscope.unreal.objects import UnknownValueError
from aimscope.unreal.package.faults import READ_FAULTS, as_package_error
from aimscope.unreal.project.naming import label_of
from aimscope.unreal.project.project import Project
from aimscope.unreal.t3d.blocks import Block, referent
from aimscope.unreal.t3d.brushes import with_brushes
from aimscope.unreal.t3d.objects import TextObject
from aimscope.unreal.t3d.results import ActorGap

_IMPORT_CODES = {
    "missing-mesh": "mesh-size",
    "missing-file": "mesh-size",
    "lfs-pointer": "mesh-size",
    "no-collision": "collision",
    "unknown-component": "collision",
    "blueprint-defaults": "blueprint-defaults",
    "native-class": "blueprint-defaults",
}
"""The code that a gap has in an import, which goes by how it can be filled, for the code that it has in a level."""
_PLACING_KEYS = ("AttachParent", "RelativeLocation", "RelativeRotation", "RelativeScale3D", "StaticMesh")
_IS_A_HOLDER = "is a holder"
"""An attribute that no text can give a block."""


def _holder(components: list[Block]) -> Block:
    """Returns an actor's block for components that were copied without theirs."""
    first = components[0]
    holder = Block("actor", first.source, first.line, {"name": first.name, _IS_A_HOLDER: ""})
    holder.children = {component.name.casefold(): component for component in components}
    if len(components) == 1:
        holder.properties["rootcomponent"] = (first.name, first.line, "RootComponent")
    return holder


def _is_component(block: Block) -> bool:
    return "Component" in block.class_name or any(block.text(key) for key in _PLACING_KEYS)


def _actor_blocks(top: Block) -> list[Block]:
    """Returns the text's actors, and then one that holds all of its components that have no actor."""
    blocks = list(top.actors())
    if lone := [block for block in top.objects() if _is_component(block)]:
        blocks.append(_holder(lone))
    return blocks


def _read_block(block: Block, reader: PlacedReader) -> PlacedActor | None:
    """Reads a block as the reader reads an actor of a map, but raises InputError with the block's line."""
    try:
        return reader.read(TextObject(block))
    except PastLimitError as error:
        raise input_error(str(error), block.source, code=TOO_LARGE, line=block.line) from None
    except READ_FAULTS as error:
        cause = str(error) if isinstance(error, UnknownValueError) else f"its Blueprint {as_package_error(error).cause}"
        message = f"This actor cannot be read: {cause}. Copy it again."
        raise input_error(message, block.source, code="bad-value", line=block.line) from None


def _as_copied(actor: PlacedActor, block: Block) -> PlacedActor:
    """Returns an actor with the parent that its block's header names, and a gap for each thing that text leaves out."""
    if _IS_A_HOLDER in block.attributes:
        gap = Gap("assumed", "It was copied without its actor, so its place counts from the world's origin.")
        return actor._replace(anchor=None, name="", gaps=(gap, *actor.gaps))
    messages = []
    if not actor.components[0].name:
        messages.append("The text names no root component, so the actor is at the world's origin.")
    if actor.instanced_level:
        messages.append(f"The text does not hold the actors of {actor.instanced_level}. Open the map itself.")
    if parent := referent(block.attributes.get("parentactor", "")):
        anchor = actor.anchor or Anchor(parent, socket=referent(block.attributes.get("socketname", "")))
        actor = actor._replace(anchor=anchor._replace(actor=parent))
    return actor._replace(gaps=(*actor.gaps, *(Gap("assumed", message) for message in messages)))


def _referred_name(block: Block, key: str) -> str:
    """Returns the name, in lower case, of the object that a block's property refers to, or "" if it has none."""
    return referent(block.text(key)).rpartition(".")[2].lower()


def _has_component(actor: PlacedActor, name: str) -> bool:
    return any(name.lower() in (own.name.lower(), own.object_name.lower()) for own in actor.components)


def _missing_component(parent: str, component: str) -> Gap:
    return Gap("missing-parent", f"{parent} has no primitive {component}, so it hangs from that actor's origin.")


def _with_links_checked(blocks: list[Block], actors: list[PlacedActor], in_scene: Iterable[str]) -> list[PlacedActor]:
    """Takes back the gap of a child actor that is in the text or the scene, and adds one for an unknown anchor.

    `blocks` has the block of each of `actors`. `in_scene` has the object names of the scene's actors.
    """
    by_name = {actor.name.lower(): actor for actor in actors}
    present = cache(lambda: {*by_name, *map(str.lower, in_scene)})  # A level has many names, and few texts need them.
    components_with_a_child = {
        (actor.anchor.actor.lower(), _referred_name(block, "ParentComponent"))
        for block, actor in zip(blocks, actors, strict=True)
        if actor.anchor
    }

    def has_child(block: Block, component: str) -> bool:
        own = block.children.get(component.casefold())
        child = _referred_name(own, "ChildActor") if own else ""
        if child and child in present():
            return True
        return (block.name.lower(), component.lower()) in components_with_a_child

    checked = []
    for block, actor in zip(blocks, actors, strict=True):
        gaps = [gap for gap in actor.gaps if gap.code != "missing-child" or not has_child(block, gap.primitive or "")]
        if actor.anchor and actor.anchor.component:
            parent = by_name.get(actor.anchor.actor.lower())
            if parent and not _has_component(parent, actor.anchor.component):
                gaps.append(_missing_component(parent.label, actor.anchor.component))
        checked.append(actor if tuple(gaps) == actor.gaps else actor._replace(gaps=tuple(gaps)))
    return checked


def _check_nesting(blocks: list[Block], actors: list[PlacedActor]) -> None:
    """Raises InputError at the first block whose actor hangs from too long a chain of others. A circle ends a chain."""
    by_name = {actor.name.lower(): actor for actor in actors}
    for block, actor in zip(blocks, actors, strict=True):
        chain = [actor]
        while anchor := chain[-1].anchor:
            parent = by_name.get(anchor.actor.lower())
            if parent is None or any(parent is link for link in chain):
                break
            chain.append(parent)
            NESTING.check_in(len(chain), block.source, block.line)


def _check_anchor(block: Block, anchor: Name, by_id: Mapping[str, Actor]) -> None:
    """Raises InputError at `block` if what its actor hangs from is impossibly large or far away."""
    frame = anchor_transform(anchor, by_id.__getitem__)
    if not max(map(abs, (*frame.location, *frame.scale))) <= LARGEST_NUMBER:  # So written, it also refuses NaN.
        message = "Under its parents, this actor is impossibly large or far away. Check their scales."
        raise input_error(message, block.source, code="bad-value", line=block.line)


class PastedActors:
    """The actors of one text, for `scene`. Definitions are also looked for in `libraries`. Raises InputError."""

    def __init__(self, top: Block, scene: Scene, libraries: Sequence[Library]) -> None:
        self._scene = scene
        self._libraries = libraries
        self._project = scene.project if isinstance(scene.project, Project) else None
        self._profiles = self._project.config.profiles if self._project else CollisionProfiles()
        self.actors: list[Json] = []
        self.gaps: list[ActorGap] = []
        self.assets: dict[str, dict[str, str]] = {}
        """The mesh of each primitive of each actor that has no definition."""
        self.definitions: dict[str, Library] = {}
        """Those that the scene must still list, with the library that has each."""
        with self._project.lock if self._project else nullcontext():
            blocks, placed = self._read_placed(top)
            _check_nesting(blocks, placed)
            self._add_actors(blocks, placed)

    def _read_placed(self, top: Block) -> tuple[list[Block], list[PlacedActor]]:
        """Returns the blocks of the text that stand for an actor, and the record of each."""
        class_info = self._project.store.class_info if self._project else cache(partial(read_class, find=None))
        reader = PlacedReader(class_info)
        blocks = []
        placed = []
        for block in _actor_blocks(top):
            if actor := _read_block(block, reader):
                blocks.append(block)
                placed.append(_as_copied(actor, block))
        placed = with_brushes(blocks, with_child_labels(placed))
        return blocks, _with_links_checked(blocks, placed, self._scene.roster.object_names)

    def _add_actors(self, blocks: list[Block], placed: list[PlacedActor]) -> None:
        """Assembles the records as a level's are, and adds each actor's JSON, gaps and meshes to the results."""
        catalog = Catalog(self._library_for(placed), self._scene.catalog.assets)
        assembler = Assembler(PrimitiveBuilder(cache(self._mesh), self._profiles), catalog, lambda _: None)
        actors = assembler.assemble(placed, self._ids(placed), [MapPlacement(range(len(placed)))])
        by_id = {actor.id: actor for actor in actors}
        for block, record, actor in zip(blocks, placed, actors, strict=True):
            if actor.attach_to:
                _check_anchor(block, actor.attach_to, by_id)
            elif record.anchor:
                actor = self._attached_in_the_scene(actor, record.anchor)
            assets = {
                primitive.id: primitive.geometry.asset for primitive in actor.primitives if primitive.geometry.asset
            }
            self._note_gaps(actor, assets)
            self._note_assumptions(actor, record)
            if not (actor.definition or record.placement):
                self.assets[actor.id] = assets
            self.actors.append(self._actor_json(actor, record))

    def _mesh(self, asset: str, physics_asset: str, _materials: tuple[str, ...]) -> MeshAsset:
        """Returns a mesh as the scene describes it; else the project's; else the engine's; else a cube with a gap."""
        known = self._project.mesh(asset, physics_asset) if self._project else None
        if described := self._scene.catalog.assets.described(asset):
            return replace(known or MeshAsset(described), geometry=replace(described, asset=asset), is_missing=False)
        if known:
            return replace(known, geometry=replace(known.geometry, asset=asset))
        if geometry := engine_mesh(asset):
            return MeshAsset(geometry)
        name = asset.rpartition("/")[2].partition(".")[0]
        gap = Gap("missing-mesh", f"The size of {name} is not in the text, so a 20 cm cube stands in.")
        return MeshAsset(replace(PLACEHOLDER, asset=asset, gaps=(gap,)), is_missing=True)

    def _in_the_scene(self, object_name: str) -> Actor | None:
        """Finds the scene's actor that has an object name. Returns None if none or several could have been copied."""
        scene = self._scene
        index = scene.roster.object_names.get(object_name) if object_name else None
        if index is None:
            return None
        actor = scene.actors[index]
        if scene.level is None or scene.own_index(actor.id) is not None:
            return actor
        # Several maps of one level may each have the name. What a level instance holds cannot be selected in the
        # editor, and so not copied.
        names = scene.level.names
        selectable = []
        for actor_id in names.with_object_name(object_name):
            identity = names.identity_of(actor_id) if actor_id in scene.actor_indices else None
            if identity and not identity.is_instanced:
                selectable.append(scene.actors[scene.actor_indices[actor_id]])
        return selectable[0] if len(selectable) == 1 else None

    def _kept_ids(self, placed: list[PlacedActor]) -> list[str | None]:
        """Returns for each record the id of the scene's actor with its object name and class, or None.

        If two records match one actor, only the first gets its id.
        """
        kept: list[str | None] = []
        claimed = set()
        for record in placed:
            existing = self._in_the_scene(record.name)
            if existing and existing.classes[:1] == record.classes[:1] and existing.id not in claimed:
                claimed.add(existing.id)
                kept.append(existing.id)
            else:
                kept.append(None)
        return kept

    def _ids(self, placed: list[PlacedActor]) -> list[str]:
        """Returns an id for each record: the one that it has in the scene already, or else a free one by its label."""
        scene = self._scene
        kept = self._kept_ids(placed)
        added = [record for record, actor_id in zip(placed, kept, strict=True) if not actor_id]
        taken = list(scene.actor_indices)
        if scene.level:
            taken += [identity.label for identity in scene.level.names.identities]
        labels = [label_of(record) for record in added]
        new = iter(numbered_ids(labels, [record.name for record in added], taken))
        return [actor_id or next(new) for actor_id in kept]

    def _library_for(self, placed: list[PlacedActor]) -> Library:
        """Returns a library of the definitions that the records name, and notes those that the scene lacks."""
        own = self._scene.catalog.library
        merged = Library()
        for name in dict.fromkeys(record.placement.definition for record in placed if record.placement):
            for library in (own, *self._libraries):
                if name in library.objects:
                    merged.add_content(library.objects.node(name))
                    if library is not own:
                        self.definitions[name] = library
                    break
        return merged

    def _attached_in_the_scene(self, actor: Actor, anchor: Anchor) -> Actor:
        """Attaches an actor whose parent was not copied with it to that parent in the scene, if it is there.

        One that hangs from a socket is returned as it is.
        """
        parent = self._in_the_scene(anchor.actor)
        if parent is None or parent.id == actor.id or anchor.socket:
            return actor
        primitive = anchor.component if parent.primitive_index(anchor.component) is not None else None
        gaps = tuple(gap for gap in actor.gaps if gap.code != "missing-parent" or gap.primitive)
        if anchor.component and primitive is None and "root" not in anchor.component.lower():
            gaps += (_missing_component(parent.id, anchor.component),)
        return actor._replace(attach_to=Name(parent.id, primitive), gaps=gaps)

    def _actor_json(self, actor: Actor, record: PlacedActor) -> Json:
        """Returns an actor as a scene would write it. Without a definition, it gets its components' capabilities."""
        written: Json = {"id": actor.id}
        if actor.object_name:
            written["name"] = actor.object_name
            written["class"] = actor.class_path
        if actor.is_movable:
            written["movable"] = True
        if actor.attach_to:
            written["attachTo"] = str(actor.attach_to)
        written |= transform_json(actor.local)
        if actor.definition:
            written["definition"] = actor.definition.id
        elif record.placement:
            scopes = {"actor", *(primitive.id for primitive in actor.primitives)}
            capabilities = capabilities_json(record.placement)
            written["capabilities"] = [capability for capability in capabilities if capability["scope"][0] in scopes]
        written["primitives"] = primitives_json(actor.primitives, self._scene.catalog.assets)
        return written

    def _note_gaps(self, actor: Actor, assets: Mapping[str, str]) -> None:
        """Adds an actor's gaps to `gaps`, with an import's codes. `assets` has the mesh of each primitive, by id."""
        for gap in actor.every_gap():
            imported = Gap(_IMPORT_CODES.get(gap.code, "other"), gap.text, primitive=gap.primitive)
            self.gaps.append(ActorGap(actor.id, imported, assets.get(gap.primitive or "")))

    def _note_assumptions(self, actor: Actor, record: PlacedActor) -> None:
        """Adds a gap for each BoundsScale that is left out, and each mesh of the engine whose collision is a guess."""
        scaled = {component.name for component in record.components if component.geometry_spec.bounds_scale != 1}
        for primitive in actor.primitives:
            asset = primitive.geometry.asset
            if not asset:
                continue
            if primitive.geometry.placeholder and primitive.id in scaled:
                message = "BoundsScale is left out: it needs the mesh's bounds."
            elif asset_key(asset) in ASSUMED_COLLISION:
                message = f"The collision of the engine's {asset.rpartition('.')[2]} is assumed to be what is drawn."
            else:
                continue
            self.gaps.append(ActorGap(actor.id, Gap("other", message, primitive=primitive.id), asset))
