"""Ending processes together with all that they started, and saying how one ended."""

import signal
from collections.abc import Iterable
from contextlib import suppress

import psutil


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def members(roots: Iterable[psutil.Process]) -> list[psutil.Process]:
    """The roots and their descendants, which cannot be found once the roots have ended."""
    found = []
    for root in roots:
        with suppress(psutil.Error):
            found += [root, *root.children(recursive=True)]
    return found


def kill_trees(roots: Iterable[psutil.Process]) -> None:
    for process in members(roots):
        with suppress(psutil.Error):
            process.kill()


def describe_exit(status: int | None) -> str:
    if status is None:
        return "ended"
    if status >= 0xC0000000:  # an NTSTATUS error, which Windows documents in hexadecimal
        return f"exited with status 0x{status:X}"
    if status >= 0:
        return f"exited with status {status}"
    name = next((s.name for s in signal.Signals if s == -status), f"signal {-status}")
    hint = "; out of memory?" if name == "SIGKILL" else ""
    return f"was ended by {name} ({signal.strsignal(-status)}{hint})"
