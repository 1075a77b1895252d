"""What a map is made from."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from activelearn.arrays import Array
from activelearn.gp.guess import Depth
from activelearn.log import Limit
from activelearn.log.goals import Goal
from activelearn.log.levels import Level

RISK = 0.05  # that outcomes which scatter as much as the level allows pass for exact; by convention
LEAST = 10  # agreeing repeats of a label, for a level near a half; chosen
SAME_NUMBERS = 3  # repeats with identical numbers, which scatter would hardly give; chosen


class Guide(Protocol):
    """What a model needs of a guess."""

    between: Callable[[Any, Any], Depth | None]  # for the border between two labels
    of_number: Callable[[str], Depth | None]

    def codes(self, unit: Array) -> Array:
        """Its own classes."""


class Other(NamedTuple):
    """A number that has no limit, in the results that have it."""

    rows: Array  # places in `Results.measured`
    values: Array
    sides: Array  # as in `Results`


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
    others: Mapping[str, Other] = field(default_factory=dict)
    # Like `measurements`: 1 where the number is at least its value, -1 where at most, else 0.
    sides: Array | None = None
    blocks: Array | None = None  # for each of `measured`, a place in `block_names`
    block_names: tuple[str, ...] = ()
    order: Array | None = None  # for each of `measured`, its place in the order of running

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

    @property
    def places(self) -> Array:
        """A code for each of `points`, which replicates share."""
        return np.unique(self.points.round(9) + 0.0, axis=0, return_inverse=True)[1].ravel()

    @property
    def shown_exact(self) -> bool:
        """Whether no repeat has differed, and more have agreed than the level's scatter allows."""
        place = self.places
        first = np.unique(place, return_index=True)[1][place]
        if not self.level or (self.labels != self.labels[first]).any():
            return False
        agreeing, level = len(place) - len(set(place.tolist())), self.level.chance
        censored = self.sides is not None and self.sides.any()  # bounds agree despite scatter
        if self.values is not None and agreeing >= SAME_NUMBERS and not censored:
            return not (np.abs(self.values - self.values[first]) > 0).any()
        return agreeing >= max(math.log(RISK) / math.log(max(level, 1 - level)), LEAST)

    def only(self, rows: Array) -> Self:
        """Those at these rising places in `measured`, with only the classes that they hold."""
        done, rest = rows[rows < len(self.points)], rows[rows >= len(self.points)]
        present, labels = np.unique(self.labels[done], return_inverse=True)
        others = {
            name: Other(np.searchsorted(rows, each.rows[kept]), each.values[kept], each.sides[kept])
            for name, each in self.others.items()
            if (kept := np.isin(each.rows, rows)).any()
        }
        return replace(
            self,
            points=self.points[done],
            labels=labels,
            classes=tuple(self.classes[code] for code in present),
            values=None if self.values is None else self.values[done],
            partial=(self.measured[rest], self.measurements[rest]) if len(rest) else None,
            others=others,
            sides=None if self.sides is None else self.sides[rows],
            blocks=None if self.blocks is None else self.blocks[rows],
            order=None if self.order is None else self.order[rows].argsort().argsort(),
        )

    def extended(
        self, points: Array, names: list[Any], table: Array, others: Mapping[str, Array]
    ) -> Self:
        """With later results, which are exact and each alone in its block.

        `names` are their labels, and `table` their `values`. Only these `others` are kept.
        """
        classes, at = tuple(dict.fromkeys([*self.classes, *names])), len(self.points)
        new = np.arange(len(points))

        def inserted(old: Array | None, rows: Any) -> Array | None:
            return None if old is None else np.concatenate([old[:at], rows, old[at:]])

        kept = {
            name: Other(
                np.append(each.rows + len(new) * (each.rows >= at), at + new),
                np.append(each.values, others[name]),
                np.append(each.sides, 0 * new),
            )
            for name, each in self.others.items()
            if name in others
        }
        return replace(
            self,
            points=np.vstack([self.points, points]),
            labels=np.append(self.labels, [classes.index(name) for name in names]),
            classes=classes,
            values=inserted(self.values, table),
            others=kept,
            sides=inserted(self.sides, np.zeros(table.shape, int)),
            blocks=inserted(self.blocks, len(self.block_names) + new),
            block_names=(*self.block_names, *["a later call"] * len(new)),
            order=inserted(self.order, len(self.measured) + new),
        )
