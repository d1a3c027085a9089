"""A user's script that uses the analyses of the public API. Later releases must run it unchanged."""

from aimscope.api import open_scene

scene = open_scene("drawers")

reach = scene.reach("Key", settings={"MinAimDot": 0.9})
assert (reach["actor"], reach["reachable"], reach["needs"]) == ("Key", True, ["open:Dresser/middle"])
assert {place["stance"] for place in reach["places"]} == {"standing", "crouched"}
assert set(reach["places"][0]["view"]) == {"location", "rotation"} and len(reach["route"][0]) == 3

answer = scene.why("Key", location=[90, 0, 133], rotation=[-50, 0, 0], stance="crouched", focus=None, settings={})
assert (answer["hasFocus"], answer["verdict"], answer["also"], answer["caveats"]) == (False, "los-rejected", [], [])
assert answer["remedies"][0]["needs"] == ["open:Dresser/middle"]
assert scene.resolve(location=[90, 0, 161], stance="crouched")["caveats"] == ["impossible-pose"]

assert [actor["attachTo"] for actor in scene.actors("Key")] == ["Dresser/middle"] and len(scene.actors()) == 4

[finding] = open_scene("faults").audit(actors=["Medkit", "Ladder"], near=[572, -420, 372, 50], settings={})
assert (finding["code"], finding["severity"], finding["actor"], finding["caveats"]) == (
    "cut-off",
    "warning",
    "Medkit",
    [],
)
assert set(finding) >= {"message", "view", "stance", "cause"}
