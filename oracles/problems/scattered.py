"""Problems whose outcomes are random, where the region that passes often enough is wanted.

The laws are textbook ones. Their constants, levels and budgets are made up. Each formula takes an
array with a row per point.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, ndtr

from oracles.problems.problem import Points


class Measured(NamedTuple):
    """A number with normal scatter, and the limit that it must keep."""

    mean: Points
    deviation: Points | float
    sign: str  # > or <
    limit: float

    def chance(self) -> Points:
        margin = (self.mean - self.limit) / self.deviation
        return np.asarray(ndtr(margin if self.sign == ">" else -margin))


@dataclass(frozen=True)
class RandomProblem:
    """`law` gives the chance of passing, or independent numbers that must all keep their limits.

    The true map says "pass" where that chance reaches `level`.
    """

    name: str
    bounds: dict[str, tuple[float, float]] = field(hash=False)
    budget: int
    level: float
    law: Callable[[Points], Points | dict[str, Measured]] = field(repr=False)
    source: str = ""

    def chance(self, points: ArrayLike) -> Points:
        found = self.law(np.asarray(points, dtype=float))
        if isinstance(found, dict):
            return np.asarray(np.prod([number.chance() for number in found.values()], axis=0))
        return found

    def label(self, points: ArrayLike) -> NDArray[Any]:
        return np.where(self.chance(points) >= self.level, "pass", "fail")

    @property
    def specs(self) -> tuple[str, ...]:
        found = self.law(np.mean([list(self.bounds.values())], axis=2))
        numbers = found if isinstance(found, dict) else {}
        return tuple(f"{name} {each.sign} {each.limit:g}" for name, each in numbers.items())

    @property
    def has_values(self) -> bool:
        return bool(self.specs)

    def experiment(
        self, params: Mapping[str, float], rng: Generator, values: bool = False
    ) -> str | dict[str, float]:
        """One outcome or, with `values`, the numbers behind it by name."""
        row = np.array([[params[name] for name in self.bounds]], dtype=float)
        if not values:
            return "pass" if rng.random() < self.chance(row)[0] else "fail"
        if not isinstance(found := self.law(row), dict):
            raise ValueError(f"{self.name} has labels only, and no number behind them.")
        return {name: float(rng.normal(n.mean, n.deviation)[0]) for name, n in found.items()}


def spark(points: Points) -> Points:
    """Whether a spark of so many mJ lights a gas. Lean and rich mixtures need more."""
    richness, energy = points.T
    least = 0.3 * np.exp(9 * np.log(richness / 0.95) ** 2)
    return np.asarray(expit(5 * np.log(energy / least)))


def fatigue(points: Points) -> Points:
    """Whether a notched part survives a million cycles. Stresses are in MPa, the radius in mm."""
    swing, mean, radius = points.T
    stress = swing * (1 + 0.5 / np.sqrt(radius)) / (1 - mean / 800)
    lives = 0.5 * (1100 / stress) ** 10
    return np.asarray(np.exp(-((1e6 / lives) ** 1.2)))


def seeds(points: Points) -> Points:
    """Whether a seed sprouts within ten days, by °C and by MPa of water. Some seeds are dead."""
    heat, water = points.T
    needed = -1.2 + 0.07 * np.maximum(heat - 22, 0) + 35 / (10 * (np.minimum(heat, 22) - 2))
    return np.asarray(0.93 * ndtr((water - needed) / 0.2))


def radio(points: Points) -> Points:
    """Whether a packet arrives, by km, dBm and the mast's metres. The tail is long on one side."""
    distance, power, mast = points.T
    loss = 140 - 13.8 * np.log10(mast) + (45 - 6.5 * np.log10(mast)) * np.log10(distance)
    return np.asarray(np.exp(-(10 ** ((loss - power - 120) / 10))))


def colony(points: Points) -> Points:
    """Whether some founders' line lives on. It never does where deaths outnumber births."""
    births, deaths, founders = points.T
    return np.asarray(1 - np.minimum(deaths / births, 1) ** founders)


def weld(points: Points) -> dict[str, Measured]:
    """How deep a beam of so many kW melts, in mm. Deep welds scatter more."""
    power, speed, defocus = points.T
    depth = 14 * power / np.sqrt(speed) / np.sqrt(1 + (defocus / 3) ** 2)
    return {"depth": Measured(depth, 0.15 + 0.06 * depth, ">", 3)}


def concrete(points: Points) -> dict[str, Measured]:
    """Strength in MPa and slump in mm, by kg of water and cement per m³, and % of plasticiser."""
    water, cement, plasticiser = points.T
    slump = 240 * expit((water * (1 + 0.25 * np.tanh(plasticiser)) - 150 - 0.1 * cement) / 22)
    return {
        "strength": Measured(97 / 8 ** (water / cement), 2.5, ">", 26),
        "slump": Measured(slump, 12, ">", 80),
    }


def column(points: Points) -> dict[str, Measured]:
    """The separation of two peaks, by mL/min, the solvent's share, °C and the length in cm."""
    flow, solvent, heat, length = points.T
    plates = 1e4 * length / (6 + 3 / flow + 4 * flow)
    retained = 10 ** (2 - 3 * solvent - 0.008 * (heat - 25))
    resolution = np.sqrt(plates) / 4 * 0.08 * retained / (1 + retained)
    pressure = 14 * flow * length * np.exp(-0.02 * (heat - 25))
    return {
        "resolution": Measured(resolution, 0.12, ">", 1.5),
        "minutes": Measured(0.1 * length / flow * (1 + retained), 0.5, "<", 15),
        "pressure": Measured(pressure, 15, "<", 250),
    }


_SEPARATION = {"flow": (0.5, 2), "solvent": (0.3, 0.7), "heat": (20, 60), "length": (5, 25)}

# fmt: off
_ALL = (
    RandomProblem("spark", {"richness": (0.55, 1.6), "energy": (0.05, 2)}, 160, 0.9,
                  spark, "A logistic curve round the minimum ignition energy"),
    RandomProblem("fatigue", {"swing": (50, 250), "mean": (0, 300), "radius": (0.5, 8)}, 200, 0.95,
                  fatigue, "Basquin's law and Goodman's line, with Weibull lives"),
    RandomProblem("seeds", {"heat": (4, 40), "water": (-1.5, 0)}, 200, 0.7,
                  seeds, "The hydrothermal time of germination"),
    RandomProblem("radio", {"distance": (0.2, 6), "power": (0, 30), "mast": (5, 60)}, 240, 0.8,
                  radio, "A path loss of Hata's form, with Rayleigh fading"),
    RandomProblem("colony", {"births": (0.5, 3), "deaths": (0.5, 2), "founders": (1, 6)}, 240, 0.25,
                  colony, "The extinction of a birth and death process"),
    RandomProblem("weld", {"power": (0.5, 4), "speed": (10, 100), "defocus": (-5, 5)}, 48, 0.9,
                  weld, "A balance of heat under a Gaussian beam"),
    RandomProblem("concrete", {"water": (140, 220), "cement": (250, 450), "plasticiser": (0, 2)},
                  60, 0.95, concrete, "Abrams' law, and a made-up slump"),
    RandomProblem("column", _SEPARATION, 72, 0.8,
                  column, "Van Deemter's and Purnell's equations of chromatography"),
)
# fmt: on
RANDOM = {problem.name: problem for problem in _ALL}
