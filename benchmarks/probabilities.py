"""Check `probability` against brute force, on problems that fail where a response is 0 or less.

python benchmarks/probabilities.py [SEEDS] [FIRST]    # for each problem, from this seed; 3 and 20
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from activelearn import Study

Z, ROOT = stats.norm(), np.sqrt(2)
STEEL = [stats.lognorm(0.1, scale=2e11), stats.gumbel_r(4300, 1170), stats.norm(2, 0.02)]
LOADS = {
    "across": stats.norm(500, 100),
    "down": stats.norm(1000, 100),
    "strength": stats.norm(4e4, 2e3),
}

# Each response, its inputs and its budget.
PROBLEMS = {
    "parabola": (lambda a, b: 2.5 - (a + b) / ROOT + 0.1 * (a - b) ** 2, [Z] * 2, 25),
    "narrow valley": (lambda a, b: 2 - b + 256 * a**4, [Z] * 2, 40),
    "two lobes": (lambda a, b: 3 - a * b, [Z] * 2, 30),
    "four lobes": (lambda a, b: 12.5 - np.abs(a * b), [Z] * 2, 45),
    "either of two": (lambda a, b: np.minimum(8 - a**2 - b, 6 - a / 5 - b), [Z] * 2, 40),
    "wedge and disc": (
        lambda a, b: np.minimum(
            np.maximum(3 - a**2 + b**3, 2 - a - 8 * b), (a + 3) ** 2 + (b + 3) ** 2 - 4
        ),
        [Z] * 2,
        60,
    ),
    "long tails": (lambda a, b, c: a * b / c - 1e-3, [*map(stats.lognorm, (1.2, 0.8, 1))], 35),
    "cantilever": (
        lambda modulus, load, length, depth: 0.09 - 40 * load * length**3 / (modulus * depth**3),
        [*STEEL, stats.weibull_min(20, scale=0.07)],
        40,
    ),
}
# What the oracle returns, and the multiple of the budget that it gets.
KINDS = {"numbers": 1, "numbers, half the calls": 0.5, "labels": 3}


def truth(response, inputs, power=22, wider=1.9):
    """From even normal scores that are drawn wider, and weighted back. It is good to about 0.2%."""
    scores = wider * Z.ppf(stats.qmc.Sobol(len(inputs), bits=52, seed=0).random_base2(power).T)
    weights = wider ** len(inputs) * np.exp(-(scores**2).sum(axis=0) * (1 - wider**-2) / 2)
    values = [
        np.where(z < 0, each.ppf(Z.cdf(z)), each.isf(Z.sf(z)))
        for each, z in zip(inputs, scores, strict=True)
    ]
    return float(np.mean(weights * (response(*values) <= 0)))


def estimate(response, inputs, budget, seed, kind):
    space, budget = dict(zip("abcd", inputs, strict=False)), round(budget * KINDS[kind])
    study = Study(
        space, budget=budget, seed=seed, threshold=None if kind == "labels" else 0, storage=False
    )

    def oracle(**params):
        value = float(response(*params.values()))
        return ("above" if value > 0 else "below") if kind == "labels" else value

    study.run(oracle, batch_size=4 if kind == "labels" else 1, progress=False)
    return study.probability("below")


def beam_holds(w, t, across, down, strength):
    """The cantilever of Wu, Shin, Sues and Cesare (2001), with its modulus fixed."""
    stress = 600 * down / (w * t**2) + 600 * across / (w**2 * t)
    tip = 4e6 / (2.9e7 * w * t) * np.hypot(down / t**2, across / w**2)
    return (stress < strength) & (tip < 2.2535)


def at_one_setting(seeds, w=3, t=3.25):
    """Each interval over the truth. Stress decides there, though most calls fail by the tip."""
    true = truth(lambda *loads: beam_holds(w, t, *loads), list(LOADS.values()))
    for seed in seeds:
        study = Study({"w": (1, 4), "t": (1, 5)} | LOADS, budget=120, seed=seed, storage=False)
        study.run(beam_holds, batch_size=8, progress=False)
        found = study.probability(False, at={"w": w, "t": t})
        yield found.low / true, found.high / true


def tabulate(table, by):
    groups = table.groupby(by, sort=False)
    columns = {
        "runs": groups.size(),
        "mean error %": groups.error.mean(),
        "median": groups.error.median(),
        "worst": groups.error.max(),
        "held": groups.held.sum(),
        "median high/low": groups.width.median(),
    }
    return pd.DataFrame(columns).to_string(float_format="{:.3g}".format)


if __name__ == "__main__":
    seeds, first = [*map(int, sys.argv[1:]), *(3, 20)[len(sys.argv) - 1 :]]
    rows = []
    for name, (response, inputs, budget) in PROBLEMS.items():
        true = truth(response, inputs)
        for kind, seed in product(KINDS, range(first, first + seeds)):
            found = estimate(response, inputs, budget, seed, kind)
            error, held = 100 * abs(found.value / true - 1), found.low <= true <= found.high
            width = found.high / max(found.low, 1e-300)
            rows.append((f"{name}, {true:.1e}", kind, error, held, width))
    table = pd.DataFrame(rows, columns=["problem", "kind", "error", "held", "width"])
    print(tabulate(table, ["problem", "kind"]), tabulate(table, "kind"), sep="\n\n")
    lows, highs = np.transpose(list(at_one_setting(range(10 * first, 10 * (first + seeds)))))
    print(
        f"\nAt one setting, {np.sum((lows <= 1) & (highs >= 1))} of {len(lows)} hold. The high end "
        f"is {np.median(highs):.2g} times the truth in the median, and at least {highs.min():.2g}."
    )
