"""Add a strategy and benchmark it. The tables and figures go to the folder `out`."""

import numpy as np

from activelearn.bench import compare


def doubtful_and_far(view, n, rng):
    """Ask where the model is unsure and nothing near has been tried."""
    pool = view.fresh(view.domain.sample(2000, rng))
    doubt = 1 - view.model.predict_proba(pool).max(axis=1)
    gap = view.domain.distance(pool, view.tried).min(axis=1)
    return pool[np.argsort(-(doubt + 0.01) * gap)[:n]]


if __name__ == "__main__":
    rivals = ["boundary", "modal-margin", "sobol"]
    results = compare(["disc"], [doubtful_and_far, *rivals], seeds=3, budget=40, output="out")
    print(results.attrs["summary"])
