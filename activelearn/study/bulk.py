"""What a sheet needs of the log: all that was ever said of each trial, and events to add to it."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

from activelearn.study.log import Log, Record
from activelearn.study.store import Event


class Mark(Enum):
    """What a person may write in place of an outcome."""

    SPOILED = "spoiled"
    CANCELLED = "cancelled"


@dataclass(slots=True)
class Past:
    """A trial's points and answers, oldest first; the last of each holds now.

    An answer is a label, a number, a dict of numbers, a `Mark`, or None for none. `sheets` are the
    names and rows of the sheets that told it without an id.
    """

    record: Record
    points: list[dict[str, Any]]
    answers: list[Any]
    sheets: list[dict[str, Any]]


def pasts(log: Log) -> list[Past]:
    """One for each trial, in the order of the ids. Call it inside a transaction."""
    planned, cancelled = {}, set()
    for _, _, event in log.store.events_after(0):
        if event["kind"] == "created":
            planned[event["id"]] = event["params"]
        elif event["kind"] == "cancelled":
            cancelled.add(event["id"])
    found = []
    for record in log.records:
        points = [planned[record.id], *(told.params for told in record.history), record.params]
        points = [{k: point.get(k, v) for k, v in record.params.items()} for point in points]
        answers: list[Any] = [Mark.CANCELLED] if record.id in cancelled else []
        for told, extras in zip(record.history, record.extras, strict=True):
            answers.append(Mark.SPOILED if extras.get("spoiled") else _answer(log, told.outcome))
        if record.state in ("pending", "cancelled"):
            answers.append(Mark.CANCELLED if record.state == "cancelled" else None)
        sheets = [extras["sheet"] for extras in record.extras if "sheet" in extras]
        found.append(Past(record, points, answers, sheets))
    return found


def _answer(log: Log, outcome: Any) -> Any:
    rule = log.settings.rule
    reading = rule.read(outcome)
    if reading.misfit:
        return outcome
    return reading.value if rule.limits else reading.label


def created(trial_id: int, params: dict[str, Any]) -> Event:
    return {"kind": "created", "id": trial_id, "params": params, "origin": "add"}


def answered(trial_id: int, answer: Any, **details: Any) -> Event:
    """`details` are params, note and sheet; None leaves one out."""
    if answer is Mark.CANCELLED:
        return {"kind": "cancelled", "id": trial_id}
    event = {"kind": "told", "id": trial_id, "outcome": answer, "error": None, "by": "user"}
    if answer is Mark.SPOILED:
        event |= {"outcome": None, "error": "The run was spoiled.", "spoiled": True}
    return event | {key: value for key, value in details.items() if value is not None}


def tag_of(log: Log) -> str:
    """The short mark that tells this study's rows from another's."""
    with log.store.transaction():
        return str(log.store.get("tag"))
