"""Where does a hydrogen-air mixture ignite? Needs Cantera: pip install cantera

The boundary folds back like a Z: raising the pressure first starts the explosion, then
quenches it, then starts it again.

    python examples/ignition.py            # 120 calls, and a picture
    python examples/ignition.py --check    # then test the map on 2,000 fresh calls
"""

import argparse

import cantera
import numpy as np

from activelearn import Real, Study

SPACE = {
    "temperature": Real(800, 1200, unit="K"),
    "pressure": Real(0.01, 100, log=True, unit="atm"),
}
gas = cantera.Solution("h2o2.yaml")


def ignition(temperature: float, pressure: float) -> str:
    """A stoichiometric mixture in a closed vessel ignites if it is 400 K hotter after 10 ms."""
    gas.TPX = temperature, pressure * cantera.one_atm, "H2:2, O2:1, N2:3.76"
    reactor = cantera.IdealGasReactor(gas, clone=False)
    cantera.ReactorNet([reactor]).advance(0.010)
    return "ignites" if temperature + 400 < reactor.T else "does not ignite"


def count_wrong(study: Study, calls: int) -> int:
    """How many of `calls` fresh random conditions the map gets wrong."""
    rng = np.random.default_rng(2024)
    points = np.column_stack([rng.uniform(800, 1200, calls), 10 ** rng.uniform(-2, 2, calls)])
    truth = np.array([ignition(*point) for point in points])
    return int(np.sum(study.predict(points) != truth))


def main() -> None:
    parser = argparse.ArgumentParser(description="Map the ignition of hydrogen in air.")
    parser.add_argument("--budget", type=int, default=120, help="calls to spend on the map")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--check", type=int, nargs="?", const=2000, help="fresh calls to test on")
    parser.add_argument("-o", "--output", default="ignition.png")
    args = parser.parse_args()

    study = Study(SPACE, budget=args.budget, seed=args.seed, storage=False)
    print(study.run(ignition))

    figure = study.plot()
    figure.axes[0].set_title(f"Hydrogen in air, mapped with {args.budget} simulations", loc="left")
    figure.savefig(args.output, dpi=150)
    print(f"The picture is in {args.output}")

    if args.check:
        wrong = count_wrong(study, args.check)
        print(f"Wrong on {wrong} of {args.check:,} fresh calls ({wrong / args.check:.2%}).")


if __name__ == "__main__":
    main()
