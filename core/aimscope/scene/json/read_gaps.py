"""Reads the `gaps` that a packed scene has taken over from its level."""

from aimscope.files.nodes import Fields
from aimscope.files.values import to_boolean, to_text
from aimscope.scene.gaps import Gap

GAP_KEYS = ("code", "message", "remedy", "primitive", "changesAnswers")
"""In the order of Gap's fields. `unread` is left out, since a repro needs no file of the project."""


def _read_gap(fields: Fields) -> Gap:
    return Gap(
        code=fields.require("code").text(),
        message=fields.require("message").text(),
        remedy=fields.read("remedy", to_text, ""),
        primitive=fields.read("primitive", to_text, None),
        changes_answers=fields.read("changesAnswers", to_boolean, True),
    )


def read_gaps(owner: Fields) -> tuple[Gap, ...]:
    """Reads the list under `gaps` of a scene or of one actor. Without that key there are none. Raises InputError."""
    return tuple([_read_gap(item.fields(*GAP_KEYS)) for item in owner.items("gaps")])
