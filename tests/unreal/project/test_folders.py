"""The folders of Unreal's Outliner, as Unreal 5 saves them: as objects that actors name by their guids."""

import pytest

from aimscope.editing.new_scenes import open_file
from writer.package import Binary, path_of
from writer.project import ProjectWriter


def guid(number):
    return Binary("Guid", "16s", (bytes([number]) * 16,))


@pytest.mark.parametrize("partitioned", [False, True])
def test_an_actor_lies_in_its_folder_or_in_the_parent_of_a_deleted_one_and_a_circle_ends(tmp_path, partitioned):
    project = ProjectWriter(tmp_path)
    level = project.map("Town", partitioned)
    level.level.properties |= {"bUseExternalActors": partitioned}
    folders = {1: ("House", 0), 2: ("Kitchen", 1), 3: ("Gone", 1), 4: ("Loop", 4)}
    for number, (label, parent) in folders.items():
        own = {"FolderLabel": label, "FolderGuid": guid(number), "ParentFolderGuid": guid(parent)}
        own["bIsDeleted"] = label == "Gone"
        if partitioned:
            package = project.package(f"/Game/__ExternalObjects__/Maps/Town/A/BC/{label}")
            package.add(label, "ActorFolder", path_of(level.level), **own)
        else:
            level.level.add(label, "ActorFolder", **own)
    for label, number in (("Pot", 2), ("Rug", 3), ("Eel", 4), ("Lost", 9)):
        level.mesh(label, "/Engine/BasicShapes/Cube.Cube").properties["FolderGuid"] = guid(number)
    project.save()
    _, reading = open_file(level.file)
    found = {identity.label: identity.folder for identity in reading.scene.level.names.identities}
    assert found.pop("Eel").startswith("Loop")
    assert found == {"Pot": "House/Kitchen", "Rug": "House", "Lost": ""}
