"""Making a study in its store, and opening it again, perhaps with other settings."""

import os
import secrets
from collections.abc import Callable
from pathlib import Path

from activelearn.errors import ActiveLearnError, StorageError, warn
from activelearn.strategies import seed_size
from activelearn.study import changes
from activelearn.study.log import Log
from activelearn.study.settings import Settings
from activelearn.study.store import Event, Store


def open_log(storage: object, settle: Callable[[Settings | None], Settings]) -> Log:
    """The log at `storage`, under the settings that `settle` makes of the stored ones, if any.

    Nothing is written unless they are new, and no file is made if they are refused.
    """
    path = None if storage in (None, ":memory:") else _path(storage)
    log = stored_log(path)
    if log is None:
        settings = settle(None)
        log = Log(Store(path))
        if _create(log.store, settings):
            for notice in changes.left_out(settings.space):
                warn(notice)
            with log.reading():
                return log
    with log.reading():
        stored = log.settings
    settings = settle(stored)
    if settings.changes_from(stored):
        _change(log, settings)
    return log


def stored_log(path: Path | None) -> Log | None:
    """The log at `path`, or None if no study is there yet."""
    if path is None or not os.path.exists(path):  # noqa: PTH110, it never raises
        return None
    store = Store(path, create=False)
    with store.transaction():
        return Log(store) if store.holds_study() else None


def load_log(path: object) -> Log:
    store = Store(_path(path), create=False)
    with store.transaction():
        if not store.holds_study():
            raise StorageError(f"{store.name} is empty: it holds no study. Check the path.")
    log = Log(store)
    with log.reading():
        return log


def _path(storage: object) -> Path:
    if not isinstance(storage, str | os.PathLike) or storage == "":
        raise ActiveLearnError(f'storage must be a path, such as "study.db", not {storage!r}.')
    return Path(storage).expanduser().absolute()


def _create(store: Store, settings: Settings) -> bool:
    with store.transaction(write=True):
        if store.holds_study():  # another process was quicker
            return False
        store.lay_out()
        # The letter keeps spreadsheets from reading the tag as a number.
        store.put("tag", f"s{secrets.token_hex(3)}")
        store.put("seed_size", seed_size(settings.budget, settings.free_dim))
        settings.save(store)
        store.append([{"kind": "settings", "settings": settings.spec()}])
    return True


def _change(log: Log, new: Settings) -> None:
    with log.writing() as events:
        changed = new.changes_from(log.settings)
        if not changed:  # another process made the same change, and reported it
            return
        changes.check_parameters(log, new)
        event: Event = {"kind": "settings", "settings": new.spec()}
        notices = changes.space_notices(log, new) if changed & {"space", "past"} else []
        if new.rule != log.settings.rule:
            notices += changes.rule_notices(log, new.rule)
            event["relabelled"] = changes.relabelled(log, new.rule)
        if changed - {"budget", "seed", "design"}:
            log.store.put("memo", None)  # it was tuned to other coordinates or labels
        new.save(log.store)
        events.append(event)
    for notice in notices:
        warn(notice)
