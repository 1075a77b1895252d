"""Kapitza's pendulum: upside down, it stands if its pivot is shaken up and down just enough."""

import math

import numpy as np
from scipy.integrate import solve_ivp

GRAVITY = 9.81  # m/s²
LENGTH = 0.2  # m


def inverted_pendulum(frequency: float, amplitude: float) -> str:
    """The fate of a small tilt when the pivot shakes at `frequency` Hz by `amplitude` mm.

    Two independent tilts are integrated over one period. By Floquet's theorem, every tilt stays
    small if the trace of the matrix that they form is between -2 and 2. Above that the pendulum
    falls to one side; below, it swings from side to side ever wider.
    """
    omega = 2 * math.pi * frequency

    def motion(time: float, state: list[float]) -> list[float]:
        pull = (GRAVITY - amplitude / 1000 * omega**2 * math.cos(omega * time)) / LENGTH
        return [state[1], pull * state[0], state[3], pull * state[2]]

    solution = solve_ivp(motion, (0, 1 / frequency), [1, 0, 0, 1], rtol=1e-8, atol=1e-10)
    trace = np.trace(solution.y[:, -1].reshape(2, 2))
    if trace > 2:
        return "falls over"
    return "stands" if trace >= -2 else "shaken off"
