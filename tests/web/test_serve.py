"""What `serve` says when it cannot start."""

import socket
import sys

import pytest

pytest.importorskip("flask")

from activelearn.cli import main


def test_a_taken_port_is_named(study_file, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="1"):
        main(["serve", str(study_file), "--port", str(taken.getsockname()[1])])
    assert "is taken" in capsys.readouterr().err
    assert not study_file.with_suffix(".db").exists()


def test_a_missing_extra_is_named(study_file, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "waitress", None)
    with pytest.raises(SystemExit, match="1"):
        main(["serve", str(study_file)])
    assert "needs waitress, from the extra 'web'" in capsys.readouterr().err
