import gc
import os
import signal
import tempfile
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["MPLBACKEND"] = "Agg"
# Slow studies without storage are kept there, also by the processes that tests start.
STATE = tempfile.TemporaryDirectory(prefix="activelearn-state-")
os.environ["XDG_STATE_HOME"] = STATE.name
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

# A shell's background job inherits an ignored Ctrl-C, and tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_collection_finish():
    """The libraries' objects live for ever, so no collection need look at them."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_unconfigure():
    STATE.cleanup()


@pytest.fixture(autouse=True)
def own_state_folder(monkeypatch):
    """On Windows, the variable is not read."""
    monkeypatch.setattr("activelearn.log.keeping.user_state_path", lambda *a, **k: Path(STATE.name))


@pytest.fixture(autouse=True)
def rough_pictures(request, monkeypatch):
    """Only the tests of plots look at how sharp a boundary is drawn."""
    if request.path.parent.name != "plots":
        monkeypatch.setattr("activelearn.plots.figure.HALVINGS", 1)


@pytest.fixture
def rough_probabilities(monkeypatch):
    """A sampling error of about 3%, for tests whose tolerance is far wider."""
    monkeypatch.setattr("activelearn.decisions.probability.POINTS", (8192,))


@pytest.fixture(autouse=True)
def few_samples(request, monkeypatch):
    """Of hyperparameters. Only the tests of the posterior and its answers read its tails."""
    name, fit = request.node.nodeid, import_module("activelearn.gp.fit")
    if any(word in name for word in ("gp/", "decisions/", "test_probability", "two_workers_agree")):
        return
    plumbing = ("bench/", "cli/", "config/", "plots/", "pool/", "sheets/", "web/", "_conventions")
    count = 0 if any(word in name for word in plumbing) else 3
    monkeypatch.setattr(fit, "SAMPLES", count)
    monkeypatch.setattr(fit, "FEWEST_SAMPLES", count)
