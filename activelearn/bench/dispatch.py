"""Many runs on a pool."""

from collections import Counter, deque
from collections.abc import Callable

from activelearn.bench.runs import Run
from activelearn.pool import Finished, Pool
from activelearn.pool.signals import orderly_signals

TRIES = 3  # for a run whose worker was lost through no fault of its own


def dispatch(pool: Pool, runs: list[Run], keep: Callable[[Run, Finished], None]) -> None:
    """Make every run, and hand each to `keep` as it ends, well or badly."""
    waiting, running = deque(range(len(runs))), 0
    tries: Counter[int] = Counter()
    with orderly_signals():
        try:
            pool.start(len(runs))
            while waiting or running:
                while waiting and running < pool.slots():
                    key = waiting.popleft()
                    tries[key] += 1
                    pool.submit(key, runs[key]._asdict())
                    running += 1
                pool.wait()
                while pool.ended:
                    call = pool.ended.popleft()
                    running -= 1
                    if call.mishap == "lost" and tries[call.key] < TRIES:
                        waiting.append(call.key)
                    else:
                        keep(runs[call.key], call)
        finally:
            pool.close()
