"""Finding the answer in a program's output: the last line, a pattern's group or a JSON field."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from oracles.errors import ProgramError, shown
from oracles.output import Output
from oracles.values import NO_NUMBER, Label, as_label, as_number, parse_number

LARGEST_JSON = 20_000_000  # bytes
_BEFORE_GROUP = re.compile(r"(?:\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?(?!P<)|[^(\\\[])*", re.DOTALL)
_GOES_ON = re.compile(r"(?:\d|[.,]\d|\.?[EeDdQq][+-]?\d|[+-]\d{3}(?![\d.])|\.?#)")
_BEGAN_EARLIER = re.compile(r"(?:\d[.,]?|\d\.?[EeDd][+-]?|(?<![\w-])[-−.]|\d-)\Z")


@dataclass(frozen=True)
class Reader:
    pattern: str | Mapping[str, str] | None
    field: str | Mapping[str, str] | None
    numeric: bool
    outcomes: Sequence[Label] | None

    def check(self) -> None:
        if self.pattern is not None and self.field is not None:
            raise ValueError("`pattern` reads text and `field` reads JSON. Give only one.")
        if self.pattern is None:
            return
        for text in [self.pattern] if isinstance(self.pattern, str) else self.pattern.values():
            if (groups := compiled("pattern", text).groups) != 1:
                raise ValueError(
                    f"The pattern '{text}' has {groups} groups. It needs one, around the answer, "
                    r"as in 'peak\s*=\s*(\S+)'. Write other groups as (?:...), and brackets as \(."
                )

    def read(self, output: Output) -> Label | dict[str, float]:
        if self.field is not None:
            document = _last_json(output)
            if not isinstance(self.field, str):
                return _numbers({n: _field(document, path) for n, path in self.field.items()})
            value = _field(document, self.field)
        elif self.pattern is None:
            value = output.last_line()
        elif isinstance(self.pattern, str):
            value = _last_group(output, self.pattern)
        else:
            return _numbers({n: _last_group(output, text) for n, text in self.pattern.items()})
        if isinstance(value, str) and ("\ufffd" in value or "\0" in value):
            raise output.undecodable()
        return as_number(value) if self.numeric else as_label(value, self.outcomes)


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


def _numbers(values: Mapping[str, object]) -> dict[str, float]:
    numbers = {}
    for name, value in values.items():
        try:
            numbers[name] = as_number(value)
        except ProgramError as error:
            raise ProgramError(f"{name}: {error}") from None
    return numbers


def _last_group(output: Output, pattern: str) -> str:
    match = output.last_match(compiled("pattern", pattern))
    if match is None or match[1] is None:
        raise ProgramError(
            f"The pattern '{pattern}' matches nothing in {output.name}, which ends: "
            + shown(output.end(160).strip())
        )
    if parse_number(match[1]) is not None:
        _refuse_part_of_a_number(match)
        _refuse_earlier_iteration(output, pattern, match)
    return match[1]


def line_of(match: re.Match[str]) -> str:
    before = match.string[max(match.start() - 80, 0) : match.start()].rpartition("\n")[2]
    after = match.string[match.end() : match.end() + 120].partition("\n")[0]
    return shown((before + match[0] + after).strip())


def _refuse_part_of_a_number(match: re.Match[str]) -> None:
    """`([\\d.]+)` takes 1.5 from 1.5D+03, and 1 from 1,5."""
    text, (start, end) = match.string, match.span(1)
    before = text[max(start - 4, 0) : start]
    # A comma that the pattern itself asks for is a separator.
    separated = before.endswith(",") and match.start() < start
    cut_before = match[1][0] not in "+- \t" and not separated and _BEGAN_EARLIER.search(before)
    separated = text[end : end + 1] in ",+-" and match.end() > end
    cut_after = not match[1][-1].isspace() and not separated and _GOES_ON.match(text, end)
    if cut_before or cut_after:
        raise ProgramError(
            f"The pattern takes {match[1]!r}, which is only part of a number, from "
            rf"{line_of(match)}. Write its group as (\S+)."
        )


def _refuse_earlier_iteration(output: Output, pattern: str, match: re.Match[str]) -> None:
    """`x = ([\\d.]+)` passes over a last `x = NaN`, and would answer with the line before it."""
    lead = _BEFORE_GROUP.match(pattern)
    if lead is None or not re.search(r"(?<!\\)[^\W\d]", lead[0]):
        return
    missed = NO_NUMBER + (r"|[+-]?\.?\d" if pattern.endswith(")") else "")
    try:
        wider = re.compile(rf"{lead[0]}[ \t]*(?:{missed})", re.MULTILINE)
    except re.error:  # the group is inside another
        return
    last = output.last_match(wider, after=match)
    if last and not match.re.match(last.string, last.start()):
        raise ProgramError(
            f"The last value is in {line_of(last)}, which the pattern '{pattern}' cannot read."
        )


def _last_json(output: Output) -> Any:
    """All of the output, or else the last object that begins a line, after the solver's talk."""
    text = output.end(LARGEST_JSON)
    start = 0 if re.match(r"\s*\[\s*[\[{]|\s+\{", text) else text.rfind("\n{") + 1
    for candidate in (text, text[start:].lstrip()):
        try:
            document, end = json.JSONDecoder().raw_decode(candidate)
        except ValueError as error:
            problem = str(error)
            continue
        if isinstance(document, dict | list) and not re.search(r"(?m)^\s*\{", candidate[end:]):
            return document
        problem = "it does not end with one object"
    raise ProgramError(
        f"No JSON of up to 20 MB was found in {output.name} ({problem}). To read text, give "
        f"`pattern`. It ends: {shown(text[-160:].strip())}"
    )


def _field(document: Any, path: str) -> Any:
    """A key, or keys and list positions joined by dots."""
    if isinstance(document, dict) and path in document:
        return document[path]
    for key in path.split("."):
        try:
            document = document[int(key) if isinstance(document, list) else key]
        except (LookupError, TypeError, ValueError):
            has = shown(list(document) if isinstance(document, dict) else document)
            raise ProgramError(
                f"The JSON has no field {path!r}: {key!r} is not in {has}."
            ) from None
    return document
