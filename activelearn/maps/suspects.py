"""The results that deserve a repeat: unlikely labels, and outlying numbers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from activelearn.arrays import one_thread
from activelearn.gp.inference.outliers import outlying
from activelearn.maps.map import Map

# Sds on the wrong side, had the result been left out. A fit that takes every label as exact has
# shortened its scales to suit this one too, which weakens the case against it. Tried out.
STRONG, STRONG_IF_EXACT = 2.0, 1.0
# The chance below which a label that scatters is unlikely. Tried out: where a sixth of the labels
# are wrong, it names most of those, and few others. Numbers explain their own labels.
UNLIKELY, UNLIKELY_BY_NUMBERS = 1 / 3, 0.02
SETTLED = 3  # results at one point, which then measure the scatter there; chosen


class Outlier(NamedTuple):
    name: str
    value: float | str  # text, if it is censored
    expected: float  # from the other results
    left_out: bool  # of the map


class Suspect(NamedTuple):
    row: int  # in `results.measured`
    mapped: int | None = None  # the likeliest class at its point, if that is another
    rivals: tuple[int, ...] = ()  # the rows at the same point that have another label
    opposed: bool = False  # whether the other results speak strongly against it
    chance: float | None = None  # of its label, if outcomes scatter and that is unlikely
    outliers: tuple[Outlier, ...] = ()


def suspects(map_: Map) -> list[Suspect]:
    """Those with the most against them come first."""
    with one_thread():
        by_label = {each.row: each for each in _unlikely_labels(map_)}
        outliers = sorted(outlying_numbers(map_), key=lambda each: -each[0])
    found: dict[int, Suspect] = {}
    for _, row, outlier in outliers:
        known = found.get(row) or by_label.pop(row, Suspect(row))
        found[row] = known._replace(outliers=(*known.outliers, outlier))
    return [*found.values(), *by_label.values()]


def _unlikely_labels(map_: Map) -> Iterator[Suspect]:
    points, labels, classifier = map_.results.points, map_.results.labels, map_.classifier
    if len(classifier.present) < 2:
        return
    chances, margins = map_.probabilities(points), np.full(len(points), np.inf)
    # Under a level, the map differs on purpose from what is likeliest.
    codes = chances.argmax(axis=1) if map_.aim else map_.codes(points)
    chances = chances[np.arange(len(points)), labels]
    # A flexible boundary bends around a wrong label, so the map alone would not show it.
    for fit in classifier.label_fits():
        strong = STRONG_IF_EXACT if fit.hypothesis.exact else STRONG
        np.minimum.at(margins, fit.data.rows, fit.margins / strong)
        if not fit.hypothesis.exact:
            np.minimum.at(chances, fit.data.rows, np.exp(-fit.surprise))
    lone = np.bincount(labels)[labels] == 1  # without it, there is no boundary
    margins[lone] = np.inf
    by_labels, place = bool(classifier.label_fits()), map_.results.places
    if by_labels or not map_.random:
        # Calls may crowd on one side of a boundary, and then the others still predict its label.
        predicted = np.isfinite(margins) & (margins > 0)
        margins[classifier.alone & ~predicted] = -np.inf
    # A map of exact numbers differs from a result only if that is within rounding of a limit.
    on_limit = classifier.has_posterior and not by_labels
    unlikely = ~lone & (chances < (UNLIKELY if by_labels else UNLIKELY_BY_NUMBERS))
    for row in np.lexsort((chances, np.minimum(margins, -1))).tolist():
        here = np.flatnonzero(place == place[row])
        rivals = tuple(here[labels[here] != labels[row]].tolist())
        mapped = None if codes[row] == labels[row] else int(codes[row])
        opposed = bool(margins[row] < -1)
        if not map_.random and not rivals:
            if (mapped is not None and not on_limit) or opposed:
                yield Suspect(row, mapped, rivals, opposed)
        elif (opposed or unlikely[row]) and len(rivals) + 1 == len(here) < SETTLED:
            yield Suspect(row, mapped, rivals, opposed, None if opposed else float(chances[row]))


def outlying_numbers(map_: Map) -> Iterator[tuple[float, int, Outlier]]:
    """Each with its score and its row."""
    results, numbers = map_.results, map_.classifier.numbers.numbers
    total = sum(len(each.measured.values) for each in numbers)
    for (name, limits), number in zip(results.numbers.items(), numbers, strict=False):
        if number.regression:
            rows = np.flatnonzero(~np.isnan(results.measurements[:, limits[0]]))
            for each in (*number.left_out, *outlying(number.regression.mode.fit, total)):
                value, sides = float(number.measured.values[each.row]), number.measured.sides
                side = 0 if sides is None else sides[each.row]
                told = f"{'<>'[int(side > 0)]}{value:.12g}" if side else value
                ignored = each.left_out and not number.set_aside
                yield each.score, int(rows[each.row]), Outlier(name, told, each.expected, ignored)
