import pytest

STUDY = """
budget = 40
batch_size = 4
model = "knn"
outcomes = ["gel", "liquid"]

[parameters]
salt = { low = 0, high = 10, step = 0.1, unit = "mM" }
temperature = { low = 20, high = 90, step = 0.5, unit = "°C" }

[oracle]
function = "model.py:phase"
"""


@pytest.fixture
def study_file(tmp_path):
    (tmp_path / "model.py").write_text("raise SystemExit('The oracle was imported.')")
    (tmp_path / "gels.toml").write_text(STUDY, encoding="utf-8")
    return tmp_path / "gels.toml"
