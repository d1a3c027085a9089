"""A script that compares a level with a saved audit and lists its props, as the manual of version 0.3 shows it."""

import json
from pathlib import Path

from aimscope.api import diff, props

HERE = Path(__file__).parent
SCENE = HERE / "format-3-changes.scene.json"

since_saved = diff(SCENE, old=HERE / "saved-1.aimaudit", since=None, all_maps=False, with_edits=False)
shorter = diff(SCENE, settings={"InteractionRadius": 70})
print(json.dumps([[each["change"], each["code"], each["actor"], each["causes"]] for each in since_saved]))
print(json.dumps(sorted({cause["name"] for each in shorter for cause in each["causes"]})))
print(json.dumps([[each["name"], each["kind"], each["placed"]] for each in props(SCENE, all_meshes=False)]))
