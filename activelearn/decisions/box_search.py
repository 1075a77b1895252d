"""The largest box whose every point is, taken alone, sure enough. It uses no random draws.

How sure a point is, is a normal score. Boxes are first grown among even points, which settles
choices and coarse steps, and then polished against the worst points on their corners and faces.
The numbers of tries were tried out.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from activelearn.arrays import Array
from activelearn.decisions.boxes import Boxes

SCORED = 4096  # even points that boxes are grown among
GROWN = 48  # boxes from as many seeds, and as many again that resemble the best
SIFTED, RIVALS = 5, 2  # different boxes that are trimmed, and that are then polished
SPOTS = 384  # on a box, from which the worst climb
CLIMBERS, MOVES = 24, 8
HALVINGS = 5  # to trim a box
ROUNDS = 3  # of finding the worst points, and moving the faces against them
REACH = 0.2  # of an axis: the most that a face moves outwards in a round
KEPT = 0.15  # of its distance from the middle: the least that a face keeps in a round
NUDGE = 0.004  # of an axis, for slopes
SLACK = 0.25  # of a score, that a polished box may fall short by


class Search:
    def __init__(self, boxes: Boxes, score: Callable[[Array], Array], known: Array) -> None:
        """`known` points, such as the results, may lie in regions that even points miss."""
        self.boxes, self.score, self._rng = boxes, score, np.random.default_rng(0)
        even = boxes.cloud if boxes.complete else boxes.cloud[:SCORED]
        if boxes.domain.distributed:  # whose even points never reach the tails
            even = np.vstack([even[::2], boxes.domain.wide_sample(SCORED // 2, self._rng)])
        self.points = np.vstack([even, boxes.makeable(boxes.whole, known)])
        self.scores = score(self.points)
        self._lifted = boxes.lift(self.points)
        # As a seed, a point is only as good as the worst of what must be covered along with it.
        self.merits = self.scores.copy()
        if boxes.covered:
            self.merits[np.argsort(-self.scores)[2 * SCORED // 16 :]] = -np.inf
            rows = np.flatnonzero(np.isfinite(self.merits))
            spots = self._spots(16)
            lines = [boxes.place(boxes.around(each), spots, each) for each in self.points[rows]]
            worst = score(np.vstack(lines)).reshape(len(rows), -1).min(axis=1)
            self.merits[rows] = np.minimum(self.merits[rows], worst)

    def rivals(self, least: float, count: int = RIVALS) -> list[Array]:
        """Boxes in different places whose points all score at least this, the largest first."""
        seeds = np.flatnonzero(self.merits >= least)
        boxes, rivals = self.boxes, list[Array]()
        for box in self._grown(self._rng.choice(seeds, GROWN), least):
            if len(rivals) < SIFTED and all(self._overlap(box, each) < 0.5 for each in rivals):
                rivals.append(box)
        # Even points miss the corners, so a grown box may be far too large.
        rivals = sorted((self._trimmed(each, least) for each in rivals), key=boxes.share)
        rivals = rivals[-count:]
        rivals = [each for each in rivals if boxes.share(each) >= boxes.share(rivals[-1]) / 8]
        return sorted((self._polished(e, least) for e in rivals), key=boxes.share, reverse=True)

    def core(self, box: Array) -> Array:
        """The smallest box round its surest point."""
        return self.boxes.around(self.points[self._seed(box)])

    def like(self, box: Array, least: float) -> Array:
        """The largest box for another score, in the same region."""
        boxes = self.boxes
        if boxes.complete or not boxes.smooth.any() or (boxes.ordered & ~boxes.smooth).any():
            box = self._grown(np.full(GROWN // 4, self._seed(box)), least)[0]
        return self._polished(box, least)

    def witnesses(self, box: Array) -> tuple[Array, Array]:
        """Points of the box that can be made, with their scores, the least sure first."""
        inside = self.boxes.holds(box, self.points)
        points, scores = self.points[inside], self.scores[inside]
        if not self.boxes.complete:
            anchor = self.points[self._seed(box)]
            spots = np.concatenate([self._worst(box, anchor)[0], self._spots(2 * SPOTS)])
            placed = self.boxes.makeable(box, self.boxes.place(box, spots, anchor))
            placed = np.unique(placed, axis=0)
            if len(placed):
                points, scores = np.vstack([points, placed]), np.append(scores, self.score(placed))
        order = np.argsort(scores, kind="stable")
        return points[order], scores[order]

    def _seed(self, box: Array) -> int:
        return int(np.where(self.boxes.holds(box, self.points), self.merits, -np.inf).argmax())

    def _overlap(self, box: Array, other: Array) -> float:
        both = np.array([np.maximum(box[0], other[0]), np.minimum(box[1], other[1])])
        union = max(self.boxes.share(box), self.boxes.share(other), 1e-300)
        return self.boxes.share(both) / union if (both[0] <= both[1]).all() else 0.0

    def _grown(self, seeds: Array, least: float) -> list[Array]:
        """The largest first."""
        boxes, rng, bad = self.boxes, self._rng, self._lifted[self.scores < least]
        found = []
        for seed in seeds:
            core = boxes.around(self.points[seed])
            box = _inflate(core, boxes.whole, rng.lognormal(0, 0.7, core.shape), bad)
            found.append((boxes.share(box), box))
        for _ in seeds:
            best = max(found, key=lambda each: each[0])[1]
            own = np.flatnonzero(boxes.holds(best, self.points) & (self.merits >= least))
            core = boxes.around(self.points[rng.choice(own if len(own) else seeds)])
            speeds = (np.abs(best - core) + 0.02) * rng.lognormal(0, 0.3, core.shape)
            box = _inflate(core, boxes.whole, speeds, bad)
            found.append((boxes.share(box), box))
        return [boxes.rounded(box) for _, box in sorted(found, key=lambda each: -each[0])]

    def _spots(self, n: int) -> Array:
        """As `Boxes.place` takes them: corners, and points on edges and faces of every order."""
        rng, dim = self._rng, self.boxes.dim
        spots = rng.random((n, 2, dim))
        loose = rng.random((n, dim)) < rng.random((n, 1)) ** 2
        loose |= ~self.boxes.domain.ordered
        spots[:, 0] = np.where(loose, spots[:, 0], spots[:, 0].round())
        return spots

    def _worst(self, box: Array, anchor: Array) -> tuple[Array, Array]:
        """Spots that have climbed to where the score is locally lowest, and their scores."""
        boxes, rng, dim = self.boxes, self._rng, self.boxes.dim
        spots = self._spots(SPOTS)
        inside = np.flatnonzero(boxes.holds(box, self.points))
        inside = inside[np.argsort(self.scores[inside])[:CLIMBERS]]
        low, high = box[:, :dim]
        spots[: len(inside), 0] = (self.points[inside] - low) / np.maximum(high - low, 1e-12)
        scores = self.score(points := boxes.place(box, spots, anchor))
        # The worst that lie apart, since several corners may touch the boundary.
        rows, scaled = [], (points - low) / np.maximum(high - low, 1e-12)
        for _ in range(CLIMBERS):
            if np.isfinite(scores[row := int(scores.argmin())]):
                rows.append(row)
                scores = np.where(np.abs(scaled - scaled[row]).max(axis=1) < 0.2, np.inf, scores)
        spots = spots[rows]
        for climb in range(2 + dim // 2):
            tries = np.repeat(spots[:, None], MOVES, axis=1)
            shape = (len(spots), MOVES - 1, dim)
            moves = rng.normal(0, rng.choice([0.15 / (1 + climb), 3], shape))
            tries[:, 1:, 0] += moves * (rng.random(shape) < 1.5 / dim)
            tries = np.clip(tries, 0, 1)
            scores = self.score(boxes.place(box, tries.reshape(-1, 2, dim), anchor))
            scores = scores.reshape(len(spots), MOVES)
            spots = tries[np.arange(len(spots)), scores.argmin(axis=1)]
        return spots, scores.min(axis=1)

    def _polished(self, box: Array, least: float) -> Array:
        if self.boxes.complete or not self.boxes.smooth.any():
            return box
        spots, tried = np.empty((0, 2, self.boxes.dim)), []
        for done in range(ROUNDS + 1):
            anchor = self.points[self._seed(box)]
            worst, scores = self._worst(box, anchor)
            tried.append((float(scores.min()), box))
            if done == ROUNDS:
                break
            spots = np.unique(np.concatenate([spots, worst]), axis=0)
            before, box = box, self._trimmed(box, least, spots) if scores.min() < 0 else box
            box = self._pushed(box, spots, anchor, least)
            if np.abs(box - before).max() < NUDGE and scores.min() >= least - SLACK:
                break
        valid = [box for score, box in tried if score >= least - SLACK]
        if tried[-1][0] < least - SLACK:
            valid.append(self._trimmed(box, least, np.concatenate([spots, worst])))
        return max(valid, key=self.boxes.share)

    def _trimmed(self, box: Array, least: float, spots: Array | None = None) -> Array:
        """Shrunk towards its surest point until the spots keep their score."""
        boxes, anchor = self.boxes, self.points[self._seed(box)]
        if boxes.complete:
            return box
        spots, core = self._spots(SPOTS // 4) if spots is None else spots, boxes.around(anchor)
        movable = np.append(boxes.smooth, boxes.movable[boxes.dim :])
        inner, outer = np.where(movable, core, box), box
        for _ in range(HALVINGS):
            if self.score(boxes.place(middle := (inner + outer) / 2, spots, anchor)).min() < least:
                outer = middle
            else:
                inner = middle
        return np.asarray((inner + outer) / 2)

    def _pushed(self, box: Array, spots: Array, anchor: Array, least: float) -> Array:
        """Maximise the share while these spots keep their score, by sequential quadratic steps."""
        boxes, axes = self.boxes, np.flatnonzero(self.boxes.smooth)
        sides = box[:, axes]
        # An anchor near the middle lets each face come in far.
        inside = boxes.makeable(box, boxes.place(box, np.full((1, 2, boxes.dim), 0.5), anchor))
        anchor = inside[0] if len(inside) else anchor
        core = boxes.around(anchor)[:, axes]
        core += KEPT * (sides - core)
        outer = np.clip(sides + np.array([[-REACH], [REACH]]), 0, 1)
        bounds = np.array([np.append(outer[0], core[1]), np.append(core[0], outer[1])])
        size = np.tile(np.ptp(sides, axis=0) + 5 * NUDGE, 2)  # the unit of each face's moves
        nudges = np.diag(np.repeat([NUDGE, -NUDGE], len(axes)) * np.sqrt(size))  # inwards

        def with_faces(faces: Array) -> Array:
            moved = box.copy()
            moved[:, axes] = faces.reshape(2, -1)
            return moved

        def spare(tried: Array) -> Array:
            points = np.vstack([boxes.place(with_faces(faces), spots, anchor) for faces in tried])
            return self.score(points).reshape(len(tried), -1) - least

        def loss(tried: Array) -> Array:
            return -np.log([boxes.smooth_share(with_faces(each), 5 * NUDGE) for each in tried])

        def slopes(function: Callable[[Array], Array], x: Array) -> Array:
            values = function(np.vstack([x * size, x * size + nudges]))
            return np.asarray((values[1:] - values[0]).T / nudges.diagonal() * size)

        limit = {"type": "ineq", "fun": lambda x: spare(x[None] * size)[0]}
        found = minimize(
            lambda x: loss(x[None] * size)[0],
            sides.ravel() / size,
            jac=lambda x: slopes(loss, x),
            bounds=(bounds / size).T,
            constraints=limit | {"jac": lambda x: slopes(spare, x)},
            method="SLSQP",
            options={"maxiter": 8, "ftol": 2e-3},
        )
        faces = np.clip(found.x * size, *bounds)
        return with_faces(np.where(np.abs(faces - 0.5) > 0.5 - 1e-6, faces.round(), faces))


def _inflate(core: Array, whole: Array, speeds: Array, bad: Array) -> Array:
    """Each face moves outwards at its own speed, until it would take in a bad point."""
    beyond = np.hstack([core[0] - bad, bad - core[1]])
    times = beyond / speeds.ravel()
    faces, times = times.argmax(axis=1), times.max(axis=1)
    reach, waiting = np.abs(whole - core).ravel(), np.flatnonzero(times > 0)
    while len(waiting):
        first = waiting[times[waiting].argmin()]
        face = faces[first]
        reach[face] = min(reach[face], max(beyond[first, face] - 1e-5, 0))
        waiting = waiting[beyond[waiting, face] <= reach[face]]
    return np.asarray(core + reach.reshape(2, -1) * [[-1], [1]])
