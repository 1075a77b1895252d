"""Users' names, broken into lines that fit. Widths are in ems: multiples of the font's size."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile

from activelearn.plots.fonts import advance
from activelearn.wording import in_order

LINE = 1.25  # the height of a line, in ems
# A line may end after a space or a separator within a name, but not after a minus sign.
_WORDS = re.compile(r".+?(?: |(?<=\w)[_/-](?=[^\W\d])|$)")
_THAI_LEADING, _THAI_TRAILING = "เแโใไ", "ะาำๆ"  # vowels and signs that cling to a consonant
_VIRAMA = 9  # Unicode's combining class of the sign that joins two Indic consonants


def ems(inches: float, size: float) -> float:
    """A length as a width of text, at a font size in points."""
    return inches * 72 / size


def extent(text: str) -> tuple[float, float]:
    """The width and the height of a text that is already in lines."""
    lines = text.split("\n")
    return max(sum(map(advance, line)) for line in lines), LINE * len(lines)


def wrapped(text: object, width: float) -> str:
    """All of a text, with the dollar signs that would start a formula escaped."""
    return in_order("\n".join(_lines(_one_line(text), width))).replace("$", r"\$")


def fitted(names: Iterable[object], width: float, lines: int) -> list[str]:
    """Each name wrapped, and cut only if it needs more lines. No two come out alike."""
    whole = [_one_line(name) for name in names]
    texts = [_cut(name, whole, width, lines) for name in whole]
    counts = Counter(texts)
    return [
        wrapped(text, width) + (f" #{place}" if counts[text] > 1 else "")
        for place, text in enumerate(texts, 1)
    ]


def words_fit(text: object, width: float) -> bool:
    """Whether a text can be wrapped without breaking a word."""
    return all(extent(word.strip())[0] <= width for word in _words(_one_line(text)))


def _one_line(text: object) -> str:
    return " ".join(str(text).split())


def _words(text: str) -> list[str]:
    words: list[str] = []
    for word in _WORDS.findall(text):
        ideographs = any(unicodedata.name(letter, "").startswith("CJK") for letter in word)
        words += _clusters(word) if ideographs else [word]
    return words


def _clusters(word: str) -> list[str]:
    """The pieces that a reader sees as one character."""
    clusters: list[str] = []
    for letter in word:
        clings = unicodedata.category(letter)[0] == "M" or letter in f"{_THAI_TRAILING} ー、。)"
        last = clusters[-1][-1] if clusters else ""
        if last and (clings or last in _THAI_LEADING or unicodedata.combining(last) == _VIRAMA):
            clusters[-1] += letter
        else:
            clusters.append(letter)
    return clusters


def _lines(text: str, width: float) -> list[str]:
    lines = [""]
    for word in _words(text):
        for piece in [word] if extent(word.strip())[0] <= width else _clusters(word):
            if lines[-1] and extent((lines[-1] + piece).strip())[0] > width:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def _shared_start(name: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, name, other)))


def _cut(name: str, names: list[str], width: float, lines: int) -> str:
    """What is kept is the start, and the place where it departs from the name most like it."""
    if len(_lines(name, width)) <= lines:
        return name
    shared = max((_shared_start(name, other) for other in names if other != name), default=0)
    word_start = name.rfind(" ", 0, shared) + 1
    pieces = _clusters(name)
    departs = len(_clusters(name[: word_start if shared - word_start < 8 else shared]))
    for kept in range(min(len(pieces), int(3 * width * lines)), 2, -1):
        head = kept // 3
        if departs < kept // 2:
            parts = [*pieces[: kept - head], "…", *pieces[-head:]]
        else:
            start = min(departs, len(pieces) - kept + head)
            end = start + kept - head
            parts = [*pieces[:head], "…", *pieces[start:end], "…" * (end < len(pieces))]
        if len(_lines("".join(parts), width)) <= lines:
            return "".join(parts)
    return f"{pieces[0]}…"
