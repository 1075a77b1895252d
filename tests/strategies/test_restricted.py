import numpy as np
import pandas as pd
import pytest
from spending import spend

from activelearn import Choice, Real, Study
from activelearn.space import Mixture, Space

PART = Real(0, 60, step=0.5)
SPACES = {
    "constraint": lambda: Space(dict.fromkeys("abc", PART), constraints=["a + b + c <= 30"]),
    "thin": lambda: Space(dict.fromkeys("abc", (0, 60)), constraints=["abs(a - b) < 0.2"]),
    "mixture": lambda: Space(dict.fromkeys("abc", PART), mixture=Mixture(list("abc"), 100)),
    "fixed": lambda: Space({"a": PART, "b": PART, "c": 7}),
    "candidates": lambda: Space(
        dict.fromkeys("abc", (0, 60)), candidates=np.random.default_rng(0).random((3000, 3)) * 60
    ),
}


def oracle(a, b, c):
    return a + 0.2 * b > 0.7 * c + 8


@pytest.mark.parametrize("strategy", ["boundary", "spread", "minimax", "sobol"])
@pytest.mark.parametrize("kind", SPACES)
def test_every_point_can_be_made_and_none_repeats(kind, strategy):
    space = SPACES[kind]()
    study = Study(space, budget=24, strategy=strategy)
    spend(study, oracle, batch_size=6)
    unit = space.encode([trial.params for trial in study.trials])
    assert len(np.unique(unit, axis=0)) == 24
    assert space.domain.contains(unit).all()
    assert space.domain.snap(unit) == pytest.approx(unit, abs=1e-12)


def test_shares_and_dispersion_refer_to_the_feasible_region():
    study = Study(Space({"x": (0, 1), "y": (0, 1)}, constraints=["x + y <= 1"]), budget=40)
    summary = study.run(lambda x, y: x > 0.5, batch_size=4)
    assert summary.shares[True] == pytest.approx(0.25, abs=0.02)
    assert summary.dispersion < 0.3


@pytest.mark.parametrize("shared", ["oven", "flux", "a"])
def test_a_batch_shares_its_value_and_batches_differ(shared):
    parts = dict.fromkeys("abc", Real(0, 100, step=1))
    space = Space(
        parts | {"oven": (20, 90), "flux": Choice(["no", "yes"])},
        mixture=Mixture(parts, 100),
        shared=[shared],
    )
    study, values = Study(space, budget=36), set()
    for _ in range(6):
        batch = study.ask(6)
        table = pd.DataFrame([trial.params for trial in batch])
        assert len(table.drop_duplicates()) == 6
        assert table[shared].nunique() == 1
        assert (table[list("abc")].sum(axis=1) == 100).all()
        values.add(table[shared][0])
        for trial in batch:
            study.tell(trial.id, trial.params["a"] + trial.params["oven"] > 90)
    assert len(values) > 1
