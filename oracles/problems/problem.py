"""A box, and the true outcome everywhere in it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oracles.errors import shown

Points = NDArray[np.float64]


@dataclass(frozen=True, kw_only=True)
class Problem:
    """An oracle that can also label many points at once.

    Give `classify`, or a numeric `response` with its `threshold`, whose outcomes are "above" and
    "below". Each takes an array with a row per point and a column per parameter, in the order
    and units of `bounds`. The problem can be pickled if they can.

    Where `classify` gives "pass" or "fail" by limits on several numbers, `specs` may state the
    limits, as a study takes them, and `measure` give each number by name.
    """

    name: str
    bounds: dict[str, tuple[float, float]] = field(hash=False)
    budget: int
    source: str = ""
    classify: Callable[[Points], NDArray[Any]] | None = field(default=None, repr=False)
    response: Callable[[Points], Points] | None = field(default=None, repr=False)
    threshold: float | None = None
    measure: Callable[[Points], dict[str, Points]] | None = field(default=None, repr=False)
    specs: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        numeric = self.response is not None
        if numeric == (self.classify is not None) or numeric != (self.threshold is not None):
            raise ValueError(f"{self.name}: give either classify, or response with threshold.")
        if (self.measure is None) == bool(self.specs) or (numeric and self.specs):
            raise ValueError(f"{self.name}: give measure and specs together, with classify.")
        for name, (low, high) in self.bounds.items():
            if not -np.inf < low < high < np.inf:
                raise ValueError(
                    f"{self.name}: the bounds of {name} are ({low}, {high}). "
                    "Give two finite numbers, the lower first."
                )

    def label(self, points: ArrayLike) -> NDArray[Any]:
        """The outcome of each row of `points`."""
        rows = np.asarray(points, dtype=float)
        if rows.ndim != 2 or rows.shape[1] != len(self.bounds):
            raise ValueError(
                f"{self.name}: the points have shape {rows.shape}. "
                f"Give a row per point, with the columns {', '.join(self.bounds)}."
            )
        if not np.isfinite(rows).all():
            row = int(np.argmin(np.isfinite(rows).all(axis=1)))
            raise ValueError(
                f"{self.name}: points[{row}] is {shown(rows[row].tolist())}. Give finite numbers."
            )
        if self.classify is not None:
            return np.asarray(self.classify(rows))
        assert self.response is not None and self.threshold is not None
        return np.where(self.response(rows) > self.threshold, "above", "below")

    def __call__(self, /, **params: float) -> Any:
        """The outcome of one point."""
        return self.label(self._row(params)).tolist()[0]

    @property
    def has_values(self) -> bool:
        return self.response is not None or self.measure is not None

    def value(self, /, **params: float) -> float | dict[str, float]:
        """The number behind one point's outcome or, with `specs`, the numbers by name."""
        row = self._row(params)
        if self.measure is not None:
            return {name: float(column[0]) for name, column in self.measure(row).items()}
        if self.response is None:
            raise ValueError(f"{self.name} has labels only, and no number behind them.")
        return float(self.response(row)[0])

    def _row(self, params: dict[str, float]) -> Points:
        if params.keys() != self.bounds.keys():
            raise ValueError(
                f"{self.name} takes {', '.join(self.bounds)}, "
                f"but was given {', '.join(params) or 'nothing'}."
            )
        return np.array([[params[name] for name in self.bounds]], dtype=float)
