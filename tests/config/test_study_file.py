import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from activelearn import ActiveLearnError, Choice, Integer, Real
from activelearn.config import StudyFile
from activelearn.config.schema import check_settings

PLAIN = 'budget = 6\n[parameters]\nx = { low = 0, high = 1, unit = "°C" }\n'
ORACLE = '[oracle]\nfunction = "model.py:answer"\n'


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])

    def read(text, encoding="utf-8", **modules):
        for name, source in modules.items():
            (tmp_path / f"{name}.py").write_text(source)
        (tmp_path / "study.toml").write_bytes(text.encode(encoding))
        return StudyFile.read(tmp_path / "study.toml")

    return read


def test_every_kind_of_parameter(read):
    file = read(
        PLAIN + "a = { low = 0.01, high = 10, log = true }\nb = { low = 2, high = 9, step = 0.5 }\n"
        'c = { low = 1, high = 8, integer = true }\nd = { choices = ["p", 2] }\ne = [-1, 1]\n'
    )
    assert list(file.open().space.parameters.values()) == [
        Real(0, 1, unit="°C"),
        Real(0.01, 10, log=True),
        Real(2, 9, step=0.5),
        Integer(1, 8),
        Choice(["p", 2]),
        Real(-1, 1),
    ]


def test_notepads_file_reads_like_a_clean_one(read):
    assert read(PLAIN.replace("\n", "\r\n"), "utf-8-sig").settings == read(PLAIN).settings


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_are_named_as_the_cause(read, encoding):
    with pytest.raises(ActiveLearnError, match="UTF-8"):
        read(PLAIN, encoding)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN.replace("budget", "budgte"), "Did you mean 'budget'"),
        (PLAIN.replace("high", "hihg"), "parameters.x: .*Did you mean 'high'"),
        (PLAIN.replace("budget = 6", ""), "budget is missing"),
        (PLAIN.replace("6", '"6"'), "budget must be a whole number, not '6'"),
        (PLAIN.replace("6", "true"), "budget must be a whole number"),
        (PLAIN.replace("6", "0"), "budget.*not 0"),
        (PLAIN.replace("low = 0", "low = 0,5"), "line 3"),
        (PLAIN.replace("low = 0", "low = 2"), "parameters.x: low .* less than high"),
        (PLAIN.replace("low = 0", "low = nan"), "parameters.x.low must be a finite"),
        (PLAIN.replace("low = 0", "low = 0.5, integer = true"), "whole number"),
        (PLAIN.replace("low = 0,", ""), "both `low` and `high`"),
        (PLAIN.replace("low = 0", "choices = [1]"), "cannot go with `high`"),
        (PLAIN + 'y = ["a", "b"]', "parameters.y must be like .*choices"),
        (PLAIN + "threshold = 3", "above the first"),
        (PLAIN + "outcomes = [0, 1]", "above the first"),
        (PLAIN + ORACLE + "seed = 3", "oracle: 'seed' .* above the first"),
        (PLAIN + "#" * 1_000_001, "over 1 MB"),
    ],
    ids=lambda value: value[-25:],
)
def test_mistakes_are_named_with_their_place(read, text, message):
    with pytest.raises(ActiveLearnError, match=f"study.toml: .*{message}"):
        read(text)


values = st.recursive(
    st.integers() | st.floats() | st.booleans() | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from(["low", "high", "step", "log", "choices"]), values))
def test_any_table_is_a_parameter_or_a_message_about_it(table):
    try:
        settings = check_settings({"budget": 1, "parameters": {"x": table}})
    except ActiveLearnError as error:
        assert str(error).startswith("parameters.x")
    else:
        assert json.dumps(settings.parameters["x"].build().spec(), allow_nan=False)


def test_the_oracle_may_import_its_neighbours_from_any_directory(read):
    source = "from the_neighbour import LIMIT\ndef answer(x): return x > LIMIT"
    oracle = read(PLAIN + ORACLE, model=source, the_neighbour="LIMIT = 0.5").oracle()
    assert (oracle(x=0.4), oracle(x=0.6)) == (False, True)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def anwser(x): pass", "Did you mean 'anwser'"),
        ("\ndef answer(x:", "model.py, line 2.*SyntaxError"),
        ("\n\nimport not_installed", "line 3.*not_installed"),
        ("raise SystemExit(2)", "__main__"),
        ("answer = 3", "plain function"),
        ("def answer(y): pass", r"x=.*takes \(y\)"),
    ],
)
def test_faults_in_the_users_code_are_told(read, source, message):
    with pytest.raises(ActiveLearnError, match=message):
        read(PLAIN + ORACLE, model=source).oracle()


def test_the_users_model_and_strategy_are_used(read):
    own = (
        "from sklearn.dummy import DummyClassifier\n"
        "model = DummyClassifier(strategy='constant', constant='high')\n"
        "class Crowd:\n"
        "    def propose(self, view, n, rng): return 0.9 + 0.001 * rng.random((n, 1))\n"
    )
    file = read(f'model = "own.py:model"\nstrategy = "own.py:Crowd"\n{PLAIN}', own=own)
    study = file.open()
    for x in range(12):
        study.add({"x": x / 11}, "high" if x > 5 else "low")
    assert study.ask()[0].params["x"] == pytest.approx(0.9005, abs=0.0005)
    seen = file.view()
    assert list(seen.predict([[0], [1]])) == ["high", "high"]


def test_a_view_follows_the_file_and_leaves_the_database_alone(read):
    file = read(PLAIN)
    file.open().add({"x": 0.5}, "gel")
    before = file.storage.read_bytes()
    study = read(PLAIN.replace("6", "9")).view()
    assert (study.budget, [trial.label for trial in study.trials]) == (9, ["gel"])
    with pytest.raises(ActiveLearnError, match="holds a study of x .*°C"):
        read(PLAIN.replace("°C", "K")).view()
    assert file.storage.read_bytes() == before


def test_looking_at_an_emptied_database_names_it(read):
    file = read(PLAIN)
    file.storage.touch()
    for use in file.view, file.open:
        with pytest.raises(ActiveLearnError, match=r"\.db is damaged \(it is empty\)"):
            use()
    assert file.storage.stat().st_size == 0
