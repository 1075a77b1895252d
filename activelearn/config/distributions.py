"""The distributions that a study file can name, from the numbers that engineers state."""

import math
from collections.abc import Callable
from typing import Any

from activelearn.errors import ActiveLearnError, suggest
from activelearn.space import Distributed

NAMES = (
    *("normal", "lognormal", "uniform", "triangular", "gumbel"),
    *("weibull", "gamma", "beta", "exponential"),
)
_WEIBULL_SHAPES = (0.1, 1e5)  # which give an sd from about 1e-5 of the mean to 430 times it
_EULER = 0.5772156649015329  # the mean of the standard Gumbel distribution


def named_distribution(name: str, unit: str | None = None, **given: float) -> Distributed:
    """`given` are some of mean, sd, mode, low and high.

    The last two are the ends of a distribution that has ends, and truncate any other. Then the
    mean and the sd are those before the truncation.
    """
    from scipy import stats  # slow to import

    if name.casefold() not in NAMES:
        raise ActiveLearnError(f"There is no distribution {name!r}. {suggest(name, NAMES)}")
    name, low, high = name.casefold(), given.get("low"), given.get("high")
    if "mode" in given and name != "triangular":
        raise ActiveLearnError(f"`mode` goes with triangular, not {name}. Remove it.")
    if low is not None and high is not None and not low < high:
        raise ActiveLearnError(f"low ({low:g}) must be less than high ({high:g}).")
    if given.get("sd", 1) <= 0:
        raise ActiveLearnError(
            f"sd must be above 0, not {given['sd']:g}. To fix a parameter, give its value alone."
        )
    if name in ("uniform", "triangular"):
        return Distributed(_between_ends(stats, name, given), unit=unit)
    needed = ["mean"] if name == "exponential" else ["mean", "sd"]
    if not given.keys() >= set(needed):
        raise ActiveLearnError(f"The {name} distribution needs `{'` and `'.join(needed)}`.")
    mean, sd = given["mean"], given.get("sd", given["mean"])
    if name == "beta":
        return Distributed(_beta(stats, mean, sd, low or 0, 1 if high is None else high), unit=unit)
    if sd <= 0 or (mean <= 0 and name in ("lognormal", "weibull", "gamma")):
        raise ActiveLearnError(
            f"The mean of the {name} distribution must be above 0, not {mean:g}."
        )
    scale = sd * math.sqrt(6) / math.pi
    makers: dict[str, Callable[[], Any]] = {
        "normal": lambda: stats.norm(mean, sd),
        "lognormal": lambda: stats.lognorm(
            math.sqrt(math.log1p((sd / mean) ** 2)), scale=mean / math.hypot(1, sd / mean)
        ),
        "gumbel": lambda: stats.gumbel_r(mean - _EULER * scale, scale),
        "weibull": lambda: _weibull(stats, mean, sd),
        "gamma": lambda: stats.gamma((mean / sd) ** 2, scale=sd**2 / mean),
        "exponential": lambda: stats.expon(mean - sd, sd),
    }
    return Distributed(makers[name](), low=low, high=high, unit=unit)


def _between_ends(stats: Any, name: str, given: dict[str, float]) -> Any:
    if given.keys() == {"mean", "sd"}:
        half = given["sd"] * math.sqrt(3 if name == "uniform" else 6)
        given = {"low": given["mean"] - half, "high": given["mean"] + half}
    if given.keys() - {"mode"} != {"low", "high"}:
        raise ActiveLearnError(
            f"The {name} distribution takes either `low` and `high`, or `mean` and `sd` alone."
        )
    low, width = given["low"], given["high"] - given["low"]
    if name == "uniform":
        return stats.uniform(low, width)
    if not low <= (mode := given.get("mode", low + width / 2)) <= given["high"]:
        raise ActiveLearnError(f"mode must lie from {low:g} to {given['high']:g}, not at {mode:g}.")
    return stats.triang((mode - low) / width, low, width)


def _beta(stats: Any, mean: float, sd: float, low: float, high: float) -> Any:
    if not low < mean < high:
        raise ActiveLearnError(
            f"The mean of the beta distribution must lie between its ends, {low:g} and {high:g}, "
            f"not at {mean:g}. `low` and `high` set the ends."
        )
    if sd >= (most := math.sqrt((mean - low) * (high - mean))):
        raise ActiveLearnError(
            f"With this mean and these ends, sd must be below {most:g}, not {sd:g}."
        )
    total, share = (most / sd) ** 2 - 1, (mean - low) / (high - low)
    return stats.beta(share * total, (1 - share) * total, low, high - low)


def _weibull(stats: Any, mean: float, sd: float) -> Any:
    """Its shape k solves 1 + (sd / mean)^2 = Gamma(1 + 2 / k) / Gamma(1 + 1 / k)^2."""
    from scipy.optimize import brentq

    def excess(k: float) -> float:
        return math.lgamma(1 + 2 / k) - 2 * math.lgamma(1 + 1 / k) - math.log1p((sd / mean) ** 2)

    if not excess(_WEIBULL_SHAPES[0]) > 0 > excess(_WEIBULL_SHAPES[1]):
        raise ActiveLearnError(
            f"sd is {sd / mean:g} times the mean. For weibull it must be 0.00002 to 400 times."
        )
    shape = brentq(excess, *_WEIBULL_SHAPES)
    return stats.weibull_min(shape, scale=mean / math.gamma(1 + 1 / shape))
