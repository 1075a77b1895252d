"""Which phases does an alloy of copper and magnesium form? Needs pycalphad: pip install pycalphad

Each call finds one equilibrium, and stands for a sample that is melted, annealed and examined.
The data is the assessment of Liang et al. (1998), CALPHAD 22, which pycalphad ships with its tests.

    python examples/alloy.py    # 100 calls in pairs, a check against a grid, and a picture
"""

import argparse
import time
from importlib.resources import files

import numpy as np
from pycalphad import Database, equilibrium, variables

from activelearn import Real, Study

MAGNESIUM, TEMPERATURE = (0.001, 0.999), (600, 1400)
SPACE = {"magnesium": Real(*MAGNESIUM, unit="mol/mol"), "temperature": Real(*TEMPERATURE, unit="K")}
DATABASE = Database(str(files("pycalphad.tests.databases") / "cumg.tdb"))
NAMES = {"LIQUID": "liquid", "FCC_A1": "Cu", "CU2MG": "Cu2Mg", "CUMG2": "CuMg2", "HCP_A3": "Mg"}


def diagram(fractions, temperatures) -> np.ndarray:
    """The stable phases, with a row for each temperature and a column for each fraction."""
    conditions = {variables.X("MG"): fractions, variables.T: temperatures, variables.P: 101_325}
    found = equilibrium(DATABASE, ["CU", "MG", "VA"], list(NAMES), conditions).Phase.values
    rows = found.reshape(-1, found.shape[-1])
    labels = [" + ".join(name for key, name in NAMES.items() if key in row) for row in rows]
    return np.reshape(labels, (len(temperatures), len(fractions)))


def phases(magnesium: float, temperature: float) -> str | None:
    """None, which is no answer, if the solver found no equilibrium."""
    return str(diagram([magnesium], [temperature])[0, 0]) or None


def explore(study: Study, batch_size: int) -> float:
    """Spend the budget, and return the CPU seconds that went on choosing the samples."""
    thinking = 0.0
    while left := study.budget - len(study.trials):
        start = time.process_time()
        trials = study.ask(min(batch_size, left))
        thinking += time.process_time() - start
        for trial in trials:
            study.tell(trial.id, phases(**trial.params))
    return thinking


def check(study: Study, side: int, axes) -> None:
    """Compare the map with the middles of side × side cells, and draw the true borders on it."""
    middles = (np.arange(side) + 0.5) / side
    x, y = (low + middles * (high - low) for low, high in (MAGNESIUM, TEMPERATURE))
    truth = diagram(x, y)
    guess = study.predict(np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2))
    wrong, regions = np.mean(guess != truth.ravel()), set(truth.ravel().tolist())
    print(f"Wrong on {wrong:.2%} of a grid of {truth.size:,} equilibria.")
    print(f"Found {len(regions & set(study.classes))} of the grid's {len(regions)} regions.")
    for region in sorted(regions - set(study.classes)):
        print(f"  Missed {region}, which covers {np.mean(truth == region):.2%}.")
    for region in regions:
        axes.contour(x, y, truth == region, [0.5], colors="crimson", linewidths=0.6)


def main() -> None:
    parser = argparse.ArgumentParser(description="Map the phase diagram of copper and magnesium.")
    parser.add_argument("--budget", type=int, default=100, help="calls to spend on the map")
    parser.add_argument("--batch-size", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--grid", type=int, default=150, help="points along a side of the check")
    parser.add_argument("-o", "--output", default="alloy.png")
    args = parser.parse_args()

    study = Study(SPACE, budget=args.budget, seed=args.seed, storage=False)
    thinking = explore(study, args.batch_size)
    print(study.summary())
    print(f"Choosing the samples took {thinking:.1f} s of CPU time.")

    figure = study.plot()
    check(study, args.grid, figure.axes[0])
    title = f"Cu–Mg from {args.budget} samples, with the true borders in red"
    figure.axes[0].set_title(title, loc="left")
    figure.savefig(args.output, dpi=150)
    print(f"The picture is in {args.output}")


if __name__ == "__main__":
    main()
