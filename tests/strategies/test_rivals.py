"""The published criteria as strategies: that they find their optimum, and spread a batch."""

from functools import cache

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

from activelearn import Study
from activelearn.strategies import View
from activelearn.strategies.rivals import RIVALS
from activelearn.study import snapshot_of

SQUARE = {"x": (0, 1), "y": (0, 1)}
KNOWN = stats.qmc.Halton(2, scramble=False).random(30)
GRID = np.dstack(np.meshgrid(*[np.linspace(0, 1, 41)] * 2)).reshape(-1, 2)
NONE = KNOWN[:0]
KINDS = {
    "labels": (lambda x, y: y > 0.2 + 0.6 * x**2, {}),
    "numbers": (lambda x, y: y - 0.3 * np.sin(5 * x), {"threshold": 0.4}),
    "classes": (lambda x, y: "a" if x < 0.5 else "b" if y < 0.5 else "c", {}),
    # The second limit is broken only where the first is too, but for y < 0.4.
    "specs": (
        lambda x, y: {"u": y + 0.1 * np.sin(7 * x), "v": x + 0.1 * np.sin(9 * y)},
        {"specs": ["u < 0.4", "v < 0.6"]},
    ),
}


@cache
def view_of(kind):
    oracle, settings = KINDS[kind]
    study = Study(SQUARE, budget=20, storage=False, **settings)
    for x, y in KNOWN:
        study.add({"x": x, "y": y}, oracle(x, y))
    now = snapshot_of(study)
    return View(now.map_of(now.results), NONE, NONE, 20)


def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("kind", ["labels", "numbers"])
@pytest.mark.parametrize("name", RIVALS)
def test_a_call_is_about_as_good_as_the_best_of_a_grid(name, kind):
    rival, view = RIVALS[name], view_of(kind)
    scores = rival.scores(view, np.vstack([rival.propose(view, 1, rng()), GRID]), rng())
    # U is 0 at best, and 0.05 is a chance of 48% for the wrong sign.
    assert scores[0] >= (-0.05 if name == "u-function" else 0.9 * scores[1:].max())


@pytest.mark.parametrize("name", ["straddle", "global-sur"])
def test_a_batch_spreads_and_a_pending_call_counts_as_one_of_it(name):
    rival, view = RIVALS[name], view_of("labels")
    batch = rival.propose(view, 4, rng())
    assert pdist(batch).min() > 0.08
    before, after = (rival.scores(v, batch, rng()) for v in (view, view.with_pending(batch[:1])))
    assert after[0] < 0.7 * before[0]
    assert after[1] == after.max()


@pytest.mark.parametrize("name", ["straddle", "u-function", "global-sur"])
def test_every_border_of_three_classes_gets_calls(name):
    x, y = RIVALS[name].propose(view_of("classes"), 8, rng()).T
    upright, level = abs(x - 0.5) < 0.17, (abs(y - 0.5) < 0.17) & (x > 0.5)
    assert (upright | level).sum() >= 7  # a kink leaves some doubt elsewhere
    assert (level & ~upright).any() and (upright & (y < 0.4)).any() and (upright & (y > 0.6)).any()


@pytest.mark.parametrize("name", ["straddle", "u-function", "global-sur"])
def test_a_limit_gets_no_calls_where_another_is_broken(name):
    numbers = KINDS["specs"][0](*RIVALS[name].propose(view_of("specs"), 6, rng()).T)
    excess = np.array([numbers["u"] - 0.4, numbers["v"] - 0.6])
    assert excess.max(axis=0) == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize("name", ["straddle", "feasibility"])
def test_labels_do_not_draw_calls_to_corners_that_are_known(name):
    study = Study(SQUARE, budget=5, strategy=name, storage=False)
    for x, y in [*KNOWN[:12], (1, 1)]:
        study.add({"x": x, "y": y}, x + y > 1)
    assert [sum(trial.params.values()) for trial in study.ask(3)] == pytest.approx([1] * 3, abs=0.5)


def test_among_candidates_the_best_is_taken():
    rows = rng().random((300, 2)).round(3)
    study = Study(SQUARE, budget=5, strategy="feasibility", candidates=rows, storage=False)
    for x, y in rows[:20]:
        study.add({"x": x, "y": y}, x > y)
    best = rows[20:][study.scores(rows[20:]).argmax()]
    assert list(study.ask()[0].params.values()) == best.tolist()


def test_u_finds_a_rare_failure_that_no_result_has_shown():
    space = dict.fromkeys("ab", stats.norm())
    study = Study(space, budget=5, strategy="u-function", threshold=5, storage=False)
    for a, b in 3 * KNOWN[:12] - 1.5:
        study.add({"a": a, "b": b}, a + b)
    assert sum(study.ask()[0].params.values()) == pytest.approx(5, abs=0.3)
