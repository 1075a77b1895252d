"""Where a command's table goes: to a file, or as CSV to standard output."""

import codecs
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from activelearn.cli.console import say

if TYPE_CHECKING:
    from activelearn.sheets import Sheet

Output = Annotated[
    Path | None,
    typer.Option(
        "-o", "--output", metavar="SHEET", help="A .xlsx or .csv. Default: CSV on standard output."
    ),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")]


def deliver(sheet: "Sheet") -> None:
    if sheet.path is not None:
        say(str(sheet))
        return
    sys.stdout.buffer.write(sheet.data.removeprefix(codecs.BOM_UTF8))
    sys.stdout.buffer.flush()
    for warning in sheet.warnings:
        say(f"Warning: {warning}")
