"""The scene format's version. Every format up to the newest is read, and a scene is always saved in the newest."""

from typing import Any

from aimscope.files.name_match import match_name

FORMAT = 3
"""The newest. `aimscope.scene.json.migration` gives the older ones their meaning."""


def with_format(scene: dict[str, Any]) -> dict[str, Any]:
    """Returns a scene's JSON marked with the newest format. A `format` that it lacks becomes its first key."""
    key = match_name("format", scene)
    if key is None:
        return {"format": FORMAT, **scene}
    return {**scene, key: FORMAT}
