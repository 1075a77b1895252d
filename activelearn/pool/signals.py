"""Signals that end a driver as Ctrl-C does."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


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
            for number in signal.Signals:
                ours = number.name in ("SIGTERM", "SIGHUP", "SIGBREAK")  # Windows: Ctrl-Break
                if ours and signal.getsignal(number) == signal.SIG_DFL:
                    undo.callback(signal.signal, number, signal.signal(number, interrupt))
        try:
            yield
        except Signalled as stop:
            raise SystemExit(128 + stop.args[0]) from None
