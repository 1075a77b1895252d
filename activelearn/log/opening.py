"""Making a study in its store, and opening it again, perhaps with other settings."""

import os
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

from activelearn.errors import ActiveLearnError, warn
from activelearn.log import changes
from activelearn.log.events import Configured, Created, Told
from activelearn.log.guess import Copy
from activelearn.log.inbox import take_up_if_idle
from activelearn.log.keeping import Keeper
from activelearn.log.log import Log
from activelearn.log.settings import Settings
from activelearn.log.store import Store
from activelearn.space import Space
from activelearn.wording import counted

_SOURCE = "source of the candidates"


def open_log(
    storage: object,
    settle: Callable[[Settings | None], Settings],
    seed_size: Callable[[int, int], int],
) -> Log:
    """The log at `storage`, under the settings that `settle` makes of the stored ones, if any.

    Only new settings and waiting answers are written, and no file is made if the settings are
    refused. A new study gets the `seed_size` of its budget and dimension.
    """
    path = storage_path(storage)
    store = storage if isinstance(storage, Store) else existing_store(path)
    if store is None:
        settings = settle(None)
        _refuse_unmet(settings.space, None)
        store = _create(settings, seed_size(settings.budget, settings.free_dim))
        if path is None or store.move_to(path):
            _warn_of_unasked(settings.space)
            return Log(store, Keeper(store) if storage is None else None)
        store = Store(path)  # another process was quicker
    take_up_if_idle(log := Log(store))
    settings = settle(stored := log.latest_settings())
    if settings.changes_from(stored):
        _refuse_unmet(settings.space, stored)
        _change(log, settings)
    return log


def load_log(path: object) -> Log:
    take_up_if_idle(log := Log(Store(_path(path))))
    return log


def replayed(copy: Copy) -> Log:
    """A log in memory that holds the results of a guess."""
    store = Store(None)
    with store.transaction(write=True):
        store.lay_out()
        for key in "settings", "memo", "guess":
            store.put(key, getattr(copy, key))
        store.append([Configured(copy.settings).stored()])
        for number, (params, outcome) in enumerate(copy.results, 1):
            events = Created(number, params, "add"), Told(number, outcome, None, "user")
            store.append(event.stored() for event in events)
    return Log(store)


def stored_axes(path: Path) -> Space | None:
    """The parameters of the study at `path`, if there is one, without their rules."""
    if (store := existing_store(path)) is None:
        return None
    bare: dict[str, Any] = {"constraints": [], "mixture": None, "candidates": None}
    return Space.from_spec(store.get("settings")["space"] | bare)


def stored_candidates(path: Path, source: str) -> Any:
    """The columns of the candidates that were noted as coming from `source`, or None."""
    if (
        (store := existing_store(path))
        and (noted := store.get(_SOURCE))
        and noted["mark"] == source
    ):
        return store.get(f"candidates {noted['digest']}")
    return None


def note_candidates(log: Log, source: str) -> None:
    with log.writing():
        log.store.put(_SOURCE, {"mark": source, "digest": log.settings.space_spec["candidates"]})


def existing_store(path: Path | None) -> Store | None:
    return Store(path) if path and os.path.exists(path) else None  # noqa: PTH110, it never raises


def storage_path(storage: object) -> Path | None:
    """The file that `storage` names, if any. SQLite's own word for memory names none."""
    if storage is None or storage is False or isinstance(storage, Store) or storage == ":memory:":
        return None
    return _path(storage)


def _path(storage: object) -> Path:
    if not isinstance(storage, str | os.PathLike) or storage == "":
        raise ActiveLearnError(f'storage must be a path, such as "study.db", not {storage!r}.')
    return Path(storage).expanduser().absolute()


def _create(settings: Settings, seed_size: int) -> Store:
    store = Store(None)
    with store.transaction(write=True):
        store.lay_out()
        # The letter keeps spreadsheets from reading the tag as a number.
        store.put("tag", f"s{secrets.token_hex(3)}")
        store.put("seed_size", seed_size)
        _save(store, settings)
        store.append([Configured(settings.spec()).stored()])
    return store


def _change(log: Log, new: Settings) -> None:
    with log.writing() as events:
        if not (affected := new.changes_from(log.settings)):
            return  # another process made the same change, and reported it
        notices = list(changes.review(log, new)) if log.records else []
        relabelled = changes.relabelled(log, new.rule) if "labels" in affected else None
        if affected != {"asking"}:
            log.keep_memo(None)  # it was tuned to other coordinates or labels
        _save(log.store, new)
        events.append(Configured(new.spec(), relabelled))
    for notice in notices:
        warn(notice)
    if "space" in affected:
        _warn_of_unasked(new.space)


def _warn_of_unasked(space: Space) -> None:
    if space.left_out:
        rows = counted(space.left_out, "row")
        warn(f"Left out of the candidates, as outside the bounds or rules: {rows}.")


def _refuse_unmet(new: Space, stored: Settings | None) -> None:
    """A study that was stored with such an equality still opens."""
    for equality in new.unmet:
        if stored is None or equality not in stored.space.unmet:
            raise ActiveLearnError(
                f"No point would ever be asked at which {equality}. Compare one parameter with a "
                "number, as in dose == 0, give the parameters steps, or leave that part out."
            )


def _save(store: Store, settings: Settings) -> None:
    if digest := settings.space_spec["candidates"]:
        store.put(f"candidates {digest}", settings.space.spec()["candidates"])
    if settings.copied:
        store.put("guess", vars(settings.copied))
    store.put("settings", settings.spec())
