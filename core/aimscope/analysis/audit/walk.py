"""One walk through a scene: finds the routes, looks at every target on all cores, and advises on what it finds."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum, auto

from aimscope.analysis.audit.advice import Advice
from aimscope.analysis.audit.adviser import Adviser
from aimscope.analysis.audit.candidates import Candidate, Confirmer
from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.dead_ends import dead_ends
from aimscope.analysis.audit.digests import actor_digests
from aimscope.analysis.audit.findings import ERRORS, Finding
from aimscope.analysis.audit.inspector import Inspector
from aimscope.analysis.audit.kept import KeptResults
from aimscope.analysis.audit.looks import Looks
from aimscope.analysis.audit.neighbourhoods import Neighbourhoods
from aimscope.analysis.audit.tables import AuditTables
from aimscope.analysis.audit.traps import point_words
from aimscope.game.explain.phrases import plane_sentence
from aimscope.game.explain.set_up import set_up_line
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.pawn.ground import has_start
from aimscope.game.routes.reach_map import reach_of
from aimscope.game.routes.routes import Routes
from aimscope.progress import Progress, subrange
from aimscope.scene.actors import Actor
from aimscope.scene.settings import Settings

_MOST_STARTS_NAMED = 5
_LOOKING_BEGINS, _LOOKING_ENDS = 0.1, 0.85
"""The shares of the progress. The routes are explored first, and advice is tried last."""


class Detail(Enum):
    """How much a walk works out."""

    ALL = auto()
    ERRORS = auto()
    """Only the errors, with no advice."""
    CODES = auto()
    """Which findings there are, with no advice and no search for what is in the way."""


class Walk:
    """One walk through one scene. It takes from `kept` what still holds, and adds what it works out.

    `of_actors` has the digests of the scene's actors, if they are known already.
    """

    def __init__(
        self,
        simulation: Simulation,
        settings: Settings,
        cores: int | None,
        detail: Detail = Detail.ALL,
        kept: KeptResults | None = None,
        of_actors: Sequence[bytes] | None = None,
    ) -> None:
        self.world = simulation.world
        self._detail = detail
        self._kept = kept or KeptResults()
        self.streamed: set[str] = set()
        """The parts of the level that its routes needed, and that are not loaded at the start."""
        self.candidates: dict[tuple[Code, str], Candidate] = {}
        """What each finding of a look came from, by the finding's key."""
        self._explored_for: list[int] | None = None
        self.tables = AuditTables(self.world, settings)
        self.routes = Routes(self.world, settings)
        self.inspector = Inspector(self.routes, self.tables)
        self.confirmer = Confirmer(self.routes, self.inspector)
        of_actors = of_actors or actor_digests(self.world.actors, self.world.scene.project)
        self.neighbourhoods = Neighbourhoods(self.routes, self.tables, of_actors)
        self.looks = Looks(
            self.routes,
            self.inspector,
            self.confirmer,
            self.neighbourhoods,
            self._kept,
            cores,
            finds_blockers=detail is not Detail.CODES,
        )

    def _indices_of(self, actors: Sequence[Actor]) -> list[int]:
        ids = {actor.id for actor in actors}
        return [index for index, target in enumerate(self.tables.targets) if target.name.actor in ids]

    def explore(self, actors: Sequence[Actor], progress: Progress) -> None:
        """Explores the routes to the targets of some actors, and the floor around them."""
        indices = self._indices_of(actors)
        if indices != self._explored_for:
            self.routes.set_progress_callback(lambda: progress(0.0))
            self.routes.approach(self.tables.targets[index] for index in indices)
            self._explored_for = indices

    def _of_the_targets(
        self, indices: list[int], progress: Progress, is_wanted: Callable[[Finding], bool] | None
    ) -> list[Finding]:
        """Returns a finding for each code and target mesh that a look at the targets at `indices` shows."""
        looks = self.looks.at(indices, subrange(progress, _LOOKING_BEGINS, _LOOKING_ENDS))
        candidates = self.confirmer.clearest([candidate for look in looks for candidate in look.candidates])
        self.candidates = {candidate.finding.key: candidate for candidate in candidates}
        if self._detail is not Detail.ALL:
            findings = [candidate.finding for candidate in candidates]
            if self._detail is Detail.ERRORS:
                return [finding for finding in findings if finding.code in ERRORS or finding.is_past_the_limit]
            return findings

        found: list[Finding] = []
        adviser = Adviser(self.routes, self.confirmer, self.neighbourhoods, self._kept, self.looks.islands)
        advising = subrange(progress, _LOOKING_ENDS, 1.0)
        self.routes.set_progress_callback(lambda: advising(len(found) / len(candidates)))
        for candidate in candidates:
            advice = adviser.advice(candidate) if is_wanted is None or is_wanted(candidate.finding) else Advice("")
            found.append(replace(candidate.finding, advice=advice.text, edit=advice.edit))
        return found

    def _streamed_on_routes(self, indices: list[int]) -> dict[str, set[str]]:
        """Returns, by actor, the streamed parts that the easiest routes to the targets at `indices` rest on."""
        level = self.world.scene.level
        if not (level and level.streamed) or self._detail is Detail.CODES:
            return {}
        found: dict[str, set[str]] = {}
        for index in indices:
            target = self.tables.targets[index]
            reach = reach_of(self.routes, target, nearest=True, tries_doubts=False)
            if reach.views:
                found.setdefault(target.name.actor, set()).update(reach.streamed)
        return found

    def findings(
        self, actors: Sequence[Actor], progress: Progress, is_wanted: Callable[[Finding], bool] | None = None
    ) -> list[Finding]:
        """Audits the targets of some actors, and returns a finding for each code and target mesh that has one.

        It also fills `streamed`. With `is_wanted`, only such findings get advice and the caveats of their routes.
        """
        indices = self._indices_of(actors)
        self.explore(actors, progress)
        found = self._of_the_targets(indices, progress, is_wanted)
        self.routes.set_progress_callback(lambda: progress(1.0))
        start = self.routes.view_at_the_start() or self.world.scene.player.pose
        for actor in actors:
            if not actor.primitives:
                problem = f"{actor.id} gets the focus from nowhere: it has no primitives."
                found.append(Finding(Code.UNREACHABLE, actor.id, (), problem, start))

        if self._detail is not Detail.ERRORS:
            targets = [self.tables.targets[index] for index in indices]
            found += dead_ends(self.routes, targets, found, is_whole=len(targets) == len(self.tables.targets))

        if is_wanted:
            indices = self._indices_of([self.world.actor(finding.actor) for finding in found if is_wanted(finding)])
        on_routes = self._streamed_on_routes(indices)
        self.streamed.update(*on_routes.values())
        return [
            replace(finding, streamed=tuple(sorted({*finding.streamed, *on_routes.get(finding.actor, ())})))
            for finding in found
        ]

    def notes(self) -> list[str]:
        """Returns a sentence or two for each thing that the walk had to assume, or could not tell."""
        notes = []
        if self.routes.unread_starts:
            notes.append(
                "The ground under a start cannot be read, so no route is known from there,"
                " and the audit cannot tell whether each target can be got."
            )
        if not has_start(self.world.scene):
            notes.append(
                "The level has no player start, so the audit cannot tell what is cut off or locked away."
                ' Add a PlayerStart, or give the scene "starts".'
            )
        if set_up := set_up_line(self.world.scene, self.routes.aimer.settings):
            notes.append(set_up)
        plane = self.routes.aimer.terrain.plane
        if not math.isnan(plane):
            notes.append(plane_sentence(plane))
        for start in self.routes.lost_starts[:_MOST_STARTS_NAMED]:
            notes.append(f"The pawn has no floor or no room under the start at {point_words(start)}.")
        return notes
