import numpy as np
import pandas as pd
import pytest
from scipy.stats import kstest, uniform

from activelearn import ActiveLearnError, Choice, Integer, Mixture, Real, Study
from activelearn.space import Space

DRUGS = {"drug": Choice(["none", "A", "B"]), "dose": (0, 10), "heat": (20, 90)}
CONTROL = "(drug == 'none' and dose == 0) or (drug != 'none' and dose > 0)"


def sample(space, n=3000):
    points = space.domain.sample(n, np.random.default_rng(1))
    assert space.domain.contains(points).all()
    assert np.allclose(space.domain.snap(points), points, rtol=0, atol=1e-12)
    return pd.DataFrame(space.decode(points))


@pytest.mark.parametrize(
    ("dose", "text", "value"),
    [
        ((0, 10), CONTROL, 0),
        ((0, 10), "drug != 'none' or dose <= 0", 0),
        ((0, 10), "not (drug == 'none' and dose > 0)", 0),
        ((-1, 2), "drug != 'none' or dose == 0", 0),
        ((-1, 2), "drug in ['A', 'B'] or dose == -3 / 10", -0.3),
        (Real(0.01, 10, log=True), "drug != 'none' or dose == 0.7", 0.7),
        (Real(0, 10, step=0.01), CONTROL, 0),
        (Integer(1, 500), "drug != 'none' or dose < 2", 1),
    ],
)
def test_a_control_counts_as_much_as_any_other_choice(dose, text, value):
    points = sample(Space(DRUGS | {"dose": dose}, constraints=[text]))
    control, treated = points[points.drug == "none"], points[points.drug != "none"]
    assert len(control) / len(points) == pytest.approx(1 / 3, abs=0.03)
    assert set(control.dose) == {value} and (treated.dose == value).mean() < 0.01
    assert kstest(control.heat, uniform(20, 70).cdf).statistic < 0.06


@pytest.mark.parametrize(
    ("text", "share"),
    [
        ("a == 0 or a >= 5", 2 / 3),
        ("a in [0, 1, 2.5, 7]", 1 / 4),
        ("a * b == 0", 1 / 2),
        ("a <= 10 * on", 1 / 2),
        ("a + b <= 10", 0),
        ("a + n <= 10", 0),
        ("a >= 0 and b >= 0 and a <= 2 * b and b <= 2 * a", 0),
    ],
)
def test_only_values_that_stand_alone_have_weight(text, share):
    axes = {"a": (0, 10), "b": (0, 10), "on": Integer(0, 1), "n": Integer(0, 10)}
    points = sample(Space(axes, constraints=[text]))
    assert (points.a == 0).mean() == pytest.approx(share, abs=0.03 * bool(share))


def test_each_of_many_choices_has_a_parameter_of_its_own():
    names = list("abcdefgh")
    space = Space(
        {"used": Choice(names)} | dict.fromkeys(names, (0, 1)),
        constraints=[f"used == '{name}' or {name} == 0" for name in names],
    )
    points = sample(space)
    assert all(((points[name] > 0) == (points.used == name)).all() for name in names)
    assert points.used.value_counts(normalize=True).tolist() == pytest.approx([1 / 8] * 8, abs=0.03)
    assert kstest(points[names].sum(axis=1), "uniform").statistic < 0.04


@pytest.mark.parametrize("step", [None, 0.5])
def test_a_component_of_a_mixture_may_be_absent(step):
    parts = dict.fromkeys(("oil", "water", "soap"), Real(0, 100, step=step))
    space = Space(
        parts | {"kind": Choice(["none", "SDS"])},
        mixture=Mixture(parts, 100),
        constraints=["kind != 'none' or soap == 0"],
    )
    points = sample(space)
    without = points[points.kind == "none"]
    assert len(without) / len(points) == pytest.approx(0.5, abs=0.03)
    assert set(without.soap) == {0} and np.allclose(without.oil + without.water, 100)
    assert kstest(without.oil, uniform(0, 100).cdf).statistic < 0.06


def test_rounding_reaches_a_control_but_not_from_the_edge_of_a_range():
    space = Space(DRUGS, constraints=["drug != 'none' or dose == 0", "dose == 0 or dose >= 5"])
    snapped = space.decode(space.domain.snap(space.encode([["none", 7, 55], ["A", 4.9, 55]])))
    assert [point["dose"] for point in snapped] == pytest.approx([0, 4.9])


def test_a_control_is_asked_and_its_boundary_found():
    def oracle(drug, dose, heat):
        return heat > 40 if drug == "none" else heat > 80 - 2 * dose

    study = Study(DRUGS, constraints=[CONTROL], budget=40)
    summary = study.run(oracle, batch_size=4)
    assert sum(trial.params["drug"] == "none" for trial in study.trials) >= 4
    assert study.predict([["none", 0, 32], ["none", 0, 48]]).tolist() == [False, True]
    assert summary.shares[True] == pytest.approx((50 + 20 + 20) / 210, abs=0.05)


def test_a_control_of_one_point_is_asked_once():
    space = {name: DRUGS[name] for name in ("drug", "dose")}
    study = Study(space, constraints=[CONTROL], budget=25, model="knn")
    asked = [trial.params for trial in study.ask(8)]
    assert asked.count({"drug": "none", "dose": 0}) == 1


def test_an_equality_that_is_never_met_is_refused_unless_it_was_stored(tmp_path, monkeypatch):
    options = {"budget": 5, "constraints": ["drug != 'none' or 7 * dose == `heat`"]}
    with pytest.raises(ActiveLearnError, match="at which 7 \\* dose == `heat`"):
        Study(DRUGS, **options)
    with monkeypatch.context() as earlier:
        earlier.setattr(Space, "unmet", [])
        Study(DRUGS, storage=tmp_path / "s.db", **options)
    assert Study(DRUGS, storage=tmp_path / "s.db", **options | {"budget": 6}).budget == 6
