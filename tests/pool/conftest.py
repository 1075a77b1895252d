import os
import subprocess
import sys
import time
from multiprocessing import get_context
from pathlib import Path

import psutil
import pytest

from activelearn import Study
from oracles.trees import is_alive


@pytest.fixture
def quick(tmp_path):
    def make(budget):
        options = {"model": "knn", "strategy": "sobol", "design": "sobol"}
        return Study({"x": (0, 1)}, budget=budget, storage=tmp_path / "study.db", **options)

    return make


@pytest.fixture
def until():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not (value := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return value

    return wait


@pytest.fixture
def forked():
    """Starts runners by fork, which spares each the imports."""
    runners = []

    def start(target):
        runners.append(get_context("fork").Process(target=target))
        runners[-1].start()
        return runners[-1]

    yield start
    for runner in runners:
        runner.kill()


class Hangs:
    """Makes oracles that hang, each with an orphaned grandchild in a session of its own."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def oracle(self):
        folder = str(self.folder)

        def hang(x):
            script = "sleep 300 >/dev/null 2>&1 & echo $!"
            orphan = subprocess.check_output(["sh", "-c", script], start_new_session=True)
            for pid in (int(orphan), os.getpid()):
                Path(folder, str(pid)).touch()
            time.sleep(300)

        return hang

    def pids(self):
        return [int(file.name) for file in self.folder.iterdir()]

    def survivors(self):
        return [p for p in psutil.process_iter() if p.pid in self.pids() and is_alive(p)]


@pytest.fixture
def hangs(tmp_path):
    if sys.platform != "linux":
        pytest.skip("only Linux lets a process adopt orphans")
    return Hangs(tmp_path / "pids")
