"""What a map is made from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from activelearn.arrays import Array
from activelearn.gp.guess import Depth
from activelearn.log import Limit
from activelearn.log.goals import Goal
from activelearn.log.levels import Level


class Guide(Protocol):
    """What a model needs of a guess."""

    between: Callable[[Any, Any], Depth | None]  # for the border between two labels
    of_number: Callable[[str], Depth | None]

    def codes(self, unit: Array) -> Array:
        """Its own classes."""


@dataclass(frozen=True)
class Results:
    points: Array  # (n, d), in unit coordinates
    labels: Array  # (n,), places in `classes`
    classes: tuple[Any, ...]
    errored: Array  # (m, d), where calls gave no answer
    values: Array | None = None  # (n, limits), NaN where a number was not measured
    limits: tuple[Limit, ...] = ()
    met: Any = None  # the label of a result that meets every limit
    level: Level | None = None
    partial: tuple[Array, Array] | None = None  # points and values that decide no label
    guess: Guide | None = None
    goal: Goal | None = None
    # The numbers that have no limit, by name: their points and their values.
    others: Mapping[str, tuple[Array, Array]] = field(default_factory=dict)

    @property
    def measured(self) -> Array:
        """The points of the results, and then those with numbers but no label."""
        return np.vstack([self.points, self.partial[0]]) if self.partial else self.points

    @property
    def measurements(self) -> Array:
        """`values`, with a row for each of `measured`."""
        assert self.values is not None
        return np.vstack([self.values, self.partial[1]]) if self.partial else self.values

    @property
    def numbers(self) -> dict[str, list[int]]:
        """Each number's name, with the places of its limits."""
        places: dict[str, list[int]] = {}
        for index, limit in enumerate(self.limits):
            places.setdefault(limit.name, []).append(index)
        return places
