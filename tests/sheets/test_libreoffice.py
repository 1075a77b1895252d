"""The fixtures are one sheet from `ask`, filled in, and saved by LibreOffice in a German locale."""

from pathlib import Path

import pytest

from activelearn import Choice, Real, Study, sheets
from activelearn.log.events import Created
from activelearn.study import log_of

SPACE = {
    "temperature": Real(20, 90, step=0.1, unit="°C"),
    "salt": Real(1e-5, 10, log=True, unit="µM"),
    "speed": Real(1000, 5000, step=1),
    "solvent": Choice(["water", "1-2", "=mix"]),
}
ASKED = [
    (44.1, 0.08643042860748369, 2072.0, "1-2"),
    (72.1, 2.4927473620991796, 4439.0, "=mix"),
    (27.0, 0.003679431032013284, 3545.0, "=mix"),
    (77.4, 0.00024926807893271765, 3734.0, "1-2"),
    (59.6, 1.8562405081915144e-05, 1274.0, "1-2"),
    (38.2, 0.018620871366628683, 4630.0, "water"),
]


@pytest.mark.parametrize("name", ["libreoffice.xlsx", "libreoffice-german.csv"])
def test_a_sheet_saved_by_libreoffice_comes_back_right(name):
    study = Study(SPACE, budget=30, outcomes=["gel", "flüssig, trüb"])
    points = [dict(zip(SPACE, values, strict=True)) for values in ASKED]
    log_of(study).tag = "s75562e"
    log_of(study).write(Created(number, point, "ask") for number, point in enumerate(points, 1))
    sheets.tell(study, Path(__file__).parents[1] / "fixtures" / "sheets" / name)
    points[0]["temperature"], points[5]["speed"] = 30.4, 1234
    assert [trial.params for trial in study.trials] == points
    found = [trial.label or trial.state for trial in study.trials]
    assert found == ["gel", "flüssig, trüb", "pending", "error", "cancelled", "gel"]
    assert study.trials[1].note == "5 µL; späte Probe"
