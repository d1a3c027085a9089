"""The Edit menu's commands, and what comes in from Unreal."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPointF, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QMainWindow

from aimscope.definitions.library import Library
from aimscope.editing import operations
from aimscope.editing.new_scenes import new_scene, place_definition
from aimscope.editing.paste import with_imported
from aimscope.editing.values import triple_json, with_items, with_value
from aimscope.geometry.transforms import along, between
from aimscope.navigation.camera import pawn_center
from aimscope.reading.diagnostics import InputError
from aimscope.reading.paths import path_from
from aimscope.scene.model import Scene
from aimscope.scene.names import Name
from aimscope.scene.settings import RULES
from aimscope.unreal.importer import IMPORTABLE_SUFFIXES, Imported, import_file, import_text, looks_like_t3d
from aimscope.unreal.poses import bug_it_go, read_pose
from aimscope_app.model.jobs import Cancelled
from aimscope_app.model.loader import prepare
from aimscope_app.viewport.view import View
from aimscope_app.window.save_scene import belongs_to_aimscope
from aimscope_app.window.workspace import Workspace


class EditCommands(QObject):
    """Turns the user's commands into edits."""

    def __init__(self, window: QMainWindow, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        self._editor, self._session = workspace.panels.editor, workspace.panels.editor.session
        workspace.panels.definitions.place_wanted.connect(lambda name: self.place(name, *self._crosshair()))
        workspace.panels.outliner.model.attach_wanted.connect(self.attach, Qt.ConnectionType.QueuedConnection)
        workspace.panels.imports.mesh_folder_wanted.connect(self.ask_for_mesh_folder)

    def _crosshair(self) -> tuple[View, QPointF]:
        view = self._workspace.panels.views.leading
        return view, QPointF(view.rect().center())

    def _selected(self) -> str | None:
        name = self._session.display.selection
        return name.actor if name and name.actor in self._session.world.scene.actor_numbers else None

    def place(self, name: str, view: View, position: QPointF) -> None:
        if self._session.is_open and (listing := self._workspace.panels.content.find(name)):
            value = place_definition(
                self._editor.value, self._session.world.scene, name, listing.library, view.surface_at(position)
            )
            self._editor.edit(f"Placing {name}", value, select_last=True)

    def add(self, form: str) -> None:
        view, position = self._crosshair()
        value = operations.add_actor(
            self._editor.value, self._session.world.scene, operations.shape_actor(form, view.surface_at(position))
        )
        self._editor.edit(f"Adding a {form}", value, select_last=True)
        self._workspace.bring_forward(self._workspace.panels.inspector)

    def duplicate(self) -> None:
        if (actor := self._selected()) is not None:
            self._editor.edit(
                "Duplicate",
                operations.duplicate_actor(self._editor.value, self._session.world.scene, actor),
                select_last=True,
            )

    def delete(self) -> None:
        if (actor := self._selected()) is not None:
            self._editor.edit("Delete", operations.delete_actor(self._editor.value, self._session.world, actor))

    def make_interactable(self) -> None:
        if (actor := self._selected()) is not None and not self._session.world.actor(actor).interactable:
            self._editor.edit(
                "Make interactable", operations.make_interactable(self._editor.value, self._session.world.scene, actor)
            )

    def attach(self, actor: str, anchor: Name | None) -> None:
        if actor in self._session.world.scene.actor_numbers:
            title = f"Attaching {actor} to {anchor}" if anchor else f"Detaching {actor}"
            self._editor.edit(title, operations.attach(self._editor.value, self._session.world, actor, anchor))

    def ask_for_mesh_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "A folder of exported meshes"):
            written = path_from(self._session.world.scene.path.parent, Path(folder))
            self._editor.edit("Adding a mesh folder", with_items(self._editor.value, ("meshFolders",), written))

    def start_from_this_view(self) -> None:
        value = with_value(self._editor.value, ("player", "lookAt"), None)
        view = self._session.state.view
        value = with_value(value, ("player", "stance"), str(view.stance) if view.is_crouched else None)
        for key, (x, y, z) in (("location", view.location), ("rotation", view.rotation)):
            value = with_value(value, ("player", key), triple_json((round(x, 1), round(y, 1), round(z, 1))))
        self._editor.edit("Setting the opening view", value)

    def keep_settings(self) -> None:
        value, session = self._editor.value, self._session
        for name, setting in session.state.settings.differences(session.world.scene.settings).items():
            value = with_value(value, ("rules" if name in RULES else "tunables", name), setting)
        self._editor.edit("Keeping the settings", value)

    def copy_view(self) -> None:
        QGuiApplication.clipboard().setText(line := bug_it_go(self._session.state.view))
        self._window.statusBar().showMessage(f"Copied: {line}", 6000)

    def paste(self) -> None:
        text, session, banner = QGuiApplication.clipboard().text(), self._session, self._workspace.panels.banner
        if looks_like_t3d(text):
            self._import(partial(import_text, text, "the clipboard"))
            return
        try:
            pasted = read_pose(text)
        except ValueError as error:
            banner.tell("error", f"The clipboard holds neither actors copied in Unreal nor a camera pose. {error}")
            return
        view = pasted.aim.applied_to(session.state.view, session.world.scene.player.pawn)
        session.playback.go_live()
        session.move_player(view, refresh=True)
        if pasted.may_be_the_pawns:
            raised = view._replace(
                location=along(view.location, between(pawn_center(session.world.scene.player, view), view.location))
            )
            offer = ("Add the camera offset", lambda: session.move_player(raised, refresh=True))
            banner.tell(
                "news", "Printed in a running game, a BugItGo line gives the pawn's centre, not the camera.", offer
            )

    def ask_for_import(self) -> None:
        kinds = f"Unreal text and meshes ({' '.join(f'*{suffix}' for suffix in IMPORTABLE_SUFFIXES)})"
        if file := QFileDialog.getOpenFileName(self._window, "Import", "", kinds)[0]:
            self.import_file(Path(file))

    def import_file(self, path: Path) -> None:
        self._import(partial(import_file, path))

    def _import(self, read: Callable[[Scene, Sequence[Library]], Imported]) -> None:
        """Into the open scene; or into a new one, if that is a bundled scene as it came."""
        editor, workspace, session = self._editor, self._workspace, self._session
        fresh = not session.is_open or (belongs_to_aimscope(session.loaded.path) and not editor.is_modified)
        origin = new_scene(Path.home())
        scene = origin.scene() if fresh else session.world.scene
        left_behind = session.world.scene.catalog.library if fresh and session.is_open else None
        libraries = dict.fromkeys(
            each.library for each in workspace.panels.content.listings if each.library is not left_behind
        )
        try:
            imported = editor.run_blocking("Importing", lambda _: read(scene, list(libraries)))
        except Cancelled:
            return
        except InputError as error:
            workspace.panels.banner.tell("error", str(error))
            return
        if fresh:
            editor.begin(prepare((origin, scene)))
        if editor.edit("Import", with_imported(editor.value, scene, imported)):
            if len(imported.actors) == 1:
                session.display.select(Name(imported.actors[0]["id"]))
            pasted = {actor["id"] for actor in imported.actors}
            editor.imported = [each for each in editor.imported if each["id"] not in pasted]
            editor.imported += [
                actor for actor in imported.actors if session.world.scene.own_place(actor["id"]) is not None
            ]
            if not scene.actors:
                workspace.panels.views.stand_before(
                    [part for actor in imported.actors for part in session.world.parts(Name(actor["id"]))]
                )
                self.start_from_this_view()
            workspace.panels.imports.show_import(imported)
            workspace.bring_forward(workspace.panels.imports)
