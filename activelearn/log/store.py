"""A study's SQLite file: a few named values, and an append-only list of JSON events."""

import json
import os
import secrets
import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from activelearn.errors import StorageError

APPLICATION_ID = int.from_bytes(b"ALrn")
FORMAT = 1
BUSY_SECONDS = 15.0  # chosen: far longer than a commit, and short enough to wait for

_LAYOUT = (
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE events (number INTEGER PRIMARY KEY, time TEXT NOT NULL, event TEXT NOT NULL)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)
_NO_STUDY = "is not a study's file, and was left as it is. Name a stored study, or a new file."
_TROUBLES = {
    "SQLITE_NOTADB": _NO_STUDY,
    "SQLITE_BUSY": "is locked by another program. Close that program, then try again.",
    "SQLITE_FULL": "cannot grow: the disk is full. Free some space, then try again.",
}


def now() -> str:
    """A batch is known by its time, and two asks can fall within one millisecond."""
    return datetime.now(UTC).isoformat(timespec="microseconds")


class Store:
    """The file at `path`, or memory without one. Every write goes inside `transaction`."""

    def __init__(self, path: Path | None) -> None:
        self.lock = threading.RLock()
        self.after_moving: list[Callable[[], object]] = []
        self._original: Store | None = None
        self._connect(path)

    def _connect(self, path: Path | None) -> None:
        name = str(path or "The study in memory")
        with self._explained(name):
            if path is not None and not path.is_file():
                if path.is_dir():
                    raise StorageError(f"{path} is a folder. Name a file, such as study.db.")
                raise StorageError(f"There is no study at {path}. Check the path.")
            # A path and no URI, in which SQLite refuses the server of a Windows share.
            self._db = sqlite3.connect(
                path or ":memory:",
                timeout=BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
        self.path, self.name = path, name
        weakref.finalize(self, self._db.close)
        if path is not None:
            self._check()

    def move_to(self, path: Path) -> bool:
        """From memory to a new file, which appears whole or not at all. False if one is there."""
        with self.lock, self._explained(str(path)):
            target = Path(os.path.realpath(path))
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = target.with_name(f".{secrets.token_hex(8)}.part")
            try:
                with closing(sqlite3.connect(draft)) as file:
                    self._db.backup(file)
                if not _claim(draft, target):
                    return False
            finally:
                draft.unlink(missing_ok=True)
            self._connect(path)
            for follow in self.after_moving:
                follow()
        return True

    @property
    def is_busy(self) -> bool:
        """Whether a transaction is open."""
        return self._db.in_transaction

    @property
    def original(self) -> "Store":
        """The store that this is a copy of, or else itself."""
        return self._original or self

    def beside(self, suffix: str) -> Path | None:
        """A path that belongs to the file, whichever link it was opened by."""
        return None if self.path is None else Path(f"{self.path.resolve()}.{suffix}")

    def damage(self, what: object) -> StorageError:
        return StorageError(
            f"{self.name} is damaged ({what}), and was left as it is. Restore it from a copy."
        )

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[None]:
        """All or nothing. One that is opened inside another is part of it."""
        with self.lock, self._explained(self.name):
            if self._db.in_transaction:
                yield
                return
            try:
                self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield
                self._db.commit()
            finally:
                self._db.rollback()

    def _check(self) -> None:
        """Refuse any file but a whole study's."""
        with self.transaction():
            if self._pragma("application_id") != APPLICATION_ID:
                if self.path is not None and self.path.stat().st_size == 0:
                    mend = "Restore it from a copy or, to begin a new study, delete it."
                    raise StorageError(f"{self.name} is damaged (it is empty). {mend}")
                raise StorageError(f"{self.name} {_NO_STUDY}")
            version = self._pragma("user_version")
            self._check_whole()
        if version > FORMAT:
            raise StorageError(
                f"{self.name} has format {version}, which is newer than this release reads "
                f"({FORMAT}). Upgrade activelearn to open it."
            )

    def _check_whole(self) -> None:
        # SQLite reads the missing end of a last page as zeros, and says nothing.
        size = self._pragma("page_count") * self._pragma("page_size")
        if self.path is not None and (found := self.path.stat().st_size) < size:
            raise self.damage(f"it is cut short, at {found:,} of {size:,} bytes")
        if (fault := self._db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise self.damage(fault.splitlines()[-1])

    def copy(self) -> "Store":
        """In memory, under the same name. It is whole even while a run is writing."""
        copy = Store(None)
        copy.name, copy._original = self.name, self
        with self.transaction():
            self._pragma("page_count")  # takes the lock, or times out: backup would wait for ever
            self._db.backup(copy._db)
        return copy

    def lay_out(self) -> None:
        for statement in _LAYOUT:
            self._db.execute(statement)

    def get(self, key: str) -> Any:
        with self.transaction():
            row = self._db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
            return None if row is None else json.loads(row[0])

    def put(self, key: str, value: object) -> None:
        self._db.execute("REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    def append(self, events: Iterable[object]) -> None:
        time = now()
        rows = [(time, json.dumps(event)) for event in events]
        self._db.executemany("INSERT INTO events (time, event) VALUES (?, ?)", rows)

    def events_after(self, number: int) -> list[tuple[int, str, Any]]:
        query = "SELECT number, time, event FROM events WHERE number > ? ORDER BY number"
        return [(n, time, json.loads(text)) for n, time, text in self._db.execute(query, (number,))]

    def _pragma(self, name: str) -> int:
        return int(self._db.execute(f"PRAGMA {name}").fetchone()[0])

    @contextmanager
    def _explained(self, name: str) -> Iterator[None]:
        try:
            yield
        except (json.JSONDecodeError, UnicodeDecodeError) as error:
            raise self.damage("an entry cannot be read") from error
        except (sqlite3.Error, OSError) as error:
            code = getattr(error, "sqlite_errorname", "")
            if code.startswith("SQLITE_CORRUPT") or "decode to UTF-8" in str(error):
                raise self.damage(f"{error!s:.60}") from error
            other = f"cannot be used ({error}). Check the path, its permissions and the disk."
            raise StorageError(f"{name} {_TROUBLES.get(code, other)}") from error


def _claim(draft: Path, target: Path) -> bool:
    """Give the draft this name, unless another process was quicker."""
    # SQLite would play the journal of a deleted study back into the new one.
    if (journal := Path(f"{target}-journal")).exists() and not target.exists():
        journal.unlink(missing_ok=True)
    try:
        target.hardlink_to(draft)
    except OSError:
        if target.exists():
            return False
        draft.rename(target)  # some file systems have no links
    return True
