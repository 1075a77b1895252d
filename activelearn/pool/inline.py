"""Calls in the caller's own process, where debuggers and closures work."""

from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

import psutil

from activelearn.pool.base import Pool, attempt
from activelearn.pool.trees import kill_trees


class InlinePool(Pool):
    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__()
        self._function = function
        self._waiting: deque[tuple[int, Mapping[str, Any]]] = deque()
        # Once per run: listing processes takes as long as a quick call.
        self._older_children = set(psutil.Process().children())

    def submit(self, key: int, params: Mapping[str, Any]) -> None:
        self._waiting.append((key, params))

    def wait(self) -> None:
        try:
            self.ended.append(attempt(self._function, *self._waiting.popleft()))
        except KeyboardInterrupt:
            kill_trees(set(psutil.Process().children()) - self._older_children)
            raise

    def close(self) -> None:
        self._waiting.clear()
