"""Compares the answers that the exporter recorded in the engine with Aimscope's own."""

import math

import numpy as np

from aimscope.geometry.overlap import overlap_sphere
from aimscope.geometry.raycast import ray_body
from aimscope.geometry.transforms import Vec3, along, as_vec3, between
from aimscope.reading.diagnostics import Diagnostic
from aimscope.reading.nodes import Node
from aimscope.reading.values import to_vector
from aimscope.scene.model import Scene
from aimscope.scene.world.flags import GATHERED
from aimscope.scene.world.world import World

TOLERANCE_CM = 0.1
_ADVICE = "If the scene was edited since the export, export it again; if not, trust the engine."


def _point(point: Vec3) -> str:
    return "({:g}, {:g}, {:g})".format(*(round(each, 2) + 0.0 for each in point))


def _hit(point: Vec3 | None) -> str:
    return "misses" if point is None else f"hits at {_point(point)}"


class _Comparison:
    """An answer about a primitive that the scene no longer has is passed over."""

    def __init__(self, world: World) -> None:
        self._space = world.space
        self._names = [str(world.part(number)) for number in range(len(world.primitives))]
        self._numbers = {name: number for number, name in enumerate(self._names)}
        self._exported: set[str] = set()

    def bounds(self, node: Node) -> str | None:
        fields = node.fields("primitive", "center", "extent")
        name = fields.require("primitive").text()
        theirs = [fields.require(key).read(to_vector) for key in ("center", "extent")]
        self._exported.add(name)
        if name not in self._numbers:
            return None
        body = self._space.bodies[self._numbers[name]]
        ours = [as_vec3(body["bounds_center"]), as_vec3(body["bounds_extent"])]
        if max(map(math.dist, ours, theirs)) <= TOLERANCE_CM:
            return None
        engine, here = (f"{_point(center)} ± {_point(extent)}" for center, extent in (theirs, ours))
        return f"The bounds of {name} are {engine} in the engine, and {here} here."

    def ray(self, node: Node) -> str | None:
        fields = node.fields("primitive", "from", "to", "hit")
        name, theirs = fields.require("primitive").text(), fields.read("hit", to_vector, None)
        start, end = (fields.require(key).read(to_vector) for key in ("from", "to"))
        if name not in self._numbers or not (length := math.dist(start, end)):
            return None
        direction = as_vec3(np.divide(between(start, end), length))
        distance = ray_body(self._space, self._numbers[name], start, direction, length)
        ours = along(start, direction, distance) if distance <= length else None
        if ours == theirs or (ours and theirs and math.dist(ours, theirs) <= TOLERANCE_CM):
            return None
        return f"A ray at {name} from {_point(start)} {_hit(theirs)} in the engine, and {_hit(ours)} here."

    def _touching(self, center: Vec3, radius: float) -> set[str]:
        found = np.empty(len(self._names), dtype=np.int64)
        count = overlap_sphere(self._space, GATHERED, center, max(radius, 0.0), found)
        return {self._names[number] for number in found[:count]}

    def overlap(self, node: Node) -> str | None:
        fields = node.fields("center", "radius", "primitives")
        center, radius = fields.require("center").read(to_vector), fields.require("radius").non_negative()
        theirs = {item.text() for item in fields.require("primitives").items()} & self._numbers.keys()
        # The engine was not asked about what was added later. The recorded bounds name all that it was asked about.
        extra = (self._touching(center, radius - TOLERANCE_CM) - theirs) & (self._exported or self._numbers.keys())
        missed = theirs - self._touching(center, radius + TOLERANCE_CM)
        sides = ((missed, "only in the engine"), (extra, "only here"))
        told = " and ".join(f"{', '.join(sorted(names))} {where}" for names, where in sides if names)
        return f"A sphere of {radius:g} cm at {_point(center)} touches {told}." if told else None


def engine_differences(scene: Scene) -> list[Diagnostic]:
    """Warnings where Aimscope differs from the engine's answers that the scene carries.

    Of the scene as it was read, whatever has moved since. An answer that cannot be read is an error.
    """
    findings: list[Diagnostic] = []
    if scene.engine_answers is None:
        return findings
    answers, comparison = scene.engine_answers.reporting_to(findings), _Comparison(World(scene))
    with answers.tolerating():
        fields = answers.fields("bounds", "rays", "overlaps")
        for key, compare in (("bounds", comparison.bounds), ("rays", comparison.ray), ("overlaps", comparison.overlap)):
            for node in fields.items(key):
                with node.tolerating():
                    if difference := compare(node):
                        node.warn("engine-differs", f"{difference} {_ADVICE}")
    return findings
