"""Judges props: each stands alone on a floor, is measured by rays, and is audited."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from aimscope.analysis.audit.auditor import Auditor
from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.digests import actor_digests, digest_of
from aimscope.analysis.audit.kept import KeptResults
from aimscope.analysis.audit.tables import is_target
from aimscope.analysis.props.shape_advice import remedies
from aimscope.analysis.props.stock import Prop, Stock
from aimscope.analysis.props.surface import Coverage, Surface
from aimscope.files.diagnostics import Severity
from aimscope.game.pawn.camera import camera_over
from aimscope.geometry.shapes import Shape, ShapeKind, tight_bounds
from aimscope.geometry.transforms import IDENTITY, as_vec3, look_at
from aimscope.progress import Progress, no_progress
from aimscope.scene.actors import Actor, Geometry, Primitive
from aimscope.scene.definitions.capability_types import UsedBy
from aimscope.scene.definitions.objects import asset_title
from aimscope.scene.definitions.profiles import PROFILES
from aimscope.scene.model import Scene
from aimscope.scene.roster import Roster

LEAST_COVERED = 0.6
MOST_EXCESS = 0.6
_MOST_STANDING_OFF_CM = 10.0
_FLOOR_BEYOND_THE_REACH_CM = 60.0
_FLOOR_THICKNESS_CM = 10.0
_OF_THE_PROP_ITSELF = frozenset(
    {
        Code.UNREACHABLE,
        Code.SERVER_REFUSES,
        Code.FOCUS_SWALLOWED,
        Code.FOCUS_STOLEN,
        Code.LOSES_TO_BACKGROUND,
        Code.THROUGH_WALL,
        Code.LOOSE_BOUNDS,
        Code.HARD_TO_AIM,
    }
)
"""The audit's other codes are about a level: a locked door alone has no key."""


class PropFinding(NamedTuple):
    """One thing that is wrong with a prop wherever it is placed."""

    code: str
    severity: Severity
    primitive: str | None
    message: str


class Verdict(NamedTuple):
    """What was found of one prop."""

    covered: float | None = None
    excess: float | None = None
    findings: tuple[PropFinding, ...] = ()
    not_judged: str = ""
    """Why it has no figures and no findings, if that is so."""


class Judged(NamedTuple):
    """A prop with its verdict."""

    prop: Prop
    verdict: Verdict

    @property
    def status(self) -> str:
        """Returns "error", "warning", "not judged" or "ok"."""
        severities = {finding.severity for finding in self.verdict.findings}
        return min(severities, default="not judged" if self.verdict.not_judged else "ok")


def alone(scene: Scene, actor: Actor) -> Scene:
    """Returns a scene in which an actor stands on a floor at the height 0, with the player before it.

    The actor comes first. `scene` gives the definitions, the settings and the pawn.
    """
    low, high = Surface(scene, actor).standing_box()
    lift = np.array([*(low + high)[:2] / 2, low[2]])
    standing = actor._replace(local=actor.local._replace(location=as_vec3(actor.local.location - lift)))
    half_width = float(np.abs(Surface(scene, standing).box()[:, :2]).max())
    side = half_width + scene.settings.radius_cm + _FLOOR_BEYOND_THE_REACH_CM
    slab = (Shape(ShapeKind.BOX, (side, side, _FLOOR_THICKNESS_CM), location=(0.0, 0.0, -_FLOOR_THICKNESS_CM)),)
    geometry = Geometry(slab, slab, tight_bounds(slab), PROFILES["BlockAll"])
    floor = Actor(f"The floor under {actor.id}", IDENTITY, (Primitive("floor", None, IDENTITY, geometry),), ())

    center = (-(half_width + side) / 2, 0.0, scene.player.pawn.half_height + 2)
    pose = camera_over(scene.player, center, look_at(center, (0.0, 0.0, (high - low)[2] / 2)))
    player = replace(scene.player, pose=pose, written=(), aimed=True)
    cleared = replace(scene, checks=None, accepted_findings=None, project_acceptances=None, starts=(), own_count=0)
    return replace(cleared, roster=Roster((standing, floor)), player=player)


def _is_bare(coverage: Coverage) -> bool:
    return coverage.covered is not None and coverage.covered < LEAST_COVERED


def _is_fat(coverage: Coverage) -> bool:
    return (coverage.excess or 0.0) > MOST_EXCESS and coverage.stands_off_cm > _MOST_STANDING_OFF_CM


def _advice(scene: Scene, worst: tuple[int, ...]) -> str:
    """Returns the first remedy that was tried on the scene's prop and left it neither bare nor fat."""
    for text, changed in remedies(scene, scene.actors[0], worst):
        after = Surface(scene, changed).coverage()
        if after.covered is not None and not _is_bare(after) and not _is_fat(after):
            return f"{text}. Then {after.covered:.0%} is covered, with {after.excess:.0%} in excess."
    return "No single shape that was tried cures it."


def _of_the_surface(scene: Scene, prop: Prop, surface: Surface, coverage: Coverage) -> Iterator[PropFinding]:
    """Yields what is wrong with how a prop's collision and its visible surface agree."""
    name = prop.actor.id
    primitives = prop.actor.primitives
    barest = primitives[coverage.barest[0]].id if coverage.barest else None
    if not surface.has_collision:
        problem = f"{name} has no collision that the game gathers, so it can never get the focus."
        advice = _advice(scene, coverage.barest) if coverage.barest else "Give it a mesh or a trigger."
        yield PropFinding("no-collision", "error", barest, f"{problem} {advice}")
        return
    if prop.actor.used_by is UsedBy.TOUCH:  # A trigger is meant to stand off, and nobody aims at it.
        return
    if _is_bare(coverage):
        share = f"Only {coverage.covered:.0%}".replace("Only 0%", "None")
        problem = f"{share} of what is visible of {name} has collision behind it."
        yield PropFinding("bare-surface", "warning", barest, f"{problem} {_advice(scene, coverage.barest)}")
    if _is_fat(coverage):
        problem = (
            f"{coverage.excess:.0%} of the aim that meets {name}'s collision meets nothing visible of it,"
            f" and the collision stands up to {coverage.stands_off_cm:.0f} cm off."
        )
        fattest = primitives[coverage.fattest[0]].id
        yield PropFinding("fat-collision", "warning", fattest, f"{problem} {_advice(scene, coverage.fattest)}")


def _of_the_audit(scene: Scene, progress: Progress) -> Iterator[PropFinding]:
    """Yields the findings that the audit has of a scene's prop itself."""
    result = Auditor(scene, scene.settings, KeptResults()).walked_audit(progress).for_scene(scene)
    for finding in result.findings:
        if finding.code in _OF_THE_PROP_ITSELF:
            primitive = finding.primitives[0] if finding.primitives else None
            yield PropFinding(str(finding.code), finding.severity, primitive, finding.message)


def _why_not_judged(prop: Prop) -> str:
    """Returns why a prop cannot be judged, or "" if it can."""
    for primitive in prop.actor.primitives:
        geometry = primitive.geometry
        if geometry.placeholder or any(shape.guessed for shape in geometry.shapes):
            return f"A box stands in for {asset_title(geometry.asset or primitive.id)}."
    gaps = [gap for gap in prop.actor.every_gap() if gap.unread or (gap.changes_answers and gap.primitive)]
    return gaps[0].text if gaps else ""


def _verdict(base: Scene, prop: Prop, progress: Progress) -> Verdict:
    if reason := _why_not_judged(prop):
        return Verdict(not_judged=reason)
    scene = alone(base, prop.actor)
    surface = Surface(scene, scene.actors[0])
    coverage = surface.coverage()
    findings: list[PropFinding] = []
    if prop.actor.interactable or prop.kind == "mesh":
        findings += _of_the_surface(scene, prop, surface, coverage)
    if surface.has_collision and is_target(prop.actor):
        findings += _of_the_audit(scene, progress)
    return Verdict(coverage.covered, coverage.excess, tuple(findings))


def judge(base: Scene, prop: Prop, kept: KeptResults, progress: Progress = no_progress) -> Judged:
    """Judges one prop under the settings and the pawn of a Stock's scene, unless its verdict was kept."""
    conditions = (base.settings, base.player.pawn, base.player.base_eye_height_cm, base.features)
    digest = digest_of(("prop", prop.name, prop.kind, actor_digests([prop.actor], base.project), conditions))
    verdict: Verdict | None = kept.get(digest, base)
    if verdict is None:
        verdict = _verdict(base, prop, progress)
        kept.put(digest, verdict)
    return Judged(prop, verdict)


def worst_first(judged: Judged) -> tuple[int, float, int, str]:
    """Returns the key that sorts errors first, then warnings, then what is not judged; each by its worse figure."""
    verdict = judged.verdict
    soundness = min(1.0 if verdict.covered is None else verdict.covered, 1 - (verdict.excess or 0.0))
    rank = ("error", "warning", "not judged", "ok").index(judged.status)
    return rank, round(soundness, 2), -judged.prop.placed, judged.prop.name


def kept_verdicts(scene: Scene) -> KeptResults:
    """Returns the verdicts on disk for the props of a scene's project, or without one, of the scene."""
    return KeptResults(f"props of {scene.project.root if scene.project else scene.path.absolute()}")


def judge_all(stock: Stock, progress: Progress = no_progress) -> list[Judged]:
    """Judges all the props of a stock, and returns them with the worst first."""
    props = stock.props
    kept = kept_verdicts(stock.scene)
    judged: list[Judged] = []
    try:
        for prop in props:
            progress(len(judged) / len(props))
            judged.append(judge(stock.scene, prop, kept, lambda _: progress(len(judged) / len(props))))
    finally:
        kept.save()
    return sorted(judged, key=worst_first)


def prop_json(judged: Judged) -> dict[str, Any]:
    """Returns a judged prop as `props --json` prints it. These keys are a promise to outside scripts."""
    prop, verdict = judged
    written = {
        "name": prop.name,
        "kind": prop.kind,
        "covered": None if verdict.covered is None else round(verdict.covered, 3),
        "excess": None if verdict.excess is None else round(verdict.excess, 3),
        "placed": prop.placed,
        "findings": [finding._asdict() for finding in verdict.findings],
    }
    return written | {"notJudged": verdict.not_judged} if verdict.not_judged else written
