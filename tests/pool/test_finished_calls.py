"""A call that has ended is never made again, and one that a queue ended is."""

import math
import os
import random
import signal
import sqlite3
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, suppress

import numpy as np
import pandas as pd
import psutil
import pytest

from activelearn import StorageError, Study, StudyWarning
from activelearn.config import StudyFile
from activelearn.log import store
from activelearn.study.running import calls
from oracles import Program
from oracles.trees import is_alive

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.db"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(store, "BUSY_SECONDS", 0.02)


def connect(path):
    return closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False))


def run_into_a_lock(study, path, answer, **how):
    with connect(path) as other:

        def oracle(x):
            other.execute("BEGIN EXCLUSIVE")
            return answer

        with pytest.raises(StorageError, match="(?s)locked.*Kept in .*study.db.answers"):
            study.run(oracle, **how)


@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor, ProcessPoolExecutor])
def test_calls_that_end_under_a_lock_are_seen_out_and_kept(quick, path, until, impatient, executor):
    folder = path.parent

    def oracle(x):
        (folder / f"began {x}").touch()
        while not (folder / "locked").exists():
            time.sleep(0.01)
        time.sleep(0.8 * (x > 0.5))
        return x > 0.5

    def lock():
        until(lambda: len(list(folder.glob("began*"))) == 2)
        other.execute("PRAGMA busy_timeout = 5000")
        other.execute("BEGIN EXCLUSIVE")
        (folder / "locked").touch()

    study, pool = quick(2), executor and executor(2)
    if executor is ProcessPoolExecutor:
        pool.submit(int).result()  # forks now, with no lock held
    with connect(path) as other:
        threading.Thread(target=lock).start()
        with pytest.warns(StudyWarning, match="Waiting for the"), pytest.raises(StorageError):
            study.run(oracle, workers=2, executor=pool)
    if pool:
        pool.shutdown()
    trials = Study.load(path).trials
    assert [(t.label, t.attempts) for t in trials] == [(t.params["x"] > 0.5, 1) for t in trials]
    assert not list(folder.glob("study.db.*"))


@pytest.mark.filterwarnings("ignore:Trial 1 counts as an error")
@pytest.mark.parametrize(
    "answer",
    [
        np.float32(0.25),
        np.array([3]),
        np.True_,
        pd.Series({"a": 1, "b": 2}),
        math.inf,
        "trüb",
        None,
        math.nan,
        pd.NA,
        OSError("no licence"),
    ],
    ids=repr,
)
def test_a_kept_answer_reads_as_one_that_was_committed(quick, path, impatient, answer):
    run_into_a_lock(quick(1), path, answer)
    direct = Study({"x": (0, 1)}, budget=1, design="sobol")
    direct.run(lambda x: answer)
    (kept,), (told,) = Study.load(path).trials, direct.trials
    assert (kept.state, kept.label, kept.error) == (told.state, told.label, told.error)
    assert kept.history[0].outcome == told.history[0].outcome


def test_a_kept_error_still_gets_its_retry(quick, path, impatient):
    run_into_a_lock(quick(1), path, None, retries=1)
    assert quick(1).run(lambda x: "gel").counts == {"gel": 1}


def test_a_later_telling_stands(quick, path, impatient):
    run_into_a_lock(study := quick(1), path, "gel")
    study.tell(1, "sol")
    assert [told.outcome for told in Study.load(path).trials[0].history] == ["sol"]
    assert list(path.parent.iterdir()) == [path]


def test_a_new_study_of_the_same_name_leaves_the_answers_alone(quick, path, impatient):
    run_into_a_lock(quick(1), path, "gel")
    path.rename(older := path.with_name("older.db"))
    assert quick(1).run(lambda x: "sol").counts == {"sol": 1}
    older.replace(path)
    assert Study.load(path).trials[0].label == "gel"


def test_looking_shows_a_kept_answer_and_changes_nothing(quick, path, impatient):
    run_into_a_lock(quick(1), path, "gel")
    path.with_suffix(".toml").write_text('budget = 1\nmodel = "knn"\n[parameters]\nx = [0, 1]')
    before = path.read_bytes()
    summary = StudyFile.read(path.with_suffix(".toml")).view().summary()
    assert (summary.counts, summary.last_run.state) == ({"gel": 1}, "killed")
    assert path.read_bytes() == before and Study.load(path).trials[0].label == "gel"


def test_a_damaged_receipt_is_named(quick, path, impatient):
    run_into_a_lock(quick(1), path, "gel")
    next(path.parent.glob("*.answers/*")).write_text('{"answer": "g')
    with pytest.warns(StudyWarning, match="json is damaged, so the call of trial 1"):
        assert Study.load(path).trials[0].state == "pending"


def test_no_finished_call_is_made_again_after_kills_and_locks(
    quick, path, forked, until, impatient
):
    """A call's last act is to sign a list. Meanwhile the driver is frozen, locked out or killed."""
    signed = path.with_name("finished")
    signed.touch()

    def oracle(x):
        time.sleep(0.03 * x)
        # Signing and returning are two steps, and a call that is ended between them has not ended.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        with signed.open("a") as file:
            file.write(f"{x!r}\n")
        return x > 0.5

    def run():
        with suppress(StorageError, StudyWarning):
            quick(400).run(oracle, workers=2)

    rng, waited = random.Random(0), 0
    for _ in range(8):
        size, runner = signed.stat().st_size, forked(run)
        until(lambda size=size: signed.stat().st_size > size)
        workers = psutil.Process(runner.pid).children(recursive=True)
        time.sleep(rng.uniform(0, 0.05))
        with connect(path) as other:
            if (trouble := rng.choice(["lock", "freeze", None])) == "lock":
                other.execute("BEGIN EXCLUSIVE")
            elif trouble:
                os.kill(runner.pid, signal.SIGSTOP)
            time.sleep(rng.uniform(0, 0.1))
            runner.kill()
            runner.join()
        until(lambda workers=workers: not any(map(is_alive, workers)))
        waited += len(list(path.parent.glob("*.answers/*.json")))
    finished = Counter(map(float, signed.read_text().split()))
    done = {t.params["x"]: t.label for t in quick(400).trials if t.state == "done"}
    assert waited and set(finished.values()) == {1}
    assert done == {x: x > 0.5 for x in finished}


def stopped_once(folder, how):
    """An oracle whose first call is ended by SIGTERM, which the driver never gets."""
    script = f"test -e '{folder}/once' && echo gel && exit; touch '{folder}/once'; "
    if how in ("program", "shell"):
        return Program(
            ["sh", "-c", script + ("kill $$" if how == "program" else "exit 143") + " # $0", "{x}"],
            calls_folder=folder / "calls",
        )
    target = "$$" if how == "subprocess" else "$PPID; sleep 5"
    return lambda x: subprocess.check_output(["sh", "-c", f"{script}kill {target}"], text=True)


@pytest.mark.parametrize("how", ["program", "shell", "subprocess", "worker"])
def test_a_call_that_sigterm_ended_is_made_again(quick, tmp_path, how):
    study = quick(1)
    summary = study.run(stopped_once(tmp_path, how), timeout=60 if how == "worker" else None)
    assert (summary.counts, study.trials[0].attempts) == ({"gel": 1}, 2)


def test_a_call_that_is_always_ended_so_becomes_an_error(quick):
    summary = quick(1).run(lambda x: subprocess.check_call(["sh", "-c", "kill $$"]))
    assert "begun 5 times" in summary.last_error and "SIGTERM" in summary.last_error


def test_an_error_just_before_our_own_sigterm_is_repeated(quick, monkeypatch):
    monkeypatch.setattr(calls, "SAME_SIGNAL_SECONDS", 0.5)
    steps = iter(["error", "slow", "error", "signal"])

    def oracle(x):
        if (step := next(steps)) == "error":
            raise RuntimeError("the solver wrote no result")
        if step == "signal":
            signal.raise_signal(signal.SIGTERM)
        time.sleep(0.6)
        return "gel"

    with pytest.raises(SystemExit):
        quick(4).run(oracle)
    assert "because it was interrupted: SIGTERM." in str(quick(4).summary())
    study = quick(4)
    assert study.run(lambda x: "sol").spent == 4
    assert [trial.label for trial in study.trials] == [None, "gel", "sol", "sol"]


def test_a_thread_that_ends_after_ctrl_c_is_kept(quick):
    go = threading.Event()

    def oracle(x):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        go.wait(30)
        return "late"

    with ThreadPoolExecutor(1) as threads:
        with pytest.raises(KeyboardInterrupt):
            quick(1).run(oracle, executor=threads)
        go.set()
    assert quick(1).trials[0].label == "late"


@pytest.mark.parametrize(
    ("numbers", "ending", "whole"),
    [
        ([signal.SIGINT], KeyboardInterrupt, True),
        ([signal.SIGTERM], SystemExit, True),
        ([signal.SIGINT, signal.SIGINT], KeyboardInterrupt, False),
    ],
)
def test_only_a_second_signal_cuts_into_the_executor(quick, numbers, ending, whole):
    submitted = []

    class Interrupted(ThreadPoolExecutor):
        def submit(self, *args):
            for number in numbers:
                signal.raise_signal(number)
            submitted.append(super().submit(*args))
            return submitted[-1]

    with Interrupted(1) as threads, pytest.raises(ending):
        quick(1).run(lambda x: "gel", executor=threads)
    assert len(submitted) == whole
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
