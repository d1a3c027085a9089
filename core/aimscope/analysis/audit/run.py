"""Runs the audit over every target, on all cores."""

import threading
from collections.abc import Sequence

from aimscope.analysis.audit.candidate_findings import CandidateFinding, inspect
from aimscope.analysis.audit.context import Layout, is_target
from aimscope.analysis.audit.findings import Code, Finding
from aimscope.analysis.audit.result import Audit
from aimscope.analysis.audit.suppressions import read_acceptances
from aimscope.analysis.audit.verify import message_for, view_from_afar
from aimscope.explain.phrases import caveat_lines
from aimscope.gameplay.simulation import Simulation
from aimscope.geometry.transforms import look_at
from aimscope.progress import Progress, no_progress, parallel_map, subrange
from aimscope.scene.model import Scene
from aimscope.scene.names import Name
from aimscope.scene.settings import Settings
from aimscope.search.fault_kinds import Target
from aimscope.targeting.trace import Caveat

_TARGETS_IN_A_BATCH = 4
_HELPED_BY_OPENING = (Code.UNREACHABLE, Code.HARD_TO_AIM)


def _inspect_all(
    layout: Layout, targets: Sequence[Target], progress: Progress, cores: int | None
) -> list[CandidateFinding]:
    own = threading.local()

    def work(first: int) -> list[CandidateFinding]:
        if not hasattr(own, "audit"):
            own.audit = layout.new_context()
        return [each for target in targets[first : first + _TARGETS_IN_A_BATCH] for each in inspect(own.audit, target)]

    batches = parallel_map(work, range(0, len(targets), _TARGETS_IN_A_BATCH), progress, cores)
    return [each for batch in batches for each in batch]


def _shut_away(
    simulation: Simulation, layout: Layout, unreached: set[int], progress: Progress, cores: int | None
) -> set[int]:
    """Those that the player gets at by opening something, as a bottle in a fridge."""
    with simulation.borrowed():
        if not (unreached and (opened := simulation.movers.all_open())):
            return set()
        simulation.movers.restore(opened)
        layout.follow_world()
        again = _inspect_all(layout, [each for each in layout.targets if each.members[0] in unreached], progress, cores)
    return unreached - {each.primitive for each in again if each.code in _HELPED_BY_OPENING}


def _confirmed(
    candidates: list[CandidateFinding], layout: Layout, simulation: Simulation, settings: Settings, progress: Progress
) -> list[Finding]:
    """The clearest for each code and target mesh."""
    world, found = simulation.world, {}
    for done, each in enumerate(sorted(candidates, key=lambda each: (-each.clarity, each.primitive))):
        progress(done / len(candidates))
        mesh = None if each.code is Code.FOCUS_SWALLOWED else layout.mesh_of(each.primitive)
        name = Name(world.part(each.primitive).actor, mesh)
        if (each.code, name) not in found:
            view = each.view or view_from_afar(world, each.primitive, settings)
            if message := message_for(each, name, view, simulation.resolver, settings):
                caveats = caveat_lines(simulation.resolver.resolve(view, settings))
                unknown = tuple(each for each in caveats if each[0] in (Caveat.PLACEHOLDER_GEOMETRY, Caveat.GAP))
                found[each.code, name] = Finding(
                    each.code, name.actor, (mesh,) if mesh else (), message, view, None, unknown
                )
    return list(found.values())


def audit(scene: Scene, settings: Settings, progress: Progress = no_progress, cores: int | None = None) -> Audit:
    """Audits every interactable of the scene as loaded. Raises InputError if its `acceptedFindings` cannot be read."""
    read_acceptances(scene, [])  # Before the long part.
    simulation = Simulation(scene)
    layout = Layout(simulation.world, settings)
    candidates = _inspect_all(layout, layout.targets, subrange(progress, 0.0, 0.9), cores)
    unreached = {each.primitive for each in candidates if each.code in _HELPED_BY_OPENING}
    excused = _shut_away(simulation, layout, unreached, subrange(progress, 0.9, 0.97), cores)
    candidates = [each for each in candidates if not (each.code in _HELPED_BY_OPENING and each.primitive in excused)]

    findings = _confirmed(candidates, layout, simulation, settings, subrange(progress, 0.97, 1.0))
    targets = [actor for actor in scene.actors if is_target(actor)]
    for actor in (each for each in targets if not each.primitives):
        message = f"{actor.id} gets the focus from nowhere: it has no primitives. Give it one with collision."
        view = scene.player.pose._replace(
            rotation=look_at(scene.player.pose.location, simulation.world.pivot(actor.id))
        )
        findings.append(Finding(Code.UNREACHABLE, actor.id, (), message, view))
    return Audit.of(scene, findings, [actor.id for actor in targets])
