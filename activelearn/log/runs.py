"""Whether a run is going, and when and why the last one ended."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Literal, TypeAlias

from activelearn.errors import StorageError
from activelearn.log.lock import is_being_run
from activelearn.log.log import Log
from activelearn.log.store import now

Ending: TypeAlias = Literal["target", "budget", "calls", "exhausted", "quit"]
State: TypeAlias = Ending | Literal["going", "audited", "outage", "error", "interrupted", "killed"]
_CAUSES = {
    "budget": "the budget is spent",
    "calls": "it had made the calls asked for",
    "exhausted": "no untried point is left",
    "quit": "you ended it",
    "audited": "its audit's calls were made",
    "outage": "of too many errors in a row",
    "error": "of an error",
    "interrupted": "it was interrupted",
}


@dataclass(frozen=True)
class LastRun:
    """The latest run or audit. Times are UTC, in ISO 8601.

    Attributes
    ----------
    state : "going", or why it ended.
    began, ended : for a run that was killed, `ended` is the last time that it wrote.
    detail : the error that ended it, or the signal's name.
    target_error : the target that it had.
    """

    state: State
    began: str
    ended: str | None = None
    detail: str | None = None
    target_error: float | None = None

    def __str__(self) -> str:
        if self.ended is None:
            return f"A run is going. It began on {_local(self.began)}."
        if self.state == "killed":
            return (
                f"No run is going. The last one was cut off after {_local(self.ended)}: it was "
                "killed, or lost its computer or its file. Run again to resume."
            )
        why = cause(self.state, self.target_error)
        return f"The last run ended on {_local(self.ended)} because {why}" + (
            f": {self.detail.removesuffix('.')}." if self.detail else "."
        )


def cause(state: State, target_error: float | None) -> str:
    """The words that follow "because"."""
    target = f"the target error of {100 * (target_error or 0):g}%"
    if state == "target" and not target_error:
        return "the results leave its goal no more room than was asked for"
    if state == "target":
        return f"every class met {target}, by the estimate"
    return _CAUSES[state] + (f", before {target} was confirmed" if target_error else "")


def last_run(log: Log) -> LastRun | None:
    """A run that never noted its end is going for as long as it holds its lock."""
    store = log.store.original
    # In one transaction, so that the run cannot note its end between the two looks.
    with store.transaction():
        if (stored := store.get("run")) is None:
            return None
        run = LastRun(**stored)
        if run.state != "going" or is_being_run(store):
            return run
        return replace(run, state="killed", ended=max(run.began, log.last_call))


def note_beginning(log: Log, target_error: float | None) -> LastRun:
    run = LastRun("going", now(), target_error=target_error)
    with log.writing():
        log.store.put("run", asdict(run))
    return run


def note_end(log: Log, run: LastRun, state: State, detail: str | None = None) -> None:
    with suppress(StorageError), log.writing():  # then it reads as cut off
        log.store.put("run", asdict(replace(run, state=state, ended=now(), detail=detail)))


def _local(time: str) -> str:
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d at %H:%M:%S %Z}"
