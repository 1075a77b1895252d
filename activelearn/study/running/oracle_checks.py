"""What can be known of an oracle before any budget is spent."""

import inspect
from collections.abc import Mapping, Sequence

from activelearn.errors import ActiveLearnError, warn
from activelearn.log import Log
from activelearn.log.events import OracleChanged
from activelearn.wording import name_trials


def check_oracle(oracle: object, names: Sequence[str]) -> None:
    """Refuse an oracle that cannot be called with these parameters, or whose `check` objects."""
    wanted = f"oracle({', '.join(f'{name}=...' for name in names)})"
    if not callable(oracle) or inspect.iscoroutinefunction(oracle):
        raise ActiveLearnError(
            f"The oracle must be a plain function, called as {wanted}, not {oracle!r}."
        )
    # The user's class may have a `check` of its own, with another meaning.
    if callable(check := getattr(oracle, "check", None)) and not _mismatch(check, names):
        try:
            check(list(names))
        except ValueError as error:
            raise ActiveLearnError(str(error)) from None
    if mismatch := _mismatch(oracle, **dict.fromkeys(names)):
        raise ActiveLearnError(
            f"The oracle is called as {wanted}, but {mismatch}. "
            "Name its arguments after the parameters, or take **params."
        )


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


def note_fingerprint(log: Log, oracle: object) -> None:
    """Store what the oracle is made of, and warn of results that came from something else."""
    given = getattr(oracle, "fingerprint", None)
    now = {str(k): str(v) for k, v in given.items()} if isinstance(given, Mapping) else {}
    with log.writing() as events:
        if now != log.fingerprint:
            events.append(OracleChanged(now))
        older = [r for r in log.records if r.state == "done" and r.fingerprint not in ({}, now)]
    if now and older:
        parts = {part for r in older for part, _ in r.fingerprint.items() ^ now.items()}
        warn(
            f"The oracle has changed since {name_trials([r.id for r in older])}: "
            f"{', '.join(sorted(parts))}. Those results still count. If the change alters the "
            "answers, undo it or start a new study."
        )
