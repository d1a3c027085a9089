"""A reach map as words and as JSON."""

from typing import Any

from aimscope.game.explain.as_json import gaps_json
from aimscope.game.explain.phrases import gap_lines, plane_sentence, streamed_lines
from aimscope.game.pawn.flood import CROUCH, JUMP
from aimscope.game.routes.reach_map import Reach
from aimscope.game.routes.returning import WayBack
from aimscope.game.targeting.trace import Caveat

_WAY_BACK = {
    WayBack.FOUND: "",
    WayBack.NONE: " The route is one way: the player cannot return to the start.",
    WayBack.NOT_KNOWN: " Whether the player can return to the start is not known: no way back was found nearby.",
}


def reach_sentence(reach: Reach) -> str:
    """Returns sentences that say whether the player can get the target, in which stances, and what that takes."""
    if reach.doubt:
        return f"Whether {reach.name} can be got is not known: {reach.doubt}."
    if reach.is_undecided and not reach.views:
        cause = "the level has no player start" if reach.is_ground_read else "the ground under a start cannot be read"
        return f"Whether {reach.name} can be got is not known: {cause}."
    plane = "" if reach.stand_in_floor is None else f" {plane_sentence(reach.stand_in_floor)}"
    if not reach.views:
        return f"No route leads to a place from which {reach.name} gets the focus. The audit says why.{plane}"
    stances = " or ".join(sorted({str(view.stance) for view in reach.views}, reverse=True))
    actions = [f"{'open' if door.opens else 'shut'} {door.primitive_ref}" for door in reach.doors]
    if reach.abilities & CROUCH:
        actions.append("crouch")
    if reach.abilities & JUMP:
        actions.append("jump")
    needs = f"The player must {' and '.join(actions)}." if actions else "The player can simply walk there."
    if not actions and reach.way_back is not WayBack.FOUND:
        needs = "The player must drop down to it."
    needs = " ".join((needs, *reach.door_notes))
    start = "" if reach.has_start else " The level has no player start, so this route begins under the opening view."
    return f"{reach.name} can be got {stances}. {needs}{_WAY_BACK[reach.way_back]}{reach.way_out_remark}{start}{plane}"


def reach_caveats(reach: Reach) -> list[tuple[Caveat, str]]:
    """Returns each caveat of a reach map with its sentence."""
    return [*gap_lines(reach.gaps), *streamed_lines(reach.streamed)]


def reach_json(reach: Reach) -> dict[str, Any]:
    """Returns a reach map as the dict that `reach --json` prints. Its keys are a promise to outside scripts."""
    result: dict[str, Any] = {"actor": reach.name.actor}
    if reach.name.primitive:
        result["primitive"] = reach.name.primitive
    result |= {
        "reachable": bool(reach.views),
        "needs": reach.needs,
        "places": [
            {"stance": str(view.stance), "view": {"location": list(view.location), "rotation": list(view.rotation)}}
            for view in reach.views
        ],
        "route": [[round(value, 1) + 0.0 for value in leg.feet] for leg in reach.route],
        "undecided": reach.is_undecided,
        "oneWay": reach.is_one_way,
        "caveats": list(dict.fromkeys(str(caveat) for caveat, _ in reach_caveats(reach))),
        **gaps_json(reach.gaps),
    }
    if reach.door_notes:
        result["doorNotes"] = list(reach.door_notes)
    if reach.streamed:
        result["streamed"] = list(reach.streamed)
    if reach.stand_in_floor is not None:
        result["standInFloor"] = reach.stand_in_floor
    return result
