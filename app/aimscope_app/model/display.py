"""What the user has chosen to see: the layers, the selection, the hidden actors and the draw distance."""

import math
from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from aimscope.overlay.marks import Layers
from aimscope.scene.actors import Name
from aimscope.scene.world.world import PrimitiveRef, World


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
        self.also_selected: tuple[str, ...] = ()
        """Further actors. `selection` leads: the inspector, the gizmo and "why" are about it."""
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
        self.also_selected = tuple(filter(world.holds, self.also_selected)) if world and self.selection else ()
        self.hidden = frozenset(filter(world.actor_numbers.__contains__, self.hidden) if world else ())

    def set_layers(self, **changes: int) -> None:
        self.layers = replace(self.layers, **changes)  # type: ignore[arg-type]
        self.layers_changed.emit()

    def set_draw_distance(self, distance_cm: float) -> None:
        self.draw_distance_cm = distance_cm
        self.changed.emit()

    @property
    def selected_actors(self) -> tuple[str, ...]:
        return (*self.also_selected, self.selection.actor) if self.selection else ()

    def select(self, name: Name | None, also: Iterable[str] = ()) -> None:
        others = tuple(each for each in dict.fromkeys(also) if name and each != name.actor)
        if (name, others) != (self.selection, self.also_selected):
            self.selection, self.also_selected = name, others
            self.selection_changed.emit()

    def toggle(self, name: Name) -> None:
        """Adds an actor to the selection, or takes it out."""
        rest = [each for each in self.selected_actors if each != name.actor]
        if name.actor in self.selected_actors:
            self.select(Name(rest[-1]) if rest else None, rest)
        else:
            self.select(name, rest)

    def selected_parts(self, world: World) -> list[PrimitiveRef]:
        names = [self.selection, *map(Name, self.also_selected)] if self.selection else []
        return [part for name in names for part in world.parts(name)]

    def set_hidden(self, actors: frozenset[str]) -> None:
        self.hidden = actors
        self.hidden_changed.emit()
