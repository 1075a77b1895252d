"""Draws that keep every exact label, which a Gaussian posterior contradicts once in 11 or so.

That is the tail of a normal with the moments of a half-normal, Phi(-1.32). It does little harm at
one point, but a claim about many points at once would add it up over all the labels among them.
"""

import numpy as np

from activelearn.arrays import Array
from activelearn.gp.corners import relevance
from activelearn.gp.inference import Fit
from activelearn.gp.latent import SURE, Latent

MOST_WALLS = 200  # labels for each piece; those that a draw is likeliest to break
TRAJECTORIES = 2  # each of a quarter turn, which without walls gives an independent draw
MOST_BOUNCES = 400  # in one; a draw that needs more stays where it has got to


def decisive_labels(fit: Fit) -> dict[Latent, Array]:
    """For each piece, the points at which an exact label has told its sign."""
    if not fit.hypothesis.exact or fit.latents[0].numeric:
        return {}
    found = {}
    for piece, own in zip(fit.latents, relevance(fit), strict=True):
        scores = fit.data.y * np.divide(*piece.mean_and_sd(fit.data.X))
        rows = np.flatnonzero((own > 0.5) & (scores > 0) & (scores < 1.5 * SURE))
        found[piece] = fit.data.X[rows[np.argsort(scores[rows])[:MOST_WALLS]]]
    return found


def normals_within(walls: Array, offsets: Array, count: int, rng: np.random.Generator) -> Array:
    """(count, r): standard normal z given that `walls @ z + offsets` > 0, which holds at z = 0.

    By exact Hamiltonian Monte Carlo (Pakman and Paninski, 2014): z moves on an ellipse, and is
    reflected by each wall that it meets.
    """
    lengths = np.linalg.norm(walls, axis=1) + 1e-300
    walls, offsets = walls / lengths[:, None], offsets / lengths
    places = np.zeros((count, walls.shape[1]))
    for _ in range(TRAJECTORIES):
        speeds = rng.standard_normal((count, walls.shape[1]))
        left = np.full(count, np.pi / 2)
        for _ in range(MOST_BOUNCES):
            if not len(rows := np.flatnonzero(left > 0)):
                break
            z, v = places[rows], speeds[rows]
            # Along a wall's normal it is at a sin t + b cos t = radius cos(t - phase).
            a, b = v @ walls.T, z @ walls.T
            radius, times = np.sqrt(a**2 + b**2), np.full(a.shape, np.inf)
            near = radius > offsets
            times[near] = np.arctan2(a[near], b[near]) + np.arccos((-offsets / radius)[near])
            first = times.argmin(axis=1)
            time = np.clip(times.min(axis=1), 0, left[rows])
            sin, cos = np.sin(time)[:, None], np.cos(time)[:, None]
            places[rows], v = v * sin + z * cos, v * cos - z * sin
            speeds[rows] = v - 2 * np.einsum("ij,ij->i", v, walls[first])[:, None] * walls[first]
            left[rows] -= time
    return places
