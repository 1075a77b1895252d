"""One worker process, as its owner sees it.

It is a plain subprocess. Unlike those of multiprocessing, that needs no `__main__` guard, may be
started by a Dask worker, and inherits no locks.
"""

import math
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from activelearn.pool.base import POLL_SECONDS, TOLD_TO_STOP, Finished
from activelearn.pool.parcel import Parcel
from activelearn.pool.receipts import Receipt
from activelearn.pool.windows import STATUS_CONTROL_C_EXIT
from oracles.trees import describe_exit, kill_trees

CLOSE_SECONDS = 10.0
_BOOT = (
    "import sys; sys.path.append(sys.argv.pop()); "
    "from activelearn.pool.serving import main; main(int(sys.argv.pop()))"
)


class Worker:
    """Makes one call at a time, while `wanted()`. It is `spent` once its process has ended."""

    def __init__(
        self, parcel: Parcel, wanted: Callable[[], bool], environment: Mapping[str, str]
    ) -> None:
        self.spent = False
        self._wanted = wanted
        self._ready = False
        self._replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        home = Path(__file__).parents[2]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT, str(os.getpid()), str(home)],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is the owner's to handle
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # and on Windows
        )
        threading.Thread(target=self._listen, daemon=True).start()
        self._send(parcel)

    def call(
        self, key: int, params: Mapping[str, Any], receipt: Receipt | None, timeout: float
    ) -> Finished:
        """The call's end, with its answer sealed. The clock starts once the oracle is loaded."""
        if not self._ready:
            kind, content = self._reply(math.inf)
            if kind != "ready":
                self.close()
                if kind == "unloadable":
                    error = f"A worker could not load the oracle ({content})."
                else:
                    error = f"A worker {describe_exit(content)} while loading the oracle."
                return Finished(key, error=error, mishap="lost" if kind == "gone" else "broken")
            self._ready = True
        if not self._replies.empty():
            self.close()
            return Finished(key, error="The worker ended before the call.", mishap="lost")
        self._send((key, params, receipt))
        kind, content = self._reply(timeout)
        if kind == "finished":
            return Finished(*content)
        self.close()
        if kind == "late":
            return Finished(key, error=f"Timeout: the call timed out after {timeout:g} s.")
        if kind == "died" and content not in TOLD_TO_STOP:
            return Finished(key, error=f"The call crashed: its process {describe_exit(content)}.")
        return Finished(key, error="The worker was ended from outside.", mishap="lost")

    def close(self) -> None:
        """End the process and all that it started."""
        self.spent = True
        process = self._process
        if sys.platform != "win32":
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(CLOSE_SECONDS)
        if process.poll() is None:
            with suppress(psutil.Error):
                kill_trees([psutil.Process(process.pid)])
            process.wait()
        assert process.stdin is not None
        with suppress(OSError):
            process.stdin.close()

    def _send(self, request: object) -> None:
        assert self._process.stdin is not None
        with suppress(OSError):  # the listener reports a death
            self._process.stdin.write(pickle.dumps(request))
            self._process.stdin.flush()

    def _listen(self) -> None:
        assert self._process.stdout is not None
        with suppress(Exception), self._process.stdout as replies:  # a pickle may be cut short
            while True:
                self._replies.put(pickle.load(replies))
        if sys.platform == "win32":  # no keeper is there to report a crash
            with suppress(subprocess.TimeoutExpired):
                if (status := self._process.wait(CLOSE_SECONDS)) != STATUS_CONTROL_C_EXIT:
                    self._replies.put(("died", status))
        self._replies.put(("gone", None))

    def _reply(self, timeout: float) -> tuple[str, Any]:
        deadline = time.monotonic() + timeout
        while True:
            with suppress(queue.Empty):
                return self._replies.get(timeout=POLL_SECONDS)
            if not self._wanted():
                return "gone", None
            if time.monotonic() > deadline:
                return "late", None
