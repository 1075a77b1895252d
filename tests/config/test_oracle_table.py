import pickle
import subprocess
import sys

import pytest

from activelearn import ActiveLearnError
from activelearn.config import StudyFile

ECHO = 'command = ["echo", "{x}"]\n'
SPECS = 'specs = ["a > 1", "b < 2"]'


@pytest.fixture
def oracle(tmp_path):
    def make(top, table):
        path = tmp_path / "s.toml"
        path.write_text(f"budget = 5\n{top}\n[parameters]\nx = [0, 1]\n[oracle]\n{table}")
        return StudyFile.read(path).oracle()

    return make


@pytest.mark.parametrize(
    ("top", "table", "answer"),
    [
        ('outcomes = ["0", "1"]', ECHO, "1"),
        ("threshold = 2", ECHO, 1.0),
        ('specs = ["a > 0", "a < 2"]', ECHO + "pattern = '(.+)'", {"a": 1.0}),
        (SPECS, """command = ["echo", '{"a": {x}, "b": 2}']""", {"a": 1.0, "b": 2.0}),
        ("", 'command = ["sh", "-c", "exit {x}"]\nexit_status = { 0 = "ok", 1 = "no" }', "no"),
    ],
)
def test_the_program_answers_as_the_study_needs(oracle, top, table, answer):
    assert repr(oracle(top, table)(x=1)) == repr(answer)


@pytest.mark.parametrize(
    ("top", "table", "message"),
    [
        ("", "", "either `command"),
        ("", 'command = "echo {x}"', r'\["echo", "\{x\}"\]'),
        ("", ECHO + "template = []", "Did you mean 'templates'"),
        ("", ECHO + "timeout = 0", "oracle.timeout"),
        ("", ECHO + 'pattern = "a\\s(.)"', "single quotes"),
        ("", ECHO + "pattern.a = '(.)'", "need `specs`"),
        ("", ECHO + "exit_status.ok = 0", "whole numbers"),
        ("", 'function = "m.py:f"\nkeep = true', "goes with `command`"),
        ("workers = 2", ECHO, r"under \[oracle\]"),
        ("threshold = 1", ECHO + 'exit_status.3 = "bad"', "not a number"),
        (SPECS, ECHO + "pattern = '(.)'", "pattern.a = "),
        (SPECS, ECHO + "pattern.a = '(.)'", "'b', which has no pattern"),
    ],
)
def test_mistakes(oracle, top, table, message):
    with pytest.raises(ActiveLearnError, match=f"(?s)s.toml: .*{message}"):
        oracle(top, table)


def test_a_function_loads_again_in_another_process(oracle, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "m.py").write_text("from its_neighbour import K\nf = lambda x: K * x")
    (tmp_path / "its_neighbour.py").write_text("K = 3")
    sent = pickle.dumps(oracle("", 'function = "m.py:f"'))
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer)(x=2))"
    assert subprocess.check_output([sys.executable, "-c", code], input=sent).strip() == b"6"
