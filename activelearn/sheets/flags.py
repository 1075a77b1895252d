"""Advice names an option in words. Only on the command line does its flag follow."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_SHOWN = ContextVar("flags", default=False)


def flag(words: str) -> str:
    return f" ({words})" if _SHOWN.get() else ""


@contextmanager
def showing_flags() -> Iterator[None]:
    token = _SHOWN.set(True)
    try:
        yield
    finally:
        _SHOWN.reset(token)
