"""The size limits of designs, and the check on arrays of points."""

import numpy as np

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError

MAX_DIM = 20
MAX_POINTS = 1_000_000
MAX_ARRANGED = 20_000  # putting points in a well-spread order takes n² steps
MAX_COORDINATE = 1e100  # squares must not overflow


def as_points(name: str, value: object) -> Array:
    """`value` as an (n, d) array of finite floats, or an error that says what is wrong."""
    try:
        points = np.asarray(value, dtype=float)
    except (TypeError, ValueError) as error:
        raise ActiveLearnError(
            f"{name} must be rows of numbers, all of one length: {error}"
        ) from error
    if points.ndim != 2 or points.shape[1] == 0:
        raise ActiveLearnError(
            f"{name} must have a row per point and a column per axis, not shape {points.shape}. "
            "For points on one axis, use reshape(-1, 1)."
        )
    if len(points) > MAX_POINTS:
        raise ActiveLearnError(f"{name} has {len(points):,} rows; the limit is {MAX_POINTS:,}.")
    usable = np.abs(points) <= MAX_COORDINATE
    if not usable.all():
        row, column = np.argwhere(~usable)[0]
        raise ActiveLearnError(
            f"{name}[{row}, {column}] is {points[row, column]}. "
            f"Coordinates must be numbers within ±{MAX_COORDINATE:g}."
        )
    return points


def in_cube(value: object, most: int) -> Array:
    """`value` as one to `most` points of the unit cube."""
    points = as_points("points", value)
    n, d = points.shape
    if not 1 <= n <= most:
        raise ActiveLearnError(f"points has {n:,} rows. It must have from 1 to {most:,}.")
    if d > MAX_DIM:
        raise ActiveLearnError(
            f"points has {d:,} columns; the limit is {MAX_DIM}. Each row must be one point."
        )
    outside = (points < 0) | (points > 1)
    if outside.any():
        row, column = np.argwhere(outside)[0]
        raise ActiveLearnError(
            f"points[{row}, {column}] is {points[row, column]}. Scale each axis to run from 0 to 1."
        )
    return points
