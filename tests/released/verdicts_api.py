"""A user's script that relies on lasting ids and earned verdicts. Later releases must run it unchanged."""

from pathlib import Path

from aimscope.api import InputError, open_scene

HERE = Path(__file__).parent
scene = open_scene(HERE / "format-3.scene.json")

assert [actor["id"] for actor in scene.actors("RoomB.Key", "RoomA.Key#16d728")] == [
    "RoomB.Key#5eb053",
    "RoomA.Key#16d728",
]
try:
    scene.actors("Key")
except InputError as error:
    assert "RoomB.Key#5eb053" in str(error)
else:
    raise AssertionError("A label that fits two actors was taken.")

reach = scene.reach("Moon")
assert (reach["reachable"], reach["undecided"], reach["streamed"]) == (True, False, ["Night"])
assert "streamed" in reach["caveats"]

assert scene.audit() == scene.audit(with_edits=True) == []
steps = [{"view": {"location": [0, 0, 161], "lookAt": [100, 0, 100]}}, {"expect": {"focus": "RoomA.Key"}}]
assert scene.play(steps) == scene.play(steps, with_edits=True) == []

[finding] = open_scene(HERE / "format-3/Content/Maps/Main.umap").audit(actors=["Brass"])
assert (finding["code"], finding["severity"], finding["actor"]) == ("unreadable", "error", None)
assert (finding["cause"], finding["fileCount"], finding["files"]) == ("missing-file", 1, ["/Game/Meshes/SM_Statue"])
