"""Where a study stands, in numbers and in plain words."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from activelearn.maps import Map
from activelearn.study.log import Log
from activelearn.study.trial import Label
from activelearn.study.wording import counted


@dataclass(frozen=True)
class Summary:
    """Where a study stands. `print` it for plain words.

    Attributes
    ----------
    budget, spent : calls allowed, and calls used or pending. Added results spend none.
    done, errors, pending, cancelled : the number of trials in each state.
    counts : the number of results, by label.
    shares : the fraction of the space that the map gives each label.
    dispersion : the radius of the largest ball without a result, each range counting as 1.
    estimated_error : the fraction of the space that the map may have wrong; None without a basis.
    last_error : the reason of the latest trial that gave no answer.
    problem : why the results cannot be mapped, if they cannot.
    """

    budget: int
    spent: int
    done: int
    errors: int
    pending: int
    cancelled: int
    counts: dict[Label, int]
    shares: dict[Label, float]
    dispersion: float | None
    estimated_error: float | None
    last_error: str | None
    problem: str | None

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON. Labels are values under "classes", since keys would lose their type."""
        fields = asdict(self)
        counts, shares = fields.pop("counts"), fields.pop("shares")
        fields["classes"] = [
            {"label": label, "count": n, "share": shares.get(label)} for label, n in counts.items()
        ]
        return fields

    def __str__(self) -> str:
        others = [
            counted(self.errors, "error") if self.errors else "",
            f"{self.pending:,} pending" if self.pending else "",
            f"{self.cancelled:,} cancelled" if self.cancelled else "",
        ]
        tally = ", ".join(filter(None, [counted(self.done, "result"), *others]))
        lines = [f"{tally}. Budget spent: {self.spent:,} of {self.budget:,}."]
        lines += [self.problem] if self.problem else self._about_the_map()
        if self.last_error:
            lines.append(f"The last error: {self.last_error}")
        return "\n".join(lines)

    def _about_the_map(self) -> list[str]:
        if not self.shares:
            return ["There is no map yet."]
        if len(self.shares) == 1:
            lines = [
                f"Only one outcome has been seen: {next(iter(self.shares))}. So there is no "
                "boundary yet, and no telling how good the map is.",
                "Another outcome may lie between the results, or beyond the bounds.",
            ]
        else:
            width = max(len(str(label)) for label in self.shares)
            lines = [
                f"  {label!s:{width}}  {_percent(share):>6} of the space "
                f"({counted(self.counts[label], 'result')})"
                for label, share in self.shares.items()
            ]
            lines.append(
                "It is too early to estimate how much of the map is wrong."
                if self.estimated_error is None
                else f"The map is estimated to be wrong on {_percent(self.estimated_error)} "
                "of the space."
            )
        if self.dispersion:
            lines.append(
                f"The widest gap between results has a radius of {self.dispersion:.2g}, where "
                "each parameter's range is 1. A region that fits in it could still be unseen."
            )
        return lines


def _percent(share: float) -> str:
    if share < 1e-4:
        return "<0.01%"
    return f"{share:.2%}" if min(share, 1 - share) < 0.01 else f"{share:.1%}"


def summarise(log: Log, chart: Map) -> Summary:
    """The log's counts, with the measures of `chart`, which was made from it."""
    states = Counter(record.state for record in log.records)
    errors = [record.reading.error for record in log.records if record.state == "error"]
    problem = log.objection()
    mapped = problem is None and len(chart.classes) > 0
    error = chart.estimated_error() if mapped and len(chart.classes) > 1 else None
    dispersion = chart.dispersion() if mapped else None
    return Summary(
        budget=log.settings.budget,
        spent=log.spent,
        done=states["done"],
        errors=states["error"],
        pending=states["pending"],
        cancelled=states["cancelled"],
        counts={label: log.counts[label] for label in log.settings.rule.ordered(log.counts)},
        shares={label: float(share) for label, share in chart.shares().items()} if mapped else {},
        dispersion=None if dispersion is None else float(dispersion),
        estimated_error=None if error is None else float(error),
        last_error=errors[-1] if errors else None,
        problem=problem,
    )
