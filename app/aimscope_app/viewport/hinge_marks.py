"""The axis that a door turns about, which the views show while it is being set up."""

import numpy as np

from aimscope.editing.class_setup import Kind
from aimscope.game.explain.overlay.marks import YELLOW, Ball, Label, Line, Overlay, Stroke
from aimscope.geometry.transforms import along, axes
from aimscope.scene.actors import Name
from aimscope_app.model.class_setup import ClassSetup
from aimscope_app.model.session import Session

_OVERHANG_CM = 15.0


def hinge_marks(model: ClassSetup, session: Session) -> Overlay:
    """Returns a line through the moving part's origin, a little longer than the part. It is empty for no door."""
    actor = model.actor
    world = session.world
    if actor is None or model.setup.kind is not Kind.DOOR or not world.holds(actor.id):
        return Overlay()
    index = actor.primitive_index(model.setup.primitive)
    if index is None:
        return Overlay()
    part = Name(actor.id, model.setup.primitive)
    parent = actor.primitives[index].parent
    above = Name(actor.id, None if parent is None else actor.primitives[parent].id)
    _, _, up = axes(world.transform_of(above).rotation)
    origin = world.transform_of(part).location
    low, high = world.box_around(world.primitives_named(part))
    middle = float(((low + high) / 2 - origin) @ up)
    reach = float((high - low) / 2 @ np.abs(up)) + _OVERHANG_CM
    start = along(origin, up, min(middle - reach, 0.0))
    end = along(origin, up, max(middle + reach, 0.0))
    return Overlay(
        lines=[Line(start, end, Stroke(YELLOW, 3.0))],
        balls=[Ball(origin, YELLOW)],
        labels=[Label(end, "Hinge", YELLOW)],
    )
