"""The formulas of the named problems. Each takes an array with a row per point."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oracles.problems.problem import Points

Labels = NDArray[Any]

_DEPTHS = (1.0, 1.2, 3.0, 3.2)
# For each of Hartmann's wells: its steepness along each axis, and its centre.
_WELLS_3 = (
    ((3, 10, 30), (0.3689, 0.1170, 0.2673)),
    ((0.1, 10, 35), (0.4699, 0.4387, 0.7470)),
    ((3, 10, 30), (0.1091, 0.8732, 0.5547)),
    ((0.1, 10, 35), (0.0381, 0.5743, 0.8828)),
)
_WELLS_6 = (
    ((10, 3, 17, 3.5, 1.7, 8), (0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886)),
    ((0.05, 10, 17, 0.1, 8, 14), (0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991)),
    ((3, 3.5, 1.7, 10, 17, 8), (0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650)),
    ((17, 8, 0.05, 10, 0.1, 14), (0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381)),
)
LIMITS = ("bowl < 1.1", "ridge > 0.55", "slope > 0")


def disc(points: Points) -> Points:
    return np.asarray(np.square(points - [0.45, 0.55]).sum(axis=1))


def ball4(points: Points) -> Points:
    return np.asarray(np.square(points - [0.45, 0.5, 0.55, 0.5]).sum(axis=1))


def wave(points: Points) -> Points:
    along, height = points.T
    return np.asarray(height - 0.22 * np.exp(-0.6 * along) * np.sin(3 * np.pi * along))


def branin(points: Points) -> Points:
    x1, x2 = points.T
    b, c, t = 5.1 / (2 * np.pi) ** 2, 5 / np.pi, 1 / (8 * np.pi)
    return np.asarray((x2 - b * x1**2 + c * x1 - 6) ** 2 + 10 * (1 - t) * np.cos(x1) + 10)


def four_branch(points: Points) -> Points:
    """The least of four margins, which come in two mirrored pairs."""
    total, gap = np.abs(points.sum(axis=1)), np.abs(points[:, 0] - points[:, 1])
    return np.asarray(np.minimum(3 + gap**2 / 10 - total / np.sqrt(2), 6 / np.sqrt(2) - gap))


def himmelblau(points: Points) -> Points:
    return np.asarray(np.square(points**2 + points[:, ::-1] - [11, 7]).sum(axis=1))


def eutectic(points: Points) -> Labels:
    share, heat = points.T
    lean = share < 0.6
    left = 0.9 - 0.55 * (share / 0.6) ** 1.3
    right = 0.75 - 0.4 * ((1 - share) / 0.4) ** 1.2
    frozen = np.where(heat < 0.35, "solid", np.where(lean, "slush A", "slush B"))
    return np.where(heat > np.where(lean, left, right), "liquid", frozen)


def reef(points: Points) -> Labels:
    mainland = points[:, 1] > 0.7 + 0.15 * np.cos(4 * points[:, 0])
    island = np.linalg.norm(points - [0.3, 0.24], axis=1) < 0.07
    return np.where(mainland | island, "land", "sea")


def limited_numbers(points: Points) -> dict[str, Points]:
    x1, x2, x3 = points.T
    return {
        "bowl": x1**2 + x3,
        "ridge": x2 + 0.4 * np.sin(3 * x1),
        "slope": points @ [0.6, -0.8, 1],
    }


def specifications(points: Points) -> Labels:
    bowl, ridge, slope = limited_numbers(points).values()
    return np.where((bowl < 1.1) & (ridge > 0.55) & (slope > 0), "pass", "fail")


def pid(points: Points) -> Labels:
    """The signs in the Routh table of s^4 + 3 s^3 + (3 + kd) s^2 + (1 + kp) s + ki."""
    a1, a0, a2 = (points + np.array([1, 0, 3])).T
    second = 3 * a2 - a1
    return np.where((second > 0) & (a1 * second > 9 * a0), "stable", "unstable")


def hartmann(points: Points) -> Points:
    """In 3 or 6 dimensions, with the sign that makes the wells into peaks."""
    wells = _WELLS_3 if points.shape[1] == 3 else _WELLS_6
    total = np.zeros(len(points))
    for depth, (steepness, centre) in zip(_DEPTHS, wells, strict=True):
        total += depth * np.exp(-np.square(points - centre) @ steepness)
    return total


def ishigami(points: Points) -> Points:
    x1, x2, x3 = points.T
    return np.asarray((1 + x3**4 / 10) * np.sin(x1) + 7 * np.sin(x2) ** 2)


def ripples(points: Points) -> Points:
    x1, x2, x3, x4 = points.T
    crossed = np.cos(4 * x2 - x4) * np.sin(2 * x3 + 1)
    return np.asarray(np.sin(3 * x1 + 2 * x2 * x3) + crossed + np.sin(5 * x1 * x4))


def oscillator(points: Points) -> Points:
    """Three times the yield displacement, less the largest swing after a rectangular pulse."""
    m, c1, c2, r, f1, t1 = points.T
    stiffness = c1 + c2
    return np.asarray(3 * r - np.abs(2 * f1 / stiffness * np.sin(t1 * np.sqrt(stiffness / m) / 2)))


def borehole(points: Points) -> Points:
    """The flow of water between two aquifers, in cubic metres a year."""
    rw, r, tu, hu, tl, hl, length, kw = points.T
    resistance = np.log(r / rw) * (1 / tu + 1 / tl) + 2 * length / (rw**2 * kw)
    return np.asarray(2 * np.pi * (hu - hl) / resistance)
