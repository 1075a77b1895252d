"""Proposers for the search: hypotheses that differ from a fit in smoothness, noise or warp."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from activelearn.arrays import Array
from activelearn.gp.hypothesis import Hypothesis
from activelearn.gp.inference import Fit, infer
from activelearn.gp.kernels import FAMILIES, Kernel
from activelearn.gp.likelihoods import Labels, Noise, Numbers

UNSURPRISING = 1.8  # nats: a label 1 sd on the wrong side, -log Phi(-1)


def plainest(dim: int, likelihood: Labels | Numbers) -> Hypothesis:
    return Hypothesis((Kernel.usual(dim),), (Noise(),), likelihood)


def other_families(fit: Fit) -> Iterator[Fit]:
    """The next smoother and the next rougher kernels."""
    names, now = list(FAMILIES), fit.hypothesis
    place = names.index(now.kernels[0].family)
    for family in names[max(place - 1, 0) : place] + names[place + 1 : place + 2]:
        kernels = tuple(kernel.in_family(family) for kernel in now.kernels)
        yield infer(replace(now, kernels=kernels), fit.data, fit.sites)


def other_label_noises(fit: Fit) -> Iterator[Fit]:
    """A kernel that was bent around noise is no start for them. The starts were tried out."""
    now = fit.hypothesis
    if now.exact and fit.surprise.max() < UNSURPRISING:
        return
    plain = plainest(fit.data.X.shape[1], Labels())
    rivals = [plain.with_noise(3e-3, flip=0.1)]
    if not now.flip:
        wavy = Kernel("rbf", tuple(0.6 * scale for scale in plain.kernels[0].scales), trend=0.05)
        rivals.append(replace(rivals[0], kernels=(wavy,)))
    if now.flip or now.exact:
        rivals.append((now if now.flip else plain).with_noise(0.05))
    for rival in rivals if now.exact else [*rivals, now.with_noise(0.0)]:
        yield infer(rival, fit.data)


def other_number_noises(fit: Fit) -> Iterator[Fit]:
    now = fit.hypothesis
    plain = plainest(fit.data.X.shape[1], now.likelihood)
    yield infer(plain.with_noise(1e-3) if now.exact else now.with_noise(0.0), fit.data)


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
