import json

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from aimscope.checks.timeline.to_check import check_from
from aimscope.game.explain.overlay.marks import WHITE
from aimscope.game.gameplay.features.inventory import bag_of, open_container
from aimscope.geometry.transforms import look_at
from aimscope.scene.actors import Name
from driver import Key, count_color


def look(app, point):
    view = app.state.view
    app.session.move_player(view._replace(rotation=look_at(view.location, point)))


def newest_story(app):
    return app.show(app.panels.events).topLevelItem(0).text(2)


def test_holding_e_to_the_end_opens_the_container_and_scrubbing_takes_it_all_back(launch):
    app = launch("container")
    app.key(Key.Key_E, True)
    app.until(lambda: app.panels.cards.isVisible())
    app.key(Key.Key_E, False)
    assert newest_story(app) == "handled. Carton opens."
    opened = app.state.tick
    app.session.playback.advance(2)

    app.click(app.panels.cards.buttons[0])
    player = app.show(app.panels.player)
    player.tree.setCurrentItem(player.tree.topLevelItem(0).child(0))
    app.click(player.buttons["use"])
    app.click(player.buttons["drop"])
    assert player.tree.topLevelItem(1).child(0).text(1) == "+350"
    assert app.show(app.panels.outliner).model.index_of(Name("CannedBeans_dropped1")).isValid()
    app.key(Key.Key_1)
    app.key(Key.Key_E)
    assert (app.panels.cards.isVisible(), app.session.world.holds("Carton")) == (False, False)
    assert app.pixels(app.observer).any()
    steps = check_from(app.session.playback.recording, 0, app.state.tick, "")["steps"]
    assert {"take": "CannedBeans"} in steps
    assert '"attributes": {"SetByCaller.Calories": 350.0}' in json.dumps(steps)

    app.session.playback.seek(opened)
    game = app.session.simulation
    assert (open_container(game), bag_of(game).totals(), game.world.holds("CannedBeans_dropped1")) == (
        "Carton",
        {},
        False,
    )
    assert (app.panels.cards.buttons[0].text(), player.tree.topLevelItem(1).childCount()) == (
        "1   Take 2 × Canned Beans",
        0,
    )
    assert newest_story(app) == "handled. Carton opens."


def test_letting_go_early_cancels_and_the_ring_shows_until_then(launch):
    app = launch("container")
    app.session.clock.stop()
    app.session.display.set_layers(draw=0, ranks=False)

    def ring():
        x, y = app.player.width() // 2, app.player.height() // 2
        return count_color(app.pixels(app.player)[y - 26 : y + 26, x + 16 : x + 26], WHITE)

    app.key(Key.Key_E, True)
    app.session.playback.advance(30)
    assert ring() > 60
    app.key(Key.Key_E, False)
    app.session.playback.advance(90)
    assert (ring(), app.state.served) == (0, None)
    assert newest_story(app) == "Cancelled after 0.50 s of 1.00: E was let go."


def test_the_door_is_unlocked_through_its_dialogue(launch):
    app = launch("locked-door")
    cards = app.panels.cards
    app.key(Key.Key_E)
    assert [button.isEnabled() for button in cards.buttons] == [False, True]
    app.key(Key.Key_1)
    app.key(Key.Key_2)
    assert not cards.isVisible()
    for point in ((116, -76, 88), (146, -10, 115)):
        look(app, point)
        app.key(Key.Key_E)
    QApplication.processEvents()
    app.click(cards.buttons[0])
    assert [button.text() for button in cards.buttons] == ["1   Continue"]
    app.key(Key.Key_1)
    app.session.playback.advance(120)
    assert (cards.isVisible(), bag_of(app.session.simulation).totals()) == (False, {})
    assert list(app.session.simulation.movers.displaced(frozenset(["Door"])).values()) == [95]


def test_the_console_sets_variables_tunables_and_rules(app):
    console = app.panels.console
    app.key(Key.Key_QuoteLeft)
    assert console.hasFocus()

    def enter(line):
        QTest.keyClicks(console, line)
        console.completer().popup().hide()
        QTest.keyClick(console, Qt.Key.Key_Return)
        QApplication.processEvents()
        return app.window.status.currentMessage()

    for line in ("alis.interaction.draw 1", "alis.Interaction.Debug 1", "MinAimDot=0.5", "server re-resolve"):
        enter(line)
    assert (app.session.display.layers.draw, app.panels.log.logging, app.state.executed) == (1, True, ())
    assert app.state.settings.differences() == {"MinAimDot": 0.5, "server": "re-resolve"}
    assert 'Did you mean "MinAimDot"' in enter("MinAim 1")
    console.completer().setCompletionPrefix("debug")
    assert console.completer().currentCompletion() == "alis.Interaction.Debug 0"
