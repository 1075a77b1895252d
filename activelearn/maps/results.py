"""What a map is made from."""

from dataclasses import dataclass
from typing import Any

from activelearn.arrays import Array
from activelearn.log import Limit


@dataclass(frozen=True)
class Results:
    points: Array  # (n, d), in unit coordinates
    labels: Array  # (n,), places in `classes`
    classes: tuple[Any, ...]
    errored: Array  # (m, d), where calls gave no answer
    values: Array | None = None  # (n, limits)
    limits: tuple[Limit, ...] = ()
    met: Any = None  # the label of a result that meets every limit
