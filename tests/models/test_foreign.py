"""A user's classifier behaves in a study as it does in scikit-learn's own hands."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from activelearn import ActiveLearnError, Study
from activelearn.models.foreign import Foreign

X = np.random.default_rng(0).random((40, 2))
CODES = (X[:, 0] + 0.3 * np.sin(40 * X[:, 1]) > 0.5).astype(int)


def models(label):
    weighted = LogisticRegression(class_weight={label: 10})
    return [
        weighted,
        make_pipeline(StandardScaler(), weighted),
        GridSearchCV(LogisticRegression(), [{"class_weight": [{label: 10}]}], cv=2),
        FixedThresholdClassifier(LogisticRegression(), threshold=0.4, pos_label=label),
        DummyClassifier(strategy="constant", constant=label),
        GaussianNB(priors=[0.95, 0.05]),
    ]


@pytest.mark.parametrize("labels", [(1, 2), (1, 0), ("sol", "gel")])
def test_settings_speak_of_the_users_labels(labels):
    names = np.array(labels)
    for model in models(labels[0]):
        before, ours = repr(model), clone(Foreign(model, labels))
        ours.fit_cube(X, CODES)
        assert repr(model) == before
        assert (names[ours.predict_cube(X)] == clone(model).fit(X, names[CODES]).predict(X)).all()


def test_a_study_hands_its_labels_to_the_model():
    model, labels = LogisticRegression(class_weight={1: 10}), CODES + 1
    study = Study({"x": (0, 1), "y": (0, 1)}, budget=1, model=model)
    for (x, y), label in zip(X, labels, strict=True):
        study.add({"x": x, "y": y}, label)
    assert (study.predict(X) == model.fit(X, labels).predict(X)).all()


def test_a_weight_for_an_absent_class_needs_one_for_each_other():
    labels, weights = ("gel", "sol"), {"gell": 10}
    with pytest.raises(ActiveLearnError, match="'gell', which no result has. Did you mean 'gel'"):
        Foreign(LogisticRegression(class_weight=weights), labels).fit_cube(X, CODES)
    ours = Foreign(LogisticRegression(class_weight=weights | {"gel": 1, "sol": 2}), labels)
    ours.fit_cube(X, CODES)
    assert ours.estimator.class_weight == {0: 1, 1: 2}


def test_shuffled_folds_are_the_same_each_time_and_leave_numpys_generator_alone():
    ours = Foreign(CalibratedClassifierCV(GaussianNB(), cv=StratifiedKFold(2, shuffle=True)))
    chances = []
    for seed in 1, 2:
        np.random.seed(seed)
        ours.fit_cube(X, CODES)
        chances.append(ours.proba_cube(X))
        assert np.random.random() == np.random.RandomState(seed).random()
    assert (chances[0] == chances[1]).all()
