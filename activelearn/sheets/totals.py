"""Rows that sum up other rows, such as totals and means, and so are no experiments."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from statistics import fmean, median, pstdev, pvariance, stdev, variance

from activelearn.errors import ActiveLearnError
from activelearn.sheets.cells import is_number, read_number
from activelearn.sheets.grid import Cell
from activelearn.sheets.table import SheetData, Wanted
from activelearn.wording import fold

Statistics = tuple[Callable[[list[float]], float], ...]

# A word with ? may also be a name, as Max may be a person and SD a medium.
_WORDS: dict[Statistics, str] = {
    (sum, len): "total totals subtotal sub-total sum summe gesamt gesamtergebnis zwischensumme "
    "totaal totale totalt somme somma suma summa razem celkem toplam yhteensä итого всего сумма "
    "合計 合计 总计 總計 小計 小计 합계 \u03c3 ∑ all? overall? som? soma? ergebnis? 計?",
    (fmean,): "mean average avg mittelwert durchschnitt moyenne promedio média gemiddelde "
    "medelvärde średnia среднее 平均 平均值 平均値 평균 media? mittel? mw? ave? ø? ⌀?",
    (median,): "median médiane mediana медиана med?",
    (stdev, pstdev): "stdev stddev standarddeviation standardabweichung stabw écart-type sd? std?",
    (lambda x: stdev(x) / len(x) ** 0.5,): "standarderror stderror stderr se? sem?",
    (variance, pvariance): "variance varianz var?",
    (min,): "min? minimum?",
    (max,): "max? maximum?",
    (len,): "count? anzahl? n?",
    (): "cv? rsd? range?",
}
_HEADINGS = {w.rstrip("?"): (how, w[-1] != "?") for how, ws in _WORDS.items() for w in ws.split()}


def drop_totals(table: SheetData, columns: Sequence[Wanted], sums: set[tuple[int, int]]) -> None:
    """`sums` has the row and place of each formula that sums up its column."""
    finder, left_out = Finder(table, columns), []
    for row, cells in table.rows:
        total = any((row, place) in sums for place in finder.read) or finder.is_total(row)
        if total:
            left_out.append(f"row {row} ({next(filter(_is_word, cells), 'formula')})")
        finder.pass_over(row, total)
    table.rows = [(row, finder.rows[row]) for row in finder.kept]
    if left_out:
        more = ", ..." if len(left_out) > 10 else ""
        table.warnings.append(
            f"Left out as summing up others: {', '.join(left_out[:10])}{more}. If one is an "
            "experiment, change the word or formula that marks it."
        )
    elif finder.ends_in_sums():
        mend = "If it is a total, delete it. If it is an experiment, move it up."
        table.complain(finder.kept[-1], None, f"It holds the sums of the rows above. {mend}")


class Finder:
    """Goes down a table. A heading alone is not trusted: the numbers must bear it out."""

    def __init__(self, table: SheetData, columns: Sequence[Wanted]) -> None:
        self.table, self.rows, self.after_total = table, dict(table.rows), False
        self.read = {table.places[c.name]: c for c in columns if c.numeric or c.role != "other"}
        self.kept: list[int] = []
        self._block: list[int] = []  # the rows that a subtotal would be of
        self._ordinary: set[Cell] = set()  # words that were beside an experiment
        marks = ((row, self._mark(cells)) for row, cells in table.rows)
        self._marks = {row: place for row, place in marks if place is not None}
        self._counts = Counter(self.rows[row][place] for row, place in self._marks.items())

    def pass_over(self, row: int, total: bool) -> None:
        if not total:
            self._block = [] if self.after_total else self._block
            self._block.append(row)
            self.kept.append(row)
        self.after_total = total

    def is_total(self, row: int) -> bool:
        cells, place = self.rows[row], self._marks.get(row)
        if place is None or (word := cells[place]) in self._ordinary:
            return False
        statistics, sure = _heading(str(word)) or ((), False)
        if (sure := sure or self.after_total) or self._counts[word] == 1:
            # Some put their totals at the top.
            whole = self.kept or [other for other in self.rows if other not in self._marks]
            if any(self._agreeing(row, statistics, rows) for rows in (self._block, whole)):
                return True
        leads = not any(map(_is_word, cells[:place])) and place != self.table.places.get("note")
        if sure and leads and self.kept:
            has_id = is_number(self.table.cell(cells, "id"))
            gap = any(c.role == "parameter" and cells[p] is None for p, c in self.read.items())
            if place in self.read or (gap and not has_id):
                return True  # it could not be an experiment
            # After the numbers, "average" is more likely a judgement of the sample.
            if not has_id and all(cell is None for cell in cells[:place]):
                self.table.complain(
                    row,
                    None,
                    f"{word!r} may head a summary of other rows, or an experiment. Delete the "
                    "row or, if it is an experiment, change that word.",
                )
                return True
        if place and place not in self.read:
            self._ordinary.add(word)
        return False

    def ends_in_sums(self) -> bool:
        """A sum of few rows, in one column, or with zeros as in a factorial design, is chance."""
        if len(self.kept) < 4 or self._has_label(self.rows[last := self.kept[-1]]):
            return False
        above = self.kept[:-1]
        new = [
            all(self._number(row, place) != self._number(last, place) for row in above)
            for place in self._agreeing(last, (sum,), above)
        ]
        return sum(new) > 1 and not is_number(self.table.cell(self.rows[last], "id"))

    def _mark(self, cells: list[Cell]) -> int | None:
        """The place of a row's heading. A choice may be called total."""
        for place, cell in enumerate(cells):
            if isinstance(cell, str) and _heading(cell) and not self._has_label(cells):
                labels = self.read[place].labels if place in self.read else ()
                if fold(cell) not in map(fold, labels):
                    return place
        return None

    def _has_label(self, cells: list[Cell]) -> bool:
        answers = ((cells[p], c) for p, c in self.read.items() if c.role == "answer")
        return any(
            isinstance(cell, str) and cell[0].isalpha() and not (c.numeric and _heading(cell))
            for cell, c in answers
        )

    def _agreeing(self, row: int, statistics: Statistics, others: list[int]) -> list[int]:
        """Where it has such a statistic, if elsewhere it has only what all rows share."""
        places = []
        for place in self.read:
            if (value := self._number(row, place)) is not None:
                above = [x for other in others if (x := self._number(other, place)) is not None]
                slack = max(getattr(value, "slack", 0.0), 1e-9 * abs(value))
                if len(above) > 1 and any(abs(f(above) - value) <= slack for f in statistics):
                    places.append(place)
                elif set(above) != {value}:
                    return []
        return places

    def _number(self, row: int, place: int) -> float | None:
        with suppress(ActiveLearnError):
            unit = self.table.units[self.read[place].name]
            number = read_number(self.rows[row][place], self.table.mark, unit)
            return number if abs(number) < 1e150 else None  # statistics refuses infinity
        return None


def _is_word(cell: Cell) -> bool:
    return isinstance(cell, str) and not is_number(cell)


def _heading(text: str) -> tuple[Statistics, bool] | None:
    """What "Total:", "Mean (n=3)" or "Day 1 average" heads, and whether it can be nothing else."""
    if len(text) > 40 or text[-1].isdigit():
        return None
    words = re.sub(r"\(.*\)|[:.=*%_]", " ", fold(text)).split()
    if whole := _HEADINGS.get("".join(words)):
        return whole
    for word in words[-1:] + words[:1]:
        if (part := _HEADINGS.get(word)) and part[1]:
            return part[0], word == words[-1]  # "Total protein" may be a sample's name
    return None
