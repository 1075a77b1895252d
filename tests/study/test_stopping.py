import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from activelearn import ActiveLearnError, Choice, Integer, Real, Study, StudyWarning
from activelearn.decisions import error
from activelearn.maps import Map, Results
from activelearn.maps.gaps import widest_gap
from activelearn.space import Space


def half(x, y):
    return x + 0.3 * y > 0.6


@pytest.fixture
def estimates(monkeypatch):
    """Sets the last class's estimate by the number of results, to test the rule by itself."""

    def use(worst):
        def estimated_error(map_):
            last = {map_.classes[-1]: worst(len(map_.results.points))}
            return error.Error(0.0, dict.fromkeys(map_.classes, 0.0) | last)

        monkeypatch.setattr(error, "estimated_error", estimated_error)

    return use


def test_a_target_stops_the_run_and_changes_no_question():
    study, plain = (Study({"x": (0, 1), "y": (0, 1)}, budget=80) for _ in range(2))
    summary = study.run(half, target_error=0.1)
    assert summary.stopped == "target" and summary.spent < 80 and not summary.pending
    assert max(summary.class_errors.values()) <= 0.1
    assert "every class met the target error of 10%" in str(summary)
    assert "know nothing of unseen regions" in str(summary)
    assert {c["label"]: c["error"] for c in summary.to_dict()["classes"]} == summary.class_errors
    assert plain.run(half, calls=summary.spent).stopped == "calls"
    assert plain.trials == study.trials
    assert study.run(half, target_error=0.1).spent == summary.spent


@pytest.mark.parametrize(
    ("budget", "worst", "spent"),
    [
        (60, lambda n: 0, 30),  # 20 results, then two more checks
        (200, lambda n: 0, 50),  # a seed design of 40
        (80, lambda n: 0.5 if n in (25, 40) else 0, 55),  # two good checks in a row are too few
        (40, lambda n: 0.11, 40),
    ],
)
def test_the_worst_class_must_hold_the_target(quick, estimates, budget, worst, spent):
    estimates(worst)
    assert quick(budget=budget).run(half, target_error=0.1).spent == spent


@pytest.mark.parametrize("rare", [0, 4])
def test_one_class_or_a_barely_seen_one_never_stops(quick, estimates, scripted, rare):
    estimates(lambda n: 0)
    summary = quick().run(scripted(["b"] * rare + ["a"] * 40), target_error=0.5)
    assert (summary.stopped, summary.spent) == ("budget", 40)
    assert "budget is spent, before the target error of 50% was confirmed" in str(summary)


def test_more_parameters_need_more_results(quick, estimates):
    estimates(lambda n: 0)
    study = quick(dict.fromkeys("abcd", (0, 1)), budget=80)
    assert study.run(lambda a, **rest: a > 0.5, target_error=0.1).spent == 50


@pytest.mark.parametrize("target", [0, 1, 5, -0.1, float("nan"), "5%", True])
def test_the_target_is_a_fraction(quick, target):
    with pytest.raises(ActiveLearnError, match="such as 0.05 for 5%"):
        quick().run(half, target_error=target)


@pytest.mark.filterwarnings("ignore:The space has run out")
def test_a_space_that_ran_out_has_no_gap(quick):
    summary = quick({"k": Integer(1, 4)}).run(lambda k: k > 2)
    assert (summary.stopped, summary.gap) == ("exhausted", None)
    assert "No untried gap" in str(summary)


@pytest.mark.parametrize(
    ("parameter", "tried", "share", "words"),
    [
        (Real(0, 100, unit="K"), [0, 20, 80, 100], 0.58, ["v 21 to 79 K", "30 K in v"]),
        (Real(1, 1e5, log=True), [1, 10, 1e3, 1e4, 1e5], 0.398, ["v 10.1 to 99", "factor of 10 "]),
        (Integer(1, 10), [1, 3, 9], 0.5, ["v 4 to 8", "3 in v"]),
        (Choice(["a", "b", "c", "d"]), ["a", "c"], 0.5, ["v b or d"]),
    ],
)
def test_the_gap_is_told_in_the_users_units(quick, parameter, tried, share, words):
    study = quick({"v": parameter})
    for value in tried:
        study.add({"v": value}, "same")
    summary = study.summary()
    assert summary.gap.share == pytest.approx(share, abs=0.001)
    assert all(each in str(summary) for each in words), str(summary)


KINDS = [
    Real(-3, 7),
    Real(1e-9, 1, log=True),
    Integer(1, 9),
    Real(0, 1, step=0.1),
    Choice([*"abc"]),
]


@given(st.lists(st.sampled_from(KINDS), max_size=7), st.integers(1, 60))
def test_the_gap_holds_no_call_and_has_the_share_that_it_states(kinds, n):
    space = Space({f"p{i}": kind for i, kind in enumerate([Real(0, 1), *kinds])})
    rng = np.random.default_rng(n)
    points = space.domain.sample(n, rng)
    gap = widest_gap(Map(space, Results(points[::2], np.zeros(n, int)[::2], ("a",), points[1::2])))

    def inside(unit):
        return [
            all(low <= params[name] <= high for name, (low, high) in gap.ranges.items())
            and all(params[name] in values for name, values in gap.choices.items())
            for params in space.decode(unit)
        ]

    assert not any(inside(points))
    share = np.mean(inside(space.domain.sample(3000, rng)))
    assert share == pytest.approx(gap.share, rel=0.15, abs=0.015)


@pytest.mark.parametrize(
    ("oracle", "before", "after", "labels"),
    [
        (lambda x: x, {"threshold": 0.3}, {"threshold": 0.6}, ["below", "above"]),
        (
            lambda x: {"gain": x, "power": 2 * x},
            {"specs": ["gain > 0.3"]},
            {"specs": ["gain > -1", "power < 1.2"]},
            ["pass", "fail"],
        ),
    ],
)
def test_new_limits_relabel_the_trials_and_move_the_map(path, oracle, before, after, labels):
    first = Study({"x": (0, 1)}, budget=20, storage=path, strategy="sobol", **before)
    first.run(oracle)
    values = [trial.value for trial in first.trials]
    with pytest.warns(StudyWarning, match="now has|now counts"):
        study = Study({"x": (0, 1)}, budget=20, storage=path, **after)
    assert [trial.value for trial in study.trials] == values
    assert all(trial.label == labels[trial.params["x"] > 0.6] for trial in study.trials)
    assert study.predict([[0.5], [0.7]]).tolist() == labels
    assert first.predict([[0.5], [0.7]]).tolist() == labels
