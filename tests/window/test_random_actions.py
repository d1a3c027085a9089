"""Seeded random actions on the real window. AIMSCOPE_ACTIONS=20000 with `-s` makes a long run, which watches memory."""

import faulthandler
import os
import random
import shutil
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, QPoint
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMessageBox

from aimscope.bundled import SCENES, bundled_scenes
from aimscope.editing.values import with_value
from aimscope.scene.actors import Name
from aimscope.scene.settings import RULES
from builders import ROOT
from driver import LEFT, RIGHT, Key

COUNT = int(os.environ.get("AIMSCOPE_ACTIONS", 120))
HANG_S = 180
SHELF = (ROOT / "tests" / "files" / "clean" / "shelf.t3d").read_text("utf-8")
WEIGHTS = {"fly": 22, "press": 14, "select": 10, "edit": 7, "undo": 7, "scrub": 8, "tune": 5, "switch": 9, "audit": 4}
WEIGHTS |= {"remedy": 3, "cancel": 3, "wait": 2, "open": 2, "reload": 1, "compare": 1, "check": 1, "close": 0.3}
WEIGHTS |= {"search": 3, "drop": 3, "set_up": 4, "advice": 2}
SWITCHES = (
    "layer.focus_map view.both view.both view.player view.observer dock.timeline dock.edit layer.collision"
    " game.restart game.old_bug game.reset timeline.go_live view.hide_selection view.show_all game.play"
)
TUNED = {
    "InteractionRadius": (1, 600),
    "ShortCircuitRadius": (0, 300),
    "MinAimDot": (-1, 0.999),
    "FocusSwitchHysteresis": (0, 0.9),
}


class User:
    """Each `do_` method is one action."""

    def __init__(self, launch, folder, chance):
        self.launch, self.chance = launch, chance
        self.scenes = [folder / path.name for path in bundled_scenes().values()]
        self.app = self._new_window()

    def _new_window(self):
        app = self.launch(self.chance.choice(self.scenes))
        app.window.resize(1160, 660)
        app.model.operations.patience_s = 0  # So that actions come in the middle of edits too.
        return app

    def _menu(self, *keys):
        self.app.menu(self.chance.choice(keys))

    def do_open(self):
        self.app.window.documents.open(self.chance.choice([*self.scenes, Path(__file__), SCENES]))

    def do_reload(self):
        self.app.menu("file.reload")

    def do_close(self):
        self.app.window.close()
        self.app.settle()
        if self.app.model.operations.is_shut_down:
            self.app.qtbot._request.node.qt_widgets.clear()  # pytest-qt would keep it until the end.
            self.app.window.deleteLater()
            self.app = self._new_window()

    def do_fly(self):
        view = self.chance.choice([self.app.player, self.app.player, self.app.observer])
        if view.isVisible():
            self.app.drag(
                view,
                self.chance.choice([RIGHT, RIGHT, LEFT]),
                self.chance.randint(-90, 90),
                self.chance.randint(-50, 50),
            )
        self.app.key(
            self.chance.choice([Key.Key_W, Key.Key_A, Key.Key_S, Key.Key_D, Key.Key_Left]), self.chance.random() < 0.3
        )

    def do_press(self):
        self.app.player.setFocus()
        self.app.key(
            self.chance.choice([Key.Key_E, Key.Key_E, Key.Key_1]), self.chance.choice([None, None, True, False])
        )
        self.app.session.playback.advance(self.chance.randint(0, 70))

    def do_select(self):
        if self.chance.random() < 0.5 and (view := self.app.panels.views.leading).isVisible():
            self.app.click(view, QPoint(self.chance.randrange(view.width()), self.chance.randrange(view.height())))
        elif actors := self.app.session.world.present_actors():
            self.app.session.display.select(Name(self.chance.choice(actors).id))
            if self.chance.random() < 0.4:
                self.app.menu("edit.bring_player")

    def do_edit(self):
        editor = self.app.model.editor
        if self.chance.random() < 0.5 and (actors := self.app.session.world.scene.actors):
            path = ("actors", self.chance.randrange(len(actors)), self.chance.choice(["location", "rotation", "scale"]))
            editor.edit(
                "Typing",
                with_value(editor.value, path, self.chance.choice([[0, 0, 0], [1, -2, 1], [120, 30, 90], "1,5"])),
            )
        else:
            QGuiApplication.clipboard().setText(self.chance.choice([SHELF, "BugItGo 10 0 161 -20 0 0", "nonsense"]))
            self._menu("add.box", "add.sphere", "edit.duplicate", "edit.delete", "edit.make_interactable", "edit.paste")

    def do_undo(self):
        self._menu("edit.undo", "edit.undo", "edit.redo")

    def do_scrub(self):
        playback = self.app.session.playback
        playback.seek(self.chance.randint(0, playback.recording.last_tick))
        self._menu(
            "timeline.go_live",
            "timeline.go_live",
            "timeline.take_over",
            "timeline.tick_on",
            "timeline.previous_change",
            "timeline.pause",
        )

    def do_tune(self):
        name = self.chance.choice([*RULES, *TUNED])
        self.app.session.change(
            {name: self.chance.choice(list(RULES[name])) if name in RULES else self.chance.uniform(*TUNED[name])}
        )

    def do_switch(self):
        self._menu(*SWITCHES.split())
        tabs = self.chance.choice(list(self.app.workspace.tabs.values()))
        tabs.show_page(self.chance.choice(tabs.pages))

    def do_audit(self):
        panel = self.app.panels.audit
        if self.app.model.audit.result and self.chance.random() < 0.7:
            panel.tree.setCurrentItem(panel.tree.topLevelItem(self.chance.randrange(panel.tree.topLevelItemCount())))
            self.chance.choice([panel.keep, panel.accept]).click()
        else:
            self.app.menu("analyse.audit")

    def do_remedy(self):
        if buttons := [button for button in self.app.panels.why.buttons if button.isVisible()]:
            self.chance.choice(buttons).click()

    def do_search(self):
        self.app.menu("view.search")
        box = self.app.window.menus.search
        box.field.setText(self.chance.choice(["a", "door", "key", "warning", "<b>"]))
        if box.hits and box.hits[0].kind != "Command":
            self.app.key(Key.Key_Return)

    def do_drop(self):
        model = self.app.show(self.app.panels.browser).model
        self.app.panels.browser.place_wanted.emit(model.placing_of(self.chance.choice(model.assets)))

    def do_set_up(self):
        panel, setup = self.app.panels.setup, self.app.model.class_setup
        if setup.actor is None:
            self._menu("edit.set_up_door", "edit.set_up_drawer", "edit.set_up_pickup")
        if setup.actor and setup.actor.primitives:
            primitive = self.chance.choice(setup.actor.primitives).id
            setup.set(setup.setup._replace(primitive=primitive, angle=40.0, offset=(20.0, 0.0, 0.0)))
            self.chance.choice([panel.play, panel.reverse, panel.save_actor, panel.save_class, panel.cancel]).click()

    def do_advice(self):
        if buttons := self.app.panels.audit.apply_buttons:
            self.chance.choice(buttons)[1].click()

    def do_compare(self):
        self.app.menu("analyse.compare") if self.chance.random() < 0.3 else self.app.workspace.comparison.close()

    def do_check(self):
        checks_model, checks = self.app.model.checks, self.app.session.loaded.checks
        checks_model.play(
            self.chance.choice(checks)
        ) if checks and self.chance.random() < 0.6 else checks_model.run_all()

    def do_cancel(self):
        self.chance.choice(
            [
                self.app.model.audit.job.cancel,
                self.app.model.checks.stop,
                self.app.model.operations.cancel_blocking_work,
                self.app.window.status.cancel.click,
            ]
        )()

    def do_wait(self):
        self.app.qtbot.wait(self.chance.choice([30, 300]))


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def test_random_actions_raise_nothing_and_leave_the_window_sound(launch, tmp_path, monkeypatch):
    chance, answer = random.Random(int(os.environ.get("AIMSCOPE_ACTIONS_SEED", 1))), QMessageBox.StandardButton
    shutil.copytree(SCENES, tmp_path / "scenes")
    monkeypatch.setattr(QMessageBox, "question", lambda *_: chance.choice([answer.Discard] * 3 + [answer.Cancel]))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: ("", ""))
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("It is meant.", True))
    user, done, memory, started = User(launch, tmp_path / "scenes", chance), Counter(), [], time.monotonic()
    try:
        for index, action in enumerate(
            [*WEIGHTS, *chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=COUNT)][:COUNT]
        ):
            faulthandler.dump_traceback_later(HANG_S, exit=True, file=sys.__stderr__)
            getattr(user, f"do_{action}")()
            QApplication.processEvents()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            done[action] += 1
            assert user.app.session.loaded.reading.value.get("actors") == user.app.model.editor.value.get("actors")
            if index % 100 == 99 and sys.platform == "linux":
                memory.append(resident_mb())
                if index % 1000 == 999:
                    seconds, megabytes = time.monotonic() - started, statistics.median(memory[-10:])
                    print(f"{index + 1} actions, {seconds:.0f} s, {megabytes:.0f} MB", flush=True)
    finally:
        faulthandler.cancel_dump_traceback_later()
    print(dict(done))

    user.app.workspace.comparison.close()
    monkeypatch.setattr(QMessageBox, "question", lambda *_: answer.Discard)
    user.app.open("dresser")
    user.app.session.restart()  # A key that is still held may have carried the player on since the opening.
    assert user.app.focus == "Dresser/drawer_l1"
    if (quarter := len(memory) // 4) >= 10:  # The first quarter fills the caches.
        assert statistics.median(memory[-quarter:]) < 1.1 * statistics.median(memory[quarter : 2 * quarter])
