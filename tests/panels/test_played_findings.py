"""The findings about how a level is played, and the reach map's doors and one-way falls, in the real window."""

import json

from PySide6.QtCore import Qt

from aimscope.checks.steps import SetOpen
from aimscope.game.gameplay.features.inventory import bag_of
from aimscope.scene.actors import Name
from gated_rooms import row_of_cells
from halls import HALLS, block, hall, item, solid

Key = Qt.Key


def pit():
    document = hall(thing=item(400, -200, -195))
    floors = [block((-500, 0), (-300, 300), (-400, 0)), block((0, 600), (100, 300), (-400, 0))]
    document["actors"][0] = solid("Floor", *floors)
    document["actors"].append(solid("Bottom", block((0, 600), (-300, 100), (-400, -200))))
    return document


def go_to(app, code):
    """Audits the scene, clicks the first row with that code, and returns its finding."""
    app.key(Key.Key_F7)
    app.until(lambda: app.model.audit.result)
    tree = app.panels.audit.tree
    row = tree.findItems(f": {code}", Qt.MatchFlag.MatchEndsWith)[0]
    tree.scrollToItem(row)
    app.click(tree.viewport(), tree.visualItemRect(row).center())
    return next(finding for finding in app.model.audit.result.findings if str(finding.code) == code)


def marks(app):
    return app.panels.views.observer.frame().on_the_floor


def test_a_soft_lock_is_played_and_kept_as_a_check_that_fails_once_the_key_is_kept(launch, write_scene, aimscope):
    path = write_scene(row_of_cells(2, keys=1).document())
    app = launch(path)
    go_to(app, "soft-lock")
    assert "Start" in [label.text for label in marks(app).labels]
    app.click(app.panels.audit.play)
    app.until(lambda: not app.model.checks.is_busy)
    assert list(app.model.checks.results.values()) == [[]]
    assert (app.state.executed[0], bag_of(app.session.simulation).totals()) == ("Key:Pickup", {})

    app.click(app.panels.audit.keep)
    app.menu("file.save")
    assert aimscope("check", path)[1].endswith("1 passed, 0 failed\n")
    assert "inventory.consume" in path.read_text()
    mended = json.loads(path.read_text().replace("inventory.consume", "inventory.give"))
    assert aimscope("check", write_scene(mended))[0] == 1


def test_a_trap_shows_its_drop_until_the_game_restarts_and_the_reach_map_marks_it_too(launch, write_scene):
    app = launch(write_scene(pit()))
    go_to(app, "trap")
    assert not app.panels.audit.play.isEnabled()
    last = marks(app).lines[-1]
    assert (marks(app).labels[0].text, last.start[2] - last.end[2] > 150) == ("No way back", True)
    app.menu("game.restart")
    assert marks(app) is None

    app.session.display.select(Name("Item"))
    app.key(Key.Key_R)
    app.until(lambda: app.model.reach.overlay)
    assert [label.text for label in marks(app).labels].count("No way back") == 1
    assert {"Ring: got from here", "Thick: one way"} <= {line.text for line in marks(app).legend}


def test_going_to_a_finding_shuts_the_doors_that_it_does_not_have_open(launch, write_scene):
    document = HALLS["door"][0](0.5)
    document["actors"].append(item(-300, 0, 2000) | {"id": "High"})
    app = launch(write_scene(document))
    app.session.apply(SetOpen(Name("Gate", "leaf"), True))
    go_to(app, "unreachable")
    assert app.session.simulation.movers.at_other_end() == {}


def test_the_reach_map_follows_the_doors_as_they_are_now(launch, write_scene):
    app = launch(write_scene(HALLS["door"][0](0.5)))
    app.session.display.select(Name("Item"))
    app.key(Key.Key_R)
    app.until(lambda: "must open Gate/leaf" in app.model.reach.sentence)
    app.session.apply(SetOpen(Name("Gate", "leaf"), True))
    app.until(lambda: "can simply walk there" in app.model.reach.sentence)
