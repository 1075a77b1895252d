import io
import runpy
from pathlib import Path

import matplotlib.image
import numpy as np
import pandas as pd
import pytest
from scipy.stats import qmc

from activelearn.cli import main
from activelearn.cli.designs import NAMES
from activelearn.designs import DESIGNS, largest_empty_ball, make_design
from activelearn.plots.designs import plot_design


@pytest.fixture
def design(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def call(line, status=0):
        with pytest.raises(SystemExit) as ended:
            main(["design", *line.split()])
        assert ended.value.code == status
        return capsys.readouterr()

    return call


def test_standard_output_is_the_design_and_nothing_else(design):
    out, err = design("faure -n 9 -d 3 --seed 4")
    table = pd.read_csv(io.StringIO(out))
    assert list(table) == ["x1", "x2", "x3"]
    assert table.to_numpy() == pytest.approx(make_design("faure", 9, 3, 4), abs=1e-14)
    assert [line.split()[0] for line in err.splitlines() if "lower bound" in line] == ["Star"]


def test_files_and_measures(design):
    out, err = design("sukharev -n 100 -d 2 -o d.xlsx --plot d.png")
    assert out == ""
    assert pd.read_excel("d.xlsx").to_numpy() == pytest.approx(make_design("sukharev", 100, 2))
    assert matplotlib.image.imread("d.png").std() > 0
    for line in ("Dispersion 0.07071", "Separation 0.1", "walls 0.05", "discrepancy 0.0975"):
        assert line in " ".join(err.split())


def test_one_point_has_no_separation(design):
    assert "none, with one point" in design("grid -n 1 -d 1").err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sobel -n 4 -d 2", "Did you mean 'sobol'"),
        ("grid -n 0 -d 2", "from 1 to 20,000, not 0"),
        ("grid -n 4 -d 21", "not 21"),
        ("grid -n 4 -d 2 --plot d.txt", "must end in"),
        ("grid -n 4 -d 2 -o kept.csv", "--overwrite"),
    ],
)
def test_a_mistake_writes_nothing(design, line, message):
    Path("kept.csv").write_text("results")
    out, err = design(line, status=1)
    assert message in err
    assert out == ""
    assert [path.read_text() for path in Path().iterdir()] == ["results"]


def test_the_help_names_every_design():
    assert NAMES.replace(" or", ",").split(", ") == list(DESIGNS)


@pytest.mark.parametrize(("d", "panels", "last"), [(1, 1, [0]), (3, 3, [1, 2]), (6, 10, [3, 4])])
def test_the_picture_shows_pairs_of_axes(d, panels, last):
    points = make_design("sobol", 8, d)
    figure = plot_design("sobol", points, *largest_empty_ball(points))
    assert len(figure.axes) == panels
    drawn = figure.axes[-1].collections[0].get_offsets()
    assert np.array_equal(drawn[:, : len(last)], points[:, last])


@pytest.fixture
def table2():
    return runpy.run_path(Path(__file__).parents[2] / "examples/papers/table2.py")


@pytest.mark.parametrize(("n", "d", "grid", "sobol"), [(100, 2, 7.9, 13.8), (512, 3, 12.4, 18.3)])
def test_the_table_2_script_gives_the_printed_values(table2, n, d, grid, sobol):
    assert table2["row"](n, d)[::2] == pytest.approx([grid, sobol], abs=0.05)


def test_its_sobol_is_scipys_given_the_same_direction_numbers(table2):
    joe_kuo = (((1,), (1,)), ((1, 2), (1, 3)), ((2, 3), (1, 3, 1)))
    assert np.array_equal(
        table2["sobol"](255, joe_kuo), qmc.Sobol(4, scramble=False).random(256)[1:]
    )
