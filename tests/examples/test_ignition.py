import re
import runpy
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("cantera")


@pytest.fixture(scope="module")
def example():
    return runpy.run_path(str(Path(__file__).parents[2] / "examples" / "ignition.py"))


def test_hydrogen_has_three_explosion_limits(example):
    answers = [example["ignition"](960, pressure) for pressure in np.logspace(-2, 2, 17)]
    assert [answer for answer, _ in groupby(answers)] == ["does not ignite", "ignites"] * 2


def test_the_example_draws_and_checks_its_map(example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["ignition.py", "--budget", "20", "--check", "10"])
    example["main"]()
    assert re.search(r"Wrong on \d+ of 10 fresh calls", capsys.readouterr().out)
    assert Path("ignition.png").read_bytes().startswith(b"\x89PNG")
