"""The cottage, changed day by day under git."""

import json
import shutil
import zipfile

import pytest

from aimscope import api
from aimscope.analysis.audit.auditor import Auditor
from aimscope.analysis.audit.kept import KeptResults
from aimscope.analysis.audit.result import Audit
from aimscope.analysis.diff.baselines import FromSavedAudit
from aimscope.analysis.diff.saved_audit import AuditSaver, SavedAudit
from aimscope.analysis.diff.sides import Side
from aimscope.bundled import SCENES
from aimscope.editing.opening import load_reading
from aimscope.editing.project_maps import map_of
from aimscope.progress import no_progress
from builders import ROOT
from history import History
from writer.cottage import cottage
from writer.project import move
from writer.solids import box

SAMPLES = ROOT.parent / "shared" / "samples"


def actor_labelled(project, label):
    objects = (each for package in project.packages.values() for each in package.objects)
    return next(each for each in objects if each.properties.get("ActorLabel") == label)


def start(root):
    project = cottage(root)
    project.crate = project.level.mesh(
        "BigCrate", "/Game/Meshes/SM_Crate.SM_Crate", (-300, -130, 0), None, (1.4, 1.4, 3)
    )
    project.texts[".gitignore"] = "Saved/\n"
    return project


def move_the_crate(project):
    move(project.crate, (-52, 0, 0), None, (1.4, 1.4, 3))


def shrink_the_key(project):
    project.mesh("SM_Key", [box((-7, -1, 0), (9, 4, 1.5))], [box((0, 0, -6), (0.2, 0.2, -5.8))])


def shorten_the_drawers(project):
    dresser = project.definitions["Dresser"]
    dresser["capabilities"][0]["properties"]["OpenDistance"] = "2"
    project.definition(dresser)


def shorten_the_reach(project):
    project.settings(**json.loads(project.texts.get("aimscope.json", "{}")), tunables={"InteractionRadius": 80})


def change_nothing_that_matters(project):
    move(actor_labelled(project, "Stool"), (-250, 50, 0))
    actor_labelled(project, "Table").properties["ActorLabel"] = "KitchenTable"
    project.mesh("SM_Unused", [box((0, 0, 0), (5, 5, 5))])
    key = project.definitions["CottageKey"]
    key["sections"]["item"]["displayName"] = "An old key"
    project.definition(key)


CHANGES = {
    move_the_crate: ("actor", "BigCrate", "FrontDoor"),
    shrink_the_key: ("asset", "/Game/Meshes/SM_Key", "Key"),
    shorten_the_drawers: ("definition", "Dresser", "Key"),
    shorten_the_reach: ("setting", "InteractionRadius", "Dresser"),
}


@pytest.fixture
def day_one(tmp_path):
    """The cottage in a folder of a repository, committed under the tag `monday`. Its meshes are in Git LFS."""
    project = start(tmp_path / "repo" / "Gäme dir")
    project.save()
    project.history = History(tmp_path / "repo", in_lfs=["SM_Key.uasset", "SM_Dresser.uasset"])
    project.history.commit("monday")
    return project


def causes_in(effects):
    return {(cause["kind"], cause["name"]) for effect in effects for cause in effect["causes"]}


@pytest.mark.parametrize("change", CHANGES, ids=lambda change: change.__name__)
def test_each_change_is_reported_against_its_own_cause_and_no_other(day_one, aimscope, tmp_path, change):
    kind, name, victim = CHANGES[change]
    saved = tmp_path / "monday.aimaudit"
    aimscope("audit", day_one.root, "--save", saved)
    change_nothing_that_matters(day_one)
    change(day_one)
    day_one.save()
    day_one.history.commit("tuesday")
    before = day_one.history.snapshot()

    status, out, _ = aimscope("diff", day_one.root, "--since", "monday", "--json")
    effects = json.loads(out)
    assert status == 1
    assert causes_in(effects) == {(kind, name)}
    assert all(effect["causes"] and effect["map"] == "/Game/Maps/Cottage" for effect in effects)
    assert victim in [effect["actor"] for effect in effects if effect["change"] in ("new", "worse")]
    assert day_one.history.snapshot() == before
    assert api.diff(day_one.root, old=saved) == effects


def test_changes_of_several_days_are_told_apart(day_one):
    for change in (move_the_crate, change_nothing_that_matters, shrink_the_key):
        change(day_one)
        day_one.save()
        day_one.history.commit(change.__name__)
    by_actor = {}
    for effect in api.diff(day_one.root, since="monday"):
        by_actor.setdefault(effect["actor"], set()).update(causes_in([effect]))
    assert by_actor["FrontDoor"] == {("actor", "BigCrate")}
    assert by_actor["Key"] == {("asset", "/Game/Meshes/SM_Key")}


def test_harmless_changes_a_copy_and_a_saved_audit_give_an_empty_list(day_one, aimscope, tmp_path):
    copy = shutil.copytree(day_one.root, tmp_path / "copy")
    saved = tmp_path / "monday.aimaudit"
    aimscope("audit", day_one.root, "--all-maps", "--save", saved)
    assert api.diff(day_one.root, old=copy) == api.diff(day_one.root, old=saved) == []
    change_nothing_that_matters(day_one)
    day_one.save()
    assert aimscope("diff", day_one.root, "--since", "HEAD", "--all-maps", "--json")[:2] == (0, "[]\n")
    assert api.diff(day_one.root, old=saved, all_maps=True) == []


def test_content_that_git_ignores_is_the_same_on_both_sides(tmp_path):
    project = start(tmp_path / "repo")
    project.texts[".gitignore"] += "Content/Meshes/\n"
    project.save()
    History(project.root).commit("monday")
    assert api.diff(project.root, since="monday") == []


def test_a_scene_over_a_map_is_read_with_the_old_map(day_one, write_scene):
    scene = write_scene({"level": str(day_one.level.file)}, "repo/scenes/-over.scene.json")
    day_one.history.commit("-tuesday")
    move_the_crate(day_one)
    day_one.save()
    assert causes_in(api.diff(scene, since="-tuesday")) == {("actor", "BigCrate")}


def test_missing_lfs_content_says_how_to_get_it(day_one, aimscope):
    day_one.history.stored((day_one.root / "Content/Meshes/SM_Key.uasset").read_bytes()).unlink()
    status, out, err = aimscope("diff", day_one.root, "--since", "monday", "--json")
    assert (status, out) == (2, "")
    assert "Content/Meshes/SM_Key.uasset" in err
    assert "git lfs fetch" in err


@pytest.mark.parametrize("revision", ["sunday", "--output=written", "-h", "", "monday\nHEAD", "monday:Gäme dir"])
def test_a_revision_that_does_not_exist_is_an_error_and_stays_a_name(day_one, aimscope, revision):
    before = day_one.history.snapshot()
    status, _, err = aimscope("diff", day_one.root, f"--since={revision}")
    assert status == 2
    assert "There is no revision" in err
    assert day_one.history.snapshot() == before


def test_a_folder_that_is_not_under_git_is_an_error(tmp_path, aimscope, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    start(tmp_path / "plain").save()
    status, _, err = aimscope("diff", tmp_path / "plain", "--since", "HEAD")
    assert status == 2
    assert "not under git" in err


def _with_a_member(name, data):
    def damage(file):
        with zipfile.ZipFile(file) as archive:
            members = {each: archive.read(each) for each in archive.namelist()} | {name: data}
        with zipfile.ZipFile(file, "w") as archive:
            for each, content in members.items():
                archive.writestr(each, content)

    return damage


DAMAGES = {
    "cut short": (lambda file: file.write_bytes(file.read_bytes()[:-200]), "damaged"),
    "empty": (lambda file: file.write_bytes(b""), "damaged"),
    "flipped": (lambda file: file.write_bytes(file.read_bytes()[:80] + bytes(9) + file.read_bytes()[89:]), "damaged"),
    "no JSON": (_with_a_member("map-1.json", "{"), "damaged"),
    "wrong JSON": (_with_a_member("map-1.json", '{"findings": [], "scene": {"actors": 3}}'), "damaged"),
    "newer": (_with_a_member("aimscope-audit.json", '{"format": 99}'), "Update"),
}


@pytest.mark.parametrize("name", DAMAGES)
def test_a_damaged_saved_audit_is_an_error(aimscope, tmp_path, name):
    damage, words = DAMAGES[name]
    saved = tmp_path / "dresser.aimaudit"
    aimscope("audit", "dresser", "--save", saved)
    damage(saved)
    status, out, err = aimscope("diff", saved, "dresser", "--json")
    assert (status, out) == (2, "")
    assert str(saved) in err
    assert words in err


def test_a_saved_audit_of_another_map_is_an_error(day_one, aimscope, tmp_path):
    aimscope("audit", "dresser", "--save", tmp_path / "other.aimaudit")
    status, _, err = aimscope("diff", tmp_path / "other.aimaudit", day_one.root)
    assert status == 2
    assert "not of /Game/Maps/Cottage" in err


@pytest.mark.parametrize(
    "level", [SCENES / "cottage.scene.json", *sorted(SAMPLES.rglob("*.umap"))[::4]], ids=lambda file: file.name
)
def test_a_saved_level_comes_back_as_the_very_same(tmp_path, level):
    reading = load_reading(level)
    side = Side.of(reading.scene)
    saver = AuditSaver()
    saver.add(map_of(reading.scene), side, Audit([], [], [], []))
    (tmp_path / "saved").write_bytes(saver.finished())
    old = FromSavedAudit(SavedAudit(tmp_path / "saved")).earlier(reading, level, no_progress).side
    assert (
        Auditor(old.scene, old.settings, KeptResults()).digest
        == Auditor(side.scene, side.settings, KeptResults()).digest
    )


def test_an_edit_hides_neither_a_new_fault_nor_makes_an_old_one_new(project, write_scene, aimscope, tmp_path):
    level = project.map("Room")
    level.mesh("Floor", project.mesh("SM_Floor", [box((-300, -300, -20), (300, 300, 0))]))
    level.player_start((0, 0, 92))
    level.mesh("High", project.cube, (100, 0, 1900))
    low = level.mesh("Low", project.cube, (-100, 0, 100))
    project.save()
    overrides = {name: {"interactable": True, "location": [x, 50, 100]} for name, x in (("High", 100), ("Low", -100))}
    scene = write_scene({"level": str(level.file), "overrides": overrides})
    saved = tmp_path / "monday.aimaudit"
    aimscope("audit", scene, "--save", saved)
    assert api.diff(scene, old=saved) == []

    move(low, (-100, 0, 900))
    project.save()
    [effect] = api.diff(scene, old=saved)
    assert (effect["change"], effect["code"], effect["actor"]) in [
        ("new", code, "Low") for code in ("unreachable", "cut-off")
    ]
    assert effect["message"].endswith("Only edits that are not in the level hide this.")
    assert api.diff(scene, old=saved, with_edits=True) == []
