"""Parts a space into settings, which the user chooses, and conditions, which vary by themselves."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from activelearn.errors import ActiveLearnError
from activelearn.space.constraints import Constraint
from activelearn.space.distributed import Distributed
from activelearn.space.parameters import Real
from activelearn.space.space import Space
from activelearn.space.tolerance import Toleranced


class Split(NamedTuple):
    settings: Space
    varying: list[str]  # the parameters with a distribution or a tolerance
    held: dict[str, Any]  # what `at` says of the settings
    given: dict[str, Any]  # and of the conditions


def split(space: Space, at: Mapping[str, Any] | None = None) -> Split | None:
    """None unless it has both. A condition for which `at` gives a range to cover is a setting."""
    if not isinstance(at, Mapping | None):
        raise ActiveLearnError(f"`at` must be a dict of parameter names and values, not {at!r}.")
    at, free = at or {}, {n: e for n, e in space.parameters.items() if n not in space.fixed}
    conditions = [name for name, each in free.items() if isinstance(each, Distributed)]
    if not space.has_settings:
        return None
    conditions = [name for name in conditions if not isinstance(at.get(name), tuple | list)]
    given = {name: at[name] for name in conditions if name in at}
    varying = [
        name
        for name, each in free.items()
        if isinstance(each, Toleranced)
        or (name in conditions and (name not in given or _scatters(given[name])))
    ]
    if not varying:
        return None
    held = {name: value for name, value in at.items() if name not in given}
    return Split(_settings(space, tuple(conditions)), varying, held, given)


def _scatters(given: Any) -> bool:
    return isinstance(given, Real) or hasattr(given, "cdf")


@lru_cache(maxsize=8)
def _settings(space: Space, conditions: tuple[str, ...]) -> Space:
    spec = space.spec()
    axes = {
        name: _as_set(each) for name, each in space.parameters.items() if name not in conditions
    }
    return Space.from_spec(
        spec
        | {
            "parameters": {name: each.spec() for name, each in axes.items()},
            "constraints": [
                text
                for text in space.constraints
                if Constraint(text, space.parameters).names <= set(axes)
            ],
            "shared": [],
            "correlation": [],
        }
    )


def _as_set(each: Any) -> Any:
    if isinstance(each, Distributed):
        return Real(each.low, each.high, log=each.log, unit=each.unit)
    return each.setting if isinstance(each, Toleranced) else each
