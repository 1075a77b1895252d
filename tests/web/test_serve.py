"""What `serve` says when it cannot start."""

import shutil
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


def test_a_made_token_is_private_and_outlasts_a_restart(study_file, capsys, monkeypatch, tmp_path):
    monkeypatch.setattr("activelearn.web.guard.user_state_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr("activelearn.web.server.serve", lambda *_: None)
    # Nothing listens beyond loopback.
    monkeypatch.setattr(
        "activelearn.web.server.listen", lambda *_: socket.create_server(("127.0.0.1", 0))
    )
    tokens = []
    for path in (study_file, study_file, shutil.copy(study_file, tmp_path / "other.toml")):
        with pytest.raises(SystemExit, match="0"):
            main(["serve", str(path), "--host", "0.0.0.0"])
        tokens.append(capsys.readouterr().out.split("token=")[1])
    assert tokens[0] == tokens[1] != tokens[2]
    assert {path.stat().st_mode & 0o777 for path in (tmp_path / "tokens").iterdir()} == {0o600}
