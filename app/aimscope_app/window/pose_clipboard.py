"""Copies and pastes the view. A `BugItGo` line is the pawn's centre to a game, and the camera to the editor."""

from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMainWindow

from aimscope.navigation.ground import fault_of
from aimscope.unreal.poses import bug_it_go, bug_it_go_for_the_game, read_pose, view_of_pawn
from aimscope_app.model.session import Session
from aimscope_app.panels.banner import Banner


class PoseClipboard:
    """The commands that take a view to Unreal and bring one back."""

    def __init__(self, window: QMainWindow, session: Session, banner: Banner) -> None:
        self._window, self._session, self._banner = window, session, banner
        self._for_the_game = ""

    def _copy(self, line: str, what: str) -> None:
        QGuiApplication.clipboard().setText(line)
        self._window.statusBar().showMessage(f"Copied {what}: {line}", 8000)

    def copy_for_the_game(self) -> None:
        self._for_the_game = bug_it_go_for_the_game(self._session.world.scene.player, self._session.state.view)
        self._copy(self._for_the_game, "the pawn's centre, for the running game")

    def copy_for_the_editor(self) -> None:
        self._copy(bug_it_go(self._session.state.view), "the camera, for Unreal's editor")

    def paste(self, text: str) -> None:
        """A line is taken for the pawn's centre if a pawn could stand there, or if it is known to be one."""
        session = self._session
        try:
            pasted = read_pose(text)
        except ValueError as error:
            self._banner.tell(
                "error", f"The clipboard holds neither actors copied in Unreal nor a camera pose. {error}"
            )
            return
        player, terrain = session.world.scene.player, session.simulation.resolver.terrain
        view = pasted.aim.applied_to(session.state.view, player.pawn)
        if pasted.may_be_the_pawns:
            raised = view_of_pawn(terrain, player, view.location, view.rotation)
            if text.strip() == self._for_the_game or "pawn's centre" in text or not fault_of(terrain, raised):
                news, offer, view, other = "the pawn's centre, as a running game", "It is the camera", raised, view
            else:
                news, offer, other = "the camera, as Unreal's editor", "It is the pawn's centre", raised
            self._banner.tell(
                "news",
                f"The line was taken for {news} prints it.",
                (offer, partial(session.move_player, other, refresh=True)),
            )
        session.playback.go_live()
        session.move_player(view, refresh=True)
