"""The spellings of vectors that the game's own parser takes. Aimscope reads more, and warns of the rest."""

import re

from aimscope.reading.nodes import Node
from aimscope.reading.values import show

NOT_SPAWNED = "One bad capability property means that the game does not spawn the actor at all."


def _has_members(value: object, names: str) -> bool:
    return (
        isinstance(value, str)
        and value.isascii()
        and all(re.search(rf"(?<![a-z0-9]){name}=", value, re.IGNORECASE) for name in names)
    )


def _warn(node: Node, names: str, numbers: object, more: str = "") -> None:
    example = numbers if isinstance(numbers, tuple) else (1, 2, 3)
    spelled = " ".join(f"{name}={number:.10g}" for name, number in zip(names, example, strict=True))
    message = f'{show(node.value)} works here, but the game would refuse it. Write "({spelled})". {more}'
    node.warn("refused-spelling", message.strip())


def check_vector_property(node: Node, read: object) -> None:
    """Warns of a capability's vector that lacks `X=`, `Y=` and `Z=`. `read` is what Aimscope made of it."""
    if not _has_members(node.value, "XYZ"):
        _warn(node, "XYZ", read, NOT_SPAWNED)


def check_transform_part(node: Node, names: str, read: object) -> None:
    """Warns of a mesh's location, rotation or scale that lacks its brackets, or the members with those letters."""
    if not (_has_members(node.value, names) and re.fullmatch(r"\s*\(.*\)\s*", node.value, re.DOTALL)):
        _warn(node, names, read)
