"""What one call of `Study.run` or `Study.audit` is to do, whoever answers."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from activelearn.log import Trial


class Job(NamedTuple):
    """Carry out the pending trials, and then those from `ask` until there is `enough`."""

    ask: Callable[[int, str], list[Trial]] | None = None  # takes their number and origin
    enough: Callable[[], bool] | None = None
    calls: int | None = None
    batch_size: int = 1
    only: Collection[int] | None = None  # an audit's trials
    target_error: float | None = None  # what `enough` waits for
