"""Whether a program had room for its output. Many go on after a failed write, and exit with 0."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from oracles.errors import ProgramError
from oracles.output import Output

SPARE = 1 << 16  # bytes that must still fit
PAGE = 4096  # bytes; a disk runs out at the end of one


def is_low(folder: Path) -> bool:
    """Cheap enough to ask all through a call. It does not see a quota."""
    try:
        return shutil.disk_usage(folder).free < SPARE and _is_full(folder)
    except OSError:
        return False


def require_room(folder: Path, outputs: Iterable[Output]) -> None:
    """After a call, refuse its output if the disk, a quota or `ulimit -f` left no room for more."""
    if _is_full(folder):
        raise no_room()
    if sys.platform != "win32":
        import resource

        limit = resource.getrlimit(resource.RLIMIT_FSIZE)[0]
        if any(each.path.is_file() and each.path.stat().st_size == limit for each in outputs):
            raise no_room()


def require_whole(output: Output) -> None:
    """The trace of a disk that was full for a moment only."""
    size = output.path.stat().st_size
    if size and size % PAGE == 0 and not output.end(4).endswith(("\n", "}", "]")):
        raise ProgramError(
            f"The last line of {output.name} breaks off at {size:,} bytes, as when a disk is full, "
            "so it may have been cut short. Make room, or have the program end its last line."
        )


def no_room() -> ProgramError:
    return ProgramError(
        "There was no room to write in the call's folder, so its output may have been cut short. "
        "Free some of the disk or your quota, raise `ulimit -f`, or set `calls_folder` to another."
    )


def _is_full(folder: Path) -> bool:
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(os.urandom(SPARE))  # random, as a file system may compress
    except OSError:
        return True
    return False
