"""Spreadsheets: batches out, results in."""

from activelearn.sheets.conditions import read_conditions

__all__ = ["read_conditions"]
