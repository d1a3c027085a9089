"""Parses T3D, the text that the editor copies, into nested blocks."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, TypeVar

from aimscope.files.diagnostics import InputError, input_error
from aimscope.files.gc_pause import gc_paused
from aimscope.files.limits import BLOCKS, NESTING, VALUES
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
    """Says whether some line of the text begins a T3D map, level, actor or object."""
    return _OPENING.search(text) is not None


def referent(reference: str) -> str:
    """Returns the path or name inside an object reference such as `Class'"/Game/A.A"'`, or empty text for `None`."""
    pieces = reference.split("'")
    inner = pieces[1] if len(pieces) == 3 else reference
    name = inner.strip('"\\ ')
    return "" if name == "None" else name


@dataclass(eq=False)
class Block:
    """The text from one `Begin` to its `End`. The kind and all keys are in lower case."""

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
    """The text and the line of each vertex, if the block is a polygon."""

    @property
    def name(self) -> str:
        """Returns the `Name=` of the block's first line, or empty text."""
        return self.attributes.get("name", "")

    @property
    def class_path(self) -> str:
        """Returns the path in the `Class=` of the block's first line, or empty text."""
        return referent(self.attributes.get("class", ""))

    @property
    def class_name(self) -> str:
        """Returns the name of the block's class, without its package."""
        return self.class_path.rpartition(".")[2]

    def _error(self, key: str, message: str, code: str) -> InputError:
        """Returns an error that names a property and its line."""
        _, line, written = self.properties[key.casefold()]
        return input_error(f"{written}: {message}", self.source, code=code, line=line)

    def text(self, key: str) -> str:
        """Returns a property's value as it is written, or empty text. Raises InputError if it was given two values."""
        if first := self.repeats.get(key.casefold()):
            raise self._error(key, f"It is given twice, here and on line {first}. Keep one of them.", "duplicate-key")
        return self.properties.get(key.casefold(), ("",))[0]

    def read(self, key: str, convert: Callable[[str], T], default: T) -> T:
        """Returns a property's text put through `convert`, or `default` if the block lacks the property.

        Raises InputError, with the line, if `convert` raises ValueError.
        """
        if key.casefold() not in self.properties:
            return default
        try:
            return convert(self.text(key))
        except ValueError as error:
            raise self._error(key, f"{error} {_COPY_AGAIN}", "bad-value") from None

    def objects(self) -> list["Block"]:
        """Returns the `Begin Object` blocks directly inside this block."""
        return [child for child in self.children.values() if child.kind == "object"]

    def actors(self) -> Iterator["Block"]:
        """Yields the `Begin Actor` blocks inside this block, also those in its maps and levels."""
        for child in self.children.values():
            if child.kind == "actor":
                yield child
            elif child.kind in ("map", "level"):
                yield from child.actors()


def _is_variable(edge: re.Match[str], inside: Block, closed_kinds: Callable[[], set[str]]) -> bool:
    """Says whether a line such as `Begin Play Delay=2` sets a Blueprint's variable, whose name may hold spaces.

    `closed_kinds` gives the kinds of block that some `End` line of the text names.
    """
    kind = edge[2].casefold()
    rest = edge[3]
    if "=" not in rest or inside.kind not in ("actor", "object"):
        return False
    if edge[1].casefold() == "end" or not _ATTRIBUTE.match(rest.lstrip()):
        return True
    keys = {key.casefold() for key, _ in _ATTRIBUTE.findall(rest)}
    if kind in _BLOCK_ATTRIBUTES:
        return not any(keys >= needed for needed in _BLOCK_ATTRIBUTES[kind])
    return kind not in closed_kinds()


def _open(parent: Block, kind: str, rest: str, line: int) -> Block:
    """Returns the child of `parent` that a `Begin` line opens, adding it if it is new. `rest` follows the kind."""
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


class _OpenBlock(NamedTuple):
    """A block whose `End` is still to come, with its kind as written and the line of its latest `Begin`."""

    block: Block
    written_kind: str
    line: int


def _add_line(block: Block, text: str, line: int) -> None:
    """Stores a line in its block if it gives a property or a polygon's vertex, and passes over any other."""
    if found := _PROPERTY.fullmatch(text):
        key = found[1].casefold()
        value = found[2].strip()
        if key in block.properties:
            earlier_value, earlier_line, _ = block.properties[key]
            if earlier_value != value:
                block.repeats.setdefault(key, earlier_line)
        block.properties[key] = (value, line, found[1])
    elif block.kind == "polygon":
        found = _VERTEX.fullmatch(text)
        if found:
            block.vertices.append((found[1], line))


@gc_paused()
def parse(text: str, source: str) -> Block:
    """Parses T3D text, and returns a block whose children are the text's outermost blocks.

    `source` names the text in messages. Raises InputError if the text is not T3D, is cut short or is too large.
    """
    if not looks_like_t3d(text):
        message = f'This is not T3D: it has no "Begin Actor" or "Begin Object". {_COPY_AGAIN}'
        raise input_error(message, source, code="not-t3d", line=1)
    VALUES.check_in(max(text.count("\n"), text.count("\r")), source)
    BLOCKS.check_in(text.casefold().count("begin "), source)
    top = Block("", source, 1)
    stack = [_OpenBlock(top, "", 1)]
    lines = re.split(r"\r\n?|\n", text.rstrip())

    @cache
    def closed_kinds() -> set[str]:
        """Returns the kinds of block that some `End` line names."""
        return {kind.casefold() for kind in _CLOSING.findall("\n".join(lines))}

    for line, raw in enumerate(lines, 1):
        content = raw.strip().strip("\ufeff\0")
        block = stack[-1].block
        edge = _EDGE.fullmatch(content)
        if not edge or _is_variable(edge, block, closed_kinds):
            _add_line(block, content, line)
            continue
        word, kind, rest = edge.groups()
        if word.casefold() == "begin":
            stack.append(_OpenBlock(_open(block, kind.casefold(), rest, line), kind, line))
            NESTING.check_in(len(stack) - 1, source, line)
        elif kind.casefold() == block.kind:
            stack.pop()
        else:
            message = f'"End {kind}" does not match its "Begin": the text is cut short. {_COPY_AGAIN}'
            raise input_error(message, source, code="truncated", line=line)
    if len(stack) > 1:
        _, kind, opened = stack[-1]
        message = f'The text is cut short: "Begin {kind}" on line {opened} has no "End {kind}". {_COPY_AGAIN}'
        raise input_error(message, source, code="truncated", line=len(lines))
    return top
