"""Named parameters, and the passage between the user's units and the unit cube."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError, suggest
from activelearn.space.domain import Domain
from activelearn.space.parameters import Parameter, as_parameter, parameter_from_spec

MOST_PARAMETERS = 20


@contextmanager
def about(name: str) -> Iterator[None]:
    """Put the parameter's name on any complaint."""
    try:
        yield
    except ActiveLearnError as error:
        raise ActiveLearnError(f"Parameter {name!r}: {error}") from None


class Space:
    """The parameters of a study, in order."""

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        if not isinstance(parameters, Mapping):
            raise ActiveLearnError(
                f"The space must be a dict such as {{'x': (0, 1)}}, not {parameters!r}."
            )
        if not 1 <= len(parameters) <= MOST_PARAMETERS:
            raise ActiveLearnError(
                f"A study takes 1 to {MOST_PARAMETERS} parameters, not {len(parameters)}."
            )
        self.parameters: dict[str, Parameter] = {}
        for name, given in parameters.items():
            if not isinstance(name, str) or not name.strip():
                raise ActiveLearnError(f"A parameter's name must be text, not {name!r}.")
            with about(name):
                self.parameters[name] = as_parameter(given)
        self.names = tuple(self.parameters)
        self.dim = len(self.names)
        self.domain = Domain(list(self.parameters.values()))

    def title(self, name: str) -> str:
        unit = self.parameters[name].unit
        return f"{name} ({unit})" if unit else name

    def spec(self) -> dict[str, Any]:
        return {name: parameter.spec() for name, parameter in self.parameters.items()}

    @classmethod
    def from_spec(cls, spec: Mapping[str, Any]) -> "Space":
        return cls({name: parameter_from_spec(each) for name, each in spec.items()})

    def check(self, params: Any) -> dict[str, Any]:
        """One point as plain values in parameter order. It may lie outside the bounds."""
        if not hasattr(params, "keys"):
            raise ActiveLearnError(
                f"A point must be a dict with the keys {list(self.names)}, not {params!r}."
            )
        for name in dict(params):
            if name not in self.parameters:
                raise ActiveLearnError(
                    f"No parameter is named {name!r}. {suggest(name, self.names)}"
                )
        self._require_all(params.keys())
        clean = {}
        for name, parameter in self.parameters.items():
            with about(name):
                clean[name] = parameter.check(params[name])
        return clean

    def knows(self, params: Mapping[str, Any]) -> bool:
        """Whether a stored point still has a place on these axes."""
        try:
            self.encode(params)
        except ActiveLearnError:
            return False
        return True

    def encode(self, points: Any) -> Array:
        """Unit coordinates for an array in parameter order, a DataFrame, a dict or dicts."""
        unit = []
        for name, column in zip(self.names, self._columns(points), strict=True):
            with about(name):
                unit.append(self.parameters[name].to_unit(column))
        return np.column_stack(unit)

    def decode(self, unit: Array) -> list[dict[str, Any]]:
        columns = [
            parameter.from_unit(column).tolist()
            for parameter, column in zip(self.parameters.values(), unit.T, strict=True)
        ]
        return [dict(zip(self.names, row, strict=True)) for row in zip(*columns, strict=True)]

    def _require_all(self, given: Iterable[Any]) -> None:
        present = list(given)
        for name in self.names:
            if name not in present:
                raise ActiveLearnError(
                    f"No value is given for the parameter {name!r}. Found: {present}."
                )

    def _columns(self, points: Any) -> list[Any]:
        if hasattr(points, "keys"):
            self._require_all(points.keys())
            columns = [np.atleast_1d(_as_array(points[name])) for name in self.names]
            if any(column.ndim > 1 for column in columns):
                raise ActiveLearnError("Each parameter must have one column. Remove the doubles.")
            try:
                return list(np.broadcast_arrays(*columns))
            except ValueError:
                lengths = dict(zip(self.names, map(len, columns), strict=True))
                raise ActiveLearnError(f"The columns differ in length: {lengths}.") from None
        if isinstance(points, Iterator):
            points = list(points)
        if isinstance(points, list | tuple) and all(isinstance(p, Mapping) for p in points):
            for point in points:
                self._require_all(point)
            return [[point[name] for point in points] for name in self.names]
        table = _as_array(points)
        if table.ndim <= 1 and (self.dim == 1 or table.size == self.dim):
            table = table.reshape(-1, self.dim)
        if table.ndim != 2 or table.shape[1] != self.dim:
            raise ActiveLearnError(
                f"Each point needs {self.dim} values, in the order {list(self.names)}, "
                f"but the points have the shape {table.shape}."
            )
        return list(table.T)


def _as_array(given: Any) -> Array:
    """Lists become object arrays, since numpy would turn numbers beside text into text."""
    return np.asarray(given) if hasattr(given, "dtype") else np.asarray(given, dtype=object)
