"""The audit of one scene as it stands, which is worked out only as far as no kept result holds."""

from collections.abc import Callable
from functools import cached_property

from aimscope.analysis.audit.digests import actor_digests, digest_of, scene_digest
from aimscope.analysis.audit.findings import Finding
from aimscope.analysis.audit.kept import KeptResults
from aimscope.analysis.audit.result import Audit
from aimscope.analysis.audit.scope import Scope, targets_in, why_no_target
from aimscope.analysis.audit.unreadable import unreadable_findings
from aimscope.analysis.audit.walk import Detail, Walk
from aimscope.game.gameplay.simulation import Simulation
from aimscope.progress import Progress
from aimscope.scene.model import FEATURES, Scene
from aimscope.scene.settings import Settings


class Auditor:
    """Audits one scene under some settings, once. Its World and its routes are made only if they are needed."""

    def __init__(
        self,
        scene: Scene,
        settings: Settings,
        kept: KeptResults,
        cores: int | None = None,
        detail: Detail = Detail.ALL,
    ) -> None:
        self.scene = scene
        self.settings = settings
        self._kept = kept
        self._cores = cores
        self._detail = detail

    @cached_property
    def of_actors(self) -> list[bytes]:
        """Returns the digest of each of the scene's actors."""
        return actor_digests(self.scene.actors, self.scene.project)

    @cached_property
    def digest(self) -> bytes:
        """Returns a digest of the scene's content and the settings. Scenes with the same one have the same audit."""
        return digest_of((scene_digest(self.scene, self.of_actors), self.settings))

    @cached_property
    def simulation(self) -> Simulation:
        """Returns a run of the game at its start, which must be left there."""
        return Simulation(self.scene)

    @cached_property
    def walk(self) -> Walk:
        """Returns the walk through the scene. If the audit was kept, it has explored nothing yet."""
        return Walk(self.simulation, self.settings, self._cores, self._detail, self._kept, self.of_actors)

    def unwalked_audit(self, scope: Scope = Scope()) -> Audit:  # noqa: B008
        """Returns what the audit knows before it walks: the targets, or why there is none, and what was not read."""
        world = self.simulation.world
        actors = targets_in(world, scope)
        return Audit(
            findings=[],
            targets=[actor.id for actor in actors],
            warnings=[],
            by_mesh=unreadable_findings(world),
            is_partial=scope != Scope(),
            no_target="" if actors else f"There is no target to audit. {why_no_target(world, scope)}",
        )

    def walked_audit(
        self,
        progress: Progress,
        scope: Scope = Scope(),  # noqa: B008
        is_wanted: Callable[[Finding], bool] | None = None,
    ) -> Audit:
        """Returns the audit that `walk` gives. With `is_wanted`, only such findings get advice and all caveats."""
        result = self.unwalked_audit(scope)
        if result.no_target:
            return result
        walk = self.walk
        found = walk.findings([self.scene.roster[name] for name in result.targets], progress, is_wanted)
        return result._replace(
            by_mesh=[*result.by_mesh, *found],
            assumed=tuple(walk.notes()),
            streamed=tuple(sorted(walk.streamed)),
            worked_out=tuple(sorted(walk.looks.fresh)),
        )

    def audit(self, progress: Progress, scope: Scope = Scope()) -> Audit:  # noqa: B008
        """Returns the audit of the targets in a scope, before any finding is accepted."""
        if not set(FEATURES).issuperset(self.scene.features):  # A program's own feature may change the level.
            return self.walked_audit(progress, scope)
        digest = digest_of(("audit", self.digest, tuple(scope.actors), scope.near, self._detail))
        kept: Audit | None = self._kept.get(digest, self.scene)
        if kept is not None:
            return kept
        result = self.walked_audit(progress, scope)
        edited = {actor.id for finding in result.by_mesh if finding.edit for actor in finding.edit.actors}
        self._kept.put(digest, result._replace(worked_out=()), [self.scene.roster[name] for name in edited])
        return result
