"""The child process that unpacks Oodle blocks. It is run by its path, and Aimscope's own process never imports it.

Each request is two u32, the packed and the raw size, then the packed bytes. The answer is the raw bytes.
"""

import os
import struct
import sys


def main() -> None:
    """Answers each request on standard input with its unpacked bytes, until the input ends."""
    import ooz

    # The library prints its complaints to standard output, which must not mix with the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while header := sys.stdin.buffer.read(8):
        packed, raw = struct.unpack("<II", header)
        unpacked = bytes(ooz.decompress(sys.stdin.buffer.read(packed), raw))
        answers.write(unpacked.ljust(raw)[:raw])  # The parent waits for exactly this many bytes.
        answers.flush()


if __name__ == "__main__":
    main()
