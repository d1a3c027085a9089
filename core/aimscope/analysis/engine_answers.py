"""Compares the answers that the exporter recorded in the engine with Aimscope's own."""

import math

import numpy as np

from aimscope.files.diagnostics import Diagnostic
from aimscope.files.nodes import Node
from aimscope.files.values import to_vector
from aimscope.geometry.overlap import overlap_sphere
from aimscope.geometry.raycast import ray_body
from aimscope.geometry.transforms import Vec3, along, as_vec3, between
from aimscope.scene.model import Scene
from aimscope.scene.world.flags import GATHERED
from aimscope.scene.world.world import World

_TOLERANCE_CM = 0.1
_ADVICE = "If the scene was edited since the export, export it again; if not, trust the engine."


def _point_words(point: Vec3) -> str:
    x, y, z = (round(coordinate, 2) for coordinate in point)
    return f"({x:zg}, {y:zg}, {z:zg})"


def _hit_words(point: Vec3 | None) -> str:
    return "misses" if point is None else f"hits at {_point_words(point)}"


def _agree(first: Vec3 | None, second: Vec3 | None) -> bool:
    """Tells whether two points lie within the tolerance of each other, or are both None."""
    if first is None or second is None:
        return first is second
    return math.dist(first, second) <= _TOLERANCE_CM


class _Comparison:
    """Holds the engine's answers against a World, one at a time.

    An answer about a primitive that the scene no longer has is passed over.
    """

    def __init__(self, world: World) -> None:
        self._space = world.space
        self._names = [str(world.primitive_ref(slot)) for slot in range(len(world.primitives))]
        self._slots = {name: slot for slot, name in enumerate(self._names)}
        self._exported: set[str] = set()
        """The names of the primitives whose recorded bounds have been read so far."""

    def bounds(self, node: Node) -> str | None:
        """Returns a sentence on how a primitive's recorded bounds differ from ours, or None if they agree."""
        fields = node.fields("primitive", "center", "extent")
        name = fields.require("primitive").text()
        their_center = fields.require("center").read(to_vector)
        their_extent = fields.require("extent").read(to_vector)
        self._exported.add(name)
        if name not in self._slots:
            return None
        record = self._space.bodies[self._slots[name]]
        our_center = as_vec3(record["bounds_center"])
        our_extent = as_vec3(record["bounds_extent"])
        if _agree(our_center, their_center) and _agree(our_extent, their_extent):
            return None
        theirs = f"{_point_words(their_center)} ± {_point_words(their_extent)}"
        ours = f"{_point_words(our_center)} ± {_point_words(our_extent)}"
        return f"The bounds of {name} are {theirs} in the engine, and {ours} here."

    def ray(self, node: Node) -> str | None:
        """Returns a sentence on how a recorded ray's hit on a primitive differs from ours, or None if they agree."""
        fields = node.fields("primitive", "from", "to", "hit")
        name = fields.require("primitive").text()
        their_hit = fields.read("hit", to_vector, None)
        start = fields.require("from").read(to_vector)
        end = fields.require("to").read(to_vector)
        length = math.dist(start, end)
        if name not in self._slots or length == 0:
            return None
        direction = as_vec3(np.divide(between(start, end), length))
        distance = ray_body(self._space, self._slots[name], start, direction, length)
        our_hit = along(start, direction, distance) if distance <= length else None
        if _agree(our_hit, their_hit):
            return None
        return (
            f"A ray at {name} from {_point_words(start)} {_hit_words(their_hit)} in the engine,"
            f" and {_hit_words(our_hit)} here."
        )

    def _touching(self, center: Vec3, radius: float) -> set[str]:
        """Returns the names of the primitives that a gather sphere touches."""
        found = np.empty(len(self._names), dtype=np.int64)
        count = overlap_sphere(self._space, GATHERED, center, max(radius, 0.0), found)
        return {self._names[slot] for slot in found[:count]}

    def overlap(self, node: Node) -> str | None:
        """Returns a sentence on the primitives that a recorded sphere touches on one side only, or None if none."""
        fields = node.fields("center", "radius", "primitives")
        center = fields.require("center").read(to_vector)
        radius = fields.require("radius").non_negative()
        theirs = {item.text() for item in fields.require("primitives").items()} & self._slots.keys()
        only_theirs = theirs - self._touching(center, radius + _TOLERANCE_CM)
        only_ours = self._touching(center, radius - _TOLERANCE_CM) - theirs
        if self._exported:
            # The engine was not asked about what was added later. The recorded bounds name all that it was asked about.
            only_ours &= self._exported

        phrases = []
        if only_theirs:
            phrases.append(f"{', '.join(sorted(only_theirs))} only in the engine")
        if only_ours:
            phrases.append(f"{', '.join(sorted(only_ours))} only here")
        if not phrases:
            return None
        return f"A sphere of {radius:g} cm at {_point_words(center)} touches {' and '.join(phrases)}."


def engine_differences(scene: Scene) -> list[Diagnostic]:
    """Returns a warning for each of the engine's answers in a scene (bounds, rays, overlaps) that differs from ours.

    It compares the scene as it was read, whatever has moved since. An answer that cannot be read gives an error.
    """
    diagnostics: list[Diagnostic] = []
    if scene.engine_answers is None:
        return diagnostics
    answers = scene.engine_answers.reporting_to(diagnostics)
    comparison = _Comparison(World(scene))
    # The bounds come first, since the overlaps need to know what was exported.
    comparers = {"bounds": comparison.bounds, "rays": comparison.ray, "overlaps": comparison.overlap}
    with answers.tolerating():
        fields = answers.fields(*comparers)
        for key, compare in comparers.items():
            for node in fields.items(key):
                with node.tolerating():
                    if difference := compare(node):
                        node.warn("engine-differs", f"{difference} {_ADVICE}")
    return diagnostics
