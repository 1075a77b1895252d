"""New trials: think without the write lock, then commit if no other trial came first."""

from contextlib import nullcontext
from itertools import count
from typing import Any

from activelearn.errors import ActiveLearnError, warn
from activelearn.maps import Map
from activelearn.strategies import next_points
from activelearn.study.evidence import gather
from activelearn.study.log import Log
from activelearn.study.trial import Trial
from activelearn.study.wording import counted

MAX_BATCH = 10_000
UNLOCKED_TRIES = 3
_WIDEN = "Widen the bounds or refine the steps"


def ask(log: Log, n: int, *, origin: str, model: Any, strategy: Any) -> list[Trial]:
    """Up to `n` pending trials. Only a person may ask past the budget."""
    for tries in count():
        # Among busy writers a slow thinker would lose for ever, so in the end it takes the lock.
        with log.store.transaction(write=True) if tries >= UNLOCKED_TRIES else nullcontext():
            answer = _try_asking(log, n, origin, model, strategy)
        if answer is not None:
            break
    assert answer is not None
    trials, notices = answer
    for notice in notices:
        warn(notice)
    return trials


def _try_asking(
    log: Log, n: int, origin: str, model: Any, strategy: Any
) -> tuple[list[Trial], list[str]] | None:
    with log.reading():
        if objection := log.objection():
            raise ActiveLearnError(objection)
        evidence, first, remaining = gather(log), log.next_id, log.remaining
        seed_size = log.store.get("seed_size")
    settings = evidence.settings
    n = min(n, remaining) if origin == "run" else n
    if n == 0:
        return [], []
    map_ = Map(settings.space, evidence.results, model, evidence.memo)
    points = next_points(
        map_,
        n,
        strategy=strategy,
        design=settings.design,
        seed=settings.seed,
        seed_size=seed_size,
        number=first,
        pending=evidence.pending,
        retired=evidence.retired,
        remaining=remaining,
        budget=settings.budget,
    )
    chosen = settings.space.decode(points) if len(points) else []
    trials = [Trial(first + i, params, origin=origin) for i, params in enumerate(chosen)]
    if trials:
        with log.writing() as events:
            if log.next_id != first or log.settings is not settings:
                return None
            log.store.put("memo", map_.memo)
            events += [
                {"kind": "created", "id": trial.id, "params": trial.params, "origin": origin}
                for trial in trials
            ]
    notices = []
    if 0 < len(trials) < n and settings.space.shared:
        if origin != "run":
            notices.append(
                f"The batch has {counted(len(trials), 'trial')}, not {n}: no other untried point "
                f"has the same {', '.join(settings.space.shared)}. Ask again for another batch."
            )
    elif len(trials) < n:
        notices.append(
            f"The space has run out: {counted(len(trials), 'untried point')} left, of {n} asked "
            f"for. {'Add candidates' if settings.space.has_candidates else _WIDEN} to go on."
        )
    if len(trials) > remaining:
        notices.append(
            f"This goes past the budget of {settings.budget}, by "
            f"{counted(len(trials) - remaining, 'more trial')}."
        )
    return trials, notices
