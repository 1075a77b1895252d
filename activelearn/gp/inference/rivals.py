"""Proposers for the search: rivals of a fit in smoothness, noise, warp or trust."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from activelearn.arrays import Array
from activelearn.gp.inference.propagation import Fit, infer
from activelearn.gp.model.coordinates import Coordinates
from activelearn.gp.model.hypothesis import Hypothesis
from activelearn.gp.model.kernels import FAMILIES, TREND_ALONE, TRUST, Kernel, usual_scale
from activelearn.gp.model.likelihoods import Labels, Noise, Numbers

UNSURPRISING = 1.8  # nats: a label 1 sd on the wrong side, -log Phi(-1)
RIPPLE = 0.1  # of the unit cube: the length scale from which fine detail is sought; tried out


def plainest(dim: int, likelihood: Labels | Numbers, trust: float = 0.0) -> Hypothesis:
    return Hypothesis((Kernel.usual(dim, trust),), (Noise(),), likelihood)


def other_trust(fit: Fit) -> Iterator[Fit]:
    """Without the guess, or with it. Coordinates that suit the one are no start for the other."""
    if fit.data.guess:
        now, trust = fit.hypothesis, 0.0 if fit.hypothesis.kernels[0].trust else TRUST
        likelihood = (
            now.likelihood if isinstance(now.likelihood, Numbers) else Labels(lapses=now.lapses)
        )
        plain = plainest(fit.data.X.shape[1], likelihood, trust)
        yield infer(replace(plain, noises=now.noises[:1]), fit.data)


def other_families(fit: Fit) -> Iterator[Fit]:
    """The next smoother and the next rougher kernels."""
    names, now = list(FAMILIES), fit.hypothesis
    place = names.index(now.kernels[0].family)
    for family in names[max(place - 1, 1) : place] + names[place + 1 : place + 2]:
        kernels = tuple(kernel.in_family(family) for kernel in now.kernels)
        yield infer(replace(now, kernels=kernels), fit.data, fit.sites)


def other_label_noises(fit: Fit) -> Iterator[Fit]:
    """A kernel that was bent round noise may be no start for them. The starts were tried out."""
    now = fit.hypothesis
    hinted = fit.data.expects_scatter or fit.data.contradictory
    if now.exact and fit.surprise.max() < UNSURPRISING and not hinted:
        return
    plain = plainest(fit.data.X.shape[1], Labels(), now.kernels[0].trust)
    if now.exact:
        wavy = Kernel("rbf", plain.kernels[0].coordinates.stretched(0.6), trend=0.05)
        rivals = [plain.with_noise(0.05), plain.with_noise(3e-3, lapse=0.05)]
        rivals += [replace(rivals[1], kernels=(wavy,)), now.with_noise(0.01)]
        if len(now.kernels) > 1 or now.kernels[0].coordinates.minor:
            rivals.append(now.with_noise(1e-3, lapse=0.02))
    elif any(now.lapses):
        rivals = [now.with_noise(max(now.noises[0].variance, 0.03)), now.with_noise(0.0)]
    else:
        rivals = [now.with_noise(now.noises[0].variance / 3, lapse=0.05), now.with_noise(0.0)]
    for rival in rivals:
        yield infer(rival, fit.data)


def other_number_noises(fit: Fit) -> Iterator[Fit]:
    now = fit.hypothesis
    plain = plainest(fit.data.X.shape[1], now.likelihood, now.kernels[0].trust)
    if now.exact:
        smooth = replace(plain.kernels[0], coordinates=plain.kernels[0].coordinates.stretched(2.0))
        yield infer(replace(plain, kernels=(smooth,)).with_noise(3e-3), fit.data)
    yield infer(now.with_noise(1e-4 * now.exact), fit.data)


def response_surface(fit: Fit) -> Iterator[Fit]:
    """A quadratic with scatter, as a statistician would fit to a few runs."""
    now, dim = fit.hypothesis, fit.data.X.shape[1]
    if not now.exact and now.kernels[0].smooth:
        kernel = replace(
            Kernel.usual(dim, now.kernels[0].trust), family="quadratic", trend=TREND_ALONE
        )
        noise = now.noises[0] if now.noises[0].shift else Noise(0.01)
        yield infer(Hypothesis((kernel,), (noise,), now.likelihood), fit.data)


def fine_detail(fit: Fit) -> Iterator[Fit]:
    """What passes for scatter may be ripples on a trend: along one feature, or along all."""
    now, dim = fit.hypothesis, fit.data.X.shape[1]
    if not now.exact:
        usual, rivals = usual_scale(dim), []
        for scales in (*np.where(np.eye(dim), RIPPLE, usual), np.full(dim, usual / 3)):
            kernel = Kernel("rbf", Coordinates(tuple(scales.tolist())), 3.0, now.kernels[0].trust)
            rival = Hypothesis((kernel,), (Noise(1e-3),), now.likelihood)
            rivals.append(infer(rival, fit.data))
        yield max(rivals, key=lambda each: each.log_evidence)


def uneven_noise(fit: Fit) -> Iterator[Fit]:
    """Scatter that grows across the space, or no longer does."""
    (noise, *others), dim = fit.hypothesis.noises, fit.data.X.shape[1]
    if noise.variance and not others:
        noises = (replace(noise, slopes=() if noise.slopes else (0.0,) * dim),)
        yield infer(replace(fit.hypothesis, noises=noises), fit.data, fit.sites)


def other_shifts(fit: Fit) -> Iterator[Fit]:
    """With a shift between blocks, or without. A kernel that was bent round one is no start."""
    now = fit.hypothesis
    if now.noises[0].shift:
        yield infer(now.with_shift(0.0), fit.data, fit.sites)
    elif fit.data.blocked:
        if not now.exact:
            yield infer(now.with_shift(1.0), fit.data, fit.sites)
        if fit.latents[0].numeric or not now.exact or fit.surprise.max() > UNSURPRISING:
            likelihood = now.likelihood if fit.latents[0].numeric else Labels()
            plain = plainest(fit.data.X.shape[1], likelihood, now.kernels[0].trust)
            yield infer(plain.with_noise(5e-3).with_shift(8.0), fit.data)


def warps(values: Array, bound: float) -> list[Numbers]:
    # The fifth largest, as neither a few outliers nor a crowd on the boundary can move it far.
    largest = np.sort(np.abs(values[values != bound] - bound))[-5:].tolist()
    options = [Numbers("linear", bound, largest[-1])]
    options += [Numbers("asinh", bound, largest[0] / factor) for factor in (1, 10)]
    options += [Numbers("log", bound, bound)] if bound else []
    return [warp for warp in options if warp.allows(values)]


def other_warps(fit: Fit) -> Iterator[Fit]:
    now = fit.hypothesis.likelihood
    assert isinstance(now, Numbers)
    for warp in warps(fit.data.y, now.centre):
        if warp.kind != now.kind or warp.kind == "asinh":
            yield infer(replace(fit.hypothesis, likelihood=warp), fit.data)
