"""The chance that one new experiment gives a label, at parameters drawn as they scatter."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from activelearn.arrays import Array, one_thread
from activelearn.designs.distances import nearest
from activelearn.errors import ActiveLearnError, warn
from activelearn.gp import Draws, Posterior
from activelearn.maps.map import Map
from activelearn.maps.rare import Cloud, weighted_cloud
from activelearn.models.bayes import BayesPoint
from activelearn.space.estimate import LEAST, Estimate
from activelearn.space.scenario import Scenario
from activelearn.wording import chance, counted

POINTS = 65_536  # for a sampling error of about 1%
MANY_RESULTS = 120  # from which half the points must do, to bound the time
DRAWS, DOUBTFUL = 600, 1000  # maps, and the points at which they are read; tried out
SURE = 1e-4  # a point with less doubt is wrong in hardly any of the draws
UNMAPPED = 0.01, 0.1  # worth a warning: this share of all cases, or that share of the answer


def probabilities(
    map_: Map, possible: tuple[Any, ...], at: Mapping[str, Any] | None = None
) -> list[Estimate]:
    """One for each of the `possible` labels, which include those on the map."""
    scenario, classifier = Scenario(map_.space, at), map_.classifier
    if not len(map_.results.points):
        raise ActiveLearnError("There is no result to estimate from yet. Run or tell some first.")
    seen = [map_.classes[code] for code in classifier.present]
    with one_thread():
        posterior, rng = classifier.posterior, np.random.default_rng(0)
        size = POINTS // 4
        cloud = weighted_cloud(posterior, map_.space.domain, size, rng, scenario)
        figures, notes = {}, _errors_note(map_, cloud)
        if posterior:
            # With numbers, the posterior also has the class that no result has shown.
            labels = [*seen, *(each for each in possible if each not in seen)][: posterior.classes]
            rows, own = _modelled(map_, posterior, cloud, len(cloud.points) == scenario.domain.size)
            figures, notes = dict(zip(labels, rows.tolist(), strict=False)), notes + own
        bound = _unseen_bound(map_, scenario, rng)
    found = []
    for label in possible:
        value, low, high = figures.get(label, (1, 1 - bound, 1) if label in seen else (0, 0, bound))
        basis = (
            "The figures extrapolate the numbers that were measured."
            if label in figures
            else "The bound counts the results as if they were random calls, less those that "
            "crowd together. An audit gives one that assumes nothing."
        )
        none = f"None of the {counted(len(map_.results.points), 'result')} is {label}. {basis}"
        said = notes if label in seen else (none, *notes)
        if len(possible) == 1:
            said = (f"No other outcome has been seen. {basis}", *notes)
        found.append(Estimate(label, float(value), float(low), float(high), label in seen, said))
    _warn_of_unmapped(scenario, min(each.high for each in found))
    return found


def _modelled(
    map_: Map, posterior: Posterior, cloud: Cloud, whole: bool
) -> tuple[Array, tuple[str, ...]]:
    """(classes, 3): the value, low and high of each class; and what is to be said of them.

    A `whole` cloud is every point that there is, and has no error of sampling.
    """
    rng, weights = np.random.default_rng(1), cloud.weights
    X = map_.space.domain.features(cloud.points)
    chances = posterior.sketch.chances(X)
    totals = _in_draws(posterior, X, weights, chances, rng)
    values = totals.mean(axis=0)
    if not whole:
        # The standard error of a weighted mean, as if the points were independent.
        means = weights @ chances
        errors = np.sqrt(weights**2 @ (chances - means) ** 2)
        relative = np.minimum(errors / np.maximum(np.minimum(means, 1 - means), 1e-300), 0.5)
        rarer = np.minimum(totals, 1 - totals)
        noise = rarer * np.expm1(relative * rng.normal(size=(DRAWS, 1)))
        totals += np.where(totals < 0.5, noise, -noise)
    lows, highs = np.quantile(totals.clip(0, 1), [0.025, 0.975], axis=0)
    rows = np.column_stack([values, np.minimum(lows, values), np.maximum(highs, values)])
    least = LEAST if whole else max(LEAST, 3 * weights.min())  # the rule of three
    rows[:, 1], rows[:, 2] = np.minimum(rows[:, 1], 1 - least), np.maximum(rows[:, 2], least)
    if isinstance(map_.classifier.unfitted, BayesPoint) or len(map_.classifier.present) < 2:
        return rows, ()
    # Other models' probabilities are too blunt for a small chance, unless outcomes scatter.
    own = np.eye(len(map_.classes))[map_.codes(cloud.points)]
    own = map_.probabilities(cloud.points) if posterior.noisy else own
    rows[:, 0] = weights @ own[:, map_.classifier.present]
    return np.column_stack([rows[:, 0], rows.min(axis=1), rows.max(axis=1)]), (
        "The interval leaves out this model's own error, which it does not estimate. It is that "
        "of a Gaussian process on the same results, widened to hold the model's value.",
    )


def _in_draws(
    posterior: Posterior, X: Array, weights: Array, chances: Array, rng: np.random.Generator
) -> Array:
    """(draws, classes): each class's probability in whole maps.

    A map is the likeliest one, less what each class loses to the others. Those losses are read at
    a sample of the class's doubtful points, whose weights are scaled to the expected loss of all.
    """
    likeliest, doubt = chances.argmax(axis=1), 1 - chances.max(axis=1)
    doubt *= (doubt > SURE) | posterior.noisy
    sizes = np.bincount(likeliest, weights, posterior.classes)
    shares = np.zeros(len(X))
    for code in np.unique(likeliest[doubt > 0]):
        own = np.flatnonzero((likeliest == code) & (doubt > 0))
        worth = weights[own] * np.sqrt(doubt[own])  # Neyman's allocation
        count = DOUBTFUL // posterior.classes
        marks = (np.arange(count) + rng.random()) / count * worth.sum()
        hits = np.bincount(np.searchsorted(np.cumsum(worth)[:-1], marks), minlength=len(own))
        stands_for = hits / np.sqrt(doubt[own])
        shares[own] = stands_for * (weights[own] @ doubt[own]) / (stands_for @ doubt[own])
    totals = np.tile(sizes, (DRAWS, 1))
    if len(rows := np.flatnonzero(shares)):
        drawn = Draws(posterior, DRAWS).chances(X[rows])
        totals += shares[rows] @ (drawn - np.eye(posterior.classes)[likeliest[rows]])
    return np.asarray(np.clip(totals, 0, 1))


def _unseen_bound(map_: Map, scenario: Scenario, rng: np.random.Generator) -> float:
    """The chance at which n random calls all miss a label once in twenty times.

    n is Kish's effective number, each result weighing as much as the part of the space nearest it.
    """
    features = map_.space.domain.features
    places = features(scenario.carry(scenario.domain.wide_sample(8192, rng)))
    cells = np.bincount(nearest(places, features(map_.results.points))[1]) / len(places)
    return float(1 - 0.05 ** (cells @ cells))


def _errors_note(map_: Map, cloud: Cloud) -> tuple[str, ...]:
    if not (share := float(cloud.weights @ map_.errs(cloud.points))):
        return ()
    return (
        f"About {chance(share)} of all cases lie where calls gave no answer. They are counted "
        "with the label that the map extends there.",
    )


def _warn_of_unmapped(scenario: Scenario, rarest: float) -> None:
    for name, share in scenario.outside().items():
        if share > max(min(UNMAPPED[0], UNMAPPED[1] * rarest), 10 * LEAST):
            own: Any = scenario.space.parameters[name]
            warn(
                f"{chance(share)} of the values asked for {name!r} lie outside what was mapped, "
                f"{own.low:g} to {own.show(own.high)}. The model can only guess there. "
                "Widen the parameter in the study, and make more calls."
            )
