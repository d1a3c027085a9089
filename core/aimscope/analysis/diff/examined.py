"""One side of a diff, with its walk: its findings, its floor, and the ways to its targets."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

import numpy as np

from aimscope.analysis.audit.auditor import Auditor
from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.findings import Finding
from aimscope.analysis.audit.kept import KeptResults
from aimscope.analysis.audit.result import Audit
from aimscope.analysis.audit.scope import Scope, targets_in
from aimscope.analysis.audit.walk import Detail, Walk
from aimscope.analysis.diff.needs import least_abilities, route_labels
from aimscope.analysis.diff.sides import Side
from aimscope.game.routes.access import Way
from aimscope.game.routes.routes import Routes
from aimscope.geometry.transforms import Ints
from aimscope.progress import Progress
from aimscope.scene.actors import Name

FindingKey: TypeAlias = tuple[Code, str, tuple[str, ...]]
"""What a finding is known by on both sides: its code, its actor's key or else its cause, and its target mesh."""


class Examined:
    """One side, which is explored, then audited, and can then be asked about its targets."""

    def __init__(self, side: Side, kept: KeptResults, detail: Detail = Detail.CODES) -> None:
        self.side = side
        self.auditor = Auditor(side.scene, side.settings, kept, detail=detail)
        self.result = Audit([], [], [], [])
        """Its audit, before any finding is accepted."""
        self.findings: dict[FindingKey, Finding] = {}
        self._ways: dict[Name, Way | None] = {}

    @property
    def walk(self) -> Walk:
        """Returns the walk through this side."""
        return self.auditor.walk

    @property
    def routes(self) -> Routes:
        """Returns the routes of its walk."""
        return self.auditor.walk.routes

    def key_of(self, finding: Finding) -> FindingKey:
        """Returns what one of this side's findings is known by on both."""
        return finding.code, self.side.keys[finding.actor] if finding.actor else finding.cause, finding.primitives

    def explore(self, progress: Progress) -> None:
        """Explores the routes to all the targets. Two sides may do that at once."""
        if actors := targets_in(self.auditor.simulation.world, Scope()):
            self.walk.explore(actors, progress)

    def audit(self, progress: Progress, is_wanted: Callable[[Finding], bool] = lambda _: True) -> None:
        """Fills `result` and `findings`. Only a finding that `is_wanted` gets advice."""
        self.result = self.auditor.walked_audit(progress, is_wanted=is_wanted)
        self.findings = {self.key_of(finding): finding for finding in self.result.by_mesh}

    @cached_property
    def target_indices(self) -> dict[Name, int]:
        """Returns the index of each target by its name."""
        return {target.name: index for index, target in enumerate(self.walk.tables.targets)}

    @cached_property
    def meshes_of(self) -> dict[str, list[str | None]]:
        """Returns, by the id of each target actor, the id of each target mesh, or None for the whole actor."""
        meshes: dict[str, list[str | None]] = {}
        for name in self.target_indices:
            meshes.setdefault(name.actor, []).append(name.primitive)
        return meshes

    @cached_property
    def _needs(self) -> tuple[Ints, Ints]:
        least = least_abilities(self.routes)
        return least, route_labels(self.routes, self.side, least)

    def needs(self) -> tuple[Ints, Ints]:
        """Returns for each node the least abilities that lead to it, and the label of its route."""
        if len(self._needs[0]) != len(self.routes.graph.nodes):
            del self._needs
        return self._needs

    @cached_property
    def surroundings(self) -> dict[str, bytes]:
        """Returns, by key, a digest of each target actor's neighbourhood and of what the routes there take."""
        if not self.result.targets:
            return {}
        digests = self.walk.neighbourhoods.digests(self.meshes_of, labels=self.needs()[1])
        for name, look in self.walk.looks.latest.items():
            digests[name.actor] += np.packbits(list(look.can_move.values())).tobytes() if look.can_move else b""
        return {self.side.keys[actor_id]: digest for actor_id, digest in digests.items()}

    def way_to(self, name: Name) -> Way | None:
        """Returns all the reached places that get a target, with the doors to move for that; or None."""
        if name not in self._ways:
            target = self.walk.tables.targets[self.target_indices[name]]
            self._ways[name] = self.routes.access.way_to(target, enough=-1)
        return self._ways[name]
