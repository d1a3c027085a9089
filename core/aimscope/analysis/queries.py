"""What can be asked of one loaded scene, with typed arguments and typed results.

The commands and `aimscope.api` both ask here. Each reads its own arguments, so that an error names an option or a
keyword, and gives the result its own form. An analysis is slow to import, so it is imported when it is first asked for.
"""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from aimscope.editing.loader import SceneReading
from aimscope.files.diagnostics import Diagnostic
from aimscope.game.gameplay.decision import Decision, decide
from aimscope.game.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Pose, Vec3
from aimscope.progress import Progress, no_progress
from aimscope.scene.actors import Name
from aimscope.scene.settings import Changes, Settings

if TYPE_CHECKING:
    from aimscope.analysis.audit.result import Audit
    from aimscope.analysis.judging import Judge
    from aimscope.analysis.why.answer import Why
    from aimscope.checks.pictures import Painter
    from aimscope.checks.runner import Illustrate
    from aimscope.game.routes.reach_map import Reach


class SceneQueries:
    """The queries on one scene. Each starts from the scene as it was loaded. Use it from one thread at a time."""

    def __init__(self, reading: SceneReading, simulation: Simulation | None = None) -> None:
        """Takes a `simulation` of the reading's scene to answer on. Without one, it starts one at the first need."""
        self.reading = reading
        self.scene = reading.scene
        self._given_simulation = simulation

    @cached_property
    def simulation(self) -> Simulation:
        """Returns the run of the game that the queries share. A caller may play it, since each query restarts it."""
        return self._given_simulation or Simulation(self.scene)

    def _restarted(self) -> Simulation:
        self.simulation.restart()
        return self.simulation

    def warnings(self) -> list[Diagnostic]:
        """Returns the warnings from loading the scene, and then one for each cause of its level's gaps."""
        return [*self.scene.warnings, *self.scene.gap_warnings()]

    def with_changes(self, changes: Changes) -> "SceneQueries":
        """Returns new queries on the same scene, whose checks start with these tunables and rules changed."""
        return SceneQueries(self.reading.with_settings(self.scene.settings.changed(changes)))

    def resolve(self, view: Pose, settings: Settings, incumbent: str | None) -> Decision:
        """Returns who gets the focus from `view`, and why. `incumbent` is the id of the actor that had it before."""
        return decide(self._restarted().resolver, view, settings, incumbent)

    def why(self, name: Name, view: Pose, settings: Settings, incumbent: str | None) -> "Why":
        """Returns why the named actor or primitive has the focus from `view` or lacks it, and what to change."""
        from aimscope.analysis.why.answer import why
        from aimscope.analysis.why.reasons import Question

        return why(Question(self._restarted().resolver, name, view, settings, incumbent), self.reading)

    def reach(self, name: Name, settings: Settings) -> "Reach":
        """Returns the places from which the player can get the named actor or primitive, and the easiest route."""
        from aimscope.game.routes.reach_map import reach_of
        from aimscope.game.routes.routes import Routes
        from aimscope.game.routes.targets import target_for

        world = self._restarted().world
        return reach_of(Routes(world, settings), target_for(world, name))

    def actors(self, ids: Sequence[str]) -> list[dict[str, Any]]:
        """Returns what was read of the actors with these ids, each as `actor_json` gives it. With no ids, of all."""
        from aimscope.game.explain.actor_list import actor_json

        world = self._restarted().world
        actors = [world.actor(actor_id) for actor_id in ids] if ids else self.scene.actors
        return [actor_json(world, actor) for actor in actors]

    def audit(
        self,
        settings: Settings,
        *,
        ids: Collection[str] = (),
        near: tuple[Vec3, float] | None = None,
        with_edits: bool = False,
        progress: Progress = no_progress,
    ) -> "Audit":
        """Audits the scene's targets, or only those that are among `ids` and within the sphere `near` if given.

        Unless `with_edits`, it also reports each error of the level that only the scene's edits cure.
        Raises InputError if the scene's `acceptedFindings` cannot be read.
        """
        from aimscope.analysis.audit.run import audit_reading
        from aimscope.analysis.audit.scope import Scope

        return audit_reading(self.reading, settings, progress, scope=Scope(tuple(ids), near), with_edits=with_edits)

    def judge(self, paint: "Painter", *, with_edits: bool = False, illustrate: "Illustrate | None" = None) -> "Judge":
        """Returns the Judge that runs checks on this scene, against the approved pictures beside its file.

        `paint` draws a screenshot, and `illustrate` takes pictures of a failure. Unless `with_edits`, a check must
        also pass without the scene's edits. Raises InputError if the scene's `acceptedFindings` cannot be read.
        """
        from aimscope.analysis.judging import Judge
        from aimscope.checks.pictures import picture_folder
        from aimscope.checks.runner import no_illustrations

        return Judge(
            self.reading,
            paint,
            picture_folder(self.scene.path),
            simulation=self.simulation,
            with_edits=with_edits,
            illustrate=illustrate or no_illustrations,
        )
