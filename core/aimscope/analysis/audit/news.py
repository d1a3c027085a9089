"""One sentence on what a change did to the findings, for an audit that follows the edits."""

from collections import Counter

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.findings import NOT_GOT, Finding
from aimscope.analysis.audit.result import Audit
from aimscope.game.explain.phrases import first_few

_DEEDS = {
    Code.UNREACHABLE: "put {} out of reach",
    Code.LOCKED_AWAY: "locked away {}",
    Code.CUT_OFF: "cut off {}",
    Code.LEFT_BEHIND: "left {} behind",
}


def _only_in(having: Audit, lacking: Audit) -> list[Finding]:
    """Returns the open findings of one audit whose code the other does not have for the same actor at all."""
    known = {(finding.code, finding.actor or finding.cause) for finding in lacking.findings}
    return [finding for finding in having.open_findings if (finding.code, finding.actor or finding.cause) not in known]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def news_of(before: Audit, after: Audit, change: str) -> tuple[str, list[Finding]]:
    """Returns a sentence such as "This move cut off 2 items: Key and Cup.", and the findings that are new.

    `change` is its subject. The sentence is empty if the findings are the same.
    """
    new = _only_in(after, before)
    # What is deleted or out of reach loses its findings, and has not been mended.
    still_got = set(after.targets) - {finding.actor for finding in new if finding.code in NOT_GOT}
    mended = [finding for finding in _only_in(before, after) if finding.actor in still_got or not finding.actor]
    counts = Counter(finding.code for finding in new)
    deeds = [deed.format(_counted(counts.pop(code), "item")) for code, deed in _DEEDS.items() if code in counts]
    if counts:
        deeds.append(f"brought {_counted(counts.total(), 'new finding')} ({', '.join(map(str, counts))})")
    if mended:
        deeds.append(f"mended {_counted(len(mended), 'finding')}")
    if not deeds:
        return "", []
    subjects = dict.fromkeys(finding.actor or finding.cause for finding in new or mended)
    return f"{change} {', and '.join(deeds)}: {first_few(subjects)}.", new
