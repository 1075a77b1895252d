"""An audit under a level: how often its label came, on each side of the map's contour.

A single result says little of a chance, and may rightly differ from the map. But calls at
independent, uniform points of a region give the label with the region's mean chance, so their
count is binomial, whatever the model.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from activelearn.log import Label
from activelearn.log.levels import Level
from activelearn.wording import counted

CONFIDENCE = 0.95  # by convention


def upper_bound(wrong: int, n: int) -> float:
    """The rate p at which P(Binomial(n, p) <= wrong) = 1 - CONFIDENCE (Clopper and Pearson)."""
    from scipy.special import betaincinv

    return 1.0 if wrong == n else float(betaincinv(wrong + 1, n - wrong, CONFIDENCE))


@dataclass(frozen=True)
class Rate:
    """Of `calls` made `inside` what the map called `label`, or outside it, `count` gave that label.

    Its mean chance there is at least `low`, and at most `high`, each with 95% confidence. Each
    bound counts the `unanswered` calls against itself.
    """

    label: Label
    level: float
    inside: bool
    calls: int
    count: int
    unanswered: int
    low: float
    high: float

    def told(self, where: str | None = None) -> str:
        where = where or f"Where the map said {'' if self.inside else 'other than '}{self.label}"
        missed = f", and {self.unanswered:,} gave no label there" if self.unanswered else ""
        low, high = math.floor(1000 * self.low) / 10, math.ceil(1000 * self.high) / 10
        return (
            f"{where}, {self.count:,} of {counted(self.calls, 'call')} gave {self.label}{missed}. "
            f"The true rate there is at least {low:g}% and at most {high:g}%, each with "
            f"{CONFIDENCE:.0%} confidence. {self._verdict}"
        )

    @property
    def _verdict(self) -> str:
        level = f"the level of {100 * self.level:.10g}%"
        if self.low < self.level <= self.high:
            return f"That does not settle whether it reaches {level}."
        reached = self.low >= self.level
        found = f"On average it {'reaches' if reached else 'is below'} {level}"
        return f"{found}, {'as' if reached == self.inside else 'against what'} the map said."


def rates(level: Level, calls: Sequence[tuple[Label, Label | None]]) -> tuple[Rate, ...]:
    """From each call's predicted label and its own, which is None if it gave none."""
    found = []
    for inside in (True, False):
        if labels := [own for said, own in calls if (said == level.label) == inside]:
            n, count, missed = len(labels), labels.count(level.label), labels.count(None)
            ends = 1 - upper_bound(n - count, n), upper_bound(count + missed, n)
            found.append(Rate(*level, inside, n, count, missed, *ends))
    return tuple(found)
