"""Calls in the caller's own process, where debuggers and closures work."""

from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

from activelearn.pool.base import Finished, reason


class InlinePool:
    slots = 1

    def __init__(self, function: Callable[..., object]) -> None:
        self._function = function
        self._waiting: deque[tuple[int, Mapping[str, Any]]] = deque()

    def submit(self, key: int, params: Mapping[str, Any]) -> None:
        self._waiting.append((key, params))

    def wait(self) -> list[Finished]:
        key, params = self._waiting.popleft()
        try:
            return [Finished(key, self._function(**params))]
        except (Exception, SystemExit) as error:  # wrapped scripts give up with sys.exit
            return [Finished(key, error=reason(error))]

    def close(self) -> None:
        self._waiting.clear()
