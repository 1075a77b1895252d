"""What can be known of an oracle before any budget is spent."""

import inspect
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from activelearn.errors import ActiveLearnError, warn
from activelearn.log import Log, Record
from activelearn.log.events import OracleChanged
from activelearn.pool.receipts import plain
from activelearn.space import Choice, Space
from activelearn.wording import name_trials
from oracles import Program, Table


def check_oracle(oracle: object, names: Sequence[str]) -> None:
    """Refuse an oracle that cannot be called with these parameters, or whose `check` objects."""
    wanted = f"oracle({', '.join(f'{name}=...' for name in names)})"
    if not callable(oracle) or inspect.iscoroutinefunction(oracle):
        raise ActiveLearnError(
            f"The oracle must be a plain function, called as {wanted}, not {oracle!r}."
        )
    # The user's class may have a `check` of its own, with another meaning.
    if callable(check := getattr(oracle, "check", None)) and not _mismatch(check, names):
        with _as_our_own():
            check(list(names))
    if mismatch := _mismatch(oracle, **dict.fromkeys(names)):
        raise ActiveLearnError(
            f"The oracle is called as {wanted}, but {mismatch}. "
            "Name its arguments after the parameters, or take **params."
        )


def check_values(oracle: object, space: Space) -> None:
    """Refuse a program that cannot be given some of the values that it may be asked."""
    if isinstance(oracle, Program):
        with _as_our_own():
            oracle.check_values({name: _values(space, name) for name in space.names})


def _values(space: Space, name: str) -> Sequence[object]:
    """Every choice, or numbers from all over the range."""
    parameter = space.parameters[name]
    if name in space.fixed:
        return [space.fixed[name]]
    if isinstance(parameter, Choice):
        return parameter.values
    if space.has_candidates and (rows := space.domain.listed) is not None:
        return [params[name] for params in space.decode(rows[:: math.ceil(len(rows) / 100)])]
    # Both ends, and a hundredth of the range apart between them, off the round numbers.
    unit = [0, *((step + math.sqrt(0.5)) / 100 for step in range(100)), 1]
    return list(parameter.from_unit(unit).tolist())


@contextmanager
def _as_our_own() -> Iterator[None]:
    """An oracle's complaints as a study's: `oracles` cannot import their classes."""
    try:
        yield
    except ValueError as error:
        raise ActiveLearnError(str(error)) from None


def _mismatch(function: object, /, *args: object, **keywords: object) -> str | None:
    assert callable(function)
    try:
        # A decorator may supply arguments of its own, so only the outermost signature counts.
        signature = inspect.signature(function, follow_wrapped=False)
    except (TypeError, ValueError):  # compiled functions may have none
        return None
    try:
        signature.bind(*args, **keywords)
    except TypeError as error:
        return f"takes {signature}: {error}"
    return None


def note_fingerprint(log: Log, oracle: object, old_results_count: bool) -> None:
    """Store what the oracle is made of. Refuse to mix its results with those of another."""
    given = getattr(oracle, "fingerprint", None)
    now = {str(k): str(v) for k, v in given.items()} if isinstance(given, Mapping) else {}
    with log.writing() as events:
        if not now or now == log.fingerprint:
            return
        events.append(OracleChanged(now))
        older = [record.id for record in log.records if _may_differ(record, oracle, now)]
        parts = {part for part, _ in log.fingerprint.items() ^ now.items()}
        later = {part for part in parts if part.startswith(("error_pattern", "folder "))}
        parts -= later - log.fingerprint.keys()  # some stored studies lack these
        if not (older and log.fingerprint and parts):
            return
        change = f"The oracle has changed since {name_trials(older)}: {', '.join(sorted(parts))}."
        if not old_results_count:
            guess = json.dumps(log.store.path.name, ensure_ascii=False) if log.store.path else None
            raise ActiveLearnError(
                f"{change} No call was made. If it would still give the same answers, confirm "
                "that once with --old-results-count, or old_results_count=True in Python. If not, "
                "undo the change, or start a study of another name with this one as its guess"
                + (f": guess = {guess}" if guess else ".")
            )
    warn(f"{change} Those results still count, as you confirmed.")


def _may_differ(record: Record, oracle: object, now: Mapping[str, str]) -> bool:
    """Whether it is another oracle's result. A table costs nothing to ask again."""
    if record.state != "done" or record.told[-1].by != "run" or record.fingerprint == now:
        return False
    if not isinstance(oracle, Table):
        return True
    try:  # as text, in which NaN equals itself
        return repr(plain(oracle(**record.params))) != repr(record.told[-1].outcome)
    except LookupError:  # the row is no longer among its candidates
        return False
