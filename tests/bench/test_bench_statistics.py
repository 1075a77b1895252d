import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from activelearn.bench.statistics import (
    Bounds,
    calls_needed,
    holm,
    mean_curves,
    median_bounds,
    paired_tests,
    pairs_needed,
    ranks,
    signed_rank_test,
    times_fewer,
)

quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)


@quick
@given(st.floats(0.2, 3), st.floats(11, 159))
def test_a_power_law_is_interpolated_exactly(rate, wanted):
    calls = np.array([10, 20, 40, 160.0])
    found = calls_needed(calls, calls**-rate, wanted**-rate)
    assert found.low == found.high == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("errors", "level", "expected"),
    [
        ([0.4, 0.2, 0.1], 0.099, Bounds(40, math.inf)),
        ([0.4, 0.2, 0.1], 0.5, Bounds(0, 10)),
        ([0.4, 0.2, 0.0], 0.1, Bounds(40, 40)),
        ([0.4, 0.0, 0.0], 0.0, Bounds(20, 20)),
        ([0.4, 0.1, 0.3], 0.1, Bounds(20, 20)),
    ],
)
def test_calls_are_never_extrapolated(errors, level, expected):
    assert calls_needed([10, 20, 40], errors, level) == expected


def test_unreached_problems_count_in_the_median():
    spent = Bounds(100, 100)
    won, lost = times_fewer(Bounds(25, 25), spent), times_fewer(Bounds(100, math.inf), spent)
    assert median_bounds([won, won, lost]) == Bounds(4, 4)
    assert median_bounds([won, lost, lost]) == Bounds(0, 1)
    assert times_fewer(Bounds(0, 10), spent) == Bounds(10, math.inf)
    assert times_fewer(Bounds(0, 10), Bounds(0, 10)) == Bounds(0, math.inf)


@quick
@given(st.lists(st.integers(-4, 4).filter(bool), min_size=2, max_size=6))
def test_tied_ranks_agree_with_trying_every_sign(shifts):
    expected = stats.wilcoxon(shifts, method=stats.PermutationMethod()).pvalue
    assert signed_rank_test([*shifts, 0, math.nan])[0] == pytest.approx(expected)


@pytest.mark.parametrize("size", [5, 20, 50, 200])
def test_untied_ranks_agree_with_scipy(size):
    shifts = np.random.default_rng(size).normal(0.3, 1, size)
    assert signed_rank_test(shifts)[0] == pytest.approx(stats.wilcoxon(shifts).pvalue)


def test_darwins_maize():
    # Fisher, The Design of Experiments, chapter 3.
    heights = [6, 8, 14, 16, 23, 24, 28, 29, 41, -48, 49, 56, 60, -67, 75]
    assert signed_rank_test(heights) == (pytest.approx(0.04126, abs=1e-5), 1)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert list(holm([0.6, 0.9])) == [1, 1]


@pytest.mark.parametrize("methods", [2, 3, 4, 20])
def test_the_seeds_asked_for_are_just_enough(methods):
    def ranked(seeds):
        errors = pd.DataFrame(np.tile(np.arange(methods) / 100, (seeds, 1)))
        return list(ranks(errors.columns, paired_tests(errors)).values())

    assert ranked(pairs_needed(methods)) == list(range(1, methods + 1))
    assert ranked(pairs_needed(methods) - 1) == [1] * methods


def test_runs_are_paired_and_equal_methods_share_a_rank():
    base = np.geomspace(0.001, 0.5, 12)
    errors = pd.DataFrame({"worse": base * 1.01, "good": base, "twin": base})
    errors.loc[3, "worse"] = math.nan
    tests = paired_tests(errors)
    assert list(tests["pairs"]) == [11, 11, 12]
    assert ranks(errors.columns, tests) == {"worse": 3, "good": 1, "twin": 1}


def test_bands_cover_the_true_mean():
    errors = np.random.default_rng(0).gamma(9, 0.05 / 9, 20_000)
    runs = pd.DataFrame({"problem": "p", "method": "m", "calls": np.arange(20_000) // 5})
    curves = mean_curves(runs.assign(error=errors))
    assert ((curves["low"] < 0.05) & (curves["high"] > 0.05)).mean() == pytest.approx(
        0.95, abs=0.015
    )
