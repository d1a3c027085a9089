"""What the window stores about an actor of a level stays with that actor."""

import json

from driver import Key
from levels_to_judge import AT_THE_KEY, GETS_THE_KEY, room, scene_over


def test_an_open_scene_follows_a_rename_and_is_saved_with_the_identity(launch, project, aimscope):
    level = room(project, None)
    key = level.definition("Key", "Key", (100, 0, 100))
    app = launch(path := scene_over(level, checks=[GETS_THE_KEY], overrides={"Key": {"scale": 2}}))
    app.until(app.model.watcher.project.is_watching.is_set)
    key.properties["ActorLabel"] = "Brass"
    level.definition("Key", "Key", (-500, 0, 100))
    project.save(level.package)
    app.until(lambda: app.session.world.holds("Brass"))
    assert [app.session.world.actor(name).local.scale[0] for name in ("Brass", "Key")] == [2, 1]

    app.menu("file.save")
    saved = json.loads(path.read_text("utf-8"))
    assert (saved["format"], list(saved["overrides"]), list(saved["identities"])) == (3, ["Brass"], ["Brass"])
    assert aimscope("check", path)[0] == 0


def test_a_screenshot_gives_the_focus_back_to_its_own_actor(launch, project, tmp_path, answer_save_dialog):
    level = room(project, None)
    first, second = (level.definition(name, "Key", (100, y, 100)) for name, y in (("Key", 20), ("Spare", -20)))
    path = scene_over(level, player=AT_THE_KEY["view"])
    app = launch(path)
    app.until(app.model.watcher.project.is_watching.is_set)
    assert app.session.simulation.focused_primitive.actor == "Key"
    picture = tmp_path / "shot.png"
    answer_save_dialog(picture)
    app.key(Key.Key_F9)

    first.properties["ActorLabel"], second.properties["ActorLabel"] = "Brass", "Key"
    project.save(level.package)
    app.until(lambda: app.session.world.holds("Brass"))
    app.drop(picture, app.player)
    app.until(lambda: app.session.simulation.focused_primitive.actor == "Brass")
