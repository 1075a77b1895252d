"""Stand in for a day at the bench: fill in a sheet's outcomes by a made-up rule.

python pretend.py day1.xlsx
"""

import sys

from openpyxl import load_workbook


def outcome(oil: float, water: float, soap: float) -> str:
    """The more oil and water there are to join, the more soap it takes."""
    needed = 8 + oil * water / 40
    if soap > needed:
        return "clear"
    return "milky" if soap > 0.35 * needed and water > 0.6 * oil else "separates"


def fill(path: str) -> None:
    book = load_workbook(path)
    for _, oil, water, soap, seen, *_ in book.active.iter_rows(min_row=2):
        if oil.value is not None:
            seen.value = outcome(oil.value, water.value, soap.value)
    book.save(path)


if __name__ == "__main__":
    fill(sys.argv[1])
