"""The log as the floors below see it: unit points and class codes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from activelearn.arrays import Array
from activelearn.maps import Results
from activelearn.study.log import Log, Record
from activelearn.study.settings import Settings


@dataclass(frozen=True)
class Evidence:
    """A snapshot to think about without holding a lock.

    `retired` points are never proposed again, and say nothing about their place.
    """

    settings: Settings
    results: Results
    pending: Array
    retired: Array
    memo: Any


def gather(log: Log) -> Evidence:
    groups: dict[str, list[Record]] = {"done": [], "pending": [], "error": [], "cancelled": []}
    for record in log.records:
        if record.point is not None:
            blameless = record.state == "error" and (
                record.id in log.outages.ids
                or record.spoiled
                or record.history[-1].error is None  # it had a label under earlier settings
            )
            groups["cancelled" if blameless else record.state].append(record)
    rule, dim = log.settings.rule, log.settings.space.dim
    points = {
        state: np.array([record.point for record in records], float).reshape(-1, dim)
        for state, records in groups.items()
    }
    readings = [record.reading for record in groups["done"]]
    labels = [reading.label for reading in readings if reading.label is not None]
    classes = rule.ordered(labels)
    codes = {label: code for code, label in enumerate(classes)}
    values = None
    if rule.limits:
        rows = [
            [value[limit.name] for limit in rule.limits] if isinstance(value, dict) else [value]
            for _, value, _, _ in readings
        ]
        values = np.array(rows, float).reshape(-1, len(rule.limits))
    results = Results(
        points=points["done"],
        labels=np.array([codes[label] for label in labels], int),
        classes=classes,
        errored=points["error"],
        values=values,
        limits=rule.limits,
        met=rule.met,
    )
    memo = log.store.get("memo")
    return Evidence(log.settings, results, points["pending"], points["cancelled"], memo)
