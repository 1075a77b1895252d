"""The boundary rule inside a real modAL ActiveLearner."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from modAL.models import ActiveLearner
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from activelearn.errors import ActiveLearnError
from activelearn.models import make_model
from activelearn.strategies import boundary_sampling

UNIT = np.random.default_rng(0).random((2000, 2))
POOL = UNIT * [400, 1e-6] + [800, 0]
TRUTH = np.where(UNIT.sum(axis=1) > 1, "hot", "cold")


def taught(estimator, rows, pool=POOL, truth=TRUTH):
    return ActiveLearner(estimator, boundary_sampling, pool[rows], truth[rows])


@pytest.mark.parametrize(
    "estimator", [make_pipeline(StandardScaler(), SVC(C=100)), make_model("bayes")]
)
def test_a_loop_asks_new_rows_along_the_whole_boundary(estimator):
    rows, near = np.arange(12), []
    for _ in range(4):
        learner = taught(estimator, rows)
        new, points, scores = learner.query(POOL, n_instances=5, return_metrics=True)
        assert (points == POOL[new]).all()
        assert scores[0] == pytest.approx(cdist(UNIT[new[:1]], UNIT[rows]).min(), rel=0.01)
        rows, answers = np.append(rows, new), learner.predict(POOL)
        for row in new:
            if cdist(UNIT[[row]], UNIT[answers != answers[row]]).min() < 0.1:
                near.append(UNIT[row])
    assert len(set(rows)) == 32
    assert len(near) >= 15  # of 20 lie by the learner's own boundary; by chance, 5
    assert np.ptp(near, axis=0).min() > 0.75


def test_units_and_data_frames_change_nothing():
    tree, frame = DecisionTreeClassifier(random_state=0), pd.DataFrame(UNIT * [8, 1024])
    frame = frame.set_axis(["a", "b"], axis=1).set_axis(frame.index[::-1])
    plain = taught(tree, slice(20), UNIT).query(UNIT, n_instances=4)[0]
    rows, points = taught(tree, slice(20), frame).query(frame, n_instances=4)
    assert (rows == plain).all()
    assert points.equals(frame.iloc[rows])


def test_with_one_class_it_asks_the_farthest_row():
    rows = np.flatnonzero(UNIT.max(axis=1) < 0.2)
    new, _ = taught(KNeighborsClassifier(1), rows).query(POOL)
    assert UNIT[new].min() > 0.9


def test_with_no_labels_it_spreads_out():
    new, _ = ActiveLearner(SVC(), boundary_sampling).query(POOL, n_instances=5)
    assert np.sort(cdist(UNIT[new], UNIT[new]))[:, 1].min() > 0.5


def test_many_features_and_classes():
    X, y = load_digits(return_X_y=True)
    new, _ = taught(SVC(), slice(30), X[:300], y).query(X[:300], n_instances=10)
    assert len(set(new) - set(range(30))) == 10


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2)), min_size=3, max_size=12), st.data()
)
def test_new_rows_come_first_whatever_the_pool(rows, data):
    pool, n = np.array(rows), data.draw(st.integers(1, len(rows)))
    learner = taught(KNeighborsClassifier(1), slice(3), pool, pool[:, 0] > 1)
    new, scores = boundary_sampling(learner, pool, n)
    unknown = set(rows) - set(rows[:3])
    assert len(set(new)) == len(scores) == n
    assert len({rows[i] for i in new} & unknown) == (scores > 0).sum() == min(n, len(unknown))


@pytest.mark.parametrize(
    ("pool", "n", "message"),
    [
        (POOL[:3], 4, "n_instances must be a whole number from 1 to 3"),
        (POOL[:0], 1, "must have 1 to"),
        (POOL[:, :1], 1, "1 features, but X_training has 2"),
        (POOL[:, 0], 1, "shape"),
        ([[1, 2], [1, np.nan]], 1, "in row 1"),
        ([["a", "b"]], 1, "table of numbers"),
        (csr_array(POOL), 1, "dense"),
    ],
)
def test_bad_input_is_named(pool, n, message):
    with pytest.raises(ActiveLearnError, match=message):
        taught(SVC(), slice(20)).query(pool, n_instances=n)
