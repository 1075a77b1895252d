"""Spreadsheets: batches out, results in."""

from activelearn.sheets.conditions import read_conditions
from activelearn.sheets.outgoing import ask, export, pending, predict
from activelearn.sheets.problems import SheetError
from activelearn.sheets.reports import Receipt, Sheet
from activelearn.sheets.telling import tell

__all__ = [
    "Receipt",
    "Sheet",
    "SheetError",
    "ask",
    "export",
    "pending",
    "predict",
    "read_conditions",
    "tell",
]
