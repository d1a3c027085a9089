"""What the user has chosen to see: the layers, the selection, the hidden actors and the draw distance."""

import math
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from aimscope.overlay.marks import Layers
from aimscope.scene.actors import Name
from aimscope.scene.world.world import World


class Display(QObject):
    """Changes the picture only, never the game. It belongs to the UI thread."""

    changed = Signal()
    layers_changed = Signal()
    selection_changed = Signal()
    hidden_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.layers = Layers()
        self.selection: Name | None = None
        self.hidden: frozenset[str] = frozenset()
        self.draw_distance_cm = math.inf
        for signal in (self.layers_changed, self.selection_changed, self.hidden_changed):
            signal.connect(self.changed)

    def keep_what_is_in(self, world: World | None) -> None:
        """For a changed scene, or with None a new one. It is silent, since no panel knows that scene yet."""
        name = self.selection
        if world and name and world.holds(name.actor):
            self.selection = name if world.parts(name) else Name(name.actor)
        else:
            self.selection = None
        self.hidden = frozenset(filter(world.actor_numbers.__contains__, self.hidden) if world else ())

    def set_layers(self, **changes: int) -> None:
        self.layers = replace(self.layers, **changes)  # type: ignore[arg-type]
        self.layers_changed.emit()

    def set_draw_distance(self, distance_cm: float) -> None:
        self.draw_distance_cm = distance_cm
        self.changed.emit()

    def select(self, name: Name | None) -> None:
        if name != self.selection:
            self.selection = name
            self.selection_changed.emit()

    def set_hidden(self, actors: frozenset[str]) -> None:
        self.hidden = actors
        self.hidden_changed.emit()
