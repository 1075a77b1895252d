"""Stand in for a day at the tablet press: fill in a sheet's numbers by made-up laws, with scatter.

python pretend.py day1.xlsx
"""

import sys

import numpy as np
from numpy.typing import ArrayLike, NDArray
from openpyxl import load_workbook


def measure(
    force: ArrayLike, binder: ArrayLike, disintegrant: ArrayLike, rng: np.random.Generator
) -> tuple[NDArray[np.float64], ...]:
    """Hardness in N, disintegration in minutes and friability in %.

    Force and binder make a tablet hard. A hard one crumbles less, and falls apart later.
    """
    force, binder, disintegrant = np.broadcast_arrays(force, binder, disintegrant)
    strength = (110 + 20 * binder - 3 * disintegrant) * (1 - np.exp(-force / 12))
    noise = rng.normal(size=(3, *force.shape))
    return (
        strength + 5 * noise[0],
        (1 + 0.9 * binder) * (strength / 100) * (1 + 4 / disintegrant) * np.exp(0.08 * noise[1]),
        (0.15 + 0.05 * disintegrant + 3 * np.exp(-strength / 40)) * np.exp(0.08 * noise[2]),
    )


def fill(path: str) -> None:
    book = load_workbook(path)
    for trial, *cells in book.active.iter_rows(min_row=2, max_col=7):
        if trial.value is not None:
            rng = np.random.default_rng(trial.value)
            hardness, minutes, friability = measure(*(cell.value for cell in cells[:3]), rng)
            cells[3].value, cells[4].value = round(float(hardness)), round(float(minutes), 1)
            if trial.value % 4:  # the slow test is skipped for every fourth recipe
                cells[5].value = round(float(friability), 2)
    book.save(path)


if __name__ == "__main__":
    fill(sys.argv[1])
