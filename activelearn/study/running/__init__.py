"""Having trials answered: by an oracle's calls on a pool, or by a person at the terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from activelearn.errors import whole_number
from activelearn.log import Log
from activelearn.pool import choose_pool
from activelearn.pool.signals import orderly_signals
from activelearn.study.running.calls import Run
from activelearn.study.running.interview import Interview, check_present
from activelearn.study.running.job import Ending, Job
from activelearn.study.running.lock import sole_runner
from activelearn.study.running.oracle_checks import check_oracle, check_values, note_fingerprint
from oracles import Person


@contextmanager
def runner(
    log: Log,
    oracle: Callable[..., object] | Person,
    workers: int,
    executor: Any,
    timeout: float | None,
    retries: int,
    progress: bool | None,
    retry_errors: bool = False,
) -> Iterator[Callable[[Job], Ending]]:
    """Check the oracle and take the study's lock, and yield a function that does a job."""
    retries = whole_number("retries", retries, least=0)
    if isinstance(oracle, Person):
        given = {"workers": workers != 1, "executor": executor is not None, "timeout": timeout}
        check_present(oracle, **given, retries=retries, retry_errors=retry_errors)
        with orderly_signals(), sole_runner(log.store):
            yield lambda job: Interview(log, oracle, job).go()
    else:
        space = log.latest_settings().space
        check_oracle(oracle, space.names)
        check_values(oracle, space)
        pool = choose_pool(oracle, workers, executor, timeout)
        with orderly_signals(), sole_runner(log.store):
            note_fingerprint(log, oracle)
            yield lambda job: Run(log, pool, job, retries, retry_errors).go(progress)
