"""Which trial a row is about: checking the ids that are there, and doing without them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from activelearn.arrays import Array
from activelearn.log import Mark, Past
from activelearn.sheets.cells import agrees, leeway
from activelearn.sheets.kept import has_had, same_note
from activelearn.sheets.rows import Row, own_ids
from activelearn.sheets.table import SheetData
from activelearn.space import Choice, Space
from activelearn.wording import name_rows

DISPLAY_SHARE = 0.001  # of a parameter's range
FAR_SHARE = 0.1


def allowance(space: Space, name: str, value: Any) -> float:
    """The most that rounding for display may have moved a value that was already reported."""
    each = space.parameters[name]
    if isinstance(each, Choice):
        return 0.0
    span = abs(value) * np.log(each.high / each.low) if each.log else each.high - each.low
    return float(min(DISPLAY_SHARE * span, 0.49 * (each.step or np.inf)))


def same_value(space: Space, name: str, written: Any, stored: Any) -> bool:
    return written == stored or agrees(written, stored, allowance(space, name, written))


def same_answer(written: Any, stored: Any) -> bool:
    if isinstance(written, dict) and isinstance(stored, dict):
        return all(agrees(value, stored.get(name)) for name, value in written.items())
    return agrees(written, stored)


def check_ids(table: SheetData, space: Space, rows: Sequence[Row]) -> None:
    """Note rows whose values belong to other ids, as after sorting some columns alone."""
    moved: dict[int, tuple[Row, Past, list[str]]] = {}
    for row in rows:
        if (past := row.past) is not None:
            names = [
                name
                for name, value in row.point.items()
                if not any(same_value(space, name, value, old[name]) for old in past.points)
            ]
            if names:
                moved[row.number] = row, past, names
    slipped = set()
    for name, each in space.parameters.items():
        changes = [(r, p.points[-1][name]) for r, p, names in moved.values() if name in names]
        order: Any = str if isinstance(each, Choice) else float
        written = sorted((row.point[name] for row, _ in changes), key=order)
        stored = sorted((value for _, value in changes), key=order)
        if changes and all(same_value(space, name, *p) for p in zip(written, stored, strict=True)):
            slipped |= {row.number for row, _ in changes}
    whole = [(row, past) for row, past, _ in moved.values() if len(row.point) == space.dim]
    others = Index(space, [(past, past.points[-1]) for _, past in whole])
    strays = {row.number for row, _ in whole if others.at(row.point)}
    if slipped := slipped | (strays if len(strays) > 1 else set()):
        table.complain(
            min(slipped),
            "id",
            f"In {name_rows(sorted(slipped))}, values stand beside each other's ids, as if a "
            "column was sorted alone. Put them back or, if they were really run that way, tell "
            "those rows one at a time.",
        )
    for row, past, names in moved.values():
        far = [name for name in names if _far(space, name, row.point[name], past.points[-1][name])]
        if not row.tagged and not slipped and row.answer is not None and 2 * len(far) > space.dim:
            table.complain(
                row.number,
                "id",
                f"Trial {past.record.id} is at {past.points[-1]}, far from this row, which has no "
                f"study tag. {own_ids()} Otherwise copy the column study from a sheet of this "
                "study.",
            )


def _clash(row: Row, past: Past) -> bool:
    """Whether a kept column, such as the day, says that the row is not simply the trial again."""
    return any(
        name in row.columns and not has_had(past, name, row.columns[name])
        for name in past.record.columns
    )


def _far(space: Space, name: str, written: Any, stored: Any) -> bool:
    if isinstance(each := space.parameters[name], Choice):
        return True
    return bool(np.ptp(each.to_unit([written, stored])) > FAR_SHARE)


class Index:
    """Points of trials, to be compared with a row all at once."""

    def __init__(self, space: Space, entries: Sequence[tuple[Past, dict[str, Any]]]) -> None:
        self.space, self.pasts = space, [past for past, _ in entries]
        self._codes: dict[Any, int] = {}
        points = np.array([self._numbers(point) for _, point in entries], dtype=float)
        self._columns = points.reshape(-1, space.dim).T.copy()

    def differences(self, point: dict[str, Any]) -> Array:
        """For each entry, in how many parameters it is not what the row displays."""
        count = np.zeros(len(self.pasts), dtype=np.int8)
        for name, value, column in zip(
            self.space.names, self._numbers(point), self._columns, strict=True
        ):
            count += abs(column - value) > leeway(value, allowance(self.space, name, value))
        return count

    def at(self, point: dict[str, Any]) -> list[Past]:
        if not self.pasts:
            return []
        return [self.pasts[i] for i in np.flatnonzero(self.differences(point) == 0)]

    def _numbers(self, point: dict[str, Any]) -> list[Any]:
        return [
            self._codes.setdefault(point[name], len(self._codes))
            if isinstance(each, Choice)
            else point[name]
            for name, each in self.space.parameters.items()
        ]


class Recogniser:
    """Pairs rows that have no id with trials, each trial with one row at most.

    A row can only be a trial that also came without an id, or a pending one. Any other result at
    its point makes it a replicate.
    """

    def __init__(self, space: Space, rows: Sequence[Row], pasts: Sequence[Past], name: str | None):
        self.space, self.name = space, name
        self._rows = [row for row in rows if row.past is None and row.answer is not None]
        self._blank = [row for row in rows if row.past is None and row.answer is None]
        self.taken = {row.past.record.id for row in rows if row.past is not None}
        self.found: dict[int, Past] = {}
        # Tags without any id: one of the study's own sheets has lost its first column.
        stripped = not self.taken and any(row.tagged for row in rows)
        self._pending = [past for past in pasts if past.record.state == "pending"]
        self._told = [
            past
            for past in pasts
            if past.record.state != "pending"
            and (past.sheets or past.record.origin == "add" or stripped)
        ]

    @property
    def left(self) -> list[Row]:
        return [row for row in self._rows if row.number not in self.found]

    def known(self) -> None:
        """Rows that were told before: as their trials are now, or else as they once were."""
        exact: dict[Any, list[Past]] = {}
        for past in reversed(self._free(self._told)):
            key = self._key(past.points[-1], past.answers[-1])
            exact.setdefault(key, []).append(past)
            exact.setdefault((key, frozenset(past.record.columns.items())), []).append(past)
        for whole in (True, False):  # rows that are equal in every cell have the first pick
            for row in self.left:
                key = self._key(row.point, row.answer)
                equal = exact.get((key, frozenset(row.columns.items())) if whole else key, [])
                while equal and equal[-1].record.id in self.taken:
                    equal.pop()
                if equal and not _clash(row, equal[-1]):
                    self._pair(row, equal.pop())
        for since in (-1, 0):
            free = self._free(self._told)
            index = Index(self.space, [(p, point) for p in free for point in p.points[since:]])
            for row in self.left:
                for past in self._free(index.at(row.point)):
                    same = any(same_answer(row.answer, old) for old in past.answers[since:])
                    if same and not _clash(row, past):
                        self._pair(row, past)
                        break

    def pending(self) -> None:
        index = Index(self.space, [(p, p.points[-1]) for p in self._free(self._pending)])
        for row in [*self.left, *self._blank]:
            if free := self._free(index.at(row.point)):
                self._pair(row, min(free, key=lambda past: _clash(row, past)))

    def noted(self) -> None:
        """Rows with a note and no outcome, from before their trials were told."""
        index = Index(self.space, [(p, point) for p in self._told for point in p.points])
        for row in self._blank:
            for past in self._free(index.at(row.point)) if row.number not in self.found else ():
                if row.note and any(same_note(row.note, old) for old in past.record.notes):
                    self._pair(row, past)
                    break

    def edited(self) -> list[tuple[Row, list[Past]]]:
        """Rows that resemble trials which the sheet no longer has as they were told."""
        related = {sheet["id"] for past in self.found.values() for sheet in past.sheets}
        missing = [p for p in self._free(self._told) if p.answers[-1] is not Mark.CANCELLED]
        index = Index(self.space, [(past, past.points[-1]) for past in missing])
        kin = np.array([any(s["id"] in related for s in p.sheets) for p in missing], dtype=bool)
        named = np.array([any(s["name"] == self.name for s in p.sheets) for p in missing], bool)
        places = np.array([past.sheets[-1]["row"] if past.sheets else 0 for past in missing])
        suspects, by_name = [], []
        for row in self.left if missing else []:
            count, in_place = index.differences(row.point), places == row.number
            near = [
                i
                for i in np.flatnonzero((count == 1) & (kin | (named & in_place)))
                if same_answer(row.answer, missing[i].answers[-1])
            ]
            replaced = kin & in_place & (named | (2 * count <= self.space.dim + 1))
            likely = (
                list(np.flatnonzero(count == 0))
                or [i for i in near if kin[i]]
                or list(np.flatnonzero(replaced))
            )
            if likely := [i for i in likely if in_place[i]] or likely:
                suspects.append((row, [missing[i] for i in likely]))
            elif near and self.name is not None:
                by_name.append((row, [missing[i] for i in near]))
        # A name alone is weak evidence, as a file may be used afresh each day.
        if len(suspects) + len(by_name) == len(self.left):
            suspects += by_name
        # A trial that one row fits in its old place is no candidate for the others.
        settled = {
            pasts[0].record.id: row.number
            for row, pasts in suspects
            if pasts[0].sheets and pasts[0].sheets[-1]["row"] == row.number
        }
        suspects = [
            (row, [p for p in pasts if settled.get(p.record.id, row.number) == row.number])
            for row, pasts in suspects
        ]
        return [(row, pasts) for row, pasts in suspects if pasts]

    def _key(self, point: dict[str, Any], answer: Any) -> Any:
        answer = frozenset(answer.items()) if isinstance(answer, dict) else answer
        hashable = repr(answer) if isinstance(answer, list) else answer
        return *(point[name] for name in self.space.names), hashable

    def _free(self, pasts: Sequence[Past]) -> list[Past]:
        return [past for past in pasts if past.record.id not in self.taken]

    def _pair(self, row: Row, past: Past) -> None:
        self.found[row.number] = past
        self.taken.add(past.record.id)
