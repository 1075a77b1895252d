"""What the run loop needs of a pool."""

import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

MAX_REASON = 4000
POLL_SECONDS = 0.05


class Finished(NamedTuple):
    """One call's end: its answer, or the reason that it gave none.

    With a `mishap`, the call is not to blame: its worker was "lost", or the pool is "broken".
    """

    key: int
    answer: object = None
    error: str | None = None
    mishap: Literal["lost", "broken"] | None = None


class Pool(ABC):
    """Calls one function, at most `slots()` times at once.

    Calls that have ended wait in `ended` until the caller removes them, so that Ctrl-C cannot
    drop one on its way.
    """

    def __init__(self, workers: int = 1) -> None:
        self._workers = workers
        self.ended: deque[Finished] = deque()
        self._news = threading.Event()

    def slots(self) -> int:
        return self._workers

    def start(self, calls: int) -> None:  # noqa: B027
        """Get ready for this many calls, without blocking."""

    @abstractmethod
    def submit(self, key: int, params: Mapping[str, Any]) -> None:
        """Begin a call."""

    def wait(self) -> None:
        """Block until a call has ended, or it is time to look at `slots` again."""
        self._news.clear()
        if not self.ended:
            self._news.wait(0.5)

    @abstractmethod
    def close(self) -> None:
        """End whatever still runs. Those calls do not appear in `ended`."""

    def _deliver(self, call: Finished) -> None:
        self.ended.append(call)
        self._news.set()


def attempt(function: Callable[..., object], key: int, params: Mapping[str, Any]) -> Finished:
    try:
        return Finished(key, function(**params))
    except (Exception, SystemExit) as error:  # wrapped scripts give up with sys.exit
        return Finished(key, error=reason(error))


def reason(error: BaseException) -> str:
    """An exception's type and message. Of a long one, the start and the end."""
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    if len(text) <= MAX_REASON:
        return text
    head = MAX_REASON // 4
    return f"{text[:head]} [...] {text[head + 7 - MAX_REASON :]}"
