"""Tells errors that cluster in time (a licence ran out) from those that belong to a region.

A streak is a row of errors in the order in which the calls *began*. The order in which they end
misleads both ways when several run at once: slow answers from before an outage arrive in the
middle of it, and quick errors from a bad region arrive together.
"""

import math
from dataclasses import dataclass, field

# Chosen, not derived. A false alarm costs a restart, and a missed outage costs calls.
FIRST_LIMIT = 8  # errors in a row, while no call has answered and their rate is unknown
SHORTEST, LONGEST = 6, 20  # bounds on that number afterwards
CHANCE = 1e-4  # of a streak among independent errors, below which it is an outage
CHANCE_AT_THE_END = 1e-2  # laxer, since it stops no run


def error_rate(answers: int, errors: int) -> float:
    """Laplace's rule of succession."""
    return (errors + 1) / (answers + errors + 2)


def streak_limit(answers: int, errors: int) -> int:
    """The least k with rate**k <= CHANCE, at the error rate of the calls before the streak."""
    if answers == 0:
        return FIRST_LIMIT
    least = math.ceil(math.log(CHANCE) / math.log(error_rate(answers, errors)))
    return min(max(least, SHORTEST), LONGEST)


@dataclass(slots=True)
class Call:
    id: int
    end: int | None = None  # its place in the order of ending
    answered: bool = False
    excused: bool = False
    repeats_outage: bool = False


@dataclass
class Streak:
    limit: int
    rate: float
    calls: list[Call] = field(default_factory=list)
    over: bool = False  # a call that began later has answered


class Outages:
    """Follows an oracle's calls. `ids` are the trials whose errors say nothing of their place."""

    def __init__(self) -> None:
        self._begun: dict[int, Call] = {}
        self._running: dict[int, int] = {}
        self._ended: list[Call] = []
        self._latest: dict[int, Call] = {}
        self._starts = 0
        self._ids: set[int] | None = None

    @property
    def clock(self) -> int:
        return len(self._ended)

    def begin(self, trial_id: int) -> None:
        self.drop(trial_id)
        earlier = self._latest.get(trial_id)
        erred = earlier is not None and not earlier.answered
        if erred and trial_id not in self.ids:
            return  # a bad region's errors, repeated one after another, are no outage
        self._starts += 1
        self._begun[self._starts] = Call(trial_id, repeats_outage=erred)
        self._running[trial_id] = self._starts

    def drop(self, trial_id: int) -> None:
        """Forget a call that will not end."""
        if trial_id in self._running:
            del self._begun[self._running.pop(trial_id)]
            self._ids = None

    def note(self, trial_id: int, *, answered: bool) -> None:
        if trial_id not in self._running:
            if answered:
                self._latest.pop(trial_id, None)
            self.begin(trial_id)
        if trial_id in self._running:
            call = self._latest[trial_id] = self._begun[self._running.pop(trial_id)]
            call.end, call.answered = self.clock, answered
            self._ended.append(call)
            self._ids = None

    def excuse(self, trial_id: int) -> None:
        self._latest[trial_id].excused = True
        self._ids = None

    @property
    def ids(self) -> set[int]:
        if self._ids is None:
            calls = [call for call in self._ended if call.excused]
            for streak in self._streaks():
                if len(streak.calls) >= streak.limit:
                    calls += self._ended_during(streak)
                elif not streak.over:
                    calls += [call for call in streak.calls if call.repeats_outage]
            self._ids = {call.id for call in calls if self._latest[call.id] is call}
        return self._ids

    def alarm(self, since: int) -> list[int]:
        """A streak that goes on and has passed another multiple of its limit since that clock.

        So a new run gets as many tries as the one that stopped.
        """
        for streak in self._streaks():
            old = sum(call.end is not None and call.end < since for call in streak.calls)
            if not streak.over and len(streak.calls) // streak.limit > old // streak.limit:
                return [call.id for call in streak.calls]
        return []

    def doubtful(self) -> list[int]:
        """Errors at the end of a run: too few to raise the alarm, but unlikely to be chance."""
        calls = [
            call
            for streak in self._streaks()
            if not streak.over
            and len(streak.calls) > 1
            and streak.rate ** len(streak.calls) <= CHANCE_AT_THE_END
            for call in self._ended_during(streak)
        ]
        return sorted({call.id for call in calls if self._latest[call.id] is call} - self.ids)

    def _streaks(self) -> list[Streak]:
        streaks: list[Streak] = []
        answers = errors = settled = 0
        growing = False
        for call in self._begun.values():
            if call.end is not None and not call.answered:
                if not growing:
                    streaks.append(
                        Streak(streak_limit(answers, errors), error_rate(answers, errors))
                    )
                streaks[-1].calls.append(call)
                growing = True
                continue
            growing = False  # a call that still runs may yet answer
            if call.answered:
                answers += 1
                for streak in streaks[settled:]:
                    streak.over = True
                    if len(streak.calls) < streak.limit:
                        errors += sum(not each.excused for each in streak.calls)
                settled = len(streaks)
        return streaks

    def _ended_during(self, streak: Streak) -> list[Call]:
        """The streak, and the errors of older calls that the same outage cut off."""
        ends = [call.end for call in streak.calls if call.end is not None]
        first = min(ends)
        while first and not self._ended[first - 1].answered:
            first -= 1
        return [call for call in self._ended[first : max(ends) + 1] if not call.answered]
