"""The parents of a project's C++ classes, as the headers in its Source folders declare them."""

import re
import zlib
from collections.abc import Iterable
from pathlib import Path

from aimscope.files.diagnostics import InputError
from aimscope.files.limits import NESTING
from aimscope.files.reading import read_bytes
from aimscope.unreal.project.mounts import Stamp, files_in

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
# A class's name in a package lacks the A or U that it has in C++. Macros such as GAME_API may stand before it.
_CLASS = re.compile(
    r"\bclass\s+(?:[A-Z_0-9]\w*(?:\([^()]*\))?\s+){0,3}?[AU](\w+)\s*(?:final\s*)?:\s*public\s+[AU](\w+)"
)


def _text_of(header: str) -> str:
    """Returns the text of a header file, or "" if it cannot be read."""
    try:
        data = read_bytes(Path(header))
    except InputError:
        return ""  # Its classes then count as those of a project with no source, which are gaps.
    return data.decode("latin-1").replace("\0", "")  # That leaves the ASCII of UTF-16 too.


class SourceHeaders:
    """The headers below some folders, as they were when it was made."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self._parents: dict[str, str] = {}
        for header in sorted(path for folder in folders for path, _ in files_in(folder, ".h")):
            code = _COMMENT.sub(" ", _text_of(header))
            self._parents.update(_CLASS.findall(code))
        checksum = zlib.crc32(ascii(sorted(self._parents.items())).encode())
        self.stamp: Stamp = (checksum, len(self._parents), 0)
        """Changes only when some class's parent does."""

    def parents_of(self, name: str) -> list[str]:
        """Lists a class's ancestors, nearest first, up to and with the first that no header declares."""
        chain = [name]
        while len(chain) < NESTING.most:
            parent = self._parents.get(chain[-1])
            if parent is None or parent in chain:
                break
            chain.append(parent)
        return chain[1:]
