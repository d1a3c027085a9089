"""What was read of each actor, as `aimscope actors` prints it. These keys are a promise to outside scripts."""

from collections.abc import Iterator, Sequence
from typing import Any

from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.transforms import Vec3
from aimscope.reading.control_characters import escaped
from aimscope.scene.actors import Actor, Geometry, Name
from aimscope.scene.gaps import Gap
from aimscope.scene.world.world import PrimitiveRef, World


def _box(world: World, parts: Sequence[PrimitiveRef]) -> dict[str, list[float]] | None:
    if not parts:
        return None
    low, high = world.box_around(parts)
    return {"min": (low + 0.0).tolist(), "max": (high + 0.0).tolist()}


def _collision(geometry: Geometry) -> str:
    if not geometry.collision:
        return "none"
    return "triangles" if any(shape.kind is ShapeKind.TRIANGLES for shape in geometry.collision) else "simple"


def _primitive(world: World, part: PrimitiveRef) -> dict[str, Any]:
    geometry = world.primitives[part.row].geometry
    return {
        "id": part.primitive,
        "asset": geometry.asset and geometry.asset.partition(".")[0],
        "instances": len(geometry.instances) if geometry.instances else 1,
        "bounds": _box(world, [part]),
        "collision": _collision(geometry),
        "profile": geometry.profile.name,
        "objectType": geometry.profile.object_type,
        "blocksVisibility": geometry.profile.blocks_visibility and geometry.profile.object_type is not None,
    }


def _gaps(actor: Actor) -> Iterator[Gap]:
    yield from actor.every_gap()
    for geometry in (
        each.geometry for each in actor.primitives if each.geometry.placeholder and not each.geometry.gaps
    ):
        yield Gap(
            "missing-mesh",
            f"The size of {geometry.asset} is unknown, so a 20 cm cube stands in.",
            'Describe it under "assets".',
        )


def actor_json(world: World, actor: Actor) -> dict[str, Any]:
    """An actor as `actors --json` prints it."""
    placed = world.transform_of(Name(actor.id)) if actor.attach_to else actor.local
    geometries = ((part, world.primitives[part.row].geometry) for part in world.parts(Name(actor.id)))
    parts = [part for part, geometry in geometries if geometry.shapes or geometry.visual or geometry.asset]
    return {
        "id": actor.id,
        "name": actor.object_name or actor.id,
        "class": actor.classes[0] if actor.classes else None,
        "definition": actor.definition and actor.definition.id,
        "attachTo": actor.attach_to and str(actor.attach_to),
        "interactable": actor.interactable,
        **{key: [value + 0.0 for value in values] for key, values in placed._asdict().items()},
        "bounds": _box(world, parts),
        "primitives": [_primitive(world, part) for part in parts],
        "gaps": [
            {"code": code, "message": text}
            for code, text in dict.fromkeys((gap.code, gap.text) for gap in _gaps(actor))
        ],
    }


def _point(values: Vec3) -> str:
    return ", ".join(f"{round(value, 2):zg}" for value in values)


def actor_text(entry: dict[str, Any]) -> str:
    """One entry of `actor_json`, for people."""
    facts = [
        entry["class"],
        entry["name"] != entry["id"] and entry["name"],
        entry["definition"] and f"definition {entry['definition']}",
    ]
    facts += [entry["interactable"] and "interactable", entry["attachTo"] and f"attached to {entry['attachTo']}"]
    lines = [
        f"{entry['id']} at {_point(entry['location'])}" + (f" ({', '.join(filter(None, facts))})" if any(facts) else "")
    ]
    for each in entry["primitives"]:
        size = _point(tuple(high - low for low, high in zip(*each["bounds"].values(), strict=True))).replace(
            ", ", " x "
        )
        count = f"{each['instances']:,} instances of " if each["instances"] > 1 else ""
        collision = (
            "no collision" if each["collision"] == "none" else f"{each['collision']} collision, {each['profile']}"
        )
        lines.append(f"    {each['id']}: {count}{each['asset'] + ', ' if each['asset'] else ''}{size} cm, {collision}")
    return "\n".join(map(escaped, lines + [f"    gap: {gap['message']}" for gap in entry["gaps"]]))
