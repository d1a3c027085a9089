"""What was read of each actor, as `aimscope actors` prints it. These keys are a promise to outside scripts."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from aimscope.files.diagnostics import escaped
from aimscope.game.explain.use import use_json, use_words
from aimscope.geometry.shapes import ShapeKind
from aimscope.scene.actors import Actor, Geometry, Name
from aimscope.scene.gaps import Gap
from aimscope.scene.world.world import PrimitiveRef, World


def _bounds_json(world: World, refs: Sequence[PrimitiveRef]) -> dict[str, list[float]] | None:
    if not refs:
        return None
    low, high = world.box_around(refs)
    # Adding 0.0 turns -0.0 into 0.0.
    return {"min": (low + 0.0).tolist(), "max": (high + 0.0).tolist()}


def _collision_kind(geometry: Geometry) -> str:
    if not geometry.collision:
        return "none"
    return "triangles" if any(shape.kind is ShapeKind.TRIANGLES for shape in geometry.collision) else "simple"


def _primitive_json(world: World, ref: PrimitiveRef) -> dict[str, Any]:
    """Returns one primitive's asset, world bounds and collision, as `actors --json` prints them."""
    geometry = world.primitives[ref.slot].geometry
    return {
        "id": ref.primitive,
        "asset": geometry.asset.partition(".")[0] if geometry.asset else geometry.asset,
        "instances": len(geometry.instances) if geometry.instances else 1,
        "bounds": _bounds_json(world, [ref]),
        "collision": _collision_kind(geometry),
        "profile": geometry.profile.name,
        "objectType": geometry.profile.object_type,
        "blocksVisibility": geometry.profile.blocks_visibility and geometry.profile.object_type is not None,
    }


def _gaps(actor: Actor) -> Iterator[Gap]:
    """Yields the actor's gaps, and one for each placeholder mesh that has no gap of its own."""
    yield from actor.every_gap()
    for primitive in actor.primitives:
        geometry = primitive.geometry
        if geometry.placeholder and not geometry.gaps:
            yield Gap(
                "missing-mesh",
                f"The size of {geometry.asset} is unknown, so a 20 cm cube stands in.",
                'Describe it under "assets".',
            )


def actor_json(world: World, actor: Actor) -> dict[str, Any]:
    """Returns an actor's placement, primitives and gaps as the dict that `actors --json` prints."""
    placed = world.transform_of(Name(actor.id)) if actor.attach_to else actor.local
    refs = []
    for ref in world.primitives_named(Name(actor.id)):
        geometry = world.primitives[ref.slot].geometry
        if geometry.shapes or geometry.visual or geometry.asset:
            refs.append(ref)
    distinct_gaps = dict.fromkeys((gap.code, gap.text) for gap in _gaps(actor))
    return {
        "id": actor.id,
        "name": actor.object_name or actor.id,
        "class": actor.classes[0] if actor.classes else None,
        "definition": actor.definition.id if actor.definition else None,
        "attachTo": str(actor.attach_to) if actor.attach_to else None,
        "interactable": actor.interactable,
        "use": use_json(actor),
        **{key: [value + 0.0 for value in values] for key, values in placed._asdict().items()},
        "bounds": _bounds_json(world, refs),
        "primitives": [_primitive_json(world, ref) for ref in refs],
        "gaps": [{"code": code, "message": text} for code, text in distinct_gaps],
    }


def _joined(values: Iterable[float], separator: str) -> str:
    return separator.join(f"{round(value, 2):zg}" for value in values)


def _heading_line(entry: dict[str, Any]) -> str:
    """Returns the line for a result of `actor_json`: its id, its location, and other facts in brackets."""
    facts = []
    if entry["class"]:
        facts.append(entry["class"])
    if entry["name"] != entry["id"]:
        facts.append(entry["name"])
    if entry["definition"]:
        facts.append(f"definition {entry['definition']}")
    if entry["interactable"]:
        facts.append("interactable")
    if entry["attachTo"]:
        facts.append(f"attached to {entry['attachTo']}")
    line = f"{entry['id']} at {_joined(entry['location'], ', ')}"
    return f"{line} ({', '.join(facts)})" if facts else line


def _primitive_line(primitive: dict[str, Any]) -> str:
    """Returns the indented line for a result of `_primitive_json`: its id, asset, size and collision."""
    bounds = primitive["bounds"]
    size = [high - low for low, high in zip(bounds["min"], bounds["max"], strict=True)]
    line = f"    {primitive['id']}: "
    if primitive["instances"] > 1:
        line += f"{primitive['instances']:,} instances of "
    if primitive["asset"]:
        line += f"{primitive['asset']}, "
    line += f"{_joined(size, ' x ')} cm, "
    if primitive["collision"] == "none":
        return f"{line}no collision"
    return f"{line}{primitive['collision']} collision, {primitive['profile']}"


def actor_text(entry: dict[str, Any]) -> str:
    """Formats a result of `actor_json` for a terminal: a line for the actor, and one for each primitive and gap."""
    lines = [_heading_line(entry)]
    if entry["use"] and entry["use"]["source"] == "blueprint":
        lines.append(f"    {use_words(entry['use'])}")
    lines += [_primitive_line(primitive) for primitive in entry["primitives"]]
    lines += [f"    gap: {gap['message']}" for gap in entry["gaps"]]
    return "\n".join(escaped(line) for line in lines)
