"""Calls on the user's executor.

An executor cannot stop a task that has begun, and a crash breaks it. So each task starts a worker
process for its one call, and minds that.
"""

import os
import socket
import sys
import tempfile
from collections.abc import Callable, Mapping
from concurrent import futures
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from activelearn.pool.base import Finished, Pool, attempt, reason
from activelearn.pool.parcel import Parcel, pack, unseal
from activelearn.pool.receipts import Receipt
from activelearn.pool.signals import signals_deferred
from activelearn.pool.threads import environment, own_cores
from activelearn.pool.worker import Worker
from oracles.trees import is_alive

CLOSE_SECONDS = 5.0


def call_apart(
    parcel: Parcel,
    timeout: float,
    watch: Callable[[], Callable[[], bool]],
    variables: Callable[[], Mapping[str, str]],
    key: int,
    params: Mapping[str, Any],
    receipt: Receipt | None,
) -> Finished:
    """The task. `watch()` gives a function that says whether the call is still wanted."""
    with closing(Worker(parcel, watch(), variables())) as worker:
        return worker.call(key, params, receipt, timeout)


class Driver(NamedTuple):
    """Tasks on the driver's machine go on while it lives and its flag file is there and empty."""

    host: str
    pid: int
    flag: Path

    def watch(self) -> Callable[[], bool]:
        if self.host != socket.gethostname() or not self.flag.exists():
            return lambda: True
        try:
            process = psutil.Process(self.pid)
        except psutil.NoSuchProcess:
            return lambda: False

        def wanted() -> bool:
            with suppress(OSError):
                return is_alive(process) and self.flag.stat().st_size == 0
            return False

        return wanted


class FuturePool(Pool):
    """What executors and Dask clients have in common."""

    def __init__(self, function: Callable[..., object], executor: Any, workers: int) -> None:
        super().__init__(function, workers)
        self._executor = executor
        self._futures: dict[int, Any] = {}
        self._open = True

    @signals_deferred()
    def submit(self, key: int, params: Mapping[str, Any]) -> None:
        try:
            future = self._futures[key] = self._submit(key, params)
        except Exception as error:
            self._deliver(self._broken(key, error))
        else:
            future.add_done_callback(partial(self._collect, key))

    @signals_deferred()
    def close(self) -> None:
        self._open = False
        for future in self._futures.copy().values():
            with suppress(Exception):  # the executor may be gone
                future.cancel()

    def _submit(self, key: int, params: Mapping[str, Any]) -> Any:
        raise NotImplementedError

    def _collect(self, key: int, future: Any) -> None:
        try:
            call = self._read(self._result(future))
        except BaseException as error:  # a cancellation may be no Exception
            call = self._failed(key, error)
        self._futures.pop(key, None)
        if self._open or not call.mishap:
            self._deliver(call)

    def _result(self, future: Any) -> Any:
        return future.result()

    def _read(self, call: Finished) -> Finished:
        return unseal(call)

    def _failed(self, key: int, error: BaseException) -> Finished:
        if isinstance(error, futures.BrokenExecutor):
            return self._broken(key, error)
        return Finished(key, error=f"Its worker was lost ({reason(error)}).", mishap="lost")

    def _broken(self, key: int, error: BaseException) -> Finished:
        trouble = f"The executor takes no more calls ({reason(error)})."
        return Finished(key, error=trouble, mishap="broken")


class ThreadPool(FuturePool):
    """Calls in the executor's own threads: they share memory, and cannot be cut short."""

    def _submit(self, key: int, params: Mapping[str, Any]) -> Any:
        return self._executor.submit(attempt, self.function, key, params, self.receipts.get(key))

    def _read(self, call: Finished) -> Finished:
        return call


class ExecutorPool(FuturePool):
    _driver: Driver | None = None

    def __init__(
        self, function: Callable[..., object], executor: Any, workers: int, timeout: float
    ) -> None:
        super().__init__(function, executor, workers)
        self._parcel, self._timeout = pack(function), timeout

    def start(self, calls: int) -> None:
        handle, flag = tempfile.mkstemp(prefix="activelearn-")
        os.close(handle)
        self._driver = Driver(socket.gethostname(), os.getpid(), Path(flag))

    def close(self) -> None:
        super().close()
        if (driver := self._driver) is not None:
            driver.flag.write_text("stop")
            futures.wait(self._futures.copy().values(), CLOSE_SECONDS)
            driver.flag.unlink()
            self._driver = None

    def _submit(self, key: int, params: Mapping[str, Any]) -> Any:
        assert self._driver is not None
        watch = self._driver.watch
        # Of other executors, it is not known how many calls share a computer.
        local = isinstance(self._executor, futures.ThreadPoolExecutor | futures.ProcessPoolExecutor)
        variables = partial(environment, own_cores() // self._workers if local else sys.maxsize)
        request = variables, key, params, self.receipts.get(key)
        return self._executor.submit(call_apart, self._parcel, self._timeout, watch, *request)
