"""Works out the identity of each placed actor of a level."""

from collections import Counter
from collections.abc import Collection, Sequence
from operator import attrgetter

from aimscope.scene.identity import Identity, LevelNames
from aimscope.scene.names import Ids
from aimscope.scene.sequences import changed_span
from aimscope.unreal.actors.placed import PlacedActor
from aimscope.unreal.project.level import Expansion, Origin

_NAMES = attrgetter("label", "name", "guid", "folder", "folder_guid")


def label_of(actor: PlacedActor) -> str:
    """Returns an actor's label, or else its object name, in a form that can be an id.

    Slashes become underscores, since in an id a slash begins a primitive's name.
    """
    return actor.label.replace("/", "_").strip() or actor.name.replace("/", "_").strip() or "Unnamed"


def _own_keys(actors: Sequence[PlacedActor]) -> list[str]:
    """Returns a distinct key for each actor of one map: its ActorGuid, or else its object name."""
    keys = [actor.guid or actor.name for actor in actors]
    if len(set(keys)) == len(keys):
        return keys
    # Some tools copy an actor with its guid, and a copied file repeats the name too.
    counts = Counter(keys)
    unique = Ids()
    return [
        key if counts[key] == 1 else unique.claim(f"{actor.guid}:{actor.name}")
        for key, actor in zip(keys, actors, strict=True)
    ]


def identities_of(level: Expansion) -> list[Identity]:
    """Returns the identity of each of a level's actors, in their order."""
    identities: list[Identity] = []
    for index, placement in enumerate(level.maps):
        origin = level.origins.get(index, Origin())
        key_prefix = path_prefix = folder_prefix = ""
        if placement.host is not None:
            host = identities[placement.host]
            key_prefix = f"{host.key}/"
            path_prefix = f"{host.path}."
            folder_prefix = f"{host.folder}/{host.label}/"
        elif origin.sub_level:
            key_prefix = f"{origin.sub_level}/"
            path_prefix = f"{origin.sub_level}."
        actors = level.actors[placement.actors.start : placement.actors.stop]
        is_instanced = placement.host is not None
        for actor, key in zip(actors, _own_keys(actors), strict=True):
            label = label_of(actor)
            folder = (folder_prefix + level.folders.get(actor.folder_guid, actor.folder)).strip("/")
            names = (key_prefix + key, label, path_prefix + label, actor.name, actor.guid)
            identities.append(Identity(*names, origin.map, is_instanced, folder))
    return identities


class Namer:
    """Names a level's actors. While no name changes, as after most saves, it gives the identical LevelNames."""

    def __init__(self) -> None:
        self._level = Expansion()
        self._names = LevelNames()

    def _has_same_actors(self, level: Expansion) -> bool:
        """Returns whether a level has the maps, folders, labels, object names and guids of the last one named."""
        earlier = self._level
        old, new = changed_span(earlier.actors, level.actors)
        has_same_maps = (earlier.maps, earlier.origins, earlier.folders) == (level.maps, level.origins, level.folders)
        return has_same_maps and list(map(_NAMES, earlier.actors[old])) == list(map(_NAMES, level.actors[new]))

    def names_of(self, level: Expansion, reserved: Collection[str]) -> LevelNames:
        """Returns the ids and identities of a level's actors, reusing the last result if it still holds.

        `reserved` has the case-folded ids of the scene's own actors, which the level's actors must not take.
        """
        if not self._has_same_actors(level):
            self._names = LevelNames(identities_of(level), reserved)
        elif not self._names.holds_for(reserved):
            self._names = LevelNames(self._names.identities, reserved)
        self._level = level
        return self._names
