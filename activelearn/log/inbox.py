"""The folder beside a study's file, where answers wait from the end of a call until their commit.

The file may be locked, and the driver busy or dead, when a call ends. So each answer is first
written as a receipt, which needs neither.
"""

import json
import zlib
from contextlib import suppress
from pathlib import Path

from activelearn.errors import StorageError, warn
from activelearn.log.events import Told
from activelearn.log.lock import is_being_run
from activelearn.log.log import Log
from activelearn.log.trials import Record
from activelearn.pool.receipts import Receipt


def new_receipt(log: Log, record: Record, last_try: bool) -> Receipt | None:
    """Where a call that is about to begin is to leave its answer."""
    if (folder := log.store.beside("answers")) is None:
        return None
    with suppress(OSError):  # the commit that follows will say what is wrong
        folder.mkdir(exist_ok=True)
    return Receipt(folder / _name(log, record), last_try)


def discard(path: Path) -> None:
    with suppress(OSError):  # one that stays no longer has its trial's name
        path.unlink()


def take_up(log: Log) -> None:
    """Commit the answers that a run left behind. A copy in memory leaves their receipts there."""
    folder = log.store.original.beside("answers")
    if folder is None or not folder.is_dir():
        return
    paths = {path.name: path for path in folder.glob(f"{log.tag}-*")}
    if paths:
        spent: list[Path] = []
        with log.writing() as events:
            for record in log.records:
                if path := paths.get(_name(log, record)):
                    events += _told(log, record, path)
                # A receipt is spent once its trial has been told, by whatever road.
                names = (_name(log, record, told) for told in range(len(record.told) + 1))
                spent += [paths[name] for name in names if name in paths]
        if log.store.path is not None:
            for path in [*spent, *folder.glob("*.part")]:
                discard(path)


def remove_if_empty(log: Log) -> None:
    if (folder := log.store.beside("answers")) is not None:
        with suppress(OSError):
            folder.rmdir()


def take_up_if_idle(log: Log) -> None:
    """On opening. A run that is going commits its own answers, and reading must work regardless."""
    try:
        if not is_being_run(log.store):
            take_up(log)
            remove_if_empty(log)
    except StorageError as error:
        warn(f"Answers of the last run wait in {log.store.original.beside('answers')}. {error}")


def _name(log: Log, record: Record, told: int | None = None) -> str:
    """It fits no other study, no other point, and no later attempt after a telling."""
    point = zlib.crc32(json.dumps(record.given).encode())
    return f"{log.tag}-{record.id}-{len(record.told) if told is None else told}-{point:08x}.json"


def _told(log: Log, record: Record, path: Path) -> list[Told]:
    try:
        kept = json.loads(path.read_bytes())
        outcome, reading = log.settings.rule.receive(kept["answer"], kept["error"])
        final = kept["last_try"] or reading.label is not None or reading.misfit
    except FileNotFoundError:  # another process has just taken it up
        return []
    except OSError as error:
        raise StorageError(f"{path} cannot be read ({error}). Check its permissions.") from error
    except (ValueError, KeyError, TypeError):
        warn(f"{path} is damaged, so the call of trial {record.id} will be made again.")
        return []
    return [Told(record.id, outcome, reading.error, "run")] if final else []
