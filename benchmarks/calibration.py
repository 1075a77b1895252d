"""Does 95% mean 95% on functions that are drawn from the model's own prior, on the unit square?

python benchmarks/calibration.py [FUNCTIONS]    # of each kind; 25
"""

import sys
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri
from windows import grid, margin_checks

from activelearn import Study, StudyWarning
from activelearn.gp.inference.averaging import slice_samples
from activelearn.gp.model.hypothesis import Hypothesis
from activelearn.gp.model.kernels import FAMILIES, Kernel
from activelearn.gp.model.likelihoods import Labels, Noise, Numbers
from activelearn.gp.model.priors import log_prior
from activelearn.gp.posterior.paths import Features
from activelearn.study import snapshot_of

KINDS = {
    "exact labels": 40,
    "exact numbers": 14,
    "noisy labels": 90,
    "noisy numbers": 28,
}  # results
LEVEL = 0.9
SQUARE = grid([(np.arange(100) + 0.5) / 100] * 2)


def from_prior(kind, rng):
    """A function, and the sd of its noise."""
    kernel = replace(Kernel.usual(2).in_family(rng.choice(list(FAMILIES)[1:])), roughness=0.02)
    likelihood = Labels() if "labels" in kind else Numbers("linear", 0.0, 1.0)
    start = Hypothesis((kernel,), (Noise(0.01 * ("noisy" in kind)),), likelihood)

    def density(theta):
        return log_prior(start.at(theta))[0], start.at(theta)

    drawn = slice_samples(density, start.theta, log_prior(start)[2], 30, rng)[-1]
    features = Features(drawn.kernels[0], rng)
    weights = rng.standard_normal(features(SQUARE[:1]).shape[1])
    return lambda X: features(X) @ weights, drawn.noises[0].variance ** 0.5


def trial(kind, rng):
    X = rng.random((KINDS[kind], 2))
    while True:  # choosing by the results leaves the posterior as it is
        function, sd = from_prior(kind, rng)
        seen = function(X) + sd * rng.standard_normal(len(X))
        if 0.2 < np.mean(seen > 0) < 0.8:
            break

    def truth(X):
        return np.where(function(X) > sd * ndtri(LEVEL), "above", "below")

    options = {"threshold": 0} if "numbers" in kind else {"outcomes": ["below", "above"]}
    level = {"above": LEVEL} if sd else None
    study = Study(dict.fromkeys("xy", (0, 1)), budget=len(X), level=level, storage=False, **options)
    for (x, y), value in zip(X, seen.tolist(), strict=True):
        study.add({"x": x, "y": y}, value if "numbers" in kind else ["below", "above"][value > 0])
    sure = SQUARE[snapshot_of(study).map.doubt(SQUARE) < 0.05]
    found, window = study.probability("above"), study.window("above")
    margins = list(margin_checks(study, truth, dict(zip("xy", rng.random(2), strict=True))))
    inside = window and grid([np.linspace(*span, 60) for span in window.ranges.values()])
    share = ndtr(function(SQUARE) / (sd + 1e-12)).mean()
    return {
        "points 95% sure": np.mean(study.predict(sure) == truth(sure)) if len(sure) else np.nan,
        "windows": float((truth(inside) == "above").all()) if window else np.nan,
        "margins": np.mean(margins) if margins else np.nan,
        "probabilities": float(found.low <= share <= found.high),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", StudyWarning)
    count, rng = int([*sys.argv[1:], 25][0]), np.random.default_rng(0)
    rows = {kind: pd.DataFrame(trial(kind, rng) for _ in range(count)).mean() for kind in KINDS}
    print(pd.DataFrame(rows).T.round(3).to_string())
