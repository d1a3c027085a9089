"""Reads the `gaps` that a packed scene has taken over from its level."""

from aimscope.reading.nodes import Fields
from aimscope.reading.values import to_boolean, to_text
from aimscope.scene.gaps import Gap

GAP_KEYS = ("code", "message", "remedy", "primitive", "changesAnswers")
"""In the order of Gap's fields."""


def read_gaps(owner: Fields) -> tuple[Gap, ...]:
    """Those of a scene or of one actor."""
    listed = (each.fields(*GAP_KEYS) for each in owner.items("gaps"))
    return tuple(
        Gap(
            fields.require("code").text(),
            fields.require("message").text(),
            fields.read("remedy", to_text, ""),
            fields.read("primitive", to_text, None),
            fields.read("changesAnswers", to_boolean, True),
        )
        for fields in listed
    )
