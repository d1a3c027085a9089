"""Content of one kind, found by its id in any letter case."""

from collections.abc import Callable
from typing import Generic, TypeVar

from aimscope.files.diagnostics import Diagnostic, InputError
from aimscope.files.name_match import folded
from aimscope.files.nodes import Node

T = TypeVar("T")


class ContentRegistry(Generic[T]):
    """All the content of one kind, by its id in any letter case.

    Each piece is read in full only when it is asked for, so a fault in another stops nothing.
    """

    def __init__(self, read: Callable[[Node], T]) -> None:
        self._read = read
        self._nodes: dict[str, list[tuple[Node, Node]]] = {}
        self._results: dict[str, tuple[T | InputError, list[Diagnostic]]] = {}
        self.ids: list[str] = []

    def add(self, node: Node, id_node: Node) -> None:
        """Registers a piece of content under the id in `id_node`, unread. Of two with one id, the first is used."""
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
        """Returns the JSON of the content that is used for an id. Raises KeyError if there is none."""
        return self._nodes[folded(name)][0][0]

    def _read_once(self, name: str) -> tuple[T | InputError, list[Diagnostic]]:
        """Returns the content with an id, or the error that it gave, and its diagnostics.

        The content is read at the first call.
        """
        key = folded(name)
        if key not in self._results:
            diagnostics: list[Diagnostic] = []
            (used, _), *duplicates = self._nodes[key]
            result = self._try_reading(used, diagnostics)
            for node, id_node in duplicates:
                message = f'The id "{id_node.text()}" is taken by {used.place}, which is used. Rename one.'
                diagnostics.append(id_node.diagnostic("error", "duplicate-id", message))
                self._try_reading(node, diagnostics)
            self._results.setdefault(key, (result, diagnostics))  # Another thread may have been first.
        return self._results[key]

    def _try_reading(self, node: Node, diagnostics: list[Diagnostic]) -> T | InputError:
        """Returns a node's content, or the error that it gave, and adds all that is wrong with it to `diagnostics`."""
        try:
            return self._read(node.reporting_to(diagnostics))
        except InputError as error:
            diagnostics.append(error.diagnostic)
            return error

    def get(self, name: str) -> T | None:
        """Returns the content with an id, or None if it is missing or cannot be read."""
        if name not in self:
            return None
        result, _ = self._read_once(name)
        return None if isinstance(result, InputError) else result

    def require(self, name: str) -> T:
        """Returns the content with an id that is registered. Raises InputError if it cannot be read."""
        result, _ = self._read_once(name)
        if isinstance(result, InputError):
            raise result
        return result

    def findings(self, name: str) -> list[Diagnostic]:
        """Returns the errors and warnings from reading the content with an id, and any duplicates of it."""
        return self._read_once(name)[1]
