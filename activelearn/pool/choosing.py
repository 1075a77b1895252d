"""Which pool a run's arguments ask for."""

import math
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from numbers import Real

from activelearn.errors import ActiveLearnError, warn, whole_number
from activelearn.pool.base import Pool
from activelearn.pool.cluster import DaskPool, is_client
from activelearn.pool.executors import ExecutorPool, ThreadPool
from activelearn.pool.local import InlinePool, ProcessPool

MAX_LOCAL_WORKERS = 512
MAX_WORKERS = 10_000


def choose_pool(
    function: Callable[..., object], workers: int, executor: object, timeout: float | None
) -> Pool:
    """A pool that has started nothing yet. With an executor, one worker means all that it has."""
    most = MAX_LOCAL_WORKERS if executor is None else MAX_WORKERS
    workers = whole_number("workers", workers, most=most)
    seconds = _seconds(timeout)
    if executor is None:
        if workers == 1 and timeout is None:
            return InlinePool(function)
        return ProcessPool(function, workers, seconds)
    if is_client(executor):
        return DaskPool(function, executor, workers, seconds)
    if not isinstance(executor, Executor):
        raise ActiveLearnError(
            "executor must be a concurrent.futures executor or a Dask client, such as "
            f"Client(cluster) or Client(address), not {executor!r}."
        )
    if workers == 1:
        workers = _capacity(executor)
    if isinstance(executor, ThreadPoolExecutor) and timeout is None:
        return ThreadPool(function, executor, workers)
    return ExecutorPool(function, executor, workers, seconds)


def _seconds(timeout: object) -> float:
    if timeout is None:
        return math.inf
    if isinstance(timeout, Real) and not isinstance(timeout, bool) and float(timeout) > 0:
        return float(timeout)
    raise ActiveLearnError(f"timeout must be a number of seconds above 0, not {timeout!r}.")


def _capacity(executor: Executor) -> int:
    # There is no public way to ask. The standard library and loky keep it here.
    if isinstance(size := getattr(executor, "_max_workers", None), int):
        return size
    warn(f"The size of {executor!r} is unknown, so calls go one at a time. Pass workers=N.")
    return 1
