"""The pictures that a report has of a failure, a finding or a prop."""

import sys
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from aimscope.checks.steps import Screenshot
from aimscope.files.diagnostics import InputError
from aimscope.game.explain.overlay.marks import Layers, Overlay
from aimscope_app.render.offscreen_renderer import OffscreenRenderer

if TYPE_CHECKING:
    from PIL.Image import Image

    from aimscope.game.gameplay.simulation import Simulation
    from aimscope.scene.actors import Actor
    from aimscope.scene.model import Scene

_SIZE = (640, 400)
_SCREENSHOTS = (
    Screenshot("The player's view", "player", _SIZE, Layers(0, ranks=True)),
    Screenshot("From outside", "observer", _SIZE, Layers(2, collision=True, bounds=True, ranks=True)),
)
_WITHOUT_THE_AIM = tuple(replace(screenshot, layers=Layers(0)) for screenshot in _SCREENSHOTS)


class Illustrator:
    """The taker of a report's pictures. A report is worth having without them, so it needs no OpenGL."""

    def __init__(self, renderer: OffscreenRenderer | None = None) -> None:
        self._renderer = renderer or OffscreenRenderer()
        self._can_draw = True

    def __call__(
        self,
        simulation: "Simulation",
        marked: tuple[int, ...] = (),
        marks: Overlay | None = None,
        *,
        shows_aim: bool = True,
    ) -> dict[str, "Image"]:
        """Returns two pictures of the simulation by their captions: the player's view, and one from outside.

        The primitives in the slots `marked` are outlined, and `marks` are drawn, as is the decision if it `shows_aim`.
        If it cannot draw, it warns once, and returns none.
        """
        screenshots = _SCREENSHOTS if shows_aim else _WITHOUT_THE_AIM
        return self._if_possible(
            lambda: {shot.name: self._renderer(simulation, shot, marked, marks) for shot in screenshots}
        )

    def of_prop(self, scene: "Scene", actor: "Actor") -> dict[str, "Image"]:
        """Returns pictures of an actor alone by their captions, which mark where its collision and its looks differ."""
        from aimscope_app.render.prop_pictures import prop_pictures

        return self._if_possible(lambda: prop_pictures(self._renderer, scene, actor))

    def _if_possible(self, draw: Callable[[], dict[str, "Image"]]) -> dict[str, "Image"]:
        """Returns what `draw` does. If it cannot draw, this warns once, and returns no pictures from then on."""
        if not self._can_draw:
            return {}
        try:
            return draw()
        except InputError as error:
            print(f"warning: {error.diagnostic.message}", file=sys.stderr)
            self._can_draw = False
            return {}
