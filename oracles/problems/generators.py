"""Seeded families of two-class problems in the unit cube.

Gandar, Loosli and Deffuant (2010, section 4.1) describe a simple and a hard family, but give no
formulas. These follow the description.
"""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from scipy.spatial.distance import cdist, pdist

from oracles.errors import shown
from oracles.problems.problem import Points, Problem

SOURCE = "After Gandar, Loosli and Deffuant (2010), section 4.1"
WAVES = 6


def simple(dim: int, seed: int = 0) -> Problem:
    """A smooth boundary: "above" is a gently bent ellipsoid, which the cube's faces may cut."""
    rng = _random_stream(dim, seed, family=0)
    rotation = np.linalg.qr(rng.normal(size=(dim, dim)))[0]
    response = _Hill(
        warp=_Warp.draw(rng, dim, cycles=(0.5, 1.25), slope=0.25),
        centre=rng.uniform(0.1, 0.9, dim),
        axes=rotation * rng.uniform(0.7, 1.3, dim),
    )
    return _balanced(f"simple-{dim}d-{seed}", response, dim, 50 * dim, rng)


def hard(dim: int, seed: int = 0) -> Problem:
    """A wavy boundary: "above" is the cores of three to six cells, with channels between them.

    The level sets of a plain random field would not do: in many dimensions they join up.
    """
    rng = _random_stream(dim, seed, family=1)
    layouts = rng.uniform(0.1, 0.9, (50, rng.integers(3, 7), dim))
    response = _Cells(
        warp=_Warp.draw(rng, dim, cycles=(2, 4), slope=0.35),
        # Two centres close together would leave each other no core.
        centres=max(layouts, key=lambda centres: pdist(centres).min()),
    )
    return _balanced(f"hard-{dim}d-{seed}", response, dim, 150 * dim, rng)


@dataclass(frozen=True, eq=False)
class _Warp:
    """Bends space by a sum of plane waves."""

    frequencies: Points
    phases: Points
    shifts: Points

    @classmethod
    def draw(
        cls, rng: np.random.Generator, dim: int, *, cycles: tuple[float, float], slope: float
    ) -> "_Warp":
        """Waves of so many `cycles` per unit of length, each at most as steep as `slope`."""
        directions = rng.normal(size=(2, WAVES, dim))
        along, shifts = directions / np.linalg.norm(directions, axis=2, keepdims=True)
        rates = 2 * np.pi * rng.uniform(*cycles, (WAVES, 1))
        return cls(along * rates, rng.uniform(0, 2 * np.pi, WAVES), shifts * slope / rates)

    def __call__(self, points: Points) -> Points:
        return np.asarray(points + np.sin(points @ self.frequencies.T + self.phases) @ self.shifts)


@dataclass(frozen=True, eq=False)
class _Hill:
    warp: _Warp
    centre: Points
    axes: Points

    def __call__(self, points: Points) -> Points:
        return np.asarray(-np.sum(((self.warp(points) - self.centre) @ self.axes) ** 2, axis=1))


@dataclass(frozen=True, eq=False)
class _Cells:
    """Zero on the walls between Voronoi cells, so any positive threshold parts the cells."""

    warp: _Warp
    centres: Points

    def __call__(self, points: Points) -> Points:
        distances = np.sort(cdist(self.warp(points), self.centres), axis=1)
        return np.asarray(distances[:, 1] - distances[:, 0])


def _random_stream(dim: int, seed: int, family: int) -> np.random.Generator:
    if not isinstance(dim, Integral) or not 2 <= dim <= 8:
        raise ValueError(f"dim is {shown(dim)}. Give a whole number from 2 to 8.")
    if not isinstance(seed, Integral) or seed < 0:
        raise ValueError(f"seed is {shown(seed)}. Give a whole number, 0 or more.")
    return np.random.default_rng([family, dim, seed])


def _balanced(
    name: str, response: Callable[[Points], Points], dim: int, budget: int, rng: np.random.Generator
) -> Problem:
    """The problem whose threshold leaves about 35% to 65% of the cube on each side."""
    threshold = np.quantile(response(rng.random((4096, dim))), rng.uniform(0.35, 0.65))
    return Problem(
        name=name,
        bounds={f"x{axis + 1}": (0.0, 1.0) for axis in range(dim)},
        budget=budget,
        source=SOURCE,
        response=response,
        threshold=float(threshold),
    )
