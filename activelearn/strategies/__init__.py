"""Where to ask next. A strategy is `propose(view, n, rng) -> points` in the unit cube."""

from activelearn.strategies.planning import next_points, seed_size
from activelearn.strategies.registry import STRATEGIES, check_design, check_strategy
from activelearn.strategies.view import View

__all__ = ["STRATEGIES", "View", "check_design", "check_strategy", "next_points", "seed_size"]
