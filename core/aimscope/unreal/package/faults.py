"""Why a package cannot be read."""

from aimscope.bundled import SHIPPED_CODE
from aimscope.reading.binary import BinaryError
from aimscope.unreal.objects import UnknownValueError

_REMEDIES = {
    "missing-file": "Get the file from version control, or remove what refers to it.",
    "lfs-pointer": 'Run "git lfs pull" in the project.',
    "cooked-file": "Open the project that the editor opens, not a packaged game.",
    "newer-version": "Update Aimscope.",
    "older-version": "Save it again in Unreal 4.5 or newer.",
    "damaged-file": "Save it again in Unreal, or get it again from version control.",
    "unreadable": "Check your access to it.",
    "too-large": "",
    "no-oodle": (
        "Double-click add-oodle.cmd in Aimscope's folder, and start Aimscope again."
        if SHIPPED_CODE.is_dir()
        else 'Install the extra "oodle": pip install pyooz'
    ),
}


class PackageError(Exception):
    """A file that cannot be used. `cause` completes a sentence that starts with the file's name."""

    def __init__(self, code: str, cause: str) -> None:
        super().__init__(code, cause)
        self.code, self.cause = code, cause

    @property
    def remedy(self) -> str:
        return _REMEDIES[self.code]


READ_FAULTS = (PackageError, BinaryError, UnknownValueError)
"""All that reading a package raises."""


def as_package_error(error: Exception) -> PackageError:
    if isinstance(error, PackageError):
        return error
    return PackageError("damaged-file", f"is damaged or not fully written: {error}")
