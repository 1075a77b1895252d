"""Ending processes together with all that they started."""

from collections.abc import Iterable
from contextlib import suppress

import psutil


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def kill_trees(roots: Iterable[psutil.Process]) -> None:
    doomed = []
    for root in roots:
        with suppress(psutil.Error):
            doomed += [root, *root.children(recursive=True)]
    for process in doomed:
        with suppress(psutil.Error):
            process.kill()
