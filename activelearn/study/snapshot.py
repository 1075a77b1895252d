"""All that a study holds at one moment, so that a running one gives a consistent report."""

from dataclasses import dataclass
from typing import Any

from activelearn.maps import Map
from activelearn.study.evidence import Evidence
from activelearn.study.facade import Study
from activelearn.study.summary import Summary, summarise
from activelearn.study.trial import Trial


@dataclass(frozen=True)
class Snapshot:
    evidence: Evidence
    map: Map
    model: Any
    summary: Summary
    trials: list[Trial]
    mapped: list[Trial]  # the trial behind each row of the map's results


def snapshot(study: Study) -> Snapshot:
    log = study._log
    with log.store.lock:
        evidence, map_ = study._latest()  # the log is not brought up to date again
        trials = [record.trial() for record in log.records]
        mapped = [
            trial
            for trial, record in zip(trials, log.records, strict=True)
            if record.state == "done" and record.point is not None
        ]
        return Snapshot(evidence, map_, study._model, summarise(log, map_), trials, mapped)
