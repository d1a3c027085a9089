"""The audit's rows: their Apply buttons, and their caveats."""

from PySide6.QtWidgets import QApplication

from aimscope.bundled import SCENES
from builders import scene, scenery, target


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
    assert f"\nNot sure: {caveat}" in app.panels.audit.tree.topLevelItem(0).text(2)
