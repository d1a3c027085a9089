"""A whole decision as text, for the command line and for a failed check."""

from aimscope.explain.phrases import caveat_lines
from aimscope.explain.sentence import focus_sentence, hysteresis_sentence
from aimscope.explain.table import table_lines
from aimscope.gameplay.decision import Decision
from aimscope.reading.control_characters import escaped
from aimscope.scene.settings import describe_changes
from aimscope.scene.world.world import World


def decision_text(decision: Decision, world: World) -> str:
    """A decision as `resolve` prints it: the sentence, the table and the caveats."""
    trace = decision.trace
    lines = [focus_sentence(decision, world), "", *table_lines(trace, world), ""]
    lines.append(f"Hysteresis: {trace.hysteresis}. {hysteresis_sentence(trace, world)}")
    if decision.server:
        lines.append(f"Server: {decision.server.refusal or 'accepts'}.")
    if differences := trace.settings.differences():
        lines.append(f"Not today's game: {describe_changes(differences)}.")
    lines += [f"Caveat {caveat}: {text}" for caveat, text in caveat_lines(trace)]
    return "\n".join(map(escaped, lines))
