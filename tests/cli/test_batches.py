import csv
import io
from pathlib import Path

import openpyxl
import pytest

from activelearn import Study

STUDY = """budget = 20
batch_size = 4
outcomes = ["hot", "cold"]
[parameters]
x = { low = 0, high = 1 }
"""


@pytest.fixture
def cli(cli):
    Path("s.toml").write_text(STUDY)
    Path("old.csv").write_text("x,Result\n0,cold\n0.1,cold\n0.2,cold\n0.8,hot\n0.9,hot\n1,hot\n")
    return cli


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_a_batch_goes_out_and_comes_back(cli):
    assert "Wrote 4 rows to day.xlsx" in cli("ask s.toml -o day.xlsx").err
    book = openpyxl.load_workbook("day.xlsx")
    book.active["C2"], book.active["C4"] = "hot", "cold"
    book.save("day.xlsx")
    assert "Recorded: 2 (trials 1, 3)" in cli("tell s.toml day.xlsx").err
    assert [row["id"] for row in rows(cli("ask s.toml --pending").out)] == ["2", "4"]
    assert cli("export s.toml -o all.xlsx").status == 0
    assert "Nothing new" in cli("tell s.db all.xlsx").err
    assert [trial.label for trial in Study.load("s.db").trials] == ["hot", None, "cold", None]


@pytest.mark.parametrize("target", ["old.csv", "nowhere/day.csv", "day.ods"])
def test_a_sheet_that_cannot_be_written_spends_nothing(cli, target):
    before = Path("old.csv").read_text()
    for line in ("ask s.toml", "export s.toml", "predict s.toml old.csv"):
        done = cli(f"{line} -o {target}")
        assert done.status == 1 and target in done.err
    assert Study.load("s.db").trials == [] and Path("old.csv").read_text() == before
    assert cli("ask s.toml -n 1 -o old.csv --overwrite").status == 0
    assert len(rows(Path("old.csv").read_text())) == 1


def test_predict_keeps_the_columns_and_flags_rows_outside(cli):
    assert "--column" in cli("tell s.toml old.csv").err
    cli("tell s.toml old.csv --column outcome=Result")
    Path("new.csv").write_text("name;X\na;0,05\nb;1,1\n")
    done = cli("predict s.toml new.csv")
    near, far = rows(done.out)
    assert list(near) == ["name", "X", "predicted", "probability", "outside"]
    assert (near["X"], near["predicted"], near["outside"]) == ("0.05", "cold", "")
    chance = Study.load("s.db").predict_proba([[0.05]]).max()
    assert float(near["probability"]) == pytest.approx(chance, abs=1e-4)
    assert "outside 0 to 1" in far["outside"] and "row 3" in done.err


def test_an_audit_is_told_through_a_sheet_even_if_rounded_for_display(cli):
    cli("tell s.toml old.csv --column outcome=Result")
    lines = ["id,x,outcome,study"]
    for row in rows(cli("audit s.toml -n 3").out):
        label = Study.load("s.db").predict([[float(row["x"])]])[0]
        lines.append(f"{row['id']},{float(row['x']):.4f},{label},{row['study']}")
    Path("audit.csv").write_text("\n".join(lines))
    cli("tell s.toml audit.csv")
    assert "0 wrong in 3 random calls." in cli("status s.toml").out


def test_an_encoding_reaches_the_reader(cli):
    Path("cn.csv").write_text("x,outcome,note\n0.1,cold,凝胶\n0.9,hot,液体\n", encoding="gb18030")
    assert cli("tell s.toml cn.csv --encoding gb18030").status == 0
    assert [trial.note for trial in Study.load("s.db").trials] == ["凝胶", "液体"]
    assert "凝胶" in cli("predict s.toml cn.csv --encoding gb18030").out
