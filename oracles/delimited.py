"""Delimited text as rows, and the search for its delimiter: the one that brings out the header."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

Row = TypeVar("Row", bound=Sequence[object])

SPACES = " "  # as a delimiter: any run of spaces and tabs
DELIMITERS = (";", "\t", ",", "|", SPACES)


class Found(NamedTuple):
    score: int
    row: int  # counted from 0


def split_rows(lines: Iterable[str], delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    """Each row's cells, and [] for an empty line. `strict` raises csv.Error for a stray quote."""
    if delimiter == SPACES:
        lines = (line.replace("\t", " ") for line in lines)
    else:  # spaces after a closing quote would be an error to the strict reader
        padding = re.compile(rf'(?<!")" +(?=[{re.escape(delimiter)}\r\n]|\Z)')
        lines = (padding.sub('"', line) for line in lines)
    for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict):
        yield _words(row) if delimiter == SPACES else row


def find_headers(
    views: Iterable[str],
    head: Callable[[str], Sequence[Row]],
    score: Callable[[Row], int],
    *,
    text: bool = True,
) -> dict[str, Found]:
    """For each view that has one, the first of its `head` rows with the most wanted columns.

    The views of `text` are delimiters, with SPACES last. Others may be a workbook's tabs.
    """
    best: dict[str, Found] = {}
    for view in views:
        # Any title has spaces, so they divide only what nothing else does, and only into a block.
        spaced = text and view == SPACES
        if spaced and any(found.score > 1 for found in best.values()):
            continue
        rows = head(view)
        for index, cells in enumerate(rows):
            if spaced and not any(len(row) == len(cells) for row in rows[index + 1 : index + 4]):
                continue
            if (points := score(cells)) > best.get(view, Found(0, 0)).score:
                best[view] = Found(points, index)
    return best


def _words(row: list[str]) -> list[str]:
    """A row that was divided at spaces, with a unit in brackets put back beside its name."""
    words: list[str] = []
    for word in row[:-1] if row and not row[-1] else row:
        last = words[-1] if words else ""
        after_name = word.startswith(("(", "[")) and last.lstrip("#%")[:1] not in ("", "(", "[")
        if after_name or re.search(r"[(\[][^()\[\]]{0,40}$", last):
            words[-1] += f" {word}"
        else:
            words.append(word)
    if words[:1] in (["#"], ["%"]):  # a comment's mark is no column
        words[:2] = [" ".join(words[:2])]
    return words
