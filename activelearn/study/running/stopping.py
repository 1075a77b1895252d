"""Whether a run has met its target. Checks only read, so they never change what is asked."""

from collections.abc import Callable
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from activelearn.errors import ActiveLearnError
from activelearn.log import Log
from activelearn.study.snapshot import Snapshot

if TYPE_CHECKING:
    from activelearn.maps import Map, Results

# Chosen, not derived: an estimate from few results, or at one lucky moment, must not stop a run.
LEAST_RESULTS, LEAST_PER_PARAMETER, LEAST_PER_CLASS = 20, 10, 5
CHECKS = 3  # in a row


def check_target(name: str, value: object) -> float | None:
    if value is None:
        return None
    if isinstance(value, Real) and 0 < float(value) < 1:
        return float(value)
    raise ActiveLearnError(
        f"{name} must be a fraction between 0 and 1, such as 0.05 for 5%, not {value!r}."
    )


def spacing(results: int) -> int:
    """The number of results between two checks, chosen to overshoot by about 5% at most."""
    return max(5, results // 20)


class Target:
    """Earlier checks are refitted from the log, so a run in short pieces can stop as well."""

    def __init__(self, log: Log, error: float, snapshot: Callable[[], Snapshot]) -> None:
        self._log, self._error, self._snapshot, self._due = log, error, snapshot, 0

    def reached(self) -> bool:
        """False, at no cost, between checks."""
        from activelearn.decisions.history import first_results

        with self._log.reading():
            count = self._log.counts.total()
            if count < self._due or self._log.objection():
                return False
            now, seed_size = self._snapshot(), self._log.seed_size
        self._due = count + spacing(count)
        space, results = now.settings.space, now.results
        total = len(results.points)
        stages = [
            first_results(results, max(total - back * spacing(total), 0)) for back in range(CHECKS)
        ]
        earliest = stages[-1]
        answered, errored = (
            int(space.within(points).sum()) for points in (earliest.points, earliest.errored)
        )
        least = max(LEAST_RESULTS, LEAST_PER_PARAMETER * now.settings.free_dim, seed_size - errored)
        if answered < least or not _knows_every_class(earliest, results):
            return False
        # A number tells of the boundary from either side, and a label only from its own.
        if np.bincount(earliest.labels).min() < LEAST_PER_CLASS and not _of_numbers(now):
            return False
        for back, stage in enumerate(stages):
            if not self._met_by(now.map_of(stage)):
                # No stop is possible until this miss is older than all the checks.
                self._due = count + (CHECKS - back) * spacing(total)
                return False
        return self._met_by(now.map)  # the one that the summary will show

    def _met_by(self, map_: "Map") -> bool:
        from activelearn.decisions.error import estimated_error

        error = estimated_error(map_)
        return error is not None and max(error.by_class.values()) <= self._error


def _knows_every_class(then: "Results", now: "Results") -> bool:
    return len(then.classes) == len(now.classes) > 1


def _of_numbers(now: Snapshot) -> bool:
    if not now.results.numbers:
        return False
    classifier = now.map.classifier
    return classifier.has_posterior and not classifier.label_fits()


def check_room(value: object, log: Log) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ActiveLearnError(f"target_room must be a number above 0, not {value!r}.")
    if not log.latest_settings().goal:
        raise ActiveLearnError(
            "target_room is for a study with a goal. Give it one, or use target_error for the map."
        )
    return float(value)


class Room:
    """Whether the goal's answer can improve by no more than this, at two checks in a row."""

    def __init__(self, log: Log, room: float, snapshot: Callable[[], Snapshot]) -> None:
        self._log, self._room, self._snapshot, self._due = log, room, snapshot, 0

    def reached(self) -> bool:
        from activelearn.decisions.goals import progress
        from activelearn.decisions.history import first_results

        with self._log.reading():
            count = self._log.counts.total()
            if (
                count < max(self._due, self._log.seed_size + 2 * spacing(count))
                or self._log.objection()
            ):
                return False
            now = self._snapshot()
        self._due, possible = count + spacing(count), now.settings.rule.possible or ()
        earlier = first_results(now.results, len(now.results.points) - spacing(count))
        maps = now.map, now.map_of(earlier, final=True)
        rooms = (found.room if (found := progress(each, possible)) else None for each in maps)
        return all(room is not None and room <= self._room for room in rooms)
