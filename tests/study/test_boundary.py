"""The boundary as data, against models whose boundaries have closed forms."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from activelearn import Choice, Integer, Mixture, Real, Study, StudyWarning
from activelearn.errors import ActiveLearnError


class Formula:
    """A model that knows its answer, in unit coordinates."""

    def __init__(self, formula):
        self.formula = formula

    def fit(self, X, y):
        return self

    def predict(self, X):
        return self.formula(*X.T).astype(int)


def known(space, formula, classes="ab", **options):
    study = Study(space, budget=1, model=Formula(formula), outcomes=list(classes), **options)
    points = study.space.decode(study.space.domain.sample(len(classes), np.random.default_rng(0)))
    for point, label in zip(points, classes, strict=True):
        study.add(point, label)
    return study


SQUARE = {"x": (0, 1), "y": (0, 1)}


@settings(max_examples=5)
@given(st.floats(0.05, 0.35), st.floats(0.4, 0.6))
def test_a_circle_is_one_closed_even_line(radius, centre):
    space = {"t": (20, 80), "c": Real(1e-3, 10, log=True)}
    table = known(space, lambda x, y: np.hypot(x - centre, y - 0.5) < radius).boundary(40)
    z = (table.t - 20) / 60 - centre + 1j * ((np.log10(table.c) + 3) / 4 - 0.5)
    assert list(table) == ["line", "t", "c", "outcome_a", "outcome_b"]
    assert len(table) == 40 and set(table.line) == {1}
    assert np.abs(z.to_numpy()) == pytest.approx(radius, abs=1e-8)
    assert abs(np.diff(np.unwrap(np.angle(z)))) == pytest.approx(2 * np.pi / 39, rel=0.3)
    assert table.iloc[0].equals(table.iloc[-1])


def test_a_learned_circle_is_near_the_true_one():
    study = Study(SQUARE, budget=1)
    for angle in np.linspace(0, 2 * np.pi, 12, endpoint=False):
        for radius in (0.28, 0.32):
            point = {"x": 0.5 + radius * np.cos(angle), "y": 0.5 + radius * np.sin(angle)}
            study.add(point, radius < 0.3)
    table = study.boundary(50)
    assert np.hypot(table.x - 0.5, table.y - 0.5).to_numpy() == pytest.approx(0.3, abs=0.02)
    assert study.predict_proba(table) == pytest.approx(0.5, abs=1e-3)
    assert table.outcome_a.dtype == bool


def test_three_classes_meet_in_three_lines():
    study = known(SQUARE, lambda x, y: np.where(x < 0.4, 0, 1 + (y > 0.7)), "abc")
    lines = {
        (line.outcome_a.iloc[0], line.outcome_b.iloc[0]): [
            *line.x.agg(["min", "max"]),
            *line.y.agg(["min", "max"]),
        ]
        for _, line in study.boundary().groupby("line")
    }
    assert lines == {
        ("a", "b"): pytest.approx([0.4, 0.4, 0, 0.7], abs=0.003),
        ("a", "c"): pytest.approx([0.4, 0.4, 0.7, 1], abs=0.003),
        ("b", "c"): pytest.approx([0.4, 1, 0.7, 0.7], abs=0.003),
    }


@pytest.mark.parametrize("rule", ["x <= 0.6", "x >= 0.4", "y <= 0.6", "y >= 0.4"])
def test_a_constraint_cuts_a_circle_to_one_arc(rule):
    study = known(SQUARE, lambda x, y: np.hypot(x - 0.5, y - 0.5) < 0.3, constraints=[rule])
    table = study.boundary()
    assert set(table.line) == {1} and table.eval(rule).all()
    length = np.hypot(table.x.diff(), table.y.diff()).sum()
    assert length == pytest.approx(0.6 * (np.pi - np.arccos(1 / 3)), rel=0.01)


def test_a_mixture_has_lines_from_edge_to_edge():
    space = dict.fromkeys("pqr", (0, 100))
    table = known(space, lambda p, q, r: p > 0.3, mixture=Mixture(list("pqr"), 100)).boundary(30)
    assert table.p.to_numpy() == pytest.approx(30)
    assert (table.q + table.r).to_numpy() == pytest.approx(70)
    assert sorted(table.q.iloc[[0, -1]]) == pytest.approx([0, 70], abs=1e-6)
    assert abs(np.sign(table.q.diff()).sum()) == 29


def test_a_sphere_has_even_points_and_its_slices_have_lines():
    space = SQUARE | {"z": (0, 1)}
    study = known(space, lambda *u: np.linalg.norm(np.array(u) - 0.5, axis=0) < 0.4)
    table = study.boundary(100)
    points = table[list(space)].to_numpy() - 0.5
    assert "line" not in table and len(table) == 100
    assert np.linalg.norm(points, axis=1) == pytest.approx(0.4, abs=1e-8)
    gaps = np.sort(np.linalg.norm(points[:, None] - points, axis=2))[:, 1]
    assert gaps.min() > 0.6 * np.sqrt(4 * np.pi * 0.4**2 / 100)

    cut = study.boundary(at={"z": 0.7})
    assert set(cut.z) == {0.7} and set(cut.line) == {1}
    assert np.hypot(cut.x - 0.5, cut.y - 0.5).to_numpy() == pytest.approx(np.sqrt(0.12))
    slices = study.boundary(axes=["x", "z"])
    assert slices.y.nunique() == slices.line.nunique() > 1
    assert np.linalg.norm(slices[list(space)] - 0.5, axis=1) == pytest.approx(0.4)
    ends = study.boundary(at={"y": 0.5, "z": 0.5})
    assert ends.x.tolist() == pytest.approx([0.1, 0.9])


def test_points_lie_between_steps_but_not_between_choices():
    space = {"n": Integer(0, 10), "salt": Choice(["Na", "K"])}
    table = known(space, lambda n, salt: n > 0.25 + 0.5 * salt).boundary()
    assert table.salt.tolist() == ["Na", "K"]
    assert table.n.tolist() == pytest.approx([2.5, 7.5])


def test_a_hole_in_the_region_is_no_boundary():
    space = SQUARE | {"z": (0, 1)}
    rule = "(x - 0.5)**2 + (y - 0.5)**2 >= 0.04"
    table = known(space, lambda x, y, z: x > 0.5, constraints=[rule]).boundary()
    assert table.x.to_numpy() == pytest.approx(0.5)
    assert len(table) > 150 and (abs(table.y - 0.5) > 0.2 - 1e-6).all()


@pytest.mark.parametrize("names", ["x", "xy", "xyz"])
def test_it_is_empty_without_two_classes(names):
    study = Study(dict.fromkeys(names, (0, 1)), budget=1)
    with pytest.warns(StudyWarning, match="table is empty"):
        assert study.boundary().empty
    study.add(dict.fromkeys(names, 0.5), "a")
    with pytest.warns(StudyWarning, match="table is empty"):
        assert study.boundary().empty and set(names) < set(study.boundary())


def test_a_parameter_keeps_its_name():
    table = known({"line": (0, 1), "y": (0, 1)}, lambda x, y: x > 0.25).boundary()
    assert set(table.boundary_line) == {1} and table.line.to_numpy() == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"n": 0}, "n must"),
        ({"n": 10_001}, "10,000"),
        ({"at": {"w": 1}}, "not a parameter"),
        ({"at": {"x": 0, "y": 0}}, "none is free"),
    ],
)
def test_bad_requests_are_refused(request_, message):
    with pytest.raises(ActiveLearnError, match=message):
        Study(SQUARE, budget=1).boundary(**request_)


@pytest.mark.parametrize("names", ["x", "xy", "xyz"])
def test_replicates_that_only_disagree_give_no_boundary(names):
    study = Study(dict.fromkeys(names, (0, 1)), budget=1)
    for label in "ab":
        study.add(dict.fromkeys(names, 0.5), label)
    with pytest.warns(StudyWarning, match="the results cancel each other"):
        assert study.boundary(20).empty
    assert study.summary().changes == ()


def test_a_speckled_map_gives_its_longest_lines():
    def spots(x, y):
        return np.where(x < 0.5, np.sin(60 * x) * np.sin(60 * y) > 0.7, x > 0.8)

    with pytest.warns(StudyWarning, match=r"in \d+ pieces, and the table has the 25 longest"):
        table = known({"x": (0, 1), "y": (0, 1)}, spots).boundary(20)
    assert len(table) <= 120 and set(table.line) == set(range(1, 26))
    assert np.isclose(table.x, 0.8).sum() >= 4
