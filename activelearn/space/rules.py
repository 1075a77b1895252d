"""What a point must meet besides its bounds: constraints, a mixture's total, and held values."""

from collections.abc import Mapping, Sequence

import numpy as np

from activelearn.arrays import Array
from activelearn.space.atoms import find_atoms
from activelearn.space.constraints import TINY, Constraint
from activelearn.space.domain import TOLERANCE
from activelearn.space.mixture import Mixture, Simplex
from activelearn.space.parameters import Choice, Parameter

# The user's own rows were weighed and rounded by hand, so they get some leeway.
SUM_LEEWAY = 0.01  # of a mixture's total
AXIS_LEEWAY = 0.005  # of each parameter's range, to meet a constraint
CANDIDATE_LEEWAY = 1e-6
_NUDGED = ("real", "distributed", "toleranced")  # the kinds of parameter that have that leeway


class Rules:
    def __init__(
        self,
        parameters: Mapping[str, Parameter],
        constraints: Sequence[Constraint] = (),
        mixture: Mixture | None = None,
        pinned: Mapping[int, float] | None = None,
        copula: Array | None = None,
    ) -> None:
        self.parameters, self.constraints, self.mixture = parameters, tuple(constraints), mixture
        self.pinned, self.copula = dict(pinned or {}), copula
        self.simplex = Simplex(mixture, parameters, self.pinned) if mixture else None
        self.atoms, self.unmet = find_atoms(parameters, self.constraints, self.pinned)

    def __bool__(self) -> bool:
        return bool(self.constraints or self.mixture or self.pinned)

    def pin(self, pinned: Mapping[int, float]) -> "Rules":
        pinned = {**self.pinned, **pinned}
        return Rules(self.parameters, self.constraints, self.mixture, pinned, self.copula)

    def slacks(self, points: Array) -> Array:
        """(constraints, points): at most 0 where each holds."""
        used = {name for constraint in self.constraints for name in constraint.names}
        columns = {
            name: self.exact(axis, points[:, axis], _values(parameter, points[:, axis]))
            for axis, (name, parameter) in enumerate(self.parameters.items())
            if name in used
        }
        slacks = np.zeros((len(self.constraints), len(points)))
        for row, constraint in zip(slacks, self.constraints, strict=True):
            row[:] = constraint.slack(columns)
        return slacks

    def exact(self, axis: int, unit: Array, values: Array) -> Array:
        """The `values` of these coordinates, with an atom's as the constraint spells it."""
        if axis not in self.atoms:
            return values
        index = self.atoms[axis].index(unit)
        return np.where(index < 0, values, self.atoms[axis].values[index])

    def met(self, points: Array) -> Array:
        """Whether each point meets every constraint."""
        return np.asarray((self.slacks(points) <= 0).all(axis=0))

    def held(self, points: Array) -> Array:
        """Whether each point has the pinned values."""
        offsets = points[:, list(self.pinned)] - list(self.pinned.values())
        return np.asarray((np.abs(offsets) <= TOLERANCE).all(axis=1))

    def adds_up(self, points: Array, leeway: float = TOLERANCE) -> Array:
        if not self.simplex:
            return np.ones(len(points), dtype=bool)
        return self.simplex.miss(points) <= leeway + 1e-12

    def hold(self, points: Array) -> Array:
        return np.asarray(self.held(points) & self.adds_up(points) & self.met(points))

    def admit(self, candidates: Array) -> Array:
        """Candidates are proposed, so they may miss a constraint by rounded digits alone."""
        on_strict_edge = (self.slacks(candidates) == TINY).any(axis=0)
        return np.asarray(self.nearly_hold(candidates, CANDIDATE_LEEWAY) & ~on_strict_edge)

    def nearly_hold(self, points: Array, leeway: float = AXIS_LEEWAY) -> Array:
        constraints = self.nearly_met(points, leeway).all(axis=0)
        return np.asarray(self.held(points) & self.adds_up(points, SUM_LEEWAY) & constraints)

    def nearly_met(self, points: Array, leeway: float = AXIS_LEEWAY) -> Array:
        """(constraints, points): whether each would hold if every number moved a little."""
        slacks = self.slacks(points)
        met = slacks <= 0
        for index, constraint in enumerate(self.constraints):
            rows = np.flatnonzero(~met[index])
            moved = points[rows]
            for axis, (name, parameter) in enumerate(self.parameters.items()):
                if len(rows) and name in constraint.names and parameter.kind in _NUDGED:
                    nudge = leeway * (np.arange(points.shape[1]) == axis)
                    up, down = self.slacks(moved + nudge)[index], self.slacks(moved - nudge)[index]
                    moved = moved + np.sign(down - up)[:, None] * nudge
            met[index, rows] = self.slacks(moved)[index] <= 0
        return met


def _values(parameter: Parameter, unit: Array) -> Array:
    """Exactly what the oracle would get, for points that lie on a step."""
    exact = parameter.from_unit(unit)
    if isinstance(parameter, Choice):
        return exact
    return np.where(
        np.abs(parameter.to_unit(exact) - unit) < 1e-12, exact, parameter.position(unit)
    )
