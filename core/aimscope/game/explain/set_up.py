"""Which picker and which pawn are in use, and where they came from, in one line."""

from aimscope.scene.model import Scene
from aimscope.scene.settings import ONLY_FOR, Settings


def trace_words(settings: Settings) -> str:
    """Returns what the picker `trace` sends out, such as "a ray of 200 cm on Visibility"."""
    length = settings.tunable("TraceLength")
    radius = settings.tunable("TraceRadius")
    shape = f"a sphere of radius {radius:g} cm swept {length:g} cm" if radius else f"a ray of {length:g} cm"
    return f"{shape} on {settings.trace_channel}"


def set_up_line(scene: Scene, settings: Settings) -> str:
    """Returns the line that names the picker and the pawn with their origins, or "" if nothing was detected."""
    game = scene.level.game if scene.level else None
    if game is None:
        return ""
    detected = Settings(project_channels=settings.project_channels).changed(game.settings)
    names = ("picker", *ONLY_FOR["trace"]) if settings.is_trace else ("picker",)
    is_as_detected = all(settings.values[name] == detected.values[name] for name in names)
    if game.is_trace_assumed and settings.is_trace and not settings.is_trace_assumed:
        is_as_detected = False
    picker = f"trace, {trace_words(settings)}" if settings.is_trace else "alis"
    picker_origin = game.picker_origin if is_as_detected else "as you set it"
    pawn_origin = game.pawn_origin if scene.player.pawn == game.pawn else f"{game.pawn_origin}, with your changes"
    return f"Picker: {picker} ({picker_origin}). Pawn: {game.pawn_name} ({pawn_origin})."
