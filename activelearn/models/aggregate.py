"""Support vector machines averaged with exponential weights (Loustau, 2008)."""

import math
from numbers import Real

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn import config_context
from sklearn.svm import SVC

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError, suggest, whole_number
from activelearn.models.base import CubeClassifier

METRICS = {"laplace": "euclidean", "gaussian": "sqeuclidean"}
MAX_ROWS = 5_000  # every kernel matrix is held in memory
BLOCK = 1_000_000  # kernel values computed at once in a prediction


def held_out_count(n: int) -> int:
    """The slides' n2, with a = 1: how many of n rows weigh the experts."""
    return math.ceil(n / math.log(n))


def slides_exponents(n2: int, d: int) -> Array:
    """The slides' grid, with b = 1/2 and the Laplace kernel's smoothness r = d + 1."""
    steps = math.sqrt(n2)
    return 0.5 + np.arange(math.floor((d + 2) * steps / (2 * d)) + 1) / steps


class Aggregate(CubeClassifier):
    """Many SVMs, each weighted by exp(its margins on held-out rows / `temperature`).

    `kernel` is "laplace" or "gaussian", on standardised columns. Rows are held out `splits`
    times. `grid` is "wide" (7 penalties by 3 kernel widths) or "slides". With `refit`, the
    weights come from the mean over the splits and the SVMs are fitted again to all rows; without
    it, the splits' aggregates are averaged. Loustau's own method is
    `splits=1, grid="slides", refit=False`.

    Each of several classes is set against the rest. Probabilities are rescaled margins, not
    calibrated chances. The limit is 5,000 rows.
    """

    def __init__(
        self,
        kernel: str = "laplace",
        splits: int = 5,
        temperature: float = 1.0,
        grid: str = "wide",
        refit: bool = True,
    ) -> None:
        self.kernel = kernel
        self.splits = splits
        self.temperature = temperature
        self.grid = grid
        self.refit = refit

    def fit_cube(self, X: Array, codes: Array) -> None:
        self._check(len(X))
        spread = X.std(axis=0)
        self.scale_ = np.where(spread > 1e-12, spread, 1.0)
        self.rows_ = X / self.scale_
        distances = cdist(self.rows_, self.rows_, METRICS[self.kernel])
        typical = np.median(distances[distances > 0]) if distances.any() else 1.0
        if self.grid == "slides":
            n2 = held_out_count(len(X))
            self.sigmas_ = np.array([1 / typical])
            self.alphas_ = n2 ** -slides_exponents(n2, X.shape[1])
        else:
            self.sigmas_ = np.array([0.25, 1, 4]) / typical
            self.alphas_ = len(X) ** -np.linspace(0.75, 2.25, 7)
        grams = [np.exp(-sigma * distances) for sigma in self.sigmas_]
        classes = [1] if codes.max() == 1 else range(codes.max() + 1)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            fitted = [self._aggregate(grams, np.where(codes == c, 1, -1)) for c in classes]
        # Indexed by class, width, expert and, last, row; the row after the last is the intercept.
        self.weights_, self.experts_ = map(np.array, zip(*fitted, strict=True))

    def proba_cube(self, X: Array) -> Array:
        blocks = np.array_split(X, 1 + len(X) * len(self.rows_) // BLOCK)
        margins = np.vstack([self._margins(block) for block in blocks])
        if margins.shape[1] == 1:
            margins = np.hstack([-margins, margins])
        votes = 1 + margins + 1e-9
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def _margins(self, X: Array) -> Array:
        distances = cdist(X / self.scale_, self.rows_, METRICS[self.kernel])
        margins = np.zeros((len(X), len(self.weights_)))
        for k, sigma in enumerate(self.sigmas_):
            gram = np.exp(-sigma * distances)
            for c, weights in enumerate(self.weights_[:, k]):
                margins[:, c] += _outputs(gram, self.experts_[c, k]) @ weights
        return margins

    def _aggregate(self, grams: list[Array], signs: Array) -> tuple[Array, Array]:
        """The weights and the experts that part one class from the rest."""
        everyone = np.arange(len(signs))
        if min((signs > 0).sum(), (signs < 0).sum()) == 1:
            # A lone example cannot be held out, and without it the vote goes to ignoring it.
            count = len(self.alphas_) * (1 if self.refit else self.splits)
            weights = np.zeros((len(grams), count))
            weights[-1, -1] = 1
            experts = np.zeros((*weights.shape, len(signs) + 1))
            experts[-1, -1] = _machine(grams[-1], signs, 1e-4 / len(signs))
            return weights, experts
        scores, found = [], []
        for held in _held_out(signs, self.splits):
            experts = self._experts(grams, signs, np.setdiff1d(everyone, held))
            pairs = zip(grams, experts, strict=True)
            scores.append([signs[held] @ _outputs(gram[held], each) for gram, each in pairs])
            found.append(experts)
        heat = np.array(scores) / self.temperature
        if self.refit:
            return softmax(heat.mean(axis=0)), self._experts(grams, signs, everyone)
        return np.hstack([softmax(each) for each in heat]) / self.splits, np.hstack(found)

    def _experts(self, grams: list[Array], signs: Array, rows: Array) -> Array:
        experts = np.zeros((len(grams), len(self.alphas_), len(signs) + 1))
        for k, gram in enumerate(grams):
            part = gram[np.ix_(rows, rows)]
            experts[k][:, np.append(rows, -1)] = [
                _machine(part, signs[rows], alpha) for alpha in self.alphas_
            ]
        return experts

    def _check(self, n: int) -> None:
        for name, known in ("kernel", list(METRICS)), ("grid", ["wide", "slides"]):
            value = getattr(self, name)
            if value not in known:
                raise ActiveLearnError(f"There is no {name} {value!r}. {suggest(value, known)}")
        whole_number("splits", self.splits, most=100)
        if not (isinstance(self.temperature, Real) and float(self.temperature) > 0):
            raise ActiveLearnError(f"temperature must be above 0, not {self.temperature!r}.")
        if self.refit not in (True, False):
            raise ActiveLearnError(f"refit must be True or False, not {self.refit!r}.")
        if n > MAX_ROWS:
            raise ActiveLearnError(
                f"The model 'aggregate' takes at most {MAX_ROWS:,} rows, not {n:,}. Use 'knn'."
            )


def _held_out(signs: Array, splits: int) -> Array:
    """The rows of each split, in the classes' proportions. Each class keeps a row to train on."""
    rng = np.random.default_rng(0)
    sides = [rng.permutation(np.flatnonzero(signs == sign))[1:] for sign in (-1, 1)]
    places = np.concatenate([(np.arange(len(side)) + 0.5) / len(side) for side in sides])
    order = np.concatenate(sides)[places.argsort(kind="stable")]
    return np.resize(order, (splits, min(held_out_count(len(signs)), len(order))))


def _machine(gram: Array, signs: Array, alpha: float) -> Array:
    """Coefficients, then intercept, of the f that minimises mean hinge loss + alpha |f|²."""
    svm = SVC(kernel="precomputed", C=1 / (2 * len(signs) * alpha)).fit(gram, signs)
    expert = np.zeros(len(signs) + 1)
    expert[svm.support_], expert[-1] = svm.dual_coef_[0], svm.intercept_[0]
    return expert


def _outputs(gram: Array, experts: Array) -> Array:
    """Clipped, or else the weights would go to the loudest expert and not the best."""
    return np.asarray(np.clip(gram @ experts[:, :-1].T + experts[:, -1], -1, 1))
