"""Writing the open scene: where to, and the questions that come first."""

import re
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from aimscope.bundled import SCENE_SUFFIX, SCENES
from aimscope.checks.pictures import copy_pictures
from aimscope.editing.values import Json
from aimscope.files.atomic_write import is_read_only
from aimscope.files.diagnostics import InputError, input_error
from aimscope.files.reading import read_text
from aimscope.scene.json.document import SceneDocument
from aimscope_app.model.editor import Editor
from aimscope_app.model.jobs import Cancelled
from aimscope_app.model.operations import BlockingWork

ANSWER = QMessageBox.StandardButton


def belongs_to_aimscope(path: Path) -> bool:
    """Returns whether a path lies in the folder of the bundled scenes, which is never written to."""
    return path.resolve().is_relative_to(SCENES.resolve())


def choose_destination(editor: Editor, parent: QWidget, *, ask: bool = False) -> Path | None:
    """Returns the file to save the scene in: its own if it has one that can be written, else one that the user names.

    With `ask`, the user names one in any case. Returns None if they back out. Raises InputError.
    """
    path = editor.session.loaded.path
    if belongs_to_aimscope(path) or is_read_only(path) or is_read_only(path.parent):
        return ask_for_destination(parent, "This scene cannot be changed. Save a copy", Path.home() / path.name)
    if ask or editor.text_on_disk is None:
        return ask_for_destination(parent, "Save the scene", path)
    return path


def ask_for_destination(parent: QWidget, title: str, offered: Path) -> Path | None:
    """Asks for the name of a scene file, and returns it with the ending of one, or None if the user backs out.

    Raises InputError if it lies among the bundled scenes, or if adding the ending leads to a file that exists.
    """
    chosen, _ = QFileDialog.getSaveFileName(parent, title, str(offered), f"Scenes (*{SCENE_SUFFIX})")
    if not chosen:
        return None
    # Folders are searched for this ending. Adding it must not overwrite a file that the dialog never asked about.
    stem = re.sub(r"(?i)(\.scene)?(\.json)?$", "", chosen, count=1)
    destination = Path(stem + SCENE_SUFFIX)
    if belongs_to_aimscope(destination) or (destination != Path(chosen) and destination.exists()):
        message = "That file is already there, or is one of Aimscope's own. Choose another name or folder."
        raise input_error(message, destination)
    return destination


def _losses(editor: Editor, document: SceneDocument, destination: Path) -> list[str]:
    """Returns a sentence for each thing that saving the document would destroy. Raises InputError."""
    source = editor.session.loaded.path
    losses = []
    if destination == source and source.is_file() and editor.text_on_disk not in (None, read_text(source)):
        losses.append("The file has been changed by something else, and saving replaces those changes.")
    if document.lost_comments:
        losses.append("Part of the file has to be written out afresh, which loses its comments there.")
    return losses


async def save_scene(editor: Editor, parent: QWidget, destination: Path, edited: Json | None = None) -> bool:
    """Writes the scene to `destination`, and copies its pictures there. It first asks if that would destroy anything.

    `edited` is saved in place of the editor's JSON, and becomes an edit only if it is saved. Returns False if the user
    backs out or that edit is refused. Raises InputError.
    """
    source = editor.session.loaded.path
    value = edited or editor.value
    try:
        document = await BlockingWork("Saving", lambda _: editor.document(value, destination))
    except Cancelled:
        return False
    if losses := _losses(editor, document, destination):
        question = "\n".join([*losses, "Save all the same?"])
        answer = QMessageBox.question(parent, "Save", question, ANSWER.Save | ANSWER.Cancel, ANSWER.Cancel)
        if answer != ANSWER.Save:
            return False
    if not await editor.apply("Saving a check", value):
        return False
    try:
        copy_pictures(source, destination)
        document.save()
    except InputError:
        if edited:  # Or trying again would make it twice.
            await editor.undo()
        raise
    editor.note_saved(document)
    return True
