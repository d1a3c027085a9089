"""Seeded damage: to the bytes of a file, or to the values in its JSON."""

import copy
import json
import re

PIECES = [
    *(
        piece.encode()
        for piece in [
            "{",
            "}",
            "[",
            "]",
            "(",
            ")",
            ",",
            ":",
            '"',
            "'",
            "\\",
            "/",
            "=",
            ".",
            "-",
            ";",
            "#",
            "//",
            "/*",
            "*/",
            "1,5",
            "e999",
            "1e-320",
            "NaN",
            "null",
            "é",
            "名",
        ]
    ),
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
