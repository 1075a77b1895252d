"""A file's cells, which mean nothing yet, and the limits on their number."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

from activelearn.errors import ActiveLearnError

MOST_ROWS = 200_000
MOST_CELLS = 5_000_000
HEADER_WITHIN = 100
RESAVE = "Save it as an Excel workbook (.xlsx) or as CSV."


@dataclass(frozen=True)
class Unreadable:
    """A workbook's cell that holds neither text nor a number."""

    shown: str
    why: str

    def __str__(self) -> str:
        return self.shown


@dataclass(frozen=True)
class Percent:
    """A workbook's cell that holds 0.5 and shows 50%: `shown` is 50."""

    shown: float

    def __str__(self) -> str:
        return f"{self.shown:.15g}%"


class Quantity(float):
    """A workbook's number whose format shows a unit after it."""

    unit: str


Cell: TypeAlias = str | int | float | bool | Unreadable | Percent | None


@dataclass
class Grid:
    """Rows of cells; an empty row has none. Rows count from 1, and places in a row from 0."""

    rows: list[list[Cell]]
    merged: list[tuple[int, int, int]] = field(default_factory=list)  # place, first and last row
    totals: set[tuple[int, int]] = field(default_factory=set)  # row and place of a column's sum


def limited(rows: Iterable[list[Cell]], name: str) -> list[list[Cell]]:
    kept: list[list[Cell]] = []
    filled = cells = 0
    for row in rows:
        cells += len(row) or 1
        filled += (used := any(cell is not None for cell in row))
        check_size(name, filled, cells)
        kept.append(row if used else [])
    return kept


def check_size(name: str, rows: int, cells: int) -> None:
    if rows > MOST_ROWS + HEADER_WITHIN or cells > MOST_CELLS:
        raise ActiveLearnError(
            f"{name} is past the limit of {MOST_ROWS:,} rows or {MOST_CELLS:,} cells. Split it."
        )


def tidy(text: str) -> str | None:
    return text.replace("\u200b", "").replace("\ufeff", "").strip() or None
