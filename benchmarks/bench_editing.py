"""One edit, drop or undo in the real window, until the next frame shows it: a large level against a small one."""

import json
import sys
import tempfile
from pathlib import Path

from furnished import furnished_level
from levels import SIZES, level, write_level
from measuring import in_a_new_process, peak_megabytes, report

ROUNDS = 7
CHANGES = ("moving an actor", "adding an actor", "undoing that", "deleting an actor")


def in_the_window(path: Path) -> list[float]:
    """Edits a level in front of the player, and returns the best seconds for each of CHANGES, then the peak MB."""
    from windows import open_window, seconds_to_show, start_application, wait

    from aimscope.editing.operations import add_actor, delete_actors
    from aimscope.editing.values import with_value

    start_application()
    window, _, _ = open_window(path, path.parent)
    editor = window.model.editor
    session = window.model.session
    rounds = []
    x, y, z = session.world.scene.player.pose.ahead(90)
    actors = editor.value["actors"]
    near = sorted(
        range(len(actors)), key=lambda i: abs(actors[i]["location"][0] - x) + abs(actors[i]["location"][1] - y)
    )
    first, *doomed = (actors[i]["id"] for i in near[: ROUNDS + 1])
    crate = {"id": "Crate", "location": [x, y, z], "primitives": [{"id": "body", "collision": [{"box": [9, 9, 9]}]}]}

    def move() -> None:
        place = ("actors", session.world.scene.actor_indices[first], "location")
        editor.edit("Move", with_value(editor.value, place, [x, y + len(rounds), z]))

    changes = (
        move,
        lambda: editor.edit("Add", add_actor(editor.value, session.world.scene, crate), select_last=True),
        lambda: editor.operations.submit(editor.undo()),
        lambda: editor.edit("Delete", delete_actors(editor.value, session.world, doomed[len(rounds)])),
    )
    for _ in range(ROUNDS):
        seconds = []
        for change in changes:
            wait(0.7)
            seconds.append(seconds_to_show(window, change)[1])
        rounds.append(seconds)
    wait(6)  # So that the copy that guards against a crash has been written.
    return [*map(min, zip(*rounds, strict=True)), peak_megabytes()]


def main(folder: Path) -> None:
    """Reports each kind of edit in the largest level against the smallest, and the window's memory."""
    for what, make in (("boxes", level), ("furnished primitives", furnished_level)):
        small, large = (in_a_new_process(__file__, write_level(size, folder, make)) for size in (SIZES[0], SIZES[-1]))
        for change, ours, theirs in zip(CHANGES, large, small, strict=False):
            against = f"{theirs * 1e3:.0f} ms at {SIZES[0]:,}"
            report(f"{change}, {SIZES[-1]:,} {what}", f"{ours * 1e3:.0f} ms", against, ours / theirs, at_most=2)
        report("the window with that level, edited", f"{large[-1]:.0f} MB", "800 MB", large[-1] / 800, at_most=1)


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(in_the_window(Path(sys.argv[1]))))
    else:
        with tempfile.TemporaryDirectory() as temporary:
            main(Path(temporary))
