import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from activelearn.log.events import Event, Told


@pytest.mark.parametrize("path", sorted((Path(__file__).parents[1] / "fixtures").glob("*.db")))
def test_stored_events_are_written_as_they_were_read(path):
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
        stored = [json.loads(text) for (text,) in db.execute("SELECT event FROM events")]
    assert stored
    assert [Event.read(each).stored() for each in stored] == stored


def test_a_note_that_is_cleared_differs_from_one_left_out():
    assert "note" not in Told(1, False, None, "user").stored()
    assert Told(1, False, None, "user", note=None).stored()["note"] is None
