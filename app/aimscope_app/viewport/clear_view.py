"""Turns a camera about what it has framed, until no wall stands in between."""

import math

import numpy as np

from aimscope.geometry.transforms import Pose, along, as_vec3
from aimscope_app.viewport.view import View

_PITCHES = (-20.0, -45.0, -5.0)
_YAWS = (0, 45, -45, 90, -90, 135, -135, 180)
"""Counted from the camera's own, so that it turns as little as it can."""


def _obstacles(view: View, distance_cm: float, slots: list[int]) -> int:
    """Returns how many things are drawn between a view's camera and the primitives that it looks at."""
    frame = view.frame()
    pose = frame.camera.pose
    solid, _ = frame.solid_and_ghosted()
    hits = frame.render_scene.items_on_ray(solid, pose.location, pose.forward, distance_cm)
    hit_slots = [int(frame.render_scene.primitive[item]) for _, item in hits]
    return next((count for count, slot in enumerate(hit_slots) if slot in slots), len(hit_slots))


def turn_to_see_the_selection(view: View) -> None:
    """Moves a view's camera round the selection, at the same distance, to where the least is in the way."""
    session = view.session
    primitives = session.display.selected_primitives(session.world)
    if not primitives:
        return
    center = as_vec3(np.mean(session.world.box_around(primitives), axis=0))
    slots = [primitive.slot for primitive in primitives]
    start = view.camera().pose
    distance = math.dist(start.location, center)
    _, own_yaw, _ = start.rotation
    rotations = [start.rotation, *((pitch, own_yaw + yaw, 0.0) for pitch in _PITCHES for yaw in _YAWS)]
    best = start
    fewest = math.inf
    for rotation in rotations:
        pose = Pose(along(center, Pose(center, rotation).forward, -distance), rotation)
        view.rig.move_to(pose)
        count = _obstacles(view, distance, slots)
        if count < fewest:
            best = pose
            fewest = count
        if count == 0:
            break
    view.rig.move_to(best)
