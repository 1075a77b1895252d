"""Taking another study as the guess: finding it, checking that it fits, and copying its results."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from activelearn.errors import ActiveLearnError, about
from activelearn.log import Log
from activelearn.log.guess import Copy, kept_guess
from activelearn.log.opening import existing_store, replayed, storage_path
from activelearn.log.store import Store
from activelearn.space import Choice, Space
from activelearn.study.snapshot import Snapshot

MOST_RESULTS = 50_000  # chosen: a fit uses under 2,000 of them, and all are read at each opening


def take_guess(given: object, space: Space, storage: Any) -> Copy | None:
    """The copy that the study at `storage` is to hold. The one that it has serves, if it can."""
    if given is None:
        return None
    own = storage if isinstance(storage, Store) else existing_store(storage_path(storage))
    kept = kept_guess(own)
    with about("guess"):
        copy = given if isinstance(given, Copy) else _read(given, kept)
        if own and own.get("tag") in copy.tags:
            raise ActiveLearnError(
                "That is this study, a copy of it, or one that takes it for a guess. Its own "
                "results would then count twice. Name another study."
            )
        _check_parameters(copy, space)
        if kept and kept.digest == copy.digest:
            return kept
        return _with_memo(copy)


def _read(given: object, kept: Copy | None) -> Copy:
    if isinstance(given, Log):
        return _copied(given)
    if not isinstance(given, str | os.PathLike):
        raise ActiveLearnError(f'Give a Study, or its file such as "coarse.db", not {given!r}.')
    path = Path(given).expanduser().absolute()
    if path.suffix.lower() == ".toml":  # a study file keeps its results beside it
        path = path.with_suffix(".db")
    if store := existing_store(path):
        return _copied(Log(store))
    if kept and kept.name == path.stem:
        return kept
    raise ActiveLearnError(f"There is no study at {path}. Check the path, or run that study first.")


def _copied(log: Log) -> Copy:
    with log.reading():
        done = [each for each in log.records if each.state == "done" and each.point is not None]
        if not 0 < len(done) <= MOST_RESULTS:
            mend = f"A guess may have at most {MOST_RESULTS:,}." if done else "Run it first."
            raise ActiveLearnError(f"{log.store.name} has {len(done) or 'no'} results. {mend}")
        if problem := log.objection():
            raise ActiveLearnError(f"{log.store.name} has no map. {problem}")
        settings, inner, path = log.settings.spec(), log.settings.copied, log.store.original.path
        bare: dict[str, Any] = {"constraints": [], "mixture": None, "candidates": None}
        return Copy(
            name=path.stem if path and not log.keeper else None,  # only a name that was chosen
            tags=[log.tag, *(inner.tags if inner else ())],
            settings=settings | {"space": settings["space"] | bare},
            results=[[each.params, each.history[-1].outcome] for each in done],
            guess=dict(vars(inner)) if inner else None,
            memo=log.memo,
        )


def _check_parameters(copy: Copy, space: Space) -> None:
    theirs = Space.from_spec(copy.settings["space"])
    shared = [name for name in space.names if name in theirs.names]
    if not shared:
        raise ActiveLearnError(
            f"It has the parameters {', '.join(theirs.names)}, and this study has "
            f"{', '.join(space.names)}. Give the same name to those that mean the same."
        )
    for name in shared:
        here, there = space.parameters[name], theirs.parameters[name]
        if here.unit and there.unit and here.unit != there.unit:
            raise ActiveLearnError(
                f"It has {name!r} in {there.unit!r}, and this study in {here.unit!r}. "
                "Give both the same unit: values are not converted."
            )
        choices = set(here.values if isinstance(here, Choice) else ())
        varied = name not in theirs.fixed | space.fixed
        if isinstance(there, Choice) and varied and choices.isdisjoint(there.values):
            raise ActiveLearnError(
                f"Its {name!r} is one of {', '.join(map(repr, there.values))}, and this study "
                "has none of these choices. Give both the same ones, or different names."
            )


def _with_memo(copy: Copy) -> Copy:
    """Tuned once, here, so that every later opening is quick and gives the same fit."""
    map_ = Snapshot(replayed(copy), "auto").map
    if map_.classifier.posterior is None:
        raise ActiveLearnError(
            f"All the results of {copy} are {map_.classes[0]!r}, so it knows of no boundary. "
            "Run it further, or over wider bounds."
        )
    return replace(copy, memo=map_.memo)
