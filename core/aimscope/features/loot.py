"""What a container starts with."""

import hashlib
from itertools import count

from aimscope.definitions.library import Library
from aimscope.definitions.sections import Entry, LootProfile, Storage, bare_id
from aimscope.definitions.validation import overflow


def _picks(profile: LootProfile, seed: int, actor: str) -> list[Entry]:
    # A hash and not a library's generator: users' checks rely on the same picks in every release.
    draws = (int.from_bytes(hashlib.sha256(f"{seed}/{actor}/{i}".encode()).digest(), "big") for i in count())
    wanted, left = profile.fewest + next(draws) % (profile.most - profile.fewest + 1), list(profile.entries)
    return [left.pop(next(draws) % len(left)) for _ in range(min(wanted, len(left)))]


def starting_contents(storage: Storage, library: Library, seed: int, actor: str) -> tuple[dict[str, int], str | None]:
    """The quantity of each item; or nothing, and why the game would empty it."""
    profile = library.profiles.get(bare_id(storage.loot_profile.text())) if storage.loot_profile else None
    entries = [*storage.seeds, *(_picks(profile, seed, actor) if profile else ())]
    missing = (f"{entry.item} is not a known item" for entry in entries if library.item(entry.item) is None)
    if fault := next(missing, None) or overflow(storage, entries, library):
        return {}, fault
    contents: dict[str, int] = {}
    for entry in entries:
        contents[library.spelling(entry.item)] = contents.get(library.spelling(entry.item), 0) + entry.quantity
    return {name: quantity for name, quantity in contents.items() if quantity}, None
