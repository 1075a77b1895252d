"""Having trials answered: by an oracle's calls on a pool, or by a person at the terminal."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from activelearn.errors import ActiveLearnError, whole_number
from activelearn.log import Log
from activelearn.log.inbox import take_up
from activelearn.log.lock import sole_runner
from activelearn.log.runs import Ending, note_beginning, note_end
from activelearn.pool import choose_pool
from activelearn.pool.base import reason
from activelearn.pool.signals import Signalled, orderly_signals
from activelearn.study.running.calls import Outage, Run
from activelearn.study.running.interview import Interview, check_present
from activelearn.study.running.job import Job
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
    old_results_count: bool,
    retry_errors: bool = False,
) -> Iterator[Callable[[Job], Ending]]:
    """Check the oracle and take the study's lock, and yield a function that does a job."""
    retries = whole_number("retries", retries, least=0)
    if isinstance(oracle, Person):
        given = {"workers": workers != 1, "executor": executor is not None, "timeout": timeout}
        check_present(oracle, **given, retries=retries, retry_errors=retry_errors)
        with orderly_signals(), sole_runner(log.store):
            take_up(log)
            yield lambda job: _followed(log, job, Interview(log, oracle, job).go)
    else:
        space = log.latest_settings().space
        check_oracle(oracle, space.names)
        check_values(oracle, space)
        pool = choose_pool(oracle, workers, executor, timeout)
        with orderly_signals(), sole_runner(log.store):
            take_up(log)  # first: those answers came from the earlier oracle
            note_fingerprint(log, oracle, old_results_count)
            yield lambda job: _followed(
                log, job, partial(Run(log, pool, job, retries, retry_errors).go, progress)
            )


def _followed(log: Log, job: Job, go: Callable[[], Ending]) -> Ending:
    """Do a job, with its beginning and its end noted for whoever looks at the study."""
    run = note_beginning(log, job.target_error)
    try:
        ending = go()
    except (KeyboardInterrupt, SystemExit) as stop:
        name = signal.Signals(stop.args[0]).name if isinstance(stop, Signalled) else None
        note_end(log, run, "interrupted", name)
        raise
    except Exception as error:
        if isinstance(error, Outage):  # the summary has the last error
            note_end(log, run, "outage")
        else:
            said = str(error) if isinstance(error, ActiveLearnError) else reason(error)
            note_end(log, run, "error", said.partition("\n")[0])
        raise
    note_end(log, run, ending if job.only is None or ending == "quit" else "audited")
    return ending
