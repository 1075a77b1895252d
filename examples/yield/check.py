"""Hold the probability of failure of `study.toml` against Monte Carlo on ngspice itself.

activelearn run examples/yield/study.toml
python examples/yield/check.py [CIRCUITS]
"""

import sys
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from activelearn import Study
from oracles import Program

HERE = Path(__file__).parent


def random_circuits(n: int) -> list[dict[str, float]]:
    """The tolerances of the study file, drawn without activelearn."""
    rng, spread = np.random.default_rng(2024), np.sqrt(np.log1p(0.04**2))
    ohms, millihenries = rng.uniform(408.5, 451.5, n), rng.normal(10, 0.7, n)
    nanofarads = rng.lognormal(np.log(100) - spread**2 / 2, spread, n)
    rows = np.column_stack([ohms, millihenries, nanofarads]).tolist()
    return [dict(zip("RLC", row, strict=True)) for row in rows]


def failures(circuits: list[dict[str, float]], folder: Path = HERE) -> np.ndarray:
    patterns = {name: rf"^{name}\s*=\s*(\S+)" for name in ("overshoot", "rise")}
    command = ["ngspice", "-b", "deck.cir"]
    ngspice = Program(command, templates=["deck.cir"], pattern=patterns, numeric=True, home=folder)
    answers = [ngspice(**circuit) for circuit in circuits]
    return np.array([not (each["overshoot"] < 9 and each["rise"] < 72) for each in answers])


if __name__ == "__main__":
    study, n = Study.load(HERE / "study.db"), int(sys.argv[1]) if sys.argv[1:] else 10_000
    print(f"From {len(study.trials)} calls: {study.probability('fail')}")
    failed = failures(circuits := random_circuits(n))
    low, high = binomtest(int(failed.sum()), n).proportion_ci()
    print(f"From {n:,} calls: {failed.mean():.2%} failed (95% interval: {low:.2%} to {high:.2%}).")
    wrong = np.count_nonzero((study.predict(circuits) == "fail") != failed)
    print(f"The map gives the wrong outcome for {wrong:,} of those circuits.")
