"""The Audit and Checks tabs say what a build would: on files that were not read, on edits, and on no target."""

import json

from PySide6.QtWidgets import QInputDialog

from driver import Key
from levels_to_judge import GETS_THE_KEY, room, scene_over
from writer.project import move


def rows(tree):
    items = map(tree.topLevelItem, range(tree.topLevelItemCount()))
    return [[item.text(column) for column in range(min(tree.columnCount(), 3))] for item in items]


def audited(app):
    app.key(Key.Key_F7)
    app.until(lambda: app.model.audit.result)
    return app.panels.audit


def choose(app, tree, row):
    app.click(tree.viewport(), tree.visualItemRect(tree.topLevelItem(row)).center())


def test_a_check_passes_with_your_edits_until_unreal_has_them(launch, project):
    level = room(project, None)
    key = level.definition("Key", "Key", (100, 0, 2000))
    app = launch(scene_over(level, checks=[GETS_THE_KEY], overrides={"Key": {"location": [100, 0, 100]}}))
    panel = app.show(app.panels.checks)
    app.click(panel.run_all)
    app.until(lambda: rows(panel.tree)[0][1])
    verdict = rows(panel.tree)[0][1]
    assert verdict.startswith("passes with your edits") and "Key: Transform > Location" in verdict
    assert panel.summary.text() == "0 passed, 0 failed\n1 with your edits"

    choose(app, panel.tree, 0)
    app.click(panel.play)
    assert rows(panel.tree)[0][1] == ""
    app.until(lambda: rows(panel.tree)[0][1])
    assert rows(panel.tree)[0][1] == verdict

    move(key, (100, 0, 100))
    project.save(level.package)
    app.until(lambda: rows(panel.tree)[0][1] == "passed")
    assert panel.summary.text() == "1 passed, 0 failed"


def test_a_file_that_was_not_read_fails_both_tabs_until_its_cause_is_accepted(launch, project, aimscope, monkeypatch):
    level = room(project)
    level.mesh("Statue", "/Game/Meshes/SM_Statue.SM_Statue", (100, 100, 90))
    app = launch(path := scene_over(level, checks=[GETS_THE_KEY]))
    app.click(app.show(app.panels.checks).run_all)
    app.until(lambda: "SM_Statue" in rows(app.panels.checks.tree)[0][1])

    panel, view = audited(app), app.state.view
    [[kind, cause, text]] = rows(panel.tree)
    assert (kind, cause, "/Game/Meshes/SM_Statue" in text) == ("error: unreadable", "missing-file", True)
    choose(app, panel.tree, 0)
    assert (app.state.view, panel.keep.isEnabled()) == (view, False)
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("It is <b>art</b>.", True))
    app.click(panel.accept)
    app.until(lambda: rows(panel.tree)[0][0] == "accepted: unreadable")
    app.menu("file.save")
    accepted = {"code": "unreadable", "cause": "missing-file", "reason": "It is <b>art</b>."}
    assert (json.loads(path.read_text("utf-8"))["acceptedFindings"], aimscope("audit", path)[0]) == ([accepted], 0)
    app.click(app.show(app.panels.checks).run_all)
    app.until(lambda: rows(app.panels.checks.tree)[0][1] == "passed")


def test_with_no_target_it_says_what_the_command_says(launch, project, aimscope):
    panel = audited(launch(path := scene_over(room(project, None))))
    [[kind, _, text]] = rows(panel.tree)
    assert (kind, panel.summary.text()) == ("error", "There is no target to audit.")
    assert "None of the level's 2 actors" in text and text in aimscope("audit", path)[2]


def test_an_error_that_only_an_edit_cures_is_listed_and_so_is_an_acceptance_of_a_lost_actor(launch, project):
    gone = [{"code": "cut-off", "actor": "Trophy", "reason": "So."}]
    app = launch(scene_over(room(project, (100, 0, 2000)), overrides={"Key": None}, acceptedFindings=gone))
    panel = audited(app)
    error, warning = rows(panel.tree)
    assert (error[:2], "Key: Delete this actor" in error[2]) == (["error: unreachable", "Key"], True)
    assert (warning[0], "Trophy" in warning[2]) == ("warning", True)
    choose(app, panel.tree, 0)
    assert (panel.keep.isEnabled(), panel.accept.isEnabled()) == (False, True)
