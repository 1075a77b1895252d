"""Workbooks that XlsxWriter made, and our own on their way back."""

import io
import zipfile

import numpy as np
import pytest
import xlsxwriter
from hypothesis import example, given, settings
from hypothesis import strategies as st

from activelearn import Choice, Real, Study, sheets


def workbook(*rows, formats=None, merged=None, then=lambda tab: None):
    with xlsxwriter.Workbook(data := io.BytesIO(), {"in_memory": True}) as book:
        tab = book.add_worksheet()
        for span, value in (merged or {}).items():
            tab.merge_range(span, value)
        for number, row in enumerate(rows):
            for place, cell in enumerate(row):
                code = (formats or {}).get((number, place))
                if cell is not None:
                    tab.write(number, place, cell, code and book.add_format({"num_format": code}))
        then(tab)
    return data.getvalue()


def edited(data, old, new):
    with (
        zipfile.ZipFile(io.BytesIO(data)) as source,
        zipfile.ZipFile(copy := io.BytesIO(), "w") as target,
    ):
        parts = {name: source.read(name) for name in source.namelist()}
        assert any(old in part for part in parts.values())
        for name, part in parts.items():
            target.writestr(name, part.replace(old, new))
    return copy.getvalue()


def told(data, space=None):
    study = Study(space or {"x": (0, 10)}, budget=9, threshold=5)
    sheets.tell(study, data)
    return study.trials


def numbers(data, space=None):
    return [(*trial.params.values(), trial.value) for trial in told(data, space)]


def test_a_formula_counts_only_once_it_is_calculated():
    data = workbook(["x", "outcome"], [1, "=A2-1"])
    with pytest.raises(sheets.SheetError, match="'=A2-1' is a formula with no stored result"):
        told(data)
    assert numbers(edited(data, b' fullCalcOnLoad="1"', b"")) == [(1, 0)]
    given = workbook(["x", "outcome"], [0], then=lambda t: t.write_formula("B2", "=A2+2", None, 2))
    assert numbers(given) == [(0, 2)]


def test_every_cell_of_an_uncalculated_array_is_refused():
    data = workbook(
        ["x", "outcome"], [1], [2], then=lambda t: t.write_array_formula("B2:B3", "{=A2:A3*2}")
    )
    with pytest.raises(sheets.SheetError) as caught:
        told(data)
    assert [problem.row for problem in caught.value.problems] == [2, 3]


def test_a_formula_that_sums_its_column_is_no_result():
    data = workbook(["x", "outcome"], [1, 4], [2, 6], ["=SUM(A2:A3)", "=SUM(B2:B3)"])
    assert numbers(data) == [(1, 4), (2, 6)]


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("0.0_%", 0.5),
        ('0.0"%"', 0.5),
        ("0.0\\%", 0.5),
        ("0.0*%", 0.5),
        ("0.0;0%", 0.5),
        ("[<0.1]0.00%;0%", 50),
        ("0.0%", 50),
        ("[Red]0%;0.0", 50),
    ],
)
def test_a_percentage_is_the_number_that_is_shown(code, value):
    data = workbook(["x", "outcome"], [0.5, 1], formats={(1, 0): code})
    assert numbers(data, {"x": Real(0, 100, unit="%")}) == [(value, 1)]


def test_a_format_whose_unit_depends_on_the_size_is_refused():
    with pytest.raises(sheets.SheetError, match="depends on its size"):
        told(workbook(["x", "outcome"], [0.5, 1], formats={(1, 0): "[<0.1]0%;0.0"}))


def test_a_unit_in_a_cell_s_format_is_checked():
    data = workbook(["x", "outcome"], [2, 1], formats={(1, 0): '0.0" MPa"'})
    assert numbers(data, {"x": Real(0, 9, unit="MPa")}) == [(2, 1)]
    with pytest.raises(sheets.SheetError, match="shows 2 in 'MPa'"):
        told(data, {"x": Real(0, 9, unit="mPa")})


@pytest.mark.parametrize("note", ["one\r\ntwo", "file_x0041_b", "a\x0bb"])
def test_escapes_in_text_are_undone(note):
    assert told(workbook(["x", "outcome", "note"], [1, 2, note]))[0].note == note


def test_a_merged_parameter_holds_for_all_its_rows():
    rows = ["T", "x", "outcome"], [30, 1, 4], [None, 2, 6], [40, 3, 7]
    data, space = workbook(*rows, merged={"A2:A3": ""}), {"T": (0, 90), "x": (0, 9)}
    assert numbers(data, space) == [(30, 1, 4), (30, 2, 6), (40, 3, 7)]
    with pytest.raises(sheets.SheetError, match="row 3, column 'T': The cell is empty"):
        told(workbook(*rows), space)


def test_a_merged_result_is_refused():
    with pytest.raises(sheets.SheetError, match="merged with row 2"):
        told(workbook(["x", "outcome"], [1, 4], [2], merged={"B2:B3": ""}))


def test_a_strict_workbook_is_read_like_any_other():
    data = workbook(["x", "outcome", "note"], [0.5, 4, "late"], formats={(1, 0): "0%"})
    for part in (b"spreadsheetml", b"officeDocument", b"drawingml"):
        usual = b"http://schemas.openxmlformats.org/%s/2006/" % part
        data = edited(data, usual, b"http://purl.oclc.org/ooxml/%s/" % part)
    data = edited(data, b"<workbook ", b'<workbook conformance="strict" ')
    data = edited(data, b"<workbookPr ", b'<workbookPr dateCompatibility="0" ')
    space = {"x": Real(0, 100, unit="%")}
    assert [(t.params, t.value, t.note) for t in told(data, space)] == [({"x": 50}, 4, "late")]
    dated = edited(data, b'<c r="B2"><v>4</v>', b'<c r="B2" t="d"><v>2024-01-02</v>')
    with pytest.raises(sheets.SheetError, match="'2024-01-02' is a date"):
        told(dated, space)


def test_a_million_empty_rows_do_not_count():
    assert numbers(b"x,outcome\r\n1,4\r\n" + b",\r\n" * 1_048_574) == [(1, 4)]
    styled = b"".join(b'<row r="%d"><c r="A%d" s="0"/></row>' % (n, n) for n in range(3, 2**20))
    data = edited(workbook(["x", "outcome"], [1, 4]), b"</sheetData>", styled + b"</sheetData>")
    assert numbers(data) == [(1, 4)]


@pytest.mark.parametrize("format", ["xlsx", "csv"])
def test_choices_with_seventeen_digits_come_back(format):
    choices = np.linspace(0.1, 0.5, 5)
    study = Study({"c": Choice(choices), "x": (0, 1)}, budget=9, outcomes=["a", "b"])
    for choice in choices:
        study.add({"c": choice, "x": 0.5}, "a")
    data = sheets.export(study, format=format).data
    assert sheets.read_conditions(data, study.space)["c"].tolist() == list(choices)
    assert sheets.tell(study, data).unchanged == [1, 2, 3, 4, 5]
    resaved = workbook(["c", "x"], [0.3, 0.5])  # a spreadsheet keeps 15 digits
    assert sheets.read_conditions(resaved, study.space)["c"].tolist() == [choices[2]]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.text(st.characters(), max_size=12), st.sampled_from(["xlsx", "csv"]))
@example("a\uffffb\ufffe\x00\x1b\ud800", "xlsx")
@example("a\uffffb\x00\ud800\x1a", "csv")
@example("_x000D_ and _x005F_", "xlsx")
@example("long " * 7000, "xlsx")
@example('a" ,b', "csv")
def test_any_note_leaves_an_export_as_it_was(note, format):
    study = Study({"x": (0, 1)}, budget=9, outcomes=["a", "b"])
    study.add({"x": 0.5}, "a", note=note)
    assert sheets.tell(study, sheets.export(study, format=format).data).unchanged == [1]
