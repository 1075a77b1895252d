"""The best setting: the least cost among the points that are, each alone, sure enough.

As for a window, a quick score guides the search, and the draws only choose how sure to be.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from activelearn.arrays import Array, one_thread
from activelearn.decisions.conditions import criterion
from activelearn.decisions.cost import Cost
from activelearn.decisions.criterion import place
from activelearn.decisions.focus import REFERENCES, Focus, Prize, no_boundary
from activelearn.decisions.optimiser import Optimiser
from activelearn.errors import ActiveLearnError
from activelearn.log.goals import check_confidence
from activelearn.maps import Map
from activelearn.space import Estimate, SetPoint, Space
from activelearn.space.objective import Objective

# All tried out.
SAFER = (0.0, 0.4, 1.0, 2.0, 4.0, 7.0, 11.0, 16.0, 22.0)  # scores above the confidence's, in turn
BOLDER = (-0.5, -1.5, -4.0, -9.0)
HALVINGS = 5  # between a setting that holds and one that fails
BOLD = (0.0, 0.8, -0.8)  # scores whose optima are among the references
# The powers of its worth by which a setting is chosen as a reference: alone, and under conditions.
SHARPNESS, SHARPER = 1, 6


def find_best(map_: Map, label: Any, **question: Any) -> SetPoint | str:
    """The best setting, or why none can be promised yet."""
    with one_thread():
        search = _optimiser(map_, np.random.default_rng(0), label, **question)
        lead = f"No setting that gives {label} can be promised yet"
        if isinstance(search, str):
            return f"{lead}: {search}"
        if (params := _promised(search)) is None:
            return f"{lead}: {_lacking(search)}"
        judge, objective = search.criterion, search.cost.objective
        (point,), sign = judge.space.encode(params), 1 if objective.minimised else -1
        costs = search.cost.drawn(point[None], np.random.default_rng(0))
        chances = judge.chances(point)
        low, value, high = np.sort(sign * np.quantile(costs, [0.025, 0.5, 0.975])).tolist()
        ends = np.quantile(chances, [0.025, 0.975]).tolist()
        chance = Estimate(judge.label, float(np.clip(chances, *ends).mean()), *ends)
        drivers = judge.drivers(point)
    params |= judge.held
    words = tuple((name, map_.space.show(name, x)) for name, x in params.items())
    stated = objective.text, objective.minimised, value, low, high, chance, judge.confidence
    return SetPoint(judge.label, params, *stated, judge.level, drivers, tuple(judge.remarks), words)


def check_objective(space: Space, minimise: Any, maximise: Any, numbers: list[str]) -> None:
    if not space.has_settings:
        raise ActiveLearnError(
            "Every parameter has a distribution or is fixed, so there is no setting to choose. "
            "Give one a range, with a tolerance if it varies."
        )
    Objective(minimise, maximise, space, numbers)


def _optimiser(
    map_: Map,
    rng: np.random.Generator,
    label: Any,
    minimise: Any = None,
    maximise: Any = None,
    confidence: float = 0.95,
    at: Mapping[str, Any] | None = None,
) -> Optimiser | str:
    """For a question, which is the arguments of `Study.best`; or why there can be no search."""
    confidence = check_confidence(confidence)
    check_objective(map_.space, minimise, maximise, list(map_.results.numbers))
    if reason := no_boundary(map_, label, at):
        return reason
    assert map_.classifier.posterior
    judge = criterion(map_, map_.classifier.posterior, label, confidence, at)
    if (cost := Cost(judge, minimise, maximise)).lacking:
        return f"too few results have measured {' and '.join(cost.lacking)}. Run more experiments."
    search = Optimiser(judge, cost, rng)
    if not np.isfinite(search.costs).any():
        return f"{cost.objective.text} has no value at any setting that `at` and the rules allow."
    return search


def _promised(search: Optimiser) -> dict[str, Any] | None:
    """Move along the optima to where one only just holds."""
    judge, usual = search.criterion, float(ndtri(search.criterion.confidence))
    tried: dict[bytes, bool] = {}

    def holds(point: Array) -> bool:
        made = judge.space.encode(search.params(point))
        if made.tobytes() not in tried:
            tried[made.tobytes()] = judge.failures(made) <= judge.allowed
        return tried[made.tobytes()]

    failed = None
    for extra in SAFER:
        row = search.optimum(usual + extra, wander=not extra)
        if holds(held := search.points[row]):
            break
        if search.scores[row] < usual + extra:
            return None
        failed = held
    else:
        return None
    for extra in BOLDER if failed is None else ():
        row = search.optimum(usual + extra, wander=False)
        if not holds(bolder := search.points[row]):
            failed = bolder
            break
        held = bolder
    for _ in range(0 if failed is None else HALVINGS):
        middle = search.boxes.makeable(search.boxes.whole, (held + failed)[None] / 2)
        if not len(middle) or search.cost(middle)[0] >= search.cost(held[None])[0]:
            break
        held, failed = (middle[0], failed) if holds(middle[0]) else (held, middle[0])
    return search.params(held)


def _lacking(search: Optimiser) -> str:
    judge, point = search.criterion, search.points[search.scores.argmax()]
    sure = 1 - judge.failures(point[None]) / judge.count
    return (
        f"the likeliest place is near {place(judge.space, point)}, and the map is {sure:.0%} sure "
        f"that it {judge.claim}. {judge.mends(sure)}"
    )


def best_possible(map_: Map, **question: Any) -> float | None:
    """The objective's best value that the results do not yet rule out."""
    with one_thread():
        rng = np.random.default_rng(0)
        if isinstance(search := _optimiser(map_, rng, **question), str):
            return None
        confidence = search.criterion.confidence
        search.optimum(least := -float(ndtri(confidence)))
        if not (possible := search.scores >= least).any():
            return None
        costs = search.cost.drawn(search.points[possible], rng)
        lowest = float(np.quantile(costs, 1 - confidence, axis=0).min())
        return lowest if search.cost.objective.minimised else -lowest


def focus(map_: Map, rng: np.random.Generator, **question: Any) -> Focus | None:
    """Settings by their expected improvement, times their chance of passing.

    That is the rule of Schonlau, Welch and Jones (1998), against the best that can be promised.
    """
    if isinstance(search := _optimiser(map_, rng, **question), str):
        return None
    usual, cost = float(ndtri(search.criterion.confidence)), search.cost
    row = search.optimum(usual)
    to_beat = search.costs[row] if search.scores[row] >= usual else None
    for least in BOLD:
        search.optimum(least, wander=not least)
    usable = np.isfinite(search.costs)
    points, scores, costs = search.points[usable], search.scores[usable], search.costs[usable]
    if to_beat is None:
        worth, to_beat = np.exp((log_ndtr(scores) - log_ndtr(scores).max()) / 2), costs.max()
        to_beat += np.ptp(costs) or 1.0  # anything is better than nothing
    else:
        worth = np.maximum(to_beat - cost.drawn(points, rng, 16), 0).mean(axis=0) * ndtr(scores)
    if not (count := min(np.count_nonzero(worth), REFERENCES)):
        return None
    # Without replacement, in the order of drawing (the Gumbel trick).
    logs = np.log(worth / worth.max() + 1e-300)
    rows = np.argsort(-SHARPNESS * logs - rng.gumbel(size=len(logs)))[:count]
    if (sides := search.criterion.sides(points[rows])) is not None:
        prize = Prize(to_beat - costs[rows], sides, -cost.slopes(points[rows]))
        return Focus(points[rows], worth[rows], cost.latents, prize=prize)
    odds = np.exp(SHARPER * logs)
    rows = rng.choice(len(odds), REFERENCES, p=odds / odds.sum())
    critical = search.criterion.critical(points[rows], rng)
    return Focus(critical, np.full(len(rows), 1 / len(rows)), cost.latents)
