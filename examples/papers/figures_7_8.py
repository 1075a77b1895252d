"""Figures 7 and 8 of Gandar, Loosli and Deffuant (2010): does the error fall with the dispersion?

The spring algorithm moves 100 points in the square, and the same problems are learnt again as it
goes. As in the paper, the SVM's width is chosen once per problem, on the test points. That favours
the starting points, so the rows marked "retuned" choose it again for the final points.

    python examples/papers/figures_7_8.py          # a few problems
    python examples/papers/figures_7_8.py --full   # about a minute
"""

import argparse

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import ttest_rel
from sklearn.neighbors import KNeighborsClassifier
from table1 import SIGMAS, probes, svm

from activelearn.designs import dispersion, make_design, spring
from oracles.problems import Problem, hard, simple

SIZE = 100
ROUNDS = [0, 1, 3, 10, 30, 100]
STEP = 0.2  # The paper's full step oscillates.
STARTS = ["random", "halton"]
FAMILIES = {"simple": simple, "hard": hard}
LEARNERS = ["SVM", "3-NN"]


def stages(start: str, seed: int) -> list[np.ndarray]:
    """The points after each number of ROUNDS."""
    points = make_design(start, SIZE, 2, seed=seed)
    return [points] + [spring(points, rounds=rounds, step=STEP) for rounds in ROUNDS[1:]]


def errors(problem: Problem, samples: list[np.ndarray]) -> dict[str, list[float]]:
    """Each learner's error in percent on each sample; "retuned" has the first and last only."""
    truth = problem.label(probes(2)) == "above"

    def error(model, points: np.ndarray) -> float:
        model.fit(points, problem.label(points) == "above")
        return 100 * np.mean(model.predict(probes(2)) != truth)

    first, last = ({s: error(svm(s), samples[stage]) for s in SIGMAS} for stage in (0, -1))
    sigma = min(first, key=first.get)
    between = [error(svm(sigma), points) for points in samples[1:-1]]
    return {
        "SVM": [first[sigma], *between, last[sigma]],
        "SVM, retuned": [first[sigma], min(last.values())],
        "3-NN": [error(KNeighborsClassifier(3), points) for points in samples],
    }


def summary(found: np.ndarray) -> str:
    """The first round against the last, given a row per problem and a column per stage."""
    before, after = found[:, 0], found[:, -1]
    return (
        f"{before.mean():.2f} to {after.mean():.2f} | {after.mean() / before.mean() - 1:+.0%} | "
        f"{np.mean(after < before):.0%} | {ttest_rel(before, after).pvalue:.1g}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Figures 7 and 8 of Gandar, Loosli and Deffuant.")
    parser.add_argument("--full", action="store_true", help="more problems and starting points")
    parser.add_argument("-o", "--output", default="figures_7_8.png")
    args = parser.parse_args()
    problems, draws = (100, 20) if args.full else (4, 2)

    figure = Figure(figsize=(9, 4), layout="constrained")
    panels = dict(zip(FAMILIES, figure.subplots(1, 2), strict=True))
    print(f"{problems} problems of each family, {ROUNDS[-1]} rounds, {draws} draws of each start\n")
    print("| start | dispersion x 100 | problems | learner | error | change | better | p | paper |")
    print("|---" * 9 + "|")
    for start, line in zip(STARTS, ["o-", "s--"], strict=True):
        runs = [stages(start, seed) for seed in range(draws)]
        spread = 100 * np.mean([[dispersion(points) for points in run] for run in runs], axis=0)
        for family, generate in FAMILIES.items():
            results = [errors(generate(2, n), runs[n % draws]) for n in range(problems)]
            found = {name: np.array([result[name] for result in results]) for name in results[0]}
            for learner, values in found.items():
                print(
                    f"| {start} | {spread[0]:.1f} to {spread[-1]:.1f} | {family} | {learner} | "
                    f"{summary(values)} | {'falls' if learner in LEARNERS else 'not run'} |"
                )
            for index, learner in enumerate(LEARNERS):
                panels[family].errorbar(
                    spread,
                    found[learner].mean(axis=0),
                    found[learner].std(axis=0, ddof=1) / np.sqrt(problems),
                    fmt=f"C{index}{line}",
                    markersize=4,
                    label=f"{learner}, {start} start",
                )
    for number, (family, axes) in enumerate(panels.items(), start=7):
        axes.set(title=f"Figure {number}: {family} problems", ylim=(0, None))
        axes.set(xlabel="dispersion × 100, as the springs act", ylabel="mean error, %")
        axes.invert_xaxis()
    panels["hard"].legend(loc="lower left")
    figure.savefig(args.output, dpi=110)
    print(f"\nWrote {args.output}")


if __name__ == "__main__":
    main()
