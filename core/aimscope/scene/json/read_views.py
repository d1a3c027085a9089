"""Reads a views file: JSON objects, one a line or in a list, each a camera and who had the focus before."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from aimscope.files.diagnostics import Diagnostic, InputError, input_error
from aimscope.files.limits import VIEWS
from aimscope.files.nodes import Node
from aimscope.files.source import Source, without_comments
from aimscope.geometry.transforms import Pose
from aimscope.scene.model import Scene
from aimscope.scene.names import read_name
from aimscope.scene.pose_override import POSE_KEYS, read_pose_override

_ADVICE = 'Write one view a line, as in {"location": [0, 0, 161]}.'
_LIST_OF_OBJECTS = re.compile(r"\s*+\[\s*+\{")


class View(NamedTuple):
    """One entry of a views file."""

    pose: Pose
    focus: str | None
    """The id of the actor that had the focus before."""


def _entries(text: str, file: str, warnings: list[Diagnostic]) -> Iterator[Node]:
    """Yields the node of each view in a text, which is a JSON list or has one value a line."""
    VIEWS.check_in(text.count("\n", 0, -1) + 1, file)
    bare = without_comments(text)[0]
    if _LIST_OF_OBJECTS.match(bare):
        yield from Node.from_source(Source(bare, file)).reporting_to(warnings).items()
        return
    for line_number, line in enumerate(bare.split("\n"), 1):
        if not line.strip():
            continue
        try:
            source = Source(line.rstrip().removesuffix(","), file, line_number)
        except InputError as error:
            raise InputError(replace(error.diagnostic, message=f"{error.diagnostic.message} {_ADVICE}")) from None
        yield Node(source.value, source, warnings)


def read_views(text: str, file: str, scene: Scene, default: View, warnings: list[Diagnostic]) -> list[View]:
    """Reads the views in the text of a views file, and appends its warnings to `warnings`.

    What a view leaves out comes from `default`. Raises InputError, which names `file`, for a fault or for no views.
    """
    views = []
    for node in _entries(text, file, warnings):
        if not isinstance(node.value, dict):
            raise node.error(f"This is not a view. {_ADVICE}")
        fields = node.fields(*POSE_KEYS, "focus")
        focus = None if "focus" in fields.given else default.focus
        if named := fields.get("focus"):
            focus = read_name(named, scene).actor
        pose = read_pose_override(fields).applied_to(default.pose, scene.player.pawn)
        views.append(View(pose, focus))
    if not views:
        raise input_error(f"There are no views in it. {_ADVICE}", file)
    return views
