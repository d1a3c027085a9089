"""Writing the open scene: where to, and the questions that come first."""

import re
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from aimscope.bundled import SCENE_SUFFIX, SCENES
from aimscope.checks.pictures import copy_pictures
from aimscope.editing.values import Json
from aimscope.reading.atomic_write import is_read_only
from aimscope.reading.diagnostics import InputError, input_error
from aimscope.reading.files import read_text
from aimscope_app.model.editor import Editor
from aimscope_app.model.jobs import Cancelled

ANSWER = QMessageBox.StandardButton


def belongs_to_aimscope(path: Path) -> bool:
    return path.resolve().is_relative_to(SCENES.resolve())


def choose_destination(editor: Editor, parent: QWidget, *, ask: bool = False) -> Path | None:
    """The scene's own file if it can be written; None if the user backs out. Raises InputError."""
    path = editor.session.loaded.path
    locked = belongs_to_aimscope(path) or is_read_only(path) or is_read_only(path.parent)
    if editor.text_on_disk is not None and not locked and not ask:
        return path
    title, offered = (
        ("This scene cannot be changed. Save a copy", Path.home() / path.name) if locked else ("Save the scene", path)
    )
    return ask_for_destination(parent, title, offered)


def ask_for_destination(parent: QWidget, title: str, offered: Path) -> Path | None:
    """A name for a scene file; None if the user backs out. Raises InputError."""
    if not (chosen := QFileDialog.getSaveFileName(parent, title, str(offered), f"Scenes (*{SCENE_SUFFIX})")[0]):
        return None
    # Folders are searched for this ending. Adding it must not overwrite a file that the dialog never asked about.
    copy = Path(re.sub(r"(?i)(\.scene)?(\.json)?$", "", chosen, count=1) + SCENE_SUFFIX)
    if belongs_to_aimscope(copy) or (copy != Path(chosen) and copy.exists()):
        raise input_error(
            "That file is already there, or is one of Aimscope's own. Choose another name or folder.", copy
        )
    return copy


def save_scene(editor: Editor, parent: QWidget, destination: Path, edited: Json | None = None) -> bool:
    """With `edited`, that edit is made only if it is saved. False if the user backs out. Raises InputError."""
    source = editor.session.loaded.path
    value = edited or editor.value
    try:
        document, losses = editor.run_blocking("Saving", lambda _: editor.document(value, destination)), []
    except Cancelled:
        return False
    if destination == source and source.is_file() and editor.text_on_disk not in (None, read_text(source)):
        losses.append("The file has been changed by something else, and saving replaces those changes.")
    if document.lost_comments:
        losses.append("Part of the file has to be written out afresh, which loses its comments there.")
    question = "\n".join([*losses, "Save all the same?"])
    if (
        losses
        and QMessageBox.question(parent, "Save", question, ANSWER.Save | ANSWER.Cancel, ANSWER.Cancel) != ANSWER.Save
    ):
        return False
    if not editor.edit("Saving a check", value):
        return False
    try:
        copy_pictures(source, destination)
        document.save()
    except InputError:
        if edited:  # Or trying again would make it twice.
            editor.history.undo()
        raise
    editor.note_saved(document)
    return True
