"""Inside a worker: a keeper process, and under it the process that makes the calls.

The keeper runs none of the user's code, so it can act when a call has crashed or is stuck in
compiled code. It ends everything below it when the caller dies, when it is told to, or when its
owner has gone. Requests are pickles on standard input, and replies on standard output.
"""

import ctypes
import os
import pickle
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import BinaryIO, NoReturn

import psutil

from activelearn.pool.base import POLL_SECONDS, attempt, reason
from activelearn.pool.parcel import seal
from activelearn.pool.windows import end_descendants_with_this_process
from oracles.trees import is_alive, kill_trees

GRACE_SECONDS = 1.0
PR_SET_CHILD_SUBREAPER = 36


def main(owner: int) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what an oracle prints is talk
    if sys.platform == "win32":
        end_descendants_with_this_process()
        threading.Thread(target=_end_with, args=(owner,), daemon=True).start()
    else:
        if sys.platform == "linux":  # orphans become the keeper's children, and so can be found
            ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        if caller := os.fork():
            requests.close()
            _keep(caller, owner, replies)
        os.setpgid(0, 0)
    with suppress(EOFError, BrokenPipeError):
        try:
            _serve(requests, replies)
        except KeyboardInterrupt:
            sys.exit(128 + signal.SIGTERM)


def _send(replies: BinaryIO, kind: str, content: object = None) -> None:
    replies.write(pickle.dumps((kind, content)))
    replies.flush()


def _serve(requests: BinaryIO, replies: BinaryIO) -> None:
    # As Ctrl-C does, so that a call's `finally` blocks run.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    parcel = pickle.load(requests)
    try:
        function = parcel.open()
    except (Exception, SystemExit) as error:
        _send(replies, "unloadable", reason(error))
        return
    _send(replies, "ready")
    while True:
        call = seal(attempt(function, *pickle.load(requests)))
        sys.stdout.flush()
        _send(replies, "finished", call)


def _keep(caller: int, owner: int, replies: BinaryIO) -> NoReturn:
    told: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda number, frame: told.append(number))
    while (status := _reap(caller)) is None and not told and os.getppid() == owner:
        time.sleep(POLL_SECONDS)
    if status is None:
        os.kill(caller, signal.SIGTERM)
        deadline = time.monotonic() + GRACE_SECONDS
        while _reap(caller) is None and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS / 5)
    with suppress(OSError):
        os.killpg(caller, signal.SIGKILL)
    deadline = time.monotonic() + 2 * GRACE_SECONDS
    while (children := psutil.Process().children()) and time.monotonic() < deadline:
        kill_trees(children)
        time.sleep(POLL_SECONDS / 5)
        _reap(caller)
    if status is not None:
        with suppress(OSError):
            _send(replies, "died", status)
    os._exit(0)


def _reap(caller: int) -> int | None:
    """Collect every child that has ended, and give the caller's status if it is one of them."""
    status = None
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == caller:
                status = os.waitstatus_to_exitcode(ended[1])
    return status


def _end_with(owner: int) -> None:
    with suppress(psutil.Error):
        process = psutil.Process(owner)
        while is_alive(process):
            time.sleep(POLL_SECONDS)
    kill_trees(psutil.Process().children())
    os._exit(0)
