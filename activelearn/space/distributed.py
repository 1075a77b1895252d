"""A parameter that scatters: a scipy distribution, and the axis on which it is mapped.

scipy is slow to import, so a stored parameter loads it only when it is drawn from.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError
from activelearn.space.parameters import FARTHEST, Real, is_number

REACH = 6.0  # normal scores to each bound, past which 1e-9 of the distribution lies
SCORES = np.linspace(-REACH, REACH, 2401)  # between them, a line is off by under 1e-4 sd
# Simulators are smooth in physical values, so an axis is linear unless that hides the bulk.
MOST_QUARTILE_RANGES = 25  # on a linear axis; tried out
LEAST_KEPT = 1e-6  # of a distribution, by its truncation; chosen, so that quantiles keep digits
BIN_ERROR = 2e-4  # in a table, as a share of the smaller tail; chosen, far below sampling error
MOST_BINS = 5000  # chosen: a normal distribution needs under 1,000
_CONTINUOUS = "Give a continuous one, or an Integer."


def is_distribution(given: object) -> bool:
    """Whether it seems to be meant as one, rightly or not."""
    return hasattr(given, "cdf")


@dataclass(frozen=True, init=False)
class Distributed(Real):
    """A number that scatters as a scipy distribution does, such as `norm(10, 0.5)` or a histogram.

    `low` and `high` truncate it. Without them, calls reach as far into each tail as six standard
    deviations do for a normal distribution.
    """

    family: str  # its name in scipy.stats, or "table"
    numbers: dict[str, float]  # its shapes, `loc` and `scale`; of a table, some quantiles to show
    cuts: tuple[float | None, float | None]
    knee: tuple[float, float] | None  # for heavy tails the axis is asinh((x - centre) / width)
    bins: dict[str, list[Any]] | None = None  # a table's "edges", "shares" and finite "ends"

    kind: ClassVar[str] = "distributed"

    def __init__(
        self,
        distribution: Any,
        *,
        low: float | None = None,
        high: float | None = None,
        unit: str | None = None,
    ) -> None:
        for name, cut in (("low", low), ("high", high)):
            if cut is not None and not (is_number(cut) and math.isfinite(cut)):
                raise ActiveLearnError(f"{name} must be a finite number, not {cut!r}.")
        family, numbers, bins = _described(distribution)
        cuts = tuple(None if cut is None else float(cut) for cut in (low, high))
        vars(self).update(family=family, numbers=numbers, cuts=cuts, bins=bins)
        values = self.quantiles(np.array([-REACH, -0.6745, 0, 0.6745, REACH]))
        if not (np.isfinite(values).all() and values[1] < values[3]):
            raise ActiveLearnError(
                f"{self.formula} has no spread, or tails too long to compute. Check its numbers, "
                "or truncate it with low and high."
            )
        least, lower, median, upper, most = values.tolist()
        wide = most - least > MOST_QUARTILE_RANGES * (upper - lower)
        log = wide and least > 0
        log = log and math.log(most / least) <= MOST_QUARTILE_RANGES * math.log(upper / lower)
        grains = (least, most) if log else (upper - lower,) * 2
        least, most = _outwards(least, grains[0], -1), _outwards(most, grains[1], 1)
        first, last = self.support
        knee = tuple(float(f"{x:.9g}") for x in (median, upper - lower))
        vars(self)["knee"] = knee if wide and not log else None
        super().__init__(max(least, first), min(most, last), log=log, unit=unit)

    @classmethod
    def from_spec(cls, spec: Mapping[str, Any]) -> Self:
        parameter = cls.__new__(cls)
        pairs = {"cuts": tuple(spec["cuts"]), "knee": spec["knee"] and tuple(spec["knee"])}
        vars(parameter).update(spec, **pairs)
        return parameter

    def spec(self) -> dict[str, Any]:
        own: dict[str, Any] = {
            "family": self.family,
            "numbers": self.numbers,
            "cuts": list(self.cuts),
        }
        own |= {"bins": self.bins} if self.bins else {}
        return super().spec() | own | {"knee": self.knee and list(self.knee)}

    def __hash__(self) -> int:
        return hash(self.formula)

    @property
    def formula(self) -> str:
        """As it would be written for scipy, if it has a name there."""
        given = {name: x for name, x in self.numbers.items() if x or name != "loc"}
        numbers = ", ".join(f"{name}={value:.6g}" for name, value in given.items())
        return f"{self.family}({numbers})"

    @property
    def words(self) -> str:
        """Such as "norm(loc=10, scale=0.5) mm, truncated below at 9"."""
        ends = zip(("below", "above"), self.cuts, strict=True)
        cuts = " and ".join(f"{side} at {cut:.12g}" for side, cut in ends if cut is not None)
        return f"{self.formula} {self.unit or ''}".rstrip() + (cuts and f", truncated {cuts}")

    @cached_property
    def frozen(self) -> Any:
        """The distribution before its truncation."""
        from scipy import stats

        if self.bins:
            return stats.rv_histogram((self.bins["shares"], self.bins["edges"]), density=False)
        return getattr(stats, self.family)(**self.numbers)

    @cached_property
    def support(self) -> tuple[float, float]:
        (first, last), (low, high) = map(float, self.frozen.support()), self.cuts
        if self.bins:  # which stop somewhere, even if the distribution does not
            first = first if "low" in self.bins["ends"] else -math.inf
            last = last if "high" in self.bins["ends"] else math.inf
        if math.isnan(first):
            raise ActiveLearnError(
                f"{self.formula} is impossible. Its scale must be above 0, and its shapes as "
                f"scipy.stats.{self.family} describes them."
            )
        return first if low is None else max(first, low), last if high is None else min(last, high)

    def quantiles(self, scores: Array) -> Array:
        """The values at these normal scores. Each tail is counted from its own end."""
        from scipy.special import ndtr

        (first, last), frozen = self.support, self.frozen
        below, above = frozen.cdf(first), frozen.sf(last)
        if (kept := 1 - below - above) < LEAST_KEPT:
            raise ActiveLearnError(
                f"Next to nothing of {self.formula} lies from {first:g} to {last:g}. "
                "Check low and high, and their unit."
            )
        under, over = below + kept * ndtr(scores), above + kept * ndtr(-scores)
        values = np.empty(len(scores))
        values[under < 0.5] = frozen.ppf(under[under < 0.5])
        values[under >= 0.5] = frozen.isf(over[under >= 0.5])
        return np.asarray(np.clip(values, first, last))

    @property
    def median(self) -> float:
        return _rounded(self.quantiles(np.zeros(1))[0])

    @cached_property
    def _table(self) -> Array:
        """The unit coordinates of `SCORES`."""
        return self.to_unit(np.clip(self.quantiles(SCORES), self.low, self.high))

    def at_scores(self, scores: Array) -> Array:
        """Unit coordinates for normal scores. What lies past a bound is put on it."""
        if self.bins:  # a line from score to score would cross its empty stretches
            values = self.quantiles(np.clip(scores, -REACH, REACH).ravel())
            return self.to_unit(np.clip(values, self.low, self.high)).reshape(np.shape(scores))
        places = (np.clip(scores, -REACH, REACH) + REACH) * ((len(SCORES) - 1) / (2 * REACH))
        rows = np.minimum(places.astype(int), len(SCORES) - 2)
        return np.asarray(
            self._table[rows] + (places - rows) * (self._table[rows + 1] - self._table[rows])
        )

    def spread(self, uniform: Array) -> Array:
        from scipy.special import ndtri

        return self.at_scores(ndtri(uniform))

    def score(self, unit: float) -> float:
        """The inverse of `at_scores`."""
        return float(np.interp(unit, self._table, SCORES))

    def below(self, unit: Array) -> Array:
        """The share of the distribution under these unit coordinates."""
        from scipy.special import ndtr

        return np.asarray(np.interp(unit, self._table, ndtr(SCORES)))

    def widened(self, uniform: Array, reach: float) -> Array:
        """Normal scores up to `reach`: even in themselves or, between two ends, in the value."""
        if not np.isfinite(self.support).all():
            return np.asarray(reach * (2 * uniform - 1))
        first, last = self.at_scores(np.array([-reach, reach]))
        return np.asarray(np.interp(first + uniform * (last - first), self._table, SCORES))

    def to_unit(self, values: Any) -> Array:
        linear = super().to_unit(values)
        if not self.knee:
            return linear
        first, last = self.bent(np.array([self.low, self.high]))
        unit = (self.bent(np.asarray(values, dtype=float)) - first) / (last - first)
        return np.where(np.abs(linear) < FARTHEST, unit, linear)

    def position(self, unit: Any) -> Array:
        if not self.knee:
            return super().position(unit)
        first, last = self.bent(np.array([self.low, self.high]))
        return self.unbent(first + np.asarray(unit) * (last - first))

    def bent(self, values: Any) -> Array:
        assert self.knee
        return np.asarray(np.arcsinh((values - self.knee[0]) / self.knee[1]))

    def unbent(self, places: Any) -> Array:
        assert self.knee
        return np.asarray(self.knee[0] + self.knee[1] * np.sinh(np.clip(places, -500, 500)))


def _described(given: Any) -> tuple[str, dict[str, float], dict[str, list[Any]] | None]:
    """A name and numbers, or else a table, from which the distribution can be made again."""
    from scipy import stats

    if isinstance(given, stats.Normal):
        given = stats.norm(given.mu[()], given.sigma[()])
    elif isinstance(given, stats.Uniform):
        given = stats.uniform(given.a[()], given.b[()] - given.a[()])
    family = getattr(given, "dist", given)
    if isinstance(family, stats.rv_discrete):
        raise ActiveLearnError(f"The distribution {family.name} is discrete. {_CONTINUOUS}")
    known: Any = getattr(stats, str(getattr(family, "name", "")), None)
    if type(known) is not type(family):
        return "table", *_tabulated(given)
    if family is given:
        raise _unusable(given)
    names = [*(known.shapes or "").replace(",", " ").split(), "loc", "scale"]
    numbers = {"loc": 0, "scale": 1} | dict(zip(names, given.args, strict=False)) | given.kwds
    for name, value in numbers.items():
        if not is_number(value) or math.isnan(value):
            raise ActiveLearnError(f"{name} of {known.name} must be one number, not {value!r}.")
    return known.name, {name: _rounded(numbers[name]) for name in names}, None


def _tabulated(given: Any) -> tuple[dict[str, float], dict[str, list[Any]]]:
    """Bins between quantiles, each halved for as long as it is uneven inside."""
    from scipy.special import ndtr

    # Half a score more, so that the bins hold the whole of the last quantile.
    chances = ndtr(np.linspace(-REACH - 0.5, REACH + 0.5, 131))
    try:
        inverse, above = (
            (given.icdf, given.ccdf) if hasattr(given, "icdf") else (given.ppf, given.sf)
        )
        first, last = np.array(given.support(), dtype=float).reshape(2).tolist()
        values, shown = inverse(chances), inverse(np.array([0.05, 0.5, 0.95]))
    except (AttributeError, TypeError, ValueError) as error:
        raise _unusable(given) from error

    def below(x: Array) -> Array:
        """Each tail from its own end, since scipy may find it by quadrature."""
        return np.asarray(np.where(x <= shown[1], given.cdf(x), 1 - above(x)))

    if not np.isfinite(values).all():
        raise ActiveLearnError(f"{given} has no finite quantiles. Check its numbers.")
    if np.abs(below(values) - chances).max() > 1e-3:
        raise ActiveLearnError(f"The distribution {given} is discrete. {_CONTINUOUS}")
    ends = {side: end for side, end in (("low", first), ("high", last)) if math.isfinite(end)}
    edges = np.unique([*values, *ends.values()])
    for _ in range(30):
        middles = (edges[:-1] + edges[1:]) / 2
        at, within = below(edges), below(middles)
        allowed = BIN_ERROR * np.minimum(within, 1 - within) + 1e-13
        uneven = middles[np.abs(within - (at[:-1] + at[1:]) / 2) > allowed]
        if not 0 < len(uneven) <= MOST_BINS - len(edges):
            break
        edges = np.union1d(edges, uneven)
    edges = np.unique([_rounded(x) for x in edges])
    shares = [float(f"{x:.6g}") for x in np.diff(below(edges)).clip(min=0)]
    numbers = dict(zip(("5%", "median", "95%"), map(_rounded, shown), strict=True))
    return numbers, {"edges": edges.tolist(), "shares": shares, "ends": list(ends)}


def _unusable(given: object) -> ActiveLearnError:
    return ActiveLearnError(
        "A distribution must be one of scipy.stats, of one variable and called with its numbers, "
        f"such as norm(10, 0.5), Normal(mu=10, sigma=0.5) or rv_histogram(...), not {given!r}."
    )


def _rounded(value: float) -> float:
    """So that numbers that were computed compare equal on another machine."""
    return float(f"{value:.12g}")


def _outwards(value: float, grain: float, side: int) -> float:
    """Rounded away from the middle, to the second digit of `grain`."""
    digits = 1 - math.floor(math.log10(grain))
    return round(side * math.ceil(side * value * 10.0**digits - 1e-9) / 10.0**digits, digits) + 0.0
