"""Signals that end a driver as Ctrl-C does."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType
from typing import Any

# SIGBREAK is Ctrl-Break on Windows.
ENDING = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]


class Signalled(KeyboardInterrupt):
    """Not a SystemExit, which inside an oracle only marks an error."""


@contextmanager
def orderly_signals() -> Iterator[None]:
    """Unless the program handles them itself, SIGTERM and SIGHUP unwind the run and then exit."""

    def interrupt(number: int, frame: object) -> None:
        if os.getpid() != driver:  # a forked worker of the user's executor
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        raise Signalled(number)

    driver = os.getpid()
    with ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            for number in ENDING:
                if signal.getsignal(number) == signal.SIG_DFL:
                    undo.callback(signal.signal, number, signal.signal(number, interrupt))
        try:
            yield
        except Signalled as stop:
            raise SystemExit(128 + stop.args[0]) from None


@contextmanager
def signals_deferred() -> Iterator[None]:
    """The first signal takes effect after the block. A second does at once, in case that hangs.

    An exception in the middle of an executor's method can leave one of its locks held for good.
    """
    handlers: dict[int, Any] = {}
    deferred: list[int] = []

    def defer(number: int, frame: FrameType | None) -> None:
        if deferred or os.getpid() != driver:
            deferred.clear()
            handlers[number](number, frame)
        else:
            deferred.append(number)

    driver = os.getpid()
    try:
        with ExitStack() as undo:
            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGINT, *ENDING):
                    if callable(handler := signal.getsignal(number)):
                        handlers[number] = handler
                        undo.callback(signal.signal, number, handler)
                        signal.signal(number, defer)
            yield
    finally:
        for each in deferred:
            handlers[each](each, None)
