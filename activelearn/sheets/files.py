"""Opening a user's sheet, as text or as a workbook."""

import os
from pathlib import Path
from typing import TypeAlias

from activelearn.errors import ActiveLearnError
from activelearn.sheets.grid import RESAVE
from activelearn.sheets.text import TextFile
from activelearn.sheets.workbook import Workbook

Source: TypeAlias = str | os.PathLike[str] | bytes

MOST_BYTES = 50_000_000


def open_file(source: Source, tab: str | None, encoding: str | None) -> TextFile | Workbook:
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
        raise ActiveLearnError(f"{name} is an old Excel file (.xls), or has a password. {RESAVE}")
    if data.startswith(b"PK\x03\x04"):
        return Workbook(data, name, tab)  # which states its own encoding
    if tab is not None:
        raise ActiveLearnError(f"{name} is text and has no tabs, so leave out the tab {tab!r}.")
    return TextFile(data, name, encoding)
