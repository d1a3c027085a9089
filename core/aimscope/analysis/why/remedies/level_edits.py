"""Changes to the level itself, from the one source of advice. Each is tried from the player's own view."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np

from aimscope.analysis.advice.edit import Edit, and_then
from aimscope.analysis.advice.inspection import Fault, Inspection, MovedDoors, portable, still_free
from aimscope.analysis.advice.source import Trouble, advice_for
from aimscope.analysis.advice.writing import written
from aimscope.analysis.nudges import AXES
from aimscope.analysis.surroundings import actors_in, copy_of_actors
from aimscope.analysis.why.reasons import Question
from aimscope.analysis.why.remedies.remedy import Remedy, succeeds
from aimscope.analysis.why.remedies.routes import RouteSearch
from aimscope.analysis.why.remedies.views import ViewSearch
from aimscope.editing.loader import SceneReading
from aimscope.files.diagnostics import InputError
from aimscope.game.routes.access import door_choices
from aimscope.game.routes.doors import Doors, DoorState, PosedWorlds, doors_of
from aimscope.game.routes.targets import Aimer, target_for
from aimscope.progress import no_progress
from aimscope.scene.actors import Name
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import World

_SPARE_CM = 200
"""How far the copied surroundings go beyond twice the player's reach."""


def _actors_that_matter(question: Question) -> set[str]:
    """Returns the ids of the actor asked about, and of all that are near enough to change the answer."""
    # The old server looks from the pawn's eyes, and sight may be traced to the far middle of a mesh.
    eye = np.array(question.view.location)
    reach = 2 * question.settings.radius_cm + _SPARE_CM
    return actors_in(question.world, eye - reach, eye + reach) | {question.name.actor}


def _trouble(question: Question, *, may_move: bool) -> Trouble:
    """Returns what stands between the player and what a question asks about, in the terms of the source of advice."""
    trace = question.decide().trace
    actor_id = question.name.actor
    candidate = trace.candidate(actor_id)
    return Trouble(
        question.name,
        own=(question.name,),
        hider=candidate.blocker.primitive_ref.name if candidate and candidate.blocker else None,
        rival=trace.pick.score.primitive_ref.name if trace.pick and trace.pick.actor != actor_id else None,
        is_refused=True,
        is_not_got=True,
        directions=AXES if may_move and question.distance_cm() <= 2 * question.settings.radius_cm else (),
        is_last_resort_wanted=True,
    )


class LevelEdits:
    """Finds the edits to the level that give the focus to what a question asks about, and cause no finding for it."""

    def __init__(self, question: Question, reading: SceneReading, *, with_the_server: bool) -> None:
        """Prepares for a question about something with primitives. `with_the_server` is as for `succeeds`."""
        self._question = question
        self._reading = reading
        self._with_the_server = with_the_server
        self._actor_id = question.name.actor
        self._kept = _actors_that_matter(question)

    @cached_property
    def _unedited(self) -> World:
        return copy_of_actors(self._question.world, self._kept)

    def _remedy_by_opening(self, attached: Question, carrier: Name, text: str) -> Remedy | None:
        """Returns the remedy for an actor that an edit has attached to the door `carrier`, or None if it does not work.

        The player opens that door if it is shut, and may turn.
        """
        doors = doors_of(attached.world, carrier.actor)
        to_open = tuple(door for door in doors if door.primitive_ref.name == carrier and door.opens)
        if to_open:
            text += ", open that"
        with PosedWorlds(attached.world).with_doors(DoorState(to_open)) as opened:
            search = ViewSearch(attached.asked_of(opened), with_the_server=self._with_the_server)
            remedy = search.as_it_is_or_turned(text)
        return remedy._replace(doors=to_open) if remedy else None

    def _remedy_by_coming_nearer(self, edited: Question, text: str) -> Remedy | None:
        """Returns the remedy for an edit after which the actor no longer lights up from too far, or None for any other.

        The player then walks to where E works.
        """
        is_reshaped = edited.world.actor(self._actor_id).primitives != self._unedited.actor(self._actor_id).primitives
        if not is_reshaped or edited.is_met_by(edited.decide()) or not edited.gatherable_primitives():
            return None
        walk = RouteSearch(edited, no_progress, with_the_server=True).go_there()
        return walk._replace(text=and_then(text, walk.text)) if walk else None

    def _remedy_in(self, world: World, text: str) -> Remedy | None:
        """Returns the remedy with the words `text`, but no scene, if the question succeeds in an edited copy."""
        edited = self._question.asked_of(world)
        anchor = world.actor(self._actor_id).attach_to
        if anchor and anchor != self._question.world.actor(self._actor_id).attach_to:
            return self._remedy_by_opening(edited, anchor, text)
        if succeeds(edited, with_the_server=self._with_the_server):
            return Remedy(text)
        return self._remedy_by_coming_nearer(edited, text) if self._with_the_server else None

    def is_cured(self, world: World, settings: Settings) -> bool:
        """Tells whether what is asked about gets the focus in an edited copy."""
        return self._remedy_in(world, "Edit") is not None

    @cached_property
    def _around(self) -> tuple[np.ndarray, list[MovedDoors]]:
        """Returns the NODEs on the floors around the actor, and each set of doors that may be moved to get it."""
        world = self._unedited
        aimer = Aimer(world, self._question.settings)
        target = target_for(world, Name(self._actor_id))
        doors = Doors(world, aimer.terrain)
        choices = door_choices(aimer, doors, target)
        openings = [tuple(door.primitive_ref.name for door in doors.at(choice)) for choice in choices]
        return portable(aimer.footholds_near(target), world, self._actor_id), openings

    def _faults_in(self, world: World) -> set[Fault]:
        """Returns what the audit would find of the actor in a copy, were all the floor around it on a route."""
        nodes, openings = self._around
        inspection = Inspection(world, self._question.settings, [()], openings)
        return inspection.faults([self._actor_id], still_free(nodes, self._unedited, world))

    @cached_property
    def _known_faults(self) -> set[Fault]:
        return self._faults_in(self._unedited)

    def is_sound(self, world: World, settings: Settings) -> bool:
        """Tells whether the actor has no new fault in an edited copy. One that was no target had none to compare."""
        if not self._unedited.actor(self._actor_id).interactable:
            return True
        faults = self._faults_in(world)
        return not faults or faults <= self._known_faults

    def remedies(self, *, may_move: bool) -> Iterator[Remedy]:
        """Yields a remedy for each edit that works, the best first. With `may_move`, one may attach or move something.

        Each is tried once more as the scene's own JSON gives it.
        """
        question = self._question
        copy = copy_of_actors(question.world, self._kept)
        for edit in advice_for(copy, question.settings, _trouble(question, may_move=may_move), self):
            document = written(edit, self._reading.value, question.world)
            with suppress(InputError):
                scene = self._reading.reload(document).scene
                remedy = self._remedy_in(copy_of_actors(question.world, self._kept, scene), edit.text)
                if remedy:
                    yield remedy._replace(scene=document, touched=frozenset(edit.touched))


def remedy_of(edit: Edit, question: Question, reading: SceneReading) -> Remedy:
    """Returns the remedy that makes the edit which the audit advises for a finding."""
    return Remedy(edit.text, scene=written(edit, reading.value, question.world), touched=frozenset(edit.touched))
