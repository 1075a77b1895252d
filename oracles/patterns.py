"""The last match of a user's pattern, unless it is part of a number or an earlier iteration."""

import re
from contextlib import suppress
from typing import NamedTuple

from oracles.errors import ProgramError, shown
from oracles.numerals import NO_NUMBER, PRINTED, parse_number
from oracles.output import Output
from oracles.values import SPICE_SCALE

# What may follow the start of a number: more digits, an exponent, thousands, a power of ten,
# 1.#INF, an imaginary part or a scale. After a decimal point, an exponent needs no letter: 7.0+12.
_GOES_ON = re.compile(
    r"\d|[.,]\d|\.?[EeDdQq][+\-−]?\d| [EeDd][+-]\d|[ED] \d\d|[+-]\d{3}(?![\d.])|\.?#"
    r"|['’_\u00a0\u2009\u202f]\d{3}(?!\d)|\.? ?[x×*·] ?10(?:\^|\*\*|[⁻⁰¹²³⁴-⁹])|\*?\^[+-]?\d"
    r"|[+-][\d.]+(?:[Ee][+-]?\d+)?[ij]\b|\.[+-]\d+(?![\d.])|" + SPICE_SCALE
)
_BARE_EXPONENT = re.compile(r"[+-]\d+(?!\.?\d)")
_BEGAN_EARLIER = re.compile(r"(?:\d[.,]?|\d\.?[EeDd^][+-]?|(?<![\w-])[-−.]|\d\.?[-+])\Z")
_BEFORE_SIGNED_EXPONENT = re.compile(r"\d\.?[EeDd^]\Z")

# One piece of a regular expression: a bracket, or an atom with its quantifier.
_PIECE = re.compile(
    r"\((?:\?(?:P<\w+>|<?[=!]|[a-zA-Z-]*:|>)?)?"
    r"|(?:\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.)(?:(?:[*+?]|\{\d*,?\d*\})[?+]?)?",
    re.DOTALL,
)
_SPACE = re.compile(r"(?:\\? |\\[st]|\[(?: |\\[st])+\])(?:[*+?{].*)?")
_DIGITS = re.compile(r"(?:\\d|\[(?!\^).*(?:\\d|0-9).*\])[+*{].*")
# Any spacing, or none where that joins neither two words nor two numbers.
_ANY_SPACE = r"(?!(?<=\d)[\d.]|(?<=[^\W\d])[^\W\d])[ \t]*"
_VALUE = rf"{NO_NUMBER}|−?{PRINTED}"


def compiled(key: str, text: str) -> re.Pattern[str]:
    try:
        pattern = re.compile(text, re.MULTILINE)
    except re.error as error:
        raise ValueError(f"The {key} '{text}' is not a regular expression: {error}.") from None
    if "\b" in text:
        raise ValueError(f"The {key} {text!r} holds a backspace. Put it in 'single quotes'.")
    if key == "error_pattern" and pattern.search(""):
        raise ValueError(f"The {key} '{text}' matches empty text, so every call would be an error.")
    return pattern


def last_group(output: Output, pattern: str) -> str:
    match = output.last_match(compiled("pattern", pattern))
    if match is None or match[1] is None:
        raise ProgramError(
            f"The pattern '{pattern}' matches nothing in {output.name}, which ends: "
            + shown(output.end(160).strip())
        )
    lead, tail = _around_group(pattern)
    if parse_number(match[1], PRINTED) is not None:
        _refuse_part_of_a_number(match, tail)
    if later := _later_iteration(output, match, lead, tail):
        raise ProgramError(
            f"The last value is in {line_of(later)}, which the pattern '{pattern}' cannot read. "
            r"If that is an answer, allow any spacing and any value, as in 'E\s*=\s*(\S+)'."
        )
    return match[1]


def line_of(match: re.Match[str]) -> str:
    before = match.string[max(match.start() - 80, 0) : match.start()].rpartition("\n")[2]
    after = match.string[match.end() : match.end() + 120].partition("\n")[0]
    return shown((before + match[0] + after).strip())


def _refuse_part_of_a_number(match: re.Match[str], tail: list[str]) -> None:
    """`([\\d.]+)` takes 1.5 from 1.5D+03, and 1 from 1,5."""
    text, (start, end), taken = match.string, match.span(1), match[1]
    before, after = text[max(start - 4, 0) : start], text[end : end + 1]
    # A comma or a sign that the pattern itself asks for is a separator.
    separated = before.endswith((",", "+")) and match.start() < start
    earlier = _BEFORE_SIGNED_EXPONENT if taken[0] in "+-" else _BEGAN_EARLIER
    cut_before = not taken[0].isspace() and not separated and earlier.search(before)
    skips = "".join(tail).startswith((".", r"\S"))
    separated = match.end() > end and (after == "," or (after in "+-_'" and not skips))
    separated |= after.isalpha() and tail[:1] == [after] and tail[0] not in "EeDdQq"  # '(\d+)k'
    goes_on = _GOES_ON.match(text, end) or ("." in taken and _BARE_EXPONENT.match(text, end))
    if cut_before or (goes_on and not taken[-1].isspace() and not separated):
        raise ProgramError(
            f"The pattern takes {taken!r}, which is only part of a number, from "
            rf"{line_of(match)}. Write its group as (\S+)."
        )


class _Form(NamedTuple):
    """A line on each side of its value, without its spacing and with # for each other number."""

    before: str
    after: str


def _form(match: re.Match[str]) -> _Form:
    text, (start, end) = match.string, match.span(1)
    before = text[max(start - 500, 0) : start].rpartition("\n")[2]
    after = text[end : end + 500].partition("\n")[0]
    return _Form(*("".join(re.sub(_VALUE, "#", side).split()) for side in (before, after)))


def _later_iteration(
    output: Output, match: re.Match[str], lead: list[str], tail: list[str]
) -> re.Match[str] | None:
    """A value after the last match that the pattern passes over.

    `E = ([\\d.]+)` misses `E = NaN`, and `E =-166.667`, where the number has filled its field.
    So the text is searched again, with any spacing and any value.
    """
    named = any(piece[0].isalpha() for piece in lead)
    closing = ")" * sum((piece[0] == "(") - (piece[0] == ")") for piece in lead)
    loose_lead, loose_tail = _loosened(lead, starts=True), "" if closing else _loosened(tail)
    try:
        exact_lead = re.compile("".join(lead) + closing, re.MULTILINE)
        ending = re.compile(loose_tail, match.re.flags)
        value = rf"[ \t]*({_VALUE}|\S*)" if named else rf"[ \t]*({_VALUE}){loose_tail}"
        loose = re.compile(loose_lead + value + closing, re.MULTILINE)
    except re.error:  # such as a reference back to the group
        return None
    form, is_number = _form(match), parse_number(match[1], PRINTED) is not None
    # Unlike a unit after the group, a `$` does not say that a longer line holds something else.
    open_ended = named and all(piece == "$" or _SPACE.fullmatch(piece) for piece in tail)

    def is_missed(later: re.Match[str]) -> bool:
        text, found, there = later.string, later[1], _form(later)
        numeric, assigned = re.fullmatch(_VALUE, found), there.before.endswith(("=", ":"))
        same_line = text == match.string and "\n" not in text[match.end(1) : later.start(1)]
        if there.before == form.before and not same_line:
            if not (there.before or there.after or found.strip("*")):  # an overflow, or a rule
                return len(found) == len(_line(match))
            if there.after == form.after and (assigned or (numeric and is_number)):
                return True
            if open_ended and assigned and numeric and is_number and not form.after:  # a remark
                return True
            if assigned and not there.after and not text[later.end(1) :].strip():  # cut short
                return True
        if not (named and numeric and is_number):
            return False
        # The line differs elsewhere, as "final E =-166.667" does from "step 9 E = -166.5".
        if not exact_lead.match(text, later.start()):
            inside_word = re.match(r"\w\w", text[max(later.start() - 1, 0) : later.start() + 1])
            overflows = not found[0].isdigit() or len(found) > len(match[1])
            if inside_word or not (assigned and overflows):
                return False
        return bool(re.fullmatch(NO_NUMBER, found) or ending.match(text, later.end(1)))

    return next(filter(is_missed, output.matches_after(loose, match)), None)


def _line(match: re.Match[str]) -> str:
    start = match.string.rfind("\n", 0, match.start(1)) + 1
    return match.string[start:].partition("\n")[0]


def _around_group(pattern: str) -> tuple[list[str], list[str]]:
    """The pieces of a pattern before its one group, and after it."""
    pieces = _PIECE.findall(pattern)
    with suppress(StopIteration):
        start = next(i for i, piece in enumerate(pieces) if piece == "(" or piece[:4] == "(?P<")
        depth = 0
        for end in range(start, len(pieces)):
            depth += (pieces[end][0] == "(") - (pieces[end][0] == ")")
            if depth == 0:
                return pieces[:start], pieces[end + 1 :]
    return [], []


def _loosened(pieces: list[str], *, starts: bool = False) -> str:
    """The same, with any spacing, and with a sign, stars or NaN where it has digits."""
    loose: list[str] = []
    opened: list[str] = []
    for place, piece in enumerate(pieces):
        if piece[0] == "(":
            opened.append(piece)
        elif piece[0] == ")":
            opened = opened[:-1]
        # An indent before a name tells it from others, as in '^  E = '.
        indent = starts and all(p == "^" or _SPACE.fullmatch(p) for p in pieces[: place + 1])
        following = next((p for p in pieces[place:] if not _SPACE.fullmatch(p)), "(")
        if {"(?!", "(?<!"} & set(opened) or (indent and following[0].isalpha()):
            loose.append(piece)
        elif _SPACE.fullmatch(piece):
            if place and _SPACE.fullmatch(pieces[place - 1]):  # one choice for a run of spaces
                loose[-1] = f"(?:{piece}{loose[-1].removeprefix('(?:')}"
            else:
                loose.append(f"(?:{piece}|{_ANY_SPACE})")
        elif _DIGITS.fullmatch(piece):
            loose.append(f"(?:[+-]?{piece}|{NO_NUMBER})")
        else:
            loose.append("(?:" if piece == "(?<=" else piece)
    return "".join(loose)
