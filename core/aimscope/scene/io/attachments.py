"""Settles what each `attachTo` names, once all of a scene's actors are known."""

from collections.abc import Callable
from itertools import compress, count
from operator import attrgetter

from aimscope.reading.limits import CHAINED_SCALE, NESTING
from aimscope.reading.name_match import match_name, suggest
from aimscope.reading.nodes import Node
from aimscope.scene.actors import Actor, Name
from aimscope.scene.gaps import Gap
from aimscope.scene.hierarchy import ancestors, find_loop
from aimscope.scene.roster import Roster


def _anchor(written: Name, roster: Roster) -> tuple[Name | None, str]:
    """The nearest thing to it that is there, and what is wrong if that is not it."""
    if (place := roster.find(written.actor)) is None:
        return None, f'There is no actor "{written.actor}" to attach to. {suggest(written.actor, roster.ids)}'
    parent = roster.actors[place]
    ids = [each.id for each in parent.primitives] if written.primitive is not None else []
    if written.primitive is None or (primitive := match_name(written.primitive, ids)):
        return Name(parent.id, written.primitive and primitive), ""
    return Name(parent.id), f'{parent.id} has no primitive "{written.primitive}". {suggest(written.primitive, ids)}'


def with_attachments(roster: Roster, node_of: Callable[[Actor], Node | None], *, has_level: bool) -> Roster:
    """`node_of` gives an actor's `attachTo`, if the scene wrote it.

    A level changes under its scene, so there a parent that has gone is a warning and a gap. Otherwise it is an error.
    """
    attached = list(compress(count(), map(attrgetter("attach_to"), roster.actors)))
    changed: dict[int, Actor] = {}
    for place in attached:
        actor = roster.actors[place]
        assert actor.attach_to
        anchor, fault = _anchor(actor.attach_to, roster)
        if fault and (node := node_of(actor)):
            if not has_level:
                raise node.error(fault, "unknown-name")
            node.warn("unknown-name", fault)
        if anchor != actor.attach_to:
            gap = Gap(
                "missing-parent", f"It is attached to {actor.attach_to}, which is not there, so its place is not known."
            )
            changed[place] = actor._replace(attach_to=anchor, gaps=(*actor.gaps, gap) if fault else actor.gaps)
    if changed:
        actors = list(roster.actors)
        for place, actor in changed.items():
            actors[place] = actor
        roster = Roster(tuple(actors), roster)
    for actor in map(roster.actors.__getitem__, attached):
        if actor.attach_to and roster[actor.attach_to.actor].attach_to:
            _check_chain(actor, roster, node_of)
    return roster


def _check_chain(actor: Actor, roster: Roster, node_of: Callable[[Actor], Node | None]) -> None:
    def blamed(names: list[str]) -> Node:
        return next(filter(None, (node_of(roster[name]) for name in names)), None) or Node(None, actor.id)

    chain, scale = [actor.id], max(map(abs, actor.local.scale))
    for parent in ancestors(actor, roster.__getitem__):
        chain.append(parent.id)
        scale *= max(map(abs, parent.local.scale))
        if len(chain) > NESTING.most or scale > CHAINED_SCALE.most:
            if loop := find_loop(actor, roster.__getitem__):
                raise blamed(loop).error(
                    f"Attachments go round in a circle: {', '.join(loop[:12])}. Remove one.", "bad-parent"
                )
            blamed(chain).within(NESTING, len(chain))
            blamed(chain).within(CHAINED_SCALE, scale)
