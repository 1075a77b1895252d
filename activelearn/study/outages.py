"""Tells errors that cluster in time (a licence ran out) from those that belong to a region."""

import math

FIRST_LIMIT = 8
CHANCE = 1e-4


def streak_limit(answers: int, errors: int) -> int:
    """How many errors in a row are too unlikely, given the calls before them."""
    if answers == 0:
        return FIRST_LIMIT
    rate = (errors + 1) / (answers + errors + 2)
    return min(max(math.ceil(math.log(CHANCE) / math.log(rate)), 6), 20)


class Outages:
    """Follows an oracle's calls in the order in which they finished.

    `ids` are the trials whose errors say nothing about their place. `alarms` goes up each time
    that a streak grows by the limit, so a new run gets as many tries as the one that stopped.
    """

    def __init__(self) -> None:
        self.ids: set[int] = set()
        self.streak: list[int] = []
        self.alarms = 0
        self._answers = 0
        self._errors = 0

    def note(self, trial_id: int, *, answered: bool) -> None:
        limit = streak_limit(self._answers, self._errors)
        if answered:
            if len(self.streak) < limit:
                self._errors += len(self.streak)
            self._answers += 1
            self.streak = []
            return
        self.streak.append(trial_id)
        if len(self.streak) >= limit:
            self.ids.update(self.streak)
        if len(self.streak) % limit == 0:
            self.alarms += 1
