import random

import numpy as np
import pytest

from aimscope.unreal.thumbnails import read_thumbnail
from writer.materials import set_thumbnail
from writer.package import EARLY_ACCESS, UE51, UE57, UE427, PackageWriter

ORANGE = (230, 120, 20)


def asset_bytes(version=UE57, *, jpeg=False):
    package = PackageWriter("/Game/SM_Cup", version)
    package.add("SM_Cup", "StaticMesh")
    set_thumbnail(package, np.full((24, 32, 3), ORANGE), jpeg=jpeg)
    return package.to_bytes()


@pytest.mark.parametrize("jpeg", [False, True])
@pytest.mark.parametrize("version", [UE57, UE51, UE427, EARLY_ACCESS])
def test_a_thumbnail_comes_back_with_red_and_blue_in_their_places(write_scene, version, jpeg):
    picture = read_thumbnail(write_scene(asset_bytes(version, jpeg=jpeg), "SM_Cup.uasset"))
    assert (picture.size, picture.mode) == ((32, 24), "RGB")
    assert picture.getpixel((5, 5)) == pytest.approx(ORANGE, abs=3)


def test_a_file_without_one_gives_none(write_scene, tmp_path):
    bare = write_scene(PackageWriter("/Game/Bare").to_bytes(), "Bare.uasset")
    pointer = write_scene("version https://git-lfs.github.com/spec/v1", "Pointer.uasset")
    files = (bare, pointer, write_scene("", "Empty.uasset"), tmp_path / "Missing.uasset", tmp_path)
    assert [read_thumbnail(file) for file in files] == [None] * len(files)


@pytest.mark.parametrize("jpeg", [False, True])
def test_a_damaged_file_gives_a_picture_or_none(write_scene, jpeg):
    chance = random.Random(1)
    sound = asset_bytes(jpeg=jpeg)
    outcomes = set()
    for _ in range(300):
        data = bytearray(sound[: chance.choice((len(sound), chance.randrange(1, len(sound))))])
        for _ in range(4):
            data[chance.randrange(len(data))] = chance.choice((0, 127, 128, 255))
        picture = read_thumbnail(write_scene(bytes(data), "Damaged.uasset"))
        outcomes.add(picture and picture.mode)
    assert outcomes == {None, "RGB"}
