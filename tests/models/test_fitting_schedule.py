import numpy as np
import pytest

from activelearn.models.fitting import fit_border


@pytest.mark.parametrize(("added", "tuned_at"), [(1, 60), (3, 60), (4, 64), (8, 68)])
def test_a_batch_tunes_the_kernel_again_and_a_single_result_does_not(added, tuned_at):
    X = np.random.default_rng(0).random((60 + added, 2))
    signs = np.where(X.sum(axis=1) > 1, 1.0, -1.0)
    memo = fit_border(X[:60], signs[:60], None, retune=False)[1]
    assert fit_border(X, signs, memo, retune=False)[1]["tuned_at"] == tuned_at
