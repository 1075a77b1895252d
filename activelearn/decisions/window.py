"""The window: the largest box that is right everywhere at once, in enough joint draws.

This is the conservative estimate of Azzimonti, Ginsbourger, Chevalier, Bect and Richet (2021), with
boxes for sets. The boxes form a family with one parameter, how sure each point alone must be, and
the draws only choose that parameter. So no box can be fitted to the draws that judge it.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import ndtri

from activelearn.arrays import Array, one_thread
from activelearn.decisions.box_search import Search
from activelearn.decisions.boxes import Boxes
from activelearn.errors import ActiveLearnError
from activelearn.gp import Draws, Posterior
from activelearn.maps.map import Map
from activelearn.space import Choice, Space, whole_of
from activelearn.space.parameters import is_number
from activelearn.space.window import Window
from activelearn.wording import show

LEVEL = 0.9  # if outcomes scatter, and the study has none: half could fail at the edge; chosen
MOST_HELD = 4  # values of a choice that get a search of their own; chosen, to bound the time
MOST_CONFIDENCE = 0.999  # beyond it, the draws are too many
DRAWS, FAILING = 600, 20  # the least number of draws, and of those expected to fail
NEAR_BOUND = 0.05  # of an axis: faces that are nearer are tried at the bound
BLUR = 0.002  # of an axis: a boundary that is known more sharply could not be polished against
# The family of boxes, in normal scores above the confidence's: the first, the bolder, the safer.
FIRST, BOLDER, SAFER = 0.4, -0.3, (1.0, 1.7, 2.6, 4.4, 7.5, 12.5)  # tried out
STRETCH = 0.08  # of its width: how much further each face is tried, if the first box holds
HALVINGS = 5  # between a box that holds and one that fails
WITNESSES = 500  # points of a box on which draws are judged
BEYOND_DOUBT = 6.0  # a score from which a point is not worth judging


def find_window(
    map_: Map, label: Any, confidence: float = 0.95, at: Mapping[str, Any] | None = None
) -> Window | str:
    """The window, or why none can be promised yet."""
    if not is_number(confidence) or not 0.5 <= confidence <= MOST_CONFIDENCE:
        raise ActiveLearnError(
            f"confidence must be a fraction from 0.5 to {MOST_CONFIDENCE}, such as 0.95, "
            f"not {confidence!r}."
        )
    boxes, lead = Boxes(map_.space, at), f"No window of {label} can be promised yet"
    if label not in map_.classes:
        return f"{lead}: no result has been {label}. Run more experiments."
    with one_thread():
        if (posterior := map_.classifier.posterior) is None:
            return (
                f"{lead}: it is the only outcome so far, so nothing shows where it ends. "
                "An audit can bound how much of the space gives another."
            )
        code = map_.classes.index(label)
        if posterior.noisy and not posterior.level:
            posterior = replace(posterior, level=(map_.classifier.posterior_code(code), LEVEL))
        judge = _Judge(map_, posterior, code, confidence)
        search = Search(boxes, judge.score, map_.results.points)
        if (box := _largest_of_any_choice(search, judge, dict(at or {}))) is None:
            return f"{lead}: {_lacking(search, judge)}"
        inside = search.witnesses(box)[0] if boxes.plain else boxes.cloud
        inside = inside[boxes.holds(box, inside)]
        centre = boxes.centre(box, inside if len(inside) else search.witnesses(box)[0])
    ranges, level = boxes.ranges(box), judge.level
    words = tuple(_words(map_.space, name, ranges[name], centre[name]) for name in ranges)
    remarks = _remarks(judge, boxes)
    share, label = boxes.share(box), map_.classes[judge.code]
    whole = whole_of(map_.space)
    return Window(label, ranges, centre, share, float(confidence), level, remarks, words, whole)


class _Judge:
    """How sure it is that one class of the map is right: at each point, and at many at once."""

    def __init__(self, map_: Map, posterior: Posterior, code: int, confidence: float) -> None:
        self.map, self.posterior, self.code, self.confidence = map_, posterior, code, confidence
        self.own = map_.classifier.posterior_code(code)
        aim = posterior.aim
        self.level = aim[1] if aim and aim[0] == self.own else None
        self.count = max(DRAWS, round(FAILING / (1 - confidence)))
        # The truth is as one more draw, so it fails with the chance (allowed + 1) / (count + 1).
        self.allowed = int((1 - confidence) * (self.count + 1)) - 1
        self._draws = Draws(posterior, self.count)

    def score(self, points: Array) -> Array:
        X = self.map.space.domain.features(points)
        beliefs = self.posterior.smooth_beliefs(X, BLUR)
        right, wrong = beliefs[:, self.own], np.delete(beliefs, self.own, axis=1).sum(axis=1)
        scores = np.sign(wrong - right) * ndtri(np.clip(np.minimum(right, wrong), 1e-300, 1))
        return np.asarray(np.where(self.barred(points), np.minimum(scores, -1), scores))

    def barred(self, points: Array) -> Array:
        """Where calls give no answer, or a model that is not the posterior's own disagrees."""
        barred: Array = self.map.errs(points)
        if not self.map.classifier.has_posterior:
            barred |= self.map.codes(points) != self.code
        return barred

    def failures(self, points: Array) -> int:
        """The number of draws in which the class is wrong at any of the points."""
        if self.barred(points).any():
            return self.count
        X = self.map.space.domain.features(points)
        return int((self._draws.labels(X) != self.own).any(axis=1).sum())

    def holds(self, search: Search, box: Array) -> bool:
        points, scores = search.witnesses(box)
        if not len(points):
            return False
        # The worst, and then an even choice of the others that are in any doubt.
        half, open_ = WITNESSES // 2, max(int(np.sum(scores < BEYOND_DOUBT)), WITNESSES // 5)
        rows = np.append(np.arange(min(half, open_)), np.linspace(0, open_ - 1, half).astype(int))
        return self.failures(points[np.unique(np.minimum(rows, len(points) - 1))]) <= self.allowed


def _largest_of_any_choice(search: Search, judge: _Judge, at: dict[str, Any]) -> Array | None:
    """The search is local, so it is also made with each promising value of a choice held."""
    boxes, best, options = search.boxes, _largest(search, judge), []
    sure = search.points[search.scores > ndtri(judge.confidence) + BOLDER]
    for axis, (name, each) in enumerate(boxes.space.parameters.items()):
        if isinstance(each, Choice) and name not in (*boxes.held, *boxes.covered):
            counts = np.bincount(each.index(sure[:, axis]), minlength=each.levels).tolist()
            options += [(n, name, value) for n, value in zip(counts, each.values, strict=True) if n]
    for count, name, value in sorted(options, key=lambda each: -each[0])[:MOST_HELD]:
        share = 0 if best is None else boxes.share(best)
        if count / len(search.points) < share / 2:
            break
        held = Boxes(boxes.space, at | {name: value})
        found = _largest(Search(held, judge.score, judge.map.results.points), judge)
        if found is not None and boxes.share(found := boxes.of(held.ranges(found))) > share:
            best = found
    return best


def _largest(search: Search, judge: _Judge) -> Array | None:
    """In each promising place, move along the family to where its boxes only just hold."""
    boxes, surest, usual = search.boxes, search.merits.max(), float(ndtri(judge.confidence))

    def holds(box: Array) -> bool:
        return judge.holds(search, boxes.rounded(box))

    def stretched(inner: Array, outer: Array) -> Array:
        for _ in range(HALVINGS):
            middle = np.where(boxes.movable, (inner + outer) / 2, inner)
            inner, outer = (middle, outer) if holds(middle) else (inner, middle)
        return boxes.rounded(inner)

    def calibrated(box: Array) -> Array | None:
        if holds(box):
            if not holds(bolder := search.like(box, usual + BOLDER)):
                return stretched(box, bolder)
            box = max(box, bolder, key=boxes.share)
            beyond = box + (STRETCH * np.ptp(box, axis=0) + 2 * BLUR) * [[-1], [1]]
            return stretched(box, np.clip(beyond, 0, 1))
        for least in (usual + each for each in SAFER if usual + each < surest):
            if holds(safer := search.like(box, least)):
                return stretched(safer, box)
            box = safer
        return stretched(core, box) if holds(core := search.core(box)) else None

    best, share = None, 0.0
    for box in search.rivals(min(usual + FIRST, surest)) if surest > usual + BOLDER else ():
        worth_it = boxes.share(box) > share or best is None
        if worth_it and (found := calibrated(box)) is not None and boxes.share(found) > share:
            best, share = found, boxes.share(found)
    if best is None:
        return None
    wider = np.where(np.abs(best - boxes.whole) < NEAR_BOUND, boxes.whole, best)
    best = wider if (wider != best).any() and holds(wider) else best
    if boxes.plain:
        return best
    # Under rules, a range may reach past every point that can be made.
    inside = np.vstack([search.witnesses(best)[0], boxes.cloud[boxes.holds(best, boxes.cloud)]])
    return boxes.rounded(boxes.tightened(best, inside))


def _lacking(search: Search, judge: _Judge) -> str:
    map_, boxes, seed = judge.map, search.boxes, search.points[search.merits.argmax()]
    label = map_.classes[judge.code]
    claim = f"gives {label}"
    if judge.level:
        claim += f" in {show(100 * judge.level)}% of experiments"
    points = search.witnesses(boxes.around(seed))[0]
    sure = 1 - judge.failures(points[:WITNESSES] if len(points) else seed[None]) / judge.count
    place = ", ".join(
        f"{name} {map_.space.show(name, float(f'{x:.3g}') if isinstance(x, float) else x)}"
        for name, x in map_.space.decode(seed[None])[0].items()
        if name not in (*boxes.held, *boxes.covered)
    )
    where = f"the best place{f', near {place},' if place else ''}"
    over = f" over all of the {' and '.join(boxes.covered)} asked for" if boxes.covered else ""
    if sure >= judge.confidence:
        return f"the map is sure of {where} and of too little round it. Run more experiments there."
    mends = ["run more experiments there" if sure > 0.05 else "widen the bounds"]
    mends += ["ask for less in `at`"] * (
        len(boxes.held) + len(boxes.covered) > len(map_.space.fixed)
    )
    mends += ["lower the level"] * bool(judge.level) + ["lower the confidence"] * (sure > 0.6)
    return (
        f"the map is {sure:.0%} sure that {where} {claim}{over}. A window needs "
        f"{show(100 * judge.confidence)}% for all its points at once. "
        f"{', or '.join(mends).capitalize()}."
    )


def _remarks(judge: _Judge, boxes: Boxes) -> tuple[str, ...]:
    map_, space, remarks = judge.map, boxes.space, []
    if held := [name for name in boxes.held if name not in space.fixed]:
        remarks.append(f"That share is of what is left with {' and '.join(held)} held.")
    rules = [f"have {space.mixture}"] * bool(space.mixture)
    rules += [f"meet {text}" for text in space.constraints]
    rules += ["are candidates"] * space.has_candidates
    if rules:
        remarks.append(f"This holds for the points in it that {' and '.join(rules)}.")
    if judge.posterior.aim and judge.level is None and (level := map_.results.level):
        remarks.append(
            f"Outcomes scatter, so this means only that under {show(100 * level[1])}% of "
            f"experiments give {level[0]}, and that it is the likeliest of the others."
        )
    elif judge.level and not map_.aim:
        remarks.append(
            f"Outcomes scatter and the study has no level, so the window uses {LEVEL}. "
            "Give the study a level to ask for more or less."
        )
    return (*remarks, *map_.caveats)


def _words(space: Space, name: str, span: tuple[Any, ...], centre: Any) -> tuple[str, str, str]:
    unit = f" {unit}" if (unit := space.parameters[name].unit) else ""
    *values, middle = (f"{x:.12g}" if isinstance(x, float) else str(x) for x in (*span, centre))
    joint = ", " if isinstance(space.parameters[name], Choice) else " to "
    return name, joint.join(dict.fromkeys(values)) + unit, middle + unit
