"""The errors and the warning that users meet, and help with wording them and with writing files."""

import difflib
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path


class ActiveLearnError(ValueError):
    """A mistake that the user can mend. The message says how."""


class StorageError(ActiveLearnError):
    """The study's file cannot be read or written."""


class RunStopped(ActiveLearnError, RuntimeError):
    """A run ended early to save the budget. Every result so far is kept."""


class StudyWarning(UserWarning):
    """Something that the user should know, though the study goes on."""


def warn(message: str) -> None:
    warnings.warn(message, StudyWarning, stacklevel=3)


@contextmanager
def about(place: object) -> Iterator[None]:
    """Put the place on any complaint."""
    try:
        yield
    except ActiveLearnError as error:
        raise type(error)(f"{place}: {error}".replace("\n", "\n  ")) from error.__cause__


@contextmanager
def writing(path: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"Cannot write {error.filename2 or path}: {error.strerror or error}. "
            "Check that its folder exists and is writable, and that no program has it open."
        ) from None


def write_whole(path: Path, data: bytes) -> None:
    """A reader finds the old file or the new one, never a part."""
    draft = path.with_name(f".{os.urandom(8).hex()}.part")
    with writing(path):
        try:
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def suggest(given: object, allowed: Iterable[object]) -> str:
    """The end of a message about an unknown name: the nearest one, and all that are allowed."""
    options = list(allowed)
    by_text = {str(option).casefold(): option for option in options}
    nearest = difflib.get_close_matches(str(given).casefold(), by_text, n=1, cutoff=0.5)
    hint = f"Did you mean {by_text[nearest[0]]!r}? " if nearest else ""
    more = ", ..." if len(options) > 30 else ""
    return f"{hint}Choose from: {', '.join(map(repr, options[:30]))}{more}."


def whole_number(name: str, value: object, least: int = 1, most: int | None = None) -> int:
    """`value` as an int, or an error that names the setting and its range."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        number = int(value)
        if number >= least and (most is None or number <= most):
            return number
    span = f"of at least {least}" if most is None else f"from {least} to {most:,}"
    raise ActiveLearnError(f"{name} must be a whole number {span}, not {value!r}.")
