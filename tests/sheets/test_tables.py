"""Which lines of a file are results: none may vanish, and none may appear."""

import pytest

from activelearn import Choice, Real, Study, sheets
from activelearn.errors import ActiveLearnError


def told(text, space=None, columns=None, **rule):
    study = Study(space or {"x": (0, 10)}, budget=9, **rule)
    receipt = sheets.tell(study, text.encode(), columns=columns)
    return study.trials, " ".join(receipt.warnings)


def numbers(text, **options):
    trials, warnings = told(text, threshold=5, **options)
    return [(*trial.params.values(), trial.value) for trial in trials], warnings


@pytest.mark.parametrize(
    "text",
    [
        "x,outcome\n1,gel\nx,outcome,note\n2,sol,late",
        "x,outcome,note\n1,gel,\nx,outcome\n2,sol,late",
        "Monday\nx,outcome\n1,gel\n\nX,Outcome,Note\n2,sol,late",
    ],
)
def test_pasted_tables_keep_all_their_rows(text):
    rows = [(t.params["x"], t.label, t.note) for t in told(text)[0]]
    assert rows == [(1, "gel", None), (2, "sol", "late")]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x,outcome\n1,gel\noutcome,x,note\nsol,2,late", "other columns"),
        ("x (mm),outcome\n1,gel\nx (cm),outcome\n2,sol", "The unit is 'cm'"),
        ("1,gel\n2,sol\nx,outcome\n3,sol", "header is below data"),
        ("Monday\n1,gel\nx,outcome\n3,sol", "header is below data, in row 2"),
        ('x,outcome,note\n1,gel,new\n2,sol,"\n3,sol,"\n4,gel,', "row 3.*ditto"),
        ('x,outcome,note\r\n1,gel,new\r\n2,sol,"\r\n3,sol,"\r\n', "row 3.*ditto"),
        ('x;note;outcome\n1;new;gel\n2;";sol\n3;";sol', "row 3.*ditto"),
        ('note,x,outcome\nnew,1,gel\n",2,sol\n",3,sol', "row 3.*ditto"),
        ('x,outcome,note\n1,gel,new\n2,sol,"\n3,sol,old', "row 3.*ditto"),
        ('x,outcome,note\n1,gel,"thick\n2,sol,2 inch"\n3,sol,', "'2,sol,2 inch' is inside quotes"),
        ("x,outcome\n1,gel\n2,〃", "ditto mark"),
        ('x,outcome\n1,gel\n2,""""', "ditto mark"),
    ],
)
def test_what_could_hide_a_row_is_refused(text, words):
    with pytest.raises(ActiveLearnError, match=words):
        told(text)


@pytest.mark.parametrize("note", ["slow,\nthen cloudy", "\nlate, cold\n", 'a 2" vial\r\nsee p. 3'])
def test_a_note_may_have_several_lines(note):
    quoted = note.replace('"', '""')
    trials, warnings = told(f'x,outcome,note\n1,gel,"{quoted}"\n2,sol,')
    assert [trial.note for trial in trials] == [note.strip(), None] and not warnings


@pytest.mark.parametrize(
    "below",
    [
        "Total,3,10",
        "Summe:,3,10",
        "Total,,10",
        "Mean (n=2),1.5,5\nSD,0.71,1.41",
        "\nMax,2,6",
        "Grand total,3,10",
        ",Average,5",
    ],
)
@pytest.mark.parametrize("first", ["run", "id"])
def test_totals_are_no_results(first, below):
    a, b = "AB" if first == "run" else ("", "")
    rows, warnings = numbers(f"{first},x,outcome\n{a},1,4\n{b},2,6\n{below}")
    assert rows == [(1, 4), (2, 6)] and "summing up" in warnings


def test_subtotals_are_no_results():
    text = "run,x,outcome\nA,1,4\nB,2,6\nSubtotal,3,10\nC,3,1\nD,4,1\nSubtotal,7,2\nTotal,10,12"
    assert numbers(text)[0] == [(1, 4), (2, 6), (3, 1), (4, 1)]


@pytest.mark.parametrize("name", ["Max", "Total protein", "C", "SD"])
def test_a_name_alone_makes_no_total(name):
    rows, warnings = numbers(f"who,x,outcome\nA,1,4\nB,2,6\n{name},7,3")
    assert rows == [(1, 4), (2, 6), (7, 3)] and not warnings


def test_totals_may_stand_at_the_top():
    rows, warnings = numbers("run,x,outcome\nTotal,3,10\nMean,1.5,5\nA,1,4\nB,2,6")
    assert rows == [(1, 4), (2, 6)] and "row 2 (Total), row 3 (Mean)" in warnings


def test_a_sample_may_be_judged_average():
    rows, warnings = numbers("x,outcome,quality\n1,4,good\n2,6,poor\n7,1,average")
    assert rows == [(1, 4), (2, 6), (7, 1)] and not warnings


def test_a_first_row_that_may_be_a_result_is_not_dropped_quietly():
    with pytest.raises(sheets.SheetError, match=r"row 2: .*\(n.d., gel\)"):
        told("x,outcome\nn.d.,gel\n2,sol")
    assert not told("x,outcome\nmm,phase\n2,sol")[1]


def test_doubtful_totals_are_named():
    with pytest.raises(sheets.SheetError, match="'Total' may head a summary"):
        numbers("run,x,outcome\nA,1,4\nB,2,6\nTotal,7,3")
    with pytest.raises(sheets.SheetError, match="row 5: It holds the sums"):
        numbers("x,outcome\n1,4\n2,6\n4,1\n7,11")
    assert len(numbers("x,outcome\n1,4\n2,6\n7,11\n4,1")[0]) == 4


def test_the_last_corner_of_a_factorial_design_is_no_total():
    text, space = "a,b,outcome\n0,0,0\n1,0,2\n0,1,3\n1,1,5", {"a": (0, 1), "b": (0, 1)}
    assert numbers(text, space=space) == ([(0, 0, 0), (1, 0, 2), (0, 1, 3), (1, 1, 5)], "")


def test_a_total_under_a_batch():
    study = Study({"x": (0, 10)}, budget=9, threshold=5, design="sobol")
    a, b = (trial.params["x"] for trial in study.ask(2))
    sheets.tell(study, f"id,x,outcome\n1,{a},4\n2,{b},6\nTotal,,10".encode())
    assert [trial.value for trial in study.trials] == [4, 6]


def test_dakota_s_table():
    text = (
        "%eval_id interface             x1             x2  response_fn_1 \n"
        "1            NO_ID          1.250            0.5        1.0D+03 \n"
        "2            NO_ID              2          -0.25     -2.5d-01 \n"
    )
    options = {"space": {"x1": (0, 9), "x2": (-1, 1)}, "columns": {"outcome": "response_fn_1"}}
    assert numbers(text, **options)[0] == [(1.25, 0.5, 1000), (2, -0.25, -0.25)]
    with pytest.raises(sheets.SheetError, match="Spaces divide it into 4 cells"):
        numbers(f"{text}3 NO_ID 1 7", **options)


def test_cells_cannot_slip_between_spaces():
    with pytest.raises(sheets.SheetError, match="Spaces divide it into 3 cells"):
        numbers("name x outcome z\nA 1 4 5\nB 2 6\n")
    with pytest.raises(sheets.SheetError, match="The unit is '.cm.'"):
        numbers("outcome x\n(N) (cm)\n1 4\n", space={"x": Real(0, 9, unit="mm")})


def test_a_program_s_table_with_comments_and_units():
    text = "# made today\n# x (mm)  outcome\n-------  -----\n  1.5   4\n# again\n  2.5\t6\n"
    assert numbers(text, space={"x": Real(0, 9, unit="mm")})[0] == [(1.5, 4), (2.5, 6)]


@pytest.mark.parametrize("step", ["", ";1.1", ";1,1"])
def test_a_column_that_is_not_read_shows_no_decimal_mark(step):
    with pytest.raises(sheets.SheetError, match="'1.250' may mean 1.25 or 1250"):
        told(f"x;outcome{';step' * bool(step)}\n1.250;gel{step}")


@pytest.mark.parametrize(
    ("unit", "header", "named"),
    [
        ("mPa", "Pressure (MPa)", False),
        ("mPa", "PRESSURE (MPA)", False),
        ("MPa", "pressure [mPa]", False),
        ("mM", "pressure/M", False),
        ("mM", "acid/M", True),
        ("mM", "acid_M", True),
        ("mM", "acid-M", True),
        ("mM", "[acid]/molar", True),
        ("mM", "acid in mol/L", True),
        ("mM", "acid (mm)", True),
        ("mM", "acid (mM) (x1000)", True),
        ("°C", "temp K", True),
        ("mPa s", "visc [Pa s] (25 C)", True),
    ],
)
def test_another_unit_is_refused(unit, header, named):
    space, columns = {"pressure": Real(0, 9, unit=unit)}, {"pressure": header} if named else None
    with pytest.raises(sheets.SheetError, match="The unit is"):
        told(f"{header},outcome\n1,gel", space, columns)


@pytest.mark.parametrize(
    ("unit", "header", "cell"),
    [
        ("mPa s", "visc [mPa s] (25 C)", "0.1"),
        ("mPa·s", "visc (25 °C) [mPa s]", "0.1"),
        ("mM", "acid/mM", "0.1 mM"),
        ("mM", "acid A", "0.1"),
        ("mM", "[S]", "0.1"),
        ("mM", "acid (stock) added", "0.1"),
        ("mM", "acid (mmol/L)", "0.1"),
        ("1/s", "rate", "0.1/s"),
        ("1/s", "rate (s⁻¹)", "0.1 1/s"),
        ("mL", "VOLUME (ML)", "1.0D-01"),
    ],
)
def test_the_same_unit_is_read(unit, header, cell):
    trials, _ = told(f"{header},outcome\n{cell},gel", {"x": Real(0, 9, unit=unit)}, {"x": header})
    assert trials[0].params == {"x": 0.1}


def test_a_cell_in_another_unit_is_refused():
    with pytest.raises(sheets.SheetError, match="'5 MPa' is not a number"):
        told("x,outcome\n5 MPa,gel", {"x": Real(0, 9, unit="mPa")})


def test_a_choice_may_be_called_total():
    space = {"kind": Choice(["free", "total"]), "x": (0, 9)}
    rows, _ = numbers("kind,x,outcome\nfree,1,4\nfree,2,6\ntotal,3,10", space=space)
    assert rows[-1] == ("total", 3, 10)
