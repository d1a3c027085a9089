"""The Edit menu's commands, and what comes in from Unreal."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPointF, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QMainWindow

from aimscope.definitions.library import Library
from aimscope.editing import operations
from aimscope.editing.changes import without_noted
from aimscope.editing.new_scenes import new_scene, place_definition
from aimscope.editing.paste import with_imported
from aimscope.editing.placing import on_the_floor, on_the_grid, topmost, with_places
from aimscope.editing.questions import with_questions_of
from aimscope.editing.values import triple_json, with_items, with_value
from aimscope.reading.diagnostics import InputError
from aimscope.reading.paths import path_from
from aimscope.scene.model import Scene
from aimscope.scene.names import Name
from aimscope.unreal.importer import IMPORTABLE_SUFFIXES, Imported, import_file, import_text, looks_like_t3d
from aimscope_app.model.jobs import Cancelled
from aimscope_app.model.loader import prepare
from aimscope_app.viewport.view import View
from aimscope_app.window.pose_clipboard import PoseClipboard
from aimscope_app.window.save_scene import belongs_to_aimscope
from aimscope_app.window.workspace import Workspace


class EditCommands(QObject):
    """Turns the user's commands into edits."""

    def __init__(self, window: QMainWindow, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        self._editor, self._session = workspace.panels.editor, workspace.panels.editor.session
        self.poses = PoseClipboard(window, self._session, workspace.panels.banner)
        workspace.panels.definitions.place_wanted.connect(lambda name: self.place(name, *self._crosshair()))
        workspace.panels.outliner.model.attach_wanted.connect(self.attach, Qt.ConnectionType.QueuedConnection)
        workspace.panels.imports.mesh_folder_wanted.connect(self.ask_for_mesh_folder)

    def _crosshair(self) -> tuple[View, QPointF]:
        view = self._workspace.panels.views.leading
        return view, QPointF(view.rect().center())

    def _selected(self) -> list[str]:
        return [
            each for each in self._session.display.selected_actors if each in self._session.world.scene.actor_numbers
        ]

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
        value, scene, selected = self._editor.value, self._session.world.scene, self._selected()
        for actor in selected:
            value = operations.duplicate_actor(value, scene, actor)
        if selected and self._editor.edit("Duplicate", value):
            copies = [actor.id for actor in self._session.world.scene.actors[-len(selected) :]]
            self._session.display.select(Name(copies[-1]), copies)

    def delete(self) -> None:
        self._editor.edit(
            "Delete", operations.delete_actors(self._editor.value, self._session.world, *self._selected())
        )

    def make_interactable(self) -> None:
        value, scene = self._editor.value, self._session.world.scene
        for actor in self._selected():
            value = value if scene.roster[actor].interactable else operations.make_interactable(value, scene, actor)
        self._editor.edit("Make interactable", value)

    def drop_to_the_floor(self) -> None:
        world = self._session.world
        places = {name: on_the_floor(world, name) for name in topmost(world, self._selected())}
        if hanging := [name for name, place in places.items() if place is None]:
            self._window.statusBar().showMessage(f"There is nothing solid under {', '.join(hanging)}.", 6000)
        found = {name: place for name, place in places.items() if place}
        self._editor.edit("Dropping to the floor", with_places(self._editor.value, world, found))

    def snap_to_the_grid(self) -> None:
        world, step_cm = self._session.world, self._workspace.panels.views.handles.grid_cm
        places = {name: on_the_grid(world, name, step_cm) for name in topmost(world, self._selected())}
        self._editor.edit("Snapping to the grid", with_places(self._editor.value, world, places))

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
        scene = self._session.world.scene
        changes = self._session.state.settings.differences(scene.settings)
        self._editor.edit("Keeping the settings", operations.with_settings(self._editor.value, scene, changes))

    def paste(self) -> None:
        if looks_like_t3d(text := QGuiApplication.clipboard().text()):
            self._import(partial(import_text, text, "the clipboard"))
        else:
            self.poses.paste(text)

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
        value = with_questions_of(with_imported(editor.value, scene, imported), scene, imported)
        if editor.edit("Import", without_noted(value, {actor["id"] for actor in imported.actors}), note=False):
            if len(imported.actors) == 1:
                session.display.select(Name(imported.actors[0]["id"]))
            if not scene.actors:
                workspace.panels.views.stand_before(
                    [part for actor in imported.actors for part in session.world.parts(Name(actor["id"]))]
                )
                self.start_from_this_view()
            workspace.bring_forward(workspace.panels.imports)
