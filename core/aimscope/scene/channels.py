"""The collision channels that a trace can be made on, and the flag that each has in the World's arrays."""

import re
from collections.abc import Iterable, Mapping
from functools import cache

from aimscope.files.name_match import match_name, suggest
from aimscope.scene.definitions.profiles import CAMERA, OBJECT_TYPES, Profile

VISIBILITY = "Visibility"
GAME_CHANNELS = tuple(f"GameTraceChannel{number}" for number in range(1, 19))
"""The channels that a project can define, as trace channels or as object types."""
CHANNELS = (VISIBILITY, CAMERA, *OBJECT_TYPES, *GAME_CHANNELS)

_FIRST_BIT = 33
"""The flags of `world.flags` lie below it."""
_FLAGS = {name: 1 << bit for bit, name in enumerate(CHANNELS, _FIRST_BIT)}
EVERY_CHANNEL = sum(_FLAGS.values())
TRIGGER = 1 << (_FIRST_BIT + len(CHANNELS))
"""The flag of a primitive that uses its actor when the pawn touches it."""


def channels_in(text: str, project_channels: Mapping[str, str]) -> tuple[str, ...]:
    """Returns those of CHANNELS that a text names: one trace channel, or object types with commas between them.

    `project_channels` has the GameTraceChannel of each name that a project defines. Raises ValueError with advice.
    """
    known = {name: name for name in CHANNELS} | dict(project_channels)
    found = []
    for written in re.split(r"\s*,\s*", text.strip()):
        name = match_name(written, known)
        if name is None:
            offered = [name for name in known if name not in GAME_CHANNELS]
            raise ValueError(f'There is no collision channel "{written}". {suggest(written, offered)}')
        found.append(known[name])
    return tuple(found)


def flags_of(channels: Iterable[str]) -> int:
    """Returns the flags of those among some names that are CHANNELS."""
    return sum({_FLAGS.get(name, 0) for name in channels})


@cache
def channel_flags(profile: Profile) -> int:
    """Returns the flag of each channel on which a trace meets a primitive that has a profile."""
    if profile.object_type is None:
        return 0
    seen_on = (VISIBILITY,) if profile.blocks_visibility else ()
    return flags_of((profile.object_type, *seen_on, *profile.other_channels))
