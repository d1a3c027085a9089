import numpy as np
import pytest
from PySide6.QtCore import QPoint

from driver import pixels_of
from halls import block, divider, hall, item, solid
from writer.project import move
from writer.solids import box


@pytest.fixture
def street(project):
    """A map with a cup behind a doorway, and a crate that is not yet in it. The cup's mesh has too little collision."""
    # It is wider than the floor, or the player could jump round its end.
    wall = [box((-8, -800, 0), (8, -50, 300)), box((-8, 50, 0), (8, 800, 300))]
    yard = project.mesh("SM_Yard", [box((-400, -300, -20), (400, 300, 0)), *wall])
    cup = project.blueprint("BP_Cup")
    mesh = project.mesh("SM_Cup", [box((-15, -15, 0), (15, 15, 30))], [box((-6, -6, 0), (6, 6, 30))])
    cup.component("Mesh", "StaticMeshComponent", StaticMesh=mesh)
    project.level = level = project.map("Street")
    level.mesh("Yard", yard)
    level.player_start((-300, 0, 92))
    level.blueprint("Cup", cup, (350, 0, 100))
    project.crate = level.mesh("Crate", project.mesh("SM_Crate", [box((-45, -45, 0), (45, 45, 190))]), (-200, 200, 0))
    project.map("Menu").player_start((0, 0, 92))
    project.settings(classes={"BP_Cup": {"interactable": True}})
    project.save()
    return project


def look(app, project):
    app.open(project.descriptor)
    app.until(lambda: app.model.project.looked_at)
    return app.window.documents.project.page


def rows(tree):
    items = map(tree.topLevelItem, range(tree.topLevelItemCount()))
    return [[each.text(column) for column in range(tree.columnCount())] for each in items]


def click_first_row(app, tree):
    app.click(tree.viewport(), tree.visualItemRect(tree.topLevelItem(0)).topLeft() + QPoint(60, 8))
    app.settle()


def test_the_page_tells_what_broke_and_leads_there_and_back(launch, street):
    app = launch()
    page = look(app, street)
    assert page.isVisible() and not app.player.isVisible()
    assert rows(page.maps.tree)[0] == ["Menu", "", "", "", "Nothing to interact with"]
    assert rows(page.maps.tree)[1][:4] == ["Street", "0", "0", "1"]
    assert rows(page.props.tree)[0][::4] == ["BP_Cup", "bare-surface"]
    assert "Give SM_Cup as its collision a box" in page.props.advice.text()
    assert page.verdict.text().startswith("This is the first look.")
    app.window.close()

    move(street.crate, (-55, 0, 0))
    street.save()
    app = launch()
    assert app.model.preferences.last_project() == street.descriptor.resolve()
    page = look(app, street)
    effect, note = rows(page.effects)
    assert effect == ["New", "Street", "Crate moved 247 cm, which affects Cup"]
    assert note[0] == "Note" and "the player's own trace was not found" in note[2]
    assert rows(page.maps.tree)[1][:4] == ["Street", "0", "1", "1"]

    click_first_row(app, page.effects)
    switch = app.window.documents.project.switch
    assert app.player.isVisible() and switch.isVisible() and not page.isVisible()
    assert app.session.display.selection.actor == "Cup"
    after = app.pixels(app.observer)
    app.click(switch.before)
    before = pixels_of(switch.pictures[1].pixmap().toImage())
    assert 0.001 < (np.abs(before - after).max(axis=2) > 40).mean() < 0.5
    assert app.session.world.pivot("Crate") == (-55, 0, 0)
    app.click(switch.after)
    assert not any(picture.isVisible() for picture in switch.pictures)

    app.click(switch.back)
    app.until(lambda: page.isVisible() and app.model.project.looked_at)
    assert rows(page.effects) == [effect, note]
    app.click(page.seen)
    app.click(page.look)
    app.until(lambda: app.model.project.looked_at and not app.model.project.job.is_busy)
    assert rows(page.effects) == []
    assert page.verdict.text().startswith("Nothing has changed that a player would notice.")


def test_a_damaged_last_look_is_said_and_is_never_taken_for_no_change(launch, street):
    app = launch()
    look(app, street)
    for file in (app.model.preferences.folder / "last-look").iterdir():
        file.write_bytes(file.read_bytes()[:50])
    page = look(app, street)
    assert page.verdict.text() == "Not every map could be compared."
    assert "is damaged" in rows(page.effects)[0][2]


def test_the_audit_follows_an_edit_and_says_what_it_did(launch, write_scene):
    crate = {**solid("Crate", block((-45, 45), (-45, 45), (0, 190))), "location": [-200, 200, 0]}
    document = hall(divider(100, 200), crate, {**item(500, 100, 100), "id": "Cup"})
    app = launch(write_scene(document))
    audit = app.model.audit
    audit.run()
    app.until(lambda: audit.result)
    assert audit.result.findings == []

    def move_the_crate(location):
        actors = [
            each | {"location": location} if each["id"] == "Crate" else each
            for each in app.model.editor.value["actors"]
        ]
        app.edit("Moving", app.model.editor.value | {"actors": actors})
        assert app.panels.audit.summary.text().startswith("The scene has changed")
        app.until(lambda: not audit.is_stale)

    move_the_crate([-55, 0, 0])
    assert app.panels.banner.full_text == "This move cut off 2 items: Cup, Item."
    app.click(app.panels.banner.offer)
    assert app.session.display.selection.actor == "Cup"
    move_the_crate([-300, -200, 0])
    assert app.panels.banner.full_text == "This move mended 2 findings: Cup, Item."
    move_the_crate([-310, -200, 0])
    assert app.panels.banner.isHidden()
    assert audit.result.worked_out == ()

    app.session.change({"MinAimDot": 0.5})
    assert app.panels.audit.summary.text() == "This audit had other settings: MinAimDot=0.85."


def test_the_audit_follows_a_save_in_unreal(launch, street):
    app = launch(street.level.file)
    app.model.audit.run()
    app.until(lambda: app.model.audit.result and app.model.watcher.project.is_watching.is_set())
    move(street.crate, (-55, 0, 0))
    street.save(street.level.package)
    app.until(lambda: app.model.audit.result.findings)
    assert app.panels.banner.full_text == "This move cut off 1 item: Cup."


def test_comparing_settings_covers_the_whole_level(launch):
    app = launch("dresser")
    app.session.move_player(app.state.view._replace(rotation=(80.0, 0.0, 0.0)))
    app.session.change({"server": "re-resolve"})
    app.workspace.compare()
    dialog = app.workspace.comparison
    app.until(lambda: dialog.is_settled and dialog.effects.topLevelItemCount())
    assert "server changed from validate to re-resolve" in rows(dialog.effects)[0][2]
    dialog.effects.itemClicked.emit(dialog.effects.topLevelItem(0), 0)
    assert app.state.view.rotation[0] < 0
    dialog.close()


def test_the_definitions_have_their_figures_as_columns_and_a_filter(launch, write_scene):
    assets = {"SM_Cup": {"collision": [{"sphere": 9}]}, "SM_Ghost": {"collision": [], "visual": [{"sphere": 9}]}}
    pickup = [{"type": "Pickup", "scope": ["actor"]}]
    listed = [{"id": name[3:], "meshes": [{"id": "body", "asset": name}], "capabilities": pickup} for name in assets]
    app = launch(write_scene(hall(definitions=listed, assets=assets)))
    browser = app.show(app.panels.definitions)
    app.until(lambda: len(app.model.definition_verdicts.by_id) == 2)
    cells = [[browser.model.index(row, column).data() for column in range(4)] for row in range(2)]
    assert cells == [["Cup", "100%", "0%", "ok"], ["Ghost", "0%", "0%", "no-collision"]]
    browser.filter.setCurrentText("with findings")
    assert [listing.id for listing in browser.model.listings] == ["Ghost"]
