"""How a target can be worse on one side than on another, although the audit finds nothing new of it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aimscope.analysis.audit.comfortable_view import comfortable_view
from aimscope.analysis.diff.effects import Loss
from aimscope.analysis.diff.examined import Examined
from aimscope.analysis.diff.needs import door_key, further_needs
from aimscope.analysis.diff.views import same_views
from aimscope.game.pawn.flood import CELL_CM, CROUCH
from aimscope.game.routes.access import Way
from aimscope.game.routes.doors import Door
from aimscope.game.routes.locks import is_locked
from aimscope.game.routes.reach_map import Reach, reach_of
from aimscope.game.routes.routes import ABILITIES
from aimscope.game.routes.targets import target_for
from aimscope.geometry.transforms import Pose
from aimscope.scene.actors import Name

_NODE_M2 = (CELL_CM / 100) ** 2
_LEAST_FLOOR_M2 = 0.5
"""Of less floor than this, a few nodes more or less would be half."""


class Shown(NamedTuple):
    """One loss of one target, with a view that shows it."""

    loss: Loss
    worse: str
    """The sentence for a level that has gone from the good side to the bad one, without the target's name."""
    better: str
    """The sentence for the reverse."""
    view: Pose
    doors: tuple[Door, ...]
    side: Examined
    """The side whose `doors` they are."""


def _floor_m2(examined: Examined, way: Way) -> float:
    """Returns the area of the floor from which a way gets its target."""
    nodes = examined.routes.graph.nodes[way.places["node"]]
    cells = np.column_stack([nodes["x"], nodes["y"], nodes["feet"][:, 2] // (4 * CELL_CM)])
    return len(np.unique(cells, axis=0)) * _NODE_M2


def _what_it_takes(examined: Examined, way: Way) -> object:
    """Returns something that is equal for two sides only if the easiest route to a way takes the same on both."""
    least, labels = examined.needs()
    nodes = way.places["node"]
    of_the_node = np.array([*ABILITIES, -1])[least[nodes]]
    abilities = np.where(way.places["crouched"], of_the_node | CROUCH, of_the_node)
    easiest = abilities[abilities >= 0].min(initial=ABILITIES[-1])
    doors = examined.routes.doors.at(way.doors)
    has_lock = any(is_locked(examined.routes.world, door.primitive_ref) for door in doors)
    keys = [door_key(examined.side, door) for door in doors]
    return int(easiest), set(labels[nodes[abilities == easiest]].tolist()), keys, examined if has_lock else None


def _reach(examined: Examined, name: Name) -> Reach:
    return reach_of(examined.routes, target_for(examined.routes.world, name), nearest=True, tries_doubts=False)


def _view_of(examined: Examined, name: Name, way: Way | None) -> Pose:
    """Returns a comfortable view that gets a target by a way, or with no way, one that faces it."""
    routes = examined.routes
    target = target_for(routes.world, name)
    view = comfortable_view(routes, target, way) if way else routes.view_towards(target)
    return view or examined.side.scene.player.pose


def gone(good: Examined, name: Name) -> Shown:
    """Returns the loss of a target of the side `good` that is no target on the other."""
    way = good.way_to(name)
    doors = good.routes.doors.at(way.doors if way else ())
    worse = "is still there, but is no longer interactable."
    return Shown(Loss.TARGET_GONE, worse, "has become interactable.", _view_of(good, name, way), doors, good)


def _may_answer_otherwise(good: Examined, bad: Examined, name: Name, other: Name) -> bool:
    """Tells whether the server may answer one press differently. Unless it picks again, it looks only at the target."""
    if good.side.settings != bad.side.settings or good.side.settings.rule("server") == "re-resolve":
        return True
    if good.side.scene.player.pawn != bad.side.scene.player.pawn:
        return True
    return good.walk.neighbourhoods.own_bytes(name.actor) != bad.walk.neighbourhoods.own_bytes(other.actor)


def _of_the_views(good: Examined, bad: Examined, name: Name, other: Name, way: Way) -> Iterator[Shown]:
    """Yields the losses that the same views show on both sides."""
    doors = good.routes.doors.at(way.doors)
    with same_views(good, bad, name, other, way) as views:
        press = views.other_press() if _may_answer_otherwise(good, bad, name, other) else None
        aim = views.lost_aim()
    if press:
        view, fault = press
        worse = f"has the focus as before, but E now {fault}."
        better = f"now answers E, at a view where E {fault} on the old side."
        yield Shown(Loss.PRESS_DIFFERS, worse, better, view, doors, good)
    if aim:
        view, rival = aim
        worse = f"is under the crosshair, in plain sight and within reach, but {rival} now gets the focus."
        better = f"now gets the focus while it is under the crosshair, where {rival} got it before."
        yield Shown(Loss.AIM_LOST, worse, better, view, doors, good)


def losses(good: Examined, bad: Examined, name: Name, other: Name) -> Iterator[Shown]:
    """Yields each way in which the target `name` of the side `good` is worse on `bad`, which calls it `other`.

    A target that either side does not get has none, since a finding says so.
    """
    way = good.way_to(name)
    other_way = bad.way_to(other)
    if way is None or other_way is None:
        return
    if not (target_for(good.routes.world, name).is_touched or target_for(bad.routes.world, other).is_touched):
        yield from _of_the_views(good, bad, name, other, way)

    if _what_it_takes(good, way) != _what_it_takes(bad, other_way):
        easy = _reach(good, name)
        hard = _reach(bad, other)
        needs = further_needs((good.side, good.routes, easy), (bad.side, bad.routes, hard), other_way.places["node"])
        if needs and easy.views and hard.views:
            worse = f"now takes more to get: the player must {' and '.join(needs)}."
            better = f"is easier to get: the player need no longer {' or '.join(needs)}."
            yield Shown(Loss.NEEDS_MORE, worse, better, hard.views[0], hard.doors, bad)

    more = _floor_m2(good, way)
    less = _floor_m2(bad, other_way)
    if more >= _LEAST_FLOOR_M2 and 2 * less < more:
        worse = f"can now be got from {less:.1f} m² of floor, where it was {more:.1f} m²."
        better = f"can now be got from {more:.1f} m² of floor, where it was {less:.1f} m²."
        doors = good.routes.doors.at(way.doors)
        yield Shown(Loss.PLACES_LOST, worse, better, _view_of(good, name, way), doors, good)
