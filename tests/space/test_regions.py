import itertools
import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta, kstest

from activelearn import ActiveLearnError, Choice, Integer, Real
from activelearn.space import Mixture, Space

AB = {"a": (0, 1), "b": (0, 1)}


def sample(space, n=2000):
    return pd.DataFrame(space.decode(space.domain.sample(n, np.random.default_rng(1))))


def blend(parts, total=100, **rules):
    return Space(parts, mixture=Mixture(parts, total), **rules)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("a + b <= 0.3", lambda a, b, c: a + b <= Fraction(3, 10)),
        ("a + b - 0.3 < 0", lambda a, b, c: a + b < Fraction(3, 10)),
        ("a > 0", lambda a, b, c: a > 0),
        ("0.1 < a ** 2 <= b", lambda a, b, c: Fraction(1, 10) < a * a <= b),
        ("c == 'x' or not a >= b", lambda a, b, c: c == "x" or a < b),
        ("c in ['y', 'z'] and a != b", lambda a, b, c: c != "x" and a != b),
        ("max(a, `b`) == 3 * abs(a)", lambda a, b, c: max(a, b) == 3 * abs(a)),
    ],
)
def test_a_finite_region_is_what_exact_arithmetic_gives(text, holds):
    axis = Real(-0.5, 1, step=0.1)
    space = Space({"a": axis, "b": axis, "c": Choice(list("xyz"))}, constraints=[text])
    tenths = [Fraction(k, 10) for k in range(-5, 11)]
    expected = {
        (float(a), float(b), c)
        for a, b, c in itertools.product(tenths, tenths, "xyz")
        if holds(a, b, c)
    }
    assert {tuple(p.values()) for p in space.decode(space.domain.listed)} == expected


@pytest.mark.parametrize("top", [1.0, 0.01])
def test_samples_are_uniform_however_small_the_region(top):
    points = sample(Space(dict.fromkeys("abcd", (0, 1)), constraints=[f"a + b + c + d <= {top}"]))
    assert points.sum(axis=1).max() <= top
    assert kstest(points["a"] / top, beta(1, 4).cdf).statistic < 0.06


def test_a_mixture_is_uniform_on_its_simplex():
    points = sample(blend(dict.fromkeys("abc", (10, 100))))
    assert points.sum(axis=1).to_numpy() == pytest.approx(100, abs=1e-10)
    assert kstest((points["b"] - 10) / 70, beta(1, 2).cdf).statistic < 0.04


@given(st.integers(2, 8), st.integers(0, 99))
def test_rounded_mixtures_keep_total_bounds_and_steps(count, seed):
    rng = np.random.default_rng(seed)
    recipe, steps = 5 * rng.integers(1, 6, count), rng.choice([0.5, 1, 5], count)
    parts = {
        f"p{k}": Real(recipe[k] - 5, recipe[k] + 5 * rng.integers(1, 4), step=steps[k])
        for k in range(count)
    }
    points = sample(blend(parts, recipe.sum()), 50)
    assert (points.sum(axis=1) == recipe.sum()).all()
    assert (points % steps == 0).all(axis=None)
    assert all(points[name].between(p.low, p.high).all() for name, p in parts.items())


def test_a_coarse_mixture_is_counted_and_a_fine_one_is_not_listed():
    assert blend({name: Real(0, 100, step=10) for name in "abc"}).domain.size == 66
    assert blend({name: Real(0, 100, step=0.1) for name in "abcdefgh"}).domain.listed is None


def test_a_fixed_parameter_keeps_its_axis_and_its_exact_value():
    earlier = Space({"t": Real(20, 90, unit="°C"), "a": (0, 1)})
    space = Space({"t": 33.3, "a": (0, 1)}, earlier=earlier)
    assert space.parameters == earlier.parameters
    assert set(sample(space)["t"]) == {33.3}
    assert space.misfits({"t": 40, "a": 0}) == ["t is 40 °C, but is fixed at 33.3 °C."]


def test_candidates_merge_are_filtered_and_come_back_exactly():
    rows = pd.DataFrame({"n": [1, 1, 2, 3, 2], "x": [0.1, 0.1, 1 / 3, 0.9, 7], "extra": "?"})
    space = Space(
        {"x": Real(0.01, 1, log=True), "n": Integer(1, 3)}, candidates=rows, constraints=["n < 3"]
    )
    assert space.decode(space.domain.listed) == [{"x": 0.1, "n": 1}, {"x": 1 / 3, "n": 2}]
    assert space.left_out == 2


def test_the_users_rows_get_the_stated_leeway():
    space = blend(dict.fromkeys("abc", (0, 100)), constraints=["a + b <= 60"])
    rows = [[20, 33.3, 46], [20, 33.3, 45], [30.4, 30.4, 39.2], [30.6, 30.6, 38.8]]
    assert space.within(space.encode(rows)).tolist() == [True, False, True, False]
    assert [len(space.misfits(dict(zip("abc", row, strict=True)))) for row in rows] == [0, 1, 0, 1]


def test_spec_rebuilds_every_rule():
    space = Space(
        AB | {"c": Choice(["x", 2]), "t": 5},
        mixture=Mixture(["a", "b"], 1),
        constraints=["a < 0.9"],
        candidates=pd.DataFrame({"a": [0.2, 0.5], "b": [0.8, 0.5], "c": ["x", 2]}),
        shared=["c"],
    )
    assert Space.from_spec(json.loads(json.dumps(space.spec()))).spec() == space.spec()


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"constraints": ["a < 0.5", "a + b > 3"]}, "meets 'a . b > 3' within"),
        ({"constraints": ["a < 0.2", "a > 0.3"]}, "'a < 0.2' and 'a > 0.3'"),
        ({"constraints": ["a + b == 1"]}, "use a mixture"),
        ({"constraints": ["aa < 1"]}, "Did you mean 'a'"),
        ({"constraints": ["a + b"]}, "not a comparison"),
        ({"constraints": ["a < 0,5"]}, "constraint 'a < 0,5'"),
        ({"constraints": ["a = 1"]}, "cannot be read"),
        ({"constraints": ["a ^ 2 < 1"]}, r"\*\* for powers"),
        ({"constraints": ["a.real < 1"]}, "cannot use 'a.real'"),
        ({"constraints": ["len(a) < 1"]}, "cannot use"),
        ({"constraints": [len]}, "must be text"),
        ({"mixture": Mixture(["a", "b"], 3)}, "between 0 and 2"),
        ({"mixture": Mixture(["a", "q"], 1)}, "'q', which is no parameter"),
        ({"candidates": [[2, 2]]}, "None of the 1 candidates"),
        ({"candidates": [[0.5, np.nan]]}, "candidates.*'b'.*nan"),
        ({"shared": ["q"]}, "'q'"),
        ({"shared": ["a", "b"]}, "Leave one free"),
    ],
)
def test_mistakes_are_named(rules, message):
    with pytest.raises(ActiveLearnError, match=message):
        Space(AB, **rules)


def test_candidates_may_miss_a_constraint_by_rounded_digits_alone():
    rows = [[0.3, 0.700000003], [0.3, 0.702], [0.5, 0.1]]
    space = Space(AB, candidates=rows, constraints=["a + b <= 1", "a < 0.5"])
    assert space.decode(space.domain.listed) == [{"a": 0.3, "b": 0.700000003}]
