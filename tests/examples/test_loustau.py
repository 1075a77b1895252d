import runpy
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(scope="module")
def example():
    return runpy.run_path(str(Path(__file__).parents[2] / "examples" / "papers" / "loustau.py"))


def test_the_table_scores_the_files_own_test_rows(example, tmp_path, monkeypatch, capsys):
    X = np.tile([[0.0], [1.0]], (12, 1))
    y = np.tile([-1, 1], 12)
    y[-1] = -1  # one of the four test rows cannot be got right
    for name in example["PRINTED"]:
        np.savez(tmp_path / name, X=X, y=y, train=[range(20)], test=[range(20, 24)])
    monkeypatch.setattr("sys.argv", ["loustau.py", str(tmp_path)])
    example["main"]()
    last = capsys.readouterr().out.splitlines()[-1]
    assert last == "| mean | 19.61 | 19.83 | 16.62 | 25.00 | 25.00 | 25.00 |"


def test_drawn_realisations_part_the_rows(example):
    pairs = example["realisations"]({"y": np.ones(30)}, 20, 3)
    assert len({tuple(train) for train, _ in pairs}) == 3
    for train, test in pairs:
        assert len(train) == 20
        assert sorted([*train, *test]) == list(range(30))


def test_missing_files_are_named(example, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["loustau.py", str(tmp_path)])
    with pytest.raises(SystemExit):
        example["main"]()
    assert "lacks banana.npz" in capsys.readouterr().err
