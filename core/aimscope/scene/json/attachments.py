"""Settles what each `attachTo` names, once all of a scene's actors are known."""

from collections.abc import Callable
from itertools import compress, count
from operator import attrgetter

from aimscope.files.limits import CHAINED_SCALE, NESTING
from aimscope.files.name_match import match_name, suggest
from aimscope.files.nodes import Node
from aimscope.scene.actors import Actor, Name
from aimscope.scene.gaps import Gap
from aimscope.scene.hierarchy import ancestors, find_loop
from aimscope.scene.roster import Roster

_MOST_LISTED = 12


def _resolve_anchor(written: Name, roster: Roster) -> tuple[Name | None, str]:
    """Returns what a name means as the roster spells it, and a message that is empty unless something is missing.

    For a missing primitive it returns the actor alone, and for a missing actor None.
    """
    index = roster.find(written.actor)
    if index is None:
        _, message = roster.why_not_found(written.actor, f'There is no actor "{written.actor}" to attach to.')
        return None, message
    parent = roster.actors[index]
    if written.primitive is None:
        return Name(parent.id), ""
    ids = [primitive.id for primitive in parent.primitives]
    primitive_id = match_name(written.primitive, ids)
    if primitive_id:
        return Name(parent.id, primitive_id), ""
    return Name(parent.id), f'{parent.id} has no primitive "{written.primitive}". {suggest(written.primitive, ids)}'


def _reattached(actor: Actor, anchor: Name | None, is_missing: bool) -> Actor:
    """Returns the actor attached to `anchor`, with a gap if what it was attached to `is_missing`."""
    if not is_missing:
        return actor._replace(attach_to=anchor)
    message = f"It is attached to {actor.attach_to}, which is not there, so its place is not known."
    return actor._replace(attach_to=anchor, gaps=(*actor.gaps, Gap("missing-parent", message)))


def with_attachments(roster: Roster, node_of: Callable[[Actor], Node | None], *, has_level: bool) -> Roster:
    """Returns the roster with each actor's `attach_to` spelled as the ids of its parent.

    `node_of` gives an actor's `attachTo`, if the scene wrote it. A level changes under its scene, so with one a
    parent that is missing is a warning and a gap. Without one it raises InputError, as a loop always does.
    """
    attached = list(compress(count(), map(attrgetter("attach_to"), roster.actors)))
    changed: dict[int, Actor] = {}
    for index in attached:
        actor = roster.actors[index]
        assert actor.attach_to
        anchor, fault = _resolve_anchor(actor.attach_to, roster)
        node = node_of(actor) if fault else None
        if node and not has_level:
            raise node.error(fault, "unknown-name")
        if node:
            node.warn("unknown-name", fault)
        if anchor != actor.attach_to:
            changed[index] = _reattached(actor, anchor, is_missing=bool(fault))
    if changed:
        actors = list(roster.actors)
        for index, actor in changed.items():
            actors[index] = actor
        roster = Roster(tuple(actors), roster, roster.level_names)
    for index in attached:
        actor = roster.actors[index]
        if actor.attach_to and roster[actor.attach_to.actor].attach_to:
            _check_chain(actor, roster, node_of)
    return roster


def _node_to_blame(ids: list[str], roster: Roster, node_of: Callable[[Actor], Node | None]) -> Node:
    """Returns the first `attachTo` that the scene wrote for those actors, or else a node that names the first actor."""
    for actor_id in ids:
        if node := node_of(roster[actor_id]):
            return node
    return Node(None, ids[0])


def _check_chain(actor: Actor, roster: Roster, node_of: Callable[[Actor], Node | None]) -> None:
    """Raises InputError if an actor's ancestors form a loop, are too many, or multiply to too large a scale."""
    chain = [actor.id]
    scale = max(map(abs, actor.local.scale))
    for parent in ancestors(actor, roster.__getitem__):
        chain.append(parent.id)
        scale *= max(map(abs, parent.local.scale))
        # A loop needs no test of its own, since it soon passes the limit of nesting.
        if len(chain) <= NESTING.most and scale <= CHAINED_SCALE.most:
            continue
        if loop := find_loop(actor, roster.__getitem__):
            message = f"Attachments go round in a circle: {', '.join(loop[:_MOST_LISTED])}. Remove one."
            raise _node_to_blame(loop, roster, node_of).error(message, "bad-parent")
        node = _node_to_blame(chain, roster, node_of)
        node.within(NESTING, len(chain))
        node.within(CHAINED_SCALE, scale)
