"""The Edit menu's commands, and what comes in from Unreal."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPointF, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QMainWindow

from aimscope.editing import operations as edits
from aimscope.editing.changes import without_noted
from aimscope.editing.dropping import with_last_actor_landed, with_last_mesh_as_pickup, with_mesh_actor
from aimscope.editing.new_scenes import new_scene, place_definition
from aimscope.editing.open_gaps import with_gaps_of
from aimscope.editing.paste import with_imported
from aimscope.editing.placing import on_the_floor, on_the_grid, topmost, with_places
from aimscope.editing.values import Json, triple_json, with_items, with_value
from aimscope.files.diagnostics import InputError
from aimscope.files.paths import path_from
from aimscope.progress import Progress
from aimscope.scene.actors import Name
from aimscope.scene.definitions.library import Library
from aimscope.scene.model import Scene
from aimscope.unreal.t3d.importer import IMPORTABLE_SUFFIXES, Imported, import_file, import_text, looks_like_t3d
from aimscope_app.model.app_model import AppModel
from aimscope_app.model.loader import prepare
from aimscope_app.model.operations import BlockingWork
from aimscope_app.panels.content_browser import Placing
from aimscope_app.viewport.landing import landing_at
from aimscope_app.viewport.view import View
from aimscope_app.window.pose_clipboard import PoseClipboard
from aimscope_app.window.save_scene import belongs_to_aimscope
from aimscope_app.window.workspace import Workspace

_MESSAGE_MS = 6000


class EditCommands(QObject):
    """Turns the user's commands into edits.

    Each is an operation, so it is worked out from the scene as the edits before it have left it.
    """

    def __init__(self, window: QMainWindow, model: AppModel, workspace: Workspace) -> None:
        super().__init__(window)
        self._window = window
        self._model = model
        self._editor = model.editor
        self._session = model.session
        self._workspace = workspace
        panels = workspace.panels
        self.poses = PoseClipboard(window, model.session, panels.banner)
        panels.definitions.place_wanted.connect(lambda name: self._queue_placing(Placing(name)))
        panels.browser.place_wanted.connect(self._queue_placing)
        panels.outliner.model.attach_wanted.connect(self._queue_attaching, Qt.ConnectionType.QueuedConnection)
        panels.imports.mesh_folder_wanted.connect(lambda: model.operations.submit(self.ask_for_mesh_folder()))

    def _queue_placing(self, placing: Placing) -> None:
        self._model.operations.submit(self.place(placing, *self._crosshair()))

    def _queue_attaching(self, actor: str, anchor: Name | None) -> None:
        self._model.operations.submit(self.attach(actor, anchor))

    @property
    def _scene(self) -> Scene:
        return self._session.world.scene

    def _crosshair(self) -> tuple[View, QPointF]:
        view = self._workspace.panels.views.leading
        return view, QPointF(view.rect().center())

    def _selected(self) -> list[str]:
        """Returns the selected actors that the scene holds, which leaves out those that the game has spawned."""
        return [actor for actor in self._session.display.selected_actors if actor in self._scene.actor_indices]

    async def place(self, placing: Placing, view: View, position: QPointF) -> None:
        """Adds an actor that rests on the surface at a position in a view, and selects it. A drawer will carry it.

        It does nothing if no scene is open, or for a definition that the browsers do not have.
        """
        if not self._session.is_open:
            return
        value = self._editor.value
        if not placing.is_definition:
            value = with_mesh_actor(value, self._scene, placing.path)
        elif listing := self._model.content.find(placing.path):
            value = place_definition(value, self._scene, placing.path, listing.library)
        else:
            return
        title = f"Placing {placing.path}"
        landing = landing_at(view, position)
        reading = self._editor.reading

        def land(_: Progress) -> Json:
            landed = with_last_actor_landed(value, reading, landing)
            if placing.is_definition:
                return landed
            return with_last_mesh_as_pickup(landed, reading, placing.pickup_under_cm)

        if await self._editor.apply(title, await BlockingWork(title, land), select_last=True):
            self._tell_what_was_placed(placing, landing.carrier)

    def _tell_what_was_placed(self, placing: Placing, carrier: Name | None) -> None:
        """Says in the status bar whether a new mesh is a pickup, and what the new actor is attached to."""
        actor = self._scene.actors[-1]
        sentences = []
        if not placing.is_definition:
            sentences.append(f"{actor.id} is {'a pickup' if actor.interactable else 'scenery'}.")
        if carrier:
            sentences.append(f"It is attached to {carrier}.")
        self._window.statusBar().showMessage(" ".join(sentences), _MESSAGE_MS)

    async def add(self, form: str) -> None:
        """Adds an actor with one of NEW_SHAPES on the surface under the crosshair, and shows it in the inspector."""
        view, position = self._crosshair()
        actor = edits.shape_actor(form, view.surface_at(position))
        value = edits.add_actor(self._editor.value, self._scene, actor)
        await self._editor.apply(f"Adding a {form}", value, select_last=True)
        self._workspace.bring_forward(self._workspace.panels.inspector)

    async def duplicate(self) -> None:
        """Adds a copy of each selected actor, and selects the copies."""
        selected = self._selected()
        if not selected:
            return
        value = self._editor.value
        for actor in selected:
            value = edits.duplicate_actor(value, self._scene, actor)
        if await self._editor.apply("Duplicate", value):
            copies = [actor.id for actor in self._scene.actors[-len(selected) :]]
            self._session.display.select(Name(copies[-1]), copies)

    async def delete(self) -> None:
        """Deletes the selected actors from the scene."""
        value = edits.delete_actors(self._editor.value, self._session.world, *self._selected())
        await self._editor.apply("Delete", value)

    async def make_interactable(self) -> None:
        """Makes each selected actor interactable, unless it is already."""
        value = self._editor.value
        for actor in self._selected():
            if not self._scene.roster[actor].interactable:
                value = edits.make_interactable(value, self._scene, actor)
        await self._editor.apply("Make interactable", value)

    async def drop_to_the_floor(self) -> None:
        """Moves each selected actor down onto what is solid under it. The status bar names those with nothing there."""
        world = self._session.world
        places = {}
        hanging = []
        for actor in topmost(world, self._selected()):
            if place := on_the_floor(world, actor):
                places[actor] = place
            else:
                hanging.append(actor)
        if hanging:
            self._window.statusBar().showMessage(f"There is nothing solid under {', '.join(hanging)}.", _MESSAGE_MS)
        await self._editor.apply("Dropping to the floor", with_places(self._editor.value, world, places))

    async def snap_to_the_grid(self) -> None:
        """Moves each selected actor to the nearest point of the gizmo's grid."""
        world = self._session.world
        step_cm = self._workspace.panels.views.handles.grid_cm
        places = {actor: on_the_grid(world, actor, step_cm) for actor in topmost(world, self._selected())}
        await self._editor.apply("Snapping to the grid", with_places(self._editor.value, world, places))

    async def attach(self, actor: str, anchor: Name | None) -> None:
        """Attaches an actor of the scene to `anchor`, or with None detaches it. It stays where it stands."""
        if actor in self._scene.actor_indices:
            title = f"Attaching {actor} to {anchor}" if anchor else f"Detaching {actor}"
            await self._editor.apply(title, edits.attach(self._editor.value, self._session.world, actor, anchor))

    async def ask_for_mesh_folder(self) -> None:
        """Asks for a folder of exported meshes, and adds it to the scene's `meshFolders`."""
        if folder := QFileDialog.getExistingDirectory(self._window, "A folder of exported meshes"):
            written = path_from(self._scene.path.parent, Path(folder))
            await self._editor.apply("Adding a mesh folder", with_items(self._editor.value, ("meshFolders",), written))

    async def start_from_this_view(self) -> None:
        """Writes the player's present location, rotation and stance into the scene as its opening view."""
        view = self._session.state.view
        value = with_value(self._editor.value, ("player", "lookAt"), None)
        value = with_value(value, ("player", "stance"), str(view.stance) if view.is_crouched else None)
        for key, (x, y, z) in (("location", view.location), ("rotation", view.rotation)):
            value = with_value(value, ("player", key), triple_json((round(x, 1), round(y, 1), round(z, 1))))
        await self._editor.apply("Setting the opening view", value)

    async def keep_settings(self) -> None:
        """Writes into the scene those tunables and rules on show that differ from its own."""
        changes = self._session.state.settings.differences(self._scene.settings)
        value = edits.with_settings(self._editor.value, self._scene, changes)
        await self._editor.apply("Keeping the settings", value)

    async def paste(self) -> None:
        """Imports the actors on the clipboard if it holds Unreal's text, and else moves the player to its pose."""
        text = QGuiApplication.clipboard().text()
        if looks_like_t3d(text):
            await self._import(partial(import_text, text, "the clipboard"))
        else:
            self.poses.paste(text)

    async def ask_for_import(self) -> None:
        """Asks for a file of Unreal's text or a mesh, and imports it."""
        patterns = " ".join(f"*{suffix}" for suffix in IMPORTABLE_SUFFIXES)
        file, _ = QFileDialog.getOpenFileName(self._window, "Import", "", f"Unreal text and meshes ({patterns})")
        if file:
            await self.import_file(Path(file))

    async def import_file(self, path: Path) -> None:
        """Adds the actors of a T3D or mesh file to the scene. A fault in the file is shown in the banner.

        They go into a new scene if none is open, or if the open one is a bundled scene with no edits.
        """
        await self._import(partial(import_file, path))

    async def _import(self, read: Callable[[Scene, Sequence[Library]], Imported]) -> None:
        """Adds the actors that `read` returns to the open scene or to a new one, as `import_file` describes."""
        editor = self._editor
        session = self._session
        starts_anew = not session.is_open or (belongs_to_aimscope(session.loaded.path) and not editor.is_modified)
        origin = new_scene(Path.home())
        reading = origin.load() if starts_anew else session.loaded.reading
        scene = reading.scene
        libraries = list(dict.fromkeys(listing.library for listing in self._model.content.listings))
        if starts_anew and session.is_open:
            libraries = [library for library in libraries if library is not self._scene.catalog.library]
        try:
            imported = await BlockingWork("Importing", lambda _: read(scene, libraries))
        except InputError as error:
            self._workspace.panels.banner.tell("error", str(error))
            return
        if starts_anew:
            editor.begin(prepare((origin, reading)))
        actors = [actor["id"] for actor in imported.actors]
        value = with_imported(editor.value, scene, imported)
        value = with_gaps_of(value, scene, imported)
        if await editor.apply("Import", without_noted(value, set(actors)), note=False):
            await self._present_imported(actors, was_empty=not scene.actors)

    async def _present_imported(self, actors: list[str], *, was_empty: bool) -> None:
        """Selects a lone imported actor, makes a scene that was empty open on the actors, and shows the Import tab."""
        if len(actors) == 1:
            self._session.display.select(Name(actors[0]))
        if was_empty:
            world = self._session.world
            primitives = [primitive for actor in actors for primitive in world.primitives_named(Name(actor))]
            self._workspace.panels.views.stand_before(primitives)
            await self.start_from_this_view()
        self._workspace.bring_forward(self._workspace.panels.imports)
