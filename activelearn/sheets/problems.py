"""What is wrong with a sheet, gathered so that one round of mending is enough."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from activelearn.errors import ActiveLearnError

MOST_SHOWN = 200


class Problem(NamedTuple):
    """`row` counts as the spreadsheet does; `column` is the header as written, if one is meant."""

    row: int
    column: str | None
    message: str

    def __str__(self) -> str:
        column = "" if self.column is None else f", column {self.column!r}"
        return f"row {self.row}{column}: {self.message}"


class SheetError(ActiveLearnError):
    """A sheet was refused as a whole. `problems` lists every reason, in the order of the rows."""

    def __init__(self, message: str, problems: Iterable[Problem] = ()) -> None:
        self.problems = tuple(sorted(problems, key=lambda problem: problem.row))
        super().__init__("\n  ".join([message, *shortened(self.problems, MOST_SHOWN)]))


def shortened(lines: Sequence[object], most: int) -> list[str]:
    more = [f"... and {len(lines) - most:,} more"] if len(lines) > most else []
    return [*map(str, lines[:most]), *more]
