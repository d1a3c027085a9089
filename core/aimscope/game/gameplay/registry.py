"""Features by name. A scene's `features` says which of them run."""

import pkgutil
from collections.abc import Callable

from aimscope.game.gameplay.game import Game
from aimscope.scene.model import KNOWN_FEATURES

# Those that ship are named rather than imported, so that the interaction code depends on none of them.
_FEATURES: dict[str, Callable[[Game], object] | str] = {
    "Inventory": "aimscope.game.gameplay.features.inventory:Inventory",
    "Dialogue": "aimscope.game.gameplay.features.dialogue:Dialogue",
}


def register_feature(name: str, start: Callable[[Game], object]) -> None:
    """Adds a feature that scenes can list by name.

    `start` is called once for each run of a scene that lists the name, and subscribes to `game.service`.
    """
    _FEATURES[name] = start
    KNOWN_FEATURES.add(name)


def start_features(game: Game) -> None:
    """Starts each registered feature that the game's scene lists, so that it subscribes to `game.service`."""
    for name, entry in _FEATURES.items():
        if name in game.scene.features:
            start = pkgutil.resolve_name(entry) if isinstance(entry, str) else entry
            game.service.subscribing_feature = name
            start(game)
