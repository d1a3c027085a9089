"""Digests of a scene's content, which are the same in every process and for every copy of a project."""

import copyreg
import dataclasses
import hashlib
import io
import pickle
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

from aimscope.files.nodes import Node
from aimscope.geometry.digests import ComparedByContent
from aimscope.geometry.shapes import Shape
from aimscope.scene.actors import Actor, Geometry, Primitive
from aimscope.scene.definitions.capabilities import Capability
from aimscope.scene.definitions.capability_types import CapabilityType
from aimscope.scene.definitions.library import Library
from aimscope.scene.definitions.registry import ContentRegistry
from aimscope.scene.level import ProjectContent
from aimscope.scene.model import Scene
from aimscope.scene.settings import Settings

DIGEST_BYTES = 16
_PROTOCOL = 5
_OTHER_FIELDS = attrgetter(
    *(name for name in Actor._fields if name not in ("primitives", "capabilities", "definition"))
)


def _reducer(kind: type, *more: str) -> Callable[[Any], tuple[type, tuple[object]]]:
    """Returns a reducer for pickle that gives the compared fields of a dataclass, and the attributes in `more`."""
    values = attrgetter(*(field.name for field in dataclasses.fields(kind) if field.compare), *more)
    return lambda value: (tuple, (values(value),))


def _subclasses(kind: type) -> list[type]:
    children: list[type] = kind.__subclasses__()
    return [found for child in children for found in (child, *_subclasses(child))]


class _ContentPickler(pickle.Pickler):
    """Writes a value's content, and nothing of where it was read or of which objects it shares."""

    dispatch_table = {  # noqa: RUF012 (pickle's own attribute)
        **copyreg.dispatch_table,
        **dict.fromkeys(_subclasses(ComparedByContent), lambda geometry: (bytes, (geometry.digest,))),
        Shape: _reducer(Shape),
        Geometry: _reducer(Geometry, "unseen"),
        Capability: _reducer(Capability),
        CapabilityType: lambda kind: (tuple, ((kind.name, kind.targets, kind.priority, kind.interactable),)),
        Settings: _reducer(Settings, "today"),
        Node: lambda node: (tuple, ((node.value,),)),
    }


def digest_of(value: object) -> bytes:
    """Returns a digest of plain values, and of the parts of a scene among them. Unequal values get different ones."""
    written = io.BytesIO()
    pickler = _ContentPickler(written, _PROTOCOL)
    pickler.fast = True  # Otherwise the bytes would tell which equal values are one object.
    pickler.dump(value)
    return hashlib.blake2b(written.getbuffer(), digest_size=DIGEST_BYTES).digest()


def actor_digests(actors: Sequence[Actor], project: ProjectContent | None) -> list[bytes]:
    """Returns a digest of each actor of a project, or of none. The parts that several share are read only once."""
    known: dict[int, bytes] = {}
    known_primitives: dict[int, bytes] = {}

    def of_primitives(primitives: tuple[Primitive, ...]) -> bytes:
        """Returns a digest of some primitives, and of each doubt that a finding would tell of their materials."""
        if id(primitives) not in known_primitives:
            paths = (path for primitive in primitives for path in primitive.geometry.materials.paths if path)
            doubts = list(filter(None, map(project.material_doubt, paths))) if project else []
            known_primitives[id(primitives)] = digest_of((primitives, doubts))
        return known_primitives[id(primitives)]

    def shared(part: object) -> bytes:
        if id(part) not in known:
            known[id(part)] = digest_of(part)
        return known[id(part)]

    digests = []
    for actor in actors:
        parts = of_primitives(actor.primitives) + shared(actor.capabilities) + shared(actor.definition)
        rest = ascii(_OTHER_FIELDS(actor)).encode()
        digests.append(hashlib.blake2b(parts + rest, digest_size=DIGEST_BYTES).digest())
    return digests


def library_nodes(library: Library) -> dict[tuple[str, str], Node]:
    """Returns the node of each piece of content in a library, by its kind and its id."""
    registries: dict[str, ContentRegistry[Any]] = {
        "definition": library.objects,
        "dialogue": library.trees,
        "loot profile": library.profiles,
    }
    return {(kind, name): registry.node(name) for kind, registry in registries.items() for name in registry.ids}


def library_json(library: Library) -> dict[tuple[str, str], Any]:
    """Returns the JSON of each piece of content in a library, by its kind and its id."""
    return {key: node.value for key, node in library_nodes(library).items()}


def scene_digest(scene: Scene, of_actors: Sequence[bytes]) -> bytes:
    """Returns a digest of all in a scene that an audit reads, but for its settings. `of_actors` has its actors'."""
    level = scene.level
    of_the_level = (level.path.name, dict(level.streamed), level.game) if level else None
    library = library_json(scene.catalog.library)
    content = (scene.player, scene.features, scene.seed, scene.starts, scene.gaps, of_the_level, library)
    return digest_of((content, b"".join(of_actors)))
