import importlib
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from activelearn.designs import seed_design
from oracles.problems import simple


@pytest.fixture
def script(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples" / "papers")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["script"])
    return importlib.import_module


def test_ranks_are_shared_unless_the_paired_difference_is_significant(script):
    base = np.array([1.0, 5, 9, 20])
    noise = np.array([0.1, -0.1, 0.1, -0.05])
    found = np.array([base + 1 - noise, base, base + noise])
    assert script("table1").student_ranks(found) == [3, 1, 1]


def test_the_learners_agree_with_scikit_learn(script, monkeypatch):
    table = script("table1")
    monkeypatch.setattr(table, "DESIGNS", ["halton"])
    points, probes, problem = table.design("halton", 2, 100, 0), table.probes(2), simple(2, 0)
    assert points[:2] == pytest.approx(np.array([[1 / 2, 1 / 3], [1 / 4, 2 / 3]]))
    search = GridSearchCV(
        SVC(C=10_000),
        {"gamma": [12.5, 3.125, 1 / 0.72, 0.78125]},
        cv=StratifiedKFold(5, shuffle=True, random_state=0),
    )
    for learner, model in {"SVM": search, "3-NN": KNeighborsClassifier(3)}.items():
        score = model.fit(points, problem.label(points)).score(probes, problem.label(probes))
        assert table.errors(learner, 2, 100, 1)[0, 0] == pytest.approx(100 * (1 - score), abs=0.02)


def test_table_1_prints_ours_beside_the_papers(script, capsys, monkeypatch):
    monkeypatch.setattr(script("table1"), "make_design", seed_design)  # The full minimax is slow.
    script("table1").main()
    rows = re.findall(r"\| 2, 100 \|(?: \d+\.\d\d \([1-5]\) \|){5} (\S+)", capsys.readouterr().out)
    assert rows == ["3.85", "3.81"]


def test_the_springs_lower_the_dispersion_and_the_figures_are_drawn(script, capsys, monkeypatch):
    monkeypatch.setattr(script("figures_7_8"), "ROUNDS", [0, 10, 30])
    monkeypatch.setattr(script("figures_7_8"), "SIGMAS", [0.2])
    script("figures_7_8").main()
    rows = re.findall(r"\| (?:random|halton) \| (\S+) to (\S+) \|", capsys.readouterr().out)
    assert len(rows) == 12
    assert all(float(after) < float(before) for before, after in rows)
    assert Path("figures_7_8.png").read_bytes().startswith(b"\x89PNG")
