"""Calls on a Dask cluster."""

import logging
import math
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from uuid import uuid4

from activelearn.errors import ActiveLearnError
from activelearn.pool.base import Finished, reason
from activelearn.pool.executors import FuturePool, call_apart
from activelearn.pool.parcel import pack

CONNECT_SECONDS = 10.0
RECOUNT_SECONDS = 1.0


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A client of the Dask scheduler at `address`, such as "tcp://head-node:8786"."""
    try:
        import distributed
    except ImportError:
        raise ActiveLearnError(
            'A scheduler needs Dask, which is not installed: pip install "activelearn[cluster]"'
        ) from None
    mend = "Give the address that `dask scheduler` prints, such as tcp://head-node:8786."
    if not isinstance(address, str) or not address.strip():  # Dask would start its own cluster
        raise ActiveLearnError(f"{address!r} is no scheduler's address. {mend}")
    try:
        client = distributed.Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:
        raise ActiveLearnError(
            f"No Dask scheduler answers at {address} ({reason(error)}). {mend}"
        ) from None
    with client:
        yield client


def is_client(executor: object) -> bool:
    return "distributed" in sys.modules and isinstance(executor, sys.modules["distributed"].Client)


def _watch_task() -> Callable[[], bool]:
    """Dask marks a running task as cancelled when its client cancels it or dies."""
    import distributed

    worker = distributed.get_worker()
    key = worker.get_current_task()

    def wanted() -> bool:
        task = worker.state.tasks.get(key)
        closing = worker.status.name in ("closing", "closed", "failed")
        return task is not None and task.state != "cancelled" and not closing

    return wanted


class DaskPool(FuturePool):
    """With one worker, as many calls as the cluster has threads at the time."""

    def __init__(
        self, function: Callable[..., object], client: Any, workers: int, timeout: float
    ) -> None:
        super().__init__(client, workers)
        # In a partial, because Dask would search plain arguments for tasks and keys.
        self._task = partial(call_apart, pack(function), timeout, _watch_task)
        self._threads, self._counted = 0, -math.inf

    def slots(self) -> int:
        if self._workers > 1:
            return self._workers
        if time.monotonic() > self._counted + RECOUNT_SECONDS:
            with suppress(Exception):  # the calls themselves report a scheduler that has gone
                threads = sum(self._executor.nthreads(callback_timeout=CONNECT_SECONDS).values())
                if not threads and (self._threads or self._counted < 0):
                    logging.getLogger("activelearn").warning("Waiting for a Dask worker to join.")
                self._threads = threads
            self._counted = time.monotonic()
        return max(self._threads, 1)  # a waiting task is what wakes an adaptive cluster

    def _submit(self, key: int, params: Mapping[str, Any]) -> Any:
        task = partial(self._task, key, params, self.receipts.get(key))
        return self._executor.submit(task, key=f"activelearn-{uuid4().hex}", pure=False)

    def _result(self, future: Any) -> Any:
        """With no time limit, Dask would wait for ever on a client that is just being closed."""
        while not future.cancelled():
            try:
                return future.result(CONNECT_SECONDS)
            except TimeoutError:
                if future.status == "error" or self._executor.status != "running":
                    raise
        raise CancelledError

    def _failed(self, key: int, error: BaseException) -> Finished:
        if self._executor.status != "running":
            return self._broken(key, error)
        if isinstance(error, ImportError):
            trouble = f"A Dask worker lacks a package ({reason(error)}). Install it on every node."
            return Finished(key, error=trouble, mishap="broken")
        return super()._failed(key, error)
