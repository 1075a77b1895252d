"""The widest gap of a feasible region, against brute force."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from activelearn import Choice, Integer, Real
from activelearn.maps import Map, Results
from activelearn.maps.gaps import widest_gap
from activelearn.space import Mixture, Space

RNG = np.random.default_rng(0)
CUBE = dict.fromkeys("xyz", (0, 10))
BOX = pd.DataFrame(10 * RNG.random((60_000, 3)), columns=[*"xyz"])
GRID = pd.DataFrame(product(range(11), repeat=3), columns=[*"xyz"])
ROWS = pd.DataFrame(RNG.beta(0.5, 3, (900, 3)) * 10, columns=[*"xyz"]).assign(
    gas=RNG.choice(["air", "argon"], 900)
)
XYZ = Mixture([*"xyz"], 10)
# Each space, and even points of its region that are made without it.
REGIONS = {
    "corner": (lambda: Space(CUBE, constraints=["x + y < 6"]), BOX.query("x + y < 6")),
    "band": (lambda: Space(CUBE, constraints=["abs(x - y) < 1"]), BOX.query("-1 < x - y < 1")),
    "mixture": (
        lambda: Space(CUBE, mixture=XYZ),
        pd.DataFrame(10 * RNG.dirichlet([1] * 3, 20_000), columns=[*"xyz"]),
    ),
    "steps": (
        lambda: Space(dict.fromkeys("xyz", Integer(0, 10)), mixture=XYZ),
        GRID.query("x + y + z == 10"),
    ),
    "fixed": (lambda: Space(CUBE | {"z": 4}, earlier=Space(CUBE)), BOX.assign(z=4)),
    "list": (lambda: Space(CUBE | {"gas": Choice(["air", "argon"])}, candidates=ROWS), ROWS),
}


def gap_of(space, tried):
    unit = space.encode(tried)
    return widest_gap(Map(space, Results(unit, np.zeros(len(unit), int), ("a",), unit[:0])))


def inside(gap, table):
    ranges = [table[name].between(*ends) for name, ends in gap.ranges.items()]
    return np.all([*ranges, *(table[n].isin(each) for n, each in gap.choices.items())], axis=0)


@pytest.mark.parametrize("count", [1, 8, 40])
@pytest.mark.parametrize("kind", REGIONS)
def test_the_gap_is_empty_tight_and_a_share_of_the_region(kind, count):
    make, region = REGIONS[kind]
    tried = region.sample(count, random_state=count)
    gap = gap_of(make(), tried)
    held = region[inside(gap, region)]
    assert not inside(gap, tried).any()
    exact = kind in ("steps", "list")
    assert gap.share == pytest.approx(len(held) / len(region), abs=1e-12 if exact else 0.015)
    for name, ends in gap.ranges.items():
        assert ends == pytest.approx((held[name].min(), held[name].max()), abs=0 if exact else 0.8)


@pytest.mark.parametrize("seed", range(4))
def test_the_gap_comes_near_the_best_of_all_boxes(seed):
    space = Space({"x": (0, 10), "y": (0, 10)}, constraints=["x + y < 7"])
    region = BOX.query("x + y < 7")[:3000]
    tried = region.sample(8, random_state=seed)
    x, y = (
        np.array([(region[n] > a) & (region[n] < b) for a, b in combinations(ends, 2)])
        for n in "xy"
        for ends in [sorted([-1, 11, *tried[n]])]
    )
    called = region.index.isin(tried.index)
    shares = (x / len(region)) @ y.T
    best = shares[~(x[:, called] @ y[:, called].T)].max()
    assert 0.65 * best < gap_of(space, tried).share < best + 0.02


def test_calls_at_another_value_of_a_fixed_parameter_fill_no_gap():
    space = Space({"x": (0, 1), "T": 25}, earlier=Space({"x": (0, 1), "T": Real(20, 80)}))
    gap = gap_of(space, [[0.1, 25], [0.5, 30], [0.9, 25]])
    assert gap.share == pytest.approx(0.8, abs=0.03)
    assert gap.ranges["T"] == (25, 25)


def test_a_list_that_was_tried_in_full_has_no_gap():
    assert gap_of(Space(CUBE, candidates=BOX[:9]), BOX[:9]) is None
