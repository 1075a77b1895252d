import runpy
import shutil
from pathlib import Path

import pytest

from activelearn.config import StudyFile

EXAMPLE = Path(__file__).parents[2] / "examples" / "rlc"


@pytest.mark.skipif(not shutil.which("ngspice"), reason="ngspice is not installed")
def test_ngspice_and_its_map_agree_with_the_closed_form(tmp_path):
    for name in ("study.toml", "deck.cir"):
        shutil.copy(EXAMPLE / name, tmp_path)
    check = runpy.run_path(str(EXAMPLE / "check.py"))
    assert check["overshoot"](1000, 1, 1) == pytest.approx(16.3, abs=0.01)  # damping ratio 0.5
    file = StudyFile.read(tmp_path / "study.toml")
    study = file.open()
    study.run(file.oracle(), calls=20)
    assert [trial.state for trial in study.trials] == ["done"] * 20
    assert check["simulation_error"](study) < 0.01
    assert check["share_wrong"](study) < 0.15  # far better than a constant, which is 46% wrong
