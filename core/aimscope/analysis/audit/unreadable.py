"""The findings about what was not read of a level."""

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.findings import Finding
from aimscope.game.explain.phrases import unread_files, unread_sentence
from aimscope.game.pawn.unread import unread_in
from aimscope.scene.gaps import Gap
from aimscope.scene.world.world import World


def unreadable_findings(world: World) -> list[Finding]:
    """Returns an `unreadable` finding for each cause of files that the level needs and that were not read.

    Such a finding is about no actor, and its view is the scene's own.
    """
    causes: dict[str, list[Gap]] = {}
    for _, gap in unread_in(world).gaps:
        causes.setdefault(gap.code, []).append(gap)
    return [
        Finding(
            Code.UNREADABLE,
            actor="",
            primitives=(),
            problem=unread_sentence(gaps),
            view=world.scene.player.pose,
            advice=gaps[0].remedy,
            cause=cause,
            files=tuple(unread_files(gaps)),
        )
        for cause, gaps in sorted(causes.items())
    ]
