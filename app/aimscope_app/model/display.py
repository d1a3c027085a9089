"""What the user has chosen to see: the layers, the selection, the hidden actors and the draw distance."""

import math
from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from aimscope.game.explain.overlay.marks import Layers, Overlay
from aimscope.scene.actors import Name
from aimscope.scene.world.world import PrimitiveRef, World


class Display(QObject):
    """The choices that change the picture only, and never the game. It belongs to the UI thread."""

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
        self.finding_marks: Overlay | None = None
        """What shows the finding that was last gone to."""
        self._layers_before_the_finding: dict[str, int] = {}
        """The user's own value of each layer that the finding on show has changed."""
        for signal in (self.layers_changed, self.selection_changed, self.hidden_changed):
            signal.connect(self.changed)

    def keep_what_is_in(self, world: World | None) -> None:
        """Drops from the selection and the hidden actors whatever `world` lacks, or with None everything.

        It emits no signal, since it is called before any panel knows the new scene.
        """
        self.finding_marks = None  # They may name slots that are gone.
        if world is None:
            self.hidden = frozenset()
        else:
            self.hidden = frozenset(actor for actor in self.hidden if actor in world.actor_slots)
        name = self.selection
        if world is None or name is None or not world.holds(name.actor):
            self.selection = None
            self.also_selected = ()
            return
        if not world.primitives_named(name):
            self.selection = Name(name.actor)
        self.also_selected = tuple(actor for actor in self.also_selected if world.holds(actor))

    def set_layers(self, **changes: int) -> None:
        """Changes the fields of `layers` that are named, and leaves the others. They outlast the finding on show."""
        for name in changes:
            self._layers_before_the_finding.pop(name, None)
        self.layers = replace(self.layers, **changes)  # type: ignore[arg-type]
        self.layers_changed.emit()

    @property
    def own_layers(self) -> Layers:
        """Returns the layers as the user has set them, without what the finding on show has changed."""
        return replace(self.layers, **self._layers_before_the_finding)  # type: ignore[arg-type]

    def set_draw_distance(self, distance_cm: float) -> None:
        """Sets how far from a camera things are still drawn. Infinity draws everything."""
        self.draw_distance_cm = distance_cm
        self.changed.emit()

    @property
    def selected_actors(self) -> tuple[str, ...]:
        """Returns the ids of all selected actors, with that of the leading selection last."""
        return (*self.also_selected, self.selection.actor) if self.selection else ()

    def select(self, name: Name | None, also: Iterable[str] = ()) -> None:
        """Selects an actor or a primitive, and with it the actors in `also`. None selects nothing at all.

        Selecting nothing also leaves the finding on show.
        """
        others: tuple[str, ...] = ()
        if name is None:
            self.leave_finding()
        if name:
            others = tuple(actor for actor in dict.fromkeys(also) if actor != name.actor)
        if name != self.selection or others != self.also_selected:
            self.selection = name
            self.also_selected = others
            self.selection_changed.emit()

    def toggle(self, name: Name) -> None:
        """Adds `name` to the selection as its leader, or takes its actor out if that is selected already."""
        rest = [actor for actor in self.selected_actors if actor != name.actor]
        if name.actor in self.selected_actors:
            self.select(Name(rest[-1]) if rest else None, rest)
        else:
            self.select(name, rest)

    def selected_primitives(self, world: World) -> list[PrimitiveRef]:
        """Returns the primitives of everything that is selected, those of the leading selection first."""
        if self.selection is None:
            return []
        names = [self.selection, *map(Name, self.also_selected)]
        return [primitive for name in names for primitive in world.primitives_named(name)]

    def show_finding(self, marks: Overlay | None, **layers: int) -> None:
        """Draws the marks of a finding in place of any earlier one, and changes the named layers until it is left."""
        self.leave_finding()
        before = {name: getattr(self.layers, name) for name in layers}
        self.finding_marks = marks
        self.set_layers(**layers)
        self._layers_before_the_finding = before

    def leave_finding(self) -> None:
        """Takes away the marks of the finding on show, if there is one, and puts back the layers that it changed."""
        if self.finding_marks is not None or self._layers_before_the_finding:
            self.finding_marks = None
            self.set_layers(**self._layers_before_the_finding)

    def set_hidden(self, actors: frozenset[str]) -> None:
        """Replaces the set of actors that the views do not draw. The game still has them."""
        self.hidden = actors
        self.hidden_changed.emit()
