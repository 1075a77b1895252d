"""The lock that keeps a second run off a study, and shows others that a run is going."""

import errno
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from activelearn.errors import ActiveLearnError, StorageError
from activelearn.log.store import Store

# A process's own record lock never refuses it, so runs in this process are counted here.
_running: set[tuple[int, object]] = set()
_running_lock = threading.Lock()


@contextmanager
def sole_runner(store: Store) -> Iterator[None]:
    """A study that moves from memory to a file meanwhile is locked there too."""
    with ExitStack() as held:
        held.enter_context(_locked(store))
        store.after_moving.append(lambda: held.enter_context(_locked(store)))
        held.callback(store.after_moving.clear)
        yield


@contextmanager
def _locked(store: Store) -> Iterator[None]:
    path = store.beside("lock")
    key = (os.getpid(), path or store)
    refusal = ActiveLearnError(
        f"{store.name} is already being run. Wait for that run, or stop it and run again. "
        "Its status and plots can be read meanwhile."
    )
    with ExitStack() as held:
        with _running_lock:
            if key in _running:
                raise refusal
            _running.add(key)
            held.callback(_running.remove, key)
        try:
            if path is not None:
                _lock(path, held)
        except BlockingIOError:
            raise refusal from None
        except OSError as error:
            raise StorageError(
                f"{store.name} cannot be locked against a second run ({error}). If no run is "
                f"going, delete {path}. Otherwise keep the study on a disk that has locks."
            ) from None
        yield


def is_being_run(store: Store) -> bool:
    path = store.original.beside("lock")
    with _running_lock:
        # First, because closing any handle of the file would release this process's own lock.
        if (os.getpid(), path or store.original) in _running:
            return True
        if path is None:
            return False
        try:
            with path.open("rb") as file:
                if sys.platform == "win32":
                    import msvcrt

                    msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
                    msvcrt.locking(file.fileno(), msvcrt.LK_UNLCK, 1)
                else:
                    os.lockf(file.fileno(), os.F_TEST, 0)
        except OSError as error:  # where that cannot be told, no run is declared dead
            return not isinstance(error, FileNotFoundError)
    return False


def _lock(path: Path, held: ExitStack) -> None:
    """A record lock: unlike flock, it is not shared with forked children, so it dies with us."""
    handle = held.enter_context(path.open("ab")).fileno()
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.lockf(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The last holder may have removed the file between our opening and locking it.
            if not path.exists() or not os.path.samestat(os.fstat(handle), path.stat()):
                return _lock(path, held)
            held.callback(path.unlink, missing_ok=True)
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EAGAIN):
            raise BlockingIOError from error
        raise
