"""Keeps a scene's references with the level's actors that they were made for, by the scene's `identities`.

Reading a scene rewrites each reference to the id that its actor has now, so nothing else knows of earlier names.
"""

from typing import Any

from aimscope.files.name_match import folded, match_name
from aimscope.files.nodes import Node
from aimscope.scene.definitions.library import Library
from aimscope.scene.definitions.sections import bare_id
from aimscope.scene.identity import Identity, LevelNames, ambiguity, gone_name
from aimscope.scene.json.format_versions import with_format
from aimscope.scene.json.migration import old_names
from aimscope.scene.json.references import Reference, Use, with_renamed_actors

_KEY = "identities"


def own_ids(scene: dict[str, Any]) -> frozenset[str]:
    """Returns the folded ids of the actors that a scene's JSON lists itself. Faults are left for the actors' reader."""
    listed = scene.get(match_name("actors", scene) or "")
    if not isinstance(listed, list):
        return frozenset()
    written = (actor.get(match_name("id", actor), "") for actor in listed if isinstance(actor, dict))
    return frozenset(folded(str(actor_id).strip()) for actor_id in written)


def _stored_keys(root: Node) -> dict[str, str]:
    """Reads a scene's `identities`, and returns each identity's key by the folded name."""
    listed = root.reporting_to([]).fields(_KEY).get(_KEY)
    if listed is None:
        return {}
    return {folded(name.strip()): node.text() for name, node in listed.entries()}


class _Renamer:
    """The current names for the references of one scene, and the identity of each name that it has handed out."""

    def __init__(self, root: Node, level: LevelNames, library: Library) -> None:
        self._root = root
        self._level = level
        self._library = library
        self._old_names = old_names(root, level)
        self._own_ids = own_ids(root.value)
        self._stored_keys = _stored_keys(root)
        self._kept: dict[str, tuple[str, str]] = {}
        """Each name that is in use, and its identity's key, by the folded name."""

    @property
    def identities(self) -> dict[str, str]:
        """Returns the new value of the scene's `identities`: the key for each name that `rename` has given."""
        return dict(self._kept.values())

    def _node(self, reference: Reference) -> Node:
        return Node(reference.name, self._root.origin, self._root.findings, reference.path)

    def _keep(self, name: str, key: str) -> None:
        """Notes that a name stands for the identity with that key, unless the name is in use already."""
        self._kept.setdefault(folded(name.strip()), (name.strip(), key))

    def _name_for_gone(self, written: str, key: str) -> str:
        """Returns a name that fits no actor, so that a reference cannot pass to one that is given the old name."""
        ordinal = 1
        while self._is_taken(gone_name(written, ordinal), key):
            ordinal += 1
        return gone_name(written, ordinal)

    def _is_taken(self, name: str, key: str) -> bool:
        """Returns whether a name fits an actor, or is in use for an identity other than `key`."""
        kept = self._kept.get(folded(name))
        if kept and kept[1] != key:
            return True
        return folded(name) in self._own_ids or bool(self._level.fitting(name))

    def _id_by_name(self, reference: Reference) -> str | None:
        """Returns the id of the level's actor for a name that has no identity yet, or None if it means none."""
        name = reference.name
        if folded(name.strip()) in self._own_ids and reference.use is not Use.OVERRIDE:
            return None
        if self._level.identity_of(name):
            return name
        if self._old_names:
            meant = self._old_names.id_of(self._node(reference))
            if meant:
                return meant
        fitting = self._level.fitting(name)
        if len(fitting) == 1:
            return fitting[0]
        # A faulty check does not keep a designer from the scene. Its own reader refuses it.
        if fitting and reference.use in (Use.OVERRIDE, Use.ACTOR):
            raise self._node(reference).error(ambiguity(name, fitting), "ambiguous-name")
        return None

    def _name_for_present(self, written: str, actor_id: str, identity: Identity) -> str:
        """Returns the actor's id, or the author's own spelling if it needs no level to be understood, as in a repro."""
        name = folded(written.strip())
        if name == folded(actor_id):
            return written
        is_object_name = name == folded(identity.object_name) and name not in self._own_ids
        if is_object_name and self._level.fitting(written) == [actor_id]:
            return written
        return actor_id

    def rename(self, reference: Reference) -> str:
        """Returns what a reference is to say now. One that means no actor of the level stays as it is."""
        written = reference.name
        folded_name = folded(written.strip())
        is_a_definition = reference.use is Use.ITEM and bare_id(written) in self._library.objects
        if not folded_name or is_a_definition:
            return written
        key = self._stored_keys.get(folded_name)
        actor_id = self._level.id_of(key) if key else self._id_by_name(reference)
        if actor_id is not None:
            identity = self._level.identity_of(actor_id)
            assert identity
            name = self._name_for_present(written, actor_id, identity)
            self._keep(name, identity.key)
            return name
        if key:
            name = self._name_for_gone(written, key)
            self._keep(name, key)
            return name
        return written


def with_identities(root: Node, level: LevelNames, library: Library) -> dict[str, Any]:
    """Returns a scene's JSON with each actor of the level named as it is now, and its identity noted.

    It is the identical object if nothing had to change. Raises InputError for a name that fits several actors.
    """
    renamer = _Renamer(root, level, library)
    scene = with_renamed_actors(root.value, renamer.rename)
    identities = renamer.identities
    written_key = match_name(_KEY, scene) or _KEY
    if identities == (scene.get(written_key) or {}):
        return scene
    if not identities:
        return {key: value for key, value in scene.items() if key != written_key}
    return {**with_format(scene), written_key: identities}
