"""modAL's query functions as strategies: they choose from a pool, with the study's model."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from activelearn.arrays import Array
from activelearn.designs import make_design
from activelearn.errors import ActiveLearnError, suggest, whole_number
from activelearn.models.foreign import GLOBAL_GENERATOR
from activelearn.strategies.exploring import explore
from activelearn.strategies.modal_learners import committee, learner
from activelearn.strategies.view import View

DEFAULT_POOL, LARGEST_POOL = 8192, 1_000_000
QUERIES = {
    "modal-uncertainty": ("modAL.uncertainty", "uncertainty_sampling"),
    "modal-margin": ("modAL.uncertainty", "margin_sampling"),
    "modal-entropy": ("modAL.uncertainty", "entropy_sampling"),
    "modal-batch": ("modAL.batch", "uncertainty_batch_sampling"),
    "modal-committee": ("modAL.disagreement", "vote_entropy_sampling"),
}


def is_modal_style(function: Any) -> bool:
    """Whether it is called as `(classifier, X, ...)`, and not as `(view, n, rng)`."""
    if hasattr(function, "propose") or isinstance(function, type):
        return False
    parameters = _parameters(function)
    required = [
        each
        for each in parameters.values()
        if each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD
    ]
    return "n_instances" in parameters or (
        len(required) == 2 and not {"view", "rng"} & set(parameters)
    )


@dataclass(frozen=True, repr=False)
class Modal:
    """A strategy that lets a modAL query function choose among `pool_size` even points.

    Parameters
    ----------
    query : a name such as "modal-margin", or a function `(classifier, X, n_instances=1)` that
        returns `(indices, scores)`. If its first parameter is named `committee`, it gets one.
    pool_size : the number of points to choose from. They are drawn anew for each ask.
    """

    query: str | Callable[..., Any]
    pool_size: int = DEFAULT_POOL

    def __post_init__(self) -> None:
        whole_number("pool_size", self.pool_size, most=LARGEST_POOL)
        if isinstance(self.query, str):
            if self.query not in QUERIES:
                raise ActiveLearnError(
                    f"There is no modAL query named {self.query!r}. {suggest(self.query, QUERIES)}"
                )
        elif not is_modal_style(self.query):
            raise ActiveLearnError(
                "query must be a name such as 'modal-margin', or a function "
                f"(classifier, X, n_instances=1), not {self.query!r}."
            )

    def __repr__(self) -> str:
        return f"Modal({self._name!r}, pool_size={self.pool_size})"

    def propose(self, view: View, n: int, rng: np.random.Generator) -> Array:
        # With one class every score is the same, so modAL gets the search that our rules use.
        if len(set(view.labels.tolist())) < 2:
            return explore(view, n, rng)
        pool = _pool(view, max(self.pool_size, n), rng)
        if not len(pool):
            return pool
        with _seeded_globally(rng):
            query = self._function()
            wants_committee = next(iter(_parameters(query))) == "committee"
            asker = committee(view, rng) if wants_committee else learner(view)
            if self.query == "modal-batch":  # it keeps away from these, and reads no labels
                asker.X_training = view.domain.features(view.tried)
            rows = self._choose(query, asker, view.domain.features(pool), min(n, len(pool)))
        return np.asarray(pool[rows])

    @property
    def _name(self) -> str:
        return str(getattr(self.query, "__name__", self.query))

    def _function(self) -> Any:
        if not isinstance(self.query, str):
            return self.query
        module, name = QUERIES[self.query]
        return getattr(import_module(module), name)

    def _choose(self, query: Any, asker: Any, X: Array, n: int) -> Array:
        # Not through `asker.query`, which answers any exception by calling once more.
        if "n_instances" in _parameters(query):
            return self._rows(query(asker, X, n_instances=n), len(X))
        left, chosen = np.arange(len(X)), np.arange(0)
        while len(chosen) < n:
            rows = self._rows(query(asker, X[left]), len(left))
            left, chosen = np.delete(left, rows), np.append(chosen, left[rows])
        return chosen[:n]

    def _rows(self, answer: Any, size: int) -> Array:
        """Functions written for modAL before 0.4.2 return the indices alone."""
        rows = np.ravel(answer[0] if isinstance(answer, tuple) and answer else answer)
        if rows.dtype.kind not in "iu" or not len(rows) or rows.min() < 0 or rows.max() >= size:
            raise ActiveLearnError(
                f"The query function {self._name!r} must return (indices, scores), with whole "
                f"numbers from 0 to {size - 1} as the indices, not {answer!r}."
            )
        return rows


def _parameters(function: Any) -> dict[str, inspect.Parameter]:
    try:
        return dict(inspect.signature(function).parameters)
    except (TypeError, ValueError):  # not callable, or compiled without a signature
        return {}


def _pool(view: View, size: int, rng: np.random.Generator) -> Array:
    """Up to `size` new points that are likely to answer, in a random order that breaks ties."""
    domain = view.domain
    if domain.listed is not None:
        enough = size + len(view.tried) + len(view.retired)
        points = view.fresh(domain.listed[rng.permutation(len(domain.listed))[:enough]])
    else:
        count = round(size / max(domain.share, 1 / 8))
        design = make_design("sobol", count, domain.dim, int(rng.integers(2**31)))
        points = view.fresh(domain.spread(domain.widened(design)))
        if len(points) < size:  # a thin region keeps little of a design
            points = view.fresh(np.vstack([points, domain.wide_sample(size - len(points), rng)]))
    points = points[:size]
    return rng.permutation(points[view.safe(points)])


@contextmanager
def _seeded_globally(rng: np.random.Generator) -> Iterator[None]:
    """modAL draws from numpy's global generator, which is the user's too: it is only borrowed."""
    with GLOBAL_GENERATOR:
        state = np.random.get_state(legacy=False)
        np.random.seed(int(rng.integers(2**32)))
        try:
            yield
        finally:
            np.random.set_state(state)
