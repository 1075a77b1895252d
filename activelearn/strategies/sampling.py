"""The boundary rule as a `query_strategy` for modAL's own learners."""

from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from activelearn.arrays import Array, one_thread
from activelearn.designs.distances import nearest
from activelearn.errors import ActiveLearnError, whole_number
from activelearn.maps import Map
from activelearn.maps.results import Results
from activelearn.models.base import PosteriorClassifier
from activelearn.space import Real, Space
from activelearn.space.candidates import MOST_CANDIDATES, Candidates
from activelearn.space.rules import Rules
from activelearn.space.space import MOST_PARAMETERS
from activelearn.strategies.exploring import explore
from activelearn.strategies.registry import boundary
from activelearn.strategies.view import View


def boundary_sampling(classifier: Any, X: Any, n_instances: int = 1) -> tuple[Array, Array]:
    """Choose rows of a pool by the strategy "boundary". The same input gives the same rows.

    Parameters
    ----------
    classifier : a modAL `ActiveLearner`, around any classifier.
    X : array or DataFrame of shape (rows, features), the pool, in any units.
    n_instances : the number of rows to choose.

    Returns
    -------
    indices : (n_instances,) distinct positions in the pool. Rows that the learner has, and
        copies of chosen rows, come only when no others are left.
    scores : (n_instances,) each row's distance to the nearest that is labelled or was chosen
        before it, with every feature scaled to the range 0 to 1.
    """
    pool = _numbers("The pool", X)
    if not 1 <= len(pool) <= MOST_CANDIDATES:
        raise ActiveLearnError(
            f"The pool must have 1 to {MOST_CANDIDATES:,} rows, not {len(pool)}."
        )
    n = whole_number("n_instances", n_instances, most=len(pool))
    if not hasattr(classifier, "y_training"):
        raise ActiveLearnError(
            f"boundary_sampling needs a modAL ActiveLearner, not {type(classifier).__name__}."
        )
    known = pool[:0]
    if classifier.X_training is not None:
        known = _numbers("X_training", classifier.X_training)
    if known.shape[1] != pool.shape[1]:
        raise ActiveLearnError(
            f"The pool has {pool.shape[1]} features, but X_training has {known.shape[1]}."
        )
    both = np.vstack([pool, known])
    span = np.ptp(both, axis=0)
    both = (both - both.min(axis=0)) / np.where(span > 0, span, 1)
    pool, known = both[: len(pool)], both[len(pool) :]
    with one_thread():
        view, rng = _view(classifier, X, pool, known), np.random.default_rng(len(known))
        chosen = pool[:0]
        if len(set(view.labels.tolist())) > 1:
            chosen = view.fresh(boundary(view, n, rng))[:n]
        if len(chosen) < n:
            chosen = np.vstack([chosen, explore(view.with_pending(chosen), n - len(chosen), rng)])
    rows = nearest(chosen, pool)[1] if len(chosen) else np.arange(0)
    rows = np.array(list(dict.fromkeys([*rows, *range(n)]))[:n])
    earlier = (np.vstack([known, pool[rows[:i]]]) for i in range(n))
    scores = [
        np.linalg.norm(others - pool[row], axis=1).min(initial=np.inf)
        for row, others in zip(rows, earlier, strict=True)
    ]
    return rows, np.array(scores)


def _numbers(name: str, table: Any) -> Array:
    try:
        numbers = np.asarray(table, dtype=float)
    except (TypeError, ValueError) as error:
        raise ActiveLearnError(
            f"{name} must be a dense table of numbers. Encode any text first. ({error})"
        ) from error
    if numbers.ndim != 2:
        raise ActiveLearnError(f"{name} must have the shape (rows, features), not {numbers.shape}.")
    for row in np.flatnonzero(~np.isfinite(numbers).all(axis=1))[:1]:
        raise ActiveLearnError(f"{name} has a missing or infinite value in row {row}. Drop it.")
    return numbers


class _Answers:
    """A model that repeats what the learner said of the nearest row, so it needs no units."""

    def __init__(self, rows: Array, codes: Array) -> None:
        self._rows, self._codes = rows, codes

    def fit(self, X: Array, y: Array) -> None:
        """The learner is fitted already."""

    def predict(self, X: Array) -> Array:
        return np.asarray(self._codes[nearest(X, self._rows)[1]])


def _view(learner: Any, X: Any, pool: Array, known: Array) -> View:
    """The learner as a study whose candidates are the pool."""
    both, dim = np.vstack([pool, known]), pool.shape[1]
    told = np.ravel(learner.y_training) if len(known) else np.arange(0)
    if len(told) != len(known):
        raise ActiveLearnError(
            f"y_training must hold one label for each of the {len(known)} rows, not {len(told)}."
        )
    classes, labels = np.unique(told, return_inverse=True)
    model = learner.estimator
    if len(classes) > 1 and not (isinstance(model, PosteriorClassifier) and dim <= MOST_PARAMETERS):
        answers = np.searchsorted(classes, np.ravel(learner.predict(X)))
        model = _Answers(both, np.append(np.minimum(answers, len(classes) - 1), labels))
    axes = {f"x{axis}": Real(0, 1) for axis in range(dim)}
    domain = Candidates(Rules(dict(axes), [], None, {}), np.unique(both, axis=0))
    # A strategy sees only the domain of a space, and a domain may have any number of features.
    space = cast(Space, SimpleNamespace(domain=domain))
    map_ = Map(space, Results(known, labels, tuple(classes), pool[:0]), model)
    return View(map_, pool[:0], pool[:0], remaining=1)  # no budget is known, to explore within
