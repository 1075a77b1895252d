"""Loustau's (2008) table of test errors, beside ours.

    python examples/papers/loustau.py FOLDER [--full]

FOLDER holds the benchmark sets of Rätsch, Onoda and Müller (2001) as banana.npz and so on. Each
has the arrays X and y, and may have train and test: row numbers, one line for each realisation.
Realisations that a file lacks are drawn at random, at the published sizes.
"""

import argparse
from pathlib import Path

import numpy as np

from activelearn.models import make_model

# Training rows, then the printed errors in percent: Laplace, Gaussian, Rätsch et al.
PRINTED = {
    "banana": (400, 11.31, 11.43, 11.53),
    "titanic": (150, 22.77, 22.57, 22.42),
    "thyroid": (140, 5.45, 6.31, 4.80),
    "diabetis": (468, 28.34, 27.80, 23.53),
    "breast_cancer": (200, 32.74, 32.13, 26.04),
    "flare_solar": (666, 35.69, 34.87, 32.43),
    "heart": (170, 22.12, 22.62, 15.95),
    "image": (1300, 3.95, 5.66, 2.96),
    "waveform": (400, 14.12, 15.04, 9.88),
}
SLIDES = {"splits": 1, "grid": "slides", "refit": False}
OURS = {
    "slides, Laplace": SLIDES,
    "slides, Gaussian": SLIDES | {"kernel": "gaussian"},
    "improved": {},
}


def realisations(data, size, count):
    """Pairs of training and test rows: the file's own first."""
    pairs = list(zip(data["train"], data["test"], strict=True)) if "train" in data else []
    rng = np.random.default_rng(0)
    while len(pairs) < count:
        pairs.append(np.split(rng.permutation(len(data["y"])), [size]))
    return pairs[:count]


def mean_error(settings, X, y, pairs):
    model = make_model("aggregate", **settings)
    scores = [model.fit(X[train], y[train]).score(X[test], y[test]) for train, test in pairs]
    return 100 * (1 - np.mean(scores))


def show(name, cells):
    print(f"| {name} | " + " | ".join(f"{cell:.2f}" for cell in cells) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--full", action="store_true", help="10 realisations of each set, not 1")
    arguments = parser.parse_args()
    missing = [f"{name}.npz" for name in PRINTED if not (arguments.folder / f"{name}.npz").exists()]
    if missing:
        parser.error(f"{arguments.folder} lacks {', '.join(missing)}.")
    columns = ["error, %", "printed, Laplace", "printed, Gaussian", "printed, Rätsch", *OURS]
    print("| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")
    rows = []
    for name, (size, *printed) in PRINTED.items():
        with np.load(arguments.folder / f"{name}.npz") as data:
            X, y, pairs = (
                data["X"],
                data["y"],
                realisations(data, size, 10 if arguments.full else 1),
            )
        rows.append(printed + [mean_error(settings, X, y, pairs) for settings in OURS.values()])
        show(name, rows[-1])
    show("mean", np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
