"""The low-dispersion design."""

import numpy as np

from activelearn.arrays import Array
from activelearn.designs.covering import cover


def minimax(n: int, d: int, rng: np.random.Generator) -> Array:
    cloud = rng.random((max(4000, 5 * n), d))
    return cloud[cover(cloud, n, rng)]


def quick_minimax(n: int, d: int, rng: np.random.Generator) -> Array:
    return minimax(n, d, rng)
