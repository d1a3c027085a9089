"""Turns a camera about what it has framed, until no wall stands in between."""

import math

import numpy as np

from aimscope.geometry.transforms import ZERO, Floats, Pose, Rotator, along, as_vec3
from aimscope_app.viewport.view import View

_PITCHES = (-20.0, -45.0, -5.0)
_BROAD_SHARE = 0.6
_YAWS = (0, 45, -45, 90, -90, 135, -135, 180)
"""Counted from the camera's own, so that it turns as little as it can."""


def _obstacles(view: View, distance_cm: float, slots: list[int]) -> float:
    """Returns how many things are drawn between a view's camera and the primitives that it looks at."""
    frame = view.frame()
    pose = frame.camera.pose
    solid, ghosted = frame.solid_and_ghosted()
    if np.isin(frame.render_scene.primitive[ghosted], slots).any():  # As a door is from the side away from the player.
        return math.inf
    hits = frame.render_scene.items_on_ray(solid, pose.location, pose.forward, distance_cm)
    hit_slots = [int(frame.render_scene.primitive[item]) for _, item in hits]
    return next((count for count, slot in enumerate(hit_slots) if slot in slots), len(hit_slots))


def _broad_sides_first(rotations: list[Rotator], size: Floats) -> list[Rotator]:
    """Returns the rotations with those last that would see a box of that size nearly edge on."""
    x, y, z = size
    areas = {rotation: np.abs(Pose(ZERO, rotation).forward) @ (y * z, x * z, x * y) for rotation in rotations}
    enough = _BROAD_SHARE * max(areas.values())
    return sorted(rotations, key=lambda rotation: bool(areas[rotation] < enough))


def turn_to_see_the_selection(view: View) -> None:
    """Moves a view's camera round the selection, at the same distance, to where the least is in the way."""
    session = view.session
    primitives = session.display.selected_primitives(session.world)
    if not primitives:
        return
    low, high = session.world.box_around(primitives)
    center = as_vec3((low + high) / 2)
    slots = [primitive.slot for primitive in primitives]
    start = view.camera().pose
    distance = math.dist(start.location, center)
    _, own_yaw, _ = start.rotation
    rotations = [start.rotation, *((pitch, own_yaw + yaw, 0.0) for pitch in _PITCHES for yaw in _YAWS)]
    best = start
    fewest = math.inf
    for rotation in _broad_sides_first(rotations, high - low):
        pose = Pose(along(center, Pose(center, rotation).forward, -distance), rotation)
        view.rig.move_to(pose)
        count = _obstacles(view, distance, slots)
        if count < fewest:
            best = pose
            fewest = count
        if count == 0:
            break
    view.rig.move_to(best)
