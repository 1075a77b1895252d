import functools
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from activelearn import ActiveLearnError, RunStopped, StudyWarning
from activelearn.log.outages import Outages, streak_limit
from activelearn.study.running import calls

LICENCE = RuntimeError("licence expired")


class Crash(BaseException):
    """Leaves the log as a killed process would."""


class Spy:
    """A strategy that keeps the last view it was shown."""

    def propose(self, view, n, rng):
        self.view = view
        return rng.random((n, 2))


def test_calls_and_batches_spend_the_budget_exactly(quick):
    study = quick(budget=11)
    assert study.run(lambda x, y: x > y, calls=5, batch_size=4).spent == 5
    with pytest.warns(StudyWarning, match="leaves 6 calls, not 9"):
        assert study.run(lambda x, y: x > y, calls=9, batch_size=4).done == 11
    assert study.run(lambda x, y: 1 / 0).errors == 0


@pytest.mark.parametrize("oracle", [lambda a, b: 1, lambda x: 1, lambda x, y, z: 1, "model.py"])
def test_an_oracle_that_cannot_be_called_spends_nothing(quick, oracle):
    study = quick()
    with pytest.raises(ActiveLearnError, match=r"oracle\(x=..., y=...\)"):
        study.run(oracle)
    assert study.trials == []


def test_a_decorator_may_supply_arguments(quick):
    def simulate(solver, x, y):
        return solver

    oracle = functools.wraps(simulate)(lambda **params: simulate("stiff", **params))
    assert quick(budget=2).run(oracle).counts == {"stiff": 2}


def test_an_outage_at_the_start_stops_each_run_after_eight(quick, scripted):
    study = quick()
    for spent in (8, 16):
        with pytest.raises(RunStopped, match="licence expired"):
            study.run(scripted(itertools.repeat(LICENCE)))
        assert len(study.trials) == spent
    assert study.run(lambda x, y: x > y).done == 24


def test_a_later_outage_stops_the_run_and_stays_off_the_map(quick, scripted, path):
    answers = ["a", ValueError("diverged"), *["a", "b"] * 12, *[LICENCE] * 20]
    with pytest.raises(RunStopped, match="(?s)6 errors in a row.*licence expired"):
        quick(storage=path, strategy=Spy()).run(scripted(answers))
    study = quick(storage=path, strategy=(spy := Spy()))
    summary = study.run(lambda x, y: "a")
    assert (summary.done, summary.errors) == (33, 7)
    assert spy.view.errored.tolist() == [list(study.trials[1].params.values())]


def test_frequent_scattered_errors_do_not_stop_the_run(quick, scripted):
    answers = ["a", None, None] * 8 + [None] * 10 + ["b"] * 6
    assert quick().run(scripted(answers)).errors == 26


@given(st.integers(1, 500), st.integers(0, 500))
def test_the_limit_is_the_first_streak_rarer_than_one_in_ten_thousand(answers, errors):
    rate = (errors + 1) / (answers + errors + 2)
    assert streak_limit(answers, errors) == next((k for k in range(6, 20) if rate**k <= 1e-4), 20)


def test_an_outage_does_not_make_the_next_one_look_normal():
    outages = Outages()
    for key, answered in enumerate([True] * 20 + [False] * 18 + [True] + [False] * 6):
        outages.note(key, answered=answered)
    assert outages.ids == {*range(20, 38), *range(39, 45)}


def test_unfinished_calls_are_repeated_at_no_cost(quick, scripted, path):
    with pytest.raises(Crash):
        quick(storage=path, budget=4).run(scripted(["a", Crash()]), batch_size=4)
    study = quick(storage=path, budget=4)
    before = study.trials
    assert study.run(scripted("bbb")).done == 4
    assert [t.params for t in study.trials] == [t.params for t in before]
    assert [t.attempts for t in study.trials] == [1, 2, 1, 1]


def test_a_call_that_kills_the_run_is_given_up_after_five_attempts(quick, scripted):
    study = quick(budget=2)
    for _ in range(5):
        with pytest.raises(Crash):
            study.run(scripted([Crash()]))
    study.run(scripted("a"))
    assert [t.state for t in study.trials] == ["error", "done"]
    assert "5 times" in study.trials[0].error


def test_ctrl_c_is_no_attempt(quick, scripted):
    study = quick(budget=1)
    for _ in range(6):
        with pytest.raises(KeyboardInterrupt):
            study.run(scripted([KeyboardInterrupt()]))
    study.run(scripted("a"))
    assert [(t.label, t.attempts) for t in study.trials] == [("a", 1)]


def test_ctrl_c_while_saving_keeps_the_answer(quick, monkeypatch):
    def interrupted(*args):
        monkeypatch.undo()
        raise KeyboardInterrupt

    monkeypatch.setattr(calls, "finish", interrupted)
    study = quick()
    with pytest.raises(KeyboardInterrupt):
        study.run(lambda x, y: "precious")
    assert [t.label for t in study.trials] == ["precious"]


def test_unfinished_calls_outside_new_bounds_are_not_made(quick, scripted, path):
    with pytest.raises(Crash):
        quick({"x": (0, 1)}, storage=path).run(scripted([Crash()]))
    with (
        pytest.warns(StudyWarning, match="x is now"),
        pytest.warns(StudyWarning, match="Pending trials lie outside"),
    ):
        study = quick({"x": (2, 3)}, storage=path, budget=3)
    with pytest.warns(StudyWarning, match="Cancelled"):
        assert study.run(lambda x: x >= 2).counts == {True: 3}


@pytest.mark.parametrize(
    ("terminal", "progress", "shown"),
    [(False, None, False), (True, None, True), (True, False, False), (False, True, True)],
)
def test_progress_goes_to_a_terminal(quick, capsys, monkeypatch, terminal, progress, shown):
    monkeypatch.setattr("rich.console.Console.is_terminal", terminal)
    quick(budget=3).run(lambda x, y: print("solving") or "[/red]", progress=progress)
    out, err = capsys.readouterr()
    assert out == "solving\n" * 3
    assert ("3/3" in err and "[/red]: 3" in err) if shown else err == ""
