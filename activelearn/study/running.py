"""The run loop: ask, call, tell, until the calls are spent or going on would waste them."""

from collections import Counter, deque
from collections.abc import Callable
from typing import Literal, TypeAlias

from activelearn.errors import RunStopped, StorageError, warn
from activelearn.pool import Finished, Pool
from activelearn.study.log import Log, Record, can_ask
from activelearn.study.outcomes import Reading, split_answer
from activelearn.study.progress import progress_bar
from activelearn.study.telling import finish
from activelearn.study.trial import Trial
from activelearn.study.wording import counted, name_trials

MAX_ATTEMPTS = 5
Ending: TypeAlias = Literal["target", "budget", "calls", "exhausted", "quit"]
_RETRY = "retry_errors=True (--retry-errors) repeats them at no cost."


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
        retries: int = 0,
        retry_errors: bool = False,
    ) -> None:
        self._log, self._pool, self._mine, self._ask, self._enough = log, pool, mine, ask, enough
        self._retries, self._retry_errors = retries, retry_errors
        self._ending: Ending | None = None
        self._queue: deque[int] = deque()
        self._running: set[int] = set()
        self._errors_to_repeat: set[int] = set()
        self._retried: Counter[int] = Counter()
        self._advance: Callable[[Reading], None] = lambda reading: None
        self._unasked = 0
        self._since = 0
        self._warned = False
        self._outage: str | None = None
        self._trouble: Exception | None = None

    def go(self, calls: int | None, batch_size: int, progress: bool | None) -> Ending:
        total = self._plan(calls)
        try:
            self._pool.start(total)
            with progress_bar(total, progress) as self._advance:
                while self._step(batch_size):
                    pass
        except (KeyboardInterrupt, SystemExit):
            self._leave_cleanly()
            raise
        except StorageError as error:
            self._pool.close()
            for call in list(self._pool.ended):
                error.add_note(f"Not saved: trial {call.key} gave {call.error or call.answer!r}.")
            raise
        finally:
            self._pool.close()
        self._excuse_last_errors()
        if self._trouble or self._outage:
            raise self._trouble or RunStopped(self._outage)
        with self._log.reading():
            return self._ending or ("calls" if self._log.remaining else "budget")

    def _plan(self, calls: int | None) -> int:
        """Queue what earlier runs left undone, and return the number of calls to make."""
        log = self._log
        with log.reading():
            if objection := log.objection():
                raise RunStopped(objection)
            left = [r for r in log.records if self._mine(r) and r.state == "pending"]
            erred = [r for r in log.records if self._mine(r) and r.state == "error"]
            # An outage's errors first: they show soonest whether it is over.
            erred.sort(key=lambda record: record.id not in log.outages.ids)
            space = log.settings.space
        if outside := [record.id for record in left if not can_ask(space, record.point)]:
            with log.writing() as events:
                events += [{"kind": "cancelled", "id": trial_id} for trial_id in outside]
            warn(f"Cancelled unfinished calls outside the space: {name_trials(outside)}.")
        todo = []
        for record in left:
            if record.id in outside:
                continue
            if record.unfinished >= MAX_ATTEMPTS:
                reason = f"The call was begun {record.unfinished} times and never finished."
                finish(log, Finished(record.id, error=reason))
            else:
                todo.append(record.id)
        if self._retry_errors:
            repeats = [record.id for record in erred if can_ask(space, record.point)]
            self._errors_to_repeat.update(repeats)
            todo += repeats
        self._queue.extend(todo[:calls])
        with log.reading():
            self._since = log.outages.clock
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

    def _step(self, batch_size: int) -> bool:
        """Do the most urgent thing, and say whether there was one."""
        halted = self._trouble or self._outage  # calls in flight are still finished and kept
        free = 0 if halted else self._pool.slots() - len(self._running)
        if self._pool.ended:
            self._commit_next()
        elif free > 0 and self._queue:
            self._begin(free)
        elif free > 0 and self._unasked:
            try:
                self._ask_more(min(max(batch_size, free), self._unasked))
            except Exception as error:  # such as a fault in the user's strategy
                self._trouble = error
        elif self._running:
            self._pool.wait()
        else:
            return False
        return True

    def _begin(self, most: int) -> None:
        begun: list[tuple[int, dict[str, object]]] = []
        with self._log.writing() as events:
            while self._queue and len(begun) < most:
                record = self._log.find(self._queue.popleft())
                if record.state == "error" and record.id in self._errors_to_repeat:
                    events.append({"kind": "retried", "id": record.id})
                elif record.state != "pending":  # told or cancelled meanwhile
                    continue
                events.append({"kind": "started", "id": record.id})
                self._running.add(record.id)
                begun.append((record.id, dict(record.params)))
        for trial_id, params in begun:
            self._pool.submit(trial_id, params)

    def _ask_more(self, n: int) -> None:
        assert self._ask is not None
        if self._enough():
            self._ending, self._unasked = "target", 0
            return
        self._queue.extend(trial.id for trial in self._ask(n))
        self._unasked -= len(self._queue)
        # With shared parameters, a short batch only means that their values have run out.
        if len(self._queue) < (1 if self._log.settings.space.shared else n):
            with self._log.reading():  # another process may have spent the budget
                self._ending = "exhausted" if self._log.remaining else "budget"
            self._unasked = 0

    def _commit_next(self) -> None:
        call = self._pool.ended[0]
        reading = self._settle(call)
        self._running.discard(call.key)
        self._pool.ended.popleft()
        if reading is None:
            return
        self._advance(reading)
        if reading.misfit and not self._warned:
            self._warned = True
            warn(f"Trial {call.key} counts as an error, and its answer is kept. {reading.error}")
        with self._log.reading():
            if objection := self._log.objection():
                self._trouble = self._trouble or RunStopped(objection)
            if reading.label is None or self._outage or self._running:
                self._outage = self._describe_outage()

    def _settle(self, call: Finished) -> Reading | None:
        """Commit the call's result, or return None if the trial is to be called again."""
        if call.mishap == "broken":
            self._note("interrupted", [call.key])
            self._trouble = self._trouble or RunStopped(
                f"The run stopped. {call.error} Every result is kept, and the next run makes "
                "the unfinished calls at no cost."
            )
            return None
        if call.mishap == "lost":
            with self._log.reading():
                begun = self._log.find(call.key).unfinished
            if begun >= MAX_ATTEMPTS:
                reason = f"The call was begun {begun} times and never finished. {call.error}"
                return finish(self._log, Finished(call.key, error=reason))
        elif self._retried[call.key] < self._retries and self._gave_no_answer(call):
            self._retried[call.key] += 1
            self._note("retried", [call.key])
        else:
            return finish(self._log, call)
        self._queue.appendleft(call.key)
        return None

    def _gave_no_answer(self, call: Finished) -> bool:
        outcome, error = (None, call.error) if call.error else split_answer(call.answer)
        with self._log.reading():
            reading = Reading(error=error) if error else self._log.settings.rule.read(outcome)
        return reading.label is None and not reading.misfit

    def _note(self, kind: str, ids: list[int]) -> None:
        """Record an event for those of these trials that are still pending."""
        log = self._log
        with log.writing() as events:
            pending = [i for i in ids if i < log.next_id and log.find(i).state == "pending"]
            events += [{"kind": kind, "id": i} for i in pending if log.find(i).unfinished]

    def _describe_outage(self) -> str | None:
        log = self._log
        if not (streak := log.outages.alarm(self._since)):
            return None
        last = log.find(streak[-1])
        left = log.remaining if self._ask else len(self._queue)
        saving = f", to save the {counted(left, 'call')} left" if left else ""
        return (
            f"The run stopped after {len(streak)} errors in a row{saving}. Every result is kept, "
            "and these errors are not part of the map. Mend the cause and run again"
            f"{f'; {_RETRY}' if self._ask else '.'} "
            f"Trial {last.id} at {last.params} said:\n{last.reading.error}"
        )

    def _excuse_last_errors(self) -> None:
        with self._log.reading():
            ids = self._log.outages.doubtful() if self._log.outages.clock > self._since else []
        if not ids:
            return
        with self._log.writing() as events:
            events += [{"kind": "excused", "id": trial_id} for trial_id in ids]
        if self._ask:
            warn(
                f"The run ended on errors in a row ({name_trials(ids)}). They may be an outage, "
                f"so they are not part of the map; {_RETRY}"
            )

    def _leave_cleanly(self) -> None:
        """After Ctrl-C: keep the answers in hand, and take back the attempts that were cut off."""
        try:
            self._keep_in_hand()  # first, since ending the calls takes a moment
        finally:
            self._pool.close()
        self._keep_in_hand()
        self._note("interrupted", sorted(self._running))
        self._excuse_last_errors()

    def _keep_in_hand(self) -> None:
        while self._pool.ended:
            call = self._pool.ended[0]
            with self._log.reading():
                pending = self._log.find(call.key).state == "pending"
            if pending:
                self._settle(call)
            self._running.discard(call.key)
            self._pool.ended.popleft()
