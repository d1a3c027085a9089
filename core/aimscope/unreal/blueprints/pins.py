"""The pins of a graph's node, in the layout since Unreal 4.13 and as the exports that they were before."""

import struct
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from aimscope.files.binary import Cursor
from aimscope.unreal.objects import ObjectRef, Properties
from aimscope.unreal.package.package import Export, Package
from aimscope.unreal.package.summary import size_of_fields

PinKey: TypeAlias = tuple[int, bytes]
"""The index of a pin's node among the exports, and the pin's id."""

_BLUEPRINTS_WITH_INLINE_PINS = 4
_KEY = struct.Struct("<i16s")
_EMPTY_TEXT = b"\xff\0\0\0\0"
"""What follows the flags of a text that has no words, as nearly all of a pin's have."""
_DEEPEST_TEXT = 8
_TEXT_ARGUMENT = 4
_ARGUMENT_SIZES = {0: 8, 1: 8, 2: 4, 3: 8, 5: 1}
_ORPHANED = 0x20
_OLD_KEYS = frozenset(
    ("pinname", "direction", "pintype", "defaultvalue", "defaultobject", "linkedto", "subpins", "parentpin")
)


class PinType(NamedTuple):
    """What a pin carries."""

    category: str
    """In lower case, such as "exec", "bool" or "struct"."""
    of: str = ""
    """The path of its struct, enum or class."""
    is_container: bool = False

    @property
    def kind(self) -> str:
        """Returns the name of its struct, enum or class, such as "Vector"."""
        return self.of.rpartition(".")[2]


@dataclass(slots=True, eq=False)
class Pin:
    """One pin of a node."""

    key: PinKey
    name: str
    is_output: bool
    type: PinType
    default: str
    default_object: ObjectRef | None
    links: list[PinKey]
    parts: list[PinKey]
    """The pins that it is split into, which give it its value."""
    whole: PinKey | None
    is_orphaned: bool = False
    word: str = field(init=False)
    """Its name in lower case and without spaces, which engines differ on."""

    def __post_init__(self) -> None:
        self.word = self.name.lower().replace(" ", "")

    def field_in(self, whole: "Pin") -> str:
        """Returns the name, in lower case, of the field that it stands for as a part of a split pin."""
        return self.name.lower().removeprefix(f"{whole.name.lower()}_")


def _skip_string(cursor: Cursor) -> None:
    """Steps over a string without decoding it."""
    length = cursor.i32()
    if length:
        cursor.skip(length if length > 0 else -2 * length)


def _word(package: Package, cursor: Cursor) -> str:
    """Reads what is a name in newer packages, and a string in older ones."""
    return package.read_name(cursor) if package.custom.framework >= 31 else cursor.string()


def _skip_text(package: Package, cursor: Cursor, depth: int = 0) -> None:
    """Steps over one of Unreal's texts. Raises BinaryError for a kind whose layout is not known."""
    if package.custom.editor >= 32 and cursor.data.startswith(_EMPTY_TEXT, cursor.position + 4):
        cursor.skip(4 + len(_EMPTY_TEXT))
        return
    kind = cursor.unpack("<Ib")[1]
    if kind == -1:
        if package.custom.editor >= 32 and cursor.i32():
            cursor.string()
    elif kind == 0:
        for _ in range(4 if package.custom.main >= 260 else 3):
            cursor.string()
    elif kind == 11:
        cursor.skip(8)
        cursor.string()
    elif kind in (1, 2, 3, 10) and depth < _DEEPEST_TEXT:
        _skip_text(package, cursor, depth + 1)
        if kind == 10:
            cursor.skip(1)
        else:
            _skip_arguments(package, cursor, depth + 1, are_named=kind != 2)
    else:
        raise cursor.error("a text is of a kind that is not known")


def _skip_arguments(package: Package, cursor: Cursor, depth: int, *, are_named: bool) -> None:
    """Steps over the arguments of a formatted text."""
    for _ in range(cursor.count(2)):
        if are_named:
            cursor.string()
        kind = cursor.u8()
        if kind == _TEXT_ARGUMENT:
            _skip_text(package, cursor, depth)
        elif kind in _ARGUMENT_SIZES:
            cursor.skip(_ARGUMENT_SIZES[kind])
        else:
            raise cursor.error("a text has an argument that is not known")


def _skip_value_type(package: Package, cursor: Cursor) -> None:
    """Steps over the type of a map's values."""
    _word(package, cursor)
    _word(package, cursor)
    cursor.skip(16 if package.custom.release >= 32 else 12)


def _read_is_container(package: Package, cursor: Cursor) -> bool:
    """Reads whether a pin carries an array, a set or a map."""
    if package.custom.framework >= 26:
        container = cursor.u8()
        if container == 3:
            _skip_value_type(package, cursor)
        return container != 0
    is_map = is_set = 0
    if package.custom.blueprints >= 6:
        is_map = cursor.i32()
        if is_map:
            _skip_value_type(package, cursor)
        is_set = cursor.i32()
    return bool(cursor.i32() or is_map or is_set)


@lru_cache
def _size_of_later_fields(v4: int, release: int, release5: int) -> int:
    """Returns how many bytes of a pin's type follow its container, in a package of these versions."""
    return 8 + size_of_fields((28, v4 >= 355), (4, v4 >= 456), (4, release >= 32), (4, release5 >= 36))


def _read_type(package: Package, cursor: Cursor) -> PinType:
    """Reads a pin's type."""
    category = _word(package, cursor).lower()
    _word(package, cursor)
    of = cursor.i32()
    is_container = _read_is_container(package, cursor)
    cursor.skip(_size_of_later_fields(package.v4, package.custom.release, package.custom.release5))
    return PinType(category, package.path_text(of) if of else "", is_container)


def _read_key(cursor: Cursor) -> PinKey | None:
    """Reads a reference to a pin. A null one gives None."""
    if cursor.i32():
        return None
    key: PinKey = _KEY.unpack_from(cursor.data, cursor.skip(_KEY.size))
    return key


def _read_keys(cursor: Cursor) -> list[PinKey]:
    """Reads a list of references to pins, and returns those that are not null."""
    return [key for _ in range(cursor.count(4)) if (key := _read_key(cursor))]


def _read_pin(package: Package, cursor: Cursor, key: PinKey) -> Pin:
    """Reads the pin that follows its reference in a node's list."""
    if _KEY.unpack_from(cursor.data, cursor.skip(_KEY.size)) != key:
        raise cursor.error("a pin is not the one that its node lists")
    name = _word(package, cursor)
    _skip_text(package, cursor)
    if package.custom.stream5 >= 50:
        cursor.skip(4)
    _skip_string(cursor)  # Its tooltip.
    direction = cursor.u8()
    if direction > 1:
        raise cursor.error("a pin leads neither in nor out")
    pin_type = _read_type(package, cursor)
    default = cursor.string()
    _skip_string(cursor)  # The editor's own default.
    default_object = package.read_reference(cursor)
    _skip_text(package, cursor)
    links = _read_keys(cursor)
    parts = _read_keys(cursor)
    whole = _read_key(cursor)
    _read_key(cursor)  # The pin that it passes through to.
    flags = cursor.unpack("<16xI")[0]
    return Pin(
        key, name, bool(direction), pin_type, default, default_object, links, parts, whole, bool(flags & _ORPHANED)
    )


def _old_key(ref: ObjectRef | None) -> PinKey | None:
    """Returns the key of a pin that is an export, or None if the reference leads to none."""
    pin = ref.target if ref else None
    if isinstance(pin, Export) and pin.outer:
        return pin.outer.index, pin.index.to_bytes(4)
    return None


def _old_pin(export: Export, key: PinKey) -> Pin:
    """Reads a pin that is an export of its own."""
    own = Properties(export.read_properties(_OLD_KEYS))
    saved_type = own.values.get("pintype")
    pin_type = _read_type(export.package, Cursor(saved_type)) if isinstance(saved_type, bytes) else PinType("")
    links, parts = ([*filter(None, map(_old_key, own.items(name, ObjectRef)))] for name in ("linkedto", "subpins"))
    is_output = own.enum("direction") == "egpd_output"
    default = own.text("defaultvalue")
    whole = _old_key(own.ref("parentpin"))
    return Pin(key, own.text("pinname"), is_output, pin_type, default, own.ref("defaultobject"), links, parts, whole)


def read_pins(node: Export, properties: Properties) -> list[Pin]:
    """Reads the pins of a node, whose `properties` must include `Pins`. Raises one of READ_FAULTS."""
    package = node.package
    if package.custom.blueprints < _BLUEPRINTS_WITH_INLINE_PINS:
        keys = filter(None, map(_old_key, properties.items("pins", ObjectRef)))
        return [_old_pin(package.export(int.from_bytes(key[1])), key) for key in keys if key[0] == node.index]
    cursor = node.tail()
    pins = []
    for _ in range(cursor.count(4)):
        if key := _read_key(cursor):
            if key[0] != node.index:
                raise cursor.error("a node lists a pin of another")
            pins.append(_read_pin(package, cursor, key))
    return pins
