"""The trials as rows of text, with their notes and corrections."""

from dataclasses import dataclass
from itertools import pairwise

from activelearn.log.trials import Telling
from activelearn.study import Study, Trial
from activelearn.wording import show

ORIGINS = {"add": "added", "audit": "audit"}


@dataclass(frozen=True)
class Row:
    trial: Trial
    values: list[str]  # the parameters, and then any numbers that were measured
    origin: str
    corrections: list[str]


@dataclass(frozen=True)
class TrialTable:
    titles: list[str]
    rows: list[Row]


def trial_table(study: Study, trials: list[Trial] | None = None) -> TrialTable:
    space, trials = study.space, study.trials if trials is None else trials
    numbers = [_numbers(trial) for trial in trials]
    measured = list(dict.fromkeys(name for each in numbers for name in each))
    rows = [
        Row(
            trial,
            [
                *(show(trial.params.get(name)) for name in space.names),
                *(show(each.get(name)) for name in measured),
            ],
            ORIGINS.get(trial.origin, ""),
            [text for pair in pairwise(trial.history) if (text := _correction(*pair))],
        )
        for trial, each in zip(trials, numbers, strict=True)
    ]
    return TrialTable([*map(space.title, space.names), *measured], rows)


def _numbers(trial: Trial) -> dict[str, float]:
    if isinstance(trial.value, dict):
        return trial.value
    return {} if trial.value is None else {"value": trial.value}


def _correction(old: Telling, new: Telling) -> str | None:
    changes = []
    if (old.outcome, old.error) != (new.outcome, new.error):
        was = f"an error ({old.error})" if old.error else show(old.outcome)
        changes.append(f"the outcome was {was}")
    changes += [
        f"{name} was {show(value)}"
        for name, value in old.params.items()
        if new.params.get(name, value) != value
    ]
    if old.note and old.note != new.note:
        changes.append(f"the note was “{old.note}”")
    if not changes:
        return None
    return f"Until {new.time[:16].replace('T', ' ')} UTC, {'; '.join(changes)}."
