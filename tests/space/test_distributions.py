"""Parameters that scatter: what is drawn, stored and refused."""

import json

import numpy as np
import pytest
from scipy import stats

from activelearn import ActiveLearnError, Choice, Distributed, Mixture, Study, StudyWarning
from activelearn.config.distributions import NAMES
from activelearn.config.schema import check_parameter, check_settings
from activelearn.space import Space

NORMAL = stats.norm(10, 2)
SHAPES = [
    NORMAL,
    stats.norm(1e9, 1e-2),
    stats.uniform(70, 10),
    stats.expon(),
    stats.gumbel_r(1300, 270),
    stats.lognorm(2, scale=1e-6),
    stats.weibull_min(0.5),
    stats.beta(0.5, 0.7),
    stats.t(3, loc=5),
    stats.cauchy(),
    stats.truncnorm(-np.inf, 1),
]


def drawn(space, n=20_000):
    rows = space.decode(space.domain.sample(n, np.random.default_rng(0)))
    return {name: np.array([row[name] for row in rows]) for name in space.names}


@pytest.mark.parametrize("given", SHAPES, ids=lambda given: given.dist.name)
def test_draws_follow_the_distribution_into_its_tails_and_after_storing(given):
    space = Space.from_spec(Space({"x": given}).spec())
    assert space.spec() == Space({"x": given}).spec()
    assert stats.kstest(drawn(space)["x"], given.cdf).pvalue > 0.01
    parameter = space.parameters["x"]
    low, high = parameter.from_unit(parameter.at_scores(np.array([-5.0, 5.0])))
    assert [given.cdf(low), given.sf(high)] == pytest.approx([stats.norm.sf(5)] * 2, rel=0.01)
    unit = np.linspace(0, 1, 11)
    assert parameter.to_unit(parameter.position(unit)) == pytest.approx(unit, abs=1e-5)
    assert np.ptp(parameter.to_unit(given.ppf([0.25, 0.75]))) > 0.02  # the bulk can be seen


GAPPED = stats.rv_histogram(([30, 0, 0, 50, 20], [1, 2, 3, 5, 6, 10]), density=False)
UNNAMED = {
    "Normal": stats.Normal(mu=10, sigma=2),
    "Uniform": stats.Uniform(a=3, b=5),
    "truncate": stats.truncate(stats.Normal(mu=10, sigma=2), 9),
    "Mixture": stats.Mixture([stats.Normal(), stats.Normal(mu=30, sigma=3)], weights=[0.99, 0.01]),
    "exp": stats.exp(2 * stats.Normal() - 14),
    "rv_histogram": GAPPED,
    "scaled rv_histogram": GAPPED(loc=5, scale=2),
}


@pytest.mark.parametrize("name", UNNAMED)
def test_scipys_other_distributions_are_stored_as_numbers(name):
    given, scores = UNNAMED[name], np.linspace(-5, 5, 999)
    spec = json.loads(json.dumps(Space({"x": given}).spec(), allow_nan=False))
    parameter = Space.from_spec(spec).parameters["x"]
    assert parameter == Distributed(given) and parameter.support == tuple(given.support())
    below = given.cdf(parameter.from_unit(parameter.at_scores(scores)))
    assert below == pytest.approx(stats.norm.cdf(scores), rel=1e-3)
    assert 1 - below == pytest.approx(stats.norm.sf(scores), rel=1e-3)


def test_a_histogram_is_truncated_and_its_empty_bins_stay_empty():
    values = drawn(Space({"x": Distributed(GAPPED, high=6)}))["x"]
    counts = np.histogram(values, [1, 2.02, 4.98, 6])[0] / len(values)
    assert counts == pytest.approx([3 / 8, 0, 5 / 8], abs=0.01) and counts[1] == 0


def test_they_serve_in_a_stored_study_and_in_at(tmp_path, rough_probabilities):
    def opened():  # a second opening must report no change
        return Study({"x": GAPPED}, budget=8, threshold=7, storage=tmp_path / "s.db")

    opened().run(lambda x: x)
    study = opened()
    assert study.probability("above").value == pytest.approx(0.15, abs=0.01)
    other = stats.truncate(stats.Normal(mu=6, sigma=1), 2, 9)
    found = study.probability("above", at={"x": other})
    assert found.value == pytest.approx(other.ccdf(7), abs=0.01)


@pytest.mark.parametrize(("low", "high"), [(9, None), (None, 11), (6, 13), (18, None)])
def test_truncation(low, high):
    values = drawn(Space({"x": Distributed(NORMAL, low=low, high=high)}))["x"]
    ends = (np.array([low or -np.inf, high or np.inf]) - 10) / 2
    assert stats.kstest(values, stats.truncnorm(*ends, 10, 2).cdf).pvalue > 0.01


def test_correlations_are_spearmans_whatever_the_marginals_and_rules():
    axes = {"a": stats.expon(), "x": (0, 1), "b": stats.lognorm(1), "c": NORMAL}
    correlation = {("b", "a"): 0.6, ("b", "c"): -0.4}
    for constraints in [], ["x < 0.5"]:
        made = Space(axes, correlation=correlation, constraints=constraints)
        values = drawn(Space.from_spec(made.spec()), 100_000)
        found = stats.spearmanr(np.column_stack([values[name] for name in "abc"])).statistic
        assert found[[0, 1, 0], [1, 2, 2]] == pytest.approx([0.6, -0.4, 0], abs=0.008)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("mean", "sd"), [(0.3, 0.1), (0.6, 0.006)])
def test_a_named_distribution_has_its_mean_and_sd(name, mean, sd):
    frozen = check_parameter("x", {"distribution": name, "mean": mean, "sd": sd}).frozen
    assert (frozen.mean(), frozen.std()) == pytest.approx((mean, sd), rel=1e-6)


def test_named_distributions_by_their_ends():
    triangle = check_parameter("x", {"distribution": "triangular", "low": 1, "mode": 2, "high": 6})
    assert (triangle.low, triangle.frozen.mean(), triangle.high) == pytest.approx((1, 3, 6))
    beta = check_parameter("x", {"distribution": "beta", "mean": 5, "sd": 1, "low": 2, "high": 9})
    assert (*beta.support, beta.frozen.std()) == pytest.approx((2, 9, 1))
    assert check_parameter("x", {"distribution": "exponential", "mean": 4}).support[0] == 0


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"distribution": "gauss", "mean": 1, "sd": 1}, "no distribution 'gauss'"),
        ({"distribution": "normal", "mean": 1}, "needs `mean` and `sd`"),
        ({"distribution": "normal", "mean": 1, "sd": 0}, "sd must be above 0"),
        ({"distribution": "lognormal", "mean": -1, "sd": 1}, "must be above 0, not -1"),
        ({"distribution": "beta", "mean": 0.5, "sd": 0.5}, "sd must be below 0.5"),
        ({"distribution": "beta", "mean": 5, "sd": 1}, "between its ends"),
        ({"distribution": "uniform", "mean": 1, "sd": 1, "low": 0}, "either"),
        ({"distribution": "triangular", "low": 0, "high": 1, "mode": 2}, "mode must lie"),
        ({"distribution": "normal", "mean": 0, "sd": 1, "low": 50}, "Next to nothing"),
        ({"distribution": "normal", "mean": 0, "sd": 1, "step": 1}, "cannot go with `step`"),
        ({"mean": 0, "sd": 1}, "needs a distribution"),
    ],
)
def test_an_impossible_named_distribution_is_refused(keys, words):
    with pytest.raises(ActiveLearnError, match=f"parameters.x: .*{words}"):
        check_settings({"budget": 1, "parameters": {"x": keys}})


@pytest.mark.parametrize("pairs", [["a", "b", 0.5], [["a", "b"]], {"a": 1}, [["a", "b", 0.1]] * 2])
def test_a_malformed_correlation_in_a_file_is_refused(pairs):
    with pytest.raises(ActiveLearnError, match=r"correlation: .*(two names and a number|twice)"):
        check_settings({"budget": 1, "correlation": pairs, "parameters": {"a": [0, 1]}})


THREE = dict.fromkeys("abc", NORMAL)


@pytest.mark.parametrize(
    ("axes", "rules", "words"),
    [
        ({"a": stats.norm(0, -1)}, {}, "'a': norm.* is impossible"),
        ({"a": stats.norm([0, 1])}, {}, "must be one number"),
        ({"a": stats.norm}, {}, "called with its numbers"),
        ({"a": stats.Normal}, {}, "called with its numbers"),
        ({"a": stats.Normal(mu=[0, 1])}, {}, "must be one number"),
        ({"a": stats.Normal(sigma=-1)}, {}, "must be one number"),
        ({"a": stats.multivariate_normal([0, 0])}, {}, "of one variable"),
        ({"a": stats.truncate(stats.Normal(mu=[0, 1]), 0)}, {}, "of one variable"),
        ({"a": stats.exp(stats.Normal(sigma=-1))}, {}, "no finite quantiles"),
        ({"a": getattr(stats, "Binomial", stats.binom)(n=9, p=0.5)}, {}, "discrete"),
        ({"a": stats.poisson(3)}, {}, "discrete"),
        (THREE, {"correlation": {("a", "b"): 0.9, ("b", "c"): 0.9}}, "cannot all hold"),
        (THREE, {"correlation": {("a", "b"): 1}}, "below 1, not 1"),
        (THREE, {"correlation": {("a", "a"): 0.5}}, "two different"),
        (THREE, {"correlation": {("a", "d"): 0.5}}, "'d', which is no parameter"),
        (THREE, {"correlation": {("a", "b"): 0.5, ("b", "a"): 0.4}}, "twice"),
        (THREE | {"a": (0, 1)}, {"correlation": {("a", "b"): 0.5}}, "has no distribution"),
        (THREE, {"mixture": Mixture(["a", "c"], 20)}, "mixture"),
        (THREE, {"constraints": ["a == 10 or b > 9"]}, "never equals"),
        (THREE, {"candidates": np.ones((2, 3))}, "candidates"),
    ],
)
def test_an_impossible_space_is_refused(axes, rules, words):
    with pytest.raises(ActiveLearnError, match=words):
        Study(axes, budget=5, **rules)


def test_the_seed_reaches_the_tails_in_every_direction():
    trials = Study(dict.fromkeys("ab", stats.norm()), budget=80).ask(16)
    points = np.array([list(trial.params.values()) for trial in trials])
    angles = np.linspace(0, 2 * np.pi, 60)
    assert (points @ [np.cos(angles), np.sin(angles)]).max(axis=0).min() > 3


def test_a_change_of_scatter_is_reported_keeps_results_and_outdates_an_audit(tmp_path):
    axes, path = {"a": NORMAL, "b": NORMAL, "kind": Choice(["x", "y"])}, tmp_path / "s.db"
    study = Study(axes, budget=4, storage=path)
    study.run(lambda a, b, kind: a > b)
    study.audit(lambda a, b, kind: a > b, n=2)
    with pytest.warns(StudyWarning, match="correlation of a and b is now 0.5. It was 0."):
        study = Study(axes, budget=4, storage=path, correlation={("a", "b"): 0.5})
    assert study.summary().audits[0].outdated
    assert Study.load(path).space.correlation == {("a", "b"): 0.5}
    with pytest.warns(StudyWarning, match=r"a is now distributed as norm\(loc=10, scale=3\)|corr"):
        Study(axes | {"a": stats.norm(10, 3)}, budget=4, storage=path)
    with pytest.warns(StudyWarning, match="a is now fixed at 10|outside"):
        assert Study(axes | {"a": 10}, budget=4, storage=path).summary().done == 6
