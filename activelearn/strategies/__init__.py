"""Where to ask next. A strategy is `propose(view, n, rng) -> points` in the unit cube."""

from activelearn.strategies.modal import DEFAULT_POOL, Modal, is_modal_style
from activelearn.strategies.planning import next_points, seed_size
from activelearn.strategies.registry import STRATEGIES, check_design, check_strategy
from activelearn.strategies.sampling import boundary_sampling
from activelearn.strategies.view import View

__all__ = [
    "DEFAULT_POOL",
    "STRATEGIES",
    "Modal",
    "View",
    "boundary_sampling",
    "check_design",
    "check_strategy",
    "is_modal_style",
    "next_points",
    "seed_size",
]
