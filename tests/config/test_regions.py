import openpyxl
import pytest

from activelearn import ActiveLearnError, Mixture, StudyWarning
from activelearn.config import StudyFile, data_sheets

PARAMETERS = '\n[parameters]\nx = { low = 0, high = 9, unit = "g" }\n'
BASE = 'base = { choices = ["oil", "water"] }\n'


@pytest.fixture
def read(tmp_path):
    def read(top, more=""):
        (tmp_path / "s.toml").write_text(f'budget = 4\nmodel = "knn"\n{top}{PARAMETERS}{more}')
        return StudyFile.read(tmp_path / "s.toml")

    return read


def everything(study):
    return sorted(tuple(t.params.values()) for t in study.ask(study.space.domain.size))


def test_every_key_reaches_the_study(read):
    top = 'constraints = ["x < 8"]\nshared = ["t"]\n'
    top += 'mixture = { components = ["x", "y"], total = 9 }\n'
    more = 'y = [0, 9]\nt = [1, 2]\nheat = 25\nbase = "oil"\n'
    study = read(top, more).open()
    assert (study.space.constraints, study.space.shared) == (("x < 8",), ("t",))
    assert study.space.mixture == Mixture(["x", "y"], 9)
    assert study.space.fixed == {"heat": 25, "base": "oil"}
    study.tell(study.ask()[0].id, 1)
    file = read(top + 'past = { time = 3 }\nrenamed = { 1 = "gel" }', more + "time = [1, 5]")
    with pytest.warns(StudyWarning):
        (trial,) = file.open().trials
    assert (trial.params["time"], trial.label) == (3, "gel")


@pytest.mark.parametrize("line", ["treshold = 3", 'function = "m.py:f"', "timeout = 5"])
def test_a_stray_key_does_not_become_a_fixed_parameter(read, line):
    with pytest.raises(ActiveLearnError, match="Move it"):
        read("", line)


def test_candidates_come_from_a_tab_and_are_read_again_only_on_a_change(
    read, tmp_path, monkeypatch
):
    book = openpyxl.Workbook()
    for name, x in (("Old", 1), ("Stock", 2.5)):
        tab = book.create_sheet(name)
        for row in (["Mass (g)", "base"], [x, "oil"], [4, "Water"]):
            tab.append(row)
    book.save(tmp_path / "l.xlsx")
    top = 'candidates = { file = "l.xlsx", sheet = "Stock", columns = { x = "Mass" } }'
    read(top, BASE).open()
    with monkeypatch.context() as patch:
        patch.delattr(data_sheets, "open_conditions")
        study = read(top, BASE).view()
        assert everything(study) == [(2.5, "oil"), (4, "water")]
    with pytest.warns(StudyWarning, match="1 row whose base .* 'Water'"):
        assert everything(read(top, BASE.replace("water", "ether")).open()) == [(2.5, "oil")]
    with pytest.raises(ActiveLearnError, match='(?s)candidates: .*sheet = "TAB"'):
        read('candidates = { file = "l.xlsx", columns = { x = "Mass" } }', BASE).open()


def test_a_table_answers_and_supplies_the_candidates(read, tmp_path):
    (tmp_path / "d.csv").write_text("x;Phase\n0,5;Gel\n1;gel\n2;\n7;sol\n8,25;sol\n")
    table = '[oracle]\ntable = { file = "d.csv", columns = { outcome = "Phase" } }'
    file = read('outcomes = ["gel", "sol"]', table)
    study = file.open()
    study.run(file.oracle(), batch_size=4)
    found = {trial.params["x"]: trial.label for trial in study.trials}
    assert found == {0.5: "gel", 1: "gel", 7: "sol", 8.25: "sol"}
    with pytest.raises(ActiveLearnError, match="(?si)row 5.*'sol' is not among"):
        read('outcomes = ["gel", "liquid"]', table).oracle()


def test_a_named_sheet_may_have_an_encoding(read, tmp_path):
    (tmp_path / "c.csv").write_text("x,base\n1,油\n2,水\n", encoding="gb18030")
    top = 'candidates = { file = "c.csv", encoding = "gb18030" }'
    study = read(top, 'base = { choices = ["油", "水"] }').open()
    assert everything(study) == [(1, "油"), (2, "水")]


def test_a_table_may_say_that_an_optional_number_was_not_measured(read, tmp_path):
    (tmp_path / "t.csv").write_text("x,gain,wear\n1,5,NA\n2,0,#N/A\n3,5,1\n4,5,-\n")
    top = 'specs = ["gain > 1", "wear < 3"]\noptional = ["wear"]'
    file = read(top, '[oracle]\ntable = "t.csv"')
    (study := file.open()).run(file.oracle())
    found = {trial.params["x"]: (trial.state, trial.label) for trial in study.trials}
    assert found == {1: ("done", None), 2: ("done", "fail"), 3: ("done", "pass"), 4: ("done", None)}
