"""Designs by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from activelearn.arrays import Array, one_thread
from activelearn.designs import classic
from activelearn.designs.checks import MAX_ARRANGED, MAX_DIM, MAX_POINTS
from activelearn.designs.minimax import is_regular, minimax, quick_minimax
from activelearn.designs.springs import spring_design
from activelearn.errors import ActiveLearnError, suggest, whole_number

Builder = Callable[[int, int, np.random.Generator], Array]
SHIFT = 0.2  # of the spacing; chosen, so that the points by the walls stay inside


@dataclass(frozen=True)
class Design:
    """How to build n points in d dimensions, and how to seed a study if that differs."""

    build: Builder
    quick: Builder | None = None
    most: int = MAX_ARRANGED


DESIGNS: dict[str, Design] = {
    "minimax": Design(minimax, quick_minimax),
    "sobol": Design(classic.sobol, most=MAX_POINTS),
    "halton": Design(classic.halton, most=MAX_POINTS),
    "faure": Design(classic.faure, most=MAX_POINTS),
    "random": Design(classic.random, most=MAX_POINTS),
    "hammersley": Design(classic.hammersley),
    "lhs": Design(classic.lhs),
    "grid": Design(classic.grid),
    "sukharev": Design(classic.sukharev),
    "farthest": Design(classic.farthest),
    "spring": Design(spring_design),
}

# With the same seed, a longer design of these kinds starts with the shorter one, and is cheap.
SEQUENCES = ("sobol", "halton", "faure", "random")


def make_design(name: str, n: int, d: int, seed: int = 0) -> Array:
    """n points in the d-dimensional unit cube, the same for the same seed.

    `minimax` seeks the lowest dispersion and nothing else, and may take a few seconds. In many
    dimensions that draws its points towards the centre. The low-discrepancy designs are scrambled.
    A grid is the fullest that n allows, with spare points in its gaps; below 2^d points, it is a
    well-spread part of the two-level grid. Every prefix of a design is spread over the cube.
    The limits are 20 dimensions and 20,000 points (1,000,000 for the `SEQUENCES`).
    """
    design, n, d, seed = _checked(name, n, d, seed)
    return _build(design.build, n, d, seed)


def seed_design(name: str, n: int, d: int, seed: int = 0) -> Array:
    """The quick form of `make_design` that starts a study. Its `minimax` also spans each axis."""
    design, n, d, seed = _checked(name, n, d, seed)
    points = _build_once(design.quick or design.build, n, d, seed)
    if seed and n and design.quick and is_regular(n, d):
        # There is one best lattice, which seed 0 gets. Other seeds must start elsewhere.
        shift = np.random.default_rng(seed).uniform(-SHIFT, SHIFT, d) / n ** (1 / d)
        return np.asarray(np.clip(points + shift, 0, 1))
    return points.copy()


def _checked(name: str, n: int, d: int, seed: int) -> tuple[Design, int, int, int]:
    if not isinstance(name, str) or name not in DESIGNS:
        raise ActiveLearnError(f"There is no design {name!r}. {suggest(name, DESIGNS)}")
    design = DESIGNS[name]
    return (
        design,
        whole_number(f"n (the points of a {name} design)", n, 0, design.most),
        whole_number("d (the dimensions)", d, 1, MAX_DIM),
        whole_number("seed", seed, 0),
    )


def _build(builder: Builder, n: int, d: int, seed: int) -> Array:
    if n == 0:
        return np.empty((0, d))
    with one_thread():
        return builder(n, d, np.random.default_rng(seed))


_build_once = lru_cache(maxsize=32)(_build)
