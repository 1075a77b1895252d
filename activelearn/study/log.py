"""The trials, as replayed from the store's events.

Memory changes only by reading committed events back, so it never runs ahead of the file, and
this process's events take the same road as any other's. The kinds of event:

    settings     settings             the study was made, or opened with other settings; if labels
                                      change, `relabelled` pairs each old one with its new ones
    audit        within, results, settings    the audit trials that follow belong together
    created      id, params, origin   a new trial; an audit's also has its `predicted` label
    oracle       fingerprint          what makes the calls that follow, by part
    started      id                   `run` began a call
    interrupted  id                   Ctrl-C ended it, so the attempt does not count
    retried      id                   the call erred, and the trial is pending again
    excused      id                   its error ended a run, and may belong to an outage
    told         id, outcome, error, by ("run" or "user"), and perhaps params and note
    undone       id                   a person took the answer back, and the trial is pending again
    cancelled    id

An event marked `undo` puts back what a trial held before a person's last change, params included.
A told event that is `spoiled` is an error that says nothing about its place. Any other keys of
created and told events are kept for whoever wrote them, in `Record.source` and `Record.extras`.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError
from activelearn.space import Space
from activelearn.study.outages import Outages
from activelearn.study.outcomes import Reading
from activelearn.study.settings import Settings
from activelearn.study.store import Event, Store
from activelearn.study.trial import Label, State, Telling, Trial

_CREATED_KEYS = ("kind", "id", "params", "origin", "predicted")
_TOLD_KEYS = ("kind", "id", "outcome", "error", "by", "params", "note")


def locate(space: Space, params: dict[str, Any]) -> Array | None:
    """The unit point, or None if the space has no place for it (a removed choice)."""
    # One at a time, so that rounding cannot depend on which trials are encoded together.
    try:
        point: Array = space.encode(params)[0]
    except ActiveLearnError:
        return None
    return point


def is_within(space: Space, point: Array | None) -> bool:
    """Whether a user's row keeps the bounds and the rules, with the tolerance that it is due."""
    return point is not None and bool(space.within(point[None])[0])


def can_ask(space: Space, point: Array | None) -> bool:
    """Whether a point is in the feasible region, as those that the study asks for must be."""
    if point is None or not is_within(space, point):
        return False
    if space.has_candidates:
        return bool(abs(space.domain.snap(point[None]) - point).max() <= 1e-8)
    return bool(space.domain.contains(point[None])[0])


@dataclass(slots=True)
class Record:
    """The log's own, changing view of a trial."""

    id: int
    params: dict[str, Any]
    origin: str
    point: Array | None
    state: State = "pending"
    reading: Reading = field(default_factory=Reading)
    attempts: int = 0
    unfinished: int = 0  # attempts since the last one that ended
    fingerprint: dict[str, str] = field(default_factory=dict)
    history: list[Telling] = field(default_factory=list)
    assumed: frozenset[str] = frozenset()  # parameters added since, which have their past values
    source: dict[str, Any] = field(default_factory=dict)
    extras: list[dict[str, Any]] = field(default_factory=list)  # one per telling
    revision: int = 0  # the count of its events, which shows that a view of it is out of date
    undoing: list[Event] = field(default_factory=list)  # one per change by a person, latest last

    @property
    def spoiled(self) -> bool:
        return self.state == "error" and bool(self.extras[-1].get("spoiled"))

    @property
    def note(self) -> str | None:
        return self.history[-1].note if self.history else None

    @property
    def spends(self) -> bool:
        return self.origin in ("run", "ask") and self.state != "cancelled"

    def restoring(self) -> Event:
        """The event that would bring back its present state."""
        event: Event = {"id": self.id, "params": self.params, "undo": True}
        if self.state in ("pending", "cancelled"):
            return event | {"kind": "undone" if self.state == "pending" else "cancelled"}
        last = self.history[-1]
        told = {"kind": "told", "outcome": last.outcome, "error": last.error, "note": last.note}
        return event | told | {"by": "user"} | ({"spoiled": True} if self.spoiled else {})

    def trial(self) -> Trial:
        """A copy that the user may do anything with."""
        label, value, error, _ = self.reading
        history = tuple(
            replace(told, outcome=deepcopy(told.outcome), params=dict(told.params))
            for told in self.history
        )
        return Trial(
            self.id,
            dict(self.params),
            self.state,
            label,
            deepcopy(value),
            self.note,
            self.origin,
            error,
            self.attempts,
            history,
        )


@dataclass
class AuditRecord:
    """A frozen map: by trial id, the point that was drawn and the label predicted there."""

    within: Label | None
    results: int
    settings: dict[str, Any]
    predictions: dict[int, tuple[dict[str, Any], Label]] = field(default_factory=dict)
    regrouped: bool = False  # outcomes have been merged or split since

    def relabel(self, pairs: list[tuple[Label, Label]]) -> None:
        """Follow a renaming. Anything but one name for another changes what counts as right."""
        names = dict(pairs)
        self.regrouped |= len(set(names.values())) < len(pairs)
        self.within = None if self.within is None else names.get(self.within, self.within)
        for trial_id, (params, label) in self.predictions.items():
            self.predictions[trial_id] = params, names.get(label, label)


class Log:
    """Look at it inside `reading` or `writing`, which bring it up to date."""

    settings: Settings

    def __init__(self, store: Store) -> None:
        self.store = store
        self._forget()

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self.store.transaction():
            self._catch_up()
            yield

    @contextmanager
    def writing(self) -> Iterator[list[Event]]:
        """Hold the write lock, and commit the events put in the list together or not at all."""
        with self.store.transaction(write=True):
            self._catch_up()
            events: list[Event] = []
            yield events
            self.store.append(events)

    @property
    def next_id(self) -> int:
        return len(self.records) + 1

    @property
    def remaining(self) -> int:
        return max(self.settings.budget - self.spent, 0)

    def objection(self) -> str | None:
        """Why the labels so far cannot be mapped, if they cannot."""
        return self.settings.rule.objection(self.counts)

    def find(self, trial_id: Any) -> Record:
        if isinstance(trial_id, Trial):
            raise ActiveLearnError(f"Pass the trial's id, trial.id ({trial_id.id}), not the trial.")
        # A DataFrame's row may hold the id as a float.
        is_number = isinstance(trial_id, Real) and not isinstance(trial_id, bool)
        if is_number and 1 <= trial_id <= len(self.records) and trial_id == int(trial_id):
            return self.records[int(trial_id) - 1]
        known = f"Ids run from 1 to {len(self.records)}" if self.records else "None was asked yet"
        raise ActiveLearnError(
            f"There is no trial with the id {trial_id!r}. {known}; "
            "use add for a result that was not asked for."
        )

    def _forget(self) -> None:
        self.version = 0
        self.records: list[Record] = []
        self.counts: Counter[Label] = Counter()
        self.audits: list[AuditRecord] = []
        self.spent = 0
        self.fingerprint: dict[str, str] = {}
        self.outages = Outages()

    def _catch_up(self) -> None:
        events = self.store.events_after(self.version)
        try:
            if any(event["kind"] == "settings" for _, _, event in events):
                # Every label and unit point may differ now, so all are derived afresh.
                events = self.store.events_after(0) if self.version else events
                self._forget()
                self.settings = Settings.stored(self.store)
            for number, time, event in events:
                self._apply(event, time)
                self.version = number
        except BaseException:
            self._forget()  # Ctrl-C may have left an event half applied
            raise

    def _apply(self, event: Event, time: str) -> None:
        kind = event["kind"]
        if kind == "settings":
            for audit in self.audits:
                audit.relabel(event.get("relabelled", []))
            return
        if kind == "oracle":
            self.fingerprint = event["fingerprint"]
            return
        if kind == "audit":
            self.audits.append(AuditRecord(event["within"], event["results"], event["settings"]))
            return
        if kind == "created":
            source = {k: v for k, v in event.items() if k not in _CREATED_KEYS}
            record = Record(event["id"], {}, event["origin"], None, source=source)
            self._place(record, event["params"])
            if "predicted" in event:
                self.audits[-1].predictions[record.id] = record.params, event["predicted"]
            self.records.append(record)
            self._count(record, 1)
            return
        record = self.records[event["id"] - 1]
        self._count(record, -1)
        self._remember(record, event)
        if "params" in event:
            self._place(record, event["params"])
        if kind == "started":
            record.attempts += 1
            record.unfinished += 1
            self.outages.begin(record.id)
        elif kind == "interrupted":
            record.attempts -= 1
            record.unfinished -= 1
            self.outages.drop(record.id)
        elif kind in ("retried", "undone"):
            record.state, record.reading, record.unfinished = "pending", Reading(), 0
            self.outages.drop(record.id)
        elif kind == "excused":
            self.outages.excuse(record.id)
        elif kind == "cancelled":
            record.state, record.reading = "cancelled", Reading()
            self.outages.drop(record.id)
        elif kind == "told":
            self._tell(record, event, time)
        self._count(record, 1)

    def _remember(self, record: Record, event: Event) -> None:
        record.revision += 1
        if event.get("undo"):
            del record.undoing[-1:]
        elif event["kind"] != "cancelled" and event.get("by") != "user":
            record.undoing.clear()
        elif record.origin != "add" or record.state != "pending":  # those never waited
            record.undoing.append(record.restoring())

    def _place(self, record: Record, params: dict[str, Any]) -> None:
        record.params = self.settings.completed(params)
        record.assumed = frozenset(record.params.keys() - params.keys())
        record.point = locate(self.settings.space, record.params)

    def _tell(self, record: Record, event: Event, time: str) -> None:
        outcome, error = event["outcome"], event["error"]
        note = event.get("note", record.note)
        record.history.append(Telling(outcome, error, record.params, note, time))
        record.extras.append({k: v for k, v in event.items() if k not in _TOLD_KEYS})
        record.reading = (
            Reading(error=error) if outcome is None else self.settings.rule.read(outcome)
        )
        record.state = "error" if record.reading.label is None else "done"
        if event["by"] == "run":
            self.outages.note(record.id, answered=record.state == "done" or error is None)
        else:
            self.outages.drop(record.id)
        record.unfinished = 0
        record.fingerprint = self.fingerprint if event["by"] == "run" else {}

    def _count(self, record: Record, sign: int) -> None:
        self.spent += sign * record.spends
        if (label := record.reading.label) is not None:
            self.counts[label] += sign
            if not self.counts[label]:
                del self.counts[label]
