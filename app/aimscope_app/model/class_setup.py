"""Setting a class up as a door, a drawer or a pickup: the trial pose in the World, and saving it for the project."""

from PySide6.QtCore import QEasingCurve, QObject, QVariantAnimation, Signal

from aimscope.checks.steps import REFRESH, SetOpen
from aimscope.editing.class_setup import (
    Kind,
    ProjectFileChange,
    Setup,
    giving_way_to_the_project,
    project_file_change,
    suits_the_whole_actor,
    with_actor_set_up,
)
from aimscope.scene.actors import Actor, Name
from aimscope_app.model.editor import Editor

_PLAY_MS = 900


class _ProjectFileTrial:
    """A change to the project file as an entry of the undo history."""

    def __init__(self, editor: Editor, change: ProjectFileChange) -> None:
        self._editor = editor
        self._change = change

    async def _make(self, change: ProjectFileChange) -> None:
        change.make()
        await self._editor.read_files_again([change.file])

    def redo(self) -> None:
        self._editor.operations.submit(self._make(self._change))

    def undo(self) -> None:
        self._editor.operations.submit(self._make(self._change.reversed()))


class ClassSetup(QObject):
    """The set-up under way, if there is one. Until it is saved, it only poses one primitive in the World."""

    began = Signal()
    """Emitted before there is an `actor`, so that the window can make room first."""
    ended = Signal()
    changed = Signal()
    saved = Signal(str)
    """With a sentence that says what was saved, and where."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor = editor
        self._session = editor.session
        self.actor: Actor | None = None
        """The one that stands for its class, or None while no set-up is under way."""
        self.setup = Setup(Kind.DOOR)
        self.animation = QVariantAnimation(self, duration=_PLAY_MS)
        self.animation.setStartValue(0.0)
        self.animation.setEndValue(1.0)
        self.animation.setEasingCurve(QEasingCurve.Type.InOutQuad)
        self.animation.valueChanged.connect(self._pose)
        self._session.opened.connect(self._drop)
        self._session.scene_changed.connect(self._follow_edit)

    def begin(self, actor_id: str, kind: Kind) -> None:
        """Starts setting up an actor of the scene. Its only visible primitive, or the selected one, is what moves."""
        self.end()
        actor = self._session.world.scene.roster[actor_id]
        visible = [primitive.id for primitive in actor.primitives if not primitive.geometry.unseen]
        selection = self._session.display.selection
        selected = selection.primitive if selection and selection.actor == actor_id else None
        self.began.emit()
        self.actor = actor
        self._session.playback.go_live()
        if self._session.simulation.movers.capabilities_moving(Name(actor_id)):
            self._session.apply(SetOpen(Name(actor_id), False))
        self.choose(kind, visible[0] if len(visible) == 1 else selected or "")

    def fresh(self, kind: Kind, primitive: str) -> Setup:
        """Returns a set-up of that kind and moving primitive, which the whole actor opens if that suits the game."""
        setup = Setup(kind, primitive)
        if self.actor is None:
            return setup
        suits = suits_the_whole_actor(self._session.world, self.actor, setup, self._session.state.settings)
        return setup._replace(is_for_the_whole_actor=suits)

    def choose(self, kind: Kind, primitive: str) -> None:
        """Starts again with another kind or another moving primitive."""
        self.set(self.fresh(kind, primitive))

    def set(self, setup: Setup) -> None:
        """Replaces what the user has said so far, and shows the open pose."""
        self.animation.stop()
        if setup.primitive != self.setup.primitive:
            self._pose(0.0)
        self.setup = setup
        self._pose(1.0)
        if self.actor:
            self._session.display.select(Name(self.actor.id, setup.primitive or None))
        self.changed.emit()

    def play(self) -> None:
        """Moves the primitive from its shut pose to its open one."""
        self.animation.stop()
        self.animation.start()

    def end(self) -> None:
        """Puts the primitive back, and ends the set-up without saving it."""
        self._pose(0.0)
        self._drop()

    def _finish(self, actor: Actor) -> None:
        """Ends a set-up that is being saved, and selects what the player will aim at, so that why-not is about that."""
        self.end()
        if self.setup.is_for_the_whole_actor:
            self._session.display.select(Name(actor.id))

    def _drop(self) -> None:
        self.animation.stop()
        if self.actor:
            self.actor = None
            self.changed.emit()
            self.ended.emit()

    def _pose(self, share: float) -> None:
        """Puts the moving primitive at a share of its way, in the World alone."""
        if not (self.actor and self.setup.primitive and self._session.world.holds(self.actor.id)):
            return
        world = self._session.world
        for ref in world.primitives_named(Name(self.actor.id, self.setup.primitive)):
            world.move(ref, self.setup.posed(world.primitives[ref.slot].transform, share))
        if self._session.playback.is_live:
            self._session.apply(REFRESH)
        self._session.picture_changed.emit()

    def _follow_edit(self) -> None:
        """Ends the set-up if an edit or a saved file has changed its actor."""
        scene = self._session.world.scene
        if self.actor and not (self.actor.id in scene.actor_indices and scene.roster[self.actor.id] == self.actor):
            self.end()

    async def save_for_the_actor(self) -> None:
        """Writes the set-up into the scene, for its one actor."""
        actor = self.actor
        if actor is None:
            return
        self._finish(actor)
        value = with_actor_set_up(self._editor.value, self._session.world.scene, actor.id, self.setup)
        if await self._editor.apply(f"Setting up {actor.id}", value):
            self.saved.emit(f"{actor.id} is a {self.setup.kind.noun} in this scene. Save the scene to keep that.")

    async def save_for_the_class(self) -> None:
        """Writes the set-up into the project file, as one step of Undo. Raises InputError, and the set-up goes on."""
        actor = self.actor
        scene = self._session.world.scene
        if actor is None or scene.project is None:
            return
        change = project_file_change(scene.project.root, actor.classes[0], self.setup)
        change.make()
        self._finish(actor)
        trial = _ProjectFileTrial(self._editor, change)
        value = giving_way_to_the_project(self._editor.value, scene, actor, self.setup)
        if value == self._editor.value or not await self._editor.apply("Setting up a class", value, trial=trial):
            await self._editor.make_trial(trial)
        name = actor.classes[0].removesuffix("_C")
        self.saved.emit(f"Every {name} is now a {self.setup.kind.noun}, in every map. That is saved in {change.file}.")
