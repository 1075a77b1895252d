"""Families of randomly drawn boundaries, one for each kind of difficulty that users bring.

A family takes a random stream and the draw's number, and returns a dimension, a function on the
unit cube, and the share of the cube that is "above". Dimensions go round with the draw, so any four
draws in a row hold the same mix. The constants were chosen by looking at the regions alone.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, reduce
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import map_coordinates
from scipy.spatial.distance import cdist, pdist
from scipy.special import expit

from oracles.errors import shown
from oracles.problems.problem import Points, Problem

Response = Callable[[Points], Points]
PROBES = 2**13


class Drawn(NamedTuple):
    """Without a `share`, the threshold is zero. With `labels`, the function gives those."""

    dim: int
    function: Callable[[Points], NDArray[Any]]
    share: float | None = None
    labels: bool = False


def _rotation(rng: Generator, dim: int) -> Points:
    return np.asarray(np.linalg.qr(rng.normal(size=(dim, dim)))[0])


def _standardised(rng: Generator, dim: int, raw: Response) -> Response:
    values = raw(rng.random((PROBES, dim)))
    mean, spread = values.mean(), values.std()
    return lambda x: (raw(x) - mean) / spread


def _network(rng: Generator, dim: int, gain: float) -> Response:
    """An untrained network with two layers of tanh units. A higher `gain` bends it more."""
    first = rng.normal(0, gain / np.sqrt(dim), (dim, 12))
    offsets = np.sum(first * rng.random((12, dim)).T, axis=0)  # each unit turns inside the cube
    second, biases, last = rng.normal(0, 0.4, (12, 8)), rng.normal(0, 0.7, 8), rng.normal(size=8)
    return _standardised(
        rng, dim, lambda x: np.tanh(np.tanh(x @ first - offsets) @ second + biases) @ last
    )


def _bend(rng: Generator, dim: int, reach: float) -> Response:
    """Moves each point smoothly, by about `reach` along each axis."""
    shifts = [_network(rng, dim, 3) for _ in range(dim)]
    return lambda x: x + reach * np.column_stack([shift(x) for shift in shifts])


def rough(rng: Generator, draw: int) -> Drawn:
    """A boundary with detail at every scale"""
    dim = (2, 3, 2, 4)[draw % 4]
    trend, turn = _network(rng, dim, 3), _rotation(rng, dim)
    octaves = [(2.0**k, rng.normal(0, 0.9 * 0.5**k, (8,) * dim)) for k in range(1, 5)]

    def response(x: Points) -> Points:
        """Value noise: random numbers on ever finer lattices, joined by straight lines."""
        layers = (
            map_coordinates(lattice, 1.5 * cells * (x @ turn).T, order=1, mode="grid-wrap")
            for cells, lattice in octaves
        )
        return np.asarray(trend(x) + sum(layers))

    return Drawn(dim, response, rng.uniform(0.25, 0.5))


def limits(rng: Generator, draw: int) -> Drawn:
    """Curved limits, joined by 'and' and by 'or'"""
    dim = (2, 3, 4, 3)[draw % 4]

    def limit() -> Response:
        """Each has units of its own, and about two thirds of the cube keep it."""
        margin, slack, unit = _network(rng, dim, 2), rng.uniform(0.2, 0.7), rng.lognormal(0, 0.5)
        return lambda x: unit * (margin(x) + slack)

    ways = [[limit() for _ in range(size)] for size in rng.permutation([2, 3])]
    always = limit()

    def response(x: Points) -> Points:
        either = reduce(np.maximum, (np.min([each(x) for each in way], axis=0) for way in ways))
        return np.asarray(np.minimum(either, always(x)))

    return Drawn(dim, response, rng.uniform(0.25, 0.45))


def band(rng: Generator, draw: int) -> Drawn:
    """A thin band, whose width varies"""
    dim = (2, 3)[draw % 2]
    normal, width = _rotation(rng, dim)[0], _network(rng, dim, 2)
    bend, through = _bend(rng, dim, 0.1), rng.uniform(0.35, 0.65, dim)
    return Drawn(
        dim,
        lambda x: -np.abs((bend(x) - through) @ normal) * np.exp(0.3 * width(x)),
        rng.uniform(0.08, 0.15),
    )


def islands(rng: Generator, draw: int) -> Drawn:
    """A mainland, and one to three islands of 1.5% to 4% each"""
    count, inland = (1, 2, 3, 2)[draw % 4], _network(rng, 2, 2.5)
    places = rng.random((PROBES, 2))
    shore = np.quantile(inland(places), rng.uniform(0.72, 0.82))
    land = places[inland(places) > shore][:500]
    sea = 0.1 + 0.8 * places[:1000]
    offshore = cdist(sea, land).min(axis=1)
    sea = sea[offshore >= min(0.22, np.quantile(offshore, 0.7))]
    centres = max(
        (rng.choice(sea, count) for _ in range(40)), key=lambda c: pdist(c).min(initial=0.35)
    )
    radii = np.sqrt(rng.uniform(0.015, 0.04, count) / np.pi)
    axes = [
        _rotation(rng, 2) * rng.uniform(1, 1.3) ** np.array([1, -1]) / radius for radius in radii
    ]

    def response(x: Points) -> Points:
        """Each island is a peak that fades with distance, so the number hints at it only nearby."""
        squares = [np.square((x - c) @ a).sum(axis=1) for c, a in zip(centres, axes, strict=True)]
        return np.asarray(np.maximum(inland(x) - shore, 8 / (1 + np.min(squares, axis=0)) - 4))

    return Drawn(2, response)


def phases(rng: Generator, draw: int) -> Drawn:
    """Five to ten phases of unequal size"""
    dim, count = ((2, 6), (3, 5), (2, 10), (3, 8))[draw % 4]
    bend = _bend(rng, dim, 0.06)
    centres = max(rng.uniform(0.1, 0.9, (8, count, dim)), key=lambda c: pdist(c).min())
    axes = [_rotation(rng, dim) * rng.lognormal(0, 0.35, dim) for _ in centres]
    names = np.array(list("ABCDEFGHIJ"))

    def classify(x: Points) -> NDArray[Any]:
        """Voronoi cells, where each centre measures distance in its own way."""
        bent = bend(x)
        distances = [cdist(bent @ a, [c @ a])[:, 0] for c, a in zip(centres, axes, strict=True)]
        return np.asarray(names[np.argmin(distances, axis=0)])

    return Drawn(dim, classify, labels=True)


def sparse(rng: Generator, draw: int) -> Drawn:
    """Two to four parameters of 8 to 20 matter, and two more a little"""
    dim, count = ((8, 2), (12, 4), (16, 3), (20, 2))[draw % 4]
    order, main = rng.permutation(dim), _network(rng, count, 6)
    faint = rng.normal(0, 0.15, 2)
    return Drawn(
        dim,
        lambda x: main(x[:, order[:count]]) + x[:, order[-2:]] @ faint,
        rng.uniform(0.25, 0.5),
    )


def blends(rng: Generator, draw: int) -> Drawn:
    """Two or three weighted sums of 5 to 12 parameters matter"""
    dim, count = ((5, 2), (7, 3), (9, 2), (12, 2))[draw % 4]
    weights = rng.laplace(size=(dim, count))  # uneven, and not at right angles
    weights /= np.linalg.norm(weights, axis=0)
    outer = _network(rng, count, 7)
    return Drawn(dim, lambda x: outer(0.5 + (x - 0.5) @ weights), rng.uniform(0.25, 0.5))


def logarithmic(rng: Generator, draw: int) -> Drawn:
    """Power laws over one to three decades, on axes that are linear"""
    dim = (2, 3, 4, 3)[draw % 4]
    lowest = 10 ** -rng.uniform(1, 3, dim)
    powers = rng.normal(0, 1.5, (dim, 5))
    halves = np.sum(powers * np.log(lowest)[:, None] * rng.uniform(0.1, 0.7, (dim, 5)), axis=0)
    weights = rng.uniform(0.5, 1, 5) * [1, -1, 1, -1, 1]

    def response(x: Points) -> Points:
        """A sum of Hill's saturating curves, m / (m + half), each of a product m of powers."""
        return np.asarray(expit(np.log(lowest + (1 - lowest) * x) @ powers - halves) @ weights)

    return Drawn(dim, response, rng.choice([0.2, 0.8]) + rng.uniform(-0.08, 0.08))


def small(rng: Generator, draw: int) -> Drawn:
    """One bent region of 2% to 4% of the space"""
    dim = (3, 4, 5, 3)[draw % 4]
    bend, power = _bend(rng, dim, 0.08), rng.uniform(1.5, 4)
    centre = bend(rng.uniform(0.15, 0.85, (1, dim)))
    axes = _rotation(rng, dim) * rng.lognormal(0, 0.4, dim)
    return Drawn(
        dim,
        lambda x: 1 / (1 + 9 * np.linalg.norm((bend(x) - centre) @ axes, power, axis=1) ** 2),
        rng.uniform(0.02, 0.04),
    )


FAMILIES = {
    family.__name__: family
    for family in (rough, limits, band, islands, phases, sparse, blends, logarithmic, small)
}


def drawn(family: str, draw: int = 0) -> Problem:
    """One problem of a family, on the unit cube. The same draw is always the same problem."""
    if family not in FAMILIES:
        raise ValueError(f"family is {shown(family)}. Give one of {', '.join(FAMILIES)}.")
    if not isinstance(draw, Integral) or draw < 0:
        raise ValueError(f"draw is {shown(draw)}. Give a whole number, 0 or more.")
    made, threshold = _make(family, draw)
    function = _Function(family, draw)
    return Problem(
        name=f"{family}-{draw}",
        bounds={f"x{axis + 1}": (0.0, 1.0) for axis in range(made.dim)},
        budget=min(20 + 30 * made.dim, 150),
        source=f"Generated: {(FAMILIES[family].__doc__ or family)}",
        classify=function if made.labels else None,
        response=None if made.labels else function,
        threshold=None if made.labels else threshold,
    )


@lru_cache(maxsize=256)
def _make(family: str, draw: int) -> tuple[Drawn, float]:
    # Seeded by its name, so that adding a family changes no other.
    rng = np.random.default_rng([draw, *family.encode()])
    made = FAMILIES[family](rng, draw)
    if made.share is None:
        return made, 0.0
    return made, float(np.quantile(made.function(rng.random((PROBES, made.dim))), 1 - made.share))


@dataclass(frozen=True)
class _Function:
    """Can be pickled, as the function that it stands for cannot."""

    family: str
    draw: int

    def __call__(self, points: Points) -> NDArray[Any]:
        return _make(self.family, self.draw)[0].function(points)
