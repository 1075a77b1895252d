"""What a map is made from."""

from dataclasses import dataclass
from typing import Any

from activelearn.arrays import Array


@dataclass(frozen=True)
class Limit:
    """A bound on one number that the oracle answers with."""

    name: str
    bound: float
    above: bool  # the side on which the limit is met
    text: str


@dataclass(frozen=True)
class Results:
    points: Array  # (n, d), in unit coordinates
    labels: Array  # (n,), places in `classes`
    classes: tuple[Any, ...]
    errored: Array  # (m, d), where calls gave no answer
    values: Array | None = None  # (n, limits)
    limits: tuple[Limit, ...] = ()
    met: Any = None  # the label of a result that meets every limit
