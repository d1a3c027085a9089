"""The audit's rows: their Apply buttons, and their caveats."""

from PySide6.QtWidgets import QApplication

from aimscope.bundled import SCENES
from aimscope.scene.actors import Name
from builders import scene, scenery, target
from levels_to_judge import room, scene_over
from writer.solids import box


def audited(app):
    app.menu("analyse.audit")
    app.until(lambda: not app.model.audit.job.is_busy)
    return {str(finding.code): button for finding, button in app.panels.audit.apply_buttons}


def apply(app, button):
    button.click()
    app.until(lambda: app.window.isWindowModified() and not app.model.audit.is_stale)
    return [str(finding.code) for finding in app.model.audit.result.findings]


def test_advice_is_applied_cures_its_finding_and_is_ready_to_copy(launch):
    app = launch(SCENES / "cottage/Content/Maps/Cottage.umap")
    assert "taken-while-shut" not in apply(app, audited(app)["taken-while-shut"])
    tunable = app.state.settings.values["ShortCircuitRadius"]
    assert (tunable < 60, app.focus == "Key/body") == (True, False)
    app.click(app.panels.changes.copy_value)
    assert float(QApplication.clipboard().text()) == tunable
    app.menu("edit.undo")
    assert (app.state.settings.values["ShortCircuitRadius"], app.window.isWindowModified()) == (60, False)
    assert {button.isEnabled() for _, button in app.panels.audit.apply_buttons} == {False}  # They fit another scene.


def test_a_row_shows_its_caveat(launch, write_scene):
    ghost = target("Ghost", [150, 0, 0]) | {"primitives": [{"id": "body", "asset": "/Game/SM_OfUnknownSize"}]}
    app = launch(write_scene(scene(ghost, scenery("Safe", [150, 0, 0], {"box": [25, 25, 25]}))))
    audited(app)
    (_, caveat), *_ = app.model.audit.result.findings[0].caveats
    row = app.panels.audit.tree.topLevelItem(0)
    assert row.text(1).endswith("\nNot sure: stand-in mesh")
    assert (caveat in row.text(2), caveat in row.toolTip(1), caveat in row.toolTip(2)) == (False, True, True)


def test_a_name_has_the_room_that_the_first_column_does_not_need(launch, write_scene):
    app = launch(write_scene(scene(target("SM_AquariumRock_02_2", [150, 0, 900]))))
    audited(app)
    tree = app.panels.audit.tree
    needed = [tree.fontMetrics().horizontalAdvance(tree.topLevelItem(0).text(column)) for column in (0, 1)]
    assert [0 < tree.columnWidth(column) - needed[column] < 40 for column in (0, 1)] == [True, True]


def test_a_cured_error_says_so_first_and_its_meshs_row_is_ready_for_the_script(launch, project):
    level = room(project, None)
    level.mesh("Bell", project.mesh("SM_Bell", [box((-9, -9, 0), (9, 9, 18))], collision=[]), (100, 0, 100))
    bell = {"interactable": True, "primitives": {"StaticMeshComponent0": {}}}
    app = launch(scene_over(level, overrides={"Bell": bell}, actors=[scenery("Vase", [500, 0, 10])]))
    assert apply(app, audited(app)["unreachable"]) == ["unreachable"]
    panel, changes = app.panels.audit, app.panels.changes
    row = panel.tree.topLevelItem(0)
    assert (row.text(0), row.text(2).startswith("Cured here, but not yet in Unreal.")) == ("error: unreachable", True)
    assert panel.summary.text().startswith("Errors: 1 (1 cured here).")
    assert ["mesh's own space" in item.text(0) for item in changes.tree.selectedItems()] == [True]
    app.click(changes.copy_script)
    assert "makes 1 change, and leaves 1 to do by hand" in app.window.statusBar().currentMessage()
    assert changes.hint.text() == app.window.statusBar().currentMessage()


def test_caveats_are_brief_while_there_are_remedies_to_show(launch, write_scene):
    ghost = target("Ghost", [150, 0, 0]) | {"primitives": [{"id": "body", "asset": "/Game/SM_OfUnknownSize"}]}
    app = launch(write_scene(scene(ghost)))
    caveats = app.panels.answer.caveats
    whole = caveats.text()
    app.session.display.select(Name("Ghost"))
    assert (caveats.text().count("\n"), len(caveats.text()) < len(whole)) == (0, True)
    assert whole.splitlines()[0] in caveats.toolTip()
    app.session.display.select(None)
    assert caveats.text() == whole


def test_the_first_remedy_is_whole_in_a_low_area(launch, write_scene):
    app = launch(write_scene(scene(target("Box", [300, 0, 0]))))
    area, button = app.workspace.answer_area, app.panels.why.buttons[0]
    area.setFixedHeight(60)
    app.session.display.select(Name("Box"))
    app.until(button.isVisible)
    app.qtbot.wait(50)
    assert (button.visibleRegion().boundingRect(), app.panels.ladder.isVisible()) == (button.rect(), False)
