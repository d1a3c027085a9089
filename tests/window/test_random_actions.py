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
from aimscope.scene.names import Name
from aimscope.scene.settings import RULES
from builders import ROOT
from driver import LEFT, RIGHT, Key

COUNT = int(os.environ.get("AIMSCOPE_ACTIONS", 120))
HANG_S = 180
SHELF = (ROOT / "tests" / "reading" / "clean" / "shelf.t3d").read_text("utf-8")
WEIGHTS = {"fly": 22, "press": 14, "select": 10, "edit": 7, "undo": 7, "scrub": 8, "tune": 5, "switch": 9, "audit": 4}
WEIGHTS |= {"remedy": 3, "cancel": 3, "wait": 2, "open": 2, "reload": 1, "compare": 1, "check": 1, "close": 0.3}
SWITCHES = (
    "Focus map, Both, Both, Player, Observer, Timeline, Edit, Show collision, Restart, Show or hide the old bug,"
    " Reset to today's game, Go live, Hide selection, Show all, Play"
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
        return app

    def _menu(self, *texts):
        self.app.menu(self.chance.choice(texts))

    def do_open(self):
        self.app.window.documents.open(self.chance.choice([*self.scenes, Path(__file__), SCENES]))

    def do_reload(self):
        self.app.menu("Reload")

    def do_close(self):
        if self.app.window.close():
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
                self.app.menu("Bring the player to the selection")

    def do_edit(self):
        editor = self.app.panels.editor
        if self.chance.random() < 0.5 and (actors := self.app.session.world.scene.actors):
            path = ("actors", self.chance.randrange(len(actors)), self.chance.choice(["location", "rotation", "scale"]))
            editor.edit(
                "Typing",
                with_value(editor.value, path, self.chance.choice([[0, 0, 0], [1, -2, 1], [120, 30, 90], "1,5"])),
            )
        else:
            QGuiApplication.clipboard().setText(self.chance.choice([SHELF, "BugItGo 10 0 161 -20 0 0", "nonsense"]))
            self._menu("Box", "Sphere", "Duplicate", "Delete", "Make interactable", "Paste actors or a pose")

    def do_undo(self):
        self._menu("Undo", "Undo", "Redo")

    def do_scrub(self):
        playback = self.app.session.playback
        playback.seek(self.chance.randint(0, playback.recording.last_tick))
        self._menu("Go live", "Go live", "Fly on from here", "Tick on", "Previous change", "Pause")

    def do_tune(self):
        name = self.chance.choice([*RULES, *TUNED])
        self.app.session.change(
            {name: self.chance.choice(list(RULES[name])) if name in RULES else self.chance.uniform(*TUNED[name])}
        )

    def do_switch(self):
        self._menu(*SWITCHES.split(", "))
        tabs = self.chance.choice(list(self.app.workspace.tabs.values()))
        tabs.setCurrentIndex(self.chance.randrange(tabs.count()))

    def do_audit(self):
        panel = self.app.panels.audit
        if self.app.panels.audit_model.result and self.chance.random() < 0.7:
            panel.tree.setCurrentItem(panel.tree.topLevelItem(self.chance.randrange(panel.tree.topLevelItemCount())))
            self.chance.choice([panel.keep, panel.accept]).click()
        else:
            self.app.menu("Audit the scene")

    def do_remedy(self):
        if buttons := [button for button in self.app.panels.why.buttons if button.isVisible()]:
            self.chance.choice(buttons).click()

    def do_compare(self):
        self.app.menu("Compare settings") if self.chance.random() < 0.3 else self.app.workspace.comparison.close()

    def do_check(self):
        checks_model, checks = self.app.panels.checks_model, self.app.session.loaded.checks
        checks_model.play(
            self.chance.choice(checks)
        ) if checks and self.chance.random() < 0.6 else checks_model.run_all()

    def do_cancel(self):
        self.chance.choice(
            [
                self.app.panels.audit_model.job.cancel,
                self.app.panels.checks_model.stop,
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
        for number, action in enumerate(
            [*WEIGHTS, *chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=COUNT)][:COUNT]
        ):
            faulthandler.dump_traceback_later(HANG_S, exit=True, file=sys.__stderr__)
            getattr(user, f"do_{action}")()
            QApplication.processEvents()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            done[action] += 1
            assert user.app.session.world.scene.written.get("actors") == user.app.panels.editor.value.get("actors")
            if number % 100 == 99 and sys.platform == "linux":
                memory.append(resident_mb())
                if number % 1000 == 999:
                    seconds, megabytes = time.monotonic() - started, statistics.median(memory[-10:])
                    print(f"{number + 1} actions, {seconds:.0f} s, {megabytes:.0f} MB", flush=True)
    finally:
        faulthandler.cancel_dump_traceback_later()
    print(dict(done))

    user.app.workspace.comparison.close()
    user.app.window.documents.may_discard = lambda: True
    user.app.open("dresser")
    assert user.app.focus == "Dresser/drawer_l1"
    if (quarter := len(memory) // 4) >= 10:  # The first quarter fills the caches.
        assert statistics.median(memory[-quarter:]) < 1.1 * statistics.median(memory[quarter : 2 * quarter])
