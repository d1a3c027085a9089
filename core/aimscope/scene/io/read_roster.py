"""Puts a scene's actors together: the level's under their classes and overrides, then the scene's own."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from aimscope.reading.nodes import Fields, Node
from aimscope.scene.actors import Actor
from aimscope.scene.io.attachments import with_attachments
from aimscope.scene.io.parse_cache import CacheEntry, IdentityCache, OnceKeys, is_unchanged
from aimscope.scene.io.read_actors import ACTOR_KEYS, ActorList, ActorReader
from aimscope.scene.io.read_classes import ClassRules
from aimscope.scene.io.read_overrides import apply_overrides, left_in_place
from aimscope.scene.io.read_primitives import id_is_taken
from aimscope.scene.roster import Roster
from aimscope.scene.sequences import Mapped


class RosterCache(NamedTuple):
    """Each stage of one reading, from which the next takes over whatever has not changed."""

    own: ActorList = ActorList()
    classes: Sequence[Node] = ()
    rules: ClassRules | None = None
    classed: tuple[Mapped[Actor, Actor] | None, ...] = (None, None)
    level: Roster | None = None
    overrides: Mapping[Hashable, CacheEntry] = {}


def _refuse_repeats(roster: Roster, listed: Node, first_own: int) -> None:
    places: dict[str, int] = {}
    for place, actor in enumerate(roster.actors):
        if (first := places.setdefault(actor.id, place)) != place:
            second = listed.child(place - first_own)
            if first >= first_own:
                raise id_is_taken(actor.id, listed.child(first - first_own), second, "actor")
            message = f'The level has an actor "{actor.id}" too. Rename this one, or change that one under "overrides".'
            raise second.error(message, "duplicate-id")


def _rules(classes: Sequence[Node], reader: ActorReader, old: RosterCache) -> ClassRules:
    """Earlier ones with findings are not used again: those name places, which may have moved."""
    values, old_values = ([node.value for node in nodes] for nodes in (classes, old.classes))
    return (
        old.rules
        if old.rules is not None and not old.rules.findings and is_unchanged(old_values, values)
        else ClassRules(classes, reader)
    )


def read_roster(
    fields: Fields,
    project_classes: Node | None,
    level_actors: Sequence[Actor] | None,
    reader: ActorReader,
    once_keys: OnceKeys,
    old: RosterCache,
    earlier: Roster | None,
) -> tuple[Roster, RosterCache]:
    listed, overrides, own_classes = fields.get("actors"), fields.get("overrides"), fields.get("classes")
    own = reader.read_all(listed, old.own) if listed else ActorList()
    rules = _rules(classes := [*filter(None, (own_classes, project_classes))], reader, old)
    lists = (level_actors or (), own.actors)
    classed = tuple(
        Mapped(actors, rules.apply, before if rules is old.rules else None) if rules else None
        for actors, before in zip(lists, old.classed, strict=True)
    )
    of_level, of_scene = (mapped.results if mapped else actors for mapped, actors in zip(classed, lists, strict=True))
    fields.node.findings += rules.findings
    if own_classes:
        rules.warn_of_unused(own_classes, set(chain.from_iterable(set(map(attrgetter("classes"), chain(*lists))))))
    level, override_cache = Roster(of_level, old.level), IdentityCache[tuple[Actor, Actor]](once_keys, old.overrides)
    kept, removed = apply_overrides(level, overrides, reader, override_cache) if overrides else (of_level, {})
    roster = Roster(
        tuple(left_in_place([*kept, *of_scene], level, removed)) if level_actors else tuple(of_scene), earlier
    )
    if listed and len(roster.ids) < len(roster.actors):
        _refuse_repeats(roster, listed, len(kept))

    def anchor_node(actor: Actor) -> Node | None:
        if listed and (place := roster.ids[actor.id]) >= len(kept):
            written: Node | None = listed.child(place - len(kept))
        else:
            entries = overrides.written_keys() if overrides else ()
            written = next(
                (overrides.child(key) for key in entries if overrides and level.find(key) == level.ids[actor.id]), None
            )
        found = written and written.reporting_to([]).fields(*ACTOR_KEYS).get("attachTo")
        return found and found.reporting_to(fields.node.findings)

    linked = with_attachments(roster, anchor_node, has_level=level_actors is not None)
    return linked, RosterCache(own, classes, rules, classed, level, override_cache.kept)
