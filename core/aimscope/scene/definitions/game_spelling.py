"""The spellings of vectors that the game's own parser takes. Aimscope reads more, and warns of the rest."""

import re

from aimscope.files.nodes import Node
from aimscope.files.values import show

NOT_SPAWNED = "One bad capability property means that the game does not spawn the actor at all."


def _has_members(value: object, letters: str) -> bool:
    """Returns whether a value is ASCII text that has `X=` or the like for each of the letters."""
    return (
        isinstance(value, str)
        and value.isascii()
        and all(re.search(rf"(?<![a-z0-9]){name}=", value, re.IGNORECASE) for name in letters)
    )


def _warn(node: Node, letters: str, numbers: object, more: str = "") -> None:
    """Warns that the game refuses a vector's spelling, and shows the `numbers` in the one that it takes."""
    example = numbers if isinstance(numbers, tuple) else (1, 2, 3)
    spelled = " ".join(f"{name}={number:.10g}" for name, number in zip(letters, example, strict=True))
    message = f'{show(node.value)} works here, but the game would refuse it. Write "({spelled})". {more}'
    node.warn("refused-spelling", message.strip())


def check_vector_property(node: Node, as_read: object) -> None:
    """Warns of a capability's vector that lacks `X=`, `Y=` and `Z=`. `as_read` is what Aimscope made of it."""
    if not _has_members(node.value, "XYZ"):
        _warn(node, "XYZ", as_read, NOT_SPAWNED)


def check_transform_part(node: Node, letters: str, as_read: object) -> None:
    """Warns of a mesh's location, rotation or scale that lacks its brackets, or members with those letters.

    `as_read` is what Aimscope made of it.
    """
    if not (_has_members(node.value, letters) and re.fullmatch(r"\s*\(.*\)\s*", node.value, re.DOTALL)):
        _warn(node, letters, as_read)
