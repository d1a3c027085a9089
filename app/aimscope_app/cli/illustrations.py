"""The two pictures that a report has of a failure or a finding."""

import sys
from typing import TYPE_CHECKING

from aimscope.checks.steps import Screenshot
from aimscope.overlay.marks import Layers
from aimscope.reading.diagnostics import InputError
from aimscope_app.render.offscreen_renderer import OffscreenRenderer

if TYPE_CHECKING:
    from PIL.Image import Image

    from aimscope.gameplay.simulation import Simulation

_SIZE = (640, 400)
_SCREENSHOTS = (
    Screenshot("The player's view", "player", _SIZE, Layers(0, ranks=True)),
    Screenshot("From outside", "observer", _SIZE, Layers(2, collision=True, bounds=True, ranks=True)),
)


class Illustrator:
    """Without OpenGL it warns once and gives no pictures, since the report is worth having without them."""

    def __init__(self, offscreen: OffscreenRenderer | None = None) -> None:
        self._offscreen, self._can_draw = offscreen or OffscreenRenderer(), True

    def __call__(self, simulation: "Simulation", marked: tuple[int, ...] = ()) -> dict[str, "Image"]:
        try:
            return {each.name: self._offscreen(simulation, each, marked) for each in _SCREENSHOTS if self._can_draw}
        except InputError as error:
            print(f"warning: {error.diagnostic.message}", file=sys.stderr)
            self._can_draw = False
            return {}
