import runpy
import shutil
from pathlib import Path

from activelearn import sheets
from activelearn.config import StudyFile
from activelearn.report import findings
from activelearn.study import snapshot_of

EXAMPLE = Path(__file__).parents[2] / "examples" / "lab"


def test_five_days_of_sheets_map_three_outcomes(tmp_path):
    pretend = runpy.run_path(str(EXAMPLE / "pretend.py"))
    study = StudyFile.read(Path(shutil.copy(EXAMPLE / "study.toml", tmp_path))).open()
    for day in range(5):
        sheet = tmp_path / f"day{day}.xlsx"
        sheets.ask(study, 8, sheet)
        pretend["fill"](sheet)
        sheets.tell(study, sheet)
    assert [t.label for t in study.trials] == [pretend["outcome"](**t.params) for t in study.trials]
    recipes = [[20, 20, 60], [20, 60, 20], [60, 35, 5]]
    assert study.predict(recipes).tolist() == ["clear", "milky", "separates"]

    slip = study.add({"oil": 20, "water": 20, "soap": 60}, "separates")
    assert slip.id in findings.repeats(snapshot_of(study))
