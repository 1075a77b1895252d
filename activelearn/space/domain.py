"""The points that can be asked, as a subset of the unit cube."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from activelearn.arrays import Array
from activelearn.space.distributed import Distributed
from activelearn.space.parameters import Choice, Parameter, Real

MOST_LISTED = 200_000
FINE = 20  # an axis with this many steps is nearly continuous
TOLERANCE = 1e-9
# Tried out, in normal scores: the radius of a wide design, and how far it goes along one axis.
WIDE_RADIUS, WIDE_REACH = 4.2, (2.5, 4.5)
FARTHER = 1.3  # times that, beside settings: a second way to fail shows first far out; tried out


@lru_cache(maxsize=8)
def _sobol(n: int, dim: int) -> Array:
    from activelearn.designs import make_design  # scipy is slow to import

    return make_design("sobol", n, dim)


def shifted_sobol(n: int, dim: int, rng: np.random.Generator) -> Array:
    return np.asarray((_sobol(n, dim) + rng.random(dim)) % 1)


class Domain:
    """One coordinate in [0, 1] per parameter. A choice sits at the centre of its share.

    "Uniform" and "even" points follow the distributions of the parameters that have one, which
    `copula` correlates.
    """

    is_box = True  # whether only bounds and steps restrict it

    def __init__(self, parameters: Sequence[Parameter], copula: Array | None = None) -> None:
        self._parameters, self.copula = tuple(parameters), copula
        self.distributed = {
            axis: each for axis, each in enumerate(parameters) if isinstance(each, Distributed)
        }
        self._scores = copula, np.zeros(len(self.distributed))  # their factor, and their means
        self.dim = len(self._parameters)
        self.ordered = np.array([isinstance(each, Real) for each in self._parameters])
        self._discrete = [axis for axis, each in enumerate(self._parameters) if each.levels]

    @property
    def has_conditions(self) -> bool:
        """Whether any parameter has a distribution or a tolerance."""
        return any(each.kind in ("distributed", "toleranced") for each in self._parameters)

    @property
    def is_cube(self) -> bool:
        """Whether every point of the unit cube can be asked."""
        return self.is_box and not self._discrete

    @cached_property
    def size(self) -> int | None:
        """The number of points, or None if there is no end to them."""
        return math.prod(each.levels or 0 for each in self._parameters) or None

    @cached_property
    def listed(self) -> Array | None:
        """Every point, if they are few enough to list."""
        if self.size is None or self.size > MOST_LISTED:
            return None
        return self._grid([each.levels or 0 for each in self._parameters])

    def _grid(self, levels: Sequence[int]) -> Array:
        axes = [
            each.to_unit(each.level(np.arange(count))) if count > 1 else each.snap(np.zeros(1))
            for each, count in zip(self._parameters, levels, strict=True)
        ]
        return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, self.dim)

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        """`n` independent, uniform points."""
        return self.spread(rng.random((n, self.dim)))

    def cloud(self, n: int, rng: np.random.Generator) -> Array:
        """About `n` uniform points, more even than independent ones; all, if they are few."""
        if self.listed is not None and len(self.listed) <= 2 * n:
            return self.listed
        if not self.is_box:
            return self.sample(n, rng)
        return self.spread(shifted_sobol(n, self.dim, rng))

    def spread(self, design: Array) -> Array:
        """Carry points that are even over the unit cube into the domain. Some may be lost."""
        points = np.array(design, dtype=float)
        for axis in self._discrete:
            points[:, axis] = self._parameters[axis].spread(points[:, axis])
        if self.distributed:
            from scipy.special import ndtri

            scores = ndtri(np.clip(points[:, list(self.distributed)].T, 1e-16, 1 - 1e-16))
            factor, means = self._scores
            scores = scores if factor is None else factor @ scores + means[:, None]
            for (axis, each), own in zip(self.distributed.items(), scores, strict=True):
                points[:, axis] = each.at_scores(own)
        return points

    def place(self, design: Array) -> tuple[Array, Array]:
        """As `spread`, but with every row, and whether it is allowed."""
        return self.spread(design), np.ones(len(design), dtype=bool)

    def widened(self, design: Array) -> Array:
        """A design that `spread` takes evenly out to the distributions' tails."""
        if not self.distributed:
            return design
        from scipy.special import ndtr

        # Scores that are even from -a to a have the variance a^2 / 3.
        reach = np.clip(WIDE_RADIUS * math.sqrt(3 / len(self.distributed)), *WIDE_REACH)
        reach *= FARTHER if len(self.distributed) < self.dim else 1
        design = np.array(design, dtype=float)
        for axis, each in self.distributed.items():
            design[:, axis] = ndtr(each.widened(design[:, axis], reach))
        return design

    def wide_sample(self, n: int, rng: np.random.Generator) -> Array:
        """As `sample`, but as often in the distributions' tails as in their middle."""
        if not self.distributed:
            return self.sample(n, rng)
        wide = self.spread(self.widened(rng.random((n, self.dim))))
        return wide if len(wide) == n else np.vstack([wide, self.sample(n - len(wide), rng)])

    @cached_property
    def share(self) -> float:
        """Roughly how much of a design `spread` keeps."""
        return 1.0

    def project(self, points: Array) -> Array:
        """Like `snap`, without the rounding."""
        return np.asarray(np.clip(points, 0, 1))

    def snap(self, points: Array) -> Array:
        """Round each coordinate to the nearest value that its parameter allows."""
        snapped: Array = np.clip(np.asarray(points, dtype=float), 0, 1)
        for axis in self._discrete:
            snapped[:, axis] = self._parameters[axis].snap(snapped[:, axis])
        return snapped

    def tangent(self, directions: Array) -> Array:
        """The part of each direction along which a point can move by small amounts."""
        if not self._discrete:
            return directions
        fine = [(each.levels or FINE) >= FINE for each in self._parameters]
        return np.asarray(directions * (self.ordered & fine))

    def contains(self, points: Array) -> Array:
        """Whether each point lies within the bounds. It may lie between steps."""
        return np.asarray((np.abs(points - 0.5) <= 0.5 + TOLERANCE).all(axis=1))

    @cached_property
    def feature_axes(self) -> Array:
        """The parameter behind each column of `features`."""
        widths = [self._width(each) for each in self._parameters]
        return np.repeat(np.arange(self.dim), widths)

    @staticmethod
    def _width(parameter: Parameter) -> int:
        return parameter.levels if isinstance(parameter, Choice) and parameter.levels > 2 else 1

    def features(self, points: Array) -> Array:
        """Coordinates for models and distances, in which any two choices lie 1 apart."""
        if self.ordered.all():
            return points
        columns = []
        for unit, each in zip(points.T, self._parameters, strict=True):
            if not isinstance(each, Choice):
                columns.append(unit[:, None])
            elif self._width(each) == 1:
                columns.append(each.index(unit)[:, None])
            else:
                columns.append(np.eye(each.levels)[each.index(unit)] / math.sqrt(2))
        return np.hstack(columns).astype(float)

    def from_features(self, X: Array) -> Array:
        """The points that have these `features`."""
        if self.ordered.all():
            return X
        columns = []
        for axis, each in enumerate(self._parameters):
            own = X[:, self.feature_axes == axis]
            place = own.argmax(axis=1) if own.shape[1] > 1 else own[:, 0]
            columns.append((place + 0.5) / each.levels if isinstance(each, Choice) else place)
        return np.column_stack(columns)

    def distance(self, a: Array, b: Array) -> Array:
        """All distances from the rows of `a` to the rows of `b`."""
        from scipy.spatial.distance import cdist

        return np.asarray(cdist(self.features(a), self.features(b)))
