"""Running one command to its end, and leaving none of its processes behind."""

import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from oracles import room
from oracles.errors import ProgramError
from oracles.trees import kill_trees, members

STDOUT, STDERR = "_stdout.txt", "_stderr.txt"
MOST_OUTPUT = 20_000_000_000  # bytes; a program stuck in a loop must not fill the disk
KEPT_AT_EACH_END = 5_000_000  # bytes
GRACE = 2.0  # seconds to hand back a licence, or to stop ranks on other machines
# Windows ignores `start_new_session`. There, a new process group is what Ctrl-C does not reach.
OWN_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)


def run(arguments: Sequence[str], folder: Path, timeout: float | None) -> int:
    """The exit status. Output goes straight to files, so a flood takes no memory."""
    deadline = time.monotonic() + (timeout or float("inf"))
    with (folder / STDOUT).open("wb") as out, (folder / STDERR).open("wb") as err:
        try:
            process = subprocess.Popen(
                arguments,
                cwd=folder,
                env=os.environ | {"PWD": str(folder)},
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
                creationflags=OWN_GROUP,
            )
        except OSError as error:
            mend = "it needs a first line such as #!/bin/sh, with Unix line ends"
            if sys.platform == "win32":
                mend = "put its interpreter first in the command"
            raise ProgramError(
                f"{arguments[0]} could not be started: {error.strerror}. If it is a script, {mend}."
            ) from None
        family, was_full = [psutil.Process(process.pid)], False
        try:
            while (left := deadline - time.monotonic()) > 0:
                with suppress(subprocess.TimeoutExpired):
                    status = process.wait(min(left, 1))
                    if was_full:
                        raise room.no_room()
                    return status
                if sum(os.fstat(log.fileno()).st_size for log in (out, err)) > MOST_OUTPUT:
                    raise ProgramError("The program printed over 20 GB, and was ended.")
                was_full = was_full or room.is_low(folder)  # it may delete its scratch files later
            family = members(family)
            _signal_group(process, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                process.wait(GRACE)
            raise ProgramError(f"The program timed out after {timeout:g} s.")
        finally:
            kill_trees(family)  # some start groups of their own, as mpirun does
            _signal_group(process, getattr(signal, "SIGKILL", signal.SIGTERM))  # and orphans
            process.wait()


def command_line(arguments: Sequence[str]) -> str:
    """The command as the user would type it."""
    return subprocess.list2cmdline(arguments) if sys.platform == "win32" else shlex.join(arguments)


def trim_log(path: Path) -> None:
    """Cut the middle out of a long log."""
    with suppress(OSError), path.open("r+b") as log:
        extra = log.seek(0, os.SEEK_END) - 2 * KEPT_AT_EACH_END
        if extra > 0:
            log.seek(-KEPT_AT_EACH_END, os.SEEK_END)
            end = log.read()
            log.seek(KEPT_AT_EACH_END)
            log.write(f"\n[{extra:,} bytes left out]\n".encode() + end)
            log.truncate()


def _signal_group(process: subprocess.Popen[bytes], number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, number)
