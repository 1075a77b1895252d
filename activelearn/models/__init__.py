"""Classifiers that tune themselves. Each is a scikit-learn estimator."""

from activelearn.errors import ActiveLearnError, suggest
from activelearn.models.base import CubeClassifier
from activelearn.models.bayes import BayesPoint
from activelearn.models.knn import NearestNeighbours
from activelearn.models.svm import SupportVectorMachine

__all__ = ["make_model"]

MODELS: dict[str, type[CubeClassifier]] = {
    "auto": BayesPoint,
    "svm": SupportVectorMachine,
    "knn": NearestNeighbours,
    "bayes": BayesPoint,
}


def make_model(name: str) -> CubeClassifier:
    """A fresh, unfitted classifier."""
    if not isinstance(name, str) or name not in MODELS:
        raise ActiveLearnError(f"There is no model named {name!r}. {suggest(name, MODELS)}")
    return MODELS[name]()
