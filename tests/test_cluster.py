"""A real Dask scheduler, and worker processes, on loopback."""

import json
import os
import socket
import time
from pathlib import Path

import pytest
from helpers import ROOT, copy_project, edit, output, python

from lookalike import LookalikeError
from lookalike.images import read_rgb
from lookalike.store import cluster as spreading
from lookalike.store.entries import Store
from lookalike.store.keys import fingerprint

pytestmark = pytest.mark.slow
PRIVATE = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_for(find):
    deadline = time.monotonic() + 300
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


class Cluster:
    def __init__(self, folder):
        self._folder, self.processes, about = folder, [], folder / "scheduler.json"
        self._start("scheduler", "--port", 0, "--scheduler-file", about)
        self.address = json.loads(wait_for(lambda: about.exists() and about.read_text()))["address"]

    def _start(self, *arguments, project=ROOT):
        quiet = {"DASK_LOGGING__DISTRIBUTED": "error"}
        self.processes.append(python("-m", "dask", *arguments, *PRIVATE, project=project, cwd=self._folder, **quiet))
        return self.processes[-1]

    def worker(self, project=ROOT):
        return self._start("worker", self.address, "--nthreads", 1, "--no-nanny", project=project)


@pytest.fixture
def cluster(tmp_path):
    started = Cluster(tmp_path)
    yield started
    for process in started.processes:
        process.kill()
        process.communicate()


def has_open(process, path):
    return any(os.path.realpath(link) == str(path) for link in Path(f"/proc/{process.pid}/fd").iterdir())


def test_a_build_outlives_a_killed_worker_and_equals_one_machines(cluster, tmp_path):
    def build(name, *more, **environment):
        chapter = ["--scale", "smoke", "--chapter", "likeness", "--out", tmp_path / name]
        return python("-m", "lookalike", "book", *chapter, *more, **environment)

    store, workers = tmp_path / "store", [cluster.worker(), cluster.worker()]
    spread = build("spread", "--scheduler", cluster.address, LOOKALIKE_STORE=store)
    draft = wait_for(lambda: list(store.glob("train/*.draft/manifest.json")))[0].parent
    (victim,) = [worker for worker in workers if has_open(worker, draft.with_suffix(".lock"))]
    victim.kill()
    assert not draft.with_suffix("").exists()
    printed = output(spread)
    assert "on the cluster" in printed and "Training run" not in printed
    assert draft.with_suffix("").is_dir() and not list(store.glob("*/*.draft"))

    output(build("alone"))
    spread, alone = ({f.name: f.read_bytes() for f in tmp_path.glob(f"{n}/results/*")} for n in ("spread", "alone"))
    assert "scores.csv" in alone and spread == alone


def test_a_workers_fault_is_named(cluster, tmp_path):
    project = copy_project(tmp_path / "project")
    edit(project / "src" / "lookalike" / "images.py", "SUFFIXES = (", 'SUFFIXES = (".other", ')
    cluster.worker(project)
    store = Store(tmp_path / "store", cluster.address)
    assert list(store.values(fingerprint, [(1,), (2,)], "Digests")) == [fingerprint(1), fingerprint(2)]
    with pytest.raises(LookalikeError, match="A worker has other code"):
        store.values(read_rgb, [(ROOT / "README.md",)], "Reading")
    with pytest.raises(LookalikeError, match="cannot see the store"):
        spreading._make(b"", str(tmp_path / "elsewhere" / "sign"), 1)


def test_a_scheduler_that_does_not_answer_is_named_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setattr(spreading, "_PATIENCE", 1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for address in (f"127.0.0.1:{silent.getsockname()[1]}", "pigeon://127.0.0.1:1"):
            with pytest.raises(LookalikeError, match="No Dask scheduler answers"):
                Store(tmp_path, address).values(fingerprint, [(1,)], "Digests")
    assert not list(tmp_path.iterdir())
