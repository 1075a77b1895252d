"""The last row of a table that a program wrote, such as a CSV file with a row for each step."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice

from oracles.errors import ProgramError, shown
from oracles.numerals import NO_NUMBER, parse_number
from oracles.output import Output

HEADER_WITHIN = 1_000  # lines


def last_row(output: Output, names: Sequence[str], *, by_spaces: bool) -> dict[str, str] | None:
    """Its cells in these columns, or None if no header has them all."""
    with closing(output.lines()) as lines:
        found = _find_header(islice(lines, HEADER_WITHIN), names, ",;\t " if by_spaces else ",;\t")
        if found is None:
            return None
        header, delimiter = found
        previous: list[str] = []
        last: list[str] = []
        try:
            for row in _rows(lines, delimiter):
                if again := _as_header(row, names):  # a restart writes it again
                    header, previous, last = again, [], []
                elif not _is_comment(row, len(header)):
                    previous, last = last, row
        except csv.Error as error:
            raise ProgramError(f"{output.name} cannot be read as a table: {error}.") from None
    if not last:
        raise ProgramError(f"{output.name} has no row below its last header.")
    place = f"The last row of {output.name}, {shown(delimiter.join(last))},"
    if len(last) != len(header):
        raise ProgramError(
            f"{place} does not have the {len(header)} cells of its header. It may be cut short, "
            "or have decimal commas. If it is no row, read the answer with `pattern`."
        )
    if header[0] not in names and previous and _is_number(previous[0]) and not _is_number(last[0]):
        raise ProgramError(
            f"{place} looks like a summary of the rows above. Pick the row with `pattern`."
        )
    for name in names:
        if header.count(name) > 1:
            raise ProgramError(f"{output.name} has several columns {name!r}. Rename all but one.")
        if not last[header.index(name)]:
            raise ProgramError(f"{place} has no value for {name!r}.")
    return {name: last[header.index(name)] for name in names}


def _find_header(
    lines: Iterable[str], names: Sequence[str], delimiters: str
) -> tuple[list[str], str] | None:
    """The first line that has the names, unless it goes on from a table, as `peak,high` may."""
    above = dict.fromkeys(delimiters, 0)
    for line in lines:
        widths, headers = dict.fromkeys(delimiters, 0), []
        for delimiter in delimiters:
            with suppress(csv.Error, StopIteration):
                row = next(_rows([line], delimiter))
                header = _as_header(row, names)
                in_table = delimiter != " " and 1 < len(row) == above[delimiter]
                if header and not in_table and (delimiter != "\t" or all(header[1:-1])):
                    headers.append((header, delimiter))
                widths[delimiter] = 0 if line.lstrip().startswith(("#", "%")) else len(row)
                if header and in_table:
                    return None
        if headers:
            return headers[0]
        above = widths
    return None


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = (" ".join(line.split()) for line in lines)
    padding = re.compile(rf'" +(?={delimiter}|$)')
    lines = (padding.sub('"', line) for line in lines if line.strip(" \r\n"))
    for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
        yield [cell.strip() for cell in row]


def _as_header(row: list[str], names: Sequence[str]) -> list[str] | None:
    if row[0].startswith(("#", "%")) and row[0] not in names:  # as gnuplot and numpy write it
        first = row[0].lstrip("#% ")
        row = [first, *row[1:]] if first else row[1:]
    if all(name in row for name in names):
        numbers = [cell for cell in row if cell not in names and parse_number(cell) is not None]
        return None if numbers else row
    return None


def _is_comment(row: list[str], width: int) -> bool:
    """`#2` and `#N/A` may be cells."""
    return row[0].startswith("#") and (len(row) != width or row[0][1:2] in ("", " "))


def _is_number(cell: str) -> bool:
    return parse_number(cell.replace(",", ".")) is not None or bool(re.fullmatch(NO_NUMBER, cell))
