"""A user's script that uses all of the public API. Later releases must run it unchanged."""

import json
import tempfile
from pathlib import Path

from aimscope.api import (
    ActorEvent,
    Behaviour,
    FocusChanged,
    InputError,
    Interaction,
    Offer,
    OpenScene,
    PromptChanged,
    open_scene,
    register_capability,
    register_feature,
)
from aimscope_app.cli.main import main

heard = []


class Bell(Behaviour):
    def offer(self, answer, game):
        return Offer(label="Ring", hold_s=answer.capability.properties["PullSeconds"], active_label="Ringing")

    def interact(self, answer, game):
        game.remark("effect", f"{answer.part.actor}/{answer.part.primitive} rings.")
        return answer.capability.properties["Works"]


def butler(game):
    def on_interaction(event):
        game.remember("calls", game.recall("calls", 0) + 1)
        heard.append((event.instigator, event.target, game.recall("calls", 0)))
        return "The butler comes."

    game.service.subscribe(Interaction, on_interaction)
    game.service.subscribe(FocusChanged, lambda event: heard.append(("focus", event.focus and str(event.focus))))
    game.service.subscribe(PromptChanged, lambda event: heard.append(("prompt", event.prompt and event.prompt.text)))
    game.service.subscribe(ActorEvent, lambda event: heard.append((event.name, event.actor)))


def thing(name, y, *capabilities):
    return {
        "id": name,
        "location": [100, y, 161],
        "primitives": [{"id": "body", "collision": [{"sphere": 5}]}],
        "capabilities": capabilities,
    }


register_capability("Bell", Bell(), properties={"PullSeconds": 0.5, "Works": True}, priority=3)
register_feature("Butler", butler)

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "hall.scene.json")
    actors = [
        thing("Pull", 0, {"type": "Bell", "scope": ["body"], "properties": {"PullSeconds": "0.25"}}),
        thing("Safe", 100, {"type": "Lockable", "scope": ["body"], "properties": {"LockTag": "Key"}}),
    ]
    path.write_text(json.dumps({"format": 1, "features": ["Interaction", "Butler"], "actors": actors, "colour": 1}))
    scene = open_scene(path)
    try:
        main(["resolve", str(path), "--json"])
    except SystemExit as ended:
        assert not ended.code

assert isinstance(scene, OpenScene)
assert len(scene.warnings) == 1 and "colour" in scene.warnings[0]

answer = scene.resolve(location=[0, 0, 161], rotation="P=0 Y=0 R=0", focus="Safe", settings={"MinAimDot": 0.5})
assert (answer["focus"], answer["hysteresis"], answer["actors"][0]["priority"]) == ("Pull/body", "cross-bucket", 3)
assert set(answer) >= {
    "overlaps",
    "candidates",
    "aimRejected",
    "losRejected",
    "winner",
    "decidedBy",
    "server",
    "serverTarget",
    "caveats",
}
assert open_scene("dresser").resolve()["server"] == "accepts"

steps = [{"press": True}, {"expect": {"prompt": "Ringing"}}, {"wait": 0.3}, {"send": "Safe"}]
assert scene.play(steps) == []
assert {
    ("focus", "Pull/body"),
    ("prompt", "[Hold E] Ring"),
    ("Player", "Pull", 1),
    ("lock.access_denied", "Safe"),
} <= set(heard)
assert len(scene.play([{"view": {}}, {"expect": {"focus": "Safe"}}])) == 1

try:
    open_scene("no such scene")
except InputError as error:
    print(error)
