"""The low-dispersion design: fitted lattices and random starts, improved by descent."""

import numpy as np

from activelearn.arrays import Array
from activelearn.designs.descent import descend, evenly_spaced, lists_holes, round_cost
from activelearn.designs.distances import farthest_first, nearest, spread_order
from activelearn.designs.holes import all_holes, climb, scatter
from activelearn.designs.lattices import best_grid, best_staggered
from activelearn.designs.measures import dispersion

EFFORT = 3e6  # in the units of round_cost
AXIS_SLACK = 0.05  # how far a seed design's coordinates may stray from even spacing
# By dimension, the size from which a lattice has enough layers to pass for even spacing.
LATTICE_SEED_FROM = {2: 14, 3: 900, 4: 1800}


def minimax(n: int, d: int, rng: np.random.Generator) -> Array:
    """The lowest dispersion that a few seconds find. Never above that of a centred grid."""
    if d == 1 or n == 1:
        return spread_order(_diagonal(n, d), rng)
    return spread_order(_search(n, d, EFFORT, rng), rng)


def quick_minimax(n: int, d: int, rng: np.random.Generator) -> Array:
    """One short descent. From three dimensions on, each axis stays nearly evenly spaced.

    Dispersion alone would draw the points to the centre, or onto two or three values per axis,
    and a classifier would learn little of where on an axis the outcome changes.
    """
    if d == 1 or n == 1:
        return spread_order(_diagonal(n, d), rng)
    effort = min((3e4 if d == 2 else 1.8e5) + 800 * n, 9e5)
    rounds = int(np.clip(effort / round_cost(n, d), 2, 120))
    slack = None if d == 2 else AXIS_SLACK
    if n >= LATTICE_SEED_FROM.get(d, np.inf):
        start = _filled(best_staggered(n, d, 1, rng)[0], n, rng)
        steps, sharpness = (0.04, 0.005), (20, 80)
    else:
        start = _random_start(n, d, rng)
        steps, sharpness = (0.25, 0.01), (10, 60)
    points = descend(start, rounds, rng, steps=steps, sharpness=sharpness, slack=slack)[0]
    if slack is not None:
        points = 0.9 * points + 0.1 * evenly_spaced(points)  # parts equal values
    return spread_order(points, rng)


def is_regular(n: int, d: int) -> bool:
    """Whether `quick_minimax` gives a lattice, which hardly depends on chance."""
    return d == 1 or n == 1 or n >= LATTICE_SEED_FROM.get(d, np.inf)


def _search(n: int, d: int, effort: float, rng: np.random.Generator) -> Array:
    shapes = [best_grid(n, d), *best_staggered(n, d, 4 if n <= 3000 else 1, rng)]
    if d > 4 and n < 4 * 2**d:
        # Just past a power of two, only a block of all the halved axes can use the spare points.
        blocks = sorted({2, 3, min(n.bit_length() - 1, 5)})
        shapes += [_product(n, d, b, rng) for b in blocks if 1 < b < d and 2**b < n]
    starts = sorted((_filled(points, n, rng) for points in shapes), key=dispersion)
    improve = _race if lists_holes(n, d) else _long_runs
    return min([starts[0], *improve(starts, int(effort / round_cost(n, d)), rng)], key=dispersion)


def _product(n: int, d: int, block: int, rng: np.random.Generator) -> Array:
    """A design on the first `block` axes, times a grid that halves as many others as it can.

    Squared radii add, so this passes the gains of few dimensions on to many.
    """
    halved = min(d - block, n.bit_length() - 1 - block)
    grid = best_grid(2**halved, d - block)
    design = _search(n // len(grid), block, EFFORT / (8 if block <= 3 else 2), rng)
    return np.hstack([np.tile(design, (len(grid), 1)), np.repeat(grid, len(design), axis=0)])


def _race(starts: list[Array], rounds: int, rng: np.random.Generator) -> list[Array]:
    """Short descents from many starts, longer ones from the best, and a polish of the winner."""
    n, d = starts[0].shape
    if rounds < 10:
        return []
    field = [
        descend(_shaken(start, rng), min(60, rounds // 5), rng, steps=(0.05, 0.005))
        for start in starts[: max(1, rounds // 200)]
    ]
    for _ in range(min(n * d, rounds // 150)):
        field.append(descend(_random_start(n, d, rng), 60, rng, steps=(0.3, 0.03)))
    field.append((starts[0], dispersion(starts[0])))
    field.sort(key=lambda entry: entry[1])
    finals = [
        descend(points, min(200, rounds // 3), rng, steps=(0.04, 0.002), sharpness=(30, 300))
        for points, _ in field[: 1 + rounds // 900]
    ]
    winner = min(field + finals, key=lambda entry: entry[1])[0]
    return [
        descend(winner, min(300, rounds // 5), rng, steps=(4e-3, 5e-5), sharpness=(200, 5e3))[0]
    ]


def _long_runs(starts: list[Array], rounds: int, rng: np.random.Generator) -> list[Array]:
    """Sampled holes give noisy slopes, which a few long descents average best."""
    n, d = starts[0].shape
    rounds = int(np.clip(rounds // 3, 2, 600))
    return [
        descend(_random_start(n, d, rng), rounds, rng, steps=(0.2, 0.005), sharpness=(10, 60))[0],
        *(
            descend(_shaken(start, rng), rounds, rng, steps=(0.04, 0.002), sharpness=(20, 100))[0]
            for start in starts[:2]
        ),
    ]


def _diagonal(n: int, d: int) -> Array:
    return np.tile((np.arange(n)[:, None] + 0.5) / n, d)


def _random_start(n: int, d: int, rng: np.random.Generator) -> Array:
    cloud = rng.random(((4 if n <= 3000 else 1) * n, d))
    return _shaken(evenly_spaced(cloud[farthest_first(cloud, n)] if len(cloud) > n else cloud), rng)


def _shaken(points: Array, rng: np.random.Generator) -> Array:
    """Symmetry would hold a descent on a saddle."""
    n, d = points.shape
    return np.clip(points + rng.normal(0, 0.01 * n ** (-1 / d), (n, d)), 0, 1)


def _filled(points: Array, n: int, rng: np.random.Generator) -> Array:
    """The points, and more in their holes to make n."""
    spare, d = n - len(points), points.shape[1]
    if spare == 0:
        return points
    holes = all_holes(points)[0] if d <= 3 else climb(points, scatter(256, d, rng))[0]
    # Off the faces, a point covers more of the cube.
    inset = 0.25 * n ** (-1 / d)
    cloud = np.vstack([np.clip(holes, inset, 1 - inset), rng.random((2 * spare, d))])
    return np.vstack([points, cloud[farthest_first(cloud, spare, nearest(cloud, points)[0])]])
