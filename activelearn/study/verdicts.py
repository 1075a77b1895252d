"""What an audit shows. It is derived from the log each time, so corrections reach it."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

from scipy.special import betaincinv

from activelearn.study.log import AuditRecord, Log, Record
from activelearn.study.outcomes import Rule
from activelearn.study.trial import Label
from activelearn.study.wording import counted

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Audit:
    """Random calls, held against the map as it was before them. `print` it for plain words.

    Attributes
    ----------
    ids : its trials.
    within : the predicted class that they were drawn from, or None for the whole space.
    results : how many results the audited map was made from.
    right, wrong, pending : the number of its trials of each kind.
    unanswered : errors, cancelled trials, and those carried out at another point.
    bound : with 95% confidence, the map was wrong on at most this fraction of where the calls
        were drawn, counting `unanswered` as wrong. None while any is pending, or if `outdated`.
    outdated : the space, threshold or specs have changed since, or outcomes were merged or split.
    """

    ids: tuple[int, ...]
    within: Label | None
    results: int
    right: int
    wrong: int
    unanswered: int
    pending: int
    bound: float | None
    outdated: bool

    def __str__(self) -> str:
        title = (
            f"Audit of the map from {counted(self.results, 'result')}, "
            f"as it was before trial {self.ids[0]}:"
        )
        calls = counted(len(self.ids), "random call")
        if self.outdated:
            return f"{title} no verdict, because the space or the classes have changed since."
        if self.bound is None:
            return f"{title} no verdict yet, with {self.pending:,} of {calls} pending."
        missed = ""
        if self.unanswered:
            missed = (
                f", and {self.unanswered:,} with no answer at the point drawn (counted as wrong)"
            )
        where = "the space" if self.within is None else f"what it called {self.within}"
        return (
            f"{title} {self.wrong:,} wrong in {calls}{missed}.\n"
            f"  With {CONFIDENCE:.0%} confidence, that map was wrong on at most "
            f"{math.ceil(self.bound * 10_000 - 1e-9) / 100:g}% of {where}."
        )


def upper_bound(wrong: int, n: int) -> float:
    """Clopper and Pearson's exact one-sided bound on a binomial rate."""
    return 1.0 if wrong == n else float(betaincinv(wrong + 1, n - wrong, CONFIDENCE))


def verdicts(log: Log) -> tuple[Audit, ...]:
    return tuple(_verdict(log, audit) for audit in log.audits)


def _verdict(log: Log, audit: AuditRecord) -> Audit:
    then = Rule.from_spec(audit.settings)
    outdated = audit.regrouped or _question(audit.settings) != _question(log.settings.spec())
    tally = Counter(
        _judge(log.find(trial_id), params, predicted, then)
        for trial_id, (params, predicted) in audit.predictions.items()
    )
    n = len(audit.predictions)
    return Audit(
        ids=tuple(audit.predictions),
        within=audit.within,
        results=audit.results,
        right=tally["right"],
        wrong=tally["wrong"],
        unanswered=tally["unanswered"],
        pending=tally["pending"],
        bound=None if outdated or tally["pending"] else upper_bound(n - tally["right"], n),
        outdated=outdated,
    )


def _judge(record: Record, params: dict[str, Any], predicted: Label, then: Rule) -> str:
    if record.state == "pending":
        return "pending"
    if record.state == "cancelled" or record.params != params:
        return "unanswered"
    label = record.reading.label
    if then.limits:  # the prediction was about the limits of that time
        label = then.read(record.history[-1].outcome).label
    return "unanswered" if label is None else "right" if label == predicted else "wrong"


def _question(settings: dict[str, Any]) -> object:
    """What decides where random points fall, and which label is right there."""
    space, rule = settings["space"], Rule.from_spec(settings)
    ranges = {
        name: spec | {"unit": None, "values": set(spec.get("values", ()))}
        for name, spec in space["parameters"].items()
        if name not in space["fixed"]
    }
    specs = {(spec.name, spec.sign, spec.bound) for spec in rule.specs}
    region = space["fixed"], set(space["constraints"]), space["mixture"], space["candidates"]
    return ranges, region, rule.threshold, specs
