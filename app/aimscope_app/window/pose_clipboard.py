"""Copies and pastes the view. A `BugItGo` line is the pawn's centre to a game, and the camera to the editor."""

from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMainWindow

from aimscope.game.pawn.ground import fault_of
from aimscope.game.pawn.pose_text import bug_it_go, bug_it_go_for_the_game, read_pose, view_of_pawn
from aimscope.geometry.transforms import Pose
from aimscope_app.model.session import Session
from aimscope_app.panels.banner import Banner

_MESSAGE_MS = 8000


class PoseClipboard:
    """The commands that take a view to Unreal and bring one back."""

    def __init__(self, window: QMainWindow, session: Session, banner: Banner) -> None:
        self._window = window
        self._session = session
        self._banner = banner
        self._for_the_game = ""

    def _copy(self, line: str, what: str) -> None:
        QGuiApplication.clipboard().setText(line)
        self._window.statusBar().showMessage(f"Copied {what}: {line}", _MESSAGE_MS)

    def copy_for_the_game(self) -> None:
        """Copies the player's view as a `BugItGo` line for the running game, which gives the pawn's centre."""
        self._for_the_game = bug_it_go_for_the_game(self._session.world.scene.player, self._session.state.view)
        self._copy(self._for_the_game, "the pawn's centre, for the running game")

    def copy_for_the_editor(self) -> None:
        """Copies the player's view as a `BugItGo` line for Unreal's editor, which gives the camera."""
        self._copy(bug_it_go(self._session.state.view), "the camera, for Unreal's editor")

    def paste(self, text: str) -> None:
        """Goes live, and moves the player to the pose in a text. If there is none, the banner says so."""
        session = self._session
        try:
            pasted = read_pose(text)
        except ValueError as error:
            message = f"The clipboard holds neither actors copied in Unreal nor a camera pose. {error}"
            self._banner.tell("error", message)
            return
        view = pasted.aim.applied_to(session.state.view, session.world.scene.player.pawn)
        if pasted.may_be_the_pawns:
            view = self._camera_meant_by(text, view)
        session.playback.go_live()
        session.move_player(view, refresh=True)

    def _camera_meant_by(self, text: str, as_written: Pose) -> Pose:
        """Returns the camera for a line that may give the pawn's centre, and offers the other reading in the banner.

        It is taken for the pawn's centre if it is known to be one, or if a pawn could stand there.
        """
        terrain = self._session.simulation.resolver.terrain
        on_the_pawn = view_of_pawn(terrain, self._session.world.scene.player, as_written.location, as_written.rotation)
        is_known_as_the_pawns = text.strip() == self._for_the_game or "pawn's centre" in text
        if is_known_as_the_pawns or not fault_of(terrain, on_the_pawn):
            self._offer("the pawn's centre, as a running game", "It is the camera", as_written)
            return on_the_pawn
        self._offer("the camera, as Unreal's editor", "It is the pawn's centre", on_the_pawn)
        return as_written

    def _offer(self, taken_for: str, caption: str, other: Pose) -> None:
        go_there = partial(self._session.move_player, other, refresh=True)
        self._banner.tell("news", f"The line was taken for {taken_for} prints it.", (caption, go_there))
