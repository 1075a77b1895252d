"""The loop of asking and telling, with a person who answers. Each answer is stored at once."""

from collections import deque
from collections.abc import Callable, Iterable

from activelearn.errors import ActiveLearnError, StorageError
from activelearn.study import telling
from activelearn.study.changes import why_not
from activelearn.study.log import Log, Record, can_ask
from activelearn.study.running import Ending
from activelearn.study.trial import Trial
from activelearn.study.wording import counted, show_value
from oracles.person import Command, Person

HELP = (
    "Type each outcome, or: skip (leave it pending), spoiled (no result), undo (take back the\n"
    "last answer), quit. Every answer is saved at once."
)


def check_present(person: Person, **options: object) -> None:
    """Refuse to begin if nobody could answer, or with options that only machines can follow."""
    if given := [name for name, value in options.items() if value]:
        raise ActiveLearnError(f"{given[0]} does not apply when a person answers. Leave it out.")
    if not person.is_there():
        raise ActiveLearnError(
            "There is no terminal to ask at, and no input. Run this at a terminal, use ask and "
            "tell, or give an oracle: in a study file, an [oracle] section."
        )


class Interview:
    """Offers the pending trials that are `mine`, then those from `ask` until there is `enough`."""

    def __init__(
        self,
        log: Log,
        person: Person,
        mine: Callable[[Record], bool],
        ask: Callable[[int], list[Trial]] | None = None,
        enough: Callable[[], bool] = lambda: False,
    ) -> None:
        self._log, self._person = log, person
        self._mine, self._ask, self._enough = mine, ask, enough
        self._queue: deque[int] = deque()
        self._answered: list[int] = []

    def go(self, calls: int | None, batch_size: int) -> Ending:
        with self._log.reading():
            waiting = [r.id for r in self._log.records if r.state == "pending" and self._mine(r)]
        self._person.say(HELP)
        if waiting:
            self._person.say(f"\nStill pending: {counted(len(waiting), 'trial')}.")
        self._queue.extend(waiting)
        while True:
            left = batch_size if calls is None else calls - len(self._answered)
            ending: Ending | None = "calls" if left <= 0 else None
            if not ending and not self._queue:
                ending = self._ask_more(min(batch_size, left))
            if ending:
                if not (self._answered and self._person.takes_back() and self._undo()):
                    return ending
            elif not self._offer(self._queue.popleft()):
                return "quit"

    def _ask_more(self, n: int) -> Ending | None:
        with self._log.reading():
            remaining, space = self._log.remaining, self._log.settings.space
        if self._ask is None or not remaining:
            return "budget"
        if self._enough():
            return "target"
        if not (trials := self._ask(min(n, remaining))):
            return "exhausted"
        self._queue.extend(trial.id for trial in trials)
        if len(trials) > 1:  # a batch is made together, before any of it is looked at
            common = self._values(trials[0].id, space.shared)
            lines = [f"\nA batch of {len(trials)}{f', all at {common}' if common else ''}:"]
            own = [name for name in space.names if name not in space.shared]
            lines += [f"  {trial.id}: {self._values(trial.id, own)}" for trial in trials]
            self._person.say("\n".join(lines))
        return None

    def _values(self, trial_id: int, names: Iterable[str]) -> str:
        with self._log.reading():
            space, params = self._log.settings.space, self._log.find(trial_id).params
        return ", ".join(f"{name} = {show_value(space, name, params[name])}" for name in names)

    def _offer(self, trial_id: int) -> bool:
        """Deal with one trial, and say whether to go on."""
        with self._log.reading():
            record, space = self._log.find(trial_id), self._log.settings.space
        if record.state != "pending":  # a sheet was told meanwhile
            return True
        self._person.say(f"\nTrial {trial_id}: {self._values(trial_id, space.names)}")
        if not can_ask(space, record.point):
            self._person.say(f"It no longer fits the study. {why_not(space, record.params)}")
        answer = self._answer()
        if answer is Command.UNDO:
            self._queue.appendleft(trial_id)
            self._undo()
        elif answer not in (Command.SKIP, Command.QUIT):
            try:
                self._record(trial_id, answer)
            except StorageError:
                raise
            except ActiveLearnError as error:
                self._person.say(str(error))
                self._queue.appendleft(trial_id)
        return answer is not Command.QUIT

    def _answer(self) -> object:
        with self._log.reading():
            rule = self._log.settings.rule
            known = rule.outcomes or rule.ordered(self._log.counts)
        if rule.threshold is not None:
            return self._person.number("Value")
        if not rule.specs:
            return self._person.label(known, dict(rule.renamed), listed=bool(rule.outcomes))
        names = list(dict.fromkeys(spec.name for spec in rule.specs))
        numbers: dict[str, float] = {}
        while len(numbers) < len(names):
            number = self._person.number(names[len(numbers)])
            if number is Command.UNDO and numbers:
                numbers.popitem()
            elif isinstance(number, Command):
                return number
            else:
                numbers[names[len(numbers)]] = number
        return numbers

    def _record(self, trial_id: int, answer: object) -> None:
        if answer is Command.SPOILED:
            with self._log.writing() as events:
                told = {"kind": "told", "id": trial_id, "outcome": None, "by": "user"}
                events.append(told | {"error": "The run was spoiled.", "spoiled": True})
            label: object = "spoiled"
        else:
            label = telling.tell(self._log, trial_id, answer, None, None).label
        self._answered.append(trial_id)
        self._person.say(f"Saved: {label}.")

    def _undo(self) -> bool:
        if not self._answered:
            self._person.say("Nothing to undo. To correct an older result, tell it again.")
            return False
        trial_id = self._answered.pop()
        with self._log.writing() as events:
            events.append({"kind": "undone", "id": trial_id})
        self._queue.appendleft(trial_id)
        self._person.say(f"Took back the answer for trial {trial_id}.")
        return True
