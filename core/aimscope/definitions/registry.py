"""Content of one kind, found by its id in any letter case."""

from collections.abc import Callable
from typing import Generic, TypeVar

from aimscope.reading.diagnostics import Diagnostic, InputError
from aimscope.reading.name_match import folded
from aimscope.reading.nodes import Node

T = TypeVar("T")


class ContentRegistry(Generic[T]):
    """One kind of content. Each is read in full only when it is asked for, so a fault in another stops nothing."""

    def __init__(self, read: Callable[[Node], T]) -> None:
        self._read = read
        self._nodes: dict[str, list[tuple[Node, Node]]] = {}
        self._results: dict[str, tuple[T | InputError, list[Diagnostic]]] = {}
        self.ids: list[str] = []

    def add(self, node: Node, id_node: Node) -> None:
        name = id_node.text().strip()
        if name not in self:
            self.ids.append(name)
        self._nodes.setdefault(folded(name), []).append((node, id_node))

    def lay_over(self, base: "ContentRegistry[T]") -> None:
        """Takes on whatever `base` has under an id that this one lacks."""
        self.ids += [name for name in base.ids if name not in self]
        self._nodes = base._nodes | self._nodes

    def __contains__(self, name: str) -> bool:
        return folded(name) in self._nodes

    def node(self, name: str) -> Node:
        return self._nodes[folded(name)][0][0]

    def _result(self, name: str) -> tuple[T | InputError, list[Diagnostic]]:
        key = folded(name)
        if key not in self._results:
            findings: list[Diagnostic] = []
            results: list[T | InputError] = []
            for node, id_node in self._nodes[key]:
                if results:
                    message = (
                        f'The id "{id_node.text()}" is taken by {self.node(key).place}, which is used. Rename one.'
                    )
                    findings.append(id_node.diagnostic("error", "duplicate-id", message))
                try:
                    results.append(self._read(node.reporting_to(findings)))
                except InputError as error:
                    results.append(error)
                    findings.append(error.diagnostic)
            self._results.setdefault(key, (results[0], findings))  # Another thread may have been first.
        return self._results[key]

    def get(self, name: str) -> T | None:
        """None if it is missing or cannot be read."""
        result = self._result(name)[0] if name in self else None
        return None if isinstance(result, InputError) else result

    def require(self, name: str) -> T:
        if isinstance(result := self._result(name)[0], InputError):
            raise result
        return result

    def findings(self, name: str) -> list[Diagnostic]:
        return self._result(name)[1]
