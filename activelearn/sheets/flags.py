"""Advice names an option in words. Its flag follows, except where the served page may show it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_SHOWN: ContextVar[bool] = ContextVar("flags")


def flag(words: str) -> str:
    return f" ({words})" if _SHOWN.get(True) else ""


@contextmanager
def flags(shown: bool) -> Iterator[None]:
    """The outermost choice holds."""
    token = _SHOWN.set(_SHOWN.get(shown))
    try:
        yield
    finally:
        _SHOWN.reset(token)
