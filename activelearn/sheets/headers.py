"""Finding a file's header: its tab or delimiter, its row, and the column of each name."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from activelearn.errors import ActiveLearnError, suggest
from activelearn.sheets.cells import is_number, narrow
from activelearn.sheets.flags import flag
from activelearn.sheets.grid import Cell
from activelearn.sheets.table import Wanted
from activelearn.sheets.text import TextFile
from activelearn.sheets.units import is_factor, is_unit, same_unit, split_header
from activelearn.sheets.workbook import Workbook
from activelearn.wording import fold
from oracles.delimited import SPACES, find_headers

_BRACKETED = re.compile(r"(.+?)\s*(?:\(((?:[^()]|\([^()]*\))*)\)|\[([^\[\]]*)\])", re.DOTALL)
_SEPARATED = re.compile(r"(.+?)(?: / |, | in )(\S+)")


class Match(NamedTuple):
    place: int
    units: list[str]  # each part of the header that may be one
    case_lost: bool  # the name was put into capitals or small letters, and so perhaps the unit


def own_headers(wanted: Sequence[Wanted], columns: Mapping[str, str]) -> dict[str, str]:
    names = [each.name for each in wanted]
    own = {}
    for given, header in columns.items():
        name = given if given in names else next((n for n in names if _key(n) == _key(given)), None)
        if name is None:
            raise ActiveLearnError(
                f"A column is given as NAME=HEADER, with the study's name first, and {given!r} is "
                f"no such name. {suggest(given, names)}"
            )
        own[name] = header.strip()
    return own


def titles(cells: Sequence[Cell]) -> list[str]:
    return ["" if cell is None else str(cell) for cell in cells]


def find_header(
    file: TextFile | Workbook, wanted: Sequence[Wanted], own: dict[str, str]
) -> tuple[str, int]:
    """The view, and the index of the row, that has the most of the wanted columns."""
    text = isinstance(file, TextFile)
    best = find_headers(
        file.views, file.head, lambda cells: len(match(titles(cells), wanted, own)), text=text
    )
    if not best:
        rows = (row for view in file.views if view != SPACES for row in file.head(view))
        widest = max(([t[:40] for t in titles(row) if t][:30] for row in rows), key=len, default=[])
        names = ", ".join(repr(own.get(each.name, each.name)) for each in wanted)
        raise ActiveLearnError(
            f"{file.name} has no header with any of the columns {names}. Its widest row begins "
            f"{widest}. Add a header, or name your own headers{flag('--column NAME=HEADER')}."
        )
    most = max(score for score, _ in best.values())
    views = [view for view in best if best[view][0] == most]
    if isinstance(file, Workbook):
        # A tab that lacks only a note or an id may hold results too.
        needed = [w for w in wanted if (w.numeric or w.labels) and w.name not in ("id", "value")]
        views = [view for view in best if best[view][0] >= min(most, len(needed) + 1)]
        if len(views) > 1:
            raise ActiveLearnError(
                f"{file.name} has several tabs that fit: {', '.join(map(repr, views))}. "
                f"Name the tab to read{flag('--sheet TAB')}."
            )
    return views[0], best[views[0]][1]


def match(
    header: Sequence[str], wanted: Sequence[Wanted], own: dict[str, str]
) -> dict[str, list[Match]]:
    """Each header goes to the name that it fits best, so that T and t stay apart."""
    found: dict[str, list[Match]] = {}
    spare = {place: text for place, text in enumerate(header) if text and len(text) <= 300}
    for place, text in list(spare.items()):
        stem, units = text, []
        if split := _BRACKETED.fullmatch(narrow(text)) or _SEPARATED.fullmatch(text):
            stem, units = split[1], [split[split.lastindex or 2]]
        tests = [text, stem, _key(text), _key(stem)]
        fits = []
        for each in wanted:
            name = own.get(each.name, each.name).strip()
            forms = [name, name, _key(name), _key(name)]
            for rank, (form, test) in enumerate(zip(forms, tests, strict=True)):
                if form == test:
                    fits.append((each.name not in own, rank, each.name, each.unit))
        if fits:
            by_name, rank, name, unit = min(fits)
            if not by_name:  # the user's header may hold its unit anywhere
                parts = split_header(narrow(text), unit)[1]
                inner = [p for p in parts if is_unit(p) or is_factor(p) or same_unit(p, unit or "")]
                units = list(dict.fromkeys([*inner, *units]))
            stated = units if rank % 2 or not by_name else []
            lost = _case_lost(text, stem, own.get(name, name) if by_name else "")
            found.setdefault(name, []).append(Match(place, stated, lost))
            del spare[place]
    for each in wanted:
        if each.name not in found and (loose := _loose_matches(spare, each, own)):
            found[each.name] = loose
            del spare[loose[0].place]
    return found


def as_header(
    cells: Sequence[Cell], wanted: Sequence[Wanted], own: dict[str, str]
) -> dict[str, list[Match]]:
    """The parameters and answers that a row names, unless it holds a number."""
    if any(map(is_number, cells)):
        return {}
    needed = {each.name for each in wanted if each.role != "other"}
    return {name: m for name, m in match(titles(cells), wanted, own).items() if name in needed}


def _loose_matches(spare: dict[int, str], column: Wanted, own: dict[str, str]) -> list[Match]:
    """Headers that count only for want of a plain one: T/K, a commented "# T", and "notes"."""
    name, found = own.get(column.name, column.name), []
    for place, text in spare.items():
        bare = re.sub(r"^(# ?|%(?=\w))", "", text) if place == 0 else text
        if column.name == "note" and "note" not in own and fold(text) == "notes":
            return [Match(place, [], False)]
        if _key(bare) == _key(name):
            found.append(Match(place, [], False))
        elif column.role != "other" and _key(bare).startswith(_key(name)):
            stem, units = split_header(narrow(bare), column.unit)
            # With no unit to compare, Ca/P or x_min is more likely another quantity.
            plain = column.unit or re.search(r"[(\[]", bare)
            if plain and _key(stem) == _key(name) and not _key(bare).endswith(" min"):
                found.append(Match(place, units, _case_lost(text, stem, name)))
    return found


def _case_lost(header: str, stem: str, name: str) -> bool:
    return stem != name and (header.isupper() or (header.islower() and bool(name)))


def _key(text: str) -> str:
    return fold(text.replace("_", " "))
