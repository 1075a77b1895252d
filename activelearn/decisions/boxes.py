"""The geometry of boxes in a space that has steps, choices, constraints or a mixture.

A box is an array (2, columns) of lows and highs. Its first columns are the unit coordinates. Each
value of a choice then has a column of its own, whose high is 1 if the box allows that value.
"""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError, about
from activelearn.maps.slices.planes import component
from activelearn.maps.slices.request import check_at
from activelearn.space import Choice, Domain, Real, Space, Window
from activelearn.space.domain import FINE, TOLERANCE
from activelearn.space.region import Region
from activelearn.space.settings import split
from activelearn.wording import show

CLOUD = 16_384  # even points on which shares are counted
DIGITS = 3  # of a range's width, to which its ends are rounded inwards
HALVINGS = 9  # to find where a constraint cuts the box, to 0.2% of its size
DRAWS_AT_ONCE, MOST_DRAWS = 20_000, 2_000_000  # chosen, to bound memory and the wait


class Boxes:
    """The boxes that `at` allows: it holds a parameter at a value, or gives values to cover."""

    def __init__(self, space: Space, at: Mapping[str, Any] | None = None) -> None:
        self.space, self.dim = space, space.dim
        parameters = list(space.parameters.values())
        self.held, self.covered = _read_at(space, {} if at is None else at)
        self._pinned = {
            space.names.index(name): float(space.parameters[name].to_unit([value])[0])
            for name, value in self.held.items()
        }
        self.plain = not (
            space.constraints or space.mixture or space.has_candidates or space.correlation
        )
        self.domain = space.holding(self._pinned) if self._pinned else space.domain
        if self._pinned and not self.plain:
            _refuse_if_empty(self.domain, self.held)
        self._choices = {k: each for k, each in enumerate(parameters) if isinstance(each, Choice)}
        self._owners = np.array(
            [*range(self.dim), *(k for k, each in self._choices.items() for _ in each.values)]
        )
        free = np.array([name not in self.held for name in space.names])
        self.ordered = self.domain.ordered & free
        self.movable = np.append(self.ordered, np.zeros(len(self._owners) - self.dim, bool))
        self.smooth = self.ordered & [(each.levels or FINE) >= FINE for each in parameters]
        rng = np.random.default_rng(0)
        self.cloud = self.domain.cloud(CLOUD, rng)
        if self.plain and self._pinned and self.domain.listed is None:  # these are more even
            self.cloud = space.domain.cloud(CLOUD, rng).copy()
            self.cloud[:, list(self._pinned)] = list(self._pinned.values())
        self.complete = self.cloud is self.domain.listed  # whether it holds every point
        self.lifted = self.lift(self.cloud)

    @classmethod
    def holding(cls, space: Space, window: Window) -> Self:
        """With what a window holds at one value. It may be over the space, or over its settings."""
        if not isinstance(window, Window):
            raise ActiveLearnError(f"window must be what `Study.window` returns, not {window!r}.")
        if parts := split(space, {n: x for n, x in window.ranges.items() if n in space.names}):
            space = parts.settings
        if set(window.ranges) != set(space.names):
            raise ActiveLearnError(
                f"The window is over {', '.join(window.ranges)}, but the study is over "
                f"{', '.join(space.names)}. Find the window again."
            )
        spans = window.ranges.items()
        with about("The window"):
            return cls(space, {name: x[0] if len(set(x)) == 1 else x for name, x in spans})

    def lift(self, points: Array) -> Array:
        """Points, with the columns of a box."""
        marks = [np.eye(each.levels)[each.index(points[:, k])] for k, each in self._choices.items()]
        return np.hstack([points, *marks])

    def around(self, point: Array) -> Array:
        """The smallest box that holds the point, and what is to be covered."""
        box = np.repeat(self.lift(point[None]), 2, axis=0)
        box[0, self.dim :] = 0
        box[:, list(self._choices)] = [[0], [1]]
        for name, values in self.covered.items():
            axis = self.space.names.index(name)
            unit = self.space.parameters[name].to_unit(list(values))
            if axis in self._choices:
                box[1, self._columns(axis)[self._choices[axis].index(unit)]] = 1
            else:
                box[:, axis] = min(box[0, axis], unit.min()), max(box[1, axis], unit.max())
        return box

    @cached_property
    def whole(self) -> Array:
        box = np.repeat([[0.0], [1.0]], len(self._owners), axis=1)
        for axis, unit in self._pinned.items():
            if axis in self._choices:
                box[1, self._columns(axis)] = self.lifted[0, self._columns(axis)]
            else:
                box[:, axis] = unit
        return box

    def within(self, spans: Mapping[str, tuple[Any, ...]]) -> Array:
        """The whole box, less what lies outside these ranges and choices."""
        return self.of(self.ranges(self.whole) | dict(spans)) if spans else self.whole

    def _columns(self, axis: int) -> Array:
        return np.flatnonzero(self._owners == axis)[1:]

    def holds(self, box: Array, points: Array) -> Array:
        return np.asarray(_between(box, self.lift(points)).all(axis=1))

    def share(self, box: Array) -> float:
        if not self.plain:
            return float(_between(box, self.lifted).all(axis=1).mean())
        box = box + np.array([[-TOLERANCE], [TOLERANCE]])
        parts = [np.diff(self._sorted[k].searchsorted(box[:, k]))[0] for k in range(self.dim)]
        shares = np.array(parts) / len(self.cloud)
        for axis in set(self._choices) - set(self._pinned):
            shares[axis] = np.mean(box[1, self._columns(axis)] >= 1)
        return float(shares.prod())

    @cached_property
    def _sorted(self) -> Array:
        return np.ascontiguousarray(np.sort(self.cloud, axis=0).T)

    def smooth_share(self, box: Array, blur: float) -> float:
        """In proportion to `share`, but with no jumps as the faces of `smooth` axes move."""
        low, high = box[:, : self.dim][:, self.smooth]
        sides = box[:, : self.dim].copy()
        for axis, each in self.domain.distributed.items():
            sides[:, axis] = each.below(sides[:, axis])
        volume = float(np.prod(np.ptp(sides[:, self.smooth], axis=0) + 1e-9))
        if self.plain:
            return volume
        wider = box.copy()
        wider[:, np.flatnonzero(self.smooth)] += [[-blur], [blur]]
        near = self.cloud[_between(wider, self.lifted).all(axis=1)][:, self.smooth]
        inside = np.clip(np.minimum(near - low, high - near) / blur + 1, 0, 1)
        return float(inside.prod(axis=1).sum() + volume)

    def place(self, box: Array, spots: Array, anchor: Array) -> Array:
        """Points of the box that keep the rules, but may lie between fine steps.

        `spots` (m, 2, d) say where: first the fraction of each side, and then in which order the
        components make up a mixture's total, so that corners become the mixture's vertices. A point
        that breaks a constraint is drawn towards `anchor`, a point of the box that does not.
        """
        low, high = box[:, : self.dim]
        points = low + spots[:, 0] * (high - low)
        for axis, each in enumerate(self.space.parameters.values()):
            if isinstance(each, Choice):
                allowed = np.flatnonzero(box[1, self._columns(axis)] >= 1 - TOLERANCE)
                picks = np.minimum(spots[:, 0, axis] * len(allowed), len(allowed) - 1).astype(int)
                points[:, axis] = (allowed[picks] + 0.5) / each.levels
            elif self.ordered[axis] and not self.smooth[axis]:
                points[:, axis] = each.snap(points[:, axis])
        if self.space.mixture:
            self._make_up(points, low, high, spots[:, 1])
        if self.space.constraints and not (kept := self.domain.contains(points)).all():
            near, far = np.tile(anchor, (int(np.sum(~kept)), 1)), points[~kept]
            # A choice has no halfway, so it stays if the anchor could have it.
            swapped = np.where(self.domain.ordered, near, far)
            near = np.where(self.domain.contains(swapped)[:, None], swapped, near)
            far = np.where(self.domain.ordered, far, near)
            for _ in range(HALVINGS):
                holds = self.domain.contains(middle := (near + far) / 2)[:, None]
                near, far = np.where(holds, middle, near), np.where(holds, far, middle)
            points[~kept] = near
        return np.asarray(points)

    def _make_up(self, points: Array, low: Array, high: Array, order: Array) -> None:
        assert self.space.mixture
        parts = [component(self.space, name) for name in self.space.mixture.names]
        axes = np.array([self.space.names.index(name) for name in self.space.mixture.names])
        spans, rows = np.array([each.high - each.low for each in parts]), np.arange(len(points))
        total = self.space.mixture.total - sum(each.low for each in parts)
        for turn in np.argsort(order[:, axes], axis=1).T:
            wanted = points[rows, axes[turn]] + (total - points[:, axes] @ spans) / spans[turn]
            points[rows, axes[turn]] = np.clip(wanted, low[axes[turn]], high[axes[turn]])

    def makeable(self, box: Array, points: Array) -> Array:
        """Those of the points that, once on the steps, are in the box and can be made."""
        points = np.vstack([points, self.domain.snap(points)]) if len(points) else points
        given, snapped = np.split(points, 2)
        # A continuous point may sit on a face, from which snapping to a mixture would move it.
        points = np.where(np.abs(given - snapped).max(axis=1)[:, None] < TOLERANCE, given, snapped)
        return np.asarray(points[self.holds(box, points) & self.domain.contains(points)])

    def ranges(self, box: Array) -> dict[str, tuple[Any, ...]]:
        """In the user's units, rounded inwards to steps or to a few digits."""
        found: dict[str, tuple[Any, ...]] = {}
        for axis, (name, each) in enumerate(self.space.parameters.items()):
            if isinstance(each, Choice):
                allowed = np.flatnonzero(box[1, self._columns(axis)] >= 1 - TOLERANCE)
                found[name] = tuple(each.level(allowed).tolist())
            elif name in self.held:
                found[name] = (self.held[name],) * 2
            else:
                ends = [*_inwards(each, box[:, axis]), *self.covered.get(name, ())]
                found[name] = min(ends), max(ends)
        return found

    def rounded(self, box: Array) -> Array:
        """As it would be handed to the user."""
        return self.of(self.ranges(box))

    def tightened(self, box: Array, points: Array) -> Array:
        """The part of the box that these points span, with room for `ranges` to round inwards."""
        lifted = self.lift(points)
        span = np.array([lifted.min(axis=0), lifted.max(axis=0)])
        for axis in np.flatnonzero(self.ordered):
            if not (each := component(self.space, self.space.names[axis])).step:
                ends = each.position(span[:, axis])
                grains = np.array([10.0 ** -_decimals(each, span[:, axis], x) for x in ends])
                span[:, axis] = each.to_unit(ends + 0.999 * grains * [-1, 1])
        span[0, self.dim :], span[:, list(self._choices)] = 0, [[0], [1]]
        return np.array([np.maximum(box[0], span[0]), np.minimum(box[1], span[1])])

    def of(self, ranges: Mapping[str, Any]) -> Array:
        """The box with these ranges."""
        box = self.whole.copy()
        for axis, (name, each) in enumerate(self.space.parameters.items()):
            unit = each.to_unit(list(ranges[name]))
            if isinstance(each, Choice):
                box[1, self._columns(axis)] = np.isin(np.arange(each.levels), each.index(unit))
            else:
                box[:, axis] = unit
        return box

    def centre(self, box: Array, inside: Array) -> dict[str, Any]:
        """The middle of the box or, under rules, of the points `inside` it, in round numbers."""
        middle = box[:, : self.dim].mean(axis=0) if self.plain else inside.mean(axis=0)
        nearest = inside[((inside - middle)[:, self.ordered] ** 2).sum(axis=1).argmin()]
        middle = np.where(self.ordered, middle, nearest)
        found = self.makeable(box, middle[None])
        return self.round_point(found[0] if len(found) else nearest, box, box)

    def round_point(self, point: Array, box: Array, scale: Array) -> dict[str, Any]:
        """To a few digits of the sides of `scale`, if it then stays in the box and can be made."""
        exact = self.space.decode(point[None])[0] | self.held
        rounded = dict(exact)
        for axis in np.flatnonzero(self.ordered) if not self.space.has_candidates else ():
            name = self.space.names[axis]
            if not (each := component(self.space, name)).step:
                rounded[name] = round(exact[name], _decimals(each, scale[:, axis], exact[name]))
        if (mixture := self.space.mixture) and rounded != exact:
            last = next((n for n in mixture.names if rounded[n] != exact[n]), mixture.names[0])
            missing = mixture.total - sum(rounded[name] for name in mixture.names)
            rounded[last] = float(f"{rounded[last] + missing:.12g}")
        unit = self.space.encode(rounded)
        return rounded if self.holds(box, unit)[0] and self.domain.contains(unit)[0] else exact

    def sample(self, box: Array, n: int, rng: np.random.Generator) -> Array:
        """Up to `n` independent points of the box, as the domain would draw them."""
        # Without rules the axes are independent, and a narrow box is filled one axis at a time.
        groups = np.eye(self.dim, dtype=bool) if self.plain else np.ones((1, self.dim), dtype=bool)
        found = [np.empty((0, own.sum())) for own in groups]
        for _ in range(MOST_DRAWS // DRAWS_AT_ONCE):
            points = self.domain.sample(DRAWS_AT_ONCE, rng)
            between = _between(box, self.lift(points))
            for k, own in enumerate(groups):
                kept = points[between[:, own[self._owners]].all(axis=1)]
                found[k] = np.vstack([found[k], kept[:, own]])[:n]
            if min(map(len, found)) == n:
                break
        return np.hstack([each[: min(map(len, found))] for each in found])


def _refuse_if_empty(domain: Domain, held: Mapping[str, Any]) -> None:
    with about(f"With {show(dict(held))}"):
        if isinstance(domain, Region):
            domain.refuse_if_empty()
        elif not domain.size:
            raise ActiveLearnError("No candidate is left. Hold values that a candidate has.")


def _between(box: Array, lifted: Array) -> Array:
    return np.asarray((lifted >= box[0] - TOLERANCE) & (lifted <= box[1] + TOLERANCE))


def _decimals(each: Real, side: Array, value: float) -> int:
    width = float(np.ptp(each.position(side)))
    scale = min(width, abs(value)) if each.log else width
    return DIGITS - 1 - math.floor(math.log10(max(scale, 1e-12 * (each.high - each.low))))


def _inwards(each: Real, side: Array) -> list[Any]:
    low, high = np.clip(each.position(side), each.low, each.high).tolist()
    if each.step:
        steps = (np.array([low, high]) - each.low) / each.step
        index = np.array([math.ceil(steps[0] - 1e-6), math.floor(steps[1] + 1e-6)])
        return [each.check(value) for value in each.level(index).tolist()]
    if low == high:
        return [low, high]
    ends = []
    for value, sign in ((low, 1), (high, -1)):
        decimals = _decimals(each, side, value)
        rounded = round(value, decimals)
        if sign * (rounded - value) < -1e-12 * abs(value):
            rounded = round(rounded + sign * 10.0**-decimals, decimals)
        ends.append(value if value in (each.low, each.high) else rounded + 0.0)
    return ends


def _read_at(space: Space, at: Any) -> tuple[dict[str, Any], dict[str, tuple[Any, ...]]]:
    """The values that are held, and those that are to be covered."""
    lists = (tuple, list, np.ndarray)
    spans = {k: v for k, v in at.items() if isinstance(v, lists)} if hasattr(at, "items") else {}
    held = check_at(space, {k: v for k, v in at.items() if k not in spans} if spans else at)
    covered = {}
    for name, given in spans.items():
        values = tuple(check_at(space, {name: value})[name] for value in given)
        if not values or (
            not isinstance(space.parameters[name], Choice)
            and (len(values) != 2 or values[0] > values[1])
        ):
            raise ActiveLearnError(
                f"`at` gives {name} as {given!r}. Give one value, a range (low, high) with the "
                "lower first, or a list of choices."
            )
        if name in held and set(values) != {held[name]}:
            raise ActiveLearnError(
                f"{name} cannot cover {given!r}: the mixture's total leaves it only "
                f"{held[name]:g}. Hold fewer components in `at`."
            )
        covered[name] = values
    return held, covered
