"""Keeps a user's text from steering the terminal that it is printed on."""

_ESCAPES = {code: ascii(chr(code))[1:-1] for code in (*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029)}


def escaped(line: object) -> str:
    """One line of output, with each control character spelled out, as in \\n."""
    return str(line).translate(_ESCAPES)


def escaped_error(message: object) -> str:
    """Likewise, but an indented list at its end keeps its lines."""
    return "\n  ".join(map(escaped, str(message).split("\n  ")))
