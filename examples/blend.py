"""Map the ignition of a hydrogen blend, with pure hydrogen as the guess. Needs Cantera.

The guess takes a mechanism of 10 species. The blend has 20% methane, and takes one of 53.

    python examples/blend.py              # 25 calls, and a picture
    python examples/blend.py --compare    # then the error with and without the guess
"""

import argparse
from collections.abc import Callable
from statistics import geometric_mean

import cantera
import numpy as np
from scipy.stats import qmc

from activelearn import Real, Study

SPACE = {
    "temperature": Real(800, 1200, unit="K"),
    "pressure": Real(0.01, 100, log=True, unit="atm"),
}
Oracle = Callable[[float, float], str]


def vessel(mechanism: str, fuel: str) -> Oracle:
    """A stoichiometric mixture with air ignites if it is 400 K hotter after 10 ms."""
    gas = cantera.Solution(mechanism)

    def ignition(temperature: float, pressure: float) -> str:
        gas.set_equivalence_ratio(1, fuel, "O2:1, N2:3.76")
        gas.TP = temperature, pressure * cantera.one_atm
        reactor = cantera.IdealGasReactor(gas, clone=False)
        network = cantera.ReactorNet([reactor])
        while network.time < 0.010 and temperature + 400 > reactor.T:
            network.step()
        return "ignites" if network.time < 0.010 else "does not ignite"

    return ignition


def compare(blend: Oracle, guess: Study, budget: int, checks: int, seeds: int) -> None:
    """Print the share of fresh calls that each map gets wrong, as a geometric mean over seeds."""
    unit = qmc.Halton(2, rng=2024).random(checks)
    points = np.column_stack([800 + 400 * unit[:, 0], 10 ** (4 * unit[:, 1] - 2)])
    truth = np.array([blend(*point) for point in points])
    print(f"The guess alone: wrong on {np.mean(guess.predict(points) != truth):.2%}")
    for half in sorted(range(budget, min(budget, 10) - 1, -5)):
        for calls, known in (half, guess), (2 * half, None):
            errors = []
            for seed in range(seeds):
                study = Study(SPACE, budget=calls, seed=seed, guess=known, storage=False)
                study.run(blend, progress=False)
                errors.append(max(np.sum(study.predict(points) != truth), 0.5) / checks)
            name = f"{calls} calls {'with' if known else 'without'} the guess"
            print(f"{name}: wrong on {geometric_mean(errors):.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Map a hydrogen blend from a map of hydrogen.")
    parser.add_argument("--budget", type=int, default=25, help="calls to spend on the blend")
    parser.add_argument("--cheap", type=int, default=120, help="calls to spend on the guess")
    parser.add_argument("--compare", type=int, nargs="?", const=2000, help="fresh calls to test on")
    parser.add_argument("--seeds", type=int, default=8, help="studies of each kind to compare")
    parser.add_argument("-o", "--output", default="blend.png")
    args = parser.parse_args()

    hydrogen = Study(SPACE, budget=args.cheap, storage=False)
    hydrogen.run(vessel("h2o2.yaml", "H2:1"))

    blend = vessel("gri30.yaml", "H2:0.8, CH4:0.2")
    study = Study(SPACE, budget=args.budget, guess=hydrogen, storage=False)
    print(study.run(blend))

    figure = study.plot()
    title = f"Hydrogen with 20% methane, mapped with {args.budget} simulations"
    figure.axes[0].set_title(title, loc="left")
    figure.savefig(args.output, dpi=150)
    print(f"The picture is in {args.output}")

    if args.compare:
        compare(blend, hydrogen, args.budget, args.compare, args.seeds)


if __name__ == "__main__":
    main()
