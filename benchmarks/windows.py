"""Check windows and margins against the truth, on randomly drawn problems of 2 or 3 parameters.

python benchmarks/windows.py [PROBLEMS] [FIRST]    # of each kind, from this draw on; 36 and 100
"""

import sys
import time
import warnings
from itertools import count, islice

import numpy as np
import pandas as pd
from scipy.special import ndtri

from activelearn import Study, StudyWarning
from activelearn.report import render
from oracles.problems import drawn, simple

# The families, the calls for each parameter, and the scatter as a share of the number's spread.
SHAPES = ("simple", "limits", "logarithmic", "rough", "islands", "band")
KINDS = {
    "exact labels": ((*SHAPES, "phases"), 40, 0.0),
    "exact numbers": (SHAPES, 40, 0.0),
    "noisy numbers": (SHAPES[:4], 16, 0.1),
    "noisy labels": (SHAPES[:4], 80, 0.25),
}
LEVEL = 0.9
BATCHES = 8


def problems(families, first):
    for draw in count(first):
        for family in families:
            problem = simple(2 + draw % 2, draw) if family == "simple" else drawn(family, draw)
            if len(problem.bounds) <= 3:
                yield problem, draw


def truth_of(problem, kind):
    """The true map, and the sd of a measurement."""
    if not (share := KINDS[kind][2]):
        return problem.label, 0.0
    sd = (
        share * problem.response(np.random.default_rng(0).random((4096, len(problem.bounds)))).std()
    )
    least = problem.threshold + sd * ndtri(LEVEL)
    return lambda X: np.where(problem.response(X) >= least, "above", "below"), sd


def finished(problem, kind, seed):
    budget, rng = KINDS[kind][1] * len(problem.bounds), np.random.default_rng(seed)
    sd, options, oracle = truth_of(problem, kind)[1], {}, problem

    def number(**params):
        return problem.value(**params) + sd * rng.normal()

    def label(**params):
        return "above" if number(**params) > problem.threshold else "below"

    options["level"] = {"above": LEVEL} if sd else None
    if "numbers" in kind:
        oracle, options["threshold"] = number, problem.threshold
    elif sd:
        oracle = label
    study = Study(problem.bounds, budget=budget, seed=seed, storage=False, **options)
    study.run(oracle, batch_size=budget // BATCHES, progress=False)
    return study


def grid(sides):
    return np.stack(np.meshgrid(*sides, indexing="ij"), axis=-1).reshape(-1, len(sides))


def most_cells(inside, axis=0, beat=0):
    """The number of cells in the largest box of true cells, or `beat` if none is larger."""
    width = 0
    while inside.any():
        width += 1
        rest = 1 if axis == inside.ndim - 1 else most_cells(inside, axis + 1, beat // width)
        beat = max(beat, width * rest)
        inside = np.delete(inside, 0, axis) & np.delete(inside, -1, axis)
    return beat


def true_volume(truth, label, dim):
    cells = {2: 160, 3: 40}[dim]
    inside = truth(grid([(np.arange(cells) + 0.5) / cells] * dim)) == label
    return most_cells(inside.reshape([cells] * dim)) / cells**dim


def margin_checks(study, truth, point):
    """For each margin where the map or the truth has a change: whether its interval holds."""
    names, start, label = list(point), np.array([*point.values()]), study.predict(point)[0]
    for row in study.margins(point).itertuples():
        axis, end = names.index(row.parameter), float(row.direction == "up")
        line = np.tile(start, (4001, 1))
        line[:, axis] = np.linspace(start[axis], end, len(line))
        first = np.append(np.flatnonzero(truth(line) != label), -1)[0]
        if first >= 0 or not np.isnan(row.value):
            around = sorted(line[[max(first - 1, 0) if first >= 0 else -1, first], axis])
            low, high = np.nan_to_num([row.low, row.high], nan=end)
            said = not (np.isnan(row.low) and np.isnan(row.high))
            yield bool(said and low <= around[1] and around[0] <= high)


def measure(study, problem, kind, seed, volume=true_volume):
    truth, dim = truth_of(problem, kind)[0], len(problem.bounds)
    label = "above" if problem.response else max((s := study.summary().shares), key=s.get)
    window, row = study.window(label), {"kind": kind, "problem": problem.name}
    points = [dict(zip(problem.bounds, np.random.default_rng(seed).random(dim), strict=True))]
    row |= {"found": window is not None, "safe": np.nan, "volume": 0.0}
    if window:
        sides = [np.linspace(*span, {2: 151, 3: 31}[dim]) for span in window.ranges.values()]
        row["safe"] = float((truth(grid(sides)) == label).all())
        row["volume"] = np.prod([np.ptp(each) for each in sides]) / volume(truth, label, dim)
        points.append(window.centre)
    checks = [held for point in points for held in margin_checks(study, truth, point)]
    return row | {"margins": len(checks), "held": sum(checks)}


def tabulate(rows):
    table = pd.DataFrame(rows)
    groups = pd.concat([table, table.assign(kind="all")]).groupby("kind", sort=False)
    found = groups[["found", "safe", "volume"]].mean()
    found["median volume"] = groups.volume.median()
    found["margins held"] = groups.held.sum() / groups.margins.sum()
    return found.assign(problems=groups.size(), margins=groups.margins.sum()).round(3)


def critical_values(seeds):
    """One exact parameter and 20 calls: each interval's width, and whether it holds the truth."""
    for seed in seeds:
        truth = np.random.default_rng(seed).uniform(0.05, 0.95)
        study = Study({"x": (0, 1)}, budget=20, seed=seed, storage=False)
        study.run(lambda x, truth=truth: x > truth, progress=False)
        up = study.margins({"x": 0}).iloc[1]
        yield up.high - up.low, up.low <= truth <= up.high


def seconds():
    """Of each answer, with 300 results in 6 dimensions, the fit included."""
    problem, found = simple(6), {}
    answers = {
        "report": render,
        "probability": lambda study: study.probability("above"),
        "window": lambda study: study.window("above"),
        "margins": lambda study: study.margins(dict.fromkeys(problem.bounds, 0.5)),
    }
    for name, answer in answers.items():
        study = Study(problem.bounds, budget=300, storage=False)
        for point in np.random.default_rng(0).random((300, 6)):
            params = dict(zip(problem.bounds, point, strict=True))
            study.add(params, problem(**params))
        start = time.process_time()
        answer(study)
        found[name] = round(time.process_time() - start, 1)
    return found


if __name__ == "__main__":
    warnings.simplefilter("ignore", StudyWarning)
    each, first = (int(x) for x in [*sys.argv[1:], *["36", "100"][len(sys.argv) - 1 :]])
    rows = [
        measure(finished(problem, kind, seed), problem, kind, seed)
        for kind, (families, _, _) in KINDS.items()
        for problem, seed in islice(problems(families, first), each)
    ]
    print(tabulate(rows).to_string())
    by_family = (
        {**row, "kind": row["problem"].split("-")[0]} for row in rows if "exact" in row["kind"]
    )
    print("The exact problems, by family:", tabulate(by_family).to_string(), sep="\n")
    widths, held = np.transpose(list(critical_values(range(first, first + 10))))
    print(
        f"One parameter: {held.mean():.0%} hold, and the widest is {widths.max():.4%} of the axis"
    )
    print("CPU seconds:", seconds())
