"""Hold the map of `study.toml` against the closed form of a series RLC step response.

activelearn run examples/rlc/study.toml
python examples/rlc/check.py
"""

import sys
from pathlib import Path

import numpy as np

from activelearn import Study

LIMIT = 10  # per cent, as in the study file
POINTS = 100_000


def overshoot(ohms, millihenries, nanofarads):
    """In per cent: 100 exp(-πζ / √(1 - ζ²)) for a damping ratio ζ below 1, and else none."""
    damping = np.minimum(ohms / 2 * np.sqrt(nanofarads * 1e-9 / (millihenries * 1e-3)), 1)
    with np.errstate(divide="ignore"):
        return 100 * np.exp(-np.pi * damping / np.sqrt(1 - damping**2))


def simulation_error(study: Study) -> float:
    """The simulator's worst miss in percentage points, where the circuit overshoots."""
    return max(
        abs(max(trial.value["overshoot"], 0) - overshoot(*(trial.params[name] for name in "RLC")))
        for trial in study.trials
        if trial.state == "done"
    )


def share_wrong(study: Study) -> float:
    ranges = [study.space.parameters[name] for name in "RLC"]
    low, high = np.log([[each.low, each.high] for each in ranges]).T
    points = np.exp(np.random.default_rng(2024).uniform(low, high, (POINTS, 3)))
    truth = np.where(overshoot(*points.T) < LIMIT, "pass", "fail")
    return float(np.mean(study.predict(points) != truth))


if __name__ == "__main__":
    study = Study.load(sys.argv[1] if sys.argv[1:] else Path(__file__).with_name("study.db"))
    print(f"ngspice is within {simulation_error(study):.2g} percentage points of the closed form.")
    print(f"The map is wrong on {share_wrong(study):.3%} of {POINTS:,} random circuits.")
