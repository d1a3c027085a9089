"""Writing the open scene: where to, and the questions that come first."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from aimscope.bundled import SCENE_SUFFIX, SCENES
from aimscope.checks.pictures import copy_pictures
from aimscope.checks.read_checks import read_checks
from aimscope.reading.diagnostics import input_error
from aimscope.reading.writing import is_read_only
from aimscope_app.model.session import Session

ANSWER = QMessageBox.StandardButton


def _belongs_to_aimscope(path: Path) -> bool:
    return path.resolve().parent == SCENES.resolve()


def choose_destination(session: Session, parent: QWidget) -> Path | None:
    """The scene's own file if it can be written; None if the user backs out. Raises InputError."""
    origin = session.loaded.origin
    locked = _belongs_to_aimscope(origin.path) or is_read_only(origin.path) or is_read_only(origin.path.parent)
    if origin.text is None and not locked:
        return origin.path
    title = "This scene cannot be changed. Save a copy" if origin.text is None else "Save the scene"
    chosen = QFileDialog.getSaveFileName(
        parent, title, str(Path.home() / origin.path.name), f"Scenes (*{SCENE_SUFFIX})"
    )[0]
    if not chosen:
        return None
    # Folders are searched for this ending. Adding it must not overwrite a file that the dialog never asked about.
    copy = Path(re.sub(r"(?i)(\.scene)?(\.json)?$", "", chosen, count=1) + SCENE_SUFFIX)
    if _belongs_to_aimscope(copy) or (copy != Path(chosen) and copy.exists()):
        raise input_error(
            "That file is already there, or is one of Aimscope's own. Choose another name or folder.", copy
        )
    return copy


def save_scene(session: Session, parent: QWidget, destination: Path, new_check: dict[str, Any] | None = None) -> bool:
    """With whatever has been placed in it. False if the user backs out. Raises InputError."""
    document, checks = session.loaded.origin.document(), session.loaded.checks
    document.move_to(destination)
    if new_check:
        document.append("checks", new_check)
        checks = read_checks(replace(session.world.scene, checks=document.checks()))
    question = "The file has to be written out afresh, which loses its comments. Save all the same?"
    if (
        document.lost_comments
        and QMessageBox.question(parent, "Save", question, ANSWER.Save | ANSWER.Cancel, ANSWER.Cancel) != ANSWER.Save
    ):
        return False
    copy_pictures(session.loaded.path, destination)
    document.save()
    session.note_saved(destination, checks)
    return True
