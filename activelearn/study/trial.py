"""One experiment, as users see it."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Label: TypeAlias = bool | int | float | str
State: TypeAlias = Literal["pending", "done", "error", "cancelled"]


@dataclass(frozen=True)
class Telling:
    """What was reported about a trial at one time (UTC, ISO 8601)."""

    outcome: Any
    error: str | None
    params: dict[str, Any]
    note: str | None
    time: str = field(compare=False)


@dataclass(frozen=True)
class Trial:
    """A snapshot of one experiment.

    Attributes
    ----------
    id : counts from 1.
    params : the parameters by name, in the user's units.
    state : "pending", "done", "error" or "cancelled".
    label : the class, once done.
    value : the number under a `threshold`, or the dict of numbers under `specs`.
    note : the user's own remark.
    origin : "run", "ask", "add" or "audit".
    error : why there is no label, in the state "error".
    attempts : how often `run` began the call, not counting Ctrl-C.
    history : every report, oldest first, each with outcome, error, params, note and time.
    """

    id: int
    params: dict[str, Any]
    state: State = "pending"
    label: Label | None = None
    value: float | dict[str, float] | None = None
    note: str | None = None
    origin: str = "ask"
    error: str | None = None
    attempts: int = 0
    history: tuple[Telling, ...] = field(default=(), repr=False)
