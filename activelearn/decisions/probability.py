"""The chance that one new experiment gives a label, at parameters drawn as they scatter."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from activelearn.arrays import Array, one_thread
from activelearn.decisions.focus import Focus
from activelearn.designs.distances import nearest
from activelearn.errors import ActiveLearnError
from activelearn.gp import Draws, Posterior
from activelearn.maps.failures import ERRORS_REACH
from activelearn.maps.map import Map
from activelearn.maps.rare import Cloud, weighted_cloud
from activelearn.models.bayes import BayesPoint
from activelearn.space.domain import TOLERANCE
from activelearn.space.estimate import LEAST, Estimate
from activelearn.space.scenario import Scenario
from activelearn.wording import chance, counted

POINTS = 16_384, 65_536  # for a sampling error of about 2%, and of 1% if the model is that sharp
SHARP = 0.25  # of its value: an interval this narrow is worth the more points; chosen
# Maps, and the points at which they are read: in all, and of one stratum. Tried out.
DRAWS, DOUBTFUL, FEWEST = 600, 1000, 40
TAILS = 0.025, 0.975
SURE = 1e-5  # a point with less doubt is wrong in hardly any of the draws

_known = WeakKeyDictionary[Map, dict[Hashable, list[Estimate]]]()


def probabilities(
    map_: Map, possible: tuple[Any, ...], at: Mapping[str, Any] | None = None
) -> list[Estimate]:
    """One for each of the `possible` labels, which include those on the map."""
    scenario, known = Scenario(map_.space, at), _known.setdefault(map_, {})
    if not len(map_.results.points):
        raise ActiveLearnError("There is no result to estimate from yet. Run or tell some first.")
    key = possible, repr(scenario.held), repr({n: e.spec() for n, e in scenario.others.items()})
    if key not in known:
        with one_thread():
            known[key] = list(_estimates(map_, possible, scenario))
    return known[key]


def focus(map_: Map, rng: np.random.Generator, label: Any, at: Any = None) -> Focus | None:
    """The cases that the map may have wrong, each by its own chance of coming about."""
    if (posterior := map_.classifier.posterior) is None:
        return None
    domain, single = map_.space.domain, replace(posterior, level=None).single()
    points, weights = weighted_cloud(single, domain, POINTS[0] // 4, rng, Scenario(map_.space, at))
    weights = weights * domain.contains(points)
    return Focus(points, weights, thin=True)


def _estimates(map_: Map, possible: tuple[Any, ...], scenario: Scenario) -> Iterator[Estimate]:
    posterior, rng = map_.classifier.posterior, np.random.default_rng(0)
    seen, figures = [map_.classes[code] for code in map_.classifier.present], {}
    for size in POINTS:
        cloud = weighted_cloud(posterior, map_.space.domain, size, rng, scenario)
        unknown, share, notes = _unknown(map_, scenario, cloud)
        if not posterior:
            break
        whole = len(cloud.points) == scenario.domain.size
        rows, own = _modelled(map_, posterior, cloud, unknown, whole)
        # With numbers, the posterior also has the class that no result has shown.
        labels = [*seen, *(each for each in possible if each not in seen)][: posterior.classes]
        figures, notes = dict(zip(labels, rows.tolist(), strict=False)), notes + own
        value, low, high = rows[rows[:, 0].argmin()]
        if high + share - low > SHARP * value or whole:
            break
    bound = _unseen_bound(map_, scenario, rng)
    for label in possible:
        unmodelled = (1, max(1 - bound - share, 0), 1) if label in seen else (0, 0, bound)
        value, low, high = figures.get(label, unmodelled)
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
        said = (*map_.misgivings, *said)
        high = min(max(high + share, value), 1)
        yield Estimate(label, float(value), float(low), float(high), label in seen, said)


def _unknown(map_: Map, scenario: Scenario, cloud: Cloud) -> tuple[Array, float, tuple[str, ...]]:
    """The points of which no result tells, their share of all cases, and why, in words."""
    outside = {name: x for name, x in scenario.outside().items() if x > 10 * LEAST}
    beyond = (np.abs(cloud.points - 0.5) > 0.5 + TOLERANCE).any(axis=1) & bool(outside)
    failing = map_.failures.suspected(cloud.points, ERRORS_REACH) & ~beyond
    errors, notes = float(cloud.weights @ failing), []
    for name, share in outside.items():
        own: Any = scenario.space.parameters[name]
        notes.append(
            f"{chance(share)} of the values of {name} lie outside what was mapped, {own.low:g} to "
            f"{own.show(own.high)}. The interval allows any outcome there. To narrow it, widen "
            "the parameter in the study, and make more calls."
        )
    if errors:
        notes.append(
            f"Up to about {chance(errors)} of all cases lie where calls gave no answer. The "
            "interval allows any outcome there. To narrow it, retry those calls or tell their "
            "outcome."
        )
    # The cloud may miss a far tail, which the distribution itself gives exactly.
    unmapped = max(float(cloud.weights @ beyond), *outside.values(), 0.0) if outside else 0.0
    return beyond | failing, unmapped + errors, tuple(notes)


def _modelled(
    map_: Map, posterior: Posterior, cloud: Cloud, unknown: Array, whole: bool
) -> tuple[Array, tuple[str, ...]]:
    """(classes, 3): the value, low and high of each class; and what is to be said of them.

    The `unknown` points count only for the value. A `whole` cloud is every point that there is,
    and has no error of sampling.
    """
    rng, weights = np.random.default_rng(1), cloud.weights * ~unknown
    X = map_.space.domain.features(cloud.points)
    chances = posterior.sketch.chances(X)
    totals = _in_draws(posterior, X, weights, chances, rng)
    # Every class is averaged over the same draws, so that the values add up. The extreme ones are
    # left out, as one draw in a thousand could make up most of a rare class's mean.
    lows, highs = np.quantile(totals, TAILS, axis=0)
    within = ((lows <= totals) & (totals <= highs)).sum(axis=1)
    values = totals[within >= np.median(within)].mean(axis=0)
    if not whole:
        # The standard error of a weighted mean, as if the points were independent.
        usual = chances * (chances > TAILS[0])  # fainter doubts are not in the usual draw
        means = weights @ usual
        errors = np.sqrt(weights**2 @ (usual - means) ** 2)
        relative = np.minimum(errors / np.maximum(np.minimum(means, 1 - means), 1e-300), 0.5)
        rarer = np.minimum(totals, weights.sum() - totals).clip(0)
        noise = rarer * np.expm1(relative * rng.normal(size=(DRAWS, 1)))
        totals += np.where(totals < 0.5, noise, -noise)
    lows, highs = np.quantile(totals.clip(0, 1), TAILS, axis=0)
    rows = np.column_stack([values, np.minimum(lows, values), np.maximum(highs, values)])
    rows[:, 0] = np.minimum(values + (cloud.weights * unknown) @ chances, 1)
    least = LEAST if whole else max(LEAST, 3 * cloud.weights.min())  # the rule of three
    rows[:, 1], rows[:, 2] = np.minimum(rows[:, 1], 1 - least), np.maximum(rows[:, 2], least)
    if isinstance(map_.classifier.unfitted, BayesPoint) or len(map_.classifier.present) < 2:
        return rows, ()
    # Other models' probabilities are too blunt for a small chance, unless outcomes scatter.
    own = np.eye(len(map_.classes))[map_.codes(cloud.points)]
    own = map_.probabilities(cloud.points) if posterior.noisy else own
    rows[:, 0] = cloud.weights @ own[:, map_.classifier.present]
    rows[:, 1] = rows[:, :2].min(axis=1)
    return rows, (
        "The interval leaves out this model's own error, which it does not estimate. It is that "
        "of a Gaussian process on the same results, widened to hold the model's value.",
    )


def _in_draws(
    posterior: Posterior, X: Array, weights: Array, chances: Array, rng: np.random.Generator
) -> Array:
    """(draws, classes): each class's probability in whole maps.

    A map is the likeliest one, less what each class loses to the others. Those losses are read at
    a sample of the doubtful points, whose weights are scaled to the expected loss of all. Each
    decade of doubt is sampled apart, or the faint doubt of the bulk would crowd out a rare border.
    """
    likeliest, doubt = chances.argmax(axis=1), 1 - chances.max(axis=1)
    doubt *= ((doubt > SURE) | posterior.noisy) & (weights > 0)
    sizes, shares = np.bincount(likeliest, weights, posterior.classes), np.zeros(len(X))
    decades = np.log10(doubt.clip(SURE) / SURE).astype(int)
    strata = np.where(doubt > 0, decades * posterior.classes + likeliest, -1)
    for stratum in np.unique(strata[doubt > 0]):
        own = np.flatnonzero(strata == stratum)
        worth = weights[own] * np.sqrt(doubt[own])  # Neyman's allocation
        count = max(round(DOUBTFUL * np.sqrt(doubt[own]).sum() / np.sqrt(doubt).sum()), FEWEST)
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
