"""The run loop: ask, call, tell, until the calls are spent or going on would waste them."""

import inspect
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Literal, TypeAlias

from activelearn.errors import ActiveLearnError, RunStopped, warn
from activelearn.pool import Finished, Pool
from activelearn.study.log import Log, Record, is_inside
from activelearn.study.outcomes import Reading
from activelearn.study.progress import progress_bar
from activelearn.study.telling import finish
from activelearn.study.trial import Trial
from activelearn.study.wording import counted, name_trials

MAX_ATTEMPTS = 5
Ending: TypeAlias = Literal["target", "budget", "calls", "exhausted"]


def check_oracle(oracle: object, names: Sequence[str]) -> None:
    """Refuse an oracle that cannot be called with these parameters."""
    wanted = f"oracle({', '.join(f'{name}=...' for name in names)})"
    if not callable(oracle) or inspect.iscoroutinefunction(oracle):
        raise ActiveLearnError(
            f"The oracle must be a plain function, called as {wanted}, not {oracle!r}."
        )
    try:
        # A decorator may supply arguments of its own, so only the outermost signature counts.
        signature = inspect.signature(oracle, follow_wrapped=False)
    except (TypeError, ValueError):  # compiled functions may have none
        return
    try:
        signature.bind(**dict.fromkeys(names))
    except TypeError as error:
        raise ActiveLearnError(
            f"The oracle is called as {wanted}, but takes {signature}: {error}. "
            "Name its arguments after the parameters, or take **params."
        ) from None


class Run:
    """One call of `Study.run`, or of `Study.audit`.

    It carries out the pending trials that are `mine`, and then those from `ask`, if there is one,
    until there is `enough`. Calls that were asked for by then are still made.
    """

    def __init__(
        self,
        log: Log,
        pool: Pool,
        mine: Callable[[Record], bool],
        ask: Callable[[int], list[Trial]] | None = None,
        enough: Callable[[], bool] = lambda: False,
    ) -> None:
        self._log, self._pool, self._mine, self._ask, self._enough = log, pool, mine, ask, enough
        self._ending: Ending | None = None
        self._queue: deque[Trial] = deque()
        self._running: set[int] = set()
        self._in_hand: deque[Finished] = deque()
        self._unasked = 0
        self._alarms = 0
        self._warned = False

    def go(self, calls: int | None, batch_size: int, progress: bool | None) -> Ending:
        with closing(self._pool):
            total = self._plan(calls)
            with progress_bar(total, progress) as advance:
                try:
                    while self._fill_slots(batch_size):
                        self._in_hand.extend(self._pool.wait())
                        while self._in_hand:
                            advance(self._commit_next())
                        self._stop_if_wasteful()
                except KeyboardInterrupt:
                    self._leave_cleanly()
                    raise
        with self._log.reading():
            return self._ending or ("calls" if self._log.remaining else "budget")

    def _plan(self, calls: int | None) -> int:
        """Queue what an earlier run left pending, and return the number of calls to make."""
        log = self._log
        with log.reading():
            if objection := log.objection():
                raise RunStopped(objection)
            left = [r for r in log.records if self._mine(r) and r.state == "pending"]
        if outside := [record.id for record in left if not is_inside(record.point)]:
            with log.writing() as events:
                events += [{"kind": "cancelled", "id": trial_id} for trial_id in outside]
            warn(f"Cancelled unfinished calls outside the space: {name_trials(outside)}.")
        for record in left:
            if record.id in outside:
                continue
            if record.attempts >= MAX_ATTEMPTS:
                reason = f"The call was begun {record.attempts} times and never finished."
                finish(log, Finished(record.id, error=reason))
            elif calls is None or len(self._queue) < calls:
                self._queue.append(record.trial())
        with log.reading():
            self._alarms = log.outages.alarms
            possible = len(self._queue) + (log.remaining if self._ask else 0)
            budget = log.settings.budget
        if calls is not None and calls > possible:
            warn(
                f"The budget of {budget} leaves {counted(possible, 'call')}, not {calls}. "
                "Open the study with a larger budget to go on."
            )
        total = possible if calls is None else min(calls, possible)
        self._unasked = total - len(self._queue)
        return total

    def _fill_slots(self, batch_size: int) -> bool:
        """Begin calls while there is room, and say whether any is running."""
        while len(self._running) < self._pool.slots:
            if not self._queue and self._unasked:
                self._ask_more(min(batch_size, self._unasked))
            if not self._queue:
                break
            trial = self._queue.popleft()
            with self._log.writing() as events:
                if self._log.find(trial.id).state != "pending":  # told or cancelled meanwhile
                    continue
                events.append({"kind": "started", "id": trial.id})
            self._running.add(trial.id)
            self._pool.submit(trial.id, trial.params)
        return bool(self._running)

    def _ask_more(self, n: int) -> None:
        assert self._ask is not None
        if self._enough():
            self._ending, self._unasked = "target", 0
            return
        self._queue.extend(self._ask(n))
        self._unasked -= n
        if len(self._queue) < n:
            with self._log.reading():  # another process may have spent the budget
                self._ending = "exhausted" if self._log.remaining else "budget"
            self._unasked = 0

    def _commit_next(self) -> Reading:
        call = self._in_hand[0]
        reading = finish(self._log, call)
        self._running.discard(call.key)
        self._in_hand.popleft()
        if reading.misfit and not self._warned:
            self._warned = True
            warn(f"Trial {call.key} counts as an error, and its answer is kept. {reading.error}")
        return reading

    def _stop_if_wasteful(self) -> None:
        log = self._log
        with log.reading():
            if objection := log.objection():
                raise RunStopped(objection)
            if log.outages.alarms > self._alarms and (streak := log.outages.streak):
                last = log.find(streak[-1])
                left = log.remaining if self._ask else len(self._queue)
                raise RunStopped(
                    f"The run stopped after {len(streak)} errors in a row, to save the "
                    f"{counted(left, 'call')} left. Every result is kept, and these "
                    "errors are not part of the map. Mend the cause and run again. "
                    f"Trial {last.id} at {last.params} said:\n{last.reading.error}"
                )

    def _leave_cleanly(self) -> None:
        """After Ctrl-C: keep the answers in hand, and take back the attempts that were cut off."""
        with self._log.reading():
            unfinished = {i for i in self._running if self._log.find(i).state == "pending"}
        for call in self._in_hand:
            if call.key in unfinished:
                finish(self._log, call)
                unfinished.remove(call.key)
        with self._log.writing() as events:
            events += [{"kind": "interrupted", "id": i} for i in sorted(unfinished)]
