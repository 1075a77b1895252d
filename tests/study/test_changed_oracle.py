"""Results of one oracle are never mixed with another's unasked."""

import pickle
import sys

import pandas as pd
import pytest

from activelearn import ActiveLearnError, Study, StudyWarning
from activelearn.cli import main
from activelearn.config import StudyFile
from activelearn.log.events import OracleChanged
from activelearn.study import log_of
from oracles import Program, Table

MODEL = "from laws.limit import LIMIT\n\ndef outcome(x):\n    return x > LIMIT\n"


def marked(answer=1, **fingerprint):
    def oracle(x, y):
        return answer

    oracle.fingerprint = fingerprint
    return oracle


def test_a_changed_template_is_refused_until_it_is_confirmed_once(quick, path, tmp_path):
    def program(deck):
        (tmp_path / "deck").write_text(deck)
        command = [sys.executable, "-S", "deck"]
        return Program(command, templates=["deck"], home=tmp_path)

    study = quick(storage=path)
    study.run(program("print({x} > {y})"), calls=2)
    edited = program("print({y} < {x})")
    message = r'trials 1, 2: template deck\..*old_results_count=True.*guess = "study\.db"'
    for go_on in study.run, lambda oracle: study.audit(oracle, n=1):
        with pytest.raises(ActiveLearnError, match=message):
            go_on(edited)
    assert len(study.trials) == 2
    with pytest.warns(StudyWarning, match="as you confirmed"):
        study.run(edited, calls=0, old_results_count=True)
    assert quick(storage=path).run(edited, calls=1).done == 3


def test_an_oracle_that_gave_no_result_may_be_mended(quick):
    study = quick()
    study.add({"x": 0, "y": 0}, 1)
    study.run(marked(None, command="typo"), calls=1)
    assert study.run(marked(command="right"), calls=1, retry_errors=True).done == 2


def test_a_plain_function_in_between_hides_no_change(quick):
    study = quick()
    for oracle in marked(), marked(command="a"), marked():
        study.run(oracle, calls=1)
    with pytest.raises(ActiveLearnError, match="trials 1.*3: command"):
        study.run(marked(command="b"))


def test_a_study_that_is_mixed_already_goes_on_with_its_last_oracle(quick):
    study = quick()
    study.run(marked(command="a"), calls=1)
    log_of(study).write([OracleChanged({"command": "b"})])
    assert study.run(marked(command="b"), calls=1).done == 2


def test_an_error_pattern_counts_once_it_is_stored(quick):
    command, study = [sys.executable, "-Sc", "print({x} > {y})"], quick()
    now = Program(command).fingerprint
    study.run(marked(**{k: v for k, v in now.items() if k != "error_pattern"}), calls=1)
    study.run(Program(command), calls=0)
    with pytest.raises(ActiveLearnError, match=": error_pattern"):
        study.run(Program(command, error_pattern="diverged"))


def test_a_table_may_grow_but_not_contradict_the_results():
    def table(outcomes):
        return Table(pd.DataFrame({"x": range(len(outcomes)), "z": list(outcomes)}), ["x"], "z")

    study = Study({"x": (0, 3)}, budget=3, candidates=table("aab").candidates, model="knn")
    study.run(table("aab"))
    assert study.run(table("aabb")).done == 3
    with pytest.raises(ActiveLearnError, match=r"since trial \d: table"):
        study.run(table("abbb"))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a study file whose function imports a neighbour, and gives the status and the talk."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "laws").mkdir()
    (tmp_path / "laws/limit.py").write_text("LIMIT = 0.5")
    (tmp_path / "model.py").write_text(MODEL)
    (tmp_path / "s.toml").write_text(
        'budget = 9\n[parameters]\nx = [0, 1]\n[oracle]\nfunction = "model.py:outcome"'
    )

    def run(words="run s.toml --calls 1"):
        with pytest.raises(SystemExit) as ended:
            main(words.split())
        return ended.value.code, capsys.readouterr().err

    return run


def test_a_study_files_function_is_known_by_its_code(run, tmp_path):
    assert run()[0] == 0
    reworded = MODEL.replace("    return x > LIMIT", '\t"""Why."""\n\treturn (x>LIMIT)  # so')
    script = "if __name__ == '__main__':\n    import plots\n"
    (tmp_path / "model.py").write_bytes((reworded + script).replace("\n", "\r\n").encode())
    assert run()[0] == 0
    for file, text in ("model.py", MODEL.replace(">", ">=")), ("laws/limit.py", "LIMIT = 0.6"):
        (tmp_path / file).write_text(text)
        for words in "run s.toml", "audit s.toml -n 1":
            status, said = run(words)
            assert status == 1 and f": file {file}. " in said and "--old-results-count" in said
        assert run("run s.toml --calls 1 --old-results-count")[0] == 0
    assert run()[0] == 0 and len(Study.load("s.db").trials) == 5


def test_a_worker_that_starts_after_an_edit_does_not_answer(run, tmp_path):
    sent = pickle.dumps(StudyFile.read(tmp_path / "s.toml").oracle())
    assert pickle.loads(sent)(x=0.7) is True
    (tmp_path / "laws/limit.py").write_text("LIMIT = 0.9")
    with pytest.raises(ActiveLearnError, match="edited while the study ran"):
        pickle.loads(sent)(x=0.7)


def test_the_mark_of_code_stays_the_same_from_release_to_release(run, tmp_path):
    marks = StudyFile.read(tmp_path / "s.toml").oracle().fingerprint
    assert marks == {
        "function": "outcome",
        "file laws/limit.py": "6df3836874c1f4fc",
        "file model.py": "e1f81b38fc9fe223",
    }


def test_a_changed_file_in_a_copied_folder_is_refused(quick, tmp_path):
    (mesh := tmp_path / "case/system/mesh").parent.mkdir(parents=True)
    mesh.write_text("coarse")
    command, study = [sys.executable, "-Sc", "print({x} > {y})"], quick()
    program = Program(command, files=["case"], home=tmp_path, calls_folder="case/calls", keep=True)
    before = {part: mark for part, mark in program.fingerprint.items() if part != "folder case"}
    for oracle in marked(**before), program, program:
        study.run(oracle, calls=1)
    mesh.write_text("fine")
    with pytest.raises(ActiveLearnError, match="folder case"):
        study.run(program, calls=1)
