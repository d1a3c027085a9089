"""Takes the window's game to the view that shows a finding, or an effect of a diff."""

from typing import TYPE_CHECKING

from aimscope.checks.steps import ChangeSettings, SetFocus, SetOpen
from aimscope.checks.timeline.recording import camera_step
from aimscope.geometry.transforms import Pose
from aimscope.scene.actors import Name
from aimscope.scene.settings import Settings
from aimscope_app.model.session import Session

if TYPE_CHECKING:
    from aimscope.analysis.diff.effects import Diff, Effect


def go_to_view(session: Session, view: Pose, doors: tuple[SetOpen, ...], name: Name, settings: Settings) -> None:
    """Puts the player at a view of the level as it loads, with some doors and settings, and selects `name`."""
    session.playback.go_live()
    if session.state.executed or session.state.spawned:
        session.restart()
    as_loaded = [SetOpen(door, not is_open) for door, is_open in session.simulation.movers.at_other_end().items()]
    moved = [door for door in doors if session.world.primitives_named(door.name)]
    session.apply(ChangeSettings(settings.values), *as_loaded, *moved, SetFocus(None), camera_step(view, refresh=True))
    # An actor that only the unedited level has cannot be selected, and a mesh may have gone too.
    names = (name, Name(name.actor))
    session.display.select(next((name for name in names if session.world.primitives_named(name)), None))


def go_to_effect(session: Session, diff: "Diff", effect: "Effect") -> None:
    """Shows an effect in the open scene, which is the diff's new side. One that has no place changes nothing."""
    if effect.actor:
        go_to_view(
            session,
            *effect.pictured_from,
            Name(effect.actor, *effect.primitives[:1]),
            diff.new.settings,
        )
        session.display.show_finding(diff.marks(effect, diff.new, session.world))
