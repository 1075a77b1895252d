"""From a file's bytes to grids of cells, which mean nothing yet."""

import csv
import io
import os
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from activelearn.errors import ActiveLearnError, suggest

Source: TypeAlias = str | os.PathLike[str] | bytes

MOST_BYTES = 50_000_000
MOST_UNPACKED = 250_000_000
MOST_ROWS = 200_000
MOST_CELLS = 5_000_000
HEADER_WITHIN = 100
FORMULA = re.compile(r"'*(\s*[=+\-@].|[\t\r])", re.DOTALL)

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_RESAVE = "Save it as an Excel workbook (.xlsx) or as CSV."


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


Cell: TypeAlias = str | int | float | bool | Unreadable | Percent | None


class TextFile:
    """Its views are the delimiters: the right one is that which brings out the header."""

    def __init__(self, data: bytes, name: str) -> None:
        import chardet

        self.name, self.views = name, [";", "\t", ",", "|"]
        encoding = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data))
        try:
            self._text = data.decode(encoding["encoding"] or "utf-8").lstrip("\ufeff")
        except UnicodeError:
            raise ActiveLearnError(f"{name} is not text in a known encoding. {_RESAVE}") from None

    def head(self, view: str) -> list[list[Cell]]:
        return list(islice(self._rows(view, strict=False), HEADER_WITHIN))

    def rows(self, view: str) -> list[list[Cell]]:
        return _limited(self._rows(view, strict=True), self.name)

    def _rows(self, delimiter: str, strict: bool) -> Iterator[list[Cell]]:
        # Spaces after a closing quote would be an error to the strict reader.
        text = re.sub(rf'(?<!")" +(?=[{re.escape(delimiter)}\r\n]|\Z)', '"', self._text)
        lines = io.StringIO(text, newline="")
        number = 1
        try:
            for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict):
                yield [_tidy(_unprotected(cell)) for cell in row]
                number += 1
        except csv.Error as error:
            if strict:
                raise ActiveLearnError(
                    f'{self.name}, row {number}: {error}. Look there for a stray quote mark (").'
                ) from None


class Workbook:
    """Its views are the tabs."""

    def __init__(self, data: bytes, name: str, tab: str | None) -> None:
        self.name, self._data = name, data
        try:
            self._has_formulas = self._inspect()
            self._book = self._load(values=True)
        except ActiveLearnError:
            raise
        except Exception as error:  # a damaged archive fails in many ways
            raise self._damaged(error) from None
        tabs = self._book.worksheets
        self.views: list[str] = [each.title for each in tabs if each.sheet_state == "visible"]
        if tab is not None:
            titles = [each.title for each in tabs]
            self.views = [t for t in titles if t.strip().casefold() == tab.strip().casefold()]
            if not self.views:
                raise ActiveLearnError(f"{name} has no tab {tab!r}. {suggest(tab, titles)}")

    def head(self, view: str) -> list[list[Cell]]:
        return self._rows(view, HEADER_WITHIN, None)

    def rows(self, view: str) -> list[list[Cell]]:
        return self._rows(view, None, self._load(values=False) if self._has_formulas else None)

    def _rows(self, view: str, most: int | None, formulas: Any) -> list[list[Cell]]:
        def cells(book: Any) -> Iterator[Any]:
            book[view].reset_dimensions()  # some programs state a wrong size
            return islice(book[view].iter_rows(), most)

        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                if formulas is None:
                    return _limited((list(map(_cell, r)) for r in cells(self._book)), self.name)
                pairs = zip(cells(self._book), cells(formulas), strict=True)
                return _limited((list(map(_cell, *pair)) for pair in pairs), self.name)
        except ActiveLearnError:
            raise
        except Exception as error:
            raise self._damaged(error) from None

    def _inspect(self) -> bool:
        """Refuse what is too large or no workbook, and say whether it has formulas."""
        with zipfile.ZipFile(io.BytesIO(self._data)) as archive:
            names = archive.namelist()
            if "content.xml" in names:
                raise ActiveLearnError(f"{self.name} is an OpenDocument (.ods) file. {_RESAVE}")
            # zipfile never unpacks more than an entry declares.
            if sum(entry.file_size for entry in archive.infolist()) > MOST_UNPACKED:
                raise ActiveLearnError(
                    f"{self.name} unpacks to more than the limit of {MOST_UNPACKED // 10**6} MB. "
                    "Copy the rows that matter to a new workbook."
                )
            tabs = [archive.read(name) for name in names if "worksheets/" in name]
            for tab in tabs:  # counting is quick, and parsing is not
                _check_size(self.name, tab.count(b"</c></row>"), tab.count(b"</c>"))
            return any(re.search(rb"<(\w+:)?f[ >]", tab) for tab in tabs)

    def _load(self, values: bool) -> Any:
        import openpyxl

        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styling
            return openpyxl.load_workbook(
                io.BytesIO(self._data), read_only=True, data_only=values, keep_links=False
            )

    def _damaged(self, error: Exception) -> ActiveLearnError:
        return ActiveLearnError(f"{self.name} cannot be read as a workbook ({error}). {_RESAVE}")


def open_file(source: Source, tab: str | None) -> TextFile | Workbook:
    """The content decides the kind of file, as an upload has no name."""
    if isinstance(source, bytes):
        data, name = source, "The sheet"
    else:
        name = str(source)
        try:
            with Path(source).open("rb") as file:
                data = file.read(MOST_BYTES + 1)
        except OSError as error:
            raise ActiveLearnError(
                f"Cannot read {name}: {error.strerror or error}. Check the path."
            ) from None
    if len(data) > MOST_BYTES:
        raise ActiveLearnError(
            f"{name} is larger than the limit of {MOST_BYTES // 10**6} MB. Split it."
        )
    if not data.strip():
        raise ActiveLearnError(f"{name} is empty. Check that it was saved.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise ActiveLearnError(f"{name} is an old Excel file (.xls), or has a password. {_RESAVE}")
    if data.startswith(b"PK\x03\x04"):
        return Workbook(data, name, tab)
    if tab is not None:
        raise ActiveLearnError(f"{name} is text and has no tabs, so leave out the tab {tab!r}.")
    return TextFile(data, name)


def _limited(rows: Iterable[list[Cell]], name: str) -> list[list[Cell]]:
    kept: list[list[Cell]] = []
    filled = cells = 0
    for row in rows:
        cells += len(row) or 1
        filled += (used := any(cell is not None for cell in row))
        _check_size(name, filled, cells)
        kept.append(row if used else [])
    return kept


def _check_size(name: str, rows: int, cells: int) -> None:
    if rows > MOST_ROWS + HEADER_WITHIN or cells > MOST_CELLS:
        raise ActiveLearnError(
            f"{name} is past the limit of {MOST_ROWS:,} rows or {MOST_CELLS:,} cells. Split it."
        )


def _unprotected(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def _tidy(text: str) -> str | None:
    return text.replace("\u200b", "").strip() or None


def _cell(cell: Any, written: Any = None) -> Cell:
    value = cell.value
    if value is None:
        # A formula whose result is empty text has the type "str".
        if written is not None and written.data_type == "f" and cell.data_type == "n":
            why = "is a formula with no stored result. Open the file in a spreadsheet and save it."
            return Unreadable(str(written.value), why)
        return None
    if isinstance(value, str):
        return _tidy(value)
    if isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        if "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format or ""):
            return Percent(float(f"{value * 100:.15g}"))
        return value
    why = "is a date or a time. Format the cell as a number or as text, and type it again."
    return Unreadable(str(value).removesuffix(" 00:00:00"), why)
