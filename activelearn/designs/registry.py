"""Designs by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.stats import qmc

from activelearn.arrays import Array, one_thread
from activelearn.designs.checks import MAX_DIM, MAX_POINTS
from activelearn.designs.minimax import minimax, quick_minimax
from activelearn.errors import ActiveLearnError, suggest, whole_number

Builder = Callable[[int, int, np.random.Generator], Array]


@dataclass(frozen=True)
class Design:
    """How to build n points in d dimensions, and how to seed a study if that differs."""

    build: Builder
    quick: Builder | None = None
    most: int = MAX_POINTS


def _sobol(n: int, d: int, rng: np.random.Generator) -> Array:
    # scipy warns unless it is asked for a power of two.
    points: Array = qmc.Sobol(d, rng=rng).random_base2((n - 1).bit_length())
    return points[:n]


def _halton(n: int, d: int, rng: np.random.Generator) -> Array:
    points: Array = qmc.Halton(d, rng=rng).random(n)
    return points


def _random(n: int, d: int, rng: np.random.Generator) -> Array:
    return rng.random((n, d))


DESIGNS: dict[str, Design] = {
    "minimax": Design(minimax, quick_minimax, most=20_000),
    "sobol": Design(_sobol),
    "halton": Design(_halton),
    "random": Design(_random),
}

# With the same seed, a longer design of these kinds starts with the shorter one.
SEQUENCES = ("sobol", "halton", "random")


def make_design(name: str, n: int, d: int, seed: int = 0) -> Array:
    """n points in the d-dimensional unit cube, the same for the same seed.

    `minimax` seeks the lowest dispersion and nothing else, and may take a few seconds. In many
    dimensions that draws its points towards the centre. `sobol` and `halton` are scrambled.
    The limits are 20 dimensions and 1,000,000 points (20,000 for `minimax`).
    """
    design, n, d, seed = _checked(name, n, d, seed)
    return _build(design.build, n, d, seed)


def seed_design(name: str, n: int, d: int, seed: int = 0) -> Array:
    """The quick form of `make_design` that starts a study. Its `minimax` also spans each axis."""
    design, n, d, seed = _checked(name, n, d, seed)
    return _build_once(design.quick or design.build, n, d, seed).copy()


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
