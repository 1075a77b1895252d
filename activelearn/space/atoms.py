"""Single values that a constraint allows apart from their neighbours, such as a control's dose.

A uniform draw never meets `dose == 0`. So such a value is an atom of the measure, with the weight
of its parameter's whole range: a choice to which a parameter does not apply then counts as much as
one to which it does.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from activelearn.arrays import Array
from activelearn.space.constraints import Columns, Comparison, Constraint
from activelearn.space.domain import FINE
from activelearn.space.parameters import Parameter, Real

# All chosen. The first two are in the unit interval.
AT = 1e-11  # nearer than this to an atom is rounding
BESIDE = 1e-7
ROWS = 128  # random points, at which a comparison is tried
FEW = 20  # a side of a comparison that takes no more values than these may name atoms


class Atoms:
    """The atoms of one parameter, in rising order."""

    def __init__(self, parameter: Real, values: Array) -> None:
        self.parameter, self.values = parameter, np.unique(values)
        self.units = parameter.to_unit(self.values)

    def quantile(self, uniform: Array) -> tuple[Array, Array]:
        """The inverse distribution function: unit coordinates, and whether each is an atom."""
        # Atom k is the level stretch from starts[k] to starts[k] + 1.
        count = len(self.units)
        starts, stretched = self.units + np.arange(count), uniform * (count + 1)
        last = np.searchsorted(starts, stretched, side="right") - 1
        held = (last >= 0) & (stretched <= starts[last] + 1)
        return np.where(held, self.units[last], stretched - last - 1), held

    def stratum(self, uniform: Array) -> Array:
        """The atom that `quantile` gives, or -1 for the rest of the range."""
        unit, held = self.quantile(uniform)
        return np.where(held, self.index(unit), -1)

    def within(self, strata: Array, uniform: Array) -> Array:
        """Arguments of `quantile` that are uniform within each stratum."""
        on_atom = self.units[strata] + strata + uniform
        between = uniform + np.searchsorted(self.units, uniform)
        return np.asarray(np.where(strata < 0, between, on_atom) / (len(self.units) + 1))

    def index(self, unit: Array) -> Array:
        """The atom at each coordinate, or -1."""
        nearest = np.abs(unit[:, None] - self.units).argmin(axis=1)
        return np.where(np.abs(unit - self.units[nearest]) < AT, nearest, -1)

    def beside(self, unit: Array) -> tuple[Array, Array]:
        """The next coordinates below and above, which at a bound are both the one inside."""
        parameter = self.parameter
        if parameter.step is None:
            down, up = unit - BESIDE, unit + BESIDE
            return np.where(down < 0, up, down), np.where(up > 1, down, up)
        index = np.rint((parameter.position(unit) - parameter.low) / parameter.step)
        down, up = (parameter.to_unit(parameter.level(index + k)) for k in (-1, 1))
        return np.where(down > unit - AT, up, down), np.where(up < unit + AT, down, up)


def find_atoms(
    parameters: Mapping[str, Parameter],
    constraints: Sequence[Constraint],
    pinned: Mapping[int, float],
) -> tuple[dict[int, Atoms], list[str]]:
    """The atoms by axis, and the equalities that neither they nor a random point can meet."""
    axes = {
        name: (axis, each)
        for axis, (name, each) in enumerate(parameters.items())
        if isinstance(each, Real) and (each.levels or FINE) >= FINE and axis not in pinned
    }
    found: dict[str, list[float]] = {}
    unmet, columns = [], _generic(parameters, pinned) if constraints else {}
    for comparison in (each for constraint in constraints for each in constraint.comparisons()):
        names = [name for name in axes if name in comparison.names]
        own = {name: _singled_out(comparison, name, axes[name][1], columns) for name in names}
        for name, values in own.items():
            found.setdefault(name, []).extend(values)
        thin = comparison.is_equality and any(axes[name][1].step is None for name in names)
        if thin and not any(own.values()) and not comparison.holds(columns).any():
            unmet.append(comparison.text)
    atoms = {axes[k][0]: Atoms(axes[k][1], np.array(v)) for k, v in found.items() if v}
    return atoms, unmet


def _generic(parameters: Mapping[str, Parameter], pinned: Mapping[int, float]) -> Columns:
    """Random values, between the steps, so that the tip of `a + b <= 1` makes no atom."""
    rng, columns = np.random.default_rng(0), {}
    for axis, (name, each) in enumerate(parameters.items()):
        unit = np.full(ROWS, pinned[axis]) if axis in pinned else rng.random(ROWS)
        if isinstance(each, Real) and each.levels != 2 and axis not in pinned:
            columns[name] = each.position(unit)
        else:  # a choice, a switch or a fixed value
            columns[name] = each.from_unit(unit)
    return columns


def _singled_out(
    comparison: Comparison, name: str, parameter: Real, columns: Columns
) -> list[float]:
    """The values at which the comparison can hold while it fails on both sides of them."""
    named = [side for side in map(np.unique, comparison.sides(columns)) if len(side) <= FEW]
    values = np.concatenate([[parameter.low, parameter.high], *named])
    values = values[(values >= parameter.low) & (values <= parameter.high)]
    if parameter.step is not None:
        values = parameter.from_unit(parameter.to_unit(values))
    tried = Atoms(parameter, values)
    others = {each: np.tile(columns[each], len(tried.values)) for each in comparison.names}

    def holds(at: Array) -> Array:
        return comparison.holds(others | {name: at.repeat(ROWS)}).reshape(-1, ROWS)

    down, up = (holds(parameter.from_unit(unit)) for unit in tried.beside(tried.units))
    return list(tried.values[(holds(tried.values) & ~down & ~up).any(axis=1)])
