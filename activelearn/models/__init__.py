"""Classifiers that tune themselves. Each is a scikit-learn estimator."""

from typing import Any

from activelearn.errors import ActiveLearnError, suggest
from activelearn.models.aggregate import Aggregate
from activelearn.models.base import CubeClassifier
from activelearn.models.bayes import BayesPoint
from activelearn.models.dispersion_rule import DispersionRule
from activelearn.models.knn import NearestNeighbours
from activelearn.models.svm import SupportVectorMachine

__all__ = ["make_model"]

MODELS: dict[str, type[CubeClassifier]] = {
    "auto": BayesPoint,
    "svm": SupportVectorMachine,
    "knn": NearestNeighbours,
    "bayes": BayesPoint,
    "aggregate": Aggregate,
    "dispersion-rule": DispersionRule,
}


def make_model(name: str, **settings: Any) -> CubeClassifier:
    """A fresh, unfitted classifier. `settings` are those that its `get_params` lists."""
    if not isinstance(name, str) or name not in MODELS:
        raise ActiveLearnError(f"There is no model named {name!r}. {suggest(name, MODELS)}")
    model = MODELS[name]()
    known = model.get_params()
    for setting in settings:
        if setting not in known:
            mend = suggest(setting, known) if known else "It has none."
            raise ActiveLearnError(f"The model {name!r} has no setting {setting!r}. {mend}")
    model.set_params(**settings)
    return model
