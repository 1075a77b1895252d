"""One ask: the rest of the seed design, then the strategy, whose points are checked."""

from typing import Any

import numpy as np

from activelearn.arrays import Array, one_thread
from activelearn.designs import DESIGNS, SEQUENCES, cover, seed_design
from activelearn.designs.distances import nearest
from activelearn.errors import ActiveLearnError, warn
from activelearn.maps import Map
from activelearn.strategies.exploring import explore, open_places
from activelearn.strategies.registry import proposer
from activelearn.strategies.view import SAME, View

LARGEST_SEED = 2000


def seed_size(budget: int, dim: int) -> int:
    """A fifth of the budget, or enough to span the space if half the budget allows."""
    return min(max(budget // 5, min(2 * dim + 1, (budget + 1) // 2)), LARGEST_SEED)


def next_points(
    chart: Map,
    n: int,
    *,
    strategy: Any,
    design: str,
    seed: int,
    seed_size: int,
    number: int,
    pending: Array,
    retired: Array,
    remaining: int,
    budget: int,
) -> Array:
    """n new points, or fewer if the domain has no more. `number` is the first one's trial id."""
    view, rng = View(chart, pending, retired, remaining), np.random.default_rng([seed, number])
    with one_thread():
        if isinstance(strategy, str) and strategy in DESIGNS:
            chosen = _from_design(view, n, strategy, budget, seed)
        else:
            chosen = _from_seed(view, n, design, seed_size, seed, rng)
            if len(chosen) < n and len(view.points):
                proposed = _from_strategy(view.with_pending(chosen), n - len(chosen), strategy, rng)
                chosen = np.vstack([chosen, proposed])
        if len(chosen) < n:
            chosen = np.vstack([chosen, explore(view.with_pending(chosen), n - len(chosen), rng)])
    return chosen


def _from_design(view: View, n: int, name: str, budget: int, seed: int) -> Array:
    size = budget
    if name in SEQUENCES:
        size = 1 << (2 * (len(view.tried) + len(view.retired) + n)).bit_length()
    return view.fresh(view.domain.spread(seed_design(name, size, view.domain.dim, seed)))[:n]


def _from_seed(
    view: View, n: int, name: str, size: int, seed: int, rng: np.random.Generator
) -> Array:
    domain = view.domain
    tried = view.tried[domain.contains(view.tried)]
    missing = size - len(tried)
    if missing <= 0:
        return tried[:0]
    planned = domain.spread(seed_design(name, size, domain.dim, seed))
    fresh = view.fresh(planned)
    if len(fresh) < missing or (len(tried) and nearest(tried, planned)[0].max() > SAME):
        # Results from elsewhere, or points that rounding merged: fill the gaps that are left.
        places = open_places(view, rng, missing)
        if not len(places):
            return places
        fixed = domain.features(view.tried) if len(view.tried) else None
        fresh = places[cover(domain.features(places), min(missing, len(places)), rng, fixed)]
    return fresh[: min(n, missing)]


def _from_strategy(view: View, n: int, strategy: Any, rng: np.random.Generator) -> Array:
    given = proposer(strategy)(view, n, rng)
    name, dim = getattr(strategy, "__name__", strategy), view.domain.dim
    try:
        points = np.array(given, dtype=float, ndmin=2)
    except (TypeError, ValueError):
        points = np.empty((0, 0))
    if points.shape[1:] != (dim,) or not (np.abs(points - 0.5) <= 0.5 + SAME).all():
        raise ActiveLearnError(
            f"The strategy {name!r} must return an array of shape ({n}, {dim}) with values "
            f"from 0 to 1, not {given!r}."
        )
    fresh = view.fresh(points)[:n]
    if len(fresh) < n and not isinstance(strategy, str) and view.domain.size is None:
        warn(f"The strategy {name!r} gave too few new points. Exploring makes up the rest.")
    return fresh
