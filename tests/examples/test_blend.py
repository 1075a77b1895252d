import re
import runpy
from pathlib import Path

import pytest

pytest.importorskip("cantera")


def test_the_example_draws_its_map_and_compares(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    flags = ["--budget", "6", "--cheap", "12", "--compare", "10", "--seeds", "1"]
    monkeypatch.setattr("sys.argv", ["blend.py", *flags])
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "blend.py"))["main"]()
    printed = capsys.readouterr().out
    assert "The guess is a study with 12 results" in printed
    assert len(re.findall(r"wrong on [\d.]+%$", printed, flags=re.M)) == 3
    assert Path("blend.png").read_bytes().startswith(b"\x89PNG")
