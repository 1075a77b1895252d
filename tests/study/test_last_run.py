"""Whether a run is going, and why the last one ended, as another opener of the study sees it."""

import json
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest

from activelearn import RunStopped, Study


@pytest.mark.parametrize(
    ("answers", "how", "state", "words"),
    [
        ("ab" * 20, {"batch_size": 40}, "budget", "the budget is spent."),
        ("ab", {"calls": 2, "target_error": 0.05}, "calls", "for, before the target error of 5%"),
        (["a", *[OSError("no licence")] * 30], {}, "outage", "too many errors in a row."),
        (["a", KeyboardInterrupt()], {}, "interrupted", "because it was interrupted."),
        ([0.1, 0.2, 0.3, 0.4, 0.5], {}, "error", "look like measurements"),
    ],
)
def test_the_end_is_stored(quick, path, scripted, answers, how, state, words):
    study, before = quick(storage=path), datetime.now(UTC) - timedelta(milliseconds=1)
    assert study.summary().last_run is None
    with suppress(RunStopped, KeyboardInterrupt):
        study.run(scripted(answers), **how)
    summary = Study.load(path).summary()
    run = json.loads(json.dumps(summary.to_dict()))["last_run"]
    began, ended = (datetime.fromisoformat(run[key]) for key in ("began", "ended"))
    assert run["state"] == state and before <= began <= ended <= datetime.now(UTC)
    assert words in str(summary).splitlines()[-1] and summary.stopped is None


def test_a_target_and_an_audit_are_named(quick):
    study = quick({"x": (0, 1)}, budget=200)
    study.run(lambda x: x > 0.5, target_error=0.5, batch_size=10)
    assert "every class met the target error of 50%" in str(study.summary().last_run)
    study.audit(lambda x: x > 0.5, n=2)
    assert study.summary().last_run.state == "audited"


def test_looking_from_inside_a_run_does_not_release_its_lock(quick, path):
    probe = "import os, sys; os.lockf(os.open(sys.argv[1], os.O_RDONLY), os.F_TEST, 0)"

    def oracle(x, y):
        state = Study.load(path).summary().last_run.state
        other = subprocess.run([sys.executable, "-c", probe, f"{path}.lock"], capture_output=True)
        return f"{state} {other.returncode}"

    assert quick(storage=path).run(oracle, calls=1).counts == {"going 1": 1}
