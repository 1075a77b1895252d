import ctypes
import math
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import nullcontext
from multiprocessing import get_context

import pytest

from activelearn import ActiveLearnError, RunStopped
from activelearn.config.plugins import load_object

PLACES = {
    "local": nullcontext,
    "threads": lambda: ThreadPoolExecutor(2),
    "processes": lambda: ProcessPoolExecutor(2, get_context("spawn")),
}


def test_workers_import_no_numerics():
    code = "import sys, activelearn.pool.serving; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("place", PLACES)
def test_a_timeout_ends_the_call_and_its_orphans(quick, hangs, place):
    study = quick(2)
    with PLACES[place]() as executor:
        study.run(hangs.oracle(), workers=2, executor=executor, timeout=1)
        assert len(hangs.pids()) == 4
        assert hangs.survivors() == []
    assert all("timed out after 1 s" in trial.error for trial in study.trials)


def test_a_crash_costs_one_trial_and_says_why(quick, tmp_path):
    def oracle(x):
        turn = len(list(tmp_path.glob("call*")))
        (tmp_path / f"call{turn}").touch()
        if turn == 1:
            ctypes.string_at(0)
        if turn == 3:
            os._exit(7)
        if turn == 5:
            raise ValueError("first" + "." * 100_000 + "last")
        return threading.Lock() if turn == 7 else print("noise") or "fine"

    study = quick(9)
    assert study.run(oracle, timeout=math.inf).counts == {"fine": 5}
    segfault, exited, long, unsent = (trial.error for trial in study.trials[1::2])
    assert "SIGSEGV" in segfault and "status 7" in exited and "cannot be sent back" in unsent
    assert long.startswith("ValueError: first") and long.endswith("last") and len(long) <= 4000


def test_a_slow_call_holds_up_no_other(quick, tmp_path):
    def oracle(x):
        try:
            (tmp_path / "slow").touch(exist_ok=False)
        except FileExistsError:
            (tmp_path / f"quick{x}").touch()
            return "quick"
        while len(list(tmp_path.glob("quick*"))) < 9:
            time.sleep(0.01)
        return "slow"

    assert quick(10).run(oracle, workers=2, timeout=60).counts == {"quick": 9, "slow": 1}


@pytest.mark.parametrize("extra", ["1", "LOCK and 1", "cached()"])
def test_a_users_file_works_and_loading_it_is_not_timed(quick, tmp_path, monkeypatch, extra):
    monkeypatch.setattr(sys, "path", [*sys.path])
    neighbour = f"neighbour_{tmp_path.name}"
    (tmp_path / f"{neighbour}.py").write_text(
        f"import os, time\ntime.sleep(1.2 * ({extra == '1'} and os.getpid() != {os.getpid()}))\n"
    )
    (tmp_path / "model.py").write_text(
        f"import functools, threading, {neighbour}\nLOCK = threading.Lock()\n"
        "@functools.cache\ndef cached(): return 1\n"
        f"def phase(x): return {neighbour} and {extra}\n"
    )
    assert quick(1).run(load_object("model.py:phase", tmp_path), timeout=1).counts == {1: 1}


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(
        "from activelearn.pool import choose_pool\n"
        "pool = choose_pool(lambda x: 2 * x, 2, None, None)\n"
        "pool.start(1); pool.submit(1, {'x': 21})\n"
        "while not pool.ended: pool.wait()\n"
        "pool.close(); print(pool.ended[0].answer)\n"
    )
    assert subprocess.check_output([sys.executable, tmp_path / "script.py"]) == b"42\n"


def test_what_cannot_be_pickled_is_refused_but_works_in_threads(quick):
    lock, together = threading.Lock(), threading.Barrier(3, timeout=60)
    study = quick(6)
    with pytest.raises(ActiveLearnError, match="cannot be sent.*lock"):
        study.run(lambda x: bool(lock), workers=2)
    assert study.trials == []
    with ThreadPoolExecutor(3) as executor:
        assert study.run(lambda x: together.wait(), executor=executor).counts == {0: 2, 1: 2, 2: 2}


def test_a_pool_that_cannot_call_costs_nothing(quick):
    class Unloadable:
        def __call__(self, x):
            return 1

        def __reduce__(self):
            return __import__, ("no_such_solver",)

    study = quick(4)
    with pytest.raises(RunStopped, match="could not load.*no_such_solver"):
        study.run(Unloadable(), workers=2)
    (closed := ThreadPoolExecutor(2)).shutdown()
    with pytest.raises(RunStopped, match="takes no more calls"):
        study.run(lambda x: 1, executor=closed)
    assert study.run(lambda x: 1).done == 4
    assert {trial.attempts for trial in study.trials} == {1}
    assert study.audit(lambda x: 1, n=3, workers=2, timeout=60, retries=1).pending == 0


@pytest.mark.parametrize(
    ("name", "value"),
    [("workers", 0), ("workers", 10**6), ("timeout", 0), ("timeout", math.nan), ("timeout", "5"),
     ("retries", -1), ("executor", "cluster")],
)  # fmt: skip
def test_bad_options_spend_nothing(quick, name, value):
    study = quick(2)
    with pytest.raises(ActiveLearnError, match=f"{name} must be"):
        study.run(lambda x: 1, **{name: value})
    assert study.trials == []


@pytest.mark.parametrize(("given", "threads"), [(None, "4"), ("3", "3")])
def test_workers_share_the_cores(quick, monkeypatch, given, threads):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(8), raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    if given:
        monkeypatch.setenv("OMP_NUM_THREADS", given)
    study = quick(2)
    study.run(lambda x: os.environ["OMP_NUM_THREADS"], workers=2)
    assert [trial.label for trial in study.trials] == [threads, threads]
