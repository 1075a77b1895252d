"""What the run loop needs of a pool."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol


class Finished(NamedTuple):
    """One call's end: its answer, or the reason that it gave none."""

    key: int
    answer: object = None
    error: str | None = None


class Pool(Protocol):
    """Calls one function, at most `slots` times at once."""

    slots: int

    def submit(self, key: int, params: Mapping[str, Any]) -> None:
        """Begin a call."""

    def wait(self) -> list[Finished]:
        """Block until at least one call has ended, and return those that have."""

    def close(self) -> None:
        """End whatever still runs."""


def reason(error: BaseException) -> str:
    """An exception's type and message."""
    return f"{type(error).__name__}: {error}".removesuffix(": ")
