"""Strategies by name."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from activelearn.arrays import Array
from activelearn.designs import DESIGNS
from activelearn.errors import ActiveLearnError, suggest
from activelearn.strategies.lookahead import lookahead
from activelearn.strategies.modal import QUERIES, Modal, is_modal_style
from activelearn.strategies.spread import spread
from activelearn.strategies.view import View

Propose: TypeAlias = Callable[[View, int, np.random.Generator], Array]


def boundary(view: View, n: int, rng: np.random.Generator) -> Array:
    """The best rule that the model allows."""
    return (lookahead if view.model.has_posterior or view.has_goal else spread)(view, n, rng)


ADAPTIVE: dict[str, Propose] = {"boundary": boundary, "lookahead": lookahead, "spread": spread}
ADAPTIVE |= {name: Modal(name).propose for name in QUERIES}
STRATEGIES = (*ADAPTIVE, *DESIGNS)


def check_strategy(strategy: Any) -> None:
    if isinstance(strategy, str):
        if strategy not in STRATEGIES:
            raise ActiveLearnError(
                f"There is no strategy named {strategy!r}. {suggest(strategy, STRATEGIES)}"
            )
    elif isinstance(strategy, type):
        raise ActiveLearnError(f"strategy must be an instance: write {strategy.__name__}().")
    elif not callable(getattr(strategy, "propose", strategy)):
        raise ActiveLearnError(
            f"strategy must be a name or a function propose(view, n, rng), not {strategy!r}."
        )


def check_design(design: Any) -> None:
    if not isinstance(design, str) or design not in DESIGNS:
        raise ActiveLearnError(f"There is no design named {design!r}. {suggest(design, DESIGNS)}")


def proposer(strategy: Any) -> Propose:
    if isinstance(strategy, str):
        return ADAPTIVE[strategy]
    if is_modal_style(strategy):
        return Modal(strategy).propose
    propose: Propose = getattr(strategy, "propose", strategy)
    return propose
