"""How low the minimax design's dispersion is: `python benchmarks/designs.py [PART ...]`.

targets  the sizes of Gandar, Loosli and Deffuant's Table 2, beside their best and a centred grid
records  1 to 12 and 30 points in the square, beside the best known coverings
rivals   other sizes in 2 to 8 dimensions, beside the best of every other design
seeds    the time of a seed design, beside the rest of a study's thinking

Dispersion is times 100. A star marks a lower bound; all other values are exact.
"""

import argparse
import time

from activelearn import Study
from activelearn.designs import DESIGNS, dispersion, make_design, seed_design
from activelearn.designs.lattices import best_grid
from activelearn.designs.measures import is_exact
from activelearn.strategies.planning import seed_size

PAPER = {
    (2, 100): 7.9,
    (2, 400): 3.7,
    (2, 2500): 1.4,
    (3, 64): 28.9,
    (3, 512): 12.4,
    (3, 1000): 9.6,
}
# From Erich Friedman's table "Circles Covering Squares". The value for 30 is second-hand.
RECORDS = {
    **{1: 70.71, 2: 55.90, 3: 50.39, 4: 35.36, 5: 32.62, 6: 29.87, 7: 27.43, 8: 26.03},
    **{9: 23.07, 10: 21.82, 11: 21.25, 12: 20.23, 30: 12.20},
}
SIZES = {
    2: (16, 50, 225),
    3: (8, 27, 200),
    4: (16, 40, 81, 256),
    5: (12, 32, 100, 243),
    6: (20, 64, 200),
    7: (30, 128, 300),
    8: (16, 17, 100, 256, 600),
}


def measured(name: str, n: int, d: int, seed: int) -> float:
    return 100 * dispersion(make_design(name, n, d, seed))


def targets(seed: int) -> None:
    print("d      n  paper  sukharev  minimax")
    for (d, n), printed in PAPER.items():
        centred, ours = (measured(name, n, d, seed) for name in ("sukharev", "minimax"))
        print(f"{d} {n:6} {printed:6} {centred:9.2f} {ours:8.3f}", flush=True)


def records(seed: int) -> None:
    print(" n  record  minimax   above")
    for n, record in RECORDS.items():
        ours = measured("minimax", n, 2, seed)
        print(f"{n:2} {record:7.2f} {ours:8.2f} {ours / record - 1:7.2%}", flush=True)


def rivals(seed: int, dims: list[int]) -> None:
    print("d     n  best other            minimax   change")
    for d in dims:
        for n in SIZES[d]:
            others = {name: measured(name, n, d, seed) for name in DESIGNS if name != "minimax"}
            # The best centred grid of any shape may have one layer on an axis, unlike sukharev.
            others["uneven grid"] = 100 * dispersion(best_grid(n, d))
            best = min(others, key=lambda name: round(others[name], 4))
            ours, star = measured("minimax", n, d, seed), " " if is_exact(n, d) else "*"
            change = ours / others[best] - 1
            verdict = "tie" if abs(change) < 1e-4 else f"{change:+.1%}"
            print(
                f"{d} {n:5}  {best:12}{others[best]:7.2f}{star} {ours:7.2f}{star} {verdict:>8}",
                flush=True,
            )


def seeds(seed: int) -> None:
    print("d  budget  seed design  the rest (CPU seconds)")
    for d, budget in ((2, 30), (2, 100), (4, 60), (8, 100)):
        began = time.process_time()
        seed_design("minimax", seed_size(budget, d), d, seed)  # the study finds it in the cache
        seeded = time.process_time()
        study = Study({f"x{k}": (0, 1) for k in range(d)}, budget=budget, seed=seed, storage=False)
        study.run(lambda **x: sum(value**2 for value in x.values()) < len(x) / 3)
        print(f"{d} {budget:7} {seeded - began:12.2f} {time.process_time() - seeded:9.2f}")


def main() -> None:
    parts = {"targets": targets, "records": records, "rivals": rivals, "seeds": seeds}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="Default: all of them.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--dims", type=int, nargs="+", choices=SIZES, default=list(SIZES))
    options = parser.parse_args()
    if unknown := [part for part in options.parts if part not in parts]:
        parser.error(f"there is no part {unknown[0]!r}; choose from {', '.join(parts)}")
    for part in options.parts or parts:
        if part == "rivals":
            rivals(options.seed, options.dims)
        else:
            parts[part](options.seed)
        print()


if __name__ == "__main__":
    main()
