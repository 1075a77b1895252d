"""The candidates that the map expects to pass."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from activelearn.maps.map import Map
from activelearn.space.domain import TOLERANCE
from activelearn.wording import counted, show

MOST_LISTED = 200  # chosen: some pages of a report
MOST_PRINTED = 10  # chosen: a part of a screen


@dataclass(frozen=True)
class Candidate:
    params: dict[str, Any]
    sure: float  # the chance that the map's label is right
    results: tuple[Any, ...]  # the labels that calls at this candidate gave

    @property
    def evidence(self) -> str:
        if self.results:
            return f"measured: {', '.join(map(str, self.results))}"
        return f"not tried; {'over 99%' if self.sure > 0.99 else f'{self.sure:.0%}'} sure"


@dataclass(frozen=True)
class Shortlist:
    """The map gives `label` to `count` of the `total` candidates. The surest are `listed`.

    A very long list is judged on a sample and on its results, and then `count` is not `exact`.
    """

    label: Any
    count: int
    total: int
    exact: bool
    listed: tuple[Candidate, ...]

    @property
    def headline(self) -> str:
        count = f"{'' if self.exact else 'about '}{self.count:,}"
        return f"The map says {self.label} for {count} of {counted(self.total, 'candidate')}"

    def __str__(self) -> str:
        shown = self.listed[:MOST_PRINTED]
        lines = [self.headline + (":" if shown else ".")]
        lines += [f"  {show(each.params)} ({each.evidence})" for each in shown]
        if self.count > len(shown):
            lines.append("  ... The report lists more, and predict gives the outcome of any.")
        return "\n".join(lines)


def shortlist(map_: Map) -> Shortlist | None:
    """None without a list of candidates, or before two outcomes have been seen."""
    space, results = map_.space, map_.results
    if not space.has_candidates or len(map_.classes) < 2:
        return None
    shares, total = map_.shares(), int(space.domain.size or 0)
    label = wanted(map_, shares)
    exact, rows = len(map_.probes) == total, map_.probes
    if not exact:
        rows = np.unique(np.vstack([rows, space.domain.snap(results.points)]), axis=0)
    rows = rows[map_.codes(rows) == map_.classes.index(label)]
    count = len(rows) if exact else max(round(shares[label] * total), len(rows))
    if not len(rows):
        return Shortlist(label, 0, total, exact, ())
    calls = KDTree(results.points).query_ball_point(rows, TOLERANCE, return_sorted=True)
    labels = [tuple(map_.classes[code] for code in results.labels[each]) for each in calls]
    sure = 1 - map_.doubt(rows)
    # Where outcomes scatter, one good result confirms nothing.
    confirmed = np.array([set(each) == {label} and not map_.random for each in labels])
    best = np.lexsort((-sure, ~confirmed))[:MOST_LISTED]
    listed = [
        Candidate(params, float(sure[row]), labels[row])
        for params, row in zip(space.decode(rows[best]), best, strict=True)
    ]
    return Shortlist(label, count, total, exact, tuple(listed))


def wanted(map_: Map, shares: dict[Any, float]) -> Any:
    """The level's label, or the one that means success or, where none says so, the rarest."""
    if (level := map_.results.level) and level.label in map_.classes:
        return level.label
    for label in map_.classes:
        if label == map_.results.met or label is True or str(label).casefold() == "pass":
            return label
    return min(shares, key=lambda label: (not shares[label], shares[label]))
