"""Finding the table in a file: its tab or delimiter, its header, its units and its columns."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from activelearn.errors import ActiveLearnError, suggest
from activelearn.sheets.cells import evident_marks, fold, narrow, unit_key
from activelearn.sheets.files import Cell, Source, TextFile, Workbook, open_file
from activelearn.sheets.problems import Problem, SheetError

_BRACKETED = re.compile(r"(.+?)\s*(?:\(((?:[^()]|\([^()]*\))*)\)|\[([^\[\]]*)\])", re.DOTALL)
_SEPARATED = re.compile(r"(.+?)(?: / |, | in )(\S+)")


class Wanted(NamedTuple):
    """A column to look for. `labels` are texts that only a row of data would hold."""

    name: str
    numeric: bool = False
    unit: str | None = None
    labels: tuple[Any, ...] = ()


class Match(NamedTuple):
    place: int
    unit: str | None
    recased: bool


@dataclass
class SheetData:
    """The rows under a header, by their numbers in the spreadsheet, and what was found wrong."""

    name: str
    header_row: int
    header: list[str]
    places: dict[str, int]
    units: dict[str, str | None]
    rows: list[tuple[int, list[Cell]]] = field(default_factory=list)
    mark: str | None = None
    remarks: list[str] = field(default_factory=list)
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
            mend = f'Add it, or name yours with --column "{name}=HEADER".'
            self.complain(self.header_row, None, f"There is no column {name!r}. {mend}{hint}")
        if missing:
            self.refuse_if_wrong()

    def refuse_if_wrong(self) -> None:
        if n := len(self.problems):
            raise SheetError(
                f"{self.name} has {n:,} problem{'s' * (n != 1)}, so none of it was taken:",
                self.problems,
            )


def read_table(
    source: Source, wanted: Sequence[Wanted], tab: str | None, columns: Mapping[str, str] | None
) -> SheetData:
    """`columns` gives the user's header for a wanted name, or "" to do without that column."""
    own = _own_headers(wanted, columns or {})
    wanted = [each for each in wanted if own.get(each.name) != ""]
    file = open_file(source, tab)
    view, top = _find_header(file, wanted, own)
    grid = file.rows(view)
    header = ["" if cell is None else str(cell) for cell in grid[top]]
    found = _match(header, wanted, own)
    name = f"{file.name}, tab {view!r}," if isinstance(file, Workbook) else file.name
    places = {key: matches[0].place for key, matches in found.items()}
    table = SheetData(name, top + 1, header, places, {})
    for key, text in own.items():
        if text and key not in found:
            hint = suggest(text, filter(None, header))
            table.complain(top + 1, None, f"There is no column {text!r}. {hint}")
    table.refuse_if_wrong()
    present = [each for each in wanted if each.name in found]
    for each in present:
        if len(matches := found[each.name]) > 1:
            both = " and ".join(repr(header[match.place]) for match in matches)
            table.complain(top + 1, None, f"{both} all name {each.name!r}. Rename all but one.")
        table.units[each.name] = each.unit
        _check_unit(table, top + 1, each, matches[0].unit, matches[0].recased)
    for number, cells in enumerate(grid[top + 1 :], top + 2):
        if not cells or cells == grid[top]:
            continue
        if isinstance(file, TextFile) and any(cells[len(header) :]):
            table.complain(
                number,
                None,
                f"{cells[-1] or ''!r} lies beyond the last header. Give its column a header or, if "
                f"a cell holds {view!r}, put that cell in quotes.",
            )
        table.rows.append((number, cells + [None] * (len(header) - len(cells))))
    if table.rows and _is_second_header(table, present):
        _take_second_header(table, present, found)
    # Semicolons and tabs are what a decimal comma brings, so there 1.234 may be 1234.
    doubtful = isinstance(file, TextFile) and view != "," and len(header) > 1
    used = [places[each.name] for each in present if each.numeric]
    marks = evident_marks(cells[i] for _, cells in table.rows for i in used)
    if not marks and doubtful:
        marks = evident_marks(cell for _, cells in table.rows for cell in cells)
    table.mark = marks.pop() if len(marks) == 1 else None if marks or doubtful else "."
    return table


def _own_headers(wanted: Sequence[Wanted], columns: Mapping[str, str]) -> dict[str, str]:
    names = [each.name for each in wanted]
    own = {}
    for given, header in columns.items():
        name = given if given in names else next((n for n in names if _key(n) == _key(given)), None)
        if name is None:
            raise ActiveLearnError(
                f"A column is given as NAME=HEADER, with the study's name first, and {given!r} is "
                f"no such name. {suggest(given, names)}"
            )
        own[name] = header.strip()
    return own


def _find_header(
    file: TextFile | Workbook, wanted: Sequence[Wanted], own: dict[str, str]
) -> tuple[str, int]:
    best: dict[str, tuple[int, int]] = {}
    first: list[str] = []
    for view in file.views:
        for index, cells in enumerate(file.head(view)):
            texts = ["" if cell is None else str(cell) for cell in cells]
            first = max(first, [text[:40] for text in texts if text][:30], key=len)
            if (score := len(_match(texts, wanted, own))) > best.get(view, (0, 0))[0]:
                best[view] = score, index
    if not best:
        names = ", ".join(repr(own.get(each.name, each.name)) for each in wanted)
        raise ActiveLearnError(
            f"{file.name} has no header with any of the columns {names}. Its widest row begins "
            f'{first}. Add a header, or name your columns with --column "NAME=HEADER".'
        )
    most = max(score for score, _ in best.values())
    views = [view for view in best if best[view][0] == most]
    if isinstance(file, Workbook):
        # A tab that lacks only a note or an id may hold results too.
        needed = [w for w in wanted if (w.numeric or w.labels) and w.name not in ("id", "value")]
        views = [view for view in best if best[view][0] >= min(most, len(needed) + 1)]
        if len(views) > 1:
            raise ActiveLearnError(
                f"{file.name} has several tabs that fit: {', '.join(map(repr, views))}. "
                "Name one with --sheet."
            )
    return views[0], best[views[0]][1]


def _key(text: str) -> str:
    return fold(text.replace("_", " "))


def _match(
    header: Sequence[str], wanted: Sequence[Wanted], own: dict[str, str]
) -> dict[str, list[Match]]:
    """Each header goes to the name that it fits best, so that T and t stay apart."""
    found: dict[str, list[Match]] = {}
    for place, text in enumerate(header):
        if not text or len(text) > 300:
            continue
        stem, unit = text, None
        if split := _BRACKETED.fullmatch(narrow(text)) or _SEPARATED.fullmatch(text):
            stem, unit = split[1], split[split.lastindex or 2]
        tests = [text, stem, _key(text), _key(stem)]
        fits = []
        for each in wanted:
            name = own.get(each.name, each.name).strip()
            forms = [name, name, _key(name), _key(name)]
            for rank, (form, test) in enumerate(zip(forms, tests, strict=True)):
                if form == test:
                    fits.append((each.name not in own, rank, each.name))
        if fits:
            by_name, rank, name = min(fits)
            stated = unit if rank % 2 or not by_name else None
            found.setdefault(name, []).append(Match(place, stated, rank > 1))
    if "note" not in found and "note" not in own and any(w.name == "note" for w in wanted):
        taken = {match.place for matches in found.values() for match in matches}
        if notes := [
            i for i, text in enumerate(header) if fold(text) == "notes" and i not in taken
        ]:
            found["note"] = [Match(notes[0], None, False)]
    return found


def _check_unit(
    table: SheetData, row: int, column: Wanted, stated: str | None, recased: bool
) -> None:
    if not column.numeric or not stated or not unit_key(stated).strip("-–"):
        return
    if not column.unit:
        table.units[column.name] = stated
        return
    theirs, ours = unit_key(stated), unit_key(column.unit)
    # The case of an m tells milli from mega and molar, unless the whole header has changed case.
    same_size = recased or re.findall("[mM]", theirs) == re.findall("[mM]", ours)
    if theirs.casefold() != ours.casefold() or not same_size:
        table.complain(
            row,
            column.name,
            f"The unit is {stated!r}, but the study's is {column.unit!r}. Convert the numbers or, "
            f"if the units are the same, write {column.unit!r}.",
        )


def _is_second_header(table: SheetData, columns: Sequence[Wanted]) -> bool:
    """Whether the first row has words in the columns of numbers, and nothing that is data."""
    words = False
    for column in columns:
        if (cell := table.cell(table.rows[0][1], column.name)) is None:
            continue
        if not isinstance(cell, str) or fold(cell) in map(fold, column.labels):
            return False
        if column.numeric and cell != column.unit and re.match(r"#|\W*(?!1/[^\d\s])\d", cell):
            return False
        words |= column.numeric
    return words


def _take_second_header(
    table: SheetData, columns: Sequence[Wanted], found: dict[str, list[Match]]
) -> None:
    number, cells = table.rows.pop(0)
    texts = [str(cell) for cell in cells if cell is not None]
    table.remarks.append(f"Row {number} ({', '.join(texts[:6])}) was read as part of the header.")
    if len(set(texts)) == 1 and any(table.cell(cells, c.name) for c in columns if not c.numeric):
        return  # one word under every column, numeric or not, is no unit
    for column in columns:
        if (cell := table.cell(cells, column.name)) is not None:
            _check_unit(table, number, column, str(cell), found[column.name][0].recased)
