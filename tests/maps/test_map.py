import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.svm import SVC

from activelearn import ActiveLearnError, Choice, StudyWarning
from activelearn.decisions.error import estimated_error
from activelearn.designs import make_design
from activelearn.maps import Map, Results, check_model
from activelearn.space import Space

SQUARE = Space({"x": (0, 1), "y": (0, 1)})
POINTS = make_design("sobol", 128, 2)


def map_(labels, points=POINTS, errored=POINTS[:0], classes=("no", "yes"), space=SQUARE, **kw):
    return Map(space, Results(points, np.asarray(labels, dtype=int), classes, errored), **kw)


@pytest.mark.parametrize("model", ["svm", "knn", SVC(C=100), RandomForestClassifier(10)], ids=str)
def test_any_classifier_gives_the_area_of_a_disc(model):
    found = map_(np.hypot(*(POINTS - 0.5).T) < 0.35, model=model)
    assert found.shares()["yes"] == pytest.approx(np.pi * 0.35**2, abs=0.04)
    assert found.predict_proba([[0.5, 0.5], [0, 0]]).argmax(axis=1).tolist() == [1, 0]
    assert 0 < estimated_error(found).share < 0.1


@pytest.mark.filterwarnings("ignore:The least populated class")
def test_a_classifier_that_refuses_one_example_has_a_stand_in():
    found = map_(np.arange(128) == 5, model=CalibratedClassifierCV(SVC()))
    with pytest.warns(StudyWarning, match="knn stands in"):
        assert found.predict(POINTS[5:6]) == ["yes"]


@pytest.mark.parametrize("model", [SVC, LinearRegression(), 3, "forest"], ids=str)
def test_what_is_no_classifier_is_refused(model):
    with pytest.raises(ActiveLearnError, match="model"):
        check_model(model)


def test_one_class_claims_no_accuracy():
    found = map_(np.zeros(128), classes=("no",))
    assert estimated_error(found) is None
    assert found.shares() == {"no": 1.0}


def test_labels_of_mixed_types_keep_them():
    found = map_(POINTS[:, 0] > 0.5, classes=(1, "gel"))
    assert found.predict([[0, 0], [1, 1]]).tolist() == [1, "gel"]


def test_only_the_parameter_that_decides_is_important():
    assert map_(POINTS[:, 1] > 0.4).importance()["y"] > 0.9


def test_dispersion_counts_choices_as_one_apart():
    space = Space({"x": (0, 1), "c": Choice(["a", "b", "c"])})
    found = map_([0, 1], space.encode([[0.5, "a"], [0.5, "b"]]), space=space)
    assert found.dispersion() == pytest.approx(np.hypot(0.5, 1))


def test_clustered_errors_make_a_region_and_a_lone_one_does_not():
    failed = POINTS[:, 0] > 0.75
    lone = np.array([[0.2, 0.5]])
    answered = POINTS[~failed]
    found = map_(answered[:, 1] > 0.5, answered, np.vstack([POINTS[failed], lone]))
    assert found.errs(found.probes).mean() == pytest.approx(0.25, abs=0.02)
    assert not found.errs(lone)[0]
