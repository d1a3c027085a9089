"""Features by name. A scene's `features` says which of them run."""

import pkgutil
from collections.abc import Callable

from aimscope.gameplay.game import Game
from aimscope.scene.model import KNOWN_FEATURES

# Those that ship are named rather than imported, so that the interaction code depends on none of them.
_FEATURES: dict[str, Callable[[Game], object] | str] = {
    "Inventory": "aimscope.features.inventory:Inventory",
    "Dialogue": "aimscope.features.dialogue:Dialogue",
}


def register_feature(name: str, start: Callable[[Game], object]) -> None:
    """Adds a feature that scenes can list by name.

    `start` is called once for each run of a scene that lists the name, and subscribes to `game.service`.
    """
    _FEATURES[name] = start
    KNOWN_FEATURES.add(name)


def start_features(game: Game) -> None:
    for name, start in _FEATURES.items():
        if name in game.scene.features:
            game.service.joining = name
            (pkgutil.resolve_name(start) if isinstance(start, str) else start)(game)
