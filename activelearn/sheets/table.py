"""A sheet's table: the columns to look for, the rows that were found, and what is wrong."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from activelearn.errors import ActiveLearnError, suggest
from activelearn.sheets.flags import flag
from activelearn.sheets.grid import Cell
from activelearn.sheets.problems import Problem, SheetError


class Wanted(NamedTuple):
    """A column to look for. `labels` are texts that only a row of data would hold."""

    name: str
    numeric: bool = False
    unit: str | None = None
    labels: tuple[Any, ...] = ()
    role: Literal["parameter", "answer", "other"] = "other"


@dataclass
class SheetData:
    """The rows under a header, by their numbers in the spreadsheet, and what was found wrong."""

    name: str
    header_row: int
    header: list[str]
    places: dict[str, int]
    units: dict[str, str | None]
    rows: list[tuple[int, list[Cell]]] = field(default_factory=list)
    headers: dict[int, list[str]] = field(default_factory=dict)  # of each pasted table, by row
    left_out: dict[str, int | None] = field(default_factory=dict)  # as asked, with any place
    mark: str | None = None
    guessed: str | None = None  # the encoding, if the bytes leave it open
    remarks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def cell(self, cells: list[Cell], name: str) -> Cell:
        return cells[self.places[name]] if name in self.places else None

    def complain(self, row: int, name: str | None, message: str) -> None:
        column = self.header[self.places[name]] if name in self.places else name
        self.problems.append(Problem(row, column, message))

    def attempt(self, row: int, name: str, read: Callable[..., Any], *args: Any) -> Any:
        """What `read` gives, or None with the problem noted."""
        try:
            return read(*args)
        except ActiveLearnError as error:
            self.complain(row, name, str(error))
            return None

    def require(self, names: Sequence[str]) -> None:
        spare = [h for i, h in enumerate(self.header) if h and i not in self.places.values()]
        missing = [name for name in names if name not in self.places]
        for name in missing:
            hint = f" {suggest(name, spare)}" if spare else ""
            mend = "Add it, or name your own header for it" + flag(f'--column "{name}=HEADER"')
            self.complain(self.header_row, None, f"There is no column {name!r}. {mend}.{hint}")
        if missing:
            self.refuse_if_wrong()

    def refuse_if_wrong(self) -> None:
        if n := len(self.problems):
            raise SheetError(
                f"{self.name} has {n:,} problem{'s' * (n != 1)}, so none of it was taken:",
                self.problems,
            )
