"""Points in the forms that users give them in."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError


def require_all(names: Sequence[str], given: Iterable[Any]) -> None:
    present = list(given)
    for name in names:
        if name not in present:
            raise ActiveLearnError(
                f"No value is given for the parameter {name!r}. Found: {present}."
            )


def columns_of(names: Sequence[str], points: Any) -> list[Any]:
    """One column per name, from an array in that order, a DataFrame, a dict or dicts."""
    if hasattr(points, "keys"):
        require_all(names, points.keys())
        columns = [np.atleast_1d(as_array(points[name])) for name in names]
        if any(column.ndim > 1 for column in columns):
            raise ActiveLearnError("Each parameter must have one column. Remove the doubles.")
        try:
            return list(np.broadcast_arrays(*columns))
        except ValueError:
            lengths = dict(zip(names, map(len, columns), strict=True))
            raise ActiveLearnError(f"The columns differ in length: {lengths}.") from None
    if isinstance(points, Iterator):
        points = list(points)
    if isinstance(points, list | tuple) and all(isinstance(p, Mapping) for p in points):
        for point in points:
            require_all(names, point)
        return [[point[name] for point in points] for name in names]
    table = as_array(points)
    if table.ndim <= 1 and (len(names) == 1 or table.size == len(names)):
        table = table.reshape(-1, len(names))
    if table.ndim != 2 or table.shape[1] != len(names):
        raise ActiveLearnError(
            f"Each point needs {len(names)} values, in the order {list(names)}, "
            f"but the points have the shape {table.shape}."
        )
    return list(table.T)


def as_array(given: Any) -> Array:
    """Lists become object arrays, since numpy would turn numbers beside text into text."""
    return np.asarray(given) if hasattr(given, "dtype") else np.asarray(given, dtype=object)
