"""Table 1 of Gandar, Loosli and Deffuant (2010): which fixed design teaches a classifier best?

The paper does not specify its problems, so compare the order of the designs, not the values.

    python examples/papers/table1.py          # one row, a few problems
    python examples/papers/table1.py --full   # about two minutes
"""

import argparse
from functools import cache

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import qmc, ttest_rel
from sklearn import config_context
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

from activelearn.designs import make_design
from oracles.problems import simple

DESIGNS = ["grid", "halton", "sobol", "random", "minimax"]
SIGMAS = [0.2, 0.4, 0.6, 0.8]
RANDOM_DRAWS = 10

# (dimensions, points): the printed error in percent (rank) of the grid, Halton and Sobol points.
PAPER = {
    (2, 100): {"SVM": "3.85 (1), 4.08 (2), 4.29 (3)", "3-NN": "3.81 (1), 4.75 (2), 5.26 (3)"},
    (2, 225): {"SVM": "1.30 (1), 1.33 (2), 1.36 (3)", "3-NN": "1.50 (1), 2.00 (3), 2.06 (2)"},
    (2, 400): {"SVM": "0.96 (1), 0.99 (2), 1.02 (3)", "3-NN": "1.10 (1), 1.55 (2), 1.66 (3)"},
    (2, 676): {"SVM": "1.06 (1), 1.06 (2), 1.08 (3)", "3-NN": "1.11 (1), 1.55 (2), 1.60 (3)"},
    (2, 2500): {"SVM": "0.37 (1), 0.39 (3), 0.38 (2)", "3-NN": "0.43 (1), 0.60 (2), 0.71 (3)"},
    (3, 64): {"SVM": "5.6 (1), 5.6 (2), 5.8 (3)", "3-NN": "6.5 (1), 8.0 (3), 7.7 (2)"},
    (3, 512): {"SVM": "2.19 (1), 2.25 (3), 2.20 (2)", "3-NN": "3.05 (1), 3.87 (3), 3.70 (2)"},
    (3, 1000): {"SVM": "1.06 (1), 1.06 (1), 1.08 (2)", "3-NN": "1.12 (1), 1.55 (3), 1.60 (2)"},
    (3, 3375): {"SVM": "2.49 (2), 2.47 (1), 2.46 (1)", "3-NN": "2.34 (1), 3.15 (3), 2.97 (2)"},
    (4, 2401): {"SVM": "1.57 (1), 1.56 (2), 1.57 (3)", "3-NN": "3.40 (1), 3.90 (2), 3.91 (3)"},
    (4, 4096): {"SVM": "1.33 (1), 1.33 (1), 1.32 (1)", "3-NN": "2.93 (1), 3.41 (3), 3.47 (2)"},
    (4, 6561): {"SVM": "1.14 (1), 1.11 (1), 1.11 (1)", "3-NN": "2.50 (1), 2.97 (2), 2.96 (2)"},
    (4, 10000): {"SVM": "2.93 (3), 2.84 (1), 2.90 (2)", "3-NN": "4.93 (1), 5.41 (2), 5.55 (3)"},
}


@cache
def probes(dim: int) -> np.ndarray:
    """The paper's "regular sequence of 6000 points": Kronecker's, which is akin to no design."""
    return np.outer(np.arange(1, 6001), np.sqrt([2, 3, 5, 7][:dim])) % 1


@cache
def design(name: str, dim: int, size: int, seed: int) -> np.ndarray:
    if name in ("halton", "sobol"):
        # The classical sequences, as in the paper: unscrambled, and without the origin.
        sequence = {"halton": qmc.Halton, "sobol": qmc.Sobol}[name](dim, scramble=False)
        return sequence.fast_forward(1).random(size)
    return make_design(name, size, dim, seed=seed)


@cache
def nearest_three(name: str, dim: int, size: int, seed: int) -> np.ndarray:
    return KDTree(design(name, dim, size, seed)).query(probes(dim), k=3)[1]


def svm(sigma: float) -> SVC:
    return SVC(C=10_000, gamma=1 / (2 * sigma**2))


def cross_validated_svm(points: np.ndarray, labels: np.ndarray) -> SVC:
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(points, labels))

    def mistakes(sigma: float) -> int:
        return sum(
            np.sum(svm(sigma).fit(points[fit], labels[fit]).predict(points[held]) != labels[held])
            for fit, held in folds
        )

    return svm(min(SIGMAS, key=mistakes)).fit(points, labels)


def errors(learner: str, dim: int, size: int, problems: int) -> np.ndarray:
    """Error in percent, with a row per design and a column per problem."""
    found = np.empty((len(DESIGNS), problems))
    for number in range(problems):
        problem = simple(dim, number)
        truth = problem.label(probes(dim)) == "above"
        for row, name in enumerate(DESIGNS):
            key = (name, dim, size, number % RANDOM_DRAWS if name == "random" else 0)
            labels = problem.label(design(*key)) == "above"
            if learner == "SVM":
                guess = cross_validated_svm(design(*key), labels).predict(probes(dim))
            else:
                guess = labels[nearest_three(*key)].sum(axis=1) >= 2
            found[row, number] = 100 * np.mean(guess != truth)
    return found


def student_ranks(found: np.ndarray) -> list[int]:
    """One more than the number of rows that are lower, by a paired t-test at the 5% level."""
    return [
        1 + sum(bool(b.mean() < a.mean() and ttest_rel(a, b).pvalue < 0.05) for b in found)
        for a in found
    ]


def print_table(learner: str, rows: list[tuple[int, int]], problems: int) -> None:
    print(f"\n{learner}: mean error in percent (rank) on {problems} simple problems\n")
    print(f"| d, n | {' | '.join(DESIGNS)} | paper: grid, Halton, Sobol |")
    print("|---" * (len(DESIGNS) + 2) + "|")
    for dim, size in rows:
        found = errors(learner, dim, size, problems)
        cells = map("{:.2f} ({})".format, found.mean(axis=1), student_ranks(found))
        print(f"| {dim}, {size} | {' | '.join(cells)} | {PAPER[dim, size][learner]} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Table 1 of Gandar, Loosli and Deffuant.")
    parser.add_argument("--full", action="store_true", help="more rows and problems")
    args = parser.parse_args()
    # Checking the arguments of thousands of tiny fits would take longer than the fits.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        if args.full:
            print_table("SVM", [(2, 100), (2, 225), (2, 400), (3, 64), (3, 512)], 40)
            print_table("3-NN", list(PAPER), 100)
        else:
            print_table("SVM", [(2, 100)], 5)
            print_table("3-NN", [(2, 100)], 50)


if __name__ == "__main__":
    main()
