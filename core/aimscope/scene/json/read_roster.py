"""Puts a scene's actors together: the level's under their classes and overrides, then the scene's own."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from aimscope.files.nodes import Fields, Node
from aimscope.scene.actors import Actor
from aimscope.scene.json.attachments import with_attachments
from aimscope.scene.json.parse_cache import CacheEntry, IdentityCache, OnceKeys, is_unchanged
from aimscope.scene.json.read_actors import ACTOR_KEYS, ActorList, ActorReader
from aimscope.scene.json.read_classes import ClassRules, warn_of_unused_rules
from aimscope.scene.json.read_overrides import apply_overrides, with_orphans_detached
from aimscope.scene.json.read_primitives import id_is_taken
from aimscope.scene.level import Level
from aimscope.scene.roster import Roster
from aimscope.scene.sequences import Mapped


class RosterCache(NamedTuple):
    """Each stage of one reading, from which the next takes over whatever has not changed."""

    own: ActorList = ActorList()
    classes: Sequence[Node] = ()
    """The `classes` of the scene and of the project file, from which `rules` was read."""
    rules: ClassRules | None = None
    level_under_rules: Mapped[Actor, Actor] | None = None
    own_under_rules: Mapped[Actor, Actor] | None = None
    level: Roster | None = None
    """The level's actors under the rules, before the overrides."""
    overrides: Mapping[Hashable, CacheEntry] = {}
    whole: Roster | None = None
    """All the scene's actors, for its tables of names."""


def _refuse_repeats(roster: Roster, listed: Node, first_own: int) -> None:
    """Raises InputError for the first id that two actors have. `listed` holds the actors from `first_own` on."""
    indices: dict[str, int] = {}
    for index, actor in enumerate(roster.actors):
        first = indices.setdefault(actor.id, index)
        if first != index:
            raise id_is_taken(actor.id, listed.child(first - first_own), listed.child(index - first_own), "actor")


def _read_rules(classes: Sequence[Node], reader: ActorReader, previous: RosterCache) -> ClassRules:
    """Reads the class rules, or returns the previous ones if their JSON is unchanged."""
    # Rules with findings are not used again, since those name lines, which may have moved.
    if previous.rules is None or previous.rules.findings:
        return ClassRules(classes, reader)
    if is_unchanged([node.value for node in previous.classes], [node.value for node in classes]):
        return previous.rules
    return ClassRules(classes, reader)


def _classes_of(actors: Iterable[Actor]) -> set[str]:
    """Returns the names of all classes that the actors have, ancestors included."""
    ancestries = set(map(attrgetter("classes"), actors))
    return set(chain.from_iterable(ancestries))


def _override_of(actor: Actor, overrides: Node, level: Roster) -> Node | None:
    """Finds the first entry of `overrides` that names an actor of the level."""
    for key in overrides.written_keys():
        if level.find(key) == level.ids[actor.id]:
            return overrides.child(key)
    return None


def _attach_to_node(fields: Fields, level: Roster, roster: Roster, first_own: int, actor: Actor) -> Node | None:
    """Finds the `attachTo` that the scene's `fields` give an actor, under `actors` or `overrides`, if they give one."""
    index = roster.ids[actor.id]
    written = None
    if index >= first_own:
        written = fields.require("actors").child(index - first_own)
    elif overrides := fields.get("overrides"):
        written = _override_of(actor, overrides, level)
    if written is None:
        return None
    # The object's other keys have given their warnings already.
    node = written.reporting_to([]).fields(*ACTOR_KEYS).get("attachTo")
    return node.reporting_to(fields.node.findings) if node else None


def _read_under_rules(
    fields: Fields, project_classes: Node | None, saved: Sequence[Actor], reader: ActorReader, previous: RosterCache
) -> RosterCache:
    """Reads the scene's own actors and the class rules, and applies the rules to them and to the `saved` level's.

    Returns these first stages of the new cache. Without any rule, nothing is mapped.
    """
    listed = fields.get("actors")
    own = reader.read_all(listed, previous.own) if listed else ActorList()
    own_classes = fields.get("classes")
    classes = [node for node in (own_classes, project_classes) if node]
    rules = _read_rules(classes, reader, previous)
    cache = RosterCache(own, classes, rules)
    if rules:
        reusable = previous if rules is previous.rules else RosterCache()
        cache = cache._replace(
            level_under_rules=Mapped(saved, rules.apply, reusable.level_under_rules),
            own_under_rules=Mapped(own.actors, rules.apply, reusable.own_under_rules),
        )
    fields.node.findings += rules.findings
    if own_classes:
        warn_of_unused_rules(own_classes, _classes_of(chain(saved, own.actors)))
    return cache


def read_roster(
    fields: Fields,
    project_classes: Node | None,
    saved: Level | None,
    reader: ActorReader,
    once_keys: OnceKeys,
    previous: RosterCache,
) -> tuple[Roster, RosterCache]:
    """Returns all the actors of the scene that has those `fields`, and the cache for the next reading.

    `project_classes` is the project file's `classes`, and `saved` the level as Unreal saved it. Raises InputError.
    """
    of_level = saved.actors if saved else ()
    names = saved.names if saved else None
    cache = _read_under_rules(fields, project_classes, of_level, reader, previous)
    if cache.level_under_rules:
        of_level = cache.level_under_rules.results
    of_scene = cache.own_under_rules.results if cache.own_under_rules else cache.own.actors
    level = Roster(of_level, previous.level, names)

    override_cache = IdentityCache[tuple[Actor, Actor]](once_keys, previous.overrides)
    kept = of_level
    removed: dict[str, Actor] = {}
    if overrides := fields.get("overrides"):
        kept, removed = apply_overrides(level, overrides, reader, override_cache)

    actors = with_orphans_detached([*kept, *of_scene], level, removed) if of_level else of_scene
    roster = Roster(tuple(actors), previous.whole, names)
    listed = fields.get("actors")
    if listed and len(roster.ids) < len(roster.actors):
        _refuse_repeats(roster, listed, len(kept))

    node_of = partial(_attach_to_node, fields, level, roster, len(kept))
    attached = with_attachments(roster, node_of, has_level=saved is not None)
    return attached, cache._replace(level=level, overrides=override_cache.kept, whole=attached)
