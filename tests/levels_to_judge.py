"""Small levels whose verdict is plain, and the ways to spoil their files."""

import json
import shutil

from aimscope.bundled import SCENES
from writer.assets import placed
from writer.solids import box

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 4096\n"
AT_THE_KEY = {"view": {"location": [0, 0, 161], "lookAt": [100, 0, 100]}}
GETS_THE_KEY = {"name": "the key", "steps": [AT_THE_KEY, {"expect": {"focus": "Key"}}]}


def room(project, key_at=(100, 0, 100), *, floor=True, start=True):
    """A map with a floor 20 m wide, a start in its middle and a key. `key_at` None leaves the key out."""
    level = project.map("Main")
    pickup = {"type": "Pickup", "scope": ["actor"]}
    meshes = [{"id": "body", "asset": project.mesh("SM_Key", [box((-6, -6, -4), (6, 6, 4))])}]
    project.definition({"id": "Key", "meshes": meshes, "capabilities": [pickup], "sections": {"item": {}}})
    project.floor = project.mesh("SM_Floor", [box((-1000, -1000, -20), (1000, 1000, 0))])
    if floor:
        level.mesh("Floor", project.floor)
    if start:
        level.player_start((0, 0, 92))
    if key_at:
        level.definition("Key", "Key", key_at)
    return level


def mesh_terrain(level, location=(0, 0, 0)):
    """Ground of the kind that Unreal 5.8 compiles, which cannot be read."""
    section = level.rooted("Section", "/Script/MeshPartition.CompiledSection", "Root", "SceneComponent", location)
    kind = "/Script/MeshPartition.MeshPartitionCollisionComponent"
    section.add("Collision", kind, AttachParent=section.properties["RootComponent"], **placed())


def scene_over(level, **keys):
    """Saves the level's project, and gives the path of a scene over that level."""
    level.project.save()
    path = level.project.root / "over.scene.json"
    path.write_text(json.dumps({"format": 2, "level": str(level.file), **keys}), "utf-8")
    return path


def cottage_copy(folder, **keys):
    """Copies the bundled cottage, and gives the path of its scene, with those keys replaced. It passes as it is."""
    shutil.copytree(SCENES / "cottage", folder / "cottage")
    path = folder / "cottage.scene.json"
    path.write_text(json.dumps(json.loads((SCENES / path.name).read_text("utf-8")) | keys), "utf-8")
    return path


def audited(aimscope, *arguments):
    """The exit status of an audit, and each finding's code, severity, and actor or else cause."""
    status, out, _ = aimscope("audit", *arguments, "--json")
    return status, [(each["code"], each["severity"], each["actor"] or each["cause"]) for each in json.loads(out)]
