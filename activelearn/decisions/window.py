"""The window: the largest box that is right everywhere at once, in enough joint draws.

This is the conservative estimate of Azzimonti, Ginsbourger, Chevalier, Bect and Richet (2021), with
boxes for sets. The boxes form a family with one parameter, how sure each point alone must be, and
the draws only choose that parameter. So no box can be fitted to the draws that judge it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from activelearn.arrays import Array, one_thread
from activelearn.decisions.box_search import Search
from activelearn.decisions.boxes import Boxes
from activelearn.decisions.conditions import criterion
from activelearn.decisions.criterion import BLUR, Criterion, place
from activelearn.decisions.focus import REFERENCES, Focus, no_boundary
from activelearn.log.goals import check_confidence
from activelearn.maps.map import Map
from activelearn.space import Choice, Space, whole_of
from activelearn.space.window import Window
from activelearn.wording import show

MOST_HELD = 4  # values of a choice that get a search of their own; chosen, to bound the time
NEAR_BOUND = 0.05  # of an axis: faces that are nearer are tried at the bound
# The family of boxes, in normal scores above the confidence's: the first, the bolder, the safer.
FIRST, BOLDER, SAFER = 0.4, -0.3, (1.0, 1.7, 2.6, 4.4, 7.5, 12.5)  # tried out
AIMED, HOPEFUL = 0.7, -1.0  # the scores of the box that calls aim at, and of the largest in sight
STRETCH = 0.08  # of its width: how much further each face is tried, if the first box holds
HALVINGS = 5  # between a box that holds and one that fails
BEYOND_DOUBT = 6.0  # a score from which a point is not worth judging


def find_window(
    map_: Map, label: Any, confidence: float = 0.95, at: Mapping[str, Any] | None = None
) -> Window | str:
    """The window, or why none can be promised yet."""
    confidence, lead = check_confidence(confidence), f"No window of {label} can be promised yet"
    with one_thread():
        if isinstance(found := _search(map_, label, confidence, at), str):
            return f"{lead}: {found}"
        search, judge = found
        boxes = search.boxes
        if (box := _largest_of_any_choice(search, judge)) is None:
            return f"{lead}: {_lacking(search, judge)}"
        inside = search.witnesses(box)[0] if boxes.plain else boxes.cloud
        inside = inside[boxes.holds(box, inside)]
        centre = boxes.centre(box, inside if len(inside) else search.witnesses(box)[0])
    ranges, share, whole = boxes.ranges(box), boxes.share(box), whole_of(judge.space)
    ranges |= {name: (value, value) for name, value in judge.held.items()}
    centre |= judge.held
    ranges, centre = ({n: e[n] for n in map_.space.names if n in e} for e in (ranges, centre))
    words = tuple(_words(map_.space, name, ranges[name], centre[name]) for name in ranges)
    whole, remarks = whole if judge.space is map_.space else "the settings", _remarks(judge, boxes)
    return Window(
        judge.label, ranges, centre, share, confidence, judge.level, remarks, words, whole
    )


def _search(
    map_: Map, label: Any, confidence: float, at: Mapping[str, Any] | None, quick: bool = False
) -> tuple[Search, Criterion] | str:
    if reason := no_boundary(map_, label, at):
        return reason
    posterior = map_.classifier.posterior
    assert posterior
    judge = criterion(map_, posterior.likeliest if quick else posterior, label, confidence, at)
    return Search(Boxes(judge.space, judge.at), judge.score, judge.known), judge


def largest_possible(
    map_: Map, label: Any, confidence: float = 0.95, at: Mapping[str, Any] | None = None
) -> float | None:
    """The share of the largest box whose every point the results leave a fair chance."""
    with one_thread():
        if isinstance(found := _search(map_, label, confidence, at), str):
            return None
        search = found[0]
        if search.merits.max() > HOPEFUL:
            return search.boxes.share(search.rivals(HOPEFUL)[0])
        return 0.0


def focus(
    map_: Map,
    rng: np.random.Generator,
    label: Any,
    confidence: float = 0.95,
    at: Mapping[str, Any] | None = None,
) -> Focus | None:
    """The doubtful corners and faces of the box that more calls are likely to win."""
    if isinstance(found := _search(map_, label, confidence, at, quick=True), str):
        return None
    search, judge = found
    if search.merits.max() < AIMED:
        return None
    points, scores = search.witnesses(search.rivals(AIMED, 1)[0])
    if not (doubts := ndtr(-scores)).any():
        return None
    rows = rng.choice(len(points), REFERENCES, p=doubts / doubts.sum())
    return Focus(judge.critical(points[rows], rng), np.full(len(rows), 1 / len(rows)))


def _holds(search: Search, judge: Criterion, box: Array) -> bool:
    points, scores = search.witnesses(box)
    if not len(points):
        return False
    # The worst, and then an even choice of the others that are in any doubt.
    half = judge.witnesses // 2
    open_ = max(int(np.sum(scores < BEYOND_DOUBT)), judge.witnesses // 5)
    rows = np.append(np.arange(min(half, open_)), np.linspace(0, open_ - 1, half).astype(int))
    return judge.failures(points[np.unique(np.minimum(rows, len(points) - 1))]) <= judge.allowed


def _largest_of_any_choice(search: Search, judge: Criterion) -> Array | None:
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
        held = Boxes(boxes.space, dict(judge.at or {}) | {name: value})
        found = _largest(Search(held, judge.score, judge.known), judge)
        if found is not None and boxes.share(found := boxes.of(held.ranges(found))) > share:
            best = found
    return best


def _largest(search: Search, judge: Criterion) -> Array | None:
    """In each promising place, move along the family to where its boxes only just hold."""
    boxes, surest, usual = search.boxes, search.merits.max(), float(ndtri(judge.confidence))

    def holds(box: Array) -> bool:
        return _holds(search, judge, boxes.rounded(box))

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


def _lacking(search: Search, judge: Criterion) -> str:
    boxes, seed = search.boxes, search.points[search.merits.argmax()]
    points = search.witnesses(boxes.around(seed))[0][: judge.witnesses]
    sure = 1 - judge.failures(points if len(points) else seed[None]) / judge.count
    near = place(judge.space, seed, without=(*boxes.held, *boxes.covered))
    where = f"the best place{f', near {near},' if near else ''}"
    over = f" over all of the {' and '.join(boxes.covered)} asked for" if boxes.covered else ""
    if sure >= judge.confidence:
        return f"the map is sure of {where} and of too little round it. Run more experiments there."
    restricted = len(boxes.held) + len(boxes.covered) > len(boxes.space.fixed)
    mends = judge.mends(sure, *["ask for less in `at`"] * restricted)
    return (
        f"the map is {sure:.0%} sure that {where} {judge.claim}{over}. A window needs "
        f"{show(100 * judge.confidence)}% for all its points at once. {mends}"
    )


def _remarks(judge: Criterion, boxes: Boxes) -> tuple[str, ...]:
    space, remarks = boxes.space, []
    if held := [name for name in boxes.held if name not in space.fixed]:
        remarks.append(f"That share is of what is left with {' and '.join(held)} held.")
    rules = [f"have {space.mixture}"] * bool(space.mixture)
    rules += [f"meet {text}" for text in space.constraints]
    rules += ["are candidates"] * space.has_candidates
    if rules:
        remarks.append(f"This holds for the points in it that {' and '.join(rules)}.")
    return (*remarks, *judge.remarks)


def _words(space: Space, name: str, span: tuple[Any, ...], centre: Any) -> tuple[str, str, str]:
    unit = f" {unit}" if (unit := space.parameters[name].unit) else ""
    *values, middle = (f"{x:.12g}" if isinstance(x, float) else str(x) for x in (*span, centre))
    joint = ", " if isinstance(space.parameters[name], Choice) else " to "
    return name, joint.join(dict.fromkeys(values)) + unit, middle + unit
