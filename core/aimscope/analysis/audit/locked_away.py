"""The finding `locked-away`: a target that a route would get, but for a lock."""

from aimscope.analysis.advice.causes import unlocking
from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.comfortable_view import comfortable_view
from aimscope.analysis.audit.suspected_findings import SuspectedFinding
from aimscope.game.explain.phrases import name_of
from aimscope.game.routes.locks import is_locked
from aimscope.game.routes.routes import Routes, doors_on
from aimscope.game.routes.shortfalls import shortfall_words, unsettled_words
from aimscope.game.routes.targets import Target


def _why_it_stays_locked(routes: Routes, door: int) -> str:
    """Returns a clause on why the door at an index cannot be unlocked on the way."""
    access = routes.access
    if access.has_keys and door in access.lock_of and access.hopeful.can_move(door):
        return shortfall_words(access, access.lock_of[door].bit_length() - 1)
    return access.hopeful.locks.obstacle(routes.doors.all[door].primitive_ref)


def _unsettled(routes: Routes, target: Target) -> SuspectedFinding | None:
    """Returns an `undecided` finding if the search gave up before it could get a target or rule that out, or None."""
    words = unsettled_words(routes.access, target)
    way = routes.access.hopeful.way_to(target, enough=-1) if words else None
    if way is None:
        return None
    return SuspectedFinding(
        Code.UNDECIDED,
        int(target.members[0]),
        0.0,
        comfortable_view(routes, target, way),
        detail=words,
        cause=words,
        advice="Play this part of the level to find out.",
        is_past_the_limit=routes.access.is_past_the_limit,
    )


def locked_away(routes: Routes, target: Target) -> SuspectedFinding | None:
    """Returns a `locked-away` finding if a route would get the target were nothing locked, and otherwise None.

    The finding is `undecided` if the search over keys and locks gave up.
    """
    if unsettled := _unsettled(routes, target):
        return unsettled
    all_locked = [index for index, door in enumerate(routes.doors.all) if is_locked(routes.world, door.primitive_ref)]
    locked = [index for index in all_locked if not routes.access.is_movable[index]]
    is_short_of_keys = routes.access.has_keys and routes.access.hopeful.way_to(target) is not None
    if not (locked or is_short_of_keys):
        return None
    without_locks = routes.without_locks()
    way = without_locks.way_to(target, enough=-1)
    if way is None:
        return None
    # Some of them may only not have been tried yet.
    locked = [index for index in locked if not routes.access.can_move(index)] or locked

    _, tree, costs = routes.easiest(way.places, without_locks)
    edges = routes.edges_to(tree, int(way.places["node"][costs.argmin()]))
    on_the_way = [*doors_on(edges), *way.doors]
    if is_short_of_keys and not set(locked) & set(on_the_way):
        # Each lock on the way can be opened, but not all in one playthrough.
        locked = [index for index in on_the_way if index in all_locked][-1:] or locked or all_locked
    blamed = next((index for index in (*on_the_way, *without_locks.givers) if index in locked), locked[0])
    door = routes.doors.all[blamed].primitive_ref
    title = name_of(door, routes.world)
    detail = f"{title} is locked, and {_why_it_stays_locked(routes, blamed)}"
    to_unlock = {blamed, *(set(locked) & set(on_the_way))}
    if len(set(all_locked) & set(on_the_way) - to_unlock) > 1:  # These may be short of keys between them.
        to_unlock |= set(all_locked) & set(on_the_way)
    others = ", and the other locks on the way," if len(to_unlock) > 1 else ""
    leaves = [other.primitive_ref for other in routes.doors.at(sorted(to_unlock))]
    return SuspectedFinding(
        Code.LOCKED_AWAY,
        int(target.members[0]),
        0.0,
        comfortable_view(routes, target, way),
        detail=detail,
        cause=title,
        edit=unlocking(routes.world, f"Unlock {title}{others} from the start", leaves),
        in_the_way=door.name,
    )
