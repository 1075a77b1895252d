"""What one cell means: a number, or one of some labels. A doubt is an error, never a guess."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from activelearn.errors import ActiveLearnError
from activelearn.sheets.files import Cell, Percent, Unreadable

_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,3})?")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([., '’])\d{3}(?:\2\d{3})*)(?:(?!\2)([.,])(\d+))?")
_FAULT = re.compile(r"#[A-ZÄÖÜ¡/0.]+[!?]|#N/[AD]|#NV|#{3,}|(Err|Fehler):\d{3}")
_WIDE = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_TRUTH = {
    **dict.fromkeys(["true", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"], True),
    **dict.fromkeys(["false", "falsch", "faux", "falso", "onwaar"], False),
}


class Written(float):
    """A number read from text. Any value within `slack` of it would be displayed the same."""

    slack: float = 0.0
    scientific: bool = False


def fold(text: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(text)).casefold().split())


def narrow(text: str) -> str:
    """Full-width forms as ASCII. Normalising in full would turn 10² into 102."""
    return text.translate(_WIDE)


def unit_key(unit: str) -> str:
    """One spelling for each unit; letter case is kept."""
    text = unicodedata.normalize("NFKC", unit.replace("º", "°")).strip("()[] ")
    text = re.sub(r"(?i)deg(rees?)?", "°", text).replace("\u03bc", "u").replace("\u039c", "U")
    return re.sub(r"[\s^.]|°(?=\s*[CFcf])", "", text).replace("−", "-")


def evident_marks(cells: Iterable[Cell]) -> set[str]:
    """The decimal marks in those numbers that can be read in only one way."""
    marks = set()
    for cell in cells:
        if isinstance(cell, str) and not _EITHER.fullmatch(text := _bare(cell).rstrip("% ")):
            if _PLAIN.fullmatch(text):
                marks |= {".", ","} & set(text)
            elif (grouped := _GROUPED.fullmatch(text)) and grouped[3]:
                marks.add(grouped[3])
    return marks


def refuse_faults(cell: Cell) -> None:
    if isinstance(cell, Unreadable):
        raise ActiveLearnError(f"{cell.shown!r} {cell.why}")
    if isinstance(cell, str) and _FAULT.fullmatch(cell):
        raise ActiveLearnError(f"{cell!r} is a spreadsheet's error. Mend the cell.")


def read_number(
    cell: Cell, mark: str | None, unit: str | None = None, expected: object = None
) -> float:
    """`mark` is the file's decimal mark, if evident. `expected` may settle what 1,234 means."""
    refuse_faults(cell)
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return float(cell)
    if cell is None:
        raise ActiveLearnError("The cell is empty. Fill in the number.")
    text = _bare(str(cell))
    if text.endswith("%") and "%" not in (unit or "") and _PLAIN.fullmatch(text[:-1].strip()):
        raise ActiveLearnError(
            f"{str(cell)!r} is a percentage, which may mean that number or a hundredth of it. "
            "Write a plain number, or give the column the unit %."
        )
    if isinstance(cell, Percent):
        return cell.shown
    if unit:
        text = text.removesuffix("%" if text.endswith("%") else _bare(unit)).strip()
    if _EITHER.fullmatch(text) and text[-4] != mark:
        small, large = float(text.replace(",", ".")), float(text[:-4] + text[-3:])
        if expected == large:
            return large
        if not (isinstance(expected, float) and abs(expected - small) <= 5e-4):
            raise ActiveLearnError(
                f"{cell!r} may mean {small:g} or {large:.0f}. Write {text}0 or {large:.0f}."
            )
    if _PLAIN.fullmatch(text):
        text = text.replace(",", ".")
    elif grouped := _GROUPED.fullmatch(text):
        text = f"{grouped[1].replace(grouped[2], '')}.{grouped[4] or ''}"
    elif text.casefold() in ("inf", "-inf"):
        return float(text)
    else:
        raise ActiveLearnError(f"{str(cell)!r} is not a number. Write one plain number.")
    number, parts = Written(text), Decimal(text).as_tuple()
    number.slack = 0.500001 * 10.0 ** min(int(parts.exponent), 300)
    number.scientific = "e" in text.lower() and len(parts.digits) >= 3
    return number


def leeway(written: float, allowance: float = 0.0) -> float:
    """How far a stored number may be from this one, and still be what the cell displays.

    Rounding for display is told from a person's rounding by its size: spreadsheets keep six digits
    unasked, or three with an exponent. `allowance` admits coarser rounding, up to that much.
    """
    size = abs(written) if math.isfinite(written) else 0.0
    if not isinstance(written, Written):
        return 1e-13 * size
    most = written.slack if written.scientific else max(5e-6 * size, allowance)
    return max(min(written.slack, most), 1e-13 * size)


def agrees(written: Any, stored: Any, allowance: float = 0.0) -> bool:
    if written == stored:
        return True
    numbers = isinstance(written, float) and isinstance(stored, int | float)
    return numbers and abs(written - stored) <= leeway(written, allowance)


def natural(cell: Cell, mark: str | None) -> Any:
    """A label as a spreadsheet would hold it: a truth value, a number, or else text."""
    if isinstance(cell, bool):
        return cell
    if isinstance(cell, str) and cell.casefold() in _TRUTH:
        return _TRUTH[cell.casefold()]
    if isinstance(cell, int | float) or _PLAIN.fullmatch(_bare(str(cell))):
        number = read_number(cell, mark)
        return int(number) if number.is_integer() else float(number)
    return str(cell)


def pick(cell: Cell, options: Sequence[Any], mark: str | None) -> Any:
    """The option that the cell names, or None."""
    if isinstance(cell, str) and cell in options:
        return cell
    refuse_faults(cell)
    found = [option for option in options if fold(option) == fold(cell)]
    if not found:
        meanings = []
        for each in [mark] if mark else [".", ","]:
            with suppress(ActiveLearnError):
                meanings.append(natural(cell, each))
        found = [option for option in options if _meaning(option) in meanings]
    if len(found := list(dict.fromkeys(found))) > 1:
        raise ActiveLearnError(
            f"{str(cell)!r} may mean {' or '.join(map(repr, found))}. Write it exactly, as text."
        )
    return found[0] if found else None


def _meaning(option: Any) -> Any:
    try:
        return natural(option, ".")
    except ActiveLearnError:
        return option


def _bare(text: str) -> str:
    if text.isascii():
        return text.removeprefix("'")
    return re.sub(r"\s", " ", narrow(text)).replace("−", "-")
