"""The part of a box that meets some rules, sampled evenly however small it is."""

import math
from functools import cached_property

import numpy as np

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError
from activelearn.space.domain import MOST_LISTED, Domain
from activelearn.space.rules import Rules

WALKERS = 4096
COMMON = 0.05  # a region with this share of the box is sampled by rejection
ROUNDS = 60


class Region(Domain):
    is_box = False

    def __init__(self, rules: Rules) -> None:
        super().__init__(list(rules.parameters.values()))
        self.rules = rules

    def refuse_if_empty(self) -> None:
        if len(self._walkers if self.listed is None else self.listed):
            return
        rules = self.rules
        culprits = [repr(each.text) for each in rules.constraints]
        for each in rules.constraints if len(culprits) > 1 else ():
            if not len(
                Region(Rules(rules.parameters, [each], rules.mixture, rules.pinned))._walkers
            ):
                culprits = [repr(each.text)]
                break
        culprits += [f"the mixture {rules.mixture}"] if rules.mixture else []
        hint = " For a fixed sum, use a mixture." if any("==" in text for text in culprits) else ""
        raise ActiveLearnError(
            f"No point was found that meets {' and '.join(culprits)} within the bounds and steps. "
            f"Loosen one of them.{hint}"
        )

    @cached_property
    def size(self) -> int | None:
        return None if self.listed is None else len(self.listed)

    @cached_property
    def listed(self) -> Array | None:
        simplex = self.rules.simplex
        given = {*self.rules.pinned, simplex.last_axis if simplex else None}
        levels = [1 if k in given else each.levels or 0 for k, each in enumerate(self._parameters)]
        if not 0 < math.prod(levels) <= MOST_LISTED:
            return None
        points = self._hold(self._grid(levels))
        if simplex and simplex.last_axis is not None:
            points = simplex.complete(points)
            points = points[
                np.abs(self._hold(Domain.snap(self, points)) - points).max(axis=1) < 1e-9
            ]
        return np.asarray(points[self.contains(points)])

    @cached_property
    def share(self) -> float:
        uniform = np.random.default_rng(0).random((WALKERS, self.dim))
        return len(self.spread(uniform)) / WALKERS

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        if self.listed is not None:
            return self.listed[rng.integers(len(self.listed), size=n)]
        if self.share >= COMMON:
            found = np.empty((0, self.dim))
            while len(found) < n:
                uniform = rng.random((int(1.2 * n / self.share) + 16, self.dim))
                found = np.vstack([found, self.spread(uniform)])
            return found[:n]
        states = self._walkers[rng.integers(len(self._walkers), size=n)]
        return self._place(self._walk(states, self._walkers, 0.0, 4, rng))[0]

    def spread(self, design: Array) -> Array:
        points, faults = self._place(self._fill(design))
        return np.asarray(points[faults == 0])

    def project(self, points: Array) -> Array:
        simplex, points = self.rules.simplex, self._hold(np.clip(points, 0, 1))
        return simplex.project(points) if simplex else points

    def snap(self, points: Array) -> Array:
        simplex = self.rules.simplex
        return self._hold(super().snap(simplex.snap(points) if simplex else points))

    def tangent(self, directions: Array) -> Array:
        directions = np.array(super().tangent(directions))
        directions[:, list(self.rules.pinned)] = 0
        return self.rules.simplex.tangent(directions) if self.rules.simplex else directions

    def contains(self, points: Array) -> Array:
        return np.asarray(super().contains(points) & self.rules.hold(points))

    def _hold(self, points: Array) -> Array:
        points[:, list(self.rules.pinned)] = list(self.rules.pinned.values())
        return points

    def _fill(self, uniform: Array) -> Array:
        """A state: a point that keeps the mixture's sum, before rounding."""
        return self.rules.simplex.fill(uniform) if self.rules.simplex else uniform

    def _place(self, states: Array) -> tuple[Array, Array]:
        """The rounded points, and how badly each breaks the rules: 0 if it does not."""
        simplex, inside = self.rules.simplex, np.clip(states, 0, 1)
        points = Domain.spread(self, inside)
        if simplex:
            points[:, simplex.axes] = inside[:, simplex.axes]
        points = self.snap(points)
        faults = np.maximum(np.abs(states - inside) - 1e-12, 0).sum(axis=1)
        faults += np.log1p(np.maximum(self.rules.slacks(points), 0)).sum(axis=0)
        return points, faults + ~self.rules.adds_up(points)

    @cached_property
    def _walkers(self) -> Array:
        """Even states in the region, found by keeping the least faulty and letting them wander."""
        rng = np.random.default_rng(0)
        states = self._fill(rng.random((4 * WALKERS, self.dim)))
        faults, level, stalled = self._place(states)[1], math.inf, 0
        for _ in range(ROUNDS):
            last, level = level, float(np.quantile(faults, 0.15, method="lower"))
            stalled += level > 0.9 * last
            if level >= last and faults.min() < level:  # on steps, many points are as faulty
                level = faults[faults < level].max()
            best = states[faults <= level]
            states = self._walk(best[rng.integers(len(best), size=WALKERS)], best, level, 8, rng)
            faults = self._place(states)[1]
            if (
                level == 0
                or stalled > 15
                or (not self._discrete and states.std(axis=0).max() < 1e-9)
            ):
                break
        # A rule that only rounding can meet, such as an equality, leaves nothing to sample from.
        return states if level == 0 and (self._discrete or self._has_room(states)) else states[:0]

    def _has_room(self, states: Array) -> bool:
        jitter = self.tangent(np.random.default_rng(0).normal(0, 1e-10, states.shape))
        return bool(np.mean(self._place(states + jitter)[1] == 0) > 0.5)

    def _walk(
        self, states: Array, others: Array, level: float, steps: int, rng: np.random.Generator
    ) -> Array:
        """Steps along the differences of other states, which suit the region's shape."""
        for _ in range(steps):
            first, second = others[rng.integers(len(others), size=(2, len(states)))]
            moved = states + (first - second) * rng.random((len(states), 1)) ** 2
            states = np.where((self._place(moved)[1] <= level)[:, None], moved, states)
        return states
