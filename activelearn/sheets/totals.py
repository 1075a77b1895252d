"""Rows that sum up other rows, such as totals and means, and so are no experiments."""

import re
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from activelearn.errors import ActiveLearnError
from activelearn.sheets.cells import is_number, read_number
from activelearn.sheets.grid import Cell
from activelearn.sheets.table import SheetData, Wanted
from activelearn.wording import fold

Statistic = Callable[[list[float]], float]


class Heading(NamedTuple):
    statistics: tuple[Statistic, ...]
    sure: bool  # unlike Max or SD, which may also be a person or a medium


def _standard_error(numbers: list[float]) -> float:
    return statistics.stdev(numbers) / float(len(numbers) ** 0.5)


_WORDS: list[tuple[tuple[Statistic, ...], str, str]] = [  # the sure words, and then the others
    (
        (sum, len),
        "total|totals|subtotal|sub-total|sum|summe|gesamt|gesamtergebnis|zwischensumme|totaal|"
        "totale|totalt|somme|somma|suma|summa|razem|celkem|toplam|yhteensä|итого|всего|сумма|"
        "合計|合计|总计|總計|小計|小计|합계|\u03c3|∑",
        "all|overall|som|soma|ergebnis|計",
    ),
    (
        (statistics.fmean,),
        "mean|average|avg|mittelwert|durchschnitt|moyenne|promedio|média|gemiddelde|medelvärde|"
        "średnia|среднее|平均|平均值|平均値|평균",
        "media|mittel|mw|ave|ø|⌀",
    ),
    ((statistics.median,), "median|médiane|mediana|медиана", "med"),
    (
        (statistics.stdev, statistics.pstdev),
        "stdev|stddev|std dev|st dev|standard deviation|standardabweichung|stabw|écart-type",
        "sd|s d|std",
    ),
    ((_standard_error,), "standard error|std error|stderr", "se|sem"),
    ((statistics.variance, statistics.pvariance), "variance|varianz", "var"),
    ((min,), "", "min|minimum"),
    ((max,), "", "max|maximum"),
    ((len,), "", "count|anzahl|n"),
    ((), "", "cv|rsd|range"),
]
_HEADINGS = {
    word: Heading(functions, words is sure)
    for functions, sure, others in _WORDS
    for words in (sure, others)
    for word in words.split("|")
    if word
}


def drop_totals(table: SheetData, columns: Sequence[Wanted], sums: set[tuple[int, int]]) -> None:
    """Leave out the rows that plainly sum up others, and note those that may.

    `sums` has the row and place of each formula that sums up its column.
    """
    finder = Finder(table, columns)
    read = [table.places[each.name] for each in columns if each.numeric or each.role != "other"]
    left_out = []
    for number, cells in table.rows:
        if any((number, place) in sums for place in read) or finder.is_total(number, cells):
            word = next((c for c in cells if isinstance(c, str) and not is_number(c)), "formula")
            left_out.append(f"row {number} ({word})")
            finder.after_total = True
        else:
            finder.keep(number, cells)
    table.rows = finder.kept
    if left_out:
        more = ", ..." if len(left_out) > 10 else ""
        table.warnings.append(
            f"Left out as summing up others: {', '.join(left_out[:10])}{more}. If one is an "
            "experiment, change the word or formula that marks it."
        )
    elif finder.ends_in_sums():
        table.warnings.append(
            f"Row {table.rows[-1][0]} holds the sums of the rows above, and was read as data. If "
            "it is a total, write Total beside it."
        )


class Finder:
    """Goes down a table. A heading alone is not trusted: the numbers must bear it out."""

    def __init__(self, table: SheetData, columns: Sequence[Wanted]) -> None:
        self.table, self.columns = table, {table.places[each.name]: each for each in columns}
        self.kept: list[tuple[int, list[Cell]]] = []
        self.after_total = False
        self._block = 0  # where the rows since the last total begin
        self._ordinary: set[tuple[int, Cell]] = set()
        self._counts = Counter(
            (place, cell)
            for _, cells in table.rows
            for place, cell in enumerate(cells)
            if isinstance(cell, str)
        )
        self._headings = {key: found for key in self._counts if (found := self._heading(*key))}
        self._plain = [
            row for row in table.rows if self._headings.keys().isdisjoint(enumerate(row[1]))
        ]

    def keep(self, number: int, cells: list[Cell]) -> None:
        if self.after_total:
            self._block, self.after_total = len(self.kept), False
        self.kept.append((number, cells))

    def is_total(self, number: int, cells: list[Cell]) -> bool:
        key = next((key for key in enumerate(cells) if key in self._headings), None)
        if key is None or key in self._ordinary:
            return False
        heading, column = self._headings[key], self.columns.get(key[0])
        leads = not any(isinstance(c, str) and not is_number(c) for c in cells[: key[0]])
        in_note = column is not None and column.name == "note"
        sure = self.kept and not in_note and (self.after_total or (heading.sure and leads))
        if not self._has_label(cells):
            groups = [self.kept[self._block :], self.kept]
            if not self.kept:  # some put their totals at the top
                groups = [[row for row in self._plain if row[0] > number]]
            if (heading.sure or self.after_total or self._counts[key] == 1) and any(
                self._bears_out(cells, statistic, rows)
                for rows in groups
                for statistic in heading.statistics
            ):
                return True
            if sure and not self._is_complete(cells):
                return True
            # After the numbers, "average" is more likely a judgement of the sample.
            first = all(cell is None for cell in cells[: key[0]])
            if sure and first and not is_number(self.table.cell(cells, "id")):
                self.table.complain(
                    number,
                    None,
                    f"{key[1]!r} may head a summary of other rows, or an experiment. Delete the "
                    "row or, if it is an experiment, change that word.",
                )
                return True
        if column is None or in_note:
            self._ordinary.add(key)
        return False

    def ends_in_sums(self) -> bool:
        """With fewer rows or columns, such as 1, 2 and 3, that is often chance."""
        if len(self.kept) < 4 or is_number(self.table.cell(last := self.kept[-1][1], "id")):
            return False
        numbers = [self._number(last, place) for place in self.columns]
        if sum(map(bool, numbers)) < 2 or self._has_label(last):
            return False
        return self._bears_out(last, sum, self.kept[:-1], constants=False)

    def _heading(self, place: int, text: str) -> Heading | None:
        """As in "Total:", "Mean (n=3)", "Grand total" or "Day 1 average"."""
        if len(text) > 40 or text[-1].isdigit():
            return None
        if (column := self.columns.get(place)) and (
            (column.role == "answer" and not column.numeric)
            or fold(text) in map(fold, column.labels)
        ):
            return None
        words = re.sub(r"\(.*\)|[:.=*%_]", " ", fold(text)).split()
        if whole := _HEADINGS.get(" ".join(words)):
            return whole
        for word in words[-1:] + words[:1]:
            if (part := _HEADINGS.get(word)) and part.sure:
                # "Total protein" is a sample's name, unless its numbers are totals.
                return part if word == words[-1] else part._replace(sure=False)
        return None

    def _has_label(self, cells: list[Cell]) -> bool:
        answers = [(i, cells[i]) for i, each in self.columns.items() if each.role == "answer"]
        return any(
            isinstance(key[1], str) and key[1][0].isalpha() and key not in self._headings
            for key in answers
        )

    def _is_complete(self, cells: list[Cell]) -> bool:
        """Whether the row could be read as an experiment."""
        for place, each in self.columns.items():
            if (place, cells[place]) in self._headings and each.name != "note":
                return False
            numbered = is_number(self.table.cell(cells, "id"))
            if each.role == "parameter" and cells[place] is None and not numbered:
                return False
        return True

    def _bears_out(
        self,
        cells: list[Cell],
        statistic: Statistic,
        rows: list[tuple[int, list[Cell]]],
        constants: bool = True,
    ) -> bool:
        """Whether each number is that statistic of its column, or a value that all rows share."""
        agreed = False
        for place in self.columns if len(rows) > 1 else ():
            if (value := self._number(cells, place)) is None:
                continue
            above = [x for _, row in rows if (x := self._number(row, place)) is not None]
            slack = max(getattr(value, "slack", 0.0), 1e-9 * abs(value))
            if len(above) > 1 and abs(statistic(above) - value) <= slack:
                agreed = True
            elif not (constants and set(above) == {value}):
                return False
        return agreed

    def _number(self, cells: list[Cell], place: int) -> float | None:
        column = self.columns[place]
        if column.numeric or column.role == "answer":
            with suppress(ActiveLearnError):
                number = read_number(cells[place], self.table.mark, self.table.units[column.name])
                return number if abs(number) < 1e150 else None  # statistics refuses infinity
        return None
