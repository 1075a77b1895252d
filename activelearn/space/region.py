"""The part of a box that meets some rules, sampled evenly however small it is."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError
from activelearn.space.copula import conditioned
from activelearn.space.domain import FINE, MOST_LISTED, Domain
from activelearn.space.rules import Rules

WALKERS = 4096
COMMON = 0.05  # a region with this share of the box is sampled by rejection
ROUNDS = 60
FEW_POINTS = 1000  # chosen: a strategy sees all of so few, so their atoms need no weight
MOST_PATTERNS = 64  # chosen, to bound the cost of rounding


class Region(Domain):
    is_box = False

    def __init__(self, rules: Rules) -> None:
        super().__init__(list(rules.parameters.values()), rules.copula)
        self.rules = rules
        held = {
            place: each.score(rules.pinned[axis])
            for place, (axis, each) in enumerate(self.distributed.items())
            if axis in rules.pinned and rules.copula is not None
        }
        if held and rules.copula is not None:
            self._scores = conditioned(rules.copula, held)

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
        points = points[self.contains(points)]
        return None if self.rules.atoms and len(points) > FEW_POINTS else np.asarray(points)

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
        points, allowed = self.place(design)
        return np.asarray(points[allowed])

    def place(self, design: Array) -> tuple[Array, Array]:
        points, faults = self._place(self._fill(design))
        return points, faults == 0

    def project(self, points: Array) -> Array:
        return self._onto_atoms(points, self._project)

    def snap(self, points: Array) -> Array:
        return self._onto_atoms(points, self._snap)

    def tangent(self, directions: Array) -> Array:
        directions = np.array(super().tangent(directions))
        directions[:, list(self.rules.pinned)] = 0
        return self.rules.simplex.tangent(directions) if self.rules.simplex else directions

    def contains(self, points: Array) -> Array:
        return np.asarray(super().contains(points) & self.rules.hold(points))

    def _project(self, points: Array, held: Array | None) -> Array:
        simplex, points = self.rules.simplex, self._hold(np.clip(points, 0, 1))
        return simplex.project(points, held) if simplex else points

    def _snap(self, points: Array, held: Array | None) -> Array:
        simplex = self.rules.simplex
        return self._hold(super().snap(simplex.snap(points, held) if simplex else points))

    def _onto_atoms(self, given: Array, settle: Callable[[Array, Array | None], Array]) -> Array:
        """Settle the points, and move those that break a constraint to the atoms nearest them.

        A point stays if the region is as near on its other side: it only just missed an edge.
        """
        points = settle(given, None)
        if not self.rules.atoms:
            return points
        rows = np.flatnonzero(~self.rules.met(points))
        strays, shortest = points[rows], np.full(len(rows), np.inf)
        for pattern in self._patterns if len(rows) else ():
            held = np.broadcast_to(~np.isnan(pattern), strays.shape)
            moved = settle(np.where(held, pattern, strays), held)
            lengths = np.linalg.norm(moved - strays, axis=1)
            better = (lengths < shortest) & self.rules.hold(moved)
            better &= ~self.rules.met(np.clip(2 * strays - moved, 0, 1))
            points[rows[better]], shortest[better] = moved[better], lengths[better]
        return points

    @cached_property
    def _patterns(self) -> Array:
        """The commonest ways in which the region's points lie on atoms; NaN marks a free axis."""
        points = self._place(self._walkers)[0] if self.listed is None else self.listed
        marks = np.full(points.shape, -1.0)
        for axis, atoms in self.rules.atoms.items():
            index = atoms.index(points[:, axis])
            marks[:, axis] = np.where(index < 0, -1, atoms.units[index])
        found, counts = np.unique(marks[(marks >= 0).any(axis=1)], axis=0, return_counts=True)
        return np.where(found < 0, np.nan, found)[np.argsort(-counts)[:MOST_PATTERNS]]

    def _hold(self, points: Array) -> Array:
        points[:, list(self.rules.pinned)] = list(self.rules.pinned.values())
        return points

    def _fill(self, uniform: Array) -> Array:
        """A state: a point before rounding, and before its atoms are given their weight."""
        simplex = self.rules.simplex
        return simplex.fill(uniform) if simplex and not self._fills_late else uniform

    @cached_property
    def _fills_late(self) -> bool:
        """Walkers do best on the mixture's own plane, but a component's atoms must be set first."""
        simplex = self.rules.simplex
        return bool(simplex and self.rules.atoms.keys() & set(simplex.axes))

    def _place(self, states: Array) -> tuple[Array, Array]:
        """The rounded points, and how badly each breaks the rules: 0 if it does not."""
        simplex, inside = self.rules.simplex, np.clip(states, 0, 1)
        faults, held = _outside(states), np.zeros(states.shape, dtype=bool)
        for axis, atoms in self.rules.atoms.items():
            inside[:, axis], held[:, axis] = atoms.quantile(inside[:, axis])
        if simplex and self._fills_late:
            inside = simplex.fill(inside, held)
            faults += _outside(inside)
        points = np.where(held, inside, Domain.spread(self, inside))
        if simplex:
            points[:, simplex.axes] = inside[:, simplex.axes]
        points = self._snap(points, held)
        faults += np.log1p(np.maximum(self.rules.slacks(points), 0)).sum(axis=0)
        for axis, atoms in self.rules.atoms.items():
            # Where its neighbours are allowed too, an atom is a value like any other.
            rows = np.flatnonzero(held[:, axis] & (faults == 0))
            moved = points[rows]
            for unit in atoms.beside(points[rows, axis]):
                moved[:, axis] = unit
                faults[rows] += self.rules.met(moved)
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
        for step in range(steps):
            first, second = others[rng.integers(len(others), size=(2, len(states)))]
            moved = states + (first - second) * rng.random((len(states), 1)) ** 2
            if self.rules.atoms and step % 2:
                moved = self._hop(states, others, rng)
            states = np.where((self._place(moved)[1] <= level)[:, None], moved, states)
        return states

    def _hop(self, states: Array, others: Array, rng: np.random.Generator) -> Array:
        """Jumps to the combinations of choices and atoms that others have, which no step joins.

        All combinations have one volume and are proposed equally often, so the move is symmetric.
        """
        atoms, simplex = self.rules.atoms, self.rules.simplex
        few = {
            axis: each.levels
            for axis, each in enumerate(self._parameters)
            if each.levels and (each.levels < FINE or not self.ordered[axis])
            if not (simplex and axis in simplex.axes)
        }
        columns = [each.stratum(np.clip(others[:, axis], 0, 1)) for axis, each in atoms.items()]
        columns += [np.clip(others[:, axis] * n, 0, n - 1).astype(int) for axis, n in few.items()]
        known = np.unique(np.column_stack(columns), axis=0)
        targets, moved = known[rng.integers(len(known), size=len(states))], states.copy()
        for axis, strata in zip([*atoms, *few], targets.T, strict=True):
            uniform = rng.random(len(states))
            if axis in atoms:
                moved[:, axis] = atoms[axis].within(strata, uniform)
            else:
                moved[:, axis] = (strata + uniform) / few[axis]
        return moved


def _outside(points: Array) -> Array:
    return np.asarray(np.maximum(np.abs(points - 0.5) - 0.5 - 1e-12, 0).sum(axis=1))
