"""Ask where the expected error of the whole map falls most, or explore if that promises more."""

import numpy as np
from scipy.special import ndtr

from activelearn.arrays import Array
from activelearn.gp import Posterior
from activelearn.gp.latent import JITTER, Latent, novelty
from activelearn.maps.band import Band, bands, slide
from activelearn.strategies.checking import checks
from activelearn.strategies.exploring import Exploration, explore
from activelearn.strategies.spread import on_boundary
from activelearn.strategies.view import View

# All tried out.
CLOUD, REFERENCES = 1024, 160  # points that seek the boundary, and that stand for the error
MOST_PLANNED = 256  # the cost is cubic in a batch; the rest of a larger one is spread
DECAY = 2.0  # the gain of a call on the boundary falls about as this power of the calls made
STRETCH = 0.3  # of their distance from the centre, by which candidates are pushed to the faces


class VarianceReduction:
    """How much a call at each candidate would lower one piece's share of the error.

    A call at x takes the variance at a reference r from v(r) to v(r) - y cov(r, x)^2 / v_obs(x),
    where y, its yield, is 1 for a number. Across a boundary the expected error is proportional
    to the sd, so the gain is the sum of risk(r) (1 - sd after / sd before).
    """

    def __init__(self, latent: Latent, references: Array, risk: Array, calls: Array) -> None:
        self._kernel, self._calls, self._numeric = latent.kernel, calls, latent.numeric
        self._noise, self._flip = latent.noise(calls) + JITTER, latent.flip
        _, sd, explained = latent.moments(references)
        self._variance, self._risk_per_sd = sd**2, risk / sd
        mean, sd, self._explained = latent.moments(calls)
        self._cross = self._kernel(references, calls) - explained @ self._explained.T
        self._observed = sd**2 + self._noise
        self._margins = mean / np.sqrt(self._observed)
        self.yields = np.ones(len(calls)) if latent.numeric else self._label_yield()
        off = np.abs(self._margins) > 0.5
        self.yields[off] *= latent.novelty(calls[off])

    def _label_yield(self) -> Array:
        """The share of a call's variance that its label removes, on average.

        That is (dp/dz)^2 / (p (1 - p)), for p the label's chance: 2/pi for a fair coin.
        """
        flip, margins = self._flip, np.clip(self._margins, -6, 6)
        chance = flip + (1 - 2 * flip) * ndtr(margins)
        slope = (1 - 2 * flip) * np.exp(-(margins**2) / 2) / np.sqrt(2 * np.pi)
        return np.asarray(slope**2 / (chance * (1 - chance)))

    def gains(self) -> Array:
        left = np.square(self._cross)
        left *= -self.yields / self._observed
        left += self._variance[:, None]
        np.sqrt(np.maximum(left, 0, out=left), out=left)
        return np.asarray(self._risk_per_sd @ np.sqrt(self._variance) - self._risk_per_sd @ left)

    def expect(self, call: int) -> None:
        """Count on the answer at one of the calls, without knowing it."""
        shared = self._kernel(self._calls, self._calls[[call]])[:, 0]
        shared -= self._explained @ self._explained[call]
        strength = np.sqrt(self.yields[call] / self._observed[call])
        at_references, at_calls = self._cross[:, call] * strength, shared * strength
        if not self._numeric and not self._flip:
            alike = shared / np.sqrt(self._observed * self._observed[call])
            self.yields = self.yields * novelty(self._margins - self._margins[call], alike)
        self._cross -= np.outer(at_references, at_calls)
        self._variance = np.maximum(self._variance - at_references**2, 0)
        self._observed = np.maximum(self._observed - at_calls**2, self._noise)
        self._explained = np.column_stack([self._explained, at_calls])


def lookahead(view: View, n: int, rng: np.random.Generator) -> Array:
    if view.model.posterior is None:
        return explore(view, n, rng)
    if len(set(view.labels.tolist())) < 2:
        chosen = _into_the_unseen(view, view.model.posterior, rng)
    else:
        chosen = checks(view)[: (n + 1) // 2]
    if len(chosen) < n:
        rest = _plan(view.with_pending(chosen), view.model.posterior, n - len(chosen), rng)
        chosen = np.vstack([chosen, rest])
    return chosen


def _into_the_unseen(view: View, posterior: Posterior, rng: np.random.Generator) -> Array:
    """A point at which the numbers promise the outcome that no result has shown, if any."""
    cloud = view.domain.cloud(CLOUD, rng)
    near = [band.points for band in bands(posterior, view.domain, cloud)]
    places = view.fresh(np.vstack([cloud, *near]))
    places = places[view.safe(places)]
    promise = posterior.standing(posterior.scores(view.domain.features(places)))[:, 1]
    return places[promise > 0][np.argsort(-promise[promise > 0])[: 0 if len(view.pending) else 1]]


def _plan(view: View, posterior: Posterior, n: int, rng: np.random.Generator) -> Array:
    planned = min(n, MOST_PLANNED)
    cloud = view.domain.cloud(CLOUD + 4 * planned, rng)
    candidates, reductions = _survey(view, posterior, cloud, REFERENCES + 2 * planned, rng)
    open_ = np.ones(len(candidates), dtype=bool)
    # Exploring is weighed against the last calls on the boundary, the ones that it displaces.
    decay = (len(view.tried) / (len(view.tried) + view.remaining)) ** DECAY
    chosen, exploration = view.points[:0], Exploration(view, cloud)
    for _ in range(planned):
        gains = np.zeros(len(candidates))
        for rows, reduction in reductions:
            gains[rows] += reduction.gains()[: len(rows)]
        gains *= open_
        if exploration.beats(gains.max(initial=0) * decay):
            point = explore(view.with_pending(chosen), 1, rng)
        else:
            best = int(gains.argmax())
            point, open_[best] = candidates[[best]], False
            for rows, reduction in reductions:
                if len(chosen) + 1 < planned and best in rows:
                    reduction.expect(int(np.searchsorted(rows, best)))
        chosen = np.vstack([chosen, point])
        exploration.expect(point)
    if n > planned and len(set(view.labels.tolist())) > 1:
        chosen = np.vstack([chosen, on_boundary(view.with_pending(chosen), n - planned, rng)])
    return chosen


def _survey(
    view: View, posterior: Posterior, cloud: Array, count: int, rng: np.random.Generator
) -> tuple[Array, list[tuple[Array, VarianceReduction]]]:
    """Candidates, and for each piece the rows of those that would inform it, with its reduction."""
    domain = view.domain
    found = bands(posterior, domain, cloud, whole=len(cloud) == domain.size)
    found = _thinned([_answerable(view, band) for band in found], count, rng)
    places = [view.points[:0]]
    for latent, band in zip(posterior.pieces, found, strict=True):
        # Calls on the faces pin down where a boundary ends.
        stretched = domain.snap(band.projections[::2] + STRETCH * (2 * band.projections[::2] - 1))
        places += [band.projections[1::2], slide(latent, domain, stretched, 4), band.points[::4]]
    candidates = view.fresh(np.vstack(places))
    candidates = candidates[view.safe(candidates)]
    calls = domain.features(np.vstack([candidates, view.pending[-MOST_PLANNED:]]))
    relevance = np.ones((len(found), len(calls)))
    if len(found) > 1 and len(set(posterior.limits)) < 2:  # with several numbers, all learn
        relevance = posterior.relevance(posterior.scores(calls))
    reductions = []
    for latent, band, relevant in zip(posterior.pieces, found, relevance, strict=True):
        rows = np.flatnonzero(relevant > 0.02)
        if len(band.risk) and len(rows):
            references = domain.features(band.points)
            reduction = VarianceReduction(latent, references, band.risk, calls[rows])
            reduction.yields *= relevant[rows]
            for pending in np.flatnonzero(rows >= len(candidates)):
                reduction.expect(int(pending))
            reductions.append((rows[rows < len(candidates)], reduction))
    return candidates, reductions


def _answerable(view: View, band: Band) -> Band:
    keep = view.safe(band.points) & view.domain.contains(band.points)
    return Band(band.points[keep], band.projections[keep], band.risk[keep])


def _thinned(found: list[Band], count: int, rng: np.random.Generator) -> list[Band]:
    """About `count` points in all, drawn by their risk and weighted so that sums are unchanged."""
    total = sum(band.risk.sum() for band in found) + 1e-300
    thinned = []
    for band in found:
        chance = np.minimum(1.5 * count * band.risk / total, 1)
        keep = rng.random(len(chance)) < chance
        risk = band.risk[keep] / chance[keep]
        thinned.append(Band(band.points[keep], band.projections[keep], risk))
    return thinned
