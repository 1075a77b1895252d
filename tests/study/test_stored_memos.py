"""Studies that were stored in mid-run, each with the memo of its fitted model."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

from activelearn import Study
from activelearn.designs import make_design

PROBES = make_design("sobol", 1024, 2, seed=3)


def height(x, y):
    return y - 0.2 * np.sin(5 * x)


def corner(x, y):
    return "in" if max(x, y) < 0.6 else "out"


def phase(x, y):
    return "gas" if y > 0.7 else "solid" if y < 0.25 else "left" if x < 0.5 else "right"


def numbers(x, y):
    return {"smooth": height(x, y), "jumpy": 1.0 if x > 0.3 else -1.0}


@pytest.mark.parametrize(
    ("name", "results", "oracle", "truth", "error"),
    [
        ("corners", 60, corner, corner, 0.01),
        ("classes", 40, phase, phase, 0.08),
        ("threshold", 20, height, lambda x, y: "above" if height(x, y) > 0.5 else "below", 0.01),
        (
            "specs",
            32,
            numbers,
            lambda x, y: "pass" if height(x, y) < 0.5 < x + 0.2 else "fail",
            0.02,
        ),
    ],
)
def test_a_stored_study_opens_and_goes_on(tmp_path, name, results, oracle, truth, error):
    fixture = Path(__file__).parents[1] / "fixtures" / f"format-1-{name}.db"
    study = Study.load(shutil.copy(fixture, tmp_path))
    stored = study.trials
    assert [trial.label for trial in stored] == [truth(**trial.params) for trial in stored]
    assert (len(stored), study.run(oracle, calls=4).done) == (results, results + 4)
    assert study.trials[:results] == stored
    assert np.mean(study.predict(PROBES) != [truth(*point) for point in PROBES]) < error


@pytest.mark.usefixtures("rough_probabilities")
def test_a_stored_study_keeps_its_distributions_level_and_notes(tmp_path):
    study = Study.load(shutil.copy(Path(__file__).parents[1] / "fixtures/scattered.db", tmp_path))
    summary, trials = study.summary(), study.trials
    assert (summary.done, summary.learned.level, trials[16].note) == (16, 0.9, "on Monday")
    assert (trials[3].state, trials[3].label) == ("done", None)  # its optional number is missing
    # It fails by wear, a tenth of a Gumbel load, above 5.
    assert study.probability("fail").value == pytest.approx(np.exp(-20 / 3), rel=0.4)
    drawn = [study.trials[i - 1].params for i in study.audit(n=300).ids]
    correlation = spearmanr([[each["load"], each["strength"]] for each in drawn]).statistic
    assert correlation == pytest.approx(0.4, abs=0.15)
