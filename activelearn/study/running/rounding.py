"""Where a call is really made, if the formats in a program's deck round its values."""

from typing import Any

import numpy as np

from activelearn.errors import ActiveLearnError
from activelearn.log import Log, Record
from activelearn.space import Choice, Space
from oracles import Program

NEIGHBOURS = 500  # chosen: points that are tried, ever farther off, for one that can be written


def refuse_rounded_constants(program: Program, space: Space) -> None:
    """Rounded, a choice or a fixed value would be none of the study's."""
    for name, parameter in space.parameters.items():
        choices = parameter.values if isinstance(parameter, Choice) else ()
        for value in [space.fixed[name]] if name in space.fixed else choices:
            if (got := program.as_written({name: value})[name]) != value:
                raise ActiveLearnError(
                    f"A format would give the program {name} = {got}, where the study has {value}. "
                    f"Give the format more digits, or write {got} in the study."
                )


def writable(program: Program, log: Log, record: Record, taken: list[Any]) -> dict[str, Any] | None:
    """The trial's point as the program gets it, or None if no such point is left.

    Rounding may land outside the region, or on a point that is `taken`. A neighbour then stands in,
    since the study would otherwise ask for the same place again and again.
    """
    space = log.settings.space
    if (params := program.as_written(record.params)) == record.params:
        return params

    # No rounded point may be exactly on a candidate, a total or an equality.
    thin = space.has_candidates or space.mixture or any("==" in c for c in space.constraints)

    def will_do(params: dict[str, Any]) -> bool:
        if params in taken or (point := space.locate(params)) is None:
            return False
        return bool(space.within(point[None])[0]) if thin else space.can_ask(point)

    if will_do(params):
        return params
    assert record.point is not None
    steps = np.random.default_rng([log.settings.seed, record.id]).normal(
        size=(NEIGHBOURS, space.dim)
    )
    near = np.clip(record.point + steps * np.geomspace(1e-3, 1, NEIGHBOURS)[:, None], 0, 1)
    domain = space.sharing(record.point) if space.shared else space.domain
    return next(filter(will_do, map(program.as_written, space.decode(domain.snap(near)))), None)
