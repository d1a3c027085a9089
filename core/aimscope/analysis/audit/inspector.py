"""Looks at any target of a walk with the doors in any state."""

import threading

import numpy as np

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.detectors import AuditContext
from aimscope.analysis.audit.suspected_findings import SuspectedFinding, inspect, inspect_closely, narrow_aim
from aimscope.analysis.audit.tables import AuditTables, PosedTables
from aimscope.game.routes.access import Way
from aimscope.game.routes.doors import DoorState
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.targets import feet_box, one_in
from aimscope.geometry.transforms import Ints

_ONE_NODE_IN_A_GLANCE = 5


class Inspector:
    """Looks at targets by their index. Any number of threads may use it at once, while none explores the routes."""

    def __init__(self, routes: Routes, tables: AuditTables) -> None:
        self._routes = routes
        self.posed = PosedTables(tables, routes.doors.worlds)
        self._of_thread = threading.local()

    def _context(self, tables: AuditTables) -> AuditContext:
        """Returns the calling thread's own context on some tables. It is made once and kept."""
        contexts: dict[AuditTables, AuditContext] = vars(self._of_thread).setdefault("contexts", {})
        if tables not in contexts:
            contexts[tables] = tables.new_context()
        return contexts[tables]

    def inspect(
        self, index: int, doors: tuple[int, ...] = (), nodes: np.ndarray | None = None, *, is_glance: bool = False
    ) -> list[SuspectedFinding]:
        """Returns the suspected findings of a target with the doors at some indices moved, each with those doors.

        It looks from the NODEs `nodes`, or else from the routes. A glance uses only a few, so it may take a target for
        `unreachable` or `hard-to-aim` that is neither. A trigger is not aimed at, so it is always suspected to be
        `unreachable`, until the routes take that back.
        """
        target = self.posed.as_loaded.targets[index]
        if target.is_touched:
            return [SuspectedFinding(Code.UNREACHABLE, int(target.members[0]), 0.0, None)]
        routes = self._routes
        moved = routes.doors.at(doors)
        with self.posed.with_doors(DoorState(moved)) as tables:
            if nodes is None:
                nodes = routes.graph.nodes
                picked = routes.access.reached_in(*feet_box(tables.world, tables.targets[index], routes.aimer.radius))
            else:
                picked = np.arange(len(nodes))
            if is_glance:
                picked = picked[one_in(_ONE_NODE_IN_A_GLANCE, nodes["feet"][picked], tables.records[index].pivot)]
            found = inspect(self._context(tables), tables.records[index], nodes, picked, once=is_glance)
        return [suspected._replace(doors=moved) for suspected in found]

    def inspect_closely(self, index: int, doors: tuple[int, ...], picked: Ints) -> list[SuspectedFinding]:
        """Returns what many aims at a target show from the routes' nodes at the indices `picked`, with doors moved."""
        moved = self._routes.doors.at(doors)
        with self.posed.with_doors(DoorState(moved)) as tables:
            found = inspect_closely(self._context(tables), tables.records[index], self._routes.graph.nodes, picked)
        return [suspected._replace(doors=moved) for suspected in found]

    def measure_chink(self, index: int, way: Way) -> list[SuspectedFinding]:
        """Returns the `hard-to-aim` finding of a target that `way` gets only by a chink, as a list of one or none."""
        moved = self._routes.doors.at(way.doors)
        with self.posed.with_doors(DoorState(moved)) as tables:
            found = narrow_aim(self._context(tables), tables.records[index], way.places)
        return [found._replace(doors=moved)] if found else []
