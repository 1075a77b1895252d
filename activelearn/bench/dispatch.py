"""Many runs on a pool, with progress on standard error."""

import sys
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from activelearn.bench.runs import Run
from activelearn.pool import Finished, Pool
from activelearn.study.guarding import orderly_signals
from activelearn.study.progress import new_bar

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


@contextmanager
def progress_of(total: int, show: bool | None) -> Iterator[Callable[[str], None]]:
    """Yield a function to call as each run ends: a bar where someone watches, else a line each."""
    bar = new_bar()
    bar.disable = show is False or not total or not bar.console.is_terminal
    task = bar.add_task("runs", total=total)

    def advance(text: str) -> None:
        bar.update(task, advance=1, description=text)
        if show and bar.disable:
            print(f"{bar.tasks[0].completed:.0f}/{total} {text}", file=sys.stderr, flush=True)

    if bar.disable:
        yield advance
    else:
        with bar:
            yield advance
