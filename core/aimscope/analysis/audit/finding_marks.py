"""A finding as marks over the scene: its route, and what is in the way."""

from aimscope.analysis.audit.findings import Finding
from aimscope.game.explain.overlay.marks import BOUNDS, Label, LegendLine, Outline, Overlay
from aimscope.game.explain.overlay.reach_map import route_overlay
from aimscope.scene.world.world import World


def finding_overlay(finding: Finding, world: World) -> Overlay:
    """Returns the marks that show a finding: its route, and an outline and a label on each blocker that `world` has."""
    overlay = route_overlay(finding.route)
    blockers = [actor for actor in finding.blockers if world.holds(actor)]
    for actor in blockers:
        overlay.outlines.append(Outline(tuple(world.primitive_slots(actor)), BOUNDS))
        overlay.labels.insert(0, Label(world.middle_of(actor), f"{actor} is in the way", BOUNDS))
    if blockers:
        overlay.legend.append(LegendLine("Outline: the route needs it gone", BOUNDS))
    return overlay
