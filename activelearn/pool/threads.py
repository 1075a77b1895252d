"""How many threads a call may use, where several calls share a computer."""

import os
from collections.abc import Collection

import psutil

THREADS = "OMP_NUM_THREADS"  # MKL and OpenBLAS follow it too, unless their own are set


def own_cores() -> int:
    """Those that this process may run on, which a queue restricts to its job's."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def environment(cores: int, imposed: Collection[str] = ()) -> dict[str, str]:
    """This process's, less the `imposed` names, for a call whose share is so many cores."""
    variables = {name: value for name, value in os.environ.items() if name not in imposed}
    if cores < own_cores():
        variables.setdefault(THREADS, str(max(cores, 1)))
    return variables


def imposed_by_nanny() -> list[str]:
    """Dask's nanny sets these to 1 for its worker, unless it was itself started with them."""
    try:
        given = psutil.Process(os.getppid()).environ()
    except psutil.Error:
        given = {}
    names = (THREADS, "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
    return [name for name in names if os.environ.get(name) == "1" and name not in given]
