"""What the search box finds: actors, findings and commands."""

import heapq
from collections.abc import Sequence
from itertools import chain

from aimscope.analysis.audit.findings import Finding
from aimscope_app.model.actor_index import ActorIndex, with_all_words


def has_all_words(text: str, search: str) -> bool:
    """Returns whether a text holds every word of a search, in any letter case."""
    folded = text.casefold()
    return all(word in folded for word in search.casefold().split())


def best_actors(actors: ActorIndex, search: str, most: int) -> tuple[list[str], int]:
    """Returns the ids of the actors that fit a search best, and how many fit it at all.

    Those with the words in their own name come first, the shortest ahead. Then come those found by a class or a mesh.
    """
    found = list(chain.from_iterable(actors.by_folder(search).values()))
    by_name = with_all_words(found, list(map(str.casefold, found)), search.casefold().split())
    best = dict.fromkeys(chain(heapq.nsmallest(most, by_name, key=len), found[: 2 * most]))
    return list(best)[:most], len(found)


def fitting_findings(findings: Sequence[Finding], search: str) -> list[Finding]:
    """Returns the findings that have the words of a search in their status, code, subject or message."""
    return [
        finding
        for finding in findings
        if has_all_words(f"{finding.status} {finding.code} {finding.subject} {finding.message}", search)
    ]
