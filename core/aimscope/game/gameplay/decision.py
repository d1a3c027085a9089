"""One refresh from end to end: the trace, the focus that comes of it, and what the server would say."""

from typing import NamedTuple

from aimscope.game.gameplay.capability_selection import Answer, select_capability
from aimscope.game.gameplay.server import ServerCheck, check_on_server
from aimscope.game.targeting.resolver import Resolver
from aimscope.game.targeting.trace import Trace
from aimscope.geometry.transforms import Pose
from aimscope.scene.settings import Settings


class Decision(NamedTuple):
    """The outcome of one refresh: the trace, the focus and the server's answer."""

    trace: Trace
    focus: Answer | None
    server: ServerCheck | None
    """None with no focus, since nothing would be sent."""
    enabled: bool
    """False if the scene's features leave the pawn without any focus."""


def decide(resolver: Resolver, view: Pose, settings: Settings, incumbent: str | None = None) -> Decision:
    """Resolves a view, selects the capability, and asks what the server would say. It changes no state."""
    trace = resolver.resolve(view, settings, incumbent)
    enabled = "Interaction" in resolver.world.scene.features
    focus = select_capability(resolver.world, trace.pick.score.primitive_ref) if trace.pick and enabled else None
    server = check_on_server(resolver, focus.part, view, settings) if focus else None
    return Decision(trace, focus, server, enabled)
