"""Table 2 of Gandar, Loosli and Deffuant (2010): the dispersion of grid, Halton and Sobol samples.

Each cell is ours, exact and times 100, then the paper's. A star marks a pair that differs at the
paper's one decimal. The sequences are unscrambled and start after the origin.

The paper does not say which direction numbers its Sobol sequence has. Bratley and Fox's (1988)
fit best; the column "scipy" has Joe and Kuo's (2008), which differ from the third axis on.
"""

import argparse

import numpy as np
from scipy.stats import qmc

from activelearn.designs import dispersion, make_design

COLUMNS = ("grid", "Halton", "Sobol", "scipy")
# From the second axis on: the lags of a primitive polynomial, and the first direction numbers.
BRATLEY_FOX = (((1,), (1,)), ((1, 2), (1, 1)), ((2, 3), (1, 3, 7)))
PRINTED = {
    (2, 100): (7.9, 12.7, 13.8),
    (2, 225): (5.0, 8.4, 8.9),
    (2, 400): (3.7, 7.5, 8.9),
    (2, 676): (2.8, 4.9, 5.2),
    (2, 2500): (1.4, 2.9, 2.4),
    (3, 64): (28.9, 32.4, 36.3),
    (3, 512): (12.4, 15.5, 18.3),
    (3, 1000): (9.6, 14.0, 14.9),
    (3, 3375): (6.2, 10.7, 8.9),
    (4, 2401): (16.7, 21.0, 25.2),
    (4, 4096): (14.3, 16.4, 19.2),
    (4, 6561): (12.5, 16.4, 17.8),
    (4, 10000): (11.1, 14.6, 15.3),
}


def sobol(n: int, axes: tuple) -> np.ndarray:
    """Points 1 to n in Gray-code order. scipy takes no direction numbers but its own."""
    bits = n.bit_length()
    directions = [[1] * bits]
    for lags, first in axes:
        numbers = list(first)
        while len(numbers) < bits:
            terms = [numbers[-lags[-1]], *(numbers[-lag] << lag for lag in lags)]
            numbers.append(np.bitwise_xor.reduce(terms))
        directions.append(numbers)
    steps = np.array(directions).T << np.arange(bits)[::-1, None]
    lowest_bits = [(index & -index).bit_length() - 1 for index in range(1, n + 1)]
    return np.bitwise_xor.accumulate(steps[lowest_bits]) / 2**bits


def row(n: int, d: int) -> list[float]:
    samples = (
        make_design("grid", n, d),
        qmc.Halton(d, scramble=False).random(n + 1)[1:],
        sobol(n, BRATLEY_FOX[: d - 1]),
        qmc.Sobol(d, scramble=False).random_base2(n.bit_length())[1 : n + 1],
    )
    return [100 * dispersion(points) for points in samples]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="Add the rows in 4 dimensions.")
    full = parser.parse_args().full
    print("d      n" + "".join(f"{name + ' (paper)':>17} " for name in COLUMNS))
    differences, cells = [], 0
    for (d, n), printed in PRINTED.items():
        if d == 4 and not full:
            continue
        line = f"{d} {n:6}"
        for name, ours, theirs in zip(COLUMNS, row(n, d), (*printed, printed[2]), strict=True):
            differs = round(ours, 1) != theirs
            line += f"{ours:10.2f} ({theirs:4}){'*' if differs else ' '}"
            cells += 1
            if differs:
                differences.append(f"{name}, d = {d}, n = {n}: {ours:.2f} against {theirs}")
        print(line, flush=True)
    print(f"\n{len(differences)} of {cells} values differ:", *differences, sep="\n  ")


if __name__ == "__main__":
    main()
