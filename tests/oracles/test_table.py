import pickle

import pandas as pd
import pytest

from activelearn import ActiveLearnError, Choice, Study
from oracles import Table

DATA = pd.DataFrame(
    [(x, base, f"{x}{base}{n}", x + n) for x in range(10) for base in "ab" for n in range(3)],
    columns=["x", "base", "tag", "gain"],
)


def answers(table):
    return [table(**row) for row in table.candidates.to_dict("records")]


def test_a_point_answers_with_one_of_its_rows_by_the_seed():
    table = Table(DATA, ["x", "base"], "tag")
    assert [tag[:2] for tag in answers(table)] == [f"{x}{b}" for x in range(10) for b in "ab"]
    assert {tag[2] for tag in answers(table)} == set("012")
    assert answers(table) == answers(pickle.loads(pickle.dumps(table)))
    assert answers(table) == answers(Table(DATA, ["x", "base"], "tag"))
    assert answers(table) != answers(Table(DATA, ["x", "base"], "tag", seed=1))
    assert table(base="a", x=3.0) == table(x=3, base="a")
    with pytest.raises(LookupError, match="no row at exactly.*3.01.*candidates"):
        table(x=3.01, base="a")


def test_a_study_asks_for_its_rows_only():
    data = DATA.assign(x=DATA.x / 7, gain=DATA.gain.where(DATA.x > 0))
    table = Table(data, ["x", "base"], ["gain"])
    assert len(table.candidates) == 18
    space = {"x": (0, 2), "base": Choice(["a", "b"])}
    study = Study(space, budget=18, candidates=table.candidates, specs=["gain > 5"], model="knn")
    assert study.run(table, batch_size=9).done == 18
    with pytest.raises(ActiveLearnError, match="the study has \\['x'\\]"):
        Study({"x": (0, 1)}, budget=1).run(table)


@pytest.mark.parametrize(
    ("data", "outcome", "message"),
    [
        (DATA, "phase", "column named 'phase'"),
        (DATA, "x", "different columns"),
        (DATA.assign(x=DATA.x.where(DATA.index != 4)), "tag", "row 4 has no 'x'"),
        (DATA.iloc[:0], "tag", "no row"),
        ("data.csv", "tag", "DataFrame"),
    ],
)
def test_a_table_that_cannot_answer_is_refused(data, outcome, message):
    with pytest.raises(ValueError, match=message):
        Table(data, ["x"], outcome)
