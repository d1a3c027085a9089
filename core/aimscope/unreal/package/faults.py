"""Why a file of a project cannot be read."""

from aimscope.bundled import SHIPPED_CODE
from aimscope.files.binary import BinaryError
from aimscope.files.diagnostics import Diagnostic
from aimscope.files.limits import TOO_LARGE
from aimscope.scene.definitions.checked_out import LFS_POINTER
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
    """A file that cannot be used. `cause` completes a sentence that starts with the file's name.

    `target` is the package at fault, if the one that was asked for only leads to it.
    """

    def __init__(self, code: str, cause: str, target: str = "") -> None:
        super().__init__(code, cause, target)
        self.code = code
        self.cause = cause
        self.target = target

    @property
    def remedy(self) -> str:
        """Returns a sentence that tells the user what to do about the file, or "" if nothing helps."""
        return _REMEDIES[self.code]


READ_FAULTS = (PackageError, BinaryError, UnknownValueError)
"""The exceptions that reading a package can raise."""


def as_package_error(error: Exception) -> PackageError:
    """Returns a PackageError unchanged, and turns any other error into one that calls the file damaged."""
    if isinstance(error, PackageError):
        return error
    return PackageError("damaged-file", f"is damaged or not fully written: {error}")


class _DamagedTextError(PackageError):
    """A text file that is damaged. It is not Unreal that saves it, so the usual remedy would mislead."""

    @property
    def remedy(self) -> str:
        """Returns a sentence that tells the user to mend or restore the file."""
        return "Mend it, or get it again from version control."


def text_fault(diagnostic: Diagnostic) -> PackageError:
    """Turns the diagnostic of a JSON or ini file that cannot be read into the PackageError with the same cause."""
    if diagnostic.code == LFS_POINTER:
        return PackageError(LFS_POINTER, "is a Git LFS pointer, not the real file")
    if diagnostic.code == TOO_LARGE:
        return PackageError(TOO_LARGE, "is too large")
    if diagnostic.code == "unreadable" and diagnostic.line is None:
        return PackageError("unreadable", "cannot be opened")
    return _DamagedTextError("damaged-file", f"is damaged at line {diagnostic.line or 1}")
