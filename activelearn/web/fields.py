"""What a person typed, as values. Numbers and labels are read as a sheet's cells are.

The whole page is one form, so that any button brings back all that was typed. A trial's fields
are named `ID.note`, `ID.label`, `ID.number.NAME` and `ID.used.NAME`.
"""

import json
from collections.abc import Mapping
from typing import Any, TypeAlias

from activelearn.errors import ActiveLearnError, about, suggest
from activelearn.log import Log, Mark, Record, Rule
from activelearn.maps.slices.request import check_at, check_axes
from activelearn.sheets.cells import natural, pick, read_number
from activelearn.space import Choice, Space
from activelearn.wording import fold

Form: TypeAlias = Mapping[str, str]

AXES = ("x", "y", "z")


def drafts(form: Form) -> dict[str, str]:
    """The fields worth showing again. A note counts only if it differs from the one shown."""
    return {
        name: text
        for name, text in form.items()
        if name not in ("csrf", "do", "asked", "handled")
        and not name.endswith(".note.shown")
        and text.strip() != form.get(f"{name}.shown", "")
    }


def whole(text: str, what: str) -> int:
    text = text.strip()
    if not (text.isdecimal() and len(text) < 10):
        raise ActiveLearnError(f"{what} must be a whole number, not {text!r}.")
    return int(text)


def encode(value: Any) -> str:
    """A label or a choice as a button's or an option's value, which keeps its type."""
    return json.dumps(value)


def values(form: Form, prefix: str, space: Space) -> dict[str, Any]:
    """The parameters whose fields are filled in."""
    found = {}
    for name, parameter in space.parameters.items():
        if text := form.get(f"{prefix}.{name}", "").strip():
            with about(name):
                if isinstance(parameter, Choice):
                    found[name] = _among(text, parameter.values)
                else:
                    found[name] = parameter.check(float(read_number(text, ".", parameter.unit)))
    return found


def answer(form: Form, log: Log, record: Record, button: str) -> Any:
    """The outcome from a button that names a label, or else from the trial's fields."""
    rule = log.settings.rule
    if rule.limits:
        return _numbers(form, rule, record)
    known = list(rule.outcomes or log.counts)
    text = form.get(f"{record.id}.label", "").strip()
    if button:
        label = _among(button, known)
        if text and pick(text, known, ".") != label:
            raise ActiveLearnError(
                f"You pressed {label!r}, but typed {text!r}. Press Record, or empty that field."
            )
        return label
    if not text:
        raise ActiveLearnError("Type the outcome, or press its button.")
    if (label := pick(text, known, ".")) is not None:
        return label
    if fold(text) in (mark.value for mark in Mark):
        raise ActiveLearnError(f"{text!r} is no outcome. Press its own button instead.")
    return natural(text, ".")


def view(form: Form, space: Space) -> tuple[list[str] | None, dict[str, Any]]:
    """The map's axes, and the values at which other parameters are held."""
    axes = [form[axis] for axis in AXES if form.get(axis)]
    at = values({k: v for k, v in form.items() if k.removeprefix("at.") not in axes}, "at", space)
    held = check_at(space, at)
    if axes:
        check_axes(space, axes, at, held)
    return axes or None, at


def _among(text: str, options: Any) -> Any:
    for option in options:
        if encode(option) == text:
            return option
    raise ActiveLearnError(f"{text} is no longer offered. {suggest(text, options)}")


def _numbers(form: Form, rule: Rule, record: Record) -> Any:
    """In a correction, an empty field keeps its number."""
    held = record.reading.value
    numbers: dict[str, Any] = dict.fromkeys(rule.optional)
    numbers |= held if isinstance(held, dict) else {} if held is None else {"value": held}
    for name in rule.numbers:
        if text := form.get(f"{record.id}.number.{name}", "").strip():
            with about(name):
                numbers[name] = float(read_number(text, "."))
        elif name not in numbers:
            raise ActiveLearnError(f"Fill in {name}, or press Spoiled if there is no result.")
    if all(numbers[name] is None for name in rule.numbers):
        raise ActiveLearnError("Fill in a number, or press Spoiled if there is no result.")
    return numbers if rule.specs else numbers["value"]
