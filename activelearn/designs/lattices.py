"""Lattices stretched to fit the cube.

Each is part of a grid of layers. Body-centred lattices keep the nodes whose indices are all even
or all odd: hexagonal in the plane, and the thinnest lattice covering in space. Chequered ones keep
the nodes whose indices have an even, or an odd, sum.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement, product
from typing import Literal

import numpy as np

from activelearn.arrays import Array
from activelearn.designs.distances import nearest
from activelearn.designs.holes import climb, scatter

Kind = Literal["grid", "body-centred", "chequered"]
MAX_STAGGERED_DIM = 10


@dataclass(frozen=True)
class Lattice:
    kind: Kind
    layers: tuple[int, ...]
    parity: int = 0
    margins: tuple[float, ...] = ()  # from each face to the first layer, in layer spacings

    def cosets(self) -> Iterator[tuple[list[int], list[int]]]:
        """The two grids of a body-centred lattice: their first indices, and their layers."""
        for odd in (0, 1):
            first = [odd] * (len(self.layers) - 1) + [odd ^ self.parity]
            yield first, [(m - start + 1) // 2 for m, start in zip(self.layers, first, strict=True)]

    def size(self) -> int:
        if self.kind == "body-centred":
            return sum(math.prod(layers) for _, layers in self.cosets())
        nodes = math.prod(self.layers)
        return nodes if self.kind == "grid" else (nodes + 1 - self.parity) // 2

    def indices(self) -> Array:
        if self.kind == "body-centred":
            return np.vstack([first + 2 * _nodes(layers) for first, layers in self.cosets()])
        nodes = _nodes(self.layers)
        return nodes if self.kind == "grid" else nodes[nodes.sum(axis=1) % 2 == self.parity]

    def spans(self) -> Array:
        """The cube's sides, in layer spacings."""
        spans: Array = np.array(self.layers) - 1 + 2 * np.array(self.margins)
        return spans

    def points(self) -> Array:
        points: Array = (self.indices() + self.margins) / self.spans()
        return points

    def radius(self, probes: Array) -> float:
        """The dispersion, estimated on a few layers, which have every kind of hole."""
        patch = replace(self, layers=tuple(min(m, 4 + m % 2) for m in self.layers))
        sides = patch.spans() / self.spans()
        points = patch.points() * sides
        return float(nearest(climb(points, probes * sides, sides)[0], points)[0].max())


def _nodes(layers: Sequence[int]) -> Array:
    return np.indices(tuple(layers)).reshape(len(layers), -1).T


def best_grid(n: int, d: int) -> Array:
    """The centred grid of at most n points with the lowest dispersion."""
    grid = min(_fullest("grid", n, d), key=lambda lattice: sum(m**-2 for m in lattice.layers))
    return replace(grid, margins=(0.5,) * d).points()


def best_staggered(n: int, d: int, count: int, rng: np.random.Generator) -> list[Array]:
    """Up to `count` staggered lattices of at most n points, the lowest dispersion first."""
    if d > MAX_STAGGERED_DIM:
        return []
    probes = scatter(24 * d, d, rng)
    shapes = list(_fullest("body-centred", n, d))
    if d > 2:  # in the plane the two kinds are one
        shapes += _fullest("chequered", n, d)
    rough = [replace(shape, margins=(0.25,) * d) for shape in shapes if min(shape.layers) > 1]
    rough.sort(key=lambda lattice: lattice.radius(probes))
    fitted = [_fit_margins(lattice, probes) for lattice in rough[: 2 * count]]
    fitted.sort(key=lambda lattice: lattice.radius(probes))
    return [lattice.points() for lattice in fitted[:count]]


def _fullest(kind: Kind, n: int, d: int) -> Iterator[Lattice]:
    """Shapes near a cube's, each with as many layers on its last axis as n points allow."""
    nodes_per_point = {"grid": 1, "body-centred": 2 ** (d - 1), "chequered": 2}[kind]
    even = int((n * nodes_per_point) ** (1 / d) + 1e-9)
    # Hexagons have layers in the ratio of 1 to the root of 3.
    fewest = int(0.7 * even) if d == 2 else even - (2 if d == 3 else 1)
    choices = range(max(1, fewest), even + (3 if d == 3 else 2))
    for others in combinations_with_replacement(choices, d - 1):
        for parity in (0,) if kind == "grid" else (0, 1):
            shapes = (Lattice(kind, (*others, m), parity) for m in range(2 * even + 2, 0, -1))
            fullest = next((shape for shape in shapes if shape.size() <= n), None)
            if fullest is not None:
                yield fullest


def _fit_margins(lattice: Lattice, probes: Array) -> Lattice:
    """A pattern search, on all axes together and on each alone."""
    d = len(lattice.layers)
    least = lattice.radius(probes)
    moves = [np.ones(d), *(np.eye(d) if d <= 4 else [])]
    for step, move, sign in product((0.25, 0.12, 0.12, 0.06, 0.03), moves, (1, -1)):
        margins = np.clip(lattice.margins + sign * step * move, 0, 1)
        trial = replace(lattice, margins=tuple(margins))
        radius = trial.radius(probes)
        if radius < least:
            lattice, least = trial, radius
    return lattice
