"""Ask where the doubt at the reference points falls most, or explore if that promises more."""

import math

import numpy as np

from activelearn.arrays import Array
from activelearn.decisions.band import Band, bands
from activelearn.decisions.focus import Focus
from activelearn.gp import Posterior
from activelearn.gp.inference.latent import Latent
from activelearn.maps.rare import Cloud, weighted_cloud
from activelearn.space import Domain
from activelearn.strategies.checking import checks
from activelearn.strategies.exploring import Exploration, explore
from activelearn.strategies.knowledge import KnowledgeGradient, by_knowledge
from activelearn.strategies.references import at_risk, on_faces, shared_out
from activelearn.strategies.spread import on_boundary
from activelearn.strategies.variance import MOST_PLANNED, VarianceReduction, informed
from activelearn.strategies.view import View

# All tried out.
CLOUD, REFERENCES = 1024, 160  # points that seek the boundary, and that stand for the error
SMOOTHNESS = 2  # the derivatives that a boundary is taken to have
# Under distributions, a gain on the boundary is a share of the rarest class, and one of exploring
# a share of the space out to the tails. This is the rate between them.
AGAINST_EXPLORING = 0.3
RAREST = 1e-12  # the least size of a class in that ratio; chosen, far below any stated chance
EXPLORING = 0.25  # of a batch, at most, rounded up
TAILS = 10.0  # the weight of the space out to its tails, over that of the rarest class
DENSER = 4  # times the points that seek a rare class's boundary, whose slab is thinner
# Under a goal, every fourth call serves the map, until this share of the budget is left.
UNAIMED, CLOSING = 4, 0.4
ELSEWHERE = 96  # candidates off the boundary, if outcomes scatter


def lookahead(view: View, n: int, rng: np.random.Generator) -> Array:
    if view.model.posterior is None:
        return explore(view, n, rng)
    if len(set(view.labels.tolist())) < 2:
        chosen = _into_the_unseen(view, view.model.posterior, rng)
    else:
        chosen = checks(view)[: (n + 1) // 2]
    if len(chosen) < n and (focus := view.focus(rng)):
        rest, left = view.with_pending(chosen), n - len(chosen)
        if focus.prize:  # whatever may win has a part in it, so it explores by itself
            more = by_knowledge(rest, view.model.posterior.single(), focus, left, rng)
            chosen = np.vstack([chosen, more])
        elif aimed := _aimed(rest, left):
            chosen = np.vstack([chosen, _plan(rest, view.model.posterior, aimed, rng, focus)])
    if len(chosen) < n:
        more = _plan(view.with_pending(chosen), view.model.posterior, n - len(chosen), rng)
        chosen = np.vstack([chosen, more])
    return chosen


def lookahead_scores(view: View, points: Array, rng: np.random.Generator) -> Array:
    """What a call at each point would gain, as `_plan` reckons it before it weighs exploring."""
    single = view.posterior_to_score().single()
    if (focus := view.focus(rng)) and focus.prize:
        gains = KnowledgeGradient(view, single, focus, points, rng).gains()
        return np.asarray(gains - gains.min())
    _, latents, found = _references(view, single, focus if _aimed(view, 1) else None, 0, rng)
    return _Gains(view, single, latents, found, points).total()


def _aimed(view: View, n: int) -> int:
    """How many of the next calls serve the goal. The rest serve the whole map, and explore."""
    calls, budget = len(view.tried) + np.arange(n), len(view.tried) + view.remaining
    return int(np.sum((calls % UNAIMED > 0) | (calls >= (1 - CLOSING) * budget)))


def _cloud(view: View, posterior: Posterior, n: int, rng: np.random.Generator) -> Cloud:
    domain = view.domain
    if not domain.distributed:
        return Cloud.even(domain.cloud(n, rng))
    cloud = weighted_cloud(posterior, domain, DENSER * n, rng)
    if not view.has_settings:
        return cloud
    # The risk will be asked for at single settings. It lies in tails that weigh little overall.
    wide, rarest = domain.wide_sample(DENSER * n, rng), _rarest(domain, posterior, cloud)
    weights = np.append(cloud.weights, np.full(len(wide), TAILS * rarest / len(wide)))
    return Cloud(np.vstack([cloud.points, wide]), weights / weights.sum())


def _rarest(domain: Domain, posterior: Posterior, cloud: Cloud) -> float:
    chances = cloud.weights @ posterior.chances(domain.features(cloud.points))
    return max(float(chances.min()), RAREST)


def _into_the_unseen(view: View, posterior: Posterior, rng: np.random.Generator) -> Array:
    """A point at which the numbers promise the outcome that no result has shown, if any."""
    cloud = _cloud(view, posterior.single(), CLOUD, rng)
    near = [band.points for band in bands(posterior.single(), view.domain, *cloud)]
    places = view.fresh(np.vstack([cloud.points, *near]))
    places = places[view.safe(places)]
    X = view.domain.features(places)
    # Held within reach of double precision, so that the surest place stands out.
    scores = posterior.scores(X)
    promise = posterior.probabilities(X, np.arcsinh(scores))[:, 1]
    best = np.argsort(-promise)[: 0 if len(view.pending) else 1]
    return places[best[promise[best] > 0.5]]  # where that outcome is more likely than not


def _plan(
    view: View, posterior: Posterior, n: int, rng: np.random.Generator, focus: Focus | None = None
) -> Array:
    planned, single = min(n, MOST_PLANNED), posterior.single()
    cloud, latents, found = _references(view, single, focus, planned, rng)
    candidates = _candidates(view, single, latents, found, cloud.points, rng)
    expected = _Gains(view, single, latents, found, candidates)
    chosen, open_ = view.points[:0], np.ones(len(candidates), dtype=bool)
    exploration, rate = _exploration(view, single, cloud, focus, rng)
    # A boundary is closed in on round by round, so no round may go to exploring alone. But under
    # distributions, a hidden region may be most of a small probability.
    allowed = 0 if focus else math.ceil(planned * (1 if view.domain.distributed else EXPLORING))
    for _ in range(planned):
        gains = expected.total() * open_
        point = exploration.best(gains.max(initial=0) * rate) if allowed else chosen[:0]
        allowed -= len(point)
        if not len(point) and gains.any():
            best = int(gains.argmax())
            point, open_[best] = candidates[[best]], view.repeats
            if len(chosen) + 1 < planned:
                expected.expect(best)
        else:
            point = view.with_pending(chosen).fresh(point)
            point = point if len(point) else explore(view.with_pending(chosen), 1, rng)
            open_ &= (candidates[:, None] != point).any(axis=2).all(axis=1)
            if len(chosen) + 1 < planned and _in_doubt(view, single, point):
                ahead = view.with_pending(np.vstack([chosen, point]))
                expected = _Gains(ahead, single, latents, found, candidates)
        chosen = np.vstack([chosen, point])
        exploration.expect(point)
    if n > planned and len(set(view.labels.tolist())) > 1:
        chosen = np.vstack([chosen, on_boundary(view.with_pending(chosen), n - planned, rng)])
    return chosen


def _in_doubt(view: View, posterior: Posterior, points: Array) -> bool:
    """Whether a call that explores would tell of a boundary too, as in a wide bracket."""
    return bool(len(points) and np.abs(posterior.scores(view.domain.features(points))).min() < 1)


def _references(
    view: View, posterior: Posterior, focus: Focus | None, planned: int, rng: np.random.Generator
) -> tuple[Cloud, list[Latent], list[Band]]:
    """A cloud, the latents whose doubt counts, and for each the points at which it does."""
    latents = [*posterior.pieces, *(focus.numbers if focus else ())]
    cloud = Cloud(*focus[:2]) if focus else _cloud(view, posterior, CLOUD + 4 * planned, rng)
    if focus and not focus.thin:
        return cloud, latents, shared_out(view, posterior, focus)
    found = bands(posterior, view.domain, *cloud)
    return cloud, latents, at_risk(view, posterior, found, REFERENCES + 2 * planned, rng)


def _exploration(
    view: View, posterior: Posterior, cloud: Cloud, focus: Focus | None, rng: np.random.Generator
) -> tuple[Exploration, float]:
    """With the factor on a gain at the boundary that gives what exploring must beat."""
    # Exploring is weighed against the last calls on the boundary, the ones that it displaces.
    # With exact labels the error falls as n^(-SMOOTHNESS / (d - 1)) (Castro and Nowak, 2007), so
    # the gain of a call falls by one more power.
    power = 1 + SMOOTHNESS / max(view.domain.dim - 1, 1)
    places, rate = cloud.points, (len(view.tried) / (len(view.tried) + view.remaining)) ** power
    if view.domain.distributed and not focus:
        # Hidden regions are sought out to the tails, and count against the rarest class.
        places = view.domain.wide_sample(CLOUD, rng)
        rate *= AGAINST_EXPLORING / _rarest(view.domain, posterior, cloud)
    return Exploration(view, places), rate


def _candidates(
    view: View,
    posterior: Posterior,
    latents: list[Latent],
    found: list[Band],
    cloud: Array,
    rng: np.random.Generator,
) -> Array:
    domain, places = view.domain, [view.points[:0]]
    for latent, band in zip(latents, found, strict=True):
        if len(band.points):
            places += [band.projections[1::2], on_faces(latent, domain, band), band.points[::4]]
    if posterior.noisy:
        # A trend under scatter is best learned from afar, as in classical designs.
        far = np.vstack([cloud[:ELSEWHERE], *(band.points[1::4] for band in found)])
        farther = far + rng.random((len(far), 1)) * (2 * far - 1)
        places.append(np.where(domain.ordered, farther, far))
    candidates = (view.askable if view.repeats else view.fresh)(np.vstack(places))
    if any(latent.noise.shift for latent in latents):  # a repeat measures the next block's shift
        candidates = view.askable(np.vstack([candidates, rng.permutation(view.points)[:ELSEWHERE]]))
    return candidates[view.safe(candidates)]


class _Gains:
    """What a call at each candidate would gain, after the pending calls and those expected."""

    def __init__(
        self,
        view: View,
        posterior: Posterior,
        latents: list[Latent],
        found: list[Band],
        candidates: Array,
    ) -> None:
        domain, self._count = view.domain, len(candidates)
        calls = domain.features(np.vstack([candidates, view.pending[-MOST_PLANNED:]]))
        relevance = informed(posterior, calls, len(found))
        # For each latent, the rows of the candidates that would inform it, and by how much.
        self._reductions: list[tuple[Array, VarianceReduction]] = []
        for latent, band, relevant in zip(latents, found, relevance, strict=True):
            rows = np.flatnonzero(relevant > 0.02)
            if len(band.points) and len(rows):
                references = domain.features(band.points)
                reduction = VarianceReduction(latent, references, band.volumes, calls[rows])
                reduction.yields *= relevant[rows]
                for pending in np.flatnonzero(rows >= self._count):
                    reduction.expect(int(pending))
                self._reductions.append((rows[rows < self._count], reduction))
        self._own = [reduction.gains() for _, reduction in self._reductions]

    def total(self) -> Array:
        gains = np.zeros(self._count)
        for (rows, _), own in zip(self._reductions, self._own, strict=True):
            gains[rows] += own[: len(rows)]
        return gains

    def expect(self, row: int) -> None:
        for index, (rows, reduction) in enumerate(self._reductions):
            if row in rows:
                reduction.expect(int(np.searchsorted(rows, row)))
                self._own[index] = reduction.gains()
