"""Making a study in its store, and opening it again, perhaps with other settings."""

import os
import secrets
from collections import Counter
from pathlib import Path

from activelearn.errors import ActiveLearnError, StorageError, warn
from activelearn.strategies import seed_size
from activelearn.study.log import Log, is_inside, locate
from activelearn.study.settings import Settings, check_same_parameters
from activelearn.study.store import Store
from activelearn.study.wording import name_trials


def open_log(storage: object, settings: Settings) -> Log:
    """The log at `storage` under `settings`. Nothing is written unless they are new."""
    store = Store(None if storage in (None, ":memory:") else _path(storage))
    with store.transaction():
        exists = store.holds_study()
    if not exists:
        _create(store, settings)
    log = Log(store)
    with log.reading():
        changed = settings.changes_from(log.settings)
    if changed:
        _change(log, settings)
    return log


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


def _create(store: Store, settings: Settings) -> None:
    with store.transaction(write=True):
        if store.holds_study():  # another process was quicker
            return
        store.lay_out()
        # The letter keeps spreadsheets from reading the tag as a number.
        store.put("tag", f"s{secrets.token_hex(3)}")
        store.put("seed_size", seed_size(settings.budget, settings.space.dim))
        store.put("settings", settings.spec())
        store.append([{"kind": "settings", "settings": settings.spec()}])


def _change(log: Log, new: Settings) -> None:
    with log.writing() as events:
        check_same_parameters(log.settings.space, new.space, log.store.name)
        changed = new.changes_from(log.settings)
        notices = _space_notices(log, new) if "space" in changed else []
        if new.rule != log.settings.rule:
            notices += _rule_notices(log, new)
        if changed - {"budget", "seed", "design"}:
            log.store.put("memo", None)  # it was tuned to other coordinates or labels
        log.store.put("settings", new.spec())
        events.append({"kind": "settings", "settings": new.spec()})
    for notice in notices:
        warn(notice)


def _space_notices(log: Log, new: Settings) -> list[str]:
    unknown: list[int] = []
    outside: list[int] = []
    pending: list[int] = []
    for record in log.records:
        point = locate(new.space, record.params)
        if record.state == "done" and not is_inside(point):
            (unknown if point is None else outside).append(record.id)
        elif record.state == "pending" and not is_inside(point):
            pending.append(record.id)
    remarks = (
        (outside, "Results outside the new bounds are kept, and still inform the map"),
        (
            unknown,
            "Results at a removed choice, or a value that the space cannot hold, are kept "
            "but left out of the fit",
        ),
        (pending, "Pending trials lie outside the new space; tell or cancel them"),
    )
    return [f"{remark}: {name_trials(ids)}." for ids, remark in remarks if ids]


def _rule_notices(log: Log, new: Settings) -> list[str]:
    done = [record for record in log.records if record.state == "done"]
    readings = {record.id: new.rule.read(record.history[-1].outcome) for record in done}
    labels = Counter(r.label for r in readings.values() if r.label is not None)
    if objection := new.rule.objection(labels):
        stored = ", ".join(f"{k}={v!r}" for k, v in log.settings.rule.spec().items() if v or v == 0)
        raise ActiveLearnError(f"{log.store.name} has {stored}, and was not changed. {objection}")
    unread = [trial_id for trial_id, reading in readings.items() if reading.label is None]
    if not unread:
        return []
    return [
        "Results that the new settings cannot label are kept but left out of the fit: "
        f"{name_trials(unread)}. {readings[unread[0]].error}"
    ]
