"""Results coming in: checked, then committed, and shown if they cannot be."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from activelearn.errors import ActiveLearnError, StorageError, warn
from activelearn.pool import Finished
from activelearn.study.bulk import Mark, answered
from activelearn.study.log import Log, Record, locate
from activelearn.study.outcomes import MAX_CLASSES, Reading, split_answer
from activelearn.study.store import Event
from activelearn.study.trial import Trial


class Conflict(ActiveLearnError):
    """What a person acted on has changed since they saw it."""


def tell(
    log: Log,
    trial_id: int,
    answer: object,
    params: Mapping[str, Any] | None,
    note: str | None,
    seen: int | None = None,
) -> Trial:
    """`seen`, here and below, is the revision that the trial must still have."""
    with log.store.lock:
        with _in_hand(log, trial_id, params, answer), log.writing() as events:
            record = as_seen(log, trial_id, seen)
            if answer is Mark.SPOILED:
                event = answered(record.id, answer, note=note)
            else:
                event = _from_user(log, record.id, answer, note, replaces=record.reading)
            if params is not None:
                moved = log.settings.space.check({**record.params, **_by_name(params)})
                if moved != record.params:
                    event["params"] = moved
            if not _repeats(record, event):
                events.append(event)
            objected = log.objection()
        return _told(log, record.id, objected, placed="params" in event)


def add(log: Log, params: Mapping[str, Any], answer: object, note: str | None) -> Trial:
    with log.store.lock:
        with _in_hand(log, None, params, answer), log.writing() as events:
            space, trial_id = log.settings.space, log.next_id
            clean = space.check(_by_name(params))
            if locate(space, clean) is None:
                space.encode(clean)  # raises, naming the value that has no place
            events.append({"kind": "created", "id": trial_id, "params": clean, "origin": "add"})
            events.append(_from_user(log, trial_id, answer, note, replaces=Reading()))
            objected = log.objection()
        return _told(log, trial_id, objected, placed=True)


def cancel(log: Log, trial_id: int, seen: int | None = None) -> None:
    with log.writing() as events:
        record = as_seen(log, trial_id, seen)
        if record.state == "cancelled":
            return
        if record.state != "pending" and record.origin != "add":
            raise ActiveLearnError(
                f"Trial {record.id} has been carried out, so it cannot be cancelled. "
                "To correct its outcome, tell it again."
            )
        events.append({"kind": "cancelled", "id": record.id})


def undo(log: Log, trial_id: int, seen: int | None = None) -> None:
    """Take back a person's last change to a trial. The history keeps it."""
    with log.writing() as events:
        record = as_seen(log, trial_id, seen)
        if not record.undoing:
            raise ActiveLearnError(f"Trial {record.id} has no change to undo.")
        event = dict(record.undoing[-1])
        if event["params"] == record.params:
            del event["params"]
        events.append(event)


def as_seen(log: Log, trial_id: int, seen: int | None) -> Record:
    record = log.find(trial_id)
    if seen is not None and seen != record.revision:
        raise Conflict(f"Trial {record.id} has changed since it was shown.")
    return record


def finish(log: Log, call: Finished) -> Reading:
    """Commit whatever an oracle answered, even if the study cannot read it."""
    outcome, error = (None, call.error) if call.error else split_answer(call.answer)
    with _in_hand(log, call.key, None, error or outcome), log.writing() as events:
        reading = Reading(error=error) if error else log.settings.rule.read(outcome)
        events.append(_event(call.key, outcome, reading, "run"))
    return reading


def _event(trial_id: int, outcome: Any, reading: Reading, by: str) -> Event:
    if reading.error and not reading.misfit and not isinstance(outcome, dict):
        outcome = None  # NaN and blanks hold nothing that the reason does not
    return {"kind": "told", "id": trial_id, "outcome": outcome, "error": reading.error, "by": by}


def _from_user(log: Log, trial_id: int, answer: object, note: object, replaces: Reading) -> Event:
    outcome, error = split_answer(answer)
    reading = Reading(error=error) if error else log.settings.rule.read(outcome)
    if reading.misfit:
        raise ActiveLearnError(f"{reading.error} Nothing was recorded.")
    others = log.counts - Counter([] if replaces.label is None else [replaces.label])
    if reading.label is not None and reading.label not in others and len(others) >= MAX_CLASSES:
        raise ActiveLearnError(
            f"The outcome {outcome!r} was not recorded: a map holds at most {MAX_CLASSES} "
            "classes. Merge some or, for numbers, give threshold=NUMBER."
        )
    event = _event(trial_id, outcome, reading, "user")
    if note is not None:
        event["note"] = str(note)
    return event


def _by_name(params: Any) -> dict[str, Any]:
    if not hasattr(params, "keys"):  # a DataFrame's row is no Mapping, but will do
        raise ActiveLearnError(f"params must be a dict of values by name, not {params!r}.")
    return dict(params)


def _repeats(record: Record, event: Event) -> bool:
    if record.state in ("pending", "cancelled") or "params" in event:
        return False
    last = record.history[-1]
    told = (event["outcome"], event["error"], event.get("note", last.note))
    return told == (last.outcome, last.error, last.note)


def _told(log: Log, trial_id: int, objected: str | None, *, placed: bool) -> Trial:
    with log.reading():
        record, objection = log.find(trial_id), log.objection()
    if placed and (reasons := log.settings.space.misfits(record.params)):
        warn(f"Trial {record.id} lies outside the region, and is kept. {' '.join(reasons)}")
    if objection and not objected:
        warn(objection)
    return record.trial()


@contextmanager
def _in_hand(log: Log, trial_id: Any, params: object, answer: object) -> Iterator[None]:
    try:
        yield
    except StorageError as error:
        what = "a new trial" if trial_id is None else f"trial {trial_id}"
        if params is None:
            params = next((r.params for r in log.records if r.id == trial_id), "its asked point")
        raise StorageError(
            f"{error}\nThis result was NOT saved: {what} at {params} gave {answer!r}. "
            f"Keep it, and {'add' if trial_id is None else 'tell'} it once the file can be written."
        ) from error
