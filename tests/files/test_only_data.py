"""A scene from a colleague fetches nothing, and writes nothing outside its own folders."""

import html
import io
import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
import trimesh
from PIL import Image

from aimscope.checks.pictures import PictureFault, copy_pictures
from aimscope.checks.read_checks import read_checks
from aimscope.editing.opening import load_scene
from aimscope.files.diagnostics import InputError
from aimscope.files.paths import find_path
from builders import read, scene, target

needs_links = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it needs links and named pipes")
ELSEWHERE = [
    r"\\host\share\a.obj",
    "//host/share/a.obj",
    r"\\?\UNC\host\share\a.obj",
    r"\??\UNC\host\share",
    r"\\.\pipe\a",
]


@pytest.fixture
def looked_at(monkeypatch):
    """Gives each path that the system is asked about. One that might be another machine's never reaches it."""
    asked = []

    def watching(real):
        def watched(path, *arguments, **options):
            text = str(path).replace("\\", "/")
            asked.append(text)
            if text.startswith(("//", "/??")):
                raise FileNotFoundError(text)
            return real(path, *arguments, **options)

        return watched

    for module, name in ((os, "stat"), (os, "lstat"), (os, "open"), (os, "listdir"), (os, "scandir"), (io, "open")):
        monkeypatch.setattr(module, name, watching(getattr(module, name)))
    return asked


@pytest.mark.parametrize("written", ELSEWHERE)
def test_another_machine_is_refused_by_its_name_alone(looked_at, written):
    for document in (
        scene(definitions=written),
        scene(meshFolders=written),
        scene(target("A", [0, 0, 0], {"mesh": written})),
    ):
        with pytest.raises(InputError, match="is on another machine"):
            read(document)
    assert [path for path in looked_at if path.startswith(("//", "/??"))] == []


@pytest.mark.parametrize("written", [r"\\HOST\Share\content", r"\\?\UNC\host\share\content", r"..\content"])
def test_a_scene_on_a_share_may_name_that_share(looked_at, written):
    assert find_path(Path("//host/share/levels"), written) is None
    assert looked_at[-1].startswith("//")
    for other in (r"\\host\other\content", r"\\?\UNC\host\share\..\..\other\share"):
        with pytest.raises(ValueError, match="another machine"):
            find_path(Path("//host/share/levels"), other)


def test_the_user_may_trust_a_share(looked_at, monkeypatch):
    monkeypatch.setenv("AIMSCOPE_SHARES", r"\\one\two;\\host\share")
    with pytest.raises(InputError, match="There is no file or folder"):
        read(scene(definitions=ELSEWHERE[0]))


def using(write_scene, mesh):
    """Loads a scene that names a mesh file by that path."""
    return load_scene(write_scene(scene(target("A", [0, 0, 0], {"mesh": mesh, "unit": "cm", "up": "z"}))))


@pytest.mark.parametrize(
    "uri", ["http://host.invalid/a.bin", "file://host/a.bin", *ELSEWHERE[:2], "%2F%2Fhost/share/a"]
)
def test_a_gltf_fetches_nothing(write_scene, tmp_path, looked_at, uri):
    document = json.loads(trimesh.creation.box().export(file_type="gltf")["model.gltf"])
    for buffer in document["buffers"]:
        buffer["uri"] = uri
    write_scene(document, "a.gltf")
    with pytest.raises(InputError, match="nothing is fetched"):
        using(write_scene, "a.gltf")
    assert [path for path in looked_at if "//" in path] == []


def test_a_gltf_finds_its_data_beside_it(write_scene):
    for name, data in trimesh.creation.box().export(file_type="gltf").items():
        write_scene(data.replace(b"gltf_buffer", b"My%20DATA"), name.replace("gltf_buffer", "my data"))
    assert using(write_scene, "model.gltf").actors[0].primitives[0].geometry.bounds.extent == (0.5, 0.5, 0.5)


@pytest.mark.parametrize("name", ["a.obj", "a.ply"])
def test_materials_and_textures_are_not_opened(write_scene, looked_at, name):
    text = trimesh.creation.box().export(file_type=name[2:], **({"encoding": "ascii"} if "ply" in name else {}))
    text = text.decode().replace("element", "comment TextureFile secret.png\nelement", 1) if "ply" in name else text
    write_scene(text if "ply" in name else f"mtllib secret.mtl\nusemtl a\n{text}", name)
    assert using(write_scene, name).actors[0].primitives[0].geometry.bounds.extent == (0.5, 0.5, 0.5)
    assert [path for path in looked_at if "secret" in path] == []


@pytest.mark.parametrize("name", ["../a", r"..\a", "/a", "C:a", "a:stream", "..", "NUL", "a/b"])
def test_a_screenshots_name_is_never_a_path(name):
    with pytest.raises(InputError, match="cannot name a file"):
        read_checks(read(scene(checks=[{"steps": [{"screenshot": name}]}])))


@needs_links
def test_approving_a_picture_follows_no_link(write_scene, tmp_path):
    outside, folder = write_scene("mine", "outside/a.png"), tmp_path / "test.pictures"

    def approve():
        PictureFault(folder / "a.png", "", Image.new("RGB", (16, 16))).approve()

    folder.symlink_to(outside.parent)
    write_scene("theirs", "other.pictures/a.png")
    for write in (approve, lambda: copy_pictures(tmp_path / "other.scene.json", tmp_path / "test.scene.json")):
        with pytest.raises(InputError, match="folder is a link"):
            write()
    folder.unlink()
    folder.mkdir()
    os.mkfifo(tmp_path / "pipe")
    (folder / "a.png").symlink_to(tmp_path / "pipe")
    with pytest.raises(InputError, match="a link to one"):
        approve()
    for linked in (outside, outside.with_name("new.png")):
        (folder / "a.png").unlink()
        (folder / "a.png").symlink_to(linked)
        approve()
        assert not (folder / "a.png").is_symlink()
    assert [file.read_text() for file in outside.parent.iterdir()] == ["mine"]


@needs_links
def test_a_report_follows_no_link(aimscope, write_scene, tmp_path):
    path, outside = write_scene(scene(checks=[{"steps": [{"expect": {"focus": None}}]}])), write_scene("mine", "mine")
    (tmp_path / "report").mkdir()
    page, junit = tmp_path / "report" / "index.html", tmp_path / "report" / "junit.xml"
    page.symlink_to(outside)
    junit.symlink_to(outside)
    assert (aimscope("check", path, "--report", page.parent, "--junit", junit)[0], outside.read_text()) == (0, "mine")
    page.unlink()
    os.mkfifo(tmp_path / "pipe")
    page.symlink_to(tmp_path / "pipe")
    for option in (("--report", page.parent), ("--junit", page)):
        status, _, errors = aimscope("check", path, *option)
        assert (status, "a link to one" in errors) == (2, True)


def test_markup_in_a_name_shows_as_text(headless, write_scene, tmp_path):
    markup = "<img src=x onerror=\"a('$body')\">]]>&amp;"
    checks = [{"name": markup, "steps": [{"view": {}}, {"expect": {"focus": None}}]}]
    write_scene(scene(target(markup, [100, 0, 0]), checks=checks), "a&b.scene.json")
    write_scene(scene({"id": "A", "definition": markup}), "broken.scene.json")
    assert headless("check", tmp_path, "--report", tmp_path, "--junit", tmp_path / "junit.xml")[0] == 2
    page = (tmp_path / "index.html").read_text("utf-8")
    assert ("<img src=x" in page, html.unescape(page).count(markup) >= 3) == (False, True)
    failed, broken = ElementTree.parse(tmp_path / "junit.xml").iter("testcase")
    assert (failed.get("name"), markup in failed[0].text, markup in broken[0].get("message")) == (markup, True, True)
