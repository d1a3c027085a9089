"""Very many actor files are read by several processes, and give what one would."""

import os
import threading
import time
from functools import partial

import pytest

from aimscope import process_map as sharing
from aimscope.editing.opening import load_scene
from aimscope.process_map import process_map
from aimscope.progress import no_progress
from aimscope.unreal.project import external_actors
from builders import listing
from writer.cottage import cottage


@pytest.fixture
def children(monkeypatch):
    """Has three cores, and gives the list of the processes that are started."""
    started = []
    start = sharing._start_child
    monkeypatch.setattr(sharing, "core_count", lambda: 3)
    monkeypatch.setattr(sharing, "_start_child", lambda: started.append(start()) or started[-1])
    return started


def test_the_level_is_the_same_and_its_blueprints_are_followed(tmp_path, monkeypatch, children):
    project = cottage(tmp_path / "cottage")
    project.save()
    expected = listing(load_scene(project.level.file))
    assert children == []

    feed = sharing._feed
    fed = threading.Semaphore(0)
    own_batches = []
    read_batch = external_actors.ExternalActors.read_batch

    def after_the_children(self, batch):
        if not own_batches and len(children) == 2:
            assert fed.acquire(timeout=120)
        own_batches.append(batch)
        return read_batch(self, batch)

    monkeypatch.setattr(sharing, "_feed", lambda *arguments: (feed(*arguments), fed.release()))
    monkeypatch.setattr(external_actors.ExternalActors, "read_batch", after_the_children)
    monkeypatch.setattr(external_actors, "_FEWEST_FILES_SHARED", 10)
    monkeypatch.setattr(external_actors, "_FILES_BETWEEN_REPORTS", 2)
    monkeypatch.setenv("AIMSCOPE_LEVEL_CACHE", str(tmp_path / "empty"))
    scene = load_scene(project.level.file)
    assert listing(scene) == expected
    assert 1 <= len(own_batches) <= 3
    assert "/Game/Blueprints/BP_Lantern" in scene.project.store.stamps()
    assert [child.poll() is not None for child in children] == [True, True]


def test_a_child_that_dies_loses_nothing(children):
    assert process_map(abs, partial(os._exit, 3), range(-50, 0), no_progress) == list(range(50, 0, -1))


def test_stopping_the_work_leaves_no_process(children):
    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        process_map(abs, partial(time.sleep, 600), range(50), stop)
    assert [child.poll() is not None for child in children] == [True, True]
