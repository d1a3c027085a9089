"""Parses T3D, the text that the editor copies, into nested blocks."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import TypeVar

from aimscope.reading.diagnostics import InputError, input_error
from aimscope.reading.gc_pause import gc_paused
from aimscope.reading.limits import BLOCKS, NESTING, VALUES
from aimscope.unreal.struct_text import unquoted

T = TypeVar("T")

_OPENING = re.compile(r"^[ \t\ufeff]*Begin[ \t]+(Map|Level|Actor|Object)\b", re.IGNORECASE | re.MULTILINE)
_EDGE = re.compile(r"(Begin|End)\s++(\w++)(?!\s*+[=(])(.*)", re.IGNORECASE)
_CLOSING = re.compile(r"^[ \t]*+End[ \t]++(\w++)[ \t]*+$", re.IGNORECASE | re.MULTILINE)
_VERTEX = re.compile(r"Vertex\s++(.*)", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w++)=((?:"[^"]*"|'[^']*'|\S)+)""")
_PROPERTY = re.compile(r"(\w++(?:\(\d++\))?)\s*=(.*)")
_BLOCK_ATTRIBUTES: dict[str, list[set[str]]] = {
    "object": [{"name"}, {"class"}],
    "actor": [{"name", "class"}],
    "brush": [{"name"}],
    **{kind: [] for kind in ("map", "level", "surface", "polylist", "polygon")},
}
"""For each kind, the sets of attributes with which it can begin inside an actor."""
_COPY_AGAIN = "Select the actors in Unreal, press Ctrl+C, and use all of the text."


def looks_like_t3d(text: str) -> bool:
    return _OPENING.search(text) is not None


def referent(reference: str) -> str:
    """The path or name in a reference of any era. Empty for None."""
    parts = reference.split("'")
    name = (parts[1] if len(parts) == 3 else reference).strip('"\\ ')
    return "" if name == "None" else name


@dataclass(eq=False)
class Block:
    """From `Begin` to `End`. The kind and all keys are in lower case."""

    kind: str
    source: str
    line: int
    attributes: dict[str, str] = field(default_factory=dict)
    properties: dict[str, tuple[str, int, str]] = field(default_factory=dict)
    """Each one's text, its line, and its key as it is written."""
    children: dict[str, "Block"] = field(default_factory=dict)
    repeats: dict[str, int] = field(default_factory=dict)
    """The first line of each property that a later line gives another value. It matters only if it is read."""
    vertices: list[tuple[str, int]] = field(default_factory=list)
    """The text and the line of each of a polygon's."""

    @property
    def name(self) -> str:
        return self.attributes.get("name", "")

    @property
    def class_path(self) -> str:
        return referent(self.attributes.get("class", ""))

    @property
    def class_name(self) -> str:
        return self.class_path.rpartition(".")[2]

    def _error(self, key: str, message: str, code: str) -> InputError:
        _, line, written = self.properties[key.casefold()]
        return input_error(f"{written}: {message}", self.source, code=code, line=line)

    def text(self, key: str) -> str:
        if first := self.repeats.get(key.casefold()):
            raise self._error(key, f"It is given twice, here and on line {first}. Keep one of them.", "duplicate-key")
        return self.properties.get(key.casefold(), ("",))[0]

    def read(self, key: str, convert: Callable[[str], T], default: T) -> T:
        if key.casefold() not in self.properties:
            return default
        try:
            return convert(self.text(key))
        except ValueError as error:
            raise self._error(key, f"{error} {_COPY_AGAIN}", "bad-value") from None

    def objects(self) -> list["Block"]:
        return [child for child in self.children.values() if child.kind == "object"]

    def actors(self) -> Iterator["Block"]:
        for child in self.children.values():
            if child.kind == "actor":
                yield child
            elif child.kind in ("map", "level"):
                yield from child.actors()


def _is_variable(edge: re.Match[str], inside: Block, closed_kinds: Callable[[], set[str]]) -> bool:
    """Whether a line such as `Begin Play Delay=2` sets a Blueprint's variable, whose name may hold spaces."""
    kind, rest = edge[2].casefold(), edge[3]
    if "=" not in rest or inside.kind not in ("actor", "object"):
        return False
    if edge[1].casefold() == "end" or not _ATTRIBUTE.match(rest.lstrip()):
        return True
    keys = {key.casefold() for key, _ in _ATTRIBUTE.findall(rest)}
    if kind in _BLOCK_ATTRIBUTES:
        return not any(keys >= each for each in _BLOCK_ATTRIBUTES[kind])
    return kind not in closed_kinds()


def _open(parent: Block, kind: str, rest: str, line: int) -> Block:
    attributes: dict[str, str] = {}
    for written, value in _ATTRIBUTE.findall(rest):
        if attributes.setdefault(written.casefold(), unquoted(value)) != unquoted(value):
            message = f"{written} is given twice. Keep one of them."
            raise input_error(message, parent.source, code="duplicate-key", line=line)
    # An object is declared with its class, and later filled under its name alone.
    key = attributes["name"].casefold() if kind == "object" and "name" in attributes else f"line {line}"
    block = parent.children.setdefault(key, Block(kind, parent.source, line))
    block.attributes |= attributes
    return block


@gc_paused()
def parse(text: str, source: str) -> Block:
    """A block that holds the outermost ones. Raises InputError."""
    if not looks_like_t3d(text):
        message = f'This is not T3D: it has no "Begin Actor" or "Begin Object". {_COPY_AGAIN}'
        raise input_error(message, source, code="not-t3d", line=1)
    VALUES.check_in(max(text.count("\n"), text.count("\r")), source)
    BLOCKS.check_in(text.casefold().count("begin "), source)
    stack = [(Block("", source, 1), "", 1)]
    lines = re.split(r"\r\n?|\n", text.rstrip())
    closed_kinds = cache(lambda: {kind.casefold() for kind in _CLOSING.findall("\n".join(lines))})
    for number, raw in enumerate(lines, 1):
        line, (block, _, _) = raw.strip().strip("\ufeff\0"), stack[-1]
        if (edge := _EDGE.fullmatch(line)) and not _is_variable(edge, block, closed_kinds):
            if edge[1].casefold() == "begin":
                stack.append((_open(block, edge[2].casefold(), edge[3], number), edge[2], number))
                NESTING.check_in(len(stack) - 1, source, number)
            elif edge[2].casefold() == block.kind:
                stack.pop()
            else:
                message = f'"End {edge[2]}" does not match its "Begin": the text is cut short. {_COPY_AGAIN}'
                raise input_error(message, source, code="truncated", line=number)
        elif found := _PROPERTY.fullmatch(line):
            key, value = found[1].casefold(), found[2].strip()
            if key in block.properties and block.properties[key][0] != value:
                block.repeats.setdefault(key, block.properties[key][1])
            block.properties[key] = (value, number, found[1])
        elif block.kind == "polygon" and (found := _VERTEX.fullmatch(line)):
            block.vertices.append((found[1], number))
    if len(stack) > 1:
        _, kind, opened = stack[-1]
        message = f'The text is cut short: "Begin {kind}" on line {opened} has no "End {kind}". {_COPY_AGAIN}'
        raise input_error(message, source, code="truncated", line=len(lines))
    return stack[0][0]
