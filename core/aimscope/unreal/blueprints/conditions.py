"""Words for what a fork tests, such as `HasKey?` or `Coins >= 3`."""

from collections.abc import Sequence
from typing import overload

from aimscope.unreal.blueprints.graphs import Node
from aimscope.unreal.blueprints.pins import Pin

_DEEPEST = 5
_LONGEST_CHAIN_OF_KNOTS = 20
_MOST_OPERANDS = 4
_OPERATORS = {
    "EqualEqual": "==",
    "EnumEquality": "==",
    "NotEqual": "!=",
    "EnumInequality": "!=",
    "Less": "<",
    "LessEqual": "<=",
    "Greater": ">",
    "GreaterEqual": ">=",
    "BooleanAND": "and",
    "BooleanOR": "or",
}


def negated(words: str) -> str:
    """Returns the words for the opposite of a condition."""
    is_compound = any(f" {operator} " in words for operator in _OPERATORS.values())
    if is_compound:
        return f"not ({words})"
    return words.removeprefix("not ") if words.startswith("not ") else f"not {words}"


def source_of(node: Node, pin: Pin) -> tuple[Node, Pin]:
    """Returns the output that feeds an input, past any reroute nodes; or else the input that is wired to nothing."""
    for _ in range(_LONGEST_CHAIN_OF_KNOTS):
        if not pin.links:
            break
        node, pin = node.graphs.pin(pin.links[0])
        if node.kind != "Knot" or not node.arguments:
            break
        pin = node.arguments[0]
    return node, pin


def describe(node: Node, pin: Pin | None, depth: int = 0) -> str:
    """Returns words for the value of an input pin."""
    if pin is None or depth > _DEEPEST:
        return "a value"
    node, pin = source_of(node, pin)
    if not pin.is_output:
        default = pin.default_object.path[-1] if pin.default_object else pin.default or "0"
        return default.rstrip("0").rstrip(".") or "0" if "." in default else default
    operation = node.title.partition("_")[0]
    if operation in _OPERATORS:
        operands = node.arguments[: _MOST_OPERANDS if operation.startswith("Boolean") else 2]
        return f" {_OPERATORS[operation]} ".join(describe(node, operand, depth + 1) for operand in operands)
    if operation == "Not" and node.arguments:
        return negated(describe(node, node.arguments[0], depth + 1))
    return node.title if pin.word == "returnvalue" else pin.name


class Conditions(Sequence[str]):
    """The words for each way of a fork. They are worked out only when they are wanted, as few are."""

    def __init__(self, node: Node, pin: Pin | None, cases: Sequence[str] | None = None) -> None:
        self._node = node
        self._pin = pin
        self._cases = cases
        """The value for each way, or None for the two ways of a branch."""

    def __len__(self) -> int:
        return 2 if self._cases is None else len(self._cases)

    @overload
    def __getitem__(self, way: int) -> str: ...

    @overload
    def __getitem__(self, way: slice) -> Sequence[str]: ...

    def __getitem__(self, way: int | slice) -> str | Sequence[str]:
        words = describe(self._node, self._pin)
        if self._cases is None:
            return (words, negated(words))[way]
        return [f"{words} == {case}" for case in self._cases][way]
