"""Calls on a Dask cluster."""

import logging
import math
import os
import sys
import time
from collections import Counter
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
from activelearn.pool.threads import environment, imposed_by_nanny, own_cores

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


def _host(address: str) -> str:
    return address.rpartition(":")[0]


def _environment(calls_by_host: Mapping[str, int], most: int) -> dict[str, str]:
    """For a call with its share of its worker's cores, and of its computer's."""
    import distributed

    worker = distributed.get_worker()
    threads = worker.state.nthreads
    on_host = calls_by_host.get(_host(worker.address), threads)
    cores = min(own_cores() // min(threads, most), (os.cpu_count() or 1) // min(on_host, most))
    return environment(cores, imposed_by_nanny() if worker.nanny else ())


class DaskPool(FuturePool):
    """With one worker, as many calls as the cluster has threads at the time."""

    def __init__(
        self, function: Callable[..., object], client: Any, workers: int, timeout: float
    ) -> None:
        super().__init__(function, client, workers)
        # In a partial, because Dask would search plain arguments for tasks and keys.
        self._task = partial(call_apart, pack(function), timeout, _watch_task)
        self._threads, self._counted = Counter[str](), -math.inf

    def slots(self) -> int:
        if time.monotonic() > self._counted + RECOUNT_SECONDS:
            with suppress(Exception):  # the calls themselves report a scheduler that has gone
                threads = Counter[str]()
                for address, n in self._executor.nthreads(callback_timeout=CONNECT_SECONDS).items():
                    threads[_host(address)] += n
                if not threads and (self._threads or self._counted < 0):
                    logging.getLogger("activelearn").warning("Waiting for a Dask worker to join.")
                self._threads = threads
            self._counted = time.monotonic()
        # At least one, as a waiting task is what wakes an adaptive cluster.
        return self._workers if self._workers > 1 else max(self._threads.total(), 1)

    def _submit(self, key: int, params: Mapping[str, Any]) -> Any:
        variables = partial(_environment, self._threads, self.slots())
        task = partial(self._task, variables, key, params, self.receipts.get(key))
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
