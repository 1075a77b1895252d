"""Rows as the bytes of a CSV or XLSX file, in which text stays text; and those bytes as a file."""

import csv
import io
import math
import os
import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeAlias

from activelearn.errors import ActiveLearnError, write_whole, writing
from activelearn.sheets.text import FORMULA
from oracles.numerals import DECIMAL

Target: TypeAlias = str | os.PathLike[str] | None
Rows: TypeAlias = Sequence[Sequence[Any]]

MOST_CHARACTERS = 30_000  # of a workbook's cell: Excel's limit of 32,767, less room for escapes

# What XML cannot hold, and text that would be taken for its escape (ECMA-376, 22.9.2.19).
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SURROGATE = re.compile(r"[\ud800-\udfff]")  # from undecodable bytes; no file can hold one


def to_csv(rows: Rows) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_protected, row) for row in rows)
    # Excel garbles °C and µL without a byte-order mark.
    whole = _SURROGATE.sub("\ufffd", text.getvalue())
    return whole.encode("utf-8" if whole.isascii() else "utf-8-sig")


def _protected(cell: Any) -> Any:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    if isinstance(cell, str) and FORMULA.match(cell) and not re.fullmatch(DECIMAL, cell):
        return f"'{cell}"
    return cell


def to_xlsx(rows: Rows, offered: Sequence[Any] = ()) -> bytes:
    """The first row is the header. `offered` fills a drop-down in its column "outcome"."""
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook(write_only=True)
    tab = book.create_sheet("trials")
    tab.freeze_panes = "A2"
    for place, column in enumerate(zip(*rows[:200], strict=True), 1):
        # A column too narrow for a number would show, and save as CSV, fewer of its digits.
        shown = [len(f"{c:.10g}" if isinstance(c, float) else str(c or "")) for c in column]
        least = {"note": 30, "outcome": 14}.get(column[0], 4)
        least = max([least, *(len(str(c)) for c in offered if column[0] == "outcome")])
        tab.column_dimensions[get_column_letter(place)].width = min(max(*shown, least) + 3, 60)
    header = [_cell(tab, title) for title in rows[0]]
    for cell in header:
        cell.font = Font(bold=True)
    tab.append(header)
    for row in rows[1:]:
        tab.append([_cell(tab, value) for value in row])
    if offered:
        # A list in the rule itself could hold no comma, and only 255 characters.
        labels = book.create_sheet("outcomes")
        labels.sheet_state = "hidden"
        for label in offered:
            labels.append([_cell(labels, label)])
        letter = get_column_letter(list(rows[0]).index("outcome") + 1)
        menu = DataValidation("list", formula1=f"outcomes!$A$1:$A${len(offered)}", allow_blank=True)
        menu.add(f"{letter}2:{letter}{len(rows) + 100}")
        tab.data_validations.append(menu)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def _cell(tab: Any, value: Any) -> Any:
    from openpyxl.cell.cell import WriteOnlyCell

    if isinstance(value, float) and math.isinf(value):
        value = str(value)
    if isinstance(value, float) and not math.isnan(value) and float(f"{value:.16g}") != value:
        cell = WriteOnlyCell(tab, repr(float(value)))  # openpyxl would drop the 17th digit
        cell.data_type = "n"
        return cell
    if isinstance(value, int) and abs(value) >= 10**15:
        value = str(value)  # a spreadsheet's numbers have 15 digits
    if not isinstance(value, str):
        return value
    text = _SURROGATE.sub("\ufffd", value[:MOST_CHARACTERS])
    cell = WriteOnlyCell(tab, _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text))
    cell.data_type = "s"  # openpyxl takes "=..." for a formula and "#N/A" for an error
    if FORMULA.match(value):
        cell.quotePrefix = True  # and so it stays text when it is edited
    return cell


class Destination:
    """Where a sheet goes. Making one checks that it can, before any budget is spent."""

    def __init__(self, to: Target, format: str | None, overwrite: bool) -> None:
        self.path, self.overwrite = None if to is None else Path(to), overwrite
        suffix = self.path and self.path.suffix.lower()[1:]
        if self.path and suffix not in ("csv", "xlsx"):
            raise ActiveLearnError(f"Cannot write {to}: the name must end in .csv or .xlsx.")
        self.format = format or suffix or "csv"
        if self.format not in ([suffix] if suffix else ["csv", "xlsx"]):
            raise ActiveLearnError(f"format must be {suffix or 'csv or xlsx'}, not {format!r}.")
        if self.path:
            with writing(self.path), TemporaryFile(dir=self.path.parent):
                self._check_file(self.path)

    def save(self, data: bytes) -> None:
        if self.path:
            with writing(self.path):
                self._check_file(self.path)
            write_whole(self.path, data)

    def _check_file(self, path: Path) -> None:
        if path.exists():
            if not self.overwrite:
                raise ActiveLearnError(
                    f"{path} exists, and may hold results. Choose another name, or replace it "
                    "with --overwrite."
                )
            path.open("r+b").close()
