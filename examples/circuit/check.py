"""Hold the cheapest circuit of `study.toml` against brute force.

activelearn run examples/circuit/study.toml
python examples/circuit/check.py [CIRCUITS]    # that ngspice makes at the set point; 2000
"""

import sys
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from activelearn import Study
from oracles import Program

HERE = Path(__file__).parent


def made(R: float, C: float, n: int) -> np.ndarray:
    """(3, n): R, L and C as they come out, drawn without activelearn."""
    return np.random.default_rng(2024).normal([R, 10, C], [12, 0.5, 3], (n, 3)).T


def closed_form(R: np.ndarray, L: np.ndarray, C: np.ndarray) -> np.ndarray:
    """Whether each passes, from the step response of a second-order system."""
    damping, frequency = R / 2 * np.sqrt(1e-6 * C / L), 1 / np.sqrt(L * C)  # per microsecond
    zetas, times = np.linspace(0.1, 3, 300)[:, None] + 1e-4, np.linspace(0, 30, 6001)
    root = np.sqrt(zetas**2 - 1 + 0j)
    step = (
        1
        - (
            np.exp(-zetas * times) * (np.cosh(root * times) + zetas / root * np.sinh(root * times))
        ).real
    )
    rises = [np.diff(np.interp([0.1, 0.9], np.maximum.accumulate(row), times))[0] for row in step]
    overshoot = np.interp(damping, zetas[:, 0], 100 * (step.max(axis=1) - 1))
    return (overshoot < 9) & (np.interp(damping, zetas[:, 0], rises) / frequency < 72)


def least_cost() -> float:
    """Over a grid of settings, with 20,000 circuits at each."""
    grid = [(R, C) for R in np.arange(300, 901, 4.0) for C in np.arange(30, 151, 1.0)]
    grid = np.array(sorted(grid, key=lambda each: 0.02 * each[0] + 0.1 * each[1]))
    errors = made(0, 0, 20_000)
    for count, level in (200, 0.96), (20_000, 0.99):  # a few circuits rule out most settings
        R, L, C = errors[:, None, :count]
        grid = grid[closed_form(grid[:, :1] + R, L, grid[:, 1:] + C).mean(axis=1) >= level][:400]
    return float(grid[0] @ [0.02, 0.1])


if __name__ == "__main__":
    n = int(sys.argv[1]) if sys.argv[1:] else 2000
    print(best := Study.load(HERE / "study.db").summary().goal.answer)
    patterns = {name: rf"^{name}\s*=\s*(\S+)" for name in ("overshoot", "rise")}
    ngspice = Program(
        ["ngspice", "-b", "deck.cir"],
        templates=["../yield/deck.cir"],
        pattern=patterns,
        numeric=True,
        home=HERE,
    )
    answers = [ngspice(R=R, L=L, C=C) for R, L, C in made(**best.params, n=n).T.tolist()]
    passed = sum(each["overshoot"] < 9 and each["rise"] < 72 for each in answers)
    low, high = binomtest(passed, n).proportion_ci()
    print(f"In ngspice, {passed / n:.2%} of {n:,} pass (95% interval: {low:.2%} to {high:.2%}).")
    print(f"By the closed form, {closed_form(*made(**best.params, n=10**6)).mean():.2%} pass.")
    print(f"The least cost on a grid of settings is {least_cost():.4g}.")
