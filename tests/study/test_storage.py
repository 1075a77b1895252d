import random
import shutil
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from sklearn.tree import DecisionTreeClassifier

from activelearn import ActiveLearnError, Choice, Real, StorageError, Study, StudyWarning
from activelearn.log import events, store
from activelearn.study import log_of

MIDDLE = {"x": 0.5, "y": 0.5}
OVEN = {"heat": Real(20, 90, unit="°C"), "salt": (0, 1)}


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def test_reading_writes_nothing(quick, tmp_path):
    path = tmp_path / "new folder" / "50% #1?.db"
    study = quick(storage=path)
    study.run(lambda x, y: x > y, calls=8)
    before = path.read_bytes()
    for again in (Study.load(path), quick(storage=str(path))):
        assert again.trials == study.trials
        again.summary(), again.predict([[0.5, 0.1]]), again.to_frame()
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]
    assert execute(path, "PRAGMA journal_mode") == [("delete",)]


def test_each_result_is_committed_as_it_arrives(quick, path, tmp_path, monkeypatch):
    def oracle(x, y):
        monkeypatch.chdir(tmp_path.parent)  # as simulators' wrappers do
        return sum(trial.state == "done" for trial in Study.load(path).trials)

    monkeypatch.chdir(tmp_path)
    study = quick(storage=path.name, budget=4)
    study.run(oracle, batch_size=4)
    assert [trial.label for trial in study.trials] == [0, 1, 2, 3]


def test_loading_a_missing_study_creates_nothing(tmp_path):
    with pytest.raises(StorageError, match="no study at .*gone.db"):
        Study.load(tmp_path / "folder" / "gone.db")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("kind", ["text", "one byte", "database", "newer", "cut short"])
def test_other_files_are_refused_and_untouched(quick, path, kind):
    if kind == "database":
        execute(path, "CREATE TABLE samples (name)")
    elif kind in ("newer", "cut short"):
        quick(storage=path)
        execute(path, f"PRAGMA user_version = {2 if kind == 'newer' else 1}")
        path.write_bytes(path.read_bytes()[: None if kind == "newer" else 5000])
    else:
        path.write_text("x,y\n1,2\n" if kind == "text" else "\n")
    before = path.read_bytes()
    message = {"newer": "newer", "cut short": "damaged"}.get(kind, "not a study")
    for attempt in (lambda: Study.load(path), lambda: quick(storage=path)):
        with pytest.raises(StorageError, match=f"study.db.*{message}"):
            attempt()
    assert path.read_bytes() == before


def test_a_file_that_is_cut_or_zeroed_anywhere_is_named_or_whole(quick, path):
    study = quick(storage=path)
    study.run(lambda x, y: x > y, batch_size=40)
    whole, trials, rng = path.read_bytes(), study.trials, random.Random(0)
    cuts = [whole[:-k] for k in (1, 30, 2000, 4095, 4096, 4097)]
    places = [rng.randrange(100, len(whole) - 64) for _ in range(60)]
    holes = [
        whole[:at] + fill * 64 + whole[at + 64 :] for at in places for fill in (b"\0", b"\xff")
    ]
    for damaged in cuts + holes:
        path.write_bytes(damaged)
        try:
            assert Study.load(path).trials == trials and damaged not in cuts  # unused bytes
        except StorageError as error:
            assert "study.db is damaged (" in str(error)
        assert path.read_bytes() == damaged


def test_an_empty_file_is_damaged(quick, path):
    path.touch()
    for use in Study.load, lambda p: quick(storage=p), lambda p: quick(guess=p):
        with pytest.raises(StorageError, match=r"study.db is damaged \(it is empty\).*delete it"):
            use(path)
    assert path.read_bytes() == b""


@pytest.mark.skipif(sys.platform == "win32", reason="It has no limit on a file's size.")
@pytest.mark.parametrize("room", [0, 5000])
def test_a_disk_that_fills_leaves_no_part_of_a_study(quick, path, room):
    import resource

    quick()  # imports are done
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(StorageError, match="study.db"):
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
            quick(storage=path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(path.parent.iterdir())


def test_a_study_is_made_where_there_are_no_links(quick, path, monkeypatch):
    def refuse(*paths):
        raise PermissionError

    monkeypatch.setattr(type(path), "hardlink_to", refuse)
    quick(storage=path, budget=7)
    assert list(path.parent.iterdir()) == [path] and Study.load(path).budget == 7


def test_the_journal_of_a_deleted_study_does_not_reach_the_next(quick, path):
    quick(storage=path, budget=5)
    journal, db = path.with_name("study.db-journal"), sqlite3.connect(path)
    db.execute("PRAGMA synchronous = OFF")  # so that the journal is valid at once
    db.execute("DELETE FROM meta")
    left = journal.read_bytes()
    db.close()
    path.unlink()
    journal.write_bytes(left)
    assert quick(storage=path, budget=7).budget == 7


def test_other_bounds_and_budget_go_on(quick, path):
    first = quick(storage=path, budget=8)
    first.run(lambda x, y: x > y)
    seed_size = execute(path, "SELECT value FROM meta WHERE key = 'seed_size'")
    with (
        pytest.warns(StudyWarning, match="x is now"),
        pytest.warns(StudyWarning, match="outside the new bounds or rules are kept"),
    ):
        study = quick({"y": (0, 1), "x": (0.5, 2)}, storage=path, budget=200)
    assert study.run(lambda x, y: x > y, calls=4).done == 12
    assert all(0.5 <= trial.params["x"] <= 2 for trial in study.trials[8:])
    assert (first.budget, first.space.names) == (200, ("y", "x"))
    assert execute(path, "SELECT value FROM meta WHERE key = 'seed_size'") == seed_size


def test_a_removed_choice_is_left_out_until_it_returns(quick, path):
    def space(*solvents):
        return {"x": (0, 1), "solvent": Choice(solvents)}

    study = quick(space("water", "oil", "ether"), storage=path)
    for solvent in ("water", "oil", "ether"):
        study.add({"x": 0.5, "solvent": solvent}, f"in {solvent}")
    with (
        pytest.warns(StudyWarning, match="solvent is now"),
        pytest.warns(StudyWarning, match="left out of the fit: trial 1"),
    ):
        study = quick(space("ether", "oil"), storage=path)
    assert study.classes == ("in ether", "in oil")
    assert study.summary().done == len(study.to_frame()) == 3
    with pytest.warns(StudyWarning, match="solvent is now"):
        assert len(quick(space("water", "oil", "ether"), storage=path).classes) == 3


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ({"heat": OVEN["heat"]}, "'salt' is missing"),
        (OVEN | {"time": (0, 1)}, "'time' is new"),
        (OVEN | {"heat": Real(293, 363, unit="K")}, "'heat' is stored in '°C' but given in 'K'"),
        (OVEN | {"heat": (293, 363)}, "'heat' is stored in '°C' but given without a unit"),
    ],
)
def test_other_parameters_are_refused_by_name(quick, path, space, message):
    quick(OVEN, storage=path).ask()
    before = path.read_bytes()
    with pytest.raises(ActiveLearnError, match=message):
        quick(space, storage=path, budget=99)
    assert path.read_bytes() == before


def test_a_changed_threshold_relabels_and_a_forgotten_one_is_refused(quick, path):
    study = quick(storage=path, threshold=0)
    for value in (0.1, 0.2, 0.3, 0.4, 0.5):
        study.add({"x": value, "y": 0.5}, value)
    with pytest.warns(StudyWarning, match="now has threshold|now counts"):
        assert quick(storage=path, threshold=0.35).summary().counts == {"above": 2, "below": 3}
    with pytest.raises(ActiveLearnError, match="has threshold=0.35, and was not changed"):
        quick(storage=path)
    assert study.classes == ("above", "below")


def test_changed_specs_relabel_from_every_stored_number(quick, path):
    study = quick(storage=path, specs=["gain > 1"])
    study.add(MIDDLE, {"gain": 2, "power": 5})
    study.add(MIDDLE, {"gain": 2})
    with (
        pytest.warns(StudyWarning, match="now has specs|now counts"),
        pytest.warns(StudyWarning, match="left out of the fit: trial 2"),
    ):
        study = quick(storage=path, specs=["gain > 1", "power < 3"])
    assert [trial.label for trial in study.trials] == ["fail", None]
    with pytest.warns(StudyWarning, match="now has specs|now counts"):
        assert quick(storage=path, specs=["gain > 1"]).summary().counts == {"pass": 2}


def test_ones_own_model_must_be_passed_again(quick, path):
    quick(storage=path, model=DecisionTreeClassifier())
    with pytest.warns(StudyWarning, match="model of your own"):
        study = Study.load(path)
    study.add(MIDDLE, "gel")
    with pytest.raises(ActiveLearnError, match="nothing was asked.*model="):
        study.ask()
    assert Study.load(path, model="knn").ask()[0].id == 2


def test_a_run_that_cannot_lock_its_study_makes_no_call(quick, path):
    study = quick(storage=path)
    Path(f"{path}.lock").mkdir()
    with pytest.raises(StorageError, match="cannot be locked"):
        study.run(lambda x, y: 1)
    assert study.trials == []


def test_a_locked_file_shows_the_result_in_hand(quick, path, monkeypatch):
    monkeypatch.setattr(store, "BUSY_SECONDS", 0.01)
    study = quick(storage=path)
    with closing(sqlite3.connect(path, isolation_level=None)) as other:

        def oracle(x, y):
            other.execute("BEGIN EXCLUSIVE")
            return "precious"

        with pytest.raises(StorageError, match="(?s)locked.*trial 1 at .*'precious'") as caught:
            study.run(oracle)
    (trial,) = study.trials
    assert trial.state == "pending"
    assert str(trial.params) in str(caught.value)
    assert study.tell(1, "precious").state == "done"


def test_a_commit_that_fails_leaves_memory_as_the_file_is(quick, path, monkeypatch):
    monkeypatch.setattr(store, "BUSY_SECONDS", 0.01)
    study = quick(storage=path)
    with closing(sqlite3.connect(path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM events").fetchall()
        with pytest.raises(StorageError, match="(?s)locked.*'x': 0.5.*'gel'"):
            study.add(MIDDLE, "gel")
        assert study.trials == []
    assert study.add(MIDDLE, "gel").id == 1


def test_a_full_disk_shows_the_result_in_hand(quick, path):
    study = quick(storage=path)
    (trial,) = study.ask()
    study._log.store._db.execute("PRAGMA max_page_count = 1")  # SQLite's own "disk is full"
    with pytest.raises(StorageError, match="(?s)disk is full.*trial 1 at .*'gel'"):
        study.tell(trial.id, "gel", note="long " * 5000)
    assert study.trials == Study.load(path).trials == [trial]


@pytest.mark.parametrize("shared", [True, False])
def test_writers_at_once_lose_nothing(quick, path, shared):
    common = quick(storage=path) if shared else None

    def work(label):
        study = common or quick(storage=path)
        for _ in range(10):
            study.tell(study.ask()[0].id, label)

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(work, "abc"))
    study = Study.load(path)
    assert study.summary().counts == {"a": 10, "b": 10, "c": 10}
    assert len({tuple(trial.params.values()) for trial in study.trials}) == 30


def test_thinking_holds_no_lock_and_sees_what_was_asked_meanwhile(quick, path):
    pending_seen = []

    def slow(view, n, rng):
        pending_seen.append(len(view.pending))
        if len(pending_seen) == 1:
            other.ask()
        return rng.random((n, 2))

    other = quick(storage=path)
    other.run(lambda x, y: x > y, calls=25)
    (trial,) = Study.load(path, strategy=slow).ask()
    assert (pending_seen, trial.id) == ([0, 1], 27)


def test_format_1_opens_whole(path):
    shutil.copy(Path(__file__).parents[1] / "fixtures" / "format-1.db", path)
    kinds = {kind for (kind,) in execute(path, "SELECT json_extract(event, '$.kind') FROM events")}
    assert kinds == set(events.KINDS) - {"noted"}  # which its release did not write
    study = Study.load(path)
    space = study.space
    assert (study.budget, study.outcomes, space.title("heat")) == (14, ("set", "sol"), "heat (°C)")
    assert (space.fixed, space.shared, space.domain.size) == ({"time": 30}, ("heat",), 48)
    assert (space.constraints, str(space.mixture)) == (("oil <= 8 * layers",), "oil + soap = 10")
    assert [(t.origin, t.state, t.label, t.attempts) for t in study.trials] == [
        ("add", "done", "set", 0),
        *[("run", "done", "sol", 1)] * 3,
        ("run", "done", "set", 2),
        *[("run", "error", None, 1)] * 3,
        ("ask", "done", "set", 0),
        ("ask", "cancelled", None, 0),
        ("ask", "error", None, 0),
        ("ask", "pending", None, 0),
        ("add", "done", "sol", 0),
        ("audit", "done", "set", 1),
        ("audit", "done", "sol", 1),
        ("run", "pending", None, 0),
    ]
    added, failed, corrected = (study.trials[i] for i in (0, 5, 8))
    assert list(added.params.values()) == [25.5, 0.1, 2, "water", 4, 6, 20]
    assert failed.error == "RuntimeError: no convergence"
    assert [telling.outcome for telling in corrected.history] == ["sol", "gel"]
    assert (corrected.note, corrected.params["heat"]) == ("misread", 30.4)
    records = log_of(study).records
    assert records[10].spoiled and records[12].told[0].sheet["row"] == 2
    (audit,) = study.summary().audits
    assert (audit.within, audit.right, audit.wrong, audit.outdated) == ("set", 1, 1, False)
    assert study.run(lambda heat, **others: "gel" if heat < 40 else "sol").spent == 14
