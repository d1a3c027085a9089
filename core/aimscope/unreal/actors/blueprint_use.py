"""What a placed Blueprint was found to do when it is used, and the capabilities that say so in a scene."""

from typing import NamedTuple

from aimscope.geometry.transforms import Rotator, Vec3
from aimscope.scene.definitions.capabilities import Capability, CapabilitySource
from aimscope.scene.definitions.capability_types import UsedBy
from aimscope.scene.definitions.uses import new_capability
from aimscope.scene.gaps import Gap


class ComponentMove(NamedTuple):
    """How one component moves under its parent. The whole actor moves as a root with no transform would."""

    component: str | None
    """None for the whole actor."""
    turn: Rotator
    slide: Vec3
    seconds: float = 0.0
    shuts: bool = False
    returns: bool = False
    """Whether it comes back by itself."""


class BlueprintUse(NamedTuple):
    """How one actor is used, and what that does to it."""

    by: UsedBy | None
    """None if nothing is known but a `fault`."""
    reason: str = ""
    moves: tuple[ComponentMove, ...] = ()
    leaves: bool = False
    conditions: tuple[str, ...] = ()
    unknown: str = ""
    triggers: tuple[str, ...] = ()
    needs_press: bool = False
    set_off_by: tuple[str, ...] = ()
    fault: str = ""
    """Words that follow "Its graph", if that is damaged or does not end."""

    def gaps(self, class_name: str) -> tuple[Gap, ...]:
        """Returns the gap for a graph that could not be run, if that is so."""
        if not self.fault:
            return ()
        message = f"What {class_name.removesuffix('_C')} does is not known: its graph {self.fault}."
        return (Gap("blueprint-graph", message, 'Say what it does under "classes".', changes_answers=self.by is None),)

    def capabilities(self, primitives: dict[str | None, tuple[int, str]]) -> tuple[Capability, ...]:
        """Returns a Use, and a Move for each moving component. `primitives` has the index and the id for each."""
        if self.by is None:
            return ()
        use = {
            "By": str(self.by),
            "Triggers": list(self.triggers),
            "NeedsPress": self.needs_press,
            "SetOffBy": list(self.set_off_by),
            "Leaves": self.leaves,
            "Conditions": list(self.conditions),
            "Reason": self.reason,
            "Unknown": self.unknown,
        }
        found = [new_capability("Use", CapabilitySource.INFERRED, use)]
        for move in self.moves:
            if move.component in primitives:
                properties = {
                    "Turn": list(move.turn),
                    "Slide": list(move.slide),
                    "Seconds": move.seconds,
                    "Shuts": move.shuts,
                    "Returns": move.returns,
                    "IsWholeActor": move.component is None,
                }
                found.append(new_capability("Move", CapabilitySource.INFERRED, properties, *primitives[move.component]))
        return tuple(found)
