"""What the run loop needs of a pool."""

import queue
import signal
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from subprocess import CalledProcessError
from typing import Any, Literal, NamedTuple

from activelearn.pool.receipts import Receipt

MAX_REASON = 4000
POLL_SECONDS = 0.05
# The statuses of a process that was told to stop: as Python gives them, and SIGTERM as shells do.
TOLD_TO_STOP = (-signal.SIGTERM, -signal.SIGINT, 128 + signal.SIGTERM)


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
    drop one on its way. A call that has one of the `receipts` is on disk before that.
    """

    def __init__(self, function: Callable[..., object], workers: int = 1) -> None:
        self.function, self._workers = function, workers
        self.ended: deque[Finished] = deque()
        self.receipts: dict[int, Receipt | None] = {}
        # Not an Event: Ctrl-C can leave its lock held, and a thread that delivers would hang.
        self._news: queue.SimpleQueue[None] = queue.SimpleQueue()

    def slots(self) -> int:
        return self._workers

    def start(self, calls: int) -> None:  # noqa: B027
        """Get ready for this many calls, without blocking."""

    @abstractmethod
    def submit(self, key: int, params: Mapping[str, Any]) -> None:
        """Begin a call."""

    def wait(self) -> None:
        """Block until a call has ended, or it is time to look at `slots` again."""
        while not self._news.empty():
            self._news.get()
        if not self.ended:
            with suppress(queue.Empty):
                self._news.get(timeout=0.5)

    @abstractmethod
    def close(self) -> None:
        """End whatever still runs. Those calls do not appear in `ended`."""

    def _deliver(self, call: Finished) -> None:
        # For a call that timed out, crashed, or ran where the receipt's folder cannot be seen.
        _keep(call, self.receipts.get(call.key))
        self.ended.append(call)
        self._news.put(None)


def attempt(
    function: Callable[..., object], key: int, params: Mapping[str, Any], receipt: Receipt | None
) -> Finished:
    try:
        call = Finished(key, function(**params))
    except (Exception, SystemExit) as error:  # wrapped scripts give up with sys.exit
        call = Finished(key, error=reason(error), mishap="lost" if _was_stopped(error) else None)
    _keep(call, receipt)
    return call


def _keep(call: Finished, receipt: Receipt | None) -> None:
    if receipt is not None and not call.mishap:
        answer = call.answer
        receipt.write(answer, reason(answer) if isinstance(answer, BaseException) else call.error)


def _was_stopped(error: BaseException) -> bool:
    """Whether it goes back to a subprocess that was told to stop, as a queue does at walltime."""
    seen: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in seen:
        if isinstance(cause, CalledProcessError) and cause.returncode in TOLD_TO_STOP:
            return True
        seen.append(cause)
        cause = cause.__cause__ or cause.__context__
    return False


def reason(error: BaseException) -> str:
    """An exception's type and message. Of a long one, the start and the end."""
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    if len(text) <= MAX_REASON:
        return text
    head = MAX_REASON // 4
    return f"{text[:head]} [...] {text[head + 7 - MAX_REASON :]}"
