"""An outcome that a person wrote. Two classes must not become one, nor one become two."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from activelearn.errors import ActiveLearnError, suggest
from activelearn.log import Label, Rule
from activelearn.sheets.cells import natural, pick
from activelearn.sheets.flags import flag
from activelearn.sheets.grid import Cell
from activelearn.wording import same_text

_PADDED = re.compile(r"0\d+|\d+[.,]\d*[1-9]0+|\d+[eEdD]\d+")  # names that a number would not keep


def read_label(
    cell: Cell, rule: Rule, known: Sequence[Label], mark: str | None, guessed: str | None = None
) -> Any:
    """One of `known`, an old name or a new label. `guessed` is the file's encoding, if in doubt."""
    text, former, listed = str(cell), [old for old, _ in rule.renamed], rule.outcomes is not None
    label = text if text in former else pick(cell, known, mark)
    if label is None and (old := pick(cell, former, mark)) is not None:
        return old
    if label is None:
        if listed:
            raise ActiveLearnError(f"{text!r} is not among the outcomes. {suggest(cell, known)}")
        if guessed and not text.isascii():
            raise ActiveLearnError(
                f"{text!r} would be a new class, but its letters are a guess, from {guessed}. "
                f"Name the sheet's encoding{flag('--encoding NAME')}, or list the outcomes."
            )
        label = natural(unicodedata.normalize("NFC", cell) if isinstance(cell, str) else cell, mark)
        if problem := rule.receive(label)[1].error:
            raise ActiveLearnError(problem)
    padded = isinstance(cell, str) and _PADDED.fullmatch(cell)
    doubtful = (padded or not listed) if isinstance(label, str) else (padded and not listed)
    if doubtful and not same_text(text, label):
        raise ActiveLearnError(
            f"{text!r} may mean {label!r}, or be another class. Write {label}, or list every "
            "label in outcomes."
        )
    return label
