"""Openings, reloads, edits and saves that overlap, with no window. Gates hold the workers in a chosen order."""

import json

import pytest
from PySide6.QtCore import QSettings, QTimer

from aimscope.editing.values import with_value
from aimscope_app.model import editor as editor_module
from aimscope_app.model import opener as opener_module
from aimscope_app.model.app_model import AppModel
from aimscope_app.model.jobs import Job
from aimscope_app.model.preferences import Preferences
from aimscope_app.model.recovery import LostWork
from builders import scene, target


def box_at(x, name="Box"):
    return scene(target(name, [x, 0, 0]))


class User:
    """Works an AppModel. `answer` is what they say about unsaved edits, and `told` has what they were asked or told."""

    def __init__(self, model, qtbot):
        self.model, self.editor, self.opener, self.queue = model, model.editor, model.opener, model.operations
        self.qtbot, self.answer, self.told = qtbot, "cancel", []
        self.opener.ask_to_discard = self._ask
        self.opener.failed.connect(lambda *_: self.told.append("failed"))
        self.opener.changed_elsewhere.connect(lambda: self.told.append("changed elsewhere"))
        self.editor.refused.connect(lambda _: self.told.append("refused"))

    async def _ask(self):
        self.told.append("asked")
        if self.answer == "save":
            await self.save()
        return self.answer != "cancel"

    async def save(self):
        document = self.editor.document(self.editor.value, self.model.session.loaded.path)
        document.save()
        self.editor.note_saved(document)

    def settle(self):
        self.qtbot.waitUntil(lambda: self.queue.is_idle, timeout=300_000)

    def run(self, operation):
        self.queue.submit(operation)
        self.settle()

    def start_moving(self, x):
        self.editor.edit("Move", with_value(self.editor.value, ("actors", 0, "location"), [x, 0, 0]))

    def move(self, x):
        self.start_moving(x)
        self.qtbot.waitUntil(lambda: self.sees[1] == x, timeout=300_000)

    @property
    def sees(self):
        """The name and the x of the one actor, on which the editor and the game must agree."""
        [written], [shown] = self.editor.value["actors"], self.model.session.world.scene.actors
        assert (written["id"], written["location"][0]) == (shown.id, shown.local.location[0])
        return shown.id, shown.local.location[0]


@pytest.fixture
def path(write_scene):
    return write_scene(box_at(100))


@pytest.fixture
def other(write_scene):
    return write_scene(box_at(500, "Other"), "other.scene.json")


@pytest.fixture
def user(qtbot, tmp_path, path):
    model = AppModel(Preferences(QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)))
    model.operations.patience_s = 0
    model.watcher.blockSignals(True)  # Each test says when a change is noticed.
    user = User(model, qtbot)
    user.run(model.opener.open(path))
    yield user
    model.shut_down()
    model.deleteLater()


@pytest.fixture
def start_opening(user, hold):
    def start(source):
        gate = hold(opener_module, "prepare")
        user.queue.submit(user.opener.open(source))
        gate.wait_until_reached()
        return gate

    return start


@pytest.fixture
def start_reloading(user, hold):
    def start():
        gate = hold(opener_module, "read_again")
        user.queue.submit(user.opener.reload())
        gate.wait_until_reached()
        return gate

    return start


def test_a_failed_opening_leaves_the_scene_its_edits_and_its_history(user, write_scene):
    user.move(110)
    simulation, user.answer = user.model.session.simulation, "discard"
    user.run(user.opener.open(write_scene("{", "broken.scene.json")))
    assert (user.sees, user.editor.is_modified, user.told) == (("Box", 110), True, ["asked", "failed"])
    assert user.model.session.simulation is simulation
    user.run(user.editor.undo())
    assert (user.sees, user.editor.is_modified) == (("Box", 100), False)


def test_a_cancelled_opening_never_arrives(user, other, start_opening):
    opening = start_opening(other)
    user.queue.cancel_background_work()
    opening.finish()
    assert (user.sees, user.told, user.queue.is_idle) == (("Box", 100), [], True)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_of_two_openings_only_the_later_is_shown(user, other, write_scene, hold, monkeypatch, order):
    paths, gates, shown = [other, write_scene(box_at(700, "Last"), "last.scene.json")], [hold(), hold()], []
    prepare = opener_module.prepare

    def held(source, *arguments):
        loaded = prepare(source)
        gates[paths.index(source)].pass_through()
        return loaded

    monkeypatch.setattr(opener_module, "prepare", held)
    user.opener.shown.connect(lambda loaded, _: shown.append(loaded.path))
    for source in paths:
        user.queue.submit(user.opener.open(source))
    for index in order:
        gates[index].finish()
    assert (user.sees, shown, user.queue.is_idle) == (("Last", 700), paths[1:], True)


@pytest.mark.parametrize(
    ("end", "seen"), [("opens", ("Other", 500)), ("fails", ("Box", 120)), ("cancel", ("Box", 120))]
)
def test_a_change_on_disk_waits_for_an_opening_and_is_followed_unless_the_scene_goes(
    user, other, write_scene, start_opening, end, seen
):
    if end == "fails":
        other.write_text("{")
    opening = start_opening(other)
    write_scene(box_at(120))
    user.opener.note_scene_file_changed()
    assert user.sees == ("Box", 100)
    if end == "cancel":
        user.queue.cancel_background_work()
    opening.finish()
    user.settle()
    assert user.sees == seen


def test_a_second_change_on_disk_during_a_reload_is_followed_too(user, write_scene, start_reloading):
    write_scene(box_at(120))
    reloading = start_reloading()
    write_scene(box_at(130))
    user.opener.note_scene_file_changed()
    reloading.release()
    user.settle()
    assert user.sees == ("Box", 130)


def test_a_reload_does_not_bring_back_a_mesh_that_changed_while_it_ran(user, write_scene, start_reloading):
    def save_mesh(size):
        return write_scene(f"v 0 0 0\nv {size} 0 0\nv 0 9 0\nf 1 2 3\n", "a.obj")

    save_mesh(2)
    user.run(user.opener.open(write_scene(scene(target("Box", [100, 0, 0], {"mesh": "a.obj"})))))
    reloading = start_reloading()
    user.opener.note_content_changed({save_mesh(80)})
    reloading.release()
    user.settle()
    assert user.model.session.world.actor("Box").primitives[0].geometry.bounds.extent[0] == 40


def test_a_change_on_disk_during_an_edit_does_not_replace_it(user, write_scene, hold):
    reading = hold(editor_module, "read_again")
    user.start_moving(110)
    write_scene(box_at(120))
    user.opener.note_scene_file_changed()
    reading.finish()
    assert (user.sees, user.told, user.queue.is_idle) == (("Box", 110), ["changed elsewhere"], True)


@pytest.mark.parametrize(
    ("answer", "x", "is_modified", "x_on_disk"),
    [("cancel", 110, True, 120), ("discard", 120, False, 120), ("save", 110, False, 110)],
)
def test_an_edit_during_a_reload_is_asked_about(
    user, path, write_scene, start_reloading, answer, x, is_modified, x_on_disk
):
    write_scene(box_at(120))
    reloading, user.answer = start_reloading(), answer
    user.move(110)
    reloading.finish()
    assert (user.sees, user.editor.is_modified, user.told) == (("Box", x), is_modified, ["asked"])
    assert json.loads(path.read_text())["actors"][0]["location"][0] == x_on_disk


@pytest.mark.parametrize(("answer", "seen"), [("cancel", ("Box", 110)), ("save", ("Other", 500))])
def test_an_opening_that_ends_during_an_edit_waits_and_then_asks(user, other, hold, start_opening, answer, seen):
    opening, reading, user.answer = start_opening(other), hold(editor_module, "read_again"), answer
    user.start_moving(110)
    opening.finish()
    assert (user.sees, user.told) == (("Box", 100), [])
    reading.finish()
    assert (user.sees, user.told) == (seen, ["asked"])


def test_a_reload_that_a_save_overtakes_is_dropped(user, start_reloading):
    reloading = start_reloading()
    user.move(110)
    user.queue.submit(user.save())
    reloading.finish()
    assert (user.sees, user.editor.is_modified, user.told) == (("Box", 110), False, [])


def test_an_edit_made_from_a_scene_that_has_changed_by_its_turn_is_refused(user, hold):
    reading = hold(editor_module, "read_again")
    user.start_moving(110)
    user.editor.edit("Renaming", user.editor.value | {"name": "It would move the box back"})
    stale = user.editor.value
    user.editor.edit_on_a_worker("Fitting", lambda: stale | {"name": "So would this"})
    reading.finish()
    assert (user.sees, user.told, len(user.editor.history)) == (("Box", 110), ["refused", "refused"], 1)


def test_an_edit_that_waits_behind_a_reading_of_content_is_applied(user, path, hold):
    reading = hold(editor_module, "read_again")
    user.opener.note_content_changed({path.with_name("a.obj")})
    user.start_moving(110)
    reading.release()
    user.settle()
    assert (user.sees, user.told) == (("Box", 110), [])


def test_an_undo_during_an_edit_takes_back_that_edit(user, hold):
    user.move(110)
    reading = hold(editor_module, "read_again")
    user.start_moving(120)
    user.queue.submit(user.editor.undo())
    reading.release()
    user.settle()
    assert user.sees == ("Box", 110)
    user.run(user.editor.redo())
    assert user.sees == ("Box", 120)


def test_a_cancelled_edit_changes_nothing(user, hold):
    reading = hold(editor_module, "read_again")
    user.start_moving(110)
    user.queue.cancel_blocking_work()
    reading.finish()
    assert (user.sees, user.editor.is_modified, user.editor.history) == (("Box", 100), False, [])


def test_shutting_down_in_the_middle_stops_everything(user, other, hold, start_opening):
    opening, reading = start_opening(other), hold(editor_module, "read_again")
    user.start_moving(110)
    user.model.audit.run()
    user.model.shut_down()
    opening.finish()
    reading.finish()
    assert (user.sees, user.told, user.queue.is_idle) == (("Box", 100), [], True)
    assert [job for job in user.model.findChildren(Job) if job.is_busy] == []
    assert [timer for timer in user.model.findChildren(QTimer) if timer.isActive()] == []


def test_restored_work_is_unsaved_also_where_it_undid_a_save(user, path):
    user.move(110)
    user.run(user.save())
    user.run(user.editor.undo())
    editor, user.answer = user.editor, "discard"
    work = LostWork(path.with_name("lost.json"), editor.session.loaded.origin, editor.value, path, editor.text_on_disk)
    user.run(user.opener.restore(work))
    assert (user.sees, editor.is_modified) == (("Box", 100), True)


def test_kept_edits_come_back_whole_and_so_do_those_of_the_first_release(user, write_scene, tmp_path):
    path = write_scene({"format": 1, "actors": [{"id": name} for name in "ABCDEF"]})
    user.run(user.opener.open(path))
    editor, recovery, folder = user.editor, user.model.recovery, tmp_path / "recovery"
    a, _, c, d, e, f = editor.value["actors"]
    user.run(editor.apply("Shuffle", editor.value | {"actors": [a, d, e, {"id": "New"}, c, f], "name": "Tür"}))
    user.qtbot.waitUntil(lambda: any(folder.glob("*.json")), timeout=90_000)
    recovery.lock.unlock()
    first_release = {"origin": [str(path), "{}", True], "edited": {"name": "Old"}, "path": str(path), "onDisk": "{ }"}
    (folder / "z.json").write_text(json.dumps(first_release))
    ours, theirs = recovery.lost_work()
    assert (ours.value, ours.origin.text, ours.text_on_disk) == (editor.value, path.read_text(), path.read_text())
    assert (theirs.value, theirs.origin.text, theirs.text_on_disk) == ({"name": "Old"}, "{}", "{ }")
    ours.discard()
    assert [file.name for file in folder.iterdir()] == ["z.json"]
