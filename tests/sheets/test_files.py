import datetime
import io
import os
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from activelearn import Choice, Real, Study, sheets
from activelearn.errors import ActiveLearnError
from activelearn.sheets import files
from activelearn.space import Mixture, Space

SPACE = Space(
    {"T": Real(20, 9000, unit="°C"), "dose": Real(0, 9, unit="µL"), "n": Choice([1, "é"])}
)
CLEAN = "T,dose,n\n30.5,1.25,1\n1200,2,é\n"
VALUES = [[30.5, 1.25, 1], [1200, 2, "é"]]
X = Space({"x": (0, 1)})


def read(data, space=SPACE, **options):
    data = data.encode() if isinstance(data, str) else data
    return sheets.read_conditions(data, space, **options).to_numpy().tolist()


def workbook(formats=None, **tabs):
    book = openpyxl.Workbook()
    for title, rows in tabs.items():
        tab = book.create_sheet(title)
        for row in rows:
            tab.append(row)
        for place, format in (formats or {}).items():
            tab[place].number_format = format
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "T (°C);dose [µL];n\r\n30,5;1,250;1,0\r\n1.200,0;2;é\r\n",
        "Run 4, by day\n\nwho\t t \tDOSE (UL)\tN\nme\t 30.5\t1.25 µL\t1.0\n\t\t\t\nme\t1200\t2\tÉ",
        'sep=,\nT,dose,n\ndegC,uL,-\n"30,5","1,25",1\n1.2E+03,2,é',
    ],
)
def test_files_as_people_save_them(text, encoding):
    assert read(text.encode(encoding)) == VALUES


@pytest.mark.parametrize(
    "value",
    [
        "1,234",
        "<5",
        "500-1500",
        "#DIV/0!",
        "2024-01-02",
        "1.2.24",
        "5%",
        "nan",
        "TRUE",
        "1_0",
        "1e9999",
    ],
)
def test_what_is_not_plainly_a_number_is_named(value):
    with pytest.raises(sheets.SheetError) as caught:
        read(f'{CLEAN}"{value}",1,1')
    (problem,) = caught.value.problems
    assert problem[:2] == (4, "T") and repr(value) in problem.message


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("x;y\n1,234;\n0,5;", 1.234),
        ("x;y\n1.234;\n0.5;", 1.234),
        ("x;y\n1.234;0.5", None),
        ("x,y\n1.234,1", 1.234),
        ('x,y\n"1,234.5",1', 1234.5),
        ("x;y\n1.234;1", None),
        ("x;y\n1,234;1", None),
        ("x;y\n1.234;\n0,5;", None),
    ],
)
def test_three_digits_after_a_mark_need_evidence(text, first):
    if first is None:
        with pytest.raises(sheets.SheetError, match="may mean 1.234 or 1234"):
            read(text, X)
    else:
        assert read(text, X)[0] == [first]


@given(st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=5), st.sampled_from(".,"))
def test_numbers_come_back_exactly(numbers, mark):
    text = "".join(f"{number!r};\n" for number in [0.5, *numbers]).replace(".", mark)
    assert read(f"x;y\n{text}", X)[1:] == [[number] for number in numbers]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (CLEAN.replace("T", "T (K)"), "unit is 'K', but the study's is '°C'"),
        ("T,dose,n\n°C,mL,\n30,1,1", "unit is 'mL'"),
        (CLEAN.replace("dose", "dos"), "no column 'dose'"),
        ("T,dose,n,T (°C)\n1,1,1,1", "all name 'T'"),
        (f"{CLEAN}30,1,1,1", "beyond the last header"),
        (f'{CLEAN}30,1,"1\n30,1,1', "stray quote"),
        ("a,b\n1,2", "no header"),
        (b"", "is empty"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", r"\.xls\)"),
        (b"PK\x03\x04 cut short", "cannot be read as a workbook"),
    ],
)
def test_a_file_that_cannot_be_trusted_gets_its_reason(data, words):
    with pytest.raises(ActiveLearnError, match=words):
        read(data)


def test_full_width_forms_are_read_but_powers_are_not():
    assert read("x\uff08mm\uff09\n\uff11\uff0e\uff15", X) == [[1.5]]
    with pytest.raises(sheets.SheetError, match="not a number"):
        read("x\n10²", X)


def test_milli_is_not_mega():
    space = Space({"p": Real(0, 1, unit="mW")})
    with pytest.raises(sheets.SheetError, match="'MW'"):
        read("p (MW)\n1", space)


def test_workbook_cells():
    percent = workbook({"A2": "0%"}, a=[["x"], [0.07]])
    assert read(percent, Space({"x": Real(0, 100, unit="%")})) == [[7]]
    with pytest.raises(sheets.SheetError, match="'7%' is a percentage"):
        read(percent, X)
    with pytest.raises(sheets.SheetError) as caught:
        read(workbook(a=[["x"], ["=1+1"], [datetime.date(2024, 1, 2)], [True], [1]]), X)
    assert [problem.row for problem in caught.value.problems] == [2, 3, 4]
    assert "no stored result" in str(caught.value) and "'2024-01-02' is a date" in str(caught.value)


def test_tabs_and_own_column_names():
    data = workbook(about=[["hello"]], mon=[["x"], [1]], tue=[["x", "mine"], [2, 3]])
    with pytest.raises(ActiveLearnError, match="'mon', 'tue'. Name the tab to read"):
        read(data, X)
    assert read(data, X, sheet="Tue") == [[2]]
    assert read(data, X, columns={"x": "mine"}) == [[3]]


@pytest.mark.parametrize(
    ("entry", "limit", "words"),
    [("content.xml", 10**6, r"\.ods"), ("xl/workbook.xml", 999, "unpacks to more")],
)
def test_archives_are_refused_unopened(monkeypatch, entry, limit, words):
    monkeypatch.setattr("activelearn.sheets.workbook.MOST_UNPACKED", limit)
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(entry, " " * 1000)
    with pytest.raises(ActiveLearnError, match=words):
        read(data.getvalue())


def test_size_limits():
    with pytest.raises(ActiveLearnError, match="limit of 50 MB"):
        read(bytes(files.MOST_BYTES + 1))
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "<row><c><v>1</v></c></row>" * 201_000)
    with pytest.raises(ActiveLearnError, match="limit of 200,000 rows"):
        read(data.getvalue(), X)
    with pytest.raises(ActiveLearnError, match="limit of 200,000 rows"):
        read("x\n" + "1\n" * 201_000, X)


def test_a_workbook_to_fill_in():
    study = Study({"=T": Real(20, 90, unit="°C")}, budget=9, outcomes=["=gel", "a, b"])
    book = openpyxl.load_workbook(io.BytesIO(sheets.ask(study, 2, format="xlsx").data))
    tab = book.active
    assert [cell.value for cell in tab[1]] == ["id", "=T (°C)", "outcome", "note", "study"]
    assert tab["B2"].value == pytest.approx(study.trials[0].params["=T"], rel=1e-15)
    (menu,) = tab.data_validations.dataValidation
    assert "C3" in menu.sqref and menu.formula1 == "outcomes!$A$1:$A$4"
    assert [row[0] for row in book["outcomes"].values] == ["=gel", "a, b", "spoiled", "cancelled"]
    assert all(cell.data_type != "f" for each in book for row in each for cell in row)


def public(name):
    if "ACTIVELEARN_DATA" not in os.environ:
        pytest.skip("ACTIVELEARN_DATA is not set")
    return Path(os.environ["ACTIVELEARN_DATA"], "sheets", name)


METALS = [f"{metal} molar ratio" for metal in ("Co", "Mn", "Fe", "Ni")]
CATALYSTS = [f"P1-L{i}" for i in range(1, 8)] + ["P2-L1"]


@pytest.mark.parametrize(
    ("name", "space", "column", "count", "first", "last"),
    [
        ("buffer_ph_semicolon.csv", {"ratio": (0, 100)}, "pH", 124, [100, 8.51], [0, 11.05]),
        (
            "levitation_units_row.csv",
            {"Droplet volume": Real(5, 400, unit="µL")},
            "Upper limit",
            30,
            [5, 1896],
            [400, 950],
        ),
        (
            "electrocatalyst_bom.csv",
            dict.fromkeys(METALS, (0, 1)),
            "FE",
            286,
            [1, 0, 0, 0, 59.63],
            [0, 0, 0, 1, 61.95],
        ),
        (
            "suzuki_two_header_rows.csv",
            {"catalyst": Choice(CATALYSTS), "t_res": Real(60, 600, unit="s")},
            "yield",
            96,
            ["P1-L3", 600, 0.6],
            ["P1-L2", 189.7, 52.9],
        ),
    ],
)
def test_public_sheets(name, space, column, count, first, last):
    mixture = Mixture(METALS, 1) if METALS[0] in space else None
    study = Study(space, budget=9, threshold=10, mixture=mixture)
    for added in (count, 0):
        assert len(sheets.tell(study, public(name), columns={"outcome": column}).added) == added
    ends = [[*t.params.values(), t.value] for t in (study.trials[0], study.trials[-1])]
    assert ends == [first, last]


def test_perovskite_films_go_on_to_a_next_batch():
    space = {
        "Temp": Real(125, 175, step=5, unit="°C"),
        "speed": Real(100, 300, step=25, unit="mm/s"),
        "sprayFL": Real(2000, 5000, step=500, unit="µL/min"),
        "plamsaH": Real(0.8, 1.2, step=0.2, unit="cm"),
        "gasFL": Real(15, 35, step=1, unit="L/min"),
        "plasmaDC": Real(25, 100, step=25, unit="%"),
    }
    study = Study(space, budget=60, outcomes=[0, 1])
    path, columns = public("perovskite_spray.xlsx"), {"outcome": "Success or Fail"}
    sheets.tell(study, path, sheet="2020_09_22_film", columns=columns)
    told = study.trials
    assert sorted(trial.label for trial in told) == [0] * 9 + [1] * 11
    assert list(told[0].params.values()) == [155, 200, 5000, 1.2, 35, 50]
    assert told[2].note == "pale, yellow"
    batch = sheets.read_conditions(sheets.ask(study, 8, format="xlsx").data, study.space)
    assert study.space.domain.contains(study.space.encode(batch)).all()
    assert len({tuple(trial.params.values()) for trial in study.trials}) == 28
