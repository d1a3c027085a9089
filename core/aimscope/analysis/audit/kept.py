"""Results that are kept between audits, each under a digest of all that it rests on."""

import io
import pickle
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from importlib.metadata import version
from typing import Any

import numpy as np

from aimscope.scene.actors import Actor
from aimscope.scene.model import Scene
from aimscope.sources import code_digest, modules_behind
from aimscope.unreal.project.disk_cache import DiskCache

_MOST_BYTES = 32_000_000
"""For one level. Past that, the results that were used longest ago are dropped."""


@cache
def _conditions() -> tuple[str, str, str]:
    """Returns what tells this code for audits and props from that of another version."""
    modules = modules_behind("analysis.props.run", also_within_functions=True)
    return code_digest(modules), np.__version__, version("numba")


def _parts_of(actor: Actor) -> Iterator[object]:
    """Yields the objects that an actor is made of, in an order that is the same for any actor with equal content."""
    yield actor.definition
    for capability in actor.capabilities:
        yield from (capability, capability.type, capability.places)
    for primitive in actor.primitives:
        geometry = primitive.geometry
        yield from (geometry, geometry.shapes, geometry.visual, geometry.instances)
        yield from (*geometry.shapes, *geometry.visual)


class _Packer(pickle.Pickler):
    """Writes a result, with a reference in place of each part of some of a scene's actors."""

    def __init__(self, file: io.BytesIO, actors: Iterable[Actor]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._references = {
            id(part): (actor.id, index) for actor in actors for index, part in enumerate(_parts_of(actor)) if part
        }

    def persistent_id(self, obj: object) -> tuple[str, int] | None:
        return self._references.get(id(obj))


class _Unpacker(pickle.Unpickler):
    """Reads what a _Packer wrote, and takes the parts that it refers to from a scene."""

    def __init__(self, data: bytes, scene: Scene) -> None:
        super().__init__(io.BytesIO(data))
        self._parts = cache(lambda actor_id: list(_parts_of(scene.roster[actor_id])))

    def persistent_load(self, pid: tuple[str, int]) -> object:
        actor_id, index = pid
        return self._parts(actor_id)[index]


class KeptResults:
    """The kept results of one level, and of its other revisions. Any number of threads may use them.

    With a `name` they last in the user's cache folder, where a damaged file is passed over and written anew.
    """

    def __init__(self, name: str | None = None) -> None:
        self._file = DiskCache(name, _conditions(), kind="results") if name else None
        self._is_changed = False

    @staticmethod
    def of(scene: Scene) -> "KeptResults":
        """Returns the results on disk for a scene's level, or without one, for the scene's own file."""
        return KeptResults(str((scene.level.path if scene.level else scene.path).absolute()))

    @cached_property
    def _results(self) -> dict[bytes, bytes]:
        """Returns each pickled result by its digest. The one that was used last comes last."""
        return (self._file.load() if self._file else None) or {}

    def get(self, digest: bytes, scene: Scene) -> Any:
        """Returns the result under a digest, made of the parts of `scene`; or None if there is none."""
        data = self._results.pop(digest, None)
        if data is None:
            return None
        self._results[digest] = data
        return _Unpacker(data, scene).load()

    def put(self, digest: bytes, result: object, actors: Iterable[Actor] = ()) -> None:
        """Keeps a result under a digest. It may hold parts of `actors`, whose content the digest must cover."""
        written = io.BytesIO()
        try:
            _Packer(written, actors).dump(result)
        except (pickle.PicklingError, AttributeError):  # It holds a function, as a type of capability does.
            return
        self._results[digest] = written.getvalue()
        self._is_changed = True

    def save(self) -> None:
        """Drops the oldest results if there are too many, and writes the rest to the cache folder if any is new."""
        if not self._is_changed:
            return
        self._is_changed = False
        room = _MOST_BYTES
        for digest, data in reversed(self._results.copy().items()):
            room -= len(digest) + len(data)
            if room < 0:
                self._results.pop(digest, None)
        if self._file:
            self._file.store(self._results.copy())
