"""Calls on this machine: in the caller's own process, or in workers."""

import queue
import threading
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

import psutil

from activelearn.pool.base import Finished, Pool, attempt, reason
from activelearn.pool.parcel import pack, unseal
from activelearn.pool.threads import environment, own_cores
from activelearn.pool.worker import Worker
from oracles.trees import kill_trees


class InlinePool(Pool):
    """Debuggers and closures work here."""

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        self._waiting: deque[tuple[int, Mapping[str, Any]]] = deque()
        # Once per run: listing processes takes as long as a quick call.
        self._older_children = set(psutil.Process().children())

    def submit(self, key: int, params: Mapping[str, Any]) -> None:
        self._waiting.append((key, params))

    def wait(self) -> None:
        key, params = self._waiting.popleft()
        try:
            self.ended.append(attempt(self.function, key, params, self.receipts.get(key)))
        except KeyboardInterrupt:
            kill_trees(set(psutil.Process().children()) - self._older_children)
            raise

    def close(self) -> None:
        self._waiting.clear()


class ProcessPool(Pool):
    """A thread minds each worker, so timeouts hold while the driver thinks."""

    def __init__(self, function: Callable[..., object], workers: int, timeout: float) -> None:
        super().__init__(function, workers)
        self._parcel, self._timeout = pack(function), timeout
        self._requests: queue.SimpleQueue[tuple[int, Mapping[str, Any]] | None]
        self._requests = queue.SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._open = True

    def start(self, calls: int) -> None:
        for _ in range(at_once := min(calls, self._workers)):
            variables = environment(own_cores() // at_once)
            thread = threading.Thread(target=self._mind, args=(variables,), daemon=True)
            thread.start()
            self._threads.append(thread)

    def submit(self, key: int, params: Mapping[str, Any]) -> None:
        self._requests.put((key, params))

    def close(self) -> None:
        self._open = False
        for _ in range(self._workers):
            self._requests.put(None)
        for thread in self._threads:
            thread.join()

    def _mind(self, variables: Mapping[str, str]) -> None:
        try:
            worker = Worker(self._parcel, lambda: self._open, variables)
        except OSError:
            worker = None  # tried again for the first call, which can carry the reason
        while (request := self._requests.get()) is not None and self._open:
            try:
                if worker is None or worker.spent:
                    worker = Worker(self._parcel, lambda: self._open, variables)
                call = unseal(worker.call(*request, self.receipts.get(request[0]), self._timeout))
            except Exception as error:
                trouble = f"A worker could not be started ({reason(error)})."
                call = Finished(request[0], error=trouble, mishap="broken")
            if self._open or not call.mishap:
                self._deliver(call)
        if worker is not None:
            worker.close()
