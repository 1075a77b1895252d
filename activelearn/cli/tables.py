"""Tables as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from typing import Any

_FORMULA = re.compile(r"\s*[=+\-@].|[\t\r]", re.DOTALL)
_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def to_csv(frame: Any) -> str:
    cells = frame.astype(object).where(frame.notna(), None)
    text = io.StringIO()
    rows = [frame.columns, *cells.itertuples(index=False)]
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in rows)
    return text.getvalue()


def _as_text(cell: Any) -> Any:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
