"""The measured numbers themselves: what a new measurement would give, and how much they scatter."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import stdtr, stdtrit

from activelearn.arrays import Array, one_thread
from activelearn.errors import ActiveLearnError
from activelearn.gp import Modelled
from activelearn.gp.likelihoods import Numbers
from activelearn.maps.map import Map

TAIL = 0.025  # on each side of a 95% range
NODES, HALVINGS = 15, 24  # of the quadrature for a mean, and the search for a range; both ample


class Scatter(NamedTuple):
    sd: float | None  # of a typical measurement, in its own units; 0 if exact, None if too early
    set_aside: bool  # whether the map follows only its limits' labels, which it predicts worse


class _Forecast(NamedTuple):
    """Under one hypothesis, a warped measurement is `centre + spread t`, for Student's t."""

    weight: float
    warp: Numbers
    centre: Array
    spread: Array
    freedom: float

    def at(self, score: Array | float) -> Array:
        return self.warp.inverse(self.centre + self.spread * score)

    def below(self, values: Array) -> Array:
        return np.asarray(stdtr(self.freedom, (self.warp(values)[0] - self.centre) / self.spread))


def value_table(map_: Map, points: Any) -> pd.DataFrame:
    """Four columns for each number. One whose name is another number's gets the prefix "new_"."""
    check_numbers(map_)
    # Numbers can be predicted before any result has a label.
    unit = map_.space.encode(points) if map_.results.partial else map_.encode(points)
    names, columns = map_.results.numbers, {}
    for name in names:
        columns[name], *rest = forecast(map_, name, unit)
        for suffix, column in zip(("low", "high", "meets"), rest, strict=True):
            title = f"{name}_{suffix}"
            while title in names or title in columns:
                title = f"new_{title}"
            columns[title] = column
    return pd.DataFrame(columns, index=points.index if isinstance(points, pd.DataFrame) else None)


def check_numbers(map_: Map) -> None:
    if not map_.results.limits:
        raise ActiveLearnError(
            "This study's outcomes are labels, so it has no numbers to predict or draw. "
            "If the answers are numbers, give threshold or specs."
        )


def forecast(map_: Map, name: str, unit: Array) -> Array:
    """(4, m): the mean, the ends of a measurement's 95% range, and the chance of its limits."""
    X = map_.space.domain.features(unit)
    with one_thread():
        number = dict(_numbers(map_))[name]
        meets = np.full(len(X), number.unmodelled)
        for condition in number.conditions:
            meets *= condition.chances(X, observed=True)[0]
        return np.vstack([_summary(list(_forecasts(number, X)), len(X)), meets])


def scatters(map_: Map) -> dict[str, Scatter]:
    with one_thread():
        return {name: Scatter(_sd(each), each.set_aside) for name, each in _numbers(map_)}


def _numbers(map_: Map) -> list[tuple[str, Modelled]]:
    return list(zip(map_.results.numbers, map_.classifier.numbers.numbers, strict=False))


def _forecasts(number: Modelled, X: Array) -> Iterator[_Forecast]:
    values = number.measured.values[np.isfinite(number.measured.values)]
    if number.regression:
        for account in number.regression.accounts:
            (latent,), warp = account.fit.latents, account.fit.hypothesis.likelihood
            assert isinstance(warp, Numbers)
            mean, sd = latent.mean_and_sd(X)
            centre, spread = latent.amplitude * np.array([mean, np.sqrt(sd**2 + latent.noise(X))])
            yield _Forecast(account.weight, warp, centre, spread, latent.freedom)
    elif len(values) > 1:  # too few to fit: the prediction interval of a normal sample
        spread = values.std(ddof=1) * np.sqrt(1 + 1 / len(values)) + 1e-300
        centres, spreads = np.full(len(X), values.mean()), np.full(len(X), spread)
        yield _Forecast(1.0, Numbers("linear", 0.0, 1.0), centres, spreads, len(values) - 1)


def _summary(forecasts: list[_Forecast], count: int) -> Array:
    """(3, m): the mean of their mixture, and the ends of its range."""
    if not forecasts:
        return np.full((3, count), np.nan)
    nodes, weights = hermegauss(NODES)
    mean = sum(each.weight * weights @ each.at(nodes[:, None]) for each in forecasts)
    tails = np.array([[TAIL], [1 - TAIL]])
    ends = np.array([each.at(stdtrit(each.freedom, tails)) for each in forecasts])
    low, high = ends.min(axis=0), ends.max(axis=0)
    for _ in range(HALVINGS * (len(forecasts) > 1)):
        middle = (low + high) / 2
        short = sum(each.weight * each.below(middle) for each in forecasts) < tails
        low, high = np.where(short, middle, low), np.where(short, high, middle)
    return np.vstack([mean / weights.sum(), (low + high) / 2])


def _sd(number: Modelled) -> float | None:
    """The median over the results, under the hypotheses that have scatter."""
    if not number.regression or not number.regression.noisy:
        return 0.0 if number.regression else None
    sds, weights, X = [], [], number.measured.X
    for account, each in zip(number.regression.accounts, _forecasts(number, X), strict=True):
        if not (latent := account.fit.latents[0]).exact:
            noise = each._replace(spread=latent.amplitude * np.sqrt(latent.noise(X)))
            sds.append(np.median(noise.at(1) - noise.at(-1)) / 2)
            weights.append(account.weight)
    return float(np.average(sds, weights=weights))
