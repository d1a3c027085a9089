"""Seeded damage: to the bytes of a file, or to the values in its JSON."""

import copy
import json
import re
import struct

PIECES = [
    *map(str.encode, "{}[](),:\"'\\/=.-;#é名"),
    *(b"//", b"/*", b"*/", b"1,5", b"e999", b"1e-320", b"NaN", b"null"),
    *(b"\n", b"\r", b" ", b"\0", b"\xff", b"\xef\xbb\xbf", b"\\ud800", b"9" * 30, b"Begin Actor\n", b"End Object\n"),
]
NUMBERS = [0, -1, 0.5, 1e9, -1e9, 1e-200, 1e-320, 2e6, 90, 10**30]
VALUES = [
    *NUMBERS,
    *(None, True, False, float("nan"), "", " ", "1,5", "actor", "$end", "a/b", "..", "\ud800", "\0", "X=1 Y=2 Z=3"),
    *([], {}, [[]], [{}], [None], [0, 0, 0], [1e9, -1e9, 1e9], [1e-200, 0, 0], [90, 0, 0], {"": None}, {"\ud800": 1}),
]
_WORD = re.compile(rb"[\w.-]+")


def damaged_bytes(data, chance):
    for _ in range(chance.choice((1, 1, 2, 4))):
        start = chance.randrange(len(data) + 1)
        end, words = start + chance.choice((0, 1, 1, 3, 20)), list(_WORD.finditer(data, start, start + 200))
        match chance.randrange(7):
            case 0:
                data = data[:start] + data[end:]
            case 1:
                data = data[:start] + chance.choice(PIECES) + data[end:]
            case 2:
                data = data[:start] if chance.random() < 0.3 else data[:start] + chance.randbytes(1) + data[start + 1 :]
            case 3:
                lines = data.split(b"\n")
                lines.insert(chance.randrange(len(lines)), chance.choice(lines))
                data = b"\n".join(lines)
            case _ if words:
                old = chance.choice(words)
                new = chance.choice((str(chance.choice(NUMBERS)).encode(), chance.choice(words)[0], old[0].swapcase()))
                data = data[: old.start()] + new + data[old.end() :]
    return data


_INTEGERS = [0, 1, -1, 2, 7, 255, 4096, 65_536, 10**7, 2**31 - 1, -(2**31)]
_FLOATS = [0.0, -1.0, 1e-30, 9e8, -9e8, 1e30, float("inf"), float("nan")]


def damaged_binary(data, chance, spans):
    """Most of it falls within `spans`, since a file's bulk may be a picture that nothing reads."""
    data = bytearray(data)
    for _ in range(chance.choice((1, 1, 1, 2, 4, 16))):
        at = chance.choice(chance.choice(spans))
        old = int.from_bytes(data[at : at + 4], "little")
        match chance.randrange(20):
            case 0:
                del data[at : chance.choice((None, at + 4))]
            case 1:
                data[at:at] = chance.randbytes(4)
            case 2 | 3:
                new = data[(other := chance.choice(chance.choice(spans))) : other + chance.choice((4, 8, 32))]
                data[at : at + len(new)] = new
            case 4 | 5 | 6 | 7:
                new = struct.pack(chance.choice(("<f", "<d")), chance.choice(_FLOATS))
                data[at : at + len(new)] = new
            case 8 | 9 | 10 | 11:
                data[at : at + 4] = struct.pack("<i", chance.choice(_INTEGERS))
            case _:
                changed = chance.choice((old + 1, old - 1, old ^ 1 << chance.randrange(8)))
                data[at : at + 4] = struct.pack("<I", changed % 2**32)
    return bytes(data)


def _slots(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _slots(value[key])


def damaged_json(data, chance):
    """Most stay valid JSON, and so reach the readers behind the parser."""
    if chance.random() < 0.3:
        return damaged_bytes(data, chance)
    value = json.loads(data)
    slots = list(_slots(value))
    for owner, key in chance.sample(slots, min(len(slots), chance.choice((1, 1, 2, 3)))):
        other, other_key = chance.choice(slots)
        if isinstance(owner[key], int | float) and chance.random() < 0.7:
            owner[key] = chance.choice(NUMBERS)
        elif isinstance(owner, dict) and isinstance(other, dict) and chance.random() < 0.2:
            owner[chance.choice((other_key, other_key.upper()))] = copy.deepcopy(other[other_key])
        else:
            owner[key] = copy.deepcopy(chance.choice((chance.choice(VALUES), other[other_key])))
    return json.dumps(value, indent=chance.choice((None, 1))).encode()
