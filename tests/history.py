"""A git repository for a test, which needs no Git LFS to hold files as that would."""

import hashlib
import os
import subprocess

_ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}
_WHO = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")


class History:
    """Files whose names end in one of `in_lfs` are committed as pointers, with their content in the local store."""

    def __init__(self, root, in_lfs=()):
        self.root, self.in_lfs = root, tuple(in_lfs)
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments, given=None):
        done = subprocess.run(
            ["git", *_WHO, *arguments], cwd=self.root, env=os.environ | _ALONE, input=given, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    def stored(self, data):
        name = hashlib.sha256(data).hexdigest()
        return self.root / ".git" / "lfs" / "objects" / name[:2] / name[2:4] / name

    def _as_a_pointer(self, file):
        data = file.read_bytes()
        stored = self.stored(data)
        stored.parent.mkdir(parents=True, exist_ok=True)
        stored.write_bytes(data)
        pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{stored.name}\nsize {len(data)}\n"
        blob = self.git("hash-object", "-w", "--stdin", given=pointer.encode())
        self.git("update-index", "--cacheinfo", "100644", blob, file.relative_to(self.root).as_posix())

    def commit(self, tag):
        self.git("add", "-A")
        for file in self.root.rglob("*"):
            if self.in_lfs and file.name.endswith(self.in_lfs):
                self._as_a_pointer(file)
        self.git("commit", "-q", "--allow-empty", "-m", "A change")
        self.git("update-ref", f"refs/tags/{tag}", "HEAD")

    def snapshot(self):
        """Every file of the work tree and of .git, with when it was written."""
        return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in self.root.rglob("*") if file.is_file()}
