"""The map in scikit-learn's hands."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.metrics import get_scorer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from activelearn import Choice, Study
from activelearn.errors import ActiveLearnError

X = pd.DataFrame(np.random.default_rng(0).uniform([20, 0], [80, 2], (30, 2)), columns=["t", "c"])
Y = np.where(X.t > 50, "gel", "sol")


def make(**options):
    study = Study({"t": (20, 80), "c": (0, 2)}, budget=1, outcomes=["sol", "gel"], **options)
    for point, label in zip(X.to_dict("records"), Y, strict=True):
        study.add(point, label)
    return study


@pytest.fixture(scope="module")
def classifier():
    return make().classifier()


def test_it_takes_arrays_and_tables(classifier):
    assert is_classifier(classifier) and classifier.feature_names_in_.tolist() == ["t", "c"]
    for points in (X, X[["c", "t"]], X.to_numpy(), X.to_numpy().tolist()):
        assert classifier.score(points, Y) == 1
    assert classifier.score(X, np.full(30, "gel")) == np.mean(Y == "gel")


def test_metrics_read_its_probabilities_the_right_way_round(classifier):
    assert classifier.classes_.tolist() == ["gel", "sol"]
    assert (classifier.classes_[classifier.predict_proba(X).argmax(axis=1)] == Y).all()
    assert get_scorer("neg_log_loss")(classifier, X, Y) > -0.2
    assert get_scorer("roc_auc")(classifier, X, Y) == 1


def test_it_ends_a_pipeline_and_stays_frozen(classifier):
    from_kelvin = FunctionTransformer(lambda table: table.assign(t=table.t - 273.15))
    kelvin = X.assign(t=X.t + 273.15)
    for last in (classifier, FrozenEstimator(classifier)):
        pipeline = clone(make_pipeline(from_kelvin, last)).fit(kelvin, Y[::-1])
        assert pipeline.score(kelvin, Y) == 1


def test_inspection_finds_the_parameter_that_matters(classifier):
    t, c = permutation_importance(classifier, X, Y, random_state=0).importances_mean
    assert t > 0.3 and c < 0.1
    sol = partial_dependence(classifier, X, ["t"], grid_resolution=5)["average"][0]
    assert sol[0] > 0.9 and sol[-1] < 0.1


@pytest.mark.parametrize("model", ["auto", "knn"])
def test_it_pickles_and_ignores_later_results(model, tmp_path):
    study = make(model=model, storage=tmp_path / "s.db", constraints=["t + c < 81.9"])
    frozen, before = study.classifier(), study.predict_proba(X)[:, ::-1]
    for trial in study.trials[:12]:
        study.tell(trial.id, "gel")
    assert (study.predict(X) != Y).any()
    for each in (frozen, pickle.loads(pickle.dumps(frozen))):
        assert each.predict_proba(X) == pytest.approx(before)


def test_it_needs_a_result_and_one_is_enough():
    study = Study({"t": (20, 80), "salt": Choice(["Na", "K"])}, budget=1)
    with pytest.raises(ActiveLearnError, match="no result"):
        study.classifier()
    study.add({"t": 30, "salt": "K"}, True)
    assert study.classifier().predict([[70, "Na"]]).tolist() == [True]
