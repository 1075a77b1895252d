import numpy as np
import pytest

from activelearn.gp.inference.updating import Effort
from activelearn.gp.limits import fit_labels
from activelearn.gp.model.hypothesis import Data


def halves(X):
    return Data.of(X, np.where(X.sum(axis=1) > 1, 1.0, -1.0), np.arange(len(X)))


@pytest.mark.parametrize("replicates", [False, True])
@pytest.mark.parametrize(("added", "tuned_at"), [(1, 60), (3, 60), (4, 64), (8, 68)])
def test_a_batch_tunes_the_kernel_again_and_a_single_result_does_not(added, tuned_at, replicates):
    X = np.random.default_rng(0).random((60 + added, 2))
    if replicates:
        X[60:] = X[0]
    memo = fit_labels(halves(X[:60]), None, Effort())[1]
    assert fit_labels(halves(X), memo, Effort())[1]["tuned_at"] == tuned_at
